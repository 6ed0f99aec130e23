"""Gives each building a type and a height, from its tags or else its surroundings, and pins its lots."""

from collections.abc import Sequence

import numpy as np

from glowtown.core.arrays import Bytes, Ints
from glowtown.level.legend import DEFAULT_LEGEND
from glowtown.level.level import Pin
from glowtown.osm import tags
from glowtown.osm.lots import Lot
from glowtown.osm.tags import Tags

_NEIGHBOURHOOD_CELLS = 35
_DENSE_SHARE = 0.33
"""Of the ground that is built on, in the middle of a town."""
_SHED_CELLS = 6
_HOUSE_CELLS = 30
_HALL_CELLS = 110
_TOWER_FLOORS = 9
_MOST_PITCHED_LOTS = 4
"""Each lot of a house has a tiled roof of its own, and many make a jumble."""


def pin_buildings(
    buildings: Sequence[tuple[Tags, list[Lot]]], paint: Bytes, districts: Bytes, part_floors: Bytes
) -> tuple[Pin, ...]:
    """Also paints them. The two grids give the paint that suits the land's use, and the floors of `building:part`s."""
    tagged = [tags.tagged_floors(own) or _floors_of_parts(lots, part_floors) for own, lots in buildings]
    is_built = np.zeros(paint.shape, bool)
    known_floors = np.zeros(paint.shape, np.uint8)
    for (_, lots), floors in zip(buildings, tagged, strict=True):
        for lot in lots:
            is_built[_cells_of(lot)] = True
            known_floors[_cells_of(lot)] = floors

    pins: list[Pin] = []
    for group, ((own, lots), floors) in enumerate(zip(buildings, tagged, strict=True), 1):
        x, y, width, height = lots[0]
        x, y = x + width // 2, y + height // 2
        reach = _NEIGHBOURHOOD_CELLS
        near = np.s_[max(y - reach, 0) : y + reach, max(x - reach, 0) : x + reach]
        is_dense = bool(is_built[near].mean() > _DENSE_SHARE)
        cells = sum(across * down for _, _, across, down in lots)
        kind, usual = tags.building_type(own)
        kind = kind or (DEFAULT_LEGEND.meanings[districts[y, x]] if districts[y, x] else "")
        floors = floors or usual or _likely_floors(kind, cells, is_dense, known_floors[near], group)
        kind = kind or _likely_type(len(lots), cells, floors, is_dense, group)
        for lot in lots:
            paint[_cells_of(lot)] = DEFAULT_LEGEND.meanings.index(kind)
            pins.append(Pin(len(pins) + 1, *lot, floors=floors, material=tags.material(own), group=group))
    return tuple(pins)


def _floors_of_parts(lots: list[Lot], part_floors: Bytes) -> int:
    floors = np.concatenate([part_floors[_cells_of(lot)].ravel() for lot in lots])
    return int(np.median(floors[floors > 0])) if floors.astype(bool).mean() > 0.5 else 0


def _likely_floors(kind: str, cells: int, is_dense: bool, known_near: Ints, group: int) -> int:
    if cells <= _SHED_CELLS:
        return 1
    if kind == "factory" or cells <= _HOUSE_CELLS // 2 or (cells <= _HOUSE_CELLS and not is_dense):
        return 2
    known = known_near[known_near > 0]
    usual = min(int(np.median(known)), _TOWER_FLOORS - 2) if len(known) > _HALL_CELLS else 4 if is_dense else 2
    return max(usual + (group % 3 - 1) * (usual > 3), 2)  # a street of one height looks made up


def _likely_type(lots: int, cells: int, floors: int, is_dense: bool, group: int) -> str:
    if floors >= _TOWER_FLOORS:
        return "office"
    if is_dense and cells > _SHED_CELLS:
        return "house" if lots <= _MOST_PITCHED_LOTS and group % 3 else "shop"
    return "factory" if cells > _HALL_CELLS and floors <= 2 else "house"


def _cells_of(lot: Lot) -> tuple[slice, slice]:
    x, y, width, height = lot
    return np.s_[y : y + height, x : x + width]
