"""The editor's window and its loop."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path

from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import ThreadPool
from glowtown.editor.api import Editor
from glowtown.editor.api.start import Choice
from glowtown.editor.app import App
from glowtown.editor.document import Document
from glowtown.editor.document.opening import start_project
from glowtown.editor.recent import remember_project
from glowtown.editor.start_screen import StartScreen
from glowtown.editor.viewport.gestures import Orbit, Pan
from glowtown.gpu.device import Device
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.gpu.scoped import ResourceScope
from glowtown.hosts.desktop_window import Cursor, Window, open_window

_TITLE = "Glowtown editor"
_INSTEAD = "The editor needs one. Without it, edit map.png and level.json, and look with: glowtown build --shot FILE"
_SHORTEST_FRAME_SECONDS = 1 / 120
# The panels need a few frames to answer input, and must still notice files that change.
_LIVELY_SECONDS = 0.6
_BUSY_WAIT_SECONDS = 0.03
_IDLE_WAIT_SECONDS = 0.4


def edit_in_window(
    folder: Path | None,
    size: tuple[int, int],
    quality: str | None = None,
    watch: Callable[[App], None] = lambda app: None,
    level: str | None = None,
) -> None:
    """With no `folder`, it begins at the start screen. `watch` is called after every frame of the editor."""
    # The window comes first, since opening an empty folder starts a project in it.
    with (
        open_window(_TITLE, size, _INSTEAD) as window,
        contextlib.closing(OpenGLDevice.from_current_context()) as device,
    ):
        if folder is not None:
            start_project(folder.absolute(), Editor)
            if not _edit(Document(folder, level, create=True), window, device, quality, watch):
                return
        problem = ""
        while choice := _choose(window, device, problem):
            try:
                document = Document(choice.folder)
            except GlowtownError as error:
                problem = str(error)
                continue
            problem = ""
            if not _edit(document, window, device, quality, watch, choice):
                return


def _choose(window: Window, device: Device, problem: str) -> Choice | None:
    """None if the window is closed first."""
    window.set_title(_TITLE)
    window.set_cursor("arrow")
    window.repeat_settings()
    last_input = time.perf_counter()
    with contextlib.closing(StartScreen(device, problem)) as screen:
        while not window.closed:
            is_lively = screen.busy or time.perf_counter() < last_input + _LIVELY_SECONDS
            if events := window.poll(_BUSY_WAIT_SECONDS if is_lively else _IDLE_WAIT_SECONDS):
                last_input = time.perf_counter()
            choice = screen.frame(time.perf_counter(), events, window.size)
            window.swap()
            window.serve_ui(screen.frames.output)
            if choice:
                return choice
    return None


def _edit(
    document: Document,
    window: Window,
    device: Device,
    quality: str | None,
    watch: Callable[[App], None],
    choice: Choice | None = None,
) -> bool:
    """Returns whether another project is wanted. Unsaved work is left for recovery, unless the user dropped it."""
    remember_project(document.folder)
    window.repeat_settings()
    refused = False
    try:
        with (
            contextlib.closing(ResourceScope(device)) as resources,
            contextlib.closing(ThreadPool()) as jobs,
            contextlib.closing(App(document, resources.device, jobs, quality)) as app,
        ):
            for notice in choice.notices if choice else ():
                app.viewport.notify(*notice)
            _run(app, window, watch)
            refused = document.dirty
            return app.panels.wants_another_project
    finally:
        document.close(discard=refused)


def _run(app: App, window: Window, watch: Callable[[App], None]) -> None:
    last_input = time.perf_counter()
    wait_seconds = 0.0
    while not app.panels.should_close:
        events = window.poll(wait_seconds)
        began = time.perf_counter()
        if events or window.closed:
            last_input = began
        if window.closed:
            window.stay_open()
            app.viewport.stop()
            app.panels.ask_to_close()
        if drew := app.frame(began, events, window.size, redraw=window.take_exposure()):
            window.swap()
        window.serve_ui(app.panels.frames.output)
        if app.game and (shown := app.game.run.runtime.ui.output).keys == "text":
            window.serve_ui(shown)
        window.set_title(app.title)
        window.set_cursor(_cursor(app))
        window.lock_pointer(app.wants_pointer_lock)
        watch(app)
        time.sleep(max(began + _SHORTEST_FRAME_SECONDS - time.perf_counter(), 0))
        is_lively = app.busy or began < last_input + _LIVELY_SECONDS
        wait_seconds = 0 if drew else _BUSY_WAIT_SECONDS if is_lively else _IDLE_WAIT_SECONDS


def _cursor(app: App) -> Cursor:
    mouse = app.viewport.mouse
    if isinstance(mouse.gesture, Pan | Orbit):
        return "hand"
    is_aiming = not app.game.run.runtime.ui.output.areas if app.game else app.viewport.settings.tool == "paint"
    return "crosshair" if is_aiming and mouse.is_inside else "arrow"
