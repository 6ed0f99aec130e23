"""One Dear ImGui context, its input, and the frames that it runs."""

import weakref
from collections.abc import Iterable
from typing import Any, Literal

from glowtown.fonts.library import Fonts
from glowtown.ui.backend import UiInput, UiOutput, Widget
from glowtown.ui.dear_imgui.controls import Controls
from glowtown.ui.dear_imgui.docking import Docking
from glowtown.ui.dear_imgui.double_taps import DoubleTaps
from glowtown.ui.dear_imgui.hud import HUD_KINDS, Hud
from glowtown.ui.dear_imgui.last_widget import LastWidget
from glowtown.ui.dear_imgui.library import imgui
from glowtown.ui.dear_imgui.lists import Lists
from glowtown.ui.dear_imgui.output import Textures, triangles
from glowtown.ui.dear_imgui.theme import Theme
from glowtown.ui.dear_imgui.windows import Windows

_LARGEST_ATLAS = 4096
_ANYWHERE = frozenset({"is_editing", "dropped_on_view", "last_box", "free_area", "save_layout"})
_WHEN_FOLDED = {"tree": False, "collapse": False, "rows": (1, 0)}

_MOUSE = {"MouseLeft": 0, "MouseRight": 1, "MouseMiddle": 2}
_WAYS = ("Up", "Down", "Left", "Right")
_NAMES = {
    **{f"Arrow{way}": f"{way.lower()}_arrow" for way in _WAYS},
    **{f"Pad{way}": f"gamepad_dpad_{way.lower()}" for way in _WAYS},
    **{f"Key{letter}": letter.lower() for letter in "ACVXYZ"},
    **{name: name.lower() for name in ("Enter", "Space", "Tab", "Escape", "Backspace", "Delete", "Home", "End")},
    "NumpadEnter": "keypad_enter",
    "PadSouth": "gamepad_face_down",
    "PadEast": "gamepad_face_right",
}
_KEYS = {name: getattr(imgui.Key, key) for name, key in _NAMES.items()}
_NOWHERE = -imgui.FLT_MAX, -imgui.FLT_MAX


class Context:
    def __init__(self, layout: str, fonts: Fonts) -> None:
        self._context = imgui.create_context()
        weakref.finalize(self, imgui.destroy_context, self._context)
        imgui.set_current_context(self._context)
        _configure(self._context)
        self._fonts = fonts
        theme = self._theme = Theme(fonts)
        self._textures = Textures()
        self._input = InputQueue()
        self._double_taps = DoubleTaps()
        self._windows = Windows(theme)
        self._focused_menu: int | None = None
        """The one that has had the focus since it appeared."""
        self._controls = Controls(theme, self._textures)
        self._hud = Hud(theme, self._textures)
        self._docking = Docking(theme, self._windows, layout)
        self._lists = Lists(theme.palette, self._textures)
        self._last = LastWidget(theme)

    def begin_frame(self, given: UiInput) -> None:
        imgui.set_current_context(self._context)
        io = imgui.get_io()
        io.display_size = given.size
        io.display_framebuffer_scale = (given.scale, given.scale)
        # After a long frame, a key that was only tapped must not seem to have been held.
        io.delta_time = min(max(given.seconds, 1e-4), 0.1)
        self._input.hovers_first = self._docking.has_space
        self._input.feed(given.events)
        if self._input.by_keys and self._windows.menu_window:
            imgui.set_nav_cursor_visible(True)
        self._theme.typefaces.begin_frame()
        imgui.new_frame()
        self._double_taps.begin_frame()
        self._last.begin_frame(self._windows.areas)
        self._windows.begin_frame(self._input.by_finger)
        self._docking.begin_frame()
        self._hud.begin_frame(given, self._fonts.revision)

    def widget(self, widget: Widget) -> Any:
        kind = widget.kind
        windows = self._windows
        imgui.set_current_context(self._context)
        self._theme.font = widget.options.get("font", "")
        if kind in HUD_KINDS:
            self._hud.show(widget)
            return None
        self._hud.retained.expect_drawing()  # a window's shadow lies among the HUD
        if kind in _ANYWHERE:
            return getattr(self._last if hasattr(self._last, kind) else self._docking, kind)(widget)
        if hasattr(self._last, kind):
            return widget.value if windows.folded else getattr(self._last, kind)(widget, windows.layout)
        self._last.kind = kind
        windows.layout.label_is_hovered = False
        if hasattr(self._docking, kind):
            return getattr(self._docking, kind)(widget)
        if kind in ("panel", "rollout", "menu_bar") or (kind.startswith("end_") and kind != "end_rows"):
            return getattr(windows, kind)(widget)
        if windows.folded:
            return _WHEN_FOLDED.get(kind, widget.value)
        for part in (self._controls, self._lists):
            if hasattr(part, kind):
                return getattr(part, kind)(widget, windows.layout)
        return getattr(windows, kind)(widget)

    def end_frame(self) -> UiOutput:
        imgui.set_current_context(self._context)
        self._docking.end_frame()
        self._input.end_frame()
        self._double_taps.end_frame(self._windows.menu_rows)
        popup = imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
        menu = self._windows.menu_window
        typing = self._context.want_text_input_next_frame == 1 or self._context.platform_ime_data.want_text_input
        copying = typing and imgui.get_io().key_ctrl and any(map(imgui.is_key_pressed, (imgui.Key.c, imgui.Key.x)))
        if menu and not popup and not imgui.is_any_item_active() and not imgui.is_any_mouse_down():
            self._keep_focus_in(menu)
        elif not menu:
            self._focused_menu = None
        imgui.render()
        keys: Literal["none", "menu", "popup", "text"]
        keys = "text" if typing else "popup" if popup else "menu" if menu else "none"
        screen = imgui.get_io().display_size
        areas = [(0.0, 0.0, screen.x, screen.y)] if popup else self._windows.areas
        copied = imgui.get_clipboard_text() if copying else None
        return UiOutput(
            *self._hud.retained.end_frame(triangles(self._textures)), areas, keys, copied, self._hud.touch_buttons
        )

    def _keep_focus_in(self, menu: Any) -> None:
        focused = self._context.nav_window
        if focused is None or focused.root_window.id_ != menu.id_:
            imgui.internal.focus_window(menu)
        elif self._context.nav_any_request:
            self._focused_menu = menu.id_
        # ImGui would go back to where a menu was left, which may be on "Quit".
        elif not self._context.nav_id_is_alive or self._focused_menu != menu.id_:
            self._windows.lost_focus = (menu.id_, self._context.nav_id)
            self._focused_menu = menu.id_


def _configure(context: Any) -> None:
    io = imgui.get_io()
    platform = imgui.get_platform_io()
    io.set_ini_filename("")
    io.backend_flags |= imgui.BackendFlags_.renderer_has_textures | imgui.BackendFlags_.has_gamepad
    io.config_flags |= imgui.ConfigFlags_.nav_enable_keyboard | imgui.ConfigFlags_.nav_enable_gamepad
    io.config_flags |= imgui.ConfigFlags_.docking_enable
    io.config_windows_move_from_title_bar_only = io.config_drag_click_to_input_text = True
    io.config_mac_osx_behaviors = io.config_debug_highlight_id_conflicts = io.config_nav_escape_clear_focus_item = False
    # A script can be stopped in the middle of a widget. ImGui then closes what is open when the frame ends.
    io.config_error_recovery_enable_assert = io.config_error_recovery_enable_tooltip = False
    context.config_nav_windowing_key_next = context.config_nav_windowing_key_prev = 0
    platform.renderer_texture_max_width = platform.renderer_texture_max_height = _LARGEST_ATLAS
    io.fonts.tex_max_width = io.fonts.tex_max_height = _LARGEST_ATLAS


class InputQueue:
    """Gives ImGui its input."""

    def __init__(self) -> None:
        self.by_finger = False
        self.by_keys = True
        """Whether the focus should show. It does at first, so that a gamepad has somewhere to start."""
        self.hovers_first = False
        """A tab ignores a press unless the pointer was over it a frame before."""
        self._modifiers: set[str] = set()
        self._ends_typing = False

    def feed(self, events: Iterable[tuple[Any, ...]]) -> None:
        io = imgui.get_io()
        for event in events:
            match event:
                case ("pointer" | "finger") as kind, x, y:
                    self.by_finger = kind == "finger"
                    io.add_mouse_source_event(self._source)
                    io.add_mouse_pos_event(x, y)
                case ("pointer_gone",):
                    io.add_mouse_pos_event(*_NOWHERE)
                case "button", name, down:
                    self._button(io, name, down)
                case "wheel", notches:
                    io.add_mouse_wheel_event(0, notches)
                case "text", text:
                    io.add_input_characters_utf8(_encodable(text))
                case "clipboard", text:
                    imgui.set_clipboard_text(_encodable(text))
                case ("end_typing",):
                    self._ends_typing = True
                case ("focus_lost",):
                    self._modifiers.clear()
                    io.clear_events_queue()
                    io.clear_input_keys()
                    io.clear_input_mouse()

    def end_frame(self) -> None:
        """ImGui takes queued input a little at a time, and the field must have had all of it."""
        if self._ends_typing and not len(imgui.get_current_context().input_events_queue):
            self._ends_typing = False
            imgui.internal.clear_active_id()

    @property
    def _source(self) -> Any:
        return imgui.MouseSource.touch_screen if self.by_finger else imgui.MouseSource.mouse

    def _button(self, io: Any, name: str, down: bool) -> None:
        if name in _MOUSE:
            self.by_keys &= not down
            if self.hovers_first:  # ImGui holds a finger's press back for a frame after a move
                io.add_mouse_source_event(imgui.MouseSource.touch_screen if down else self._source)
            io.add_mouse_button_event(_MOUSE[name], down)
        elif name in _KEYS:
            self.by_keys |= down and not io.want_text_input
            io.add_key_event(_KEYS[name], down)
        elif name.startswith(("Shift", "Control", "Alt", "Meta")):
            # ImGui waits a frame before a key changes again, so a quick Ctrl+V is seen with Ctrl still down.
            for key in _KEYS.values():
                io.add_key_event(key, False)
            (self._modifiers.add if down else self._modifiers.discard)(name)
            held = {each.removesuffix("Left").removesuffix("Right") for each in self._modifiers}
            io.add_key_event(imgui.Key.mod_shift, "Shift" in held)
            # Command serves as Control. Windows reports AltGr, which types characters, as Control and Alt.
            io.add_key_event(imgui.Key.mod_ctrl, bool(held & {"Control", "Meta"}) and "Alt" not in held)


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")
