"""A folder on this machine, as a mount."""

import os
import stat
from collections.abc import Collection, Iterator
from pathlib import Path

from glowtown.archive.blob import unreadable
from glowtown.archive.inflate import read_within_limit
from glowtown.archive.mount import BaseMount
from glowtown.archive.paths import clean_path, is_mac_metadata, join, printable
from glowtown.archive.settings import Settings
from glowtown.core.errors import GlowtownError


def file_type(path: Path) -> int | None:
    """One of stat's S_IF constants, or None if nothing is there. Links are followed."""
    try:
        return stat.S_IFMT(path.stat().st_mode)
    except PermissionError as error:
        raise unreadable(printable(str(path)), error) from None
    except (OSError, ValueError):
        return None


class FolderMount(BaseMount):
    def __init__(self, root: Path, settings: Settings, chosen_file: str | None = None) -> None:
        super().__init__(printable(str(root)), settings, is_remote=False, chosen_file=chosen_file)
        self.root = root.resolve()

    def describe(self, path: str) -> str:
        return super().describe(path).removeprefix("./")

    def files(self) -> list[str]:
        return sorted(self._walk("", (self.root,)))

    def local_path(self, path: str) -> Path | None:
        path = self.clean(path)
        if path == self._chosen_file:
            # It may be a link to anywhere, or a pipe.
            return self.root / path if file_type(self.root / path) else None
        stored = None if is_mac_metadata(path) else self.stored_spelling(path)
        if stored is None:
            return None
        if self._target(stored) is None:
            raise GlowtownError(
                f"{self.describe(path)}: this is a link that leads outside its folder. Put the file itself there."
            )
        return self.root / stored if file_type(self.root / stored) == stat.S_IFREG else None

    def close(self) -> None:
        """A folder holds nothing open."""

    def _read_clean(self, path: str) -> bytes | None:
        found = self.local_path(path)
        if found is None:
            return None
        name = self.describe(path)
        try:
            with found.open("rb") as file:
                self._settings.check_size(size := os.fstat(file.fileno()).st_size, name)
                # One read needs no copying, and so never holds the GIL. A pipe has no size to go by.
                data = file.read(size) if size else read_within_limit(file, name, self._settings)
                return self._unpacked(data, path)
        except OSError as error:
            raise unreadable(name, error) from None

    def _names_in(self, folder: str) -> Collection[str]:
        # Matching against the listing makes letter case count alike on every system, and hides devices such as NUL.
        try:
            return os.listdir(self.root / folder)  # noqa: PTH208
        except PermissionError as error:
            raise unreadable(self.describe(folder), error) from None
        except (OSError, ValueError):
            return ()

    def _target(self, path: str) -> Path | None:
        """Where `path` leads once links are followed, or None if that is outside the mount."""
        target = Path(os.path.realpath(self.root / path))
        return target if target.is_relative_to(self.root) else None

    def _walk(self, folder: str, ancestors: tuple[Path, ...]) -> Iterator[str]:
        for name in self._names_in(folder):
            path = join(folder, name)
            if path == self._chosen_file:
                yield path
            elif clean_path(path) == path and not is_mac_metadata(name) and (target := self._target(path)):
                kind = file_type(target)
                if kind == stat.S_IFREG:
                    yield path
                elif kind == stat.S_IFDIR and target not in ancestors:
                    yield from self._walk(path, (*ancestors, target))
