"""Hints, statistics, errors, a credit, a crosshair and a touch stick, in the game's font. It needs no UI module."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.fonts.library import Fonts
from glowtown.fonts.wrapping import wrap
from glowtown.gpu.device import Device, Draw, Layout
from glowtown.level.palette import INK, WHITE, Palette, Rgba, faded, palette_of
from glowtown.level.ui_settings import UiColours
from glowtown.render.glyphs import BASELINE_EMS, GlyphAtlas
from glowtown.render.instances import CORNER, UNIT_SQUARE, Instances
from glowtown.render.pipelines import ON_TOP, Pipelines

QUAD: Layout = (("float", 4),) * 3
UI_VERTEX: Layout = (("float", 2), ("float", 2), ("ubyte", 4))
"""That of a game's own interface, which is drawn under all this."""
_ATLAS_SIDE = 1024
_USUAL = palette_of(UiColours())
_ERROR_PANEL = (0.24, 0.04, 0.06, 0.93)
_PANEL_OPACITY = 0.75
_STICK_RADIUS = 45
_KNOB_RADIUS = 17
_BAR = (0.4, 0.8, 1, 1)
_LINE_EMS = 1.35
_CREDIT_SCALE = 0.75
_SMALLEST_EM = 11
_BAR_EMS = 5
_FIGURES_EMS = 8.5
_NOTICE_EMS = 28
_LONGEST_LINE = 1000

Entry = tuple[str, str]
"""A word to pick out, and what follows it."""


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
    jump_button: bool = False
    credit: str = ""
    """In small letters, at the bottom right."""


def jump_button(width: float, height: float) -> tuple[float, float, float]:
    """Its middle, from the top left of a screen, and its radius. It lies under the right thumb, above the hints."""
    radius = min(width, height) / 12
    return width - 1.7 * radius, height - 3.6 * radius, radius


class Overlay:
    def __init__(self, device: Device, pipelines: Pipelines, fonts: Fonts) -> None:
        self._quads = Instances(device, UNIT_SQUARE)
        # Its glyphs are drawn at their own size, and so need no mipmaps.
        self._glyphs = GlyphAtlas(device, fonts, _ATLAS_SIDE, mipmaps=False)
        self._palette = palette_of(fonts.settings.colours)
        self._pipeline = pipelines.get("overlay", (), CORNER, QUAD, **ON_TOP)
        self._shown: object = None
        self._rows: Floats = np.empty(0, np.float32)

    def draws(self, hud: Hud, size: tuple[int, int]) -> list[Draw]:
        self._glyphs.update()
        if (shown := (hud, size, self._glyphs.revision)) != self._shown:
            self._shown = shown
            self._rows = _Layout(self._glyphs, self._palette, size).rows(hud)
        return self._quads.draws("main", self._rows, self._pipeline, self._glyphs.texture()) if len(self._rows) else []


class _Layout:
    """Places a HUD on a picture, in pixels from the top left."""

    def __init__(self, glyphs: GlyphAtlas, palette: Palette, size: tuple[int, int]) -> None:
        self._glyphs = glyphs
        self._palette = palette
        self._backing = faded(palette.panel, _PANEL_OPACITY)
        self._width, self._height = size
        self._scale = max(1, round(min(size) / 420))
        self._em = min(max(round(min(size) / 42), 12), 56)
        self._line = round(_LINE_EMS * self._em)
        self._padding = self._em // 2
        self._room = max(self._width - 4 * self._padding, 5 * self._em)
        """For the text of a panel as wide as the picture."""
        self._rows: list[list[float]] = []

    def rows(self, hud: Hud) -> Floats:
        """(n, 12): a rectangle, its rectangle in the atlas, and a colour. For a plain shape, see overlay.glsl."""
        if hud.figures:
            self._figures(hud.figures)
        bottom = self._credit(hud.credit) if hud.credit.strip() else self._height
        if hud.hints:
            self._hints(hud.hints, bottom)
        if hud.errors:
            self._errors(hud.errors)
        if hud.crosshair:
            self._crosshair()
        if hud.stick:
            self._stick(*hud.stick)
        if hud.jump_button:
            self._jump_button()
        if hud.notice:
            self._notice(hud.notice)
        return np.array(self._rows, np.float32).reshape(-1, 12)

    def _figures(self, figures: tuple[Figure, ...]) -> None:
        """Values line up on the right, and bars follow them."""
        em = self._em
        has_bars = any(figure.share is not None for figure in figures)
        widest = max(self._measure(figure.name + figure.value) for figure in figures) + em
        column = max(widest, _FIGURES_EMS * em * has_bars)
        bar = _BAR_EMS * em * has_bars
        left, top = self._panel(self._padding, self._padding, column + bar, len(figures), self._backing)
        for number, (name, value, share) in enumerate(figures):
            y = top + number * self._line
            self._text(name, left, y, self._palette.accent)
            self._text(value, left + column - self._measure(value), y, self._palette.text)
            if share is not None:
                for filled, colour in ((1, self._palette.track), (share, _BAR)):
                    length = filled * (bar - self._padding)
                    self._shape(left + column + self._padding, y + self._line // 4, length, self._line // 2, colour)

    def _credit(self, credit: str) -> float:
        """Returns its top."""
        em = max(round(self._em * _CREDIT_SCALE), _SMALLEST_EM)
        line = round(_LINE_EMS * em)
        margin = em // 2
        measure = partial(self._glyphs.width, em_pixels=em)
        rows = wrap(" ".join(credit.split()), max(self._width - 2 * margin, 5 * em), measure, break_words=True)
        width = round(max(map(measure, rows))) + 2 * margin
        top = self._height - len(rows) * line
        self._shape(self._width - width, top, width, len(rows) * line, faded(INK, 0.6))
        for number, row in enumerate(rows):
            self._text(row, self._width - margin - measure(row), top + number * line, WHITE, em)
        return top

    def _hints(self, hints: tuple[Entry, ...], bottom: float) -> None:
        lines: list[list[Entry]] = [[]]
        for hint in hints:
            if lines[-1] and self._hints_width([*lines[-1], hint]) > self._room:
                lines.append([])
            lines[-1].append(hint)
        width = max(map(self._hints_width, lines))
        corner = (self._width - width) // 2 - self._padding, bottom - len(lines) * self._line - 2 * self._padding
        left, top = self._panel(*corner, width, len(lines), self._backing)
        for number, line in enumerate(lines):
            x = left + (width - self._hints_width(line)) / 2
            y = top + number * self._line
            for key, text in line:
                x += self._text(f"{key} ", x, y, self._palette.accent)
                x += self._text(text, x, y, self._palette.text) + self._em

    def _hints_width(self, hints: list[Entry]) -> float:
        return sum(self._measure(f"{key} {text}") + self._em for key, text in hints) - self._em

    def _errors(self, errors: tuple[str, ...]) -> None:
        """They keep to the usual colours, which can be read on red."""
        lines = [*itertools.islice(self._error_lines(errors), max(self._height // 2 // self._line, 3))]
        lines += [("", WHITE), ("Fix the script and save it, and it reloads.", WHITE)]
        self._paragraph(lines, self._padding, self._padding, _ERROR_PANEL)

    def _error_lines(self, errors: tuple[str, ...]) -> Iterator[tuple[str, Rgba]]:
        for error in errors:
            for number, line in enumerate(error.expandtabs(2).splitlines()):
                for row in wrap(line[:_LONGEST_LINE], self._room, self._measure, break_words=True):
                    yield row, WHITE if number else _USUAL.accent

    def _notice(self, notice: str) -> None:
        room = min(self._room, _NOTICE_EMS * self._em)
        rows = wrap(" ".join(notice[:_LONGEST_LINE].split()), room, self._measure, break_words=True)
        lines = [(row, self._palette.accent) for row in rows]
        lines += [("", WHITE), ("Press Enter to close the window.", self._palette.text)]
        left = (self._width - max(self._measure(text) for text, _ in lines)) // 2 - self._padding
        self._shape(0, 0, self._width, self._height, faded(INK, 0.7))
        self._paragraph(lines, left, (self._height - len(lines) * self._line) // 2, self._palette.panel)

    def _crosshair(self) -> None:
        for grow, colour in ((0.5, faded(INK, 0.7)), (0, (1, 1, 1, 1))):
            long, short = ((half + grow) * self._scale for half in (4, 0.5))
            for across, down in ((long, short), (short, long)):
                self._shape(self._width / 2 - across, self._height / 2 - down, 2 * across, 2 * down, colour)

    def _stick(self, across: float, up: float, lean_across: float, lean_up: float) -> None:
        """A faint ring, and a knob."""
        x, y = (across + 1) * self._width / 2, (1 - up) * self._height / 2
        reach = _STICK_RADIUS * self._scale
        self._ring(x, y, reach, 2, faded(INK, 0.25))
        self._ring(x, y, reach, 0.05, faded(WHITE, 0.5))
        knob = x + lean_across * reach, y - lean_up * reach
        self._ring(*knob, _KNOB_RADIUS * self._scale, 2, faded(self._palette.accent, 0.7))

    def _jump_button(self) -> None:
        x, y, radius = jump_button(self._width, self._height)
        self._ring(x, y, radius, 2, self._backing)
        self._ring(x, y, radius, 0.05, faded(WHITE, 0.5))
        self._text("Jump", x - self._measure("Jump") / 2, y - self._line / 2, WHITE)

    def _paragraph(self, lines: list[tuple[str, Rgba]], left: float, top: float, backing: Rgba) -> None:
        x, y = self._panel(left, top, max(self._measure(text) for text, _ in lines), len(lines), backing)
        for number, (text, colour) in enumerate(lines):
            self._text(text, x, y + number * self._line, colour)

    def _panel(self, left: float, top: float, width: float, lines: int, colour: Rgba) -> tuple[float, float]:
        """`width` is that of its text. Returns where the text begins."""
        self._shape(left, top, round(width) + 2 * self._padding, lines * self._line + self._padding, colour)
        return left + self._padding, top + self._padding // 2

    def _measure(self, text: str) -> float:
        return self._glyphs.width(text, self._em)

    def _text(self, text: str, left: float, top: float, colour: Rgba, em: int = 0) -> float:
        """Returns its width."""
        em = em or self._em
        rows, width = self._glyphs.line(text, em)
        rows[:, :2] += round(left), round(top + round(_LINE_EMS * em) / 2 + BASELINE_EMS * em)
        self._rows += [[*row, *colour] for row in rows.tolist()]
        return width

    def _shape(self, left: float, top: float, width: float, height: float, colour: Rgba, ring: float = 0) -> None:
        self._rows.append([left, top, width, height, ring, 0, 0, 0, *colour])

    def _ring(self, x: float, y: float, radius: float, share: float, colour: Rgba) -> None:
        """`share` is how much of its radius is filled. Above 1, it is a disc."""
        self._shape(x - radius, y - radius, 2 * radius, 2 * radius, colour, share)
