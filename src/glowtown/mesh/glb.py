"""Writes binary glTF 2.0: one model with its skins and animations, or a tree of named quad meshes and models."""

import functools
import hashlib
import io
import itertools
import json
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Float3, Floats, Ints, differs_from_previous, expand, runs, starts_of
from glowtown.core.colour import to_linear
from glowtown.mesh.model import Animation, Image, Material, Model, Part, Skin, Wrap, Wraps
from glowtown.mesh.quads import Quads, face_normals, quad_indices, take

VERTEX_BUFFER = 34962
INDEX_BUFFER = 34963
FLOAT = 5126
UINT = 5125
USHORT = 5123
NEAREST = 9728
LINEAR = 9729
TRILINEAR = 9987
WRAP_CODES: dict[Wrap, int] = {"repeat": 10497, "clamp": 33071, "mirror": 33648}
STAND_IN_NAME = " (stand-in)"
"""Ends the name of an image that took the place of a missing one."""

TO_LINEAR = np.rint(65535 * to_linear(np.arange(256) / 255)).astype("u2")
"""From an sRGB byte to the linear 16 bits of a vertex colour."""

_COMPONENTS = {"float32": FLOAT, "uint32": UINT, "uint16": USHORT}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_ENCODER = json.JSONEncoder(separators=(",", ":"))

_ATTRIBUTES: dict[str, dict[str, Any]] = {
    "POSITION": {"componentType": FLOAT, "type": "VEC3"},
    "NORMAL": {"componentType": FLOAT, "type": "VEC3"},
    "TEXCOORD_0": {"componentType": FLOAT, "type": "VEC2"},
    "COLOR_0": {"componentType": USHORT, "type": "VEC4", "normalized": True},
}

_NEAREST_WITH_MIPMAPS = 9986
_STRENGTH = "KHR_materials_emissive_strength"


class Document:
    """A GLB file as it is built up: its JSON, and the arrays that will follow it."""

    def __init__(self) -> None:
        self.json: dict[str, Any] = {"asset": {"version": "2.0", "generator": "Glowtown"}, "scene": 0}
        self._blobs: list[memoryview] = []
        self._size = 0
        self._shared: dict[tuple[str, str], int] = {}

    def add(self, kind: str, entry: dict[str, Any]) -> int:
        entries = self.json.setdefault(kind, [])
        entries.append(entry)
        return len(entries) - 1

    def share(self, kind: str, entry: dict[str, Any]) -> int:
        """Add it, unless an equal one was shared before."""
        key = kind, json.dumps(entry)
        if key not in self._shared:
            self._shared[key] = self.add(kind, entry)
        return self._shared[key]

    def extension(self, name: str, settings: dict[str, Any]) -> dict[str, Any]:
        """An entry for an object's `extensions`."""
        if name not in (used := self.json.setdefault("extensionsUsed", [])):
            used.append(name)
        return {name: settings}

    def add_view(self, data: memoryview, **settings: int) -> int:
        view = {"buffer": 0, "byteOffset": self._size, "byteLength": data.nbytes, **settings}
        self._blobs.append(data)
        self._size += data.nbytes + -data.nbytes % 4
        return self.add("bufferViews", view)

    def add_array(self, rows: NDArray[Any], target: int = 0, *, limits: bool = False, normalized: bool = False) -> int:
        """An accessor for (count, width) values, in a view of their own."""
        view = self.add_view(np.ascontiguousarray(rows).data, **({"target": target} if target else {}))
        kind = {"componentType": _COMPONENTS[rows.dtype.name], "type": _TYPES[rows.shape[1]]}
        accessor = {"bufferView": view, "count": len(rows), **kind}
        if limits:
            accessor["min"] = [float(column.min()) for column in rows.T]
            accessor["max"] = [float(column.max()) for column in rows.T]
        if normalized:
            accessor["normalized"] = True
        return self.add("accessors", accessor)

    def add_node(
        self, name: str, translation: Sequence[float], rotation: Sequence[float], scale: Sequence[float]
    ) -> tuple[int, dict[str, Any]]:
        """Its number, and its entry for the caller to fill in."""
        entry: dict[str, Any] = {"name": name}
        if any(translation):
            entry["translation"] = [float(value) for value in translation]
        if any(rotation[:3]):
            entry["rotation"] = (np.array(rotation, np.float64) / np.linalg.norm(rotation)).tolist()
        if any(value != 1 for value in scale):
            entry["scale"] = [float(value) for value in scale]
        return self.add("nodes", entry), entry

    def finish_node(self, index: int) -> None:
        """As text it takes a fifth of the memory, and a large city has hundreds of thousands."""
        self.json["nodes"][index] = _compact(self.json["nodes"][index])

    def write(self, file: BinaryIO, roots: list[int]) -> None:
        self.json["scenes"] = [{"nodes": roots} if roots else {}]
        if self._size:
            self.json["buffers"] = [{"byteLength": self._size}]
        text = _compact({key: value for key, value in self.json.items() if key != "nodes"})
        if nodes := [node if isinstance(node, bytes) else _compact(node) for node in self.json.get("nodes", ())]:
            text = b'%b,"nodes":[%b]}' % (text[:-1], b",".join(nodes))
        text += b" " * (-len(text) % 4)
        binary_header = struct.pack("<I4s", self._size, b"BIN\0") if self._size else b""
        length = 20 + len(text) + len(binary_header) + self._size
        file.write(struct.pack("<4sIII4s", b"glTF", 2, length, len(text), b"JSON"))
        file.writelines((text, binary_header))
        for blob in self._blobs:
            file.write(blob)
            file.write(bytes(-blob.nbytes % 4))


def _compact(value: object) -> bytes:
    return _ENCODER.encode(value).encode()


@dataclass(slots=True)
class Node:
    name: str
    mesh: int | None = None
    children: Sequence["Node"] = ()
    extras: dict[str, Any] | None = None
    model: int | None = None
    """Shown instead of a mesh."""
    translation: Float3 = (0.0, 0.0, 0.0)
    rotation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    scale: Float3 = (1.0, 1.0, 1.0)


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
    credit: str = "",
) -> None:
    """`quads` holds mesh after mesh, with `counts` in each. `materials` has an entry for every tile used.

    `models` are flattened. Each is written once, however many nodes show it.
    """
    document = Document()
    if credit:
        document.json["asset"]["copyright"] = credit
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


class MeshWriter:
    """Nothing is written until it is used, and nothing twice, even across models."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._meshes: dict[tuple[Model, tuple[int, ...], bool], int] = {}
        self._primitives: dict[tuple[Model, int, bool], dict[str, Any]] = {}
        self._images: dict[Image, int] = {}
        self._image_with_texels: dict[tuple[tuple[int, ...], bytes], int] = {}

    def mesh(
        self, model: Model, parts: Sequence[int], name: str, *, skinned: bool = False, morphs: Sequence[str] = ()
    ) -> int | None:
        """None if the parts have no triangles, since glTF has no empty meshes."""
        drawn = tuple(part for part in parts if len(model.parts[part].triangles))
        if not drawn:
            return None
        if (model, drawn, skinned) not in self._meshes:
            for part in drawn:
                if (model, part, skinned) not in self._primitives:
                    self._primitives[model, part, skinned] = self._primitive(
                        model, model.parts[part], skinned, len(morphs)
                    )
            primitives = [self._primitives[model, part, skinned] for part in drawn]
            mesh = {"name": name, "primitives": primitives} | ({"extras": {"targetNames": morphs}} if morphs else {})
            self._meshes[model, drawn, skinned] = self._document.add("meshes", mesh)
        return self._meshes[model, drawn, skinned]

    def _primitive(self, model: Model, part: Part, skinned: bool, morphs: int) -> dict[str, Any]:
        add = self._document.add_array
        material = model.materials[part.material]
        attributes = {"POSITION": add(np.asarray(part.positions, np.float32), VERTEX_BUFFER, limits=True)}
        if part.normals is not None:
            normals = np.asarray(part.normals, np.float32)
            # Flattening a node to a plane leaves the faces on its rim with no direction.
            if not (pointing := np.einsum("ki,ki->k", normals, normals) > 0.5).all():
                normals = np.where(pointing[:, None], normals, np.array([0, 1, 0], np.float32))
            attributes["NORMAL"] = add(normals, VERTEX_BUFFER)
        if part.uvs is not None or any(image is not None for image, _ in material.maps):
            uvs = np.zeros((len(part.positions), 2)) if part.uvs is None else part.uvs
            attributes["TEXCOORD_0"] = add(np.asarray(uvs, np.float32), VERTEX_BUFFER)
        for index, uvs in enumerate(() if part.map_uvs is None else np.hsplit(part.map_uvs, 3), 1):
            attributes[f"TEXCOORD_{index}"] = add(np.asarray(uvs, np.float32), VERTEX_BUFFER)
        if part.colours is not None:
            colours = TO_LINEAR[part.colours]
            colours[:, 3] = part.colours[:, 3].astype(np.uint16) * 257
            attributes["COLOR_0"] = add(colours, VERTEX_BUFFER, normalized=True)
        if skinned and part.joints is not None and part.weights is not None:
            joints, weights = strongest_four(part.joints, part.weights)
            attributes["JOINTS_0"], attributes["WEIGHTS_0"] = add(joints, VERTEX_BUFFER), add(weights, VERTEX_BUFFER)
        # The highest value of an index type is reserved, to restart a strip.
        indices = np.asarray(part.triangles, np.uint16 if len(part.positions) < 65536 else np.uint32).reshape(-1, 1)
        surface = self._document.share("materials", self._material(model, material, part.map_uvs is not None))
        primitive = {"attributes": attributes, "indices": add(indices, INDEX_BUFFER), "material": surface}
        return primitive | ({"targets": self._targets(part, morphs)} if morphs else {})

    def _targets(self, part: Part, count: int) -> list[dict[str, int]]:
        """Every primitive of a mesh must have them all."""
        add = self._document.add_array
        positions = np.zeros((len(part.positions), count, 3)) if part.morph_positions is None else part.morph_positions
        targets = [{"POSITION": add(positions[:, at].astype("f4"), VERTEX_BUFFER, limits=True)} for at in range(count)]
        if part.morph_normals is not None:
            for at, target in enumerate(targets):
                target["NORMAL"] = add(part.morph_normals[:, at].astype("f4"), VERTEX_BUFFER)
        return targets

    def _material(self, model: Model, material: Material, has_own_uvs: bool) -> dict[str, Any]:
        *colour, metallic, roughness = np.clip([*material.colour, material.metallic, material.roughness], 0, 1).tolist()
        surface = {"baseColorFactor": colour, "metallicFactor": metallic, "roughnessFactor": roughness}
        entry: dict[str, Any] = {"name": material.name, "pbrMetallicRoughness": surface}
        places = (surface, "baseColorTexture"), (entry, "emissiveTexture"), (entry, "normalTexture")
        for index, (image, wraps) in enumerate(material.maps):
            owner, key = (*places, (surface, "metallicRoughnessTexture"))[index]
            if image is not None:
                owner[key] = {"index": self._texture(model.images[image], material.nearest, wraps)}
                owner[key] |= {"texCoord": index} if has_own_uvs and index else {}
        if material.surface_image is not None:
            entry["occlusionTexture"] = surface["metallicRoughnessTexture"]
        if (brightest := float(max(material.emissive))) > 0:
            entry["emissiveFactor"] = [max(float(value), 0) / max(brightest, 1) for value in material.emissive]
        if brightest > 1:
            entry["extensions"] = self._document.extension(_STRENGTH, {"emissiveStrength": brightest})
        if material.unlit:
            entry["extensions"] = self._document.extension("KHR_materials_unlit", {})
        if material.alpha != "opaque":
            entry["alphaMode"] = material.alpha.upper()
        if material.alpha == "mask":
            entry["alphaCutoff"] = max(float(material.alpha_cutoff), 0)
        if material.double_sided:
            entry["doubleSided"] = True
        return entry

    def _texture(self, image: Image, nearest: bool, wraps: Wraps) -> int:
        sampler = {"magFilter": LINEAR, "minFilter": TRILINEAR}
        if nearest:
            sampler = {"magFilter": NEAREST, "minFilter": _NEAREST_WITH_MIPMAPS}
        sampler |= {
            key: WRAP_CODES[wrap] for key, wrap in zip(("wrapS", "wrapT"), wraps, strict=True) if wrap != "repeat"
        }
        if image not in self._images:
            self._images[image] = self._image(image)
        share = self._document.share
        return share("textures", {"source": self._images[image], "sampler": share("samplers", sampler)})

    def _image(self, image: Image) -> int:
        from PIL.Image import fromarray

        texels = image.rgba.shape, hashlib.sha256(np.ascontiguousarray(image.rgba).data).digest()
        if texels not in self._image_with_texels:
            png = io.BytesIO()
            fromarray(image.rgba[..., :3] if image.rgba[..., 3].min() == 255 else image.rgba).save(png, "PNG")
            name = image.name + (STAND_IN_NAME if image.stand_in else "")
            entry = {"name": name, "bufferView": self._document.add_view(png.getbuffer()), "mimeType": "image/png"}
            self._image_with_texels[texels] = self._document.add("images", entry)
        return self._image_with_texels[texels]


def write_model(file: BinaryIO, model: Model) -> None:
    """Nodes keep their numbers. Any that glTF's rules call for besides come after them."""
    document = Document()
    meshes = MeshWriter(document)
    entries = [document.add_node(node.name, node.translation, node.rotation, node.scale)[1] for node in model.nodes]
    root_of: list[int] = []
    skin_of: dict[int, int] = {}
    for index, (node, entry) in enumerate(zip(model.nodes, entries, strict=True)):
        root_of.append(index if node.parent < 0 else root_of[node.parent])
        if node.parent >= 0:
            entries[node.parent].setdefault("children", []).append(index)
        bent = {part for part in node.parts if node.skin is not None and model.parts[part].weights is not None}
        mesh_of = functools.partial(meshes.mesh, model, name=node.name, morphs=node.morph_names)
        skinned = mesh_of([part for part in node.parts if part in bent], skinned=True)
        if skinned is not None and node.skin is not None:
            if node.skin not in skin_of:
                skin_of[node.skin] = _add_skin(document, model.skins[node.skin])
            entry["mesh"], entry["skin"] = skinned, skin_of[node.skin]
        # A glTF mesh is skinned throughout or not at all.
        if (rigid := mesh_of([part for part in node.parts if part not in bent])) is not None:
            if "mesh" in entry:
                _add_child(document, index, {"name": node.name, "mesh": rigid})
            else:
                entry["mesh"] = rigid
        if node.morph_names and "mesh" in entry:
            entry["weights"] = [float(weight) for weight in node.morph_weights]
    for animation in model.animations:
        _add_animation(document, animation)

    roots = sorted(set(root_of))
    # The joints of a skin must have an ancestor in common.
    if any(len({root_of[joint] for joint in model.skins[skin].joints}) > 1 for skin in skin_of):
        roots = [document.add("nodes", {"name": "root", "children": roots})]
    document.write(file, roots)


def _add_child(document: Document, parent: int, entry: dict[str, Any]) -> int:
    child = document.add("nodes", entry)
    document.json["nodes"][parent].setdefault("children", []).append(child)
    return child


def _add_skin(document: Document, skin: Skin) -> int:
    # No node may be a joint twice, so a child that moves with it stands in.
    joints: dict[int, None] = {}
    for joint in skin.joints:
        joints[_add_child(document, joint, {}) if joint in joints else joint] = None
    matrices = skin.inverse_bind.astype(np.float32)
    matrices[:, 3] = 0, 0, 0, 1
    columns = document.add_array(matrices.transpose(0, 2, 1).reshape(-1, 16))
    return document.add("skins", {"joints": [int(joint) for joint in joints], "inverseBindMatrices": columns})


def _add_animation(document: Document, animation: Animation) -> None:
    samplers = []
    channels = []
    inputs: dict[bytes, int] = {}
    for (node, path), channel in {(each.node, each.path): each for each in animation.channels}.items():
        times, values = rising_keys(channel.times, channel.values)
        if path == "rotation":
            values = unit_rotations(values)
        if path == "weights":
            if "weights" not in document.json["nodes"][node]:
                continue
            values = values.reshape(-1, 1)
        if (key := times.tobytes()) not in inputs:
            inputs[key] = document.add_array(times[:, None], limits=True)
        interpolation = "STEP" if channel.step else "LINEAR"
        samplers.append({"input": inputs[key], "output": document.add_array(values), "interpolation": interpolation})
        channels.append({"sampler": len(samplers) - 1, "target": {"node": int(node), "path": path}})
    if channels:
        document.add("animations", {"name": animation.name, "samplers": samplers, "channels": channels})


def strongest_four(joints: Ints, weights: Floats) -> tuple[NDArray[np.uint16], Floats]:
    """From (n, 4 or more) to (n, 4), summing to 1, with no joint twice and joint 0 wherever there is no weight."""
    weights = np.clip(np.nan_to_num(weights), 0, 1e30).astype(np.float32)
    for first, second in itertools.combinations(range(joints.shape[1]), 2):
        twice = (joints[:, first] == joints[:, second]) & (weights[:, first] > 0)
        weights[twice, first] += weights[twice, second]
        weights[twice, second] = 0
    if joints.shape[1] > 4:
        strongest = np.argsort(-weights, axis=1, kind="stable")[:, :4]
        joints, weights = np.take_along_axis(joints, strongest, 1), np.take_along_axis(weights, strongest, 1)
    weights[~weights.any(axis=1), 0] = 1
    total = weights.sum(axis=1, keepdims=True, dtype=np.float64)
    weights = (weights / np.where(np.abs(total - 1) < 1e-7, 1, total)).astype(np.float32)
    return np.where(weights > 0, np.minimum(joints.astype(np.uint32), 65535), 0).astype(np.uint16), weights


def rising_keys(times: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Keys in order from time 0 on, as float32. Of those that share a time, the last counts."""
    order = np.argsort(times, kind="stable")
    times = np.maximum(times[order], 0).astype(np.float32)
    last = np.diff(times, append=np.inf) > 0
    return times[last], values[order[last]].astype(np.float32)


def unit_rotations(rotations: Floats) -> Floats:
    """(k, 4). Those of unit length already keep their exact values, and those of no length turn nothing."""
    length = np.linalg.norm(rotations.astype(np.float64), axis=1, keepdims=True)
    unit = np.where(length > 1e-12, rotations / np.maximum(length, 1e-12), (0, 0, 0, 1))
    return np.where(np.abs(length - 1) < 1e-6, rotations, unit).astype(rotations.dtype)
