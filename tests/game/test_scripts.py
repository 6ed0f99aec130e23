"""Scripts in a whole game. The sandbox and the bindings have their own tests, in tests/lua."""

import math
import subprocess
import sys

import pytest
from support import ONE_HOUSE, ROOT, VILLAGE, environment, glowtown_cli, glowtown_json, make_project, save_box, save_map

import glowtown
from glowtown.hosts.game import internals
from glowtown.world.actions import Actions


def lua_game(folder, script, files=None, drawing=None):
    return glowtown.Game(make_project(folder, {"scripts/main.lua": script} | (files or {}), drawing))


def test_timers_keep_time_stop_in_a_pause_and_end_with_their_script(tmp_path):
    files = {"bomb.lua": "function on_start() game.after(1, function() game.spawn(nil, {name = 'boom'}) end) end"}
    game, calls = lua_game(tmp_path, "", files), []
    game.spawn(script="bomb.lua").destroy()
    game.after(0.5, lambda: calls.append(("once", game.ticks)))
    repeating = game.every(0.25, lambda: calls.append(game.ticks))
    game.step(20)
    game.paused = True
    game.step(50)
    game.paused = False
    game.step(10)
    repeating.cancel()
    game.step(30)
    assert calls == [8, ("once", 15), 15, 23, 30]
    assert game.find("boom") is None


def test_a_blast_hurts_scripted_entities_by_distance_and_barrels_go_off_in_turn(tmp_path):
    barrel = """
        function on_damage(amount)
          game.spawn(nil, {tags = "bang", data = {amount = amount, tick = game.ticks}})
          game.blast(self.position, 4, 100)
          self:destroy()
        end"""
    game = lua_game(tmp_path, "", {"barrel.lua": barrel})
    for x in (1, 4, 9):
        game.spawn(position=(x, 0, 0), script="barrel.lua")
    game.blast((0, 0, 0), 2, 50)
    game.step(5)
    assert [(each.get("amount"), each.get("tick")) for each in game.tagged("bang")] == [(25, 1), (25, 2)]


def test_each_press_is_seen_by_one_tick_and_one_frame_and_bindings_can_change():
    game, seen = glowtown.Game(), []
    game.input.bind("jump", ["space", "j"])
    assert (game.input.buttons("jump"), "Space" in game.input.buttons("fire")) == (["Space", "KeyJ"], False)
    for name in ("on_tick", "on_ui"):

        def hook(*_, name=name):
            seen.extend([name] * game.input.pressed("jump") + [f"{name} up"] * game.input.released("jump"))

        hook.__name__ = name
        game.hook(hook)
    runtime = internals(game)
    for held in ({"jump"}, {"jump"}, set(), set()):
        runtime.tick([Actions(held=frozenset(held))])
    runtime.driver.run_ui()
    runtime.driver.run_ui()
    assert seen == ["on_tick", "on_tick up", "on_ui", "on_ui up"]
    with pytest.raises(ValueError, match='Did you mean "jump"'):
        game.input.held("jmup")
    with pytest.raises(ValueError, match='no button "Spcae"'):
        game.input.bind("jump", "Spcae")


def test_a_level_replaces_the_world_and_the_game_script_carries_on(tmp_path):
    script = """
        local visits = 0
        function on_start() old = game.spawn("box", {name = "old"}) game.load_level("town") assert(old.exists) end
        function on_level(name)
          visits = visits + 1
          game.find("sign"):set("seen", {name, visits, old.exists})
        end"""
    save_map(tmp_path, ONE_HOUSE, "house.png")
    game = lua_game(tmp_path, script, {"levels/town.json": {"map": "house.png", "objects": [{"name": "sign"}]}})
    assert (game.level, len(game.city.buildings), game.find("sign").get("seen")) == ("town", 1, ["town", 1, False])
    with pytest.raises(glowtown.GlowtownError, match=r'no level "twon". Did you mean "town"'):
        game.load_level("twon")
    game.load_level("town")
    game.step()
    assert game.find("sign").get("seen") == ["town", 2, False]


def test_lua_cannot_load_a_model_from_outside_the_game_even_through_a_save(tmp_path):
    outside = save_box(tmp_path, "secret")
    script = f"function on_start() game.spawn([[{outside}]], {{name = 'it'}}) game.save() game.load() end"
    game = lua_game(tmp_path / "game", script)
    with pytest.raises(glowtown.GlowtownError, match="could lead outside"):
        game.find("it").model.wait()
    assert game.load_model(outside).wait().state == "ready"


@pytest.mark.parametrize("hook", ["on_start", "on_tick", "on_ui"])
def test_headless_an_error_ends_the_run_with_its_file_and_line(tmp_path, hook):
    (tmp_path / "rules.lua").write_text(f"function {hook}()\n  local crate\n  crate.mass = 1\nend")
    done = glowtown_cli("play", VILLAGE, "--headless", "--script", tmp_path / "rules.lua")
    assert done.returncode == 1
    assert "rules.lua:3: attempt to index a nil value" in done.stderr
    assert ".script/" not in done.stderr


def test_a_script_from_the_command_line_finds_its_modules_and_leaves_the_json_clean(tmp_path):
    (tmp_path / "boom.lua").write_text("return function(wall) game.blast(wall.position, 1, 999) end")
    (tmp_path / "rules.lua").write_text("""
        local boom = require("boom")
        function on_start() print("hello") boom(game.city.buildings[1].floors[1].walls[2]) wait(1) game.quit() end""")
    report = glowtown_json("play", VILLAGE, "--headless", "--script", tmp_path / "rules.lua")
    assert (report["walls_destroyed"], report["ticks"]) == (1, 30)


def test_python_from_a_zip_runs_only_with_trust(tmp_path):
    folder = make_project(tmp_path / "game", {"scripts/main.py": f"open({str(tmp_path / 'ran')!r}, 'w').close()"})
    assert glowtown_cli("pack", folder, "-o", tmp_path / "game.zip").returncode == 0
    refused = glowtown_cli("play", tmp_path / "game.zip", "--headless")
    assert (refused.returncode, "--trust" in refused.stderr, (tmp_path / "ran").exists()) == (1, True, False)
    assert glowtown_cli("play", tmp_path / "game.zip", "--headless", "--trust").returncode == 0
    assert (tmp_path / "ran").exists()


def test_modules_that_are_unused_or_left_out_are_never_imported(tmp_path):
    make_project(
        tmp_path, {"game.toml": "[modules]\nsound = false", "scripts/main.py": "def on_ui(): ui.button('a')"}, ONE_HOUSE
    )
    program = """
import sys, glowtown
game = glowtown.Game(sys.argv[1], ui=False, physics=False, ai=False)
game.sound.play("click")
game.step(3)
glowtown.screenshot(game, sys.argv[1] + "/a.png", size=(32, 32), quality="low")
modules = "lupa", "rapier", "imgui", "miniaudio", "glowtown.sound", "glowtown.ai"
print([name for name in sys.modules if name.startswith(modules)])
try:
    game.spawn("box", body={})
except glowtown.GlowtownError as error:
    print(error)
"""
    lines = subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True, env=environment(), cwd=ROOT)
    assert lines.startswith("[]\nThis needs the physics module")


@pytest.mark.parametrize("seconds", [1e308, 10**400, math.inf, math.nan, -1])
def test_a_delay_of_any_size_never_falls_due_or_is_refused(seconds):
    game, calls = glowtown.Game(), []
    for add_timer in (game.after, game.every):
        if seconds == 1e308:
            add_timer(seconds, lambda: calls.append(1))
        else:
            with pytest.raises(ValueError, match="seconds must be a finite number"):
                add_timer(seconds, lambda: calls.append(1))
    game.step(3)
    assert calls == []
    with pytest.raises(ValueError, match="seconds must be"):
        glowtown.wait(seconds).send(None)
