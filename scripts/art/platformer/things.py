"""What the hero collects, avoids and makes for."""

import math
from dataclasses import replace

from glowtown.city.dressing.modelling import ring
from glowtown.mesh.model import Model
from scripts.art.workshop import paint

from .kit import BARK, CREAM, GOLD, INK, PALE_WOOD, RED, TEAL, WHITE, WOOD, Clay, Joints, Move, jointed, still


def _spinning(clay: Clay, seconds: float, tilt: float = 0) -> Model:
    spin = seconds, lambda turn: {"all": Move(0, tilt, math.degrees(turn), 0.08 * math.sin(turn))}
    return jointed({"all": ("", (0, 0, 0))}, {"all": clay}, {"Spin": spin})


def _coin() -> Model:
    clay, rim, face = Clay(), paint("ffae1a", 22), paint("ffdc3c", 30)
    outer, inner = ring(10, 0.38, 0), ring(10, 0.28, 0)
    for side in (1, -1):
        rings = [
            [(x * side, -z, depth * side) for x, _, z in each]
            for each, depth in ((outer, 0.0), (outer, 0.05), (inner, 0.1), (inner, 0.05))
        ]
        clay.loft(rings, rim, face)
        clay.face([(x * side, y, 0.06 * side) for x, y in ((0, -0.18), (0.1, 0), (0, 0.18), (-0.1, 0))], rim)
    return _spinning(clay, 1.8)


def _carrot() -> Model:
    clay = Clay()
    clay.turned([(0.02, -0.65), (0.2, -0.15), (0.3, 0.25), (0.18, 0.4)], paint("ff7f24", 20))
    for x, _, z in ring(3, 0.13, 0):
        clay.ball((x, 0.6, z), (0.1, 0.3, 0.1), paint("3fcf5a", 20), 6)
    return _spinning(clay, 2.4, tilt=22)


def _burr() -> Model:
    clay = Clay()
    clay.ball((0, 0, 0), 0.42, paint("6b34a8"))
    tips = [(0, 0.72, 0), (0, -0.72, 0), *ring(7, 0.72, 0), *ring(5, 0.5, 0.52, twist=0.5), *ring(5, 0.5, -0.52)]
    for x, y, z in tips:
        clay.spike((x / 2, y / 2, z / 2), (x, y, z), 0.13, paint("ff6fd0"))
    return still(clay)


def _bee() -> Model:
    joints: Joints = {"body": ("", (0, 0, 0)), "left": ("body", (0.1, 0.4, 0)), "right": ("body", (-0.1, 0.4, 0))}
    pieces = {joint: Clay() for joint in joints}
    body = pieces["body"]
    profile = (0, -0.6), (0.26, -0.52), (0.41, -0.3), (0.46, -0.08), (0.45, 0.14), (0.36, 0.4), (0.2, 0.54), (0, 0.58)
    rings = [[(x, -z, y) for x, y, z in ring(10, radius, along)] for radius, along in profile]
    for band, surface in enumerate((GOLD, INK, GOLD, INK, GOLD, GOLD, GOLD)):
        body.loft(rings[band : band + 2], surface)
    body.spike((0, 0, -0.55), (0, 0, -0.92), 0.1, INK)
    for wing, x in (("left", 1), ("right", -1)):
        body.ball((0.17 * x, 0.1, 0.48), (0.07, 0.09, 0.06), INK, 6)
        body.bar((0.07 * x, 0.19, 0.53), (0.26 * x, 0.28, 0.42), 0.03, INK)
        pieces[wing].ball((0.36 * x, 0, -0.05), (0.38, 0.03, 0.22), paint("e6f6ff", 25), 6)

    def buzz(turn: float) -> dict[str, Move]:
        beat = 35 + 28 * math.sin(3 * turn)
        return {"body": Move(lift=0.05 * math.sin(turn)), "left": Move(roll=beat), "right": Move(roll=-beat)}

    return jointed(joints, pieces, {"Buzz": (0.5, buzz)})


def _spinner() -> Model:
    """A post and two arms. The burrs at their ends are entities of their own."""
    clay = Clay()
    clay.turned([(0.55, 0), (0.4, 0.25), (0.4, 0.8), (0.5, 0.85), (0.05, 1.25)], paint("8f5fd0"))
    clay.bar((-3.9, 0.55, 0), (3.9, 0.55, 0), 0.09, BARK, 6)
    return still(clay)


def _flagpole() -> Model:
    clay = Clay()
    clay.turned([(0.5, 0), (0.42, 0.2)], paint("b9b0d4"))
    clay.turned([(0.07, 0.2), (0.06, 3.2)], CREAM, sides=6)
    clay.ball((0, 3.3, 0), 0.16, GOLD, 6)
    return still(clay)


def _pennant() -> Model:
    """It is white, to be tinted."""
    hoist, fly = Clay(), Clay()
    hoist.face([(0, -0.45, 0), (0.7, -0.25, 0), (0.7, 0.25, 0), (0, 0.45, 0)], WHITE, both_sides=True)
    fly.face([(0, -0.25, 0), (0.8, 0, 0), (0, 0.25, 0)], WHITE, both_sides=True)
    joints: Joints = {"hoist": ("", (0, 0, 0)), "fly": ("hoist", (0.7, 0, 0))}
    wave = 1.2, lambda turn: {"hoist": Move(yaw=14 * math.sin(turn)), "fly": Move(yaw=-30 * math.cos(turn))}
    return jointed(joints, {"hoist": hoist, "fly": fly}, {"Wave": wave})


def _balloon() -> Model:
    basket, bag = Clay(), Clay()
    wicker = [ring(12, radius, y) for radius, y in ((1.05, 0), (1.25, 0.55))]
    basket.striped(wicker, (WOOD, PALE_WOOD))
    basket.face(wicker[0][::-1], WOOD)
    lip = (1.25, 0.55), (1.33, 0.62), (1.25, 0.72), (1.12, 0.66), (1.0, 0.1)
    basket.loft([ring(12, radius, y) for radius, y in lip], BARK, PALE_WOOD)
    for low, high in zip(ring(4, 1.22, 0.65, twist=0.5), ring(4, 0.85, 3.1, twist=0.5), strict=True):
        basket.bar(low, high, 0.04, CREAM)
    silks = [replace(surface, glow=32) for surface in (RED, CREAM, GOLD, CREAM)]  # or it is drab from below
    profile = (0.95, 0.35), (1.9, 1.4), (2.75, 2.6), (3.05, 3.7), (2.8, 4.8), (2.0, 5.7), (0.9, 6.15)
    bag.striped([ring(16, radius, y) for radius, y in profile], silks)
    bag.turned([(0.85, 0), (0.98, 0.36)], TEAL, sides=16)
    bag.turned([(0.92, 6.14), (0.05, 6.3)], TEAL, sides=16)
    joints: Joints = {"basket": ("", (0, 0, 0)), "bag": ("basket", (0, 3, 0))}
    sway = 5.0, lambda turn: {"bag": Move(1.5 * math.cos(turn), 2.5 * math.sin(turn))}
    return jointed(joints, {"basket": basket, "bag": bag}, {"Sway": sway})


MODELS = {
    "coin": _coin,
    "carrot": _carrot,
    "burr": _burr,
    "bee": _bee,
    "spinner": _spinner,
    "flagpole": _flagpole,
    "pennant": _pennant,
    "balloon": _balloon,
}
