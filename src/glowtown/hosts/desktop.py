"""Plays a game in a window."""

import contextlib
import time

from glowtown.core.jobs import ThreadPool
from glowtown.game.runtime import Runtime
from glowtown.game.ui import last_output
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.hosts.desktop_window import has_display, open_window
from glowtown.hosts.session import PlayOptions, Session
from glowtown.render.view import View

__all__ = ["has_display", "play_in_window"]

_SHORTEST_FRAME_SECONDS = 1 / 250  # for drivers that ignore vertical sync
_INSTEAD = "To play without a window, add --headless, and --shot FILE for a picture."


def play_in_window(game: Runtime, size: tuple[int, int], options: PlayOptions) -> View:
    """Returns the last view, once the window is closed or the last tick has run."""
    with contextlib.ExitStack() as stack:
        window = stack.enter_context(open_window(f"{game.settings.title} - Glowtown", size, _INSTEAD))
        device = stack.enter_context(contextlib.closing(OpenGLDevice.from_current_context()))
        jobs = stack.enter_context(contextlib.closing(ThreadPool()))
        session = stack.enter_context(contextlib.closing(Session(game, device, jobs, options)))
        while not (window.closed or session.finished):
            began = time.perf_counter()
            session.frame(began, window.poll(), window.size)
            window.serve_ui(shown := last_output(game.ui))
            window.set_cursor("arrow" if shown.areas else "crosshair")
            window.lock_pointer(session.controls.wants_pointer_lock)
            if session.renderer.ready:
                window.swap()
            time.sleep(max(began + _SHORTEST_FRAME_SECONDS - time.perf_counter(), 0))
        return session.view()
