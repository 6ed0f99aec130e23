"""Tables of whole numbers, sent as their changes. Messages arrive in order, so each builds on the one before.

This is delta compression: a row travels as its difference from what the reader has, zigzag-coded so that small numbers
have zero high bytes. When too many rows have changed, a priority accumulator chooses among them.
"""

import struct
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Numbers = NDArray[Any]

MOST_ROWS = 2_000_000
_COUNT = struct.Struct("<I")
_LARGEST = 2**31 - 256


@dataclass(frozen=True, eq=False)
class Table:
    ids: Numbers
    """int32, rising, and none below 0."""
    rows: Numbers
    """(n, columns) int32."""

    def part(self, places: Numbers) -> "Table":
        return Table(self.ids.take(places), self.rows.take(places, axis=0))


class Change(NamedTuple):
    gone: Numbers
    """Ids."""
    changed: Numbers
    """Places in the table as it is now. The new rows are among them."""
    was_at: Numbers
    """For each row, its place before; or -1 if it is new."""


def fixed(values: ArrayLike, steps: ArrayLike) -> Numbers:
    """As int32, with `steps` to a unit."""
    scaled: Numbers = np.rint(np.nan_to_num(np.multiply(values, steps))).clip(-_LARGEST, _LARGEST).astype(np.int32)
    return scaled


class TableWriter:
    """Remembers what one reader has."""

    def __init__(self, columns: int) -> None:
        self._ids = np.zeros(0, np.int32)
        self._rows = np.zeros((0, columns), np.int32)
        self._known = np.zeros(0, bool)
        self._waited = np.zeros(0, np.float32)
        self._settled: Table | None = None

    def write(self, table: Table, quota: int | None = None, weights: Numbers | None = None, rush: int = 0) -> bytes:
        """Sends at most `quota` rows, and `rush` more that are new. A row's turn comes by its wait times its weight."""
        if table is self._settled:
            return b""
        gone = self._align(table.ids)
        differs = np.einsum("ij->i", table.rows != self._rows) | ~self._known  # `any` is slow across short rows
        due = np.flatnonzero(differs)
        self._settled = table
        if quota is not None and len(due) > quota:
            self._waited[due] += 1
            rushed = np.flatnonzero(~self._known)[:rush]
            claims = self._waited * differs if weights is None else self._waited * weights * differs
            claims[rushed] = np.inf
            if (count := quota + len(rushed)) < len(due):
                due = np.sort(due[np.argpartition(-claims[due], count)[:count]])
                self._settled = None
        if not len(due) and not len(gone):
            return b""
        rows = table.rows.take(due, axis=0)
        changes = np.column_stack([_gaps(table.ids[due]), rows - self._rows.take(due, axis=0)])
        self._rows[due] = rows
        self._known[due] = True
        self._waited[due] = 0
        return _pack(_gaps(gone)[:, None]) + _pack(changes)

    def _align(self, ids: Numbers) -> Numbers:
        """Returns the ids that the reader must forget."""
        if np.array_equal(ids, self._ids):
            return ids[:0]
        was_at = _places(self._ids, ids)
        stays = np.zeros(len(self._ids) + 1, bool)
        stays[was_at] = True
        gone: Numbers = self._ids[self._known & ~stays[:-1]]
        self._rows, self._known, self._waited = (
            reordered(old, was_at) for old in (self._rows, self._known, self._waited)
        )
        self._ids = ids
        return gone


class TableReader:
    def __init__(self, columns: int, most_rows: int = MOST_ROWS) -> None:
        self.ids: Numbers = np.zeros(0, np.int32)
        self.rows: Numbers = np.zeros((0, columns), np.int32)
        self._most_rows = most_rows

    def read(self, data: bytes) -> Change | None:
        """None if nothing has changed. Raises ValueError for anything that a writer wouldn't have written."""
        if not data:
            return None
        gaps, rest = _unpack(data, 1, self._most_rows)
        changes, rest = _unpack(rest, 1 + self.rows.shape[1], self._most_rows)
        gone, changed = _ids(gaps[:, 0]), _ids(changes[:, 0])
        leaving = _places(self.ids, gone)
        if rest or (leaving < 0).any():
            raise ValueError("a table's changes don't fit it")
        ids = np.delete(self.ids, leaving)
        ids = np.sort(np.concatenate([ids, changed[_places(ids, changed) < 0]]), kind="stable")
        if len(ids) > self._most_rows or (_places(gone, changed) >= 0).any():
            raise ValueError("a table has too many rows")
        was_at = _places(self.ids, ids)
        places = ids.searchsorted(changed)
        self.ids = ids
        self.rows = reordered(self.rows, was_at)
        self.rows[places] += changes[:, 1:]
        return Change(gone, places, was_at)


def reordered(column: Numbers, was_at: Numbers) -> Numbers:
    """A column in a table's new order, with zeros for its new rows."""
    return np.concatenate([column, np.zeros((1, *column.shape[1:]), column.dtype)]).take(was_at, axis=0)


def _places(ids: Numbers, wanted: Numbers) -> Numbers:
    """-1 for any that is missing."""
    if not len(ids):
        return np.full(len(wanted), -1, np.intp)
    places = np.minimum(ids.searchsorted(wanted), len(ids) - 1)
    return np.where(ids[places] == wanted, places, -1)


def _gaps(ids: Numbers) -> Numbers:
    gaps = ids.astype(np.int32)
    gaps[1:] -= ids[:-1] + 1
    return gaps


def _ids(gaps: Numbers) -> Numbers:
    ids: Numbers = np.cumsum(gaps.astype(np.int64) + 1) - 1
    if len(ids) and (gaps.min() < 0 or ids[-1] >= 2**31):
        raise ValueError("a table's ids are out of order")
    return ids.astype(np.int32)


def _pack(numbers: Numbers) -> bytes:
    """Byte by byte down each column, without the runs that are all zero. Small changes then deflate well."""
    folded = np.ascontiguousarray((numbers << 1) ^ (numbers >> 31), "<i4")
    planes = np.ascontiguousarray(folded.view(np.uint8).T)
    used = planes.any(axis=1)
    return _COUNT.pack(len(numbers)) + np.packbits(used).tobytes() + planes[used].tobytes()


def _unpack(data: bytes, columns: int, most_rows: int) -> tuple[Numbers, bytes]:
    start = _COUNT.size + (columns + 1) // 2
    if len(data) < start or (count := _COUNT.unpack_from(data)[0]) > most_rows:
        raise ValueError("a table is cut short, or has too many rows")
    used = np.flatnonzero(np.unpackbits(np.frombuffer(data[_COUNT.size : start], np.uint8), count=4 * columns))
    end = start + count * len(used)
    planes = np.zeros((count, 4 * columns), np.uint8)
    planes[:, used] = np.frombuffer(data[start:end], np.uint8).reshape(len(used), count).T
    folded = planes.view("<u4")
    return (folded >> 1).view(np.int32) ^ -(folded & 1).view(np.int32), data[end:]
