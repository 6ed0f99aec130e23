"""Plays a game in a window."""

import contextlib
import time

from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import ThreadPool
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.hosts.desktop_window import Window, has_display, open_window
from glowtown.hosts.events import Button
from glowtown.hosts.game import link_of
from glowtown.hosts.session import PlayOptions, Session
from glowtown.render.camera.view import View
from glowtown.runtime.runtime import Runtime

__all__ = ["has_display", "play_in_window"]

_SHORTEST_FRAME_SECONDS = 1 / 250  # for drivers that ignore vertical sync
_NOTICE_FRAME_SECONDS = 0.1
_CLOSING = [Button(name, True) for name in ("Enter", "NumpadEnter", "Escape", "PadStart", "PadEast")]
_INSTEAD = "To play without a window, add --headless, and --shot FILE for a picture."


def play_in_window(game: Runtime, size: tuple[int, int], options: PlayOptions) -> View:
    """Returns the last view, once the window is closed or the last tick has run."""
    with contextlib.ExitStack() as stack:
        window = stack.enter_context(open_window(game.settings.title, size, _INSTEAD))
        _show_icon(window, game)
        device = stack.enter_context(contextlib.closing(OpenGLDevice.from_current_context()))
        jobs = stack.enter_context(contextlib.closing(ThreadPool()))
        session = stack.enter_context(contextlib.closing(Session(game, device, jobs, options)))
        # With a last tick, nobody may be there to close a notice.
        link = link_of(game)
        connection = link.connection if link and options.last_tick is None else None
        try:
            _play(window, session, game)
        except GlowtownError as error:
            if connection and connection.visits:
                _show_notice(window, session, str(error))
            raise
        if connection and connection.was_ended:
            _show_notice(window, session, connection.farewell or "")
        return session.view()


def _show_icon(window: Window, game: Runtime) -> None:
    if not game.settings.icon:
        return
    from glowtown.assets.desktop_pictures import read_icon

    try:
        window.set_icon(read_icon(*game.source.read(game.settings.icon)))
    except GlowtownError as error:
        game.warn(str(error))


def _play(window: Window, session: Session, game: Runtime) -> None:
    while not (window.closed or session.finished):
        began = time.perf_counter()
        session.frame(began, window.poll(), window.size)
        window.serve_ui(shown := game.shown_ui.output)
        window.set_cursor("arrow" if shown.areas else "crosshair")
        window.lock_pointer(session.controls.wants_pointer_lock)
        if session.is_shown:
            window.swap()
        time.sleep(max(began + _SHORTEST_FRAME_SECONDS - time.perf_counter(), 0))


def _show_notice(window: Window, session: Session, notice: str) -> None:
    """Until the player closes it, with a button that they are unlikely to have been playing with."""
    session.close()
    window.lock_pointer(False)
    window.set_cursor("arrow")
    size = None
    while not (window.closed or any(event in _CLOSING for event in window.poll(_NOTICE_FRAME_SECONDS))):
        if window.take_exposure() or size != window.size:
            session.show_notice(notice, size := window.size)
            window.swap()
