"""The only code that changes a city: it lowers health, writes the collision grid and bumps revisions."""

import math

import numpy as np

from glowtown.city.collision import write_collision
from glowtown.city.model import CityModel
from glowtown.city.tables import FULL_HEALTH
from glowtown.core.arrays import Bytes, Ints, Vec3, expand

INTACT, GONE = 0, 4
"""The stages between these show ever worse cracks."""


def damage_stages(health: Ints, material: Bytes) -> Bytes:
    full = FULL_HEALTH[material]
    lost = full - health
    return np.where(health == 0, GONE, (3 * lost + full - 1) // full).astype(np.uint8)


def blast(city: CityModel, centre: Vec3, radius: float, damage: float) -> int:
    """Hurt the pieces within `radius`: fully at the centre, fading to nothing. Returns how many fell."""
    walls = _walls_near(city, centre, radius)
    offset = city.wall_positions(walls) - centre
    offset *= offset
    distance = np.sqrt(offset[:, 0] + offset[:, 1] + offset[:, 2])
    hit = distance < radius
    return damage_walls(city, walls[hit], np.ceil(damage * (1 - distance[hit] / radius)))


def damage_walls(city: CityModel, walls: Ints, amounts: np.ndarray) -> int:
    """Take whole points of health from distinct pieces. Returns how many fell."""
    health, material = city.walls.health[walls], city.walls.material[walls]
    left = np.maximum(health - amounts, 0).astype(np.int16)
    city.walls.health[walls] = left
    changed = damage_stages(left, material) != damage_stages(health, material)
    if changed.any():
        city.floors.revision[city.walls.floor[walls[changed]]] += 1
        city.revision += 1
    fallen = walls[changed & (left == 0)]
    write_collision(city, fallen[city.floors.storey[city.walls.floor[fallen]] == 0])
    city.walls_destroyed += len(fallen)
    return len(fallen)


def _walls_near(city: CityModel, centre: Vec3, radius: float) -> Ints:
    """Every piece of the floors that the sphere may touch. The cost doesn't depend on the map's size."""

    def span(middle: float, metres: float, limit: int) -> tuple[int, int]:
        low, high = (min(max(edge / metres, -1), limit) for edge in (middle - radius, middle + radius))
        return max(math.floor(low), 0), math.floor(high) + 1

    height, width = city.building_at.shape
    cell = city.level.cell_metres
    window = city.building_at[slice(*span(centre[2], cell, height)), slice(*span(centre[0], cell, width))]
    # Each building counts once: at its first cell in the window, which has no part of it above or to the left.
    first = window >= 0
    first[1:] &= window[1:] != window[:-1]
    first[:, 1:] &= window[:, 1:] != window[:, :-1]
    buildings = window[first]
    lowest, above = span(centre[1], city.level.floor_metres, 10_000)
    building, storey = expand(np.maximum(np.minimum(city.buildings.floor_count[buildings], above) - lowest, 0))
    floors = city.buildings.first_floor[buildings][building] + lowest + storey
    floor, place = expand(city.floors.wall_count[floors])
    walls: Ints = city.floors.first_wall[floors][floor] + place
    return walls
