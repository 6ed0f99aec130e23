"""Notices when the local files that a model was read from change."""

import posixpath
from pathlib import Path

from glowtown.archive import Mount
from glowtown.core.files import stamp_of


class WatchedFiles:
    def __init__(self, mount: Mount) -> None:
        self._mount = mount
        self.paths: list[str] = []
        """In the mount: every file that was found."""
        self._stamps: dict[Path, tuple[int, int] | None] = {}

    def read_optional(self, path: str) -> bytes | None:
        """The first file read is the model. Side files that are missing beside it are watched for too."""
        local = self._mount.local_path(path)
        if local is None and self._stamps and self.paths:
            relative = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{self.paths[0]}"))
            local = next(iter(self._stamps)).parent / relative
        # Stamped first, so that a change during the read counts. An open zip can't be read afresh.
        if local and local.suffix.lower() != ".zip":
            self._stamps.setdefault(local, stamp_of(local))
        if (data := self._mount.read_optional(path)) is not None:
            self.paths.append(path)
        return data

    def keep_watching(self, earlier: "WatchedFiles") -> None:
        """A program may delete a file before it writes the new one, and then a reload doesn't find it."""
        self._stamps = {path: None for path in earlier._stamps if not stamp_of(path)} | self._stamps

    def changed(self) -> bool:
        return any(stamp_of(path) != stamp for path, stamp in self._stamps.items())
