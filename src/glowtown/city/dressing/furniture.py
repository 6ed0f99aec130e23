"""The model of each Kind of furniture. Its back is toward -Z, and it fills its `Bulk`.

Most are lists of boxes, of which the first few make the outline and are all that is drawn from far off.
"""

from collections.abc import Callable, Sequence
from functools import partial

from glowtown.city.dressing.modelling import NEAR, PAINT, Modeller, Surface, oblong, ring
from glowtown.city.dressing.things import Kind

_Part = tuple[float, float, float, float, float, float, Surface]
"""Its width, height and depth, the middle of its foot, and its surface. One with no depth is a panel."""

_OAK = Surface((190, 146, 98))
_WALNUT = Surface((126, 88, 62))
_WHITE = Surface((246, 246, 240))
_LINEN = Surface((236, 230, 214))
_BLACK = Surface((40, 42, 48))
_STEEL = Surface((166, 174, 182))
_SLATE = Surface((88, 94, 104))
_SCREEN = Surface((74, 116, 150), glow=10)
_WATER = Surface((170, 208, 224))
_CARD = Surface((204, 166, 112))
_YELLOW = Surface((240, 190, 60))
_SHADED_PAINT = Surface((200, 200, 200), painted=True)
_GOODS = [
    Surface(colour) for colour in ((204, 84, 68), (236, 196, 92), (84, 140, 176), (232, 226, 206), (104, 160, 116))
]


def _boxes(parts: Sequence[_Part], outline: int, model: Modeller, detail: int) -> None:
    for width, height, depth, x, y, z, surface in parts if detail == NEAR else parts[:outline]:
        if depth:
            model.box((width, height, depth), (x, y, z), surface)
        else:
            model.panel(x - width / 2, x + width / 2, y, y + height, z, surface)


def _row(count: int, span: float, y: float, z: float, height: float, shift: int = 0) -> list[_Part]:
    """Books or goods on a shelf, of which only the fronts are drawn."""
    step = span / count
    heights = [height * (1 - 0.12 * ((at + shift) * 7 % 3)) for at in range(count)]
    return [
        (step * 0.86, tall, 0, (at + 0.5) * step - span / 2, y, z, _GOODS[(at * 2 + shift) % 5])
        for at, tall in enumerate(heights)
    ]


def _chair(x: float, z: float, back_x: float, back_z: float, surface: Surface) -> list[_Part]:
    """Its back is that way from its middle."""
    width, depth = 0.06 if back_x else 0.42, 0.06 if back_z else 0.42
    back = width, 0.44, depth, x + back_x * 0.18, 0.45, z + back_z * 0.18, surface
    return [(0.42, 0.06, 0.42, x, 0.4, z, surface), back, (0.1, 0.4, 0.1, x, 0, z, _BLACK)]


def _pot_plant(model: Modeller, detail: int) -> None:
    model.loft([ring(5, 0.15, 0), ring(5, 0.21, 0.42)], Surface((190, 112, 78)), top=_WALNUT)
    profile = (0.04, 0.42), (0.3, 0.75), (0.24, 1.05), (0, 1.35)
    model.loft([ring(5, radius, y, twist=at / 2) for at, (radius, y) in enumerate(profile)], Surface((84, 148, 80)))


def _barrels(model: Modeller, detail: int) -> None:
    sides = 8 if detail == NEAR else 4
    for x, surface in (-0.33, PAINT), (0.33, _SHADED_PAINT):
        model.loft([ring(sides, 0.31, y, x) for y in (0, 0.9)], surface, top=_SLATE)
        if detail == NEAR:
            model.loft([ring(sides, 0.32, y, x) for y in (0.4, 0.5)], _STEEL)


def _rug(model: Modeller, detail: int) -> None:
    model.face(oblong(1.0, -0.7, 0.7, 0.012), _SHADED_PAINT)
    model.face(oblong(0.86, -0.56, 0.56, 0.02), _LINEN)
    model.face(oblong(0.8, -0.5, 0.5, 0.028), PAINT)


def _ceiling_light(model: Modeller, detail: int) -> None:
    """It faces only downward, so it vanishes with its ceiling in a cut-away."""
    if detail == NEAR:
        model.face(ring(8, 0.38, 0.005)[::-1], _STEEL)
    model.face(
        ring(8 if detail == NEAR else 6, 0.33, -0.005 if detail == NEAR else 0.005)[::-1],
        Surface((255, 250, 226), glow=127),
    )


def _parts(outline: int, *parts: _Part) -> Callable[[Modeller, int], None]:
    return partial(_boxes, parts, outline)


FURNITURE: dict[Kind, Callable[[Modeller, int], None]] = {
    Kind.BED: _parts(
        4,
        (2.0, 0.3, 1.0, 0, 0, 0, _OAK),
        (1.4, 0.24, 0.98, 0.26, 0.3, 0, PAINT),
        (0.5, 0.18, 0.92, -0.68, 0.3, 0, _LINEN),
        (0.07, 0.62, 1.0, -0.965, 0.3, 0, _OAK),
        (0.34, 0.11, 0.62, -0.7, 0.48, 0, _WHITE),
    ),
    Kind.WARDROBE: _parts(
        1,
        (1.3, 1.95, 0.55, 0, 0, 0, _WALNUT),
        (0.57, 1.75, 0, -0.31, 0.12, 0.28, _OAK),
        (0.57, 1.75, 0, 0.31, 0.12, 0.28, _OAK),
        (0.03, 0.22, 0, -0.08, 0.9, 0.285, _BLACK),
        (0.03, 0.22, 0, 0.08, 0.9, 0.285, _BLACK),
    ),
    Kind.SOFA: _parts(
        2,
        (1.96, 0.3, 0.82, 0, 0, 0, _SHADED_PAINT),
        (1.96, 0.5, 0.22, 0, 0.3, -0.31, PAINT),
        *((0.2, 0.58, 0.85, x, 0, 0.002, PAINT) for x in (-0.9, 0.9)),
        *((0.77, 0.14, 0.62, x, 0.3, 0.11, PAINT) for x in (-0.4, 0.4)),
        (0.32, 0.3, 0.12, -0.58, 0.44, -0.13, _LINEN),
    ),
    Kind.BOOKCASE: _parts(
        1,
        (1.5, 1.9, 0.36, 0, 0, 0, _OAK),
        *((1.38, 0.38, 0, 0, 0.1 + 0.45 * shelf, 0.183, Surface((74, 54, 42))) for shelf in range(4)),
        *(book for shelf in range(4) for book in _row(6, 1.3, 0.1 + 0.45 * shelf, 0.187, 0.31, shelf)),
    ),
    Kind.TELEVISION: _parts(
        2,
        (1.4, 0.42, 0.42, 0, 0, 0, _WALNUT),
        (1.15, 0.66, 0.05, 0, 0.5, -0.05, _BLACK),
        (0.3, 0.08, 0.14, 0, 0.42, -0.05, _BLACK),
        (1.07, 0.58, 0, 0, 0.54, -0.02, _SCREEN),
        (1.24, 0.22, 0, 0, 0.1, 0.214, _OAK),
    ),
    Kind.KITCHEN: _parts(
        2,
        (1.96, 0.87, 0.58, 0, 0, -0.02, _WHITE),
        (2.0, 0.05, 0.62, 0, 0.87, 0, _SLATE),
        *((0.58, 0.68, 0, x, 0.13, 0.274, PAINT) for x in (-0.64, 0)),
        (0.58, 0.68, 0, 0.64, 0.13, 0.274, _STEEL),
        (0.44, 0.3, 0, 0.64, 0.3, 0.278, _BLACK),
        (0.5, 0.015, 0.44, 0.64, 0.92, 0, _BLACK),
        (0.56, 0.012, 0.38, -0.5, 0.92, 0.02, _STEEL),
        (0.04, 0.24, 0.04, -0.5, 0.92, -0.23, _STEEL),
    ),
    Kind.TABLE: _parts(
        3,
        (1.3, 0.06, 0.86, 0, 0.7, 0, _OAK),
        *((0.08, 0.7, 0.66, x, 0, 0, _WALNUT) for x in (-0.45, 0.45)),
        *_chair(-0.78, 0, -1, 0, PAINT),
        *_chair(0.78, 0, 1, 0, PAINT),
        (0.26, 0.08, 0.26, 0, 0.76, 0, _WHITE),
    ),
    Kind.BATH: _parts(
        2,
        (1.7, 0.58, 0.76, 0, 0, 0, _WHITE),
        (1.5, 0.006, 0.58, 0, 0.58, 0, _WATER),
        (0.05, 0.2, 0.05, -0.79, 0.58, 0, _STEEL),
        (0.4, 0.34, 0, 0.35, 0.24, 0.384, PAINT),
    ),
    Kind.BASIN: _parts(
        3,
        (0.66, 0.85, 0.5, -0.36, 0, -0.06, _WHITE),
        (0.38, 0.42, 0.44, 0.45, 0, 0.09, _WHITE),
        (0.44, 0.8, 0.18, 0.45, 0, -0.22, _WHITE),
        (0.44, 0.006, 0.3, -0.36, 0.85, -0.03, _WATER),
        (0.04, 0.16, 0.04, -0.36, 0.85, -0.25, _STEEL),
        (0.56, 0.58, 0, -0.36, 0.1, 0.194, PAINT),
        (0.4, 0.04, 0.46, 0.45, 0.42, 0.09, _OAK),
    ),
    Kind.DESK: _parts(
        4,
        (1.8, 0.05, 0.64, 0, 0.71, -0.11, _OAK),
        (0.42, 0.71, 0.58, 0.66, 0, -0.11, _SLATE),
        (0.05, 0.71, 0.58, -0.85, 0, -0.11, _SLATE),
        (0.56, 0.36, 0.04, -0.15, 0.86, -0.27, _BLACK),
        (0.5, 0.3, 0, -0.15, 0.89, -0.246, _SCREEN),
        (0.08, 0.1, 0.06, -0.15, 0.76, -0.28, _BLACK),
        (0.42, 0.02, 0.14, -0.15, 0.76, 0, _SLATE),
        *_chair(-0.15, 0.22, 0, 1, PAINT),
    ),
    Kind.CABINET: _parts(
        1,
        (1.0, 1.3, 0.44, 0, 0, 0, _STEEL),
        *((0.44, 0.36, 0, x, 0.07 + 0.41 * at, 0.224, _WHITE) for x in (-0.24, 0.24) for at in range(3)),
    ),
    Kind.POT_PLANT: _pot_plant,
    Kind.SHELVES: _parts(
        2,
        (2.0, 1.55, 0.1, 0, 0, 0, _WHITE),
        (1.98, 0.16, 0.8, 0, 0, 0, PAINT),
        *((1.98, 0.04, 0.76, 0, y, 0, _WHITE) for y in (0.58, 1.04)),
        *(
            (0.54, 0.3 - 0.05 * ((at + row) % 2), 0.66, (at - 1) * 0.64, y, 0, _GOODS[(at + 2 * row) % 5])
            for row, y in enumerate((0.16, 0.62, 1.08))
            for at in range(3)
        ),
    ),
    Kind.COUNTER: _parts(
        2,
        (1.94, 0.94, 0.62, 0, 0, 0, PAINT),
        (2.0, 0.06, 0.7, 0, 0.94, 0, _OAK),
        (0.36, 0.12, 0.32, 0.5, 1.0, 0, _SLATE),
        (0.3, 0.2, 0.04, 0.5, 1.12, -0.08, _BLACK),
        (1.7, 0.12, 0, 0, 0.66, 0.314, _LINEN),
    ),
    Kind.RACK: _parts(
        4,
        (1.7, 0.6, 0.7, 0, 0.14, 0, _CARD),
        *((0.07, 2.1, 0.84, x, 0, 0, Surface((66, 104, 156))) for x in (-0.965, 0.965)),
        (1.86, 0.07, 0.82, 0, 1.6, 0, Surface((226, 128, 56))),
        *((1.86, 0.07, 0.82, 0, y, 0, Surface((226, 128, 56))) for y in (0.07, 0.85)),
        (0.7, 0.5, 0.66, -0.45, 0.92, 0, _CARD),
        (0.6, 0.36, 0.6, 0.4, 0.92, 0, PAINT),
        (0.9, 0.4, 0.6, 0.2, 1.67, 0, _LINEN),
    ),
    Kind.CRATES: _parts(
        2,
        (0.84, 0.84, 0.84, -0.43, 0, 0, _OAK),
        (0.78, 0.62, 0.74, 0.45, 0, 0, _CARD),
        *((0.86, 0.09, 0.86, -0.43, y, 0, _WALNUT) for y in (0.06, 0.68)),
        (0.12, 0.625, 0.745, 0.45, 0, 0, _LINEN),
    ),
    Kind.BARRELS: _barrels,
    Kind.MACHINE: _parts(
        3,
        (2.0, 0.85, 0.86, 0, 0, 0, _SLATE),
        (0.8, 0.75, 0.8, -0.55, 0.85, 0, PAINT),
        (0.3, 0.45, 0.5, 0.8, 0.85, 0, PAINT),
        (0.82, 0.14, 0.14, 0.25, 1.05, 0, _STEEL),
        (1.9, 0.1, 0, 0, 0.62, 0.434, _YELLOW),
        (0.5, 0.32, 0, -0.55, 1.12, 0.404, _SCREEN),
        (0.08, 0.08, 0, -0.55, 0.96, 0.404, _GOODS[0]),
    ),
    Kind.RUG: _rug,
    Kind.CEILING_LIGHT: _ceiling_light,
}
