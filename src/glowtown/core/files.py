"""Writing files so that a failure leaves the old one whole. Reading belongs to `archive`."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from glowtown.core.errors import GlowtownError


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
        draft.replace(path)
    except OSError as error:
        raise GlowtownError(
            f"{path}: cannot be written ({error.strerror}). Free some space, or choose another place."
        ) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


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
