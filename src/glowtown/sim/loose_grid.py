"""A hierarchical loose grid: finds the balls that are near a point or a ray, without looking at the rest.

Each ball is filed in one square of the ground, by its centre, so a move is at most one change of square. Larger balls
go in coarser levels, and a ray allows for the largest that a level has held. Answers may include balls that are too
far off, and come in no order.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from glowtown.core.arrays import Float3, Floats, Ints

_LEVELS = 16
_SIDES = [8.0 * 4**level for level in range(_LEVELS)]
"""Of a square, in metres."""
_RADII = [side / 4 for side in _SIDES[:-1]]
"""The largest that each level takes. The last takes all the rest."""
_FURTHEST = 2e9
"""No query tells apart the places beyond this, which keeps a key within 64 bits."""
_STRIDE = 1 << 30
_UNFILED = np.iinfo(np.int64).max
_ROUNDING_METRES = 1e-3
_STRETCH_BALLS = 12
"""How many balls a ray gathers before it tries them. They are few, since the ray may stop at any."""


class LooseGrid:
    """Balls are known by their rows."""

    def __init__(self) -> None:
        self.levels: dict[int, Level] = {}
        self._keys: Ints = np.zeros(0, np.int64)
        """By row: its square, times `_LEVELS`, plus its level."""

    def grow(self, added: int) -> None:
        self._keys = np.pad(self._keys, (0, added), constant_values=_UNFILED)

    def place(self, row: int, x: float, y: float, z: float, radius: float) -> None:
        number = bisect_left(_RADII, radius)
        side = _SIDES[number]
        if not abs(x) + abs(y) + abs(z) < _FURTHEST:
            x, y, z = (min(_FURTHEST, max(-_FURTHEST, each)) for each in (x, y, z))
        key = (math.floor(z / side) * _STRIDE + math.floor(x / side)) * _LEVELS + number
        if key != (old := self._keys.item(row)):
            self._keys[row] = key
            self._refile(row, old, key)
        self.levels[number].cover(x, y, z, radius)

    def place_all(self, rows: Ints, centres: Floats, radii: Floats) -> None:
        """`centres` is (3, n). Only those that change square cost any Python."""
        numbers = np.searchsorted(_RADII, radii) if not radii.max() <= _RADII[0] else np.zeros(1, np.intp)
        centres = np.fmin(np.fmax(centres, -_FURTHEST, order="C"), _FURTHEST)
        x, z = np.floor(centres[::2] / np.take(_SIDES, numbers)).astype(np.int64)
        keys = (z * _STRIDE + x) * _LEVELS + numbers
        old = self._keys.take(rows)
        self._keys[rows] = keys
        changed = (keys != old).nonzero()[0]
        for move in zip(*(column.take(changed).tolist() for column in (rows, old, keys)), strict=True):
            self._refile(*move)
        for number in np.bincount(numbers).nonzero()[0].tolist():
            own = numbers == number if len(numbers) > 1 else slice(None)
            for x, y, z in centres[:, own].min(axis=1).tolist(), centres[:, own].max(axis=1).tolist():
                self.levels[number].cover(x, y, z, radii[own].max().item())

    def remove(self, row: int) -> None:
        self._refile(row, self._keys.item(row), _UNFILED)
        self._keys[row] = _UNFILED

    def near(self, x: float, z: float, radius: float) -> list[int]:
        """It includes all whose centres are within the radius."""
        rows: list[int] = []
        for level in self.levels.values():
            for square in level.round(x, z, radius + _ROUNDING_METRES):
                rows += square
        return rows

    def _refile(self, row: int, old: int, new: int) -> None:
        if new != _UNFILED:
            square, number = divmod(new, _LEVELS)
            if number not in self.levels:
                self.levels[number] = Level(_SIDES[number])
            self.levels[number].squares.setdefault(square, set()).add(row)
        if old != _UNFILED:
            square, number = divmod(old, _LEVELS)
            squares = self.levels[number].squares
            squares[square].remove(row)
            if not squares[square]:
                del squares[square]
            if not squares:
                del self.levels[number]


class Level:
    """The squares of one size that hold anything."""

    def __init__(self, side: float) -> None:
        self._side = side
        self.squares: dict[int, set[int]] = {}
        self._radius = 0.0
        self._low = [math.inf] * 3
        self._high = [-math.inf] * 3
        """The corners of a box round every centre that it has held."""

    def cover(self, x: float, y: float, z: float, radius: float) -> None:
        low, high = self._low, self._high
        if not (low[0] <= x <= high[0] and low[1] <= y <= high[1] and low[2] <= z <= high[2]):
            self._low = [*map(min, low, (x, y, z))]
            self._high = [*map(max, high, (x, y, z))]
        if not radius <= self._radius:
            self._radius = min(_FURTHEST, radius)

    def round(self, x: float, z: float, radius: float) -> list[set[int]]:
        """The squares that a circle may touch."""
        side = self._side
        squares = self.squares
        if 2 * radius / side + 1 > math.sqrt(len(squares)):
            return [*squares.values()]
        columns = range(math.floor((x - radius) / side), math.floor((x + radius) / side) + 1)
        lines = range(math.floor((z - radius) / side), math.floor((z + radius) / side) + 1)
        return [found for line in lines for column in columns if (found := squares.get(line * _STRIDE + column))]

    def along(self, origin: Float3, direction: Float3, reach: float) -> Iterator[tuple[list[int], float]]:
        """The balls that a ray may meet, a stretch at a time, each with how far it goes before it can meet any other.

        The ray crosses strips of squares, which lie across whichever of x and z it follows more.
        """
        margin = self._radius + _ROUNDING_METRES
        start, stop = self._span(origin, direction, reach, margin)
        if start > stop:
            return
        side = self._side
        squares = self.squares
        major, minor = (0, 2) if abs(direction[0]) >= abs(direction[2]) else (2, 0)
        pace = direction[major] or 1e-30
        sign = 1 if pace > 0 else -1
        first = math.floor((origin[major] + pace * start - sign * margin) / side)
        last = math.floor((origin[major] + pace * stop + sign * margin) / side)
        if abs(last - first) >= len(squares):
            yield [row for square in squares.values() for row in square], math.inf
            return

        # In squares: the least and the most across the ray at which a centre in strip 0 may be.
        slope = direction[minor] / pace
        middle = (origin[minor] + (side / 2 - origin[major]) * slope) / side
        half = abs(slope) / 2 + margin * (1 + abs(slope)) / side
        least, most = middle - half, middle + half
        strip_stride, place_stride = (1, _STRIDE) if major == 0 else (_STRIDE, 1)
        rows: list[int] = []
        for strip in range(first, last + sign, sign):
            shift = strip * slope
            place = math.floor(least + shift)
            while place <= most + shift:
                if found := squares.get(strip * strip_stride + place * place_stride):
                    rows += found
                place += 1
            if len(rows) >= _STRETCH_BALLS:
                yield rows, ((strip + (sign > 0)) * side - sign * margin - origin[major]) / pace
                rows = []
        if rows:
            yield rows, math.inf

    def _span(self, origin: Float3, direction: Float3, reach: float, margin: float) -> tuple[float, float]:
        """The part of a ray that is near the box round the centres."""
        start, stop = 0.0, reach
        for at, pace, low, high in zip(origin, direction, self._low, self._high, strict=True):
            enters, leaves = (low - margin - at) / (pace or 1e-30), (high + margin - at) / (pace or 1e-30)
            if pace < 0:
                enters, leaves = leaves, enters
            if enters > start:
                start = enters
            if leaves < stop:
                stop = leaves
        return start, stop
