"""Writes a tree of named nodes, each of which may show a mesh of quads or a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np

from glowtown.core.arrays import Ints, Vec3, differs_from_previous, expand, runs, starts_of
from glowtown.mesh.glb.document import (
    FLOAT,
    INDEX_BUFFER,
    LINEAR,
    TO_LINEAR,
    TRILINEAR,
    UINT,
    USHORT,
    VERTEX_BUFFER,
    Document,
)
from glowtown.mesh.glb.models import MeshWriter
from glowtown.mesh.model import Model
from glowtown.mesh.quads import Quads, face_normals, quad_indices, take

_ATTRIBUTES: dict[str, dict[str, Any]] = {
    "POSITION": {"componentType": FLOAT, "type": "VEC3"},
    "NORMAL": {"componentType": FLOAT, "type": "VEC3"},
    "TEXCOORD_0": {"componentType": FLOAT, "type": "VEC2"},
    "COLOR_0": {"componentType": USHORT, "type": "VEC4", "normalized": True},
}


@dataclass(slots=True)
class Node:
    name: str
    mesh: int | None = None
    children: Sequence["Node"] = ()
    extras: dict[str, Any] | None = None
    model: int | None = None
    """Shown instead of a mesh."""
    translation: Vec3 = (0.0, 0.0, 0.0)
    rotation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    scale: Vec3 = (1.0, 1.0, 1.0)


@dataclass(frozen=True)
class TexturedMaterial:
    name: str
    png: bytes


def write_glb(
    file: BinaryIO,
    roots: Sequence[Node],
    quads: Quads,
    counts: Ints,
    materials: dict[int, TexturedMaterial],
    models: Sequence[Model] = (),
) -> None:
    """`quads` holds mesh after mesh, with `counts` in each. `materials` has an entry for every tile used.

    `models` are flattened. Each is written once, however many nodes show it.
    """
    document = Document()
    material_of = {tile: _add_material(document, material) for tile, material in materials.items()}
    mesh_of = _add_quad_meshes(document, quads, counts, material_of) if len(quads) else {}
    meshes = MeshWriter(document)

    def add_node(node: Node) -> int:
        index, entry = document.add_node(node.name, node.translation, node.rotation, node.scale)
        if node.model is not None:
            model = models[node.model]
            if (mesh := meshes.mesh(model, range(len(model.parts)), f"model_{node.model}")) is not None:
                entry["mesh"] = mesh
        elif node.mesh in mesh_of:
            entry["mesh"] = mesh_of[node.mesh]
            document.json["meshes"][entry["mesh"]]["name"] = node.name
        if node.children:
            entry["children"] = [add_node(child) for child in node.children]
        if node.extras:
            entry["extras"] = node.extras
        document.finish_node(index)
        return index

    document.write(file, [add_node(root) for root in roots])


def _add_material(document: Document, material: TexturedMaterial) -> int:
    view = document.add_view(memoryview(material.png))
    image = document.add("images", {"name": material.name, "bufferView": view, "mimeType": "image/png"})
    sampler = document.share("samplers", {"magFilter": LINEAR, "minFilter": TRILINEAR})
    texture = document.add("textures", {"source": image, "sampler": sampler})
    surface = {"baseColorTexture": {"index": texture}, "metallicFactor": 0, "roughnessFactor": 0.9}
    return document.add("materials", {"name": material.name, "pbrMetallicRoughness": surface})


def _add_quad_meshes(document: Document, quads: Quads, counts: Ints, material_of: dict[int, int]) -> dict[int, int]:
    """All at once, in a few long buffers. A mesh's primitives share its vertices. Empty meshes are left out."""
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
