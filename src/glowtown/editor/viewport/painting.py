"""Painting the map in the view. The cursor aims at the ground, so rising buildings don't move it."""

from collections.abc import Sequence, Set

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.editor.document.raster import Cell
from glowtown.editor.viewport.camera import UP, Pixel
from glowtown.editor.viewport.gestures import Gesture, is_held
from glowtown.editor.viewport.sketch import WHITE, Sketch, looped
from glowtown.editor.viewport.tool_context import ToolContext

_FURTHEST_CELL = 20_000


class Stroke(Gesture):
    """The document changes as it goes, within one undo step."""

    def __init__(self, context: ToolContext, cell: Cell) -> None:
        self._context = context
        self._start = self._end = cell
        self._shape = context.settings.shape
        context.document.begin(f"Paint {context.settings.paint}")
        try:
            self._paint([cell])
        except Exception:
            self.cancel()
            raise

    def move(self, trail: Sequence[Pixel], held: Set[str]) -> None:
        cells = [cell for pixel in trail if (cell := cell_under(self._context, pixel))]
        if cells and self._shape != "rectangle" and is_held(held, "Shift"):
            x, y = cells[-1]
            start_x, start_y = self._start
            cells = [(x, start_y) if abs(x - start_x) > abs(y - start_y) else (start_x, y)]
        if self._shape != "fill" and set(cells) - {self._end}:
            self._paint(cells)

    def finish(self) -> None:
        self._context.document.end()

    def cancel(self) -> None:
        self._context.document.cancel()

    def draw(self, sketch: Sketch) -> None:
        if self._shape == "rectangle":
            low, high = np.sort([self._start, self._end], axis=0)
            _draw_patch(sketch, self._context, *low, *(high - low + 1))
            return
        for cell in {self._end, self._start} if self._shape == "line" else {self._end}:
            draw_brush(sketch, self._context, cell)

    def _paint(self, cells: list[Cell]) -> None:
        document = self._context.document
        paint = self._context.settings.paint
        size = self._context.settings.brush_size
        last = self._end
        self._end = cells[-1]
        across, down = (np.abs(np.subtract(self._end, self._start)) + 1).tolist()
        self.status = "Shift keeps it straight, and Escape cancels."
        if self._shape == "brush":
            document.paint_stroke([last, *cells], paint, size)
        elif self._shape == "fill":
            document.paint_fill(self._start, paint)
        elif self._shape == "line":
            document.rewind()
            document.paint_stroke([self._start, self._end], paint, size)
        else:
            document.rewind()
            document.paint_rectangle(self._start, self._end, paint)
            self.status = f"{across} x {down} cells. Escape cancels."


def cell_under(context: ToolContext, pixel: Pixel) -> Cell | None:
    if (point := context.projector.ray(pixel).meet((0, 0, 0), UP)) is None:
        return None
    x, y = (point[::2] // context.document.settings.cell_metres).clip(-_FURTHEST_CELL, _FURTHEST_CELL).tolist()
    return int(x), int(y)


def draw_brush(sketch: Sketch, context: ToolContext, cell: Cell) -> None:
    size = context.settings.brush_size if context.settings.shape in ("brush", "line") else 1
    _draw_patch(sketch, context, cell[0] - (size - 1) // 2, cell[1] - (size - 1) // 2, size, size)


def ground_rectangle(x: float, y: float, width: float, height: float, cell_metres: float) -> Floats:
    """(4, 3), from cells."""
    return np.multiply([(x, 0, y), (x + width, 0, y), (x + width, 0, y + height), (x, 0, y + height)], cell_metres)


def _draw_patch(sketch: Sketch, context: ToolContext, x: int, y: int, width: int, height: int) -> None:
    red, green, blue = context.document.legend.colour_of(context.settings.paint) or (128, 128, 128)
    corners = ground_rectangle(x, y, width, height, context.document.settings.cell_metres)
    sketch.sheets(corners[None], (red / 255, green / 255, blue / 255, 0.35))
    sketch.wires(looped(corners), WHITE)
