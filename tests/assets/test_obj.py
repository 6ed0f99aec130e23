import numpy as np
import pytest
from assets.test_context import RED, area_vectors, corners_of, fuzz, load, load_as_expected, outside_entries
from support import OUTSIDE, encode, needs_outside_data

from glowtown.assets.formats import obj
from glowtown.assets.formats.obj import blocks
from glowtown.core.errors import GlowtownError

POINTS = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
TRIANGLE = POINTS + "f 1 2 3\n"
TEXTURED = "mtllib a.mtl\nusemtl m\n" + POINTS + "vt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"
EVERYTHING = (
    TEXTURED
    + """
# an L, and a dart
v 2 0 0 1 0 0
v 2,0 1,0 0
v 1e0 1 0
v 1 2 0
v .0 +2. -0
vn 0 0 1
s 1
usemtl other
f 4//1 5//1 6//1 \\
  7//1 8//1 1//1
f -8/-1/-1 -5/-2/-1 -3/-3/-1 -2/1/1 # note
f 1 4 8
"""
)
LIBRARY = b"""newmtl m
Kd 1 0.5 0
d 0.5
Ns 30
map_Kd -s 2 2 -o 0.5 0 -clamp on red.png
map_d red.png
norm -bm 2 red.png
newmtl other
Ke 1 1 1
map_Ke red.png
"""


def model_of(text, files=None):
    return load(obj, text, files)[0].model


def with_material(statements, **pictures):
    files = {"a.mtl": f"newmtl m\n{statements}".encode(), "red brick.png": RED}
    files |= {f"{name}.png": encode(np.array(pixels, np.uint8)) for name, pixels in pictures.items()}
    parsed, warnings = load(obj, TEXTURED, files)
    return parsed.model, parsed.model.materials[0], warnings


def polygon(points):
    numbers = " ".join(str(number + 1) for number in range(len(points)))
    return (
        "".join(f"v {x} {y} {z}\nvt {x} {y}\n" for x, y, z in points)
        + "f "
        + " ".join(f"{number}/{number}" for number in numbers.split())
    )


@needs_outside_data
@pytest.mark.parametrize("entry", outside_entries(".obj"))
def test_other_peoples_files_give_their_expected_values(entry):
    assert load_as_expected(obj, OUTSIDE / "meshes", entry).up == "y"


@pytest.mark.parametrize("style", ["{:.6f}", "{!r}", "{:e}", "{:+.3E}", "{:.0f}", "{:.20f}", "{:g}"])
def test_numbers_are_read_as_python_reads_them(style):
    chance = np.random.default_rng(0)
    words = [style.format(each) for each in (chance.normal(size=900) * 10.0 ** chance.integers(-12, 12, 900)).tolist()]
    text = ("v {} {} {}\n" * 300).format(*words) + "".join(f"f {n} {n + 1} {n + 2}\n" for n in range(1, 300, 3))
    assert model_of(text).parts[0].positions.ravel() == pytest.approx(list(map(float, words)), rel=1e-7, abs=0)


@pytest.mark.parametrize("turn", range(6))
@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(
    ("outline", "area"),
    [([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)], 3), ([(0, 0), (4, 0), (1, 1), (0, 4)], 4)],
    ids=["L", "dart"],
)
def test_a_concave_face_stays_inside_its_outline_and_keeps_its_winding_and_uvs(outline, area, way, turn):
    model = model_of(polygon([(x, y, 3 * x) for x, y in np.roll(outline, turn, axis=0)[::way]]))
    areas = area_vectors(model)[:, 2] * way
    assert areas.min() >= 0 and areas.sum() == area
    part = model.parts[0]
    assert np.array_equal(part.uvs, part.positions[:, :2] * (1, -1) + (0, 1))


def test_a_convex_quad_is_split_between_its_first_and_third_corners():
    model = model_of(polygon([(0, 0, 0), (1, 0, 0), (1, 1, 0.2), (0, 1, 0)]))
    assert model.parts[0].triangles.tolist() == [[0, 1, 2], [0, 2, 3]]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.replace("other", "\u00f6ther").encode("cp1252"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "\n \t").rstrip().encode() + b"\x1a",
    ],
)
@pytest.mark.parametrize("block_bytes", [1, 50, 1000])
def test_neither_the_encoding_nor_the_size_of_blocks_changes_the_model(resave, block_bytes, monkeypatch):
    expected = model_of(EVERYTHING, {"a.mtl": LIBRARY, "red.png": RED})
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block_bytes)
    parsed, warnings = load(obj, resave(EVERYTHING), {"a.mtl": resave(LIBRARY.decode()), "red.png": RED})
    assert np.array_equal(corners_of(parsed.model), corners_of(expected)) and not warnings
    assert parsed.model.materials[0] == expected.materials[0]
    assert parsed.model.materials[1].emissive == (1, 1, 1)


@pytest.mark.parametrize("comment", ["# from C:\\models\\a.max", "# from C:\\models\\", "g a\\b"])
def test_a_backslash_in_a_comment_or_a_name_joins_no_lines(comment):
    assert corners_of(model_of(f"{comment}\n{TRIANGLE}")).tolist() == [[[0, 0, 0], [1, 0, 0], [0, 1, 0]]]


def test_negative_indices_count_back_from_where_the_face_is():
    model = model_of(POINTS + "f -3 -2 -1\n" + POINTS.replace("1", "2") + "f -3 -2 -1\n")
    assert area_vectors(model)[:, 2].tolist() == [0.5, 2]


def test_a_vertex_is_split_only_where_its_uv_or_normal_differs():
    text = POINTS + "v 1 1 0\nvt 0 0\nvt 1 1\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1\nf 2/1/1 4/1/1 3/2/1\n"
    (part,) = model_of(text).parts
    assert len(part.positions) == 5
    assert part.uvs[part.triangles[1]].tolist() == [[0, 1], [0, 1], [1, 0]]


@pytest.mark.parametrize("full", [1, 255])
def test_vertex_colours_may_run_to_1_or_to_255(full):
    model = model_of(f"v 0 0 0 {full} 0 0\nv 1 0 0 1.0\nv 0 1 0 0 0 {full}\nf 1 2 3")
    assert model.parts[0].colours.tolist() == [[255, 0, 0, 255], [255] * 4, [0, 0, 255, 255]]


@pytest.mark.parametrize(("second", "vertices"), [("1", 4), ("2", 6), ("off", 6)])
def test_only_faces_of_one_smoothing_group_share_normals(second, vertices):
    (part,) = model_of(f"{POINTS}v 0 0 1\ns 1\nf 1 2 3\ns {second}\nf 1 4 2\n").parts
    assert len(part.positions) == vertices
    assert part.normals[part.triangles[0, 0]] == pytest.approx((0, 0.5**0.5, 0.5**0.5) if vertices == 4 else (0, 0, 1))


def test_a_file_without_normals_or_groups_has_no_normals():
    (part,) = model_of("s off\n" + TRIANGLE).parts
    assert part.normals is None and part.uvs is None and part.colours is None


def test_faulty_uvs_and_normals_cost_a_warning_and_not_the_model():
    parsed, warnings = load(obj, POINTS + "vn -1.#IND00 nan 0\nf 1/7/1 2/8/1 3/9/1\n")
    assert parsed.model.parts[0].uvs is None and len(warnings) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (POINTS + "f 1 \\\n 2 99", "line 5: a face uses vertex 99, but the file has only 3"),
        (POINTS + "f 0 1 2", "line 4: .* counted from 1"),
        (POINTS + "f -1 -2 -4", "line 4: a face uses vertex -4"),
        (POINTS + "f 1 2 99999999999999999999", "line 4: a face uses vertex 9{20}"),
        (POINTS + "f 1 2 x", 'line 4: a face has "x"'),
        ("\r\n\r\nv 0 nan 0", 'line 3: a vertex has "nan"'),
        ("v 0 0 1.#QNAN", 'line 1: a vertex has "1.#QNAN"'),
        ("v 0 0 1e99", 'line 1: a vertex has "1e99"'),
        ("v 0 0 1.2.3", 'line 1: a vertex has "1.2.3"'),
        (TRIANGLE + "v 0 0", "line 5: a vertex needs three numbers"),
        (POINTS + "l 1 2", "vertices but no faces"),
        (polygon(np.random.default_rng(0).integers(0, 99, (5001, 3))), "concave face has 5,001 corners"),
    ],
    ids=lambda text: text[-12:],
)
def test_an_error_names_the_line_and_the_cause(text, message, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 10 + len(text) // 10)
    with pytest.raises(GlowtownError, match=message):
        model_of(text)


@pytest.mark.parametrize(
    "reference", ["my walls.mtl", "gone.mtl my\\ walls.mtl", "gone.mtl my walls.mtl", r"C:\art\my walls.mtl"]
)
def test_a_library_may_have_spaces_in_its_name_and_be_one_of_a_list(reference):
    text = f"mtllib {reference}\nusemtl Material #25\n{TRIANGLE}"
    files = {"my walls.mtl": b"newmtl Material #25\nKd 1 0 0\nnewmtl Material #26\nKd 0 1 0"}
    assert model_of(text, files).materials[0].colour == (1, 0, 0, 1)


def test_a_missing_library_is_named_once():
    assert ["a.mtl" in warning for warning in load(obj, EVERYTHING)[1]] == [True]


def test_texture_options_are_applied_and_are_no_part_of_the_name():
    model, material, warnings = with_material("map_Kd -o 0.5 -0.25 -s 2 3 1 -clamp on red brick.png -bm 1")
    assert material.wrap == ("clamp", "clamp") and not warnings and model.images[material.image].name == "red brick.png"
    assert model.parts[0].uvs.tolist() == [[0.5, 1.25], [2.5, 1.25], [0.5, -1.75]]


@pytest.mark.parametrize(
    ("statements", "opacity"), [("d 0,25", 0.25), ("Tr 0.25", 0.75), ("d 1\nTr 1", 1), ("Tr 1", 1), ("d 0", 1)]
)
def test_opacity_comes_from_d_or_else_from_tr(statements, opacity):
    material = with_material(statements)[1]
    assert (material.colour[3], material.alpha) == (opacity, "opaque" if opacity == 1 else "blend")


def test_an_opacity_map_becomes_the_alpha_of_the_texture():
    model, material, _ = with_material("map_Kd red brick.png\nmap_d holes.png", holes=[[0, 255]])
    assert material.alpha == "mask"
    assert model.images[material.image].rgba[1].tolist() == [[255, 0, 0, 0], [255, 0, 0, 255]]


@pytest.mark.parametrize(("colour", "used"), [((128, 128, 255), True), ((90, 90, 90), False)])
def test_a_bump_map_is_used_only_if_it_is_a_normal_map(colour, used):
    assert (with_material("map_Bump -bm 1.0 bump.png", bump=[[colour]])[1].normal_image is not None) == used


@pytest.mark.parametrize(
    ("statements", "roughness"),
    [
        ("", 0.9),
        ("Ns 96", 0.69),
        ("Ns 250", 0.5),
        ("Ns 900\nKs 0 0 0", 0.9),
        ("Ns 900\nillum 1", 0.9),
        ("Ns 900\nPr 0.3", 0.3),
    ],
)
def test_only_a_tight_highlight_is_glossy(statements, roughness):
    material = with_material(statements)[1]
    assert (material.metallic, material.roughness) == pytest.approx((0, roughness), abs=0.01)


@pytest.mark.parametrize(("statement", "green"), [("map_Pr", 55), ("map_Ns", 200)])
def test_roughness_and_metalness_maps_share_one_picture(statement, green):
    model, material, warnings = with_material(f"{statement} a.png\nmap_Pm b.png", a=[[55]], b=[[0, 255]])
    assert model.images[material.surface_image].rgba.tolist() == [[[255, green, 0, 255], [255, green, 255, 255]]]
    assert (material.metallic, material.roughness, warnings) == (1, 1, [])


def test_lines_and_unused_maps_get_a_warning_each_but_a_repeat_of_the_colour_map_gets_none():
    warnings = with_material("map_Kd red brick.png\nmap_Ka red brick.png\nmap_Ks a.png")[2]
    warnings += load(obj, f"{POINTS}f 1 2 3\nl 1 2\np 3\n")[1]
    assert [each.partition(": ")[2] for each in warnings] == [
        "its specular maps are left out.",
        "its points and lines are left out.",
    ]


def test_damaged_models_load_or_are_refused():
    assert 0 < fuzz(lambda data: load(obj, data, {"a.mtl": LIBRARY}), EVERYTHING.encode(), 500) < 500


def test_a_damaged_library_never_refuses_its_model():
    assert fuzz(lambda data: load(obj, EVERYTHING, {"a.mtl": data, "red.png": RED}), LIBRARY, 200) == 0
