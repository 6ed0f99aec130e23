"""Plays a game in a GLFW window."""

import contextlib
import os
import string
import sys
import time
import warnings
from collections.abc import Iterator
from typing import Any

from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import ThreadPool
from glowtown.game.loading import Loaded
from glowtown.gpu.opengl import OpenGLDevice, no_opengl
from glowtown.hosts.events import Button, Event, FocusLost, Pointer, Wheel
from glowtown.hosts.gamepad import PAD_BUTTONS, Gamepad
from glowtown.hosts.session import PlayOptions, Session
from glowtown.render.view import View

_SHORTEST_FRAME_SECONDS = 1 / 250  # for drivers that ignore vertical sync
_KEYS = {
    **{letter: f"Key{letter}" for letter in string.ascii_uppercase},
    **{digit: f"Digit{digit}" for digit in string.digits},
    **{f"F{number}": f"F{number}" for number in range(1, 13)},
    **{way.upper(): f"Arrow{way}" for way in ("Up", "Down", "Left", "Right")},
    "LEFT_SHIFT": "ShiftLeft",
    "RIGHT_SHIFT": "ShiftRight",
    "SPACE": "Space",
    "ESCAPE": "Escape",
}


def has_display() -> bool:
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def play_in_window(game: Loaded, size: tuple[int, int], options: PlayOptions) -> View:
    """Returns the last view, once the window is closed or the last tick has run."""
    with contextlib.ExitStack() as stack:
        window = stack.enter_context(_open_window(f"{game.settings.title} - Glowtown", size))
        device = stack.enter_context(contextlib.closing(OpenGLDevice.from_current_context()))
        jobs = stack.enter_context(contextlib.closing(ThreadPool()))
        session = Session(game, device, jobs, options)
        while not (window.closed or session.finished):
            began = time.perf_counter()
            events = window.poll()
            if Button("Escape", down=True) in events and not session.controls.wants_pointer_lock:
                break
            session.frame(began, events, window.size)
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
        self._names = {getattr(glfw, f"KEY_{key}"): name for key, name in _KEYS.items()}
        self._names |= {glfw.MOUSE_BUTTON_LEFT: "MouseLeft", glfw.MOUSE_BUTTON_RIGHT: "MouseRight"}
        glfw.set_key_callback(handle, lambda _, key, code, action, mods: self._on_button(key, action))
        glfw.set_mouse_button_callback(handle, lambda _, button, action, mods: self._on_button(button, action))
        glfw.set_cursor_pos_callback(handle, lambda _, x, y: self._on_pointer(x, y))
        glfw.set_scroll_callback(handle, lambda _, across, up: self._events.append(Wheel(up)))
        glfw.set_window_focus_callback(handle, lambda _, focused: self._events.extend([] if focused else [FocusLost()]))
        glfw.set_cursor(handle, glfw.create_standard_cursor(glfw.CROSSHAIR_CURSOR))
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
        events, self._events = self._events, []
        return [*events, *self._gamepad.changes(*self._gamepad_state())]

    def _gamepad_state(self) -> tuple[list[float], set[str]]:
        glfw = self._glfw
        pad = next(filter(glfw.joystick_is_gamepad, range(glfw.JOYSTICK_LAST + 1)), None)
        state = None if pad is None else glfw.get_gamepad_state(pad)
        if state is None:
            return [], set()
        pressed = *state.buttons[:6], *(pull > 0 for pull in state.axes[4:6])  # a trigger rests at -1
        return list(state.axes[:4]), {name for name, down in zip(PAD_BUTTONS, pressed, strict=True) if down}

    def swap(self) -> None:
        self._glfw.swap_buffers(self._handle)

    def lock_pointer(self, locked: bool) -> None:
        if locked != self._locked:
            glfw = self._glfw
            glfw.set_input_mode(self._handle, glfw.CURSOR, glfw.CURSOR_DISABLED if locked else glfw.CURSOR_NORMAL)
            self._locked, self._pointer = locked, glfw.get_cursor_pos(self._handle)

    def _on_button(self, code: int, action: int) -> None:
        if code in self._names and action != self._glfw.REPEAT:
            self._events.append(Button(self._names[code], action == self._glfw.PRESS))

    def _on_pointer(self, x: float, y: float) -> None:
        width, height = (max(side, 1) for side in self._glfw.get_window_size(self._handle))
        last_x, last_y = self._pointer or (x, y)
        self._pointer = x, y
        self._events.append(Pointer(2 * x / width - 1, 1 - 2 * y / height, x - last_x, y - last_y))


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
