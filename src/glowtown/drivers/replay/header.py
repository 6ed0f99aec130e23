"""What a recording was made from, and what made it."""

import hashlib
import json
import platform
import sys
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from glowtown.archive.address import display_name, is_url
from glowtown.core.folders import data_folder
from glowtown.project.content import PUBLISHED_HASH, content_hash, named_from
from glowtown.project.sources import Request
from glowtown.runtime.runtime import Runtime

PUBLISHED_BUILD = ".level/build.txt"
"""A site has only compiled code, so it can't work out `this_build` for itself."""
_ENGINE = Path(__file__).parent.parent.parent
_DECIDES_PLAY = (
    "ai", "api", "city", "core", "level", "lua", "physics", "project", "runtime", "scripting", "sim", "world",
)  # fmt: skip


@dataclass(frozen=True)
class Header:
    """Empty text is not given, or not known. Trust is no part of it: that is for whoever replays to give."""

    title: str
    source: str
    seed: int
    mods: list[str]
    legend: str
    pixel_size: int
    script: str
    content: str
    build: str
    platform: str
    level: str
    random_seed: int = 0
    """For the `random` module of a program."""

    def request(self, source: str | None = None) -> Request:
        """`source` is where the game is now."""
        legend = _expanded(self.legend) or None
        script = _expanded(self.script) or None
        size = self.pixel_size or None
        level = self.level or None
        mods = [*map(_expanded, self.mods)]
        request = Request(source or _expanded(self.source), mods, self.seed, legend, size, script=script, level=level)
        return replace(request, random_seed=self.random_seed)

    @property
    def receipt(self) -> Path:
        """It exists once the user has recorded with the same files, and so has chosen to run any Python in them."""
        places = json.dumps([self.source, self.mods, self.script]).encode()
        return data_folder() / "recorded" / hashlib.sha256(places).hexdigest()[:32]


def describe(runtime: Runtime, request: Request) -> Header:
    """Before the game begins."""
    if sys.platform == "emscripten":
        published = (runtime.files.read_optional(path) or b"" for path in (PUBLISHED_HASH, PUBLISHED_BUILD))
        source = ""
        content, build = map(bytes.decode, published)
    else:
        source = _place(request.source)
        content = game_hash(runtime)
        build = this_build()
    return Header(
        runtime.settings.title,
        source,
        runtime.source.level.seed,
        [*map(_place, request.mods)],
        _place(request.legend),
        request.pixel_size or 0,
        _place(request.script),
        content,
        build,
        this_platform(),
        request.level or "",
        request.random_seed,
    )


def read_header(values: Any) -> Header:
    """Raises TypeError or KeyError."""
    header = Header(**{field.name: values[field.name] for field in fields(Header) if field.name in values})
    for name, value in vars(header).items():
        if type(value) is not {"seed": int, "pixel_size": int, "random_seed": int, "mods": list}.get(name, str):
            raise TypeError(name)
    if not all(isinstance(mod, str) for mod in header.mods) or header.pixel_size < 0:
        raise TypeError
    return header


def game_hash(runtime: Runtime) -> str:
    source = runtime.source
    content = content_hash(source, runtime.opened.level)
    if not source.extra_script:
        return content
    extra = b"".join(source.files.read(path) for path in named_from(source, [source.extra_script]))
    return hashlib.sha256(content.encode() + extra.replace(b"\r\n", b"\n")).hexdigest()[:12]


def this_build() -> str:
    """The version, and a hash of the code that decides how a game goes."""
    from importlib.metadata import version

    paths = (path for folder in _DECIDES_PLAY for path in (_ENGINE / folder).rglob("*"))
    code = sorted(path.read_bytes().replace(b"\r\n", b"\n") for path in paths if path.suffix in (".py", ".lua"))
    return f"{version('glowtown')}+{hashlib.sha256(b''.join(code)).hexdigest()[:8]}"


def this_platform() -> str:
    return "a browser" if sys.platform == "emscripten" else f"{sys.platform} {platform.machine()}"


def _place(source: str | None) -> str:
    """Recordings get passed round, so a URL loses whatever may be a secret, and a path its owner's name."""
    if not source:
        return ""
    if is_url(source):
        return display_name(source)
    path = Path(source).absolute()
    return f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else str(path)


def _expanded(place: str) -> str:
    return str(Path.home() / place[2:]) if place.startswith("~/") else place
