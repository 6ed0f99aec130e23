"""One animated scene, which real exporters and optimisers wrote in many forms, reads alike from each."""

import json
import struct
from dataclasses import replace

import meshopt
import numpy as np
import pytest
from assets.test_context import corners_of
from gltf_samples import GltfText, import_bytes, import_path
from support import ROOT

from glowtown.assets.formats.context import ReadContext
from glowtown.core.errors import GlowtownError
from glowtown.mesh.pose import COLUMNS, posed_parts, rest_pose, values_at
from glowtown.mesh.retarget import retargeted

FIGURE = ROOT / "tests" / "data" / "figure"
COMPRESSED = sorted(path.name for path in FIGURE.glob("*-*.glb"))


def corners_at(model, animation, seconds):
    pose = rest_pose(model)
    nodes = list(model.nodes)
    for channel in animation.channels:
        (value,) = values_at(channel, np.float32([seconds]))
        if channel.path == "weights":
            nodes[channel.node] = replace(nodes[channel.node], morph_weights=tuple(value))
        else:
            pose[channel.node, COLUMNS[channel.path]] = value
    return corners_of(replace(model, nodes=tuple(nodes)), pose)


def gap(some, others):
    """The furthest that a row of either lies from every row of the other."""
    some, others = (each.reshape(-1, each.shape[-1]) for each in (some, others))
    distances = np.linalg.norm(some[:, None] - others, axis=2)
    return max(distances.min(axis=0).max(), distances.min(axis=1).max())


def only(animation, keep):
    return replace(animation, channels=tuple(filter(keep, animation.channels)))


@pytest.fixture(scope="module")
def original():
    return import_path(FIGURE / "figure.glb").model


@pytest.mark.parametrize("name", ["figure.fbx", "figure.dae", *COMPRESSED])
def test_bones_nodes_and_morphs_move_as_in_the_plain_gltf(name, original):
    imported = import_path(FIGURE / name)
    model = imported.model
    assert (imported.warnings, model.morph_names) == ((), ["Fat", "Nose"])
    assert "rig:Hips" in model.node_names
    expected = only(original.animations[0], lambda channel: channel.path != "weights" or name != "figure.dae")
    for seconds in (0, 0.4, 1):
        assert gap(corners_at(model, model.animations[0], seconds), corners_at(original, expected, seconds)) < 0.01


@pytest.mark.parametrize("name", ["figure.fbx", *COMPRESSED])
def test_normals_uvs_and_colours_are_those_of_the_plain_gltf(name, original):
    def vertices(model):
        nodes = tuple(replace(node, morph_weights=(0,) * len(node.morph_names)) for node in model.nodes)
        (body,) = (part for part in posed_parts(replace(model, nodes=nodes)) if part.colours is not None)
        return np.hstack([body.positions, body.normals, body.uvs]), np.hstack([body.positions, body.colours / 255])

    shape, colours = vertices(import_path(FIGURE / name).model)
    # Blender's glTF has the vertex colours in the wrong order, so those of its FBX are compared with its DAE's.
    twin = import_path(FIGURE / "figure.dae").model if name == "figure.fbx" else original
    assert gap(shape, vertices(original)[0]) < 0.02
    assert gap(colours, vertices(twin)[1]) < 0.02


def test_blenders_roughness_and_metalness_maps_come_through_fbx(original):
    def surface(model):
        (material,) = (each for each in model.materials if each.surface_image is not None)
        return model.images[material.surface_image].rgba[..., 1:3] * (material.roughness, material.metallic)

    assert np.array_equal(surface(import_path(FIGURE / "figure.fbx").model), surface(original))


@pytest.mark.parametrize("name", ["clip.fbx", "clip.dae"])
def test_a_file_of_bones_alone_moves_a_model_as_its_own_clip_does(name, original):
    clip = import_path(FIGURE / name).model
    assert not clip.parts
    own = only(original.animations[0], lambda channel: original.nodes[channel.node].name.startswith("rig:"))
    borrowed = retargeted(clip.animations[0], clip, original)
    assert gap(corners_at(original, borrowed, 0.4), corners_at(original, own, 0.4)) < 0.01


def test_a_meshopt_sequence_of_indices_is_read():
    file = GltfText()
    packed = file.json["bufferViews"][file.view(meshopt.encode_gltf_buffer(np.uint32([2, 0, 1]), "INDICES"))]
    rows = {"count": 3, "byteStride": 4, "mode": "INDICES"}
    packed["extensions"] = {"EXT_meshopt_compression": packed | rows}
    accessor = {"bufferView": len(file.json["bufferViews"]) - 1, "componentType": 5125, "count": 3, "type": "SCALAR"}
    file.json["accessors"].append(accessor)
    file.json["meshes"][0]["primitives"][0]["indices"] = len(file.json["accessors"]) - 1
    assert import_bytes(file.encode(), "a.gltf").model.parts[0].triangles.tolist() == [[2, 0, 1]]


def changed(name, change):
    """The file, after `change` has had its JSON."""
    data = (FIGURE / name).read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    fields = json.loads(data[20 : 20 + length])
    change(fields)
    text = json.dumps(fields).encode()
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + data[20 + length :]
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


@pytest.mark.parametrize("fault", [{"byteLength": 9}, {"count": 10**9}, {"mode": "QUADS"}, {"byteStride": 3}], ids=str)
def test_damaged_meshopt_data_is_named(fault):
    def damage(fields):
        for view in fields["bufferViews"]:
            view.get("extensions", {}).get("EXT_meshopt_compression", {}).update(fault)

    with pytest.raises(GlowtownError, match=r"bufferViews\[\d+\].* holds damaged meshopt data"):
        import_bytes(changed("gltfpack-cc.glb", damage))


def test_damaged_draco_data_is_named():
    def damage(fields):
        packed = fields["meshes"][0]["primitives"][0]["extensions"]["KHR_draco_mesh_compression"]
        fields["bufferViews"][packed["bufferView"]]["byteLength"] //= 2

    with pytest.raises(GlowtownError, match=r"meshes\[0\].* holds damaged Draco data"):
        import_bytes(changed("transform-draco.glb", damage))


@pytest.mark.parametrize("name", ["etc1s.ktx2", "uastc.ktx2"])
def test_a_ktx2_texture_is_read(name):
    context = ReadContext("a.gltf", "a.gltf", {name: (FIGURE / name).read_bytes()}.get)
    pixels = context.images[context.image_file(name)].rgba
    assert pixels[[0, -1], 0] == pytest.approx(np.array([(255, 0, 0, 255), (0, 0, 255, 128)]), abs=4)
