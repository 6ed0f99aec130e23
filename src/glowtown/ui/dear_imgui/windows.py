"""The scopes: panels, rollouts, trees and menus."""

from collections.abc import Collection
from typing import Any

from glowtown.level.palette import INK, faded
from glowtown.ui.backend import Box, Widget
from glowtown.ui.dear_imgui.layout import Layout, anchored, caption, pivot
from glowtown.ui.dear_imgui.library import imgui
from glowtown.ui.dear_imgui.theme import MENU, TOOL, Metrics, Theme, packed

_FLAGS = imgui.WindowFlags_
_QUIET = _FLAGS.no_saved_settings | _FLAGS.no_focus_on_appearing | _FLAGS.no_docking
_PANEL = _QUIET | _FLAGS.no_title_bar | _FLAGS.no_resize | _FLAGS.no_move | _FLAGS.always_auto_resize
_NARROWEST_MENU = 320
_SCREEN_MARGIN = 8
_SCROLL_AFTER = 10
_MENU_LAYER = 1 << 1


class Windows:
    def __init__(self, theme: Theme) -> None:
        self._theme = theme
        self._layouts: dict[str, Layout] = {}
        self._asked: dict[str, tuple[float, ...]] = {}
        self.layout = Layout(TOOL, False, None)
        """That of the window that is open."""
        self.folded = False
        self.lost_focus: tuple[int, int] | None = None
        """ImGui's ids for a menu and for its focused widget, which has gone, as when it turns to another page."""
        self.begin_frame(by_finger=False)

    def begin_frame(self, by_finger: bool) -> None:
        self._by_finger = by_finger
        self._layouts_before = self._layouts
        self._layouts = {}
        self._asked_before = self._asked
        self._asked = {}
        self.areas: list[Box] = []
        self.menu_window: Any = None
        """The last centred panel that has controls."""
        self.menu_rows: Collection[str] = ()

    def panel(self, widget: Widget) -> bool:
        options = widget.options
        screen = imgui.get_main_viewport().work_size
        centred = options["anchor"] == "centre"
        layout = self.enter(widget.id, MENU if centred else TOOL)
        width = options["width"]
        if width is None:
            width = max(layout.wanted_width + 2 * layout.metrics.window_padding[0], _NARROWEST_MENU * centred)
        width = max(min(width, screen.x - 2 * _SCREEN_MARGIN), 32)
        imgui.set_next_window_size_constraints((width, 0), (width, max(screen.y - 2 * _SCREEN_MARGIN, 32)))
        imgui.set_next_window_pos(anchored(options["anchor"], options["x"], options["y"]), 0, pivot(options["anchor"]))
        self._begin(widget, _PANEL | (0 if centred else _FLAGS.no_nav_focus))
        window = imgui.internal.get_current_window()
        if self.lost_focus == (window.id_, imgui.get_current_context().nav_id):
            self.lost_focus = None
            if imgui.is_window_focused():
                imgui.internal.nav_init_window(window, True)
        return True

    def end_panel(self, widget: Widget) -> None:
        if self.layout.has_controls and self.layout.centred:
            self.menu_window = imgui.internal.get_current_window()
            self.menu_rows = self.layout.row_ids
            imgui.internal.nav_move_request_try_wrapping(self.menu_window, imgui.internal.NavMoveFlags_.loop_y)
        self._end(clickable=self.layout.has_controls or imgui.get_scroll_max_y() > 0)

    def rollout(self, widget: Widget) -> bool:
        self.enter(widget.id, TOOL)
        screen = imgui.get_main_viewport().work_size
        x, y, width, height = (widget.options[name] for name in ("x", "y", "width", "height"))
        width, height = (max(min(side, most), 32) for side, most in ((width, screen.x), (height, screen.y)))
        corner = anchored("top_left", max(min(x, screen.x - width), 0), max(min(y, screen.y - height), 0))
        # It stays where the user drags it until the script asks for somewhere else.
        asked = self._asked[widget.id] = (*corner, width, height)
        when = imgui.Cond_.always if self._asked_before.get(widget.id, asked) != asked else imgui.Cond_.first_use_ever
        imgui.set_next_window_pos(corner, when)
        imgui.set_next_window_size((width, height), when)
        imgui.push_font(self._theme.bold, 0)
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (10, 8))
        self._begin(widget, _QUIET)
        imgui.pop_style_var()
        imgui.pop_font()
        return not self.folded

    def end_rollout(self, widget: Widget) -> None:
        self._end(clickable=True)

    def tree(self, widget: Widget) -> bool:
        self._start_section(widget)
        flags = imgui.TreeNodeFlags_.span_avail_width | imgui.TreeNodeFlags_.default_open * widget.value
        return bool(imgui.tree_node_ex(caption(widget.label, widget.id), flags))

    def end_tree(self, widget: Widget) -> None:
        self.layout.break_row()
        imgui.tree_pop()

    def collapse(self, widget: Widget) -> bool:
        self._start_section(widget)
        imgui.push_style_color(imgui.Col_.header, faded(self._theme.palette.text, 0.06))
        imgui.push_font(self._theme.bold, 0)
        flags = imgui.TreeNodeFlags_.default_open * widget.value
        shown = imgui.collapsing_header(caption(widget.label, widget.id), flags)
        imgui.pop_font()
        imgui.pop_style_color()
        return bool(shown)

    def menu_bar(self, widget: Widget) -> bool:
        self.enter(widget.id, TOOL)
        imgui.push_style_var(imgui.StyleVar_.item_spacing, (16, 10))
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (10, 8))
        self.folded = not imgui.begin_main_menu_bar()
        return True

    def end_menu_bar(self, widget: Widget) -> None:
        if not self.folded:
            self.areas.append(window_box())
            # ImGui asserts that a bar has entries when a key moves out of a menu, but another script may add them.
            imgui.internal.get_current_window().dc.nav_layers_active_mask_next |= _MENU_LAYER
            imgui.end_main_menu_bar()
        imgui.pop_style_var(2)
        self._theme.pop()

    def menu(self, widget: Widget) -> bool:
        return bool(imgui.begin_menu(caption(widget.label, widget.id)))

    def end_menu(self, widget: Widget) -> None:
        imgui.end_menu()

    def menu_item(self, widget: Widget) -> bool:
        shortcut, checked, enabled = (widget.options[name] for name in ("shortcut", "checked", "enabled"))
        return bool(imgui.menu_item(caption(widget.label, widget.id), shortcut, checked, enabled)[0])

    def _start_section(self, widget: Widget) -> None:
        self.layout.has_controls = True
        self.layout.break_row()
        self.layout.place(widget.id, imgui.calc_text_size(widget.label).x + 2 * imgui.get_frame_height())
        self.layout.break_row()

    def enter(self, window_id: str, metrics: Metrics) -> Layout:
        if window_id not in self._layouts:
            self._layouts[window_id] = Layout(metrics, metrics is MENU, self._layouts_before.get(window_id))
        self.layout = self._layouts[window_id]
        self._theme.push(self.layout.metrics)
        return self.layout

    def _begin(self, widget: Widget, flags: int) -> None:
        self.folded = not imgui.begin(caption(widget.label, widget.id), None, flags)[0]

    def _end(self, clickable: bool) -> None:
        box = window_box()
        if self._by_finger:
            _scroll_by_dragging()
        if not imgui.internal.get_current_window().hidden:  # as it is while it is first measured
            if clickable and box not in self.areas:
                self.areas.append(box)
            _shadow(box, self.layout.metrics.window_rounding)
        imgui.end()
        self._theme.pop()


def window_box() -> Box:
    corner = imgui.get_window_pos()
    size = imgui.get_window_size()
    return corner.x, corner.y, corner.x + size.x, corner.y + size.y


def _shadow(box: Box, rounding: float) -> None:
    """Rings, so that the pixels under the window are not filled again and again."""
    canvas = imgui.get_background_draw_list()
    left, top, right, bottom = box
    for ring in range(6):
        out = 2 * ring + 1.5
        colour = packed(INK, 0.24 * (1 - ring / 6) ** 2)
        canvas.add_rect((left - out, top - out), (right + out, bottom + out), colour, rounding + out, 2)


def _scroll_by_dragging() -> None:
    hovered = imgui.is_window_hovered(imgui.HoveredFlags_.allow_when_blocked_by_active_item)
    drag = imgui.get_mouse_drag_delta(0, _SCROLL_AFTER)
    if hovered and imgui.is_mouse_down(0) and abs(drag.y) > abs(drag.x) and imgui.get_scroll_max_y() > 0:
        imgui.internal.clear_active_id()
        imgui.set_scroll_y(imgui.get_scroll_y() - imgui.get_io().mouse_delta.y)
