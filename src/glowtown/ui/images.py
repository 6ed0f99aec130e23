"""A game's pictures, decoded once each. One that is missing or damaged gets a stand-in and a warning."""

import sys
from collections.abc import Callable

import numpy as np

from glowtown.archive import Mount
from glowtown.archive.mount import is_on_its_way
from glowtown.core.errors import GlowtownError
from glowtown.ui.backend import UiImage

LONGEST_SIDE = 2048  # larger pictures are shrunk, since WebGL2 promises no more
Decoding = Callable[[], UiImage | None]
"""Gives None until the picture is ready, and raises ValueError if it can't be read."""


class Images:
    def __init__(self, files: Mount, warn: Callable[[str], None]) -> None:
        self._files = files
        self._warn = warn
        self._ready: dict[str, UiImage] = {}
        self._decoding: dict[str, Decoding] = {}
        self._stand_in = _chequers()

    def get(self, path: str) -> UiImage | None:
        """None while it is on its way."""
        if path not in self._ready:
            try:
                if image := self._advance(path):
                    self._ready[path] = _without_fringes(image)
            except GlowtownError as error:
                self._give_up(path, str(error))
            except ValueError:
                cause = "this picture can't be read. Save it again as PNG, JPEG or WebP."
                self._give_up(path, f"{self._files.describe(path)}: {cause}")
        return self._ready.get(path)

    def supply(self, name: str, image: UiImage) -> None:
        """A picture that the engine made, to be shown under this name in place of a file."""
        self._ready[name] = _without_fringes(image)

    def _advance(self, path: str) -> UiImage | None:
        if sys.platform == "emscripten":
            from glowtown.ui.web_images import decode
        else:
            from glowtown.ui.desktop_images import decode

        if path not in self._decoding:
            if is_on_its_way(self._files, path):
                return None
            self._decoding[path] = decode(self._files.read(path), LONGEST_SIDE)
        if image := self._decoding[path]():
            del self._decoding[path]
        return image

    def _give_up(self, path: str, message: str) -> None:
        self._decoding.pop(path, None)
        self._ready[path] = self._stand_in
        self._warn(f"{message} A stand-in is shown.")


def _without_fringes(image: UiImage) -> UiImage:
    """Filtering mixes in the colour of invisible pixels, which is usually black."""
    pixels = np.frombuffer(image.pixels, np.uint8).reshape(-1, 4).copy()
    invisible = pixels[:, 3] == 0
    if invisible.all() or not invisible.any():
        return image
    pixels[invisible, :3] = pixels[~invisible, :3].mean(axis=0)
    return UiImage(image.width, image.height, pixels.tobytes())


def _chequers() -> UiImage:
    rows, columns = np.indices((64, 64)) // 16
    colours = np.array([(214, 64, 178, 255), (40, 30, 52, 255)], np.uint8)
    return UiImage(64, 64, colours[(rows + columns) % 2].tobytes())
