"""Marks a file or a folder as in use, by a lock beside it. The system lets go of the lock when its process dies."""

import contextlib
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

_SCRATCH_LOCK = re.compile(r"glowtown-[0-9a-f]{12}\.lock")
_ATTEMPTS = 100


class Claim:
    """Where locks don't work, nothing is claimed."""

    def __init__(self, path: Path) -> None:
        self._lock_path = _lock_path(path)
        self._descriptor: int | None = None

    def take(self) -> bool:
        """False if another has it, or has just cleared it away."""
        if self._descriptor is not None and self._lock_path.exists():
            return True
        self.release()
        try:
            self._lock_path.parent.mkdir(exist_ok=True)
            descriptor = os.open(self._lock_path, os.O_RDWR | os.O_CREAT, 0o666)
        except OSError as error:
            return not isinstance(error, FileNotFoundError | FileExistsError)
        if _is_held_elsewhere(descriptor) or not self._lock_path.exists():
            os.close(descriptor)
            return False
        self._descriptor = descriptor
        return True

    def release(self) -> None:
        if self._descriptor is not None:
            _remove_lock(self._lock_path, self._descriptor)
            self._descriptor = None


class ScratchFolder:
    """A new folder in `parent`, which lasts until it is closed. Making one clears those that dead processes left."""

    def __init__(self, parent: Path, mode: int = 0o700) -> None:
        clear_abandoned(parent)
        for _ in range(_ATTEMPTS):  # another process may clear away a claim, or its parent, just as it is made
            self.path = parent / f"glowtown-{os.urandom(6).hex()}"
            self._claim = Claim(self.path)
            if self._claim.take():
                break
        try:
            self.path.mkdir(mode)
        except OSError:
            self._claim.release()
            raise

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self._claim.release()


def temporary_folder() -> ScratchFolder:
    return ScratchFolder(Path(tempfile.gettempdir()))


def clear_abandoned(parent: Path) -> None:
    """Removes the scratch folders whose processes have died."""
    with contextlib.suppress(OSError):
        for name in filter(_SCRATCH_LOCK.fullmatch, os.listdir(parent)):  # noqa: PTH208
            with contextlib.suppress(OSError):
                descriptor = os.open(parent / name, os.O_RDWR)
                try:
                    _lock(descriptor)
                except OSError:
                    os.close(descriptor)
                    continue
                shutil.rmtree(parent / name.removesuffix(".lock"), ignore_errors=True)
                _remove_lock(parent / name, descriptor)


def is_claimed(path: Path) -> bool:
    """It clears away a lock that nothing holds."""
    with contextlib.suppress(OSError):
        descriptor = os.open(_lock_path(path), os.O_RDWR)
        if _is_held_elsewhere(descriptor):
            os.close(descriptor)
            return True
        _remove_lock(_lock_path(path), descriptor)
    return False


def _lock_path(path: Path) -> Path:
    return path.with_suffix(".lock")


def _remove_lock(path: Path, descriptor: int) -> None:
    """It goes while it is still held, so that nobody claims a file that is about to go. Windows ensures that itself."""
    if sys.platform == "win32":
        os.close(descriptor)
    with contextlib.suppress(OSError):
        path.unlink()
    if sys.platform != "win32":
        os.close(descriptor)


def _is_held_elsewhere(descriptor: int) -> bool:
    """If not, it is now held here."""
    try:
        _lock(descriptor)
    except OSError as error:
        return isinstance(error, BlockingIOError | PermissionError)
    return False


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    elif sys.platform != "emscripten":  # a page is alone with its files
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
