"""From files' bytes to the edit that takes them in. Opening, reloading and recovering all come through here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from glowtown.archive.paths import tidy_path
from glowtown.city.generate import GENERATOR_VERSION
from glowtown.editor.document.disk import Disk
from glowtown.editor.document.pictures import MapFile
from glowtown.editor.document.records import Edit, Item, LevelContents
from glowtown.editor.document.state import NO_CELLS, State, as_bytes
from glowtown.level.legend import DEFAULT_LEGEND
from glowtown.level.legend_file import read_legend
from glowtown.level.map_file import read_map
from glowtown.level.objects import PlacedObject
from glowtown.level.project import GAME_FILE, LevelSettings, read_game_settings, read_level_settings, read_prefab


class Reader:
    """It changes nothing, so a file that can't be read leaves the document as it was."""

    def __init__(self, state: State, disk: Disk) -> None:
        self._state, self._disk = state, disk
        self.warnings: list[str] = []

    def edit_for(self, files: Mapping[str, bytes | None], settings: LevelSettings | None = None) -> Edit:
        """The edit after which the document has these files, and these settings if they are given."""
        state, edit = self._state, Edit(files=dict(files))
        for path, data in files.items():
            self._disk.track(path)
            if path == GAME_FILE:
                edit.values["game"], warnings = read_game_settings(*self._named(path, edit))
                self.warnings += warnings
            elif path == state.level_path:
                settings = self._read_level(edit)
            elif data is not None and path.lower().startswith("prefabs/"):
                self.warnings += read_prefab(*self._named(path, edit))[1]
        edit.values["settings"] = settings = settings or state.settings
        self._read_map(settings, edit)
        return edit

    def _named(self, path: str, edit: Edit) -> tuple[bytes, str]:
        data = edit.files[tidy_path(path)] if tidy_path(path) in edit.files else self._disk.track(path)
        if data is None:
            raise self._disk.missing(path)
        return data, self._disk.describe(path)

    def _read_level(self, edit: Edit) -> LevelSettings:
        state = self._state
        settings, warnings = read_level_settings(*self._named(state.level_path, edit), GENERATOR_VERSION)
        self.warnings += warnings
        # An object that seems to be the same one keeps its id, and so stays selected.
        known = defaultdict(list)
        for object_id in reversed([*state.with_descendants(state.children(None))]):
            known[_identity(state.objects[object_id].placed)].append(object_id)
        objects = flatten(settings.objects, None, state, known)
        edit.objects = {**dict.fromkeys(state.objects), **objects}
        edit.values["as_read"] = LevelContents(settings := replace(settings, objects=()), objects)
        return settings

    def _read_map(self, settings: LevelSettings, edit: Edit) -> None:
        state, legend, old = self._state, self._state.legend, self._state.settings
        if settings.legend != old.legend or tidy_path(settings.legend) in edit.files:
            legend, warnings = (
                read_legend(*self._named(settings.legend, edit)) if settings.legend else (DEFAULT_LEGEND, [])
            )
            self.warnings += warnings
        same_reading = (tidy_path(settings.map), settings.pixel_size, legend) == (
            tidy_path(old.map),
            old.pixel_size,
            state.legend,
        )
        if same_reading and tidy_path(settings.map) not in edit.files:
            return
        if state.map_file and tidy_path(old.map) not in edit.files:
            edit.files[tidy_path(old.map)] = as_bytes(state.map_contents())  # so that unsaved paint isn't lost
        edit.values |= {"legend": legend, "map_file": None, "cells": NO_CELLS}
        if settings.map:
            data, name = self._named(settings.map, edit)
            painted = read_map(data, name, legend, settings.pixel_size)
            painted.paint.flags.writeable = False
            edit.values |= {
                "map_file": MapFile(data, painted.paint, legend, settings.pixel_size),
                "cells": painted.paint,
            }
            self.warnings += painted.warnings


def flatten(
    trees: Iterable[PlacedObject], parent: int | None, state: State, known: Mapping[object, list[int]] | None = None
) -> dict[int, Item]:
    """Items that come after the parent's present children, each before its own."""
    items: dict[int, Item] = {}
    for placed in trees:
        number, earlier = next(state.numbers), known and known.get(_identity(placed))
        object_id = earlier.pop() if earlier else number
        alone = placed
        if placed.children or "children" in placed.given:
            alone = replace(placed, children=(), given=tuple(key for key in placed.given if key != "children"))
        items[object_id] = Item(alone, parent, number)
        items |= flatten(placed.children, object_id, state, known)
    return items


def _identity(placed: PlacedObject) -> object:
    return placed.name, placed.model, placed.prefab
