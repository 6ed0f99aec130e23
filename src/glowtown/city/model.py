"""A city's state. `generate` makes one, and only `damage` changes it.

Its tables are columns of integers, so a city is the same on every platform.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Bools, Bytes, Floats, Ints, differs_from_previous, expand, runs
from glowtown.level.level import Level

Int16s = NDArray[np.int16]
Int32s = NDArray[np.int32]

WALL_METRES = 0.3
"""How thick a wall is. It lies inside its cell."""
DOOR_WIDTH = 0.5
"""As a share of a cell."""
DOOR_HEIGHT = 0.77
"""As a share of a floor."""
RUBBLE_SPEED = 0.55
"""As a share of the speed on clear ground."""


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


@dataclass(eq=False)
class CityModel:
    level: Level
    surface: Bytes
    """[y, x]: `Paint.GROUND`, `ROAD`, `WATER` or `PARK`."""
    building_at: Int32s
    """[y, x]: a row of `buildings`, or -1."""
    buildings: Buildings
    floors: Floors
    walls: Walls
    collision: Bytes
    """[y, x]: a bit for each Side with a standing ground-floor wall, and four bits higher if it has a door."""
    ground_wall: Int32s
    """[y, x]: the row of the ground-floor piece in each cell, or -1."""
    resistance: Int16s
    """[y, x]: the damage that would open the way through that piece."""
    rubble: Bytes
    """[y, x]: 1 where a building has fallen."""
    start: tuple[int, int]
    revision: int = 0
    """Rises whenever any floor's does."""
    ground_revision: int = 0
    """Rises whenever `collision`, `resistance` or `rubble` changes."""
    walls_destroyed: int = 0
    floors_lost: int = 0
    """How many have fallen, or begun to."""
    newly_destroyed: list[Ints] = field(default_factory=list)
    """Pieces whose loss the buildings have yet to feel."""
    successor: "CityModel | Literal[False] | None" = None
    """Once its level is over: the same city as a saved game has it, or else False."""

    def wall_positions(self, walls: Ints) -> Floats:
        """(n, 3): the middle of each piece, in metres. For a corner, it is half-way between its two faces."""
        side = self.walls.side[walls]
        kind = self.walls.kind[walls]
        corner = (kind < WallKind.HORIZONTAL)[:, None]
        outward = np.where(corner, (OUTWARD[kind % 4] + OUTWARD[(kind + 3) % 4]) / 2, OUTWARD[side])
        offset = outward * ((self.level.cell_metres - WALL_METRES) / 2)
        positions = np.empty((len(walls), 3))
        positions[:, 0] = (self.walls.x[walls] + 0.5) * self.level.cell_metres + offset[:, 0]
        positions[:, 1] = self.level.base_of(self.floors.storey[self.walls.floor[walls]] + 0.5)
        positions[:, 2] = (self.walls.y[walls] + 0.5) * self.level.cell_metres + offset[:, 1]
        return positions

    @property
    def map_metres(self) -> tuple[float, float]:
        """Along x and z."""
        rows, columns = self.surface.shape
        return float(columns * self.level.cell_metres), float(rows * self.level.cell_metres)

    def cell_under(self, x: float, z: float) -> tuple[int, int] | None:
        """As [y, x], or None beyond the map."""
        rows, columns = self.surface.shape
        row, column = z / self.level.cell_metres, x / self.level.cell_metres
        return (int(row), int(column)) if 0 <= row < rows and 0 <= column < columns else None

    def floor_at(self, x: int, y: int, storey: int) -> int:
        """The floor that contains a cell at a height, or -1."""
        height, width = self.building_at.shape
        if not (0 <= x < width and 0 <= y < height) or (building := self.building_at.item(y, x)) < 0:
            return -1
        if not 0 <= storey < self.buildings.floor_count.item(building):
            return -1
        floor = self.buildings.first_floor.item(building) + storey
        floors = self.floors
        across, down = x - floors.x.item(floor), y - floors.y.item(floor)
        inside = 0 <= across < floors.width.item(floor) and 0 <= down < floors.height.item(floor)
        return floor if inside and floors.state.item(floor) != FloorState.FALLEN else -1

    def is_laid_out_as(self, other: "CityModel") -> bool:
        """Whether the same rows mean the same pieces in both."""
        return all(np.array_equal(vars(self.walls)[name], vars(other.walls)[name]) for name in ("floor", "x", "y"))

    def is_top(self, floors: Ints | int) -> Bools:
        """Whether each was built as the last of its building."""
        return np.asarray(self.floors.storey[floors] == self.buildings.floor_count[self.floors.building[floors]] - 1)

    def walls_of(self, floors: Ints) -> Ints:
        floor, place = expand(self.floors.wall_count[floors])
        return np.asarray(self.floors.first_wall[floors][floor] + place)

    def wall_at(self, floor: int, x: int, y: int, side: Side) -> int:
        """The piece on one side of a floor, at a cell along that side."""
        floors = self.floors
        across, down = x - int(floors.x[floor]), y - int(floors.y[floor])
        wide, tall = int(floors.width[floor]) - 1, int(floors.height[floor]) - 1
        place = (down, tall + across, 2 * tall + wide - down, 2 * (tall + wide) - across)[side]
        return int(floors.first_wall[floor]) + place % (2 * (tall + wide))
