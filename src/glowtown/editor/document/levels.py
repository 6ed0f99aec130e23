"""The levels of a document's project: making, renaming and opening them. Each of these is one undo step.

A level that is left stays in the document as a file, with its unsaved edits, so one Save writes them all.
"""

import contextlib
import posixpath
from collections.abc import Iterator
from dataclasses import replace

from glowtown.archive.paths import tidy_path
from glowtown.city.generate import GENERATOR_VERSION
from glowtown.core.errors import GlowtownError, suggest
from glowtown.core.text import decode_text
from glowtown.editor.document.document import Document
from glowtown.editor.document.game_file import with_first_level
from glowtown.editor.document.opening import check_level_name
from glowtown.editor.document.pictures import blank_png
from glowtown.editor.document.records import Edit
from glowtown.editor.document.state import as_bytes
from glowtown.level.project import GAME_FILE, LevelSettings, read_level_settings, write_level_settings
from glowtown.project.content import is_level
from glowtown.project.script_files import strings_in
from glowtown.project.sources import level_name


class ProjectLevels:
    """A level is known by its path."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._state = document._state
        self._verdicts: dict[str, tuple[bytes, bool]] = {}
        self._followed = self.current

    @property
    def current(self) -> str:
        return self._state.level_path

    @property
    def first(self) -> str:
        return tidy_path(self._document.game.level)

    def paths(self) -> list[str]:
        """The first level, and then the rest by name."""
        # The catalogue isn't brought up to date within a step.
        held = [path for path in self._state.files if path.startswith("levels/") and path.endswith(".json")]
        listed = {path.lower(): path for path in (*held, *self._document.assets()["level"], self.first, self.current)}
        found = [path for path in listed.values() if self._is_level(path)]
        return sorted(found, key=lambda path: (path != self.first, level_name(path).lower()))

    def contents(self, path: str) -> bytes | None:
        """What a save would leave in any file of the project."""
        self._document.file(path)
        return as_bytes(self._state.contents()[tidy_path(path)])

    def settings(self, path: str) -> LevelSettings:
        """With its objects, unless it is the open level."""
        return self._document.settings if path == self.current else self._read(path)

    def open(self, path: str) -> None:
        document = self._document
        if path == self.current:
            return
        self._check_known(path)
        left = {self.current: self.contents(self.current)}
        with self._switching(f"Open {level_name(path)}"):
            document.close_prefab()
            document._do("", Edit(dict.fromkeys(self._state.objects), left, {"level_path": path}))
            document.take_in("", {path: document.file(path)})

    def add(self, name: str, cells: int) -> None:
        """Opens a new one, with this one's legend and sizes. Its blank map is `cells` wide, and at 0 it has none."""
        path = self._free_path(name)
        now = self._document.settings
        settings = LevelSettings(GENERATOR_VERSION, "", now.legend)
        settings = replace(settings, cell_metres=now.cell_metres, floor_metres=now.floor_metres)
        files: dict[str, bytes | None] = {}
        if cells:
            settings = replace(settings, map=self._document.unused_path(_stem(path), ".png"))
            files[settings.map] = blank_png(cells, cells, self._document.legend)
        with self._switching("New level"):
            self._document.take_in("", files | {path: write_level_settings(settings)})
            self.open(path)

    def duplicate(self, path: str, name: str) -> None:
        """Opens the copy, which has a map of its own."""
        self._check_known(path)
        copy = self._free_path(name)
        with self._switching("Duplicate a level"):
            self._document.take_in("", self._copied(path, copy, with_map=True))
            self.open(copy)

    def rename(self, path: str, name: str) -> None:
        """A map that is named after it, and that is its alone, is renamed too."""
        self._check_known(path)
        if name == level_name(path):
            return
        new = self._free_path(name)
        own_map = self._own_map(path)
        with self._switching("Rename a level"):
            self._document.take_in("", self._copied(path, new, with_map=bool(own_map)))
            if path == self.current:
                self.open(new)
            if path == self.first:
                self.start_in(new)
            self._document.take_in("", dict.fromkeys([path, *own_map]))

    def delete(self, path: str) -> None:
        self._check_known(path)
        if path == self.first:
            raise ValueError(f'The game starts in "{level_name(path)}". Have it start in another level first.')
        with self._switching("Delete a level"):
            gone = dict.fromkeys([path, *self._own_map(path)])
            if path == self.current:
                self.open(self.first)
            self._document.take_in("", gone)

    def start_in(self, path: str) -> None:
        self._check_known(path)
        data = with_first_level(self._document.file(GAME_FILE) or b"", path)
        self._document.take_in(f"Start in {level_name(path)}", {GAME_FILE: data})

    def scripts_naming(self, name: str) -> list[str]:
        """Only their writer can tell whether such a string means the level."""
        document = self._document
        texts = {path: decode_text(document.mount.read_optional(path) or b"") for path in document.assets()["script"]}
        return [path for path, text in texts.items() if name in strings_in(text, path)]

    def follow_undo(self) -> None:
        """Undo and redo may have gone back to a level, and another program may have saved that since it was left."""
        document = self._document
        if self._followed != (path := self.current):
            self._followed = path
            data = document.file(path)
            if data is not None and _parsed(data, path) != _parsed(self._state.as_read.encode(), path):
                document.take_in(f"Reload {path}", {path: data})

    @contextlib.contextmanager
    def _switching(self, step: str) -> Iterator[None]:
        with self._document.gesture(step):
            yield
        self._followed = self.current

    def _is_level(self, path: str) -> bool:
        """One in levels/ is listed even if it is damaged, so that opening it says what is wrong."""
        if (data := self._document.file(path)) is None:
            return False
        if path in (self.first, self.current) or "/" in path:
            return True
        if path not in self._verdicts or self._verdicts[path][0] is not data:
            self._verdicts[path] = data, is_level(data)
        return self._verdicts[path][1]

    def _check_known(self, path: str) -> None:
        if path not in (known := self.paths()):
            raise ValueError(f"There is no level {path}. {suggest(path, known)}")

    def _read(self, path: str) -> LevelSettings:
        return _parsed(self.contents(path) or b"", path)

    def _free_path(self, name: str) -> str:
        check_level_name(name)
        if name.lower() in (level_name(path).lower() for path in self.paths()):
            raise GlowtownError(f'There is already a level called "{name}". Choose another name.')
        return f"levels/{name}.json"

    def _own_map(self, path: str) -> list[str]:
        """Its map, if that is named after it and no other level uses it."""
        picture = tidy_path(self.settings(path).map)
        if _stem(picture) != _stem(path):
            return []
        is_shared = any(tidy_path(self.settings(other).map) == picture for other in self.paths() if other != path)
        return [] if is_shared else [picture]

    def _copied(self, path: str, copy: str, with_map: bool) -> dict[str, bytes | None]:
        settings = self._read(path)
        if not (with_map and settings.map):
            return {copy: self.contents(path)}
        picture = self._document.unused_path(_stem(copy), posixpath.splitext(settings.map)[1])
        return {picture: self.contents(settings.map), copy: write_level_settings(replace(settings, map=picture))}


def _parsed(data: bytes, path: str) -> LevelSettings:
    return read_level_settings(data, path, GENERATOR_VERSION)[0]


def _stem(path: str) -> str:
    return posixpath.splitext(path)[0]
