"""The hero: a rabbit in dungarees, whose ears show every move. Its scarf is apart, so each player can have a colour."""

import math

from glowtown.mesh.model import Model
from scripts.art.workshop import paint

from .kit import BLUE, GOLD, INK, PINK, WHITE, Clay, Clip, Joints, Move, jointed

_FUR = paint("fff6ea", 14)  # a little glow keeps it from going grey in the shade
# The rabbit's left is +X.
_JOINTS: Joints = {
    "body": ("", (0, 0.55, 0)),
    "head": ("body", (0, 0.24, 0)),
    "left_ear": ("head", (0.14, 0.52, -0.03)),
    "right_ear": ("head", (-0.14, 0.52, -0.03)),
    "left_arm": ("body", (0.24, 0.15, 0)),
    "right_arm": ("body", (-0.24, 0.15, 0)),
    "left_leg": ("body", (0.14, -0.22, 0)),
    "right_leg": ("body", (-0.14, -0.22, 0)),
}

Pose = dict[str, Move]


def _rabbit() -> Model:
    pieces = {joint: Clay() for joint in _JOINTS}
    body, head = pieces["body"], pieces["head"]
    body.turned([(0.16, -0.31), (0.29, -0.21), (0.31, -0.05), (0.27, 0.09)], BLUE, sides=10)
    body.turned([(0.26, 0.09), (0.18, 0.26)], _FUR, sides=10)
    body.ball((0, -0.13, -0.34), 0.13, WHITE, 6)
    head.ball((0, 0.28, 0.01), (0.38, 0.31, 0.33), _FUR, 12)
    head.ball((0, 0.245, 0.335), (0.05, 0.035, 0.035), PINK, 6)
    for side, x in (("left", 1), ("right", -1)):
        body.ball((0.11 * x, 0.03, 0.265), 0.04, GOLD, 4)
        head.ball((0.14 * x, 0.33, 0.29), (0.05, 0.075, 0.04), INK, 6)
        head.ball((0.15 * x, 0.36, 0.322), 0.018, WHITE, 4)
        head.ball((0.24 * x, 0.21, 0.225), (0.065, 0.045, 0.04), PINK, 6)
        pieces[f"{side}_ear"].ball((0, 0.29, 0), (0.115, 0.34, 0.06), _FUR)
        pieces[f"{side}_ear"].ball((0, 0.3, 0.032), (0.065, 0.25, 0.04), PINK, 6)
        pieces[f"{side}_arm"].ball((0, -0.14, 0), (0.08, 0.18, 0.085), _FUR, 6)
        pieces[f"{side}_leg"].turned([(0.09, -0.2), (0.12, 0.02)], BLUE, sides=6)
        pieces[f"{side}_leg"].ball((0, -0.245, 0.07), (0.115, 0.085, 0.2), _FUR)
    return jointed(_JOINTS, pieces, _CLIPS)


def _pair(limb: str, pitch: float = 0, spread: float = 0, swing: float = 0) -> Pose:
    """Both of a pair. They `spread` apart, and `swing` opposite ways."""
    outward = -spread if limb == "ear" else spread
    return {f"left_{limb}": Move(pitch + swing, outward), f"right_{limb}": Move(pitch - swing, -outward)}


def _idle(turn: float) -> Pose:
    breath = math.sin(2 * turn)
    trunk = {"body": Move(lift=0.012 * breath), "head": Move(-3 + 2 * breath, 6 * math.sin(turn))}
    return trunk | _pair("ear", -4, 11 + 3 * breath, 9 * math.sin(turn)) | _pair("arm", 0, 28 + 3 * breath)


def _run(turn: float) -> Pose:
    stride, bounce = math.sin(turn), math.cos(2 * turn)
    trunk = {"body": Move(13, 4 * stride, lift=0.06 - 0.05 * bounce), "head": Move(-10, -3 * stride)}
    limbs = _pair("arm", -10, 35, 60 * stride) | _pair("leg", -8, 3, -62 * stride)
    return trunk | limbs | _pair("ear", -30 + 14 * math.sin(2 * turn), 14)


def _jump(turn: float) -> Pose:
    trunk = {"body": Move(-4), "head": Move(-12)}
    return trunk | _pair("ear", -48 + 4 * math.sin(turn), 16) | _pair("arm", 0, 125) | _pair("leg", 5, 6, -42)


def _flip(turn: float) -> Pose:
    trunk = {"body": Move(math.degrees(turn)), "head": Move(18)}
    return trunk | _pair("ear", -55, 12) | _pair("arm", -65, 15) | _pair("leg", -70, 8)


def _fall(turn: float) -> Pose:
    flap = math.sin(turn)
    trunk = {"body": Move(6), "head": Move(10)}
    return trunk | _pair("ear", 0, 34 + 16 * flap) | _pair("arm", 0, 95 - 28 * flap) | _pair("leg", -14, 16, 16 * flap)


def _cheer(turn: float) -> Pose:
    sway = math.sin(turn)
    trunk = {"body": Move(0, 5 * sway, lift=0.25 * abs(sway)), "head": Move(-10, 7 * sway)}
    return trunk | _pair("ear", 0, 26 - 16 * abs(sway)) | _pair("arm", -15, 95 + 35 * abs(sway)) | _pair("leg", 0, 8)


_CLIPS: dict[str, Clip] = {
    "Idle": (2.6, _idle),
    "Run": (0.42, _run),
    "Jump": (0.4, _jump),
    "Flip": (0.36, _flip),
    "Fall": (0.3, _fall),
    "Cheer": (0.9, _cheer),
}


def _scarf() -> Model:
    """It is white, to be tinted, and goes on the bone "body"."""
    knot, tail = Clay(), Clay()
    knot.turned([(0.22, 0.16), (0.285, 0.22), (0.25, 0.3)], WHITE, sides=10)
    tail.ball((0.04, -0.03, -0.22), (0.1, 0.035, 0.27), WHITE, 6)
    joints: Joints = {"knot": ("", (0, 0, 0)), "tail": ("knot", (0, 0.22, -0.2))}

    def flutter(turn: float) -> Pose:
        return {"tail": Move(-14 + 12 * math.sin(2 * turn), yaw=20 * math.sin(turn))}

    return jointed(joints, {"knot": knot, "tail": tail}, {"Flutter": (0.9, flutter)})


MODELS = {"hero": _rabbit, "scarf": _scarf}
