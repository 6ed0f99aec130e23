"""Opens each of a game's fonts once, chooses among them for a character, and warns of what none of them has."""

import sys
import unicodedata
from collections.abc import Callable, Sequence

from glowtown.archive import Mount
from glowtown.core.errors import GlowtownError, issue_warning
from glowtown.fonts.face import BUILT_IN, BUILT_IN_BOLD, Face
from glowtown.level.ui_settings import UiSettings

REPLACEMENT = "\ufffd"
"""It is drawn for a character that no font has. Roboto has it, and ends every chain."""
_MOST_FONTS = 64
_MOST_WARNINGS = 50
_MOST_NAMED = 8
_DEFAULTS = UiSettings()

Chain = tuple[Face, ...]
"""The faces to try for a character, in order."""


class Fonts:
    def __init__(
        self, settings: UiSettings = _DEFAULTS, files: Mount | None = None, warn: Callable[[str], None] = issue_warning
    ) -> None:
        """Nothing is read until some text needs it."""
        self.settings = settings
        self.warn = warn
        self._files = files
        self._opened: dict[str, Sequence[Face]] = {}
        self._chains: dict[tuple[str, bool], Chain] = {}
        self._checked: dict[str, set[str]] = {"": set()}
        """For each font that has been admitted, the characters that `check` has seen."""
        self._awaited: set[Face] = set()
        self._missed: set[str] = set()
        self._warnings = 0
        self.revision = 0
        """It rises when a face becomes ready."""

    def update(self) -> None:
        """Takes in the faces that have arrived."""
        for face in list(self._awaited):
            face.fetch()
            if face.is_ready:
                self._awaited.remove(face)
                self.revision += 1

    def admitted(self, font: str) -> str:
        """The same name, or that of the usual font once there are too many."""
        if font not in self._checked and len(self._checked) > _MOST_FONTS:
            self.warn(f"A game can use at most {_MOST_FONTS} fonts. The rest are drawn in its usual one.")
            return ""
        self._checked.setdefault(font, set())
        return font

    def chain(self, font: str = "", bold: bool = False) -> Chain:
        """`font` is a file of the game's, to try before those of [ui]. Both weights have the same characters."""
        font = self.admitted(font)
        if (font, bold) not in self._chains:
            settings = self.settings
            built_in = BUILT_IN_BOLD if bold else BUILT_IN
            usual = [settings.bold_font if bold else "", settings.font or built_in]
            names = dict.fromkeys([font, *usual, *settings.fallback_fonts, settings.bold_font, built_in])
            self._chains[font, bold] = tuple(face for name in names if name for face in self._open(name))
        return self._chains[font, bold]

    def check(self, text: str, font: str = "") -> None:
        """Warns of characters that no font has, and sends for the others. It is cheap for text that it has seen."""
        if font or not text.isascii():
            seen = self._checked[self.admitted(font)]
            if not seen.issuperset(text):
                seen.update(text)
                for bold in (False, True):
                    self.faces_for(text, self.chain(font, bold))

    def faces_for(self, text: str, chain: Chain) -> dict[str, Face | None]:
        """For each character that is meant to be seen. One that no font has gets None, and a warning."""
        characters = (each for each in dict.fromkeys(text) if not _is_invisible(each))
        faces = {each: next((face for face in chain if ord(each) in face.characters), None) for each in characters}
        self._awaited.update(face for face in faces.values() if face and not face.is_ready)
        missing = [each for each, face in faces.items() if face is None and each not in self._missed]
        if missing and self._warnings < _MOST_WARNINGS:
            self._warnings += 1
            self._missed.update(missing)
            self.warn(_missing_glyphs(missing))
        return faces

    def _open(self, name: str) -> Sequence[Face]:
        if sys.platform == "emscripten":
            from glowtown.fonts.web_faces import open_font
        else:
            from glowtown.fonts.desktop_faces import open_font

        if name not in self._opened:
            try:
                self._opened[name] = open_font(name, self._files)
            except GlowtownError as error:
                self._opened[name] = ()
                self.warn(f"{error} Another font is used.")
        return self._opened[name]


def _is_invisible(character: str) -> bool:
    """Whether it is a control, a joiner or a variation selector, which takes no glyph."""
    return unicodedata.category(character) in ("Cc", "Cf", "Cs") or "\ufe00" <= character <= "\ufe0f"


def _missing_glyphs(characters: Sequence[str]) -> str:
    named = [f'"{each}" (U+{ord(each):04X} {unicodedata.name(each, "unnamed")})' for each in characters[:_MOST_NAMED]]
    more = f" and {len(characters) - _MOST_NAMED:,} more" if len(characters) > _MOST_NAMED else ""
    fix = "Put a font that does in the game's folder, and list it in fallback_fonts, under [ui] in game.toml."
    if sys.platform == "emscripten":
        fix += ' If one is there already, set publish_glyphs = "all".'
    return f"No font has a glyph for {', '.join(named)}{more}. {fix}"
