"""Reads font files with HarfBuzz, and draws their glyphs with Pillow's FreeType."""

import functools
import io
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import uharfbuzz
from PIL import Image, ImageDraw, ImageFont

from glowtown.archive import Mount
from glowtown.core.errors import GlowtownError
from glowtown.fonts.face import BUILT_IN, BUILT_IN_BOLD, Bitmap, split_name

_BUILT_IN_FILES = {BUILT_IN: "Roboto-Regular.ttf", BUILT_IN_BOLD: "Roboto-Bold.ttf"}
_OUTLINE_TABLES = "glyf", "CFF ", "CFF2"
_LARGEST_GLYPH_EMS = 8


class FileFace:
    is_ready = True

    def __init__(self, data: bytes, index: int, place: str) -> None:
        """`place` names the file in errors."""
        self._data = data
        self.index = index
        self.tables = uharfbuzz.Face(data, index)
        if 0 < self.tables.count <= index:
            raise GlowtownError(f"{place}: there is no font #{index} in it. The last is #{self.tables.count - 1}.")
        self.characters = frozenset(self.tables.unicodes)
        extents = uharfbuzz.Font(self.tables).get_font_extents("ltr")
        self.line_height: float = (extents.ascender - extents.descender) / self.tables.upem
        self.ascender: float = extents.ascender / self.tables.upem
        self._at_size = functools.lru_cache(maxsize=2)(self._open)  # each holds a copy of the file
        if self.characters and not any(len(self.tables.reference_table(tag)) for tag in _OUTLINE_TABLES):
            raise GlowtownError(f"{place}: this font has no outlines, as with colour emoji. Choose another.")
        if not (self.characters and self.line_height > 0 and self._opens()):
            raise GlowtownError(f"{place}: this font can't be read. Use a whole TTF, OTF or TTC file.")

    def fetch(self) -> None:
        """The whole file has been read already."""

    def read(self) -> bytes:
        return self._data

    def draw(self, character: str, em_pixels: int) -> Bitmap:
        try:
            font = self._at_size(em_pixels)
            left, top, right, bottom = map(int, font.getbbox(character, anchor="ls"))
            most = _LARGEST_GLYPH_EMS * em_pixels
            picture = Image.new("L", (min(right - left, most), min(bottom - top, most)))
            ImageDraw.Draw(picture).text((-left, -top), character, 255, font, anchor="ls")
            return Bitmap(np.asarray(picture), left, top, font.getlength(character))
        except (OSError, Image.DecompressionBombError):  # one damaged outline leaves a gap
            return Bitmap(np.zeros((0, 0), np.uint8), 0, 0, em_pixels / 2)

    def _open(self, em_pixels: int) -> ImageFont.FreeTypeFont:
        return ImageFont.FreeTypeFont(io.BytesIO(self._data), em_pixels, self.index, "", ImageFont.Layout.BASIC)

    def _opens(self) -> bool:
        try:
            self._open(16)
        except OSError:
            return False
        return True


def built_in_file(name: str) -> bytes:
    """Roboto comes with Dear ImGui, which is too slow to import for it."""
    path = distribution("imgui-bundle").locate_file(f"imgui_bundle/assets/fonts/Roboto/{name}")
    return Path(str(path)).read_bytes()


def open_font(name: str, files: Mount | None) -> list[FileFace]:
    if name in _BUILT_IN_FILES or files is None:
        return [FileFace(built_in_file(_BUILT_IN_FILES.get(name, _BUILT_IN_FILES[BUILT_IN])), 0, name)]
    path, index = split_name(name)
    return [FileFace(files.read(path), index, files.describe(path))]
