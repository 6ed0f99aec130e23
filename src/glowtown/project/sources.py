"""Opens whatever a user names as a game, with its mods, and reads its levels."""

import contextlib
import posixpath
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

import numpy as np

from glowtown import archive
from glowtown.archive.address import is_url
from glowtown.archive.custom import Archive, CustomMount
from glowtown.archive.folder import FolderMount
from glowtown.archive.overlay import FolderOverlay, Without
from glowtown.assets.locating import locate_model
from glowtown.city.generate import GENERATOR_VERSION
from glowtown.core.errors import GlowtownError, MissingOrRefusedError, issue_warning, suggest
from glowtown.core.fields import settings_of
from glowtown.level.legend import DEFAULT_LEGEND, Legend, read_legend
from glowtown.level.level import Level
from glowtown.level.map_file import is_cells, no_buildings, read_cells, read_map
from glowtown.level.project import (
    GAME_FILE,
    SCRIPT_SUFFIXES,
    USUAL_SCRIPTS,
    GameSettings,
    LevelSettings,
    read_game_settings,
    read_level_settings,
)
from glowtown.project.programs import Program, find_program
from glowtown.project.script_files import OUTSIDE_FOLDER

Progress = Callable[[str, int, int | None], None]
# Where a level is looked for. The first is where a published site keeps them.
LEVEL_PATHS = (".level/{}.json", "levels/{}.json", "{}.json", "levels/{}.png", "{}.png")


@dataclass(frozen=True)
class Request:
    """A game, and the settings that override its own."""

    source: str | None
    """None is a world with no city, whose files are those of the current folder."""
    mods: Sequence[str] = ()
    seed: int | None = None
    legend: str | None = None
    pixel_size: int | None = None
    progress: Progress = lambda name, done, total: None
    warn: Callable[[str], None] = issue_warning
    """For what goes wrong once the game is running, such as a model that fails to load."""
    archive: Archive | None = None
    """The user's own, in which `source` then lies."""
    script: str | None = None
    """One more game script, from a path or a URL of its own."""
    level: str | None = None
    """The name of the level to start in, if not the game's first."""
    random_seed: int = 0
    """For the `random` module of a program, so that a recording of it replays. 0 leaves that to chance."""
    deleted: Sequence[str] = ()
    """Files of `source` to do without, as the editor does until it has saved their deletion."""


@dataclass(frozen=True, eq=False)
class OpenedLevel:
    settings: LevelSettings
    level: Level
    legend_file: bytes | None
    legend_folder: tuple[archive.Mount, str]
    """The mount and the folder in it from which the legend's kits are named."""
    advice: Callable[[], str] | None
    """What to say if its map turns out to have no buildings."""


def level_name(path: str) -> str:
    name = posixpath.basename(path.replace("\\", "/"))
    return posixpath.splitext(name)[0] if name.lower().endswith((".json", ".png")) else name


class Source:
    """An open project. A bare map or script is treated as one, with default settings."""

    def __init__(self, request: Request, stack: contextlib.ExitStack) -> None:
        self.warnings: list[str] = []
        self.inputs: list[Path] = []
        """The local files read so far."""
        self.running = self._is_guessing = False
        self.program_is_running = False
        """Whether its `program` opened it, and so must not be started again as its script."""
        self._warned: set[str] = set()
        self.request = request
        self.stack = stack
        self._archive = archive.Settings(warn=self.warn, progress=request.progress)
        base = self._open_base()
        self.folder = base.mount.root if isinstance(base.mount, FolderMount) else None
        """Where its files lie, if that is a plain folder on this machine."""
        own = Without(base.mount, request.deleted) if request.deleted else base.mount
        mounts = [own, *map(self._open_mod, request.mods)]
        self.extra_script: str | None = None
        if request.script:
            script = self.locate(request.script)
            script.mount.read(script.file or "")  # to say at once if it is missing
            mounts.append(FolderOverlay(script.mount, OUTSIDE_FOLDER))
            self.extra_script = f"{OUTSIDE_FOLDER}/{script.file}"
        self.files: archive.Mount = archive.Overlay(mounts)
        has_source = request.source is not None or request.archive is not None
        self.is_project = has_source and (base.file is None or base.file.lower() == GAME_FILE)

        name = PurePosixPath(base.mount.name.replace("\\", "/") if self.is_project else base.file or "")
        self.game = GameSettings()
        self.level = LevelSettings(GENERATOR_VERSION, map=base.file or "")
        if self.is_project:
            self._read_settings()
        elif self.level.map.lower().endswith(SCRIPT_SUFFIXES):
            self.game = GameSettings(script=self.level.map)
            self.level = replace(self.level, map="")
        self.game = replace(self.game, title=self.game.title or name.stem or "Glowtown")
        self.first_level_name = level_name(self.game.level if self.is_project else self.level.map) or "level"
        self._own_first_name = self.first_level_name
        self.own_first_level = self.level
        if request.level:
            self.level = self.find_level(level_name(request.level))
            self.first_level_name = level_name(request.level)
        self.level = replace(
            self.level,
            seed=self.level.seed if request.seed is None else request.seed,
            pixel_size=request.pixel_size or self.level.pixel_size,
        )

    def read(self, path: str, mount: archive.Mount | None = None) -> tuple[bytes, str]:
        """A file's bytes, and its name for messages."""
        mount = mount or self.files
        data = mount.read(path)
        if local := mount.local_path(path):
            self.inputs.append(local.absolute())
        return data, mount.describe(path)

    def read_optional(self, path: str) -> bytes | None:
        return None if self.files.read_optional(path) is None else self.read(path)[0]

    def read_level(self, settings: LevelSettings) -> OpenedLevel:
        """The first level takes the request's legend."""
        legend, legend_file, folder = self._read_legend(settings)
        paint = np.zeros((0, 0), np.uint8)
        advice = None
        if settings.map:
            data, name = self.read(settings.map)
            painted = None if is_cells(data) else read_map(data, name, legend, settings.pixel_size)
            paint = painted.paint if painted else read_cells(data, name, legend)
            if painted:
                self.warn_all(painted.warnings)
                advice = lambda: f"{name}: {no_buildings(painted.rgba, paint, legend)}"  # noqa: E731
        level = Level(paint, legend, *settings.city_settings)
        return OpenedLevel(settings, level, legend_file, folder, advice)

    def open_level(self, name: str, seed: int | None = None) -> tuple[str, OpenedLevel]:
        """By the name of its file, with or without the folder and the suffix. A bare map will do."""
        settings = self.find_level(name := level_name(name))
        opened = self.read_level(settings)
        return name, opened if seed is None else replace(opened, level=replace(opened.level, seed=seed))

    def find_level(self, name: str) -> LevelSettings:
        if name.lower() == self.first_level_name.lower():
            return self.level
        if name.lower() == self._own_first_name.lower():
            return self.own_first_level
        for path in (pattern.format(name) for pattern in LEVEL_PATHS):
            if self.files.read_optional(path) is None:
                continue
            if not path.endswith(".json"):
                inherited = {name: getattr(self.level, name) for name in settings_of(self.level)}
                return replace(LevelSettings(**inherited), map=path, north=0.0)
            settings, notes = read_level_settings(*self.read(path), GENERATOR_VERSION)
            self.warn_all(notes)
            return settings
        listed = [path for path in self.files.files() or [] if path.lower().startswith(("levels/", ".level/"))]
        known = {self.first_level_name, *(level_name(path) for path in listed if path.endswith((".json", ".png")))}
        place = self.files.describe(f"levels/{name}.json")
        raise GlowtownError(f'{place}: there is no level "{name}". {suggest(name, sorted(known))}')

    def game_script_path(self) -> str | None:
        """What a game starts as its script."""
        return None if self.program_is_running and self.program else self.main_path()

    def main_path(self) -> str | None:
        """Its script or its program."""
        if self.game.script or not self.is_project:
            return self.game.script or None
        found = next((path for path in USUAL_SCRIPTS if self.files.read_optional(path) is not None), None)
        if found is None and self.files.is_remote:
            self._warn_if_refused()
        return found

    @cached_property
    def program(self) -> Program | None:
        """Its script, if that makes a game of its own."""
        with self.guessing():
            path = self.main_path()
            return find_program(self.files, path) if path else None

    def _warn_if_refused(self) -> None:
        """Some servers can't say whether a game has no script, or one that they won't give out."""
        for path in USUAL_SCRIPTS:
            try:
                self.files.read(path)
            except MissingOrRefusedError as error:
                self.warn(f"{error} The game runs with no script.")
                return
            except GlowtownError:
                continue

    @property
    def place(self) -> str:
        """Where a project lies, spelt in one way however it was named."""
        if self.request.archive is not None:
            return f"{self.files.name} {self.request.source or ''} of {Path(sys.argv[0]).absolute()}"
        return self.files.name if is_url(self.files.name) else str(Path(self.files.name).resolve())

    def warn_all(self, messages: Iterable[str]) -> None:
        for message in messages:
            self.warn(message)

    def warn(self, message: str) -> None:
        """Each is given once, however often a level is loaded."""
        if message not in self._warned and not self._is_guessing:
            self._warned.add(message)
            (self.request.warn if self.running else self.warnings.append)(message)

    def has_warned(self, message: str) -> bool:
        return message in self._warned or message in self.warnings

    @contextlib.contextmanager
    def guessing(self) -> Iterator[None]:
        """Meanwhile nothing is warned of: a word in a script that is nearly a file's name is no mistake."""
        self._is_guessing = True
        try:
            yield
        finally:
            self._is_guessing = False

    def take_warnings(self) -> list[str]:
        """Those so far. Later ones go straight to the request's `warn`."""
        self.running = True
        return self.warnings

    def relative_name(self, path: str) -> str | None:
        """For a path on this machine that lies within the game's folder."""
        file = Path(path).resolve()
        return file.relative_to(self.folder).as_posix() if self.folder and file.is_relative_to(self.folder) else None

    def locate_model(self, source: str) -> tuple[archive.Mount, str]:
        mount, path = locate_model(source, self._archive)
        self.stack.callback(mount.close)
        return mount, path

    def locate(self, source: str) -> archive.Location:
        location = archive.locate(source, self._archive)
        self.stack.callback(location.mount.close)
        return location

    def _read_legend(self, settings: LevelSettings) -> tuple[Legend, bytes | None, tuple[archive.Mount, str]]:
        if settings is self.level and self.request.legend is not None:
            location = self.locate(self.request.legend)
            if location.file is None:
                raise GlowtownError(f"{location.mount.name}: this is a folder. A legend is a TOML file.")
            data, name = self.read(location.file, location.mount)
            folder = (location.mount, "")
        elif settings.legend:
            data, name = self.read(settings.legend)
            folder = self.files, posixpath.dirname(settings.legend.replace("\\", "/"))
        else:
            return DEFAULT_LEGEND, None, (self.files, "")
        legend, notes = read_legend(data, name)
        self.warn_all(notes)
        return legend, data, folder

    def _open_base(self) -> archive.Location:
        if self.request.archive is not None:
            mount = CustomMount(self.request.archive, self._archive)
            return archive.Location(mount, self.request.source or None)
        return self.locate(self.request.source or ".")

    def _open_mod(self, source: str) -> archive.Mount:
        location = self.locate(source)
        if location.file is not None:
            location.mount.read(location.file)  # if it is missing, that is the thing to say
            raise GlowtownError(f"{archive.display_name(source)}: a mod is a folder or a zip, not a single file.")
        return location.mount

    def _read_settings(self) -> None:
        if self.files.read_optional(GAME_FILE) is None:
            pictures = [path for path in self.files.files() or [] if path.lower().endswith(".png")]
            example = f", such as {self.files.describe(pictures[0])}" if pictures else ""
            name = archive.display_name(self.request.source or self.files.name)
            raise GlowtownError(
                f"{name}: there is no {GAME_FILE} here, so it is not a project. "
                f"Name a map{example}, or start a project with: glowtown new FOLDER"
            )
        self.game, game_warnings = read_game_settings(*self.read(GAME_FILE))
        self.warnings += game_warnings
        try:
            level_file = self.read(self.game.level)
        except GlowtownError:
            # A program can build its whole world, so it needs no level.
            if not self.program or self.game.level != GameSettings.level or self.read_optional(self.game.level):
                raise
            level_file = b'{"map": ""}', self.game.level
        self.level, level_warnings = read_level_settings(*level_file, GENERATOR_VERSION)
        self.warnings += level_warnings


@contextlib.contextmanager
def open_source(request: Request) -> Iterator[Source]:
    with contextlib.ExitStack() as stack:
        source = Source(request, stack)
        try:
            yield source
        except GlowtownError as error:
            # A mistyped key is often why a file then can't be found.
            typos = [warning for warning in source.warnings if "has no effect" in warning]
            raise GlowtownError("\n".join([str(error), *typos])) from error.__cause__
