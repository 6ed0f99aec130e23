"""Plays a game in a GLFW window."""

import contextlib
import os
import re
import sys
import time
import warnings
from collections.abc import Iterator
from typing import Any

from glowtown.core.buttons import KEYS, MOUSE_BUTTONS, PAD_BUTTONS
from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import ThreadPool
from glowtown.game.runtime import Runtime
from glowtown.game.ui import last_output
from glowtown.gpu.opengl import OpenGLDevice, no_opengl
from glowtown.hosts.events import Button, Clipboard, DisplayScale, Event, FocusLost, Pointer, Typed, Wheel
from glowtown.hosts.gamepad import Gamepad
from glowtown.hosts.session import PlayOptions, Session
from glowtown.render.view import View
from glowtown.ui import UiOutput

_SHORTEST_FRAME_SECONDS = 1 / 250  # for drivers that ignore vertical sync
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


def has_display() -> bool:
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def play_in_window(game: Runtime, size: tuple[int, int], options: PlayOptions) -> View:
    """Returns the last view, once the window is closed or the last tick has run."""
    with contextlib.ExitStack() as stack:
        window = stack.enter_context(_open_window(f"{game.settings.title} - Glowtown", size))
        device = stack.enter_context(contextlib.closing(OpenGLDevice.from_current_context()))
        jobs = stack.enter_context(contextlib.closing(ThreadPool()))
        session = stack.enter_context(contextlib.closing(Session(game, device, jobs, options)))
        while not (window.closed or session.finished):
            began = time.perf_counter()
            session.frame(began, window.poll(), window.size)
            window.serve_ui(last_output(game.ui))
            window.lock_pointer(session.controls.wants_pointer_lock)
            if session.renderer.ready:
                window.swap()
            time.sleep(max(began + _SHORTEST_FRAME_SECONDS - time.perf_counter(), 0))
        return session.view()


class _Window:
    def __init__(self, glfw: Any, handle: Any) -> None:
        self._glfw, self._handle = glfw, handle
        self._events: list[Event] = []
        self._pointer: tuple[float, float] | None = None
        self._locked = False
        self._gamepad = Gamepad()
        self._scale, self._typing, self._has_ui = 1.0, False, False
        self._names = {getattr(glfw, f"KEY_{_glfw_spelling(name)}"): name for name in KEYS}
        self._names |= dict(enumerate(MOUSE_BUTTONS))
        glfw.set_key_callback(handle, lambda _, key, code, action, mods: self._on_key(key, action, mods))
        glfw.set_char_callback(handle, lambda _, code: self._events.append(Typed(chr(code))))
        glfw.set_mouse_button_callback(handle, lambda _, button, action, mods: self._on_button(button, action))
        glfw.set_cursor_pos_callback(handle, lambda _, x, y: self._on_pointer(x, y))
        glfw.set_scroll_callback(handle, lambda _, across, up: self._events.append(Wheel(up)))
        glfw.set_window_focus_callback(handle, lambda _, focused: self._events.extend([] if focused else [FocusLost()]))
        self._crosshair = glfw.create_standard_cursor(glfw.CROSSHAIR_CURSOR)
        glfw.set_cursor(handle, self._crosshair)
        self._on_pointer(*glfw.get_cursor_pos(handle))

    @property
    def closed(self) -> bool:
        return bool(self._glfw.window_should_close(self._handle))

    @property
    def size(self) -> tuple[int, int]:
        width, height = self._glfw.get_framebuffer_size(self._handle)
        return max(width, 1), max(height, 1)  # a minimised window has none

    def poll(self) -> list[Event]:
        self._glfw.poll_events()
        if (scale := self._glfw.get_window_content_scale(self._handle)[0]) != self._scale:
            self._scale = scale
            self._events.append(DisplayScale(scale))
        events, self._events = self._events, []
        return [*events, *self._gamepad.changes(*self._gamepad_state())]

    def _gamepad_state(self) -> tuple[list[float], set[str]]:
        glfw = self._glfw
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
            self._locked, self._pointer = locked, glfw.get_cursor_pos(self._handle)

    def serve_ui(self, shown: UiOutput) -> None:
        self._typing = shown.keys == "text"
        if shown.copied:
            self._glfw.set_clipboard_string(self._handle, shown.copied)
        if bool(shown.areas) != self._has_ui:
            self._has_ui = bool(shown.areas)
            self._glfw.set_cursor(self._handle, None if self._has_ui else self._crosshair)

    def _on_key(self, code: int, action: int, modifiers: int) -> None:
        command = modifiers & (self._glfw.MOD_CONTROL | self._glfw.MOD_SUPER)
        if self._typing and command and action == self._glfw.PRESS and self._names.get(code) == _PASTE_KEY:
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


@contextlib.contextmanager
def _open_window(title: str, size: tuple[int, int]) -> Iterator[_Window]:
    instead = "To play without a window, add --headless, and --shot FILE for a picture."
    if not has_display():
        raise GlowtownError(f"There is no display to open a window on (DISPLAY is not set). {instead}")
    try:
        import glfw
    except (ImportError, OSError) as error:
        raise no_opengl(error) from error

    # GLFW reports its failures as warnings.
    with warnings.catch_warnings(record=True) as failures:
        warnings.simplefilter("always")
        if not glfw.init():
            cause = failures[-1].message if failures else "GLFW did not start"
            raise GlowtownError(f"The display cannot be opened ({cause}). {instead}")
        glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
        glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
        glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
        glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
        handle = glfw.create_window(*size, title, None, None)
    try:
        if not handle:
            raise no_opengl(failures[-1].message if failures else "no window was made")
        glfw.make_context_current(handle)
        glfw.swap_interval(1)
        yield _Window(glfw, handle)
    finally:
        glfw.terminate()
