"""Lamps and cars."""

from dataclasses import dataclass

from glowtown.city.dressing.shapes.modelling import (
    FAR,
    GLASS,
    IRON,
    NEAR,
    PAINT,
    Modeller,
    PostProcess,
    Shape,
    oblong,
    ring,
)
from glowtown.city.dressing.streets import LAMP_ARM_METRES

_LANTERN = PostProcess((255, 214, 150), glow=127)
_TYRE, _HUB = PostProcess((36, 36, 40)), PostProcess((196, 200, 206))
_HEADLIGHT, _TAIL_LIGHT = PostProcess((255, 248, 220)), PostProcess((190, 36, 32))
_HALF_WIDTH, _SILL, _WHEEL = 0.84, 0.24, 0.35


def lamp(detail: int) -> Shape:
    model, arm = Modeller(), LAMP_ARM_METRES
    sides = 4 if detail == NEAR else 3
    model.loft([ring(sides, 0.11, 0), ring(sides, 0.06 * (detail != FAR), 4.9)], IRON)
    if detail != FAR:
        model.face([(0, 4.5, 0), (0, 4.95, arm), (0, 5.02, arm), (0, 4.7, 0)], IRON, both_sides=True)
        model.face([(-0.04, 4.7, 0), (-0.04, 5.02, arm), (0.04, 5.02, arm), (0.04, 4.7, 0)], IRON)
    # The glass shows from above as well, since that is where the camera usually is.
    globe = [(0, 4.25), (0.3, 4.55), (0.16, 4.86)] if detail != FAR else [(0, 4.2), (0.36, 4.55), (0, 4.9)]
    sides = 6 if detail == NEAR else 4
    model.loft([ring(sides, radius, y, z=arm) for radius, y in globe], _LANTERN)
    if detail != FAR:
        model.loft([ring(sides, 0.18, 4.84, z=arm), ring(sides, 0, 5.02, z=arm)], IRON)
    return model.shape()


@dataclass(frozen=True)
class Body:
    half_length: float
    waist: float
    roof: float
    cabin: tuple[float, float]
    """Its back and front, at the waist."""
    top: tuple[float, float]
    """Likewise, at the roof."""
    load: float = 0.0
    """The height of a box behind the cabin."""


SALOON = Body(2.05, 0.86, 1.38, (-1.4, 0.9), (-0.9, 0.3))
HATCHBACK = Body(1.75, 0.9, 1.48, (-1.66, 0.8), (-1.3, 0.25))
VAN = Body(2.1, 1.05, 1.75, (0.3, 1.6), (0.3, 1.1), load=2.0)


def car(body: Body, detail: int) -> Shape:
    model, half, end = Modeller(), _HALF_WIDTH, body.half_length
    if detail == FAR:
        model.loft(
            [oblong(half, -end, end, 0.1), oblong(half - 0.1, 0.7 - end, end - 1, body.roof - 0.2)], PAINT, PAINT
        )
        return model.shape()
    shoulder = body.waist - 0.16
    waist = oblong(half - 0.06, 0.08 - end, end - 0.22, body.waist)
    upright = [oblong(half, -end, end, shoulder)] * (detail == NEAR)
    model.loft([oblong(half, -end, end, _SILL if detail == NEAR else 0.05), *upright, waist], PAINT, PAINT)
    model.loft([oblong(half - 0.08, *body.cabin, body.waist), oblong(half - 0.2, *body.top, body.roof)], GLASS, PAINT)
    if body.load:
        model.box(
            (2 * half, body.load - shoulder, end + 0.35), (0, shoulder, (0.35 - end) / 2), PostProcess((238, 236, 230))
        )
    if detail == NEAR:
        model.box((2 * half - 0.1, _SILL, 2 * end - 0.9), (0, 0.04, 0), _TYRE)  # the dark under it
        for way in (1, -1):
            for axle in (0.72 - end, end - 0.75):
                _wheel(model, way, axle)
            _pillar(model, way, body)
            inner, outer = sorted((way * 0.42, way * 0.76))
            model.panel(inner, outer, shoulder - 0.18, shoulder - 0.02, end + 0.01, _HEADLIGHT)
            model.panel(outer, inner, shoulder - 0.16, shoulder - 0.02, -end - 0.01, _TAIL_LIGHT)
            model.panel(-way * half, way * half, _SILL - 0.08, _SILL + 0.13, way * (end + 0.02), IRON)
    return model.shape()


def _pillar(model: Modeller, way: int, body: Body) -> None:
    """Between the side windows, or behind a van's."""
    z = body.top[0] + 0.07 if body.load else sum(body.top) / 2
    low, high = way * (_HALF_WIDTH - 0.07), way * (_HALF_WIDTH - 0.19)
    strip = [
        (low, body.waist, z + 0.07),
        (low, body.waist, z - 0.07),
        (high, body.roof, z - 0.07),
        (high, body.roof, z + 0.07),
    ]
    model.face(strip[::way], PAINT)


def _wheel(model: Modeller, way: int, axle: float) -> None:
    for sides, radius, out, finish in ((8, _WHEEL, 0.02, _TYRE), (6, _WHEEL / 2, 0.035, _HUB)):
        disc = [(way * (_HALF_WIDTH + out), _WHEEL - 0.02 + y, axle + z) for y, _, z in ring(sides, radius, 0)]
        model.face(disc[::-way], finish)
