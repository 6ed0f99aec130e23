"""What fallen floors leave: a heap on the lot, and stumps of wall. `geometry.ruins` draws both.

They follow from the seed and from which floors have fallen, so nothing of them is stored but the stumps' damage.
"""

from typing import NamedTuple

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.dressing.things import Kind, keys_of, make_things
from glowtown.city.model import ALONG, OUTWARD, SIDE_START, WALL_METRES, CityModel, FloorState
from glowtown.core.arrays import Bools, Float3, Floats, Ints, expand
from glowtown.core.variety import fraction
from glowtown.world.crowd import STEP_METRES
from glowtown.world.heaps import HEAP_STEP_METRES, HIGHEST_HEAP_METRES, heap_heights

STUMP_HEALTH = 50
_STUMPS_PER_CELL = 2
_TALLEST_STOREYS = 1.9
_BULK = 0.15
"""The share of a floor's height that it adds to the top of the heap."""
_LEAST_HEAP_METRES = 0.6
_STEEPEST = 0.58


class Stumps(NamedTuple):
    """Short lengths of wall, all the way round each floor that has them. Only the solid ones are there."""

    owner: Ints
    """An index into the floors that were asked about."""
    side: Ints
    ends: Floats
    """(n, 2, 2): the x and z of the left and the right end of its outer face."""
    base: Floats
    heights: Floats
    """(n, 3): above its base, at its left end, its middle and its right end."""
    keys: Ints
    """As those of dressing are."""

    @property
    def are_solid(self) -> Bools:
        return np.asarray(self._level > STEP_METRES)

    @property
    def boxes(self) -> Floats:
        """(n, 6)"""
        inner = self.ends - OUTWARD[self.side, None] * WALL_METRES
        low, high = np.minimum(self.ends, inner).min(axis=1), np.maximum(self.ends, inner).max(axis=1)
        return np.stack([low[:, 0], self.base, low[:, 1], high[:, 0], self.base + self._level, high[:, 1]], axis=1)

    @property
    def _level(self) -> Floats:
        return np.asarray((self.heights[:, 0] + 2 * self.heights[:, 1] + self.heights[:, 2]) / 4)


def have_stumps(city: CityModel, floors: Ints) -> Bools:
    """A fallen floor has them if it lies on the ground, or on a floor that stands."""
    state = city.floors.state
    is_held = (city.floors.storey[floors] == 0) | (state[floors - 1] == FloorState.STANDING)
    return np.asarray((state[floors] == FloorState.FALLEN) & is_held)


def floors_with_stumps(city: CityModel, area: Area) -> Ints:
    fallen = np.flatnonzero(city.floors.state == FloorState.FALLEN)
    floors = fallen[have_stumps(city, fallen)]
    x, y = city.floors.x[floors], city.floors.y[floors]
    meets = (x < area.x + area.width) & (x + city.floors.width[floors] > area.x)
    return np.asarray(floors[meets & (y < area.y + area.height) & (y + city.floors.height[floors] > area.y)])


def stumps_of(city: CityModel, floors: Ints) -> Stumps:
    """They stand tallest at the corners, and at one place along a long side. A wrecked one has no height."""
    table = city.floors
    cell = city.level.cell_metres
    size = np.stack([table.width[floors], table.height[floors]], axis=1).astype(np.intp)
    counts = size[:, [1, 0, 1, 0]].ravel() * _STUMPS_PER_CELL
    wall, place = expand(counts)
    owner, side = np.divmod(wall, 4)
    floor = floors[owner]
    seeds = [column[floor, None] for column in (table.x, table.y, table.storey)]

    def chances(purpose: str, index: Ints, count: int) -> Floats:
        return fraction(purpose, city.level.seed, *seeds, index[:, None], np.arange(count)).astype(np.float64)

    width = cell / _STUMPS_PER_CELL
    length = counts[wall, None] * width
    along = (place[:, None] + np.array([0, 0.5, 1])) * width

    # A taller building leaves taller stumps, unless they are upstairs.
    storeys = np.minimum(0.7 + 0.15 * city.buildings.floor_count[table.building[floor, None]], _TALLEST_STOREYS)
    storeys = np.where(table.storey[floor, None] > 0, 0.85, storeys)

    def peak(middle: Floats | float, chance: Floats) -> Floats:
        reach = np.minimum(3 + 4 * chance[:, :1], 0.32 * length)
        tallest = (0.35 + 0.65 * chance[:, 1:2]) * storeys * city.level.floor_metres
        return np.asarray(tallest * np.minimum(1.45 * (1 - np.abs(along - middle) / reach), 1))

    corners = np.maximum(peak(0, chances("corner", side, 2)), peak(length, chances("corner", (side + 1) % 4, 2)))
    chance = chances("pier", side, 3)
    pier = peak(length * (0.42 + 0.16 * chance[:, 2:]), chance * (0.1, 0.6, 0)) * (length > 17) * (chance[:, :1] < 0.7)
    ragged = chances("ragged", place * 4 + side, 3)
    outline = np.maximum(np.maximum(corners, pier), 0)
    # Each is levelled toward its middle, since masonry breaks in steps.
    heights = (0.7 * outline[:, 1:2] + 0.3 * outline) * (0.76 + 0.34 * ragged)

    start = (np.stack([table.x[floor], table.y[floor]], axis=1) + SIDE_START[side] * size[owner]) * float(cell)
    ends = start[:, None] + ALONG[side, None] * along[:, ::2, None]
    base = city.level.base_of(table.storey[floor]).astype(np.float64)
    # A metre up, where no piece of furniture has had the same key.
    middle = (ends[:, 0] + ends[:, 1]) / 2 - OUTWARD[side] * WALL_METRES
    keys = keys_of(make_things(Kind.WRECK, middle, base + 1))
    wrecks = [key for key, lost in city.dressing_damage.copy().items() if lost >= STUMP_HEALTH]
    is_wrecked = np.isin(keys, np.array(wrecks, np.int64))
    return Stumps(owner, side, ends, base, heights * ~is_wrecked[:, None], keys)


def write_heap(city: CityModel, building: int) -> None:
    """It grows with each floor that lands, until its sides are as steep as rubble will lie."""
    floors = city.floors_of(building)
    lot = city.floors.area(floors[0])
    fallen = np.count_nonzero(city.floors.state[floors.start : floors.stop] == FloorState.FALLEN)
    row, column = np.mgrid[: lot.height, : lot.width]
    chance = fraction("heap", city.level.seed, lot.x + column, lot.y + row).astype(np.float64)
    across, down = column / lot.width, row / lot.height
    dome = 4 * np.sqrt(across * (1 - across) * down * (1 - down))
    inward = np.minimum(np.minimum(row, lot.height - row), np.minimum(column, lot.width - column))
    bulk = min(_LEAST_HEAP_METRES + _BULK * fallen * city.level.floor_metres, HIGHEST_HEAP_METRES)
    metres = np.minimum(bulk * dome * np.sqrt(dome), _STEEPEST * city.level.cell_metres * inward)
    metres -= chance * np.minimum(metres / 2.5, 0.24 * city.level.cell_metres)
    city.rubble[lot.window] = 1 + metres / HEAP_STEP_METRES


def heap_height(city: CityModel, x: float, z: float) -> float:
    """It is 0 where there is no rubble."""
    if not ((cell := city.cell_under(x, z)) and city.rubble.item(cell)):
        return 0.0
    return float(heap_heights(city.rubble, city.level.cell_metres, np.float64(x), np.float64(z)))


def heap_mesh(city: CityModel, ground_floor: int) -> tuple[Floats, Ints]:
    """The (n, 3) points and the (m, 3) triangles of the heap where a ground floor has fallen."""

    def make() -> tuple[Floats, Ints]:
        lot = city.floors.area(ground_floor)
        steps = np.pad(city.rubble[lot.window] - 1, (0, 1))
        row, column = np.mgrid[: lot.height + 1, : lot.width + 1]
        cell = city.level.cell_metres
        points = np.stack([(lot.x + column) * cell, steps * HEAP_STEP_METRES, (lot.y + row) * cell], axis=-1)
        stride = lot.width + 1
        first = (row * stride + column)[:-1, :-1].reshape(-1, 1)
        triangles = first + np.array([0, stride, stride + 1, 0, stride + 1, 1])
        return points.reshape(-1, 3), triangles.reshape(-1, 3)

    return city.cached(("heap", ground_floor), city.floors.revision.item(ground_floor), make)


def meet_heap(city: CityModel, ground_floor: int, origin: Float3, direction: Float3) -> tuple[float, Float3] | None:
    """The distance and the normal at which a ray first meets a heap from above. This is Möller and Trumbore's test."""
    points, triangles = heap_mesh(city, ground_floor)
    a, b, c = points[triangles.T]
    normals = np.cross(b - a, c - a)
    facing = -_dot(normals, np.array([direction]))
    offset = origin - a
    across = np.cross(offset, direction)
    u, v, distance = _dot(c - a, across), -_dot(b - a, across), _dot(offset, normals)
    slack = 1e-9 * facing
    hits = np.flatnonzero((facing > 0) & (distance >= 0) & (u >= -slack) & (v >= -slack) & (u + v <= facing + slack))
    if not len(hits):
        return None
    first = hits[(distance[hits] / facing[hits]).argmin(), None]
    x, y, z = (normals[first] / np.sqrt(_dot(normals[first], normals[first])))[0].tolist()
    return (distance[first] / facing[first]).item(), (x + 0.0, y, z + 0.0)


def _dot(first: Floats, second: Floats) -> Floats:
    products = first * second
    return np.asarray(products[:, 0] + products[:, 1] + products[:, 2])
