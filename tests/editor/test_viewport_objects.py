"""Selecting, moving and placing objects, and the camera."""

import hypothesis
import hypothesis.strategies as st
import numpy as np
import pytest
from editor.view_driver import SIZE, viewing
from support import box_obj, files_in, save_box

from glowtown.core.errors import GlowtownError
from glowtown.core.quat import Quat
from glowtown.editor.viewport.camera import EditorCamera, Projector

BOX = {"model": "box", "position": [0, 0.5, 0]}
ROW = [BOX | {"position": [x, 0.5, 0]} for x in (-3, 0, 3)]
RAMP = {
    "model": "box",
    "position": [-4, 0, 0],
    "scale": [4, 1, 4],
    "rotation": list(Quat.from_axis_angle((1, 0, 0), 20)),
}


def near(expected):
    return pytest.approx(expected, abs=5e-3)


def test_clicks_select_one_and_with_shift_add_or_remove(tmp_path):
    with viewing(tmp_path, ROW) as hand:
        hand.settings.tool, (left, _, right) = "select", hand.ids
        hand.drag(hand.pixel(-3, 1, 0))
        hand.drag(hand.pixel(3, 1, 0), hold=["ShiftLeft"])
        assert hand.view.selection.objects == (left, right)
        hand.drag(hand.pixel(-3, 1, 0), hold=["ControlRight"])
        assert hand.view.selection.objects == (right,)
        hand.drag(hand.pixel(0, 0, 4))
        assert hand.view.selection.objects == ()


def test_a_click_goes_by_triangles_and_not_by_boxes(tmp_path):
    arch = box_obj((-3, 0, 2), (-2, 3, 3)) + box_obj((2, 0, 2), (3, 3, 3))
    with viewing(tmp_path, [BOX, {"model": "arch.obj"}], files={"arch.obj": arch}) as hand:
        hand.context.camera.look((0, 1, 10), (0, 0.5, 0))
        hand.settle()
        for point, index in (((0, 0.5, 0.5), 0), ((2.5, 1, 3), 1)):
            hand.drag(hand.pixel(*point))
            assert hand.view.selection.objects == (hand.ids[index],)


def test_a_box_selects_models_markers_and_prefabs_and_the_deleted_drop_out(tmp_path):
    objects = [ROW[0], {"light": {}, "position": [0, 1, 0]}, {"prefab": "pair", "position": [0, 0, 1]}, ROW[2]]
    with viewing(tmp_path, objects, files={"prefabs/pair.json": {"children": [BOX]}}) as hand:
        hand.drag((5, 5), (hand.pixel(1.5, 0, 0)[0], SIZE[1] - 5))
        assert hand.view.selection.objects == tuple(hand.ids[:3])
        hand.document.delete(hand.ids[:1])
        assert hand.view.selection.objects == tuple(hand.ids[1:3])
        hand.settings.tool = "select"
        hand.drag(np.add(hand.pixel(0, 1, 0), 4))
        assert hand.view.selection.objects == (hand.ids[1],)


@pytest.mark.parametrize(
    ("kind", "axis", "offset"), [("axis", 0, (2, 0, 0)), ("axis", 1, (0, 1.5, 0)), ("plane", 1, (1, 0, -2))]
)
def test_a_handle_moves_the_selection_with_the_cursor_in_one_undo_step(tmp_path, kind, axis, offset):
    with viewing(tmp_path, ROW) as hand:
        hand.view.select(hand.ids)
        grip = np.array([0, 0.5, 0]) + (1.5 * np.eye(3)[axis] if kind == "axis" else (1.2, 0, 1.2))
        hand.drag(hand.pixel(*grip), (20, 20), hand.pixel(*grip + offset))
        for index, placed in enumerate(ROW):
            assert hand.position(index) == near(np.add(placed["position"], offset))
        assert hand.document.undo() == "Move"
        assert not hand.document.dirty


def test_snapping_lands_on_the_grid_and_ctrl_turns_it_off(tmp_path):
    with viewing(tmp_path, [BOX | {"position": [0.2, 0.6, 0]}]) as hand:
        hand.view.select(hand.ids)
        hand.settings.snap = True
        hand.drag(hand.pixel(1.7, 0.6, 0), hand.pixel(3.1, 0.6, 0))
        assert hand.position() == (1.5, 0.6, 0)
        hand.drag(hand.pixel(3, 0.6, 0), hand.pixel(3.7, 0.6, 0), hold=["ControlLeft"])
        assert hand.position() == near((2.2, 0.6, 0))


def test_children_follow_a_drag_once_and_escape_puts_everything_back(tmp_path):
    with viewing(tmp_path, [BOX | {"children": [BOX | {"position": [0, 2, 0]}]}]) as hand:
        hand.view.select(hand.ids)
        hand.move(hand.pixel(1.5, 0.5, 0))
        hand.down("MouseLeft")
        hand.move(hand.pixel(3.5, 0.5, 0))
        assert hand.context.scene.poses_of(hand.ids)[:, 0] == near([2, 2])
        hand.down("Escape")
        hand.up("Escape", "MouseLeft")
        assert hand.context.scene.poses_of(hand.ids)[:, 0].tolist() == [0, 0]
        assert hand.document.undo_name is None
        hand.drag(hand.pixel(1.5, 0.5, 0), hand.pixel(3.5, 0.5, 0))
        assert hand.position(1) == near((2, 2.5, 0))


def test_a_drag_outlasts_the_deletion_of_part_of_it(tmp_path):
    with viewing(tmp_path, ROW) as hand:
        hand.view.select(hand.ids)
        hand.move(hand.pixel(1.5, 0.5, 0))
        hand.down("MouseLeft")
        hand.move(hand.pixel(2.5, 0.5, 0))
        hand.document.delete(hand.ids[:1])
        other = hand.document.add(BOX | {"position": [9, 9, 9]})
        hand.move(hand.pixel(3.5, 0.5, 0))
        hand.view.sketch()
        hand.up("MouseLeft")
        assert hand.view.selection.objects == tuple(hand.ids[1:])
        assert hand.context.scene.poses_of([*hand.ids[1:], other])[:, 0] == near([2, 5, 9])


def test_a_ring_turns_many_about_their_middle_by_snapped_angles(tmp_path):
    with viewing(tmp_path, ROW) as hand:
        hand.view.select(hand.ids)
        hand.settings.tool, hand.settings.snap = "rotate", True
        radius = 84 * hand.context.projector.metres_per_pixel((0, 0.5, 0)) * 0.707
        hand.drag(hand.pixel(radius, 0.5, radius), hand.pixel(radius, 0.5, -radius * 0.9))
        assert hand.position(2) == near((0, 0.5, -3))
        assert hand.document.get(hand.ids[2]).rotation == near(tuple(Quat.from_axis_angle((0, 1, 0), 90)))


def test_scaling_follows_the_objects_own_axis_and_never_turns_it_inside_out(tmp_path):
    with viewing(tmp_path, [BOX | {"rotation": list(Quat.from_axis_angle((0, 1, 0), 90))}]) as hand:
        hand.view.select(hand.ids)
        hand.settings.tool, middle = "scale", np.array(hand.pixel(0, 0.5, 0))
        tip = hand.context.gizmo().shapes()["axis", 2][0, 1]
        assert tip[0] > middle[0] + 50
        hand.drag(tip, 2 * tip - middle)
        assert hand.document.get(hand.ids[0]).scale == near((1, 1, 2))
        hand.drag(middle, middle + np.array([84, 0]))
        assert hand.document.get(hand.ids[0]).scale == near((2, 2, 4))
        hand.drag(tip, 5 * middle - 4 * tip)
        assert min(hand.document.get(hand.ids[0]).scale) > 0


def test_an_object_dragged_onto_a_ramp_stands_on_it_and_aligns_back_to_the_ground(tmp_path):
    with viewing(tmp_path, [BOX | {"position": [3, 0.5, 0], "scale": [6, 1, 1]}, RAMP]) as hand:
        hand.view.select(hand.ids[:1])
        hand.settings.align_to_surface, up = True, Quat(*RAMP["rotation"]).rotate((0, 1, 0))
        hand.drag(hand.pixel(0.3, 1, 0), hand.pixel(-6.7, 1.5, 0))
        assert np.dot(hand.position(), up) == near(1)
        assert Quat(*hand.document.get(hand.ids[0]).rotation).rotate((0, 1, 0)) == near(up)
        hand.document.delete(hand.ids[1:])
        hand.view.placing.align_to_surface()
        assert hand.document.world_pose(hand.ids[0])[1:7:2] == near((0.5, 0, 0))


def test_things_are_placed_standing_on_what_is_under_the_cursor(tmp_path):
    with viewing(tmp_path, [BOX], files={"prefabs/big.json": {"model": "sphere", "scale": 3}}) as hand:
        hand.move(hand.pixel(0.25, 1, 0))
        ball = hand.view.placing.place("prefabs/big.json", hand.view.mouse.aim)
        assert hand.document.world_pose(ball) == near((0.25, 2.5, 0, 0, 0, 0, 1, 3, 3, 3))
        assert hand.view.selection.objects == (ball,)
        hand.context.camera.look((20, 9, 9), (20, 0, 0))
        assert hand.document.get(hand.view.placing.place("")).position == near((20, 0, 0))
        with pytest.raises(GlowtownError, match="lost"):
            hand.view.placing.place("prefabs/lost.json")


def test_dropped_models_stand_side_by_side_and_are_one_undo_step(tmp_path):
    models = [save_box(tmp_path / "outside", name, low=(10, -5, 0), high=(12, -4, 1)) for name in "abc"]
    with viewing(tmp_path / "project") as hand:
        hand.move(hand.pixel(1, 0, 2))
        hand.view.drop(models)
        hand.settle()
        feet = np.add([hand.document.get(each).position for each in hand.view.selection.objects], (11, -5, 0.5))
        assert feet == near(np.array([(-1.3, 0, 2), (1, 0, 2), (3.3, 0, 2)]))
        hand.document.undo()
        assert hand.document.ids() == []


def test_a_dropped_script_attaches_an_image_is_offered_and_a_bad_file_changes_nothing(tmp_path):
    for name, text in {"spin.lua": "function on_tick() end", "bad.obj": "f 1 2 3", "art.png": ""}.items():
        (tmp_path / name).write_text(text)
    with viewing(tmp_path / "project", ROW) as hand:
        before, hand.view.offer_image = files_in(tmp_path / "project"), (offered := []).append
        hand.move(hand.pixel(3, 1, 0))
        for name in ("bad.obj", "art.png"):
            hand.view.drop([tmp_path / name])
        hand.settle()
        hand.step()
        assert offered == [tmp_path / "art.png"]
        assert [level for level, message in hand.messages if "bad.obj" in message] == ["error"]
        assert files_in(tmp_path / "project") == before
        hand.view.drop([tmp_path / "spin.lua"])
        hand.settle()
        assert [hand.document.get(each).script for each in hand.ids] == ["", "", "scripts/spin.lua"]


def test_the_point_under_the_cursor_stays_there_through_zoom_pan_and_orbit(tmp_path):
    with viewing(tmp_path) as hand:
        hand.move(at := hand.pixel(3, 0, 1))
        hand.view.mouse.scroll(3, 0)
        assert hand.pixel(3, 0, 1) == near(at)
        assert hand.context.camera.eye[1] < 5
        hand.drag(at, (100, 100), hold=["AltLeft", "ShiftLeft"])
        assert hand.pixel(3, 0, 1) == near((100, 100))
        yaw = hand.context.camera.yaw
        hand.drag((100, 100), (200, 120), button="MouseMiddle")
        assert hand.pixel(3, 0, 1) == near((100, 100))
        assert hand.context.camera.yaw < yaw - 0.5


def test_keys_fly_the_camera_only_while_the_right_button_is_down(tmp_path):
    with viewing(tmp_path) as hand:
        camera, start = hand.context.camera, hand.context.camera.eye
        hand.move((50, 50))
        hand.down("KeyW")
        hand.view.update(0.1)
        assert camera.eye == near(start)
        hand.down("MouseRight")
        hand.view.update(0.1)
        assert camera.eye == near(start + camera.forward * 1.6)


@hypothesis.given(st.lists(st.floats(-500, 500), min_size=6, max_size=6), st.floats(-7, 7), st.floats(-2, 2))
def test_whatever_is_framed_is_all_in_the_picture(numbers, yaw, pitch):
    camera, corners = EditorCamera(), np.reshape(numbers, (2, 3))
    camera.turn(yaw, pitch)
    camera.frame(np.sort(corners, axis=0), SIZE, 1.1)
    projector = Projector(camera.view().fitted(SIZE), SIZE)
    assert all(map(projector.contains, projector.pixels(corners)))
