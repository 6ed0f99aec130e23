"""Every horde of a level: their agents and orders, and the AI back end that moves them, which is made on first need."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from glowtown.city.model import CityModel
from glowtown.core.arrays import Float3, Floats, Ints, differs_from_previous, float3, runs
from glowtown.core.limits import LARGEST_NUMBER
from glowtown.core.variety import fraction
from glowtown.sim.horde.ground import GroundLink
from glowtown.world import crowd
from glowtown.world.crowd import AgentTable, Column, CrowdView, Kind, Order, Situation, length_of, pick_rows, unit
from glowtown.world.events import Attack, Blast, Deaths
from glowtown.world.world import TICK_SECONDS, TICKS_PER_SECOND, World

if TYPE_CHECKING:
    from glowtown.ai.interface import Ai

MOST_AGENTS = 500_000
EVERY_PLAYER = -1000
"""A target id that stands for all of them, even those who join later."""
_PLAYER_RADIUS = 0.4
_BURIAL_TICKS = 10
_LURE_TICKS = 20 * TICKS_PER_SECOND
_MOST_NOISES = 8
_FASTEST_KNOCK = 25.0
_KNOCK_PER_DAMAGE = 0.35
_NOISE_PER_METRE = 15.0
"""How far a blast is heard, for each metre of its radius."""
_BODY_RADIUS = crowd.AGENT_RADIUS * 1.2
"""For rays, which should count an arm as a hit."""


def built_in_ai() -> "Ai":
    from glowtown.ai.backend import NumpyAi

    return NumpyAi()


@dataclass(eq=False)
class HordeOrders:
    """One horde's orders and looks."""

    chase: bool = False
    target_ids: list[int] = field(default_factory=lambda: [EVERY_PLAYER])
    places: list[Float3] = field(default_factory=list)
    model: object | None = None
    animation: str | None = None
    attack_animation: str | None = None
    death_animation: str | None = None

    @property
    def clips(self) -> crowd.Clips:
        return crowd.Clips(self.animation, self.attack_animation, self.death_animation)


@dataclass(eq=False)
class HordeRegistry:
    """What a game's levels share: the choice of back end, the kinds of agent, and the next free ids."""

    make_ai: Callable[[], "Ai"] = built_in_ai
    kinds: list[Kind] = field(default_factory=lambda: list(crowd.BUILT_IN_KINDS))
    next_horde: int = 1
    next_agent: int = 1


class Hordes:
    def __init__(self, city: CityModel, world: World, registry: HordeRegistry) -> None:
        self.city = city
        self.world = world
        self.agents = AgentTable()
        self.orders = dict[int, HordeOrders]()
        self.registry = registry
        self.noises: list[tuple[float, float, int]] = []
        """x, z, and the tick when it will have been forgotten."""
        self.link: GroundLink | None = None
        self.unreported_deaths: list[tuple[int, float, float]] = []
        """The horde, x and z of each who has died since the last tick."""
        self._before: tuple[Column, Column] | None = None
        """Positions and headings as they were a tick ago."""
        self._rows: dict[int, slice | Ints] | None = None

    @property
    def kinds(self) -> list[Kind]:
        return self.registry.kinds

    def ai(self) -> "Ai":
        """With the city's latest changes passed on."""
        self.link = self.link or GroundLink(self.city, self.registry.make_ai())
        self.link.catch_up()
        return self.link.ai

    def define(self, kind: Kind) -> None:
        """Adds a kind, or replaces the one of that name."""
        index = next((i for i, each in enumerate(self.kinds) if each.name == kind.name), len(self.kinds))
        self.kinds[index : index + 1] = [kind]

    def add(self, horde: int, kind: int, position: Column) -> None:
        """`position` is (2, n), on dry land."""
        self.ai()
        count = position.shape[1]
        columns = vars(self.agents).values()
        new = AgentTable(*(np.zeros((*column.shape[:-1], count), column.dtype) for column in columns))
        new.id[:] = np.arange(count) + self.registry.next_agent
        new.horde[:] = horde
        new.kind[:] = kind
        new.health[:] = self.kinds[kind].health
        new.position[:] = position
        new.random[:] = fraction("luck", self.city.level.seed, new.id)
        facing = fraction("facing", self.city.level.seed, new.id, [[0], [1]]) - np.float32(0.499999)
        new.heading[:] = new.desired_heading[:] = unit(facing)
        new.state_tick[:] = self.world.tick
        new.hurt_tick[:] = crowd.LONG_AGO
        self.registry.next_agent += count
        self.agents = self.agents.joined(new)
        self._rows = None
        if self._before:  # so that spawning doesn't make everyone else skip ahead
            self._before = np.hstack([self._before[0], new.position]), np.hstack([self._before[1], new.heading])

    def replace_agents(self, agents: AgentTable) -> None:
        self.agents = agents
        self._rows = None
        self.forget_last_tick()

    def rows(self) -> dict[int, slice | Ints]:
        """Of each horde that has any agents, alive or dying."""
        if self._rows is None:
            order = np.argsort(self.agents.horde, kind="stable")
            self._rows = {}
            for first, last in zip(*runs(differs_from_previous(self.agents.horde[order])), strict=True):
                is_solid = order[last] - order[first] == last - first
                rows = slice(order[first], order[last] + 1) if is_solid else order[first : last + 1]
                self._rows[self.agents.horde.item(order[first])] = rows
        return self._rows

    def living(self, horde: int | None = None) -> Ints:
        alive = self.agents.state != crowd.DYING
        return np.flatnonzero(alive if horde is None else alive & (self.agents.horde == horde))

    def row_of(self, agent: int) -> int | None:
        """While it lives."""
        row = int(self.agents.id.searchsorted(np.int32(agent)))
        agents = self.agents
        return row if row < len(agents) and agents.id[row] == agent and agents.state[row] != crowd.DYING else None

    def noise(self, position: Float3, radius: float) -> None:
        """Wanderers who hear it come to look."""
        x, _, z = position
        hears = length_of(self.agents.position - np.array([[x], [z]], np.float32)) < radius
        if hears.any():
            self.agents.lured_until[hears] = until = self.world.tick + _LURE_TICKS
            self.noises = [*self.noises[1 - _MOST_NOISES :], (x, z, until)]

    def crush(self, min_x: float, min_z: float, max_x: float, max_z: float, damage: float) -> int:
        """Hurts everyone in a rectangle. Returns how many died."""
        x, z = self.agents.position
        rows = np.flatnonzero((x >= min_x) & (x <= max_x) & (z >= min_z) & (z <= max_z))
        return self.hurt(self._living(rows, None), damage)

    def hurt(self, rows: Ints, damage: float | Column, knock: Column | None = None) -> int:
        """For distinct, living agents. `knock` is (2, n), in metres a second. Returns how many died."""
        agents = self.agents
        agents.health[rows] = np.maximum(agents.health[rows] - np.minimum(damage, LARGEST_NUMBER), 0)
        agents.hurt_tick[rows] = self.world.tick
        if knock is not None:
            velocity = agents.velocity[:, rows] + knock / agents.trait(self.kinds, "weight", rows)
            agents.velocity[:, rows] = velocity / np.maximum(length_of(velocity) / _FASTEST_KNOCK, 1)
        dead = rows[agents.health[rows] <= 0]
        agents.state[dead] = crowd.DYING
        agents.state_tick[dead] = self.world.tick
        agents.desired_velocity[:, dead] = 0
        agents.desired_heading[:, dead] = agents.heading[:, dead]
        self.unreported_deaths += zip(agents.horde[dead].tolist(), *agents.position[:, dead].tolist(), strict=True)
        return len(dead)

    def hurt_within(self, centre: Float3, radius: float, damage: float, knock: float, horde: int | None = None) -> int:
        """Both are full at the centre, and fade to nothing at the radius."""
        rows, away, distance = self.within(centre, radius, horde)
        if not len(rows):
            return 0
        share = 1 - distance / radius
        return self.hurt(rows, damage * share, unit(away) * (knock * share))

    def blast(self, blast: Blast) -> None:
        if len(self.agents):
            self.hurt_within(blast.position, blast.radius, blast.damage, min(blast.damage * _KNOCK_PER_DAMAGE, 1e3))
            self.noise(blast.position, blast.radius * _NOISE_PER_METRE)

    def within(self, centre: Float3, radius: float, horde: int | None = None) -> tuple[Ints, Column, Column]:
        """The rows of the living, the (2, n) way out to each, and how far it is to the line from feet to head."""
        x, y, z = centre
        radius = min(radius, 1e10)
        away = self.agents.position - np.array([[x], [z]], np.float32)
        distance = length_of(away)
        rows = self._living((distance < radius).nonzero()[0], horde)
        away = away.take(rows, axis=1)
        distance = distance.take(rows).astype(np.float64)
        if not len(rows) or 0 <= y <= crowd.AGENT_METRES * min([kind.size for kind in self.kinds]):
            return rows, away, distance
        up = y - np.clip(y, 0, crowd.AGENT_METRES * self.agents.trait(self.kinds, "size", rows).astype(np.float64))
        distance = np.sqrt(distance * distance + up * up)
        near = distance < radius
        return rows[near], away[:, near], distance[near]

    def cast_ray(
        self, origin: Float3, direction: Float3, reach: float, horde: int | None = None
    ) -> tuple[int, float, Float3] | None:
        """The id of the first upright cylinder that it enters, the distance and the normal."""
        dx, dy, dz = direction
        if not len(self.agents):
            return None
        flat = math.sqrt(dx * dx + dz * dz)
        ux, uz = (dx / flat, dz / flat) if flat > 1e-9 else (1.0, 0.0)
        x, z = self.agents.position[0] - origin[0], self.agents.position[1] - origin[2]
        aside = x * uz - z * ux
        widest = _BODY_RADIUS * max([kind.size for kind in self.kinds])
        rows = (np.abs(aside) < widest).nonzero()[0]
        along = x.take(rows) * ux + z.take(rows) * uz
        if not len(rows := self._living(rows[(along > -widest) & (along < reach + widest)], horde)):
            return None
        size = self.agents.trait(self.kinds, "size", rows).astype(np.float64)
        x, z, aside = (column[rows].astype(np.float64) for column in (x, z, aside))
        half_chord = np.sqrt(np.maximum(size * size * (_BODY_RADIUS * _BODY_RADIUS) - aside * aside, 0))
        side_in, side_out = ((x * ux + z * uz + sign * half_chord) / max(flat, 1e-9) for sign in (-1, 1))
        feet, head = ((height - origin[1]) / (dy or 1e-12) for height in (0, size * crowd.AGENT_METRES))
        enters = np.maximum(side_in, np.minimum(feet, head))
        leaves = np.minimum(side_out, np.maximum(feet, head))
        hits = np.flatnonzero((half_chord > 0) & (enters >= 0) & (enters <= np.minimum(leaves, reach)))
        if not len(hits):
            return None
        first = hits[enters[hits].argmin()]
        distance = float(enters[first])
        nx, nz = unit(np.array([dx * distance - x[first], dz * distance - z[first]])).tolist()
        normal = (nx, 0.0, nz) if distance == side_in[first] else (0.0, -math.copysign(1, dy), 0.0)
        return self.agents.id.item(rows[first]), distance, normal

    def step(self) -> None:
        tick = self.world.tick
        if tick % _BURIAL_TICKS == 0 and len(self.agents):
            self._bury(tick - int(crowd.DYING_SECONDS * TICKS_PER_SECOND) + _BURIAL_TICKS)
        if len(self.agents):
            self.noises = [noise for noise in self.noises if noise[2] > tick]
            noises = np.array([(x, 0, z, 1) for x, z, _ in self.noises], np.float64).reshape(-1, 4)
            players = self._targets([EVERY_PLAYER], [])[0]
            self._before = self.agents.position.copy(), self.agents.heading.copy()
            situation = Situation(tick=tick, kinds=self.kinds, orders=self._orders(), noises=noises, obstacles=players)
            blows = self.ai().step(self.agents, situation)
            by_target: dict[int, list[float]] = {}
            for target, damage in blows.on_parties:
                by_target.setdefault(target, []).append(damage)
            self.world.events += [Attack(target, sum(each), len(each)) for target, each in by_target.items()]
            assert self.link
            self.link.add_blows(blows.on_walls)
        if self.link:
            self.link.batter(tick)
        self._report_deaths()

    def forget_last_tick(self) -> None:
        self._before = None

    def views(self, blend: float) -> tuple[CrowdView, ...]:
        """Copies for drawing, at a moment that may lie between two ticks."""
        return tuple(self._view(self.orders[horde], rows, blend) for horde, rows in self.rows().items())

    def _view(self, orders: HordeOrders, rows: slice | Ints, blend: float) -> CrowdView:
        agents = self.agents
        position, heading = pick_rows(agents.position, rows), pick_rows(agents.heading, rows)
        back = np.float32(1 - blend if self._before else 0)
        if self._before and back:
            position = position + (pick_rows(self._before[0], rows) - position) * back
            heading = unit(heading + (pick_rows(self._before[1], rows) - heading) * back)

        def seconds_since(ticks: Column) -> Column:
            elapsed = (self.world.tick - ticks[rows]).astype(np.float32) - back
            return np.asarray(np.maximum(elapsed, 0) * np.float32(TICK_SECONDS))

        looks = np.array([crowd.LOOKS.index(kind.look) for kind in self.kinds], np.uint8)
        return CrowdView(
            position.copy().T,
            heading.copy().T,
            agents.walked[rows] - agents.speed[rows] * (back * np.float32(TICK_SECONDS)),
            agents.speed[rows].copy(),
            agents.state[rows].copy(),
            seconds_since(agents.state_tick),
            seconds_since(agents.hurt_tick),
            looks.take(agents.kind[rows]),
            agents.trait(self.kinds, "size", rows),
            agents.variety(rows),
            orders.model,
            orders.clips,
        )

    def _report_deaths(self) -> None:
        by_horde: dict[int, list[Float3]] = {}
        for horde, x, z in self.unreported_deaths:
            by_horde.setdefault(horde, []).append((x, 0.0, z))
        self.world.events += [Deaths(horde, tuple(places)) for horde, places in by_horde.items()]
        self.unreported_deaths = []

    def _living(self, rows: Ints, horde: int | None) -> Ints:
        if horde is not None and len(rows):
            rows = rows[self.agents.horde.take(rows) == horde]
        return rows[self.agents.state.take(rows) != crowd.DYING] if len(rows) else rows

    def _bury(self, died_by: int) -> None:
        gone = (self.agents.state == crowd.DYING) & (self.agents.state_tick <= died_by)
        if gone.any():
            self.replace_agents(self.agents.part(np.flatnonzero(~gone)))

    def _orders(self) -> list[Order]:
        """Hordes that are after the same things share a key, and so a flow field, whether they chase or wander."""
        groups: dict[tuple[str, bool], list[int]] = {}
        targets: dict[str, tuple[Floats, list[int]]] = {}
        for horde in self.rows():
            orders = self.orders[horde]
            key = f"{orders.target_ids} {horde if orders.places else ''}"
            groups.setdefault((key, orders.chase), []).append(horde)
            if key not in targets:
                targets[key] = self._targets(orders.target_ids, orders.places)
        return [
            Order(key=key, hordes=hordes, chase=chase, targets=targets[key][0], parties=targets[key][1])
            for (key, chase), hordes in groups.items()
        ]

    def _targets(self, target_ids: Sequence[int], places: list[Float3]) -> tuple[Floats, list[int]]:
        """Without those that have left the world."""
        players = self.world.players
        targets = [(*place, 0.0) for place in places]
        present = [0] * len(places)
        for target in range(-1, -1 - len(players), -1) if EVERY_PLAYER in target_ids else target_ids:
            if -len(players) <= target < 0 and players.enabled[-1 - target]:
                targets.append((*float3(players.position[-1 - target]), _PLAYER_RADIUS))
            elif target > 0 and (row := self.world.entities.row_of(target)) is not None:
                x, y, z, *_, wide, _, deep = self.world.entities.poses[row].tolist()
                targets.append((x, y, z, min(max(abs(wide), abs(deep)) / 2, 10)))
            else:
                continue
            present.append(target)
        return np.array(targets, np.float64).reshape(-1, 4), present
