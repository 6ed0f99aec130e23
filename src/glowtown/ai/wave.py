"""Dijkstra's search over a grid, a whole ring of cells at a time. Every route is found with this.

Cells are flat indices into a grid with a closed border. A way is a step: 0 is none, 1 to 4 are west, south, east and
north, and 5 to 8 are the diagonals.
"""

import math
from typing import NamedTuple

import numpy as np

from glowtown.world.crowd import Column

STEPS = np.array([(0, -1, 0, 1, 0, -1, 1, 1, -1), (0, 0, 1, 0, -1, 1, 1, -1, -1)])
"""(2, 9): x and y, by way."""
OPPOSITE = (0, 3, 4, 1, 2, 7, 8, 5, 6)

# A toll is one byte for a step. Up to DEAREST, it is a straight step that costs so many cells extra.
DEAREST, DIAGONAL, ROUGH_DIAGONAL, BLOCKED = 250, 251, 252, 255
# Of equal offers the last is kept, so with this order a route runs straight until it has to slant.
ARRIVALS = (8, 7, 6, 5, 4, 3, 2, 1)
_ROUND_WORK = 150
# A ring is small, so its cost is in the calls, and NumPy is quicker with an array than with a number.
_ARRIVALS, _WAY_BITS, _WAY_MASK = np.array(ARRIVALS, np.intp)[:, None], np.array(4, np.intp), np.array(15, np.intp)


class Graph(NamedTuple):
    tolls: Column
    """(cells, 8): for coming to each cell by each of `ARRIVALS`."""
    stride: int
    prices: Column
    """By toll. The first is the least."""
    crowding: Column | None = None
    """What it costs on top to enter each cell."""


def price_list(straight: float, diagonal: float) -> Column:
    prices = np.full(256, np.inf)
    prices[: DEAREST + 1] = np.arange(1, DEAREST + 2) * straight
    prices[[DIAGONAL, ROUGH_DIAGONAL]] = diagonal, 2 * diagonal
    return prices


def offsets_of(stride: int) -> Column:
    """What each way adds to a cell."""
    offsets: Column = STEPS[1] * stride + STEPS[0]
    return offsets


class Wave:
    """Spreads from its goals, and writes each cell's final `cost` and `way` as it gets there.

    A cell whose cost is under `ceiling` counts as done. So a wave with a lower ceiling overwrites an earlier one
    with nothing to clear first, and the earlier one can go on spreading outside it.
    """

    def __init__(self, graph: Graph, cost: Column, way: Column, ceiling: float, offers: Column, bids: Column) -> None:
        """An offer is 16 times a cell, plus its way. Its bid is what the cell would then cost."""
        self._graph, self._cost, self._way = graph, cost, way
        self.ceiling, self.offers, self.bids = ceiling, offers.astype(np.intp), bids
        self._ceiling, self._back = np.array(ceiling, np.float64), -offsets_of(graph.stride)[_ARRIVALS]

    @property
    def is_spent(self) -> bool:
        return not len(self.offers)

    @property
    def least_bid(self) -> float:
        """No cell that is yet to be settled will cost less."""
        return self.bids.item(self.bids.argmin()) if len(self.bids) else math.inf

    def spread(self) -> int:
        """Settle the next ring. Returns the work done, in units of about a cell."""
        cost, ceiling, (tolls, _, prices, crowding) = self._cost, self._ceiling, self._graph
        # No step is cheaper than the ring is wide, so nothing in it can improve anything else in it.
        is_due = self.bids < self.least_bid + prices.item(0)
        offered, waiting = self.offers >> _WAY_BITS, (~is_due).nonzero()[0]
        fresh = (is_due & (cost[offered] >= ceiling)).nonzero()[0]
        cells, bids = offered[fresh], self.bids[fresh]
        np.minimum.at(cost, cells, bids)
        best = fresh[cost[cells] == bids]
        cells, ways = offered[best], (self.offers[best] & _WAY_MASK).astype(np.uint8)
        self._way[cells] = ways
        cells = cells[self._way[cells] == ways]

        neighbours = self._back + cells
        bids = prices.take(tolls.take(cells, axis=0).T)
        bids += cost[cells] if crowding is None else cost[cells] + crowding[cells]
        useful = ((cost.take(neighbours) >= ceiling) & (bids < ceiling)).ravel().nonzero()[0]
        neighbours <<= _WAY_BITS
        neighbours += _ARRIVALS
        self.offers = np.concatenate((self.offers[waiting], neighbours.take(useful)))
        self.bids = np.concatenate((self.bids[waiting], bids.take(useful)))
        return _ROUND_WORK + len(cells)

    def finish(self) -> None:
        while not self.is_spent:
            self.spread()
