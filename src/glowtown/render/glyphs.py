"""A texture of the glyphs that text has needed so far, and the rectangles that draw a text from it."""

import unicodedata
from typing import NamedTuple

import numpy as np

from glowtown.core.arrays import Bytes, Floats
from glowtown.fonts.face import Face
from glowtown.fonts.library import REPLACEMENT, Fonts
from glowtown.gpu.device import Device, Texture, TextureId

EM_PIXELS = 48
LINE_EMS = 1.2
BASELINE_EMS = 0.36
"""How far the baseline lies below the middle of a line, so that capitals are centred."""
_GAP = 8  # keeps neighbours apart down to an eighth of the size
_FRAMES_BETWEEN_CLEARS = 120


class _Glyph(NamedTuple):
    row: tuple[float, ...] | None
    """As in a layout, but in pixels from the pen. A space has none."""
    advance: float


class Line(NamedTuple):
    rows: Floats
    """As `GlyphAtlas.layout` gives, but in pixels from the left end of the baseline."""
    width: float


class GlyphAtlas:
    """Glyphs keep their places until `update` or `use` raises `revision`."""

    def __init__(self, device: Device, fonts: Fonts, side: int = 2048, mipmaps: bool = True) -> None:
        self._device = device
        self.fonts = fonts
        self._fonts_revision = fonts.revision
        self._side = side
        self._mipmaps = mipmaps
        self._gap = _GAP if mipmaps else 2
        self._texture: TextureId | None = None
        self._unsent = 0, side
        """The top and bottom of the rows that the GPU lacks."""
        self.revision = 0
        """It rises when earlier layouts go stale."""
        self._clear()
        self._frames_since_clear = _FRAMES_BETWEEN_CLEARS

    def use(self, fonts: Fonts) -> None:
        if fonts is not self.fonts:
            self.fonts = fonts
            self._clear()

    def update(self) -> None:
        """Call it before each frame's layouts. It makes room if there was none, and takes in fonts that arrived."""
        self._frames_since_clear += 1
        # If all that is on show can't fit, clearing in every frame would only halt the game.
        if self._is_full and self._frames_since_clear > _FRAMES_BETWEEN_CLEARS:
            self._clear()
        self.fonts.update()
        if self._fonts_revision != self.fonts.revision:
            self._fonts_revision = self.fonts.revision
            self.revision += 1

    def layout(self, text: str, font: str = "") -> Floats:
        """(n, 8): each glyph's left, top, width and height, and then its u, v, width and height in the texture.

        The first four are in ems, rightward and downward from the middle of the text. Each line is centred.
        """
        lines = [self.line(each, EM_PIXELS, font) for each in text.split("\n")]
        for number, line in enumerate(lines):
            line.rows[:, 0] -= line.width / 2
            line.rows[:, :4] /= EM_PIXELS
            line.rows[:, 1] += (number - (len(lines) - 1) / 2) * LINE_EMS + BASELINE_EMS
        return np.concatenate([line.rows for line in lines])

    def line(self, text: str, em_pixels: int, font: str = "") -> Line:
        text = unicodedata.normalize("NFC", text).expandtabs(4)
        glyphs = self._glyphs_for(text, em_pixels, font)
        rows = []
        pen = 0.0
        for character in text:
            row, advance = glyphs[character]
            if row:
                rows.append((row[0] + round(pen), *row[1:]))
            pen += advance
        return Line(np.array(rows, np.float32).reshape(-1, 8), pen)

    def width(self, text: str, em_pixels: int) -> float:
        glyphs = self._glyphs_for(text, em_pixels, "")
        return sum(glyphs[character].advance for character in text)

    def texture(self) -> TextureId:
        """One white layer, with the shapes in alpha. Ask after the frame's layouts, since it sends their glyphs."""
        if self._texture is None:
            size = self._side, self._side, 1
            self._texture = self._device.create_texture(Texture(size, "trilinear" if self._mipmaps else "linear", True))
        top, bottom = self._unsent
        if top < bottom:
            pixels = np.full((1, bottom - top, self._side, 4), 255, np.uint8)
            drawn = self._coverage[top:bottom]
            pixels[0, : len(drawn), :, 3] = drawn
            pixels[0, len(drawn) :, :, 3] = 0
            self._device.write_texture(self._texture, pixels, top)
            if self._mipmaps:
                self._device.build_mipmaps(self._texture)
            self._unsent = self._side, 0
        return self._texture

    def _clear(self) -> None:
        self.revision += 1
        self._coverage: Bytes = np.zeros((0, self._side), np.uint8)
        """It grows with the shelves, since many games never draw text."""
        self._unsent = 0, self._side
        self._by_font: dict[tuple[str, int], dict[str, _Glyph]] = {}
        self._by_face: dict[tuple[Face, str, int], _Glyph] = {}
        self._left = self._top = self._bottom = self._gap
        self._is_full = False
        self._frames_since_clear = 0

    def _glyphs_for(self, text: str, em_pixels: int, font: str) -> dict[str, _Glyph]:
        known = self._by_font.setdefault((self.fonts.admitted(font), em_pixels), {})
        if not (new := [each for each in dict.fromkeys(text) if each not in known]):
            return known
        chain = self.fonts.chain(font)
        faces = self.fonts.faces_for("".join(new), chain)
        stand_in = self.fonts.faces_for(REPLACEMENT, chain)[REPLACEMENT]
        gaps = {}
        for character in new:
            face = faces.get(character) or stand_in
            if character not in faces or face is None:
                known[character] = _Glyph(None, 0)
            elif face.is_ready and not self._is_full:
                known[character] = self._glyph(face, character if faces[character] else REPLACEMENT, em_pixels)
            else:
                gaps[character] = _Glyph(None, em_pixels)
        return known | gaps if gaps else known

    def _glyph(self, face: Face, character: str, em_pixels: int) -> _Glyph:
        key = face, character, em_pixels
        if key not in self._by_face:
            coverage, left, top, advance = face.draw(character, em_pixels)
            row = None
            if coverage.any() and (place := self._store(coverage)):
                margin = self._gap // 2
                height, width = (length + 2 * margin for length in coverage.shape)
                in_texture = (pixels / self._side for pixels in (place[0] - margin, place[1] - margin, width, height))
                row = (left - margin, top - margin, width, height, *in_texture)
            self._by_face[key] = _Glyph(row, advance)
        return self._by_face[key]

    def _store(self, coverage: Bytes) -> tuple[int, int] | None:
        """Packs it into the current shelf or the next, and returns its left and top."""
        height, width = coverage.shape
        if self._left + width + self._gap > self._side:
            self._left = self._gap
            self._top = self._bottom
        left, top = self._left, self._top
        if max(top + height, left + width) + self._gap > self._side:
            self._is_full = True
            if self._frames_since_clear < 2:
                self.fonts.warn("Too many different characters are on show at once, so some are left out. Show fewer.")
            return None
        if top + height > len(self._coverage):
            self._coverage = np.pad(self._coverage, ((0, top + height - len(self._coverage)), (0, 0)))
        self._coverage[top : top + height, left : left + width] = coverage
        self._left += width + self._gap
        self._bottom = max(self._bottom, top + height + self._gap)
        self._unsent = min(self._unsent[0], top), max(self._unsent[1], top + height)
        return left, top
