"""A GLFW window with an OpenGL context, and its input as events."""

import contextlib
import os
import re
import sys
import warnings
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from glowtown.core.buttons import KEYS, MOUSE_BUTTONS, PAD_BUTTONS, US_CHARACTERS, KeyboardLayout
from glowtown.core.errors import GlowtownError
from glowtown.gpu.opengl import no_opengl
from glowtown.hosts.desktop_pads import PadMappings
from glowtown.hosts.events import Button, Clipboard, DisplayScale, Event, FileDrop, FocusLost, Pointer, Typed, Wheel
from glowtown.hosts.gamepad import Gamepad
from glowtown.ui.backend import UiOutput

if TYPE_CHECKING:
    from PIL import Image

Cursor = Literal["arrow", "crosshair", "hand"]

_GLFW_SPELLINGS = (
    (r"^(Key|Digit|Arrow)", ""),
    (r"^Numpad", "KP_"),
    (r"^(.+)(Left|Right)$", r"\2\1"),
    (r"Meta", "Super"),
    (r"Backquote", "GraveAccent"),
    (r"Quote", "Apostrophe"),
    (r"(?<=[a-z])(?=[A-Z])", "_"),
)
_PASTE_KEY = "KeyV"
_ICON_SIDE = 64
_MOST_OF_THE_SCREEN = 0.92


def has_display() -> bool:
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


class Window:
    def __init__(self, glfw: Any, handle: Any) -> None:
        self._glfw = glfw
        self._handle = handle
        self._events: list[Event] = []
        self._pointer: tuple[float, float] | None = None
        self._locked = False
        self._gamepad = Gamepad()
        self._mappings = PadMappings(glfw)
        self._layout = KeyboardLayout()
        self._scale = 1.0
        self._typing = False
        self._exposed = False
        self._title = ""
        self._cursor: Cursor = "arrow"
        shapes = {"crosshair": glfw.CROSSHAIR_CURSOR, "hand": glfw.HAND_CURSOR}
        self._cursors = {name: glfw.create_standard_cursor(shape) for name, shape in shapes.items()}
        self._names = {getattr(glfw, f"KEY_{_glfw_spelling(name)}"): name for name in KEYS}
        self._names |= dict(enumerate(MOUSE_BUTTONS))
        glfw.set_key_callback(handle, lambda _, key, code, action, mods: self._on_key(key, action, mods))
        glfw.set_char_callback(handle, lambda _, code: self._events.append(Typed(chr(code))))
        glfw.set_mouse_button_callback(handle, lambda _, button, action, mods: self._on_button(button, action))
        glfw.set_cursor_pos_callback(handle, lambda _, x, y: self._on_pointer(x, y))
        glfw.set_scroll_callback(handle, lambda _, across, up: self._events.append(Wheel(up, across)))
        glfw.set_window_focus_callback(handle, lambda _, focused: self._on_focus(focused))
        glfw.set_drop_callback(handle, lambda _, paths: self._events.append(FileDrop(tuple(paths))))
        glfw.set_window_refresh_callback(handle, lambda _: setattr(self, "_exposed", True))
        self._on_pointer(*glfw.get_cursor_pos(handle))
        if glfw.raw_mouse_motion_supported():  # it applies only while the pointer is locked
            glfw.set_input_mode(handle, glfw.RAW_MOUSE_MOTION, True)
        if glfw.get_platform() != glfw.PLATFORM_WAYLAND:  # which has no layout until a window has the focus
            self._read_layout()

    @property
    def closed(self) -> bool:
        return bool(self._glfw.window_should_close(self._handle))

    @property
    def size(self) -> tuple[int, int]:
        width, height = self._glfw.get_framebuffer_size(self._handle)
        return max(width, 1), max(height, 1)  # a minimised window has none

    def stay_open(self) -> None:
        """Turn down the user's request to close it."""
        self._glfw.set_window_should_close(self._handle, False)

    def take_exposure(self) -> bool:
        """Whether the system has lost some of the picture since the last call."""
        exposed = self._exposed
        self._exposed = False
        return exposed

    def repeat_settings(self) -> None:
        """The next poll tells the display's scale and the keyboard's layout again, for a new listener."""
        self._scale = 1.0
        self._events.append(self._layout)

    def set_icon(self, icon: "Image.Image") -> None:
        """macOS and Wayland take icons only from an installed program."""
        with warnings.catch_warnings(action="ignore"):
            self._glfw.set_window_icon(self._handle, 1, icon.resize((_ICON_SIDE, _ICON_SIDE)))

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            self._glfw.set_window_title(self._handle, title)

    def set_cursor(self, cursor: Cursor) -> None:
        if cursor != self._cursor:
            self._cursor = cursor
            self._glfw.set_cursor(self._handle, self._cursors.get(cursor))

    def poll(self, wait_seconds: float = 0) -> list[Event]:
        """It waits up to that long for the first."""
        if wait_seconds > 0:
            self._glfw.wait_events_timeout(wait_seconds)
        else:
            self._glfw.poll_events()
        if (scale := self._glfw.get_window_content_scale(self._handle)[0]) != self._scale:
            self._scale = scale
            self._events.append(DisplayScale(scale))
        events = self._events
        self._events = []
        return [*events, *self._gamepad.changes(*self._gamepad_state())]

    def _gamepad_state(self) -> tuple[list[float], set[str]]:
        glfw = self._glfw
        self._mappings.add_for_unknown_pads()
        pad = next(filter(glfw.joystick_is_gamepad, range(glfw.JOYSTICK_LAST + 1)), None)
        state = None if pad is None else glfw.get_gamepad_state(pad)
        if state is None:
            return [], set()
        *front, back, start, _guide, left_stick, right_stick, up, right, down, left = state.buttons
        triggers = (pull > 0 for pull in state.axes[4:6])  # a trigger rests at -1
        pressed = *front, *triggers, back, start, left_stick, right_stick, up, down, left, right
        return list(state.axes[:4]), {name for name, held in zip(PAD_BUTTONS, pressed, strict=True) if held}

    def swap(self) -> None:
        self._glfw.swap_buffers(self._handle)

    def lock_pointer(self, locked: bool) -> None:
        if locked != self._locked:
            glfw = self._glfw
            glfw.set_input_mode(self._handle, glfw.CURSOR, glfw.CURSOR_DISABLED if locked else glfw.CURSOR_NORMAL)
            self._locked = locked
            self._pointer = glfw.get_cursor_pos(self._handle)

    def serve_ui(self, shown: UiOutput) -> None:
        self._typing = shown.keys == "text"
        if shown.copied:
            self._glfw.set_clipboard_string(self._handle, shown.copied)

    def _on_focus(self, is_focused: bool) -> None:
        if is_focused:
            self._read_layout()
        else:
            self._events.append(FocusLost())

    def _read_layout(self) -> None:
        """GLFW doesn't say when it changes."""
        keys = {name: code for code, name in self._names.items() if name in US_CHARACTERS}
        with warnings.catch_warnings(action="ignore"):  # it complains of a key that the keyboard lacks
            typed = {name: self._glfw.get_key_name(code, 0) for name, code in keys.items()}
        layout = KeyboardLayout({name: text for name, text in typed.items() if text and text != US_CHARACTERS[name]})
        if layout != self._layout:
            self._layout = layout
            self._events.append(layout)

    def _on_key(self, code: int, action: int, modifiers: int) -> None:
        if action == self._glfw.PRESS:
            self._read_layout()
        is_paste_key = self._layout.as_us_key(self._names.get(code, "")) == _PASTE_KEY
        command = modifiers & (self._glfw.MOD_CONTROL | self._glfw.MOD_SUPER)
        if self._typing and command and action == self._glfw.PRESS and is_paste_key:
            with warnings.catch_warnings(action="ignore"):  # GLFW complains if the clipboard holds no text
                pasted = self._glfw.get_clipboard_string(self._handle) or b""
            self._events.append(Clipboard(pasted.decode(errors="replace")))
        self._on_button(code, action)

    def _on_button(self, code: int, action: int) -> None:
        if code in self._names and action != self._glfw.REPEAT:
            self._events.append(Button(self._names[code], action == self._glfw.PRESS))

    def _on_pointer(self, x: float, y: float) -> None:
        width, height = (max(side, 1) for side in self._glfw.get_window_size(self._handle))
        last_x, last_y = self._pointer or (x, y)
        self._pointer = x, y
        self._events.append(Pointer(2 * x / width - 1, 1 - 2 * y / height, x - last_x, y - last_y))


def _glfw_spelling(key: str) -> str:
    for pattern, replacement in _GLFW_SPELLINGS:
        key = re.sub(pattern, replacement, key)
    return key.upper()


def _last_of(failures: list[warnings.WarningMessage]) -> str:
    """Without the number and the quotes that pyGLFW puts round it."""
    return re.sub(r"""^\(\d+\) b['"](.*)['"]$""", r"\1", str(failures[-1].message)) if failures else ""


def _fit_to_screen(glfw: Any, handle: Any) -> None:
    """Scaled for a dense display, a window may be larger than a laptop's screen."""
    monitor = glfw.get_primary_monitor()
    if monitor and glfw.get_window_content_scale(handle)[0] > 1:
        left, top, *room = glfw.get_monitor_workarea(monitor)
        size = glfw.get_window_size(handle)
        if 0 < (share := min(_MOST_OF_THE_SCREEN * free / side for free, side in zip(room, size, strict=True))) < 1:
            width, height = (round(side * share) for side in size)
            glfw.set_window_size(handle, width, height)
            with warnings.catch_warnings(action="ignore"):  # Wayland places windows itself
                glfw.set_window_pos(handle, left + (room[0] - width) // 2, top + (room[1] - height) // 2)


@contextlib.contextmanager
def open_window(title: str, size: tuple[int, int], instead: str, visible: bool = True) -> Iterator[Window]:
    """`instead` ends the error if there is no display."""
    if not has_display():
        raise GlowtownError(f"There is no display to open a window on (DISPLAY is not set). {instead}")
    try:
        if sys.platform == "darwin":
            # This points pyGLFW at its own GLFW. Two copies would both define the same Cocoa classes.
            import_module("imgui_bundle")
        import glfw
    except (ImportError, OSError) as error:
        raise no_opengl(error) from error

    # GLFW reports its failures as warnings.
    with warnings.catch_warnings(record=True) as failures:
        warnings.simplefilter("always")
        if not glfw.init():
            cause = _last_of(failures) or "GLFW did not start"
            raise GlowtownError(f"The display cannot be opened ({cause}). {instead}")
        glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
        glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
        glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
        glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
        glfw.window_hint(glfw.SCALE_TO_MONITOR, True)
        glfw.window_hint(glfw.VISIBLE, False)
        handle = glfw.create_window(*size, title, None, None)
    try:
        if not handle:
            raise no_opengl(_last_of(failures) or "no window was made")
        _fit_to_screen(glfw, handle)
        if visible:
            glfw.show_window(handle)
        glfw.make_context_current(handle)
        glfw.swap_interval(1)
        yield Window(glfw, handle)
    finally:
        glfw.terminate()
