"""The interface that every source of files shows, and the behaviour that its back ends share."""

import difflib
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from glowtown.archive.address import display_name, is_url
from glowtown.archive.inflate import inflate_if_gzip
from glowtown.archive.paths import clean_path, is_mac_metadata, join, match_spelling, printable
from glowtown.archive.settings import Settings
from glowtown.core.errors import GlowtownError


class Mount(Protocol):
    """A read-only tree of files, which several threads may read at once."""

    # For messages. It never holds a password or a query.
    name: str
    is_remote: bool

    def read(self, path: str) -> bytes:
        """The file's contents, inflated if they are gzip data."""

    def read_optional(self, path: str) -> bytes | None:
        """As `read`, but None for a missing file. A damaged file or a forbidden path is still an error."""

    def files(self) -> list[str] | None:
        """Every file, sorted and "/"-separated, or None if the mount cannot be listed."""

    def describe(self, path: str) -> str:
        """How to name the file in a message."""

    def local_path(self, path: str) -> Path | None:
        """The file on this machine that holds it (for a member of a zip, the zip), if there is one."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Location:
    """What a source names: the whole of `mount` if `file` is None, or else that file, with `mount` as its folder."""

    mount: Mount
    file: str | None


class BaseMount(ABC):
    """Checks paths, inflates gzip and words errors, so that a back end only fetches bytes by clean path."""

    def __init__(self, name: str, settings: Settings, *, is_remote: bool, chosen_file: str | None = None) -> None:
        """`chosen_file` is one that the user named directly, so the rules for paths do not apply to it."""
        self.name = name
        self.is_remote = is_remote
        self._settings = settings
        self._chosen_file = chosen_file
        self._warned: set[str] = set()

    def read(self, path: str) -> bytes:
        data = self.read_optional(path)
        if data is None:
            raise self.missing(path)
        return data

    def read_optional(self, path: str) -> bytes | None:
        path = self.clean(path)
        if not path or (is_mac_metadata(path) and path != self._chosen_file):
            return None
        return self._read_clean(path)

    def describe(self, path: str) -> str:
        if is_url(path):
            return f"{self.name}, {display_name(path)}"
        return join(self.name, printable(clean_path(path) or path))

    def clean(self, path: str) -> str:
        clean = path if path == self._chosen_file else clean_path(path)
        if clean is None:
            raise GlowtownError(
                f'{self.name}: the path "{display_name(path)}" is not allowed, because it could lead outside. '
                "Keep the file inside, and name it by a plain relative path."
            )
        return clean

    def missing(self, path: str) -> GlowtownError:
        folder, _, wanted = self.clean(path).rpartition("/")
        names = [name for name in self._names_in(folder) if not is_mac_metadata(name)]
        if not wanted or wanted in names:
            return GlowtownError(f"{self.describe(path)}: this is a folder, or not a plain file. Name a file.")
        likely = difflib.get_close_matches(wanted, names, n=1, cutoff=0.75)
        fix = f'Did you mean "{printable(likely[0])}"?' if likely else "Check the name and the folder."
        return GlowtownError(f"{self.describe(path)}: no such file. {fix}")

    @abstractmethod
    def _read_clean(self, path: str) -> bytes | None:
        """What `_unpacked` makes of the file's bytes, or None if it is missing."""

    def _names_in(self, folder: str) -> Collection[str]:
        """The files and folders directly in `folder`, where that is cheap to know."""
        return ()

    def stored_spelling(self, path: str) -> str | None:
        return match_spelling(path, self._names_in, self.describe(path), self._warn_once)

    def _unpacked(self, data: bytes, path: str) -> bytes:
        return inflate_if_gzip(data, self.describe(path), self._settings)

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._settings.warn(message)


def is_on_its_way(files: Mount, path: str) -> bool:
    """For readers that can do without a file for now, such as those of sounds and pictures.

    In a page, a game's files all exist from the start, but reading one blocks until it has been downloaded.
    """
    if sys.platform != "emscripten":
        return False
    import glowtown_page

    try:
        local = files.local_path(path) if glowtown_page.streaming else None
    except GlowtownError:
        return False  # reading it will give the reason
    return local is not None and bool(glowtown_page.isOnItsWay(str(local)))
