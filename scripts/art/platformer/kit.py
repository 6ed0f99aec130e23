"""The palette and the round shapes that all of the models share, and animations made from a function of time."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from glowtown.city.dressing.modelling import Ring, Surface, ring
from glowtown.core.arrays import Float3
from glowtown.core.quat import Quat
from glowtown.mesh.model import Animation, Channel, Model, Node
from scripts.art.workshop import Workshop, assemble, paint

INK, WHITE, CREAM, PINK = paint("3a2a55"), paint("ffffff"), paint("fff1dc"), paint("ff9db8")
RED, GOLD, TEAL, BLUE = paint("f2504f"), paint("ffc928"), paint("1fb8b0"), paint("3f7fe8")
WOOD, PALE_WOOD, BARK = paint("c98a52"), paint("e6b272"), paint("8f5a43")
_KEYS = 12


class Clay(Workshop):
    def ball(self, middle: Float3, radii: float | Float3, surface: Surface, sides: int = 8) -> None:
        steps = sides // 2 + 1
        latitudes = [math.pi * step / steps for step in range(steps + 1)]
        rings = np.array([ring(sides, math.sin(angle), -math.cos(angle), twist=0.5) for angle in latitudes])
        self.loft([[tuple(corner) for corner in each] for each in (rings * radii + middle).tolist()], surface)

    def spike(self, foot: Float3, tip: Float3, radius: float, surface: Surface, sides: int = 4) -> None:
        along = np.subtract(tip, foot) / math.dist(tip, foot)
        across = np.cross(along, (0, 0, 1) if abs(along[2]) < 0.9 else (1, 0, 0))
        across /= np.linalg.norm(across)
        base = np.array(ring(sides, radius, 0)) @ np.array([across, along, np.cross(across, along)]) + foot
        self.solid([[tuple(corner) for corner in base.tolist()], [tip] * sides], surface)

    def striped(self, rings: Sequence[Ring], surfaces: Sequence[Surface]) -> None:
        """As `loft`, with the surfaces taking turns round it."""
        for low, high in itertools.pairwise(rings):
            for this in range(len(low)):
                following = (this + 1) % len(low)
                self.face([low[following], high[following], high[this], low[this]], surfaces[this % len(surfaces)])


@dataclass(frozen=True)
class Move:
    """Where a joint is, from its rest. Angles are in degrees, and a negative pitch swings a hanging limb forward."""

    pitch: float = 0
    roll: float = 0
    yaw: float = 0
    lift: float = 0


Joints = Mapping[str, tuple[str, Float3]]
"""Each one's parent, and its place from there."""
Clip = tuple[float, Callable[[float], Mapping[str, Move]]]
"""Its seconds, and its pose at an angle that makes one whole turn in that time."""


def still(clay: Clay) -> Model:
    return assemble([clay], least_glow=0)


def jointed(joints: Joints, pieces: Mapping[str, Clay], clips: Mapping[str, Clip]) -> Model:
    numbers = {joint: number for number, joint in enumerate(joints)}
    nodes = [
        Node(joint, numbers.get(parent, -1), place, parts=(numbers[joint],))
        for joint, (parent, place) in joints.items()
    ]
    animations = [_animation(name, clip, joints) for name, clip in clips.items()]
    return assemble([pieces[joint] for joint in joints], nodes, animations, least_glow=0)


def _animation(name: str, clip: Clip, joints: Joints) -> Animation:
    seconds, pose_at = clip
    shares = np.linspace(0, 1, _KEYS + 1)
    poses = [pose_at(share * math.tau) for share in shares]
    times = (shares * seconds).astype(np.float32)
    channels = []
    for node, (joint, (_, place)) in enumerate(joints.items()):
        if joint not in poses[0]:
            continue
        moves = [pose[joint] for pose in poses]
        rotations = [tuple(Quat.from_euler(move.pitch, move.yaw, move.roll)) for move in moves]
        channels.append(Channel(node, "rotation", times, np.array(rotations, np.float32)))
        if any(move.lift for move in moves):
            places = np.outer([move.lift for move in moves], (0, 1, 0)) + place
            channels.append(Channel(node, "translation", times, places.astype(np.float32)))
    return Animation(name, tuple(channels))
