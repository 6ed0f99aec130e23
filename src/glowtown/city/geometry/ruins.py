"""Rubble, and the planks of barricades. Both are seeded by position, so a rebuild gives the same ones."""

import numpy as np

from glowtown.city.damage import GONE, planks_of
from glowtown.city.geometry.sides import Sides
from glowtown.city.model import DOOR_WIDTH
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Bools, Floats, Ints, expand
from glowtown.core.variety import fraction

_DUST = np.array([212, 222, 232])
_LUMPS_PER_CELL = 2
_SPILL_METRES = 0.9
_PLANK_HEIGHTS = np.array([0.38, 0.16, 0.6, 0.27, 0.7, 0.49])  # as shares of a floor, in the order that they stay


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
    middle, chance, heap = np.stack(corners[0], axis=1)[inner], chance[inner], heap[inner]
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
    chance = _chances(sides, side >> 2, "planks", ((side & 3) * 1024 + place) * 8 + plank, 2)
    half = np.where(gone[bay], 0.52, DOOR_WIDTH / 2 + 0.1) * sides.cell
    height = _PLANK_HEIGHTS[plank] * sides.height
    middle = np.stack([(place + 0.5) * sides.cell, height, -0.04 - 0.012 * plank], axis=1)
    axes = np.zeros((len(bay), 3, 3))
    axes[:, 0, 0], axes[:, 0, 1], axes[:, 1, 1], axes[:, 2, 2] = half, (chance[:, 0] - 0.5) * 0.45, 0.125, 0.035
    sides.add_slabs(side, middle, axes, Tile.FLOORBOARDS, tint=(255, 244, 226) * (0.8 + 0.2 * chance[:, 1:]))


def _chances(sides: Sides, floor: Ints, purpose: str, index: Ints, count: int) -> Floats:
    table, row = sides.city.floors, sides.floors[floor]
    seeds = (column[:, None] for column in (table.x[row], table.y[row], table.storey[row], index))
    return fraction(purpose, sides.city.level.seed, *seeds, np.arange(count))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt((vectors * vectors).sum(axis=1, keepdims=True) + 1e-12))
