"""Loads a game for a Python program, and wires it to its drivers."""

import os
import sys
import traceback
import warnings
from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from glowtown.api import game as api
from glowtown.archive.custom import Archive
from glowtown.core import checks
from glowtown.core.errors import GlowtownError, GlowtownWarning
from glowtown.core.files import is_one_of
from glowtown.physics.interface import Physics
from glowtown.project.sources import Request, Source
from glowtown.runtime.backends import Backends
from glowtown.runtime.runtime import Runtime, load

if TYPE_CHECKING:
    from glowtown.ai.interface import Ai
    from glowtown.drivers.coop.link import Link, TokenKeeper
    from glowtown.net.interface import Transport
    from glowtown.sound.backend import SoundBackend
    from glowtown.ui.backend import UiBackend

_Path = str | os.PathLike[str]


@dataclass(frozen=True)
class RunOptions:
    """What a program asks of `run`."""

    size: tuple[int, int] = (1280, 720)
    quality: str | None = None
    fixed_camera: bool = False


class Launcher(Protocol):
    """A command or a page that has started a program, and takes charge of its game."""

    def load(self, request: Request, backends: Backends, trust: bool) -> Runtime | None:
        """None leaves it to the program, as for a second game."""

    def run(self, game: "Game", options: RunOptions) -> None: ...


LAUNCHER = ContextVar[Launcher | None]("launcher", default=None)
"""A program's own code lies between the launcher and `Game`, so it can't be passed as an argument."""


class Game(api.Game):
    """A game in play. It needs no display or GPU."""

    def __init__(
        self,
        source: str | os.PathLike[str] | None = None,
        seed: int | None = None,
        *,
        level: str | None = None,
        legend: str | os.PathLike[str] | None = None,
        pixel_size: int | None = None,
        mods: Iterable[str | os.PathLike[str]] = (),
        trust: bool = False,
        physics: Physics | bool = True,
        sound: "SoundBackend | bool" = True,
        ui: "UiBackend | bool" = True,
        ai: "Ai | bool" = True,
        archive: Archive | None = None,
        net: "Transport | bool" = True,
        join: str | None = None,
        name: str = "",
        code: str = "",
    ) -> None:
        """From a map, a project folder, a zip or a URL; or from nothing, for a world with no city.

        `seed`, `legend` and `pixel_size` override the project's own, and `level` is the one to start in.
        `mods` are folders or zips whose files replace the game's. `trust` lets Python scripts from a zip or a URL run.
        Each module is True, False or your own.
        With `join`, a server's address, it is a copy of the game there, which `step` and `run` keep up to date.
        The player is then called `name`, and gives the server's `code`.
        A problem with a file raises `GlowtownError`; anything that was worked around is a `GlowtownWarning`.
        """
        if join is not None and level is not None:
            raise ValueError("A server chooses the level, so level can't go with join.")
        request = checked_request(source, seed, legend, pixel_size, mods)
        request = replace(request, archive=archive, level=None if level is None else checks.text(level, "level"))
        backends = Backends(physics, sound, ui, ai, net)
        launcher = LAUNCHER.get()
        if launcher and join is not None:
            raise GlowtownError("Under a command or in a page, the player chooses the server. Leave out join.")
        runtime = (launcher and launcher.load(request, backends, trust)) or load_with_warnings(request, backends, trust)
        runtime.source.program_is_running |= _is_called_by_program(runtime.source)
        if join is not None:
            join_server(runtime, checks.text(join, "join"), checks.text(name, "name"), checks.text(code, "code"))
        super().__init__(runtime)

    if sys.platform == "emscripten":

        def close(self) -> None:
            """In a page `run` returns at once, and the game has to outlast a program that then tidies up."""


def _is_called_by_program(source: Source) -> bool:
    """As when a project's program opens its own folder."""
    file = source.program and source.files.local_path(source.program.path)
    callers = (Path(frame.f_code.co_filename) for frame, _ in traceback.walk_stack(None))
    return bool(file and is_one_of(file, callers))


def start_game(runtime: Runtime) -> Game:
    """For the command line, which loads in its own way."""
    game = Game.__new__(Game)
    api.Game.__init__(game, runtime)
    return game


def internals(game: Game) -> Runtime:
    if not isinstance(game, Game):
        raise TypeError(f"The first argument must be a glowtown.Game, not {game!r}.")
    return game._runtime


def join_server(runtime: Runtime, address: str, name: str, code: str, keeper: "TokenKeeper | None" = None) -> None:
    """Before the game begins. It dials in the first tick."""
    runtime.backends.make_transport()  # if the module is left out, say so before importing it
    from glowtown.drivers.coop.link import Link
    from glowtown.net.connection import JoinRequest

    if keeper is None:
        from glowtown.drivers.coop.seat_token import SeatToken

        keeper = SeatToken(address, name)
    runtime.driver = Link(runtime, JoinRequest(address, name, code), keeper)


def link_of(runtime: Runtime) -> "Link | None":
    """Its driver, if it has joined a server. A game that hasn't never imports the class."""
    return cast("Link", runtime.driver) if runtime.driver.is_remote else None


def checked_request(
    source: _Path | None, seed: int | None, legend: _Path | None, pixel_size: int | None, mods: Iterable[_Path]
) -> Request:
    return Request(
        None if source is None else os.fspath(source),
        [os.fspath(mod) for mod in ([mods] if isinstance(mods, str | os.PathLike) else mods)],
        None if seed is None else checks.whole(seed, "seed"),
        None if legend is None else os.fspath(legend),
        None if pixel_size is None else checks.whole(pixel_size, "pixel_size", least=1),
    )


def load_with_warnings(request: Request, backends: Backends, trust: bool) -> Runtime:
    """They point at the program's own line, two calls up."""
    runtime = load(request, backends, trust)
    for message in runtime.source.take_warnings():
        warnings.warn(message, GlowtownWarning, stacklevel=3)
    return runtime
