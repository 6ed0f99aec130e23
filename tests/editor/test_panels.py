"""Every panel's controls, on the real interface and a real document."""

import random

import pytest
from editor.panels_rig import Rig
from PIL import Image
from support import make_project

from glowtown.core.quat import Quat
from glowtown.editor.api.fields import angles_of, rotation_of
from glowtown.editor.viewport import WallPlace
from glowtown.game.ui import widget_boxes
from glowtown.hosts.events import Button

OBJECTS = [
    {"name": "crate", "model": "box", "position": [3, 0.5, 3]},
    {"name": "ball", "model": "sphere", "position": [6, 2, 3], "tags": ["toy"]},
    {"name": "post", "model": "cylinder", "position": [9, 0.5, 3]},
]
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
PANEL = """
    editor.command("Raise", function()
      for _, id in ipairs(editor.selection) do editor.set(id, "position", vec3(0, 9, 0)) end
    end, {shortcut = "Ctrl+U", menu = "Mine", when = function() return #editor.selection > 0 end})
    function on_ui()
      ui.toolbar()
      if ui.button("Scatter") then for x = 1, 3 do editor.add({model = "box", position = {x, 0, 0}}) end end
      if ui.button("Refused") then editor.set(editor.objects(), "body.mass", -1) end
      ui.end_toolbar()
    end
"""


@pytest.fixture
def open_editor(device, tmp_path):
    rigs = []

    def make(files=None, objects=OBJECTS):
        folder = tmp_path / "game"
        if not folder.exists():
            make_project(folder, {"level.json": {"map": "map.png", "objects": objects}, **(files or {})})
            picture = Image.new("RGB", (24, 24), "white")
            picture.paste("red", (10, 10, 15, 15))
            picture.save(folder / "map.png")
        rigs.append(Rig(device, folder))
        return rigs[-1]

    yield make
    for rig in rigs:
        rig.close()


def undo_all(rig):
    return list(iter(rig.document.undo, None))


def test_every_command_runs_and_has_an_effect(open_editor):
    rig = open_editor()
    document, viewport = rig.document, rig.viewport

    def state():
        camera, places = viewport.bench.camera, rig.shown
        tools = repr(viewport.settings), viewport.selection, viewport.playing, rig.panels.should_close
        desk = rig.panels._desk.state()
        return document.revision, desk, tools, repr(camera.view()), places, rig.panels.view_rect

    names = [command.name for command in rig.panels._desk.commands.matching("")]
    assert len(names) > 40
    before_each = {"Paste": "Copy", "Redo": "Undo", "Stop": "Play", "Move tool": "Select tool"}
    before_each |= {f"Show {tab}": "Show Level" for tab in ("Object", "Paint")} | {"Show Assets": "Show Console"}
    before_each |= {"Show Level": "Show Object", "Show Console": "Show Assets", "Reset layout": "Show Level"}
    for name in sorted(names, key=lambda name: name != "Copy"):
        ids = [document.add({"model": "box", "position": [3, 5 + 3 * number, 3]}) for number in range(2)]
        document.set_parent(ids[1:], ids[0] if name == "Unparent" else None)
        viewport.select(ids if name.startswith("Parent") else ids[1:])
        viewport.look((0, 90, 90), (0, 0, 0))
        if name in before_each:
            assert rig.editor.run(before_each[name])
            viewport.select(ids[:1])
        rig.run(frames=3)
        if before_each.get(name, "").startswith("Show"):  # after the new selection has brought Object forward
            rig.editor.run(before_each[name])
            rig.run(frames=3)
        before = state()
        ran = []
        rig.on_ui = lambda ui, name=name, ran=ran: (rig._frame(ui), ran or ran.append(rig.editor.run(name)))
        rig.run(frames=4)
        rig.on_ui = rig._frame
        assert ran == [True], name
        assert state() != before or name == "Show Outliner", name  # which nothing hides
        viewport.stop()
        if rig.output.keys != "none":
            rig.press("Escape")
        assert rig.output.keys == "none", name
        document.delete(document.ids()[3:])
    assert rig.messages("error") == []


def test_every_menu_item_is_a_command(open_editor):
    rig = open_editor()
    rig.editor.selection = rig.document.ids()[:1]
    known = {command.name.lower() for command in rig.panels._desk.commands.matching("")}
    for menu in ("File", "Edit", "Add", "View", "Help"):
        rig.tap(menu)
        items = [name.partition("/")[2].lower() for name in rig.shown if name.startswith(f"{menu}/")]
        assert items
        assert [item for item in items if item not in known and f"add {item}" not in known] == ["prefab"] * (
            menu == "Add"
        )
        rig.press("Escape")
    rig.tap("Add", "Add/Light")
    assert rig.document.get(rig.editor.selection[0]).light
    assert undo_all(rig) == ["Add"]


def test_the_outliner_selects_searches_and_parents(open_editor):
    rig = open_editor()
    crate, ball, post = rig.document.ids()
    rig.tap("Outliner/crate")
    for key, row, selected in [("ShiftLeft", "post", {crate, ball, post}), ("ControlLeft", "ball", {crate, post})]:
        rig.run(Button(key, True))
        rig.tap(f"Outliner/{row}")
        rig.run(Button(key, False))
        assert set(rig.editor.selection) == selected
    rig.drag(rig.shown["Outliner/post"], rig.shown["Outliner/ball"])
    assert set(rig.document.children(ball)) == {crate, post}
    rig.tap("Outliner/crate")
    rig.drag(rig.shown["Outliner/crate"], (100, 600))
    assert rig.document.children(ball) == [post]
    rig.drag(rig.shown["Outliner/ball"], rig.shown["Outliner/post"])
    assert (len(rig.messages("error")), rig.document.parent(ball)) == (1, None)
    rig.tap("Outliner/crate", button="MouseRight")
    rig.tap("Outliner/Delete")
    rig.fill("Outliner/Search", "TOY")
    assert [name for name in rig.shown if name.startswith("Outliner/")] == ["Outliner/Search", "Outliner/ball"]
    assert rig.labels() == ["ball", "post"]


def test_thousands_of_objects_cost_no_more_calls_and_the_selected_one_is_shown(open_editor):
    rig = open_editor(objects=[{"name": f"box {number}", "model": "box"} for number in range(5000)])
    rig.editor.selection = rig.document.ids()[4321:4322]
    rig.run()
    assert "Outliner/box 4321" in rig.shown
    assert rig.ui._frames._widgets < 500


def test_the_panels_rest_while_the_pointer_is_in_the_view_and_wake_at_a_change(open_editor):
    rig, ran = open_editor(), []
    rig.run(rig.pointer(600, 300), frames=20)
    rig.on_ui = lambda ui: ran.append(rig._frame(ui))
    for x in range(60):
        rig.run(rig.pointer(600 + x, 300), frames=1)
    assert 8 <= len(ran) <= 10
    rig.document.add({"name": "new"})
    rig.run(frames=1)
    assert "Outliner/new" in rig.shown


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
    assert len(undo_all(rig)) == 10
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
    rig.viewport.select_building((11, 11), wall)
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


def test_a_model_is_imported_through_the_browser_placed_and_given_options(open_editor, tmp_path):
    (tmp_path / "art").mkdir()
    (tmp_path / "art" / "sail.obj").write_text(TRIANGLE)
    rig = open_editor()
    rig.tap("File", "File/Import...")
    rig.double_tap("Import/art")
    rig.tap("Import/sail.obj", "Import/Import")
    rig.until(lambda: "sail" in rig.labels() and "Assets/sail.obj" in rig.shown)
    rig.drag(rig.shown["Assets/sail.obj"], (600, 400))
    rig.double_tap("Assets/capsule")
    assert rig.labels()[3:] == ["sail", "sail", "capsule"]
    rig.tap("Assets/sail.obj", "Assets/Options...")
    rig.fill("Import options/Scale", "0.01")
    rig.choose("Import options/Up", 3)
    rig.tap("Import options/Repair", "Import options/Done")
    options = rig.document.import_options(rig.editor.assets("model")[0])
    assert (options.scale, options.up, options.repair, rig.messages("error")) == (0.01, "z", True, [])


def test_assets_are_filtered_and_used_from_their_menus(open_editor):
    rig = open_editor({"scripts/spin.lua": "", "assets/hum.wav": ""})
    Image.new("RGB", (30, 20), "black").save(rig.folder / "plan.png")
    rig.tap("Outliner/crate", "Assets/Images")
    rig.until(lambda: "Assets/plan.png" in rig.shown)
    assert "Assets/box" not in rig.shown
    rig.tap("Assets/All")
    uses = {"plan.png": "Use as the map", "spin.lua": "Attach to the selection", "hum.wav": "Give to the selection"}
    for asset, use in (uses | {"sphere": "Place"}).items():
        rig.tap(f"Assets/{asset}", button="MouseRight")
        rig.tap(f"Assets/{use}")
    crate = rig.document.get(rig.document.ids()[0])
    assert (crate.script, crate.sound.file) == ("scripts/spin.lua", "assets/hum.wav")
    assert (rig.document.cells.shape, rig.labels()[-1]) == ((20, 30), "sphere")
    rig.drag(rig.shown["Assets/spin.lua"], (1170, rig.shown["Object/Script"][1] + 28))
    rig.tap("Object/Light", "Object/Gives light", "Object/Colour")
    x, y = rig.shown["Object/Colour"]
    rig.click(x, y + 100)
    sphere = rig.document.get(rig.document.ids()[-1])
    assert (sphere.script, bool(sphere.light), sphere.colour[0]) == ("scripts/spin.lua", True, "#")


def test_a_level_with_no_map_can_start_one_and_a_script_can_paint_it(open_editor, tmp_path):
    make_project(tmp_path / "game", {})
    rig = open_editor()
    rig.keys("KeyB")
    rig.tap("Paint/64 x 64 cells")
    rig.editor.paint("road", 2, 3, 4, 5)
    rig.run()
    road = rig.document.cells == rig.document.legend.meanings.index("road")
    assert (road.sum(), road[3:8, 2:6].all(), "Paint/Road" in rig.shown) == (20, True, True)


def test_the_palette_makes_a_prefab_and_a_script_and_packs_the_game(open_editor, tmp_path):
    rig = open_editor({"scripts/crate.lua": "-- mine"})
    rig.tap("Outliner/crate")

    def run(search):
        rig.keys("ControlLeft", "KeyP")
        rig.type(search)
        rig.keys("Enter")
        rig.run()

    run("prefab")
    rig.keys("Enter")
    rig.tap("Add", "Add/Prefab", "Add/Prefab/crate")
    assert rig.editor.get(rig.editor.selection[0], "prefab") == "crate"
    run("new scr")
    rig.keys("Enter")
    assert "exists already" in rig.messages("error")[0]
    rig.fill("New script/Name", "spin")
    assert rig.editor.get(rig.editor.selection[0], "script") == "scripts/spin.lua"
    assert [(rig.folder / "scripts" / name).read_text()[:7] for name in ("crate.lua", "spin.lua")] == [
        "-- mine",
        "-- `sel",
    ]
    run("pack")
    rig.tap("Pack/Pack")
    rig.until(lambda: not rig.document.tasks)
    assert (tmp_path / "game.zip").stat().st_size > 0
    (tmp_path / "game.glb").write_text("old")
    run("export")
    rig.keys("Enter")
    assert rig.document.tasks == []
    rig.tap("Export glTF/Replace")
    rig.until(lambda: not rig.document.tasks)
    assert (tmp_path / "game.glb").read_bytes()[:4] == b"glTF"


def test_the_console_runs_lua_recalls_it_and_outlives_mistakes(open_editor):
    rig = open_editor()
    rig.tap("Console", "Console/Lua, such as editor.selection")
    for line in ["x = 2", "error('no')", "while true do end", "ui.rows(1)", "x * 21, {1, a = 'b'}, self"]:
        rig.type(line)
        rig.keys("Enter")
    assert rig.messages()[-1] == '42, {1, a = "b"}, nil'
    assert len(rig.messages("error")) == 3
    rig.type("editor.place('box')")
    for key in ("Enter", "ArrowUp", "Enter"):
        rig.keys(key)
    assert undo_all(rig) == ["Add", "Add"]
    rig.tap("Console/Clear")
    assert rig.messages() == []


def test_a_projects_panel_arrives_reloads_breaks_and_goes_without_harm(open_editor):
    rig = open_editor()
    file = rig.folder / "editor" / "mine.lua"
    file.parent.mkdir()

    def save(text):
        file.write_text(text) if text else file.unlink()
        rig.run(frames=25)

    save(PANEL)
    rig.tap("Toolbar/Refused", "Toolbar/Scatter", "Outliner/crate")
    rig.keys("ControlLeft", "KeyU")
    assert rig.editor.get(rig.editor.selection[0], "position") == [0, 9, 0]
    assert (len(rig.labels()), len(undo_all(rig)), len(rig.messages("error"))) == (6, 2, 1)
    save(PANEL.replace("Raise", "Lift"))
    rig.tap("Mine")
    assert [name for name in rig.shown if name.startswith("Mine/")] == ["Mine/Lift"]
    rig.press("Escape")
    for broken in (
        "function on_ui( end",
        "function on_ui() ui.dock('A') oops() end",
        "function on_ui() ui.dock('B') end",
    ):
        save(broken)
        assert "editor/mine.lua" in rig.messages("error")[-1]
        assert "Broken panels" in rig.shown
        rig.tap("Outliner/ball")
        assert rig.editor.get(rig.editor.selection[0], "name") == "ball"
    save(PANEL)
    assert {"Toolbar/Scatter", "Mine", "Broken panels"} & rig.shown.keys() == {"Toolbar/Scatter", "Mine"}
    save("not lua")
    save(None)
    assert not {"Toolbar/Scatter", "Mine", "Broken panels"} & rig.shown.keys()


@pytest.mark.parametrize(
    ("answer", "closes", "saves"), [("Save", True, True), ("Don't save", True, False), ("Cancel", False, False)]
)
def test_closing_asks_about_unsaved_changes(open_editor, answer, closes, saves):
    rig = open_editor()
    rig.document.add({"name": "new"})
    rig.panels.ask_to_close()
    rig.run()
    rig.tap(f"Unsaved changes/{answer}")
    assert (rig.panels.should_close, "new" in (rig.folder / "level.json").read_text()) == (closes, saves)
    rig.close()
    again = open_editor()
    assert ("Recover your work/Recover them" in again.shown) == (not closes)
    if not closes:
        again.tap("Recover your work/Recover them")
        assert "new" in again.labels()


@pytest.mark.parametrize(("answer", "label"), [("Keep my edits", "mine"), ("Load the file", "theirs")])
def test_a_file_that_changed_under_edits_is_asked_about(open_editor, answer, label):
    rig = open_editor()
    rig.document.add({"name": "mine"})
    (rig.folder / "level.json").write_text('{"objects": [{"name": "theirs"}]}')
    rig.until(lambda: rig.document.conflicts)
    rig.tap(f"Changed on disk/{answer}")
    rig.keys("ControlLeft", "KeyS")
    assert (rig.labels()[-1], rig.document.dirty) == (label, False)


def test_a_dropped_picture_becomes_the_map_or_a_texture(open_editor, tmp_path):
    Image.new("RGB", (30, 20), "black").save(tmp_path / "plan.png")
    rig = open_editor()
    for _ in range(3):
        rig.panels.offer_image(tmp_path / "plan.png")
    rig.run()
    rig.tap("A picture/Cancel", "A picture/A texture")
    rig.until(lambda: "plan-box" in rig.labels())
    assert rig.document.cells.shape == (24, 24)
    rig.tap("A picture/The map")
    assert (rig.document.cells.shape, rig.output.keys) == ((20, 30), "none")


def test_enter_presses_the_lit_button_unless_the_keys_have_moved_to_another(open_editor):
    rig = open_editor()
    rig.document.add({"name": "new"})
    for keys, closes in [(("ArrowRight", "ArrowRight", "ArrowRight", "Enter"), False), (("Enter",), True)]:
        rig.tap("File", "File/Quit")
        rig.run()
        rig.press(*keys)
        assert (rig.panels.should_close, rig.document.dirty, rig.output.keys) == (closes, not closes, "none")


def test_a_sliders_figure_is_typed_in_and_never_jumps(open_editor):
    rig = open_editor()
    rig.tap("Level")
    _, top, right, bottom = widget_boxes(rig.ui)["Level/Fog"]
    rig.click(right - 6, (top + bottom) / 2)
    rig.run()
    assert (rig.document.settings.fog, rig.output.keys) == (0, "text")
    rig.type("0.25")
    rig.keys("Enter")
    assert (rig.document.settings.fog, rig.output.keys, len(undo_all(rig))) == (0.25, "none", 1)


def test_publishing_starts_from_its_dialog_and_is_cancelled_from_the_status_line(open_editor, tmp_path):
    rig = open_editor()
    rig.tap("File", "File/Publish...", "Publish/Publish")
    assert [(task.name, task.output) for task in rig.document.tasks] == [("Publish", tmp_path / "game-site")]
    rig.tap("Toolbar/Cancel")
    rig.until(lambda: not rig.document.tasks)
    assert (rig.messages()[-1], (tmp_path / "game-site").exists()) == ("Publish was cancelled.", False)


def test_the_layout_is_remembered_and_can_be_reset(open_editor):
    rig = open_editor()
    usual = rig.panels.view_rect
    rig.drag((usual[0] - 1, 400), (400, 400))
    rig.run(frames=20)
    rig.close()
    again = open_editor()
    assert again.panels.view_rect == rig.panels.view_rect != usual
    again.tap("View", "View/Reset layout")
    again.run()
    assert again.panels.view_rect == usual


@pytest.mark.parametrize("seed", range(1))
def test_no_clicking_about_stops_a_panel_and_all_of_it_can_be_undone(open_editor, seed):
    rig, dice = open_editor(), random.Random(seed)
    before = rig.document.copy(rig.document.ids()), rig.document.settings
    outside = ("File", "Import", "Export", "Pack", "Publish", "Assets/Import", "Toolbar/Play", "Toolbar/Stop")
    for _ in range(90):
        names = [name for name in rig.shown if not name.startswith(outside)]
        start, end = (rig.shown[dice.choice(names)] for _ in range(2))
        match dice.randrange(8):
            case 0:
                rig.drag(start, end)
            case 1:
                rig.type(dice.choice(["-1", "1e30", "0", "a/../b", "é#", "7"]))
            case 2:
                rig.keys(*dice.choice([["Enter"], ["Escape"], ["Delete"], ["ControlLeft", "KeyZ"], ["Tab"]]))
            case _:
                rig.click(*start)
        assert rig.panels._desk.failures() == []
    undo_all(rig)
    assert (rig.document.copy(rig.document.ids()), rig.document.settings) == before


def test_angles_give_back_their_rotation():
    dice = random.Random(1)
    for _ in range(300):
        angles = [dice.choice([dice.uniform(-180, 180), 90, -90, 0]) for _ in range(3)]
        first = rotation_of(angles)
        turned = [Quat(*each).rotate((1, 2, 3)) for each in (first, rotation_of(angles_of(first)))]
        assert turned[0] == pytest.approx(turned[1], abs=5e-3)
