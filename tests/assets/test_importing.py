import json
from dataclasses import replace

import numpy as np
import pytest
from gltf_samples import TRIANGLE, GltfText, bending_bar, box, glb_of, import_bytes, import_path, still_model
from support import OUTSIDE, ROOT, encode, needs_outside_data

from glowtown.assets.formats.context import ReadContext
from glowtown.assets.importing import import_model
from glowtown.assets.requests import ImportOptions
from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import drain
from glowtown.mesh.measure import measure
from glowtown.mesh.model import Material, Node
from glowtown.mesh.pose import COLUMNS, bounds_of, posed_parts, rest_pose

QUIRKS = ROOT / "tests" / "data" / "exporter-quirks"
MESHES = OUTSIDE / "meshes"
TRIANGLE_OBJ = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
TOWARD_MINUS_Z = tuple((x, y, -1.0) for x in (-0.2, 0.2) for y in (-0.4, -0.1))


def listed_in(folder):
    entries = json.loads((folder / "expected.json").read_text()) if folder.is_dir() else []
    return pytest.mark.parametrize("expected", entries, ids=[entry["file"] for entry in entries])


@needs_outside_data
@listed_in(MESHES)
def test_other_peoples_files_give_their_expected_values_and_survive_an_export(expected):
    model = import_path(MESHES / expected["file"]).model
    metres = expected.get("unit_metres", 1)
    extent = np.array(expected["extent"])[[0, 2, 1] if expected.get("up_axis") == "z" else [0, 1, 2]] * metres
    measures = measure(model)
    assert expected["triangles"] in (None, measures.triangles)
    assert measures.area == pytest.approx(expected["area"] * metres**2, rel=1e-4)
    assert measures.extent == pytest.approx(extent, abs=1e-4 * extent.max())
    again = import_bytes(glb_of(replace(model, animations=model.animations[:3])))
    assert again.repairs == ()
    assert measure(again.model).triangles == measures.triangles
    assert measure(again.model).area == pytest.approx(measures.area)


@pytest.mark.filterwarnings("ignore:.*letter case")
@listed_in(QUIRKS / "resaved")
def test_one_block_imports_alike_however_it_was_saved(expected):
    imported = import_path(QUIRKS / "resaved" / expected["file"], repair=True)
    measures = measure(imported.model)
    assert (measures.triangles, measures.textures) == (expected["triangles"], expected["textures"])
    assert (measures.area, *measures.extent) == pytest.approx((expected["area"], *expected["extent"]))
    assert imported.repairs == ()


CAUSES = {
    "cut-short.x": "cut short",
    "empty.obj": "is empty",
    "index-out-of-range.obj": r"line \d+.*vert",
    "lfs-pointer.glb": "Git LFS pointer",
    "not-a-number.obj": "line 2.*number",
    "web-page.obj": "web page",
}


@pytest.mark.parametrize("path", sorted((QUIRKS / "refused").iterdir()), ids=lambda path: path.name)
def test_a_refused_file_is_named_with_its_real_cause(path):
    with pytest.raises(GlowtownError, match=f"^{path.name}.*{CAUSES[path.name]}"):
        import_path(path)


def test_the_faulty_wall_is_mended_of_all_five_faults():
    imported = import_path(QUIRKS / "faulty-wall.x", repair=True, scale=10)
    (part,) = posed_parts(imported.model)
    assert np.ptp(part.positions, axis=0) == pytest.approx((3, 3, 0.5))
    assert (len(part.triangles), len(part.positions)) == (12, 24)
    assert (part.uvs[:, 1].min(), part.uvs[:, 1].max()) == (0, 1)
    a, b, c = part.positions[part.triangles.T]
    centre = part.positions.mean(axis=0)
    assert ((np.cross(b - a, c - a) * (a - centre)).sum(axis=1) > 0).all()
    assert ((part.normals * (part.positions - centre)).sum(axis=1) > 0).all()
    for fault, sentence in zip(("empty", "winding", "negative V", "Welded", "Scaled"), imported.repairs, strict=True):
        assert fault in sentence


def test_without_repair_the_faulty_wall_gets_only_the_safe_repairs():
    repairs = import_path(QUIRKS / "faulty-wall.x").repairs
    assert [sentence.split()[0] for sentence in repairs] == ["Dropped", "Shifted", "Welded"]


def test_negative_v_in_an_obj_file_is_shifted_and_its_second_tile_is_not():
    def imported(low):
        uvs = f"vt 0 {low}\nvt 1 {low}\nvt 0 {low + 1}\n".encode()
        return import_bytes(uvs + TRIANGLE_OBJ.replace(b"f 1 2 3", b"f 1/1 2/2 3/3"), "a.obj")

    assert sorted(imported(-1).model.parts[0].uvs[:, 1]) == [0, 1, 1]
    assert imported(1).repairs == ()


@pytest.mark.parametrize("name", ["model.obj", "model.glb", "model.fbx", "download"])
@pytest.mark.parametrize("data", [TRIANGLE_OBJ, GltfText().encode(), bending_bar()], ids=["obj", "gltf", "glb"])
def test_content_decides_the_format_before_the_name(data, name):
    assert measure(import_bytes(data, name).model).triangles in (1, 36)


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b" \r\n", "a.gltf", "is empty"),
        (b"\xef\xbb\xbf\n<!-- moved -->\n<HTML>", "a.dae", "web page"),
        (b"BLENDER-v402", "a.blend", "Blender document"),
        (b"PK\x03\x04\x14\0", "a.obj", "is a zip"),
        (encode(np.zeros((1, 1), np.uint8)), "a.obj", "is a picture"),
        (b"Dear diary", "a.txt", r"not a model in a format.*\.obj"),
        (b"\0\1\nv 1 binary", "a.bin", "not a model in a format"),
        (b'{"asset": {"version": "2.0"}}', "a.gltf", "no triangles"),
        (GltfText(TRIANGLE * np.float32([1, 0, 0])).encode(), "a.gltf", "any area"),
        (GltfText(TRIANGLE + np.float32("nan")).encode(), "a.gltf", "not a finite number"),
    ],
    ids=range(10),
)
def test_what_is_no_model_is_refused_for_what_it_is(data, name, cause):
    with pytest.raises(GlowtownError, match=cause):
        import_bytes(data, name)


@pytest.mark.parametrize(("options", "cause"), [({"up": "w"}, "up axis"), ({"scale": -1}, "scale must be")])
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(GlowtownError, match=cause):
        import_bytes(TRIANGLE_OBJ, **options)


def test_the_triangle_limit_counts_every_node_that_shows_a_mesh():
    file = GltfText(np.tile(TRIANGLE, (10_000, 1)))
    file.json.update(nodes=[{"mesh": 0}] * 2001, scenes=[])
    with pytest.raises(GlowtownError, match="20,010,000 triangles, and the limit is 20,000,000"):
        import_bytes(file.encode())


def test_an_unforeseen_failure_still_names_the_file():
    def failing_mount(path):
        raise KeyError(path)

    file = GltfText()
    file.json["buffers"][0]["uri"] = "a.bin"
    with pytest.raises(GlowtownError, match=r"^a\.gltf: .*KeyError"):
        drain(import_model(file.encode(), ReadContext("a.gltf", "a.gltf", failing_mount), ImportOptions()))


def test_progress_rises_to_one():
    progress = list(import_model(bending_bar(), ReadContext("a.glb", "a.glb", {}.get), ImportOptions()))
    assert progress == sorted(progress)
    assert progress[0] >= 0 and progress[-1] == 1


@pytest.mark.parametrize(("up", "bounds"), [("z", [[0, 0, -4], [2, 6, 0]]), ("X", [[-4, 0, 0], [0, 2, 6]])])
def test_a_still_model_has_its_axis_and_scale_baked_in(up, bounds):
    imported = import_bytes(glb_of(still_model(box(high=(1, 2, 3)))), up=up, scale=2)
    (part,) = imported.model.parts
    assert [part.positions.min(axis=0).tolist(), part.positions.max(axis=0).tolist()] == bounds
    assert imported.repairs == ("Scaled it by 2, as asked.",)


def test_an_animated_model_is_turned_and_scaled_with_its_motions():
    model = import_bytes(bending_bar(), up="z", scale=2).model
    assert bounds_of(model) == pytest.approx(np.array([[-0.4, -0.4, -4], [0.4, 0.4, 0]]))
    pose, (slide,) = rest_pose(model), model.animations[2].channels
    pose[slide.node, COLUMNS[slide.path]] = slide.values[-1]
    assert next(posed_parts(model, pose)).positions[:, 0].min() == pytest.approx(3.6)


@pytest.mark.parametrize(("side", "scale"), [(3000, 0.001), (3e6, 1e-6), (0.003, 100)])
def test_an_implausible_size_is_a_warning_or_with_repair_a_guess(side, scale):
    data = glb_of(still_model(box(high=(side,) * 3)))
    warned, guessed = import_bytes(data), import_bytes(data, repair=True)
    assert measure(warned.model).extent[0] == pytest.approx(side)
    assert f"--scale {scale:g}" in warned.warnings[0]
    assert measure(guessed.model).extent[0] == pytest.approx(side * scale)
    assert (len(guessed.repairs), guessed.warnings) == (1, ())
    assert measure(import_bytes(data, repair=True, scale=2).model).extent[0] == pytest.approx(2 * side)


def test_a_size_that_is_only_doubtful_is_never_changed():
    imported = import_bytes(glb_of(still_model(box(high=(300, 300, 50)))), repair=True)
    assert imported.repairs == ()
    assert "--scale 0.01" in imported.warnings[0]


def directions_left(model):
    imported = import_bytes(glb_of(model), view_rays=TOWARD_MINUS_Z)
    return {tuple(normal) for normal in np.rint(next(posed_parts(imported.model)).normals).tolist()}


@pytest.mark.parametrize("node", [Node(), Node(rotation=(1, 0, 0, 0)), Node(scale=(1, 1, -1))], ids=range(3))
def test_a_fixed_camera_loses_the_back_and_bottom_as_they_are_drawn(node):
    model = replace(still_model(box()), nodes=(replace(node, parts=(0,)),))
    assert directions_left(model) == {(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, 0, 1)}


def test_a_fixed_camera_keeps_double_sided_faces_and_those_that_another_node_shows():
    assert len(directions_left(still_model(box(), materials=(Material(double_sided=True),)))) == 6
    nodes = Node(parts=(0,)), Node(rotation=(0, 1, 0, 0), parts=(0,))
    assert len(directions_left(replace(still_model(box()), nodes=nodes))) == 5


def test_a_fixed_camera_keeps_animated_parts_whole_and_says_so():
    imported = import_bytes(bending_bar(), view_rays=TOWARD_MINUS_Z)
    assert measure(imported.model).triangles == 36
    assert "animated parts keep all their faces" in imported.warnings[0]


def test_a_model_that_a_fixed_camera_never_sees_is_refused():
    with pytest.raises(GlowtownError, match="face away from the fixed camera"):
        import_bytes(TRIANGLE_OBJ, view_rays=((0, 0, 1),))
