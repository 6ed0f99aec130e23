"""A document's files on disk: what each held when it was last read or written, and the edit that takes one in."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from glowtown import archive
from glowtown.archive.paths import clean_path, tidy_path
from glowtown.city.generate import GENERATOR_VERSION
from glowtown.core.errors import GlowtownError
from glowtown.core.files import write_together
from glowtown.core.watching import Stamp, stamp_of
from glowtown.editor.document.pictures import MapFile
from glowtown.editor.document.records import Edit, Item, LevelContents, Notice
from glowtown.editor.document.state import NO_CELLS, Contents, State, as_bytes
from glowtown.level.legend import DEFAULT_LEGEND, read_legend
from glowtown.level.map_file import read_map
from glowtown.level.objects import PlacedObject
from glowtown.level.project import GAME_FILE, LevelSettings, read_game_settings, read_level_settings, read_prefab


@dataclass
class FileState:
    stamp: Stamp
    data: bytes | None
    contents: Contents
    """What the document held when it matched `data`."""

    def matches(self, contents: Contents) -> bool:
        return contents == self.contents or contents == self.data


class Disk:
    def __init__(self, folder: Path, mount: archive.Mount, state: State) -> None:
        self._folder = folder
        self._mount = mount
        self._state = state
        self.seen: dict[str, FileState] = {}
        self._places: dict[str, Path] = {}
        self._respelt: set[str] = set()

    def note_respellings(self, files: Mapping[str, bytes | None]) -> None:
        """A rename that changes only letter case needs its two names kept apart, which a mount takes for one."""
        everything = {**self._state.files, **files}
        gone = {path.lower() for path, data in everything.items() if data is None}
        self._respelt |= gone & {
            path.lower() for path, data in files.items() if data is not None and path not in self.seen
        }

    def track(self, path: str) -> bytes | None:
        """The document's bytes for a file. The first call reads it, and from then on it is watched."""
        if clean_path(path) is None or ".." in path.replace("\\", "/").split("/"):
            raise GlowtownError(f"{path}: this could lead outside the project. Name it by a plain relative path.")
        if (path := tidy_path(path)) not in self.seen:
            stamp, data = self.read(path)
            self.seen[path] = FileState(stamp, data, data)
            self._state.files[path] = data
        return self._state.files[path]

    def read(self, path: str) -> tuple[Stamp, bytes | None]:
        """Stamped first, so that a change during the read counts as a later one."""
        place = self._folder / path
        if path.lower() in self._respelt and place.parent.is_dir() and place.name not in os.listdir(place.parent):  # noqa: PTH208
            self._places[path] = place
            return self.stamp(path), None
        self._places[path] = self._mount.local_path(path) or self._folder / path
        return self.stamp(path), self._mount.read_optional(path)

    def stamp(self, path: str) -> Stamp:
        return stamp_of(self._places[path])

    def describe(self, path: str) -> str:
        return self._mount.describe(path)

    def require(self, path: str, pending: Mapping[str, bytes | None] | None = None) -> bytes:
        """As `track`, for a file that must exist. One in `pending` is taken from there."""
        data = pending[tidy_path(path)] if pending and tidy_path(path) in pending else self.track(path)
        if data is None:
            raise GlowtownError(f"{self.describe(path)}: no such file. Check the name and the folder.")
        return data

    def write(self, files: Mapping[str, bytes | None]) -> None:
        """None deletes. A link is written through."""
        places = {path: place.resolve() if place.is_symlink() else place for path, place in self._places.items()}
        written = {places[path]: data for path, data in files.items() if data is not None}
        # On Windows, two spellings of a path are equal.
        write_together(written | {places[path]: None for path in files if places[path] not in written})
        for place in written:
            if any(data is None and places[path] == place for path, data in files.items()):
                next(each for each in place.parent.iterdir() if each == place).rename(place)


class Reader:
    """From files' bytes to an edit. Opening, reloading and recovering all come through here.

    It changes nothing, so a file that can't be read leaves the document as it was.
    """

    def __init__(self, state: State, disk: Disk, notices: list[Notice]) -> None:
        """The files' warnings are added to `notices` only if all of them can be read."""
        self._state = state
        self._disk = disk
        self._notices = notices
        self._warnings: list[str] = []

    def edit_for(self, files: Mapping[str, bytes | None], settings: LevelSettings | None = None) -> Edit:
        """The edit after which the document has these files, and these settings if they are given."""
        edit = Edit(files=dict(files))
        self._disk.note_respellings(files)
        for path, data in files.items():
            self._disk.track(path)
            if path == GAME_FILE:
                edit.values["game"], warnings = read_game_settings(*self._named(path, edit))
                self._warnings += warnings
            elif path == self._state.level_path:
                settings = self._read_level(edit)
            elif data is not None and path.lower().startswith("prefabs/"):
                self._warnings += read_prefab(*self._named(path, edit))[1]
        edit.values["settings"] = settings = settings or self._state.settings
        self._read_map(settings, edit)
        self._notices += [Notice(warning, "warning") for warning in self._warnings]
        return edit

    def _named(self, path: str, edit: Edit) -> tuple[bytes, str]:
        return self._disk.require(path, edit.files), self._disk.describe(path)

    def _read_level(self, edit: Edit) -> LevelSettings:
        state = self._state
        settings, warnings = read_level_settings(*self._named(state.level_path, edit), GENERATOR_VERSION)
        self._warnings += warnings
        # An object that seems to be the same one keeps its id, and so stays selected.
        known = defaultdict(list)
        before = state.level_objects()
        for object_id in reversed([*state.with_descendants(state.children(None))]):
            if object_id in before:
                known[_identity(before[object_id].placed)].append(object_id)
        objects = flatten(settings.objects, None, state, known)
        edit.objects = {**dict.fromkeys(before), **objects}
        edit.values["as_read"] = LevelContents(settings := replace(settings, objects=()), objects)
        return settings

    def _read_map(self, settings: LevelSettings, edit: Edit) -> None:
        state = self._state
        legend = state.legend
        old = state.settings
        if settings.legend != old.legend or tidy_path(settings.legend) in edit.files:
            legend = DEFAULT_LEGEND
            if settings.legend:
                legend, warnings = read_legend(*self._named(settings.legend, edit))
                self._warnings += warnings
        is_same_map = tidy_path(settings.map) == tidy_path(old.map) and tidy_path(settings.map) not in edit.files
        if is_same_map and settings.pixel_size == old.pixel_size and legend == state.legend:
            return
        if state.map_file and tidy_path(old.map) not in edit.files:
            edit.files[tidy_path(old.map)] = as_bytes(state.map_contents())  # so that unsaved paint isn't lost
        edit.values |= {"legend": legend, "map_file": None, "cells": NO_CELLS}
        if settings.map:
            data, name = self._named(settings.map, edit)
            painted = read_map(data, name, legend, settings.pixel_size)
            painted.paint.flags.writeable = False
            edit.values["map_file"] = MapFile(data, painted.paint, legend, settings.pixel_size)
            edit.values["cells"] = painted.paint
            self._warnings += painted.warnings


def flatten(
    trees: Iterable[PlacedObject], parent: int | None, state: State, known: Mapping[object, list[int]] | None = None
) -> dict[int, Item]:
    """Items that come after the parent's present children, each before its own."""
    items: dict[int, Item] = {}
    for placed in trees:
        number = next(state.numbers)
        earlier = known and known.get(_identity(placed))
        object_id = earlier.pop() if earlier else number
        alone = placed
        if placed.children or "children" in placed.given:
            alone = replace(placed, children=(), given=tuple(key for key in placed.given if key != "children"))
        items[object_id] = Item(alone, parent, number)
        items |= flatten(placed.children, object_id, state, known)
    return items


def _identity(placed: PlacedObject) -> object:
    return placed.name, placed.model, placed.prefab
