"""The windows of a tool: docked panels round a free centre, toolbars and dialogs."""

import zlib
from typing import Any

from glowtown.level.palette import INK
from glowtown.ui.backend import Box, Widget
from glowtown.ui.dear_imgui.layout import Strip, plain
from glowtown.ui.dear_imgui.library import imgui
from glowtown.ui.dear_imgui.theme import BAR, COMPACT, Theme
from glowtown.ui.dear_imgui.windows import Windows, window_box

_FLAGS = imgui.WindowFlags_
_PRIVATE = imgui.internal.DockNodeFlagsPrivate_
_SPACE_ID = 0x610D0C
_SPACE = imgui.DockNodeFlags_.passthru_central_node | imgui.DockNodeFlags_.no_docking_over_central_node
_SPACE |= _PRIVATE.no_window_menu_button.value
_BAR = _FLAGS.no_saved_settings | _FLAGS.no_scrollbar | _FLAGS.no_scroll_with_mouse | _FLAGS.no_nav_focus
_DIALOG = _FLAGS.no_saved_settings | _FLAGS.no_move | _FLAGS.always_auto_resize | _FLAGS.no_docking
_TAB_PADDING = 12, 6
# Each side's direction, its usual size, and its least share of a large screen.
_SIDES = {
    "right": (imgui.Dir.right, 310, 0.19),
    "left": (imgui.Dir.left, 220, 0.15),
    "bottom": (imgui.Dir.down, 176, 0.23),
}


class Docking:
    def __init__(self, theme: Theme, windows: Windows, layout: str) -> None:
        self._theme = theme
        self._windows = windows
        self._homes: dict[str, int] = {}
        """The node in which a new panel of each side starts."""
        self._dialog: str | None = None
        self.has_space = self._begun = False
        # ImGui trusts what it reads, so it is given only what it wrote.
        seal, _, settings = layout.partition("\n")
        if settings and seal == _seal(settings):
            imgui.load_ini_settings_from_memory(settings)

    def begin_frame(self) -> None:
        self._had_dialog = self._dialog is not None
        self._dialog = None
        self.has_space = False
        self._tabs: list[tuple[Any, bool]] = []
        """Each docked window, and whether it is in front."""

    def end_frame(self) -> None:
        if self._had_dialog and self._dialog is None and imgui.internal.get_top_most_popup_modal():
            imgui.internal.close_popup_to_level(0, True)
        # When a menu closes, ImGui focuses whichever window is first in line, which would bring a hidden tab forward.
        tabs = sorted(self._tabs, key=lambda tab: -tab[0].focus_order)
        if tabs and not tabs[0][1] and (shown := next((window for window, in_front in tabs if in_front), None)):
            imgui.internal.bring_window_to_focus_front(shown)

    def dock(self, widget: Widget) -> bool:
        if not self.has_space:
            self._make_space()
        self._windows.enter(widget.id, COMPACT)
        side = widget.options["side"]
        if (home := imgui.internal.dock_builder_get_node(self._homes.get(side, 0))) and home.is_leaf_node():
            imgui.set_next_window_dock_id(home.id_, imgui.Cond_.first_use_ever)
        imgui.set_next_window_size((300, 360), imgui.Cond_.first_use_ever)
        if widget.options["focus"] and not self._had_dialog:
            imgui.set_next_window_focus()
        imgui.push_style_color(imgui.Col_.window_bg, self._theme.palette.docked)
        imgui.push_style_var(imgui.StyleVar_.frame_padding, _TAB_PADDING)
        flags = _FLAGS.no_collapse | _FLAGS.no_focus_on_appearing
        self._windows.folded = not imgui.begin(f"{plain(widget.label)}###{_seal(widget.id)}", None, flags)[0]
        imgui.pop_style_var()
        imgui.pop_style_color()
        if node := imgui.get_window_dock_id():
            self._homes.setdefault(side, node)
            self._tabs.append((imgui.internal.get_current_window_read(), not self._windows.folded))
        return not self._windows.folded

    def end_dock(self, widget: Widget) -> None:
        if not imgui.is_window_docked():
            self._windows.areas.append(window_box())
        imgui.end()
        self._theme.pop()

    def toolbar(self, widget: Widget) -> bool:
        self._windows.layout = Strip(BAR)
        self._theme.push(BAR)
        way = imgui.Dir.up if widget.label == "top" else imgui.Dir.down
        height = BAR.button_height + 2 * BAR.window_padding[1]
        imgui.push_style_color(imgui.Col_.window_bg, self._theme.palette.docked)
        name = f"###{_seal(widget.id)}"
        screen = imgui.get_main_viewport()
        self._windows.folded = not imgui.internal.begin_viewport_side_bar(name, screen, way, height, _BAR)
        imgui.pop_style_color()
        return True

    def end_toolbar(self, widget: Widget) -> None:
        self.end_dock(widget)  # a bar is never docked

    def dialog(self, widget: Widget) -> bool:
        """Only the first of a frame is shown. The others wait their turn."""
        self._windows.enter(widget.id, COMPACT)
        self._begun = False
        self._windows.folded = True
        if self._dialog is not None:
            return True
        name = self._dialog = f"{plain(widget.label)}###{_seal(widget.id)}"
        if not imgui.is_popup_open(name):
            imgui.open_popup(name)
        screen = imgui.get_main_viewport().size
        width = max(min(widget.options["width"], screen.x - 16), 64)
        imgui.set_next_window_size_constraints((width, 0), (width, max(screen.y * 0.82, 64)))
        imgui.set_next_window_pos((screen.x / 2, screen.y * 0.16), 0, (0.5, 0))
        imgui.push_font(self._theme.bold, 0)
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (14, 9))
        imgui.push_style_var(imgui.StyleVar_.window_padding, (14, 14))
        imgui.push_style_var(imgui.StyleVar_.window_rounding, 8)
        self._begun = imgui.begin_popup_modal(name, None, _DIALOG)[0]
        imgui.pop_style_var(3)
        imgui.pop_font()
        self._windows.folded = not self._begun
        return not (self._begun and imgui.is_key_pressed(imgui.Key.escape, False))

    def end_dialog(self, widget: Widget) -> None:
        if self._begun:
            imgui.end_popup()
        self._theme.pop()

    def free_area(self, widget: Widget | None = None) -> Box:
        screen = imgui.get_main_viewport()
        centre = imgui.internal.dock_builder_get_central_node(_SPACE_ID) if self.has_space else None
        corner, size = (centre.pos, centre.size) if centre else (screen.work_pos, screen.work_size)
        return corner.x, corner.y, corner.x + size.x, corner.y + size.y

    def save_layout(self, widget: Widget) -> str:
        settings = imgui.save_ini_settings_to_memory()
        return f"{_seal(settings)}\n{settings}"

    def _make_space(self) -> None:
        self.has_space = True
        screen = imgui.get_main_viewport()
        if not imgui.internal.dock_builder_get_node(_SPACE_ID):
            self._split(max(screen.work_size.x, 100), max(screen.work_size.y, 100))
        self._theme.push(COMPACT)
        imgui.push_style_var(imgui.StyleVar_.frame_padding, _TAB_PADDING)
        imgui.push_style_color(imgui.Col_.window_bg, (0, 0, 0, 0))  # each panel fills its own part
        imgui.push_style_color(imgui.Col_.border, INK)
        imgui.dock_space_over_viewport(_SPACE_ID, screen, _SPACE)
        imgui.pop_style_color(2)
        imgui.pop_style_var()
        self._theme.pop()
        left, top, right, bottom = self.free_area()
        width, height = screen.size
        around = (0, 0, left, height), (right, 0, width, height), (0, 0, width, top), (0, bottom, width, height)
        self._windows.areas += [box for box in around if box[0] < box[2] and box[1] < box[3]]

    def _split(self, width: float, height: float) -> None:
        centre = imgui.internal.dock_builder_add_node(_SPACE_ID, _PRIVATE.dock_space.value)
        imgui.internal.dock_builder_set_node_size(centre, (width, height))
        left = width
        for side, (way, usual, share) in _SIDES.items():
            whole, room = (height, height) if side == "bottom" else (width, left)
            size = min(max(usual, share * whole), whole / 3)
            halves = imgui.internal.dock_builder_split_node(centre, way, size / room)
            self._homes[side] = halves.id_at_dir
            centre = halves.id_at_opposite_dir
            left -= size
        imgui.internal.dock_builder_finish(_SPACE_ID)


def _seal(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
