"""Trees and bushes. Their leaves take each plant's own colour."""

from collections.abc import Sequence

from glowtown.city.dressing.shapes.modelling import FAR, MIDDLE, NEAR, PAINT, Modeller, PostProcess, Shape, ring

_BARK = PostProcess((112, 84, 62))
_Clump = tuple[float, float, float, float, float]
"""Its middle, its radius and its half height."""
# As (radius, height), from the underside up.
_ROUND = (0, -0.85), (0.76, -0.62), (1, 0.02), (0.7, 0.7), (0, 1)
_ANGULAR = (0, -0.85), (0.97, -0.42), (0.86, 0.52), (0, 1)
_DIAMOND = (1.2, -0.4), (0, 1.05)


def _clump(
    model: Modeller, clump: _Clump, profile: Sequence[tuple[float, float]], sides: int, finish: PostProcess
) -> None:
    x, y, z, radius, half = clump
    rings = [ring(sides, radius * r, y + half * up, x, z, twist=x + i / 2) for i, (r, up) in enumerate(profile)]
    model.loft(rings, finish)


def _broadleaf(detail: int, whole: _Clump, clumps: Sequence[_Clump], trunk: float) -> Shape:
    """From near, the crown is its `clumps`, and from further it is one `whole`."""
    model = Modeller()
    if detail == NEAR:
        _clump(model, clumps[0], _ROUND, 6, PAINT)
        for clump in clumps[1:]:
            _clump(model, clump, _ANGULAR, 5, PAINT)
    else:
        _clump(model, whole, _ANGULAR if detail == MIDDLE else _DIAMOND, 5, PAINT)
    if trunk and detail != FAR:
        sides = 5 if detail == NEAR else 3
        model.loft([ring(sides, trunk, 0), ring(sides, trunk * 0.55, whole[1])], _BARK)
    return model.shape(leafy=True, smooth=detail == FAR)


def oak(detail: int) -> Shape:
    clumps = (
        (0, 4.7, 0, 2.1, 1.9),
        (1.45, 3.6, 0.4, 1.4, 1.25),
        (-1.1, 3.8, 1.05, 1.35, 1.2),
        (-0.5, 3.5, -1.4, 1.4, 1.2),
    )
    return _broadleaf(detail, (0, 4.2, 0, 2.7, 2.2), clumps, 0.32)


def lime(detail: int) -> Shape:
    clumps = (0, 4.1, 0, 1.55, 1.8), (0.6, 3.2, 0.35, 1.0, 0.9), (-0.65, 3.4, -0.3, 0.98, 0.95)
    return _broadleaf(detail, (0, 3.9, 0, 1.6, 1.9), clumps, 0.19)


def poplar(detail: int) -> Shape:
    return _broadleaf(detail, (0, 4.4, 0, 1.12, 3.7), [(0, 4.4, 0, 1.2, 3.7)], 0.2)


def bush(detail: int) -> Shape:
    return _broadleaf(detail, (0, 0.45, 0, 1, 0.7), [(-0.2, 0.45, 0, 0.85, 0.75), (0.55, 0.3, 0.2, 0.58, 0.5)], 0)


def pine(detail: int) -> Shape:
    model = Modeller()
    tiers = (((2.1, 1.3, 4.6), (1.65, 3.1, 6.2), (1.1, 4.9, 7.8)), ((2.1, 1.3, 5.6), (1.4, 3.9, 7.8)), ((2, 1, 7.8),))
    sides = (7, 5, 4)[detail]
    for tier, (radius, foot, tip) in enumerate(tiers[detail]):
        skirt = ring(sides, radius, foot, twist=tier / 2)
        model.loft([skirt, ring(sides, 0, tip)], PAINT)
        if detail == NEAR or (detail, tier) == (MIDDLE, 0):
            model.face(skirt[::-1], PAINT)
    if detail != FAR:
        model.loft([ring(4 - detail, 0.26, 0), ring(4 - detail, 0.2, 1.3)], _BARK)
    return model.shape(leafy=True, smooth=detail == FAR)


def planter(detail: int) -> Shape:
    model = Modeller()
    if detail != FAR:
        model.box((1.2, 0.5, 1.2), (0, 0, 0), PostProcess((176, 116, 84)), top=PostProcess((84, 64, 50)))
    _clump(model, (0, 0.95, 0, 0.75, 0.65), _DIAMOND if detail == FAR else _ANGULAR, 5, PostProcess((98, 156, 70)))
    return model.shape()
