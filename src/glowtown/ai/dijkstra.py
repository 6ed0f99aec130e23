"""Dijkstra's search over a grid, a whole ring of cells at a time. Every path and flow field is found with this.

No step costs less than a ring is wide, so all the open nodes in the nearest ring are final, and NumPy settles them
together, as one bucket is in delta-stepping. Cells are flat indices into a grid with a closed border. A direction is
a step: 0 is none, 1 to 4 are west, south, east and north, and 5 to 8 are the diagonals.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from glowtown.world.crowd import Column

STEPS = np.array([(0, -1, 0, 1, 0, -1, 1, 1, -1), (0, 0, 1, 0, -1, 1, 1, -1, -1)])
"""(2, 9): x and y, by direction."""

# An edge cost is stored as one byte. Up to MAX_STRAIGHT, it is a straight step that costs so many cells extra.
MAX_STRAIGHT = 250
DIAGONAL = 251
ROUGH_DIAGONAL = 252
SEALED = 253
"""A straight step that is taken only where there is no other way."""
_SEALED_CELLS = 10_000
BLOCKED = 255
# Of equal open nodes the last is kept, so with this order a path runs straight until it has to slant.
ARRIVALS = (8, 7, 6, 5, 4, 3, 2, 1)
ARRIVAL_FROM = {way: ARRIVALS.index(opposite) for way, opposite in enumerate((3, 4, 1, 2, 7, 8, 5, 6), 1)}
"""By the direction of a neighbour: which of `ARRIVALS` comes from it."""
_ROUND_WORK = 150
# A ring is small, so its cost is in the calls, and NumPy is quicker with an array than with a number.
_ARRIVALS = np.array(ARRIVALS, np.intp)[:, None]
_DIRECTION_BITS, _DIRECTION_MASK = np.array(4, np.intp), np.array(15, np.intp)


class Links(NamedTuple):
    """Straight steps between cells that aren't neighbours, as off-mesh connections are in Detour."""

    is_end: Column
    """By cell."""
    sources: Mapping[int, Sequence[int]]
    """By the cell that they lead to: the node from which each sets out."""


class Graph(NamedTuple):
    edge_costs: Column
    """(cells, 8): for coming to each cell by each of `ARRIVALS`."""
    stride: int
    cost_table: Column
    """What each byte of `edge_costs` stands for. The first is the least."""
    crowding: Column | None = None
    """What it costs on top to enter each cell."""
    links: Links | None = None


def make_cost_table(straight: float, diagonal: float) -> Column:
    cost_table = np.full(256, np.inf)
    cost_table[: MAX_STRAIGHT + 1] = np.arange(1, MAX_STRAIGHT + 2) * straight
    cost_table[[DIAGONAL, ROUGH_DIAGONAL]] = diagonal, 2 * diagonal
    cost_table[SEALED] = _SEALED_CELLS * straight
    return cost_table


def offsets_of(stride: int) -> Column:
    """What each direction adds to a cell."""
    offsets: Column = STEPS[1] * stride + STEPS[0]
    return offsets


def nodes_at(cells: list[int] | Column, directions: int | Column = 0) -> Column:
    """A node is a cell, packed with the direction that leads from it toward the goal."""
    return np.asarray((np.asarray(cells, np.intp) << _DIRECTION_BITS) + directions)


def cells_of_nodes(nodes: list[int]) -> Column:
    return np.asarray(np.asarray(nodes, np.intp) >> _DIRECTION_BITS)


def reversed_links(links: Links | None) -> Links | None:
    """For a search that finds where one can get to from a cell, and not how to get to it. A drop goes only one way."""
    if not links:
        return None
    sources: dict[int, list[int]] = {}
    for end, nodes in links.sources.items():
        for cell in cells_of_nodes(list(nodes)).tolist():
            sources.setdefault(cell, []).append(nodes_at([end]).item())
    is_end = np.zeros_like(links.is_end)
    is_end[list(sources)] = True
    return Links(is_end, sources)


class Frontier:
    """Spreads from its goals, and writes each cell's final `cost` and `direction` as it gets there.

    A cell whose cost is under `ceiling` counts as done. So a frontier with a lower ceiling overwrites an earlier
    one with nothing to clear first, and the earlier one can go on spreading outside it.
    """

    def __init__(
        self, graph: Graph, cost: Column, direction: Column, ceiling: float, nodes: Column, costs: Column
    ) -> None:
        """`costs` are tentative: what the cell of each of the open `nodes` would cost, if reached that way."""
        self._graph = graph
        self.cost = cost
        self.direction = direction
        self.ceiling = ceiling
        self.open_nodes = nodes.astype(np.intp)
        self.tentative_costs = costs
        self._ceiling = np.array(ceiling, np.float64)
        self._back = -offsets_of(graph.stride)[_ARRIVALS]

    @property
    def is_exhausted(self) -> bool:
        return not len(self.open_nodes)

    @property
    def least_tentative_cost(self) -> float:
        """No cell that is yet to be settled will cost less."""
        return self.tentative_costs.item(self.tentative_costs.argmin()) if len(self.tentative_costs) else math.inf

    def expand(self) -> int:
        """Settle the next ring. Returns the work done, in units of about a cell."""
        cost = self.cost
        edge_costs, _, cost_table, crowding, links = self._graph
        is_due = self.tentative_costs < self.least_tentative_cost + cost_table.item(0)
        open_cells = self.open_nodes >> _DIRECTION_BITS
        waiting = (~is_due).nonzero()[0]
        fresh = (is_due & (cost[open_cells] >= self._ceiling)).nonzero()[0]
        cells, costs = open_cells[fresh], self.tentative_costs[fresh]
        np.minimum.at(cost, cells, costs)
        best = fresh[cost[cells] == costs]
        cells = open_cells[best]
        directions = (self.open_nodes[best] & _DIRECTION_MASK).astype(np.uint8)
        self.direction[cells] = directions
        cells = cells[self.direction[cells] == directions]

        neighbours = self._back + cells
        costs = cost_table.take(edge_costs.take(cells, axis=0).T)
        costs += cost[cells] if crowding is None else cost[cells] + crowding[cells]
        useful = ((cost.take(neighbours) >= self._ceiling) & (costs < self._ceiling)).ravel().nonzero()[0]
        neighbours <<= _DIRECTION_BITS
        neighbours += _ARRIVALS
        self.open_nodes = np.concatenate((self.open_nodes[waiting], neighbours.take(useful)))
        self.tentative_costs = np.concatenate((self.tentative_costs[waiting], costs.take(useful)))
        if links and len(ends := cells[links.is_end[cells]]):
            self._follow_links(links, ends)
        return _ROUND_WORK + len(cells)

    def _follow_links(self, links: Links, ends: Column) -> None:
        step = self._graph.cost_table.item(0)
        found = [(node, self.cost.item(end) + step) for end in ends.tolist() for node in links.sources[end]]
        self.open_nodes = np.append(self.open_nodes, np.array([node for node, _ in found], np.intp))
        self.tentative_costs = np.append(self.tentative_costs, [cost for _, cost in found])

    def run(self) -> None:
        while not self.is_exhausted:
            self.expand()
