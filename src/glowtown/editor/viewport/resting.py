"""Rests an upright box on the roofs under it. The one slope that was aimed at knows nothing of its neighbours."""

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.model import CityModel
from glowtown.city.roofs import is_pitched, roof_height
from glowtown.core.arrays import Floats
from glowtown.editor.viewport.picking import Hit

_SKIN_METRES = 0.01


def onto_roofs(city: CityModel, spot: Hit, box: Floats) -> Floats:
    """How far to shift a (2, 3) box that was stood at `spot`: out of taller buildings, and up out of any valley.

    It is nothing unless the spot is on a pitched roof.
    """
    offset = np.zeros(3)
    own = -1
    if spot.building and not spot.wall and (cell := city.cell_under(spot.point[0], spot.point[2])):
        own = city.building_at.item(cell)
    if own < 0 or not is_pitched(city, own) or spot.point[1] < _eaves(city, own) - _SKIN_METRES:
        return offset
    for building in _under(city, box):
        if _eaves(city, building) > _eaves(city, own):
            left, back, right, front = city.buildings.area(building).in_metres(city.level.cell_metres)
            low, high = box + offset
            ways_out = [(left - high[0], 0, 0), (right - low[0], 0, 0), (0, 0, back - high[2]), (0, 0, front - low[2])]
            offset += min(ways_out, key=lambda way: abs(sum(way))) if building in _under(city, box + offset) else 0
    moved = box + offset
    heights = [_highest_under(city, building, moved) for building in _under(city, moved)]
    offset[1] = max(heights, default=box[0, 1]) - box[0, 1]
    return offset


def _eaves(city: CityModel, building: int) -> float:
    return float(city.level.base_of(city.buildings.floor_count.item(building)))


def _under(city: CityModel, box: Floats) -> list[int]:
    left, _, back = box[0] + _SKIN_METRES
    right, _, front = box[1] - _SKIN_METRES
    return [*city.buildings_in(Area.under(left, back, right, front, city.level.cell_metres))]


def _highest_under(city: CityModel, building: int, box: Floats) -> float:
    """A pitched roof rises toward its middle, so this is at the box's nearest point to that."""
    if not is_pitched(city, building):
        return _eaves(city, building)
    top = city.floors_of(building)[-1]
    middle = np.reshape(city.floors.area(top).in_metres(city.level.cell_metres), (2, 2)).mean(axis=0)
    return roof_height(city, top, *middle.clip(box[0, ::2], box[1, ::2]).tolist())
