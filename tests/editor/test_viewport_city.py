"""Painting in the view, selecting buildings, and playing."""

import numpy as np
import pytest
from editor.view_driver import viewing
from support import ONE_HOUSE, files_in

from glowtown.core.errors import GlowtownError
from glowtown.editor.viewport import Selection, WallPlace
from glowtown.level.legend import Paint


@pytest.fixture
def hand(tmp_path):
    with viewing(tmp_path, drawing=ONE_HOUSE) as hand:
        hand.context.camera.look((15, 40, 50), (15, 0, 15))
        yield hand


@pytest.mark.parametrize(
    ("shape", "cells"),
    [
        ("brush", {(0, 0), (1, 0), (2, 0), (2, 1), (2, 2)}),
        ("line", {(0, 0), (1, 1), (2, 2)}),
        ("rectangle", set(np.ndindex(3, 3))),
        ("fill", {(x, y) for x in range(10) for y in range(8) if not (4 <= x < 9 and 2 <= y < 7)} - {(1, 4)}),
    ],
)
def test_each_shape_paints_its_cells_in_one_undo_step(hand, shape, cells):
    hand.settings.tool, hand.settings.shape, hand.settings.paint, hand.settings.brush_size = "paint", shape, "park", 1
    hand.drag(hand.cell(0, 0), hand.cell(2, 0), hand.cell(2, 2))
    assert set(map(tuple, np.argwhere(hand.document.cells.T == Paint.PARK).tolist())) == cells
    hand.document.undo()
    assert not hand.document.dirty


def test_escape_takes_a_stroke_back_and_ctrl_picks_up_a_paint(hand):
    hand.settings.tool, before = "paint", hand.document.cells
    hand.move(hand.cell(1, 1))
    hand.down("MouseLeft")
    assert (hand.document.cells != before).sum() == 9
    hand.down("Escape")
    hand.up("Escape", "MouseLeft")
    hand.drag(hand.cell(3, 9), hold=["ControlLeft"])
    assert hand.settings.paint == "road"
    assert np.array_equal(hand.document.cells, before)
    assert hand.document.undo_name is None


def test_painting_a_level_with_no_map_says_what_to_do(tmp_path):
    with viewing(tmp_path) as hand:
        hand.settings.tool = "paint"
        hand.drag((200, 200), (250, 200))
        assert "no map" in hand.messages[0][1]


def test_a_click_on_a_partition_selects_its_building(hand):
    hand.context.camera.look((19.5, 1.5, 13.5), (18, 1.5, 12))
    for place in (17, 2.5, 12), (19, 2.5, 9), (15, 2.5, 9):
        hand.drag(hand.pixel(*place))
        assert hand.view.selection.building


def test_a_click_selects_a_building_and_the_next_its_wall_piece(hand):
    hand.drag(south_wall := hand.pixel(16.5, 2.7, 21))
    assert hand.view.selection == Selection((), (5, 6), None)
    hand.drag(south_wall)
    assert hand.view.selection.wall == WallPlace(5, 6, 0)
    assert hand.document.wall_at(hand.view.selection.wall)
    hand.view.frame_selection()
    assert hand.pixel(16.5, 1.5, 21) == pytest.approx(hand.context.projector.middle)


def test_an_orphaned_pin_and_paint_too_small_for_a_building_are_marked(hand):
    hand.document.set_building((5, 4), "floors", 5)
    assert len(hand.view.sketch().line_rows()) == 0
    hand.document.paint_rectangle((4, 2), (8, 5), "ground")
    hand.move(hand.cell(5, 4))
    assert len(hand.view.sketch().line_rows()) >= 12
    assert "paint is gone" in hand.view.status
    hand.settings.tool = "paint"
    hand.move((-1, -1))
    corners = hand.view.sketch().triangle_rows()
    scrap = corners[(corners[:, 2:5] == (1, 0, 0)).all(axis=1), :2]
    assert (scrap.min(axis=0) + scrap.max(axis=0)) / 2 == pytest.approx(hand.cell(6, 6), abs=4)


def test_play_runs_the_unsaved_level_and_leaves_it_untouched(hand, tmp_path):
    (tmp_path / "mover.lua").write_text('function on_start() self.position = {1, 2, 3} print("moved") end')
    hand.document.set(box := hand.view.placing.place("box"), "script", "mover.lua")
    before = files_in(tmp_path), hand.document.revision, hand.context.camera.view(), hand.document.get(box)
    hand.view.play()
    assert hand.view.playing
    assert ("info", "moved") in hand.messages
    hand.view.stop()
    assert not hand.view.playing
    assert before == (files_in(tmp_path), hand.document.revision, hand.context.camera.view(), hand.document.get(box))


def test_a_level_that_cannot_start_says_why_and_does_not_play(tmp_path):
    with viewing(tmp_path, [{"prefab": "lost"}]) as hand:
        with pytest.raises(GlowtownError, match="lost"):
            hand.view.play()
        assert not hand.view.playing
