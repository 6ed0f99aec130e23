"""All that the built-in back end knows of the level: the grid, the obstacles on it, and the ways between them."""

from dataclasses import replace

import numpy as np

from glowtown.ai.detours import Detours
from glowtown.ai.dijkstra import nodes_at
from glowtown.ai.grid import Grid
from glowtown.ai.obstacles import ObstacleIndex
from glowtown.ai.waypoints import Waypoints
from glowtown.world.crowd import Ground, Order

_PLANE_CELLS = 256
"""The side of the square, round the origin, in which an open plane can have obstacles."""


class Terrain:
    def __init__(self, ground: Ground) -> None:
        if ground.water.size:
            self.grid = Grid(ground)
        else:
            nothing = np.zeros((_PLANE_CELLS, _PLANE_CELLS), np.uint8)
            zeros = nothing.astype(np.int16)
            plane = replace(ground, water=nothing > 0, rooms=zeros, walls=nothing, resistance=zeros, rubble=nothing)
            self.grid = Grid(plane, origin=-_PLANE_CELLS / 2 * ground.cell_metres)
        self.obstacles = ObstacleIndex(self.grid)
        self.waypoints = Waypoints(self.grid, self.obstacles)
        self.detours = Detours(self.grid, self.obstacles, self.waypoints)

    def goals_of(self, order: Order) -> tuple[list[int], list[int]]:
        """The cells of its targets, and the nodes that lead into its supports from either side."""
        grid = self.grid
        targets = zip(order.targets.tolist(), order.layers, strict=True)
        goals = {cell for (x, _, z, _), layer in targets if layer >= 0 for cell in self.waypoints.entries(x, z, layer)}
        if not order.supports:
            return sorted(goals), []
        layer, x, y, side = np.array(order.supports, np.intp).reshape(-1, 4).T
        inside = (y + 1) * grid.stride + x + 1 + grid.shifts[layer]
        cells = np.concatenate([inside, inside + grid.offsets[side + 1]])
        nodes = nodes_at(cells, np.concatenate([side, (side + 2) % 4]) + 1)
        return sorted(goals), sorted(nodes[~grid.water[cells]].tolist())
