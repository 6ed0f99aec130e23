"""Writes a tree of named quad meshes as binary glTF 2.0."""

import json
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np

from glowtown.core.arrays import Ints, differs_from_previous, expand, runs, starts_of
from glowtown.mesh.quads import Quads, face_normals, quad_indices, take

_FLOAT, _UINT, _USHORT = 5126, 5125, 5123
_VERTEX_BUFFER, _INDEX_BUFFER = 34962, 34963
_LINEAR, _TRILINEAR = 9729, 9987
_SRGB = np.arange(256) / 255
_TO_LINEAR = np.rint(65535 * np.where(_SRGB <= 0.04045, _SRGB / 12.92, ((_SRGB + 0.055) / 1.055) ** 2.4))
_ATTRIBUTES: dict[str, dict[str, Any]] = {
    "POSITION": {"componentType": _FLOAT, "type": "VEC3"},
    "NORMAL": {"componentType": _FLOAT, "type": "VEC3"},
    "TEXCOORD_0": {"componentType": _FLOAT, "type": "VEC2"},
    "COLOR_0": {"componentType": _USHORT, "type": "VEC4", "normalized": True},
}


@dataclass
class Node:
    name: str
    mesh: int | None = None
    children: list["Node"] = field(default_factory=list)
    extras: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class TexturedMaterial:
    name: str
    png: bytes


def write_glb(
    file: BinaryIO, roots: Sequence[Node], quads: Quads, counts: Ints, materials: dict[int, TexturedMaterial]
) -> None:
    """`quads` holds mesh after mesh, with `counts` in each. `materials` has an entry for every tile used."""
    document = _Document()
    material_of = {tile: document.add_material(material) for tile, material in materials.items()}
    mesh_of = document.add_meshes(quads, counts, material_of)
    document.json["scenes"] = [{"nodes": [document.add_node(root, mesh_of) for root in roots]}]
    document.write(file)


class _Document:
    def __init__(self) -> None:
        self.json: dict[str, Any] = {
            "asset": {"version": "2.0", "generator": "Glowtown"},
            "scene": 0,
            "samplers": [{"magFilter": _LINEAR, "minFilter": _TRILINEAR}],
        }
        self._blobs: list[memoryview] = []
        self._size = 0

    def add_material(self, material: TexturedMaterial) -> int:
        view = self._add_view(memoryview(material.png))
        image = self._add("images", {"name": material.name, "bufferView": view, "mimeType": "image/png"})
        texture = self._add("textures", {"source": image, "sampler": 0})
        surface = {"baseColorTexture": {"index": texture}, "metallicFactor": 0, "roughnessFactor": 0.9}
        return self._add("materials", {"name": material.name, "pbrMetallicRoughness": surface})

    def add_meshes(self, quads: Quads, counts: Ints, material_of: dict[int, int]) -> dict[int, int]:
        """A mesh's primitives share its vertices, and all share one run of indices. Empty meshes are left out."""
        owner, _ = expand(counts)
        quads = take(quads, np.lexsort((quads["tile"][:, 0], owner)))
        positions = np.ascontiguousarray(quads["position"])
        colours = np.full((len(quads), 4, 4), 65535, np.uint16)
        colours[..., :3] = _TO_LINEAR[quads["tint"][:, :1]]
        normals = np.repeat(face_normals(positions).astype(np.float32)[:, None], 4, axis=1)
        columns = positions, normals, np.ascontiguousarray(quads["uv"]), colours
        views = {
            name: (self._add_view(column.data, target=_VERTEX_BUFFER, byteStride=column[0, 0].nbytes), column[0].nbytes)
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
                place = {
                    "bufferView": view,
                    "byteOffset": int(starts[mesh]) * quad_bytes,
                    "count": 4 * int(counts[mesh]),
                }
                limits = {"min": low, "max": high} if name == "POSITION" else {}
                attributes[name] = self._add("accessors", place | _ATTRIBUTES[name] | limits)
            mesh_of[mesh] = self._add("meshes", {"primitives": []})

        index_view = self._add_view(quad_indices(int(counts.max())).data, target=_INDEX_BUFFER)
        index_accessors: dict[tuple[int, int], int] = {}
        tile = quads["tile"][:, 0]
        first, last = runs(differs_from_previous(owner, tile))
        primitives = np.stack([owner[first], tile[first], first - starts[owner[first]], last - first + 1], axis=1)
        for mesh, layer, skip, count in primitives.tolist():
            if (skip, count) not in index_accessors:
                place = {"bufferView": index_view, "byteOffset": 24 * skip, "count": 6 * count}
                index_accessors[skip, count] = self._add(
                    "accessors", {**place, "componentType": _UINT, "type": "SCALAR"}
                )
            self.json["meshes"][mesh_of[mesh]]["primitives"].append(
                {
                    "attributes": attributes_of[mesh],
                    "indices": index_accessors[skip, count],
                    "material": material_of[layer],
                }
            )
        return mesh_of

    def add_node(self, node: Node, mesh_of: dict[int, int]) -> int:
        entry: dict[str, Any] = {"name": node.name}
        index = self._add("nodes", entry)
        if node.mesh in mesh_of:
            entry["mesh"] = mesh_of[node.mesh]
            self.json["meshes"][entry["mesh"]]["name"] = node.name
        if node.children:
            entry["children"] = [self.add_node(child, mesh_of) for child in node.children]
        if node.extras:
            entry["extras"] = node.extras
        return index

    def write(self, file: BinaryIO) -> None:
        self.json["buffers"] = [{"byteLength": self._size}]
        text = json.dumps(self.json, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        file.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + self._size, len(text), b"JSON"))
        file.write(text)
        file.write(struct.pack("<I4s", self._size, b"BIN\0"))
        for blob in self._blobs:
            file.write(blob)
            file.write(bytes(-blob.nbytes % 4))

    def _add(self, kind: str, entry: dict[str, Any]) -> int:
        entries = self.json.setdefault(kind, [])
        entries.append(entry)
        return len(entries) - 1

    def _add_view(self, data: memoryview, **settings: int) -> int:
        view = {"buffer": 0, "byteOffset": self._size, "byteLength": data.nbytes, **settings}
        self._blobs.append(data)
        self._size += data.nbytes + -data.nbytes % 4
        return self._add("bufferViews", view)
