"""Draws plain-coloured boxes and balls. `figures` and `effects` say where they go."""

import itertools
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from glowtown.core.arrays import Floats
from glowtown.gpu.device import Device, Draw, Layout
from glowtown.mesh.quads import face_normals
from glowtown.render.instances import Instances
from glowtown.render.passes import Pass

VERTEX: Layout = (("float", 3), ("float", 3))
_INSTANCE: Layout = (("float", 4), ("float", 4), ("float", 3), ("float", 4))
_FLOATS = 15


def props(
    position: Floats,
    size: ArrayLike,
    colour: ArrayLike,
    *,
    rotation: ArrayLike = (0, 0, 0, 1),
    opacity: ArrayLike = 1,
    glow: ArrayLike = 0,
) -> Floats:
    """One row for each (n, 3) position. `size` is the full extent along each axis."""
    rows = np.empty((len(position), _FLOATS), np.float32)
    rows[:, :3], rows[:, 3], rows[:, 4:8] = position, glow, rotation
    rows[:, 8:11], rows[:, 11:14], rows[:, 14] = size, colour, opacity
    return rows


class Props:
    def __init__(self, device: Device) -> None:
        self._figures, self._boxes = Instances(device, shape(divisions=1)), Instances(device, shape(divisions=1))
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
