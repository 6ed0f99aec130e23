"""Painting the map in the view. The cursor aims at the ground, so rising buildings don't move it."""

import functools
from collections.abc import Sequence, Set

import numpy as np

from glowtown.city.areas import Area
from glowtown.core.arrays import Bytes, Floats
from glowtown.editor.document.map_edits import RegionMove, move_start, set_densities
from glowtown.editor.document.raster import Cell, draw_ellipse, draw_rectangle, draw_stroke, fitted_curve, flood_fill
from glowtown.editor.viewport.camera import UP, Pixel
from glowtown.editor.viewport.gestures import Gesture, is_held
from glowtown.editor.viewport.sketch import CIRCLE, SELECTED, WHITE, Rgba, Sketch, faded, looped
from glowtown.editor.viewport.state import ToolSettings
from glowtown.editor.viewport.tool_context import ToolContext
from glowtown.level.level import Density

DENSITY_COLOURS: dict[Density, Rgba] = {
    Density.USUAL: (0.8, 0.8, 0.8, 1.0),
    Density.CLEAR: (1.0, 0.85, 0.45, 1.0),
    Density.THICK: (0.0, 0.45, 0.3, 1.0),
}
DENSITY_ACTIONS = {"clear": "Clear dressing", "thick": "Thicken dressing", "usual": "Restore dressing"}
_FURTHEST_CELL = 20_000
_MARKED = 255


def begin_painting(context: ToolContext, cell: Cell) -> Gesture:
    if context.settings.shape != "region":
        return _Stroke(context, cell)
    return (_MoveRegion if context.region and context.region.holds(*cell) else _MarkRegion)(context, cell)


def paints_start(settings: ToolSettings) -> bool:
    """There is one start, so it has no shape and no size."""
    return settings.paint == "start" and not settings.dressing


class _Stroke(Gesture):
    """The document changes as it goes, within one undo step."""

    def __init__(self, context: ToolContext, cell: Cell) -> None:
        settings = context.settings
        self._context = context
        self._trail = [cell]
        self._shape = "start" if paints_start(settings) else settings.shape
        self._name = DENSITY_ACTIONS[settings.dressing] if settings.dressing else f"Paint {settings.paint}"
        context.document.begin(self._name)
        try:
            self._paint([cell])
        except Exception:
            self.cancel()
            raise

    def move(self, trail: Sequence[Pixel], held: Set[str]) -> None:
        cells = [cell for pixel in trail if (cell := cell_under(self._context, pixel))]
        if cells and is_held(held, "Shift"):
            is_boxed = self._shape in ("rectangle", "ellipse")
            cells = [(_squared if is_boxed else _straightened)(self._trail[0], cells[-1])]
        if self._shape != "fill" and set(cells) - {self._trail[-1]}:
            self._paint(cells)

    def finish(self) -> None:
        self._context.document.end()

    def cancel(self) -> None:
        self._context.document.cancel()

    def draw(self, sketch: Sketch) -> None:
        start, end = self._trail[0], self._trail[-1]
        if self._shape in ("rectangle", "ellipse"):
            outline = ground_ellipse if self._shape == "ellipse" else ground_rectangle
            _draw_patch(sketch, self._context, outline(*_between(start, end), _cell_metres(self._context)))
            return
        for cell in {start, end} if self._shape in ("line", "curve") else {end}:
            draw_brush(sketch, self._context, cell)

    def _paint(self, cells: list[Cell]) -> None:
        document = self._context.document
        settings = self._context.settings
        newest = [self._trail[-1], *cells]
        self._trail += cells
        self.status = self._hint()
        if self._shape != "brush":
            document.rewind()
        if self._shape == "start":
            move_start(document, cells[-1])
        elif settings.dressing:
            densities = document.level().densities.copy()
            self._draw_into(densities, Density[settings.dressing.upper()], newest)
            set_densities(document, self._name, densities)
        else:
            painted, value = document.canvas(settings.paint)
            self._draw_into(painted, value, newest)
            document.repaint(self._name, painted)

    def _draw_into(self, grid: Bytes, value: int, newest: list[Cell]) -> None:
        settings = self._context.settings
        start, end = self._trail[0], self._trail[-1]
        if self._shape == "fill":
            # It follows the map's paint even for dressing, so that one click takes a whole park.
            flood_fill(joined := self._context.document.cells.copy(), start, _MARKED)
            grid[joined != self._context.document.cells] = value
        elif self._shape in ("rectangle", "ellipse"):
            (draw_ellipse if self._shape == "ellipse" else draw_rectangle)(grid, start, end, value)
        else:
            path = newest if self._shape == "brush" else [start, end]
            path = fitted_curve(self._trail) if self._shape == "curve" else path
            draw_stroke(grid, path, value, settings.brush_size, settings.round_brush)

    def _hint(self) -> str:
        if self._shape in ("rectangle", "ellipse"):
            area = _between(self._trail[0], self._trail[-1])
            return f"{area.width} x {area.height} cells. Shift keeps the sides equal, and Escape cancels."
        if self._shape == "curve":
            return "Drag roughly along the curve, and it is smoothed. Escape cancels."
        return "Shift keeps it straight, and Escape cancels."


class _MarkRegion(Gesture):
    """A click leaves nothing marked."""

    def __init__(self, context: ToolContext, cell: Cell) -> None:
        self._context = context
        self._start = cell
        self._before = context.region
        context.region = None

    def move(self, trail: Sequence[Pixel], held: Set[str]) -> None:
        context = self._context
        if (cell := cell_under(context, trail[-1])) and (context.region or cell != self._start):
            area = _between(self._start, cell).on_map(context.document.cells.shape)
            context.region = area if area.width and area.height else None
            self.status = f"{area.width} x {area.height} cells. Escape cancels."

    def cancel(self) -> None:
        self._context.region = self._before


class _MoveRegion(Gesture):
    def __init__(self, context: ToolContext, cell: Cell) -> None:
        assert context.region
        self._context = context
        self._start = self._end = cell
        self._before = context.region
        self._move = RegionMove(context.document, context.region)
        context.select([])
        context.document.begin("Move a region")

    def move(self, trail: Sequence[Pixel], held: Set[str]) -> None:
        context = self._context
        if (cell := cell_under(context, trail[-1])) is None:
            return
        cell = _straightened(self._start, cell) if is_held(held, "Shift") else cell
        if cell != self._end:
            self._end = cell
            context.document.rewind()
            context.region = area = self._move.by(cell[0] - self._start[0], cell[1] - self._start[1])
            moved = f"{area.x - self._before.x}, {area.y - self._before.y}"
            self.status = f"Move by {moved} cells. Shift keeps it straight, and Escape cancels."

    def finish(self) -> None:
        self._context.document.end()

    def cancel(self) -> None:
        self._context.document.cancel()
        self._context.region = self._before


def _between(corner: Cell, opposite: Cell) -> Area:
    return Area(*corner, 1, 1).joined(Area(*opposite, 1, 1))


def _straightened(start: Cell, end: Cell) -> Cell:
    return (end[0], start[1]) if abs(end[0] - start[0]) > abs(end[1] - start[1]) else (start[0], end[1])


def _squared(start: Cell, end: Cell) -> Cell:
    side = max(abs(end[0] - start[0]), abs(end[1] - start[1]))
    x, y = (at + side if to >= at else at - side for at, to in zip(start, end, strict=True))
    return x, y


def _cell_metres(context: ToolContext) -> float:
    return context.document.settings.cell_metres


def cell_under(context: ToolContext, pixel: Pixel) -> Cell | None:
    if (point := context.projector.ray(pixel).meet((0, 0, 0), UP)) is None:
        return None
    x, y = (point[::2] // _cell_metres(context)).clip(-_FURTHEST_CELL, _FURTHEST_CELL).tolist()
    return int(x), int(y)


def draw_brush(sketch: Sketch, context: ToolContext, cell: Cell) -> None:
    settings = context.settings
    metres = _cell_metres(context)
    if settings.shape == "region":
        sketch.wires(looped(ground_rectangle(*cell, 1, 1, metres)), WHITE)
        return
    size = settings.brush_size if settings.shape in ("brush", "line", "curve") and not paints_start(settings) else 1
    x, y = (part - (size - 1) // 2 for part in cell)
    if not settings.round_brush:
        _draw_patch(sketch, context, ground_rectangle(x, y, size, size, metres))
        return
    rows, edges = _round_tip(size)
    sketch.sheets((rows + np.array([x, 0, y])) * metres, faded(_colour(context), 0.35))
    sketch.wires((edges + np.array([x, 0, y])) * metres, WHITE)


@functools.lru_cache(maxsize=1)
def _round_tip(size: int) -> tuple[Floats, Floats]:
    """The very cells that it paints: a rectangle for each row, and the edges round them all."""
    draw_ellipse(tip := np.zeros((size, size), np.uint8), (0, 0), (size - 1, size - 1), 1)
    spans = zip(tip.argmax(axis=1).tolist(), tip.sum(axis=1).tolist(), strict=True)
    rows = np.array([ground_rectangle(x, y, width, 1, 1) for y, (x, width) in enumerate(spans)])
    right, left = rows[:, [1, 2]].reshape(-1, 3), rows[:, [0, 3]].reshape(-1, 3)
    return rows, looped(np.concatenate([right, left[::-1]]))


def draw_region(sketch: Sketch, context: ToolContext) -> None:
    if context.region:
        corners = ground_rectangle(*context.region, _cell_metres(context))
        sketch.sheets(corners[None], faded(SELECTED, 0.15))
        sketch.wires(looped(corners), SELECTED)


def ground_rectangle(x: float, y: float, width: float, height: float, cell_metres: float) -> Floats:
    """(4, 3), from cells."""
    return np.multiply([(x, 0, y), (x + width, 0, y), (x + width, 0, y + height), (x, 0, y + height)], cell_metres)


def ground_ellipse(x: float, y: float, width: float, height: float, cell_metres: float) -> Floats:
    """(n, 3): the one that fills a `ground_rectangle`."""
    return np.asarray(((CIRCLE + 1) / 2 * (width, 0, height) + (x, 0, y)) * cell_metres)


def _colour(context: ToolContext) -> Rgba:
    if dressing := context.settings.dressing:
        return DENSITY_COLOURS[Density[dressing.upper()]]
    red, green, blue = context.document.legend.colour_of(context.settings.paint) or (128, 128, 128)
    return red / 255, green / 255, blue / 255, 1.0


def _draw_patch(sketch: Sketch, context: ToolContext, corners: Floats) -> None:
    sketch.sheets(corners[None], faded(_colour(context), 0.35))
    sketch.wires(looped(corners), WHITE)
