"""The sign of each trade: a board over the door with its name, and a hanging disc with its emblem."""

from collections.abc import Callable, Sequence
from functools import partial

from glowtown.city.dressing.lettering import HEIGHT, Point, lettering, stroked
from glowtown.city.dressing.modelling import FAR, NEAR, PAINT, Modeller, Surface, oblong, ring
from glowtown.city.dressing.things import SIGNS, Kind

_Emblem = Sequence[tuple[Sequence[Point], Surface]]
"""Convex shapes, anticlockwise, within 10 of the origin. Later ones lie on top."""

_BOARD = Surface((214, 214, 214), painted=True, glow=20)
_LETTERS = Surface((255, 246, 222), glow=56)
_DISC = Surface((255, 246, 226), glow=24)
_IRON = Surface((56, 62, 70))
_BROWN, _CRUST, _RED, _GREEN, _BLUE, _GOLD = map(
    Surface, ((112, 70, 48), (206, 140, 64), (206, 52, 52), (52, 146, 84), (52, 112, 186), (246, 192, 64))
)

_HALF_WIDTH = 1.4
_FOOT = 0.1
_TOP = 0.92
_FACE = 0.24
_LETTER_METRES = 0.42
_DISC_METRES = 0.4
_DISC_MIDDLE = 0.62, 1.3
"""Out from the wall, and up: over the awning beside it, so that it hides no letter from the street."""


def _round(x: float, y: float, radius: float, sides: int = 6) -> list[Point]:
    return [(x + i, y - k) for i, _, k in ring(sides, radius, 0, twist=0.5)]


def _bar(left: float, low: float, right: float, high: float) -> list[Point]:
    return [(left, low), (right, low), (right, high), (left, high)]


def _line(surface: Surface, pen: float, *points: Point) -> _Emblem:
    return [(quad, surface) for quad in stroked(points, pen)]


_TRADES: dict[Kind, _Emblem] = {
    Kind.SIGN_BAKERY: [
        ([(-7, -4), (7, -4), (8, 0), (5, 4), (-5, 4), (-8, 0)], _CRUST),
        *(([(x - 1.5, -1), (x, -1), (x + 1.5, 3), (x, 3)], _DISC) for x in (-4, 0, 4)),
    ],
    Kind.SIGN_CAFE: [
        ([(-4, -4), (2, -4), (4, -1), (4, 4), (-6, 4), (-6, -1)], _BROWN),
        *_line(_BROWN, 1.3, (4.5, 2.5), (7, 2.5), (6.5, -0.5), (4.5, -1)),
        (_bar(-6.5, -6, 4.5, -4.7), _BROWN),
    ],
    Kind.SIGN_BOOKS: [
        ([(-7, -4), (-0.5, -6), (-0.5, 4), (-7, 6)], _BLUE),
        ([(0.5, -6), (7, -4), (7, 6), (0.5, 4)], _BLUE),
    ],
    Kind.SIGN_FLORIST: [
        (_bar(-0.6, -8, 0.6, 0), _GREEN),
        ([(0, -7), (4, -5.5), (5.5, -2), (2, -3.5)], _GREEN),
        ([(-2, -1), (2, -1), (4, 2), (4, 7), (-4, 7), (-4, 2)], _RED),
        *(([(x, 4), (x + 2, 7.2), (x - 2, 7.2)], _DISC) for x in (-2, 2)),
    ],
    Kind.SIGN_GROCER: [(_round(0, -1.5, 6.2, 8), _RED), ([(0, 3), (3, 4.5), (4, 8), (0.8, 6.5)], _GREEN)],
    Kind.SIGN_BARBER: [
        *(([(-4 * way - 1, -3), (-4 * way + 1, -3), (4 * way, 8)], _IRON) for way in (1, -1)),
        *((_round(x, -4.6, 2.6), _RED) for x in (-4, 4)),
    ],
    Kind.SIGN_PIZZA: [
        ([(0, -8), (5.5, 4), (-5.5, 4)], _GOLD),
        ([(-5.5, 4), (5.5, 4), (6, 5.6), (0, 7), (-6, 5.6)], _CRUST),
        *((_round(x, y, 1.5, 5), _RED) for x, y in ((-1.8, 1.8), (1, -1.6))),
    ],
    Kind.SIGN_TOYS: [
        (_bar(-6.5, -6, -0.5, 0), _RED),
        (_bar(0.5, -6, 6.5, 0), _BLUE),
        ([(-5, 0.8), (5, 0.8), (0, 7.5)], _GOLD),
    ],
    Kind.SIGN_MUSIC: [
        *((_round(x, y, 2.5), _IRON) for x, y in ((-4, -4.5), (3, -3.5))),
        *_line(_IRON, 1.5, (-2.5, -4), (-2.5, 5), (4.5, 6), (4.5, -3)),
    ],
    Kind.SIGN_FISH: [
        ([(-8.5, 0), (-5, -3.5), (0, -4), (5, 0), (0, 4), (-5, 3.5)], _BLUE),
        ([(3, 0), (8, -4), (8, 4)], _BLUE),
        (_round(-5, 0.8, 1, 4), _DISC),
    ],
    Kind.SIGN_CHEMIST: [(_bar(-2.4, -7, 2.4, 7), _GREEN), (_bar(-7, -2.4, 7, 2.4), _GREEN)],
    Kind.SIGN_SHOES: [
        (_bar(-6, -6, -2.5, 6), _BROWN),
        (_bar(-6, -3, 0, 6), _BROWN),
        ([(-3, -4), (0, -6), (7, -6), (6.5, -2.5), (0, 0)], _BROWN),
    ],
    Kind.SIGN_WINE: [
        ([(0, -1.5), (3.6, 1), (4.2, 7), (-4.2, 7), (-3.6, 1)], _RED),
        (_bar(-0.6, -6, 0.6, -1), _IRON),
        ([(-4, -7), (4, -7), (0, -5)], _IRON),
    ],
}


def _sign(kind: Kind, model: Modeller, detail: int) -> None:
    """Its foot is at the top of the door."""
    middle = (_FOOT + _TOP) / 2
    outline = [oblong(_HALF_WIDTH, 0, _FACE, y) for y in (_FOOT, _TOP)]
    model.loft(outline, _BOARD, PAINT)
    _hang(model, _TRADES[kind], detail)
    quads, width = lettering(kind.name.removeprefix("SIGN_"))
    scale = min(_LETTER_METRES / HEIGHT, (2 * _HALF_WIDTH - 0.4) / width)
    if detail >= FAR:
        model.panel(-width * scale / 2, width * scale / 2, middle - 0.1, middle + 0.1, _FACE + 0.02, _LETTERS)
        return
    model.face(outline[0][::-1], _BOARD)
    for quad in quads:
        model.face([(x * scale, middle + y * scale, _FACE + 0.015) for x, y in quad], _LETTERS)
    if detail == NEAR:
        for low in _FOOT + 0.05, _TOP - 0.08:
            model.panel(0.08 - _HALF_WIDTH, _HALF_WIDTH - 0.08, low, low + 0.03, _FACE + 0.015, _GOLD)


def _hang(model: Modeller, emblem: _Emblem, detail: int) -> None:
    out, up = _DISC_MIDDLE
    scale = _DISC_METRES / 11
    x = _HALF_WIDTH - 0.05
    layers: _Emblem = [(_round(0, 0, 11.6, 6), PAINT)]
    if detail == NEAR:
        layers = [(_round(0, 0, 11.6, 10), PAINT), (_round(0, 0, 10.2, 10), _DISC), *emblem]
    if detail < FAR:
        top = up + _DISC_METRES + 0.03
        for iron in _bar(_TOP, 0.06, top, 0.13), _bar(top - 0.06, 0.13, top, out + 0.3):
            model.face([(x, y, z) for y, z in iron], _IRON, both_sides=True)
    for way in 1, -1:
        for layer, (outline, surface) in enumerate(layers):
            side = x + way * 0.004 * layer
            model.face([(side, up + j * scale, out - way * i * scale) for i, j in outline], surface)


SIGN_MODELLERS: dict[Kind, Callable[[Modeller, int], None]] = {kind: partial(_sign, kind) for kind in SIGNS}
