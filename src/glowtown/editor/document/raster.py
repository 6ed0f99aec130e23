"""Draws strokes, shapes and fills into a grid of cells, in place. A cell is (x, y), and may lie off the map."""

import itertools
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from glowtown.core import checks
from glowtown.core.arrays import Bools, Bytes, Floats, Ints
from glowtown.core.limits import MAX_CELLS

Cell = tuple[int, int]
_FARTHEST = 4 * MAX_CELLS
_ROUNDING_CELLS = 0.4  # with a full half, a brush of three would be a square
_CURVE_SAMPLES = 48


def draw_stroke(cells: Bytes, path: Sequence[Cell], value: int, size: int, is_round: bool = False) -> None:
    points = [*map(_cell, path)]
    draw_tip = draw_ellipse if is_round else draw_rectangle
    for (x0, y0), (x1, y1) in itertools.pairwise(points[:1] + points):
        steps = max(abs(x1 - x0), abs(y1 - y0), 1)
        for step in range(steps + 1):
            x = x0 + (2 * (x1 - x0) * step + steps) // (2 * steps) - (size - 1) // 2
            y = y0 + (2 * (y1 - y0) * step + steps) // (2 * steps) - (size - 1) // 2
            if -size < x < cells.shape[1] and -size < y < cells.shape[0]:
                draw_tip(cells, (x, y), (x + size - 1, y + size - 1), value)


def draw_ellipse(cells: Bytes, corner: Cell, opposite: Cell, value: int) -> None:
    """Filled. It touches all four sides of the rectangle that has both corners."""
    (left, right), (top, bottom) = map(sorted, zip(_cell(corner), _cell(opposite), strict=True))
    rows, columns = _span(top, bottom + 1), _span(left, right + 1)
    across = _from_middle(np.arange(cells.shape[1])[columns], left, right)
    down = _from_middle(np.arange(cells.shape[0])[rows], top, bottom)[:, None]
    cells[rows, columns][across * across + down * down <= 1] = value


def _from_middle(places: Ints, first: int, last: int) -> Floats:
    """In radii. The middle one or two count as 0, so that even a thin ellipse reaches its ends."""
    offsets = np.abs(places - (first + last) / 2)
    return np.where(offsets < 1, 0, offsets) / ((last - first) / 2 + _ROUNDING_CELLS)


def fitted_curve(trail: Sequence[Cell]) -> list[Cell]:
    """Along the cubic Bézier curve that joins a trail's ends, and best follows the rest of it."""
    points = np.array(trail, np.float64)
    lengths = np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1).cumsum()
    if not lengths[-1]:
        return list(trail[:1])
    # Taken at even steps, so that the hand's speed has no say.
    shares = np.linspace(0, 1, _CURVE_SAMPLES)
    samples = np.column_stack([np.interp(shares * lengths[-1], lengths, column) for column in points.T])
    weights = _bezier_weights(shares)
    ends = points[[0, -1]]
    handles = np.linalg.lstsq(weights[:, 1:3], samples - weights[:, ::3] @ ends, rcond=None)[0]
    steps = min(int(lengths[-1]) * 2 + 2, _FARTHEST)
    curve = _bezier_weights(np.linspace(0, 1, steps)) @ np.stack([ends[0], *handles, ends[1]])
    return [(x, y) for (x, y), _ in itertools.groupby(np.rint(curve).astype(int).tolist())]


def _bezier_weights(shares: Floats) -> Floats:
    rest = 1 - shares
    return np.column_stack([rest**3, 3 * rest**2 * shares, 3 * rest * shares**2, shares**3])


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
