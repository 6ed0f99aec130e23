"""Notices saved files by polling, which works on every file system and needs no thread."""

from pathlib import Path
from typing import TypeAlias

Stamp: TypeAlias = tuple[int, int, int] | None
"""It changes when a file is saved, and is None while there is no file."""


def stamp_of(file: Path) -> Stamp:
    try:
        status = file.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


class FileWatcher:
    """One reader's progress through the changes to some local files. Each goes by a name of the reader's choice."""

    def __init__(self) -> None:
        self.files: dict[str, Path] = {}
        self._seen: dict[str, Stamp] = {}

    def watch(self, name: str, file: Path, stamp: Stamp) -> None:
        """Take `stamp` before reading the file, so that a change during the read counts."""
        if file.suffix.lower() != ".zip":  # an open zip can't be read afresh
            self.files[name] = file
            self._seen[name] = stamp

    def changed(self) -> dict[str, Stamp]:
        """The new stamp of each file that has changed. It stays among them until it is marked as seen."""
        return {name: stamp for name, file in self.files.items() if (stamp := stamp_of(file)) != self._seen[name]}

    def mark_seen(self, name: str, stamp: Stamp) -> None:
        self._seen[name] = stamp
