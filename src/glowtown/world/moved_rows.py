"""Keeps a note, for each reader, of the entities that have moved since it last looked."""

from collections.abc import Iterable

import numpy as np

from glowtown.core.arrays import Ints

_MOST_BATCHES = 16


class MovedRows:
    """One reader's note. If the reader never looks, it still holds each row only a few times."""

    __slots__ = ("_batches", "_latest", "_readers", "_rows")

    def __init__(self, latest: set[int], readers: list["MovedRows"]) -> None:
        """It joins `readers`, who share `latest`: a row that is added there reaches them all when one next looks."""
        self._latest = latest
        self._readers = readers
        self._rows = set[int]()
        self._batches: list[Ints] = []
        self._share()
        readers.append(self)

    def __bool__(self) -> bool:
        return bool(self._latest or self._rows or self._batches)

    def add(self, row: int) -> None:
        self._rows.add(row)

    def add_batch(self, rows: Ints) -> None:
        """The array is kept, so it must never change. It names no row twice."""
        if not any(rows is batch for batch in self._batches):
            self._batches.append(rows)
        if len(self._batches) > _MOST_BATCHES:
            self._batches = [_merged(self._batches)]

    def discard(self, row: int) -> None:
        self._share()
        while self._batches:
            self._rows.update(self._batches.pop().tolist())
        self._rows.discard(row)

    def take(self) -> Ints:
        """Each row once, in no set order. Some may have been freed, or used again. Don't change the array."""
        self._share()
        parts = self._batches
        if self._rows or not parts:
            parts.append(np.fromiter(self._rows, np.intp, len(self._rows)))
        self.clear()
        return parts[0] if len(parts) == 1 else _merged(parts)

    def take_each(self) -> Iterable[int]:
        """As `take`, for a loop."""
        self._share()
        rows = self._rows
        for batch in self._batches:
            rows.update(batch.tolist())
        self.clear()
        return rows

    def clear(self) -> None:
        self._share()
        self._rows = set()
        self._batches = []

    def _share(self) -> None:
        if self._latest:
            for reader in self._readers:
                reader._rows |= self._latest
            self._latest.clear()


def _merged(parts: list[Ints]) -> Ints:
    rows = np.sort(np.concatenate(parts))
    return np.compress(np.diff(rows, prepend=-1) != 0, rows)
