"""The city's columns. All are integers, so a city is the same on every platform."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Bytes, Ints, differs_from_previous, runs

Int16s = NDArray[np.int16]
Int32s = NDArray[np.int32]


class Side(IntEnum):
    """In the order of a walk round a floor, which goes left to right for someone outside. North is -Z."""

    WEST = 0
    SOUTH = 1
    EAST = 2
    NORTH = 3


# As (x, z), indexed by Side: the way out, the way along, and the corner of a unit square where the side begins.
OUTWARD = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)], np.int8)
ALONG = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)], np.int8)
SIDE_START = np.array([(0, 0), (0, 1), (1, 1), (1, 0)], np.int8)
ALL_SIDES = 0b1111
"""In a mask that has a bit for each Side."""


class WallKind(IntEnum):
    """A corner has the number of the side that it begins."""

    NORTH_WEST = 0
    SOUTH_WEST = 1
    SOUTH_EAST = 2
    NORTH_EAST = 3
    HORIZONTAL = 4
    VERTICAL = 5


class Opening(IntEnum):
    NONE = 0
    WINDOW = 1
    DOOR = 2


class FloorState(IntEnum):
    STANDING = 0
    FALLING = 1
    FALLEN = 2


class Material(IntEnum):
    BRICK = 0
    PLASTER = 1
    CONCRETE = 2
    GLASS = 3
    METAL = 4


FULL_HEALTH = np.array([100, 80, 160, 60, 120], np.int16)
"""Indexed by Material."""


@dataclass(frozen=True, eq=False)
class Rectangles:
    """In cells."""

    x: Int16s
    y: Int16s
    width: Int16s
    height: Int16s

    def __len__(self) -> int:
        return len(self.x)


@dataclass(frozen=True, eq=False)
class Buildings(Rectangles):
    type: Bytes
    """An index into the legend's building types."""
    facade: Bytes
    tint: Bytes
    """(n, 3)"""
    first_floor: Int32s
    floor_count: Int16s


@dataclass(frozen=True, eq=False)
class Floors(Rectangles):
    """Each building's floors lie together, from the ground up."""

    building: Int32s
    storey: Int16s
    """0 on the ground."""
    blind_sides: Bytes
    """A bit for each Side that has no windows."""
    first_wall: Int32s
    wall_count: Int16s
    revision: Int32s
    """Rises whenever the floor's look changes."""
    state: Bytes
    """A `FloorState`. No floor is more whole than the one below it."""

    def stacks(self, floors: Ints) -> tuple[Ints, Ints]:
        """The lowest and the highest of each run of these floors that share a building and an outline."""
        first, last = runs(differs_from_previous(self.building[floors], self.width[floors], self.height[floors]))
        return floors[first], floors[last]

    def pieces(self, floor: int) -> slice:
        """Its rows of `Walls`."""
        first = self.first_wall.item(floor)
        return slice(first, first + self.wall_count.item(floor))


@dataclass(frozen=True, eq=False)
class Walls:
    """One piece for each cell round the edge of a floor, in order from its north-west corner."""

    floor: Int32s
    x: Int16s
    y: Int16s
    kind: Bytes
    side: Bytes
    """The side that it faces. A corner also faces the side before, and has any door in this one."""
    material: Bytes
    opening: Bytes
    health: Int16s
    boards: Int16s
    """The health of a barricade across its doorway or its hole."""

    def __len__(self) -> int:
        return len(self.x)
