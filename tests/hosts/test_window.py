"""Drives the real window on a real X server, with real key and mouse events."""

import contextlib
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from hosts.aiming import pixels_between, shows_a_lantern_in_the_scope
from net.rig import real_server
from PIL import ImageGrab
from support import (
    ONE_HOUSE,
    ROOT,
    VILLAGE,
    environment,
    glowtown_json,
    make_project,
    pixels_of,
    save_map,
    share_differing,
    wait_until,
)

# A user's program, with a thread that answers each line of input with the game's state.
PROGRAM = """
import json, sys, threading
import glowtown

game = glowtown.Game(sys.argv[1])

def report():
    for _ in sys.stdin:
        health = [wall.health for wall in game.city.buildings[0].floors[0].walls]
        print(json.dumps({"ticks": game.ticks, "at": game.player.position, "health": health}), flush=True)

threading.Thread(target=report, daemon=True).start()
glowtown.run(game, size=(480, 320), quality=sys.argv[2])
"""


@pytest.fixture(scope="module")
def display():
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server, os.fdopen(read) as pipe:
        os.close(write)
        yield f":{pipe.readline().strip()}"
        server.terminate()


class Window:
    def __init__(self, display, process, title):
        self.display, self.process = display, process
        self.id = self.xdotool("search", "--sync", "--onlyvisible", "--name", f"^{title}$").split()[0]
        self.xdotool("windowmove", self.id, 0, 0, "windowfocus", "--sync", self.id, "mousemove", 240, 160)
        self.settle()

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.check_output(command, env=environment(DISPLAY=self.display), text=True, timeout=30)

    def state(self):
        print(file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def settle(self, ticks=20):
        goal = self.state()["ticks"] + ticks
        wait_until(lambda: self.state()["ticks"] >= goal, "time passes")

    def hold(self, press, until, what, linger=0):
        kind, name = press
        self.xdotool(f"{kind}down", name)
        wait_until(lambda: until(self.state()), what)
        self.settle(linger)
        self.xdotool(f"{kind}up", name)
        self.settle(3)

    def grab(self, box=(0, 0, 480, 320)):
        return ImageGrab.grab(box, xdisplay=self.display)


@contextlib.contextmanager
def playing(display, folder, quality="low", source=None, program=PROGRAM, title="map"):
    command = [sys.executable, "-c", program, source or save_map(folder, ONE_HOUSE), quality]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment(DISPLAY=display), **pipes) as process:
        try:
            yield Window(display, process, title)
        finally:
            process.kill()


def test_the_player_breaks_a_wall_and_walks_through_it(display, tmp_path):
    with playing(display, tmp_path) as window:
        window.xdotool("key", "2")
        window.settle()
        # They start facing south. A quarter turn to the left faces the house.
        for _ in range(4):
            window.xdotool("mousemove_relative", "--", -131, 0)
            window.settle(3)
        window.hold(("key", "w"), lambda state: state["at"][0] > 11.5, "the player reaches the wall", linger=20)
        assert window.state()["at"] == pytest.approx([11.6, 0, 13.5], abs=0.05)

        window.hold(("key", "s"), lambda state: state["at"][0] < 10, "the player steps back")
        intact = window.grab()
        window.xdotool("mousemove_relative", "--", 0, 170)  # under the window, through which shots would fly
        window.hold(("mouse", 1), lambda state: state["health"][2] == 0, "the piece falls")
        window.xdotool("mousemove_relative", "--", 0, -170)
        window.settle(45)
        assert share_differing(intact, window.grab()) > 0.05
        window.hold(("key", "w"), lambda state: state["at"][0] > 16, "the player is inside")
        assert window.state()["at"][2] == pytest.approx(13.5, abs=0.1)

        window.xdotool("key", "Escape")
        window.settle()
        window.xdotool("key", "Escape")
        window.process.stdin.close()
        assert window.process.wait(30) == 0


def test_the_scope_example_turns_zooms_and_shoots_with_a_real_mouse(display, tmp_path):
    program = PROGRAM.replace("[wall.health for wall in game.city.buildings[0].floors[0].walls]", "None").replace(
        '"health": health',
        '"lanterns": [each.position - game.camera.position for each in game.tagged("lantern")], '
        '"ahead": game.camera.direction, "degrees": game.camera.degrees, "locked": game.input.pointer_locked',
    )
    with playing(display, tmp_path, source=ROOT / "examples" / "scope.lua", program=program, title="scope") as window:
        state = window.state()
        assert state["locked"]
        window.xdotool("mousemove_relative", "--", *pixels_between(state["ahead"], state["lanterns"][0]))
        window.settle(3)
        window.xdotool("mousedown", 3)
        wait_until(lambda: window.state()["degrees"] < 13, "the scope is up")
        wait_until(lambda: shows_a_lantern_in_the_scope(window.grab()), "the lantern fills it")
        window.hold(("mouse", 1), lambda state: len(state["lanterns"]) == 39, "the lantern is hit")
        window.xdotool("mouseup", 3)
        window.hold(("key", "Escape"), lambda state: not state["locked"], "the pointer is free")


def test_from_above_a_click_blasts_toward_the_pointer(display, tmp_path):
    with playing(display, tmp_path) as window:
        # On this camera, east is down and to the right.
        window.xdotool("mousemove", 270, 186)
        window.hold(("mouse", 1), lambda state: 0 in state["health"][:5], "a piece of the west wall falls")


@pytest.mark.parametrize("quality", ["low", "high"])
def test_figures_cameras_and_resizing_all_show(display, tmp_path, quality):
    with playing(display, tmp_path, quality) as window:
        wait_until(lambda: pixels_of(window.grab())[..., 1].std() > 15, "the city is drawn")
        window.settle()
        views = [window.grab()]
        window.xdotool("key", "F3")
        wait_until(lambda: share_differing(views[0].crop((0, 0, 90, 40)), window.grab((0, 0, 90, 40))) > 0.5, "F3")
        for key in ("c", "c", "F4"):
            window.xdotool("key", key)
            wait_until(lambda: all(share_differing(view, window.grab()) > 0.3 for view in views), f"{key} shows")
            views.append(window.grab())
        window.xdotool("windowsize", window.id, 760, 560)
        corner = 700, 20, 760, 500
        wait_until(lambda: (pixels_of(window.grab(corner)).sum(axis=-1) > 100).mean() > 0.95, "the window is filled")
        window.settle()
        assert np.median(pixels_of(window.grab(corner))) > 60


def test_the_command_plays_in_a_window_for_a_number_of_ticks(display, tmp_path):
    arguments = "play", VILLAGE, "--ticks", 20, "--size", "320x200", "--fixed-camera", "--shot"
    windowed = glowtown_json(*arguments, tmp_path / "window.png", DISPLAY=display)
    assert windowed == glowtown_json(*arguments, tmp_path / "headless.png", "--headless")
    assert share_differing(tmp_path / "window.png", tmp_path / "headless.png") == 0


def test_the_window_stays_to_say_that_the_server_has_stopped(display, tmp_path):
    make_project(tmp_path, {"game.toml": 'title = "map"', "scripts/main.lua": ""}, ONE_HOUSE)
    with contextlib.ExitStack() as stack:
        with real_server(tmp_path) as server:
            program = PROGRAM.replace("Game(sys.argv[1])", f"Game(sys.argv[1], join={server.address!r})")
            window = stack.enter_context(playing(display, tmp_path, source=tmp_path, program=program))
            wait_until(lambda: pixels_of(window.grab()).mean() > 80, "the city is drawn")
        wait_until(lambda: pixels_of(window.grab()).mean() < 70, "the picture dims")
        words = pixels_of(window.grab((120, 135, 360, 185)))
        assert (np.abs(words - (255, 199, 89)).max(axis=2) < 60).sum() > 200
        assert window.process.poll() is None
        window.xdotool("key", "Return")
        window.process.stdin.close()
        assert window.process.wait(30) == 0


def test_a_scripts_error_shows_in_the_window_and_saving_a_fix_reloads_it(display, tmp_path):
    script = "function on_tick()\n  game.player.position = {game.player.position.x, 0, %s}\nend"
    make_project(tmp_path, {"game.toml": 'title = "map"', "scripts/main.lua": script % "nowhere.z"}, ONE_HOUSE)

    def shows_an_error():
        red, green, _ = np.median(pixels_of(window.grab((8, 6, 200, 40))), axis=(0, 1))
        return red > 2 * green

    with playing(display, tmp_path, source=tmp_path) as window:
        wait_until(shows_an_error, "the error shows")
        window.hold(("key", "s"), lambda state: state["at"][0] > 6, "play carries on")
        x = window.state()["at"][0]
        (tmp_path / "scripts" / "main.lua").write_text(script % 25)
        wait_until(lambda: window.state()["at"] == [x, 0, 25] and not shows_an_error(), "the fix takes effect")


def test_a_bot_clicks_a_real_button_and_walks_and_its_run_replays(display, tmp_path):
    main = """
        function on_start() game.player.speed = 0 end
        function on_ui() if game.player.speed == 0 and ui.button("Go") then game.player.speed = 6 end end
        function on_tick() if game.player.position.z > 16 then game.playtest.win(); game.quit() end end
    """
    bot = 'function on_tick() bot.click("Go"); bot.go_to(vec3(4.5, 0, 25)) end'
    game = make_project(tmp_path / "game", {"scripts/main.lua": main, "bots/careful.lua": bot}, ONE_HOUSE)
    options = "--bot", "--size", "160x120", "--ticks", 300, "--record", tmp_path / "bot.replay"
    played = glowtown_json("play", game, *options, DISPLAY=display)
    assert played["outcome"] == "won"
    assert glowtown_json("replay", tmp_path / "bot.replay", "--headless")["state_hash"] == played["state_hash"]
