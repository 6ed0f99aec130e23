"""The layers of the city's texture array. Each covers two cells by two cells, or two cells by two floors."""

from enum import IntEnum, auto

from glowtown.city.facades import FACADES


class Tile(IntEnum):
    CRACKS = 0
    """Not a surface: red, green and blue darken a wall at each stage of damage. The shader expects it first."""
    PAVING = auto()
    MEADOW = auto()
    LAWN = auto()
    ASPHALT = auto()
    LANE_LINE = auto()
    CROSSING = auto()
    WATER = auto()
    QUAY = auto()
    TRIM = auto()
    RUBBLE = auto()
    ROOF_TILES = auto()
    ROOF_DECK = auto()
    FLOORBOARDS = auto()
    CEILING = auto()
    CARPET = auto()
    FLOOR_TILES = auto()
    SCREED = auto()
    WAINSCOT = auto()
    PLASTER = auto()
    BLOCKWORK = auto()


FIRST_FACADE_TILE = len(Tile)
"""Each facade has a blank tile and then one with windows. The lower half of both is the ground floor."""

TILE_NAMES = (
    *(tile.name.lower().replace("_", " ") for tile in Tile),
    *(facade.name + suffix for facade in FACADES for suffix in (" wall", " windows")),
)
