"""Veers agents away from the thick of a crowd.

Every shortest path grazes the same corner, so without this a horde would file past it one by one. With it, a horde
fills the street, fans out beyond a gap, and closes round its prey.
"""

import numpy as np

from glowtown.ai.grid import Grid
from glowtown.world.crowd import DYING, AgentTable, Column

_SQUARE_METRES = 2.0
_PACKED = 10
"""Agents in a square."""
_MASK, _STRIDE = (1 << 16) - 1, 317
_NEAR_METRES, _FAR_METRES = 1.3, 8.0
_SIDES = np.array([[1], [-1], [1], [-1]], np.float32)
_STRENGTH, _EASING = 1.3, 0.35


class DensityGrid:
    """How many agents are in each square of a table that wraps round."""

    def __init__(self, agents: AgentTable) -> None:
        squares = _square_of(*agents.position)
        squares[agents.state == DYING] = _MASK + 1
        self._counts = np.bincount(squares, minlength=_MASK + 1)

    def veer(self, agents: AgentTable, aim: Column, grid: Grid | None) -> None:
        """Each compares its left with its right: close by, and at a distance of its own, which hides the squares."""
        aside = np.empty((4, len(agents)), np.float32)
        aside[:2], aside[2:] = _NEAR_METRES, (agents.id & 15).astype(np.float32) * np.float32(_FAR_METRES / 20) + 2
        aside *= _SIDES
        x, z = agents.position + aim * np.float32(_NEAR_METRES)
        probes = np.stack([x - aim[1] * aside, z + aim[0] * aside]).reshape(2, -1)
        counts = self._counts.take(_square_of(*probes)).astype(np.float32).reshape(4, -1)
        if grid:
            # There is no room beyond a wall or a shore, however empty it is.
            rooms = grid.rooms.take(grid.locate(probes)[0], mode="clip").reshape(4, -1)
            elsewhere = rooms != grid.rooms.take(grid.locate(agents.position)[0])
            here = self._counts.take(_square_of(*agents.position)).astype(np.float32)
            np.maximum(counts, here * elsewhere, out=counts)
        wanted = (counts[1] - counts[0] + counts[3] - counts[2]) * np.float32(_STRENGTH / _PACKED)
        agents.veer += (wanted - agents.veer) * np.float32(_EASING) + np.float32(1e-9)


def _square_of(x: Column, z: Column) -> Column:
    column, row = (np.floor(each * np.float32(1 / _SQUARE_METRES)).astype(np.int32) for each in (x, z))
    squares: Column = ((row * np.int32(_STRIDE) + column) & _MASK).astype(np.intp)
    return squares
