"""Whole archives in memory, as their files by path."""

import io
import tarfile
import zipfile
from collections.abc import Mapping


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
