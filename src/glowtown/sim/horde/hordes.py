"""Every horde of a level: their agents and orders, and the AI back end that moves them, which is made on first need."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from glowtown.city.model import CityModel
from glowtown.core.arrays import Floats, Ints, Vec3, differs_from_previous, runs, vec3
from glowtown.core.variety import fraction
from glowtown.sim.horde.ground import GroundLink
from glowtown.sim.horde.harm import Harm
from glowtown.sim.horde.views import Viewer
from glowtown.world.crowd import BUILT_IN_KINDS, LONG_AGO, AgentTable, Column, Kind, Order, Situation, length_of, unit
from glowtown.world.crowd_view import DYING, DYING_SECONDS, CrowdView
from glowtown.world.events import Attack
from glowtown.world.world import TICKS_PER_SECOND, World

if TYPE_CHECKING:
    from glowtown.ai.interface import Ai

MOST_AGENTS = 500_000
EVERY_PLAYER = -1000
"""A party that stands for all of them, even those who join later."""
_PLAYER_RADIUS = 0.4
_BURIAL_TICKS = 10
_LURE_TICKS = 20 * TICKS_PER_SECOND
_MOST_NOISES = 8


def built_in_ai() -> "Ai":
    from glowtown.ai.backend import NumpyAi

    return NumpyAi()


@dataclass(eq=False)
class HordeOrders:
    """One horde's orders and looks."""

    chase: bool = False
    parties: list[int] = field(default_factory=lambda: [EVERY_PLAYER])
    places: list[Vec3] = field(default_factory=list)
    model: object | None = None
    animation: str | None = None


@dataclass(eq=False)
class AgentKinds:
    """What a game's levels share."""

    make_ai: Callable[[], "Ai"] = built_in_ai
    kinds: list[Kind] = field(default_factory=lambda: list(BUILT_IN_KINDS))
    next_horde: int = 1
    next_agent: int = 1


class Hordes:
    def __init__(self, city: CityModel, world: World, agent_kinds: AgentKinds) -> None:
        self.city, self.world = city, world
        self.agents, self.orders, self.agent_kinds = AgentTable(), dict[int, HordeOrders](), agent_kinds
        self.noises: list[tuple[float, float, int]] = []
        """x, z, and the tick when it will have been forgotten."""
        self.link: GroundLink | None = None
        self.harm, self._viewer = Harm(self), Viewer()
        self._rows: dict[int, slice | Ints] | None = None

    @property
    def kinds(self) -> list[Kind]:
        return self.agent_kinds.kinds

    def ai(self) -> "Ai":
        """With the city's latest changes passed on."""
        self.link = self.link or GroundLink(self.city, self.agent_kinds.make_ai())
        self.link.catch_up()
        return self.link.ai

    def define(self, kind: Kind) -> None:
        """Adds a kind, or replaces the one of that name."""
        index = next((i for i, each in enumerate(self.kinds) if each.name == kind.name), len(self.kinds))
        self.kinds[index : index + 1] = [kind]

    def add(self, horde: int, kind: int, position: Column) -> None:
        """`position` is (2, n), on dry land."""
        self.ai()
        count, seed = position.shape[1], self.city.level.seed
        new = AgentTable(
            *(np.zeros((*column.shape[:-1], count), column.dtype) for column in vars(self.agents).values())
        )
        new.id[:] = np.arange(count) + self.agent_kinds.next_agent
        new.horde[:], new.kind[:], new.health[:], new.position[:] = horde, kind, self.kinds[kind].health, position
        new.luck[:] = fraction("luck", seed, new.id)
        new.heading[:] = new.gaze[:] = unit(fraction("facing", seed, new.id, [[0], [1]]) - np.float32(0.499999))
        new.state_tick[:], new.hurt_tick[:] = self.world.tick, LONG_AGO
        self.agent_kinds.next_agent += count
        self.agents, self._rows = self.agents.joined(new), None
        self._viewer.welcome(new)

    def replace_agents(self, agents: AgentTable) -> None:
        self.agents, self._rows = agents, None
        self.forget_last_tick()

    def rows(self) -> dict[int, slice | Ints]:
        """Of each horde that has any agents, alive or dying."""
        if self._rows is None:
            order, self._rows = np.argsort(self.agents.horde, kind="stable"), {}
            for first, last in zip(*runs(differs_from_previous(self.agents.horde[order])), strict=True):
                is_solid = order[last] - order[first] == last - first
                rows = slice(order[first], order[last] + 1) if is_solid else order[first : last + 1]
                self._rows[self.agents.horde.item(order[first])] = rows
        return self._rows

    def living(self, horde: int | None = None) -> Ints:
        alive = self.agents.state != DYING
        return np.flatnonzero(alive if horde is None else alive & (self.agents.horde == horde))

    def row_of(self, agent: int) -> int | None:
        """While it lives."""
        row, agents = int(self.agents.id.searchsorted(np.int32(agent))), self.agents
        return row if row < len(agents) and agents.id[row] == agent and agents.state[row] != DYING else None

    def trait(self, name: str, rows: slice | Ints) -> Column:
        traits: Column = np.array([getattr(kind, name) for kind in self.kinds], np.float32)[self.agents.kind[rows]]
        return traits

    def noise(self, position: Vec3, radius: float) -> None:
        """Wanderers who hear it come to look."""
        x, _, z = position
        hears = length_of(self.agents.position - np.array([[x], [z]], np.float32)) < radius
        if hears.any():
            self.agents.lured_until[hears] = until = self.world.tick + _LURE_TICKS
            self.noises = [*self.noises[1 - _MOST_NOISES :], (x, z, until)]

    def crush(self, min_x: float, min_z: float, max_x: float, max_z: float, damage: float) -> int:
        """Hurts everyone in a rectangle. Returns how many died."""
        x, z = self.agents.position
        rows = np.flatnonzero((x >= min_x) & (x <= max_x) & (z >= min_z) & (z <= max_z) & (self.agents.state != DYING))
        return self.harm.hurt(rows, damage)

    def step(self) -> None:
        tick = self.world.tick
        if tick % _BURIAL_TICKS == 0 and len(self.agents):
            self._bury(tick - int(DYING_SECONDS * TICKS_PER_SECOND) + _BURIAL_TICKS)
        if len(self.agents):
            self.noises = [noise for noise in self.noises if noise[2] > tick]
            noises = np.array([(x, 0, z, 1) for x, z, _ in self.noises], np.float64).reshape(-1, 4)
            players = self._targets([EVERY_PLAYER], [])[0]
            self._viewer.remember(self.agents)
            situation = Situation(tick=tick, kinds=self.kinds, orders=self._orders(), noises=noises, obstacles=players)
            blows = self.ai().step(self.agents, situation)
            by_party: dict[int, list[float]] = {}
            for party, damage in blows.on_parties:
                by_party.setdefault(party, []).append(damage)
            self.world.events += [Attack(party, sum(each), len(each)) for party, each in by_party.items()]
            assert self.link
            self.link.add_blows(blows.on_walls)
        if self.link:
            self.link.batter(tick)
        self.harm.report_deaths()

    def forget_last_tick(self) -> None:
        self._viewer.forget()

    def views(self, blend: float) -> tuple[CrowdView, ...]:
        return tuple(self._viewer.view(self, self.orders[horde], rows, blend) for horde, rows in self.rows().items())

    def _bury(self, died_by: int) -> None:
        gone = (self.agents.state == DYING) & (self.agents.state_tick <= died_by)
        if gone.any():
            self.replace_agents(self.agents.part(np.flatnonzero(~gone)))

    def _orders(self) -> list[Order]:
        """Hordes that are after the same things share a key, and so a route, whether they chase or wander."""
        groups: dict[tuple[str, bool], list[int]] = {}
        targets: dict[str, tuple[Floats, list[int]]] = {}
        for horde in self.rows():
            band = self.orders[horde]
            key = f"{band.parties} {horde if band.places else ''}"
            groups.setdefault((key, band.chase), []).append(horde)
            if key not in targets:
                targets[key] = self._targets(band.parties, band.places)
        return [
            Order(key=key, hordes=hordes, chase=chase, targets=targets[key][0], parties=targets[key][1])
            for (key, chase), hordes in groups.items()
        ]

    def _targets(self, parties: Sequence[int], places: list[Vec3]) -> tuple[Floats, list[int]]:
        """Without those that have left the world."""
        players, entities = self.world.players, self.world.entities
        targets, present = [(*place, 0.0) for place in places], [0] * len(places)
        for party in range(-1, -1 - len(players), -1) if EVERY_PLAYER in parties else parties:
            if -len(players) <= party < 0 and players.enabled[-1 - party]:
                targets.append((*vec3(players.position[-1 - party]), _PLAYER_RADIUS))
            elif party > 0 and (row := entities.row_of(party)) is not None:
                x, y, z, *_, wide, _, deep = entities.poses[row].tolist()
                targets.append((x, y, z, min(max(abs(wide), abs(deep)) / 2, 10)))
            else:
                continue
            present.append(party)
        return np.array(targets, np.float64).reshape(-1, 4), present
