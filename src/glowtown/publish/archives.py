"""Whole archives in memory, as their files by path: npm packages, zips, and the web player's bundles.

A bundle is many files as one download, which web/player/bundles.js unpacks with the browser's own gzip. Inside the
gzip: the index's length (32 bits, little-endian), the index as JSON ([path, size] pairs), then the files.
A bundle may use xz instead, after its unpacked length, since a page has no xz but the one in its Python.
"""

import gzip
import io
import json
import lzma
import struct
import tarfile
import zipfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from glowtown.core.files import atomic_file

# Bytecode and WebAssembly have no fields on even addresses, which xz otherwise looks for.
_XZ = {"id": lzma.FILTER_LZMA2, "preset": 6 | lzma.PRESET_EXTREME, "pb": 0, "lc": 4}


def from_npm(data: bytes) -> dict[str, bytes]:
    """Less the folder that npm puts everything in."""
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        files = ((entry.name, archive.extractfile(entry)) for entry in archive)
        return {name.removeprefix("package/"): file.read() for name, file in files if file}


def from_zip(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def to_zip(files: Mapping[str, bytes]) -> bytes:
    """Uncompressed."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return buffer.getvalue()


def write_zip(path: Path, files: Iterable[tuple[str, bytes]], programs: Collection[str] = ()) -> None:
    """The same files always give the same bytes, on any system. `programs` are those that may be run."""
    with atomic_file(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.comment = b"Packed by Glowtown"
        for name, data in files:
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3
            entry.external_attr = (0o100755 if name in programs else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)


def make_bundle(files: Mapping[str, bytes]) -> bytes:
    index = json.dumps([[path, len(data)] for path, data in files.items()]).encode()
    return gzip.compress(b"".join([struct.pack("<I", len(index)), index, *files.values()]), mtime=0)


def sizes_in(bundle: bytes) -> dict[str, int]:
    """The size of each of its files, by path."""
    with gzip.GzipFile(fileobj=io.BytesIO(bundle)) as file:
        (length,) = struct.unpack("<I", file.read(4))
        return dict(json.loads(file.read(length)))


def with_xz(bundle: bytes) -> bytes:
    data = gzip.decompress(bundle)
    return b"xz" + struct.pack("<I", len(data)) + lzma.compress(data, check=lzma.CHECK_CRC32, filters=[_XZ])


def within(folder: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """`folder` ends in a slash."""
    return {folder + path: data for path, data in files.items()}
