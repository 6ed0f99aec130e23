"""The asset browser, and the dialogs that import, publish and keep work from being lost."""

import pytest
from PIL import Image

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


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
        rig.viewport.offer_image(tmp_path / "plan.png")
    rig.run()
    rig.tap("A picture/Cancel", "A picture/A texture")
    rig.until(lambda: [rig.document.get(each).texture for each in rig.document.ids()][-1] == "assets/plan.png")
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


def test_publishing_starts_from_its_dialog_and_is_cancelled_from_the_status_line(open_editor, tmp_path):
    rig = open_editor()
    rig.tap("File", "File/Publish...", "Publish/Publish")
    assert [(task.name, task.output) for task in rig.document.tasks] == [("Publish", tmp_path / "game-site")]
    assert rig.panels._internal.files.task().count("Publish") == 1
    rig.tap("Toolbar/Cancel")
    rig.until(lambda: not rig.document.tasks)
    assert (rig.messages()[-1], (tmp_path / "game-site").exists()) == ("Publish was cancelled.", False)


def test_the_import_dialog_lists_every_kind_of_file_that_can_be_imported(open_editor, tmp_path):
    usable = {"plan.bmp", "bark.TGA", "sail.obj.gz", "pack.zip", "spin.lua", "hum.flac"}
    for name in (*usable, "notes.txt"):
        (tmp_path / name).touch()
    rig = open_editor()
    rig.tap("File", "File/Import...")
    rig.run()
    assert {name for name in (*usable, "notes.txt") if f"Import/{name}" in rig.shown} == usable
