import json
import struct
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from gltf_samples import (
    RED_OVER_BLUE,
    bending_bar,
    bending_bar_model,
    box,
    glb_of,
    growing_card_model,
    import_bytes,
    import_path,
    still_model,
)
from support import OUTSIDE, environment, needs_outside_data

from glowtown.mesh import glb
from glowtown.mesh.measure import Measures, measure
from glowtown.mesh.model import Animation, Channel, Image, Material, Node, Skin
from glowtown.mesh.pose import COLUMNS, posed_parts, rest_pose
from glowtown.mesh.quads import join

# One run for many files, since starting the validator takes longer than validating.
VALIDATE_ALL = """
const check = (path) => require("gltf-validator").validateBytes(new Uint8Array(require("fs").readFileSync(path)));
Promise.all(process.argv.slice(1).map(check)).then((reports) => console.log(JSON.stringify(reports)));
"""


def validator_errors(folder, files):
    for name, data in files.items():
        (folder / name).write_bytes(data)
    modules = environment(NODE_PATH=str(Path(sys.prefix, "node", "node_modules")))
    reports = json.loads(subprocess.check_output(["node", "-e", VALIDATE_ALL, *files], cwd=folder, env=modules))
    messages = (
        (name, each) for name, report in zip(files, reports, strict=True) for each in report["issues"]["messages"]
    )
    return [(name, message) for name, message in messages if message["severity"] == 0][:5]


def json_of(data):
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def furnished():
    """Every field of a material, vertex colours, and a part that two nodes show."""
    glass = Image("glass", np.arange(64, dtype=np.uint8).reshape(2, 8, 4))
    materials = (
        Material("leaf", (0.5, 1, 0.25, 1), 0, ("clamp", "mirror"), True, "mask", 0.25, True, 1, 0.5, (4, 2, 0), 1, 0),
        Material("pane", image=1, alpha="blend", emissive=(0.5, 0, 0)),
    )
    parts = replace(box(), colours=np.uint8(np.arange(96) ** 2 % 256).reshape(24, 4)), box(material=1)
    nodes = Node("a", -1, (1, 2, 3), (0, 1, 0, 0), (-1, 1, 2), (0, 1)), Node("b", 0, (5, 0, 0), parts=(0, 1))
    return replace(still_model(*parts, materials=materials, images=(RED_OVER_BLUE, glass)), nodes=nodes)


def polished():
    """Its maps have UVs and wraps of their own."""
    wraps = ("repeat", "clamp"), ("repeat", "repeat"), ("mirror", "mirror")
    material = Material(image=0, emissive=(1, 1, 1), emissive_image=0, surface_image=1, map_wraps=wraps, unlit=True)
    part = replace(box(), map_uvs=np.hstack([box().uvs + 1, box().uvs, box().uvs * 2]))
    surface = Image("surface", np.uint8([[(200, 100, 50, 255)]]))
    return still_model(part, materials=(material,), images=(RED_OVER_BLUE, surface))


def unruly():
    """A model that is fine to draw, but that breaks several of glTF's rules if it is written as it stands."""
    bar = bending_bar_model()
    part = replace(bar.parts[0], joints=np.tile(np.uint16([2, 2, 1, 1]), (len(bar.parts[0].positions), 1)))
    turn = Channel(1, "rotation", np.float32([0, 0, 1]), np.float32([(0, 0, 0, 2)] * 3))
    return replace(
        bar,
        parts=(part, replace(box(), uvs=None)),
        nodes=(Node(), Node(rotation=(0, 0, 2, 2)), Node(parts=(0, 1), skin=0), Node(parts=(0,))),
        skins=(Skin((0, 1, 1), np.float32([np.eye(4)] * 3)),),
        animations=(Animation("twice", (turn, turn)), Animation("idle", ())),
    )


def street(folder):
    materials = (Material(image=0),)
    models = [
        still_model(box(high=(x, 1, 1)), materials=materials, images=(replace(RED_OVER_BLUE),)) for x in (1, 2, 3)
    ]
    walls = [glb.Node(f"wall_{x}", model=0, translation=(x, 0, 0)) for x in range(3)]
    gable = glb.Node("gable", model=2, rotation=(0, 0.5**0.5, 0, 0.5**0.5), scale=(1, 4, 1))
    with (folder / "street.glb").open("wb") as file:
        glb.write_glb(file, [glb.Node("house", children=[*walls, gable])], join([]), np.zeros(0, int), {}, models)
    return (folder / "street.glb").read_bytes()


def test_the_khronos_validator_accepts_every_sample(tmp_path):
    samples = {"bar": bending_bar_model(), "furnished": furnished(), "unruly": unruly(), "empty": still_model()}
    samples |= {"card": growing_card_model(), "polished": polished()}
    files = {name: glb_of(model) for name, model in samples.items()} | {"street": street(tmp_path)}
    assert validator_errors(tmp_path, files) == []


@needs_outside_data
def test_the_khronos_validator_accepts_other_peoples_models_once_exported(tmp_path):
    files = {}
    for entry in json.loads((OUTSIDE / "meshes" / "expected.json").read_text()):
        model = import_path(OUTSIDE / "meshes" / entry["file"], repair=True).model
        files[entry["file"].replace("/", "-")] = glb_of(replace(model, animations=model.animations[:3]))
    assert validator_errors(tmp_path, files) == []


@pytest.mark.parametrize(
    "model",
    [bending_bar_model(), furnished(), growing_card_model(), polished()],
    ids=["bar", "furnished", "card", "polished"],
)
def test_a_model_reads_back_the_same(model):
    imported = import_bytes(glb_of(model))
    again = imported.model
    assert (imported.repairs, imported.warnings) == ((), ())
    assert (again.nodes, again.materials) == (model.nodes, model.materials)
    for kind in ("parts", "images", "skins"):
        np.testing.assert_equal(*([vars(each) for each in getattr(one, kind)] for one in (again, model)))
    np.testing.assert_equal(
        *([(each.name, [*map(vars, each.channels)]) for each in one.animations] for one in (again, model))
    )
    assert [column.dtype for column in again.parts[0].columns().values()] == [
        column.dtype for column in model.parts[0].columns().values()
    ]


def test_a_model_that_had_to_be_rearranged_keeps_its_shape():
    before, after = measure(unruly()), measure(import_bytes(glb_of(unruly())).model)
    assert (after.triangles, after.area, *after.extent) == pytest.approx(
        (before.triangles, before.area, *before.extent)
    )


def test_a_stand_in_is_still_known_for_one_when_read_back():
    model = still_model(box(), materials=(Material(image=0),), images=(replace(RED_OVER_BLUE, stand_in=True),))
    imported = import_bytes(glb_of(model))
    assert measure(imported.model).textures == 0
    assert "red over blue" in imported.warnings[0]


def test_a_placed_model_is_written_once_and_an_unused_one_not_at_all(tmp_path):
    data = street(tmp_path)
    assert [len(json_of(data)[kind]) for kind in ("nodes", "meshes", "materials", "images")] == [5, 2, 1, 1]
    measures = measure(import_bytes(data).model)
    assert (measures.triangles, *measures.extent) == pytest.approx((48, 3, 4, 4))


def test_measures_count_every_instance_in_plain_numbers():
    measures = measure(furnished())
    assert measures == Measures(triangles=48, vertices=96, area=40.0, extent=(6.0, 1.0, 2.0), textures=2)
    assert {type(value) for value in (measures.area, *measures.extent)} == {float}


@pytest.mark.parametrize(("motion", "tip"), [("bend", (1, 1, 0)), ("lean", (-1, 1, 0)), ("slide", (2, 2, 0))])
def test_the_sample_bar_ends_each_motion_where_it_says(motion, tip):
    model = import_bytes(bending_bar()).model
    (channel,) = next(each for each in model.animations if each.name == motion).channels
    pose = rest_pose(model)
    pose[channel.node, COLUMNS[channel.path]] = channel.values[-1]
    top = model.parts[0].positions[:, 1] == 2
    assert next(posed_parts(model, pose)).positions[top].mean(axis=0) == pytest.approx(tip, abs=1e-6)
