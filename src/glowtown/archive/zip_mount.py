"""A zip, or a folder in one, as a mount; and following a path into zips within zips."""

from collections.abc import Collection
from pathlib import Path

from glowtown.archive.blob import Blob
from glowtown.archive.mount import BaseMount, Location
from glowtown.archive.paths import is_zip_name, join
from glowtown.archive.settings import Settings
from glowtown.archive.zip_archive import ZipArchive
from glowtown.core.errors import GlowtownError

MAX_DEPTH = 4
# A mod may hold nothing but one of a project's own folders, which is then no wrapper.
_PROJECT_FOLDERS = ("assets", "scripts")


def locate_in_zip(blob: Blob, name: str, path: str, settings: Settings, depth: int = 1) -> Location:
    """Find `path` in the zip that `blob` holds. The result owns the blob, which is closed on failure."""
    try:
        archive = ZipArchive(blob, name, settings)
        return ZipMount(archive, name, _wrapper(archive), settings, is_whole=True).locate(path, depth)
    except BaseException:
        blob.close()
        raise


def _wrapper(archive: ZipArchive) -> str:
    """The lone folder that holds everything, or ""."""
    if len(archive.folders[""]) != 1:
        return ""
    (only,) = archive.folders[""]
    return "" if only in archive.members or only.lower() in _PROJECT_FOLDERS else only


class ZipMount(BaseMount):
    def __init__(self, archive: ZipArchive, name: str, root: str, settings: Settings, *, is_whole: bool) -> None:
        """`is_whole` says that this stands for the zip itself, so that `root` is at most its wrapper."""
        super().__init__(name, settings, is_remote=archive.blob.is_remote)
        self._archive = archive
        self._root = root
        # For paths that spell the wrapper out.
        self._unwrapped = ZipMount(archive, name, "", settings, is_whole=False) if is_whole and root else None

    def files(self) -> list[str]:
        prefix = f"{self._root}/" if self._root else ""
        return sorted(path.removeprefix(prefix) for path in self._archive.members if path.startswith(prefix))

    def local_path(self, path: str) -> Path | None:
        return self._archive.blob.local_path if self._find(self.clean(path)) in self._archive.members else None

    def close(self) -> None:
        self._archive.blob.close()

    def missing(self, path: str) -> GlowtownError:
        if self._unwrapped and self.clean(path).startswith(f"{self._root}/"):
            return self._unwrapped.missing(path)
        return super().missing(path)

    def locate(self, path: str, depth: int) -> Location:
        path = self.clean(path)
        parts = path.split("/")
        for count, part in enumerate(parts, 1):
            front = "/".join(parts[:count])
            if is_zip_name(part) and (member := self._archive.members.get(self._find(front) or "")):
                name = self.describe(front)
                if depth == MAX_DEPTH:
                    raise GlowtownError(f"{name}: zips may be nested only {MAX_DEPTH} deep. Unpack the outer one.")
                inner = self._archive.open_inner(member, name)
                return locate_in_zip(inner, name, "/".join(parts[count:]), self._settings, depth + 1)
        found = self._find(path)
        if found is None:
            raise self.missing(path)
        if found in self._archive.members:
            folder, _, file = found.rpartition("/")
            return Location(self._inner_folder(folder, "/".join(parts[:-1])), file)
        return Location(self._inner_folder(found, path), None)

    def _inner_folder(self, root: str, path: str) -> "ZipMount":
        return ZipMount(self._archive, self.describe(path), root, self._settings, is_whole=False) if path else self

    def _read_clean(self, path: str) -> bytes | None:
        member = self._archive.members.get(self._find(path) or "")
        if member is None:
            return None
        with self._archive.forgetting_on_error(member):
            return self._unpacked(self._archive.read(member, self.describe(path)), path)

    def _find(self, path: str) -> str | None:
        """The full name in the zip of a file or folder."""
        if (stored := self.stored_spelling(path)) is not None:
            return join(self._root, stored)
        return self._unwrapped._find(path) if self._unwrapped else None

    def _names_in(self, folder: str) -> Collection[str]:
        return self._archive.folders.get(join(self._root, folder), ())
