"""Lays the wall pieces round each floor, and gives them windows and doors."""

from typing import Any

import numpy as np

from glowtown.city.facades import FACADES
from glowtown.city.surface import distance_to
from glowtown.city.tables import (
    ALONG,
    FULL_HEALTH,
    OUTWARD,
    SIDE_START,
    Buildings,
    Floors,
    Int32s,
    Opening,
    Side,
    WallKind,
    Walls,
)
from glowtown.core.arrays import Bytes, Ints, expand, starts_of
from glowtown.level.legend import Paint

_MATERIALS = np.array([facade.material for facade in FACADES], np.uint8)
_STRAIGHT_KINDS = np.array([WallKind.VERTICAL, WallKind.HORIZONTAL] * 2, np.uint8)
# Between equally good doors, prefer those that the follow camera sees.
_SIDE_RANK = np.array([2, 0, 1, 3])
_NO_WAY_OUT = 30_000


def make_walls(buildings: Buildings, floors: Floors, building_at: Int32s, surface: Bytes) -> Walls:
    """Also fills in `floors.blind_sides`."""
    # A side owns the corner that it begins at, so it has one piece fewer than it has cells.
    pieces_per_side = np.stack([floors.height, floors.width] * 2, axis=1).ravel() - 1
    side_starts, repeats = starts_of(pieces_per_side), pieces_per_side.astype(np.intp)

    # Repeating what is known of each side takes far less time and memory than indexing by piece.
    def for_pieces(for_sides: Ints) -> Any:
        return np.broadcast_to(for_sides, (len(floors), 4)).ravel().repeat(repeats)

    side = for_pieces(np.arange(4, dtype=np.uint8))
    place = (np.arange(len(side), dtype=np.int32) - side_starts.astype(np.int32).repeat(repeats)).astype(np.int16)
    x, y = (
        for_pieces(start[:, None] + SIDE_START[:, axis] * (size[:, None] - 1)) + for_pieces(ALONG[:, axis]) * place
        for axis, (start, size) in enumerate([(floors.x, floors.width), (floors.y, floors.height)])
    )
    material = _MATERIALS[buildings.facade[floors.building], None]
    walls = Walls(
        for_pieces(np.arange(len(floors), dtype=np.int32)[:, None]),
        x,
        y,
        kind=np.where(place == 0, side, for_pieces(_STRAIGHT_KINDS)),
        side=side,
        material=for_pieces(material),
        opening=np.zeros(len(side), np.uint8),
        health=for_pieces(FULL_HEALTH[material]),
        boards=np.zeros(len(side), np.int16),
    )
    if len(walls):
        _add_windows(walls, buildings, floors, building_at, side_starts)
        _add_doors(walls, floors, building_at, surface)
    return walls


def _add_windows(walls: Walls, buildings: Buildings, floors: Floors, building_at: Int32s, side_starts: Ints) -> None:
    """Every side has windows, unless a neighbour covers nearly all of it."""
    beyond = _beyond(building_at, -1, walls.x, walls.y, walls.side)
    unindented = np.flatnonzero(
        (floors.width == buildings.width[floors.building]) & (floors.height == buildings.height[floors.building])
    )
    full_floors = np.bincount(floors.building[unindented], minlength=len(buildings) + 1).astype(np.int16)
    building, storey = (column.repeat(floors.wall_count.astype(np.intp)) for column in (floors.building, floors.storey))
    covered = (beyond != building) & (full_floors[beyond] > storey)
    blind = np.logical_and.reduceat(covered, side_starts.astype(np.intp)).reshape(-1, 4)
    floors.blind_sides[:] = np.packbits(blind, axis=1, bitorder="little")[:, 0]

    windowless = blind.repeat(np.diff(side_starts, append=len(walls)))
    windowless[side_starts] &= np.roll(blind, 1, axis=1).ravel()  # a corner also faces the side before
    walls.opening[:] = np.where(windowless, np.uint8(Opening.NONE), np.uint8(Opening.WINDOW))


def _add_doors(walls: Walls, floors: Floors, building_at: Int32s, surface: Bytes) -> None:
    """One door a building: where the way to a road is shortest, and then nearest the middle of a side."""
    steps = distance_to(surface == Paint.ROAD).astype(np.uint16)
    steps += ((building_at >= 0) | (surface == Paint.WATER)) * np.uint16(_NO_WAY_OUT)

    ground_floors = np.flatnonzero(floors.storey == 0)
    building, place = expand(floors.wall_count[ground_floors])
    piece = floors.first_wall[ground_floors][building] + place
    floor, x, y, side = walls.floor[piece], walls.x[piece], walls.y[piece], walls.side[piece]
    vertical = (side == Side.WEST) | (side == Side.EAST)
    length = np.where(vertical, floors.height[floor], floors.width[floor])
    off_centre = np.abs(2 * np.where(vertical, y - floors.y[floor], x - floors.x[floor]) + 1 - length)
    cost = _beyond(steps, _NO_WAY_OUT, x, y, side).astype(np.int64)
    cost += ((walls.kind[piece] < WallKind.HORIZONTAL) & (length > 2)) * 4 * _NO_WAY_OUT
    cost = ((cost * 4 + _SIDE_RANK[side]) * 128 + off_centre) * 256 + place
    best = np.minimum.reduceat(cost, starts_of(floors.wall_count[ground_floors]).astype(np.intp))
    walls.opening[floors.first_wall[ground_floors] + (best % 256).astype(np.intp)] = Opening.DOOR


def _beyond(grid: Ints, off_the_map: int, x: Ints, y: Ints, side: Bytes) -> Ints:
    """What a grid holds in the cell outside each piece."""
    stride = np.int32(grid.shape[1] + 2)
    steps = (OUTWARD[:, 1] + 1) * stride + OUTWARD[:, 0] + 1
    found: Ints = np.pad(grid, 1, constant_values=off_the_map).ravel()[y * stride + x + steps[side]]
    return found
