"""A game's files in memory. Every run is played from these, so neither an edit nor another machine can change one."""

import contextlib
import hashlib
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from glowtown.game.bots.finding import find_bot, required_by
from glowtown.game.content import named_from
from glowtown.game.replay.header import place_of, this_build, this_platform
from glowtown.game.runtime import Runtime, load
from glowtown.game.scripts.failure import BOT_FOLDER
from glowtown.game.sources import LEVEL_PATHS, Request, Source, level_name
from glowtown.publish.contents import level_files, other_files

OUTPUTS = ("index.html", "report.json", "replays")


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
    origin: tuple[str, tuple[str, ...], str]
    """Where the source, the mods and the legend came from, which a replay must know."""
    engine: str

    @contextlib.contextmanager
    def loaded(self, seed: int, level: str | None, bot: str = "") -> Iterator[Runtime]:
        files = GameFiles({**self.files, **(self.bots[bot][1] if bot else {})})
        with contextlib.ExitStack() as stack:
            legend = None
            if self.legend is not None:
                legend = Path(stack.enter_context(tempfile.TemporaryDirectory()), "legend.toml")
                legend.write_bytes(self.legend)
            request = Request(
                self.entry, (), seed, str(legend) if legend else None, self.pixel_size, archive=files, level=level
            )
            runtime = stack.enter_context(contextlib.closing(load(request, trust=self.trust)))
            runtime.output = lambda text: None
            yield runtime

    def copy(self) -> "Bundle":
        return replace(self)

    def request_for_replay(self, level: str | None) -> Request:
        source, mods, legend = self.origin
        return Request(source, mods, None, legend or None, self.pixel_size, level=level)

    def digest(self) -> str:
        """Of all that decides how a run goes, but for its bot."""
        settings = repr((self.entry, self.legend, self.pixel_size, self.trust, self.origin, self.engine))
        return digest_of({**self.files, "": settings.encode(errors="replace")})


def digest_of(files: Mapping[str, bytes]) -> str:
    parts = sorted((path, hashlib.sha256(data).hexdigest()) for path, data in files.items())
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def this_engine() -> str:
    """Two machines that agree on this play a run alike."""
    from importlib.metadata import version

    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "rapier3d", "lupa"))
    code = digest_of({path.name: path.read_bytes().replace(b"\r\n", b"\n") for path in _judging_code()})
    return f"Glowtown {this_build()}.{code[:4]} on {this_platform()}, with {libraries}"


def gather(source: Source, request: Request, bots: Sequence[str], trust: bool, output: Path) -> Bundle:
    """`source` is open at the game's own first level."""
    paths = [*level_files(source), *other_files(source, output)]
    if request.level:
        level = source.find_level(name := level_name(request.level))
        paths += [level.map, level.legend, *(pattern.format(name) for pattern in LEVEL_PATHS)]
    own_files = dict[str, tuple[str, Mapping[str, bytes]]]()
    for bot in bots:
        mount, path = find_bot(source, bot)
        if path.startswith(f"{BOT_FOLDER}/"):
            own_files[bot] = path, {each: mount.read(each) for each in required_by(mount, path)}
        else:
            own_files[bot] = path, {}
        paths += named_from(source, required_by(mount, path))

    found = {path: source.files.read_optional(path) for path in paths if path and not _is_in(source, path, output)}
    files = {path: data for path, data in found.items() if data is not None}
    python = [source.files.local_path(path) for path in files if path.lower().endswith(".py")]
    legend = source.read_level(source.level).legend_file if request.legend else None
    return Bundle(
        files,
        None if source.is_project else source.game.script or source.level.map,
        own_files,
        legend,
        request.pixel_size,
        trust or all(local and local.suffix.lower() == ".py" for local in python),
        (place_of(request.source), tuple(map(place_of, request.mods)), place_of(request.legend)),
        this_engine(),
    )


def _is_in(source: Source, path: str, output: Path) -> bool:
    """A report may be written into the game's own folder."""
    local = source.files.local_path(path)
    return bool(local and any(local.resolve().is_relative_to(output.resolve() / name) for name in OUTPUTS))


def _judging_code() -> list[Path]:
    return [Path(__file__).with_name(f"{name}.py") for name in ("level_checks", "playing", "run", "watching")]
