"""One reader's note of the entities that have moved since it last looked."""

import numpy as np

from glowtown.core.arrays import Ints

_MOST_BATCHES = 16


class MovedRows:
    """Noting costs little, one row at a time or many, and a reader that never looks holds each row only once."""

    __slots__ = ("batches", "rows")

    def __init__(self) -> None:
        self.rows = set[int]()
        self.batches: list[Ints] = []

    def __bool__(self) -> bool:
        return bool(self.rows or self.batches)

    def add_batch(self, rows: Ints) -> None:
        """The array is kept, so it must never change, and it names no row twice."""
        if not any(rows is batch for batch in self.batches):
            self.batches.append(rows)
        if len(self.batches) > _MOST_BATCHES:
            self.batches = [_merged(self.batches)]

    def discard(self, row: int) -> None:
        if self.batches:
            self.rows.update(self.take().tolist())
        self.rows.discard(row)

    def take(self) -> Ints:
        """Each row once, in no set order. Some may have been freed, or used again. Don't change the array."""
        parts = self.batches
        if self.rows or not parts:
            parts.append(np.fromiter(self.rows, np.intp, len(self.rows)))
        self.clear()
        return parts[0] if len(parts) == 1 else _merged(parts)

    def clear(self) -> None:
        self.rows.clear()
        self.batches = []


def _merged(parts: list[Ints]) -> Ints:
    rows = np.sort(np.concatenate(parts))
    return rows[np.diff(rows, prepend=-1) != 0]
