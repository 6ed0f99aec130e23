import base64

import numpy as np
import pytest
from assets.test_context import RED, area_vectors, corners_of, fuzz, load
from assets.test_figure import corners_at
from gltf_samples import import_bytes

from glowtown.assets.formats import collada
from glowtown.core.errors import GlowtownError
from glowtown.mesh.pose import values_at

TRIANGLE = [[[0, 0, 0], [1, 0, 0], [0, 2, 0]]]
FILES = {"red.png": RED}
VERTEX = '<input semantic="VERTEX" source="#v" offset="0"/>'


def dae(texture="red.png", more="", libraries="", shader="", extra=""):
    return f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit name="inch" meter="0.0254"/><up_axis>Z_UP</up_axis></asset>
<library_images><image id="i"><init_from>{texture}</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert>
 <diffuse><texture texture="i" texcoord="uv">{extra}</texture></diffuse>{shader}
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
<library_visual_scenes><visual_scene id="scene"><node id="w" name="Wall">
 <translate sid="at">0 0 5</translate><rotate sid="turn">0 0 1 0</rotate>
 <instance_geometry url="#g"><bind_material><technique_common>
  <instance_material symbol="s" target="#m"/>
 </technique_common></bind_material></instance_geometry>
</node></visual_scene></library_visual_scenes>
{libraries}<scene><instance_visual_scene url="#scene"/></scene></COLLADA>"""


def source(name, words, kind="float"):
    return f'<source id="{name}"><{kind}_array>{words}</{kind}_array></source>'


def animation(target, values, kind="LINEAR", **more):
    """With keys at 1 s and 2 s."""
    numbers = {"INPUT": "1 2", "OUTPUT": values, **more}
    sources = "".join(source(*pair) for pair in numbers.items()) + source("INTERPOLATION", f"{kind} {kind}", "Name")
    inputs = "".join(f'<input semantic="{name}" source="#{name}"/>' for name in (*numbers, "INTERPOLATION"))
    return f"""<library_animations><animation id="a">{sources}<sampler id="k">{inputs}</sampler>
<channel source="#k" target="{target}"/></animation></library_animations>"""


def test_a_model_keeps_its_nodes_units_and_texture_and_its_v_is_flipped():
    parsed, warnings = load(collada, dae().encode("utf-16"), FILES)
    assert (parsed.metres_per_unit, parsed.up, warnings) == (0.0254, "z", [])
    assert np.array_equal(corners_of(parsed.model), np.add(TRIANGLE, (0, 0, 5)))
    assert parsed.model.parts[0].uvs.tolist() == [[0, 1], [1, 1], [0, 0.25]]
    assert parsed.model.images[parsed.model.materials[0].image].name == "red.png"


def test_a_strip_keeps_one_winding():
    strip = f"<tristrips>{VERTEX}<p>0 1 2 0</p></tristrips><polylist>{VERTEX}<vcount>3</vcount><p>0 1 2</p></polylist>"
    assert area_vectors(load(collada, dae(more=strip), FILES)[0].model)[:, 2].tolist() == [1, 1, -1, 1]


@pytest.mark.parametrize(
    "picture", [f"<hex>{RED.hex()}</hex>", f"data:image/png;base64,{base64.b64encode(RED).decode()}"], ids=range(2)
)
def test_an_embedded_picture_is_used(picture):
    parsed, warnings = load(collada, dae(picture))
    assert parsed.model.images[0].rgba[0, 0].tolist() == [255, 0, 0, 255] and not warnings


def test_a_texture_on_the_disk_but_outside_the_mount_is_not_read(tmp_path):
    (tmp_path / "red.png").write_bytes(RED)
    parsed, warnings = load(collada, dae((tmp_path / "red.png").as_uri()))
    assert parsed.model.images[0].stand_in and "red.png" in warnings[0]


def test_a_texture_keeps_its_tiling_and_wrap():
    maya = "<repeatU>4</repeatU><offsetV>0,25</offsetV><mirrorU>1</mirrorU><wrapV>0</wrapV>"
    model = load(collada, dae(extra=f"<extra><technique>{maya}</technique></extra>"), FILES)[0].model
    assert model.parts[0].uvs.tolist() == [[0, 0.75], [4, 0.75], [0, 0]]
    assert model.materials[0].wrap == ("mirror", "clamp")


@pytest.mark.parametrize(
    ("mode", "amount", "opacity"), [('opaque="A_ONE"', 0.25, 0.25), ('opaque="RGB_ZERO"', 0.25, 0.75), ("", 0, 1)]
)
def test_transparency_runs_as_the_file_says_but_hides_nothing_wholly(mode, amount, opacity):
    shader = (
        f"<transparent {mode}><color>1 1 1 1</color></transparent><transparency><float>{amount}</float></transparency>"
    )
    assert load(collada, dae(shader=shader), FILES)[0].model.materials[0].colour[3] == opacity


@pytest.mark.parametrize(
    ("library", "corner"),
    [
        (animation("w/at", "0 0 0 2 4 6"), (2, 2, 3)),
        (animation("w/at.Y", "0 4"), (1, 2, 5)),
        (animation("w/at(1)", "0 4", "STEP"), (1, 0, 5)),
        (animation("w/at.Y", "0 4", "BEZIER", OUT_TANGENT="1.3333 4 0 0", IN_TANGENT="0 0 1.6667 4"), (1, 3.5, 5)),
        (animation("w/turn.ANGLE", "0 360"), (-1, 0, 5)),
    ],
    ids=range(5),
)
def test_a_curve_moves_the_numbers_that_it_names(library, corner):
    model = load(collada, dae(libraries=library), FILES)[0].model
    assert corners_at(model, model.animations[0], 0.5)[0, 1] == pytest.approx(corner, abs=1e-3)


def test_blenders_handles_for_a_bones_angles_are_in_radians():
    handles = {"OUT_TANGENT": "1.3333 0 2.3333 1.5708", "IN_TANGENT": "0.6667 0 1.6667 1.5708"}
    tool = "<asset><contributor><authoring_tool>Blender 3.4.1</authoring_tool></contributor>"
    text = dae(libraries=animation("w/turn.ANGLE", "0 90", "BEZIER", **handles)).replace("<asset>", tool)
    text = text.replace('name="Wall"', 'type="JOINT"')
    (channel,) = [
        each for each in load(collada, text, FILES)[0].model.animations[0].channels if each.path == "rotation"
    ]
    assert values_at(channel, np.array([0.5]))[0, 2] == pytest.approx(np.sin(np.radians(45 / 2)), abs=1e-3)


def test_listed_clips_are_stretches_of_the_animations():
    clips = (
        f'<animation_clip name="{name}" start="{start}" end="{start + 0.5}">'
        '<instance_animation url="#a"/></animation_clip>'
        for name, start in (("rise", 1), ("soar", 1.5))
    )
    listed = f"<library_animation_clips>{''.join(clips)}</library_animation_clips>"
    model = load(collada, dae(libraries=animation("w/at.Z", "0 4") + listed), FILES)[0].model
    assert [(each.name, each.seconds, corners_at(model, each, 0)[0, 0, 2]) for each in model.animations] == [
        ("rise", 0.5, 0),
        ("soar", 0.5, 2),
    ]


def test_a_morph_weight_is_animated():
    morph = f"""<library_controllers><controller id="c"><morph source="#g" method="RELATIVE">
{source("shapes", "g", "IDREF")}{source("amounts", "0")}<targets><input semantic="MORPH_TARGET" source="#shapes"/>
<input semantic="MORPH_WEIGHT" source="#amounts"/></targets></morph></controller></library_controllers>"""
    model = load(collada, dae(libraries=morph + animation("amounts(0)", "0 1")), FILES)[0].model
    assert corners_at(model, model.animations[0], 0.5)[0, 2] == pytest.approx((0, 3, 5))


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (dae(more=f"<lines>{VERTEX}<p>0 1</p></lines>"), "lines"),
        (dae().replace("</node>", '<instance_light url="#sun"/></node>'), "lights"),
        (dae(shader='<specular><texture texture="shine.png"/></specular>'), "specular maps"),
        (dae(libraries=animation("e/diffuse", "0 1")), "animation of anything but"),
    ],
    ids=range(4),
)
def test_what_is_left_out_gets_one_warning(text, warning):
    parsed, warnings = load(collada, text, FILES)
    assert [warning in each for each in warnings] == [True]
    assert len(corners_of(parsed.model)) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (dae()[:1000], r"line \d+: it can't be read as DAE"),
        (dae().replace("<p>0 1", "<p>0 x"), "<p> holds something other than numbers"),
        (dae().replace("<p>0 1", "<p>0 7"), "uses vertex 7"),
        (dae().replace("</node>", '<instance_node url="#w"/></node>'), "contains itself"),
        (dae(libraries=animation("w/at", "1 2 3")), "2 times"),
        (dae().replace("<COLLADA", '<!DOCTYPE a [<!ENTITY b "c">]><COLLADA'), "XML entities"),
    ],
    ids=range(6),
)
def test_a_damaged_file_is_refused_with_its_cause(text, message):
    with pytest.raises(GlowtownError, match=message):
        load(collada, text, FILES)


def test_damaged_models_load_or_are_refused():
    text = dae(libraries=animation("w/turn.ANGLE", "0 90"))
    assert 0 < fuzz(lambda data: import_bytes(data, "a.dae", FILES), text.encode(), 100) < 100
