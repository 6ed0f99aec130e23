"""Keeps a player's secret for their seat on this machine, so that a program that has crashed can come back."""

import contextlib
import hashlib

import filelock

from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file
from glowtown.core.folders import data_folder


class SeatToken:
    """A program that is still running holds a lock on it, so a second one under that name is a new player."""

    def __init__(self, address: str, name: str) -> None:
        key = hashlib.sha256(f"{address} {name}".encode(errors="replace")).hexdigest()[:24]
        self._path = data_folder() / "seats" / key
        self._lock = filelock.FileLock(self._path.with_suffix(".lock"), blocking=False, thread_local=False)
        self.token = ""
        with contextlib.suppress(OSError):  # which includes a lock that is taken
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._lock.acquire()
            self.token = self._path.read_text("ascii", "replace")

    def remember(self, token: str) -> None:
        """Nothing forgets it."""
        if not self._lock.is_locked:
            return
        with contextlib.suppress(OSError, GlowtownError):
            if token:
                with atomic_file(self._path) as file:
                    file.write(token.encode(errors="replace"))
            else:
                self._path.unlink()
                self._lock.release()
