"""A city's state. `generate` makes one, and only `damage` changes it."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from glowtown.city.tables import OUTWARD, Buildings, Floors, FloorState, Int16s, Int32s, Side, WallKind, Walls
from glowtown.core.arrays import Bools, Bytes, Floats, Ints, expand
from glowtown.level.level import Level

WALL_METRES = 0.3
"""How thick a wall is. It lies inside its cell."""
DOOR_WIDTH = 0.5
"""As a share of a cell."""
DOOR_HEIGHT = 0.77
"""As a share of a floor."""
RUBBLE_SPEED = 0.55
"""As a share of the speed on clear ground."""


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
        cell = self.level.cell_metres
        offset = outward * ((cell - WALL_METRES) / 2)
        positions = np.empty((len(walls), 3))
        positions[:, 0] = (self.walls.x[walls] + 0.5) * cell + offset[:, 0]
        positions[:, 1] = (self.floors.storey[self.walls.floor[walls]] + 0.5) * self.level.floor_metres
        positions[:, 2] = (self.walls.y[walls] + 0.5) * cell + offset[:, 1]
        return positions

    @property
    def map_metres(self) -> tuple[float, float]:
        """Along x and z."""
        rows, columns = self.surface.shape
        return float(columns * self.level.cell_metres), float(rows * self.level.cell_metres)

    def cell_under(self, x: float, z: float) -> tuple[int, int] | None:
        """As [y, x], or None beyond the map."""
        (rows, columns), row, column = self.surface.shape, z / self.level.cell_metres, x / self.level.cell_metres
        return (int(row), int(column)) if 0 <= row < rows and 0 <= column < columns else None

    def floor_at(self, x: int, y: int, storey: int) -> int:
        """The floor that contains a cell at a height, or -1."""
        height, width = self.building_at.shape
        if not (0 <= x < width and 0 <= y < height) or (building := self.building_at.item(y, x)) < 0:
            return -1
        if not 0 <= storey < self.buildings.floor_count.item(building):
            return -1
        floor, floors = self.buildings.first_floor.item(building) + storey, self.floors
        across, down = x - floors.x.item(floor), y - floors.y.item(floor)
        inside = 0 <= across < floors.width.item(floor) and 0 <= down < floors.height.item(floor)
        return floor if inside and floors.state.item(floor) != FloorState.FALLEN else -1

    def is_laid_out_as(self, other: "CityModel") -> bool:
        """Whether the same rows mean the same pieces in both."""
        return all(np.array_equal(vars(self.walls)[name], vars(other.walls)[name]) for name in ("floor", "x", "y"))

    def is_top(self, floors: Ints | int) -> Bools:
        """Whether each was built as the last of its building."""
        top: Bools = self.floors.storey[floors] == self.buildings.floor_count[self.floors.building[floors]] - 1
        return top

    def walls_of(self, floors: Ints) -> Ints:
        floor, place = expand(self.floors.wall_count[floors])
        walls: Ints = self.floors.first_wall[floors][floor] + place
        return walls

    def wall_at(self, floor: int, x: int, y: int, side: Side) -> int:
        """The piece on one side of a floor, at a cell along that side."""
        floors = self.floors
        across, down = x - int(floors.x[floor]), y - int(floors.y[floor])
        wide, tall = int(floors.width[floor]) - 1, int(floors.height[floor]) - 1
        place = (down, tall + across, 2 * tall + wide - down, 2 * (tall + wide) - across)[side]
        return int(floors.first_wall[floor]) + place % (2 * (tall + wide))
