"""Brush shapes, the start, dressing, moving a region and resizing the map."""

import contextlib
import json

import numpy as np
import pytest
from editor.view_driver import viewing
from PIL import Image
from support import glowtown_cli, make_project

import glowtown
from glowtown.city.dressing.placement import dress
from glowtown.city.dressing.state import as_it_stands
from glowtown.city.dressing.things import Kind
from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import drain
from glowtown.editor.document import Document
from glowtown.editor.document.map_edits import resize_map
from glowtown.editor.document.pictures import Margins
from glowtown.editor.document.raster import draw_ellipse, draw_stroke, fitted_curve
from glowtown.hosts.game import internals
from glowtown.level.legend import Paint

SIDE = 24
VILLAGE = " ".join(["." * SIDE] * 2 + ["..HHHH" + "." * 18] * 4 + ["." * SIDE, "#" * SIDE] + ["." * SIDE] * 16)
LEVEL = {
    "pins": [{"id": 1, "x": 2, "y": 2, "width": 4, "height": 4, "walls": [{"x": 3, "y": 5, "damage": 1}]}],
    "ponds": [{"position": [21, 0, 9], "radius": 2}],
    "dressing_areas": [["clear", 6, 2, 2, 2]],
    "objects": [
        {"model": "box", "position": [10, 0.5, 10], "children": [{"model": "box", "position": [0, 1, 0]}]},
        {"model": "box", "position": [60, 0.5, 4]},
    ],
}


@pytest.fixture
def hand(tmp_path):
    with viewing(tmp_path, drawing=VILLAGE, files={"level.json": LEVEL}) as hand:
        hand.view.set_top_view(True)
        hand.view.frame_selection()
        hand.settings.tool = "paint"
        yield hand


def things_in(city, x, y, width, height):
    things = as_it_stands(city, drain(dress(city, 0, 0, SIDE, SIDE)))
    cells = things["position"][:, ::2] // 3
    return things[((cells >= (x, y)) & (cells < (x + width, y + height))).all(axis=1)]


@pytest.mark.parametrize("seed", range(20))
def test_an_ellipse_is_symmetrical_and_touches_every_side(seed):
    width, height = np.random.default_rng(seed).integers(1, 30, 2).tolist()
    draw_ellipse(cells := np.zeros((height, width), np.uint8), (width - 1, 0), (0, height - 1), 1)
    assert np.array_equal(cells, cells[::-1, ::-1])
    assert cells.any(axis=0).all()
    assert cells.any(axis=1).all()
    assert not cells[0, 0] or min(width, height) < 3


def test_a_round_brush_is_clipped_by_the_edge_and_keeps_its_shape():
    draw_stroke(whole := np.zeros((9, 9), np.uint8), [(4, 4)], 1, 5, is_round=True)
    draw_stroke(corner := np.zeros((5, 5), np.uint8), [(0, 0)], 1, 5, is_round=True)
    assert whole.sum() == 21
    assert np.array_equal(corner, whole[4:, 4:])


def test_a_curve_joins_its_ends_and_smooths_a_shaky_hand():
    turns = np.linspace(0, np.pi / 2, 12)
    radii = 30 + np.resize([0, 2, 0, -2], 12) * (turns < 1.5)
    trail = [(round(x), round(y)) for x, y in zip(radii * np.cos(turns), radii * np.sin(turns), strict=True)]
    curve = fitted_curve(trail)
    assert (curve[0], curve[-1]) == (trail[0], trail[-1])
    assert np.abs(np.linalg.norm(curve, axis=1) - 30).max() < 1.3


@pytest.mark.parametrize(("shape", "painted", "bare"), [("curve", (10, 17), (10, 10)), ("ellipse", (10, 12), (2, 10))])
def test_a_curve_or_an_ellipse_is_one_step(hand, shape, painted, bare):
    hand.settings.shape, hand.settings.paint = shape, "park"
    hand.drag(hand.cell(2, 10), hand.cell(6, 16), hand.cell(12, 17), hand.cell(18, 14))
    assert (hand.document.cells[painted[::-1]], hand.document.cells[bare[::-1]]) == (Paint.PARK, Paint.GROUND)
    hand.document.undo()
    assert not hand.document.dirty


@pytest.mark.parametrize("shape", ["brush", "rectangle", "fill"])
def test_there_is_one_start_and_the_old_one_becomes_road_again(hand, shape):
    hand.settings.shape, hand.settings.paint, hand.settings.brush_size = shape, "start", 5
    hand.drag(hand.cell(10, 7))
    hand.drag(hand.cell(12, 12), hand.cell(14, 15))
    assert np.argwhere(hand.document.cells == Paint.START).tolist() == [[15, 14]]
    assert (hand.document.cells[7] == Paint.ROAD).all()


def test_dressing_brushes_reach_play_and_a_pack(hand, tmp_path_factory):
    def counts(city):
        trees = things_in(city, 2, 12, 20, 10)["kind"] <= Kind.PINE
        return int(trees.sum()), len(things_in(city, 0, 6, SIDE, 3))

    trees, roadside = counts(hand.document.city())
    hand.settings.shape, hand.settings.dressing = "rectangle", "thick"
    hand.drag(hand.cell(2, 12), hand.cell(21, 21))
    hand.settings.dressing = "clear"
    hand.drag(hand.cell(0, 6), hand.cell(23, 8))
    after = counts(hand.document.city())
    assert after[0] > trees + 40
    assert roadside > after[1] == 0

    hand.document.save()
    glowtown_cli("pack", hand.document.folder, "-o", pack := tmp_path_factory.mktemp("out") / "game.zip")
    assert counts(internals(glowtown.Game(pack)).simulation.city) == after
    hand.settings.dressing = "usual"
    hand.drag(hand.cell(0, 0), hand.cell(23, 23))
    assert hand.document.settings.dressing_areas == ()
    assert list(iter(hand.document.undo, None)) == ["Restore dressing", "Clear dressing", "Thicken dressing"]


def test_thickening_keeps_off_roads_and_buildings_and_works_where_there_is_no_dressing(tmp_path):
    level = {"dressing": 0, "dressing_areas": [["thick", 0, 0, SIDE, SIDE]]}
    with contextlib.closing(Document(make_project(tmp_path, {"level.json": level}, VILLAGE))) as document:
        things = things_in(document.city(), 0, 0, SIDE, SIDE)
        x, y = (things["position"][things["kind"] <= Kind.BUSH, ::2] // 3).astype(int).T
        assert len(x) > 100
        assert (document.cells[y, x] == Paint.GROUND).all()


@pytest.mark.parametrize("areas", [3, [["bald", 0, 0, 1, 1]], [["clear", 0, 0, 1]], [["clear", -1, 0, 1, 1]], [[[]]]])
def test_a_bad_dressing_area_says_how_to_write_one(tmp_path, areas):
    with pytest.raises(GlowtownError, match=r'level.json.*\["clear", 4, 2, 10, 6\]'):
        Document(make_project(tmp_path, {"level.json": {"dressing_areas": areas}}, "...."))


def test_a_region_moves_with_its_pins_ponds_dressing_and_objects(hand):
    document = hand.document
    floors = document.building_at((3, 3)).floors
    hand.settings.shape = "region"
    hand.drag(hand.cell(1, 1), hand.cell(8, 6))
    hand.drag(hand.cell(3, 3), hand.cell(20, 9), hand.cell(-4, 13))  # it stops at the left edge
    assert document.building_at((3, 3)) is None
    assert document.building_at((2, 13)).floors == floors
    assert document.wall_at((2, 15, 0)).damage == 1
    assert document.settings.ponds[0].position == (18, 0, 39)
    assert document.settings.dressing_areas[0][1:] == (5, 12, 2, 2)
    assert [tuple(hand.position(index)) for index in range(3)] == [(7, 0.5, 40), (7, 1.5, 40), (60, 0.5, 4)]
    assert hand.context.region == (0, 11, 8, 6)
    assert list(iter(document.undo, None)) == ["Move a region"]
    assert hand.context.region is None
    assert not document.dirty


@pytest.mark.parametrize("seed", range(4))
def test_resizing_keeps_everything_in_its_place_on_the_map(hand, seed):
    document = hand.document
    document.paint_rectangle((9, 9), (12, 12), "water")
    cells, floors = document.cells, document.building_at((3, 3)).floors
    left, top, right, bottom = margins = Margins(*np.random.default_rng(seed).integers(-2, 9, 4).tolist())
    assert resize_map(document, margins) == 0
    document.save()
    with contextlib.closing(Document(document.folder)) as again:
        assert again.cells.shape == (top + SIDE + bottom, left + SIDE + right)
        assert np.array_equal(again.cells[top + 2 : top + 20, left + 2 : left + 20], cells[2:20, 2:20])
        assert again.wall_at((3 + left, 5 + top, 0)).damage == 1
        assert again.building_at((3 + left, 3 + top)).floors == floors
        assert again.settings.ponds[0].position == (21 + 3 * left, 0, 9 + 3 * top)
        assert again.settings.dressing_areas[0][1:3] == (6 + left, 2 + top)
        assert tuple(again.world_pose(again.ids()[1])[:3]) == (10 + 3 * left, 1.5, 10 + 3 * top)
    assert document.undo() == "Resize the map"
    assert np.array_equal(document.cells, cells)


@pytest.mark.parametrize(("name", "pixel_size"), [("map.jpg", 1), ("map.png", 4)])
def test_resizing_a_jpeg_or_an_enlarged_map_keeps_its_cells(tmp_path, name, pixel_size):
    make_project(tmp_path, {"level.json": {"map": name, "pixel_size": pixel_size}})
    picture = Image.new("RGB", (35, 33), "white")
    picture.paste("red", (8, 8, 24, 24))
    picture.save(tmp_path / name)
    with contextlib.closing(Document(tmp_path)) as document:
        cells = document.cells
        resize_map(document, Margins(2, 0, 1, 3))
        assert np.array_equal(document.cells, np.pad(cells, ((0, 3), (2, 1))))
        document.save()
    assert json.loads((tmp_path / "level.json").read_text())["map"] == "map.png"


def test_the_resize_dialog_refuses_too_much_and_reports_pins_that_it_cut_off(open_editor):
    rig = open_editor()
    rig.document.set_building((12, 12), "floors", 4)
    rig.tap("Edit", "Edit/Resize the map...")
    rig.fill("Resize the map/Right", "9000")
    rig.tap("Resize the map/Resize")
    assert "Keep each side" in rig.messages("error")[-1]
    rig.fill("Resize the map/Right", "-12")
    rig.tap("Resize the map/Resize")
    assert rig.document.cells.shape == (24, 12)
    assert "cut off" in rig.messages("warning")[-1]
