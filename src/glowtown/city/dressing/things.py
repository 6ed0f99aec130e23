"""The table in which dressing is listed."""

from enum import IntEnum, auto
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glowtown.city.model import CityModel, FloorState
from glowtown.core.arrays import Bools, Floats


class Kind(IntEnum):
    OAK = 0
    LIME = auto()
    POPLAR = auto()
    PINE = auto()
    BUSH = auto()
    LAMP = auto()
    SALOON = auto()
    HATCHBACK = auto()
    VAN = auto()
    AWNING = auto()
    SIGN_BAKERY = auto()
    SIGN_CAFE = auto()
    SIGN_BOOKS = auto()
    SIGN_FLORIST = auto()
    SIGN_GROCER = auto()
    SIGN_BARBER = auto()
    SIGN_PIZZA = auto()
    SIGN_TOYS = auto()
    SIGN_MUSIC = auto()
    SIGN_FISH = auto()
    SIGN_CHEMIST = auto()
    SIGN_SHOES = auto()
    SIGN_WINE = auto()
    VENT = auto()
    AIR_CONDITIONER = auto()
    TANK = auto()
    STAIR_HEAD = auto()
    SKYLIGHT = auto()
    PLANTER = auto()
    CHIMNEY = auto()
    STUMP = auto()
    WRECK = auto()
    BED = auto()
    WARDROBE = auto()
    SOFA = auto()
    BOOKCASE = auto()
    TELEVISION = auto()
    KITCHEN = auto()
    TABLE = auto()
    BATH = auto()
    BASIN = auto()
    DESK = auto()
    CABINET = auto()
    POT_PLANT = auto()
    SHELVES = auto()
    COUNTER = auto()
    RACK = auto()
    CRATES = auto()
    BARRELS = auto()
    MACHINE = auto()
    RUG = auto()
    CEILING_LIGHT = auto()


FIRST_INDOORS = Kind.BED
SIGNS = tuple(kind for kind in Kind if Kind.SIGN_BAKERY <= kind <= Kind.SIGN_WINE)
"""Each is a shop's sign, and its name ends with the word on it."""


class Bulk(NamedTuple):
    """The space that a Kind takes, in metres and before scale. It is centred on its position, and faces +Z."""

    width: float
    depth: float
    height: float
    health: int = 0
    """With none, it can't be wrecked."""
    is_solid: bool = True
    post: float = 0.0
    """The radius of a trunk or a post, which is then all of it that is solid."""


BULKS = {
    Kind.OAK: Bulk(5.4, 5.4, 6.4, 120, post=0.3),
    Kind.LIME: Bulk(3.2, 3.2, 5.8, 80, post=0.19),
    Kind.POPLAR: Bulk(2.4, 2.4, 8.0, 80, post=0.2),
    Kind.PINE: Bulk(4.2, 4.2, 7.6, 100, post=0.26),
    Kind.BUSH: Bulk(2.0, 2.0, 1.2, 20, is_solid=False),
    Kind.LAMP: Bulk(0.3, 0.3, 4.9, 50, post=0.11),
    Kind.SALOON: Bulk(1.68, 4.1, 1.25, 80),
    Kind.HATCHBACK: Bulk(1.68, 3.5, 1.35, 70),
    Kind.VAN: Bulk(1.68, 4.2, 2.0, 100),
    Kind.AWNING: Bulk(2.8, 2.3, 0.6, is_solid=False),
    **dict.fromkeys(SIGNS, Bulk(2.8, 0.5, 0.92, is_solid=False)),
    Kind.VENT: Bulk(1.0, 1.0, 1.05, 30, post=0.3),
    Kind.AIR_CONDITIONER: Bulk(1.7, 1.05, 0.85, 50),
    Kind.TANK: Bulk(1.9, 1.9, 3.0, 100),
    Kind.STAIR_HEAD: Bulk(3.0, 3.0, 2.4, is_solid=False),  # its floor's own solids have its walls
    Kind.SKYLIGHT: Bulk(2.5, 1.7, 0.4, 30),
    Kind.PLANTER: Bulk(1.2, 1.2, 0.9, 40),
    Kind.CHIMNEY: Bulk(1.0, 0.7, 1.95, 100),
    Kind.STUMP: Bulk(0.8, 0.8, 0.4, is_solid=False),
    Kind.WRECK: Bulk(1.0, 1.0, 0.35, is_solid=False),
    Kind.BED: Bulk(2.0, 1.0, 0.55, 40),
    Kind.WARDROBE: Bulk(1.3, 0.55, 1.95, 40),
    Kind.SOFA: Bulk(2.0, 0.85, 0.75, 40),
    Kind.BOOKCASE: Bulk(1.5, 0.36, 1.9, 30),
    Kind.TELEVISION: Bulk(1.4, 0.42, 1.15, 20),
    Kind.KITCHEN: Bulk(2.0, 0.62, 0.92, 50),
    Kind.TABLE: Bulk(2.0, 0.86, 0.76, 30),
    Kind.BATH: Bulk(1.7, 0.76, 0.58, 50),
    Kind.BASIN: Bulk(1.4, 0.62, 0.85, 30),
    Kind.DESK: Bulk(1.8, 0.86, 0.76, 30),
    Kind.CABINET: Bulk(1.0, 0.44, 1.3, 40),
    Kind.POT_PLANT: Bulk(0.44, 0.44, 1.3, 10),
    Kind.SHELVES: Bulk(2.0, 0.8, 1.55, 40),
    Kind.COUNTER: Bulk(2.0, 0.7, 1.0, 50),
    Kind.RACK: Bulk(2.0, 0.84, 2.1, 60),
    Kind.CRATES: Bulk(1.7, 0.84, 0.84, 30),
    Kind.BARRELS: Bulk(1.3, 0.62, 0.9, 40),
    Kind.MACHINE: Bulk(2.0, 0.86, 1.6, 120),
    Kind.RUG: Bulk(2.0, 1.4, 0.05, is_solid=False),
    Kind.CEILING_LIGHT: Bulk(0.7, 0.7, 0.02, is_solid=False),
}
_SIZES = np.array([(bulk.width, bulk.height, bulk.depth) for bulk in map(BULKS.__getitem__, Kind)])
HEALTHS = np.array([BULKS[kind].health for kind in Kind])
ARE_SOLID = np.array([BULKS[kind].is_solid for kind in Kind])
POSTS = np.array([BULKS[kind].post for kind in Kind])


THING = np.dtype(
    [
        ("position", np.float32, 3),
        ("scale", np.float32, 3),
        ("colour", np.uint8, 3),
        ("turn", np.uint8),  # in 256ths of a circle, from facing +Z toward +X
        ("kind", np.int32),
        ("floor", np.int32),  # the one that carries it, or -1
        ("wall", np.int32),  # likewise
        ("is_outdoors", np.bool_),
        ("cell", np.int16, 2),  # outdoors, the x and y of the one that it was placed for
        ("rule", np.uint8),  # and which rule placed it
    ]
)
RAW_THING = np.dtype(f"V{THING.itemsize}")
"""As plain bytes, rows are copied many times faster."""
Things: TypeAlias = NDArray[Any]
QUARTER_TURN = 64


def make_things(
    kind: ArrayLike,
    place: Floats,
    height: ArrayLike = 0,
    *,
    turn: ArrayLike = 0,
    scale: ArrayLike = 1,
    colour: ArrayLike = 255,
    floor: ArrayLike = -1,
    wall: ArrayLike = -1,
    cells: ArrayLike = 0,
) -> Things:
    """One for each (n, 2) `place`: x and z, in metres."""
    things = np.zeros(len(place), THING)
    things["position"][:, ::2], things["position"][:, 1] = place, height
    things["scale"], things["colour"], things["turn"] = scale, colour, np.asarray(turn) % 256
    things["kind"], things["floor"], things["wall"] = kind, floor, wall
    things["cell"] = cells
    things["is_outdoors"] = things["kind"] < FIRST_INDOORS
    return things


def in_order(parts: list[Things]) -> Things:
    """Joined by rule and then by cell, so that a square comes out the same whether it is dressed whole or in parts."""
    things = np.concatenate([part.view(RAW_THING) for part in parts])
    x, y = things.view(THING)["cell"].T
    return things[np.lexsort((x, y, things.view(THING)["rule"]))].view(THING)


def facing(side: ArrayLike) -> NDArray[Any]:
    """The turn that looks out of a Side."""
    return (np.asarray(side, np.intp) - 1) * QUARTER_TURN


def sizes_of(things: Things) -> Floats:
    """(n, 3), in each one's own axes."""
    return np.asarray(_SIZES[things["kind"]] * things["scale"])


def boxes_of(things: Things) -> Floats:
    """(n, 2, 3): the least and greatest corners. Only what is round is turned by less than a quarter."""
    size = sizes_of(things)
    is_across = (things["turn"] // QUARTER_TURN % 2 == 1)[:, None]
    size = np.where(is_across, size[:, ::-1], size)
    low = things["position"] - size * (0.5, 0, 0.5)
    return np.stack([low, low + size], axis=1)


def keys_of(things: Things) -> NDArray[np.int64]:
    """Each one's place as a number, which is the same in every run: quarter metres along x and z, and metres up."""
    x, y, z = (np.rint(things["position"] * (4, 1, 4)).astype(np.int64) + 1024).T
    return np.asarray(x << 32 | z << 12 | y)


def place_of(key: int) -> tuple[float, float, float]:
    return ((key >> 32) - 1024) / 4, (key & 4095) - 1024, ((key >> 12 & (1 << 20) - 1) - 1024) / 4


def are_held_up(city: CityModel, things: Things, floor_state: FloorState = FloorState.STANDING) -> Bools:
    """For things that floors carry: whether the floor is in this state, and any wall that they hang on is there."""
    has_wall = (things["wall"] < 0) | (city.walls.health[things["wall"]] > 0)
    return np.asarray(has_wall & (city.floors.state[things["floor"]] == floor_state))
