"""A game's files in memory. Every run is played from these, so neither an edit nor another machine can change one."""

import contextlib
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from glowtown.core.claims import temporary_folder
from glowtown.core.errors import GlowtownError
from glowtown.drivers.bots.finding import find_bot, is_file, required_by
from glowtown.drivers.replay.header import Header, describe, this_build, this_platform
from glowtown.level.project import GAME_FILE
from glowtown.project.content import named_from
from glowtown.project.script_files import BOT_FOLDER
from glowtown.project.sources import LEVEL_PATHS, Request, Source
from glowtown.publish.contents import level_files, other_files
from glowtown.runtime.runtime import Runtime, load


@dataclass(frozen=True)
class GameFiles:
    """An `Archive`."""

    contents: Mapping[str, bytes]

    def read(self, path: str) -> bytes | None:
        return self.contents.get(path)

    def files(self) -> Iterable[str]:
        return self.contents


@dataclass(frozen=True)
class Bundle:
    files: Mapping[str, bytes]
    entry: str | None
    """The map or the script, if it isn't a project."""
    bots: Mapping[str, tuple[str, Mapping[str, bytes]]]
    """By name: its path, and those of its files that aren't the game's."""
    legend: bytes | None
    pixel_size: int | None
    trust: bool
    header: Header
    """For replays, which must know where the game really is. Its seed is no run's."""
    engine: str

    @contextlib.contextmanager
    def loaded(self, seed: int, level: str | None, bot: str = "") -> Iterator[Runtime]:
        files = GameFiles({**self.files, **(self.bots[bot][1] if bot else {})})
        with contextlib.ExitStack() as stack:
            legend = None
            if self.legend is not None:
                legend = str(stack.enter_context(temporary_folder()) / "legend.toml")
                Path(legend).write_bytes(self.legend)
            request = Request(self.entry, (), seed, legend, self.pixel_size, archive=files, level=level)
            runtime = stack.enter_context(contextlib.closing(load(request, trust=self.trust)))
            runtime.output = lambda text: None
            yield runtime

    def copy(self) -> "Bundle":
        return replace(self)

    def digest(self) -> str:
        """Of all that decides how a run goes, but for its bot."""
        settings = repr((self.entry, self.legend, self.pixel_size, self.trust, self.header, self.engine))
        return digest_of({**self.files, "": settings.encode(errors="replace")})


def digest_of(files: Mapping[str, bytes]) -> str:
    parts = sorted((path, hashlib.sha256(data).hexdigest()) for path, data in files.items())
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def this_engine() -> str:
    """Two machines that agree on this play a run alike."""
    from importlib.metadata import version

    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "rapier3d", "lupa"))
    judging = (Path(__file__).with_name(name) for name in ("level_checks.py", "playing.py", "run.py"))
    code = digest_of({path.name: path.read_bytes().replace(b"\r\n", b"\n") for path in judging})
    return f"Glowtown {this_build()}.{code[:4]} on {this_platform()}, with {libraries}"


def gather(game: Runtime, request: Request, bots: Sequence[str], trust: bool, output: Path) -> Bundle:
    """`game` is loaded from `request`, and has not begun.

    A bundle may leave the machine, so it holds what `pack` would ship, and the level and bots that are being tested.
    """
    source = game.source
    first = source.own_first_level
    _refuse_settings_folder(source, output)
    paths = [*level_files(source), *other_files(source, output), first.map, first.legend]
    paths += [pattern.format(game.level_name) for pattern in LEVEL_PATHS]
    own_files = dict[str, tuple[str, Mapping[str, bytes]]]()
    for bot in bots:
        mount, path = find_bot(source, bot)
        outside = required_by(mount, path) if path.startswith(f"{BOT_FOLDER}/") else []
        own_files[bot] = path, {each: mount.read(each) for each in outside}
        with source.guessing():
            paths += filter(is_file, named_from(source, required_by(mount, path)))

    found = {path: source.files.read_optional(path) for path in paths if path}
    files = {path: data for path, data in found.items() if data is not None}
    python = [source.files.local_path(path) for path in files if path.lower().endswith(".py")]
    return Bundle(
        files,
        None if source.is_project else source.game.script or first.map,
        own_files,
        game.opened.legend_file if request.legend else None,
        request.pixel_size,
        trust or all(local and local.suffix.lower() == ".py" for local in python),
        describe(game, request),
        this_engine(),
    )


def _refuse_settings_folder(source: Source, output: Path) -> None:
    """Every JSON file in these is taken for a level or a prefab."""
    settings = source.files.local_path(GAME_FILE) if source.is_project else None
    folder = output.resolve()
    if settings and folder.parent == settings.parent.resolve() and folder.name.lower() in ("levels", "prefabs"):
        raise GlowtownError(f"{output}: the game would take a report here for one of its files. Choose another folder.")
