"""A project's files by kind. A folder is listed again only when its own time stamp moves."""

import os
import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path

from glowtown.archive.paths import clean_path
from glowtown.assets.requests import MODEL_SUFFIXES
from glowtown.fonts.face import FONT_SUFFIXES
from glowtown.level.project import GAME_FILE, SCRIPT_SUFFIXES
from glowtown.publish.contents import PLAYTEST_MARKER, TOOL_MARKERS
from glowtown.publish.kinds import PICTURE_SUFFIXES, SOUND_SUFFIXES, is_hidden, suffix_of

KINDS = ("model", "prefab", "script", "image", "sound", "level", "legend", "shader", "font", "other", "folder")
FOLDER_MARKER = ".gitkeep"
"""An empty file that stands for a new folder, so that making one is an edit like any other."""
_SUFFIXES = {"model": MODEL_SUFFIXES, "script": SCRIPT_SUFFIXES, "image": PICTURE_SUFFIXES, "sound": SOUND_SUFFIXES}
_KIND_OF_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes}


def kind_by_suffix(path: str) -> str | None:
    return _KIND_OF_SUFFIX.get(suffix_of(path))


class Catalogue:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listings: dict[str, tuple[int, list[str], list[str]]] = {}
        self._paths: list[str] = []
        self._lower: set[str] = set()
        self._held: Mapping[str, bytes | None] = {}
        self._held_as: dict[str, bool] = {}
        self.by_kind: Mapping[str, tuple[str, ...]] = dict.fromkeys(KINDS, ())

    def __contains__(self, path: str) -> bool:
        """One that isn't listed may have been made since, or be hidden."""
        if path.lower() in self._lower or self._held.get(path) is not None:
            return True
        return path not in self._held and clean_path(path) == path and os.path.isfile(self._folder / path)  # noqa: PTH113

    def refresh(self, held: Mapping[str, bytes | None]) -> None:
        """`held` has the files that the document holds, saved or not. None is one that it has deleted."""
        self._held = held
        on_disk = list(self._walk(""))
        held_as = {path: data is not None for path, data in held.items()}
        if (on_disk, held_as) == (self._paths, self._held_as):
            return
        self._paths = on_disk
        self._held_as = held_as
        # The document may know a file by another spelling than the disk's, and its edits are under that one.
        respelt = {path.lower() for path in held.keys() - on_disk if held_as[path]}
        paths = {path for path in on_disk if path not in held and path.lower() not in respelt}
        paths.update(path for path in held if held_as[path])
        self._lower = {path.lower() for path in paths}
        folders = {path[:end] for path in paths for end, letter in enumerate(path) if letter == "/"}
        kinds = {path: kind_of(path) for path in paths if not path.endswith("/")} | dict.fromkeys(folders, "folder")
        ordered = sorted(kinds, key=lambda path: (path.lower(), path))
        by_kind = {kind: tuple(path for path in ordered if kinds[path] == kind) for kind in KINDS}
        self.by_kind = self.by_kind if by_kind == self.by_kind else by_kind

    def forget(self) -> None:
        """Two changes within one tick of the disk's clock leave one stamp."""
        self._listings.clear()

    def _walk(self, prefix: str) -> Iterator[str]:
        try:
            stamp = (self._folder / prefix).stat().st_mtime_ns
            if prefix not in self._listings or self._listings[prefix][0] != stamp:
                self._listings[prefix] = stamp, *self._list(prefix)
        except OSError:
            return
        _, files, folders = self._listings[prefix]
        yield from files
        for folder in folders:
            yield from self._walk(folder)

    def _list(self, prefix: str) -> tuple[list[str], list[str]]:
        """Its files and its folders. An empty folder is listed as a file of its own."""
        entries = list(os.scandir(self._folder / prefix))
        if prefix and any(entry.name in (*TOOL_MARKERS, PLAYTEST_MARKER) for entry in entries):
            return [], []
        if prefix and not entries:
            return [prefix], []
        entries = [entry for entry in entries if entry.name == FOLDER_MARKER or not is_hidden(entry.name)]
        folders = [f"{prefix}{entry.name}/" for entry in entries if entry.is_dir(follow_symlinks=False)]
        return [prefix + entry.name for entry in entries if entry.is_file()], folders


def kind_of(path: str) -> str:
    folder = path.lower().partition("/")[0] if "/" in path else ""
    suffix = posixpath.splitext(path)[1].lower()
    if suffix == ".json":
        return {"prefabs": "prefab", "levels": "level", "": "level"}.get(folder, "other")
    if suffix == ".toml":
        return "other" if path.lower() in (GAME_FILE, "pyproject.toml") else "legend"
    if suffix in (".glsl", *FONT_SUFFIXES):
        return "shader" if suffix == ".glsl" else "font"
    # The editor's own panels can't be attached to an object.
    return "other" if folder == "editor" and suffix == ".lua" else kind_by_suffix(path) or "other"
