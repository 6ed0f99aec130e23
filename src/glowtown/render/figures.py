"""A player as a jointed figure of boxes, facing their aim."""

import math

import numpy as np

from glowtown.core.arrays import Floats, Vec3
from glowtown.render.props import props
from glowtown.world.snapshot import Snapshot
from glowtown.world.world import player_colour

_JACKET, _TROUSERS, _SKIN = player_colour(0), (0.16, 0.22, 0.36), (0.93, 0.73, 0.58)
_HELMET, _STEEL = (1.0, 0.85, 0.2), (0.2, 0.22, 0.25)
# The joint, the part's middle from the joint, its size, its colour, and how far it swings in a stride.
_PARTS = (
    ((0.13, 0.86, 0), (0, -0.40, 0), (0.21, 0.80, 0.23), _TROUSERS, 1),
    ((-0.13, 0.86, 0), (0, -0.40, 0), (0.21, 0.80, 0.23), _TROUSERS, -1),
    ((0.13, 0.86, 0), (0, -0.76, 0.05), (0.23, 0.13, 0.35), _STEEL, 1),
    ((-0.13, 0.86, 0), (0, -0.76, 0.05), (0.23, 0.13, 0.35), _STEEL, -1),
    ((0, 1.14, 0), (0, 0, 0), (0.52, 0.62, 0.31), _JACKET, 0),
    ((0, 1.18, -0.22), (0, 0, 0), (0.38, 0.44, 0.17), _STEEL, 0),
    ((0.35, 1.40, 0), (0, -0.27, 0), (0.16, 0.60, 0.18), _JACKET, -0.8),
    ((-0.35, 1.28, 0), (0, 0, 0.18), (0.16, 0.18, 0.54), _JACKET, 0),
    ((0, 1.60, 0), (0, 0, 0), (0.29, 0.30, 0.29), _SKIN, 0),
    ((0, 1.77, 0.02), (0, 0, 0), (0.35, 0.14, 0.40), _HELMET, 0),
    ((-0.29, 1.50, 0), (0, 0, 0.22), (0.19, 0.19, 1.10), _STEEL, 0),
)
_JOINTS, _MIDDLES, _SIZES, _COLOURS, _SWINGS = (np.array(column) for column in zip(*_PARTS, strict=True))
_STRIDE_METRES = 3.0
_IS_JACKET, _IS_HELMET = (np.array([[part[3] == colour] for part in _PARTS]) for colour in (_JACKET, _HELMET))


def figure(snapshot: Snapshot, player: int) -> Floats:
    players = snapshot.players
    yaw = math.atan2(players.aim[player, 0], players.aim[player, 2])
    stride = math.sin(players.walked[player] * math.tau / _STRIDE_METRES)
    swing = _SWINGS * (stride * min(snapshot.speeds[player] / 7, 0.9))

    # Each part swings about X at its joint, and then the whole figure turns about Y.
    x, y, z = _JOINTS.T + np.stack(
        [
            _MIDDLES[:, 0],
            _MIDDLES[:, 1] * np.cos(swing) - _MIDDLES[:, 2] * np.sin(swing),
            _MIDDLES[:, 1] * np.sin(swing) + _MIDDLES[:, 2] * np.cos(swing),
        ]
    )
    offset = np.stack([x * math.cos(yaw) + z * math.sin(yaw), y, z * math.cos(yaw) - x * math.sin(yaw)], axis=1)
    sin_yaw, cos_yaw, sin, cos = math.sin(yaw / 2), math.cos(yaw / 2), np.sin(swing / 2), np.cos(swing / 2)
    rotation = np.stack([cos_yaw * sin, sin_yaw * cos, -sin_yaw * sin, cos_yaw * cos], axis=1)
    # From above, the helmet is most of what shows.
    colours = np.where(_IS_JACKET | _IS_HELMET, player_colour(player), _COLOURS) if player else _COLOURS
    return props(players.position[player] + offset, _SIZES, colours, rotation=rotation)


def holds(snapshot: Snapshot, player: int, eye: Vec3) -> bool:
    x, y, z = snapshot.players.position[player].tolist()
    return bool(max(abs(x - eye[0]), abs(y + 1.2 - eye[1]), abs(z - eye[2])) <= 0.9)


def shadow(snapshot: Snapshot, player: int) -> Floats:
    """A flattened ball under their feet."""
    return props(snapshot.players.position[player, None] + (0, 0.05, 0), (1.2, 0.01, 1.2), 0, opacity=0.3)
