"""Where imported files go in a project. Nothing is overwritten, and a file that is already there is used again."""

import itertools
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from glowtown.core.errors import GlowtownError
from glowtown.core.files import write_together

_OWN_FOLDER = ".model/"
"""What `locate_model` calls the folder of a model that was named directly."""


@dataclass(frozen=True)
class Bundle:
    """A file with its side files, which must stay where they are in relation to it."""

    kind: str
    path: str
    files: dict[str, bytes]
    home: str
    """The name of the folder or the zip that it came in, if it did."""
    already_at: str | None


def copy_in(project: Path, bundles: list[Bundle]) -> list[str]:
    """All of them, or none. Returns the path of each in the project."""
    planned: dict[str, bytes] = {}
    paths = [bundle.already_at or _plan(project, bundle, planned) for bundle in bundles]
    write_together({project / path: data for path, data in planned.items()})
    return paths


def _plan(project: Path, bundle: Bundle, planned: dict[str, bytes]) -> str:
    taken = {path.lower(): data for path, data in planned.items()}
    for places in _layouts(bundle, _root(project, "scripts" if bundle.kind == "script" else "assets")):
        there = {path: taken.get(place.lower(), _look(project, place)) for path, place in places.items()}
        if all(data is None or data == bundle.files[path] for path, data in there.items()):
            planned |= {places[path]: bundle.files[path] for path, data in there.items() if data is None}
            break
    return places[bundle.path]


def _root(project: Path, name: str) -> str:
    """As the project spells it."""
    found = next((entry for entry in sorted(project.iterdir(), reverse=True) if entry.name.lower() == name), None)
    if found and not found.is_dir():
        raise GlowtownError(f"{found}: imported files go in a folder of this name, but it is a file. Rename it.")
    return found.name if found else name


def _layouts(bundle: Bundle, root: str) -> Iterator[dict[str, str]]:
    """Ever more places to try: for each file, its path in the project."""
    paths = list(bundle.files)
    stem, suffix = posixpath.splitext(posixpath.basename(bundle.path))
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    if bundle.home:
        wrapper = f"{bundle.home}/" if all(path.startswith(f"{bundle.home}/") for path in paths) else ""
        for ending in endings:
            yield {path: f"{root}/{bundle.home}{ending}/{path.removeprefix(wrapper)}" for path in paths}
    elif len(paths) == 1:
        yield from ({bundle.path: f"{root}/{stem}{ending}{suffix}"} for ending in endings)
    else:
        # A model that finds its textures beside its own folder keeps a folder of its own.
        own = "" if all(path.startswith(_OWN_FOLDER) for path in paths) else "models/"
        names = {path: own + path.removeprefix(_OWN_FOLDER) if path.startswith(_OWN_FOLDER) else path for path in paths}
        if not own:
            yield {path: f"{root}/{name}" for path, name in names.items()}
        for ending in endings:
            yield {path: f"{root}/{stem}{ending}/{name}" for path, name in names.items()}


def _look(project: Path, path: str) -> bytes | bool | None:
    """A file's bytes, None if the place is free, or False if something else is in the way.

    Names that differ only in case count as one, as they do on other systems.
    """
    place = project
    for part in path.split("/"):
        if not place.is_dir():
            return False
        found = next((entry for entry in place.iterdir() if entry.name.lower() == part.lower()), None)
        if found is None:
            return None
        if found.name != part:
            return False
        place = found
    return place.read_bytes() if place.is_file() else False
