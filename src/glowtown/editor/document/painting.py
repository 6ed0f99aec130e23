"""The part of `Document` that paints its map. A cell is (x, y), and may lie off the map."""

import itertools
import posixpath
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from glowtown import archive
from glowtown.core import checks
from glowtown.core.arrays import Bools, Bytes
from glowtown.core.errors import GlowtownError, suggest
from glowtown.editor.document.base import DocumentBase
from glowtown.editor.document.pictures import MapFile, as_png, blank_png
from glowtown.editor.document.records import Edit
from glowtown.editor.document.state import tidy
from glowtown.level.map_file import MAX_CELLS, read_map

Cell = tuple[int, int]
_FARTHEST = 4 * MAX_CELLS


class Painting(DocumentBase):
    """`paint` is one of the legend's meanings."""

    def paint_stroke(self, cells: Sequence[Cell], paint: str, size: int = 1) -> None:
        """A square brush, `size` cells wide, drawn from each cell to the next."""
        size, (painted, value) = checks.whole(size, "size", least=1), self._canvas(paint)
        points = [*map(_cell, cells)]
        for (x0, y0), (x1, y1) in itertools.pairwise(points[:1] + points):
            steps = max(abs(x1 - x0), abs(y1 - y0), 1)
            for step in range(steps + 1):
                x = x0 + (2 * (x1 - x0) * step + steps) // (2 * steps) - (size - 1) // 2
                y = y0 + (2 * (y1 - y0) * step + steps) // (2 * steps) - (size - 1) // 2
                painted[_span(y, y + size), _span(x, x + size)] = value
        self._repaint(f"Paint {paint}", painted)

    def paint_line(self, start: Cell, end: Cell, paint: str, size: int = 1) -> None:
        self.paint_stroke([start, end], paint, size)

    def paint_rectangle(self, corner: Cell, opposite: Cell, paint: str) -> None:
        """Filled, with both corners."""
        painted, value = self._canvas(paint)
        (left, right), (top, bottom) = map(sorted, zip(_cell(corner), _cell(opposite), strict=True))
        painted[_span(top, bottom + 1), _span(left, right + 1)] = value
        self._repaint(f"Paint {paint}", painted)

    def paint_fill(self, cell: Cell, paint: str) -> None:
        """The cells of the same paint that are joined to it by their sides."""
        (painted, value), (x, y) = self._canvas(paint), _cell(cell)
        if 0 <= x < painted.shape[1] and 0 <= y < painted.shape[0]:
            for row, start, stop in _joined_runs(painted == painted[y, x], x, y):
                painted[row, start:stop] = value
            self._repaint(f"Fill with {paint}", painted)

    def replace_map(self, image: Path) -> None:
        """With a copy of a picture, of any size, read at one pixel to a cell."""
        location = archive.locate(str(image))
        try:
            if location.file is None:
                raise GlowtownError(f"{image}: this is a folder. A map is a picture.")
            data = location.mount.read(location.file)
        finally:
            location.mount.close()
        legend, settings = self._state.legend, self._state.settings
        paint = read_map(data, str(image), legend).paint
        data = data if data.startswith(b"\x89PNG") else as_png(MapFile(data, paint, legend, 1))
        path = settings.map if settings.map.lower().endswith(".png") else self._new_map_path()
        self._take_in("Replace the map", {tidy(path): data}, replace(settings, map=path, pixel_size=1))

    def start_map(self, width: int = 64, height: int = 64) -> None:
        """Bare ground, for a level that has no map. The sizes are in cells."""
        if self._state.map_file:
            raise ValueError("This level has a map already. Paint over it, or replace it.")
        sides = [checks.whole(side, name, least=1) for side, name in ((width, "width"), (height, "height"))]
        if max(sides) > MAX_CELLS:
            raise ValueError(f"The limit for a map is {MAX_CELLS} x {MAX_CELLS} cells.")
        path, data = self._new_map_path(), blank_png(sides[0], sides[1], self._state.legend)
        self._take_in("Start a map", {path: data}, replace(self._state.settings, map=path, pixel_size=1))

    def _new_map_path(self) -> str:
        stem = posixpath.splitext(tidy(self._state.settings.map) or self._state.level_path)[0]
        return self._unused_path("map" if stem == "level" else stem, ".png")

    def _canvas(self, paint: str) -> tuple[Bytes, int]:
        legend = self._state.legend
        if self._state.map_file is None:
            raise ValueError("This level has no map to paint. Start one first.")
        if paint not in legend.meanings:
            raise ValueError(f'There is no paint "{paint}". {suggest(str(paint), legend.meanings)}')
        if paint != "ground" and legend.colour_of(paint) is None:
            raise ValueError(f'No colour means "{paint}", so the map can\'t hold it. Give it one in the legend.')
        return self._state.cells.copy(), legend.meanings.index(paint)

    def _repaint(self, name: str, cells: Bytes) -> None:
        cells.flags.writeable = False
        file, settings = self._state.map_file, self._state.settings
        with self.gesture(name):
            if file and file.is_jpeg and not np.array_equal(cells, self._state.cells):
                # A JPEG would smear the new paint, so the level moves to a PNG beside it.
                path = self._new_map_path()
                self._take_in(name, {path: as_png(file)}, replace(settings, map=path))
            self._do(name, Edit(values={"cells": cells}))


def _cell(cell: Cell) -> Cell:
    x, y = (min(max(checks.whole(part, "cell"), -_FARTHEST), _FARTHEST) for part in cell)
    return x, y


def _span(start: int, stop: int) -> slice:
    return slice(max(start, 0), max(stop, 0))


def _joined_runs(alike: Bools, x: int, y: int) -> set[tuple[int, int, int]]:
    """Row, start and stop. The work is for each run of cells, and not for each cell."""
    edges: dict[int, list[int]] = {}

    def runs_over(row: int, start: int, stop: int) -> list[tuple[int, int, int]]:
        if row not in edges:
            edges[row] = np.flatnonzero(np.diff(alike[row], prepend=False, append=False)).tolist()
        first, last = bisect_right(edges[row], start) & ~1, bisect_right(edges[row], stop - 1)
        return [(row, edges[row][at], edges[row][at + 1]) for at in range(first, last, 2)]

    found = set(queue := runs_over(y, x, x + 1))
    for row, start, stop in queue:
        beside = [run for near in (row - 1, row + 1) if 0 <= near < len(alike) for run in runs_over(near, start, stop)]
        queue += [run for run in beside if run not in found]
        found.update(beside)
    return found
