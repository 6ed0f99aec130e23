"""Reads a mesh's primitive as a part."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glowtown.assets.formats.gltf.accessors import Accessors
from glowtown.assets.formats.gltf.entry import Entry
from glowtown.assets.formats.gltf.materials import Materials
from glowtown.core.arrays import Bytes, Floats
from glowtown.core.colour import to_srgb
from glowtown.mesh.glb.strict import strongest_four
from glowtown.mesh.model import Part

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_MOST_JOINT_SETS = 4


def read_primitive(primitive: Entry, accessors: Accessors, materials: Materials) -> Part | None:
    """None for points and lines."""
    mode, attributes = primitive.whole("mode", _TRIANGLES), primitive.child("attributes")
    if mode > _FAN:
        raise primitive.error(f"is {mode}, which glTF doesn't define", "mode")
    if mode < _TRIANGLES or "POSITION" not in attributes:
        primitive.context.warn("its points and lines are left out.")
        return None
    if primitive.children("targets"):
        primitive.context.warn("its morph targets (shape keys) are ignored.")
    positions = accessors.floats(attributes, "POSITION", "VEC3")
    count = len(positions)
    if "indices" in primitive:
        indices = accessors.integers(primitive, "indices", "SCALAR")[:, 0]
        if len(indices) and indices.max() >= count:
            problem = f"uses vertex {indices.max()}, which is out of range: there are {count:,}"
            raise primitive.error(problem, "indices")
    else:
        indices = np.arange(count, dtype=np.uint32)
    rows: slice | NDArray[np.uint32] = slice(None)
    if len(indices) < count:  # many primitives may each use a little of one long list of vertices
        rows, renumbered = np.unique(indices, return_inverse=True)
        indices = renumbered.astype(np.uint32)

    def column(read: Callable[..., NDArray[Any]], key: str, *types: str) -> NDArray[Any] | None:
        if key not in attributes:
            return None
        values = read(attributes, key, *types)
        if len(values) != count:
            raise attributes.error(f"has {len(values):,} rows, but there are {count:,} positions", key)
        return values[rows]

    surface = materials.surface(primitive)
    uvs = column(accessors.floats, surface.uv_attribute if surface.uv_attribute in attributes else "TEXCOORD_0", "VEC2")
    if uvs is not None and surface.uv_transform is not None:
        uvs = uvs @ surface.uv_transform[:2] + surface.uv_transform[2]
    colours = column(accessors.floats, "COLOR_0", "VEC3", "VEC4")
    joint_sets, weight_sets = [], []
    for number in range(_MOST_JOINT_SETS):
        joints = column(accessors.integers, f"JOINTS_{number}", "VEC4")
        weights = column(accessors.floats, f"WEIGHTS_{number}", "VEC4")
        if joints is not None and weights is not None:
            joint_sets.append(joints)
            weight_sets.append(weights)
    joints, weights = strongest_four(np.hstack(joint_sets), np.hstack(weight_sets)) if joint_sets else (None, None)
    return Part(
        positions[rows],
        _triangles(indices, mode),
        surface.material,
        column(accessors.floats, "NORMAL", "VEC3"),
        uvs,
        None if colours is None else _srgb_bytes(colours),
        joints,
        weights,
    )


def _triangles(indices: NDArray[np.uint32], mode: int) -> NDArray[np.uint32]:
    if mode == _TRIANGLES or len(indices) < 3:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    triangles = np.stack([indices[:-2], indices[1:-1], indices[2:]], axis=1)
    if mode == _FAN:
        triangles[:, 0] = indices[0]
    else:
        triangles[1::2] = triangles[1::2][:, [0, 2, 1]]
    return triangles


def _srgb_bytes(linear: Floats) -> Bytes:
    rgba = np.ones((len(linear), 4), np.float32)
    rgba[:, : linear.shape[1]] = np.clip(np.nan_to_num(linear), 0, 1)
    rgba[:, :3] = to_srgb(rgba[:, :3])
    return np.rint(rgba * 255).astype(np.uint8)
