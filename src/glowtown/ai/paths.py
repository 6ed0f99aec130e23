"""A path for one character, which goes round walls; or the one that a horde would break through them.

Dijkstra's search runs from the goal until it meets the start. String pulling then drops every corner that a body can
cut past in a straight line.
"""

import itertools
import math

import numpy as np

from glowtown.ai.dijkstra import ARRIVAL_FROM, MAX_STRAIGHT, SEALED, Frontier, Graph, nodes_at, reversed_links
from glowtown.ai.flow_field import swayed
from glowtown.ai.grid import DOOR, EDGE_BITS, STRAIGHT_COST, WALL_COST, Grid
from glowtown.ai.terrain import Terrain
from glowtown.ai.waypoints import WALKER_METRES
from glowtown.core.arrays import Bools
from glowtown.world.crowd import Column, unit
from glowtown.world.layers import Spot

_FLOOR = -float(1 << 32)
_CLEARANCE = 0.7
"""From the edge of a cell: a wall's thickness, and half a body."""
_SLIM_METRES = WALKER_METRES - 0.02
"""A radius that is sure to fit wherever anchors and gates were found to."""
_ASIDE = (
    np.array(sorted(itertools.product(range(-5, 6), repeat=2), key=lambda at: at[0] ** 2 + at[1] ** 2), np.float32).T
    * 0.4
)
_BY_SIDE = np.array([ARRIVAL_FROM[side + 1] for side in range(4)])
"""Where among a cell's edge costs that of each side is."""
_LOOK_AHEAD = 48
_KEPT_SEARCHES = 16
_KEPT_CELLS = 1 << 21


def on_foot(grid: Grid) -> Graph:
    """The steps that break nothing."""
    cost_table = grid.graph.cost_table.copy()
    cost_table[WALL_COST : MAX_STRAIGHT + 1] = cost_table[SEALED] = np.inf
    return grid.graph._replace(cost_table=cost_table, crowding=None)


def flood(grid: Grid, start: Spot, breaks_walls: bool) -> list[Bools]:
    """By layer, as [y, x]: the cells that can be reached."""
    cost_table = np.where(np.isfinite(grid.graph.cost_table), 1.0, np.inf)
    cost_table[WALL_COST : MAX_STRAIGHT + 1] = 1 if breaks_walls else np.inf
    cost = np.full(grid.size, np.inf)
    graph = grid.graph._replace(cost_table=cost_table, crowding=None, links=reversed_links(grid.graph.links))
    Frontier(graph, cost, np.zeros(grid.size, np.uint8), np.inf, nodes_at([grid.cell_at(*start)]), np.zeros(1)).run()
    return grid.by_layer(np.isfinite(cost))


class Paths:
    """The latest searches are kept, since a walker asks again and again for the way to one goal."""

    def __init__(self, terrain: Terrain, through_walls: bool = False) -> None:
        self._terrain = terrain
        self._grid = terrain.grid
        self._through_walls = through_walls
        self._graph = self._grid.graph._replace(crowding=None) if through_walls else on_foot(self._grid)
        self._searches: dict[tuple[int, ...], Frontier] = {}
        self._layout = self._grid.layout_revision

    def find(self, start: Spot, goal: Spot, reach: float) -> list[Spot] | None:
        grid = self._grid
        if not all(grid.covers(*end) and not grid.water[grid.cell_at(*end)] for end in (start, goal)):
            return None
        firsts = self._terrain.waypoints.entries(*start)
        frontier = self._search_from(tuple(self._terrain.waypoints.entries(*goal)))
        # What is broken costs more than its length, so that kind of path is measured once it is found.
        limit = 0 if self._through_walls else min(_FLOOR + (reach / grid.cell_metres + 1) * STRAIGHT_COST, 0)
        while not any(map(frontier.cost.item, firsts)) and frontier.least_tentative_cost < limit:
            frontier.expand()
        cell = min(firsts, key=frontier.cost.item)
        if frontier.cost[cell] >= limit:
            return None
        points = [start, *self._waypoints(cell, start.layer, frontier.direction), goal]
        # A doorway, a breach or a stair is too narrow to take at a slant, so the places on both sides of it stay.
        fixed = [0, *(index for index, point in enumerate(points) if isinstance(point, _Fixed)), len(points) - 1]
        corners = [each for a, b in itertools.pairwise(fixed) for each in self._pulled_tight(points[a : b + 1])]
        if (
            self._through_walls
            and sum(math.dist(a[:2], b[:2]) for a, b in itertools.pairwise([start, *corners])) > reach
        ):
            return None
        return [*(Spot(*corner) for corner in corners[:-1]), goal]

    def _waypoints(self, cell: int, layer: int, directions: Column) -> list[Spot]:
        """The anchor of each cell on the way, with the gates between those that are cluttered."""
        grid = self._grid
        steps: list[tuple[int, int, int]] = []
        """Each cell, its layer, and the direction in which it is left."""
        while direction := directions.item(cell):
            after = cell + grid.offsets.item(direction)
            if direction > 4 and (grid.is_cluttered[cell] or grid.is_cluttered[after]):
                steps.append((cell, layer, direction - 4))
                cell += grid.offsets.item(direction - 4)
                direction = direction % 4 + 1
            steps.append((cell, layer, direction))
            if grid.link_way[cell] == direction:
                after += grid.link_jump.item(cell)
                layer = grid.link_layer.item(cell)
            cell = after
        cells, layers, ways = np.array([*steps, (cell, layer, 0)], np.intp).T
        side = ways - 1 & 3
        is_straight = (ways > 0) & (ways <= 4)
        is_narrow = is_straight & ((grid.edges[cells] >> EDGE_BITS * side & DOOR > 0) | (grid.link_way[cells] == ways))
        if self._through_walls:
            is_narrow |= is_straight & (grid.graph.edge_costs[cells, _BY_SIDE[side]] >= WALL_COST)
        has_gate = is_straight & ~is_narrow & (grid.is_cluttered[cells] | np.roll(grid.is_cluttered[cells], -1))
        anchors = self._terrain.waypoints.anchors(cells, layers).T.tolist()
        gates = self._terrain.waypoints.gates(cells, layers, side)[0].T.tolist()
        points = []
        for index, layer in enumerate(layers.tolist()):
            kind = _Fixed if is_narrow[index] or (index and is_narrow[index - 1]) else Spot
            points.append(kind(anchors[index][0], anchors[index][1], layer))
            points += [Spot(gates[index][0], gates[index][1], layer)] * bool(has_gate[index])
        return points

    def _search_from(self, goals: tuple[int, ...]) -> Frontier:
        """As far as it has got."""
        if self._layout != self._grid.layout_revision:
            self._layout = self._grid.layout_revision
            self._searches.clear()
        if not (search := self._searches.pop(goals, None)):
            cost = np.zeros(self._grid.size)
            direction = np.zeros(self._grid.size, np.uint8)
            search = Frontier(self._graph, cost, direction, 0, nodes_at(list(goals)), np.full(len(goals), _FLOOR))
        self._searches[goals] = search
        if len(self._searches) > min(_KEPT_CELLS // self._grid.size, _KEPT_SEARCHES):
            del self._searches[next(iter(self._searches))]
        return search

    def _pulled_tight(self, spots: list[Spot]) -> list[Spot]:
        """Without the first, or any that a body can cut past. If there are more than two, they are on one layer."""
        layer = spots[0].layer
        if len(spots) == 2 and all(isinstance(spot, _Fixed) for spot in spots):
            return spots[1:]
        points = np.array(spots, np.float32).T[:2]
        # An anchor takes no notice of posts, and so may be in one.
        is_free = self._terrain.obstacles.are_free(points, np.full(len(spots), layer), _SLIM_METRES)
        is_free[[0, -1]] = True
        spots, points = [*itertools.compress(spots, is_free)], points[:, is_free]
        corners = []
        at = 0
        while at < len(spots) - 1:
            start, ends = points[:, at, None], points[:, at + 1 : at + 1 + _LOOK_AHEAD]
            in_reach = self._are_walkable(start.repeat(ends.shape[1], axis=1), ends, layer).nonzero()[0]
            corners += [] if len(in_reach) else self._way_round(start, ends[:, :1], layer)
            at += 1 + int(in_reach.max(initial=0))
            corners.append(spots[at])
        return corners

    def _way_round(self, start: Column, end: Column, layer: int) -> list[Spot]:
        """One more corner, if that is all that it takes to pass a post between two places."""
        if self._terrain.obstacles.are_clear(start, end, np.array([layer]), _SLIM_METRES, posts=True).item():
            return []
        places = self._grid.onto_map((start + end) / 2 + _ASIDE)
        starts, ends = (each.repeat(places.shape[1], axis=1) for each in (start, end))
        works = self._are_walkable(np.hstack([starts, places]), np.hstack([places, ends]), layer).reshape(2, -1)
        is_free = self._terrain.obstacles.are_free(places, np.full(places.shape[1], layer), _SLIM_METRES)
        return [Spot(x, z, layer) for x, z in places[:, works.all(axis=0) & is_free].T[:1].tolist()]

    def _are_walkable(self, starts: Column, ends: Column, layer: int) -> Column:
        """Whether a body can go straight between each pair of (2, n) places."""
        grid = self._grid
        along = unit(ends - starts)
        aside = (swayed(along, np.ones(1)) - along) * _CLEARANCE
        both = np.array([starts, ends])
        origins, tips = grid.onto_map(np.concatenate([both - aside, both, both + aside], axis=2))
        layers = np.full(origins.shape[1], layer)
        clear = np.asarray(grid.is_clear(origins, tips, layers).reshape(3, -1).all(axis=0))
        obstacles = self._terrain.obstacles
        starts, ends = starts.compress(clear, axis=1), ends.compress(clear, axis=1)
        clear[clear] = obstacles.are_clear(starts, ends, layers, _SLIM_METRES, posts=True)
        return clear


class _Fixed(Spot):
    """A corner that can't be cut."""
