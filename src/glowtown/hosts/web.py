"""Plays a game in a page's canvas. The page calls `frame` from its animation loop."""

import json
from collections.abc import Iterator
from typing import Any

import glowtown_page

from glowtown.core.jobs import SlicedRunner
from glowtown.game.loading import Loaded
from glowtown.gpu.webgl import WebGLDevice
from glowtown.hosts.events import Button, Event, FocusLost, Pointer, Wheel
from glowtown.hosts.gamepad import PAD_BUTTONS, Gamepad
from glowtown.hosts.session import PlayOptions, Session
from glowtown.hosts.touch import Fingers

# How long jobs may run in a frame: a lot behind the loading screen, and little during play.
_LOADING_SECONDS, _PLAYING_SECONDS = 0.1, 0.006


def play_in_page(game: Loaded, options: PlayOptions) -> None:
    """Returns at once: nothing may block a page."""
    glowtown_page.play(_Player(game, options))


class _Player:
    def __init__(self, game: Loaded, options: PlayOptions) -> None:
        self._simulation, self._jobs = game.simulation, SlicedRunner()
        self._session = Session(game, WebGLDevice(glowtown_page.gl), self._jobs, options)
        self._gamepad, self._fingers = Gamepad(), Fingers()
        self.has_cameras = not options.fixed_camera

    @property
    def ticks(self) -> int:
        return self._simulation.world.tick

    @property
    def wants_pointer_lock(self) -> bool:
        return self._session.controls.wants_pointer_lock

    def frame(self, seconds: float, input_json: str, width: int, height: int) -> bool:
        """Returns whether the city is on show."""
        self._jobs.advance(_PLAYING_SECONDS if self._session.renderer.ready else _LOADING_SECONDS)
        self._session.frame(seconds, self._events(json.loads(input_json)), (width, height))
        return self._session.renderer.ready

    def restore_context(self) -> None:
        self._jobs.close()
        self._session.use_device(WebGLDevice(glowtown_page.gl))

    def _events(self, reports: list[list[Any]]) -> Iterator[Event]:
        for kind, *values in reports:
            if kind == "gamepad":
                axes, buttons = values
                held = {name for name, down in zip(PAD_BUTTONS, buttons, strict=False) if down}
                yield from self._gamepad.changes(axes, held)
            elif kind == "touch":
                finger, phase, x, y, width, height = values
                yield from self._fingers.interpret(finger, phase, (x, y), (width, height))
            else:
                yield {"button": Button, "pointer": Pointer, "wheel": Wheel, "focus_lost": FocusLost}[kind](*values)
