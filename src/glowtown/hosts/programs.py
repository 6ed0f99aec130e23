"""Runs a Python program as `python` would, while a command or a page takes charge of the game that it makes."""

import contextlib
import hashlib
import os
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from glowtown.archive import Mount
from glowtown.archive.address import is_url
from glowtown.archive.paths import tidy_path
from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file
from glowtown.core.folders import cache_folder
from glowtown.core.text import decode_text
from glowtown.drivers.replay.recorder import Recorder
from glowtown.hosts.game import LAUNCHER, Game, RunOptions, internals, start_game
from glowtown.level.project import GAME_FILE
from glowtown.project.content import named_from
from glowtown.project.packages import add_install_advice, unmet_packages
from glowtown.project.programs import Program
from glowtown.project.sources import Request, Source
from glowtown.runtime.backends import Backends
from glowtown.runtime.runtime import Runtime, load
from glowtown.scripting.python_script import program_failure
from glowtown.scripting.python_scripts import untrusted

Prepare = Callable[[Runtime, Request], object]
"""Gives a game its driver, before it begins. The request is the one that a replay must repeat."""
Play = Callable[[Game, RunOptions], object]
OpenGame = Callable[[Request, Backends, bool], Runtime]
"""Loads what a program asks for, with its back ends and its trust."""


def launch(loaded: Runtime, trust: bool, prepare: Prepare, play: Play) -> None:
    """Begins a game and plays it. If its script is a program, the game is the one that the program makes."""
    source = loaded.source
    request = source.request
    if source.program is None:
        prepare(loaded, request)
        play(start_game(loaded), RunOptions())
        return
    new_seed = int.from_bytes(os.urandom(6)) if request.seed is None else request.seed
    request = replace(request, random_seed=request.random_seed or new_seed)
    run = _run_of(source, trust, loaded.was_chosen)
    given = _from_any_folder(request)

    def open_game(asked: Request, backends: Backends, own_trust: bool) -> Runtime:
        wanted = _merged(given, asked, run.folder)
        runtime = load_for_program(source, wanted, backends, trust or own_trust)
        runtime.source.program_is_running = wanted.source == given.source
        prepare(runtime, request)
        return runtime

    for message in unmet_packages(source.files):
        request.warn(message)
    with run.surroundings():
        random.seed(request.random_seed)
        run.start(open_game, play)


def game_request(source: Source, trust: bool) -> Request | None:
    """What the program of `source` loads, if that may be other files. It is run as far as its `Game` to find out."""
    if not source.program or not _runnable(source).names_a_source:
        return None
    run = _run_of(source, trust, was_chosen=True)
    given = _from_any_folder(source.request)
    found = []

    def stop(asked: Request, backends: Backends, own_trust: bool) -> NoReturn:
        found.append(_merged(given, asked, run.folder))
        raise _Stop

    with run.surroundings(), contextlib.redirect_stdout(sys.stderr), contextlib.suppress(_Stop):
        run.start(stop, lambda game, options: None)
    return None if found[0] == given else found[0]


def load_for_program(source: Source, request: Request, backends: Backends, trust: bool) -> Runtime:
    """The game that the program of `source` asks for. Whoever opened `source` has given its warnings."""
    runtime = load(request, backends, trust)
    for message in runtime.source.take_warnings():
        if not source.has_warned(message):
            request.warn(message)
    return runtime


def folder_of(source: Source) -> Path:
    """Where its program runs. A zip or a URL has the same folder each time, so that its saves are found again."""
    name = hashlib.sha256(source.place.encode(errors="replace")).hexdigest()[:16]
    return source.folder or (cache_folder() / "programs" / name).resolve()


class _Stop(BaseException):
    """Ends a program early. It is no `Exception`, which the program might catch."""


class ProgramRun:
    """One run of the program at `path` in `files`, which also lie in `folder`. It is the `Launcher` meanwhile."""

    _open_game: OpenGame
    _play: Play

    def __init__(self, files: Mount, path: str, folder: Path) -> None:
        self.folder = folder
        self._files = files
        self._path = path
        self._file = folder / path
        self._game: Runtime | None = None
        self._has_played = False
        self._host_error: Exception | None = None

    def surroundings(self) -> contextlib.ExitStack:
        """Until this is closed, the current folder, the arguments, the path and `__main__` are the program's."""
        stack = contextlib.ExitStack()
        stack.enter_context(contextlib.chdir(self.folder))
        stack.callback(setattr, sys, "argv", sys.argv)
        stack.callback(setattr, sys, "path", sys.path)
        stack.callback(sys.modules.update, {"__main__": sys.modules["__main__"]})
        sys.argv = [str(self._file)]
        sys.path = [*map(str, dict.fromkeys((self._file.parent, self.folder / "scripts", self.folder))), *sys.path]
        sys.modules["__main__"] = ModuleType("__main__")
        sys.modules["__main__"].__file__ = str(self._file)
        return stack

    def start(self, open_game: OpenGame, play: Play) -> None:
        """Call it in the `surroundings`. It returns when the program ends, and raises for any mistake in it."""
        self._open_game = open_game
        self._play = play
        text = decode_text(self._files.read(self._path))
        before = LAUNCHER.set(self)
        try:
            exec(compile(text, self._file, "exec", dont_inherit=True), vars(sys.modules["__main__"]))
        except SystemExit as end:
            if end.code not in (None, 0):
                raise
        except Exception as error:
            if error is self._host_error:
                raise
            add_install_advice(error, self._files)
            raise GlowtownError(str(program_failure(error, self._path))) from error
        finally:
            LAUNCHER.reset(before)
        if not self._has_played:
            raise _never_runs(self._files.describe(self._path))

    def load(self, request: Request, backends: Backends, trust: bool) -> Runtime | None:
        if self._game:
            return None
        with self._in_host():
            self._game = self._open_game(request, backends, trust)
        return self._game

    def run(self, game: Game, options: RunOptions) -> None:
        runtime = internals(game)
        if runtime is not self._game or self._has_played:
            raise GlowtownError(
                "Glowtown's commands and pages play a program's first Game, once. "
                "Use that one throughout, with game.load_level to go elsewhere."
            )
        self._has_played = True
        runtime.scripts.contain_errors()
        if isinstance(runtime.driver, Recorder):
            runtime.driver.note_run()
        with self._in_host():
            self._play(game, options)

    @contextlib.contextmanager
    def _in_host(self) -> Iterator[None]:
        """An error here passes through the program's frames, but is no mistake of the program's."""
        try:
            yield
        except Exception as error:
            self._host_error = error
            raise


def _runnable(source: Source) -> Program:
    assert source.program
    if not source.program.calls_run:
        raise _never_runs(source.files.describe(source.program.path))
    return source.program


def _never_runs(name: str) -> GlowtownError:
    return GlowtownError(
        f"{name}: this program doesn't call glowtown.run(game), so there is nothing to play. Add that."
    )


def _from_any_folder(request: Request) -> Request:
    """The same request, with no path that depends on the current folder."""

    def placed(name: str) -> str:
        return name if is_url(name) else os.path.abspath(name)  # noqa: PTH100 - it folds "..", and follows no link

    return replace(
        request,
        source=request.source if request.archive is not None else request.source and placed(request.source),
        mods=[*map(placed, request.mods)],
        legend=request.legend and placed(request.legend),
        script=request.script and placed(request.script),
    )


def _merged(given: Request, asked: Request, folder: Path) -> Request:
    """The command's options win over the program's arguments. With no source, it gets the files that it is in."""
    asked = _from_any_folder(asked)
    is_whole = Path(given.source or "").suffix.lower() != ".py"
    is_own = asked.source is None or (is_whole and Path(asked.source) in (folder, folder / GAME_FILE))
    return replace(
        given,
        source=given.source if is_own and asked.archive is None else asked.source,
        archive=asked.archive,
        mods=[*asked.mods, *given.mods],
        seed=asked.seed if given.seed is None else given.seed,
        legend=given.legend or asked.legend,
        pixel_size=given.pixel_size or asked.pixel_size,
        level=given.level or asked.level,
    )


def _run_of(source: Source, trust: bool, was_chosen: bool) -> ProgramRun:
    """`was_chosen` is whether the user named the files, and not a stranger's recording."""
    path = _runnable(source).path
    local = source.files.local_path(path) if source.folder else None
    if not trust and not (was_chosen and local and local.suffix.lower() == ".py"):
        raise untrusted(source.files.describe(path))
    folder = folder_of(source)
    if not source.folder:
        _unpack(source, path, folder)
    return ProgramRun(source.files, tidy_path(path), folder)


def _unpack(source: Source, program: str, folder: Path) -> None:
    """A program may open its files as well as import them, so it needs real ones."""
    with source.guessing():
        for path in source.files.files() or named_from(source, [program, GAME_FILE]):
            data = source.files.read(path)  # which refuses a path that could lead outside
            copy = folder / tidy_path(path)
            if not copy.is_file() or copy.read_bytes() != data:
                with atomic_file(copy) as file:
                    file.write(data)
