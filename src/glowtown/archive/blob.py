"""Bytes that can be read at any offset. A zip is read from one of these, wherever it lies."""

import io
import os
import threading
from abc import ABC, abstractmethod
from pathlib import Path

from glowtown.core.errors import GlowtownError


class Blob(ABC):
    size: int
    is_remote = False
    local_path: Path | None = None

    @abstractmethod
    def read(self, start: int, stop: int) -> bytes:
        """The caller keeps 0 <= start <= stop <= size."""

    def forget(self, start: int, stop: int) -> None:  # noqa: B027
        """These bytes have proved bad, so no cache may keep them."""

    def close(self) -> None:  # noqa: B027
        """Release files and connections."""


class FileBlob(Blob):
    def __init__(self, path: Path, name: str) -> None:
        self.local_path = path
        self._name = name
        self._lock = threading.Lock()
        try:
            self._file = path.open("rb")
            self.size = os.fstat(self._file.fileno()).st_size
        except OSError as error:
            raise unreadable(name, error) from None

    def read(self, start: int, stop: int) -> bytes:
        try:
            with self._lock:
                self._file.seek(start)
                return self._file.read(stop - start)
        except OSError as error:
            raise unreadable(self._name, error) from None

    def close(self) -> None:
        with self._lock:
            self._file.close()


class MemberBlob(Blob):
    """A zip that lies from `start` to `stop` in another. If it is compressed there, `unpacked` has its bytes."""

    def __init__(self, outer: Blob, start: int, stop: int, unpacked: bytes | None) -> None:
        self.size = stop - start if unpacked is None else len(unpacked)
        self.is_remote = outer.is_remote
        self.local_path = outer.local_path
        self._outer = outer
        self._start = start
        self._stop = stop
        self._unpacked = unpacked

    def read(self, start: int, stop: int) -> bytes:
        if self._unpacked is not None:
            return self._unpacked[start:stop]
        return self._outer.read(self._start + start, self._start + stop)

    def forget(self, start: int, stop: int) -> None:
        if self._unpacked is None:
            self._outer.forget(self._start + start, self._start + stop)
        else:
            self._outer.forget(self._start, self._stop)

    def close(self) -> None:
        self._outer.close()


class BlobFile(io.RawIOBase):
    """A blob as the seekable file that `zipfile` wants."""

    def __init__(self, blob: Blob) -> None:
        self._blob = blob
        self._position = 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._blob.size)[whence]
        if position < 0:
            raise OSError("seek before the start")
        self._position = position
        return position

    def read(self, size: int = -1) -> bytes:
        start = min(self._position, self._blob.size)
        self._position = self._blob.size if size < 0 else min(start + size, self._blob.size)
        return self._blob.read(start, self._position)


def unreadable(name: str, error: OSError) -> GlowtownError:
    return GlowtownError(f"{name}: cannot be read ({error.strerror}). Check its permissions, and the disk.")
