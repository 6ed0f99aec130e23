"""The built-in models. Each is centred and 1 m across. The capsule is 2 m tall, and the quad is flat and faces +Z.

A flat face shows a whole texture, upright. A round shape is wrapped in it, with the seam at the back.
"""

import itertools

import numpy as np

from glowtown.core.arrays import Floats, Ints
from glowtown.mesh.model import Material, Model, Node, Part

_SIDES = 20
_RINGS = 5
_QUAD = np.array([(0, 1, 2), (0, 2, 3)])
_SQUARE = [(-1, -1), (1, -1), (1, 1), (-1, 1)]


def make_shape(name: str) -> Model:
    positions, normals, triangles = _box() if name == "box" else _quad() if name == "quad" else _lathed(_profile(name))
    uvs = _flat_uvs(positions, normals) if name in ("box", "quad") else _wrapped_uvs(name, positions, normals)
    floats = (each.astype(np.float32) for each in (normals, uvs))
    part = Part(positions.astype(np.float32), triangles.astype(np.uint32), 0, next(floats), next(floats))
    return Model((part,), (Material(name, double_sided=name == "quad"),), (Node(name, parts=(0,)),))


def _box() -> tuple[Floats, Floats, Ints]:
    faces = list(itertools.product(range(3), (1, -1)))
    corners = [np.roll((way, u, v), axis) for axis, way in faces for u, v in _SQUARE[::way]]
    normals = np.repeat([np.roll((way, 0, 0), axis) for axis, way in faces], 4, axis=0)
    return np.array(corners) / 2, normals, (4 * np.arange(6)[:, None, None] + _QUAD).reshape(-1, 3)


def _quad() -> tuple[Floats, Floats, Ints]:
    return np.array([(x, y, 0) for x, y in _SQUARE]) / 2, np.array([(0.0, 0.0, 1.0)] * 4), _QUAD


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


def _lathed(profile: Floats) -> tuple[Floats, Floats, Ints]:
    """Each ring has its first vertex again as its last, where a texture meets itself."""
    angle = (np.arange(_SIDES + 1) % _SIDES) * (2 * np.pi / _SIDES) - np.pi
    around = np.stack([np.sin(angle), np.ones(len(angle)), np.cos(angle)], axis=1)
    positions, normals = ((profile[:, None, axes] * around).reshape(-1, 3) for axes in ([0, 1, 0], [2, 3, 2]))
    here = len(angle) * np.arange(len(profile) - 1)[:, None] + np.arange(_SIDES)
    above = here + len(angle)
    triangles = np.stack([here, here + 1, above + 1, above], axis=-1)[..., _QUAD].reshape(-1, 3)
    a, b, c = positions[triangles.T]
    return positions, normals, triangles[np.abs(np.cross(b - a, c - a)).sum(axis=1) > 1e-9]


def _flat_uvs(positions: Floats, normals: Floats) -> Floats:
    up = np.where(normals[:, 1:2] == 0, (0, 1, 0), normals[:, 1:2] * (0, 0, -1))
    right = np.cross(up, normals)
    return np.stack([0.5 + (positions * right).sum(axis=1), 0.5 - (positions * up).sum(axis=1)], axis=1)


def _wrapped_uvs(name: str, positions: Floats, normals: Floats) -> Floats:
    y = positions[:, 1]
    height = {"sphere": np.arcsin(np.clip(2 * y, -1, 1)) / np.pi, "capsule": y / 2}.get(name, y)
    uvs = np.stack([np.arange(len(y)) % (_SIDES + 1) / _SIDES, 0.5 - height], axis=1)
    is_lid = (normals[:, 1:2] != 0) & (name == "cylinder")
    return np.where(is_lid, _flat_uvs(positions, normals), uvs)
