"""The built-in models. Each is centred and 1 m across; the capsule is 2 m tall."""

import itertools

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.mesh.model import Material, Model, Node, Part

SHAPES = ("box", "sphere", "cylinder", "capsule")
_SIDES = 20
_RINGS = 5
_QUAD = np.array([(0, 1, 2), (0, 2, 3)])


def make_shape(name: str) -> Model:
    positions, normals, triangles = _box() if name == "box" else _lathed(_profile(name))
    part = Part(positions.astype(np.float32), triangles.astype(np.uint32), 0, normals.astype(np.float32))
    return Model((part,), (Material(name),), (Node(name, parts=(0,)),))


def _box() -> tuple[Floats, Floats, np.ndarray]:
    faces = list(itertools.product(range(3), (1, -1)))
    square = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    corners = [np.roll((way, u, v), axis) for axis, way in faces for u, v in square[::way]]
    normals = np.repeat([np.roll((way, 0, 0), axis) for axis, way in faces], 4, axis=0)
    return np.array(corners) / 2, normals, (4 * np.arange(6)[:, None, None] + _QUAD).reshape(-1, 3)


def _profile(name: str) -> Floats:
    """From the bottom up: radius, height, and the same two parts of the normal."""
    if name == "cylinder":
        lower = np.array([(0, -0.5, 0, -1), (0.5, -0.5, 0, -1), (0.5, -0.5, 1, 0)])
    else:
        angle = np.linspace(0, np.pi / 2, _RINGS + 1)
        out = np.sin(angle)
        up = -np.cos(angle).round(12)
        lower = np.stack([out / 2, up / 2 - 0.5 * (name == "capsule"), out, up], axis=1)
    return np.concatenate([lower, lower[::-1] * (1, -1, 1, -1)])


def _lathed(profile: Floats) -> tuple[Floats, Floats, np.ndarray]:
    angle = np.arange(_SIDES) * (2 * np.pi / _SIDES)
    around = np.stack([np.sin(angle), np.ones(_SIDES), np.cos(angle)], axis=1)
    positions, normals = ((profile[:, None, axes] * around).reshape(-1, 3) for axes in ([0, 1, 0], [2, 3, 2]))
    ring = _SIDES * np.arange(len(profile) - 1)[:, None]
    side = np.arange(_SIDES)
    here = ring + side
    beside = ring + (side + 1) % _SIDES
    triangles = np.stack([here, beside, beside + _SIDES, here + _SIDES], axis=-1)[..., _QUAD].reshape(-1, 3)
    a, b, c = positions[triangles.T]
    return positions, normals, triangles[np.abs(np.cross(b - a, c - a)).sum(axis=1) > 1e-9]
