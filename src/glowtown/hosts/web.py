"""Plays a game in a page's canvas. The page calls `frame` from its animation loop."""

import base64
import json
import os
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import glowtown_page

from glowtown.archive import locate
from glowtown.core.buttons import PAD_BUTTONS, KeyboardLayout
from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import SlicedRunner
from glowtown.drivers.replay.recorder import Recorder
from glowtown.gpu.webgl import WebGLDevice
from glowtown.hosts.adaptive_quality import Display
from glowtown.hosts.events import (
    Button,
    Clipboard,
    DisplayScale,
    Event,
    FocusLost,
    LockRefused,
    Pointer,
    Touch,
    Typed,
    Wheel,
)
from glowtown.hosts.game import Game, RunOptions, internals, join_server, link_of, start_game
from glowtown.hosts.gamepad import Gamepad
from glowtown.hosts.session import PlayOptions, Session
from glowtown.project.published_program import SITE_FOLDER, PublishedProgram, read_published_program
from glowtown.project.sources import Request
from glowtown.runtime.backends import Backends
from glowtown.runtime.runtime import Runtime, load

# How long jobs may run in a frame: a lot behind the loading screen, and little during play.
_LOADING_SECONDS = 0.1
_PLAYING_SECONDS = 0.006
_CHANGING_QUALITY_SECONDS = 0.02
_LONGEST_WAIT_SECONDS = 30
"""For the pictures of the first menu or HUD."""
_MOST_RECORDED_BYTES = 16 << 20
_EVENTS: dict[str, Callable[..., Event]] = {
    "button": Button,
    "pointer": Pointer,
    "wheel": Wheel,
    "focus_lost": FocusLost,
    "lock_refused": LockRefused,
    "typed": Typed,
    "clipboard": Clipboard,
    "scale": DisplayScale,
    "layout": KeyboardLayout,
}


def play_in_page(game: Game, options: RunOptions) -> None:
    """Returns at once: nothing may block a page."""
    runtime = internals(game)
    fixed_camera = options.fixed_camera or runtime.settings.fixed_camera
    display = Display(glowtown_page.display.isPhone, glowtown_page.display.refreshSeconds)
    settings = PlayOptions(options.quality, fixed_camera, waits_for_art=True, display=display)
    glowtown_page.play(lambda: _Player(runtime, settings))


def start_published() -> Game:
    """Plays the site's game: alone and recorded, or on the server that the page's address names."""
    program = read_published_program()
    if program and not glowtown_page.join:
        return _start_program(program)
    runtime = _load(request := Request(program.game_folder if program else SITE_FOLDER), Backends())
    if join := glowtown_page.join:
        join_server(runtime, join.address, join.name, join.code, join)
    else:
        _record(runtime, request)
    play_in_page(game := start_game(runtime), RunOptions())
    return game


def _start_program(program: PublishedProgram) -> Game:
    """Whatever files it asks for, `publish` has made a project of them."""
    from glowtown.hosts.programs import ProgramRun

    random_seed = int.from_bytes(os.urandom(6)) if program.seed is None else program.seed
    games = []

    def open_game(asked: Request, backends: Backends, trust: bool) -> Runtime:
        program.check_source(asked.source)
        seed = asked.seed if program.seed is None else program.seed
        request = Request(program.game_folder, seed=seed, level=asked.level, random_seed=random_seed)
        runtime = _load(request, backends)
        runtime.source.program_is_running = True
        _record(runtime, request)
        return runtime

    def play(game: Game, options: RunOptions) -> None:
        games.append(game)
        play_in_page(game, options)

    run = ProgramRun(locate(SITE_FOLDER).mount, program.path, Path(SITE_FOLDER))
    run.surroundings()  # for as long as the page lasts
    random.seed(random_seed)
    run.start(open_game, play)
    return games[0]


def _load(request: Request, backends: Backends) -> Runtime:
    runtime = load(request, backends)
    runtime.source.take_warnings()  # publishing gave them
    return runtime


def _record(runtime: Runtime, request: Request) -> None:
    kept = bytearray()
    recorder = Recorder(runtime, request, kept.extend, _MOST_RECORDED_BYTES)
    glowtown_page.offerRecording(lambda: base64.b64encode(kept + recorder.ending()).decode())


class _Player:
    def __init__(self, game: Runtime, options: PlayOptions) -> None:
        self._game = game
        self._jobs = SlicedRunner()
        self._session = Session(game, WebGLDevice(glowtown_page.gl), self._jobs, options)
        self._gamepad = Gamepad()
        self._is_on_show = False
        self._lacks_pictures_since: float | None = None
        self._page_ui = getattr(glowtown_page, "ui", None)
        self._session.on_failure = lambda failure: glowtown_page.apologise(str(failure))
        game.shown_ui.pace = lambda given: None if self.is_waiting else given

    @property
    def is_waiting(self) -> bool:
        """Whether the game has turned out to have an interface, whose module has yet to arrive."""
        return bool(self._page_ui and self._game.driver.has_interface and not self._page_ui.isReady())

    @property
    def awaits_art(self) -> bool:
        """Whether models, textures or pictures of its first view have yet to load."""
        return self._session.awaits_art or self._lacks_pictures_since is not None

    @property
    def has_cameras(self) -> bool:
        return bool(self._session.controls.camera.choices)

    @property
    def is_online(self) -> bool:
        return self._game.driver.is_remote

    @property
    def has_quit(self) -> bool:
        return self._game.has_quit

    @property
    def ticks(self) -> int:
        return self._game.simulation.world.tick

    @property
    def wants_pointer_lock(self) -> bool:
        return self._session.controls.wants_pointer_lock

    @property
    def locks_on_click(self) -> bool:
        return self._session.controls.locks_on_click and not self._game.shown_ui.output.areas

    def frame(self, seconds: float, input_json: str, width: int, height: int) -> bool:
        """Returns whether the game is ready to be seen."""
        self._game.stopwatch.turn_to("Jobs")
        playing_seconds = _CHANGING_QUALITY_SECONDS if self._session.is_changing_quality else _PLAYING_SECONDS
        self._jobs.advance(playing_seconds if self._session.is_shown else _LOADING_SECONDS)
        if self.awaits_art:
            self._game.models.manager.update(seconds=_LOADING_SECONDS)
        self._session.is_held = self.is_waiting or self._lacks_pictures_since is not None
        misses = self._game.shown_ui.images.misses
        self._session.frame(seconds, self._events(json.loads(input_json)), (width, height))
        if self._session.is_shown and not self._is_on_show:
            self._wait_for_pictures(seconds, self._game.shown_ui.images.misses > misses)
        if (link := link_of(self._game)) and link.connection.was_ended:
            self._session.close()
            raise GlowtownError(link.connection.farewell)
        if self._game.has_quit:
            self._session.close()
        if self._page_ui:
            shown = self._game.shown_ui.output
            self._page_ui.serve(bool(shown.areas), shown.keys, shown.copied)
        return self._session.is_shown and self._is_on_show

    def restore_context(self) -> None:
        self._jobs.close()
        self._session.use_device(WebGLDevice(glowtown_page.gl))

    def _wait_for_pictures(self, seconds: float, is_lacking: bool) -> None:
        """A title would otherwise open with a hole where its logo goes."""
        since = seconds if self._lacks_pictures_since is None else self._lacks_pictures_since
        self._is_on_show = not is_lacking or seconds - since > _LONGEST_WAIT_SECONDS
        self._lacks_pictures_since = None if self._is_on_show else since

    def _events(self, reports: list[list[Any]]) -> Iterator[Event]:
        for kind, *values in reports:
            if kind == "gamepad":
                axes, buttons = values
                held = {name for name, down in zip(PAD_BUTTONS, buttons, strict=False) if down}
                yield from self._gamepad.changes(axes, held)
            elif kind == "touch":
                finger, phase, x, y, width, height, seconds = values
                yield Touch(finger, phase, (x, y), (width, height), seconds)
            else:
                yield _EVENTS[kind](*values)
