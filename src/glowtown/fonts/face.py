"""What each platform provides for a font file."""

from collections.abc import Container
from typing import NamedTuple, Protocol

from glowtown.archive.paths import caseless, clean_path
from glowtown.core.arrays import Bytes

BUILT_IN = "<Roboto>"
BUILT_IN_BOLD = "<Roboto Bold>"
FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
PUBLISHED_FONTS = "/fonts/index.json"
"""Where a page has the list of each font's parts."""


class Bitmap(NamedTuple):
    """One glyph. Lengths are in pixels, rightward and downward from the pen on the baseline."""

    coverage: Bytes
    """(height, width)"""
    left: int
    top: int
    advance: float


class Face(Protocol):
    """A font, or in a page one of the parts that it was cut into."""

    @property
    def characters(self) -> Container[int]: ...

    @property
    def line_height(self) -> float:
        """From its ascender to its descender, in ems."""

    @property
    def ascender(self) -> float:
        """In ems."""

    @property
    def index(self) -> int:
        """Its place in its file, if that is a collection."""

    @property
    def is_ready(self) -> bool:
        """Whether it can be read and drawn."""

    def fetch(self) -> None:
        """Starts its download if need be, and brings `is_ready` up to date."""

    def read(self) -> bytes: ...

    def draw(self, character: str, em_pixels: int) -> Bitmap: ...


def split_name(name: str) -> tuple[str, int]:
    """The file and the index in it, for a name such as "fonts/all.ttc#2"."""
    path, _, index = name.rpartition("#")
    return (path, int(index)) if path and index.isdecimal() and len(index) < 5 else (name, 0)


def published_name(name: str) -> str:
    """One spelling for all the ways to name a font."""
    path, index = split_name(name)
    return f"{caseless(clean_path(path) or path)}#{index}"
