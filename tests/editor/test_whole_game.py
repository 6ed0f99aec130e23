"""A whole game is made without leaving the editor's window, but to type its script."""

import json
import subprocess
import zipfile

import pytest
from editor.window_driver import editing, x_server
from support import save_box, wait_until

import glowtown
from glowtown.core.folders import cache_folder

SCRIPT = """
function on_tick() if game.level == "level" and game.ticks == 3 then game.load_level("cellar") end end
"""


def paint(editor, what, corner, opposite):
    for widget in ("Toolbar/Paint", "Paint/Rectangle", f"Paint/{what}"):
        editor.click(widget)
    editor.drag(*(editor.pixel_of((3 * x + 1.5, 0, 3 * y + 1.5)) for x, y in (corner, opposite)))


def test_two_levels_a_furnished_floor_a_changed_prefab_and_a_renamed_model_are_published(tmp_path):
    project, crate = tmp_path / "my-game", save_box(tmp_path / "my downloads", "crate")
    (web_player := cache_folder() / "runtime").mkdir(parents=True, exist_ok=True)
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "runtime").symlink_to(web_player)  # which is slow to make
    with x_server() as display:
        # On a French keyboard, Z is where a US one has W, and A is where it has Q.
        subprocess.run(["setxkbmap", "-display", display, "fr"], check=True)
        with editing(display, tmp_path, tmp_path / "cache", new_game=True) as editor:
            editor.click("Toolbar/Top")
            editor.do("key", "f")
            editor.until("not app.busy")
            paint(editor, "Office", (20, 20), (27, 27))
            assert editor.until("len(context.shown_city.buildings)") == 1

            editor.click("Toolbar/Select")
            editor.do("mousemove", *editor.pixel_of((72, 0, 72)), "click", "--repeat", 8, "--delay", 1, 4)
            editor.do("key", "Prior", "Prior")
            editor.until("view.settings.storey == 1 and not app.busy")
            editor.drop([crate], editor.pixel_of((72, 3, 72)))
            editor.until("view.selection.objects")
            editor.choose("Add", "Light")
            editor.choose("Add", "Box")
            editor.do("key", "ctrl+z")
            editor.do("key", "ctrl+a")
            assert editor.ask("[len(document.ids()), len(view.selection.objects)]") == [2, 2]

            editor.choose("Prefab", "Group into a prefab...")
            editor.fill("Make a prefab/Name", "pile")
            editor.do("key", "ctrl+d")
            editor.do("key", "p")
            editor.click("Outliner/crate")
            editor.fill("Object/Tags", "loot")
            editor.click("Outliner/Back to the level")

            editor.click("Assets/Models")
            editor.click("Assets/crate.obj", button=3)
            editor.click("Assets/Rename...")
            editor.fill("Rename/Name", "chest")
            editor.until("not app.busy and context.library.named('assets/chest.obj').state == 'ready'")

            editor.do("key", "ctrl+n")
            editor.fill("New level/Name", "cellar")
            editor.until("document.level_path == 'levels/cellar.json' and not app.busy")
            editor.do("key", "f")
            editor.until("not app.busy")
            paint(editor, "Shop", (30, 30), (35, 34))
            (project / "scripts").mkdir(exist_ok=True)
            (project / "scripts" / "main.lua").write_text(SCRIPT)
            editor.do("key", "ctrl+s")
            wait_until(lambda: "*" not in editor.title, "it is saved")

            editor.choose("File", "Publish for itch.io...")
            editor.click("Publish for itch.io/Publish for itch.io")
            wait_until((tmp_path / "my-game-web.zip").exists, "it is published", 240)
            editor.until("not document.tasks")

    game = glowtown.Game(project)
    loot = game.tagged("loot")
    assert [each.position.y for each in loot] == pytest.approx([3, 3], abs=0.1)
    assert json.loads((project / "prefabs" / "pile.json").read_text())["children"][0]["model"] == "assets/chest.obj"
    assert not (project / "assets" / "crate.obj").exists()
    game.step(5)
    assert [each.type for each in game.city.buildings] == ["shop"]
    with zipfile.ZipFile(tmp_path / "my-game-web.zip") as site:
        assert "index.html" in site.namelist()
