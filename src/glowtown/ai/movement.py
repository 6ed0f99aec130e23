"""Moves every agent by one tick. Only this changes a position, and it never lets one through a wall."""

import numpy as np

from glowtown.ai.grid import DOOR, EDGE_BITS, HEMMED, HIGH_SIDE, LOW_SIDE, SLAB, Grid
from glowtown.core.arrays import Floats
from glowtown.world.crowd import AGENT_RADIUS, DYING, AgentTable, Column, length_of, unit
from glowtown.world.world import TICK_SECONDS

_GRIP = 0.28
_TURN = 0.2
"""The share of the way to its desired velocity, and to its desired heading, that an agent goes in a tick."""
_LONGEST_STEP = 0.6
"""Along each axis. It is well under the smallest cell, so a step meets at most one edge on each."""
_EASE_METRES = 0.08
"""How far an agent that finds itself too near a wall is moved in a tick."""
_HEAD_METRES = 2.0
_LOW_BITS, _HIGH_BITS = (np.array([[1 << side] for side in sides], np.uint8) for sides in (LOW_SIDE, HIGH_SIDE))
"""By axis, as in a cell's flags."""


def move(agents: AgentTable, grid: Grid | None, obstacles: Floats) -> None:
    change = agents.desired_velocity - agents.velocity
    change *= np.float32(_GRIP)
    agents.velocity += change
    # Left to fade, a velocity would reach the tiny numbers on which processors are very slow.
    agents.velocity += np.float32(1e-9)
    step = agents.velocity * np.float32(TICK_SECONDS)
    for x, y, z, radius in obstacles.tolist():
        if abs(y) < _HEAD_METRES:
            _step_round(agents, step, x, z, radius + AGENT_RADIUS)
    step.clip(-_LONGEST_STEP, _LONGEST_STEP, out=step)
    moved = agents.position + step
    if grid:
        _stop_at_walls(grid, agents.position, step, moved)
    metres = length_of(np.subtract(moved, agents.position, out=step))
    agents.position[:] = moved
    agents.walked += metres
    np.multiply(metres, np.float32(1 / TICK_SECONDS), out=agents.speed)

    turn = agents.desired_heading - agents.heading
    turn *= np.float32(_TURN)
    turn += agents.heading
    np.divide(turn, length_of(turn), out=agents.heading)


def _step_round(agents: AgentTable, step: Column, x: float, z: float, radius: float) -> None:
    near = (np.abs(agents.position[0] - x) < radius + _LONGEST_STEP).nonzero()[0]
    near = near[np.abs(agents.position[1].take(near) - z) < radius + 2 * _LONGEST_STEP]
    if not len(near):
        return
    away = agents.position.take(near, axis=1) + step.take(near, axis=1) - np.array([[x], [z]], np.float32)
    depth = radius - length_of(away)
    inside = ((depth > 0) & (agents.state.take(near) != DYING)).nonzero()[0]
    if len(inside):
        step[:, near.take(inside)] += unit(away.take(inside, axis=1)) * depth.take(inside)


def _stop_at_walls(grid: Grid, position: Column, step: Column, moved: Column) -> None:
    """Only those who end up by a closed edge, or leave a hemmed cell, need a closer look."""
    cells, within = grid.locate(position)
    after = within + step
    margin = AGENT_RADIUS + grid.ground.wall_metres
    by_sides = (after < margin) * _LOW_BITS | (after > grid.cell_metres - margin) * _HIGH_BITS
    by_sides |= ((after < 0.01) | (after > grid.cell_metres - 0.01)) * np.uint8(HEMMED)
    rows = (grid.flags.take(cells) & (by_sides[0] | by_sides[1]) > 0).nonzero()[0]
    if not len(rows):
        return
    place, wanted = position.take(rows, axis=1), moved.take(rows, axis=1)
    _slide(grid, place, cells.take(rows), within.take(rows, axis=1), wanted[0], axis=0)
    _slide(grid, place, *grid.locate(place), wanted[1], axis=1)
    moved[0, rows], moved[1, rows] = place[0], place[1]


def _slide(grid: Grid, place: Column, cells: Column, within: Column, wanted: Column, axis: int) -> None:
    """Move along one axis, in place, as far as the cell's edges allow."""
    off_middle = np.abs(within[1 - axis] - grid.cell_metres / 2)
    room = grid.stops(cells, axis, off_middle < grid.half_door) - within[axis]
    least, most = np.minimum(room[0], _EASE_METRES), np.maximum(room[1], -_EASE_METRES)
    before = place[axis].copy()
    place[axis] += np.minimum(np.maximum(wanted - before, least), most)

    # Those who are level with a wall, in a doorway or a hole, must not walk into its end.
    rows = (off_middle > grid.cell_metres / 2 - grid.ground.wall_metres).nonzero()[0]
    if len(rows):
        cells_now, within_now = grid.locate(place.take(rows, axis=1))
        rows = rows[_is_in_wall(grid, cells_now, within_now, axis)]
    if len(rows):
        rows = rows[~_is_in_wall(grid, cells[rows], within[:, rows], axis)]
        place[axis, rows] = before[rows]


def _is_in_wall(grid: Grid, cells: Column, within: Column, axis: int) -> Column:
    """For places that are level with where a wall along `axis` would be."""
    half = grid.cell_metres / 2
    side = np.where(within[1 - axis] < half, LOW_SIDE[1 - axis], HIGH_SIDE[1 - axis])
    edge = grid.edges.take(cells) >> EDGE_BITS * side
    inside: Column = (edge & SLAB > 0) & ~((edge & DOOR > 0) & (np.abs(within[axis] - half) < grid.half_door))
    return inside
