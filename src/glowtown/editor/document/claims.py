"""Marks a file as in use, by a lock beside it. The system lets go of the lock when its process dies."""

import contextlib
import os
import sys
from pathlib import Path


class Claim:
    """Where locks don't work, nothing is claimed."""

    def __init__(self, path: Path) -> None:
        self._lock_path = _lock_path(path)
        self._descriptor: int | None = None

    def take(self) -> None:
        with contextlib.suppress(OSError):
            if self._descriptor is None or not self._lock_path.exists():
                self.release()
                self._lock_path.parent.mkdir(exist_ok=True)
                self._descriptor = os.open(self._lock_path, os.O_RDWR | os.O_CREAT, 0o666)
                _lock(self._descriptor)

    def release(self) -> None:
        descriptor, self._descriptor = self._descriptor, None
        if descriptor is not None:
            os.close(descriptor)
            with contextlib.suppress(OSError):
                self._lock_path.unlink()


def is_claimed(path: Path) -> bool:
    """It clears away a lock that nothing holds."""
    with contextlib.suppress(OSError):
        with _lock_path(path).open("r+b") as file:
            try:
                _lock(file.fileno())
            except (BlockingIOError, PermissionError):
                return True
        _lock_path(path).unlink()
    return False


def _lock_path(path: Path) -> Path:
    return path.with_suffix(".lock")


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
