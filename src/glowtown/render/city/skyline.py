"""Occlusion culling for a camera in the street, by an occlusion horizon.

The ground round the eye is cut into sectors and rings. Each holds the steepest slope up to the top of a building that
is nearer, and a box that stays below that slope in every sector that it spans is hidden.

Buildings are shrunk by `SLACK_METRES` first, so whatever they then hide stays hidden from any eye within that distance
(Wonka, Wimmer and Schmalstieg, "Visibility preprocessing with occluder fusion for urban walkthroughs", 2000).
"""

import math

import numpy as np

from glowtown.city.model import FULL_HEALTH, CityModel, FloorState, Opening
from glowtown.core.arrays import Bools, Float3, Floats, Ints, expand

SLACK_METRES = 1.0
_REACH_CELLS = 40
_SECTORS = 256
_RINGS = 10
_INNERMOST_METRES = 6.0
_EDGES = (np.arange(_SECTORS + 1) * math.tau / _SECTORS + 1e-5).astype(np.float32)  # none lies along an axis
_ACROSS = 1 / np.cos(_EDGES), 1 / np.sin(_EDGES)
_CORNERS = np.array([(-1, -1, 1, 1), (-1, 1, -1, 1)], np.float32)[..., None]
_OPEN = -1.0


class Skyline:
    def __init__(self, city: CityModel, eye: Float3, open_buildings: frozenset[int]) -> None:
        """`open_buildings` are drawn in some way that can be seen through."""
        self.eye = eye
        low, high, rise = _blocks(city, _solid_floors(city, eye, open_buildings), eye)
        self._deepest = float(np.hypot(*(high - low)).max(initial=0)) + 4 * SLACK_METRES
        ends = [(low[axis, :, None] * _ACROSS[axis], high[axis, :, None] * _ACROSS[axis]) for axis in (0, 1)]
        entry = np.maximum(np.minimum(*ends[0]), np.minimum(*ends[1]))
        hits = (entry > 0) & (entry < np.minimum(np.maximum(*ends[0]), np.maximum(*ends[1])))
        block, sector = np.nonzero(hits[:, :-1] & hits[:, 1:])
        metres = np.maximum(entry[block, sector], entry[block, sector + 1])
        slopes = np.full((_RINGS + 2, _SECTORS), _OPEN, np.float32)
        np.maximum.at(slopes, (np.minimum(_ring_of(metres) + 1, _RINGS + 1), sector), rise[block] / metres)
        # Level n holds the lowest slope in the 2^n sectors from each one on, so any span takes two look-ups.
        levels = [np.maximum.accumulate(slopes)]
        while 1 << len(levels) <= _SECTORS:
            levels.append(np.minimum(levels[-1], np.roll(levels[-1], -(1 << len(levels) - 1), axis=1)))
        self._lowest = np.stack(levels)

    def hides(self, middle: Floats, half: Floats, indoors: Bools) -> Bools:
        """Of (3, n) boxes. A room may show through the door of the very building that stands in front of it."""
        x, y, z = middle - np.array(self.eye, np.float32)[:, None]
        nearest = np.hypot(np.maximum(np.abs(x) - half[0], 0), np.maximum(np.abs(z) - half[2], 0))
        corner_x, corner_z = x + half[0] * _CORNERS[0], z + half[2] * _CORNERS[1]
        turns = np.arctan2(x * corner_z - z * corner_x, x * corner_x + z * corner_z)
        bearing = np.arctan2(z, x)
        sides = bearing + turns.min(axis=0), bearing + turns.max(axis=0)
        first, last = (np.floor(radians * (_SECTORS / math.tau)).astype(np.intp) for radians in sides)
        level = np.log2(last - first + 1).astype(np.intp).clip(max=len(self._lowest) - 1)
        ring = np.minimum(_ring_of(nearest - self._deepest * indoors), _RINGS)
        starts = first % _SECTORS, (last + 1 - (1 << level)) % _SECTORS
        lowest = np.minimum(self._lowest[level, ring, starts[0]], self._lowest[level, ring, starts[1]])
        return np.asarray(np.maximum(y + half[1], 0) < lowest * nearest)


def _ring_of(metres: Floats) -> Ints:
    return np.asarray(2 * np.log2(np.maximum(metres / _INNERMOST_METRES, 1)), np.intp)


def _solid_floors(city: CityModel, eye: Float3, open_buildings: frozenset[int]) -> Ints:
    """Those of the buildings nearby that stand whole, with no hole or broken window and at most one door."""
    rows, columns = (int(eye[axis] // city.level.cell_metres) for axis in (2, 0))
    window = tuple(np.s_[max(at - _REACH_CELLS, 0) : max(at + _REACH_CELLS, 0) : 2] for at in (rows, columns))
    buildings = np.array(sorted(set(city.building_at[window].ravel().tolist()) - {-1} - open_buildings), np.intp)
    owner, storey = expand(city.buildings.floor_count[buildings])
    floors = city.buildings.first_floor[buildings][owner] + storey
    row, place = expand(city.floors.wall_count[floors])
    walls = city.floors.first_wall[floors][row] + place
    gaps = (city.walls.opening[walls] == Opening.DOOR) + 2 * (
        city.walls.health[walls] < FULL_HEALTH[city.walls.material[walls]]
    )
    fallen = city.floors.state[floors] != FloorState.STANDING
    flaws = np.bincount(owner[row], gaps, len(buildings)) + np.bincount(owner, 2 * fallen, len(buildings))
    return np.asarray(floors[flaws[owner] < 2])


def _blocks(city: CityModel, floors: Ints, eye: Float3) -> tuple[Floats, Floats, Floats]:
    """For each stack of like floors that rises above the eye: its (2, n) corners and its top, all from the eye."""
    table = city.floors
    cell = city.level.cell_metres
    tops = table.stacks(floors)[1]
    low = np.stack([table.x[tops] * cell - eye[0], table.y[tops] * cell - eye[2]]) + SLACK_METRES
    high = low + np.stack([table.width[tops], table.height[tops]]) * cell - 2 * SLACK_METRES
    rise = city.level.base_of(table.storey[tops] + 1) - eye[1] - SLACK_METRES
    useful = (rise > 0) & (high > low).all(axis=0)
    return low[:, useful].astype(np.float32), high[:, useful].astype(np.float32), rise[useful].astype(np.float32)
