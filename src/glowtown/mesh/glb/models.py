"""Writes a model: its parts, materials and images, and if it is the whole file, its nodes, skins and animations."""

import hashlib
import io
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np

from glowtown.mesh.glb.document import (
    CLAMP,
    INDEX_BUFFER,
    LINEAR,
    NEAREST,
    STAND_IN_NAME,
    TO_LINEAR,
    TRILINEAR,
    VERTEX_BUFFER,
    Document,
)
from glowtown.mesh.glb.strict import rising_keys, strongest_four, unit_rotations
from glowtown.mesh.model import Animation, Image, Material, Model, Part, Skin

_NEAREST_WITH_MIPMAPS = 9986
_STRENGTH = "KHR_materials_emissive_strength"


class MeshWriter:
    """Nothing is written until it is used, and nothing twice, even across models."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._meshes: dict[tuple[Model, tuple[int, ...], bool], int] = {}
        self._primitives: dict[tuple[Model, int, bool], dict[str, Any]] = {}
        self._images: dict[Image, int] = {}
        self._image_with_texels: dict[tuple[tuple[int, ...], bytes], int] = {}

    def mesh(self, model: Model, parts: Sequence[int], name: str, *, skinned: bool = False) -> int | None:
        """None if the parts have no triangles, since glTF has no empty meshes."""
        drawn = tuple(part for part in parts if len(model.parts[part].triangles))
        if not drawn:
            return None
        if (model, drawn, skinned) not in self._meshes:
            for part in drawn:
                if (model, part, skinned) not in self._primitives:
                    self._primitives[model, part, skinned] = self._primitive(model, model.parts[part], skinned)
            primitives = [self._primitives[model, part, skinned] for part in drawn]
            self._meshes[model, drawn, skinned] = self._document.add("meshes", {"name": name, "primitives": primitives})
        return self._meshes[model, drawn, skinned]

    def _primitive(self, model: Model, part: Part, skinned: bool) -> dict[str, Any]:
        add, material = self._document.add_array, model.materials[part.material]
        attributes = {"POSITION": add(np.asarray(part.positions, np.float32), VERTEX_BUFFER, limits=True)}
        if part.normals is not None:
            normals = np.asarray(part.normals, np.float32)
            # Flattening a node to a plane leaves the faces on its rim with no direction.
            if not (pointing := np.einsum("ki,ki->k", normals, normals) > 0.5).all():
                normals = np.where(pointing[:, None], normals, np.array([0, 1, 0], np.float32))
            attributes["NORMAL"] = add(normals, VERTEX_BUFFER)
        if part.uvs is not None or {material.image, material.emissive_image, material.normal_image} != {None}:
            uvs = np.zeros((len(part.positions), 2)) if part.uvs is None else part.uvs
            attributes["TEXCOORD_0"] = add(np.asarray(uvs, np.float32), VERTEX_BUFFER)
        if part.colours is not None:
            colours = TO_LINEAR[part.colours]
            colours[:, 3] = part.colours[:, 3].astype(np.uint16) * 257
            attributes["COLOR_0"] = add(colours, VERTEX_BUFFER, normalized=True)
        if skinned and part.joints is not None and part.weights is not None:
            joints, weights = strongest_four(part.joints, part.weights)
            attributes["JOINTS_0"], attributes["WEIGHTS_0"] = add(joints, VERTEX_BUFFER), add(weights, VERTEX_BUFFER)
        # The highest value of an index type is reserved, to restart a strip.
        indices = np.asarray(part.triangles, np.uint16 if len(part.positions) < 65536 else np.uint32).reshape(-1, 1)
        surface = self._document.share("materials", self._material(model, material))
        return {"attributes": attributes, "indices": add(indices, INDEX_BUFFER), "material": surface}

    def _material(self, model: Model, material: Material) -> dict[str, Any]:
        *colour, metallic, roughness = np.clip([*material.colour, material.metallic, material.roughness], 0, 1).tolist()
        surface = {"baseColorFactor": colour, "metallicFactor": metallic, "roughnessFactor": roughness}
        entry: dict[str, Any] = {"name": material.name, "pbrMetallicRoughness": surface}
        for owner, key, image in (
            (surface, "baseColorTexture", material.image),
            (entry, "emissiveTexture", material.emissive_image),
            (entry, "normalTexture", material.normal_image),
        ):
            if image is not None:
                owner[key] = {"index": self._texture(model.images[image], material)}
        if (brightest := float(max(material.emissive))) > 0:
            entry["emissiveFactor"] = [max(float(value), 0) / max(brightest, 1) for value in material.emissive]
        if brightest > 1:
            entry["extensions"] = {_STRENGTH: {"emissiveStrength": brightest}}
            self._document.json["extensionsUsed"] = [_STRENGTH]
        if material.alpha != "opaque":
            entry["alphaMode"] = material.alpha.upper()
        if material.alpha == "mask":
            entry["alphaCutoff"] = max(float(material.alpha_cutoff), 0)
        if material.double_sided:
            entry["doubleSided"] = True
        return entry

    def _texture(self, image: Image, material: Material) -> int:
        sampler = {"magFilter": LINEAR, "minFilter": TRILINEAR}
        if material.nearest:
            sampler = {"magFilter": NEAREST, "minFilter": _NEAREST_WITH_MIPMAPS}
        if material.clamp:
            sampler |= {"wrapS": CLAMP, "wrapT": CLAMP}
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
        skinned = meshes.mesh(model, [part for part in node.parts if part in bent], node.name, skinned=True)
        if skinned is not None and node.skin is not None:
            if node.skin not in skin_of:
                skin_of[node.skin] = _add_skin(document, model.skins[node.skin])
            entry["mesh"], entry["skin"] = skinned, skin_of[node.skin]
        # A glTF mesh is skinned throughout or not at all.
        if (rigid := meshes.mesh(model, [part for part in node.parts if part not in bent], node.name)) is not None:
            if "mesh" in entry:
                _add_child(document, index, {"name": node.name, "mesh": rigid})
            else:
                entry["mesh"] = rigid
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
    samplers, channels = [], []
    inputs: dict[bytes, int] = {}
    for (node, path), channel in {(each.node, each.path): each for each in animation.channels}.items():
        times, values = rising_keys(channel.times, channel.values)
        if path == "rotation":
            values = unit_rotations(values)
        if (key := times.tobytes()) not in inputs:
            inputs[key] = document.add_array(times[:, None], limits=True)
        interpolation = "STEP" if channel.step else "LINEAR"
        samplers.append({"input": inputs[key], "output": document.add_array(values), "interpolation": interpolation})
        channels.append({"sampler": len(samplers) - 1, "target": {"node": int(node), "path": path}})
    if channels:
        document.add("animations", {"name": animation.name, "samplers": samplers, "channels": channels})
