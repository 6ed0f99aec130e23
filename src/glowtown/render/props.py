"""Draws plain-coloured boxes and balls, and the players' figures."""

import itertools
import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from glowtown.core.arrays import Float3, Floats
from glowtown.gpu.device import BufferId, Device, Draw, GrowingBuffer, Layout, upload
from glowtown.mesh.quads import face_normals
from glowtown.render.crowd import survivor
from glowtown.render.crowd.builder import VERTEX as FIGURE_VERTEX
from glowtown.render.instances import Instances
from glowtown.render.passes import Pass
from glowtown.world.snapshot import Snapshot

VERTEX: Layout = (("float", 3), ("float", 3))
INSTANCE: Layout = (("float", 4), ("float", 4), ("float", 3), ("float", 4))
_FLOATS = 15
_DETAILED_PIXELS = 40
"""To the metre. With fewer, a figure's face and straps can't be made out."""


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
        self._device = device
        self._figures: dict[bool, tuple[BufferId, BufferId, int]] = {}
        """By whether it is for near at hand: the vertices, the indices and their number."""
        self._poses: dict[str, GrowingBuffer] = defaultdict(lambda: GrowingBuffer(device))
        self._boxes = Instances(device, shape(divisions=1))
        self._balls = Instances(device, shape(divisions=3))

    def draws(self, drawing: Pass, figures: list[Floats], boxes: list[Floats], balls: list[Floats]) -> list[Draw]:
        draws = self._figure_draws(drawing, np.concatenate(figures)) if figures else []
        for instances, parts in ((self._boxes, boxes), (self._balls, balls)):
            if parts:
                solid = drawing.pipeline("props", VERTEX, INSTANCE, blend=not drawing.is_shadow)
                draws += instances.draws(drawing.name, np.concatenate(parts), solid)
        return draws

    def _figure_draws(self, drawing: Pass, poses: Floats) -> list[Draw]:
        """They show through whatever hides the camera's subject."""
        nearest = min(math.dist(place, drawing.view.eye) for place in poses[:, :3].tolist())
        is_near = drawing.pixels > _DETAILED_PIXELS * nearest and not drawing.is_shadow
        if is_near not in self._figures:
            figure = survivor.survivor(is_near)
            mesh = upload(self._device, "vertices", figure.vertices), upload(self._device, "indices", figure.indices)
            self._figures[is_near] = *mesh, figure.indices.size
        vertices, indices, count = self._figures[is_near]
        pipeline = drawing.pipeline("survivor", FIGURE_VERTEX, survivor.POSE)
        solid = Draw(pipeline, vertices, count, indices, self._poses[drawing.name].set(poses), len(poses))
        if not (drawing.name == "main" and drawing.view.subject):
            return [solid]
        ghost = drawing.pipeline(
            "survivor", FIGURE_VERTEX, survivor.POSE, "GHOST", depth_test="farther", depth_write=False
        )
        return [replace(solid, pipeline=ghost), solid]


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


def is_inside_player(snapshot: Snapshot, player: int, eye: Float3) -> bool:
    x, y, z = snapshot.players.position[player].tolist()
    return bool(max(abs(x - eye[0]), abs(y + 1.2 - eye[1]), abs(z - eye[2])) <= 0.9)


def blob_shadow(snapshot: Snapshot, player: int) -> Floats:
    """A flattened ball under their feet, while those are on something."""
    across = 1.2 * bool(snapshot.players.grounded[player])
    return props(
        snapshot.players.position[player, None] + (0, 0.05, 0), (across, 0.01, across), 0, (0, 0, 0, 1), opacity=0.3
    )
