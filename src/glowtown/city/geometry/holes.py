"""The ragged rim that a destroyed piece leaves. It is seeded by position, so a rebuild gives the same one."""

import numpy as np

from glowtown.city.damage import GONE
from glowtown.city.geometry.sides import Sides
from glowtown.city.model import WALL_METRES
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Bools, Ints
from glowtown.core.variety import fraction

SLAB_METRES = 0.3

_POINTS = np.linspace(0, 1, 7, dtype=np.float32)
# The four rims go anticlockwise round a bay: bottom, right, top, left. These are (along, up), in bays.
_STARTS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
_STEPS = np.roll(_STARTS, -1, axis=0) - _STARTS
# How far each point of a rim reaches into the hole, in metres: at least, and at most this much more.
# The top and bottom end at set heights, so that they meet those of the next bay. The sides round off the hole.
_SIDE_REACH = [0.6, 0.25, 0.06, 0.02, 0.06, 0.25, 0.7]
_LEAST = np.array([[0.06] * 7, _SIDE_REACH, [0.5] + [SLAB_METRES + 0.02] * 5 + [0.5], _SIDE_REACH[::-1]])
_EXTRA = np.array([[0] + [0.16] * 5 + [0], [0.32] * 7, [0] + [0.36] * 5 + [0], [0.32] * 7])


def add_hole_rims(sides: Sides, bay_side: Ints, bay_place: Ints, gone: Bools, blank_tile: Ints) -> None:
    """`bay_side`, `bay_place` and `gone` describe every bay, in order; `blank_tile` every floor."""
    # A hole has a rim at its side only where a piece stands next to it.
    has_rim, is_edge = np.zeros((4, len(gone)), bool), (bay_side[1:] == bay_side[:-1]) & (gone[1:] != gone[:-1])
    has_rim[::2], has_rim[1, :-1], has_rim[3, 1:] = True, is_edge, is_edge
    rim, bay = np.nonzero(has_rim & gone)
    side, place = bay_side[bay], bay_place[bay]

    table, floor = sides.city.floors, sides.floors[side >> 2]
    which = (table.storey[floor] * np.int32(4) + (side & 3)) * 4 + rim
    seeds = (column[:, None] for column in (table.x[floor], table.y[floor], which, place))
    reach = _LEAST[rim] + _EXTRA[rim] * fraction("rim", sides.city.level.seed, *seeds, np.arange(len(_POINTS)))

    step_along, step_up = _STEPS[rim, :1], _STEPS[rim, 1:]
    border_along = (place[:, None] + _STARTS[rim, :1] + step_along * _POINTS) * sides.cell
    border_up = (_STARTS[rim, 1:] + step_up * _POINTS) * sides.height
    edge_along, edge_up = border_along - step_up * reach, border_up + step_along * reach
    a, b = ((border_along[:, part].ravel(), border_up[:, part].ravel()) for part in (np.s_[:-1], np.s_[1:]))
    d, c = ((edge_along[:, part].ravel(), edge_up[:, part].ravel()) for part in (np.s_[:-1], np.s_[1:]))

    side, back, worst, white = np.repeat(side, len(_POINTS) - 1), WALL_METRES, GONE - 1, (255, 255, 255)
    sides.add(side, ((*a, 0), (*b, 0), (*c, 0), (*d, 0)), blank_tile[side >> 2], cracks=worst)
    inner = (*d, back), (*c, back), (*b, back), (*a, back)
    sides.add(side, inner, Tile.ROOM, tint=white, cracks=worst, indoors=True)
    sides.add(side, ((*d, 0), (*c, 0), (*c, back), (*d, back)), Tile.RUBBLE, tint=white)
