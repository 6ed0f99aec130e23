"""Writing files so that a failure leaves the old one whole. Reading belongs to `archive`."""

import contextlib
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

from glowtown.core.claims import ScratchFolder, clear_abandoned
from glowtown.core.errors import GlowtownError

_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9]|lpt[0-9]) *(\..*)?", re.IGNORECASE)
# Drafts have a folder to themselves, so that finding leftovers never means listing the files beside them.
# It is one for each user, since another's couldn't be written in.
_DRAFTS = f".glowtown-{os.getuid() if hasattr(os, 'getuid') else 0}.part"
_DRAFT = re.compile(r"\.(glowtown-\d+|[0-9a-f]{12})\.part")
_IN_USE = (5, 32)  # Windows' codes
_PAUSES_SECONDS = (0.005, 0.02, 0.05, 0.15, 0.4)


@contextlib.contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete. Missing folders are made."""
    if path.is_dir():
        raise GlowtownError(f"{path}: this is a folder. Give the name of a file to write.")
    try:
        with _drafts_in(path.parent) as drafts:
            with (draft := drafts / "draft").open("wb") as file:
                yield file
            replace_file(draft, path)
    except OSError as error:
        raise unwritable(path, error, "Free some space, or choose another place.") from error


def write_together(files: Mapping[Path, bytes | None]) -> None:
    """Every draft is safely on the disk before any takes its file's place, so a full disk changes no file.

    New files take their places first, and then the others, in the order given. None deletes, and that comes last, so
    a file that is being moved is never in neither place. A folder that is left empty goes too.
    """
    path = Path()
    folders: dict[Path, Path] = {}
    drafts: dict[Path, Path] = {}
    try:
        with contextlib.ExitStack() as stack:
            for path, data in files.items():
                if data is None:
                    continue
                if path.is_dir():
                    raise GlowtownError(f"{path}: this is a folder, so the file can't be written. Move it away.")
                if path.parent not in folders:
                    folders[path.parent] = stack.enter_context(_drafts_in(path.parent))
                drafts[path] = folders[path.parent] / str(len(drafts))
                with drafts[path].open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                with contextlib.suppress(OSError):
                    shutil.copymode(path, drafts[path])
            for path in sorted(drafts, key=Path.exists):
                replace_file(drafts[path], path)
        written = {str(each).casefold(): each for each in drafts}
        for path in [each for each in files if each not in drafts]:
            _delete(path, written.get(str(path).casefold()))
    except OSError as error:
        raise unwritable(path, error, "Free some space, or check its permissions, and try again.") from error


def _delete(path: Path, respelt: Path | None) -> None:
    """`respelt` was just written, and differs only in letter case. On Windows and macOS it is the very same file."""
    if respelt and is_one_of(path, [respelt]):
        path.rename(respelt)
    elif os.path.lexists(path):
        path.unlink()
        with contextlib.suppress(OSError):
            os.removedirs(path.parent)


@contextlib.contextmanager
def _drafts_in(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        # On Windows, a file that is moved out of a private folder stays private.
        with ScratchFolder(folder / _DRAFTS, mode=0o777) as drafts:
            yield drafts
    finally:
        with contextlib.suppress(OSError):
            (folder / _DRAFTS).rmdir()


def clear_drafts(folder: Path) -> None:
    """Removes those that a killed process left, as any write into the folder does."""
    clear_abandoned(folder / _DRAFTS)
    with contextlib.suppress(OSError):
        (folder / _DRAFTS).rmdir()


def is_draft(name: str) -> bool:
    """Whether a write that is under way, or was killed, gives this name to a file or a folder."""
    return bool(_DRAFT.fullmatch(name))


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
