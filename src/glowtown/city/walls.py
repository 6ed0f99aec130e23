"""Lays the wall pieces round each floor, and gives them windows and doors."""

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
    floor_side, place = expand(pieces_per_side)
    floor, side = (floor_side >> 2).astype(np.int32), (floor_side & 3).astype(np.uint8)
    place = place.astype(np.int16)
    x = floors.x[floor] + SIDE_START[side, 0] * (floors.width[floor] - 1) + ALONG[side, 0] * place
    y = floors.y[floor] + SIDE_START[side, 1] * (floors.height[floor] - 1) + ALONG[side, 1] * place
    material = _MATERIALS[buildings.facade[floors.building]][floor]
    walls = Walls(
        floor,
        x,
        y,
        kind=np.where(place == 0, side, _STRAIGHT_KINDS[side]),
        side=side,
        material=material,
        opening=np.zeros(len(floor), np.uint8),
        health=FULL_HEALTH[material],
        boards=np.zeros(len(floor), np.int16),
    )
    if len(walls):
        _add_windows(walls, buildings, floors, building_at, starts_of(pieces_per_side))
        _add_doors(walls, floors, building_at, surface)
    return walls


def _add_windows(walls: Walls, buildings: Buildings, floors: Floors, building_at: Int32s, side_starts: Ints) -> None:
    """Every side has windows, unless a neighbour covers nearly all of it."""
    beyond = np.pad(building_at, 1, constant_values=-1)[_cells_beyond(walls.x, walls.y, walls.side)]
    unindented = np.flatnonzero(
        (floors.width == buildings.width[floors.building]) & (floors.height == buildings.height[floors.building])
    )
    full_floors = np.bincount(floors.building[unindented], minlength=len(buildings) + 1).astype(np.int16)
    covered = (beyond != floors.building[walls.floor]) & (full_floors[beyond] > floors.storey[walls.floor])
    blind = np.logical_and.reduceat(covered, side_starts.astype(np.intp)).reshape(-1, 4)
    floors.blind_sides[:] = np.packbits(blind, axis=1, bitorder="little")[:, 0]

    other_face = np.where(walls.kind < WallKind.HORIZONTAL, (walls.side + 3) % 4, walls.side)
    windowless = blind[walls.floor, walls.side] & blind[walls.floor, other_face]
    walls.opening[:] = np.where(windowless, np.uint8(Opening.NONE), np.uint8(Opening.WINDOW))


def _add_doors(walls: Walls, floors: Floors, building_at: Int32s, surface: Bytes) -> None:
    """One door a building: where the way to a road is shortest, and then nearest the middle of a side."""
    steps = distance_to(surface == Paint.ROAD).astype(np.int32)
    steps[(building_at >= 0) | (surface == Paint.WATER)] += _NO_WAY_OUT
    steps = np.pad(steps, 1, constant_values=_NO_WAY_OUT)

    ground_floors = np.flatnonzero(floors.storey == 0)
    building, place = expand(floors.wall_count[ground_floors])
    piece = floors.first_wall[ground_floors][building] + place
    floor, x, y, side = walls.floor[piece], walls.x[piece], walls.y[piece], walls.side[piece]
    vertical = (side == Side.WEST) | (side == Side.EAST)
    length = np.where(vertical, floors.height[floor], floors.width[floor])
    off_centre = np.abs(2 * np.where(vertical, y - floors.y[floor], x - floors.x[floor]) + 1 - length)
    cost = steps[_cells_beyond(x, y, side)].astype(np.int64)
    cost += ((walls.kind[piece] < WallKind.HORIZONTAL) & (length > 2)) * 4 * _NO_WAY_OUT
    cost = ((cost * 4 + _SIDE_RANK[side]) * 128 + off_centre) * 256 + place
    best = np.minimum.reduceat(cost, starts_of(floors.wall_count[ground_floors]).astype(np.intp))
    walls.opening[floors.first_wall[ground_floors] + (best % 256).astype(np.intp)] = Opening.DOOR


def _cells_beyond(x: Ints, y: Ints, side: Bytes) -> tuple[Ints, Ints]:
    """The cell outside each piece, as an index into a grid that is padded by one."""
    return y + 1 + OUTWARD[side, 1], x + 1 + OUTWARD[side, 0]
