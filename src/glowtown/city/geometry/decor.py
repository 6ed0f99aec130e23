"""How the walls and the floor of each kind of room look."""

from typing import NamedTuple

import numpy as np

from glowtown.city.interior.plan import Plan
from glowtown.city.interior.stairs import Cell
from glowtown.city.model import CityModel
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Bytes, Ints
from glowtown.level.legend import Colour

BOARDS_METRES = 0.03
"""A floor's covering lies this far above its base, clear of the ground or the terrace under it."""
CUT_EDGE = (96, 92, 96)
PLANK_HEIGHTS = np.array([0.38, 0.16, 0.6, 0.27, 0.7, 0.49])
"""Those of a barricade, as shares of a floor, in the order that they stay."""


class Decor(NamedTuple):
    kind: str
    wall: Tile
    wall_tint: Colour
    floor: Tile
    floor_tint: Colour


_WHITE = (255, 255, 255)
DECORS = (
    Decor("hallway", Tile.WAINSCOT, (244, 236, 216), Tile.FLOORBOARDS, _WHITE),
    Decor("living_room", Tile.WAINSCOT, (206, 228, 206), Tile.FLOORBOARDS, _WHITE),
    Decor("living_room", Tile.WAINSCOT, (250, 222, 176), Tile.FLOORBOARDS, (220, 206, 200)),
    Decor("dining_room", Tile.WAINSCOT, (236, 190, 170), Tile.FLOORBOARDS, (220, 206, 200)),
    Decor("kitchen", Tile.PLASTER, (252, 240, 190), Tile.FLOOR_TILES, (214, 160, 126)),
    Decor("bedroom", Tile.WAINSCOT, (196, 214, 240), Tile.CARPET, (196, 186, 170)),
    Decor("bedroom", Tile.WAINSCOT, (240, 208, 214), Tile.FLOORBOARDS, _WHITE),
    Decor("bedroom", Tile.WAINSCOT, (226, 220, 244), Tile.CARPET, (160, 174, 164)),
    Decor("bathroom", Tile.FLOOR_TILES, (206, 236, 240), Tile.FLOOR_TILES, (150, 184, 200)),
    Decor("store", Tile.BLOCKWORK, (226, 222, 210), Tile.SCREED, (226, 222, 214)),
    Decor("shop", Tile.PLASTER, (252, 244, 224), Tile.FLOOR_TILES, (232, 222, 200)),
    Decor("lobby", Tile.PLASTER, (240, 232, 218), Tile.SCREED, (255, 246, 228)),
    Decor("core", Tile.PLASTER, (206, 222, 226), Tile.SCREED, (232, 236, 240)),
    Decor("office", Tile.PLASTER, (244, 244, 240), Tile.CARPET, (132, 150, 176)),
    Decor("open_office", Tile.PLASTER, (240, 240, 236), Tile.CARPET, (156, 162, 170)),
    Decor("meeting_room", Tile.PLASTER, (226, 236, 220), Tile.CARPET, (176, 132, 116)),
    Decor("factory_hall", Tile.BLOCKWORK, (214, 226, 216), Tile.SCREED, (196, 202, 200)),
)
DECOR_TILES = np.array([(decor.wall, decor.floor) for decor in DECORS])
DECOR_TINTS = np.array([(decor.wall_tint, decor.floor_tint) for decor in DECORS])
_BY_KIND = {decor.kind: [at for at, each in enumerate(DECORS) if each.kind == decor.kind] for decor in DECORS}
_USUAL = {"house": "hallway", "shop": "shop", "office": "open_office", "factory": "factory_hall"}


def usual_decor(city: CityModel, buildings: Ints) -> Bytes:
    """An index into `DECORS` for each, for when its rooms aren't drawn."""
    by_type = np.array([_BY_KIND[_USUAL[kind.style]][0] for kind in city.level.legend.building_types], np.uint8)
    return np.asarray(by_type[city.buildings.type[buildings]])


def decor_of(plan: Plan, cell: Cell) -> int:
    """An index into `DECORS`. The stairs look like the room at their foot."""
    room = plan.room_at.get(cell, plan.first_room)
    choices = _BY_KIND[plan.kinds[room]]
    return choices[(room + plan.area.x + plan.area.y) % len(choices)]
