"""The pictures that a game's interface shows, each decoded once."""

from collections.abc import Callable

import numpy as np

from glowtown.archive import Mount
from glowtown.assets.pictures import PictureReader, without_fringes
from glowtown.ui.backend import UiImage

LONGEST_SIDE = 2048  # larger pictures are shrunk, since WebGL2 promises no more


class Images:
    def __init__(self, files: Mount, warn: Callable[[str], None]) -> None:
        self._reader = PictureReader(files, warn, LONGEST_SIDE)
        self._ready: dict[str, UiImage] = {}
        self.misses = 0
        """How often one has been asked for while it was on its way."""

    def get(self, path: str) -> UiImage | None:
        """None while it is on its way."""
        if path not in self._ready and (picture := self._reader.read(path)):
            self._ready[path] = UiImage(picture.rgba.shape[1], len(picture.rgba), picture.rgba.tobytes())
        self.misses += path not in self._ready
        return self._ready.get(path)

    def supply(self, name: str, image: UiImage) -> None:
        """A picture that the engine made, to be shown under this name in place of a file."""
        pixels = without_fringes(np.frombuffer(image.pixels, np.uint8).reshape(-1, 4))
        self._ready[name] = UiImage(image.width, image.height, pixels.tobytes())
