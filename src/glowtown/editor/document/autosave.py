"""Unsaved files, kept in a hidden folder of the project until they are saved or discarded."""

import contextlib
import hashlib
import io
import json
import os
import posixpath
import time
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from glowtown.core.claims import Claim, is_claimed
from glowtown.core.errors import GlowtownError
from glowtown.core.files import write_together
from glowtown.core.jobs import Job, Pending, ThreadPerJob
from glowtown.editor.document.records import LevelContents
from glowtown.editor.document.state import Contents, as_bytes

HIDDEN_FOLDER = ".glowtown"
_VERSION = b"1"
_OBJECTS_PER_SLICE = 20
_REST_SECONDS = 0.002


@dataclass(frozen=True)
class Recovery:
    """The edits of an editor that never closed."""

    time: float
    """In seconds since the epoch."""
    files: Mapping[str, bytes | None]
    """None is one that was deleted."""
    based_on: Mapping[str, str]
    """A digest of each file that the edits were made to."""
    path: Path


def digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()


class Autosave:
    """Each editor writes a file of its own, so that none overwrites edits that are waiting to be recovered."""

    def __init__(self, folder: Path, level_path: str) -> None:
        self._folder = folder / HIDDEN_FOLDER
        self._level_path = level_path
        self._path = self._folder / f"autosave-{os.urandom(8).hex()}.zip"
        self._writing: Pending[None] | None = None
        self._claim = Claim(self._path)

    @property
    def exists(self) -> bool:
        return os.path.exists(self._path)  # noqa: PTH110 (pathlib's can raise)

    @property
    def busy(self) -> bool:
        return self._writing is not None and not self._writing.done()

    def start(self, files: Mapping[str, Contents], on_disk: Mapping[str, bytes | None]) -> None:
        """On a thread. With no files, the last autosave is deleted."""
        self._writing = ThreadPerJob().submit(self._write(files, on_disk))

    def finish(self) -> None:
        """Wait for it, and raise if it failed."""
        writing = self._writing
        self._writing = None
        if writing:
            writing.result()

    def clear(self) -> None:
        with contextlib.suppress(GlowtownError):
            self.finish()
        discard(self._path)
        self._claim.release()

    def close(self) -> None:
        """From now on, other editors offer what it kept."""
        self._claim.release()

    def find_recovery(self) -> Recovery | None:
        """The newest that another editor left, in any level. Those of editors that are still open are theirs."""
        found = [_read(path) for path in self._folder.glob("autosave-*.zip") if not is_claimed(path)]
        newest = max(filter(None, found), key=lambda recovery: recovery.time, default=None)
        if newest and newest.files.get(self._level_path, b"") is None:
            # It was renamed. The open level can't go, so it stays beside the new one, with its map.
            own = self._level_path, f"{posixpath.splitext(self._level_path)[0]}.png"
            files = {path: data for path, data in newest.files.items() if data is not None or path not in own}
            newest = replace(newest, files=files, based_on={path: newest.based_on[path] for path in files})
        return newest

    def _write(self, files: Mapping[str, Contents], on_disk: Mapping[str, bytes | None]) -> Job[None]:
        for level in (each for each in files.values() if isinstance(each, LevelContents)):
            unwritten = [item for item in level.objects.values() if "written" not in vars(item)]
            for start in range(0, len(unwritten), _OBJECTS_PER_SLICE):
                _ = [item.written for item in unwritten[start : start + _OBJECTS_PER_SLICE]]
                time.sleep(_REST_SECONDS)  # so that frames don't wait for the GIL
                yield start / len(unwritten)
        encoded = {path: as_bytes(contents) for path, contents in files.items()}
        if not encoded:
            discard(self._path)
            return
        with zipfile.ZipFile(file := io.BytesIO(), "w") as kept:
            kept.writestr("version", _VERSION)
            kept.writestr("about.json", json.dumps({path: digest(on_disk[path]) for path in encoded}))
            kept.writestr("deleted.json", json.dumps([path for path, data in encoded.items() if data is None]))
            for number, data in enumerate(encoded.values()):
                if data is not None:
                    kept.writestr(str(number), data)
        self._claim.take()
        write_together({self._folder / ".gitignore": b"*\n", self._path: file.getvalue()})


def discard(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()


def _read(path: Path) -> Recovery | None:
    try:
        with zipfile.ZipFile(path) as kept:
            if kept.read("version") != _VERSION:  # it is left for the release that wrote it
                return None
            based_on = dict(json.loads(kept.read("about.json")))
            members = {member: kept.read(member) for member in kept.namelist()}
            deleted = json.loads(members.get("deleted.json", "[]"))
            files = {name: None if name in deleted else members[str(number)] for number, name in enumerate(based_on)}
        return Recovery(path.stat().st_mtime, files, based_on, path)
    except (OSError, ValueError, TypeError, KeyError, zipfile.BadZipFile):
        return None
