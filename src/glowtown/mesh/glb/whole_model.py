"""Writes one model, with its nodes, skins and animations."""

from typing import Any, BinaryIO

import numpy as np

from glowtown.mesh.glb.document import Document
from glowtown.mesh.glb.meshes import MeshWriter
from glowtown.mesh.glb.strict import rising_keys, unit_rotations
from glowtown.mesh.model import Animation, Model, Skin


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
