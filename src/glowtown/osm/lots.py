"""Fits rectangular lots to the outlines of real buildings.

Each cell has a gain, by how much of it an outline covers. A building takes the rectangle that gains most, again and
again. So small notches and bays are evened out, and a wing that is too thin is widened instead of lost.
"""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from glowtown.core.arrays import Bools, Floats, Ints, grown
from glowtown.level.legend import SIDE_LIMITS
from glowtown.osm.frame import main_direction, turned
from glowtown.osm.raster import fill, fill_within

Lot = tuple[int, int, int, int]
"""x, y, width, height"""

_SMALLEST = SIDE_LIMITS[0]
_LARGEST = 20
_SAMPLES = 3
"""Along a cell's side."""
_TILE_CELLS = 96
_MOST_SHIFT_CELLS = 2.6
"""How far the corner of a building may move as it is turned square to the map."""
_SHED_CELLS = 3.5
_LEAST_GAIN = 1.2
_SPILL_COST = 0.6
_ROAD_COST = 0.5
_NEIGHBOUR_COST = 1.0
_COURTYARD_COST = 30.0
_BLOCKED_COST = 1e5


def area_of(ring: Floats) -> float:
    x, y = (ring - ring[0]).T
    return float(abs(x[:-1] @ y[1:] - x[1:] @ y[:-1])) / 2


def fit_lots(outlines: Sequence[list[Floats]], roads: Bools, blocked: Bools) -> list[list[Lot]]:
    """The lots of each building, from its rings. None overlaps another, or a `blocked` cell. They shun `roads`."""
    height, width = roads.shape
    outlines = [*map(_squared, outlines)]
    areas = [max(map(area_of, rings)) for rings in outlines]
    # Small houses choose first, or their neighbours would squeeze them out. Sheds take what is left.
    order = sorted(range(len(outlines)), key=lambda index: (areas[index] < _SHED_CELLS, areas[index]))
    owner = np.full(roads.shape, -1, np.int32)
    for index in reversed(order):
        window, inside = fill_within(outlines[index], width, height)
        owner[window][inside] = index
    costs = roads * _ROAD_COST + blocked * _BLOCKED_COST
    lots: list[list[Lot]] = [[] for _ in outlines]
    for index in order:
        for left, top, right, bottom in _tiles(outlines[index], width, height):
            window = np.s_[top:bottom, left:right]
            cover, gains = _gains([ring - (left, top) for ring in outlines[index]], right - left, bottom - top)
            gains -= costs[window] + _NEIGHBOUR_COST * ((owner[window] >= 0) & (owner[window] != index) & (cover < 0.5))
            must_stand = not lots[index] and cover.sum() >= areas[index] / 2
            for x, y, across, down in _rectangles(gains, must_stand):
                costs[top + y : top + y + down, left + x : left + x + across] = _BLOCKED_COST
                lots[index] += _divided((left + x, top + y, across, down))
    return lots


def _squared(rings: list[Floats]) -> list[Floats]:
    """Turned square to the map if that moves it little. Otherwise a small house would be a flight of steps."""
    points = max(rings, key=area_of)
    steps = np.diff(points, axis=0)
    angle = main_direction(steps, np.hypot(*steps.T))
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    if abs(angle) * np.hypot(*(points - middle).T).max() > _MOST_SHIFT_CELLS:
        return rings
    return [turned(ring - middle, -angle) + middle for ring in rings]


def _tiles(rings: list[Floats], width: int, height: int) -> Iterator[tuple[int, int, int, int]]:
    """The part of the map round a building. A vast one is taken in pieces, since the search grows as a cube."""
    points = np.concatenate(rings)
    left, top = (np.floor(points.min(axis=0)) - 1).clip(0, (width, height)).astype(int).tolist()
    right, bottom = (np.ceil(points.max(axis=0)) + 1).clip(0, (width, height)).astype(int).tolist()
    if min(right - left, bottom - top) >= _SMALLEST:
        for (x, x_end), (y, y_end) in itertools.product(
            _spans(left, right, _TILE_CELLS), _spans(top, bottom, _TILE_CELLS)
        ):
            yield x, y, x_end, y_end


def _gains(rings: list[Floats], width: int, height: int) -> tuple[Floats, Floats]:
    """[y, x]: the share of each cell that is covered, and what a lot gains by it."""

    def cover_of(some: list[Floats]) -> Floats:
        fine = fill([ring * _SAMPLES for ring in some], width * _SAMPLES, height * _SAMPLES)
        return np.asarray(fine.reshape(height, _SAMPLES, width, _SAMPLES).sum(axis=(1, 3)) / _SAMPLES**2)

    cover = cover_of(rings)
    gains = (2 * cover - 1) * np.where(cover < 0.5, _SPILL_COST, 1)
    if len(rings) > 1:
        yards = cover_of([max(rings, key=area_of)]) - cover > 0.6
        # A large yard can spare its rim.
        middles = ~grown(~yards, 1)
        gains -= _COURTYARD_COST * (middles | (yards & ~grown(middles, 2)))
    return cover, gains


def _rectangles(gains: Floats, must_stand: bool) -> Iterator[Lot]:
    """With `must_stand`, the first is taken even at a loss."""
    least = -_COURTYARD_COST if must_stand else _LEAST_GAIN
    while gains.clip(0).sum() > least:
        gain, (x, y, width, height) = _best_rectangle(gains)
        if gain <= least:
            return
        yield x, y, width, height
        gains[y : y + height, x : x + width] = -_BLOCKED_COST
        least = _LEAST_GAIN


def _best_rectangle(gains: Floats) -> tuple[float, Lot]:
    """Kadane's search, for every pair of rows at once."""
    sums = np.zeros((gains.shape[0] + 1, gains.shape[1] + 1))
    sums[1:, 1:] = gains.cumsum(axis=0).cumsum(axis=1)
    tops, bottoms = _pairs_of_rows(len(sums))
    bands = sums[bottoms] - sums[tops]
    totals = bands[:, _SMALLEST:] - np.minimum.accumulate(bands[:, :-_SMALLEST], axis=1)
    band, last_left = divmod(int(totals.argmax()), totals.shape[1])
    left = int(bands[band, : last_left + 1].argmin())
    top = tops.item(band)
    return totals.item(band, last_left), (left, top, last_left + _SMALLEST - left, bottoms.item(band) - top)


@functools.cache
def _pairs_of_rows(count: int) -> tuple[Ints, Ints]:
    return np.triu_indices(count, _SMALLEST)


def _divided(lot: Lot) -> list[Lot]:
    x, y, width, height = lot
    spans = itertools.product(_spans(y, y + height, _LARGEST), _spans(x, x + width, _LARGEST))
    return [(left, top, right - left, bottom - top) for (top, bottom), (left, right) in spans]


def _spans(start: int, stop: int, longest: int) -> list[tuple[int, int]]:
    """As few as will do, of even lengths."""
    count = math.ceil((stop - start) / longest)
    return list(itertools.pairwise(start + (stop - start) * part // count for part in range(count + 1)))
