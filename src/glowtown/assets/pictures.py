"""Reads a game's pictures. One that is missing or damaged gets a stand-in and a warning."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from glowtown.archive import Mount
from glowtown.archive.mount import is_on_its_way
from glowtown.core.arrays import Bytes
from glowtown.core.errors import GlowtownError

Decoding = Callable[[], tuple[Bytes, tuple[int, int]] | None]
"""Gives None until the picture is ready, and raises ValueError if it can't be read."""


@dataclass(frozen=True, eq=False)
class Picture:
    rgba: Bytes
    """(height, width, 4), top row first."""
    size: tuple[int, int]
    """Its width and height in the file, before any shrinking."""


_CHEQUERS = np.array([(214, 64, 178, 255), (40, 30, 52, 255)], np.uint8)[(np.indices((64, 64)) // 16).sum(axis=0) % 2]
STAND_IN = Picture(_CHEQUERS, (64, 64))


class PictureReader:
    """It keeps none of them: that is left to whoever asks."""

    def __init__(self, files: Mount, warn: Callable[[str], None], longest_side: int) -> None:
        self._files = files
        self._warn = warn
        self._longest_side = longest_side
        self._decoding: dict[str, Decoding] = {}

    def read(self, path: str) -> Picture | None:
        """None while it is on its way, which is only ever so in a browser."""
        try:
            return self._advance(path)
        except GlowtownError as error:
            message = str(error)
        except ValueError:
            message = f"{self._files.describe(path)}: this picture can't be read. Save it again as PNG, JPEG or WebP."
        self._decoding.pop(path, None)
        self._warn(f"{message} A stand-in is shown.")
        return STAND_IN

    def _advance(self, path: str) -> Picture | None:
        if sys.platform == "emscripten":
            from glowtown.assets.web_pictures import decode
        else:
            from glowtown.assets.desktop_pictures import decode

        if path not in self._decoding:
            if is_on_its_way(self._files, path):
                return None
            self._decoding[path] = decode(self._files.read(path), self._longest_side)
        if not (decoded := self._decoding[path]()):
            return None
        del self._decoding[path]
        return Picture(without_fringes(decoded[0]), decoded[1])


def without_fringes(rgba: Bytes) -> Bytes:
    """Filtering mixes in the colour of invisible pixels, which is usually black."""
    invisible = rgba[..., 3] == 0
    if invisible.all() or not invisible.any():
        return rgba
    rgba = rgba.copy()
    rgba[invisible, :3] = rgba[~invisible, :3].mean(axis=0)
    return rgba
