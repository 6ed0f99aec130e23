"""Writes many meshes of quads at once, out of a few long buffers."""

from typing import Any

import numpy as np

from glowtown.core.arrays import Ints, differs_from_previous, expand, runs, starts_of
from glowtown.mesh.glb.document import FLOAT, INDEX_BUFFER, TO_LINEAR, UINT, USHORT, VERTEX_BUFFER, Document
from glowtown.mesh.quads import Quads, face_normals, quad_indices, take

_ATTRIBUTES: dict[str, dict[str, Any]] = {
    "POSITION": {"componentType": FLOAT, "type": "VEC3"},
    "NORMAL": {"componentType": FLOAT, "type": "VEC3"},
    "TEXCOORD_0": {"componentType": FLOAT, "type": "VEC2"},
    "COLOR_0": {"componentType": USHORT, "type": "VEC4", "normalized": True},
}


def add_quad_meshes(document: Document, quads: Quads, counts: Ints, material_of: dict[int, int]) -> dict[int, int]:
    """A mesh's primitives share its vertices, and all share one run of indices. Empty meshes are left out."""
    owner, _ = expand(counts)
    quads = take(quads, np.lexsort((quads["tile"][:, 0], owner)))
    positions = np.ascontiguousarray(quads["position"])
    colours = np.full((len(quads), 4, 4), 65535, np.uint16)
    colours[..., :3] = TO_LINEAR[quads["tint"][:, :1]]
    normals = np.repeat(face_normals(positions).astype(np.float32)[:, None], 4, axis=1)
    columns: list[np.ndarray] = [positions, normals, np.ascontiguousarray(quads["uv"]), colours]
    views = {
        name: (document.add_view(column.data, target=VERTEX_BUFFER, byteStride=column[0, 0].nbytes), column[0].nbytes)
        for name, column in zip(_ATTRIBUTES, columns, strict=True)
    }

    filled, starts = np.flatnonzero(counts), starts_of(counts)
    lows = np.minimum.reduceat(positions.min(axis=1), starts[filled]).tolist()
    highs = np.maximum.reduceat(positions.max(axis=1), starts[filled]).tolist()
    attributes_of: dict[int, dict[str, int]] = {}
    mesh_of = {}
    for mesh, low, high in zip(filled.tolist(), lows, highs, strict=True):
        attributes = attributes_of[mesh] = {}
        for name, (view, quad_bytes) in views.items():
            place = {"bufferView": view, "byteOffset": int(starts[mesh]) * quad_bytes, "count": 4 * int(counts[mesh])}
            limits = {"min": low, "max": high} if name == "POSITION" else {}
            attributes[name] = document.add("accessors", place | _ATTRIBUTES[name] | limits)
        mesh_of[mesh] = document.add("meshes", {"primitives": []})

    index_view = document.add_view(quad_indices(int(counts.max())).data, target=INDEX_BUFFER)
    index_accessors: dict[tuple[int, int], int] = {}
    tile = quads["tile"][:, 0]
    first, last = runs(differs_from_previous(owner, tile))
    primitives = np.stack([owner[first], tile[first], first - starts[owner[first]], last - first + 1], axis=1)
    for mesh, layer, skip, count in primitives.tolist():
        if (skip, count) not in index_accessors:
            place = {"bufferView": index_view, "byteOffset": 24 * skip, "count": 6 * count}
            index_accessors[skip, count] = document.add("accessors", {**place, "componentType": UINT, "type": "SCALAR"})
        document.json["meshes"][mesh_of[mesh]]["primitives"].append(
            {"attributes": attributes_of[mesh], "indices": index_accessors[skip, count], "material": material_of[layer]}
        )
    return mesh_of
