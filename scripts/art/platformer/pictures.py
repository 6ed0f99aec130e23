"""The sky, the logo, the HUD's icons and the mark that shows where the hero will land."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageChops, ImageColor, ImageDraw

Line = Sequence[tuple[float, float]]

_INK, _FINE = "#3a2a55", 3
_SKY_WIDTH, _SKY_REPEATS = 3072, 3
# By degrees above the horizon. The camera looks down, so the clouds begin well below it, and leave room for blue.
_AIR = {90: "#2f7fe0", 25: "#4aa3f0", 6: "#7cc8fa", -4: "#b5e2fb", -10: "#ffe9e0", -90: "#ffe9e0"}
# Each bank's height and the size of its billows, in degrees, and its colours at the top and further down.
_BANKS = (
    (-9.5, 1.1, "#fff8f0", "#ffdcdc"),
    (-13, 1.7, "#fff0ec", "#f6cbe0"),
    (-18, 2.4, "#fde0ea", "#dcbce8"),
    (-25, 3.2, "#ebd0f2", "#bcaee8"),
    (-34, 4.0, "#cfc2f4", "#9fa0e4"),
    (-45, 5.0, "#b2b2f0", "#8890dc"),
    (-58, 6.0, "#9aa2e8", "#7c86d6"),
)


def _ramp(size: tuple[int, int], stops: dict[float, str]) -> Image.Image:
    """`stops` has colours by row, from the top down."""
    colours = np.array([ImageColor.getrgb(colour) for colour in stops.values()])
    rows = np.column_stack([np.interp(range(size[1]), list(stops), channel) for channel in colours.T])
    return Image.fromarray(np.rint(rows).astype(np.uint8)[:, None]).resize(size, Image.Resampling.NEAREST)


def _disc(draw: ImageDraw.ImageDraw, x: float, y: float, radius: float, fill: int | str) -> None:
    draw.ellipse((x - radius, y - radius, x + radius, y + radius), fill)


def _sky() -> Image.Image:
    """One strip goes round it several times, which keeps the file small."""
    width, height = size = _SKY_WIDTH // _SKY_REPEATS, _SKY_WIDTH // 2
    degree, random = height / 180, np.random.default_rng(3)
    strip = _ramp(size, {(90 - angle) * degree: colour for angle, colour in _AIR.items()})
    for angle, billow, light, dark in _BANKS:
        top, radius = (90 - angle) * degree, billow * degree
        mask = Image.new("L", (width * _FINE, height * _FINE))
        draw = ImageDraw.Draw(mask)
        draw.rectangle((0, (top + radius / 2) * _FINE, *mask.size), 255)
        for x in np.linspace(0, width, round(width / radius / 1.25), endpoint=False):
            swell = math.sin(x / width * math.tau * 4 + angle)
            y, own = top + radius * (0.5 + 0.45 * swell), radius * random.uniform(0.7, 1.3)
            for wrap in (-width, 0, width):
                _disc(draw, (x + wrap) * _FINE, y * _FINE, own * _FINE, 255)
        strip.paste(_ramp(size, {top - radius / 2: light, top + 2.6 * radius: dark}), mask=mask.reduce(_FINE))
    return Image.fromarray(np.tile(np.asarray(strip), (1, _SKY_REPEATS, 1)))


def _arc(x: float, y: float, across: float, down: float, start: float = 0, stop: float = 360) -> Line:
    return [(x + across * math.cos(a), y - down * math.sin(a)) for a in np.radians(np.linspace(start, stop, 40))]


# Each letter's width, and its strokes. A small letter runs from 0 down to 2.
_BOWL = _arc(0.9, 1, 0.9, 1)
_LETTERS: dict[str, tuple[float, list[Line]]] = {
    "C": (2.2, [_arc(1.4, 0.4, 1.4, 1.6, 52, 308)]),
    "l": (0, [[(0, -1.2), (0, 2)]]),
    "o": (1.8, [_BOWL]),
    "u": (1.6, [[(0, 0), *_arc(0.8, 1.15, 0.8, 0.85, 180, 360), (1.6, 0)]]),
    "d": (1.8, [_BOWL, [(1.8, -1.2), (1.8, 2)]]),
    "h": (1.6, [[(0, -1.2), (0, 2)], [*_arc(0.8, 0.85, 0.8, 0.85, 180, 0), (1.6, 2)]]),
    "p": (1.8, [_BOWL, [(0, 0), (0, 3)]]),
    "e": (1.8, [[(0.1, 1), *_arc(0.9, 1, 0.9, 1, 0, 305)]]),
    "r": (1.1, [[(0, 0), (0, 2)], _arc(0.95, 1, 0.95, 1, 180, 80)]),
}
_LOGO_SIZE, _UNIT = (880, 420), 44


def _word(letters: str, baseline: float) -> list[Line]:
    """Centred on the logo, with its letters hopping."""
    gap = 1.2
    x = (_LOGO_SIZE[0] / _UNIT - sum(_LETTERS[each][0] + gap for each in letters) + gap) / 2
    strokes: list[Line] = []
    for number, letter in enumerate(letters):
        width, lines = _LETTERS[letter]
        y = baseline - 2 + 0.12 * (-1) ** number
        strokes += [[((x + across) * _UNIT, (y + down) * _UNIT) for across, down in line] for line in lines]
        x += width + gap
    return strokes


def _stroked(size: tuple[int, int], lines: Sequence[Line], radius: float, filled: bool = False) -> Image.Image:
    """A mask of lines with round ends."""
    mask = Image.new("L", (size[0] * _FINE, size[1] * _FINE))
    draw = ImageDraw.Draw(mask)
    for line in lines:
        points = [(x * _FINE, y * _FINE) for x, y in line]
        draw.line(points, 255, round(2 * radius * _FINE))
        for x, y in points:
            _disc(draw, x, y, radius * _FINE, 255)
        if filled:
            draw.polygon(points, 255)
    return mask.reduce(_FINE)


def _blank(size: tuple[int, int]) -> Image.Image:
    """Its clear pixels have the outline's colour, so that edges get no dark fringe when it is scaled."""
    return Image.new("RGBA", size, f"{_INK}00")


def _logo() -> Image.Image:
    logo, cloud, hopper = _blank(_LOGO_SIZE), _word("Cloud", 4.2), _word("hopper", 7.3)
    outline = _stroked(_LOGO_SIZE, cloud + hopper, 0.74 * _UNIT)
    logo.paste(_INK, mask=ImageChops.lighter(outline, ImageChops.offset(outline, 0, 10)))
    for word, stops in ((cloud, {90: "#ffffff", 205: "#b5e2fb"}), (hopper, {220: "#ffe35c", 350: "#ff8a3c"})):
        logo.paste(_ramp(_LOGO_SIZE, stops), mask=_stroked(_LOGO_SIZE, word, 0.4 * _UNIT))
    return logo


def _icon(*layers: tuple[str, Sequence[Line]]) -> Image.Image:
    """Filled shapes, one over another, with an outline round them all."""
    icon = _blank(size := (96, 96))
    icon.paste(_INK, mask=_stroked(size, [line for _, lines in layers for line in lines], 7, filled=True))
    for colour, lines in layers:
        icon.paste(colour, mask=_stroked(size, lines, 1, filled=True))
    return icon


def _heart() -> Image.Image:
    outline = [*_arc(66, 35, 20, 20, -40, 150), *_arc(30, 35, 20, 20, 30, 220), (48, 84)]
    return _icon(("#f2504f", [outline]), ("#ffb3b8", [_arc(28, 31, 6, 6)]))


def _coin() -> Image.Image:
    stamp = [(48, 30), (58, 48), (48, 66), (38, 48)]
    return _icon(("#ffae1a", [_arc(48, 48, 38, 38)]), ("#ffdc3c", [_arc(48, 48, 27, 27)]), ("#ffae1a", [stamp]))


def _carrot() -> Image.Image:
    leaves = [[(56, 36), (60, 10), (72, 12), (68, 28), (84, 24), (86, 36), (60, 42)]]
    return _icon(("#3fcf5a", leaves), ("#ff7f24", [[*_arc(51, 45, 18, 18, -55, 145), (12, 84)]]))


def _rabbit() -> Image.Image:
    """For the window, the page and the launcher."""
    fur = [_arc(48, 65, 30, 23), _arc(35, 29, 8, 21), _arc(61, 29, 8, 21)]
    pink = [_arc(35, 28, 3, 14), _arc(61, 28, 3, 14), _arc(48, 70, 3, 2), _arc(28, 72, 4, 3), _arc(68, 72, 4, 3)]
    return _icon(("#fff6ea", fur), ("#ff9db8", pink), (_INK, [_arc(37, 62, 2.5, 4), _arc(59, 62, 2.5, 4)]))


def _mark() -> Image.Image:
    """A shadow with a soft edge."""
    across = np.linspace(-1, 1, 64)
    mark = _blank((64, 64))
    mark.putalpha(Image.fromarray(np.uint8(135 * np.clip((0.98 - np.hypot(across, across[:, None])) * 7, 0, 1))))
    return mark


PICTURES = {
    "sky": _sky,
    "logo": _logo,
    "heart": _heart,
    "coin": _coin,
    "carrot": _carrot,
    "icon": _rabbit,
    "mark": _mark,
}
