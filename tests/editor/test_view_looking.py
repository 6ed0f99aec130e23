"""Ways of looking at a level in the editor: the top view, the floor slice, colliders and quality."""

import numpy as np
import pytest
from editor.view_driver import viewing

from glowtown.city.roofs import roof_height
from glowtown.editor.viewport.colliders import edges_of
from glowtown.gpu.scoped import ResourceScope
from glowtown.physics import shapes

BLOCK = " ".join([".........."] * 2 + ["..HHHHHH.."] * 5 + ["..........", "##########"])
THREE_FLOORS = {"id": 1, "x": 2, "y": 2, "width": 6, "height": 5, "floors": 3}


def test_a_closed_painter_leaves_nothing_on_the_gpu(tmp_path, device, jobs):
    scope = ResourceScope(device)
    with viewing(tmp_path, [{"model": "box"}], "HHH. HHH. HHH. ####") as driver:
        driver.use_gpu(scope.device, jobs)
        driver.picture()
        driver.painter.close()
    assert scope._made == {driver._target}


def test_the_view_menu_and_its_shortcuts_change_the_settings(open_editor):
    rig = open_editor()
    settings = rig.viewport.settings
    rig.tap("View", "View/Quality: medium", "Toolbar/Top", "Toolbar/Slice")
    rig.keys("KeyO")
    assert (settings.quality, settings.storey, settings.colliders) == ("medium", 0, True)
    assert rig.viewport.context.camera.is_top
    rig.document.set_building((12, 12), "floors", 3)
    for _ in range(4):
        rig.keys("PageUp")
    assert settings.storey == 2
    rig.tap("View", "View/Quality: usual", "Toolbar/Slice")
    assert (settings.quality, settings.storey) == (None, None)


def test_in_the_top_view_a_level_stroke_paints_a_row_and_no_drag_turns_the_camera(tmp_path):
    with viewing(tmp_path, drawing=BLOCK) as hand:
        camera = hand.context.camera
        camera.look((45, 40, 45), (15, 0, 15))
        before = camera.view()
        hand.view.set_top_view(True)
        hand.settings.tool, hand.settings.paint, hand.settings.brush_size = "paint", "park", 1
        x, y = hand.cell(0, 1)
        hand.drag((x, y), (hand.cell(9, 1)[0], y))
        assert (hand.document.cells == hand.document.legend.meanings.index("park")).sum(axis=1).tolist()[:3] == [
            0,
            10,
            0,
        ]
        hand.view.set_top_view(False)
        assert camera.view().eye == pytest.approx(before.eye)
        hand.view.set_top_view(True)
        for button in "MouseMiddle", "MouseRight":
            x, y = hand.cell(5, 7)
            hand.drag((x, y), (x + 30, y - 20), button=button)
            assert hand.cell(5, 7) == pytest.approx((x + 30, y - 20))
            assert camera.view().axes[0].tolist() == [1, 0, 0]


@pytest.mark.parametrize(("north", "way"), [(0, (0, -1)), (90, (1, 0)), (-135, (-0.707, 0.707))])
def test_the_compass_points_to_the_levels_north(tmp_path, north, way):
    with viewing(tmp_path, drawing=BLOCK, files={"level.json": {"north": north}}) as hand:
        hand.view.set_top_view(True)
        lines = hand.view.sketch().line_rows()
        needle = lines[(lines[:, 5] == 1) & (lines[:, 6] < 0.5)]
        along = (needle[:, 2:4] - needle[:, :2]).mean(axis=0)
        assert along / np.linalg.norm(along) == pytest.approx(way, abs=0.01)


def test_the_slice_shows_and_picks_one_floor_and_hides_what_is_above(tmp_path, device, jobs):
    objects = [{"model": "box", "colour": "#ff00ff", "glow": 1, "position": [15, 7, 13.5], "scale": [17, 1, 14]}]
    with viewing(tmp_path, drawing=BLOCK, files={"level.json": {"pins": [THREE_FLOORS], "objects": objects}}) as hand:
        hand.context.camera.look((15, 60, 14), (15, 0, 13.5))
        hand.view.set_storey(2)
        hand.use_gpu(device, jobs)
        x, y = map(int, aim := hand.pixel(13.6, 3, 13.4))
        assert hand.picture()[y, x, 1] < 60
        hand.drag(aim)
        assert hand.view.selection.objects == (hand.ids[0],)

        hand.view.set_storey(1)
        hand.settle()
        assert hand.view.selection.objects == ()
        assert hand.picture()[y, x, 1] > 60
        assert 1 in hand.painter._renderer.meshes.furnished
        assert hand.document.world_pose(hand.view.placing.place("box", aim))[1] == pytest.approx(3.5)


def test_a_ray_passes_over_the_lowered_partitions_of_a_slice(tmp_path):
    with viewing(tmp_path, drawing=BLOCK, files={"level.json": {"pins": [THREE_FLOORS]}}) as hand:
        hand.context.camera.look((15, 15, 20), (15, 6, 13))
        hand.view.set_storey(2)  # the top floor, which has no stairs up
        pixels = [hand.pixel(x, 6, z) for x in np.arange(7.2, 23, 1.1) for z in np.arange(7.2, 19, 0.7)]
        hits = [hand.context.picker.surface(hand.context.projector.ray(pixel)) for pixel in pixels]
        heights = [hit.point[1] for hit in hits if not hit.wall and abs(hit.normal[1]) < 0.1]
        assert heights
        assert max(heights) <= 7.3


def test_a_box_rests_on_a_terrace_of_pitched_roofs(tmp_path):
    lots = (1, 2), (4, 2), (7, 1)
    pins = [{"x": x, "y": 1, "width": 3, "height": 4, "floors": floors} for x, floors in lots]
    drawing = " ".join(["." * 11, *[".HHHHHHHHH."] * 4, "." * 11])
    with viewing(tmp_path, drawing=drawing, files={"level.json": {"pins": pins}}) as hand:
        city = hand.document.city()
        hand.context.camera.look((40, 60, 9.1), (16, 5, 9))

        def roof_at(x, z):
            return roof_height(city, city.floors_of(city.building_at[int(z // 3), int(x // 3)])[-1], x, z)

        for aim in 5, 7.5, 11.9, 12.1, 20.2, 21.2, 25:  # slopes, a ridge, a valley, and the foot of a wall
            box = hand.view.placing.place("box", hand.pixel(aim, roof_at(aim, 9), 9))
            x, y, z = hand.document.world_pose(box)[:3]
            under = [roof_at(x + a, z + b) for a in (-0.49, 0, 0.49) for b in (-0.49, 0, 0.49)]
            assert y - 0.5 == pytest.approx(max(under), abs=0.02)
            hand.document.undo()


def test_collider_outlines_follow_the_body_and_not_the_model(tmp_path):
    body = {"kind": "static", "size": [2, 1, 1], "offset": [0, 1, 0]}
    with viewing(tmp_path, [{"model": "box", "scale": 2, "body": body}, {"model": "sphere"}]) as hand:
        assert len(hand.view.sketch().line_rows()) == 0
        hand.settings.colliders = True
        ends = hand.view.sketch().line_rows()[:, :4].reshape(-1, 2)
        corners = [hand.pixel(x, y, z) for x in (-2, 2) for y in (1, 3) for z in (-1, 1)]
        assert np.linalg.norm(ends[:, None] - corners, axis=2).min(axis=1).max() < 0.01
        hand.document.set_hidden(hand.ids[:1], True)
        assert len(hand.view.sketch().line_rows()) == 0


@pytest.mark.parametrize("seed", range(3))
def test_a_hull_is_outlined_by_its_creases_alone(seed):
    dice = np.random.default_rng(seed)
    cube = np.mgrid[-1:2:2, -1:2:2, -1:2:2].reshape(3, -1).T
    edges = edges_of(shapes.convex(np.concatenate([dice.uniform(-0.9, 0.9, (40, 3)), cube])))
    assert np.linalg.norm(edges[:, 0] - edges[:, 1], axis=1).tolist() == [2] * 12
