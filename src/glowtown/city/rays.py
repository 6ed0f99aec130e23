"""Casts one ray against standing walls, slabs, stairs, roofs, heaps and the ground, and against the dressing.

This is voxel traversal (3D DDA): the ray steps to whichever boundary of a cell or a storey comes next, and can only hit
something where it passes into or out of a floor, or passes close above a building. What stands inside a floor that
it enters is tested box by box.
"""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.dressing import state as dressing
from glowtown.city.interior.pieces import STAIRS_SLOT, InnerPiece
from glowtown.city.interior.stairs import HUT_METRES, flight_of
from glowtown.city.model import CHUNK_CELLS, DOOR_HEIGHT, DOOR_WIDTH, FULL_HEALTH, CityModel, Opening, Side
from glowtown.city.ray_boxes import RayBoxes, span
from glowtown.city.roofs import HIGHEST_RISE_METRES, PARAPET_DROP_METRES, is_pitched, meet_roof
from glowtown.city.ruins import meet_heap
from glowtown.city.solids import fittings_of, lid_boxes, window_holes
from glowtown.core.arrays import Float3

# The side through which a ray leaves a cell, by axis and by whether it moves up that axis.
_EXITS = {(0, False): Side.WEST, (0, True): Side.EAST, (2, False): Side.NORTH, (2, True): Side.SOUTH}

Cut = Mapping[int, int]
"""The buildings that are cut away, each with the highest storey that is left."""
WHOLE: Cut = MappingProxyType({})
_TALLEST_THING_METRES = 10.0


class CityHit(NamedTuple):
    distance: float
    normal: Float3
    wall: int
    """A piece, or -1 for anything else."""


def cast_ray(city: CityModel, origin: Float3, direction: Float3, reach: float) -> float | None:
    traced = trace_ray(city, origin, direction, reach)
    return traced.distance if traced else None


def trace_ray(
    city: CityModel,
    origin: Float3,
    direction: Float3,
    reach: float,
    cut: Cut = WHOLE,
    *,
    things: bool = False,
    through_windows: bool = True,
) -> CityHit | None:
    """Along a unit `direction`, the first hit within `reach`. It passes holes, doorways and broken windows.

    Dressing and furniture count only with `things`.
    """
    trace = _Trace(city, origin, direction, reach, cut, things, through_windows)
    trace.through_buildings()
    if things:
        trace.through_dressing()
    return trace.hit


class _Trace:
    def __init__(
        self,
        city: CityModel,
        origin: Float3,
        direction: Float3,
        reach: float,
        cut: Cut,
        things: bool,
        through_windows: bool,
    ) -> None:
        self._city = city
        self._origin = origin
        self._direction = direction
        self._reach = reach
        """It shortens with each hit."""
        self._cut = cut
        self._things = things
        self._through_windows = through_windows
        self._size = (city.level.cell_metres, city.level.floor_metres, city.level.cell_metres)
        self._entered = {-1}
        self.hit: CityHit | None = None

    def through_buildings(self) -> None:
        city = self._city
        origin, direction, size = self._origin, self._direction, self._size
        voxel = [math.floor(origin[axis] / size[axis]) for axis in range(3)]

        def next_boundary(axis: int) -> float:
            if direction[axis] == 0:
                return math.inf
            return ((voxel[axis] + (direction[axis] > 0)) * size[axis] - origin[axis]) / direction[axis]

        if (floor := self._floor_at(voxel)) >= 0 and _is_behind_parapet(city, floor, origin[1]):
            self._enter(floor)
            voxel[1] += 1
            floor = -1
        boundaries = [next_boundary(axis) for axis in range(3)]
        roofs = {-1}
        heaps = {-1}
        while True:
            if floor not in self._entered:
                self._enter(floor)
            if floor < 0 < voxel[1] and (top := _top_floor_under(city, voxel)) not in roofs and self._has_lid(top):
                roofs.add(top)
                self._meet_roof(top)
            if city.floors_lost and (ruin := _ruin_under(city, voxel)) not in heaps:
                heaps.add(ruin)
                self._meet_heap(ruin)
            if (distance := min(boundaries)) > self._reach:
                return
            axis = boundaries.index(distance)
            before = voxel.copy()
            left_floor = floor
            voxel[axis] += 1 if direction[axis] > 0 else -1
            boundaries[axis] = next_boundary(axis)
            floor = self._floor_at(voxel)
            if voxel[1] < 0:
                self._stop(distance, axis, -1)
                return
            if floor != left_floor and axis == 1:
                lower = left_floor if direction[1] > 0 else floor
                if lower >= 0 and self._is_slab(lower, distance):
                    self._stop(distance, axis, -1)
                    return
            elif floor != left_floor:
                side = _EXITS[axis, direction[axis] > 0]
                for each, cell, facing in (left_floor, before, side), (floor, voxel, Side((side + 2) % 4)):
                    if each >= 0 and (wall := self._blocker(each, cell, facing, distance)) >= 0:
                        self._stop(distance, axis, wall)
                        return

    def through_dressing(self) -> None:
        """A stretch at a time, so that a near hit saves dressing what lies beyond."""
        city = self._city
        cell = city.level.cell_metres
        wide, deep = city.map_metres
        tallest = city.level.base_of(int(city.buildings.floor_count.max(initial=0))) + _TALLEST_THING_METRES
        start, stop, _ = span((0, 0, 0, wide, tallest, deep), self._origin, self._direction)
        start = max(start, 0)
        while start < min(stop, self._reach):
            end = min(start + CHUNK_CELLS * cell / 4, self._reach)
            (x, _, z), (i, _, k) = self._point(start), self._point(end)
            area = Area.under(min(x, i), min(z, k), max(x, i), max(z, k), cell)
            for square in dressing.squares_near(city, area):
                self._meet(dressing.outdoors(city, square, area).ray_boxes, within=end)
            start = end

    def _point(self, distance: float) -> Float3:
        (x, y, z), (dx, dy, dz) = self._origin, self._direction
        return x + dx * distance, y + dy * distance, z + dz * distance

    def _floor_at(self, voxel: list[int]) -> int:
        floor = self._city.floor_at(voxel[0], voxel[2], voxel[1])
        is_cut = self._cut and floor >= 0 and voxel[1] > self._cut.get(self._city.floors.building.item(floor), voxel[1])
        return -1 if is_cut else floor

    def _has_lid(self, floor: int) -> bool:
        floors = self._city.floors
        return bool(floors.storey.item(floor) < self._cut.get(floors.building.item(floor), math.inf))

    def _is_slab(self, lower: int, distance: float) -> bool:
        """Whether the ray is stopped at the top of a storey. A roof is met by its own shape."""
        if not self._has_lid(lower) or (self._city.is_top(lower) and self._direction[1] < 0):
            return False
        return not self._is_in_well(lower, distance)

    def _is_in_well(self, floor: int, distance: float) -> bool:
        x, _, z = self._point(distance)
        return bool((flight := flight_of(self._city, floor)) and flight.stairs.covers(x, z))

    def _meet_roof(self, top: int) -> None:
        met = meet_roof(self._city, top, self._origin, self._direction)
        if met and met[0] <= self._reach and not self._is_in_well(top, met[0]):
            self._reach = met[0]
            self.hit = CityHit(*met, -1)
        if not is_pitched(self._city, self._city.floors.building.item(top)):
            self._enter(top, only_above=True)

    def _meet_heap(self, ground_floor: int) -> None:
        met = meet_heap(self._city, ground_floor, self._origin, self._direction)
        if met and met[0] <= self._reach:
            self._reach = met[0]
            self.hit = CityHit(*met, -1)

    def _enter(self, floor: int, only_above: bool = False) -> None:
        """With `only_above`, the ray is over its roof, where only the hut of its stairs stands."""
        city = self._city
        if not city.stands(floor):
            return
        fittings = fittings_of(city, floor)
        if only_above:
            self._meet(RayBoxes(fittings.boxes[np.array(fittings.pieces) < 0]))
            return
        self._entered.add(floor)
        self._meet(fittings.ray_boxes, fittings.pieces)
        if self._has_lid(floor) and self._direction[1] > 0:
            self._meet(RayBoxes(lid_boxes(city, floor)))
        if fittings.flight:
            self._meet(fittings.treads, [InnerPiece(floor, STAIRS_SLOT).number] * len(fittings.treads))
        if self._things:
            self._meet(dressing.indoors(city, floor).ray_boxes)

    def _meet(self, boxes: RayBoxes, pieces: list[int] | None = None, within: float = math.inf) -> None:
        if met := boxes.meet(self._origin, self._direction, min(self._reach, within)):
            distance, axis, index = met
            self._stop(distance, axis, pieces[index] if pieces else -1)

    def _stop(self, distance: float, axis: int, piece: int) -> None:
        x, y, z = (-math.copysign(1.0, self._direction[axis]) * (each == axis) + 0.0 for each in range(3))
        self._reach = distance
        self.hit = CityHit(distance, (x, y, z), piece)

    def _blocker(self, floor: int, voxel: list[int], side: Side, distance: float) -> int:
        """The piece that stops the ray as it crosses a floor's outline, or -1."""
        city = self._city
        walls = city.walls
        wall = city.wall_at(floor, voxel[0], voxel[2], side)
        health = walls.health.item(wall)
        if walls.boards.item(wall) or not health:
            return wall if walls.boards.item(wall) else -1
        x, y, z = self._point(distance)
        cell = city.level.cell_metres
        left, back, right, front = city.floors.area(floor).in_metres(cell)
        along, up = (z - back, x - left, front - z, right - x)[side], y - city.level.base_of(voxel[1])
        if walls.opening.item(wall) == Opening.DOOR and walls.side.item(wall) == side:
            is_open = abs(along / cell % 1 - 0.5) < DOOR_WIDTH / 2 and up < DOOR_HEIGHT * city.level.floor_metres
        else:
            is_hurt = self._through_windows and health < FULL_HEALTH[walls.material.item(wall)]
            holes = window_holes(city, floor).get((side, int(along // cell)), []) if is_hurt else []
            is_open = any(start < along < stop and foot < up < top for start, stop, foot, top in holes)
        return -1 if is_open else wall


def _is_behind_parapet(city: CityModel, floor: int, height: float) -> bool:
    """A flat roof's deck lies a little below the top of its storey."""
    deck = city.level.base_of(city.floors.storey.item(floor) + 1) - PARAPET_DROP_METRES
    return bool(height >= deck and city.is_top(floor) and not is_pitched(city, city.floors.building.item(floor)))


def _ruin_under(city: CityModel, voxel: list[int]) -> int:
    """The ground floor whose heap may be met from this voxel, or -1."""
    x, _, y = voxel
    rows, columns = city.rubble.shape
    if not (0 <= x < columns and 0 <= y < rows and city.rubble.item(y, x)):
        return -1
    return int(city.buildings.first_floor.item(city.building_at.item(y, x)))


def _top_floor_under(city: CityModel, voxel: list[int]) -> int:
    """The one whose roof may be met from this voxel, or -1."""
    x, storey, y = voxel
    rows, columns = city.building_at.shape
    if not (0 <= x < columns and 0 <= y < rows) or (building := city.building_at.item(y, x)) < 0:
        return -1
    count = city.buildings.floor_count.item(building)
    rise = HIGHEST_RISE_METRES if is_pitched(city, building) else HUT_METRES
    is_near = count <= storey <= city.level.storey_at(city.level.base_of(count) + rise)
    return city.floor_at(x, y, count - 1) if is_near else -1
