"""A GLB file as it is built up: its JSON, and the arrays that will follow it."""

import json
import struct
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from glowtown.core.colour import to_linear

VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963
FLOAT, UINT, USHORT = 5126, 5125, 5123
NEAREST, LINEAR, TRILINEAR, CLAMP = 9728, 9729, 9987, 33071
STAND_IN_NAME = " (stand-in)"
"""Ends the name of an image that took the place of a missing one."""

TO_LINEAR = np.rint(65535 * to_linear(np.arange(256) / 255)).astype("u2")
"""From an sRGB byte to the linear 16 bits of a vertex colour."""

_COMPONENTS = {"float32": FLOAT, "uint32": UINT, "uint16": USHORT}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_ENCODER = json.JSONEncoder(separators=(",", ":"))


class Document:
    def __init__(self) -> None:
        self.json: dict[str, Any] = {"asset": {"version": "2.0", "generator": "Glowtown"}, "scene": 0}
        self._blobs: list[memoryview] = []
        self._size = 0
        self._shared: dict[tuple[str, str], int] = {}

    def add(self, kind: str, entry: dict[str, Any]) -> int:
        entries = self.json.setdefault(kind, [])
        entries.append(entry)
        return len(entries) - 1

    def share(self, kind: str, entry: dict[str, Any]) -> int:
        """Add it, unless an equal one was shared before."""
        key = kind, json.dumps(entry)
        if key not in self._shared:
            self._shared[key] = self.add(kind, entry)
        return self._shared[key]

    def add_view(self, data: memoryview, **settings: int) -> int:
        view = {"buffer": 0, "byteOffset": self._size, "byteLength": data.nbytes, **settings}
        self._blobs.append(data)
        self._size += data.nbytes + -data.nbytes % 4
        return self.add("bufferViews", view)

    def add_array(self, rows: NDArray[Any], target: int = 0, *, limits: bool = False, normalized: bool = False) -> int:
        """An accessor for (count, width) values, in a view of their own."""
        view = self.add_view(np.ascontiguousarray(rows).data, **({"target": target} if target else {}))
        kind = {"componentType": _COMPONENTS[rows.dtype.name], "type": _TYPES[rows.shape[1]]}
        accessor = {"bufferView": view, "count": len(rows), **kind}
        if limits:
            accessor["min"] = [float(column.min()) for column in rows.T]
            accessor["max"] = [float(column.max()) for column in rows.T]
        if normalized:
            accessor["normalized"] = True
        return self.add("accessors", accessor)

    def add_node(
        self, name: str, translation: Sequence[float], rotation: Sequence[float], scale: Sequence[float]
    ) -> tuple[int, dict[str, Any]]:
        """Its number, and its entry for the caller to fill in."""
        entry: dict[str, Any] = {"name": name}
        if any(translation):
            entry["translation"] = [float(value) for value in translation]
        if any(rotation[:3]):
            entry["rotation"] = (np.array(rotation, np.float64) / np.linalg.norm(rotation)).tolist()
        if any(value != 1 for value in scale):
            entry["scale"] = [float(value) for value in scale]
        return self.add("nodes", entry), entry

    def finish_node(self, index: int) -> None:
        """As text it takes a fifth of the memory, and a large city has hundreds of thousands."""
        self.json["nodes"][index] = _compact(self.json["nodes"][index])

    def write(self, file: BinaryIO, roots: list[int]) -> None:
        self.json["scenes"] = [{"nodes": roots} if roots else {}]
        if self._size:
            self.json["buffers"] = [{"byteLength": self._size}]
        text = _compact({key: value for key, value in self.json.items() if key != "nodes"})
        if nodes := [node if isinstance(node, bytes) else _compact(node) for node in self.json.get("nodes", ())]:
            text = b'%b,"nodes":[%b]}' % (text[:-1], b",".join(nodes))
        text += b" " * (-len(text) % 4)
        binary_header = struct.pack("<I4s", self._size, b"BIN\0") if self._size else b""
        length = 20 + len(text) + len(binary_header) + self._size
        file.write(struct.pack("<4sIII4s", b"glTF", 2, length, len(text), b"JSON"))
        file.writelines((text, binary_header))
        for blob in self._blobs:
            file.write(blob)
            file.write(bytes(-blob.nbytes % 4))


def _compact(value: object) -> bytes:
    return _ENCODER.encode(value).encode()
