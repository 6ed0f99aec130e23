from dataclasses import replace

import numpy as np
import pytest
from gltf_samples import TRIANGLE, bending_bar_model, box, still_model
from hypothesis import given
from hypothesis import strategies as st

from glowtown.assets.repair import repair
from glowtown.core.jobs import drain
from glowtown.mesh.measure import measure
from glowtown.mesh.model import Material, Model, Node, Part


def repaired(*parts, guess=False):
    model, sentences = drain(repair(still_model(*parts, materials=(Material(), Material())), guess=guess))
    return model.parts, sentences


def separated(part):
    return part.with_vertices(part.triangles.ravel(), np.arange(part.triangles.size).reshape(-1, 3))


def turned(part, which=slice(None)):
    triangles = part.triangles.copy()
    triangles[which] = triangles[which, ::-1]
    return replace(part, triangles=triangles)


def inside_out(part):
    return replace(turned(part), normals=-part.normals)


def some_faces(part, which):
    return replace(part, triangles=part.triangles[which])


def fronts(part):
    a, b, c = part.positions[part.triangles.T]
    vectors = np.cross(b - a, c - a)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def corners(part):
    return {name: column[part.triangles].tolist() for name, column in part.columns().items()}


def tube(sides):
    """Open at both ends, with no normals, and with a UV seam."""
    step = np.repeat(np.arange(sides + 1), 2)
    angle, height = step % sides * 2 * np.pi / sides, np.tile([0, 1], sides + 1)
    triangles = np.uint32(2 * np.arange(sides)[:, None] + [0, 2, 3, 0, 3, 1]).reshape(-1, 3)
    positions = np.float32(np.c_[np.sin(angle), height, np.cos(angle)])
    return Part(positions, triangles, 0, uvs=np.float32(np.c_[step / sides, height]))


@pytest.mark.parametrize("guess", [False, True])
@pytest.mark.parametrize("model", [still_model(box()), bending_bar_model()], ids=["box", "bar"])
def test_a_sound_model_comes_back_as_the_very_same_object(model, guess):
    assert drain(repair(model, guess=guess)) == (model, ())


def test_an_empty_part_is_dropped_and_the_nodes_follow():
    model = Model((some_faces(box(), slice(0)), box()), (Material(),), (Node(parts=(0,)), Node(parts=(0, 1))))
    mended, sentences = drain(repair(model))
    assert mended.parts == model.parts[1:]
    assert [node.parts for node in mended.nodes] == [(), (0,)]
    assert sentences == ("Dropped 1 empty sub-mesh.",)


@pytest.mark.parametrize("size", [1e-6, 1, 1e6])
def test_zero_area_is_judged_against_the_size_of_the_part(size):
    positions = np.float32([*TRIANGLE, (0.5, 1e-13, 0), (0.5, 1e-10, 0), (1e9, 0, 0)]) * np.float32(size)
    (part,), sentences = repaired(Part(positions, np.uint32([(0, 1, 2), (0, 1, 3), (0, 1, 4), (0, 0, 1)]), 0))
    assert (len(part.triangles), len(part.positions)) == (2, 4)
    assert sentences == ("Dropped 2 triangles with no area.",)


@pytest.mark.parametrize(
    ("before", "after"),
    [((-1, 0), (0, 1)), ((-1.00001, 1e-5), (-1e-5, 1.00001)), ((-2.75, -2.25), (0.25, 0.75)), ((-3, 0), (0, 3))],
)
def test_negative_v_moves_by_whole_tiles(before, after):
    uvs = np.float32(np.c_[box().uvs[:, 0], np.where(box().uvs[:, 1], before[1], before[0])])
    (part,), sentences = repaired(replace(box(), uvs=uvs))
    assert (part.uvs[:, 1].min(), part.uvs[:, 1].max()) == pytest.approx(after, abs=1e-6)
    assert np.array_equal(part.uvs[:, 0], uvs[:, 0])
    assert len(sentences) == 1


def test_v_stays_when_the_same_material_has_positive_v_elsewhere():
    below = replace(box(), uvs=box().uvs - 1)
    assert repaired(below, box())[1] == ()
    assert len(repaired(below, box(material=1))[1]) == 1


def test_uvs_that_are_not_numbers_become_zero():
    (part,), _ = repaired(replace(box(), uvs=np.full((24, 2), np.nan, np.float32)))
    assert not part.uvs.any()


@pytest.mark.parametrize("sound", [box(), bending_bar_model().parts[0]], ids=["box", "bar"])
def test_welding_restores_the_vertex_count_and_changes_no_corner(sound):
    (part,), sentences = repaired(separated(sound))
    assert len(part.positions) == len(sound.positions)
    assert corners(part) == corners(sound)
    assert sentences[0].startswith(f"Welded {sound.triangles.size} vertices into {len(sound.positions)}")


@pytest.mark.parametrize("column", ["uvs", "normals", "colours", "joints", "weights"])
def test_corners_that_differ_in_anything_stay_apart(column):
    square = replace(
        separated(some_faces(box(), slice(2))),
        colours=np.tile(np.uint8([9, 8, 7, 6]), (6, 1)),
        joints=np.tile(np.uint16([0, 1, 2, 3]), (6, 1)),
        weights=np.tile(np.float32([1, 0, 0, 0]), (6, 1)),
    )
    assert len(repaired(square)[0][0].positions) == 4
    values = getattr(square, column).copy()
    values[2] = np.roll(values[2], 1) if column != "uvs" else 0.5
    assert len(repaired(replace(square, **{column: values}))[0][0].positions) == 5


def test_a_few_copies_in_a_mesh_that_shares_its_vertices_are_no_fault():
    triangles = box().triangles.copy()
    triangles[0, 0] = 24
    part = box().with_vertices(np.arange(25) % 24, triangles)
    assert repaired(part) == ((part,), ())


def test_minus_zero_welds_with_zero():
    square = separated(some_faces(box(), slice(2)))
    square.positions[0, 0] = -0.0
    assert len(repaired(square)[0][0].positions) == 4


def test_made_normals_split_at_hard_edges_and_are_not_reported():
    points, index = np.unique(box().positions, axis=0, return_inverse=True)
    (part,), sentences = repaired(Part(points, np.uint32(index[box().triangles]), 0))
    assert (len(part.positions), sentences) == (24, ())
    assert np.allclose(part.normals[part.triangles], fronts(part)[:, None])


def test_made_normals_are_smooth_round_a_bend_and_across_its_seam():
    (part,), _ = repaired(tube(24))
    assert len(part.positions) == 50
    assert np.allclose(part.normals, part.positions * (1, 0, 1), atol=0.05)
    assert np.array_equal(part.normals[:2], part.normals[-2:])


def test_stored_normals_are_kept_at_unit_length_and_only_missing_ones_are_made():
    normals = np.float32([(0, 3, 4), (0, 0, 0), (np.nan, 0, 0)])
    (part,), _ = repaired(Part(TRIANGLE, np.uint32([(0, 1, 2)]), 0, normals))
    assert part.normals == pytest.approx(np.array([(0, 0.6, 0.8), (0, 0, 1), (0, 0, 1)]))


@pytest.mark.parametrize(
    "faulty",
    [
        turned(box()),
        inside_out(box()),
        replace(turned(box()), normals=None),
        replace(box(), normals=-box().normals),
        replace(turned(box(), [0, 1, 7]), normals=None),
        turned(box((1e5, 1e5, 1e5), (1e5 + 1, 1e5 + 1, 1e5 + 1))),
    ],
    ids=["winding", "both", "no normals", "normals only", "some faces", "far from the origin"],
)
def test_a_closed_shape_is_turned_outward_but_only_on_a_guess(faulty):
    (part,), sentences = repaired(faulty, guess=True)
    assert np.allclose(fronts(part), fronts(box()))
    assert np.allclose(part.normals[part.triangles], fronts(part)[:, None])
    assert sentences[0].startswith("Reversed")
    assert np.allclose(fronts(repaired(faulty)[0][0]), fronts(faulty))


def test_a_closed_shape_of_two_materials_is_judged_whole():
    faulty = inside_out(box())
    parts, _ = repaired(some_faces(faulty, slice(4)), replace(some_faces(faulty, slice(4, 12)), material=1), guess=True)
    assert np.allclose(np.concatenate([fronts(part) for part in parts]), fronts(box()))


def test_a_reversed_shape_beside_a_sound_one_is_turned_but_a_cavity_is_not():
    solid, cavity = box(high=(3, 3, 3)), inside_out(box((1, 1, 1), (2, 2, 2)))
    parts, _ = repaired(solid, cavity, inside_out(box((4, 0, 0), (5, 1, 1))), guess=True)
    assert parts[:2] == (solid, cavity)
    assert np.allclose(fronts(parts[2]), fronts(box()))


def test_an_open_shape_follows_its_stored_normals_and_is_left_alone_without_any():
    lidless = some_faces(box(), slice(10))
    assert np.allclose(fronts(repaired(turned(lidless), guess=True)[0][0]), fronts(lidless))
    assert repaired(inside_out(lidless), guess=True)[1] == ()
    assert repaired(turned(tube(8)), guess=True)[1] == ()


def test_a_sheet_with_a_face_on_each_side_keeps_both():
    assert repaired(Part(TRIANGLE, np.uint32([(0, 1, 2), (2, 1, 0)]), 0), guess=True)[1] == ()


@st.composite
def faulty_parts(draw):
    """A box, a tube or a tangle of triangles on a coarse grid, with any mix of faults."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    tangle = Part(np.float32(random.integers(0, 3, (9, 3))), np.uint32(random.integers(0, 9, (14, 3))), 0)
    low = random.integers(0, 4, 3)
    part = draw(st.sampled_from([box(low, low + random.integers(1, 6, 3)), tube(draw(st.integers(3, 12))), tangle]))
    part = turned(part, random.random(len(part.triangles)) < draw(st.sampled_from([0, 0.3, 1])))
    part = some_faces(part, slice(draw(st.sampled_from([None, None, 7, 0]))))
    if part.uvs is not None:
        part = replace(part, uvs=part.uvs - np.float32(draw(st.sampled_from([0, 0.5, 1, 7.25]))))
    if part.normals is not None:
        part = replace(part, normals=draw(st.sampled_from([None, part.normals, part.normals * -2])))
    return separated(part) if draw(st.booleans()) else part


@given(st.lists(faulty_parts(), min_size=1, max_size=3), st.booleans())
def test_repairing_keeps_the_surface_and_a_second_repair_finds_nothing(parts, guess):
    model = still_model(*parts)
    once, _ = drain(repair(model, guess=guess))
    assert measure(once).area == pytest.approx(measure(model).area)
    for part in once.parts:
        assert np.allclose(np.linalg.norm(part.normals, axis=1), 1, atol=1e-3)
    assert drain(repair(once, guess=guess)) == (once, ())
