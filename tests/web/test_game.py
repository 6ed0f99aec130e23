"""One scripted game that uses every module, from its title screen to a saved game."""

import gzip

import pytest
from PIL import Image
from support import ONE_HOUSE, files_in, glowtown_cli, make_project, save_map, share_differing
from web.browser import SIZE

import glowtown
from glowtown.hosts.game import internals
from glowtown.hosts.pictures import game_view
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene

FILES = {
    "scripts/main.lua": """
        local rules = require("rules")
        function on_start() game.input.bind("jump", "J") end
        function on_ui()
          if game.level ~= "town" and ui.button("Start game") then game.load_level("town") end
        end
        function on_level()
          game.sound.music("theme")
          game.spawn("crate", {script = "scripts/crate.py"})
          game.show_hints = false
        end
        function on_tick() if game.input.pressed("jump") then rules.demolish() end end""",
    "scripts/rules.lua": """
        return {demolish = function()
          for _, wall in ipairs(game.city.buildings[1].floors[1].walls) do wall:damage(999) end
          game.spawn_horde(10, {at = {{3, 0, 27}}})
          game.store("best", 7)
        end}""",
    "scripts/crate.py": """
        import os, random
        from glowtown.script import self
        if self.get("python") is None:  # a load starts the script again
            self.set("python", [random.random(), (self.position + (0, 1, 0)).y, os.path.isfile(__file__)])""",
    "prefabs/crate.json": {"model": "box", "name": "crate", "position": [6, 4, 22], "colour": "red", "body": {}},
    "levels/town.json": {
        "map": "levels/house.png",
        "time_of_day": 18.2,
        "objects": [{"position": [9, 2, 20], "light": {}}],
    },
}
HIGH_QUALITY = """
from glowtown.core.jobs import SlicedRunner
from glowtown.gpu.webgl import WebGLDevice
from glowtown.hosts.pictures import game_view
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene
import js
device, play = WebGLDevice(js.OffscreenCanvas.new(1, 1).getContext("webgl2")), game._runtime.simulation
renderer, target = Renderer(device, play.city, SlicedRunner(), QUALITIES["high"]), device.create_target(240, 160, 1)
renderer.update(play.snapshot(), wait=True)
renderer.draw(Scene(play.snapshot(), game_view(play)), target, (240, 160))
device.read_pixels(target).tobytes().hex()
"""


@pytest.fixture(scope="module")
def project(web_root, tmp_path_factory):
    folder = make_project(tmp_path_factory.mktemp("everything"), FILES)
    save_map(folder / "levels", ONE_HOUSE, "house.png")
    done = glowtown_cli("publish", folder, "-o", web_root / "everything")
    assert done.returncode == 0, done.stderr
    return folder


def test_a_game_with_every_module_is_at_most_18_mb_gzipped(project, web_root):
    files = files_in(web_root / "everything")
    assert {"lua", "physics", "ui", "sound"} <= {name.removeprefix("files/").partition("-")[0] for name in files}
    assert sum(len(gzip.compress(data, 1)) for data in files.values()) <= 18e6


def test_it_plays_as_on_the_desktop_and_its_saves_outlast_the_page(project, open_game, device, jobs):
    game = open_game("everything/", service_workers="allow").settle()
    game.page.mouse.click(SIZE["width"] / 2, SIZE["height"] / 2, delay=120)
    game.until("game.level == 'town' and game.find('crate').sleeping")
    assert game.python("game.find('crate').position") == pytest.approx([6, 0.5, 22], abs=0.05)

    twin = glowtown.Game(project)
    twin.load_level("town")
    twin.step(90)
    assert game.python("game.find('crate').get('python')") == [twin.find("crate").get("python")[0], 5, True]
    play = internals(twin).simulation
    renderer, target = Renderer(device, play.city, jobs, QUALITIES["high"]), device.create_target(240, 160, 1)
    renderer.update(play.snapshot(), wait=True)
    renderer.draw(Scene(play.snapshot(), game_view(play)), target, (240, 160))
    drawn = bytes.fromhex(game.frame.evaluate("code => glowtown._pyodide.runPython(code)", HIGH_QUALITY))
    assert (
        share_differing(Image.frombytes("RGB", (240, 160), drawn), Image.fromarray(device.read_pixels(target))) < 0.02
    )

    game.page.keyboard.press("j", delay=120)
    game.until("not game.city.buildings[0].floors[0].standing")
    game.settle(30)
    saved = game.python("(setattr(game, 'paused', True), game.save(), game._runtime.simulation.state_hash())")[2]
    game.page.reload()
    game.settle()
    assert game.python("(game.stored('best'), game.load(), game._runtime.simulation.state_hash())") == [7, True, saved]
    game.settle()
