"""The survivors: one jointed body, three outfits and four animations, of which all but Down loop."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from glowtown.city.dressing.modelling import Surface
from glowtown.core.arrays import Float3
from glowtown.core.quat import Quat
from glowtown.mesh.model import Animation, Channel, Model, Node
from scripts.art.workshop import Workshop, assemble, paint

_HIP_HEIGHT = 0.82
# Each joint's parent, and its place from there. The figure's left is +X.
_JOINTS: dict[str, tuple[str, Float3]] = {
    "hips": ("", (0, _HIP_HEIGHT, 0)),
    "chest": ("hips", (0, 0.04, 0)),
    "head": ("chest", (0, 0.54, 0)),
    "left_arm": ("chest", (0.35, 0.46, 0)),
    "left_hand": ("left_arm", (0, -0.27, 0)),
    "right_arm": ("chest", (-0.35, 0.46, 0)),
    "right_hand": ("right_arm", (0, -0.27, 0)),
    "left_leg": ("hips", (0.135, -0.04, 0)),
    "left_foot": ("left_leg", (0, -0.36, 0)),
    "right_leg": ("hips", (-0.135, -0.04, 0)),
    "right_foot": ("right_leg", (0, -0.36, 0)),
    "lantern": ("left_hand", (0, -0.3, 0)),
}
_DARK, _WHITE, _FLAME = paint("24222c"), paint("f6f3ea"), paint("ffbe5c", 100)
_KEYS = 12

Body = dict[str, Workshop]
Pose = tuple[float, dict[str, tuple[float, float]]]
"""The height of the hips, and degrees of pitch and roll for joints. A negative pitch swings a limb forward."""


def _body(skin: Surface, coat: Surface, trousers: Surface, shoes: Surface) -> Body:
    """It carries a lantern, as no zombie does."""
    body = {joint: Workshop() for joint in _JOINTS}
    body["hips"].block((0.5, 0.18, 0.3), (0, -0.1, 0), trousers)
    body["chest"].block((0.5, 0.54, 0.32), (0, 0, 0), coat, taper=1.12)
    body["head"].block((0.36, 0.35, 0.34), (0, 0, 0.01), skin)
    for side, x in (("left", 0.085), ("right", -0.085)):
        body["head"].panel(x - 0.025, x + 0.025, 0.15, 0.22, 0.184, _DARK)
        body[f"{side}_arm"].block((0.17, 0.37, 0.19), (0, -0.29, 0), coat, taper=1.1)
        body[f"{side}_hand"].block((0.16, 0.22, 0.17), (0, -0.19, 0), coat)
        body[f"{side}_hand"].block((0.14, 0.14, 0.15), (0, -0.33, 0), skin)
        body[f"{side}_leg"].block((0.21, 0.4, 0.23), (0, -0.38, 0), trousers, taper=1.08)
        body[f"{side}_foot"].block((0.19, 0.34, 0.21), (0, -0.3, 0), trousers)
        body[f"{side}_foot"].block((0.22, 0.13, 0.35), (0, -0.42, 0.05), shoes, taper=0.92)
    body["lantern"].block((0.17, 0.07, 0.17), (0, -0.1, 0), _DARK, taper=0.4)
    body["lantern"].block((0.17, 0.2, 0.17), (0, -0.3, 0), _FLAME, taper=1.2)
    return body


def _doctor() -> Body:
    scrubs, hair = paint("19b8c9"), paint("2c1c18")
    body = _body(paint("a9683f"), _WHITE, scrubs, _WHITE)
    body["hips"].block((0.6, 0.36, 0.42), (0, -0.3, -0.01), _WHITE, taper=0.84)
    body["chest"].block((0.15, 0.46, 0.06), (0, 0.09, 0.16), scrubs)
    body["chest"].block((0.38, 0.36, 0.17), (0, 0.1, -0.25), paint("18a85a"))
    body["chest"].panel(0.13, -0.13, 0.24, 0.32, -0.34, _WHITE)
    body["chest"].panel(0.04, -0.04, 0.15, 0.41, -0.34, _WHITE)
    body["head"].block((0.39, 0.27, 0.2), (0, 0.02, -0.09), hair)
    body["head"].block((0.2, 0.18, 0.16), (0, 0.08, -0.26), hair)
    body["head"].block((0.42, 0.15, 0.41), (0, 0.27, 0), scrubs, _WHITE, taper=0.86)
    return body


def _student() -> Body:
    pink, hair = paint("ff4f9e"), paint("e8892b")
    body = _body(paint("f5c4a0"), pink, paint("4a6fe0"), _WHITE)
    for height in (0.0, 0.19):
        body["chest"].block((0.58, 0.17, 0.42), (0, height, 0), pink, taper=0.95)
    body["chest"].block((0.44, 0.11, 0.44), (0, 0.47, 0), _WHITE)
    body["chest"].block((0.13, 0.32, 0.05), (0.1, 0.17, 0.22), _WHITE)
    body["chest"].block((0.4, 0.38, 0.18), (0, 0.06, -0.28), paint("ffd23e"), taper=0.85)
    body["head"].block((0.42, 0.25, 0.24), (0, 0.03, -0.08), hair)
    body["head"].block((0.44, 0.08, 0.42), (0, 0.26, 0), _WHITE)
    body["head"].block((0.4, 0.11, 0.38), (0, 0.34, 0), pink, taper=0.65)
    body["head"].turned([(0.05, 0.44), (0.1, 0.5), (0.05, 0.57)], _WHITE, sides=6)
    return body


def _fisherman() -> Body:
    oilskin = paint("ffdd33")
    body = _body(paint("e9a987"), oilskin, paint("2f5fb0"), paint("e8452f"))
    body["hips"].block((0.62, 0.34, 0.44), (0, -0.28, 0), oilskin, taper=0.82)
    body["chest"].block((0.54, 0.07, 0.36), (0, 0.03, 0), paint("6b4226"))
    body["chest"].bar((-0.3, 0.4, -0.27), (0.3, 0.4, -0.27), 0.12, paint("3d9be8"), 6)
    body["head"].block((0.26, 0.22, 0.12), (0, -0.1, 0.17), _WHITE, taper=1.45)
    body["head"].block((0.39, 0.18, 0.16), (0, 0.1, -0.1), _WHITE)
    body["head"].turned([(0.37, 0.26), (0.24, 0.32), (0.19, 0.46)], oilskin, z=-0.03)
    body["head"].turned([(0.25, 0.31), (0.23, 0.37)], paint("e8452f"), z=-0.03)
    return body


def _idle(turn: float) -> Pose:
    breath = math.sin(2 * turn)
    return _HIP_HEIGHT, {
        "chest": (2 + 2 * breath, 2 * math.sin(turn)),
        "head": (-4 - 2 * breath, -7 * math.sin(turn)),
        "left_arm": (-25, 10),
        "left_hand": (-60 + 4 * breath, 0),
        "lantern": (83, -6 * math.cos(turn)),
        "right_arm": (4, -7 - 2 * breath),
        "right_hand": (-15, 0),
        "left_leg": (0, 3),
        "right_leg": (0, -3),
    }


def _run(turn: float) -> Pose:
    stride, lift = math.sin(turn), math.cos(turn)
    return _HIP_HEIGHT - 0.02 - 0.05 * math.cos(2 * turn), {
        "chest": (13, 3 * stride),
        "head": (-11, 0),
        "left_arm": (-10 + 30 * stride, 12),
        "left_hand": (-70, 0),
        "lantern": (75 - 12 * stride, 0),
        "right_arm": (-55 * stride, -10),
        "right_hand": (-80, 0),
        "left_leg": (-12 - 48 * stride, 0),
        "left_foot": (48 + 42 * lift, 0),
        "right_leg": (-12 + 48 * stride, 0),
        "right_foot": (48 - 42 * lift, 0),
    }


def _wave(turn: float) -> Pose:
    """With both arms, and a hop, to be seen from far off."""
    swing = math.sin(turn)
    return _HIP_HEIGHT + 0.1 * abs(swing), {
        "chest": (-4, 6 * swing),
        "head": (-14, 0),
        "left_arm": (0, 128 + 14 * swing),
        "left_hand": (0, 10),
        "lantern": (0, -138 - 30 * swing),
        "right_arm": (0, -140 + 24 * swing),
        "right_hand": (0, -12 + 26 * swing),
        "left_leg": (0, 6),
        "right_leg": (0, -6),
    }


def _down(turn: float) -> Pose:
    """The knees give, the arms fly up, and they end flat on their back."""
    fall = min(turn / math.tau * 1.3, 1) ** 2
    flail = math.sin(math.pi * fall)
    return _HIP_HEIGHT + (0.24 - _HIP_HEIGHT) * fall, {
        "hips": (-88 * fall, 0),
        "chest": (22 * flail, 0),
        "head": (20 * flail, 22 * fall),
        "left_arm": (-70 * flail, 62 * fall),
        "left_hand": (0, 30 * fall),
        "right_arm": (-90 * flail, -115 * fall),
        "right_hand": (0, -35 * fall),
        "left_leg": (-25 * flail, 16 * fall),
        "left_foot": (60 * flail, 0),
        "right_leg": (-30 * fall - 15 * flail, -14 * fall),
        "right_foot": (65 * fall + 30 * flail, 0),
    }


def _animation(name: str, seconds: float, pose_at: Callable[[float], Pose]) -> Animation:
    shares = np.linspace(0, 1, _KEYS + 1)
    heights, poses = zip(*(pose_at(share * math.tau) for share in shares), strict=True)
    times = (shares * seconds).astype(np.float32)
    channels = [Channel(0, "translation", times, np.outer(heights, (0, 1, 0)).astype(np.float32))]
    for node, joint in enumerate(_JOINTS):
        if joint in poses[0]:
            pitch, roll = np.array([pose[joint] for pose in poses]).T
            rotation = Quat.from_axis_angle((0, 0, 1), roll) * Quat.from_axis_angle((1, 0, 0), pitch)
            channels.append(Channel(node, "rotation", times, np.asarray(rotation, np.float32)))
    return Animation(name, tuple(channels))


def _survivor(dress: Callable[[], Body]) -> Model:
    numbers = {joint: number for number, joint in enumerate(_JOINTS)}
    nodes = [
        Node(joint, numbers.get(parent, -1), place, parts=(numbers[joint],))
        for joint, (parent, place) in _JOINTS.items()
    ]
    moves = (("Idle", 3.0, _idle), ("Run", 0.56, _run), ("Wave", 0.8, _wave), ("Down", 0.75, _down))
    return assemble(list(dress().values()), nodes, [_animation(*move) for move in moves], least_glow=10)


MODELS = {
    f"survivor_{number}": partial(_survivor, dress) for number, dress in enumerate((_doctor, _student, _fisherman), 1)
}
