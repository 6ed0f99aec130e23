"""Folders and zips for the archive's tests."""

import contextlib
import io
import os
import random
import zipfile

import pytest

from glowtown.archive import Settings, locate
from glowtown.archive.blob import Blob
from glowtown.archive.zip_mount import locate_in_zip
from glowtown.core.errors import GlowtownError

LONG_AGO = 1_600_000_000


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def write_files(folder, files, modified=LONG_AGO):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
        if modified:
            os.utime(folder / name, (modified, modified))
    return folder


class _RawName(zipfile.ZipInfo):
    """An entry whose name is these very bytes, with no UTF-8 flag."""

    def _encodeFilenameFlags(self):
        return self.filename.encode("latin-1"), self.flag_bits


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    """Names that are bytes are written as they stand."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            entry = _RawName() if isinstance(name, bytes) else zipfile.ZipInfo()
            entry.filename = name.decode("latin-1") if isinstance(name, bytes) else name
            archive.writestr(entry, data, method)
    return file.getvalue()


def flip(data, position):
    return data[:position] + bytes([data[position] ^ 0xFF]) + data[position + 1 :]


def error_of(function, *arguments):
    with pytest.raises(GlowtownError) as caught:
        function(*arguments)
    return str(caught.value)


def read_file(source, settings=None):
    location = locate(source, settings)
    with contextlib.closing(location.mount) as mount:
        return mount.read(location.file or "")


class MemoryBlob(Blob):
    def __init__(self, data):
        self.size, self._data = len(data), data

    def read(self, start, stop):
        return self._data[start:stop]


def mount_zip_bytes(data, name, settings=None):
    return locate_in_zip(MemoryBlob(data), name, "", settings or Settings()).mount
