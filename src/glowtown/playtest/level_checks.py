"""What is wrong with a level, whoever plays it."""

import math
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from glowtown.ai.grid import WALL_TOLL, Grid
from glowtown.ai.interface import Place
from glowtown.ai.wave import DEAREST, Wave
from glowtown.city.model import CityModel
from glowtown.core.arrays import Bools
from glowtown.level.legend import Paint
from glowtown.sim.horde_ground import ground_of

Finding: TypeAlias = dict[str, str | list[float]]
"""Its `kind`, `severity` ("error" or "note"), `message` and `position` (x and z)."""
MOORING_METRES = 8.0
"""A goal on the water, such as a boat, is reached from land this close to it."""
_SAME_SPAWN_CELLS, _MOST_SPAWNS = 6, 20


class Reach:
    """Where a player can get to from their start, as the city stands now."""

    def __init__(self, city: CityModel, start: Place) -> None:
        self._city, self._start = city, start
        self._water = city.surface == Paint.WATER
        self._on_foot = self._by_force = np.zeros(city.surface.shape, bool)
        if (cell := city.cell_under(*start)) and not self._water[cell]:
            grid = Grid(ground_of(city))
            self._on_foot = _flood(grid, cell, breaks_walls=False)
            is_all_open = np.array_equal(self._on_foot, ~self._water)
            self._by_force = self._on_foot if is_all_open else _flood(grid, cell, breaks_walls=True)

    def start_and_spawns(self) -> Iterator[Finding]:
        city = self._city
        if self._is_adrift:
            where = "in water" if city.cell_under(*self._start) else "off the map"
            yield _finding("start_in_water", "error", f"The start is {where}. Move it onto land.", self._start)
            return
        if (city.building_at[self._on_foot] >= 0).all():
            message = "The start is walled in: there is no way out without breaking a wall."
            yield _finding("start_walled_in", "note", message, self._start)
        marks = city.level.paint == Paint.SPAWN
        for place in self._groups(marks & ~self._by_force):
            message = "A spawn is cut off by water, so its agents can never get to the start. Move it, or add a bridge."
            yield _finding("spawn_cut_off", "error", message, place)
        for place in self._groups(marks & self._by_force & ~self._on_foot):
            yield _finding("spawn_walled_in", "note", "A spawn's agents must break a wall to get to the start.", place)

    def goal(self, name: str, place: Place) -> Finding | None:
        called = f'The goal "{name}"' if name else "A goal"
        if self._is_adrift or self._touches(self._on_foot, place):
            return None
        if self._touches(self._by_force, place):
            message = f"{called} can be reached only by breaking a wall or a barricade."
            return _finding("goal_walled_in", "note", message, place)
        cause = "water is in the way" if self._city.cell_under(*place) else "it is off the map"
        return _finding("goal_unreachable", "error", f"{called} can't be reached at all: {cause}. Move it.", place)

    @property
    def _is_adrift(self) -> bool:
        """A mark that is painted on water becomes an island of its own size."""
        is_bare_mark = (self._city.level.paint[self._by_force] == Paint.START).all()
        return bool(is_bare_mark and (self._water.any() or not self._by_force.any()))

    def _touches(self, reached: Bools, place: Place) -> bool:
        if (cell := self._city.cell_under(*place)) is None:
            return False
        if not self._water[cell]:
            return bool(reached[cell])
        (y, x), cells = cell, math.ceil(MOORING_METRES / self._city.level.cell_metres)
        return bool(reached[max(y - cells, 0) : y + cells + 1, max(x - cells, 0) : x + cells + 1].any())

    def _groups(self, marks: Bools) -> Iterator[Place]:
        """One place for each blob of paint."""
        cells, metres = np.argwhere(marks), self._city.level.cell_metres
        for _ in range(_MOST_SPAWNS):
            if len(cells):
                yield (cells.item(0, 1) + 0.5) * metres, (cells.item(0, 0) + 0.5) * metres
                cells = cells[np.abs(cells - cells[0]).max(axis=1) > _SAME_SPAWN_CELLS]


def _flood(grid: Grid, cell: tuple[int, int], breaks_walls: bool) -> Bools:
    prices = np.where(np.isfinite(grid.graph.prices), 1.0, np.inf)
    prices[WALL_TOLL : DEAREST + 1] = 1 if breaks_walls else np.inf
    cost, first = np.full(grid.size, np.inf), (cell[0] + 1) * grid.stride + cell[1] + 1
    graph = grid.graph._replace(prices=prices, crowding=None)
    Wave(graph, cost, np.zeros(grid.size, np.uint8), math.inf, np.array([first * 16]), np.zeros(1)).finish()
    reached: Bools = np.isfinite(cost.reshape(-1, grid.stride)[1:-1, 1:-1])
    return reached


def _finding(kind: str, severity: str, message: str, place: Place) -> Finding:
    return {"kind": kind, "severity": severity, "message": message, "position": [round(part, 1) for part in place]}
