"""The title: LIGHT is a sunset behind a skyline, its I is a lighthouse, and LAST stands in the beam."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

Outline = Sequence[tuple[float, float]]

_WIDTH, _HEIGHT, _FINE = 900, 480, 3
_TOP, _FOOT, _TOWER, _LAMP = 225, 445, 262, 112
_INK = (14, 14, 34)
# Each is 10 high and 7 wide, from the top left.
_LETTERS: dict[str, list[Outline]] = {
    "L": [[(0, 0), (2.4, 0), (2.4, 7.8), (6.4, 7.8), (6.4, 10), (0, 10)]],
    "A": [[(0, 10), (0, 1.6), (1.6, 0), (5.4, 0), (7, 1.6), (7, 10), (4.7, 10), (4.7, 2.1), (2.3, 2.1), (2.3, 10)],
          [(1, 4.9), (6, 4.9), (6, 7), (1, 7)]],
    "S": [[(1.4, 0), (6.8, 0), (6.8, 2.1), (2.3, 2.1), (2.3, 3.9), (5.6, 3.9), (7, 5.3), (7, 8.6), (5.6, 10), (0.1, 10),
           (0.1, 7.9), (4.7, 7.9), (4.7, 6), (1.4, 6), (0, 4.6), (0, 1.4)]],
    "T": [[(0, 0), (7, 0), (7, 2.2), (4.7, 2.2), (4.7, 10), (2.3, 10), (2.3, 2.2), (0, 2.2)]],
    "G": [[(1.5, 0), (7, 0), (7, 2.2), (2.4, 2.2), (2.4, 7.8), (4.8, 7.8), (4.8, 6.1), (3.6, 6.1), (3.6, 4.1), (7, 4.1),
           (7, 10), (1.5, 10), (0, 8.5), (0, 1.5)]],
    "H": [[(0, 0), (2.4, 0), (2.4, 3.9), (4.6, 3.9), (4.6, 0), (7, 0), (7, 10), (4.6, 10), (4.6, 6.1), (2.4, 6.1),
           (2.4, 10), (0, 10)]],
}  # fmt: skip


def _mask(outlines: Sequence[Outline]) -> Image.Image:
    mask = Image.new("L", (_WIDTH * _FINE, _HEIGHT * _FINE))
    for outline in outlines:
        ImageDraw.Draw(mask).polygon([(x * _FINE, y * _FINE) for x, y in outline], 255)
    return mask.reduce(_FINE)


def _word(letters: str, lefts: Sequence[float], top: float, across: float, down: float) -> list[Outline]:
    placed = zip(letters, lefts, strict=True)
    return [[(left + x * across, top + y * down) for x, y in line] for each, left in placed for line in _LETTERS[each]]


def _oblong(left: float, top: float, width: float, height: float) -> Outline:
    return [(left, top), (left + width, top), (left + width, top + height), (left, top + height)]


def _storey(top: float, top_half: float, foot: float, foot_half: float) -> Outline:
    return [(_TOWER - top_half, top), (_TOWER + top_half, top), (_TOWER + foot_half, foot), (_TOWER - foot_half, foot)]


def _skyline() -> tuple[list[Outline], list[Outline]]:
    """Buildings, and their lit windows."""
    random, buildings, windows, left = np.random.default_rng(4), [], [], 0
    while left < _WIDTH:
        bays, floors = int(random.integers(2, 4)), int(random.integers(2, 7))
        top = _FOOT - 9 * floors - 2
        buildings.append(_oblong(left, top, 7 * bays + 4, _FOOT - top))
        lit = np.argwhere(random.random((bays, floors)) < 0.3)
        windows += [_oblong(left + 4 + 7 * bay, top + 4 + 9 * floor, 2.7, 3.7) for bay, floor in lit]
        left += 7 * bays + 4
    return buildings, windows


def _lay(picture: Image.Image, mask: Image.Image, *stops: tuple[float, tuple[int, int, int]]) -> None:
    """Paints through `mask` with a gradient. Each stop is a row and its colour."""
    rows, colours = zip(*stops, strict=True)
    column = np.stack([np.interp(np.arange(_HEIGHT), rows, channel) for channel in np.transpose(colours)], axis=1)
    layer = Image.fromarray(np.repeat(column[:, None], _WIDTH, axis=1).astype(np.uint8))
    layer.putalpha(mask)
    picture.alpha_composite(layer)


def _beam() -> Image.Image:
    y, x = np.mgrid[:_HEIGHT, :_WIDTH]
    along = np.abs(x - _TOWER)
    inside = np.clip((18 + 0.145 * along - np.abs(y - _LAMP)) / 3, 0, 1)
    fading = np.clip(1 - along / np.where(x > _TOWER, _WIDTH - _TOWER, _TOWER - 20), 0, 1)
    halo = np.clip(1 - np.hypot(along, y - _LAMP) / 105, 0, 1) ** 2
    return Image.fromarray((255 * np.maximum(0.85 * inside * fading**1.1, halo)).astype(np.uint8))


def logo() -> Image.Image:
    light = _mask(_word("LGHT", (44, 334, 516, 692), _TOP, 23, 22))
    last = _mask(_word("LAST", (444, 545, 655, 759), _LAMP - 56, 13.4, 11.4))
    tower = _mask([_storey(150, 27, _FOOT, 48), _storey(136, 44, 150, 34), _storey(56, 2, 88, 38)])
    lantern = _mask([_storey(88, 25, 136, 25)])
    stripes = _mask([[(200, y + 22), (320, y - 22), (320, y + 22), (200, y + 66)] for y in (180, 270, 360)])
    buildings, windows = (ImageChops.multiply(_mask(each), light) for each in _skyline())
    body = ImageChops.lighter(ImageChops.lighter(light, last), tower)
    edge = body.filter(ImageFilter.MaxFilter(9))

    picture = Image.new("RGBA", (_WIDTH, _HEIGHT), (*_INK, 0))
    _lay(picture, _beam(), (0, (255, 214, 130)))
    for drop in range(0, 10, 3):
        _lay(picture, ImageChops.offset(edge, 0, drop), (0, _INK))
    _lay(picture, light, (_TOP, (255, 240, 178)), (305, (255, 184, 66)), (375, (250, 104, 56)), (_FOOT, (214, 50, 84)))
    _lay(picture, buildings, (0, (104, 40, 104)))
    _lay(picture, windows, (0, (255, 224, 130)))
    _lay(picture, ImageChops.subtract(light, light.filter(ImageFilter.MinFilter(5))), (_TOP, (255, 250, 220)),
         (_FOOT, (250, 110, 90)))  # fmt: skip
    _lay(picture, last, (_LAMP - 56, (255, 255, 255)), (_LAMP + 58, (255, 234, 190)))
    _lay(picture, tower, (150, (255, 248, 226)), (_FOOT, (244, 196, 170)))
    red = ImageChops.lighter(stripes, _mask([_storey(50, 50, 88, 50)]))
    _lay(picture, ImageChops.multiply(red, tower), (60, (240, 80, 56)), (_FOOT, (206, 46, 76)))
    _lay(picture, lantern, (0, (255, 255, 240)))
    _lay(picture, _mask([_oblong(_TOWER + x - 1.5, 88, 3, 45) for x in (-25, -9, 9, 25)]), (0, (226, 150, 60)))
    return picture
