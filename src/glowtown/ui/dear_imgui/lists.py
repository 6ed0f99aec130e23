"""Rows and tiles, and the scrolling lists that build only those in view."""

import math
from dataclasses import dataclass
from typing import Any

from glowtown.level.palette import Palette
from glowtown.ui.backend import Widget
from glowtown.ui.dear_imgui.layout import Layout, caption
from glowtown.ui.dear_imgui.library import imgui
from glowtown.ui.dear_imgui.output import Textures
from glowtown.ui.dear_imgui.theme import packed

_INDENT = 16
_TILE = 84
_TILE_MARGIN = 5


@dataclass
class _Grid:
    width: float
    height: float
    columns: int
    lines: int
    next: int


class Lists:
    def __init__(self, palette: Palette, textures: Textures) -> None:
        self._text = packed(palette.text)
        self._quiet = packed(palette.quiet)
        self._accent = packed(palette.accent)
        self._faint = packed(palette.quiet, 0.62)
        self._chosen = packed(palette.accent, 0.2)
        self._hovered = packed(palette.text, 0.08)
        self._well = packed(palette.text, 0.05)
        self._textures = textures
        self._grid: _Grid | None = None

    def rows(self, widget: Widget, layout: Layout) -> tuple[int, int]:
        count, tile, height, show = (widget.options[name] for name in ("count", "tile", "height", "show"))
        layout.has_controls = True
        layout.break_row()
        width = layout.place(widget.id, 12 * layout.metrics.text)
        line = imgui.get_frame_height()
        layout.break_row()
        height = height if height > 0 else max(imgui.get_content_region_avail().y + height, 2 * line)
        imgui.begin_child(caption("", widget.id), (width, height), 0, imgui.WindowFlags_.no_saved_settings)
        room = max(imgui.get_content_region_avail().x, 4)
        across, down = (max(tile, 32), max(tile, 32) + layout.metrics.text) if tile else (room, line)
        columns = max(int(room // across), 1)
        scroll = imgui.get_scroll_y()
        if show:
            top = (show - 1) // columns * down
            imgui.set_scroll_y(min(max(scroll, top + down - height), top))
        first = max(int(scroll // down), 0) * columns
        last = math.ceil((scroll + min(height, imgui.get_main_viewport().size.y)) / down) * columns
        self._grid = _Grid(across, down, columns, math.ceil(count / columns), first)
        return first + 1, min(last, count)

    def end_rows(self, widget: Widget, layout: Layout) -> None:
        assert self._grid
        imgui.set_cursor_pos((0, self._grid.lines * self._grid.height))
        imgui.dummy((0, 0))
        imgui.end_child()
        self._grid = None

    def row(self, widget: Widget, layout: Layout) -> tuple[bool, bool]:
        options = widget.options
        is_open = widget.value[1]
        natural = 0 if self._grid else imgui.calc_text_size(widget.label + options["detail"]).x + 48
        clicked, canvas, (left, top, right, bottom) = self._cell(widget, layout, natural, imgui.get_frame_height())
        x, y = left + 6, top + layout.metrics.frame_padding[1]
        if options["depth"] is not None:
            x += (min(options["depth"], 8) + 1) * _INDENT
        if options["branch"]:
            way = imgui.Dir.down if is_open else imgui.Dir.right
            imgui.internal.render_arrow(canvas, (x - _INDENT - 2, y + 2), self._quiet, way, 0.7)
            if clicked and x - _INDENT - 6 <= imgui.get_mouse_pos().x < x:
                clicked = False
                is_open = not is_open
        if options["colour"]:
            middle = (top + bottom) / 2
            canvas.add_rect_filled((x, middle - 5), (x + 10, middle + 5), packed(options["colour"]), 3)
            canvas.add_rect((x, middle - 5), (x + 10, middle + 5), self._faint, 3)
            x += 18
        label = widget.label.partition("\n")[0]
        needed = imgui.calc_text_size(label).x
        if detail := options["detail"].partition("\n")[0]:
            start = right - 6 - imgui.calc_text_size(detail).x
            if x + needed + 12 < max(start, right - 40):
                _fitted(canvas, detail, max(start, x + needed + 12), y, right - 5, self._faint)
        _fitted(canvas, label, x, y, right - 4, self._accent if options["selected"] else self._text)
        return clicked, is_open

    def tile(self, widget: Widget, layout: Layout) -> bool:
        options = widget.options
        text = layout.metrics.text
        clicked, canvas, (left, top, right, bottom) = self._cell(widget, layout, _TILE, _TILE + text, stretch=False)
        near, far = (left + _TILE_MARGIN, top + _TILE_MARGIN), (right - _TILE_MARGIN, bottom - text - _TILE_MARGIN)
        canvas.add_rect_filled(near, far, self._well, 4)
        if image := options["image"]:
            canvas.add_image_rounded(self._textures.reference(image), near, far, (0, 0), (1, 1), 0xFFFFFFFF, 4)
        lines = [(widget.label, far[1] + 2, self._accent if options["selected"] else self._text)]
        for line, y, colour in lines + [(options["detail"], (near[1] + far[1] - text) / 2, self._quiet)] * (not image):
            x = max((left + right - imgui.calc_text_size(line).x) // 2, left + 2)
            _fitted(canvas, line.partition("\n")[0], x, y, right - 2, colour)
        return clicked

    def _cell(
        self, widget: Widget, layout: Layout, width: float, height: float, stretch: bool = True
    ) -> tuple[bool, Any, tuple[float, ...]]:
        """In a list, a cell is known by its number, so that it stays the same one while the list scrolls."""
        if grid := self._grid:
            line, column = divmod(grid.next, grid.columns)
            imgui.set_cursor_pos((column * grid.width, line * grid.height))
            name = str(grid.next)
            width = grid.width
            height = grid.height
            grid.next += 1
        else:
            layout.has_controls = True
            name = caption("", widget.id)
            width = layout.place(widget.id, width, stretch)
        left, top = imgui.get_cursor_screen_pos()
        clicked = imgui.invisible_button(name, (width, height), imgui.ButtonFlags_.enable_nav)
        canvas = imgui.get_window_draw_list()
        selected = widget.options["selected"]
        if selected or imgui.is_item_hovered():
            canvas.add_rect_filled(
                (left, top), (left + width, top + height), self._chosen if selected else self._hovered, 4
            )
        return clicked, canvas, (left, top, left + width, top + height)


def _fitted(canvas: Any, text: str, left: float, top: float, right: float, colour: int) -> None:
    """Cut short with an ellipsis if it must be."""
    size = imgui.calc_text_size(text)
    if left + size.x <= right:
        canvas.add_text((left, top), colour, text)
    elif left < right:
        imgui.push_style_color(imgui.Col_.text, colour)
        imgui.internal.render_text_ellipsis(canvas, (left, top), (right, top + size.y), right, text, size)
        imgui.pop_style_color()
