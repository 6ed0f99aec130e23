"""What a recording was made from, and what made it."""

import hashlib
import platform
import sys
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from glowtown.archive.address import display_name, is_url
from glowtown.game.content import PUBLISHED_HASH, content_hash, named_from
from glowtown.game.runtime import Runtime
from glowtown.game.sources import Request

PUBLISHED_BUILD = ".level/build.txt"
"""A site has only compiled code, so it can't work out `this_build` for itself."""
_ENGINE = Path(__file__).parent.parent.parent
_DECIDES_PLAY = ("ai", "city", "core", "game", "level", "lua", "physics", "sim", "world")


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

    def request(self, source: str | None = None) -> Request:
        """`source` is where the game is now."""
        legend, size, script, level = self.legend or None, self.pixel_size or None, self.script or None, self.level
        return Request(source or self.source, self.mods, self.seed, legend, size, script=script, level=level or None)


def describe(runtime: Runtime, request: Request) -> Header:
    """Before the game begins."""
    if sys.platform == "emscripten":
        published = (runtime.files.read_optional(path) or b"" for path in (PUBLISHED_HASH, PUBLISHED_BUILD))
        source, (content, build) = "", map(bytes.decode, published)
    else:
        source, content, build = _place(request.source), game_hash(runtime), this_build()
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
    )


def read_header(values: Any) -> Header:
    """Raises TypeError or KeyError."""
    header = Header(**{field.name: values[field.name] for field in fields(Header)})
    for name, value in vars(header).items():
        if type(value) is not {"seed": int, "pixel_size": int, "mods": list}.get(name, str):
            raise TypeError(name)
    if not all(isinstance(mod, str) for mod in header.mods) or header.pixel_size < 0:
        raise TypeError
    return header


def game_hash(runtime: Runtime) -> str:
    content, source = content_hash(runtime), runtime.source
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
    """Recordings get passed round, so a URL loses whatever may be a secret."""
    if not source:
        return ""
    return display_name(source) if is_url(source) else str(Path(source).absolute())
