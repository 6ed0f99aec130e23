"""Draws plain-coloured boxes and balls, such as those that make up a player's figure."""

import itertools
import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from glowtown.core.arrays import Float3, Floats
from glowtown.gpu.device import Device, Draw, Layout
from glowtown.mesh.quads import face_normals
from glowtown.render.instances import Instances
from glowtown.render.passes import Pass
from glowtown.world.snapshot import Snapshot
from glowtown.world.world import player_colour

VERTEX: Layout = (("float", 3), ("float", 3))
_INSTANCE: Layout = (("float", 4), ("float", 4), ("float", 3), ("float", 4))
_FLOATS = 15

_JACKET = player_colour(0)
_TROUSERS = (0.16, 0.22, 0.36)
_SKIN = (0.93, 0.73, 0.58)
_HELMET = (1.0, 0.85, 0.2)
_STEEL = (0.2, 0.22, 0.25)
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


def props(
    position: Floats, size: ArrayLike, colour: ArrayLike, rotation: ArrayLike, glow: float = 0, opacity: float = 1
) -> Floats:
    """One row for each (n, 3) position. `size` is the full extent along each axis."""
    rows = np.empty((len(position), _FLOATS), np.float32)
    rows[:, :3], rows[:, 3], rows[:, 4:8] = position, glow, rotation
    rows[:, 8:11], rows[:, 11:14], rows[:, 14] = size, colour, opacity
    return rows


class Props:
    def __init__(self, device: Device) -> None:
        self._figures = Instances(device, shape(divisions=1))
        self._boxes = Instances(device, shape(divisions=1))
        self._balls = Instances(device, shape(divisions=3))

    def draws(self, drawing: Pass, figures: list[Floats], boxes: list[Floats], balls: list[Floats]) -> list[Draw]:
        """Figures are boxes too, which show through whatever hides the camera's subject."""
        draws = []
        for instances, parts in ((self._figures, figures), (self._boxes, boxes), (self._balls, balls)):
            if parts:
                solid = drawing.pipeline("props", VERTEX, _INSTANCE, blend=not drawing.is_shadow)
                draws += instances.draws(drawing.name, np.concatenate(parts), solid)
        if not (figures and drawing.name == "main" and drawing.view.subject):
            return draws
        state = {"depth_test": "farther", "depth_write": False, "blend": True}
        return [replace(draws[0], pipeline=drawing.pipeline("props", VERTEX, _INSTANCE, "GHOST", **state)), *draws]


def shape(divisions: int) -> Floats:
    """Triangles of a unit cube, with normals. If its faces are divided, it is rounded into a ball."""
    steps = np.linspace(-0.5, 0.5, divisions + 1)
    quads = []
    for axis, way, i, j in itertools.product(range(3), (1, -1), range(divisions), range(divisions)):
        square = [(way / 2, steps[i + u], steps[j + v]) for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))]
        quads.append(np.roll(square[::way], axis, axis=1))
    corners = np.array(quads)
    if divisions > 1:
        corners /= 2 * np.sqrt((corners * corners).sum(axis=-1, keepdims=True))
    normals = np.broadcast_to(face_normals(corners)[:, None], corners.shape)
    return np.concatenate([corners, normals], axis=-1)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 6).astype(np.float32)


def player_figure(snapshot: Snapshot, player: int) -> Floats:
    """Jointed boxes that face their aim, as `props` makes them. For so few, plain Python is quicker than NumPy."""
    rows = []
    at_x, at_y, at_z = snapshot.players.position[player].tolist()
    yaw = math.atan2(*snapshot.players.aim[player, ::2].tolist())
    stride = math.sin(snapshot.players.walked.item(player) * math.tau / _STRIDE_METRES)
    stride *= min(snapshot.speeds.item(player) / 7, 0.9)
    sin_yaw, cos_yaw = math.sin(yaw), math.cos(yaw)
    sin_half, cos_half = math.sin(yaw / 2), math.cos(yaw / 2)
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


def is_inside_player(snapshot: Snapshot, player: int, eye: Float3) -> bool:
    x, y, z = snapshot.players.position[player].tolist()
    return bool(max(abs(x - eye[0]), abs(y + 1.2 - eye[1]), abs(z - eye[2])) <= 0.9)


def blob_shadow(snapshot: Snapshot, player: int) -> Floats:
    """A flattened ball under their feet, while those are on something."""
    across = 1.2 * bool(snapshot.players.grounded[player])
    return props(
        snapshot.players.position[player, None] + (0, 0.05, 0), (across, 0.01, across), 0, (0, 0, 0, 1), opacity=0.3
    )
