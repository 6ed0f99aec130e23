"""Reads an FBX file, binary or text, as a tree of records."""

import base64
import binascii
import re
import struct
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glowtown.assets.formats.context import ReadContext
from glowtown.assets.formats.polygons import numbers_in
from glowtown.core.text import EIGHT_BIT, decode_text

BINARY = b"Kaydara FBX Binary"
_DAMAGED = "so it is damaged or cut short. Copy or export it again."
_SCALARS = {ord(code): struct.Struct(f"<{layout}") for code, layout in zip("BCYILFD", "BBhiqfd", strict=True)}
_ARRAYS = {
    ord(code): np.dtype(kind) for code, kind in zip("bcilfd", ("u1", "u1", "<i4", "<i8", "<f4", "<f8"), strict=True)
}
_ARRAY_HEADER = struct.Struct("<III")
_MOST_ARRAY_BYTES = 1 << 31
_TOKEN = re.compile(
    r"""[\s,]*+(?:;[^\n]*+[\s,]*+)*+
    (?: \*\d+\s*\{\s*(?:a:)?(?P<array>[^}]*+)\} | "(?P<text>[^"]*+)" | (?P<name>[\w|-]++)[ \t]*:
      | (?P<whole>[-+]?\d{1,19}+)(?![^\s,{}]) | (?P<word>[^\s,{}"*]++) | (?P<mark>.) | \Z)""",
    re.VERBOSE,
)


@dataclass(eq=False, slots=True)
class Record:
    name: str
    values: list[Any] = field(default_factory=list)
    """Numbers, text, bytes and arrays."""
    children: list["Record"] = field(default_factory=list)

    def all(self, name: str) -> list["Record"]:
        return [child for child in self.children if child.name == name]

    def child(self, name: str) -> "Record":
        """An empty one, if it is absent."""
        return next((child for child in self.children if child.name == name), None) or Record(name)

    def text(self, name: str) -> str:
        return next((value for value in self.child(name).values if isinstance(value, str)), "")

    def number(self, name: str, default: float) -> float:
        return next((value for value in self.child(name).values if isinstance(value, int | float)), default)

    def array(self, name: str) -> NDArray[Any]:
        values = self.child(name).values
        return values[0] if values and isinstance(values[0], np.ndarray) else np.array(values, np.float64)

    def indices(self, name: str) -> NDArray[np.intp]:
        return self.array(name).astype(np.intp)

    def content(self) -> bytes:
        """The file that is packed into it. A text FBX has that as pieces of base64."""
        try:
            pieces = self.child("Content").values
            return b"".join(piece if isinstance(piece, bytes) else base64.b64decode(piece) for piece in pieces)
        except (binascii.Error, ValueError, TypeError):
            return b""


def parse(data: bytes, context: ReadContext) -> Record:
    return _parse_binary(data, context) if data.startswith(BINARY) else _parse_text(decode_text(data), context)


def _parse_binary(data: bytes, context: ReadContext) -> Record:
    header = struct.Struct("<QQQB" if int.from_bytes(data[23:27], "little") >= 7500 else "<IIIB")
    root = Record("")
    inside = [(root, len(data))]
    offset = 27
    try:
        while inside:
            parent, parent_end = inside[-1]
            end, count, length, name_length = header.unpack_from(data, offset) if offset < parent_end else (0, 0, 0, 0)
            if not end:
                offset = inside.pop()[1]
                continue
            start = offset + header.size + name_length
            if not start + length <= end <= parent_end or count > length:
                raise ValueError
            record = Record(data[start - name_length : start].decode("latin-1"), _values(data, start, count))
            parent.children.append(record)
            offset = start + length
            if offset < end:
                inside.append((record, end))
    except (struct.error, zlib.error, ValueError, LookupError):
        raise context.error(f"its record at byte {offset:,} can't be read as FBX, {_DAMAGED}") from None
    return root


def _values(data: bytes, offset: int, count: int) -> list[Any]:
    values: list[Any] = []
    for _ in range(count):
        code = data[offset]
        offset += 1
        if scalar := _SCALARS.get(code):
            values += scalar.unpack_from(data, offset)
            offset += scalar.size
        elif code in b"SR":
            start = offset + 4
            offset = start + int.from_bytes(data[offset:start], "little")
            values.append(data[start:offset] if code == ord("R") else _text(data[start:offset]))
        else:
            items, compressed, length = _ARRAY_HEADER.unpack_from(data, offset)
            offset += _ARRAY_HEADER.size + length
            stored: bytes | memoryview = memoryview(data)[offset - length : offset]
            size = items * _ARRAYS[code].itemsize
            if size > _MOST_ARRAY_BYTES:
                raise ValueError
            if compressed:
                stored = zlib.decompressobj().decompress(stored, size + 1)
            values.append(np.frombuffer(stored, _ARRAYS[code], items))
    return values


def _text(data: bytes) -> str:
    """An object's name is followed by its class here, while a text file puts the class first."""
    name, mark, kind = data.partition(b"\0\1")
    text = name.decode() if name.isascii() else decode_text(name, EIGHT_BIT)
    return f"{kind.decode('latin-1')}::{text}" if mark else text


def _parse_text(text: str, context: ReadContext) -> Record:
    record = root = Record("")
    inside = [root]
    for token in _TOKEN.finditer(text):
        if (kind := token.lastgroup) is None:
            break
        try:
            if kind == "name":
                inside[-1].children.append(record := Record(token[kind]))
            elif kind == "text":
                record.values.append(token[kind].replace("&quot;", '"'))
            elif kind == "whole":
                record.values.append(int(token[kind]))
            elif kind == "word":
                record.values.append(_word(token[kind]))
            elif kind == "array":
                record.values.append(numbers_in(token[kind], ","))
            elif token[kind] == "{":
                inside.append(record)
            elif token[kind] == "}" and len(inside) > 1:
                inside.pop()
            else:
                raise ValueError
        except ValueError:
            line = text.count("\n", 0, token.start(kind)) + 1
            raise context.error(f"this can't be read as FBX, {_DAMAGED}", line) from None
    if len(inside) > 1:
        raise context.error(f'it ends inside "{inside[-1].name}", {_DAMAGED}')
    return root


def _word(word: str) -> float | str:
    try:
        return float(word)
    except ValueError:
        return word
