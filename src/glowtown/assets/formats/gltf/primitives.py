"""Reads a mesh's primitive as a part."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glowtown.assets.formats.compression import DRACO
from glowtown.assets.formats.gltf.accessors import Accessors
from glowtown.assets.formats.gltf.entry import Entry
from glowtown.assets.formats.gltf.materials import Mapping, Materials
from glowtown.core.arrays import Bytes, Floats
from glowtown.core.colour import to_srgb
from glowtown.mesh.glb import strongest_four
from glowtown.mesh.model import MOST_MORPHS, Part

_TRIANGLES, _STRIP, _FAN = range(4, 7)
_MOST_JOINT_SETS = 4
_MOST_MORPHED_VERTICES = 8_000_000


def read_primitive(primitive: Entry, accessors: Accessors, materials: Materials, morph_count: int) -> Part | None:
    """None for points and lines."""
    mode = primitive.whole("mode", _TRIANGLES)
    attributes = primitive.child("attributes")
    if mode > _FAN:
        raise primitive.error(f"is {mode}, which glTF doesn't define", "mode")
    if mode < _TRIANGLES or "POSITION" not in attributes:
        primitive.context.warn("its points and lines are left out.")
        return None
    indices = None
    if DRACO in primitive.child("extensions"):
        indices = accessors.unpack_draco(primitive)
        mode = _TRIANGLES
    elif "indices" in primitive:
        indices = accessors.integers(primitive, "indices", "SCALAR")[:, 0]
    positions = accessors.floats(attributes, "POSITION", "VEC3")
    count = len(positions)
    if indices is None:
        indices = np.arange(count, dtype=np.uint32)
    elif len(indices) and indices.max() >= count:
        raise primitive.error(f"uses vertex {indices.max()}, which is out of range: there are {count:,}", "indices")
    rows: slice | NDArray[np.uint32] = slice(None)
    if len(indices) < count:  # many primitives may each use a little of one long list of vertices
        rows, renumbered = np.unique(indices, return_inverse=True)
        indices = renumbered.astype(np.uint32)

    def column(read: Callable[..., NDArray[Any]], key: str, *types: str, of: Entry = attributes) -> NDArray[Any] | None:
        if key not in of:
            return None
        values = read(of, key, *types)
        if len(values) != count:
            raise of.error(f"has {len(values):,} rows, but there are {count:,} positions", key)
        return values[rows]

    def uvs_for(mapping: Mapping) -> Floats | None:
        uvs = column(accessors.floats, mapping.attribute if mapping.attribute in attributes else "TEXCOORD_0", "VEC2")
        matrix = np.array(mapping.transform, np.float32)
        return uvs if uvs is None or np.array_equal(matrix, np.eye(3, 2)) else uvs @ matrix[:2] + matrix[2]

    def morphs(key: str) -> Floats:
        deltas = (column(accessors.finite, key, "VEC3", of=target) for target in targets)
        return np.stack([np.zeros_like(positions[rows]) if each is None else each for each in deltas], axis=1)

    surface = materials.surface(primitive)
    uvs = uvs_for(surface.mappings[0])
    map_uvs = None
    if uvs is not None and len(set(surface.mappings)) > 1:
        others = (uvs if (own := uvs_for(mapping)) is None else own for mapping in surface.mappings[1:])
        map_uvs = np.nan_to_num(np.hstack([*others]), posinf=0, neginf=0)
    targets = primitive.children("targets")
    if targets and len(targets) != morph_count:
        raise primitive.error(f"has {len(targets)} morph targets, but another of its mesh has {morph_count}")
    if morph_count > MOST_MORPHS or morph_count * len(positions[rows]) > _MOST_MORPHED_VERTICES:
        raise primitive.context.error(f"a mesh has {morph_count} morph targets, which is too many for it. Remove some.")
    if any(key in target for target in targets for key in ("TEXCOORD_0", "COLOR_0")):
        primitive.context.warn("what its morph targets do to colours and UVs is left out.")
    colours = column(accessors.floats, "COLOR_0", "VEC3", "VEC4")
    joint_sets = []
    weight_sets = []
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
        map_uvs,
        morphs("POSITION") if targets else None,
        morphs("NORMAL") if any("NORMAL" in target for target in targets) else None,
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
