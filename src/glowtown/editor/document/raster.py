"""Draws strokes, rectangles and fills into a map's cells, in place. A cell is (x, y), and may lie off the map."""

import itertools
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from glowtown.core import checks
from glowtown.core.arrays import Bools, Bytes
from glowtown.core.limits import MAX_CELLS

Cell = tuple[int, int]
_FARTHEST = 4 * MAX_CELLS


def draw_stroke(cells: Bytes, path: Sequence[Cell], value: int, size: int) -> None:
    points = [*map(_cell, path)]
    for (x0, y0), (x1, y1) in itertools.pairwise(points[:1] + points):
        steps = max(abs(x1 - x0), abs(y1 - y0), 1)
        for step in range(steps + 1):
            x = x0 + (2 * (x1 - x0) * step + steps) // (2 * steps) - (size - 1) // 2
            y = y0 + (2 * (y1 - y0) * step + steps) // (2 * steps) - (size - 1) // 2
            cells[_span(y, y + size), _span(x, x + size)] = value


def draw_rectangle(cells: Bytes, corner: Cell, opposite: Cell, value: int) -> None:
    (left, right), (top, bottom) = map(sorted, zip(_cell(corner), _cell(opposite), strict=True))
    cells[_span(top, bottom + 1), _span(left, right + 1)] = value


def flood_fill(cells: Bytes, cell: Cell, value: int) -> None:
    x, y = _cell(cell)
    if 0 <= x < cells.shape[1] and 0 <= y < cells.shape[0]:
        for row, start, stop in _joined_runs(cells == cells[y, x], x, y):
            cells[row, start:stop] = value


def _cell(cell: Cell) -> Cell:
    x, y = (min(max(checks.whole(part, "cell"), -_FARTHEST), _FARTHEST) for part in cell)
    return x, y


def _span(start: int, stop: int) -> slice:
    return slice(max(start, 0), max(stop, 0))


def _joined_runs(alike: Bools, x: int, y: int) -> set[tuple[int, int, int]]:
    """Row, start and stop. The work is for each run of cells, and not for each cell."""
    edges: dict[int, list[int]] = {}

    def runs_over(row: int, start: int, stop: int) -> list[tuple[int, int, int]]:
        if row not in edges:
            edges[row] = np.flatnonzero(np.diff(alike[row], prepend=False, append=False)).tolist()
        first, last = bisect_right(edges[row], start) & ~1, bisect_right(edges[row], stop - 1)
        return [(row, edges[row][at], edges[row][at + 1]) for at in range(first, last, 2)]

    found = set(queue := runs_over(y, x, x + 1))
    for row, start, stop in queue:
        beside = [run for near in (row - 1, row + 1) if 0 <= near < len(alike) for run in runs_over(near, start, stop)]
        queue += [run for run in beside if run not in found]
        found.update(beside)
    return found
