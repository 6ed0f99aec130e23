"""Several objects at once, scripts' settings, previews, locking and hiding, and what keeps its place on the map."""

from pathlib import Path

import pytest
from editor.view_driver import viewing
from support import make_project

from glowtown.editor.viewport import Selection
from glowtown.project.script_settings import ScriptSetting, declared_settings

FIGURE = (Path(__file__).parents[1] / "data/figure/figure.glb").read_bytes()
SCRIPTS = {
    "scripts/lift.lua": """
local height = self:get("height", 2.5)  -- In metres, from -1 to 100.
local tint = self:get('tint', "#ff0000")
way = self:get("way", {0, 1, 0});
local once = self:get("once", false)
local worked_out = self:get("worked_out", math.pi)
--[[
local old = self:get("old", 1)
]]
function on_start()
  local state = self:get("state", 0)
  self.position = {0, height, 0}
end
""",
    "scripts/lift.py": """
height = self.get("height", 2.5)  # In metres, from -1 to 100.
tint: str = self.get('tint', "#ff0000")
way = self.get("way", default=[0, 1, 0])
once = self.get("once", False)
worked_out = self.get("worked_out", abs(-1))
def on_start():
    state = self.get("state", 0)
    self.position = (0, height, 0)
""",
}
BOXES = [{"model": "box", "position": [0, 0.5, 0]}, {"model": "box", "position": [3, 0.5, 0]}]


@pytest.mark.parametrize("path", SCRIPTS)
def test_settings_are_the_top_level_reads_that_have_literal_defaults(path):
    assert declared_settings(SCRIPTS[path], path) == [
        ScriptSetting("height", 2.5, "In metres, from -1 to 100.", (-1, 100)),
        ScriptSetting("tint", "#ff0000", "", None),
        ScriptSetting("way", [0, 1, 0], "", None),
        ScriptSetting("once", False, "", None),
    ]


@pytest.mark.parametrize("path", SCRIPTS)
def test_a_setting_that_is_typed_in_reaches_the_script_in_play(open_editor, path):
    rig = open_editor(SCRIPTS, [{"name": "a", "script": path}, {"name": "b", "script": path}])
    rig.tap("Outliner/a")
    rig.fill("Object/Height", "7")
    rig.viewport.play()
    game = rig.viewport.run.game
    game.step()
    assert [game.find(name).position[1] for name in "ab"] == [7, 2.5]


def test_mixed_values_are_marked_and_change_nothing_until_they_are_set(open_editor):
    rig = open_editor()
    rig.keys("ControlLeft", "KeyA")
    assert "Object/Position is mixed" in rig.shown
    assert ("Object/Scale is mixed" in rig.shown, rig.document.dirty) == (False, False)
    rig.tap("Object/Position is mixed")
    rig.fill("Object/Name", "thing")
    assert {(each.name, each.position) for each in map(rig.document.get, rig.document.ids())} == {
        ("thing", (9, 0.5, 3))
    }


def test_import_options_reach_every_selected_model_and_an_animation_previews(open_editor, tmp_path):
    folder = make_project(
        tmp_path / "game", {"level.json": {"map": "", "objects": [{"model": "a.glb"}, {"model": "b.glb"}]}}
    )
    for path in ("a.glb", "b.glb"):
        (folder / path).write_bytes(FIGURE)
    rig = open_editor()
    forms, scene = rig.panels._internal.forms, rig.viewport.context.scene
    rig.keys("ControlLeft", "KeyA")
    rig.until(lambda: "Object/Animations" in rig.shown)
    x, y = rig.shown["Object/Animations"]
    rig.click(x, y + 28)  # this clip's name is also a field's
    row = scene.rows[rig.document.ids()[1]][0]
    rig.until(lambda: scene.entities.visuals.playbacks[row].clip_seconds(0) > 0)
    assert not rig.document.dirty
    forms.set("import", "scale", 2)
    rig.keys("Escape")
    assert [rig.document.import_options(path).scale for path in ("a.glb", "b.glb")] == [2, 2]
    assert (len(rig.undo_all()), scene.entities.visuals.playbacks) == (1, {})


def test_dragging_an_unselected_object_moves_it_unless_it_is_locked_or_hidden(tmp_path):
    with viewing(tmp_path, BOXES) as driver:
        driver.drag(driver.pixel(3, 0.5, 0), driver.pixel(3, 0.5, 2))
        assert driver.position(1) == pytest.approx((3, 0.5, 2), abs=0.3)
        for mark in (driver.document.set_locked, driver.document.set_hidden):
            mark(driver.ids[:1], True)
            driver.view.select([])
            driver.drag(driver.pixel(0, 0.5, 0))
            driver.drag(driver.pixel(0, 0.5, 0), driver.pixel(-1, 0.5, 1))
            assert driver.view.selection.objects == ()
            driver.document.undo()
        driver.drag(driver.pixel(0, 0.5, 0))
        driver.document.set_locked(driver.ids[:1], True)
        driver.drag(driver.pixel(0, 0.5, 0), driver.pixel(-1, 0.5, 1))
        assert (driver.position(0), "is locked" in driver.messages[-1][1]) == ((0, 0.5, 0), True)


def test_objects_and_ponds_keep_their_cells_and_storeys(open_editor):
    chair = {"model": "box", "position": [36, 3.5, 36], "children": [{"position": [1, 0, 0]}]}
    document = open_editor(objects=[chair, {"children": [{"position": [6, 4, 9]}]}]).document
    document.add_pond((3, 0, 6))
    document.set_setting("cell_metres", 4)
    document.set_setting("floor_metres", 5)
    places = [document.world_pose(each)[:3] for each in document.ids()]
    assert places == [(48, 5.5, 48), (49, 5.5, 48), (0, 0, 0), (8, 4, 12)]
    assert document.settings.ponds[0].position == (4, 0, 8)
    assert len(list(iter(document.undo, None))) == 3


def test_delete_clears_a_building_s_lot_and_says_so(open_editor):
    rig = open_editor()
    rig.document.set_building((12, 12), "floors", 3)
    rig.viewport.context.selection = Selection((), (12, 12))
    rig.keys("Delete")
    assert (rig.document.building_at((12, 12)), rig.document.settings.pins) == (None, ())
    assert rig.messages()[-1].startswith("Deleted the building")
    rig.keys("ControlLeft", "KeyZ")
    assert rig.document.building_at((12, 12)).floors == 3


@pytest.mark.parametrize("path", SCRIPTS)
def test_a_spawned_entity_s_setting_is_read_again_after_a_load(open_editor, path):
    rig = open_editor(SCRIPTS | {"prefabs/lift.json": {"script": path, "data": {"height": 4}}}, [])
    rig.viewport.play()
    game = rig.viewport.run.game
    game.spawn("lift", name="a", data={"height": 9}).position = (0, 0, 0)
    game.save("slot")
    game.load("slot")
    game.step()
    assert game.find("a").position[1] == 9
