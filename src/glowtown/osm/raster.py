"""Turns outlines and lines into cells. Points are (n, 2) arrays of x and y, and a cell's middle is at a half."""

from collections.abc import Sequence

import numpy as np

from glowtown.core.arrays import Bools, Floats, Ints, expand, row_runs

_PIECE_CELLS = 3
_CELLS_AT_ONCE = 1 << 19


def winding(rings: Sequence[Floats], width: int, height: int) -> Ints:
    """[y, x]: how many times the rings go round each cell's middle, anticlockwise on the map."""
    if not rings:
        return np.zeros((height, width), np.int32)
    starts = np.concatenate(rings)
    ends = np.concatenate([part for ring in rings for part in (ring[1:], ring[:1])])
    first, last = (np.ceil(points[:, 1] - 0.5).clip(0, height).astype(np.intp) for points in (starts, ends))
    edge, place = expand(np.abs(last - first))
    row = np.minimum(first, last)[edge] + place
    start, step = starts[edge], (ends - starts)[edge]
    x = start[:, 0] + (row + 0.5 - start[:, 1]) * step[:, 0] / step[:, 1]
    column = np.ceil(x - 0.5).clip(0, width).astype(np.intp)
    changes = np.bincount(row * (width + 1) + column, np.sign(step[:, 1]), height * (width + 1))
    return changes.reshape(height, width + 1)[:, :-1].cumsum(axis=1).astype(np.int32)


def fill(rings: Sequence[Floats], width: int, height: int) -> Bools:
    """A ring within a ring is a hole, whichever way each runs and whatever role it was given."""
    return np.asarray(winding(rings, width, height) & 1, bool)


def fill_within(rings: Sequence[Floats], width: int, height: int) -> tuple[tuple[slice, slice], Bools]:
    """As `fill`, but only for the window of the map that the rings reach."""
    points = np.concatenate(rings) if rings else np.zeros((1, 2))
    left, top = corner = np.floor(points.min(axis=0)).clip(0, (width, height)).astype(int)
    right, bottom = np.ceil(points.max(axis=0)).clip(0, (width, height)).astype(int)
    return np.s_[top:bottom, left:right], fill([ring - corner for ring in rings], right - left, bottom - top)


def stroke(lines: Sequence[tuple[Floats, float]], width: int, height: int) -> Bools:
    """Lines with round ends, each with its thickness in cells. A point that is NaN makes a gap."""
    mask = np.zeros((height, width), bool)
    for thickness in {thickness for _, thickness in lines}:
        starts = np.concatenate([points[:-1] for points, own in lines if own == thickness])
        ends = np.concatenate([points[1:] for points, own in lines if own == thickness])
        radius = thickness / 2
        is_near = (
            (np.maximum(starts, ends) > -radius) & (np.minimum(starts, ends) < np.add(radius, (width, height)))
        ).all(1)
        _stroke_segments(mask, starts[is_near], ends[is_near], radius)
    return mask


def _stroke_segments(mask: Bools, starts: Floats, ends: Floats, radius: float) -> None:
    """Each is cut into short pieces, so that one small square of cells serves for all."""
    height, width = mask.shape
    counts = (np.hypot(*(ends - starts).T) // _PIECE_CELLS).astype(np.intp) + 1
    segment, place = expand(counts)
    steps = ((ends - starts) / counts[:, None])[segment]
    middles = starts[segment] + steps * (place[:, None] + 0.5)
    reach = int(radius + _PIECE_CELLS / 2 + 1)
    is_near = ((middles > -reach) & (middles < (width + reach, height + reach))).all(axis=1)
    middles, steps = middles[is_near], steps[is_near]
    offsets = np.arange(-reach, reach + 1)
    at_once = _CELLS_AT_ONCE // len(offsets) ** 2
    for first in range(0, len(middles), at_once):
        middle_x, middle_y = middles[first : first + at_once].T[..., None, None]
        step_x, step_y = steps[first : first + at_once].T[..., None, None]
        x, y = np.broadcast_arrays(np.floor(middle_x) + offsets, np.floor(middle_y) + offsets[:, None])
        across, down = x + 0.5 - middle_x, y + 0.5 - middle_y
        along = ((across * step_x + down * step_y) / (step_x**2 + step_y**2 + 1e-12)).clip(-0.5, 0.5)
        is_hit = (across - along * step_x) ** 2 + (down - along * step_y) ** 2 < radius**2
        is_hit &= (x >= 0) & (x < width) & (y >= 0) & (y < height)
        mask[y[is_hit].astype(np.intp), x[is_hit].astype(np.intp)] = True


def regions(mask: Bools) -> Ints:
    """[y, x]: a number from 1 for each patch of cells that share sides, and 0 outside the mask."""
    row, start, stop = row_runs(mask)
    run_at = np.zeros(mask.shape, np.int32)
    run_at[mask] = np.arange(1, len(row) + 1).repeat(stop - start)
    touching = mask[1:] & mask[:-1]
    parent = list(range(len(row) + 1))

    def root(run: int) -> int:
        while parent[run] != run:
            parent[run] = parent[parent[run]]
            run = parent[run]
        return run

    y, x, _ = row_runs(touching)
    for above, below in zip(run_at[y, x].tolist(), run_at[y + 1, x].tolist(), strict=True):
        parent[root(above)] = root(below)
    return np.asarray(np.array([*map(root, range(len(parent)))], np.int32)[run_at])
