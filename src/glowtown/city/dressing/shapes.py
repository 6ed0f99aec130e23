"""The model of each Kind, at four levels of detail.

Leaves and paintwork take each thing's own colour. What is fixed to buildings is modelled for cells and floors of 3 m.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from glowtown.city.dressing.furniture import FURNITURE
from glowtown.city.dressing.modelling import FAR, MIDDLE, NEAR, PAINT, SPECK, Modeller, Shape, Surface, oblong, ring
from glowtown.city.dressing.placement import LAMP_ARM_METRES
from glowtown.city.dressing.signs import SIGN_MODELLERS
from glowtown.city.dressing.things import SIGNS, Kind
from glowtown.city.interior.stairs import HUT_METRES

GLASS = Surface((58, 84, 110))
IRON = Surface((56, 62, 70))
_BARK = Surface((112, 84, 62))
_Clump = tuple[float, float, float, float, float]
"""Its middle, its radius and its half height."""
# As (radius, height), from the underside up.
_ROUND = (0, -0.85), (0.76, -0.62), (1, 0.02), (0.7, 0.7), (0, 1)
_ANGULAR = (0, -0.85), (0.97, -0.42), (0.86, 0.52), (0, 1)
_DOME = (1.0, -0.6), (0.92, 0.48), (0, 1.02)
_CONE = (1.2, -0.6), (0, 1.1)

_LANTERN = Surface((255, 214, 150), glow=127)
_TYRE = Surface((36, 36, 40))
_HUB = Surface((196, 200, 206))
_HEADLIGHT = Surface((255, 248, 220))
_TAIL_LIGHT = Surface((190, 36, 32))
_HALF_WIDTH = 0.84
_SILL = 0.24
_WHEEL = 0.35

_CREAM = Surface((250, 244, 230))
_STEEL = Surface((214, 218, 222))
_DULL_STEEL = Surface((150, 158, 168))
_STAVES = Surface((166, 118, 82))


def _clump(
    model: Modeller, clump: _Clump, profile: Sequence[tuple[float, float]], sides: int, surface: Surface
) -> None:
    x, y, z, radius, half = clump
    rings = [ring(sides, radius * r, y + half * up, x, z, twist=x + i / 2) for i, (r, up) in enumerate(profile)]
    model.loft(rings, surface)


def _broadleaf(whole: _Clump, clumps: Sequence[_Clump], trunk: float, model: Modeller, detail: int) -> None:
    """From near, the crown is its `clumps`, and from further it is one `whole`."""
    if detail == NEAR:
        _clump(model, clumps[0], _ROUND, 6, PAINT)
        for clump in clumps[1:]:
            _clump(model, clump, _ANGULAR, 5, PAINT)
    else:
        _clump(model, whole, {MIDDLE: _ANGULAR, FAR: _DOME, SPECK: _CONE}[detail], 4 if detail == SPECK else 5, PAINT)
    if trunk:
        _trunk(model, trunk, whole[1], detail)


def _trunk(model: Modeller, radius: float, height: float, detail: int) -> None:
    """From afar it is a spike, whose point is hidden in the crown."""
    if detail == NEAR:
        model.loft([ring(5, radius, 0), ring(5, radius * 0.55, height)], _BARK)
    elif detail != SPECK:
        model.loft([ring(3, radius * 1.45, 0), ring(3, 0, height * 1.35)], _BARK)


_BOUGHS = (1.45, 3.6, 0.4, 1.4, 1.25), (-1.1, 3.8, 1.05, 1.35, 1.2), (-0.5, 3.5, -1.4, 1.4, 1.2)
_SPRAYS = (0.6, 3.2, 0.35, 1.0, 0.9), (-0.65, 3.4, -0.3, 0.98, 0.95)
oak = partial(_broadleaf, (0, 4.2, 0, 2.7, 2.2), [(0, 4.7, 0, 2.1, 1.9), *_BOUGHS], 0.32)
lime = partial(_broadleaf, (0, 3.9, 0, 1.6, 1.9), [(0, 4.1, 0, 1.55, 1.8), *_SPRAYS], 0.19)
poplar = partial(_broadleaf, (0, 4.4, 0, 1.12, 3.7), [(0, 4.4, 0, 1.2, 3.7)], 0.2)
bush = partial(_broadleaf, (0, 0.45, 0, 1, 0.7), [(-0.2, 0.45, 0, 0.85, 0.75), (0.55, 0.3, 0.2, 0.58, 0.5)], 0)


_TIERS = (
    (7, (2.1, 1.3, 4.6), (1.65, 3.1, 6.2), (1.1, 4.9, 7.8)),
    (5, (2.1, 1.3, 5.6), (1.4, 3.9, 7.8)),
    (4, (2.3, 1.3, 5.8), (1.5, 3.9, 7.8)),
    (4, (2, 0.8, 7.8)),
)
"""By detail: a pine's sides, and then the radius, the foot and the tip of each tier."""


def pine(model: Modeller, detail: int) -> None:
    sides, *tiers = _TIERS[detail]
    for tier, (radius, foot, tip) in enumerate(tiers):
        skirt = ring(sides, radius, foot, twist=tier / 2)
        model.loft([skirt, ring(sides, 0, tip)], PAINT)
        if detail == NEAR or (detail, tier) == (MIDDLE, 0):
            model.face(skirt[::-1], PAINT)
    _trunk(model, 0.26, 2.6, detail)


def planter(model: Modeller, detail: int) -> None:
    leaves = Surface((98, 156, 70))
    if detail == SPECK:
        _clump(model, (0, 0.55, 0, 0.7, 0.9), _CONE, 4, leaves)
        return
    model.box((1.2, 0.5, 1.2), (0, 0, 0), Surface((176, 116, 84)), top=Surface((84, 64, 50)))
    _clump(model, (0, 0.9, 0, 0.75, 0.68), _DOME if detail == FAR else _ANGULAR, 4 if detail == FAR else 5, leaves)


def lamp(model: Modeller, detail: int) -> None:
    arm = LAMP_ARM_METRES
    if detail >= FAR:
        # The post and the arm are stouter than they really are, or they would fall between the pixels.
        model.loft([ring(3, 0.14, 0), ring(3, 0.1, 4.8)], IRON)
        if detail == FAR:
            model.loft(
                [ring(3, 0, 4.96, z=arm + 0.2), [(0.12, 4.8, -0.05), (0, 4.5, -0.05), (-0.12, 4.8, -0.05)]], IRON
            )
        else:
            model.face([(0, 4.4, 0), (0, 4.95, arm + 0.2), (0, 4.8, 0)], IRON, both_sides=True)
        model.loft([ring(3, radius, y, z=arm) for radius, y in ((0, 4.25), (0.36, 4.62), (0, 4.95))], _LANTERN)
        return
    sides = 4 if detail == NEAR else 3
    model.loft([ring(sides, 0.11, 0), ring(sides, 0.06 if detail == NEAR else 0.08, 4.9)], IRON)
    model.face([(0, 4.5, 0), (0, 4.95, arm), (0, 5.02, arm), (0, 4.7, 0)], IRON, both_sides=True)
    model.face([(-0.04, 4.7, 0), (-0.04, 5.02, arm), (0.04, 5.02, arm), (0.04, 4.7, 0)], IRON, both_sides=True)
    # The glass shows from above as well, since that is where the camera usually is.
    sides = 6 if detail == NEAR else 4
    model.loft([ring(sides, radius, y, z=arm) for radius, y in ((0, 4.25), (0.3, 4.55), (0.16, 4.86))], _LANTERN)
    model.loft([ring(sides, 0.18, 4.84, z=arm), ring(sides, 0, 5.02, z=arm)], IRON)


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


def car(body: Body, model: Modeller, detail: int) -> None:
    half = _HALF_WIDTH
    end = body.half_length
    if detail == SPECK:
        roof = oblong(half - 0.05, 0.3 - end, end - 0.5, body.roof - 0.3)
        model.loft([oblong(half, -end, end, 0.1), roof], PAINT, PAINT)
        return
    shoulder = body.waist - 0.16
    waist = oblong(half - 0.06, 0.08 - end, end - 0.22, body.waist)
    upright = [oblong(half, -end, end, shoulder)] * (detail == NEAR)
    model.loft([oblong(half, -end, end, _SILL), *upright, waist], PAINT, PAINT)
    model.loft([oblong(half - 0.08, *body.cabin, body.waist), oblong(half - 0.2, *body.top, body.roof)], GLASS, PAINT)
    if body.load:
        size = 2 * half, body.load - shoulder, end + 0.35
        model.box(size, (0, shoulder, (0.35 - end) / 2), Surface((238, 236, 230)))
    # The dark under it, which from afar stands for its wheels too.
    inset = 0.45 if detail < FAR else 0.3
    model.loft([oblong(half - 0.05, inset - end, end - inset, y) for y in (0.04, _SILL)], _TYRE)
    for way in (1, -1) if detail < FAR else ():
        for axle in (0.72 - end, end - 0.75):
            _wheel(model, way, axle, detail)
        inner, outer = sorted((way * 0.42, way * 0.76))
        # With no upright part, its nose and its tail lean in.
        nose, tail = (end + 0.01, -end - 0.01) if detail == NEAR else (end - 0.08, 0.02 - end)
        model.panel(inner, outer, shoulder - 0.18, shoulder - 0.02, nose, _HEADLIGHT)
        model.panel(outer, inner, shoulder - 0.16, shoulder - 0.02, tail, _TAIL_LIGHT)
        if detail == NEAR:
            _pillar(model, way, body)
            model.panel(-way * half, way * half, _SILL - 0.08, _SILL + 0.13, way * (end + 0.02), IRON)


def _pillar(model: Modeller, way: int, body: Body) -> None:
    """Between the side windows, or behind a van's."""
    z = body.top[0] + 0.07 if body.load else sum(body.top) / 2
    low, high = way * (_HALF_WIDTH - 0.07), way * (_HALF_WIDTH - 0.19)
    foot = [(low, body.waist, z + 0.07), (low, body.waist, z - 0.07)]
    top = [(high, body.roof, z - 0.07), (high, body.roof, z + 0.07)]
    model.face((foot + top)[::way], PAINT)


def _wheel(model: Modeller, way: int, axle: float, detail: int) -> None:
    discs = [(8, _WHEEL, 0.02, _TYRE), (6, _WHEEL / 2, 0.035, _HUB)] if detail == NEAR else [(6, _WHEEL, 0.02, _TYRE)]
    for sides, radius, out, surface in discs:
        disc = [(way * (_HALF_WIDTH + out), _WHEEL - 0.02 + y, axle + z) for y, _, z in ring(sides, radius, 0)]
        model.face(disc[::-way], surface)


def awning(model: Modeller, detail: int) -> None:
    """Shop fronts begin at the height of a door's top."""
    half = 1.38
    out = 1.15
    top = 0.62
    lip = 0.14
    stripes = (7, 7, 3, 1)[detail]
    for stripe in range(stripes):
        left, right = (half * (2 * edge / stripes - 1) for edge in (stripe, stripe + 1))
        surface = _CREAM if stripe % 2 else PAINT
        model.face([(left, lip, out), (right, lip, out), (right, top, 0), (left, top, 0)], surface)
        if detail == NEAR:
            model.panel(left, right, lip - 0.2, lip, out, surface)
    if detail == MIDDLE:
        model.panel(-half, half, lip - 0.2, lip, out, PAINT)
    if detail != SPECK:
        model.face([(-half, top, 0), (half, top, 0), (half, lip, out), (-half, lip, out)], PAINT)
    for x in (-half, half) if detail < FAR else ():
        model.face([(x, lip, 0), (x, lip, out), (x, top, 0)], PAINT, both_sides=True)


def vent(model: Modeller, detail: int) -> None:
    sides = 4 if detail == FAR else 6
    model.loft([ring(sides, 0.26, 0), ring(sides, 0.26, 0.8)], _DULL_STEEL)
    model.loft([ring(sides, 0.5, 0.72), ring(sides, 0, 1.05)], _STEEL)


def air_conditioner(model: Modeller, detail: int) -> None:
    model.box((1.7, 0.85, 1.05), (0, 0, 0), _STEEL)
    if detail != FAR:
        for way in (1, -1):
            model.face(ring(7, 0.35, 0.87, x=way * 0.41), IRON)
            model.panel(-way * 0.7, way * 0.7, 0.18, 0.66, way * 0.54, _DULL_STEEL)


def tank(model: Modeller, detail: int) -> None:
    sides = (9, 6, 5)[detail]
    foot = 0 if detail == FAR else 0.9
    model.loft([ring(sides, 1.05, foot), ring(sides, 1, 2.8)], _STAVES)
    model.loft([ring(sides, 1.15, 2.75), ring(sides, 0, 3.4)], Surface((104, 112, 122)))
    if detail != FAR:
        model.face(ring(sides, 1.05, foot)[::-1], IRON)
        for x, _, z in ring(4, 0.85, 0, twist=0.5):
            model.loft([ring(3, 0.1, y, x, z) for y in (0, foot)], IRON)
    if detail == NEAR:
        model.loft([ring(sides, 1.06, y) for y in (1.75, 1.87)], IRON)


def stair_head(model: Modeller, detail: int) -> None:
    """It covers a stairwell 3 m square, and is open toward +Z."""
    felt = Surface((132, 136, 146))
    wall = Surface((226, 218, 204))
    if detail == FAR:
        model.box((3, HUT_METRES, 3), (0, 0, 0), wall, top=felt)
        return
    for x in (-1.45, 1.45):
        model.box((0.1, HUT_METRES, 3), (x, 0, 0), wall)
    model.box((2.8, HUT_METRES, 0.1), (0, 0, -1.45), wall)
    model.box((3.2, 0.14, 3.2), (0, HUT_METRES - 0.1, 0), _CREAM, top=felt)
    model.face(oblong(1.6, -1.6, 1.6, HUT_METRES - 0.1)[::-1], _CREAM)


def stump(model: Modeller, detail: int) -> None:
    sides = 6 if detail == NEAR else 3
    jagged = [(x, y + 0.14 * (step % 2), z) for step, (x, y, z) in enumerate(ring(sides, 0.27, 0.28))]
    model.loft([ring(sides, 0.36, 0), jagged], Surface((66, 52, 44)), top=Surface((186, 150, 104)))


def wreck(model: Modeller, detail: int) -> None:
    """A scorched heap a metre square, which is scaled to what it was."""
    char = Surface((48, 46, 48))
    if detail == FAR:
        model.box((0.8, 0.26, 0.8), (0, 0, 0), char)
        return
    model.loft([ring(7, 0.56, 0.01), ring(7, 0.36, 0.14, twist=0.4)], char, top=char)
    for x, z, wide, lean in ((-0.2, -0.24, 0.2, 0.3), (0.2, 0.02, 0.17, -0.26), (-0.1, 0.3, 0.22, 0.2))[: 3 - detail]:
        top = [(i, 0.27 + (i - x) * lean * 2, k) for i, _, k in oblong(wide * 0.8, z - 0.1, z + 0.12, 0, x)]
        model.loft([oblong(wide, z - 0.15, z + 0.15, 0.02, x), top], PAINT, PAINT)


def skylight(model: Modeller, detail: int) -> None:
    kerb = 0.25 * (detail != FAR)
    if kerb:
        model.box((2.5, kerb, 1.7), (0, 0, 0), _CREAM)
    model.loft([oblong(1.13, -0.73, 0.73, kerb), oblong(0.8, 0, 0, 0.75)], Surface((122, 172, 204), glow=5))


def chimney(model: Modeller, detail: int) -> None:
    model.box((1, 1.9, 0.7), (0, 0, 0), PAINT)
    if detail != FAR:
        model.box((1.16, 0.16, 0.86), (0, 1.8, 0), Surface((206, 198, 186)))
        for x in (-0.25, 0.25):
            model.loft([ring(4, 0.19, 1.96, x), ring(4, 0.15, 2.35, x)], Surface((204, 116, 76)), IRON)


_MODELLERS: dict[Kind, Callable[[Modeller, int], None]] = {
    Kind.OAK: oak,
    Kind.LIME: lime,
    Kind.POPLAR: poplar,
    Kind.PINE: pine,
    Kind.BUSH: bush,
    Kind.LAMP: lamp,
    Kind.SALOON: partial(car, Body(2.05, 0.86, 1.38, (-1.4, 0.9), (-0.9, 0.3))),
    Kind.HATCHBACK: partial(car, Body(1.75, 0.9, 1.48, (-1.66, 0.8), (-1.3, 0.25))),
    Kind.VAN: partial(car, Body(2.1, 1.05, 1.75, (0.3, 1.6), (0.3, 1.1), load=2.0)),
    Kind.AWNING: awning,
    **SIGN_MODELLERS,
    Kind.VENT: vent,
    Kind.AIR_CONDITIONER: air_conditioner,
    Kind.TANK: tank,
    Kind.STAIR_HEAD: stair_head,
    Kind.SKYLIGHT: skylight,
    Kind.PLANTER: planter,
    Kind.CHIMNEY: chimney,
    Kind.STUMP: stump,
    Kind.WRECK: wreck,
    **FURNITURE,
}


_WITH_SPECKS = {*(kind for kind in Kind if kind <= Kind.AWNING), Kind.PLANTER}


def stand_in(kind: Kind, detail: int) -> tuple[Kind, int]:
    """Whose shape is used. Each shape costs a draw, so those that would look alike are one."""
    detail = min(detail, SPECK if kind in _WITH_SPECKS else MIDDLE if kind in FURNITURE else FAR)
    if kind in SIGNS and detail == FAR:
        return SIGNS[0], detail
    if kind == Kind.SALOON and detail == SPECK:
        return Kind.HATCHBACK, detail
    return kind, detail


def shape_of(kind: Kind, detail: int) -> Shape:
    kind, detail = stand_in(kind, detail)
    model = Modeller()
    _MODELLERS[kind](model, detail)
    is_plant = kind <= Kind.BUSH
    return model.shape(leafy=is_plant, smooth=is_plant and detail >= FAR)
