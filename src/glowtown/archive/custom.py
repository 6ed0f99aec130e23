"""The user's own source of files, given the checks and messages of a mount."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Protocol

from glowtown.archive.mount import BaseMount
from glowtown.archive.settings import Settings


class Archive(Protocol):
    """A read-only tree of files, which several threads may read at once. Paths are relative and "/"-separated."""

    def read(self, path: str) -> bytes | None:
        """The file's contents, or None if it is missing."""

    def files(self) -> Iterable[str]:
        """Every file's path."""


class CustomMount(BaseMount):
    def __init__(self, archive: Archive, settings: Settings) -> None:
        super().__init__(type(archive).__name__, settings, is_remote=False)
        self._archive = archive

    def files(self) -> list[str]:
        return sorted(self._archive.files())

    def local_path(self, path: str) -> Path | None:
        return None

    def close(self) -> None:
        """The archive is its owner's to close."""

    def _read_clean(self, path: str) -> bytes | None:
        data = self._archive.read(path)
        if data is None and (spelling := self.stored_spelling(path)):
            data = self._archive.read(spelling)
        return None if data is None else self._unpacked(data, path)

    def _names_in(self, folder: str) -> Collection[str]:
        prefix = f"{folder}/" if folder else ""
        return {path.removeprefix(prefix).partition("/")[0] for path in self.files() if path.startswith(prefix)}
