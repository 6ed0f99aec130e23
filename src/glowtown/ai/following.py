"""Turns a flow field's steps from cell to cell into directions that don't look like a grid."""

import numpy as np

from glowtown.ai.dijkstra import STEPS
from glowtown.ai.flow_field import FlowField
from glowtown.ai.grid import (
    CLOSED,
    DIAGONAL_COST,
    DOOR,
    EDGE_BITS,
    EDGE_MASK,
    HEMMED,
    HIGH_SIDE,
    LOW_SIDE,
    SLAB,
    STRAIGHT_COST,
    WALL,
    Grid,
)
from glowtown.world.crowd import DOORWAY_SHIFT, Column, unit

_STEPS = STEPS.astype(np.float32)
_SHIFTS = np.array([16, 0, 4, 8, 12, 16, 16, 16, 16], np.int32)
"""By direction: where in a cell's edges the one that it crosses is."""
_LOW_SHIFTS, _HIGH_SHIFTS = (EDGE_BITS * np.array(sides, np.uint16)[:, None] for sides in (LOW_SIDE, HIGH_SIDE))
_LOOK_AHEAD = (1.0, 0.9)
_DETOUR_CELLS = 1.5
_ELBOW_ROOM = 0.25
_ARM_METRES = 0.35


def follow(
    grid: Grid, field: FlowField, position: Column, to_target: Column, sway: Column, tick: int
) -> tuple[Column, Column, Column, Column]:
    """Returns unit directions; who must cross a wall next; who is up against a solid one; and those walls' cells."""
    cells, within = grid.locate(position)
    direction = field.direction.take(cells).astype(np.intp)
    step, ahead = _STEPS.take(direction, axis=1), cells + grid.offsets.take(direction)

    # In the open, head for where the path will be a few cells on; or for the target, if the path makes no detour.
    aim, further = step.copy(), ahead
    for weight in _LOOK_AHEAD:
        next_direction = field.direction.take(further).astype(np.intp)
        aim += (_STEPS * np.float32(weight)).take(next_direction, axis=1)
        further = further + grid.offsets.take(next_direction)
    across, down = np.abs(to_target) / np.float32(grid.cell_metres)
    shortest = np.maximum(across, down) + np.minimum(across, down) * np.float32(DIAGONAL_COST / STRAIGHT_COST - 1)
    straight = unit(to_target)
    agreement = straight * step
    direct = (field.cells_to_go(cells, tick) < shortest + _DETOUR_CELLS) & (agreement[0] + agreement[1] > 0.6)
    aim = unit(aim)
    aim += (straight - aim) * (direct | (direction == 0))

    hemmed = np.flatnonzero((grid.flags.take(cells) & HEMMED > 0) & (direction > 0))
    aim = swayed(aim, sway)
    cells, direction, ahead = cells.take(hemmed), direction.take(hemmed), ahead.take(hemmed)
    step, within = step.take(hemmed, axis=1), within.take(hemmed, axis=1)
    edge = grid.edges.take(cells) >> _SHIFTS.take(direction) & EDGE_MASK
    careful = swayed(step, sway.take(hemmed)) + _into_the_clear(grid, ahead, within)

    # The few whose next step crosses a wall make for its doorway, or for the wall itself.
    barred = np.flatnonzero(edge & CLOSED)
    edge, step, half = edge.take(barred), step.take(barred, axis=1), np.float32(grid.cell_metres / 2)
    from_middle = within.take(barred, axis=1) - half
    to_edge = half - (from_middle * step).sum(axis=0)
    slack = np.float32(grid.half_door / 2)
    aside = (np.clip(from_middle, -slack, slack) - from_middle) * (step == 0)
    careful[:, barred] = step * (to_edge + np.float32(0.2)) + aside * (edge & DOOR > 0)
    aim[0, hemmed], aim[1, hemmed] = careful

    touching = (edge & (WALL | DOOR) == WALL) & (to_edge < grid.insets.take(edge) + _ARM_METRES)
    at_gaps, barred, edge = hemmed[barred], barred[touching], edge[touching]
    has_doorway = grid.walls[cells[barred]] >> (direction[barred] - 1 + DOORWAY_SHIFT) & 1 > 0
    walls = np.where((edge & SLAB > 0) & ~has_doorway, cells[barred], ahead[barred])
    return unit(aim), at_gaps, hemmed[barred], walls


def swayed(aim: Column, sway: Column) -> Column:
    """Turned by about `sway` radians."""
    turned: Column = aim[::-1] * sway
    turned[0] *= -1
    turned += aim
    return turned


def _into_the_clear(grid: Grid, ahead: Column, within: Column) -> Column:
    """The sidestep that lines each agent up with the free part of the next cell, so that no wall's end snags it."""
    edges, room = grid.edges.take(ahead), grid.insets + np.float32(_ELBOW_ROOM) * (grid.insets > 0)
    least = room.take(edges >> _LOW_SHIFTS & EDGE_MASK)
    most = np.float32(grid.cell_metres) - room.take(edges >> _HIGH_SHIFTS & EDGE_MASK)
    sidestep: Column = np.minimum(np.maximum(within, least), most) - within
    return sidestep
