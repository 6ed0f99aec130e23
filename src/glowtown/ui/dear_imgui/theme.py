"""Colours, fonts and spacing. Menus are roomy enough for a finger, and tools are compact."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from glowtown.ui.dear_imgui.library import FONTS, imgui


def _rgba(digits: str, opacity: float = 1.0) -> tuple[float, ...]:
    return (*(byte / 255 for byte in bytes.fromhex(digits)), opacity)


def packed(colour: Sequence[float], opacity: float = 1.0) -> int:
    red, green, blue, alpha = colour
    return round(red * 255) | round(green * 255) << 8 | round(blue * 255) << 16 | round(alpha * opacity * 255) << 24


TEXT, QUIET, ACCENT, INK = _rgba("f2f4f8"), _rgba("a9b3c6"), _rgba("ffc759"), _rgba("0b0f17")
TRACK = _rgba("ffffff", 0.16)
DOCKED = _rgba("1a2131")
AXES = _rgba("ef5b5b"), _rgba("6fcf62"), _rgba("5b9bf5"), QUIET
_PANEL = _rgba("151b28", 0.95)
_RAISED = _rgba("2d3850")
_LIT = _rgba("425274")
_PRESSED = _rgba("8a6a2c")
_CLEAR = _rgba("000000", 0)
_COLOURS = {
    TEXT: "text",
    _rgba("7d889e"): "text_disabled",
    _PANEL: "window_bg menu_bar_bg",
    _rgba("1c2435"): "popup_bg",
    _rgba("222b3f", 0.98): "title_bg title_bg_collapsed title_bg_active",
    _rgba("ffffff", 0.11): "border separator",
    _rgba("070a11", 0.85): "frame_bg frame_bg_active",
    _rgba("252e42"): "frame_bg_hovered",
    _RAISED: "button header",
    _LIT: "button_hovered header_hovered scrollbar_grab",
    _PRESSED: "button_active header_active scrollbar_grab_hovered scrollbar_grab_active",
    ACCENT: "nav_cursor input_text_cursor checkbox_selected_bg resize_grip_active separator_active slider_grab",
    _rgba("ffc759", 0.4): "text_selected_bg resize_grip_hovered separator_hovered",
    INK: "check_mark",
    _CLEAR: "scrollbar_bg border_shadow resize_grip child_bg tab tab_dimmed docking_empty_bg drag_drop_target_bg",
    DOCKED: "tab_selected tab_dimmed_selected",
    _rgba("425274", 0.7): "tab_hovered",
    _rgba("ffc759", 0.9): "tab_selected_overline tab_dimmed_selected_overline drag_drop_target",
    _rgba("ffc759", 0.3): "docking_preview",
    _rgba("05070c", 0.5): "modal_window_dim_bg",
}


@dataclass(frozen=True)
class Metrics:
    text: float
    heading: float
    window_padding: tuple[float, float]
    frame_padding: tuple[float, float]
    item_spacing: tuple[float, float]
    window_rounding: float
    frame_rounding: float
    button_height: float


MENU = Metrics(20, 38, (26, 22), (12, 7), (10, 10), 16, 9, 46)
TOOL = Metrics(16, 21, (12, 11), (9, 5), (8, 7), 9, 5, 28)
COMPACT = Metrics(15, 18, (8, 8), (7, 4), (6, 5), 6, 4, 23)
BAR = Metrics(15, 16, (8, 4), (9, 5), (5, 5), 0, 4, 25)
_SPACINGS = ("window_padding", "frame_padding", "item_spacing", "window_rounding", "frame_rounding")


class Theme:
    """For the current context."""

    def __init__(self) -> None:
        fonts = imgui.get_io().fonts
        style = imgui.get_style()
        self.regular: Any = fonts.add_font_from_file_ttf(str(FONTS / "Roboto-Regular.ttf"), TOOL.text)
        self.bold: Any = fonts.add_font_from_file_ttf(str(FONTS / "Roboto-Bold.ttf"), TOOL.text)
        for colour, names in _COLOURS.items():
            for name in names.split():
                style.set_color_(getattr(imgui.Col_, name), colour)
        style.popup_rounding = style.scrollbar_rounding = 8
        style.selectable_rounding = style.menu_item_rounding = 4
        style.scrollbar_size = 11
        style.indent_spacing = 24
        style.disabled_alpha = 0.45
        style.item_inner_spacing = (8, 6)
        style.window_min_size = (32, 32)
        style.display_safe_area_padding = (0, 0)
        style.tab_rounding = 0
        style.tab_bar_border_size = 0
        style.tab_bar_overline_size = 2

    def push(self, metrics: Metrics) -> None:
        imgui.push_font(self.regular, metrics.text)
        for name in _SPACINGS:
            imgui.push_style_var(getattr(imgui.StyleVar_, name), getattr(metrics, name))

    def pop(self) -> None:
        imgui.pop_style_var(len(_SPACINGS))
        imgui.pop_font()
