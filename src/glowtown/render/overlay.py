"""Hints, statistics, errors, a crosshair and a touch stick, in a 5 x 7 pixel font that needs no UI module."""

import textwrap
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glowtown.core.arrays import Bytes, Floats
from glowtown.fonts.library import Fonts
from glowtown.gpu.device import Device, Draw, upload_texture
from glowtown.render.instances import CORNER, UNIT_SQUARE, Instances
from glowtown.render.passes import ON_TOP, Pipelines

_GLYPH_WIDTH, _GLYPH_HEIGHT = 5, 7

# Seven rows, top first. Each is a base-32 digit whose highest bit is the leftmost pixel.
_ROWS = {
    " ": "0000000", "\u2588": "vvvvvvv", "?": "eh12404", ".": "00000cc", ",": "0000c48", ":": "0cc0cc0",
    "-": "000e000", "/": "11248gg", "(": "2488842", ")": "8422248", "%": "pp248jj", "+": "044v440",
    "0": "ehjlphe", "1": "4c4444e", "2": "eh1248v", "3": "u11e11u", "4": "26aiv22", "5": "vgu11he",
    "6": "68guhhe", "7": "v124888", "8": "ehhehhe", "9": "ehhf12c", "A": "ehhvhhh", "B": "uhhuhhu",
    "C": "ehggghe", "D": "uhhhhhu", "E": "vgguggv", "F": "vgguggg", "G": "ehgnhhf", "H": "hhhvhhh",
    "I": "e44444e", "J": "1111hhe", "K": "hikokih", "L": "ggggggv", "M": "hrllhhh", "N": "hppljjh",
    "O": "ehhhhhe", "P": "uhhuggg", "Q": "ehhhlid", "R": "uhhukih", "S": "fgge11u", "T": "v444444",
    "U": "hhhhhhe", "V": "hhhhaa4", "W": "hhhllrh", "X": "hha4ahh", "Y": "hha4444", "Z": "v1248gv",
    "a": "00e1fhf", "b": "gguhhhu", "c": "00fgggf", "d": "11fhhhf", "e": "00ehvge", "f": "698s888",
    "g": "00fhf1e", "h": "gguhhhh", "i": "40c444e", "j": "20622ic", "k": "ggikoki", "l": "c44444e",
    "m": "00qllll", "n": "00uhhhh", "o": "00ehhhe", "p": "00uhugg", "q": "00fhf11", "r": "00mpggg",
    "s": "00fge1u", "t": "88s8896", "u": "00hhhjd", "v": "00hhha4", "w": "00hhlla", "x": "00ha4ah",
    "y": "00hhf1e", "z": "00v248v", "_": "000000v", "'": "4480000", '"': "aaa0000", "`": "8400000",
    "=": "00v0v00", "<": "248g842", ">": "8421248", "[": "e88888e", "]": "e22222e", "{": "2448442",
    "}": "8442448", "!": "4444404", ";": "0cc0c48", "*": "04lel40", "#": "aavavaa", "\\": "gg84211",
    "|": "4444444", "~": "008l200", "^": "4ah0000", "&": "cik8lid", "@": "ehnlnge", "$": "4fke5u4",
}  # fmt: skip
_GLYPHS = {character: index for index, character in enumerate(_ROWS)}
_SOLID = _GLYPHS["\u2588"]

_UNKNOWN = _GLYPHS["?"]
_Row = tuple[float, ...]
_WHITE = (1, 1, 1, 1)
_AMBER = (1, 0.78, 0.35, 1)
_PANEL = (0.06, 0.08, 0.12, 0.7)
_ERROR_PANEL = (0.24, 0.04, 0.06, 0.93)
_ADVANCE = _GLYPH_WIDTH + 1
_LINE = _GLYPH_HEIGHT + 4
_PADDING = 4
_STICK_RADIUS = 45
_KNOB_RADIUS = 17
_BAR = (0.4, 0.8, 1, 1)
_TRACK = (1, 1, 1, 0.14)
_BAR_WIDTH = 50
_DISC = -2.0
_RING = -0.05

Entry = tuple[str, str]
"""A word to pick out, and what follows it."""


def _glyph_pixels() -> Bytes:
    """(glyphs, _GLYPH_HEIGHT, _GLYPH_WIDTH, 4): white, with the shape in alpha."""
    rows = np.array([[int(digit, 32) for digit in digits] for digits in _ROWS.values()])
    pixels = np.full((*rows.shape, _GLYPH_WIDTH, 4), 255, np.uint8)
    pixels[..., 3] = (rows[..., None] >> np.arange(_GLYPH_WIDTH)[::-1] & 1) * 255
    return pixels


class Figure(NamedTuple):
    name: str
    value: str
    share: float | None = None
    """From 0 to 1, for a bar."""


@dataclass(frozen=True)
class Hud:
    figures: tuple[Figure, ...] = ()
    """At the top left, one to a line."""
    hints: tuple[Entry, ...] = ()
    """Along the bottom."""
    crosshair: bool = False
    stick: tuple[float, float, float, float] | None = None
    """A finger's stick: its place on the picture, and its lean. All run from -1 to 1, rightward and upward."""
    errors: tuple[str, ...] = ()
    notice: str = ""
    """Why the game is over, in the middle."""


class Overlay:
    def __init__(self, device: Device, pipelines: Pipelines, fonts: Fonts) -> None:
        self._glyphs = Instances(device, UNIT_SQUARE)
        self._font = upload_texture(device, _glyph_pixels(), "nearest")
        self._pipeline = pipelines.get("overlay", (), CORNER, (("float", 4), ("float", 1), ("float", 4)), **ON_TOP)
        self._shown: tuple[Hud, tuple[int, int]] | None = None
        self._rows: Floats = np.empty(0, np.float32)

    def draws(self, hud: Hud, size: tuple[int, int]) -> list[Draw]:
        if (hud, size) != self._shown:
            self._shown = hud, size
            self._rows = np.array(_lay_out(hud, size), np.float32).reshape(-1, 9)
        return self._glyphs.draws("main", self._rows, self._pipeline, self._font)


def _lay_out(hud: Hud, size: tuple[int, int]) -> list[_Row]:
    """Laid out in the font's pixels, which are then enlarged by a whole number."""
    scale = max(1, round(min(size) / 420))
    width, height = size[0] // scale, size[1] // scale
    rows = _figures_panel(hud.figures) if hud.figures else []
    if hud.hints:
        lines = _wrap(hud.hints, width - 4 * _PADDING)
        left = (width - max(map(_width, lines))) // 2 - _PADDING
        rows += _panel(lines, left, height - len(lines) * _LINE - 2 * _PADDING)
    if hud.errors:
        rows += _error_panel(hud.errors, width, height)
    if hud.crosshair:
        x, y = size[0] / scale / 2, size[1] / scale / 2
        for grow, colour in ((0.5, _PANEL), (0, _WHITE)):
            for across, down in ((4 + grow, 0.5 + grow), (0.5 + grow, 4 + grow)):
                rows.append((x - across, y - down, 2 * across, 2 * down, _SOLID, *colour))
    if hud.stick:
        x, y, lean_x, lean_y = hud.stick
        rows += _stick((x + 1) * width / 2, (1 - y) * height / 2, lean_x, -lean_y)
    if hud.notice:
        rows += _notice_panel(hud.notice, width, height)
    return [(*(value * scale for value in row[:4]), *row[4:]) for row in rows]


def _figures_panel(figures: tuple[Figure, ...]) -> list[_Row]:
    """Values line up on the right, and bars follow them."""
    columns = max(len(figure.name) + len(figure.value) + 1 for figure in figures)
    has_bars = any(figure.share is not None for figure in figures)
    columns, room = (max(columns, 19), _BAR_WIDTH + _ADVANCE) if has_bars else (columns, 0)
    lines = [[(name, value.rjust(columns - len(name) - 1))] for name, value, _ in figures]
    rows = _panel(lines, _PADDING, _PADDING, room=room)
    left = 2 * _PADDING + (columns + 1) * _ADVANCE
    for number, figure in enumerate(figures):
        if figure.share is not None:
            for width, colour in ((_BAR_WIDTH, _TRACK), (_BAR_WIDTH * figure.share, _BAR)):
                rows.append((left, 2 * _PADDING + number * _LINE, width, _GLYPH_HEIGHT, _SOLID, *colour))
    return rows


def _error_panel(errors: tuple[str, ...], width: int, height: int) -> list[_Row]:
    columns = max((width - 4 * _PADDING) // _ADVANCE - 2, 10)
    lines: list[list[Entry]] = []
    for error in errors:
        for number, line in enumerate(error.expandtabs(2).splitlines()):
            parts = textwrap.wrap(line[:1000], columns, subsequent_indent="  ")
            lines += [[("", part) if number else (part, "")] for part in parts]
    lines = [*lines[: max(height // 2 // _LINE, 3)], [("", "")], [("", "Fix the script and save it, and it reloads.")]]
    return _panel(lines, _PADDING, _PADDING, _ERROR_PANEL)


def _notice_panel(notice: str, width: int, height: int) -> list[_Row]:
    columns = min(max((width - 4 * _PADDING) // _ADVANCE - 2, 10), 56)
    lines: list[list[Entry]] = [[(part, "")] for part in textwrap.wrap(notice, columns)]
    lines += [[("", "")], [("", "Press Enter to close the window.")]]
    left, top = (width - max(map(_width, lines))) // 2 - _PADDING, (height - len(lines) * _LINE) // 2
    return [(0, 0, width + 1, height + 1, _SOLID, *_PANEL), *_panel(lines, left, top)]


def _stick(x: float, y: float, lean_x: float, lean_y: float) -> list[_Row]:
    """A faint ring, and a knob."""
    knob = x + lean_x * _STICK_RADIUS, y + lean_y * _STICK_RADIUS
    shapes = (
        (x, y, _STICK_RADIUS, _DISC, (*_PANEL[:3], 0.25)),
        (x, y, _STICK_RADIUS, _RING, (*_WHITE[:3], 0.5)),
        (*knob, _KNOB_RADIUS, _DISC, (*_AMBER[:3], 0.7)),
    )
    return [(x - radius, y - radius, 2 * radius, 2 * radius, glyph, *colour) for x, y, radius, glyph, colour in shapes]


def _width(line: list[Entry]) -> int:
    return (sum(len(key) + len(text) + 4 for key, text in line) - 3) * _ADVANCE


def _wrap(entries: tuple[Entry, ...], width: int) -> list[list[Entry]]:
    lines: list[list[Entry]] = []
    for entry in entries:
        if not lines or _width([*lines[-1], entry]) > width:
            lines.append([])
        lines[-1].append(entry)
    return lines


def _panel(lines: list[list[Entry]], left: int, top: int, background: _Row = _PANEL, room: int = 0) -> list[_Row]:
    """`room` is left empty on the right."""
    size = max(map(_width, lines)) + 2 * _PADDING + room, len(lines) * _LINE + _PADDING
    rows: list[_Row] = [(left, top, *size, _SOLID, *background)]
    for number, line in enumerate(lines):
        x, y = left + _PADDING, top + _PADDING + number * _LINE
        for key, text in line:
            for words, colour in ((f"{key} ", _AMBER), (f"{text}   ", _WHITE)):
                for character in words:
                    if character != " ":
                        rows.append((x, y, _GLYPH_WIDTH, _GLYPH_HEIGHT, _GLYPHS.get(character, _UNKNOWN), *colour))
                    x += _ADVANCE
    return rows
