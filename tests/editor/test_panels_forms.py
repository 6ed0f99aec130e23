"""The panels that edit objects, buildings, the map and the level's settings."""

import random

import pytest
from support import make_project

from glowtown.core.quat import Quat
from glowtown.editor.api.forms import angles_of, rotation_of
from glowtown.editor.viewport import Selection, WallPlace


def test_the_object_panel_edits_with_one_undo_step_for_each_gesture(open_editor):
    rig = open_editor({"scripts/spin.lua": ""})
    crate, ball, _ = rig.document.ids()
    rig.tap("Outliner/crate")
    rig.fill("Object/Name", "chest")
    rig.fill("Object/Tags", "loot, wood")
    rig.fill("Object/Rotation", "90")
    rig.tap("Object/Has a body", "Object/Upright", "Object/Visible")
    rig.choose("Object/Kind", 1)
    rig.fill("Object/Mass", "-5")
    x, y = rig.shown["Object/Bounce"]
    rig.drag((x - 60, y), (x + 90, y))
    rig.drag(rig.shown["Assets/spin.lua"], rig.shown["Outliner/chest"])
    placed = rig.document.get(crate)
    assert (placed.name, placed.tags, placed.visible, placed.script) == (
        "chest",
        ("loot", "wood"),
        False,
        "scripts/spin.lua",
    )
    assert placed.rotation == pytest.approx((0, 0.7071, 0, 0.7071), abs=1e-3)
    assert (placed.body.kind, placed.body.upright, placed.body.mass, placed.body.bounce) == ("static", True, 0, 1)
    rig.editor.selection = [crate, ball]
    rig.run()
    rig.fill("Object/Position", "7")
    assert [rig.editor.get(each, "position") for each in (crate, ball)] == [[3, 7, 3], [6, 7, 3]]
    assert len(rig.undo_all()) == 10
    assert rig.messages("error") == []


def test_typing_fires_no_shortcuts_and_never_reaches_the_next_selection(open_editor):
    rig = open_editor()
    rig.tap("Outliner/crate", "Object/Name")
    rig.keys("End")
    rig.keys("Delete")
    rig.keys("KeyB")
    rig.type("s")
    assert rig.document.in_gesture
    rig.run(frames=130)
    assert not rig.document.in_gesture  # or it would never be autosaved
    rig.viewport.select(rig.document.ids()[1:2])
    rig.click(600, 400)
    assert (rig.labels(), rig.viewport.settings.tool) == (["crates", "ball", "post"], "move")
    rig.keys("Delete")
    assert rig.labels() == ["crates", "post"]
    rig.keys("ControlLeft", "KeyZ")
    assert rig.labels() == ["crates", "ball", "post"]


def test_a_building_and_its_wall_are_edited_and_an_orphaned_pin_is_listed(open_editor):
    rig = open_editor()
    building = rig.document.building_at((11, 11))
    wall = WallPlace(building.x + 1, building.y, 0)
    rig.viewport.context.selection = Selection((), (11, 11), wall)
    rig.run()
    rig.fill("Object/Floors", "6")
    rig.choose("Object/Type", 2)
    rig.choose("Object/Material", 4)
    rig.choose("Object/Opening", 2)
    rig.tap("Object/Damage")
    building, piece = rig.document.building_at((11, 11)), rig.document.wall_at(wall)
    assert (building.floors, building.type, building.material, piece.opening) == (6, "office", "metal", "door")
    assert 0.3 < piece.damage < 0.9
    rig.tap("Object/Unpin")
    assert rig.document.settings.pins == ()
    rig.document.undo()
    rig.document.paint_rectangle((0, 0), (23, 23), "road")
    rig.tap("Level", "Level/Forget")
    assert (rig.document.settings.pins, rig.messages("error")) == ((), [])


def test_the_toolbar_the_palette_and_the_level_settings(open_editor):
    rig = open_editor()
    tools = rig.viewport.settings
    rig.tap("Toolbar/Snap", "Toolbar/Local axes", "Toolbar/Follow slopes", "Toolbar/Rotate")
    rig.fill("Toolbar/Step", "45")
    assert (tools.snap, tools.local_axes, tools.align_to_surface, tools.snap_degrees) == (True, True, True, 45)
    rig.tap("Toolbar/Paint", "Paint/Water", "Paint/Fill", "Paint/Size")
    assert (tools.tool, tools.paint, tools.shape, tools.brush_size > 10) == ("paint", "water", "fill", True)
    rig.tap("Level", "Level/Fog", "Level/Add a pond")
    rig.fill("Level/Seed", "12")
    rig.fill("Level/Pond 1/Radius", "9")
    settings = rig.document.settings
    assert (settings.fog > 0.3, settings.seed, settings.ponds[0].radius) == (True, 12, 9)
    rig.tap("Level/Pond 1/Remove", "Toolbar/Play")
    assert (rig.document.settings.ponds, rig.viewport.playing, "Outliner" in rig.shown) == ((), True, False)
    rig.tap("Toolbar/Stop")
    assert (rig.viewport.playing, "Assets/box" in rig.shown, rig.messages("error")) == (False, True, [])


def test_a_level_with_no_map_can_start_one_and_a_script_can_paint_it(open_editor, tmp_path):
    make_project(tmp_path / "game", {})
    rig = open_editor()
    rig.keys("KeyB")
    rig.tap("Paint/64 x 64 cells")
    rig.editor.paint("road", 2, 3, 4, 5)
    rig.run()
    road = rig.document.cells == rig.document.legend.meanings.index("road")
    assert (road.sum(), road[3:8, 2:6].all(), "Paint/Road" in rig.shown) == (20, True, True)


def test_a_sliders_figure_is_typed_in_and_never_jumps(open_editor):
    rig = open_editor()
    rig.tap("Level")
    _, top, right, bottom = rig.ui._frames.widget_boxes()["Level/Fog"]
    rig.click(right - 6, (top + bottom) / 2)
    rig.run()
    assert (rig.document.settings.fog, rig.output.keys) == (0, "text")
    rig.type("0.25")
    rig.keys("Enter")
    assert (rig.document.settings.fog, rig.output.keys, len(rig.undo_all())) == (0.25, "none", 1)


def test_angles_give_back_their_rotation():
    dice = random.Random(1)
    for _ in range(300):
        angles = [dice.choice([dice.uniform(-180, 180), 90, -90, 0]) for _ in range(3)]
        first = rotation_of(angles)
        turned = [Quat(*each).rotate((1, 2, 3)) for each in (first, rotation_of(angles_of(first)))]
        assert turned[0] == pytest.approx(turned[1], abs=5e-3)
