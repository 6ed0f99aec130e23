import struct

import numpy as np
import pytest
from assets.test_context import corners_of, load, load_as_expected, outside_entries
from support import OUTSIDE, needs_outside_data

from glowtown.assets.formats import assimp
from glowtown.core.errors import GlowtownError

TRIANGLE = [[[0, 0, 0], [1, 0, 0], [0, 2, 0]]]
TEXT_STL = """solid a
facet normal 0 0 1
outer loop
vertex 0 0 0
vertex 1 0 0
vertex 0 2 0
endloop
endfacet
endsolid a
"""
BINARY_STL = b"solid, though binary".ljust(80) + struct.pack("<I12fH", 1, 0, 0, 1, *np.ravel(TRIANGLE), 0)
PLY = """ply
format ascii 1.0
element vertex 3
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
element face 1
property list uchar int vertex_indices
end_header
0 0 0 255 0 0
1 0 0 0 128 0
0 2 0 0 0 255
3 0 1 2
"""


def chunk(kind, *content):
    return struct.pack("<HI", kind, 6 + sum(map(len, content))) + b"".join(content)


def three_ds(name=b"Wall", more=b""):
    material = chunk(0xAFFF, chunk(0xA000, name, b"\0"), chunk(0xA020, chunk(0x11, b"\xff\0\0")))
    faces = chunk(0x4120, struct.pack("<5H", 1, 0, 1, 2, 0), chunk(0x4130, name, b"\0", struct.pack("<2H", 1, 0)))
    mesh = chunk(0x4100, chunk(0x4110, struct.pack("<H9f", 3, *np.ravel(TRIANGLE))), faces)
    return chunk(0x4D4D, chunk(0x3D3D, material, chunk(0x4000, name, b"\0", mesh), more))


@needs_outside_data
@pytest.mark.parametrize("entry", outside_entries(".stl", ".ply"))
def test_other_peoples_files_give_their_expected_values(entry):
    parsed = load_as_expected(assimp, OUTSIDE / "meshes", entry)
    assert (parsed.metres_per_unit, parsed.up) == (
        pytest.approx(entry.get("unit_metres", 1)),
        entry.get("up_axis", "y"),
    )


@pytest.mark.parametrize(
    ("path", "data", "metres", "up"),
    [
        ("a.stl", TEXT_STL, 1, "y"),
        ("a.stl", TEXT_STL.replace("\n", "\r\n").encode("utf-8-sig"), 1, "y"),
        ("a.stl", TEXT_STL.replace("solid a", "solid W\u00fcrfel").encode("cp1252"), 1, "y"),
        ("a.stl", BINARY_STL, 1, "y"),
        ("a.STL.gz", BINARY_STL, 1, "y"),
        ("padded.stl", BINARY_STL + bytes(7), 1, "y"),
        ("misnamed.stl", PLY, 1, "y"),
        ("a.ply", PLY.replace("\n", "\r\n").rstrip().encode("utf-16"), 1, "y"),
        ("a.3ds", three_ds(), 1, "z"),
        ("a.3ds", three_ds("W\u00fcrfel".encode("cp1252")), 1, "z"),
    ],
    ids=lambda value: value if str(value)[-4:-3] == "." else "",
)
def test_a_model_stays_in_its_own_units_and_axes_and_declares_them(path, data, metres, up):
    parsed, _ = load(assimp, data, path=path)
    assert corners_of(parsed.model).tolist() == TRIANGLE
    assert (parsed.metres_per_unit, parsed.up) == (metres, up)


def test_a_light_in_a_3ds_gets_a_warning():
    light = chunk(0x4000, b"Sun\0", chunk(0x4600, bytes(12)))
    assert load(assimp, three_ds(more=light))[1] == ["model: its lights are left out."]


def test_ply_vertex_colours_and_3ds_materials_are_kept():
    assert load(assimp, PLY)[0].model.parts[0].colours.tolist() == [
        [255, 0, 0, 255],
        [0, 128, 0, 255],
        [0, 0, 255, 255],
    ]
    assert load(assimp, three_ds())[0].model.materials[0].colour == (1, 0, 0, 1)


@pytest.mark.parametrize(
    ("path", "data", "message"),
    [
        ("a.ply", PLY.replace("vertex 3", "vertex 2000000000"), "less than its header declares"),
        ("a.ply", PLY.replace("face 1", "face 0"), "points but no faces"),
        ("a.ply", PLY.replace("3 0 1 2", "3 0 1 9"), "out of range"),
        ("a.ply", PLY.replace("3 0 1 2", "2 0 1"), "loose lines"),
        ("a.stl", BINARY_STL[:-9], "cut short"),
        ("a.stl", TEXT_STL.replace("0 2 0", "0 nan 0"), "not a finite number"),
        ("a.3ds", three_ds()[:-9], "cut short"),
    ],
    ids=lambda value: value if str(value)[-4:-3] == "." else "",
)
def test_a_damaged_file_is_refused_with_its_cause(path, data, message):
    with pytest.raises(GlowtownError, match=message) as refusal:
        load(assimp, data, path=path)
    assert "glowtown-" not in str(refusal.value)
