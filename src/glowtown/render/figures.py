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
_STRIDE_METRES = 3.0


def figure(snapshot: Snapshot, player: int) -> Floats:
    """Rows as `props` makes them. For so few parts, plain Python is quicker than NumPy."""
    players, rows = snapshot.players, []
    (at_x, at_y, at_z), yaw = players.position[player].tolist(), math.atan2(*players.aim[player, ::2].tolist())
    stride = math.sin(players.walked.item(player) * math.tau / _STRIDE_METRES)
    stride *= min(snapshot.speeds.item(player) / 7, 0.9)
    sin_yaw, cos_yaw, sin_half, cos_half = math.sin(yaw), math.cos(yaw), math.sin(yaw / 2), math.cos(yaw / 2)
    # From above, the helmet is most of what shows.
    own = dict.fromkeys((_JACKET, _HELMET), player_colour(player)) if player else {}
    for (x, y, z), (i, j, k), size, colour, swings in _PARTS:
        # Each part swings about X at its joint, and then the whole figure turns about Y.
        sin, cos = math.sin(swing := swings * stride), math.cos(swing)
        x, y, z = x + i, y + j * cos - k * sin, z + j * sin + k * cos
        position = at_x + x * cos_yaw + z * sin_yaw, at_y + y, at_z + z * cos_yaw - x * sin_yaw
        sin, cos = math.sin(swing / 2), math.cos(swing / 2)
        rotation = cos_half * sin, sin_half * cos, -sin_half * sin, cos_half * cos
        rows.append((*position, 0, *rotation, *size, *own.get(colour, colour), 1))
    return np.array(rows, np.float32)


def holds(snapshot: Snapshot, player: int, eye: Vec3) -> bool:
    x, y, z = snapshot.players.position[player].tolist()
    return bool(max(abs(x - eye[0]), abs(y + 1.2 - eye[1]), abs(z - eye[2])) <= 0.9)


def shadow(snapshot: Snapshot, player: int) -> Floats:
    """A flattened ball under their feet."""
    return props(snapshot.players.position[player, None] + (0, 0.05, 0), (1.2, 0.01, 1.2), 0, opacity=0.3)
