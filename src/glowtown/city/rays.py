"""Casts one ray against standing walls, slabs, roofs and the ground.

This is voxel traversal (3D DDA): the ray steps to whichever boundary of a cell or a storey comes next, and can only hit
something where it passes into or out of a floor, or passes close above a building.
"""

import math
from typing import NamedTuple

from glowtown.city.model import DOOR_HEIGHT, DOOR_WIDTH, CityModel, Opening, Side
from glowtown.city.roofs import HIGHEST_RISE_METRES, PARAPET_DROP_METRES, is_pitched, meet_roof
from glowtown.core.arrays import Float3

# The side through which a ray leaves a cell, by axis and by whether it moves up that axis.
_EXITS = {(0, False): Side.WEST, (0, True): Side.EAST, (2, False): Side.NORTH, (2, True): Side.SOUTH}


class CityHit(NamedTuple):
    distance: float
    normal: Float3
    wall: int
    """Or -1 for a slab, a roof or the ground."""


def cast_ray(
    city: CityModel, origin: Float3, direction: Float3, reach: float, cut: frozenset[int] = frozenset()
) -> float | None:
    traced = trace_ray(city, origin, direction, reach, cut)
    return traced.distance if traced else None


def trace_ray(
    city: CityModel, origin: Float3, direction: Float3, reach: float, cut: frozenset[int] = frozenset()
) -> CityHit | None:
    """Along a unit `direction`, the first thing within `reach`. It passes holes and doorways.

    Of the buildings in `cut`, only the ground floor's walls count.
    """
    size = (city.level.cell_metres, city.level.floor_metres, city.level.cell_metres)
    voxel = [math.floor(origin[axis] / size[axis]) for axis in range(3)]

    def next_boundary(axis: int) -> float:
        if direction[axis] == 0:
            return math.inf
        return ((voxel[axis] + (direction[axis] > 0)) * size[axis] - origin[axis]) / direction[axis]

    def floor_here() -> int:
        floor = city.floor_at(voxel[0], voxel[2], voxel[1])
        return -1 if voxel[1] > 0 and is_cut(floor) else floor

    def is_cut(floor: int) -> bool:
        return floor >= 0 and city.floors.building.item(floor) in cut

    def hit(wall: int) -> CityHit:
        x, y, z = (-math.copysign(1.0, direction[axis]) * (each == axis) + 0.0 for each in range(3))
        return CityHit(distance, (x, y, z), wall)

    if (floor := floor_here()) >= 0 and _is_behind_parapet(city, floor, origin[1]):
        voxel[1] += 1
        floor = -1
    boundaries = [next_boundary(axis) for axis in range(3)]
    tried = {-1}
    while True:
        if floor < 0 < voxel[1] and (top := _top_floor_under(city, voxel)) not in tried and not is_cut(top):
            tried.add(top)
            if met := meet_roof(city, top, origin, direction):
                return CityHit(*met, -1) if met[0] <= reach else None  # nothing else is above that building
        if (distance := min(boundaries)) > reach:
            return None
        axis = boundaries.index(distance)
        before = voxel.copy()
        left_floor = floor
        voxel[axis] += 1 if direction[axis] > 0 else -1
        boundaries[axis] = next_boundary(axis)
        floor = floor_here()
        if voxel[1] < 0 or (floor != left_floor and axis == 1 and not is_cut(max(floor, left_floor))):
            return hit(-1)
        if floor != left_floor and axis != 1:
            along, up = ((origin[i] + direction[i] * distance) / size[i] % 1 for i in (2 - axis, 1))
            in_doorway = abs(along - 0.5) < DOOR_WIDTH / 2 and up < DOOR_HEIGHT
            side = _EXITS[axis, direction[axis] > 0]
            if (wall := _blocker(city, left_floor, before, side, in_doorway)) >= 0:
                return hit(wall)
            if (wall := _blocker(city, floor, voxel, Side((side + 2) % 4), in_doorway)) >= 0:
                return hit(wall)


def _is_behind_parapet(city: CityModel, floor: int, height: float) -> bool:
    """A flat roof's deck lies a little below the top of its storey."""
    deck = city.level.base_of(city.floors.storey.item(floor) + 1) - PARAPET_DROP_METRES
    return bool(height >= deck and city.is_top(floor) and not is_pitched(city, city.floors.building.item(floor)))


def _top_floor_under(city: CityModel, voxel: list[int]) -> int:
    """The one whose roof may be met from this voxel, or -1."""
    x, storey, y = voxel
    rows, columns = city.building_at.shape
    if not (0 <= x < columns and 0 <= y < rows) or (building := city.building_at.item(y, x)) < 0:
        return -1
    count = city.buildings.floor_count.item(building)
    rise = HIGHEST_RISE_METRES if is_pitched(city, building) else 0
    is_near = count <= storey <= city.level.storey_at(city.level.base_of(count) + rise)
    return city.floor_at(x, y, count - 1) if is_near else -1


def _blocker(city: CityModel, floor: int, voxel: list[int], side: Side, in_doorway: bool) -> int:
    if floor < 0:
        return -1
    wall = city.wall_at(floor, voxel[0], voxel[2], side)
    is_door = city.walls.opening.item(wall) == Opening.DOOR and city.walls.side.item(wall) == side
    is_solid = city.walls.health[wall] > 0 and not (is_door and in_doorway)
    return wall if is_solid or city.walls.boards[wall] else -1
