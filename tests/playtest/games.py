"""Tiny games, and the command run in this process, which spares each test an interpreter's start."""

import json

from support import ONE_HOUSE, make_project
from typer.testing import CliRunner

from glowtown.cli import app

# The goal is indoors. Whether a run is won, and when it is lost, depends on luck.
RACE = """
    local deadline = 2 + math.random() * 4
    function on_start()
      game.spawn("box", {position = vec3(19.5, 0, 13.5), name = "Cache", tags = {"goal"}})
      game.spawn_horde(3, {at = vec3(3, 0, 26)}):chase(game.player)
    end
    function on_tick()
      print("noise")
      game.playtest.measure("x", game.player.position.x)
      if game.player.position:distance(vec3(19.5, 0, 13.5)) < 2 then
        game.playtest.win()
      elseif game.time > deadline then
        game.playtest.mark("death", game.player.position)
        game.playtest.lose("too slow")
      end
    end
"""

# The west bank is at x = 12.
RIVER = """
    @...~~~~~~..
    ....~~~~~~.z
    HHH.~~~~~~.z
    HHH.~~~~~~..
    HHHz~~~~~~..
"""
BRIDGED = RIVER.replace("@...~~~~~~", "@...######")


def coin_at(x, y, z, size=3, shape="sphere"):
    """Lua that makes a goal like the tutorial's, and calls it `coin`."""
    body = f'{{kind = "trigger", size = {{{size}, {size}, {size}}}}}'
    return f'coin = game.spawn("{shape}", {{position = vec3({x}, {y}, {z}), tags = {{"goal"}}, body = {body}}})\n'


def make_game(folder, main=RACE, drawing=ONE_HOUSE, **bots):
    files = {f"bots/{name}.lua": text for name, text in bots.items()}
    return make_project(folder / "game", {"scripts/main.lua": main} | files, drawing)


def run_playtest(source, output, *options):
    """On one core, unless the options say where."""
    place = [] if {"--jobs", "--cluster"} & set(options) else ["--jobs", 1]
    arguments = ["playtest", source, "-o", output, *place, *options]
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


def report_of(source, output, *options):
    done = run_playtest(source, output, *options)
    assert done.exit_code == 0, done.output
    return json.loads((output / "report.json").read_text())
