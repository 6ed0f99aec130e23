"""What a game and its worker process say to each other: a kind, a length, and that many bytes."""

import struct
from enum import IntEnum
from typing import IO

_HEADER = struct.Struct("<BQ")


class Kind(IntEnum):
    IMPORT = 0
    """JSON: the path and the options. The model's own FILE follows."""
    FILE = 1
    NO_FILE = 2
    READ = 3
    """The path of a side file. The answer is FILE, NO_FILE or ERROR."""
    PROGRESS = 4
    RESULT = 5
    ERROR = 6


NAME = "\ue000"
"""Stands for the model's name in a worker's messages, so that a result can serve a copy under another name."""


def send(pipe: IO[bytes], kind: Kind, *pieces: bytes | memoryview) -> None:
    pipe.write(_HEADER.pack(kind, sum(map(len, pieces))))
    pipe.writelines(pieces)
    pipe.flush()


def receive(pipe: IO[bytes]) -> tuple[Kind, bytes] | None:
    """None once the other end has gone."""
    if len(header := pipe.read(_HEADER.size)) < _HEADER.size:
        return None
    kind, length = _HEADER.unpack(header)
    data = pipe.read(length)
    return (Kind(kind), data) if len(data) == length else None
