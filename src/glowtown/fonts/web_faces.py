"""The parts of fonts that a site has, drawn by the browser. The other half is publish/web/player/fonts.js."""

import bisect
import json
from pathlib import Path
from typing import Any

import glowtown_page
import numpy as np

from glowtown.archive import Mount
from glowtown.core.errors import GlowtownError
from glowtown.fonts.face import PUBLISHED_FONTS, Bitmap, published_name


class _Ranges:
    def __init__(self, steps: list[int]) -> None:
        """Each step leads from the last edge of a range of code points to the next."""
        self._edges: list[int] = np.cumsum(steps).tolist()

    def __contains__(self, code: Any) -> bool:
        return bisect.bisect_right(self._edges, code) % 2 == 1


class PublishedFace:
    index = 0

    def __init__(self, part: dict[str, Any]) -> None:
        self.characters = _Ranges(part["ranges"])
        self.line_height: float = part["line_height"]
        self.ascender: float = part["ascender"]
        self._part = part
        self._path: str = part["path"]
        self.is_ready = "url" not in part

    def fetch(self) -> None:
        self.is_ready = self.is_ready or glowtown_page.fonts.request(self._path, self._part["url"], self._part["size"])

    def read(self) -> bytes:
        return Path(self._path).read_bytes()

    def draw(self, character: str, em_pixels: int) -> Bitmap:
        drawn = glowtown_page.fonts.draw(self._path, character, em_pixels)
        pixels = np.frombuffer(drawn.pixels.to_bytes(), np.uint8).reshape(-1, drawn.width, 4)
        return Bitmap(pixels[..., 3], drawn.left, drawn.top, drawn.advance)


def open_font(name: str, files: Mount | None) -> list[PublishedFace]:
    parts = json.loads(Path(PUBLISHED_FONTS).read_bytes()).get(published_name(name))
    if parts is None:
        raise GlowtownError(f'{name}: this font was not published. Check its name, or add it to "include".')
    return [*map(PublishedFace, parts)]
