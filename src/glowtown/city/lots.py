"""Divides a painted area into rectangular lots.

The packing is greedy: in reading order, each free corner takes the largest rectangle that leaves no thin strip beside
it. Each row of unclaimed cells is one Python integer, with bit x for column x, so the work is per lot, not per cell.
"""

import functools
import itertools
import operator

import numpy as np

from glowtown.core.arrays import Bools

Lot = tuple[int, int, int, int]
"""x, y, width, height"""


def find_lots(painted: Bools, smallest: int, largest: int) -> list[Lot]:
    """Lots in reading order. They never overlap, and no free square of side `smallest` is left."""
    packed = np.packbits(painted, axis=1, bitorder="little")
    rows = [int.from_bytes(row.tobytes(), "little") for row in packed]
    # A lot looks this far, to see whether it would leave a thin strip beyond its edge.
    reach = largest + smallest
    reach_bits = (1 << reach) - 1
    lots = []
    for y in range(len(rows) - smallest + 1):
        corners = rows[y] and _corners_of_free_squares(rows[y : y + smallest])
        while corners:
            x = (corners & -corners).bit_length() - 1
            window = tuple([row >> x & reach_bits for row in rows[y : y + reach]])
            width, height = _choose_size(window, smallest, largest)
            lots.append((x, y, width, height))
            unclaimed = ~(((1 << width) - 1) << x)
            rows[y : y + height] = [row & unclaimed for row in rows[y : y + height]]
            corners &= unclaimed
    return lots


def _corners_of_free_squares(rows: list[int]) -> int:
    columns = functools.reduce(operator.and_, rows)
    return functools.reduce(operator.and_, [columns >> shift for shift in range(len(rows))])


@functools.lru_cache(maxsize=4096)  # the editor scans a map again for each dab of paint
def _choose_size(window: tuple[int, ...], smallest: int, largest: int) -> tuple[int, int]:
    """The largest rectangle at the window's corner; a smaller one only if that avoids a thin strip."""
    free_widths = []  # [h - 1]: how far across the first h rows are all free
    for common in itertools.accumulate(window, operator.and_):
        if (free := _trailing_ones(common)) < smallest:
            break
        free_widths.append(free)

    sizes = []
    tallest = min(len(free_widths), largest)
    for height in range(smallest, tallest + 1):
        width = min(free_widths[height - 1], largest)
        if height == tallest or free_widths[height] < width:
            sizes.append((width * height, width, height))
    sizes.sort(reverse=True)

    shrunk = []
    for _, width, height in sizes:
        width = _leave_room(width, free_widths[height - 1], smallest)
        height = _leave_room(height, sum(free >= width for free in free_widths), smallest)
        if not _strands_cells(window, width, height, smallest):
            return width, height
        shrunk.append((width, height))
    return shrunk[0]


def _leave_room(size: int, available: int, smallest: int) -> int:
    thin_strip_left = 0 < available - size < smallest
    return available - smallest if thin_strip_left and available >= 2 * smallest else size


def _strands_cells(window: tuple[int, ...], width: int, height: int, smallest: int) -> bool:
    """Whether the lot would leave free cells beside or below it with too little room behind them."""
    room = (1 << smallest) - 1
    if any(row >> width & 1 and row >> width & room != room for row in window[:height]):
        return True
    below = window[height : height + smallest]
    below += (0,) * (smallest - len(below))
    touching = below[0] & ((1 << width) - 1)
    return any(row & touching != touching for row in below)


def _trailing_ones(bits: int) -> int:
    return (~bits & (bits + 1)).bit_length() - 1
