"""A path for one character, which goes round walls instead of through them.

Dijkstra's search runs from the goal until it meets the start. String pulling then drops every corner that a body can
cut past in a straight line.
"""

import itertools

import numpy as np

from glowtown.ai.dijkstra import MAX_STRAIGHT, Frontier, nodes_at
from glowtown.ai.flow_field import swayed
from glowtown.ai.grid import DOOR, EDGE_BITS, STRAIGHT_COST, WALL_COST, Grid
from glowtown.ai.interface import Place
from glowtown.world.crowd import Column, unit

_FLOOR = -float(1 << 32)
_CLEARANCE = 0.7
"""From the edge of a cell: a wall's thickness, and half a body."""
_LOOK_AHEAD = 48
_KEPT_SEARCHES = 16
_KEPT_CELLS = 1 << 21


class Paths:
    """The latest searches are kept, since a walker asks again and again for the way to one goal."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        cost_table = grid.graph.cost_table.copy()
        cost_table[WALL_COST : MAX_STRAIGHT + 1] = np.inf
        self._graph = grid.graph._replace(cost_table=cost_table, crowding=None)
        self._searches: dict[int, Frontier] = {}
        self._layout = grid.layout_revision

    def find(self, start: Place, goal: Place, reach: float) -> list[Place] | None:
        grid = self._grid
        if not all(grid.covers(*end) and not grid.water[grid.cell_at(*end)] for end in (start, goal)):
            return None
        first, last = grid.cell_at(*start), grid.cell_at(*goal)
        frontier = self._search_from(last)
        limit = min(_FLOOR + (reach / grid.cell_metres + 1) * STRAIGHT_COST, 0)
        while not frontier.cost[first] and frontier.least_tentative_cost < limit:
            frontier.expand()
        if frontier.cost[first] >= limit:
            return None
        cells = [first]
        while cells[-1] != last:
            cells.append(cells[-1] + grid.offsets.item(frontier.direction.item(cells[-1])))
        return _corners(grid, start, goal, cells, frontier.direction.take(cells).tolist())

    def _search_from(self, goal: int) -> Frontier:
        """As far as it has got."""
        if self._layout != self._grid.layout_revision:
            self._layout = self._grid.layout_revision
            self._searches.clear()
        if not (search := self._searches.pop(goal, None)):
            cost = np.zeros(self._grid.size)
            direction = np.zeros(self._grid.size, np.uint8)
            search = Frontier(self._graph, cost, direction, 0, nodes_at([goal]), np.array([_FLOOR]))
        self._searches[goal] = search
        if len(self._searches) > min(_KEPT_CELLS // self._grid.size, _KEPT_SEARCHES):
            del self._searches[next(iter(self._searches))]
        return search


def _corners(grid: Grid, start: Place, goal: Place, cells: list[int], directions: list[int]) -> list[Place]:
    ends = np.array([start, goal], np.float32).T
    y, x = np.divmod(cells, grid.stride)
    middles = (np.array([x, y]) - 0.5) * grid.cell_metres
    points = np.concatenate([ends[:, :1], middles, ends[:, 1:]], axis=1)
    # A doorway is too narrow to take at a slant, so the middles of the cells on both sides of it stay.
    straight_steps = ((i, direction - 1) for i, direction in enumerate(directions[:-1]) if direction <= 4)
    doors = [i for i, side in straight_steps if grid.edges.item(cells[i]) >> EDGE_BITS * side & DOOR]
    fixed = sorted({0, points.shape[1] - 1, *(i + 1 for i in doors), *(i + 2 for i in doors)})
    corners = [each for a, b in itertools.pairwise(fixed) for each in _pulled_tight(grid, points[:, a : b + 1])]
    return [*corners[:-1], goal]


def _pulled_tight(grid: Grid, points: Column) -> list[Place]:
    """Without the first point, or any that a body can cut past."""
    corners = []
    at = 0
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
