"""Draws plain-coloured boxes and balls. `figures` and `effects` say where they go."""

import itertools

import numpy as np
from numpy.typing import ArrayLike

from glowtown.core.arrays import Floats
from glowtown.gpu.device import Device, Draw, Layout, Pipeline
from glowtown.mesh.quads import face_normals
from glowtown.render.instances import Instances
from glowtown.render.shaders import load_shaders

_VERTEX: Layout = (("float", 3), ("float", 3))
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
        self._figures = Instances(device, _shape(divisions=1))
        self._boxes = Instances(device, _shape(divisions=1))
        self._balls = Instances(device, _shape(divisions=3))
        self._solid = device.create_pipeline(Pipeline(*load_shaders("props"), _VERTEX, _INSTANCE, blend=True))
        ghost = load_shaders("props", "GHOST")
        self._ghost = device.create_pipeline(
            Pipeline(*ghost, _VERTEX, _INSTANCE, depth_test="farther", depth_write=False, blend=True)
        )

    def draws(self, figures: list[Floats], boxes: list[Floats], balls: list[Floats], silhouettes: bool) -> list[Draw]:
        """Figures are boxes too, which with `silhouettes` show through whatever hides them."""
        draws = []
        for instances, parts in ((self._figures, figures), (self._boxes, boxes), (self._balls, balls)):
            instances.set(np.concatenate([np.empty((0, _FLOATS), np.float32), *parts]))
            draws += instances.draws(self._solid)
        return self._figures.draws(self._ghost) + draws if silhouettes else draws


def _shape(divisions: int) -> Floats:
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
