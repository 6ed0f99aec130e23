"""A recording's file: lines of JSON, in gzip members that follow one another. Each member is one whole part."""

import json
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from glowtown.core.errors import GlowtownError
from glowtown.core.files import unwritable

VERSION = 1
Line = list[Any]
"""A kind, and its values."""
_NAME = "glowtown recording"
_GZIP = 31
_CHUNK_BYTES = 4096
_MOST_PART_BYTES = 320 << 20  # room for the largest saved game
_TEXT_SUFFIXES = (".lua", ".py", ".toml", ".json")


class DamagedPartError(Exception):
    pass


def pack(lines: Sequence[Line]) -> bytes:
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    return zlib.compress(text.encode(), wbits=_GZIP)


def first_part(header: dict[str, Any]) -> bytes:
    return pack([[_NAME, VERSION, header]])


def unpack(data: bytes) -> Iterator[Line]:
    """Up to the last whole part. A power cut may leave zeros after it."""
    view = memoryview(data)
    at = 0
    end = len(data.rstrip(b"\0"))
    while at < end:
        reader = zlib.decompressobj(_GZIP)
        text = bytearray()
        try:
            while not reader.eof and at < len(data):
                text += reader.decompress(chunk := view[at : at + _CHUNK_BYTES])
                at += len(chunk) - len(reader.unused_data)
                if len(text) > _MOST_PART_BYTES:
                    raise DamagedPartError
            if not reader.eof:
                return
            lines = [json.loads(line) for line in text.splitlines()]
        except (zlib.error, ValueError, RecursionError):
            raise DamagedPartError from None
        if not all(isinstance(line, list) and line for line in lines):
            raise DamagedPartError
        yield from lines


def read(data: bytes, name: str) -> tuple[Any, Iterator[Line]]:
    """The header, and the lines after it."""
    lines = unpack(data)
    try:
        first = next(lines, [])
    except DamagedPartError:
        first = []
    if len(first) < 3 or first[0] != _NAME or type(first[1]) is not int:
        raise GlowtownError(
            f"{name}: this is not a recording, or its start is damaged. Make one with: glowtown play GAME --record FILE"
        )
    if first[1] != VERSION:
        raise GlowtownError(
            f"{name}: this recording is from a newer Glowtown: its format is version {first[1]}, and this one reads up "
            f"to {VERSION}. Upgrade Glowtown to open it."
        )
    return first[2], lines


def create(path: Path) -> BinaryIO:
    """It replaces only another recording, so no slip can cost a game one of its files."""
    try:
        if path.is_file():
            with path.open("rb") as old:
                start = old.read(1 << 16)
            is_spare = _starts_a_recording(start) if start else path.suffix.lower() not in _TEXT_SUFFIXES
            if not is_spare:
                raise GlowtownError(f"{path}: this file is not a recording, so it is kept. Record to another name.")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("wb", buffering=0)
    except OSError as error:
        raise unwritable(path, error, "Choose another place.") from None


def _starts_a_recording(data: bytes) -> bool:
    """It may have been cut off at any byte."""
    opening = json.dumps([_NAME]).encode().removesuffix(b"]")
    reader = zlib.decompressobj(_GZIP)
    try:
        text = reader.decompress(data, len(opening))
    except zlib.error:
        return False
    is_cut_off = opening.startswith(text) and not reader.eof and pack([])[:2].startswith(data[:2])
    return text == opening or is_cut_off
