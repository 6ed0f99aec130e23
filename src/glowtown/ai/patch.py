"""Mends a flow field round one change, without waiting for a wave to come all the way from its goals."""

import numpy as np

from glowtown.ai.wave import STEPS, Graph, Wave
from glowtown.world.crowd import Column

_REACH_CELLS = 12


def patch_ways(graph: Graph, cost: Column, way: Column, cell: int) -> None:
    """Route a square afresh, toward the cells by which routes leave it. Costs are left for the next wave."""
    y, x = divmod(cell, graph.stride)
    window = tuple(slice(max(middle - _REACH_CELLS, 0), middle + _REACH_CELLS + 1) for middle in (y, x))
    old_cost, old_way = cost.reshape(-1, graph.stride)[window], way.reshape(-1, graph.stride)[window]
    height, width = old_way.shape
    to_y, to_x = np.arange(height)[:, None] + STEPS[1][old_way], np.arange(width) + STEPS[0][old_way]
    leaves = (to_y < 0) | (to_y >= height) | (to_x < 0) | (to_x >= width) | (old_way == 0)
    rows, columns = np.nonzero(leaves & (old_cost < 0))

    tolls = np.zeros((height + 2, width + 2, 8), np.uint8)
    tolls[1:-1, 1:-1] = graph.tolls.reshape(-1, graph.stride, 8)[window]
    # The border counts as done, which keeps the wave in.
    new_cost, new_way = np.full(tolls.shape[:2], -1.0), np.zeros(tolls.shape[:2], np.uint8)
    new_cost[1:-1, 1:-1] = 0
    offers = ((rows + 1) * (width + 2) + columns + 1) * 16 + old_way[rows, columns]
    square = Graph(tolls.reshape(-1, 8), width + 2, graph.prices)
    Wave(square, new_cost.ravel(), new_way.ravel(), 0, offers, old_cost[rows, columns]).finish()
    np.copyto(old_way, new_way[1:-1, 1:-1], where=new_cost[1:-1, 1:-1] < 0)
