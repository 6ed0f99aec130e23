"""Every horde of a level: their agents and orders, and the AI back end that moves them, which is made on first need."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from glowtown.city.model import CityModel
from glowtown.core.arrays import Float3, Floats, Ints, differs_from_previous, float3, runs
from glowtown.core.limits import LARGEST_NUMBER
from glowtown.core.variety import fraction
from glowtown.sim.horde.battering import Battering
from glowtown.sim.horde.ground import GroundLink
from glowtown.sim.horde.knocks import struck
from glowtown.sim.horde.places import onto_land, scatter
from glowtown.sim.horde.targets import EVERY_PLAYER, Targets, find_targets, places_of
from glowtown.world import crowd
from glowtown.world.crowd import AgentTable, Column, CrowdView, Kind, Order, Situation, length_of, pick_rows, unit
from glowtown.world.events import Attack, Blast, Crush, Deaths
from glowtown.world.world import TICK_SECONDS, TICKS_PER_SECOND, World

if TYPE_CHECKING:
    from glowtown.ai.interface import Ai

MOST_AGENTS = 500_000
_BURIAL_TICKS = 10
_FALLEN_TICKS = 12
"""How long it takes one that is knocked down to lie flat."""
_LURE_TICKS = 20 * TICKS_PER_SECOND
_MOST_NOISES = 8
_FASTEST_KNOCK = 25.0
_KNOCK_PER_DAMAGE = 0.35
_DAMAGE_PER_MOMENTUM = 0.1
_AGENT_KILOGRAMS = 70.0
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
    swarms: bool = False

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
        self.noises: list[tuple[float, float, float, int]] = []
        """Each one's place, and the tick when it will have been forgotten."""
        self._link: GroundLink | None = None
        self.battering: Battering | None = None
        self._footing_revision = -1
        self.unreported_deaths: list[tuple[int, float, float, float]] = []
        """The horde and the place of each who has died since the last tick."""
        self._before: tuple[Column, Column, Column] | None = None
        """Positions, headings and heights as they were a tick ago."""
        self._rows: dict[int, slice | Ints] | None = None

    @property
    def kinds(self) -> list[Kind]:
        return self.registry.kinds

    def link(self) -> GroundLink:
        """To the back end, with the level's latest changes passed on."""
        if not self._link:
            self._link = GroundLink(self.city, self.world.entities, self.registry.make_ai())
            self.battering = Battering(self._link)
        self._link.catch_up()
        return self._link

    def define(self, kind: Kind) -> None:
        """Adds a kind, or replaces the one of that name."""
        index = next((i for i, each in enumerate(self.kinds) if each.name == kind.name), len(self.kinds))
        self.kinds[index : index + 1] = [kind]

    def add(self, horde: int, kind: int, count: int, centres: Floats, spread: float | None) -> None:
        """They are shared among (3, n) `centres`."""
        link = self.link()
        layers = np.zeros(centres.shape[1], np.int32)
        for index in np.flatnonzero(centres[1] > 0).tolist():
            layers[index] = max(link.layer_at(float3(centres[:, index])), 0)
        position, layer = scatter(link, centres[::2], layers, np.arange(count) + self.registry.next_agent, spread)
        columns = vars(self.agents).values()
        new = AgentTable(*(np.zeros((*column.shape[:-1], count), column.dtype) for column in columns))
        new.id[:] = np.arange(count) + self.registry.next_agent
        new.horde[:] = horde
        new.kind[:] = kind
        new.health[:] = self.kinds[kind].health
        new.position[:] = position
        new.layer[:] = layer
        new.height[:] = link.heights(new.position, layer)
        new.random[:] = fraction("luck", self.city.level.seed, new.id)
        facing = fraction("facing", self.city.level.seed, new.id, [[0], [1]]) - np.float32(0.499999)
        new.heading[:] = new.desired_heading[:] = unit(facing)
        new.state_tick[:] = self.world.tick
        new.hurt_tick[:] = new.down_tick[:] = new.bump_tick[:] = crowd.LONG_AGO
        self.registry.next_agent += count
        self.agents = self.agents.joined(new)
        self._rows = None
        if self._before:  # so that spawning doesn't make everyone else skip ahead
            positions, headings, heights = self._before
            self._before = (
                np.hstack([positions, new.position]),
                np.hstack([headings, new.heading]),
                np.append(heights, new.height),
            )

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
        x, y, z = position
        hears = length_of(self.agents.position - np.array([[x], [z]], np.float32)) < radius
        if hears.any():
            self.agents.lured_until[hears] = until = self.world.tick + _LURE_TICKS
            self.noises = [*self.noises[1 - _MOST_NOISES :], (x, y, z, until)]

    def crush(self, crush: Crush) -> int:
        """Returns how many died."""
        return self.hurt(self._living(self._rows_in(crush.area, crush.lowest, crush.highest), None), crush.damage)

    def carry_down(self, area: tuple[float, float, float, float], above: float, speed: float) -> None:
        """Those who are on falling floors lose their feet, and go down at this speed."""
        rows = self._rows_in(area, above, math.inf)
        self.agents.fall_speed[rows] = speed - crowd.GRAVITY * TICK_SECONDS
        self.agents.down_tick[rows] = np.maximum(self.agents.down_tick[rows], self.world.tick - _FALLEN_TICKS)

    def knock_down(self, starts: Floats, ends: Floats, radii: Floats, kilograms: Floats) -> None:
        """Those who stand in the way of fast bodies, which go between (n, 3) places in this tick."""
        agents = self.agents
        rows, body = struck(agents, agents.trait(self.kinds, "size", slice(None)), starts, ends, radii)
        is_up = (agents.state[rows] != crowd.DYING) & (
            agents.down_tick[rows] < self.world.tick - crowd.DOWN_SECONDS * TICKS_PER_SECOND
        )
        rows, body = rows[is_up], body[is_up]
        velocity = ((ends - starts) / TICK_SECONDS)[body].T
        mass = np.minimum(kilograms[body], _AGENT_KILOGRAMS)
        agents.down_tick[rows] = self.world.tick
        damage = np.sqrt((velocity * velocity).sum(axis=0)) * mass * _DAMAGE_PER_MOMENTUM
        self.hurt(rows, damage, velocity[::2] * (0.2 + 0.8 * mass / _AGENT_KILOGRAMS))

    def follow_paint(self) -> None:
        """Those who are left in water go to the nearest land."""
        if len(self.agents):
            self.agents.position[:] = onto_land(self.city, self.agents.position)

    def places(self, rows: Ints) -> Floats:
        """(n, 3): their feet."""
        x, z = self.agents.position.take(rows, axis=1)
        return np.stack([x, self.agents.height.take(rows), z], axis=1).astype(np.float64)

    def hurt(self, rows: Ints, damage: float | Column, knock: Column | None = None, stagger: bool = True) -> int:
        """For distinct, living agents. `knock` is (2, n), in metres a second. Returns how many died."""
        agents = self.agents
        agents.health[rows] = np.maximum(agents.health[rows] - np.minimum(damage, LARGEST_NUMBER), 0)
        if stagger:
            agents.hurt_tick[rows] = self.world.tick
        if knock is not None:
            velocity = agents.velocity[:, rows] + knock / agents.trait(self.kinds, "weight", rows)
            agents.velocity[:, rows] = velocity / np.maximum(length_of(velocity) / _FASTEST_KNOCK, 1)
        dead = rows[agents.health[rows] <= 0]
        agents.state[dead] = crowd.DYING
        agents.state_tick[dead] = self.world.tick
        agents.desired_velocity[:, dead] = 0
        agents.desired_heading[:, dead] = agents.heading[:, dead]
        self.unreported_deaths += zip(agents.horde[dead].tolist(), *self.places(dead).T.tolist(), strict=True)
        return len(dead)

    def hurt_within(
        self, centre: Float3, radius: float, damage: float, knock: float, horde: int | None = None, stagger: bool = True
    ) -> int:
        """Both are full at the centre, and fade to nothing at the radius."""
        rows, away, distance = self.within(centre, radius, horde)
        if not len(rows):
            return 0
        share = 1 - distance / radius
        return self.hurt(rows, damage * share, unit(away) * (knock * share), stagger)

    def blast(self, blast: Blast) -> None:
        if len(self.agents):
            self.hurt_within(blast.position, blast.radius, blast.damage, min(blast.damage * _KNOCK_PER_DAMAGE, 1e3))
            self.noise((blast.position[0], 0.0, blast.position[2]), blast.radius * _NOISE_PER_METRE)

    def within(self, centre: Float3, radius: float, horde: int | None = None) -> tuple[Ints, Column, Column]:
        """The rows of the living, the (2, n) way out to each, and how far it is to the line from feet to head."""
        x, y, z = centre
        radius = min(radius, 1e10)
        away = self.agents.position - np.array([[x], [z]], np.float32)
        distance = length_of(away)
        rows = self._living((distance < radius).nonzero()[0], horde)
        away = away.take(rows, axis=1)
        distance = distance.take(rows).astype(np.float64)
        if not len(rows):
            return rows, away, distance
        up = y - self.agents.height.take(rows).astype(np.float64)
        up -= np.clip(up, 0, crowd.AGENT_METRES * self.agents.trait(self.kinds, "size", rows).astype(np.float64))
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
        feet, head = (
            (self.agents.height[rows] + height - origin[1]) / (dy or 1e-12) for height in (0, size * crowd.AGENT_METRES)
        )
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
            self._move(self.link())
        if self.battering:
            self.battering.step(tick)
        self._report_deaths()

    def _move(self, link: GroundLink) -> None:
        agents = self.agents
        self.noises = [noise for noise in self.noises if noise[3] > self.world.tick]
        places = np.array([(x, y, z, 1) for x, y, z, _ in self.noises], np.float64).reshape(-1, 4)
        noises = find_targets(link, places, [0] * len(places))
        orders = self._orders(link)
        link.learn_at(agents.position)
        self._drop_the_unsupported(link)
        self._before = agents.position.copy(), agents.heading.copy(), agents.height.copy()
        situation = Situation(
            tick=self.world.tick,
            kinds=self.kinds,
            orders=orders,
            noises=noises.targets,
            noise_layers=noises.layers,
            obstacles=places_of(self.world, [EVERY_PLAYER])[0],
            swarms=[horde for horde in self.rows() if self.orders[horde].swarms],
        )
        blows = link.ai.step(agents, situation)
        by_target: dict[int, list[float]] = {}
        for target, damage in [*blows.on_parties, *(blow for blow in blows.on_obstacles if blow[0] > 0)]:
            by_target.setdefault(target, []).append(damage)
        self.world.events += [Attack(target, sum(each), len(each)) for target, each in by_target.items()]
        assert self.battering
        self.battering.add(blows)

    def _drop_the_unsupported(self, link: GroundLink) -> None:
        """They belong to the layer that they will land on, and the back end lets them fall."""
        if self._footing_revision != link.footing_revision:
            self._footing_revision = link.footing_revision
            agents = self.agents
            rows = np.flatnonzero(agents.layer)
            while len(rows := rows[~link.have_footing(agents.position[:, rows], agents.layer[rows])]):
                agents.layer[rows] = link.layers_below().take(agents.layer[rows])

    def forget_last_tick(self) -> None:
        self._before = None

    def views(self, blend: float) -> tuple[CrowdView, ...]:
        """Copies for drawing, at a moment that may lie between two ticks."""
        return tuple(self._view(self.orders[horde], rows, blend) for horde, rows in self.rows().items())

    def _view(self, orders: HordeOrders, rows: slice | Ints, blend: float) -> CrowdView:
        agents = self.agents
        position, heading = pick_rows(agents.position, rows), pick_rows(agents.heading, rows)
        height = agents.height[rows]
        back = np.float32(1 - blend if self._before else 0)
        if self._before and back:
            position = position + (pick_rows(self._before[0], rows) - position) * back
            heading = unit(heading + (pick_rows(self._before[1], rows) - heading) * back)
            height = height + (self._before[2][rows] - height) * back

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
            height.copy(),
            seconds_since(agents.down_tick),
            orders.model,
            orders.clips,
        )

    def _report_deaths(self) -> None:
        by_horde: dict[int, list[Float3]] = {}
        for horde, x, y, z in self.unreported_deaths:
            by_horde.setdefault(horde, []).append((x, y, z))
        self.world.events += [Deaths(horde, tuple(places)) for horde, places in by_horde.items()]
        self.unreported_deaths = []

    def _rows_in(self, area: tuple[float, float, float, float], lowest: float, highest: float) -> Ints:
        left, back, right, front = area
        (x, z), y = self.agents.position, self.agents.height
        return np.flatnonzero((x >= left) & (x <= right) & (z >= back) & (z <= front) & (y >= lowest) & (y <= highest))

    def _living(self, rows: Ints, horde: int | None) -> Ints:
        if horde is not None and len(rows):
            rows = rows[self.agents.horde.take(rows) == horde]
        return rows[self.agents.state.take(rows) != crowd.DYING] if len(rows) else rows

    def _bury(self, died_by: int) -> None:
        gone = (self.agents.state == crowd.DYING) & (self.agents.state_tick <= died_by)
        if gone.any():
            self.replace_agents(self.agents.part(np.flatnonzero(~gone)))

    def _orders(self, link: GroundLink) -> list[Order]:
        """Hordes that are after the same things share a key, and so a flow field, whether they chase or wander."""
        groups: dict[tuple[str, bool], list[int]] = {}
        targets: dict[str, Targets] = {}
        for horde in self.rows():
            orders = self.orders[horde]
            key = f"{orders.target_ids} {horde if orders.places else ''}"
            groups.setdefault((key, orders.chase), []).append(horde)
            if key not in targets:
                targets[key] = find_targets(link, *places_of(self.world, orders.target_ids, orders.places))
        return [
            Order(key=key, hordes=hordes, chase=chase, **targets[key]._asdict())
            for (key, chase), hordes in groups.items()
        ]
