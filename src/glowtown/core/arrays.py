"""Array types, and the few idioms that replace Python loops over rows."""

import itertools
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]
Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Float3: TypeAlias = tuple[float, float, float]

_STRIP_ROWS = 16


def float3(row: Floats) -> Float3:
    x, y, z = row.tolist()
    return x, y, z


def starts_of(counts: Ints) -> Ints:
    """Where each group begins when groups of these sizes lie end to end."""
    counts = counts.astype(np.intp, copy=False)
    starts: Ints = np.add.accumulate(counts) - counts
    return starts


def expand(counts: Ints) -> tuple[Ints, Ints]:
    """For groups of these sizes, every member's group and its place in it: [2, 1] gives [0, 0, 1], [0, 1, 0]."""
    group = np.arange(len(counts)).repeat(counts.astype(np.intp, copy=False))
    place = np.arange(len(group))
    place -= starts_of(counts).take(group)
    return group, place


def split(rows: NDArray[Any], counts: list[int]) -> list[NDArray[Any]]:
    """Views of groups of these sizes."""
    return [rows[end - count : end] for count, end in zip(counts, itertools.accumulate(counts), strict=True)]


def runs(begins: Bools) -> tuple[Ints, Ints]:
    """The first and last index of each run, given which elements begin one. The first element must."""
    first = np.flatnonzero(begins)
    last = np.empty_like(first)
    last[:-1] = first[1:] - 1
    last[-1:] = len(begins) - 1
    return first, last


def differs_from_previous(*columns: NDArray[Any]) -> Bools:
    """True for the first row, and for each row that differs from the one before in any column."""
    differs = np.zeros(len(columns[0]), bool)
    differs[:1] = True
    for column in columns:
        differs[1:] |= column[1:] != column[:-1]
    return differs


def cells_of(mask: Bools) -> tuple[Ints, Ints]:
    """The rows and columns of a grid's True cells, as `np.nonzero` gives them but far sooner."""
    return np.divmod(np.flatnonzero(mask), max(mask.shape[1], 1))


def grown(mask: Bools, cells: int) -> Bools:
    """With every cell that is within so many of a True one, as a king moves."""
    result = mask.copy()
    for view in (result, result.T):
        for _ in range(cells):
            before = view.copy(order="K")
            view[1:] |= before[:-1]
            view[:-1] |= before[1:]
    return result


def transposed(grid: NDArray[Any]) -> NDArray[Any]:
    """A copy, made in strips that stay in the cache. On a large map that is several times quicker."""
    turned = np.empty(grid.shape[::-1], grid.dtype)
    for first in range(0, len(grid), _STRIP_ROWS):
        turned[:, first : first + _STRIP_ROWS] = grid[first : first + _STRIP_ROWS].T
    return turned


def row_runs(mask: Bools) -> tuple[Ints, Ints, Ints]:
    """Every horizontal run of True in a grid, in reading order, as (row, start, stop)."""
    height, width = mask.shape
    padded = np.zeros((height, width + 2), bool)
    padded[:, 1:-1] = transposed(mask.T) if mask.flags.f_contiguous else mask
    row, column = np.divmod(np.flatnonzero(padded[:, 1:] != padded[:, :-1]), width + 1)
    return row[::2], column[::2], column[1::2]
