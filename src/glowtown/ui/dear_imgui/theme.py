"""Colours, fonts and spacing. Menus are roomy enough for a finger, and tools are compact."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from glowtown.core.colour import parse_colour
from glowtown.fonts.library import Fonts
from glowtown.level.palette import Palette, Rgba, faded, mixed, palette_of
from glowtown.ui.dear_imgui.library import imgui
from glowtown.ui.dear_imgui.typefaces import Typefaces

AXES = [*map(parse_colour, ("#ef5b5b", "#6fcf62", "#5b9bf5", "#a9b3c6"))]


def packed(colour: Sequence[float], opacity: float = 1.0) -> int:
    return _packed(tuple(colour), opacity)


@functools.lru_cache(maxsize=256)
def _packed(colour: tuple[float, ...], opacity: float) -> int:
    red, green, blue, alpha = colour
    return round(red * 255) | round(green * 255) << 8 | round(blue * 255) << 16 | round(alpha * opacity * 255) << 24


def _style_colours(palette: Palette) -> list[tuple[Rgba, str]]:
    """Each with the names of ImGui's colours that it is for."""
    text, accent, panel, button = palette.text, palette.accent, palette.panel, palette.button
    lit = mixed(button, text, 0.14)
    return [
        (text, "text"),
        (mixed(text, button, 0.57), "text_disabled"),
        (panel, "window_bg menu_bar_bg"),
        (faded(mixed(panel, button, 0.3), 1), "popup_bg"),
        (faded(mixed(panel, button, 0.55), 0.98), "title_bg title_bg_collapsed title_bg_active"),
        (faded(text, 0.12), "border separator"),
        (palette.field, "frame_bg frame_bg_active"),
        (faded(mixed(palette.field, button, 0.78), 1), "frame_bg_hovered"),
        (button, "button header"),
        (lit, "button_hovered header_hovered scrollbar_grab"),
        (mixed(button, accent, 0.42), "button_active header_active scrollbar_grab_hovered scrollbar_grab_active"),
        (accent, "nav_cursor input_text_cursor checkbox_selected_bg resize_grip_active separator_active slider_grab"),
        (faded(accent, 0.4), "text_selected_bg resize_grip_hovered separator_hovered"),
        (palette.on_accent, "check_mark"),
        ((0, 0, 0, 0), "scrollbar_bg border_shadow resize_grip child_bg docking_empty_bg drag_drop_target_bg"),
        ((0, 0, 0, 0), "tab tab_dimmed"),
        (palette.docked, "tab_selected tab_dimmed_selected"),
        (faded(lit, 0.7), "tab_hovered"),
        (faded(accent, 0.9), "tab_selected_overline tab_dimmed_selected_overline drag_drop_target"),
        (faded(accent, 0.3), "docking_preview"),
        (parse_colour("#05070c80"), "modal_window_dim_bg"),
    ]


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

    def __init__(self, fonts: Fonts) -> None:
        self.palette = palette_of(fonts.settings.colours)
        self.typefaces = Typefaces(fonts, TOOL.text)
        self.font = ""
        """The one that the current widget asks for."""
        style = imgui.get_style()
        for colour, names in _style_colours(self.palette):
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

    @property
    def regular(self) -> Any:
        return self.typefaces.get(self.font, bold=False)

    @property
    def bold(self) -> Any:
        return self.typefaces.get(self.font, bold=True)

    def push(self, metrics: Metrics) -> None:
        imgui.push_font(self.regular, metrics.text)
        for name in _SPACINGS:
            imgui.push_style_var(getattr(imgui.StyleVar_, name), getattr(metrics, name))

    def pop(self) -> None:
        imgui.pop_style_var(len(_SPACINGS))
        imgui.pop_font()
