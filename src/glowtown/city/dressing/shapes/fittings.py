"""What is fixed to buildings, modelled for cells and floors of 3 m. Shop fronts begin at the height of a door's top."""

from glowtown.city.dressing.shapes.modelling import FAR, IRON, NEAR, PAINT, Modeller, PostProcess, Shape, oblong, ring

_CREAM = PostProcess((250, 244, 230))
_STEEL, _DULL_STEEL = PostProcess((214, 218, 222)), PostProcess((150, 158, 168))
_STAVES = PostProcess((166, 118, 82))


def awning(detail: int) -> Shape:
    model, half, out, top, lip = Modeller(), 1.38, 1.15, 0.62, 0.14
    stripes = (7, 5, 1)[detail]
    for stripe in range(stripes):
        left, right = (half * (2 * edge / stripes - 1) for edge in (stripe, stripe + 1))
        finish = _CREAM if stripe % 2 else PAINT
        model.face([(left, lip, out), (right, lip, out), (right, top, 0), (left, top, 0)], finish)
        if detail == NEAR:
            model.panel(left, right, lip - 0.2, lip, out, finish)
    if detail != FAR:
        model.face([(-half, top, 0), (half, top, 0), (half, lip, out), (-half, lip, out)], PAINT)
        for x in (-half, half):
            model.face([(x, lip, 0), (x, lip, out), (x, top, 0)], PAINT, both_sides=True)
    return model.shape()


def sign(detail: int) -> Shape:
    """A board over the door, whose letters light up, and a small one that stands out from the wall."""
    model, letters = Modeller(), PostProcess((255, 232, 180), glow=56)
    board = PostProcess(PAINT.colour, painted=True, glow=32)
    model.box((2.5, 0.62, 0.2), (0, 0.03, 0.1), board)
    if detail != FAR:
        for left, width, tall in ((-0.95, 0.3, 0.4), (-0.57, 0.24, 0.26), (-0.25, 0.12, 0.38), (-0.05, 0.26, 0.26)):
            model.panel(left, left + width, 0.14, 0.14 + tall, 0.215, letters)
        model.panel(0.4, 0.95, 0.14, 0.4, 0.215, letters)
        disc = [(1.36, 0.33 + y, 0.62 + z) for y, _, z in ring(6, 0.34, 0)]
        model.face(disc, letters, both_sides=True)
        model.face([(1.36, 0.62, 0), (1.36, 0.62, 0.95), (1.36, 0.68, 0.95), (1.36, 0.68, 0)], IRON, both_sides=True)
    return model.shape()


def vent(detail: int) -> Shape:
    model, sides = Modeller(), 4 if detail == FAR else 6
    model.loft([ring(sides, 0.26, 0), ring(sides, 0.26, 0.8)], _DULL_STEEL)
    model.loft([ring(sides, 0.5, 0.72), ring(sides, 0, 1.05)], _STEEL)
    return model.shape()


def air_conditioner(detail: int) -> Shape:
    model = Modeller()
    model.box((1.7, 0.85, 1.05), (0, 0, 0), _STEEL)
    if detail != FAR:
        for way in (1, -1):
            model.face(ring(7, 0.35, 0.87, x=way * 0.41), IRON)
            model.panel(-way * 0.7, way * 0.7, 0.18, 0.66, way * 0.54, _DULL_STEEL)
    return model.shape()


def tank(detail: int) -> Shape:
    model, sides = Modeller(), (9, 6, 4)[detail]
    foot = 0 if detail == FAR else 0.9
    model.loft([ring(sides, 1.05, foot), ring(sides, 1, 2.8)], _STAVES)
    model.loft([ring(sides, 1.15, 2.75), ring(sides, 0, 3.4)], PostProcess((104, 112, 122)))
    if detail != FAR:
        model.face(ring(sides, 1.05, foot)[::-1], IRON)
        for x, _, z in ring(4, 0.85, 0, twist=0.5):
            model.loft([ring(3, 0.1, y, x, z) for y in (0, foot)], IRON)
    if detail == NEAR:
        model.loft([ring(sides, 1.06, y) for y in (1.75, 1.87)], IRON)
    return model.shape()


def stair_head(detail: int) -> Shape:
    model, render, felt = Modeller(), PostProcess((226, 218, 204)), PostProcess((132, 136, 146))
    model.box((2.2, 2.3, 2.6), (0, 0, 0), render, top=felt)
    if detail != FAR:
        model.box((2.45, 0.16, 2.85), (0, 2.25, 0), _CREAM, top=felt)
        model.panel(-0.45, 0.45, 0, 1.95, 1.32, PostProcess((70, 104, 124)))
    return model.shape()


def skylight(detail: int) -> Shape:
    model, kerb = Modeller(), 0.25 * (detail != FAR)
    if kerb:
        model.box((2.5, kerb, 1.7), (0, 0, 0), _CREAM)
    model.loft([oblong(1.13, -0.73, 0.73, kerb), oblong(0.8, 0, 0, 0.75)], PostProcess((122, 172, 204), glow=5))
    return model.shape()


def chimney(detail: int) -> Shape:
    model = Modeller()
    model.box((1, 1.9, 0.7), (0, 0, 0), PAINT)
    if detail != FAR:
        model.box((1.16, 0.16, 0.86), (0, 1.8, 0), PostProcess((206, 198, 186)))
        for x in (-0.25, 0.25):
            model.loft(
                [ring(4, radius, y, x) for radius, y in ((0.19, 1.96), (0.15, 2.35))], PostProcess((204, 116, 76)), IRON
            )
    return model.shape()
