"""Where a building's stairs are, and their shape.

Each floor has one straight flight, right above the last. It is entered from the cell at its foot, and left on the next
floor by the cell at its head. A lane of cells beside it leads back to the foot of the next.
"""

import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.model import OUTWARD, WALL_METRES, CityModel, Opening, Side
from glowtown.city.roofs import is_pitched, top_of

Box = tuple[float, float, float, float, float, float]
"""Least x, y and z, and then greatest x, y and z."""
Cell = tuple[int, int]
"""x, y"""

THICKNESS_METRES = 0.3
"""From a flight's slope down to its underside."""
RAIL_METRES = 0.1
RAIL_HEIGHT_METRES = 1.0
_DOOR = int(Opening.DOOR)
"""NumPy is slow to compare with a member of an enum."""
HUT_METRES = 2.4
"""The height of the hut that covers the stairs on a flat roof."""
_RISER_METRES = 0.22
_STEPS = [(x, y) for x, y in OUTWARD.tolist()]


@dataclass(frozen=True)
class Stairs:
    foot: Cell
    up: Side
    """The way that one faces while climbing."""
    cells: int
    """The length of a flight."""
    lane: Side
    cell_metres: float
    top_floor: Area

    def cell(self, along: int, aside: int = 0) -> Cell:
        """`along` is 0 at the foot, and `aside` is 1 in the lane."""
        (dx, dy), (lane_x, lane_y) = _STEPS[self.up], _STEPS[self.lane]
        return self.foot[0] + dx * along + lane_x * aside, self.foot[1] + dy * along + lane_y * aside

    @property
    def head(self) -> Cell:
        return self.cell(self.cells + 1)

    @cached_property
    def area(self) -> Area:
        """The cells of a flight."""
        return Area(*self.cell(1), 1, 1).joined(Area(*self.cell(self.cells), 1, 1))

    @cached_property
    def hall(self) -> Area:
        """With the foot, the head and the lane."""
        return Area(*self.foot, 1, 1).joined(Area(*self.cell(self.cells + 1, 1), 1, 1))

    @cached_property
    def well(self) -> tuple[float, float, float, float]:
        """The hole in each slab, in metres. It keeps inside the walls."""
        left, back, right, front = self.area.in_metres(self.cell_metres)
        west, north, east, south = self.top_floor.in_metres(self.cell_metres)
        wall = WALL_METRES
        return max(left, west + wall), max(back, north + wall), min(right, east - wall), min(front, south - wall)

    @property
    def run_metres(self) -> float:
        return self.cells * self.cell_metres

    @property
    def width_metres(self) -> float:
        left, back, right, front = self.well
        return front - back if self.up % 2 == 0 else right - left

    def point(self, along: float, across: float) -> tuple[float, float]:
        """The x and z of a place in the well: metres from its foot, and from a climber's left."""
        left, back, right, front = self.well
        return (
            (right - along, front - across),
            (right - across, back + along),
            (left + along, back + across),
            (left + across, front - along),
        )[self.up]

    def box(self, along: tuple[float, float], across: tuple[float, float], low: float, high: float) -> Box:
        (x, z), (i, k) = self.point(along[0], across[0]), self.point(along[1], across[1])
        return min(x, i), low, min(z, k), max(x, i), high, max(z, k)

    def covers(self, x: float, z: float) -> bool:
        left, back, right, front = self.well
        return left <= x <= right and back <= z <= front


@dataclass(frozen=True)
class Flight:
    stairs: Stairs
    low: float
    high: float

    @property
    def steps(self) -> int:
        return math.ceil((self.high - self.low) / _RISER_METRES)

    @property
    def slope(self) -> float:
        return (self.high - self.low) / self.stairs.run_metres

    @property
    def plane(self) -> tuple[float, float, float]:
        """Its height is the first times x, plus the second times z, plus the third."""
        x, z = self.stairs.point(0, 0)
        dx, dz = (way * self.slope for way in _STEPS[self.stairs.up])
        return dx, dz, self.low - dx * x - dz * z

    def height_at(self, x: float, z: float) -> float:
        dx, dz, level = self.plane
        return dx * x + dz * z + level

    def treads(self) -> Iterator[tuple[float, float, float]]:
        """Where each begins and ends along the flight, and its height. The slope passes through their middles."""
        steps = self.steps
        going, riser = self.stairs.run_metres / steps, (self.high - self.low) / steps
        return ((step * going, (step + 1) * going, self.low + (step + 0.5) * riser) for step in range(steps))


def has_interior(city: CityModel, building: int) -> bool:
    lot = city.buildings.area(building)
    kind = city.level.legend.building_types[city.buildings.type.item(building)]
    return kind.interior and lot not in city.level.closed_lots


def stairs_of(city: CityModel, building: int) -> Stairs | None:
    def make() -> Stairs | None:
        city.measure_objects(city.buildings.area(building))
        return place_stairs(city, building)

    return city.cached(("stairs", building), None, make)


def flight_of(city: CityModel, floor: int) -> Flight | None:
    """The one that leads up from a floor, whether or not it still stands."""
    building = city.floors.building.item(floor)
    if not (stairs := stairs_of(city, building)) or (city.is_top(floor) and is_pitched(city, building)):
        return None
    return Flight(stairs, float(city.level.base_of(city.floors.storey.item(floor))), top_of(city, floor))


def place_stairs(city: CityModel, building: int) -> Stairs | None:
    """As `stairs_of`, but it waits for no model, and any thread may ask."""
    objects = city.clearings.boxes
    known = city.placed_stairs.get(building)
    if not known or known[0] is not objects:
        known = city.placed_stairs[building] = objects, _choose_stairs(city, building)
    stairs: Stairs | None = known[1]
    return stairs


def doors_among(city: CityModel, pieces: slice) -> list[tuple[int, int, int]]:
    """The cell and the side of each."""
    walls = city.walls
    doors = [pieces.start + index for index in (walls.opening[pieces] == _DOOR).nonzero()[0].tolist()]
    return [(walls.x.item(door), walls.y.item(door), walls.side.item(door)) for door in doors]


def _choose_stairs(city: CityModel, building: int) -> Stairs | None:
    """Clear of the doors, and of the placed objects that have been measured. A lot of 2 x 2 cells has no room."""
    floors = city.floors_of(building)
    if not has_interior(city, building) or (len(floors) == 1 and is_pitched(city, building)):
        return None
    level = city.level
    pieces = slice(city.floors.pieces(floors[0]).start, city.floors.pieces(floors[-1]).stop)
    door_cells = [(x, y) for x, y, _ in doors_among(city, pieces)]
    left, back, right, front = city.buildings.area(building).in_metres(level.cell_metres)
    height = level.base_of(len(floors)) + HUT_METRES
    objects = city.clearings.meeting(np.array([(left, 0, back), (right, height, front)]))[:, :, ::2].reshape(-1, 4)
    lot = city.buildings.area(building)
    chance = zlib.crc32(f"stairs {level.seed} {lot.x} {lot.y}".encode())
    length = math.ceil(level.floor_metres / level.cell_metres)
    for stairs in _candidates(city.floors.area(floors[-1]), length, level.cell_metres, chance):
        left, back, right, front = stairs.well
        is_taken = any(a < right and c > left and b < front and d > back for a, b, c, d in objects.tolist())
        if not is_taken and not any(stairs.area.holds(*cell) for cell in door_cells):
            return stairs
    return None


def _candidates(top: Area, length: int, cell_metres: float, chance: int) -> Iterator[Stairs]:
    """From the best: along the longer side, beside a lane that passes through the floor's middle."""
    is_wide = top.width > top.height or (top.width == top.height and chance & 1)
    for axis in (0, 1) if is_wide else (1, 0):
        long, short = (top.width, top.height) if axis == 0 else (top.height, top.width)
        if (cells := min(length, long - 2)) < 1:
            continue
        # Twice each distance from the middle, so that they are whole numbers.
        rows = [row for row in range(short) if abs(2 * row + 1 - short) > 1] or range(short)
        rows = sorted(rows, key=lambda row: (abs(2 * row + 1 - short), (2 * row < short) ^ (chance >> 1 & 1)))
        starts = range(1, long - cells)
        wanted = (long - cells) / 2 + (chance >> 2) % 3 - 1 if short > 2 else 0
        for row in rows:
            for start in sorted(starts, key=lambda start: abs(start - wanted)):
                rises = chance >> 4 & 1
                along = start - 1 if rises else start + cells
                up = ((Side.WEST, Side.EAST), (Side.NORTH, Side.SOUTH))[axis][rises]
                lane = ((Side.NORTH, Side.SOUTH), (Side.WEST, Side.EAST))[axis][2 * row < short]
                foot = (top.x + along, top.y + row) if axis == 0 else (top.x + row, top.y + along)
                yield Stairs(foot, up, cells, lane, cell_metres, top)
