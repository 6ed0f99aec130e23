"""Takes the steps out of painted outlines, by moving the corners of cells that lie on them.

An outline is a chain of straight runs. One that is a single cell long, between a left turn and a right turn, is a
riser: the mark of a slope or a curve. The smooth outline passes through the middles of the risers, and corners that
have no riser stay square. Since neighbouring cells share their corners, the ground has no gaps or overlaps.

Dressing stands by these outlines, so only arithmetic that is the same on every platform is used.
"""

from dataclasses import dataclass

import numpy as np

from glowtown.city.surface import Cover
from glowtown.core.arrays import Bools, Bytes, Floats, Ints, expand, transposed

REACH_CELLS = 18
"""How far from a change of paint an outline can move."""
_RAMP_CELLS = 9  # a lone riser is spread over this much, each way
_RELAXED_RUN_CELLS = 4
_RELAXATIONS = 5, 32  # for any short runs, and then for those near the diagonal, whose steps are much further apart
_ROUGH_RELAXATIONS = 1, 6
_BULGE = 0.7
_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Runs:
    """Straight edges between cells of different values. Points and steps are (n, 2), as (x, y).

    The greater value is on the left, as seen from above. Each is cut wherever it was asked to be.
    """

    start: Ints
    step: Ints
    cells: Ints
    inner: Bytes
    outer: Bytes
    """The lesser value, if the runs were cut where it changes."""

    @property
    def stop(self) -> Ints:
        return self.start + self.step * self.cells[:, None]


def find_runs(values: Bytes, cuts: tuple[Bools, Bools] | None = None) -> Runs:
    """Of values under 8. `cuts` marks the corners where runs along x, and along y, must end.

    With it, they also end where their outer value changes.
    """
    parts = []
    for axis, grid in enumerate((values, transposed(values))):
        before, after = grid[:-1], grid[1:]
        width = grid.shape[1] + 1
        code = np.zeros((len(before), width), np.uint8)
        packed = np.maximum(before, after) * np.uint8(2) + (before > after)
        if cuts:
            packed += np.minimum(before, after) * np.uint8(16)
        np.multiply(packed, before != after, out=code[:, :-1])
        flat = code.ravel()
        begins = np.ones(len(flat), bool)
        np.not_equal(flat[1:], flat[:-1], out=begins[1:])
        if cuts:
            begins |= (cuts[axis][1:-1] & (code > 0)).ravel()
        bounds = np.flatnonzero(begins)
        kept = np.flatnonzero(flat[bounds])
        first = bounds[kept]
        kind = flat[first]
        cells = bounds[kept + 1] - first
        is_forward = kind & 1 != axis
        start, step = np.zeros((2, len(first), 2), np.intp)
        start[:, 1 - axis] = first // width + 1
        start[:, axis] = first % width + cells * ~is_forward
        step[:, axis] = is_forward * 2 - 1
        parts.append((start, step, cells, kind >> 1 & 7, kind >> 4))
    return Runs(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def link(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Given a number for each end of some pieces, the piece before each and the one after it, or else itself."""
    itself = np.arange(len(starts))
    order = np.argsort(starts, kind="stable")
    known = np.append(starts[order], [-1, -1])
    at = known[:-2].searchsorted(stops)
    # Where two outlines touch, neither goes on.
    linked = np.flatnonzero((known[at] == stops) & (known[at + 1] != stops))
    previous, following = itself.copy(), itself
    following[linked] = order[at[linked]]
    previous[following[linked]] = linked
    return previous, following


@dataclass(frozen=True, eq=False)
class Outlines:
    shifts: Floats
    """[y, x, 2]: how far the top left corner of each cell has moved, in cells. It has a row and a column more."""
    moved: Ints
    """The flat indices of the corners that have. Some may be there twice."""

    def shift_at(self, corners: Ints) -> Floats:
        """Corners may have any shape that ends in 2."""
        flat = corners[..., 1] * self.shifts.shape[1] + corners[..., 0]
        return np.asarray(self.shifts.reshape(-1, 2).take(flat, axis=0))

    def kinks(self) -> tuple[Bools, Bools]:
        """[y, x] each: the corners at which the grid's lines along x, and along y, are no longer straight."""
        shifts = self.shifts.reshape(-1, 2)
        found = np.zeros((2, *self.shifts.shape[:2]), bool)
        for axis, stride in enumerate((1, self.shifts.shape[1])):
            at = np.concatenate([self.moved - stride, self.moved, self.moved + stride])
            before, here, after = (shifts.take(at + way * stride, axis=0, mode="clip") for way in (-1, 0, 1))
            bends = np.abs(before + after - 2 * here) > _TOLERANCE
            slants = np.abs(after[:, 1 - axis] - before[:, 1 - axis]) > _TOLERANCE
            found[axis].put(at[bends[:, 1 - axis] | (bends[:, axis] & slants)], True)
        return found[0], found[1]

    def around_moved(self, grid: Bytes | Bools) -> Bytes:
        """(4, n): the cells round each corner that has moved."""
        return _around(grid, self.moved)


def smooth_outlines(cover: Bytes, rough: bool = False) -> Outlines:
    """A `rough` kerb is within a fifth of a cell of its place, and depends on no cell that is `DRESSING_CELLS` away.

    A corner moves half a cell at most, but for a shore. That only moves outward, so that nobody stands on water.
    """
    height, width = cover.shape
    shifts = np.zeros((height + 1, width + 1, 2), np.float32)
    runs = find_runs(cover)
    corner = runs.start[:, 1] * (width + 1) + runs.start[:, 0]
    stride = runs.step[:, 1] * (width + 1) + runs.step[:, 0]
    previous, following = link(corner * 8 + runs.inner, (corner + stride * runs.cells) * 8 + runs.inner)
    is_riser = (runs.cells == 1) & (stride[previous] == stride[following]) & (stride[previous] != stride)
    risers = is_riser.astype(np.intp) + is_riser[previous]
    soft = np.flatnonzero(risers)
    if not len(soft):
        return Outlines(shifts, soft)

    before = previous[soft]
    toward_middles = runs.step[soft] * is_riser[soft, None] - runs.step[before] * is_riser[before, None]
    least, most = _limits(cover, corner[soft])
    is_shore = most != 0.5
    at_start = np.zeros((len(corner), 2), np.float32)
    at_start[soft] = (toward_middles / risers[soft, None] * np.where(is_shore, 1, 0.5)).clip(least, most)
    # Both ends of a riser stay where they are if either has a long run.
    longest = np.where(is_riser, np.maximum(runs.cells[previous], runs.cells[following]), runs.cells)
    is_short = np.maximum(longest[soft], longest[before]) <= _RELAXED_RUN_CELLS
    around = runs.cells[previous] + runs.cells + runs.cells[following]
    is_diagonal = is_short & (around[previous[before]] + around[following[soft]] <= 7)
    for chosen, times in zip((is_short, is_diagonal), _ROUGH_RELAXATIONS if rough else _RELAXATIONS, strict=True):
        if len(free := soft[chosen]):
            _relax(at_start, runs, (previous[free], free, following[free]), (least[chosen], most[chosen]), times)

    at_stop = at_start[following] * (following != np.arange(len(corner)))[:, None]
    bent = np.flatnonzero(risers + risers[following])
    run, along = expand(runs.cells[bent])
    run = bent[run]
    moved = corner[run] + stride[run] * along
    is_own = np.flatnonzero(_are_on_top(cover, moved, runs.inner[run]))
    run, along, moved = run[is_own], along[is_own], moved[is_own]
    # A run whose ends both fall away is the crown of a curve.
    is_crown = is_riser[previous] & is_riser[following] & (stride[previous] != stride[following])
    shift = _between(at_start[run], at_stop[run], is_crown[run], along, runs.cells[run]).clip(*_limits(cover, moved))
    has_moved = (shift[:, 0] != 0) | (shift[:, 1] != 0)
    shifts.reshape(-1, 2)[moved[has_moved]] = shift[has_moved]
    return Outlines(shifts, moved[has_moved])


def _relax(
    shifts: Floats, runs: Runs, corners: tuple[Ints, Ints, Ints], limits: tuple[Floats, Floats], times: int
) -> None:
    """Draws corners toward the line between their neighbours, which evens out slopes whose steps are unequal."""
    before, free, after = corners
    back, ahead = runs.cells[before, None], runs.cells[free, None]
    # Part of the way each time, or neighbours would only change places.
    rate = 0.75 / (back + ahead)
    from_before, from_after = ((length * rate).repeat(2, axis=1).astype(np.float32) for length in (ahead, back))
    to_line = ((runs.step[free] - runs.step[before]) * (back * ahead * rate)).astype(np.float32)
    shift = shifts[free]
    for _ in range(times):
        shift *= 0.25
        shift += to_line + shifts.take(before, axis=0) * from_before + shifts.take(after, axis=0) * from_after
        shifts[free] = shift = np.minimum(np.maximum(shift, limits[0]), limits[1])


def _between(first: Floats, last: Floats, is_crown: Bools, along: Ints, cells: Ints) -> Floats:
    """The shift of a corner that is so far `along` a run, from those of the run's ends."""
    ramp = np.minimum(cells, _RAMP_CELLS)
    near = np.maximum(1 - along / ramp, 0)
    far = np.maximum(1 - (cells - along) / ramp, 0)
    crown = 1 - 4 * _BULGE * near * far * (is_crown & (cells <= _RAMP_CELLS))
    return np.asarray(first * (near * crown)[:, None] + last * (far * crown)[:, None], np.float32)


def _are_on_top(cover: Bytes, corners: Ints, inner: Bytes) -> Bools:
    """A corner belongs to the outline of the greatest Cover that touches it, and to none at the edge of the map."""
    y, x = np.divmod(corners, cover.shape[1] + 1)
    inside = (x % cover.shape[1] > 0) & (y % cover.shape[0] > 0)
    return np.asarray(inside & (_around(cover, corners).max(axis=0) == inner))


def _limits(cover: Bytes, corners: Ints) -> tuple[Floats, Floats]:
    """(n, 2) each: the least and the greatest shift."""
    most = np.full((len(corners), 2), 0.5, np.float32)
    least = -most
    wet = (_around(cover, corners) == Cover.WATER.value).view(np.int8)
    shore = np.flatnonzero(wet.any(axis=0))
    if len(shore):
        north_west, north_east, south_west, south_east = wet[:, shore]
        east = north_east + south_east - north_west - south_west
        south = south_west + south_east - north_west - north_east
        out = np.sign(np.stack([east, south], axis=1))
        # A stream one cell wide would be closed, so its shores stay where they are.
        height, width = cover.shape
        y, x = np.divmod(corners[shore], width + 1)
        beyond = (y + out[:, 1]).clip(1, height - 1) * (width + 1) + (x + out[:, 0]).clip(1, width - 1)
        is_free = ((_around(cover, beyond) == Cover.WATER.value).sum(axis=0) >= 3)[:, None]
        least[shore], most[shore] = -1.0 * (is_free & (out <= 0)), is_free & (out >= 0)
    return least, most


def _around(grid: Bytes | Bools, corners: Ints) -> Bytes:
    """(4, n): the cells to the north-west, north-east, south-west and south-east of corners inside a grid."""
    width = grid.shape[1]
    south_east = corners - corners // (width + 1)
    cells = south_east - np.array([[width + 1], [width], [1], [0]])
    return np.asarray(grid.view(np.uint8).take(cells, mode="clip"))
