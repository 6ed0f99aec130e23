"""Meshes what damage leaves: the rims of holes, barricades and rubble."""

import numpy as np

from glowtown.city.damage import GONE, planks_of
from glowtown.city.geometry.decor import DECOR_TILES, DECOR_TINTS, PLANK_HEIGHTS
from glowtown.city.geometry.sides import Sides, facing_of, floor_of
from glowtown.city.model import DOOR_WIDTH, SLAB_METRES, WALL_METRES
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Bools, Bytes, Floats, Ints, expand
from glowtown.core.variety import fraction

_WHITE = (255, 255, 255)
_POINTS = np.linspace(0, 1, 7, dtype=np.float32)
# The four rims go anticlockwise round a bay: bottom, right, top, left. These are (along, up), in bays.
_STARTS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
_STEPS = np.roll(_STARTS, -1, axis=0) - _STARTS
# How far each point of a rim reaches into the hole, in metres: at least, and at most this much more.
# The top and bottom end at set heights, so that they meet those of the next bay. The sides round off the hole.
_SIDE_REACH = [0.6, 0.25, 0.06, 0.02, 0.06, 0.25, 0.7]
_LEAST = np.array([[0.06] * 7, _SIDE_REACH, [0.5] + [SLAB_METRES + 0.02] * 5 + [0.5], _SIDE_REACH[::-1]])
_EXTRA = np.array([[0] + [0.16] * 5 + [0], [0.32] * 7, [0] + [0.36] * 5 + [0], [0.32] * 7])

_DUST = np.array([212, 222, 232])
_LUMPS_PER_CELL = 2
_SPILL_METRES = 0.9


def add_hole_rims(sides: Sides, bay_side: Ints, bay_place: Ints, gone: Bools, blank_tile: Ints, decor: Bytes) -> None:
    """`bay_side`, `bay_place`, `gone` and `decor` describe every bay, in order; `blank_tile` every floor."""
    # A hole has a rim at its side only where a piece stands next to it.
    has_rim = np.zeros((4, len(gone)), bool)
    is_edge = (bay_side[1:] == bay_side[:-1]) & (gone[1:] != gone[:-1])
    has_rim[::2], has_rim[1, :-1], has_rim[3, 1:] = True, is_edge, is_edge
    rim, bay = np.nonzero(has_rim & gone)
    side, place = bay_side[bay], bay_place[bay]

    table = sides.city.floors
    floor = sides.floors[floor_of(side)]
    which = (table.storey[floor] * np.int32(4) + facing_of(side)) * 4 + rim
    seeds = (column[:, None] for column in (table.x[floor], table.y[floor], which, place))
    reach = _LEAST[rim] + _EXTRA[rim] * fraction("rim", sides.city.level.seed, *seeds, np.arange(len(_POINTS)))

    step_along, step_up = _STEPS[rim, :1], _STEPS[rim, 1:]
    border_along = (place[:, None] + _STARTS[rim, :1] + step_along * _POINTS) * sides.cell
    border_up = (_STARTS[rim, 1:] + step_up * _POINTS) * sides.height
    edge_along, edge_up = border_along - step_up * reach, border_up + step_along * reach
    a, b = ((border_along[:, part].ravel(), border_up[:, part].ravel()) for part in (np.s_[:-1], np.s_[1:]))
    d, c = ((edge_along[:, part].ravel(), edge_up[:, part].ravel()) for part in (np.s_[:-1], np.s_[1:]))

    side = np.repeat(side, len(_POINTS) - 1)
    back = WALL_METRES
    worst = GONE - 1
    sides.add(side, ((*a, 0), (*b, 0), (*c, 0), (*d, 0)), blank_tile[floor_of(side)], cracks=worst)
    inner = (*d, back), (*c, back), (*b, back), (*a, back)
    own = np.repeat(decor[bay], len(_POINTS) - 1)
    sides.add(side, inner, DECOR_TILES[own, 0], tint=DECOR_TINTS[own, 0], cracks=worst, indoors=True)
    sides.add(side, ((*d, 0), (*c, 0), (*c, back), (*d, back)), Tile.RUBBLE, tint=_WHITE)


def add_rubble(sides: Sides, which: Bools, on_top: bool, blank_tile: Ints) -> None:
    """A low heap over each of these floors' outlines, which can be walked through, strewn with broken wall."""
    if not len(floor := np.flatnonzero(which)):
        return
    base, spill = (sides.height, 0.0) if on_top else (0.0, _SPILL_METRES)
    rows, columns = (sides.cells[4 * floor + side].astype(np.intp) * _LUMPS_PER_CELL for side in (0, 1))
    owner, place = expand(rows * columns)
    heap, rows, columns = floor[owner], rows[owner], columns[owner]
    row, column = np.divmod(place, columns)

    def point(i: Ints, j: Ints) -> tuple[Floats, Floats, Floats]:
        chance = _chances(sides, heap, "heap", i * 1024 + j, 3)
        inward = np.minimum(np.minimum(i, rows - i), np.minimum(j, columns - j))
        loose = 0.45 * ((inward > 0) | (not on_top))
        along = i / rows * (sides.length[4 * heap] + 2 * spill) - spill + (2 * chance[:, 0] - 1) * loose
        back = j / columns * (sides.length[4 * heap + 1] + 2 * spill) - spill + (2 * chance[:, 1] - 1) * loose
        return along, base + np.minimum(inward, 1) * (0.12 + chance[:, 2] ** 2 * (1.1 if on_top else 0.62)), back

    corners = point(row, column), point(row + 1, column), point(row + 1, column + 1), point(row, column + 1)
    chance = _chances(sides, heap, "wreck", place, 8)
    tint = (_DUST * 2 + sides.city.buildings.tint[sides.building[heap]]) / 3 * (0.8 + 0.2 * chance[:, :1])
    sides.add(4 * heap, corners, Tile.RUBBLE, tint=tint, mitre=False)

    inner = ((row > 0) & (column > 0) | (not on_top)) & (chance[:, 1] < 0.85)
    middle = np.stack(corners[0], axis=1)[inner]
    chance = chance[inner]
    heap = heap[inner]
    length = _unit((chance[:, 2:5] - 0.5) * (1, 0.45, 1))
    width = _unit(np.cross(length, (chance[:, 5:8] - 0.5) * (0.9, 0, 0.9) + (0, 1, 0)))
    size = 0.3 + 0.5 * chance[:, 1:2] + 0.8 * chance[:, :1] ** 4
    axes = np.stack([length * size, np.cross(width, length) * 0.19, width * size * 0.62], axis=1)
    tile = np.where(chance[:, 7] < 0.7, blank_tile[heap], np.where(chance[:, 6] < 0.5, Tile.TRIM, Tile.FLOORBOARDS))
    sides.add_slabs(4 * heap, middle + np.array([0, 0.1, 0]), axes, tile, cracks=GONE - 2)


def add_barricades(sides: Sides, bay_side: Ints, bay_place: Ints, boards: Ints, gone: Bools) -> None:
    """The arguments describe the bays that are boarded up: holes where `gone`, and otherwise doorways."""
    bay, plank = expand(planks_of(boards))
    side, place = bay_side[bay], bay_place[bay]
    chance = _chances(sides, floor_of(side), "planks", (facing_of(side) * 1024 + place) * 8 + plank, 2)
    half = np.where(gone[bay], 0.52, DOOR_WIDTH / 2 + 0.1) * sides.cell
    height = PLANK_HEIGHTS[plank] * sides.height
    middle = np.stack([(place + 0.5) * sides.cell, height, -0.04 - 0.012 * plank], axis=1)
    axes = np.zeros((len(bay), 3, 3))
    axes[:, 0, 0], axes[:, 0, 1], axes[:, 1, 1], axes[:, 2, 2] = half, (chance[:, 0] - 0.5) * 0.45, 0.125, 0.035
    sides.add_slabs(side, middle, axes, Tile.FLOORBOARDS, tint=(255, 244, 226) * (0.8 + 0.2 * chance[:, 1:]))


def _chances(sides: Sides, floor: Ints, purpose: str, index: Ints, count: int) -> Floats:
    """Seeded by position, so that a rebuild gives the same ruins."""
    table = sides.city.floors
    row = sides.floors[floor]
    seeds = (column[:, None] for column in (table.x[row], table.y[row], table.storey[row], index))
    return fraction(purpose, sides.city.level.seed, *seeds, np.arange(count))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt((vectors * vectors).sum(axis=1, keepdims=True) + 1e-12))
