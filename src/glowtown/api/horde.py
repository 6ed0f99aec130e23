"""The public handles onto a horde, and onto one of its agents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glowtown.api.handle import Handle
from glowtown.api.model import Model, asset_of, check_names
from glowtown.api.targets import Targets, ids_and_places, listed
from glowtown.assets.manager import Asset
from glowtown.core import checks
from glowtown.core.api import Point, Vec3, to_vec3
from glowtown.core.limits import LARGEST_NUMBER, LONGEST_RAY_METRES
from glowtown.sim.horde.hordes import MOST_AGENTS, HordeOrders, Hordes
from glowtown.sim.horde.places import spawn_marks
from glowtown.sim.horde.targets import EVERY_PLAYER

_FURTHEST_METRES = 1e5


class Agent(Handle):
    """One member of a horde. Handles are made on demand, so work on whole hordes where you can."""

    __slots__ = ()
    _KIND = "agent"

    @property
    def alive(self) -> bool:
        """False once the agent has died, or its level has ended. Any other use of it is then an error."""
        return self._runtime.simulation.horde.row_of(self._id) is not None

    @property
    def position(self) -> Vec3:
        """The position of the agent's feet, in metres."""
        return to_vec3(self._runtime.simulation.horde.places(np.array([self._row()]))[0].tolist())

    @property
    def health(self) -> float:
        """The health that the agent has left. It starts with its kind's, and dies at 0."""
        return float(self._runtime.simulation.horde.agents.health[self._row()])

    @property
    def kind(self) -> str:
        """The name of the agent's kind: "walker", "runner", "brute", or one from `game.define_kind`."""
        hordes = self._runtime.simulation.horde
        return hordes.kinds[int(hordes.agents.kind[self._row()])].name

    @property
    def horde(self) -> "Horde":
        """The horde that the agent belongs to."""
        return Horde(self._runtime, int(self._runtime.simulation.horde.agents.horde[self._row()]))

    def damage(self, amount: float, knock: Point | None = None) -> bool:
        """Hurt the agent, and throw it at `knock` m/s divided by its weight. Returns whether that killed it."""
        push = None if knock is None else np.array([checks.point(knock, "knock")[::2]]).T
        rows = np.array([self._row()])
        return self._runtime.simulation.horde.hurt(rows, checks.amount(amount, "amount"), push) > 0

    def _row(self) -> int:
        if (row := self._runtime.simulation.horde.row_of(self._id)) is None:
            raise ValueError("This agent has died, or its level has ended. Check `alive` first.")
        return row

    def __repr__(self) -> str:
        return f"<Agent {self._number}>"


@dataclass(frozen=True)
class AgentHit:
    """Where a ray from `horde.raycast` met an agent."""

    position: Vec3
    """The point at which the ray met the agent, in metres."""
    distance: float
    """How far the hit is from the ray's origin, in metres."""
    agent: Agent
    """The agent that the ray met."""


class Horde(Handle):
    """Agents that take orders together. It lasts as long as its level, and still works after a save is loaded."""

    __slots__ = ()
    _KIND = "horde"

    @property
    def count(self) -> int:
        """How many of the horde's agents are alive."""
        return len(self._hordes.living(self._id))

    @property
    def positions(self) -> NDArray[np.float64]:
        """An (n, 3) copy of where the horde's living agents stand, in metres, in the order that they were spawned."""
        return np.asarray(self._hordes.places(self._hordes.living(self._id)))

    @property
    def swarms(self) -> bool:
        """Whether the agents keep their full speed, and may overlap. If not, they slow down for those in front."""
        return self._orders.swarms

    @swarms.setter
    def swarms(self, value: bool) -> None:
        self._orders.swarms = bool(value)

    @property
    def model(self) -> Model | None:
        """The model that the horde's agents are drawn with. Set a model or a file, or nothing for the built-in one."""
        asset = self._orders.model
        return Model(self._runtime, asset) if isinstance(asset, Asset) else None

    @model.setter
    def model(self, value: Model | str | None) -> None:
        if isinstance(value, Model):
            self._orders.model = asset_of(value)
        else:
            self._orders.model = None if value is None else self._runtime.load_model(checks.text(value, "model"))

    @property
    def animation(self) -> str | None:
        """The name of the animation in `horde.model` that the agents walk with."""
        return self._orders.animation

    @animation.setter
    def animation(self, value: str | None) -> None:
        self._orders.animation = self._checked_clip(value)

    @property
    def attack_animation(self) -> str | None:
        """The name of the animation in `horde.model` that the agents loop while they attack."""
        return self._orders.attack_animation

    @attack_animation.setter
    def attack_animation(self, value: str | None) -> None:
        self._orders.attack_animation = self._checked_clip(value)

    @property
    def death_animation(self) -> str | None:
        """The name of the animation in `horde.model` that an agent plays once as it dies."""
        return self._orders.death_animation

    @death_animation.setter
    def death_animation(self, value: str | None) -> None:
        self._orders.death_animation = self._checked_clip(value)

    def spawn(
        self,
        count: int,
        *,
        at: Point | Sequence[Point] | None = None,
        spread: float | None = None,
        kind: str = "walker",
    ) -> None:
        """Add `count` agents to the horde, placed as by `game.spawn_horde`. A level holds at most 500,000."""
        hordes = self._hordes
        _ = self._orders
        count = checks.whole(count, "count", 0, MOST_AGENTS)
        names = [each.name for each in hordes.kinds]
        if len(hordes.agents) + count > MOST_AGENTS:
            raise ValueError(f"A level holds at most {MOST_AGENTS:,} agents, and has {len(hordes.agents):,} already.")
        index = names.index(checks.choice(kind, "kind of agent", names))
        radius = None if spread is None else checks.number(spread, "spread", 0, _FURTHEST_METRES)
        if at is None:
            centres = np.insert(spawn_marks(hordes.city, hordes.world.players.position[0, ::2]), 1, 0, axis=0)
        else:
            centres = np.array([checks.point(each, "at") for each in listed(at)]).T
            if not centres.size or np.abs(centres).max() > _FURTHEST_METRES:
                raise ValueError(f"at must be one or more points, within {_FURTHEST_METRES:g} m of the origin.")
        hordes.add(self._id, index, count, centres, radius)

    def chase(self, target: Targets) -> None:
        """Send the horde after a player, an entity, a point, or the nearest of up to 64, through walls if need be."""
        orders = self._orders
        orders.target_ids, orders.places = ids_and_places(self._runtime, target, "target")
        orders.chase = True

    def wander(self, prey: Targets | None = None) -> None:
        """Let the horde amble, come to noises, and hunt `prey` on sight: any player, unless you give others or none."""
        orders = self._orders
        given = None if prey is None else ids_and_places(self._runtime, prey, "prey")
        orders.target_ids, orders.places = given or ([EVERY_PLAYER], [])
        orders.chase = False

    def nearest(self, position: Point, radius: float | None = None) -> Agent | None:
        """The horde's living agent nearest to a position, or nothing. A `radius` limits the search, in metres."""
        rows, _, distance = self._within(position, LARGEST_NUMBER if radius is None else radius)
        return Agent(self._runtime, self._hordes.agents.id.item(rows[distance.argmin()])) if len(rows) else None

    def count_near(self, position: Point, radius: float) -> int:
        """How many of the horde's living agents are within `radius` metres of a position."""
        return len(self._within(position, radius)[0])

    def raycast(self, origin: Point, direction: Point, reach: float = 1000) -> AgentHit | None:
        """The horde's first agent within `reach` metres along a ray, or nothing. Walls don't stop this ray."""
        start = checks.point(origin, "origin")
        way = checks.direction(direction, "direction")
        if not (
            hit := self._hordes.cast_ray(start, way, checks.number(reach, "reach", 0, LONGEST_RAY_METRES), self._id)
        ):
            return None
        return AgentHit(to_vec3(way) * hit[1] + start, hit[1], Agent(self._runtime, hit[0]))

    def damage(self, position: Point, radius: float, amount: float, *, knock: float = 0, stagger: bool = True) -> int:
        """Hurt agents within `radius` metres and throw them at `knock` m/s, less at the edge. Returns how many died.

        They flash, and stop for a quarter of a second, unless `stagger` is false, as suits fire or poison.
        """
        centre = checks.point(position, "position")
        radius = checks.amount(radius, "radius")
        amount = checks.amount(amount, "amount")
        knock = checks.number(knock, "knock")
        return self._hordes.hurt_within(centre, radius, amount, knock, self._id, bool(stagger))

    def clear(self) -> None:
        """Remove all the horde's agents at once, without any dying."""
        hordes = self._hordes
        hordes.replace_agents(hordes.agents.part(np.flatnonzero(hordes.agents.horde != self._id)))

    def _checked_clip(self, name: str | None) -> str | None:
        if name is not None:
            checks.text(name, "animation")
            check_names(self._runtime, self._orders.model, "animation", [name])
        return name

    def _within(self, position: Point, radius: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self._hordes.within(checks.point(position, "position"), checks.amount(radius, "radius"), self._id)

    @property
    def _hordes(self) -> Hordes:
        return self._runtime.simulation.horde

    @property
    def _orders(self) -> HordeOrders:
        if (orders := self._hordes.orders.get(self._id)) is None:
            raise ValueError("This horde's level has ended, or a save without it was loaded. See `game.hordes`.")
        return orders

    def __repr__(self) -> str:
        return f"<Horde of {self.count:,}>"
