"""Gives a level another legend. Every map that is read by it is repainted, so that each cell means what it did."""

import contextlib
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from glowtown import archive
from glowtown.archive.paths import tidy_path
from glowtown.core.arrays import Bytes
from glowtown.core.errors import GlowtownError
from glowtown.core.files import write_together
from glowtown.editor.document.document import Document
from glowtown.editor.document.levels import ProjectLevels
from glowtown.editor.document.pictures import MapFile, RepaintedMap
from glowtown.level.legend import Legend, read_legend
from glowtown.level.legend_text import NEW_LEGEND, LegendText
from glowtown.level.map_file import read_map
from glowtown.level.project import LevelSettings, write_level_settings
from glowtown.project.models import ModelLibrary
from glowtown.project.sources import level_name

_NO_MEANING = 255


class ProjectLegends:
    def __init__(self, document: Document, levels: ProjectLevels) -> None:
        self._document = document
        self._levels = levels

    @contextlib.contextmanager
    def editing(self, step: str) -> Iterator[LegendText]:
        """The open level's legend. A level that has the usual colours is given a file."""
        document = self._document
        own = tidy_path(document.settings.legend)
        path = own or document.unused_path("legend", ".toml")
        text = LegendText(document.file(path) or NEW_LEGEND, path)
        yield text
        self._put(step, path, text.encode())

    def would_change_the_city(self, file: Path) -> bool:
        """Whether the map, as it is painted, means something else by this legend."""
        document = self._document
        legend = read_legend(_read(file), str(file))[0]
        if not (data := document.settings.map and self._levels.contents(document.settings.map)):
            return False
        paint = read_map(data, document.settings.map, legend, document.settings.pixel_size).paint
        return not np.array_equal(paint, _renumbering(document.legend, legend)[document.cells])

    def take(self, file: Path, repaint: bool) -> str:
        """Returns its path in the project. The models of its kits are copied at once, as imported ones are."""
        document = self._document
        data = _read(file)
        legend = read_legend(data, str(file))[0]
        copies = {}
        if file.resolve().is_relative_to(folder := document.folder.resolve()):
            path = file.resolve().relative_to(folder).as_posix()
        else:
            path = file.name if document.file(file.name) == data else document.unused_path(file.stem, ".toml")
            copies = self._kit_files(legend, file)
        with document.gesture("Take a legend"):
            if repaint:
                self._put("", path, data)
            else:
                document.take_in("", {path: data}, replace(document.settings, legend=path))
            write_together(copies)
        return path

    def _kit_files(self, legend: Legend, file: Path) -> dict[Path, bytes | None]:
        with contextlib.closing(archive.locate(str(file.parent)).mount) as mount:
            library = ModelLibrary(mount, {}, lambda message: None)  # the view warns when it loads them
            with contextlib.closing(library.manager):
                pieces = [asset for kit in library.load_kits(legend, mount, "").values() for asset in kit.values()]
                library.manager.require(own := [asset for asset in pieces if asset.request.mount is mount])
            files = {path: mount.read(path) for asset in own for path in asset.files.paths}
        for path, data in files.items():
            if self._document.mount.read_optional(path) not in (None, data):
                raise GlowtownError(f"{file}: its kit needs {path}, but the project has another. Rename one of them.")
        return {self._document.folder / path: data for path, data in files.items()}

    def _put(self, step: str, path: str, data: bytes) -> None:
        document = self._document
        current = self._levels.current
        legend = read_legend(data, path)[0]
        levels = {each: self._levels.settings(each) for each in self._levels.paths()}
        is_own = tidy_path(document.settings.legend) == path
        users = [each for each in levels if each == current or (is_own and tidy_path(levels[each].legend) == path)]
        shared_maps = {tidy_path(settings.map) for each, settings in levels.items() if each not in users}
        files: dict[str, bytes | None] = {path: data}
        for each in users:
            settings = levels[each]
            if (picture := self._repainted(each, settings, legend)) is not None:
                # A JPEG would smear the new colours, and a level with another legend needs the old ones.
                if tidy_path(settings.map) in shared_maps or settings.map.lower().endswith((".jpg", ".jpeg")):
                    levels[each] = replace(settings, map=document.unused_path(posixpath.splitext(each)[0], ".png"))
                files[tidy_path(levels[each].map)] = picture
            if each != current and levels[each] is not settings:
                files[each] = write_level_settings(levels[each])
        settings = levels[current]
        document.take_in(step, files, settings if is_own else replace(settings, legend=path))

    def _repainted(self, level: str, settings: LevelSettings, new: Legend) -> bytes | None:
        """Its map in the new legend's colours, or None if it needs no change."""
        old = self._document.legend
        if lost := {pin.type for pin in settings.pins} & {*old.meanings} - {*new.meanings}:
            raise ValueError(f'A building in "{level_name(level)}" is set to "{min(lost)}". Change its type first.')
        if old.colours == new.colours or not (data := settings.map and self._levels.contents(settings.map)):
            return None
        before = read_map(data, settings.map, old, settings.pixel_size).paint
        for meaning in (old.meanings[value] for value in np.unique(before).tolist()):
            if meaning != "ground" and new.colour_of(meaning) is None:
                raise ValueError(
                    f'The map of "{level_name(level)}" has "{meaning}" on it, which would be left with no colour. '
                    "Paint over it first."
                )
        cells = _renumbering(old, new)[before]
        as_read = read_map(data, settings.map, new, settings.pixel_size).paint.copy()
        # An old colour may still be nearest to the new one, but would be warned of as unknown.
        changed = [old.meanings.index(name) for colour, name in old.colours.items() if new.colours.get(colour) != name]
        as_read[np.isin(before, changed)] = _NO_MEANING
        if np.array_equal(as_read, cells):
            return None
        return RepaintedMap(MapFile(data, as_read, new, settings.pixel_size), cells).encode()


def _renumbering(old: Legend, new: Legend) -> Bytes:
    return np.array([new.meanings.index(name) if name in new.meanings else _NO_MEANING for name in old.meanings], "u1")


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise GlowtownError(f"{file}: cannot be read ({error.strerror}). Check its name and permissions.") from None
