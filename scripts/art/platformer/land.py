"""What is stood on, and what grows on it. A platform's top is at its origin."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from glowtown.city.dressing.modelling import Surface, ring
from glowtown.mesh.model import Model
from scripts.art.workshop import paint

from .kit import BARK, CREAM, GOLD, PALE_WOOD, PINK, RED, TEAL, WHITE, WOOD, Clay, Joints, Move, jointed, still

_GRASS, _LAWN, _TURF, _SHADE = paint("62b650"), paint("72c158"), paint("429e50"), paint("52a54e")
_EARTH = paint("e0a06a"), paint("c67f62"), paint("9f6676"), paint("7c5a8c")
_CLOUD = paint("fbe6f4", 42)


def _island(radius: float, sides: int, depth: float) -> Model:
    """The rim of the turf is its widest part, so its convex body is no wider than it looks."""
    clay, random = Clay(), np.random.default_rng(sides)
    edge, lawn = ring(sides, radius - 0.12, 0), ring(sides, radius - 0.2 - radius / 9, 0)
    rim, hem = ring(sides, radius, -0.12), ring(sides, radius, -0.3)
    clay.loft([edge, lawn], _GRASS, _LAWN)
    clay.loft([hem, rim, edge], _TURF)
    for this, drip in enumerate(ring(sides, radius * math.cos(math.pi / sides) - 0.03, -0.62, twist=0.5)):
        clay.face([hem[this], drip, hem[(this + 1) % sides]], _TURF)
    above = ring(sides, radius - 0.1, -0.2)
    for layer, (width, down) in enumerate(((0.88, 0.3), (0.68, 0.56), (0.38, 0.82), (0, 1))):
        rough = random.uniform(-1, 1, (sides, 3)) * (0.05 * radius, 0.06 * depth, 0.05 * radius) * bool(width)
        corners = np.array(ring(sides, radius * width, -0.3 - depth * down)) + rough
        below = [tuple(corner) for corner in corners.tolist()]
        clay.loft([below, above], _EARTH[layer])
        above = below
    return still(clay)


def _bridge() -> Model:
    clay = Clay()
    for plank in range(10):
        clay.block((1.8, 0.16, 0.74), (0, -0.16, plank * 0.8 - 3.6), PALE_WOOD if plank % 2 else WOOD)
    for x in (-0.6, 0.6):
        clay.bar((x, -0.27, -4), (x, -0.27, 4), 0.13, BARK, 6)
    return still(clay)


def _raft() -> Model:
    """A round deck that a propeller holds up."""
    deck, blades = Clay(), Clay()
    edge, boards, hub = (ring(12, radius, 0, twist=0.5) for radius in (1.8, 1.5, 0.4))
    deck.striped([boards, hub], (PALE_WOOD, paint("f2c688")))
    deck.face(hub, TEAL)
    deck.striped([ring(12, 1.8, -0.32, twist=0.5), edge, boards], (TEAL, WHITE))
    deck.turned([(0.1, -1.3), (0.14, -0.95), (1.1, -0.7), (1.7, -0.32)], WOOD, sides=12)
    blades.ball((0, 0, 0), 0.2, GOLD, 6)
    for x in (-0.75, 0.75):
        blades.ball((x, 0, 0), (0.7, 0.05, 0.22), RED, 6)
    joints: Joints = {"deck": ("", (0, 0, 0)), "blades": ("deck", (0, -1.3, 0))}
    whirl = 0.5, lambda turn: {"blades": Move(yaw=math.degrees(turn))}
    return jointed(joints, {"deck": deck, "blades": blades}, {"Fly": whirl})


def _arms() -> Model:
    """The middle of a roundabout, which reaches out to its four rafts."""
    clay = Clay()
    clay.turned([(0.05, -1.9), (0.6, -1.1), (0.6, -0.2), (0.3, 0)], TEAL)
    clay.ball((0, 0.2, 0), 0.32, GOLD)
    for x, z in ((4.4, 0), (0, 4.4)):
        clay.bar((-x, -0.5, -z), (x, -0.5, z), 0.1, CREAM, 6)
    return still(clay)


def _biscuit() -> Model:
    clay = Clay()
    crust = paint("d9954a")
    rings = [ring(14, radius, y) for radius, y in ((1.35, -0.45), (1.6, -0.32), (1.6, -0.1), (1.48, 0))]
    clay.solid(rings, crust, paint("efb968"))
    for chip in range(9):
        away, angle = 0.42 * math.sqrt(chip + 0.3), chip * 2.4
        clay.spike(*[(away * math.cos(angle), y, away * math.sin(angle)) for y in (0, 0.06)], 0.17, paint("63392c"), 5)
    return still(clay)


def _mushroom() -> Model:
    stalk, cap = Clay(), Clay()
    stalk.turned([(0.5, 0), (0.36, 0.6)], CREAM)
    cap.turned([(0.8, 0.36), (1.1, 0.46), (1.02, 0.68), (0.68, 0.88), (0.25, 0.95)], RED, sides=12)
    cap.ball((0, 0.94, 0), (0.24, 0.04, 0.24), WHITE, 6)
    for spot in ring(6, 0.76, 0.8):
        cap.ball(spot, (0.19, 0.1, 0.19), WHITE, 6)
    joints: Joints = {"stalk": ("", (0, 0, 0)), "cap": ("stalk", (0, 0, 0))}
    bounce = 0.5, lambda turn: {"cap": Move(lift=-0.34 * math.cos(2 * turn) * (1 - turn / math.tau))}
    return jointed(joints, {"stalk": stalk, "cap": cap}, {"Bounce": bounce})


def _tree(leaves: Sequence[Surface]) -> Model:
    """It brings its own patch of shade, since `low` draws none."""
    clay = Clay()
    clay.face(ring(10, 0.95, 0.02), _SHADE)
    clay.turned([(0.36, 0), (0.22, 0.4), (0.17, 2.2)], BARK, sides=6)
    clay.ball((0, 2.9, 0), (1.3, 1.15, 1.3), leaves[0], 10)
    for x, y, z, radius in ((0.95, 2.25, 0.3, 0.8), (-0.9, 2.35, 0.35, 0.85), (0, 2.3, -0.9, 0.8)):
        clay.ball((x, y, z), radius, leaves[1])
    return still(clay)


def _flowers() -> Model:
    clay = Clay()
    clay.ball((0, 0.12, 0), (0.55, 0.42, 0.5), _TURF)
    clay.ball((0.5, 0.08, 0.15), (0.36, 0.28, 0.34), _SHADE, 6)
    for x, z, height, petals in ((-0.75, 0.3, 0.42, WHITE), (-0.2, 0.7, 0.3, PINK), (0.95, 0.45, 0.36, WHITE)):
        clay.spike((x, 0, z), (x, height, z), 0.04, _TURF, 3)
        clay.ball((x, height + 0.02, z), 0.07, GOLD, 4)
        for tip in ring(5, 0.13, height, x, z):
            clay.face(ring(5, 0.085, height, tip[0], tip[2]), petals)
    return still(clay)


def _cloud() -> Model:
    clay = Clay()
    for x, z, radius in (
        (0, 0, 2.1),
        (-2.3, 0.3, 1.5),
        (2.3, 0.2, 1.6),
        (3.9, 0, 0.95),
        (-3.7, 0, 0.9),
        (0.9, 1.6, 1.2),
    ):
        clay.ball((x, radius * 0.45, z), (radius, radius * 0.8, radius), _CLOUD, 10)
    return still(clay)


MODELS = {
    "island": partial(_island, 5, 16, 5.5),
    "islet": partial(_island, 1.9, 10, 2.3),
    "bridge": _bridge,
    "raft": _raft,
    "arms": _arms,
    "biscuit": _biscuit,
    "mushroom": _mushroom,
    "tree": partial(_tree, (paint("3fb873"), paint("2ba272"))),
    "blossom": partial(_tree, (paint("ffb3cd"), paint("ff8fb8"))),
    "flowers": _flowers,
    "cloud": _cloud,
}
