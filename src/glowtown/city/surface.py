"""What lies underfoot: paint with the marks lifted off, paving, squares, bridges, and where the player starts."""

from enum import IntEnum

import numpy as np

from glowtown.city.model import OUTWARD
from glowtown.core.arrays import Bools, Bytes, Ints, cells_of, expand, grown, row_runs, transposed
from glowtown.level.legend import FIRST_BUILDING, Paint

_WIDEST_MARK = 16
WIDEST_BRIDGE = 12
WIDEST_ROAD_CELLS = 8
PAVED_CELLS = 2
PANEL_CELLS = 4
"""The pattern of a square's paving repeats after this many."""
_RING_ROAD_CELLS = 3


class Cover(IntEnum):
    """What a cell is covered with. Where outlines meet, that of the later one runs on unbroken."""

    MEADOW = 0
    PAVING = 1
    LAWN = 2
    SQUARE = 3
    WATER = 4
    ASPHALT = 5


def find_cover(surface: Bytes, built: Bools) -> Bytes:
    """[y, x]: each cell's Cover."""
    road = surface == Paint.ROAD.value
    water = surface == Paint.WATER.value
    cover = grown(road | built, PAVED_CELLS).view(np.uint8)
    for cells, kind in (
        (surface == Paint.PARK.value, Cover.LAWN),
        (water, Cover.WATER),
        (joined_at_corners(road, water), Cover.ASPHALT),
    ):
        np.maximum(cover, cells * np.uint8(kind), out=cover)
    cover[find_squares(road)] = Cover.SQUARE
    return cover


def joined_at_corners(road: Bools, water: Bools) -> Bools:
    """A thin slanting line is a row of cells that touch only at their corners. This adds a cell at each such place."""
    differs = road[:, :-1] != road[:, 1:]
    y, x = cells_of(differs[:-1] & differs[1:] & (road[:-1, :-1] != road[1:, :-1]))
    upper = x + road[y, x]
    lower = x + road[y + 1, x]
    is_upper = ~water[y, upper]
    is_lower = ~is_upper & ~water[y + 1, lower]
    joined = road.copy()
    joined[y[is_upper], upper[is_upper]] = True
    joined[y[is_lower] + 1, lower[is_lower]] = True
    return joined


def find_squares(road: Bools) -> Bools:
    """The middle of whatever is too wide for a road. A ring road is left round it."""
    # Most maps have none, which every third cell is enough to show.
    sample = road[::3, ::3]
    sample = sample[:-2] & sample[1:-1] & sample[2:]
    if not (sample[:, :-2] & sample[:, 1:-1] & sample[:, 2:]).any():
        return np.zeros_like(road)
    reach = WIDEST_ROAD_CELLS // 2
    core = ~grown(np.pad(~road, 1, constant_values=True), reach)[1:-1, 1:-1]
    return grown(core, reach - _RING_ROAD_CELLS)


def lift_marks(paint: Bytes) -> Bytes:
    """The paint, with each start and spawn mark replaced by what it seems to have been painted on."""
    marked = (paint == Paint.START) | (paint == Paint.SPAWN)
    y, x = cells_of(marked)
    beyond = np.full((4, len(y)), Paint.GROUND, np.uint8)
    for side, (dx, dy) in enumerate(OUTWARD.tolist()):
        for step in range(_WIDEST_MARK, 0, -1):
            at = np.ravel_multi_index((y + dy * step, x + dx * step), paint.shape, "clip") if len(y) else y
            beyond[side] = np.where(marked.take(at), beyond[side], paint.take(at))
    west, south, east, north = beyond
    enclosed = (beyond == west).all(axis=0) & (west != Paint.WATER)
    in_line = np.where(west == east, west, np.where(north == south, north, Paint.WATER))
    under = np.select(
        [enclosed, (beyond == Paint.ROAD).sum(axis=0) >= 2, in_line == Paint.PARK],
        [west, np.uint8(Paint.ROAD), np.uint8(Paint.PARK)],
        np.uint8(Paint.GROUND),
    )
    lifted = paint.copy()
    lifted[y, x] = under
    return lifted


def find_bridges(surface: Bytes) -> Bools:
    """Road cells that have water on both sides of the road."""

    def along_rows(grid: Bytes) -> Bools:
        row, start, stop = row_runs(grid == Paint.ROAD)
        water = np.pad(grid == Paint.WATER, ((0, 0), (1, 1)))
        spans = water[row, start] & water[row, stop + 1] & (stop - start <= WIDEST_BRIDGE)
        run, offset = expand((stop - start)[spans])
        bridge = np.zeros(grid.shape, bool)
        bridge[row[spans][run], start[spans][run] + offset] = True
        return bridge

    return np.asarray(along_rows(surface) | transposed(along_rows(transposed(surface))))


def distance_to(targets: Bools) -> Ints:
    """A Manhattan distance transform, one axis at a time: how far each cell is from a target, or a large number."""
    distance = np.where(targets, np.int16(0), np.int16(20_000))
    for _ in range(2):
        steps = np.arange(distance.shape[1], dtype=np.int16)
        forward = np.minimum.accumulate(distance - steps, axis=1) + steps
        backward = np.minimum.accumulate((distance + steps)[:, ::-1], axis=1)[:, ::-1] - steps
        distance = transposed(np.minimum(forward, backward))
    return distance


def find_start(paint: Bytes, built: Bools) -> tuple[int, int]:
    """The start mark's cell, as (x, y). Without a mark, the road or else open ground nearest the middle."""
    y, x = cells_of(paint == Paint.START)
    if len(y):
        return _nearest(x, y, int(x.sum(dtype=np.int64)) // len(x), int(y.sum(dtype=np.int64)) // len(y))
    middle = paint.shape[1] // 2, paint.shape[0] // 2
    for candidates in (paint == Paint.ROAD, (paint != Paint.WATER) & ~built, paint >= FIRST_BUILDING):
        y, x = cells_of(candidates)
        if len(y):
            return _nearest(x, y, *middle)
    return middle


def _nearest(x: Ints, y: Ints, to_x: int, to_y: int) -> tuple[int, int]:
    best = np.argmin((x - to_x) ** 2 + (y - to_y) ** 2)
    return int(x[best]), int(y[best])
