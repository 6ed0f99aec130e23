"""Opens whatever a user names as a game, with its mods, and reads its level."""

import contextlib
import posixpath
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from glowtown import archive
from glowtown.assets.locating import locate_model
from glowtown.city.generate import GENERATOR_VERSION
from glowtown.core.errors import GlowtownError, GlowtownWarning
from glowtown.level.legend import DEFAULT_LEGEND, Legend
from glowtown.level.legend_file import read_legend
from glowtown.level.project import GAME_FILE, GameSettings, LevelSettings, read_game_settings, read_level_settings

Progress = Callable[[str, int, int | None], None]


def _warn(message: str) -> None:
    warnings.warn(message, GlowtownWarning, stacklevel=2)


@dataclass(frozen=True)
class Request:
    """A game, and the settings that override its own."""

    source: str
    mods: Sequence[str] = ()
    seed: int | None = None
    legend: str | None = None
    pixel_size: int | None = None
    progress: Progress = lambda name, done, total: None
    warn: Callable[[str], None] = _warn
    """For what goes wrong once the game is running, such as a model that fails to load."""


class Source:
    """An open project. A bare map is treated as one, with default settings."""

    def __init__(self, request: Request, stack: contextlib.ExitStack) -> None:
        self.warnings: list[str] = []
        self.inputs: list[Path] = []
        """The local files read so far."""
        self.running = False
        self._request, self.stack = request, stack
        self._archive = archive.Settings(warn=self.warn, progress=request.progress)
        base = self.locate(request.source)
        self.files: archive.Mount = archive.Overlay([base.mount, *map(self._open_mod, request.mods)])
        self.legend_folder: tuple[archive.Mount, str] = self.files, ""
        """The mount and the folder in it from which a legend's kits are named."""
        self.is_project = base.file is None or base.file.lower() == GAME_FILE

        name = PurePosixPath(base.mount.name.replace("\\", "/") if self.is_project else str(base.file))
        self.game, self.level = GameSettings(), LevelSettings(GENERATOR_VERSION, map=str(base.file))
        if self.is_project:
            self._read_settings()
        self.game = replace(self.game, title=self.game.title or name.stem or "Glowtown")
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

    def read_legend(self) -> tuple[Legend, bytes | None]:
        """The legend, and its file if it has one."""
        if self._request.legend is not None:
            location = self.locate(self._request.legend)
            if location.file is None:
                raise GlowtownError(f"{location.mount.name}: this is a folder. A legend is a TOML file.")
            data, name = self.read(location.file, location.mount)
            self.legend_folder = location.mount, ""
        elif self.level.legend:
            data, name = self.read(self.level.legend)
            self.legend_folder = self.files, posixpath.dirname(self.level.legend.replace("\\", "/"))
        else:
            return DEFAULT_LEGEND, None
        legend, notes = read_legend(data, name)
        self.warnings += notes
        return legend, data

    def warn(self, message: str) -> None:
        (self._request.warn if self.running else self.warnings.append)(message)

    def locate_model(self, source: str) -> tuple[archive.Mount, str]:
        mount, path = locate_model(source, self._archive)
        self.stack.callback(mount.close)
        return mount, path

    def locate(self, source: str) -> archive.Location:
        location = archive.locate(source, self._archive)
        self.stack.callback(location.mount.close)
        return location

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
            raise GlowtownError(
                f"{archive.display_name(self._request.source)}: there is no {GAME_FILE} here, so it is not a project. "
                f"Name a map{example}, or start a project with: glowtown new FOLDER"
            )
        self.game, game_warnings = read_game_settings(*self.read(GAME_FILE))
        self.level, level_warnings = read_level_settings(*self.read(self.game.level), GENERATOR_VERSION)
        self.warnings += game_warnings + level_warnings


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
