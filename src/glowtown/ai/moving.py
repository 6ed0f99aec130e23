"""Moves every agent by one tick. Only this changes a position, and it never lets one through a wall."""

import numpy as np

from glowtown.ai.grid import DOOR, HEMMED, HIGH_SIDE, LOW_SIDE, SLAB, Grid
from glowtown.core.arrays import Floats
from glowtown.world.crowd import AGENT_RADIUS, Agents, Column, length_of, unit
from glowtown.world.crowd_view import DYING
from glowtown.world.world import TICK_SECONDS

_GRIP, _TURN = 0.28, 0.2
"""The share of the way to its wish, and to its gaze, that an agent goes in a tick."""
_LONGEST_STEP = 0.6
"""Along each axis. It is well under the smallest cell, so a step meets at most one edge on each."""
_EASE_METRES = 0.08
"""How far an agent that finds itself too near a wall is moved in a tick."""
_HEAD_METRES = 2.0


def move(agents: Agents, grid: Grid | None, obstacles: Floats) -> None:
    change = agents.wish - agents.velocity
    change *= np.float32(_GRIP)
    agents.velocity += change
    # Left to fade, a velocity would reach the tiny numbers on which processors are very slow.
    agents.velocity += np.float32(1e-9)
    step = agents.velocity * np.float32(TICK_SECONDS)
    for x, y, z, radius in obstacles.tolist():
        if abs(y) < _HEAD_METRES:
            _step_round(agents, step, x, z, radius + AGENT_RADIUS)
    np.clip(step, -_LONGEST_STEP, _LONGEST_STEP, out=step)
    moved = agents.position + step
    if grid:
        _stop_at_walls(grid, agents.position, step, moved)
    metres = length_of(np.subtract(moved, agents.position, out=step))
    agents.position[:] = moved
    agents.walked += metres
    np.multiply(metres, np.float32(1 / TICK_SECONDS), out=agents.speed)

    turn = agents.gaze - agents.heading
    turn *= np.float32(_TURN)
    turn += agents.heading
    np.divide(turn, length_of(turn), out=agents.heading)


def _step_round(agents: Agents, step: Column, x: float, z: float, radius: float) -> None:
    near = np.flatnonzero(np.abs(agents.position[0] - np.float32(x)) < radius + _LONGEST_STEP)
    away = agents.position.take(near, axis=1) + step.take(near, axis=1) - np.array([[x], [z]], np.float32)
    depth = np.float32(radius) - length_of(away)
    inside = np.flatnonzero((depth > 0) & (agents.state.take(near) != DYING))
    if len(inside):
        step[:, near[inside]] += unit(away[:, inside]) * depth[inside]


def _stop_at_walls(grid: Grid, position: Column, step: Column, moved: Column) -> None:
    """Only those who end up by a closed edge, or leave a hemmed cell, need a closer look."""
    cells, within = grid.locate(position)
    within += step
    margin = grid.insets.max()
    low, high = (within < margin).view(np.uint8), (within > grid.cell_metres - margin).view(np.uint8)
    sides = low[0] | high[1] * np.uint8(2) | high[0] * np.uint8(4) | low[1] * np.uint8(8)
    leaves, flags = (within < 0.01) | (within > grid.cell_metres - 0.01), grid.flags.take(cells)
    rows = np.flatnonzero(flags & (sides | (leaves[0] | leaves[1]) * np.uint8(HEMMED)) > 0)
    if not len(rows):
        return
    place, wanted = position.take(rows, axis=1), moved.take(rows, axis=1)
    for axis in (0, 1):
        _slide(grid, place, wanted[axis], axis)
        moved[axis, rows] = place[axis]


def _slide(grid: Grid, place: Column, wanted: Column, axis: int) -> None:
    """Move along one axis, in place, as far as the cell's edges allow."""
    cells, within = grid.locate(place)
    edges, along, cell = grid.edges.take(cells), within[axis], np.float32(grid.cell_metres)
    off_middle = np.abs(within[1 - axis] - cell / 2)
    # A doorway is open to those who are lined up with it.
    opening = (off_middle < grid.half_door) * np.uint16(DOOR)
    low, high = (edges >> 4 * sides[axis] & 15 for sides in (LOW_SIDE, HIGH_SIDE))
    least = np.minimum(grid.limits.take(low * (low & opening == 0)) - along, np.float32(_EASE_METRES))
    most = np.maximum(cell - grid.limits.take(high * (high & opening == 0)) - along, np.float32(-_EASE_METRES))
    before = place[axis].copy()
    place[axis] += np.minimum(np.maximum(wanted - before, least), most)

    # Those who are level with a wall, in a doorway or a hole, must not walk into its end.
    rows = (off_middle > cell / 2 - grid.ground.wall_metres).nonzero()[0]
    if len(rows):
        cells_now, within_now = grid.locate(place.take(rows, axis=1))
        rows = rows[_is_in_wall(grid, cells_now, within_now, axis)]
    if len(rows):
        rows = rows[~_is_in_wall(grid, cells[rows], within[:, rows], axis)]
        place[axis, rows] = before[rows]


def _is_in_wall(grid: Grid, cells: Column, within: Column, axis: int) -> Column:
    """For places that are level with where a wall along `axis` would be."""
    half = grid.cell_metres / 2
    edge = grid.edges.take(cells) >> np.where(within[1 - axis] < half, 4 * LOW_SIDE[1 - axis], 4 * HIGH_SIDE[1 - axis])
    inside: Column = (edge & SLAB > 0) & ~((edge & DOOR > 0) & (np.abs(within[axis] - half) < grid.half_door))
    return inside
