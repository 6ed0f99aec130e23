"""Writing files so that a failure leaves the old one whole. Reading belongs to `archive`."""

import contextlib
import os
import re
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from glowtown.core.errors import GlowtownError

_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9]|lpt[0-9]) *(\..*)?", re.IGNORECASE)
_IN_USE = (5, 32)  # Windows' codes
_PAUSES_SECONDS = (0.005, 0.02, 0.05, 0.15, 0.4)


@contextlib.contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete. Missing folders are made."""
    if path.is_dir():
        raise GlowtownError(f"{path}: this is a folder. Give the name of a file to write.")
    draft = path.with_name(f".{os.urandom(6).hex()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            yield file
        replace_file(draft, path)
    except OSError as error:
        raise unwritable(path, error, "Free some space, or choose another place.") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def replace_file(draft: Path, path: Path) -> None:
    """Windows refuses while either is open, as they often are for a moment: in a virus scanner, or our own reader."""
    for pause in _PAUSES_SECONDS:
        try:
            draft.replace(path)
            return
        except OSError as error:
            if not _is_in_use(error):
                raise
        time.sleep(pause)
    draft.replace(path)


def unwritable(path: Path, error: OSError, fix: str) -> GlowtownError:
    if _is_in_use(error):
        fix = "Close any program that has it open, and see that it isn't read-only."
    return GlowtownError(f"{path}: cannot be written ({error.strerror}). {fix}")


def _is_in_use(error: OSError) -> bool:
    return getattr(error, "winerror", None) in _IN_USE


def refuse_device_name(name: str) -> None:
    """On every system, since a project with such a file can't be unpacked or cloned on Windows."""
    if _DEVICE.fullmatch(name):
        raise GlowtownError(f'"{name}" can\'t name a file, because Windows keeps it for a device. Choose another name.')


def any_case(pattern: str) -> str:
    """A glob that matches on every system as it would on Windows."""
    return "".join(f"[{letter.lower()}{letter.upper()}]" if letter.isalpha() else letter for letter in pattern)


def is_one_of(path: Path, others: Iterable[Path]) -> bool:
    """Whether `path` names the same existing file as any of `others`, through links and letter case too."""
    return path.exists() and any(other.exists() and path.samefile(other) for other in others)


def stamp_of(path: Path) -> tuple[int, int] | None:
    """It changes when the file is saved, and is None while there is no file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size
