"""A game's fonts as Dear ImGui's: each chain of fallbacks is merged into one."""

import tempfile
from pathlib import Path
from typing import Any

from glowtown.fonts.face import Face
from glowtown.fonts.library import REPLACEMENT, Fonts
from glowtown.ui.dear_imgui.library import imgui

# ImGui sizes a font by its line's height, which differs between fonts. All are given Roboto's em and baseline.
_LINE_EMS = 1.171875
_BASELINE_SHARE = 1900 / 2400
_ZERO_WIDTH_SPACE = 0x200B
_UNSEEN = (0xAD, *range(0x200C, 0x2010), 0x2060, *range(0xFE00, 0xFE10), 0xFEFF)


class Typefaces:
    """For the current context."""

    def __init__(self, fonts: Fonts, usual_size: float) -> None:
        self._fonts = fonts
        self._usual_size = usual_size
        self._atlas = imgui.get_io().fonts
        self._files: dict[Face, tuple[Any, int]] = {}
        """Where ImGui holds each one's bytes, and how many. Chains share them."""
        self._merged: dict[tuple[str, bool], Any] = {}
        self._revision = fonts.revision

    def begin_frame(self) -> None:
        """Call it before ImGui's frame begins. In a page, more parts of a font may have arrived."""
        self._fonts.update()
        if self._revision != self._fonts.revision:
            self._revision = self._fonts.revision
            while self._merged:
                self._atlas.remove_font(self._merged.popitem()[1])
        imgui.get_io().font_default = self.get("", bold=False)

    def get(self, font: str, bold: bool) -> Any:
        key = self._fonts.admitted(font), bold
        if key not in self._merged:
            self._merged[key] = self._merge([face for face in self._fonts.chain(*key) if face.is_ready])
        return self._merged[key]

    def _merge(self, faces: list[Face]) -> Any:
        files = [*map(self._file_of, faces)]
        drop = _BASELINE_SHARE - faces[0].ascender / faces[0].line_height
        for number, (face, file) in enumerate(zip(faces, files, strict=True)):
            config = imgui.ImFontConfig()
            config.font_data, config.font_data_size = file
            config.font_data_owned_by_atlas = False
            config.font_no = face.index
            config.merge_mode = number > 0
            config.size_pixels = self._usual_size
            config.extra_size_scale = face.line_height / _LINE_EMS
            config.glyph_offset = 0, drop * self._usual_size
            merged = self._atlas.add_font(config)
        merged.fallback_char = ord(REPLACEMENT)
        for code in _UNSEEN:
            merged.add_remap_codepoint(code, _ZERO_WIDTH_SPACE)
        return merged

    def _file_of(self, face: Face) -> tuple[Any, int]:
        """The bindings read fonts only from disk, and a game may be a zip or on a server."""
        if face not in self._files:
            config = imgui.ImFontConfig()
            config.font_no = face.index
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, "font")).write_bytes(face.read())
                self._atlas.add_font_from_file_ttf(str(path), self._usual_size, config)
            source = self._atlas.sources[len(self._atlas.sources) - 1]
            self._files[face] = source.font_data, source.font_data_size
        return self._files[face]
