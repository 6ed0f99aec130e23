import base64
import struct

import numpy as np
import pytest
from assets.test_context import RED, area_vectors, corners_of, load, load_as_expected, outside_entries
from support import OUTSIDE, needs_outside_data

from glowtown.assets.formats import assimp
from glowtown.assets.formats.assimp import embedded_fbx_images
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


def dae(texture="red.png", more=""):
    return f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit name="inch" meter="0.0254"/><up_axis>Z_UP</up_axis></asset>
<library_images><image id="i"><init_from>{texture}</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert>
 <diffuse><texture texture="i" texcoord="uv"/></diffuse>
</lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>
 <source id="p"><float_array id="pa" count="9">0 0 0 1 0 0 0 2 0</float_array><technique_common>
  <accessor source="#pa" count="3" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor>
 </technique_common></source>
 <source id="u"><float_array id="ua" count="6">0 0 1 0 0 0.75</float_array><technique_common>
  <accessor source="#ua" count="3" stride="2"><param name="S"/><param name="T"/></accessor>
 </technique_common></source>
 <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
 <triangles count="1" material="s"><input semantic="VERTEX" source="#v" offset="0"/>
  <input semantic="TEXCOORD" source="#u" offset="0"/><p>0 1 2</p></triangles>{more}
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene"><node name="Wall"><translate>0 0 5</translate>
 <instance_geometry url="#g"><bind_material><technique_common>
  <instance_material symbol="s" target="#m"/>
 </technique_common></bind_material></instance_geometry>
</node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>"""


def text_fbx(up_sign=1):
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{
 FBXVersion: 7400
}}
GlobalSettings: {{
 Properties70: {{
  P: "UpAxis", "int", "Integer", "",2
  P: "UpAxisSign", "int", "Integer", "",{up_sign}
  P: "OriginalUnitScaleFactor", "double", "Number", "",1
  P: "UnitScaleFactor", "double", "Number", "",10
 }}
}}
Objects: {{
 Geometry: 1, "Geometry::", "Mesh" {{
  Vertices: *9 {{
   a: 0,0,0,1,0,0,0,2,0
  }}
  PolygonVertexIndex: *3 {{
   a: 0,1,-3
  }}
  LayerElementMaterial: 0 {{
   MappingInformationType: "AllSame"
   ReferenceInformationType: "IndexToDirect"
   Materials: *1 {{
    a: 0
   }}
  }}
  Layer: 0 {{
   LayerElement: {{
    Type: "LayerElementMaterial"
    TypedIndex: 0
   }}
  }}
 }}
 Model: 2, "Model::Wall", "Mesh" {{
 }}
 Material: 3, "Material::Brick", "" {{
 }}
 Texture: 4, "Texture::Red", "" {{
  RelativeFilename: "art\\Red.png"
 }}
 Video: 5, "Video::Red", "Clip" {{
  RelativeFilename: "art\\Red.png"
  Content: ,
   "{base64.b64encode(RED).decode()}"
 }}
}}
Connections: {{
 C: "OO",2,0
 C: "OO",1,2
 C: "OO",3,2
 C: "OP",4,3, "DiffuseColor"
 C: "OO",5,4
}}
"""


def three_ds(name=b"Wall"):
    def chunk(kind, *content):
        return struct.pack("<HI", kind, 6 + sum(map(len, content))) + b"".join(content)

    material = chunk(0xAFFF, chunk(0xA000, name, b"\0"), chunk(0xA020, chunk(0x11, b"\xff\0\0")))
    faces = chunk(0x4120, struct.pack("<5H", 1, 0, 1, 2, 0), chunk(0x4130, name, b"\0", struct.pack("<2H", 1, 0)))
    mesh = chunk(0x4100, chunk(0x4110, struct.pack("<H9f", 3, *np.ravel(TRIANGLE))), faces)
    return chunk(0x4D4D, chunk(0x3D3D, material, chunk(0x4000, name, b"\0", mesh)))


@needs_outside_data
@pytest.mark.parametrize("entry", outside_entries(".fbx", ".stl", ".ply"))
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
        ("a.fbx", text_fbx(), 0.1, "z"),
        ("a.3ds", three_ds(), 1, "z"),
        ("a.3ds", three_ds("W\u00fcrfel".encode("cp1252")), 1, "z"),
    ],
    ids=lambda value: value if str(value)[-4:-3] == "." else "",
)
def test_a_model_stays_in_its_own_units_and_axes_and_declares_them(path, data, metres, up):
    parsed, _ = load(assimp, data, path=path)
    assert corners_of(parsed.model).tolist() == TRIANGLE
    assert (parsed.metres_per_unit, parsed.up) == (metres, up)


def test_a_dae_keeps_its_nodes_and_texture_and_its_v_is_flipped():
    parsed, warnings = load(assimp, dae(), {"red.png": RED})
    assert (parsed.metres_per_unit, parsed.up, warnings) == (0.0254, "z", [])
    assert np.array_equal(corners_of(parsed.model), np.add(TRIANGLE, (0, 0, 5)))
    assert parsed.model.parts[0].uvs.tolist() == [[0, 1], [1, 1], [0, 0.25]]
    assert parsed.model.images[parsed.model.materials[0].image].name == "red.png"


def test_lines_are_left_out():
    lines = '<lines count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1</p></lines>'
    assert len(corners_of(load(assimp, dae(more=lines))[0].model)) == 1


def test_an_fbx_curve_is_left_out():
    curve = 'Geometry: 6, "Geometry::", "Line" {\nPoints: *6 {\na: 0,0,0,1,1,1\n}\nPointsIndex: *2 {\na: 0,-2\n}\n}\n'
    text = text_fbx().replace(" Model: 2", f'{curve}Model: 7, "Model::Path", "Line" {{\n}}\nModel: 2')
    text = text.replace(' C: "OO",2,0', ' C: "OO",2,0\nC: "OO",7,0\nC: "OO",6,7')
    assert corners_of(load(assimp, text)[0].model).tolist() == TRIANGLE


def test_a_texture_on_the_disk_but_outside_the_mount_is_not_read(tmp_path):
    (tmp_path / "red.png").write_bytes(RED)
    parsed, warnings = load(assimp, dae((tmp_path / "red.png").as_uri()))
    assert parsed.model.images[0].stand_in and "red.png" in warnings[0]


def test_ply_vertex_colours_and_3ds_materials_are_kept():
    assert load(assimp, PLY)[0].model.parts[0].colours.tolist() == [
        [255, 0, 0, 255],
        [0, 128, 0, 255],
        [0, 0, 255, 255],
    ]
    assert load(assimp, three_ds())[0].model.materials[0].colour == (1, 0, 0, 1)


def test_a_texture_embedded_in_an_fbx_is_used():
    parsed, warnings = load(assimp, text_fbx())
    assert parsed.model.images[parsed.model.materials[0].image].rgba[0, 0].tolist() == [255, 0, 0, 255] and not warnings


def test_embedded_textures_are_found_in_a_binary_fbx():
    name = b"\x10RelativeFilenameS" + struct.pack("<I", 11) + b"art\\Red.png"
    content = b"\x07ContentR" + struct.pack("<I", len(RED)) + RED
    assert embedded_fbx_images(b"Kaydara FBX Binary" + name + bytes(12) + content) == {"red.png": RED}


def test_an_fbx_whose_up_axis_is_negative_is_turned_over():
    assert area_vectors(load(assimp, text_fbx(up_sign=-1))[0].model)[0] == pytest.approx((0, 0, -1))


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
        ("a.dae", dae().replace('count="9"', 'count="4294967295"'), "one of its counts"),
        ("a.dae", dae().replace("<p>0 1", "<p>0, 1"), "line 18: a list of indices"),
        ("a.dae", dae()[:1000], "can't be read as DAE"),
        ("a.fbx", "Not a model.", "can't be read as FBX"),
    ],
    ids=lambda value: value if str(value)[-4:-3] == "." else "",
)
def test_a_damaged_file_is_refused_with_its_cause(path, data, message):
    with pytest.raises(GlowtownError, match=message) as refusal:
        load(assimp, data, path=path)
    assert "glowtown-" not in str(refusal.value)
