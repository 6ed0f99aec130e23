"""Roofs and terraces. Each is a sloping band round a flat deck: up for a tiled roof, down behind a parapet."""

import numpy as np

from glowtown.city.facades import FACADES
from glowtown.city.geometry.sides import Sides
from glowtown.city.model import CityModel
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Bools, Floats, Ints
from glowtown.core.variety import pick

_PITCHED = np.array([facade.pitched_roof for facade in FACADES])
_TILE_TINTS = np.array([(208, 112, 80), (178, 92, 74), (214, 142, 100), (112, 124, 146), (150, 108, 92)])
_DECK_TINTS = np.array([(214, 210, 202), (168, 174, 184), (206, 190, 168), (150, 168, 164), (138, 140, 150)])
_WIDEST_SLOPE_METRES = 6.0
_PITCH = 0.58
_PARAPET_METRES = 0.7
PARAPET_DROP_METRES = 0.25


def roof_slopes(city: CityModel, floors: Ints) -> tuple[Floats, Floats]:
    """How far in each floor's tiled roof reaches, and how high it rises. Both are 0 if it has none."""
    building = city.floors.building[floors]
    is_top = city.is_top(floors)
    narrowest = np.minimum(city.floors.width[floors], city.floors.height[floors]) * np.float32(city.level.cell_metres)
    # A slope stops short of the middle, which leaves a narrow ridge and no quad without area.
    slope = np.minimum(narrowest / 2 - 0.15, _WIDEST_SLOPE_METRES) * (
        _PITCHED[city.buildings.facade[building]] & is_top
    )
    return slope, slope * _PITCH


def add_roofs(sides: Sides, wanted: Bools) -> None:
    city, floors = sides.city, sides.floors
    is_top = city.is_top(floors)
    above = np.where(is_top, floors, floors + 1)
    set_back = (city.floors.x[above] != city.floors.x[floors]) | (city.floors.y[above] != city.floors.y[floors])
    roofed = np.flatnonzero((is_top | set_back) & wanted)
    if not len(roofed):
        return
    building, is_top = sides.building[roofed], is_top[roofed]
    length, width = sides.length[roofed * 4], sides.length[roofed * 4 + 1]

    slope, rise = roof_slopes(city, floors[roofed])
    pitched = rise > 0
    inset = np.where(pitched, slope, _PARAPET_METRES)
    eaves = sides.height
    # A terrace stays level, to meet the walls that stand on it.
    deck = eaves + np.where(pitched, rise, is_top * -PARAPET_DROP_METRES)
    shade = pick(len(_TILE_TINTS), "roof", city.level.seed, city.buildings.x[building], city.buildings.y[building])
    band_tint = np.where(pitched[:, None], _TILE_TINTS[shade], city.buildings.tint[building])

    side = (roofed[:, None] * 4 + np.arange(4)).ravel()
    end, back, top = sides.length[side], np.repeat(inset, 4), np.repeat(deck, 4)
    band = (0, eaves, 0), (end, eaves, 0), (end, top, back), (0, top, back)
    band_tile = np.where(pitched, Tile.ROOF_TILES, Tile.TRIM)
    sides.add(side, band, np.repeat(band_tile, 4), tint=np.repeat(band_tint, 4, axis=0))

    right, far = length - inset, width - inset
    flat = (inset, deck, inset), (right, deck, inset), (right, deck, far), (inset, deck, far)
    deck_tint = np.where(pitched[:, None], (band_tint + 2 * _DECK_TINTS[-1]) // 3, _DECK_TINTS[shade])
    sides.add(roofed * 4, flat, Tile.ROOF_DECK, tint=deck_tint, mitre=False)
