"""An imported model as one block of bytes, which opens with no parsing of its arrays and no copy of them.

It passes from a worker to the game, into the cache, and into a published site. Each of those is tied to the engine
that wrote it, so this is not a stored format, and may change freely.
"""

import dataclasses
import json
import math
import struct
from typing import Any

import numpy as np

from glowtown.assets.requests import Imported
from glowtown.core.jobs import Job
from glowtown.mesh.model import Animation, Channel, Image, Material, Model, Node, Part, Skin

_KINDS = {kind.__name__: kind for kind in (Imported, Model, Part, Material, Image, Node, Skin, Animation, Channel)}
_LENGTH = struct.Struct("<I")
_ALIGNMENT = 16
_RECORDS_PER_SLICE = 200


def write_converted(imported: Imported) -> list[bytes | memoryview]:
    """Pieces to write in order: a table of records as lines of JSON, each after those that it holds; then arrays."""
    writer = _Writer()
    writer.encode(imported)
    table = "\n".join(writer.records).encode()
    table += b" " * (-(len(table) + _LENGTH.size) % _ALIGNMENT)
    return [_LENGTH.pack(len(table)), table, *writer.pieces]


def read_converted(data: bytes) -> Job[Imported]:
    """Its arrays are read-only views of `data`."""
    start = _LENGTH.size + _LENGTH.unpack_from(data)[0]
    records: list[Any] = []
    arrays = memoryview(data)[start:]
    for line in data[_LENGTH.size : start].split(b"\n"):
        kind, *fields = json.loads(line)
        records.append(_KINDS[kind](*_decode(fields, records, arrays)))
        if len(records) % _RECORDS_PER_SLICE == 0:
            yield 1.0
    imported: Imported = records[-1]
    return imported


class _Writer:
    def __init__(self) -> None:
        self.records: list[str] = []
        self.pieces: list[bytes | memoryview] = []
        self._size = 0

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            place = {"dtype": value.dtype.str, "shape": value.shape, "offset": self._size}
            padding = bytes(-value.nbytes % _ALIGNMENT)
            self.pieces += np.ascontiguousarray(value).reshape(-1).view(np.uint8).data, padding
            self._size += value.nbytes + len(padding)
            return place
        if dataclasses.is_dataclass(value):
            fields = [self.encode(getattr(value, field.name)) for field in dataclasses.fields(value)]
            self.records.append(json.dumps([type(value).__name__, *fields], separators=(",", ":")))
            return {"record": len(self.records) - 1}
        if isinstance(value, tuple | list):
            return [self.encode(item) for item in value]
        return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any, records: list[Any], arrays: memoryview) -> Any:
    if isinstance(value, list):
        return tuple(_decode(item, records, arrays) for item in value)
    if not isinstance(value, dict):
        return value
    if "record" in value:
        return records[value["record"]]
    return np.frombuffer(arrays, value["dtype"], math.prod(value["shape"]), value["offset"]).reshape(value["shape"])
