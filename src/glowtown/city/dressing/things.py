"""The table in which dressing is listed."""

from enum import IntEnum, auto
from typing import Any, TypeAlias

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
    SIGN = auto()
    VENT = auto()
    AIR_CONDITIONER = auto()
    TANK = auto()
    STAIR_HEAD = auto()
    SKYLIGHT = auto()
    PLANTER = auto()
    CHIMNEY = auto()


THING = np.dtype(
    [
        ("position", np.float32, 3),
        ("scale", np.float32, 3),
        ("colour", np.uint8, 3),
        ("turn", np.uint8),  # in 256ths of a circle, from facing +Z toward +X
        ("kind", np.int32),
        ("floor", np.int32),  # the one that carries it, or -1
        ("wall", np.int32),  # likewise
    ]
)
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
) -> Things:
    """One for each (n, 2) `place`: x and z, in metres."""
    things = np.zeros(len(place), THING)
    things["position"][:, ::2], things["position"][:, 1] = place, height
    things["scale"], things["colour"], things["turn"] = scale, colour, np.asarray(turn) % 256
    things["kind"], things["floor"], things["wall"] = kind, floor, wall
    return things


def facing(side: ArrayLike) -> NDArray[Any]:
    """The turn that looks out of a Side."""
    return (np.asarray(side, np.intp) - 1) * QUARTER_TURN


def are_held_up(city: CityModel, things: Things, floor_state: FloorState = FloorState.STANDING) -> Bools:
    """For things that floors carry: whether the floor is in this state, and any wall that they hang on is there."""
    has_wall = (things["wall"] < 0) | (city.walls.health[things["wall"]] > 0)
    return np.asarray(has_wall & (city.floors.state[things["floor"]] == floor_state))
