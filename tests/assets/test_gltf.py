import copy
import json
import math
import random
import re
import struct

import numpy as np
import pytest
from gltf_samples import RED_OVER_BLUE, TRIANGLE, GltfText, bending_bar, data_uri, import_bytes
from hypothesis import given
from hypothesis import strategies as st
from support import encode

from glowtown.core.errors import GlowtownError
from glowtown.mesh.measure import measure
from glowtown.mesh.pose import matrices_of, posed_parts, rest_pose

PNG = encode(RED_OVER_BLUE.rgba)
SQUARE = np.float32([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])


def model_of(file, files=None):
    return import_bytes(file.encode(), files=files).model


def textured(uri=None, **reference):
    file = GltfText()
    file.attribute("TEXCOORD_0", TRIANGLE[:, :2])
    file.primitive["material"] = 0
    file.json.update(
        materials=[{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, **reference}}}],
        textures=[{"source": 0}],
        images=[{"uri": uri or data_uri(PNG)}],
    )
    return file


def add_animation(file, times, values, interpolation="LINEAR", path="translation", **fields):
    inputs, outputs = file.accessor(np.float32(times)), file.accessor(np.float32(values))
    samplers = [{"input": inputs, "output": outputs, "interpolation": interpolation}]
    channels = [{"sampler": 0, "target": {"node": 0, "path": path}}]
    file.json.setdefault("animations", []).append({"samplers": samplers, "channels": channels, **fields})


def add_skin(file, joints, weights):
    for number in range(len(joints) // 4):
        file.attribute(f"JOINTS_{number}", np.uint8([joints[4 * number :][:4]] * 3))
        file.attribute(f"WEIGHTS_{number}", np.uint8([weights[4 * number :][:4]] * 3), normalized=True)
    file.json["nodes"] += [{"translation": [x, 0, 0]} for x in range(8)]
    file.json["skins"], file.node["skin"] = [{"joints": list(range(1, 9))}], 0


def add_sparse(file, rows, values):
    indices = {"bufferView": file.view(np.uint8(rows).tobytes()), "componentType": 5121}
    values = {"bufferView": file.view(np.float32(values).tobytes())}
    file.json["accessors"][0]["sparse"] = {"count": len(rows), "indices": indices, "values": values}


def test_interleaved_attributes_are_pulled_apart():
    file = GltfText()
    view = file.view(np.float32(np.c_[[7, 7, 7], TRIANGLE, [(0, 1, 0)] * 3]).tobytes(), byteStride=28)
    file.attribute("POSITION", TRIANGLE, bufferView=view, byteOffset=4)
    file.attribute("NORMAL", TRIANGLE, bufferView=view, byteOffset=16)
    (part,) = model_of(file).parts
    assert (part.positions.tolist(), part.normals.tolist()) == (TRIANGLE.tolist(), [[0, 1, 0]] * 3)


@pytest.mark.parametrize(("normalized", "low", "high"), [(True, -1, 1), (False, -128, 127)])
def test_quantised_positions_are_scaled_only_if_normalised(normalized, low, high):
    file = GltfText(np.int8([(-128, 0, 0), (127, 0, 0), (0, 127, 0)]), normalized=normalized)
    file.json["extensionsRequired"] = ["KHR_mesh_quantization"]
    assert model_of(file).parts[0].positions[:, 0].tolist() == [low, high, 0]


@pytest.mark.parametrize("over_zeros", [False, True])
def test_sparse_values_replace_their_rows(over_zeros):
    file = GltfText(TRIANGLE + np.float32(0 if over_zeros else 0.5))
    add_sparse(file, [1, 2], [(4, 0, 0), (0, 5, 0)])
    if over_zeros:
        del file.json["accessors"][0]["bufferView"]
    assert model_of(file).parts[0].positions.tolist() == [[0 if over_zeros else 0.5] * 3, [4, 0, 0], [0, 5, 0]]


@pytest.mark.parametrize(("mode", "indices"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])], ids=["strip", "fan"])
def test_strips_and_fans_keep_their_fronts(mode, indices):
    file = GltfText(SQUARE)
    file.primitive.update(mode=mode, indices=file.accessor(np.uint8(indices)))
    model = model_of(file)
    assert measure(model).area == 1
    assert model.parts[0].normals.tolist() == [[0, 0, 1]] * 4


def test_lines_are_left_out_with_a_warning():
    file = GltfText()
    file.json["meshes"][0]["primitives"].append(file.primitive | {"mode": 1})
    imported = import_bytes(file.encode())
    assert (measure(imported.model).area, ["lines" in warning for warning in imported.warnings]) == (0.5, [True])


def test_vertex_colours_become_srgb():
    file = GltfText()
    file.attribute("COLOR_0", np.float32([(1, 0.5, 0)] * 3))
    assert model_of(file).parts[0].colours.tolist() == [[255, 188, 0, 255]] * 3


@pytest.mark.parametrize(
    ("uri", "stored"), [("red%20brick.png", "red brick.png"), ("100%25.png", "100%25.png"), ("a b/c.png", "a b/c.png")]
)
def test_side_files_are_found_whether_or_not_their_names_are_encoded(uri, stored):
    file = textured(uri)
    file.json["buffers"][0]["uri"] = "my%20data.bin"
    model = model_of(file, {stored: PNG, "my data.bin": TRIANGLE.tobytes()})
    assert np.array_equal(model.images[0].rgba, RED_OVER_BLUE.rgba)


@pytest.mark.parametrize("uri", ["gone.png", data_uri(PNG[:40])], ids=["missing", "damaged"])
def test_a_texture_that_cannot_be_had_gets_a_warning_and_a_stand_in(uri):
    imported = import_bytes(textured(uri).encode())
    assert imported.model.images[imported.model.materials[0].image].stand_in
    assert (measure(imported.model).textures, len(imported.warnings)) == (0, 1)


def test_a_webp_texture_is_read():
    file = textured(data_uri(encode(RED_OVER_BLUE.rgba, "WEBP", lossless=True)))
    file.json["textures"] = [{"extensions": {"EXT_texture_webp": {"source": 0}}}]
    assert np.array_equal(model_of(file).images[0].rgba, RED_OVER_BLUE.rgba)


def test_a_texture_transform_scales_then_turns_then_moves_the_set_that_it_names():
    transform = {"scale": [2, 3], "rotation": math.pi / 2, "offset": [1, 5], "texCoord": 1}
    file = textured(extensions={"KHR_texture_transform": transform})
    file.attribute("TEXCOORD_0", np.zeros((3, 2), np.float32))
    file.attribute("TEXCOORD_1", TRIANGLE[:, :2])
    assert model_of(file).parts[0].uvs == pytest.approx(np.array([(1, 5), (1, 3), (4, 5)]))


def test_glass_is_see_through_and_occlusion_joins_roughness_in_one_picture():
    file = textured()
    file.json["images"].append({"uri": data_uri(encode(np.full((1, 1, 4), (55, 0, 0, 255), np.uint8)))})
    file.json["textures"].append({"source": 1})
    file.json["materials"] = [{
        "pbrMetallicRoughness": {"metallicFactor": 0, "metallicRoughnessTexture": {"index": 0}},
        "occlusionTexture": {"index": 1, "strength": 0.5},
        "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}},
    }]  # fmt: skip
    model = model_of(file)
    [material], [image] = model.materials, model.images
    assert (material.alpha, material.colour[3], material.surface_image) == ("blend", pytest.approx(0.2), 0)
    assert np.array_equal(image.rgba[..., 1:3], RED_OVER_BLUE.rgba[..., 1:3]) and (image.rgba[..., 0] == 155).all()


def test_instances_of_a_mesh_are_all_shown():
    file = GltfText()
    attributes = {"TRANSLATION": file.accessor(np.float32([(0, 0, 0), (5, 0, 0)]))}
    attributes["SCALE"] = file.accessor(np.float32([(1, 1, 1), (2, 2, 2)]))
    file.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    file.json["extensionsRequired"] = file.json["extensionsUsed"] = ["EXT_mesh_gpu_instancing"]
    imported = import_bytes(file.encode())
    assert (measure(imported.model).area, measure(imported.model).extent[0], imported.warnings) == (2.5, 7, ())


def test_morph_targets_have_their_names_the_nodes_weights_and_their_animation():
    file = GltfText()
    file.primitive["targets"] = [{"POSITION": 0}, {}]
    file.json["meshes"][0] |= {"weights": [0, 0], "extras": {"targetNames": ["big"]}}
    file.node["weights"] = [1, 0.5]
    add_animation(file, [0, 1], [0, 0, 1, 2], path="weights")
    model = model_of(file)
    assert (model.morph_names, measure(model).area) == (["big", "morph_1"], 2)
    assert model.animations[0].channels[0].values.tolist() == [[0, 0], [1, 2]]


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"cameras": [{"type": "perspective"}]}, "cameras"),
        ({"extensionsRequired": ["KHR_lights_punctual"]}, "KHR_lights_punctual"),
        ({"extensionsUsed": ["KHR_materials_clearcoat", "KHR_materials_unlit"]}, "KHR_materials_clearcoat is"),
        ({"scenes": [{"nodes": [0]}, {}]}, "several scenes"),
        ({"images": [{"uri": data_uri(b"\xabKTX 20\xbb\r\n\x1a\n")}]}, "KTX2 picture can't be read.*Save it as PNG"),
    ],
)
def test_what_is_left_out_is_named_and_the_rest_loads(changes, named):
    file = textured()
    file.json |= changes
    imported = import_bytes(file.encode())
    assert (measure(imported.model).area, [bool(re.search(named, each)) for each in imported.warnings]) == (0.5, [True])


@pytest.mark.parametrize("beside", [{}, {"atlas.psd": b"8BPS"}], ids=["missing", "unreadable"])
def test_a_picture_is_found_under_another_suffix(beside):
    imported = import_bytes(textured("atlas.psd").encode(), files={"atlas.png": PNG} | beside)
    assert (imported.model.images[0].stand_in, imported.warnings) == (False, ())


def test_material_extensions_map_onto_the_one_kind_of_material():
    file = textured()
    glossy = {"diffuseFactor": [1, 0, 0, 0.5], "diffuseTexture": {"index": 0}, "glossinessFactor": 0.75}
    extensions = {"KHR_materials_pbrSpecularGlossiness": glossy}
    extensions["KHR_materials_emissive_strength"] = {"emissiveStrength": 4}
    file.json["materials"] = [{"emissiveFactor": [1, 0.5, 0], "extensions": extensions}]
    (material,) = model_of(file).materials
    assert (material.colour, material.image, material.emissive) == ((1, 0, 0, 0.5), 0, (4, 2, 0))
    assert (material.metallic, material.roughness) == (0, 0.25)
    file.json["materials"] = [{"extensions": {"KHR_materials_unlit": {}}}]
    assert model_of(file).materials[0].unlit


@given(
    st.lists(st.integers(-3, 3), min_size=7, max_size=7),
    st.lists(st.sampled_from([-2, -1, 0.01, 1, 3]), min_size=2, max_size=2),
    st.sampled_from([-1, 0, 1]),
)
def test_a_matrix_is_decomposed_even_when_it_mirrors_or_flattens(move_and_turn, across, depth):
    matrix = matrices_of(np.array([*move_and_turn, *across, depth], float))
    file = GltfText()
    file.node["matrix"] = matrix.T.ravel().tolist()
    imported = import_bytes(file.encode())
    assert matrices_of(rest_pose(imported.model))[0] == pytest.approx(matrix, abs=1e-9)
    assert not any("shear" in warning for warning in imported.warnings)


def test_a_shearing_matrix_gets_a_warning():
    file = GltfText()
    file.node["matrix"] = [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
    assert "shears" in import_bytes(file.encode()).warnings[0]


def test_only_the_default_scene_is_shown_and_parents_come_first():
    file = GltfText()
    file.json["nodes"] += [{"mesh": 0}, {"children": [1], "translation": [5, 0, 0]}]
    file.json.update(scene=1, scenes=[{"nodes": [0]}, {"nodes": [2]}])
    model = model_of(file)
    assert [part.positions[0].tolist() for part in posed_parts(model)] == [[5, 0, 0]]
    assert all(node.parent < index for index, node in enumerate(model.nodes))


def test_a_file_with_no_nodes_shows_its_meshes():
    file = GltfText()
    del file.json["nodes"], file.json["scenes"]
    assert measure(model_of(file)).triangles == 1


def test_the_four_strongest_of_eight_joints_share_all_the_weight():
    file = GltfText()
    add_skin(file, range(8), [5, 50, 0, 50, 50, 1, 1, 50])
    model = model_of(file)
    assert (model.parts[0].joints[0].tolist(), model.parts[0].weights[0].tolist()) == ([1, 3, 4, 7], [0.25] * 4)
    assert next(posed_parts(model)).positions[0].tolist() == [3.75, 0, 0]


def test_a_cubic_spline_is_sampled_along_its_curve():
    file = GltfText()
    add_animation(file, [0, 2], [(9, 9, 9), (0, 0, 0), (0, 1, 0), (12, 1, 0), (8, 2, 0), (9, 9, 9)], "CUBICSPLINE")
    (channel,) = model_of(file).animations[0].channels
    assert len(channel.times) > 16 and channel.times[-1] == 2
    assert channel.values == pytest.approx(np.c_[channel.times**3, channel.times, 0 * channel.times], abs=1e-5)


def test_animations_get_unique_names_and_rising_times():
    file = GltfText()
    for name in ("walk", "walk", ""):
        add_animation(file, [1, 0, 1], TRIANGLE, "STEP", name=name)
    animations = model_of(file).animations
    assert [animation.name for animation in animations] == ["walk", "walk_1", "animation_2"]
    (channel,) = animations[0].channels
    assert (channel.times.tolist(), channel.values.tolist(), channel.step) == ([0, 1], TRIANGLE[1:].tolist(), True)


FAULTS = {
    "requires EXT_mesh_unheard_of,": lambda f: f.json.update(
        extensionsRequired=["KHR_texture_transform", "EXT_mesh_unheard_of"]
    ),
    "version '1.0'": lambda f: f.json["asset"].update(version="1.0"),
    r"nodes\[0\] is its own ancestor": lambda f: f.json.update(nodes=[{"children": [1]}, {"children": [0]}]),
    r"nodes\[0\] has two parents": lambda f: f.json["nodes"].extend([{"children": [0]}] * 2),
    r"nodes\[0\].mesh refers to number 3": lambda f: f.node.update(mesh=3),
    r"nodes\[0\].mesh should be a whole number": lambda f: f.node.update(mesh=-1),
    r"scale holds nan": lambda f: f.node.update(scale=[1, math.nan, 1]),
    "scaled to nothing": lambda f: f.node.update(scale=[0, 0, 0]),
    "not finite numbers": lambda f: f.node.update(scale=[1e38] * 3, translation=[2.9e38] * 3),
    "uses vertex 3": lambda f: f.primitive.update(indices=f.accessor(np.uint8([0, 1, 3]))),
    "NORMAL has 4 rows": lambda f: f.attribute("NORMAL", SQUARE),
    "past the end of its buffer view": lambda f: f.json["accessors"][0].update(count=10**12),
    "has no data": lambda f: f.json["accessors"][0].update(count=10**12, bufferView=None),
    "buffer is cut short": lambda f: f.json["buffers"][0].update(uri=data_uri(b"1234")),
    '"a b.bin" was not found': lambda f: f.json["buffers"][0].update(uri="a%20b.bin"),
    "sparse.indices has an index that is out of range": lambda f: add_sparse(f, [3], [(0, 0, 0)]),
    "uses joint 8": lambda f: add_skin(f, [8, 0, 0, 0], [255, 0, 0, 0]),
    "has 2 times": lambda f: add_animation(f, [0, 1], TRIANGLE),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_named_with_its_place(cause):
    FAULTS[cause](file := GltfText())
    with pytest.raises(GlowtownError, match=cause):
        model_of(file)


@pytest.mark.parametrize("data", [bending_bar(), textured().encode()], ids=["glb", "gltf"])
def test_a_file_that_is_cut_short_says_so(data):
    for length in range(5, len(data), 37):
        with pytest.raises(GlowtownError, match="cut short"):
            import_bytes(data[:length])


def slots(value):
    """Every (container, key) in some JSON."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def damaged_files(seed, count):
    chance, glb, text = random.Random(seed), bending_bar(), textured(extensions={"KHR_texture_transform": {}})
    add_skin(text, range(8), range(8))
    add_sparse(text, [1], [(2, 0, 0)])
    add_animation(text, [0, 1], np.eye(6, 4), "CUBICSPLINE", "rotation")
    text.attribute("COLOR_0", TRIANGLE)
    text.node["matrix"] = np.eye(4).ravel().tolist()
    (length,) = struct.unpack_from("<I", glb, 12)
    originals = [(text.json, b""), (json.loads(glb[20 : 20 + length]), glb[20 + length :])]
    odd = [None, True, -1, 0, 1, 2, 3, 5, 0.5, 5121, 5126, 2**31, 10**30, 1e38, math.nan, "", "VEC4", "\ud800"]
    odd += ["data:;base64,A", [], [0], [0, 0], {}, [{}]]
    for _ in range(count):
        fields, binary = copy.deepcopy(chance.choice(originals))
        for owner, key in chance.sample(list(slots(fields)), chance.randint(0, 3)):
            owner[key] = copy.deepcopy(chance.choice(odd))
        data = bytearray(json.dumps(fields).encode())
        if binary:
            data = (
                bytearray(struct.pack("<4sIII4s", b"glTF", 2, 20 + len(data) + len(binary), len(data), b"JSON")) + data
            )
            data += binary
        for _ in range(chance.choice([0, 0, 1, 30])):
            data[chance.randrange(-len(binary), 20 if binary else len(data))] = chance.choice([0, 1, 127, 255])
        yield bytes(data)


@pytest.mark.filterwarnings("error")
def test_a_damaged_file_gives_a_drawable_model_or_a_foreseen_error():
    imported = 0
    for number, data in enumerate(damaged_files(seed=0, count=500)):
        try:
            model = import_bytes(data, repair=number % 2 == 0).model
        except GlowtownError as error:
            assert error.__cause__ is None
            continue
        imported += 1
        assert math.isfinite(measure(model).area)
    assert 50 < imported < 450
