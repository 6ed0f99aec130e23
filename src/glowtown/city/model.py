"""A city's state. `generate` makes one. Only `damage`, `interior.pieces`, `dressing.state` and `painting` change it.

Its tables are columns of integers, so a city is the same on every platform.
"""

import functools
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from glowtown.city.areas import Area
from glowtown.city.clearings import Clearings
from glowtown.core.arrays import Bools, Bytes, Floats, Ints, differs_from_previous, expand, runs
from glowtown.level.level import Level

Int16s = NDArray[np.int16]
Int32s = NDArray[np.int32]
T = TypeVar("T")

WALL_METRES = 0.3
"""How thick a wall is. It lies inside its cell."""
SLAB_METRES = 0.3
"""How thick a floor's slab is. It lies under the floor's base."""
DOOR_WIDTH = 0.5
"""As a share of a cell."""
DOOR_HEIGHT = 0.77
"""As a share of a floor."""
RUBBLE_SPEED = 0.55
"""As a share of the speed on clear ground."""
CHUNK_CELLS = 64
DRESSING_CELLS = 12
"""No cell that is further from a thing has any say in it."""
_MOST_CACHED = 4096
_MOST_NOTED = 32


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
    REMOVED = 3
    """Its building has been painted over. Rows are never reused, so that handles stay true."""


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

    def area(self, row: int) -> Area:
        return Area(self.x.item(row), self.y.item(row), self.width.item(row), self.height.item(row))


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


class Generated(NamedTuple):
    """A city before any stroke: its map, and how many rows its tables had."""

    paint: Bytes
    buildings: int
    walls: int


class Stroke(NamedTuple):
    """A change that a script has made to the map."""

    what: str | float
    """One of the legend's meanings, or else the share of the dressing that is kept."""
    area: Area


class Change(NamedTuple):
    area: Area
    kind: Literal["paint", "stairs", "things"]
    """The map has been painted; or a placed object may have moved some stairs; or things have only come or gone."""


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
    """[y, x]: not 0 where a building has fallen. `world.heaps` reads the height of its heap from this."""
    start: tuple[int, int]
    generated: Generated
    revision: int = 0
    """Rises whenever any floor's does."""
    ground_revision: int = 0
    """Rises whenever a grid changes, or the health of any piece."""
    touched: dict[int, int] = field(default_factory=dict)
    """The floors with changes that the grids don't show, each with the `ground_revision` of its last, in that order."""
    inner_damage: dict[int, dict[int, tuple[int, int]]] = field(default_factory=dict)
    """By floor and then by slot: the health and boards of each partition or flight that isn't as it was built."""
    dressing_damage: dict[int, int] = field(default_factory=dict)
    """By key: the health that each thing has lost."""
    strokes: list[Stroke] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    """It only grows, and each reader remembers how far it has read."""
    layout_revisions: dict[Area, int] = field(default_factory=dict)
    """By chunk: it rises when the chunk must be dressed afresh."""
    clearings: Clearings = field(default_factory=Clearings)
    walls_destroyed: int = 0
    floors_lost: int = 0
    """How many have fallen, or begun to."""
    newly_destroyed: list[Ints] = field(default_factory=list)
    """Pieces whose loss the buildings have yet to feel."""
    newly_broken: list[int] = field(default_factory=list)
    """Likewise, for partitions and flights."""
    cache: dict[Hashable, tuple[object, Any]] = field(default_factory=dict)
    """What is derived from the rest on demand, such as interiors. Only the main thread uses it."""
    placed_stairs: dict[int, tuple[Floats, Any]] = field(default_factory=dict)
    """By building: the boxes of `clearings` that its stairs were placed among, and those stairs."""
    successor: "CityModel | Literal[False] | None" = None
    """Once its level is over: the same city as a saved game has it, or else False."""
    kept_buildings: int = 0
    """How many rows mean the same in its successor. The rest were painted since the two parted."""

    def cached(self, key: Hashable, stamp: object, make: Callable[[], T]) -> T:
        """It is made again if its `stamp` is different, or if it has long been unused."""
        entry = self.cache.pop(key, None)
        if entry is None or entry[0] != stamp:
            entry = stamp, make()
        self.cache[key] = entry
        if len(self.cache) > _MOST_CACHED:
            del self.cache[next(iter(self.cache))]
        value: T = entry[1]
        return value

    def touch(self, floor: int) -> None:
        self.ground_revision += 1
        self.touched.pop(floor, None)
        self.touched[floor] = self.ground_revision

    def measure_objects(self, wait_within: Area | None = None) -> None:
        """Takes in the sizes of the placed models that have loaded, or waits for those that may reach an area."""
        cell = self.level.cell_metres
        for box in self.clearings.measure(wait_within and wait_within.in_metres(cell)):
            self._note_object(box)

    def set_objects(self, boxes: Floats) -> None:
        """For the editor, in which placed objects move. `boxes` is (n, 2, 3)."""
        before, after = ({*map(tuple, each.reshape(-1, 6).tolist())} for each in (self.clearings.boxes, boxes))
        if moved := before ^ after:
            self.clearings = Clearings(boxes)
            self.cache.clear()
            corners = np.array([*moved]).reshape(-1, 3)
            for box in corners.reshape(-1, 2, 3) if len(moved) < _MOST_NOTED else [[corners.min(0), corners.max(0)]]:
                self._note_object(np.array(box))

    def _note_object(self, box: Floats) -> None:
        """After a placed object has taken or left a (2, 3) box."""
        (left, _, back), (right, _, front) = box.tolist()
        area = Area.under(left, back, right, front, self.level.cell_metres)
        self.note(Change(area.grown(2).on_map(self.surface.shape), "things"))
        if lots := [*map(self.buildings.area, self.buildings_in(area))]:
            self.note(Change(functools.reduce(Area.joined, lots), "stairs"))

    def note(self, change: Change) -> None:
        self.changes.append(change)
        if change.kind != "things":
            for chunk in change.area.grown(DRESSING_CELLS * (change.kind == "paint")).squares(CHUNK_CELLS):
                self.layout_revisions[chunk] = len(self.changes)

    def buildings_in(self, area: Area) -> list[int]:
        return sorted(set(self.building_at[area.window].ravel().tolist()) - {-1})

    def floors_of(self, building: int) -> range:
        first = self.buildings.first_floor.item(building)
        return range(first, first + self.buildings.floor_count.item(building))

    def stands(self, floor: int) -> bool:
        return bool(self.floors.state.item(floor) == FloorState.STANDING)

    def is_removed(self, floor: int) -> bool:
        return bool(self.floors.state.item(floor) == FloorState.REMOVED)

    def lost_floors(self) -> Ints:
        """Those that are falling, or have fallen."""
        return np.flatnonzero((self.floors.state != FloorState.STANDING) & (self.floors.state != FloorState.REMOVED))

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
        return floor if inside and floors.state.item(floor) < FloorState.FALLEN else -1

    def hand_over(self, other: "CityModel | None") -> None:
        """As its level ends. Handles follow to the `other`, if that was generated with the same pieces."""
        count = self.generated.walls
        is_same = other and all(
            np.array_equal(vars(self.walls)[name][:count], vars(other.walls)[name][:count])
            for name in ("floor", "x", "y")
        )
        self.successor = other if other and is_same and other.generated.walls == count else False
        if self.successor:
            rows = min(len(self.buildings), len(self.successor.buildings))
            columns = zip(vars(self.buildings).values(), vars(self.successor.buildings).values(), strict=True)
            differs = np.logical_or.reduce([mine[:rows] != theirs[:rows] for mine, theirs in columns if mine.ndim == 1])
            differs[: self.generated.buildings] = False
            self.kept_buildings = int(differs.argmax()) if differs.any() else rows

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
