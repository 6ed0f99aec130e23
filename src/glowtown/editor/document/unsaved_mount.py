"""A project's files as a document has them, so that the view shows a move or a replacement before it is saved."""

import contextlib
import os
import threading
from collections.abc import Mapping
from pathlib import Path

from glowtown.archive import Mount
from glowtown.archive.paths import tidy_path
from glowtown.core.claims import ScratchFolder, temporary_folder
from glowtown.core.errors import GlowtownError
from glowtown.editor.document.catalogue import kind_of
from glowtown.editor.document.disk import FileState

_NOT_WATCHED = ("level", "prefab", "legend")


class UnsavedMount:
    """Readers notice a change by the time stamp of a file's `local_path`, so it keeps those moving."""

    is_remote = False

    def __init__(self, saved: Mount, held: Mapping[str, bytes | None], seen: Mapping[str, FileState]) -> None:
        """`held` and `seen` are the document's own, and change as it does."""
        self.name = saved.name
        self._saved = saved
        self._held = held
        self._seen = seen
        self._announced: dict[str, bytes | None] = {}
        self._scratch: ScratchFolder | None = None
        self._copies: dict[str, Path] = {}
        self._copying = threading.Lock()

    def read(self, path: str) -> bytes:
        if (held := self._held_as(path)) is None:
            return self._saved.read(path)
        if (data := self._held[held]) is None:
            raise GlowtownError(f"{self.describe(path)}: this file has been deleted or renamed. Relink it, or undo.")
        return data

    def read_optional(self, path: str) -> bytes | None:
        held = self._held_as(path)
        return self._saved.read_optional(path) if held is None else self._held[held]

    def files(self) -> list[str]:
        unsaved = self._unsaved()
        added = {path for path, data in unsaved.items() if data is not None}
        return sorted(set(self._saved.files() or []).difference(unsaved) | added)

    def describe(self, path: str) -> str:
        return self._saved.describe(path)

    def local_path(self, path: str) -> Path | None:
        """For an unsaved file, a temporary copy, which goes when the file is next changed or saved."""
        if (held := self._held_as(path)) is None:
            return self._saved.local_path(path)
        if (data := self._held[held]) is None:
            return None
        with self._copying:
            try:
                if held not in self._copies:
                    self._scratch = self._scratch or temporary_folder()
                    (copy := self._scratch.path / held).parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(data)
                    self._copies[held] = copy
            except OSError as error:
                raise GlowtownError(f"{held}: no temporary copy can be made ({error.strerror}).") from error
            return self._copies[held]

    def announce_changes(self) -> None:
        """Whoever watches a file that has been replaced, restored or saved since the last call then reads it again."""
        unsaved = self._unsaved()
        for path in unsaved.keys() | self._announced.keys():
            if path in unsaved and path in self._announced and unsaved[path] is self._announced[path]:
                continue
            with self._copying, contextlib.suppress(OSError, GlowtownError):
                if copy := self._copies.pop(path, None):
                    copy.unlink()
                is_replaced = unsaved.get(path) is not None and self._seen[path].data is not None
                if is_replaced and kind_of(path) not in _NOT_WATCHED and (file := self._saved.local_path(path)):
                    os.utime(file)
        self._announced = unsaved

    def close(self) -> None:
        if self._scratch:
            self._scratch.close()
        self._saved.close()

    def _unsaved(self) -> dict[str, bytes | None]:
        return {path: data for path, data in list(self._held.items()) if self.is_unsaved(path)}

    def is_unsaved(self, path: str) -> bool:
        if path not in self._held:
            return False
        seen = self._seen[path]
        if (data := self._held[path]) is None:
            return seen.data is not None
        # Once a level or a painted map has been saved, the bytes that it was read from are older than the disk's.
        return isinstance(seen.contents, bytes | None) and not seen.matches(data)

    def _held_as(self, path: str) -> str | None:
        """The document's spelling of it, if it is unsaved."""
        if (path := tidy_path(path)) in self._held:
            return path if self.is_unsaved(path) else None
        return next((each for each in list(self._held) if each.lower() == path.lower() and self.is_unsaved(each)), None)
