import re
import struct
import zlib

import numpy as np
import pytest
from assets.test_context import RED, area_vectors, corners_of, fuzz, load, load_as_expected, outside_entries
from support import OUTSIDE, needs_outside_data

from glowtown.assets.formats import directx
from glowtown.core.errors import GlowtownError
from glowtown.mesh.pose import COLUMNS, rest_pose

HEADER = "xof 0303txt 0032\n"
# Clockwise, as seen from -Z in Direct3D.
SHAPE = "3; 0.0;0.0;1.0;, 0.0;1.0;1.0;, 1.0;0.0;1.0;;\n1; 3;0,1,2;;\n"
MESH = f"Mesh Shape {{\n{SHAPE}}}"
# A quarter turn that takes X to Y, for row vectors, and then a move.
TURN = [[0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 1, 0], [1, 2, 3, 1]]


def floats(values):
    return ",".join(f"{value:f}" for value in np.ravel(values)) + ";;"


def frame(name, matrix, inside=""):
    return f"Frame {name} {{ FrameTransformMatrix {{ {floats(matrix)} }}\n{inside} }}\n"


EVERYTHING = f"""
template Note {{ <3cf169ce-ff7c-44ab-93c0-f78f62d172e2> DWORD n; array float values[n]; }}
Material Red {{ 1.0;0.5;0.0;1.0;; 30.0; 0.0;0.0;0.0;; 0.0;0.0;0.25;; TextureFilename {{ "art\\\\red.png"; }} }}
AnimTicksPerSecond {{ 10; }}
Frame Root {{
{frame("Bone", TURN)}
Mesh Sheet {{
 5; 0.0;0.0;0.0;, 0.0;1.0;0.0;, 1.0;1.0;0.0;, 1.0;0.0;0.0;, 2.0;0.0;0.0;;
 2; 4;0,1,2,3;, 3;3,2,4;;
 MeshNormals {{ 1; 0.0;0.0;-1.0;; 2; 4;0,0,0,0;, 3;0,0,0;; }}
 MeshTextureCoords {{ 5; 0.0;1.0;, 0.0;0.0;, 0.5;0.0;, 0.5;1.0;, 1.0;1.0;; }}
 MeshVertexColors {{ 1; 0; 1.0;0.0;0.0;1.0;; }}
 MeshMaterialList {{ 2; 2; 0, 1;; {{ Red }} Material {{ 0.0;0.0;1.0;0.5;; 0.0; 0.0;0.0;0.0;; 0.0;0.0;0.0;; }} }}
 SkinWeights {{ "Bone"; 2; 0, 1; 1.0, 0.5; {floats(np.linalg.inv(TURN))} }}
}} }}
AnimationSet Slide {{ Animation {{ {{ Bone }}
 AnimationKey {{ 4; 1; 0; 16; {floats(TURN)} }}
 AnimationKey {{ 0; 2; 0; 4; 0.707107, 0.0, 0.0, -0.707107;;, 5; 4; -0.707107, 0.0, 0.0, 0.707107;;; }}
 AnimationKey {{ 2; 2; 0; 3; 1.0, 2.0, 3.0;;, 5; 3; 1.0, 2.0, 7.0;;; }}
}} }}
"""


def model_of(body):
    return load(directx, HEADER + body if isinstance(body, str) else body, {"red.png": RED})[0].model


def binary_tokens(text, float_code="f"):
    tokens = []
    for word in re.findall(r'"[^"]*"|<[^>]*>|[{}]|[-\w.]+', text):
        if word in ("{", "}", "template"):
            tokens.append(struct.pack("<H", {"{": 10, "}": 11, "template": 31}[word]))
        elif word[0] == "<":
            tokens.append(struct.pack("<H16x", 5))
        elif word[0] == '"':
            tokens.append(struct.pack("<HI", 2, len(word) - 2) + word[1:-1].encode() + struct.pack("<H", 20))
        elif word[0].isalpha():
            tokens.append(struct.pack("<HI", 1, len(word)) + word.encode())
        elif "." in word:
            tokens.append(struct.pack(f"<HI{float_code}", 7, 1, float(word)))
        else:
            tokens.append(struct.pack("<HII", 6, 1, int(word)))
    return b"".join(tokens)


def mszip(body, block_bytes=400):
    blocks = [struct.pack("<I", len(body) + 16)]
    for start in range(0, len(body), block_bytes):
        packer, block = zlib.compressobj(wbits=-15, zdict=body[:start][-32768:]), body[start : start + block_bytes]
        packed = b"CK" + packer.compress(block) + packer.flush()
        blocks.append(struct.pack("<HH", len(block), len(packed)) + packed)
    return b"".join(blocks)


ENCODED = {
    "text": (HEADER + EVERYTHING).encode(),
    "utf-16": (HEADER + EVERYTHING).replace("\n", "\r\n").encode("utf-16"),
    "no separators": (HEADER + re.sub("[;,]", " ", EVERYTHING)).encode(),
    "extra separators": (HEADER + EVERYTHING.replace(";", ";;,").replace("\n", " // a { note\n# }\n")).encode(),
    "binary": b"xof 0303bin 0032" + binary_tokens(EVERYTHING),
    "doubles": b"xof 0303bin 0064" + binary_tokens(EVERYTHING, "d"),
    "compressed text": b"xof 0303tzip0032" + mszip(EVERYTHING.encode()),
    "compressed binary": b"xof 0303bzip0032" + mszip(binary_tokens(EVERYTHING)),
}


@needs_outside_data
@pytest.mark.parametrize("entry", outside_entries(".x"))
def test_other_peoples_files_give_their_expected_values_and_face_outward(entry):
    model = load_as_expected(directx, OUTSIDE / "meshes", entry).model
    assert (area_vectors(model) * corners_of(model)[:, 0]).sum() > 0
    assert bool(model.skins) == entry.get("skinned", False)


@pytest.mark.parametrize("encoding", ENCODED)
def test_every_encoding_gives_the_whole_model(encoding):
    model = model_of(ENCODED[encoding])
    assert area_vectors(model) == pytest.approx(np.tile((0, 0, 0.5), (3, 1)), abs=1e-5)
    quad, triangle = model.parts
    assert quad.normals.tolist() == [[0, 0, 1]] * 4
    assert quad.uvs.tolist() == [[0, 1], [0, 0], [0.5, 0], [0.5, 1]]
    assert quad.colours[:2].tolist() == [[255, 0, 0, 255], [255] * 4]
    red, blue = model.materials[quad.material], model.materials[triangle.material]
    assert (red.colour, red.emissive, model.images[red.image].name) == ((1, 0.5, 0, 1), (0, 0, 0.25), "red.png")
    assert blue.alpha == "blend"
    assert [(animation.name, animation.seconds) for animation in model.animations] == [("Slide", 0.5)]


def test_keys_move_the_weighted_vertices_and_leave_the_rest():
    model = model_of(EVERYTHING)
    pose = rest_pose(model)
    for channel in model.animations[0].channels:
        pose[channel.node, COLUMNS[channel.path]] = channel.values[-1]
    moved = np.unique(corners_of(model, pose).reshape(-1, 3).round(4), axis=0)
    assert moved.tolist() == [[0, 0, -4], [0, 1, -4], [1, 0, 0], [1, 1, 0], [2, 0, 0]]


@pytest.mark.parametrize(("tick", "seconds"), [(15, 0.5), (2400, 0.5)])
def test_without_a_declared_rate_close_keys_are_frames_and_others_are_direct3d_ticks(tick, seconds):
    keys = f"AnimationKey {{ 1; 2; 0; 3; 1,1,1;;, {tick}; 3; 2,2,2;;; }}"
    model = model_of(f"Frame A {{ {MESH} }} AnimationSet {{ Animation {{ {{A}} {keys} }} }}")
    assert model.animations[0].seconds == seconds


@pytest.mark.parametrize(
    "matrix",
    [
        TURN,
        np.diag([1, 1, -1, 1]),
        np.diag([2, 0, 1, 1]),
        [[1, 0.5, 0, 0], [0, 1, 0, 0], [0.3, 0, -2, 0], [1, 2, 3, 1]],
    ],
    ids=["turned", "mirrored", "flattened", "sheared"],
)
def test_a_frame_places_corners_as_direct3d_does_and_clockwise_becomes_anticlockwise(matrix):
    clockwise = np.array([(0, 0, 1, 1), (0, 1, 1, 1), (1, 0, 1, 1)]) @ np.array(matrix)
    expected = clockwise[::-1, :3] * (1, 1, -1)
    assert corners_of(model_of(frame("A", matrix, MESH)))[0] == pytest.approx(expected, abs=1e-6)


def test_a_mesh_that_frames_refer_to_is_shown_in_each_and_nowhere_else():
    model = model_of(MESH + frame("01", TURN, "{ Shape }") + frame("Box #2", np.eye(4), "{Shape}"))
    assert [(node.name, node.parts) for node in model.nodes] == [("01", (0,)), ("Box #2", (0,))]


def test_only_the_four_strongest_bones_are_kept():
    weights = "".join(f'SkinWeights {{ "A"; 1; 0; {weight}; {floats(np.eye(4))} }}' for weight in (1, 0.5, 4, 2, 3))
    (part,) = model_of(f"Frame A {{ Mesh {{ {SHAPE} {weights} }} }}").parts
    assert part.joints[0].tolist() == [2, 4, 3, 0]
    assert part.weights[0] == pytest.approx([0.4, 0.3, 0.2, 0.1])


def test_uvs_are_unpacked_from_decl_data():
    words = ",".join(map(str, np.array([0, 0, 0, 1, 0.5, 0], "f4").view("u4")))
    (part,) = model_of(f"Mesh {{ {SHAPE} DeclData {{ 1; 1;0;5;0;; 6; {words}; }} }}").parts
    assert part.uvs.tolist() == [[0, 0], [0, 1], [0.5, 0]]


def test_an_empty_mesh_is_left_for_the_repairs_to_report():
    assert [len(part.triangles) for part in model_of("Mesh Blank { 0; 0; }" + MESH).parts] == [0, 1]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (MESH[:-9], 'line 4: the file is cut short: it ends inside Mesh "Shape"'),
        (MESH.replace("0,1,2", "0,1,7"), 'line 2: Mesh "Shape" has a face that uses vertex 7'),
        (MESH.replace("0,1,2", "0,1,-2"), "line 2: .* has -2 in its faces"),
        (MESH.replace("1.0;;", "1.#QNAN;;"), 'line 3: .* "1.#QNAN", which is not a finite number'),
        ("Mesh { 2000000000; 0;0;0;; }", "line 2: Mesh has too few numbers for its vertices"),
        ("Frame Top { {A} } Frame A { {A} }", "a frame that contains itself"),
        ("Frame A { }", "no mesh"),
        (ENCODED["binary"][:-9], "cut short"),
        (ENCODED["compressed binary"][:-9], "compressed data is damaged or cut short"),
        (b"xof 0303bzip0032" + mszip(bytes(1 << 22), 1 << 15), "unpacks to over"),
        (b"solid cube", "not a DirectX model"),
    ],
    ids=lambda text: repr(text[-12:]),
)
def test_an_error_names_the_line_and_the_cause(body, message):
    with pytest.raises(GlowtownError, match=message):
        model_of(body)


@pytest.mark.parametrize("encoding", ["text", "binary", "doubles", "compressed binary"])
def test_damaged_files_load_or_are_refused(encoding):
    assert 0 < fuzz(model_of, ENCODED[encoding], 250) <= 250


def test_a_file_of_frames_and_animations_alone_is_read():
    keys = "AnimationKey { 2; 2; 0; 3; 0, 0, 0;;, 30; 3; 1, 0, 0;;; }"
    text = f"xof 0303txt 0032 Frame Arm {{ }} AnimationSet wave {{ Animation {{ {{Arm}} {keys} }} }}"
    model = load(directx, text)[0].model
    assert (model.parts, model.animation_names) == ((), ["wave"])
