"""Another mount's files, as if they lay in one folder of this one."""

from pathlib import Path

from glowtown.archive.mount import Mount


class Grafted:
    """For an `Overlay`, above its base. It lists nothing, so its files are never packed."""

    def __init__(self, mount: Mount, folder: str) -> None:
        self._mount, self._prefix = mount, f"{folder}/"
        self.name, self.is_remote = mount.name, mount.is_remote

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
