"""A project's files by kind. A folder is listed again only when its own time stamp moves."""

import os
import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path

from glowtown.assets.requests import MODEL_SUFFIXES
from glowtown.fonts.face import FONT_SUFFIXES
from glowtown.level.project import GAME_FILE, SCRIPT_SUFFIXES
from glowtown.publish.contents import PLAYTEST_MARKER, TOOL_MARKERS
from glowtown.publish.kinds import CLUTTER, PICTURE_SUFFIXES, SOUND_SUFFIXES, suffix_of

KINDS = ("model", "prefab", "script", "image", "sound", "level", "legend", "shader", "font")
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
        self.by_kind: Mapping[str, tuple[str, ...]] = dict.fromkeys(KINDS, ())

    def __contains__(self, path: str) -> bool:
        return path.lower() in self._lower

    def refresh(self, held: Mapping[str, bytes | None]) -> None:
        """`held` has the files that the document holds, saved or not."""
        if (paths := [*self._walk(""), *(path for path, data in held.items() if data is not None)]) != self._paths:
            self._paths = paths
            self._lower = {path.lower() for path in paths}
            kinds = {path: _kind_of(path) for path in sorted(set(paths), key=str.lower)}
            by_kind = {kind: tuple(path for path in kinds if kinds[path] == kind) for kind in KINDS}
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
        entries = list(os.scandir(self._folder / prefix))
        if prefix and any(entry.name in (*TOOL_MARKERS, PLAYTEST_MARKER) for entry in entries):
            return [], []
        entries = [entry for entry in entries if entry.name[0] != "." and entry.name.lower() not in CLUTTER]
        folders = [f"{prefix}{entry.name}/" for entry in entries if entry.is_dir(follow_symlinks=False)]
        return [prefix + entry.name for entry in entries if entry.is_file()], folders


def _kind_of(path: str) -> str | None:
    folder = path.lower().partition("/")[0] if "/" in path else ""
    suffix = posixpath.splitext(path)[1].lower()
    if suffix == ".json":
        return {"prefabs": "prefab", "levels": "level", "": "level"}.get(folder)
    if suffix == ".toml":
        return None if path.lower() in (GAME_FILE, "pyproject.toml") else "legend"
    if suffix in (".glsl", *FONT_SUFFIXES):
        return "shader" if suffix == ".glsl" else "font"
    # The editor's own panels can't be attached to an object.
    return None if folder == "editor" and suffix == ".lua" else kind_by_suffix(path)
