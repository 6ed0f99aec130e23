"""The public `glowtown.distance_field`: the search of `dijkstra`, run to the end over a user's own grid."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glowtown.ai.dijkstra import ARRIVALS, BLOCKED, DIAGONAL, STEPS, Frontier, Graph, make_cost_table, nodes_at
from glowtown.core import checks
from glowtown.core.limits import MAX_CELLS


def distance_field(walkable: ArrayLike, goal: Iterable[int]) -> NDArray[np.float64]:
    """The length in cells of the shortest path from every cell of a boolean [y, x] grid to `goal`, which is (x, y).

    Steps go eight ways, cost 1 or the square root of 2, and cut no corners. Where there is no path, it is infinity.
    """
    grid = np.asarray(walkable)
    if grid.ndim != 2 or grid.dtype.kind not in "biu":
        raise ValueError(f"walkable must be a 2D grid of booleans, not a {grid.ndim}D one of {grid.dtype}.")
    height, width = grid.shape
    if max(height, width) > MAX_CELLS:
        raise ValueError(f"walkable is {width} x {height}, but the limit is {MAX_CELLS} x {MAX_CELLS}.")
    try:
        x, y = (checks.whole(part, "goal") for part in goal)
    except (TypeError, ValueError):
        raise ValueError(f"goal must be two whole numbers (x, y), not {goal!r}.") from None
    if not (0 <= x < width and 0 <= y < height):
        raise ValueError(f"goal ({x}, {y}) is outside the grid, which is {width} wide and {height} high.")

    free = np.pad(grid.astype(bool), 1)

    def beside(dx: int, dy: int) -> NDArray[np.bool_]:
        return free[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]

    edge_costs = np.full((*free.shape, 8), BLOCKED, np.uint8)
    for place, (dx, dy) in enumerate((-STEPS.T[list(ARRIVALS)]).tolist()):
        passable = beside(0, 0) & beside(dx, 0) & beside(0, dy) & beside(dx, dy)
        edge_costs[1:-1, 1:-1, place] = BLOCKED - passable * np.uint8(BLOCKED - (DIAGONAL if dx and dy else 0))
    cost = np.full(free.size, np.inf)
    if grid[y, x]:
        graph = Graph(edge_costs.reshape(-1, 8), width + 2, make_cost_table(1, math.sqrt(2)))
        node = nodes_at([(y + 1) * graph.stride + x + 1])
        Frontier(graph, cost, np.zeros(free.size, np.uint8), math.inf, node, np.zeros(1)).run()
    return cost.reshape(free.shape)[1:-1, 1:-1].copy()
