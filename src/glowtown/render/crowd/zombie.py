"""The built-in figure of a horde, at four levels of detail. crowd.glsl poses it, dresses it and gives it its build."""

import math
from enum import IntEnum

from glowtown.render.crowd.builder import Builder, Figure, Limb

Paint = IntEnum("Paint", "SKIN SHIRT TROUSERS HAIR SLEEVE SHIN EYE TOOTH HOLLOW SHOE", start=0)

_TRUNK = (Limb.TRUNK, 0, 0)
_HEAD = (Limb.HEAD, 0, 0)
_JAW = (Limb.HEAD, 1, 0)
_HIPS = (Limb.LEG, 0, 0)
_GROUND = Limb.GROUND, 0, 0


def detailed() -> Figure:
    """With a face, fingers and rags."""
    made = Builder()
    made.tube(_HIPS, Paint.TROUSERS, 8, (0.8, 0.19, 0.11, 0), (0.98, 0.18, 0.115, 0), caps="top")
    made.tube(_TRUNK, Paint.SKIN, 8, (0.9, 0.16, 0.1, 0), (1.16, 0.165, 0.1, 0), shade=0.8)
    shirt = (1.02, 0.195, 0.13, 0), (1.2, 0.195, 0.135, 0), (1.42, 0.235, 0.15, -0.015), (1.52, 0.13, 0.09, -0.02)
    made.tube(_TRUNK, Paint.SHIRT, 8, *shirt, caps="top", torn=0.085)
    made.decal(_TRUNK, Paint.SKIN, 0.139, [(-0.08, 1.42), (0.07, 1.42), (0.015, 1.27)], 0.85)
    made.decal(_TRUNK, Paint.SKIN, 0.139, [(-0.13, 1.26), (-0.05, 1.21), (-0.07, 1.14), (-0.12, 1.18)], 0.75)
    made.patch(_TRUNK, Paint.SKIN, [(0.1, 1.39, -0.168), (0.05, 1.21, -0.145), (-0.03, 1.33, -0.16)], 0.8)
    made.tube(_HEAD, Paint.SKIN, 4, (1.45, 0.05, 0.05, 0.01), (1.64, 0.05, 0.05, 0.02), shade=0.7)
    _face(made)
    for side in (-1, 1):
        arm, forearm, thigh, shin = ((limb, far, side) for limb in (Limb.ARM, Limb.LEG) for far in (0, 1))
        sleeve = (1.22, 0.068, 0.072, 0), (1.43, 0.07, 0.078, 0), (1.49, 0.04, 0.05, 0)
        made.tube(arm, Paint.SLEEVE, 4, *sleeve, caps="top", torn=0.06 * side)
        made.tube(arm, Paint.SKIN, 4, (1.09, 0.043, 0.045, 0), (1.32, 0.05, 0.052, 0), caps="bottom", shade=0.9)
        wrist = (0.78, 0.06, 0.022, -0.012), (0.87, 0.032, 0.028, 0), (1.14, 0.046, 0.048, 0)
        made.tube(forearm, Paint.SKIN, 4, *wrist, caps="bottom")
        for x in (-0.043, 0, 0.043):
            knuckle = [(x - 0.018, 0.785, 0.01), (x + 0.018, 0.785, 0.01)]
            tip = (x * 1.5, 0.67, -0.075)
            for one, other in zip(base := [*knuckle, (x, 0.785, -0.034)], base[1:] + base[:1], strict=True):
                made.patch(forearm, Paint.SKIN, [other, one, tip], (0.95, 0.95, 0.6))
        made.tube(thigh, Paint.TROUSERS, 4, (0.45, 0.07, 0.075, 0), (0.9, 0.085, 0.1, 0), caps="bottom")
        made.tube(shin, Paint.SHIN, 4, (0.24, 0.07, 0.072, 0), (0.51, 0.066, 0.072, 0), torn=0.07 * side, shade=0.9)
        made.tube(shin, Paint.SKIN, 4, (0.07, 0.038, 0.04, 0), (0.36, 0.05, 0.052, 0), shade=0.8)
        foot = (0, 0.065, 0.135, 0.055), (0.055, 0.065, 0.13, 0.05), (0.12, 0.05, 0.06, 0)
        made.tube(shin, Paint.SHOE if side > 0 else Paint.SHIN, 4, *foot, caps="top bottom", shade=0.8)
    return _grounded(made)


def _face(made: Builder) -> None:
    skull = (1.6, 0.11, 0.115, 0.06), (1.68, 0.135, 0.14, 0.035), (1.79, 0.14, 0.145, 0.03)
    made.tube(_HEAD, Paint.SKIN, 8, *skull, caps="bottom")
    hair = (1.775, 0.147, 0.15, 0.022), (1.83, 0.132, 0.135, 0.025), (1.865, 0.075, 0.08, 0.02)
    made.tube(_HEAD, Paint.HAIR, 8, *hair, caps="top", torn=0.018)
    made.tube(_HEAD, Paint.HAIR, 4, (1.67, 0.1, 0.04, -0.07), (1.8, 0.125, 0.055, -0.075), torn=0.04)
    made.tube(_HEAD, Paint.HOLLOW, 4, (1.54, 0.06, 0.05, 0.07), (1.61, 0.075, 0.06, 0.09))
    made.tube(_JAW, Paint.SKIN, 4, (1.525, 0.06, 0.07, 0.1), (1.575, 0.088, 0.09, 0.085), caps="bottom", shade=0.9)
    tongue = [(0.088, 1.575, 0.175), (0.088, 1.575, 0), (-0.088, 1.575, 0), (-0.088, 1.575, 0.175)]
    made.patch(_JAW, Paint.HOLLOW, tongue)
    made.decal(_HEAD, Paint.HOLLOW, 0.178, [(-0.018, 1.645), (0.018, 1.645), (0, 1.682)])
    for side, wide in ((-1, 0.019), (1, 0.014)):
        socket = [(0.014, 1.728), (0.024, 1.682), (0.07, 1.668), (0.1, 1.7), (0.098, 1.762)]
        made.decal(_HEAD, Paint.HOLLOW, 0.178, [(x * side, y) for x, y in socket])
        eye = [(0.06 * side + wide * x, 1.708 + wide * y) for x, y in ((1.2, 0), (0, 1), (-1.2, 0), (0, -1))]
        made.decal(_HEAD, Paint.EYE, 0.183, eye)
    for bone, x, root, tip in ((_HEAD, -0.045, 1.605, 1.572), (_HEAD, 0.005, 1.605, 1.58), (_JAW, 0.05, 1.573, 1.603)):
        made.decal(bone, Paint.TOOTH, 0.177, [(x - 0.016, root), (x + 0.016, root), (x + 0.01, tip), (x - 0.01, tip)])


def blocky() -> Figure:
    made = Builder()
    made.tube(_TRUNK, Paint.SHIRT, 4, (0.9, 0.17, 0.11, 0), (1.49, 0.22, 0.135, -0.01), caps="top", torn=0.05)
    made.tube(_HEAD, Paint.SKIN, 4, (1.53, 0.1, 0.11, 0.06), (1.83, 0.135, 0.135, 0.035))
    scalp = [(0.135, 1.83, 0.17), (0.135, 1.83, -0.1), (-0.135, 1.83, -0.1), (-0.135, 1.83, 0.17)]
    made.patch(_HEAD, Paint.HAIR, scalp)
    made.decal(_HEAD, Paint.HOLLOW, 0.175, [(-0.07, 1.55), (0.07, 1.55), (0, 1.63)])
    for side in (-1, 1):
        arm, forearm, thigh, shin = ((limb, far, side) for limb in (Limb.ARM, Limb.LEG) for far in (0, 1))
        made.decal(_HEAD, Paint.HOLLOW, 0.175, [(0.005 * side, 1.72), (0.1 * side, 1.65), (0.115 * side, 1.78)])
        made.decal(_HEAD, Paint.EYE, 0.185, [(0.04 * side, 1.715), (0.088 * side, 1.685), (0.088 * side, 1.74)])
        made.tube(arm, Paint.SLEEVE, 3, (1.1, 0.055, 0.055, 0), (1.47, 0.07, 0.07, 0))
        made.tube(forearm, Paint.SKIN, 3, (0.73, 0.045, 0.03, -0.02), (1.14, 0.05, 0.05, 0))
        made.tube(thigh, Paint.TROUSERS, 3, (0.45, 0.075, 0.075, 0), (0.98, 0.095, 0.1, 0))
        made.tube(shin, Paint.SHIN, 3, (0, 0.06, 0.08, 0.02), (0.5, 0.07, 0.07, 0), shade=0.85)
    return _grounded(made)


def cards() -> Figure:
    """A card for each limb."""
    made = Builder()
    skin = Paint.SKIN
    shirt = Paint.SHIRT
    legs = Paint.TROUSERS
    waist = (shirt, 0.88, -0.16, 0, 0.72), (shirt, 0.88, 0.16, 0, 0.72)
    made.card(_TRUNK, *waist, (shirt, 1.46, 0.22, 0.05, 1.05), (shirt, 1.46, -0.22, 0.05, 1.05))
    chin = (skin, 1.68, -0.1, -0.16, 0.8), (skin, 1.68, 0.1, -0.16, 0.8)
    made.card(_HEAD, *chin, (skin, 1.68, 0.15, 0.15, 1.1), (Paint.HAIR, 1.68, -0.15, 0.15, 1))
    for side in (-1, 1):
        shoulder = (Paint.SLEEVE, 1.44, 0.1, 0, 1), (skin, 1.44, -0.1, 0, 0.9)
        made.card((Limb.ARM, 0, side), *shoulder, (skin, 0.55, 0, 0, 1.15))
        made.card((Limb.LEG, 0, side), (legs, 0.98, 0.13, 0, 1), (legs, 0.98, -0.13, 0, 1), (legs, -0.12, 0, 0, 0.7))
    made.patch(_GROUND, Paint.HOLLOW, [(-0.36, 0, -0.25), (0, 0, 0.95), (0.36, 0, -0.25)], (0.36, 0.2, 0.36))
    return made.figure()


def speck() -> Figure:
    made = Builder()
    skin = Paint.SKIN
    made.card(_TRUNK, (skin, 1.3, 0.33, 0, 0.9), (Paint.SHIRT, 1.35, -0.3, 0.08, 1), (Paint.TROUSERS, 0, 0, 0, 0.6))
    made.card(_HEAD, (skin, 1.6, 0.22, 0.12, 1.05), (skin, 1.6, -0.18, 0.22, 0.95), (skin, 1.6, -0.04, -0.26, 0.9))
    return made.figure()


def _grounded(made: Builder) -> Figure:
    """On the ground, shade is opacity."""
    rim = [(0.55 * math.sin(at * math.tau / 6), 0, 0.15 + 0.7 * math.cos(at * math.tau / 6)) for at in range(7)]
    made.patch(_GROUND, Paint.HOLLOW, [(0, 0, 0.05), *rim], [0.5] + [0] * len(rim))
    return made.figure()
