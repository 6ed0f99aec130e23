"""Writes a site into its folder. A marker there lists what was written, and nothing else is ever removed."""

import contextlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file, clear_drafts, is_draft
from glowtown.publish.contents import SITE_MARKER

_VERSION = 1


def published_files(folder: Path) -> set[str]:
    """What an earlier `publish` left in the folder. Raises unless it is that, or empty, or new."""
    try:
        if not folder.exists() or (folder.is_dir() and all(is_draft(path.name) for path in folder.iterdir())):
            return set()
        marker = json.loads((folder / SITE_MARKER).read_bytes())
        version = int(marker["version"])
        names = {str(name) for name in marker["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        raise GlowtownError(
            f"{folder}: this already exists, and was not made by glowtown publish, so it was left untouched. "
            "Choose a new or empty folder."
        ) from None
    if version > _VERSION:
        raise GlowtownError(f"{folder}: this site is from a newer Glowtown. Upgrade, or choose another folder.")
    return names


def write_site(folder: Path, site: Mapping[str, bytes]) -> None:
    earlier = published_files(folder)
    # Marked first, so that a run which is cut short can be repeated.
    _mark(folder, earlier | site.keys())
    for path in folder.iterdir():
        if is_draft(path.name) and path.is_file():
            with contextlib.suppress(OSError):
                path.unlink()
    for name, data in site.items():
        with atomic_file(folder / name) as file:
            file.write(data)
    for name in earlier - site.keys():
        path = folder / name
        if folder.resolve() in path.resolve().parents:
            clear_drafts(path.parent)
            with contextlib.suppress(OSError):
                path.unlink(missing_ok=True)
                path.parent.rmdir()
    _mark(folder, site)


def _mark(folder: Path, names: Iterable[str]) -> None:
    with atomic_file(folder / SITE_MARKER) as file:
        file.write(json.dumps({"version": _VERSION, "files": sorted(names)}, indent=2).encode())
