"""The whole editor, in its window, as a user works it."""

import contextlib
import json
import subprocess
import sys

import numpy as np
import pytest
from editor.window_driver import editing, x_server
from support import environment, files_in, glowtown_cli, glowtown_json, save_box, share_differing, wait_until
from Xlib import Xatom
from Xlib.display import Display

SCRIPT = """
function on_tick() if self.position.y < 0.1 then game.player.position = {0, 0, 0} end end
"""
CRATE = "document.get(document.ids()[0])"


def test_a_level_is_painted_furnished_played_undone_saved_and_reopened(tmp_path):
    project, crate = tmp_path / "town", save_box(tmp_path / "my downloads", "crate")
    (tmp_path / "greet.lua").write_text(SCRIPT)
    assert glowtown_cli("new", project, "--template", "empty").returncode == 0
    (project / "scripts" / "main.lua").write_text("")
    (project / "level.json").write_text('{"map": ""}')
    with x_server() as display:
        with editing(display, project, tmp_path / "cache") as editor:
            assert "Glowtown" in editor.title
            assert "*" not in editor.title
            for widget in ("Toolbar/Paint", "Paint/64 x 64 cells", "Paint/Rectangle"):
                editor.click(widget)
            editor.drag(editor.pixel_of((85, 0, 85)), editor.pixel_of((100, 0, 97)))
            assert editor.until("len(context.shown_city.buildings)") == 1
            assert editor.title.startswith("*")

            editor.do("mousemove", *(spot := editor.pixel_of((110, 0, 110))), "click", "--repeat", 9, "--delay", 1, 4)
            editor.drop([crate], spot)
            editor.until("view.selection.objects")
            assert (dropped := editor.ask(f"{CRATE}.position")) == pytest.approx([110, 0, 110], abs=0.5)
            editor.drag(grip := editor.handle("axis", 1), np.subtract(grip, (0, 60)))
            x, y, z = raised = editor.ask(f"{CRATE}.position")
            assert (x, z) == (dropped[0], dropped[2])
            assert y > 2

            editor.click("Object/Has a body")
            editor.drop([tmp_path / "greet.lua"], editor.pixel_of((x, y + 1, z)))
            editor.until(f"{CRATE}.script == 'scripts/greet.lua' and {CRATE}.body is not None")

            before, camera, picture = editor.ask("document.revision"), editor.ask("context.camera.eye"), editor.grab()
            editor.click("Toolbar/Play")
            editor.until("app.game and app.game.run.game.player.position[0] < 1")  # the crate has landed
            assert share_differing(picture, editor.grab()) > 0.1
            editor.do("key", "Escape")
            editor.until("not view.playing")
            assert editor.ask(f"[{CRATE}.position, context.camera.eye]") == [raised, camera]
            assert editor.ask("document.revision") == before

            editor.do("key", "Delete")
            assert editor.ask("document.ids()") == []
            editor.do("key", "ctrl+z")
            editor.ask_to_close()
            editor.click("Unsaved changes/Cancel")
            editor.do("key", "ctrl+s")
            wait_until(lambda: "*" not in editor.title, "it is saved")
            editor.ask_to_close()
            assert editor.process.wait(30) == 0

        (saved,) = json.loads((project / "level.json").read_text())["objects"]
        assert saved == {"model": "assets/crate.obj", "position": raised, "script": "scripts/greet.lua", "body": {}}
        (house,) = glowtown_json("build", project)["buildings"]
        assert [house[key] for key in ("x", "y", "width", "height")] == [28, 28, 6, 5]
        with editing(display, project, tmp_path / "cache") as editor:
            assert editor.ask(f"[{CRATE}.position, len(context.shown_city.buildings)]") == [raised, 1]
            editor.click("Outliner/crate")
            editor.do("key", "f")
            red, green, _ = editor.grab().getpixel(tuple(editor.pixel_of((x + 0.6, y + 0.5, z + 1))))
            assert red > 2 * green + 50


def test_with_no_display_the_command_says_so_and_makes_nothing(tmp_path):
    done = glowtown_cli("edit", cwd=tmp_path)
    assert done.returncode == 1
    assert "no display" in done.stderr
    assert files_in(tmp_path) == {}


@pytest.mark.parametrize(("asked", "given"), [((500, 300), [1000, 600]), ((1280, 720), [1178, 662])])
def test_at_twice_the_density_a_window_is_twice_the_size_unless_the_screen_is_too_small(asked, given):
    program = f"""
from glowtown.hosts.desktop_window import open_window
with open_window("dense", {asked}, "") as window:
    window.poll()
    print(list(window.size))
"""
    with x_server() as display, contextlib.closing(Display(display)) as connection:
        connection.screen().root.change_property(Xatom.RESOURCE_MANAGER, Xatom.STRING, 8, b"Xft.dpi: 192\n")
        connection.sync()
        size = subprocess.check_output([sys.executable, "-c", program], env=environment(DISPLAY=display))
    assert json.loads(size) == given
