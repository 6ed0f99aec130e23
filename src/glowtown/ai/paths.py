"""A path for one character, which goes round walls instead of through them."""

import itertools

import numpy as np

from glowtown.ai.following import swayed
from glowtown.ai.grid import DOOR, STRAIGHT_PRICE, WALL_TOLL, Grid
from glowtown.ai.interface import Place
from glowtown.ai.wave import DEAREST, Wave
from glowtown.world.crowd import Column, unit

_FLOOR = -float(1 << 32)
_CLEARANCE = 0.7
"""From the edge of a cell: a wall's thickness, and half a body."""
_LOOK_AHEAD = 48
_KEPT_SEARCHES, _KEPT_CELLS = 16, 1 << 21


class Paths:
    """The latest searches are kept, since a walker asks again and again for the way to one goal."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        prices = grid.graph.prices.copy()
        prices[WALL_TOLL : DEAREST + 1] = np.inf
        self._graph = grid.graph._replace(prices=prices, crowding=None)
        self._searches: dict[int, tuple[Wave, Column, Column]] = {}
        self._layout = grid.layout_revision

    def find(self, start: Place, goal: Place, reach: float) -> list[Place] | None:
        grid = self._grid
        if not all(grid.covers(*end) and not grid.water[grid.cell_at(*end)] for end in (start, goal)):
            return None
        first, last = grid.cell_at(*start), grid.cell_at(*goal)
        wave, cost, way = self._search_from(last)
        limit = min(_FLOOR + (reach / grid.cell_metres + 1) * STRAIGHT_PRICE, 0)
        while not cost[first] and wave.least_bid < limit:
            wave.spread()
        if cost[first] >= limit:
            return None
        cells = [first]
        while cells[-1] != last:
            cells.append(cells[-1] + grid.offsets.item(way.item(cells[-1])))
        return _corners(grid, start, goal, cells, way.take(cells).tolist())

    def _search_from(self, goal: int) -> tuple[Wave, Column, Column]:
        """A wave, as far as it has got, with its costs and ways."""
        grid, searches = self._grid, self._searches
        if self._layout != grid.layout_revision:
            self._layout = grid.layout_revision
            searches.clear()
        if not (search := searches.pop(goal, None)):
            cost, way = np.zeros(grid.size), np.zeros(grid.size, np.uint8)
            search = Wave(self._graph, cost, way, 0, np.array([goal * 16]), np.array([_FLOOR])), cost, way
        searches[goal] = search
        if len(searches) > min(_KEPT_CELLS // grid.size, _KEPT_SEARCHES):
            del searches[next(iter(searches))]
        return search


def _corners(grid: Grid, start: Place, goal: Place, cells: list[int], ways: list[int]) -> list[Place]:
    ends = np.array([start, goal], np.float32).T
    y, x = np.divmod(cells, grid.stride)
    middles = (np.array([x, y]) - 0.5) * grid.cell_metres
    points = np.concatenate([ends[:, :1], middles, ends[:, 1:]], axis=1)
    # A doorway is too narrow to take at a slant, so the middles of the cells on both sides of it stay.
    doors = [i for i, way in enumerate(ways[:-1]) if way <= 4 and grid.edges.item(cells[i]) >> 4 * (way - 1) & DOOR]
    fixed = sorted({0, points.shape[1] - 1, *(i + 1 for i in doors), *(i + 2 for i in doors)})
    corners = [each for a, b in itertools.pairwise(fixed) for each in _pulled_tight(grid, points[:, a : b + 1])]
    return [*corners[:-1], goal]


def _pulled_tight(grid: Grid, points: Column) -> list[Place]:
    """Without the first point, or any that a body can cut past."""
    corners, at = [], 0
    while at < points.shape[1] - 1:
        ends = points[:, at + 1 : at + 1 + _LOOK_AHEAD]
        at += 1 + (_last_in_reach(grid, points[:, at, None], ends) if ends.shape[1] > 1 else 0)
        corners.append((points.item(0, at), points.item(1, at)))
    return corners


def _last_in_reach(grid: Grid, start: Column, ends: Column) -> int:
    """The last of `ends` to which a body can walk straight, or else the first."""
    starts = start.repeat(ends.shape[1], axis=1)
    along = unit(ends - starts)
    aside = (swayed(along, np.ones(1)) - along) * _CLEARANCE
    origins, tips = (grid.onto_map(np.concatenate([e - aside, e, e + aside], axis=1)) for e in (starts, ends))
    clear = grid.is_clear(origins, tips).reshape(3, -1).all(axis=0)
    return int(np.flatnonzero(clear).max(initial=0))
