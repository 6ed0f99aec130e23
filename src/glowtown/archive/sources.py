"""From what a user typed to a mount. Back ends are imported here on first use."""

import stat
from pathlib import Path

from glowtown.archive.address import is_url
from glowtown.archive.blob import FileBlob
from glowtown.archive.folder import FolderMount, file_type
from glowtown.archive.mount import Location
from glowtown.archive.paths import clean_path, is_zip_name, printable
from glowtown.archive.settings import Settings
from glowtown.core.errors import GlowtownError


def locate(source: str, settings: Settings | None = None) -> Location:
    """Find a path or a URL, which may continue inside a zip. The caller closes the mount."""
    settings = settings or Settings()
    if not source.strip():
        raise GlowtownError("The name of a file is empty. Give a path or a URL.")
    if is_url(source):
        from glowtown.archive.remote.remote_mount import locate_url

        return locate_url(source, settings)
    path = Path(source)
    return _locate_path(path if file_type(path) else Path(source.replace("\\", "/")), settings)


def _locate_path(path: Path, settings: Settings) -> Location:
    existing = next((place for place in (path, *path.parents) if file_type(place)), None)
    if existing is None:
        raise _no_such_file(path)
    rest = path.parts[len(existing.parts) :]
    if file_type(existing) == stat.S_IFDIR:
        folder = FolderMount(existing, settings)
        if not rest:
            return Location(folder, None)
        if clean_path("/".join(rest)) != "/".join(rest):
            raise _no_such_file(path)
        stored = folder.stored_spelling(rest[0])
        if stored is None:
            raise folder.missing("/".join(rest))
        if file_type(existing / stored) is None:
            raise _no_such_file(path, "A link on the way to it is broken.")
        return _locate_path(existing.joinpath(stored, *rest[1:]), settings)
    if is_zip_name(existing.name):
        from glowtown.archive.zip_mount import locate_in_zip

        name = printable(str(existing))
        return locate_in_zip(FileBlob(existing.absolute(), name), name, "/".join(rest), settings)
    if rest:
        raise _no_such_file(path, f'"{printable(existing.name)}" is not a folder or a zip.')
    return Location(FolderMount(path.parent, settings, chosen_file=path.name), path.name)


def _no_such_file(path: Path, fix: str = "Check the name and the folder.") -> GlowtownError:
    return GlowtownError(f"{printable(str(path))}: no such file. {fix}")
