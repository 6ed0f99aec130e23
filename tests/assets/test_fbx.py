import base64

import numpy as np
import pytest
from assets.test_context import RED, corners_of, fuzz, load, load_as_expected, outside_entries
from assets.test_figure import FIGURE, corners_at
from gltf_samples import import_bytes, import_path
from support import OUTSIDE, encode, needs_outside_data

from glowtown.assets.formats import fbx
from glowtown.core.errors import GlowtownError

TRIANGLE = [[[0, 0, 0], [1, 0, 0], [0, 2, 0]]]
SECOND = 46_186_158_000
LINEAR, STEPPED, CUBIC, AUTOMATIC = 0x4, 0x2, 0x408, 0x6108


def properties(text):
    """From "Name=1,2,3; Other=4"."""
    pairs = (each.strip().split("=") for each in text.split(";") if each)
    return "Properties70: {\n" + "".join(f'P: "{name}", "", "", "",{value}\n' for name, value in pairs) + "}"


def connections(text):
    """From "1>2; 3>4>Property"."""
    links = ([*each.strip().split(">"), ""] for each in text.split(";") if each)
    return "".join(f'C: "OP",{link[0]},{link[1]}, "{link[2]}"\n' for link in links)


def array(name, values):
    return f"{name}: *{len(values)} {{\na: {','.join(map(str, values))}\n}}\n"


def uv_set(name, uvs):
    mapping = 'MappingInformationType: "ByPolygonVertex"\nReferenceInformationType: "Direct"'
    return f'LayerElementUV: 0 {{\nName: "{name}"\n{mapping}\n{array("UV", uvs)}}}\n'


def take(name, axis, values, flags=LINEAR, slopes=(0, 0), target=2):
    """The objects and links of a clip that runs from 1 s to 3 s, with a key each second."""
    keys = array("KeyTime", [SECOND, 2 * SECOND, 3 * SECOND]) + array("KeyValueFloat", values)
    keys += array("KeyAttrFlags", [flags]) + array("KeyAttrRefCount", [3])
    keys += array("KeyAttrDataFloat", np.float32([*slopes, 0, 0]).view(np.int32))
    span = properties(f"LocalStart={SECOND}; LocalStop={3 * SECOND}")
    objects = f"""AnimationStack: 20, "AnimStack::Move", "" {{ {span} }}
AnimationStack: 24, "AnimStack::Take 001", "" {{ }}
AnimationLayer: 21, "AnimLayer::", "" {{ }}
AnimationCurveNode: 22, "AnimCurveNode::", "" {{ }}
AnimationCurve: 23, "AnimCurve::", "" {{ {keys} }}
"""
    return objects, f"21>20; 22>21; 22>{target}>{name}; 23>22>d|{axis}"


def text_fbx(objects="", links="", up_sign=1, geometry="", wall="", material="", texture=""):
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
  {geometry}
  LayerElementMaterial: 0 {{
   MappingInformationType: "AllSame"
   ReferenceInformationType: "IndexToDirect"
   Materials: *1 {{
    a: 0
   }}
  }}
 }}
 Model: 2, "Model::Wall", "Mesh" {{
  {properties(wall)}
 }}
 Material: 3, "Material::Brick", "" {{
  {properties(material)}
 }}
 Texture: 4, "Texture::Red", "" {{
  {properties(texture)}
  RelativeFilename: "art\\Red.png"
 }}
 Video: 5, "Video::Red", "Clip" {{
  RelativeFilename: "art\\Red.png"
  Content: ,
   "{base64.b64encode(RED).decode()}"
 }}
 {objects}
}}
Connections: {{
 C: "OO",2,0
 C: "OO",1,2
 C: "OO",3,2
 C: "OP",4,3, "DiffuseColor"
 C: "OO",5,4
 {connections(links)}
}}
"""


@needs_outside_data
@pytest.mark.parametrize("entry", outside_entries(".fbx"))
def test_other_peoples_files_give_their_expected_values(entry):
    parsed = load_as_expected(fbx, OUTSIDE / "meshes", entry)
    assert (parsed.metres_per_unit, parsed.up) == (pytest.approx(entry["unit_metres"]), entry["up_axis"])


@needs_outside_data
def test_a_character_from_maya_plays_each_of_its_clips():
    model = import_path(OUTSIDE / "meshes/fbx/ufbx/maya_game_sausage_7500_binary_combined.fbx").model
    assert model.animation_names == ["wiggle", "spin", "deform"]
    for animation in model.animations:
        assert np.abs(corners_at(model, animation, 0.3) - corners_of(model)).max() > 0.002


@pytest.mark.parametrize(("sign", "up"), [(1, "z"), (-1, "-z")])
def test_a_model_stays_in_its_own_units_and_axes_and_has_its_embedded_texture(sign, up):
    parsed, warnings = load(fbx, text_fbx(up_sign=sign))
    assert corners_of(parsed.model).tolist() == TRIANGLE
    assert (parsed.metres_per_unit, parsed.up, warnings) == (0.1, up, [])
    assert parsed.model.images[parsed.model.materials[0].image].rgba[0, 0].tolist() == [255, 0, 0, 255]


@pytest.mark.parametrize(
    ("wall", "corner"),
    [
        ("Lcl Rotation=0,0,90; RotationPivot=1,1,0", (2, 1, 0)),
        ("Lcl Scaling=3,3,3; ScalingPivot=2,0,0; ScalingOffset=0,0,1", (-1, 0, 1)),
        ("RotationActive=1; PreRotation=90,0,0; Lcl Rotation=0,0,90", (0, 0, 1)),
        ("RotationActive=0; PreRotation=90,0,0; Lcl Rotation=0,0,90", (0, 1, 0)),
        ("RotationActive=1; PostRotation=0,0,90", (0, -1, 0)),
        ("RotationActive=1; RotationOrder=5; Lcl Rotation=90,0,90", (0, 0, 1)),
        ("GeometricTranslation=0,0,2; Lcl Scaling=2,2,2", (2, 0, 4)),
    ],
)
def test_pivots_and_extra_rotations_fold_into_the_node(wall, corner):
    model = load(fbx, text_fbx(wall=wall))[0].model
    assert corners_of(model)[0, 1] == pytest.approx(corner, abs=1e-6)
    assert model.nodes[0].name == "Wall"


@pytest.mark.parametrize(
    ("inheritance", "scale", "corner"),
    [(1, "2,3,1", (10, 3, 0)), (0, "2,3,1", (10, 2, 0)), (2, "2,3,1", (10, 1, 0)), (2, "2,2,2", (10, 1, 0))],
)
def test_a_parents_scale_is_inherited_as_the_child_asks(inheritance, scale, corner):
    parent = f'Model: 6, "Model::Parent", "Null" {{ {properties(f"Lcl Scaling={scale}")} }}'
    wall = f"InheritType={inheritance}; Lcl Translation=5,0,0; Lcl Rotation=0,0,90"
    text = text_fbx(parent, "6>0", wall=wall).replace('"OO",2,0', '"OO",2,6')
    assert corners_of(load(fbx, text)[0].model)[0, 1] == pytest.approx(corner, abs=1e-6)


@pytest.mark.parametrize(
    ("flags", "slopes", "height"),
    [(LINEAR, (0, 0), 1), (STEPPED, (0, 0), 0), (CUBIC, (8, 0), 1.75), (AUTOMATIC, (0, 0), 0.625)],
)
def test_a_curve_is_followed_between_its_keys_and_its_clip_starts_at_zero(flags, slopes, height):
    model = load(fbx, text_fbx(*take("Lcl Translation", "Y", [0, 4, 4], flags, slopes)))[0].model
    (animation,) = model.animations
    assert (animation.name, animation.seconds) == ("Move", 2)
    assert corners_at(model, animation, 0.25)[0, 0] == pytest.approx((0, height, 0), abs=1e-3)


def test_a_whole_turn_between_two_keys_goes_all_the_way_round_its_pivot():
    model = load(fbx, text_fbx(*take("Lcl Rotation", "Z", [0, 360, 360]), wall="RotationPivot=1,0,0"))[0].model
    assert corners_at(model, model.animations[0], 0.5)[0, 0] == pytest.approx((2, 0, 0), abs=1e-3)


def test_vertices_that_no_bone_moves_stay_with_their_mesh():
    objects, links = take("Lcl Translation", "Z", [0, 4, 4], target=6)
    cluster = array("Indexes", [1]) + array("Weights", [0.5]) + array("Transform", np.eye(4).ravel())
    objects += f"""Model: 6, "Model::mixamorig:Hips", "LimbNode" {{ }}
Deformer: 7, "Deformer::", "Skin" {{ }}
Deformer: 8, "SubDeformer::", "Cluster" {{ {cluster} }}"""
    model = load(fbx, text_fbx(objects, f"{links}; 6>0; 7>1; 8>7; 6>8"))[0].model
    assert corners_at(model, model.animations[0], 1)[0, :, 2].tolist() == [0, 4, 0]
    assert "mixamorig:Hips" in model.node_names


def test_each_texture_has_its_own_uv_set_tiling_and_wrap():
    sets = uv_set("first", [0, 0, 1, 0, 0, 1]) + uv_set("second", [1, 1, 2, 1, 1, 2])
    glow = 'Texture: 6, "Texture::Glow", "" {\nRelativeFilename: "Red.png"\n}'
    texture = 'UVSet="second"; Scaling=2,3,1; Translation=0.5,0,0; WrapModeV=1'
    model = load(fbx, text_fbx(glow, "6>3>EmissiveColor", geometry=sets, texture=texture))[0].model
    assert model.parts[0].uvs.tolist() == [[2.5, -2], [4.5, -2], [2.5, -5]]
    assert model.parts[0].map_uvs[:, :2].tolist() == [[0, 1], [1, 1], [0, 0]]
    assert [wrap for _, wrap in model.materials[0].maps[:2]] == [("repeat", "clamp"), ("repeat", "repeat")]


@pytest.mark.parametrize(
    ("material", "metallic", "roughness"),
    [
        ("ShininessExponent=20; SpecularColor=0.5,0.5,0.5; ReflectionFactor=0.5", 0, 0.86),
        ("ShininessExponent=640; SpecularColor=1,1,1", 0, 0.2),
        ("ShininessExponent=640; SpecularColor=0,0,0", 0, 0.9),
        ("Maya|baseColor=1,1,1; Maya|metalness=1; Maya|specularRoughness=0.3", 1, 0.3),
        (
            "3dsMax|Parameters|base_color=1,1,1,1; 3dsMax|Parameters|roughness=0.3; 3dsMax|Parameters|roughness_inv=1",
            0,
            0.7,
        ),
    ],
)
def test_an_ordinary_phong_is_dull_and_a_physical_material_keeps_its_values(material, metallic, roughness):
    (read,) = load(fbx, text_fbx(material=material))[0].model.materials
    assert (read.metallic, read.roughness) == pytest.approx((metallic, roughness), abs=0.01)


@pytest.mark.parametrize(
    ("objects", "links", "warning"),
    [
        ('Model: 6, "Model::", "Camera" { }', "6>0", "cameras"),
        ('Model: 6, "Model::", "Light" { }', "6>0", "lights"),
        ('Model: 6, "Model::", "Line" { }', "6>0", "lines"),
        ('Texture: 6, "Texture::", "" { FileName: "grey.png" }', "6>3>SpecularColor", "specular maps"),
        ('Texture: 6, "Texture::", "" { FileName: "grey.png" }', "6>3>Bump", "bump maps"),
        (*take("Visibility", "Visibility", [1, 0, 1]), "visibility"),
    ],
    ids=range(6),
)
def test_what_is_left_out_gets_one_warning(objects, links, warning):
    parsed, warnings = load(fbx, text_fbx(objects, links), {"grey.png": encode(np.full((2, 2, 3), 90, np.uint8))})
    assert [warning in each for each in warnings] == [True]
    assert corners_of(parsed.model).tolist() == TRIANGLE


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("Not a model.", "can't be read as FBX"),
        (text_fbx().replace("7400", "6100"), "FBX 6.1, which is too old"),
        (text_fbx()[:500], "cut short"),
        (text_fbx().replace("0,1,-3", "0,x,-3"), "line 19: .*damaged"),
        (text_fbx().replace("0,1,-3", "0,9,-3"), "uses vertex 9"),
        (text_fbx(wall="Lcl Scaling=1e300,1,1"), "not a finite number"),
        ((FIGURE / "figure.fbx").read_bytes()[:30_000], "cut short"),
    ],
    ids=range(7),
)
def test_a_damaged_file_is_refused_with_its_cause(data, message):
    with pytest.raises(GlowtownError, match=message):
        load(fbx, data)


def test_damaged_models_load_or_are_refused():
    text = text_fbx(*take("Lcl Rotation", "Z", [0, 90, 0], CUBIC), geometry=uv_set("a", [0] * 6))
    assert 0 < fuzz(lambda data: import_bytes(data, "a.fbx"), text.encode(), 100) < 100
