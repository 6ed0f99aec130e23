"""Turns accessors into arrays: interleaved, normalised or sparse."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from glowtown.assets.formats.compression import DRACO, decode_draco
from glowtown.assets.formats.gltf.container import Container
from glowtown.assets.formats.gltf.entry import Entry
from glowtown.core.arrays import Floats

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
# Rows that no buffer backs cost the file nothing, so a tiny one could otherwise ask for any amount of memory.
_MOST_UNBACKED_ROWS = 16_000_000


class Accessors:
    """Each method reads the accessor that `user[key]` names, as (count, width). The result may be shared."""

    def __init__(self, container: Container) -> None:
        self._container = container
        self._entries = container.root.children("accessors")
        self._floats: dict[Entry, Floats] = {}
        self._unbacked_rows = 0
        self._unpacked: dict[Entry, NDArray[Any]] = {}

    def unpack_draco(self, primitive: Entry) -> NDArray[np.uint32]:
        """Gives the primitive's accessors their rows, and returns its indices."""
        packed = primitive.extension(DRACO)
        try:
            triangles, columns = decode_draco(self._container.view(packed)[0])
        except ValueError as error:
            raise packed.error(f"holds damaged Draco data ({error})") from None
        attributes = primitive.child("attributes")
        for key in packed.get("attributes", dict[str, Any]()):
            if key in attributes:
                accessor = self._entries[attributes.index(key, self._entries)]
                column = columns.get(packed.child("attributes").whole(key))
                if column is None or column.shape[1:] != (_WIDTHS.get(accessor.get("type", "")),):
                    raise packed.error(f"has no {key} that fits {accessor.place}")
                self._unpacked[accessor] = column.astype(_dtype(accessor), copy=False)
                self._floats.pop(accessor, None)
        return triangles.ravel()

    def floats(self, user: Entry, key: str, *types: str) -> Floats:
        accessor = self._find(user, key, types)
        if accessor not in self._floats:
            stored = self._stored(accessor)
            values = np.array(stored, np.float32, order="C")
            if accessor.get("normalized", False) and stored.dtype.kind != "f":
                values = np.maximum(values / np.float32(np.iinfo(stored.dtype).max), -1)
            self._floats[accessor] = values
        return self._floats[accessor]

    def finite(self, user: Entry, key: str, *types: str) -> Floats:
        values = self.floats(user, key, *types)
        if not np.isfinite(values).all():
            raise user.error("holds a value that is not a finite number", key)
        return values

    def integers(self, user: Entry, key: str, *types: str) -> NDArray[np.uint32]:
        stored = self._stored(self._find(user, key, types))
        if stored.dtype.kind == "f":
            raise user.error("should hold whole numbers, not floats", key)
        return stored.astype(np.uint32)

    def _find(self, user: Entry, key: str, types: tuple[str, ...]) -> Entry:
        accessor = self._entries[user.index(key, self._entries)]
        if accessor.get("type", "") not in types:
            raise user.error(f"needs the type {' or '.join(types)}, which {accessor.place} doesn't have", key)
        return accessor

    def _stored(self, accessor: Entry) -> NDArray[Any]:
        if accessor in self._unpacked:
            return self._unpacked[accessor]
        dtype = _dtype(accessor)
        count = accessor.whole("count")
        width = _WIDTHS[accessor.get("type", "")]
        if "bufferView" in accessor:
            values = self._rows(accessor, dtype, count, width)
        else:
            self._unbacked_rows += count
            if self._unbacked_rows > _MOST_UNBACKED_ROWS:
                raise accessor.error(f"has no data for its rows, and the limit for such is {_MOST_UNBACKED_ROWS:,}")
            values = np.zeros((count, width), dtype)
        if "sparse" in accessor:
            sparse = accessor.child("sparse")
            changed = sparse.whole("count")
            indices = sparse.child("indices")
            rows = self._rows(indices, _dtype(indices), changed, 1)[:, 0]
            if rows.dtype.kind != "u" or (rows >= count).any():
                raise indices.error(f"has an index that is out of range: there are {count:,} rows")
            values = values.copy()
            values[rows] = self._rows(sparse.child("values"), dtype, changed, width)
        return values

    def _rows(self, user: Entry, dtype: np.dtype[Any], count: int, width: int) -> NDArray[Any]:
        data, stride = self._container.view(user)
        start = user.whole("byteOffset", 0)
        row_bytes = width * dtype.itemsize
        stride = stride or row_bytes
        if not count:
            return np.zeros((0, width), dtype)
        if stride < row_bytes:
            raise user.error(f"has rows of {row_bytes} bytes, but its buffer view has a stride of {stride}")
        if start + stride * (count - 1) + row_bytes > len(data):
            raise user.error(f"has {count:,} rows, which run past the end of its buffer view")
        return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize))


def _dtype(entry: Entry) -> np.dtype[Any]:
    code = entry.whole("componentType")
    if code not in _COMPONENTS:
        raise entry.error(f"is {code}, which glTF doesn't define", "componentType")
    return np.dtype(_COMPONENTS[code])
