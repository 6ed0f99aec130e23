"""The binary encoding of a `.x` file, and the MSZIP compression that may wrap either encoding."""

import struct
import zlib

import numpy as np

from glowtown.assets.formats.context import ReadContext
from glowtown.assets.formats.directx.objects import DataObject, TreeBuilder
from glowtown.core.jobs import Job
from glowtown.core.text import EIGHT_BIT, decode_text

_NAME, _STRING, _INTEGER, _GUID, _INTEGERS, _FLOATS, _OPEN, _CLOSE, _TEMPLATE = 1, 2, 3, 5, 6, 7, 10, 11, 31
# Padding, punctuation, and the type names that only templates use.
_IGNORED = frozenset((0, *range(12, 21), *range(40, 53)))
_WINDOW_BYTES = 1 << 15
_MAX_INFLATED_BYTES = 1 << 28
_MAX_RATIO = 100


def inflate(data: bytes, context: ReadContext) -> bytes:
    """`data` is what follows the header. Each block may refer back to the 32 KiB before it."""
    limit = min(_MAX_INFLATED_BYTES, (1 << 20) + _MAX_RATIO * len(data))
    inflated, offset = bytearray(), 4
    while data[offset + 4 : offset + 6] == b"CK":
        size, packed_size = struct.unpack_from("<HH", data, offset)
        packed, offset = data[offset + 6 : offset + 4 + packed_size], offset + 4 + packed_size
        try:
            block = zlib.decompressobj(-15, bytes(inflated[-_WINDOW_BYTES:])).decompress(packed, size + 1)
        except zlib.error:
            break
        if len(block) != size:
            break
        inflated += block
        if len(inflated) > limit:
            raise context.error(f"it unpacks to over {limit:,} bytes, which no sound file of its size does.")
    # The declared size counts the header, though not every exporter agrees.
    if not inflated or len(inflated) + 16 < int.from_bytes(data[:4], "little"):
        raise context.error("its compressed data is damaged or cut short. Copy or export it again.")
    return bytes(inflated)


def parse_binary(data: bytes, float_bytes: int, context: ReadContext) -> Job[DataObject]:
    tree, offset = TreeBuilder(context), 0
    names: list[str] = []

    def take(size: int) -> bytes:
        nonlocal offset
        offset += size
        if offset > len(data):
            raise tree.cut_short()
        return data[offset - size : offset]

    def take_list(item_bytes: int) -> bytes:
        return take(item_bytes * int.from_bytes(take(4), "little"))

    while offset + 1 < len(data):
        token = int.from_bytes(take(2), "little")
        if token == _NAME:
            names.append(decode_text(take_list(1).rstrip(b"\0"), EIGHT_BIT))
        elif token == _TEMPLATE:
            names.append("template")
        elif token == _STRING:
            tree.current.strings.append(decode_text(take_list(1).rstrip(b"\0"), EIGHT_BIT))
        elif token in (_INTEGER, _INTEGERS):
            integers = take(4) if token == _INTEGER else take_list(4)
            tree.current.numbers.append(np.frombuffer(integers, "<u4").astype(np.float64))
        elif token == _FLOATS:
            with np.errstate(invalid="ignore"):
                tree.current.numbers.append(np.frombuffer(take_list(float_bytes), f"<f{float_bytes}").astype("f8"))
        elif token == _GUID:
            take(16)
        elif token == _OPEN:
            tree.open(names[0] if names else "", " ".join(names[1:]))
            names.clear()
        elif token == _CLOSE:
            if not tree.current.kind:
                tree.current.name = " ".join(names)
            tree.close()
            names.clear()
            yield offset / len(data) / 2
        elif token not in _IGNORED:
            raise context.error(f"it is damaged: {tree.current} holds the unknown token {token}. Export it again.")
    return tree.finish()
