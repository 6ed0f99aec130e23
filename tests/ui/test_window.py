"""Real keys and clicks in a real window, which opens before Dear ImGui brings its own copy of GLFW."""

import json
import subprocess
import sys

import pytest
from hosts.test_window import display  # noqa: F401
from PIL import ImageGrab
from support import environment, wait_until
from ui.form import BUTTON, FIELD, make_form

PROGRAM = """
import builtins, json, sys, threading
import glowtown

def report():
    for _ in sys.stdin:
        print(json.dumps(getattr(builtins, "state", {}) | {"at": game.player.position}), flush=True)

game = glowtown.Game(sys.argv[1])
threading.Thread(target=report, daemon=True).start()
assert "imgui_bundle" not in sys.modules
glowtown.run(game, size=(640, 400))
"""


def test_a_click_typing_and_the_clipboard_reach_the_interface(display, tmp_path):  # noqa: F811
    def xdotool(*words):
        command = ["xdotool", *map(str, words)]
        output = subprocess.check_output(command, env=environment(DISPLAY=display), text=True, timeout=30)
        goal = state().get("frames", 0) + 8
        wait_until(lambda: state().get("frames", 0) > goal, "frames are drawn")
        return output

    def state():
        print(file=game.stdin, flush=True)
        return json.loads(game.stdout.readline())

    command, pipes = (
        [sys.executable, "-c", PROGRAM, make_form(tmp_path)],
        dict.fromkeys(("stdin", "stdout"), subprocess.PIPE),
    )
    with subprocess.Popen(command, env=environment(DISPLAY=display), text=True, **pipes) as game:
        try:
            window = xdotool("search", "--sync", "--onlyvisible", "--name", "^Form$").split()[0]
            xdotool("windowmove", window, 0, 0, "windowfocus", "--sync", window)
            start = state()["at"]
            assert ImageGrab.grab((20, 20, 21, 21), xdisplay=display).getpixel((0, 0)) == (250, 40, 20)
            xdotool("mousemove", *BUTTON, "click", 1)
            xdotool("mousemove", *FIELD, "click", 1)
            xdotool("type", "--delay", 40, "Ww#%")
            for keys in ("BackSpace", "ctrl+a", "ctrl+c", "End", "ctrl+v", "Return"):
                xdotool("key", keys)
            assert (state()["presses"], state()["name"], state()["at"]) == (1, "Ww#Ww#", start)
        finally:
            game.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has two builds of GLFW")
def test_imgui_loads_after_the_wayland_build_of_glfw():
    program = "import glfw; import glowtown.ui.dear_imgui"
    subprocess.run([sys.executable, "-c", program], env=environment(PYGLFW_LIBRARY_VARIANT="wayland"), check=True)
