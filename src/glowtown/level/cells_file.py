"""A map that has already been read, for the browser, which has no image decoders.

A site carries its own engine, so this is not a stored format, and may change freely.
"""

import struct

import numpy as np

from glowtown.core.arrays import Bytes
from glowtown.core.errors import GlowtownError
from glowtown.level.legend import Legend

_MAGIC = b"\0glowtown cells\0"
_HEADER = struct.Struct(f"<{len(_MAGIC)}sHH")


def write_cells(paint: Bytes) -> bytes:
    return _HEADER.pack(_MAGIC, *paint.shape) + paint.tobytes()


def is_cells(data: bytes) -> bool:
    return data.startswith(_MAGIC) and len(data) > _HEADER.size


def read_cells(data: bytes, name: str, legend: Legend) -> Bytes:
    _, height, width = _HEADER.unpack_from(data)
    paint = np.frombuffer(data, np.uint8, offset=_HEADER.size)
    if len(paint) != height * width or paint.max() >= len(legend.meanings):
        raise GlowtownError(f"{name}: this published map is damaged. Publish the game again.")
    return paint.reshape(height, width)
