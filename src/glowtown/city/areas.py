"""Rectangles of the map, in cells."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple


class Area(NamedTuple):
    """It may reach beyond the map."""

    x: int
    y: int
    width: int
    height: int

    @staticmethod
    def under(left: float, back: float, right: float, front: float, cell_metres: float) -> "Area":
        """The cells that a rectangle in metres touches."""
        x, y = math.floor(left / cell_metres), math.floor(back / cell_metres)
        return Area(x, y, math.floor(right / cell_metres) + 1 - x, math.floor(front / cell_metres) + 1 - y)

    @property
    def window(self) -> tuple[slice, slice]:
        """Its part of a [y, x] grid."""
        rows = slice(max(self.y, 0), max(self.y + self.height, 0))
        return rows, slice(max(self.x, 0), max(self.x + self.width, 0))

    def holds(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height

    def meets(self, other: "Area") -> bool:
        return -other.width < other.x - self.x < self.width and -other.height < other.y - self.y < self.height

    def grown(self, cells: int) -> "Area":
        return Area(self.x - cells, self.y - cells, self.width + 2 * cells, self.height + 2 * cells)

    def moved(self, across: int, down: int) -> "Area":
        return Area(self.x + across, self.y + down, self.width, self.height)

    def joined(self, other: "Area") -> "Area":
        x, y = min(self.x, other.x), min(self.y, other.y)
        right, bottom = (
            max(self.x + self.width, other.x + other.width),
            max(self.y + self.height, other.y + other.height),
        )
        return Area(x, y, right - x, bottom - y)

    def on_map(self, shape: tuple[int, ...]) -> "Area":
        """The part within a [y, x] grid, which may have no cells."""
        x, y = min(max(self.x, 0), shape[1]), min(max(self.y, 0), shape[0])
        right, bottom = min(self.x + self.width, shape[1]), min(self.y + self.height, shape[0])
        return Area(x, y, max(right - x, 0), max(bottom - y, 0))

    def in_metres(self, cell_metres: float) -> tuple[float, float, float, float]:
        """Least x, least z, greatest x and greatest z."""
        x, y, width, height = self
        return x * cell_metres, y * cell_metres, (x + width) * cell_metres, (y + height) * cell_metres

    def squares(self, side: int) -> Iterator["Area"]:
        """Those of a grid of squares that it touches."""
        if self.width > 0 and self.height > 0:
            rows = range(self.y // side * side, self.y + self.height, side)
            columns = range(self.x // side * side, self.x + self.width, side)
            yield from (Area(x, y, side, side) for y, x in itertools.product(rows, columns))
