"""A document's files on disk: what each held when it was last read or written, and writing several as one."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from glowtown import archive
from glowtown.archive.paths import clean_path, tidy_path
from glowtown.core.errors import GlowtownError
from glowtown.core.files import write_together
from glowtown.core.watching import Stamp, stamp_of
from glowtown.editor.document.state import Contents, State


@dataclass
class Seen:
    stamp: Stamp
    data: bytes | None
    contents: Contents
    """What the document held when it matched `data`."""

    def matches(self, contents: Contents) -> bool:
        return contents == self.contents or contents == self.data


class Disk:
    def __init__(self, folder: Path, mount: archive.Mount, state: State) -> None:
        self._folder, self._mount, self._state = folder, mount, state
        self.seen: dict[str, Seen] = {}
        self._places: dict[str, Path] = {}

    def track(self, path: str) -> bytes | None:
        """The document's bytes for a file. The first call reads it, and from then on it is watched."""
        if clean_path(path) is None or ".." in path.replace("\\", "/").split("/"):
            raise GlowtownError(f"{path}: this could lead outside the project. Name it by a plain relative path.")
        if (path := tidy_path(path)) not in self.seen:
            stamp, data = self.read(path)
            self.seen[path], self._state.files[path] = Seen(stamp, data, data), data
        return self._state.files[path]

    def read(self, path: str) -> tuple[Stamp, bytes | None]:
        """Stamped first, so that a change during the read counts as a later one."""
        self._places[path] = self._mount.local_path(path) or self._folder / path
        return self.stamp(path), self._mount.read_optional(path)

    def stamp(self, path: str) -> Stamp:
        return stamp_of(self._places[path])

    def describe(self, path: str) -> str:
        return self._mount.describe(path)

    def missing(self, path: str) -> GlowtownError:
        return GlowtownError(f"{self.describe(path)}: no such file. Check the name and the folder.")

    def write(self, files: Mapping[str, bytes | None]) -> None:
        """None deletes. A link is written through."""
        write_together({self._places[path].resolve(): data for path, data in files.items()})
