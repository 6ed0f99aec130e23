"""Gzip and HTTP's content encodings, undone without ever holding more than the limit for one file."""

import io
import zlib
from typing import IO

from glowtown.archive.settings import Settings
from glowtown.core.errors import BadContentError, GlowtownError

_GZIP_MAGIC = b"\x1f\x8b\x08"
_CHUNK_BYTES = 1 << 20


def read_within_limit(file: IO[bytes] | io.BufferedIOBase, name: str, settings: Settings) -> bytes:
    collected = io.BytesIO()
    while chunk := file.read(_CHUNK_BYTES):
        settings.check_size(collected.tell() + len(chunk), name)
        collected.write(chunk)
    return collected.getvalue()


def inflate_if_gzip(data: bytes, name: str, settings: Settings) -> bytes:
    """The first bytes decide, because a host or a browser may already have inflated a file that is called .gz."""
    if not data.startswith(_GZIP_MAGIC):
        return data
    inflated = _gunzip(data, name, settings)
    if inflated is None and name.lower().endswith(".gz"):
        raise _damaged(name)
    # Raw numbers, such as a model's vertices, can begin like gzip by chance.
    return data if inflated is None else inflated


def undo_content_encoding(data: bytes, encoding: str, name: str, settings: Settings) -> bytes:
    if encoding in ("gzip", "x-gzip"):
        decoded = _gunzip(data, name, settings) if data.startswith(_GZIP_MAGIC) else data
    elif encoding == "deflate":
        decoded = _undeflate(data, name, settings)
    elif encoding:
        raise GlowtownError(
            f"{name}: the server compressed it as {encoding!r}, which cannot be read. Serve it plain or as gzip."
        )
    else:
        decoded = data
    if decoded is None:
        raise _damaged(name)
    return decoded


def _gunzip(data: bytes, name: str, settings: Settings) -> bytes | None:
    import gzip

    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            return read_within_limit(file, name, settings)
    except (OSError, EOFError, zlib.error):
        return None


def _undeflate(data: bytes, name: str, settings: Settings) -> bytes | None:
    # Servers disagree on whether "deflate" has a zlib header.
    for window_bits in (zlib.MAX_WBITS, -zlib.MAX_WBITS):
        stream = zlib.decompressobj(window_bits)
        try:
            decoded = stream.decompress(data, settings.file_limit_bytes + 1)
        except zlib.error:
            continue
        settings.check_size(len(decoded), name)
        if stream.eof:
            return decoded
    return None


def _damaged(name: str) -> BadContentError:
    return BadContentError(f"{name}: its compressed data is damaged or cut off. Get a fresh copy.")
