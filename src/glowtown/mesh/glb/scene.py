"""Writes a tree of named nodes, each of which may show a mesh of quads or a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

from glowtown.core.arrays import Ints, Vec3
from glowtown.mesh.glb.document import LINEAR, TRILINEAR, Document
from glowtown.mesh.glb.meshes import MeshWriter
from glowtown.mesh.glb.quad_meshes import add_quad_meshes
from glowtown.mesh.model import Model
from glowtown.mesh.quads import Quads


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
    mesh_of = add_quad_meshes(document, quads, counts, material_of) if len(quads) else {}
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
