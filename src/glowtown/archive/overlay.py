"""Mounts stacked as mods."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from glowtown.archive.mount import Mount
from glowtown.archive.paths import tidy_path
from glowtown.core.errors import GlowtownError


class Overlay:
    """A mount in which later mounts override earlier ones. Closing it closes them all."""

    def __init__(self, mounts: Iterable[Mount]) -> None:
        self._mounts = list(mounts)
        self._base = self._mounts[0]
        self.name = self._base.name
        self.is_remote = any(mount.is_remote for mount in self._mounts)
        # Remembered so that naming a file does not download it again.
        self._last_read_from: dict[str, Mount] = {}

    def read(self, path: str) -> bytes:
        data = self._read_from_mods(path)
        return self._base.read(path) if data is None else data

    def read_optional(self, path: str) -> bytes | None:
        data = self._read_from_mods(path)
        return self._base.read_optional(path) if data is None else data

    def files(self) -> list[str] | None:
        names: set[str] = set()
        for mount in self._mounts:
            if (listed := mount.files()) is None:
                return None
            names.update(listed)
        return sorted(names)

    def describe(self, path: str) -> str:
        with contextlib.suppress(GlowtownError):
            return self._holder(path).describe(path)
        return self._base.describe(path)

    def local_path(self, path: str) -> Path | None:
        return self._holder(path).local_path(path)

    def close(self) -> None:
        for mount in self._mounts:
            mount.close()

    def _read_from_mods(self, path: str) -> bytes | None:
        for mount in reversed(self._mounts[1:]):
            if (data := mount.read_optional(path)) is not None:
                self._last_read_from[path] = mount
                return data
        self._last_read_from[path] = self._base
        return None

    def _holder(self, path: str) -> Mount:
        if path not in self._last_read_from:
            self._read_from_mods(path)
        return self._last_read_from[path]


class FolderOverlay:
    """Another mount's files, as if they lay in one folder of this one.

    It goes in an `Overlay`, above the base. It lists nothing, so its files are never packed.
    """

    def __init__(self, mount: Mount, folder: str) -> None:
        self._mount = mount
        self._prefix = f"{folder}/"
        self.name = mount.name
        self.is_remote = mount.is_remote

    def read(self, path: str) -> bytes:
        return self._mount.read(path.removeprefix(self._prefix))

    def read_optional(self, path: str) -> bytes | None:
        return self._mount.read_optional(path.removeprefix(self._prefix)) if path.startswith(self._prefix) else None

    def files(self) -> list[str]:
        return []

    def describe(self, path: str) -> str:
        return self._mount.describe(path.removeprefix(self._prefix))

    def local_path(self, path: str) -> Path | None:
        return self._mount.local_path(path.removeprefix(self._prefix))

    def close(self) -> None:
        self._mount.close()


class Without(Overlay):
    """A mount, less some of its files."""

    def __init__(self, mount: Mount, deleted: Iterable[str]) -> None:
        super().__init__([mount])
        self._deleted = set(deleted)

    def read(self, path: str) -> bytes:
        if tidy_path(path) in self._deleted:
            raise GlowtownError(f"{self.describe(path)}: this file has been deleted or renamed in the editor.")
        return super().read(path)

    def read_optional(self, path: str) -> bytes | None:
        return None if tidy_path(path) in self._deleted else super().read_optional(path)

    def local_path(self, path: str) -> Path | None:
        return None if tidy_path(path) in self._deleted else super().local_path(path)

    def files(self) -> list[str]:
        return [path for path in super().files() or [] if path not in self._deleted]
