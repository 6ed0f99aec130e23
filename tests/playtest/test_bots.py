import json
import math

import pytest
from support import ONE_HOUSE, glowtown_cli, glowtown_json, make_project, save_map

import glowtown
from glowtown.core.errors import GlowtownError
from glowtown.drivers.bots.controller import BotController
from glowtown.drivers.bots.finding import own_bots
from glowtown.hosts.game import internals, start_game
from glowtown.project.sources import Request
from glowtown.runtime.runtime import load

INDOORS = "vec3(19.5, 0, 13.5)"
TITLE_SCREEN = {
    "scripts/main.lua": """
        function on_start() game.paused, game.player.armed = true, false end
        function on_message(name) game.paused = false; game.store("best", 7); game.spawn_horde(5) end
        function on_tick() if game.time > 1 then game.playtest.lose("too slow"); game.playtest.win() end end
    """,
    "scripts/client.lua": """
        function on_ui()
          ui.hud_text("Title")
          if client.paused then
            ui.button("Locked", {enabled = false})
            if ui.button("Play now") then client.send("begin") end
          end
        end
    """,
}


def with_bot(folder, bot, main="", drawing=ONE_HOUSE, seed=None, **files):
    runtime = load(
        Request(str(make_project(folder, {"bots/mine.lua": bot, "scripts/main.lua": main} | files, drawing)), seed=seed)
    )
    BotController(runtime, "mine")
    return start_game(runtime)


def test_a_bot_finds_the_door_and_stops_at_its_goal(tmp_path):
    game = with_bot(tmp_path, f"function on_tick() assert(bot.go_to({INDOORS}, {{run = true}})) end")
    game.step(200)
    assert math.dist(game.player.position, (19.5, 0, 13.5)) < 0.4


def test_a_bot_steps_round_a_body_that_its_path_knows_nothing_of(tmp_path):
    main = 'function on_start() game.spawn("box", {position = vec3(4.5, 0.5, 20)}):add_body("static") end'
    game = with_bot(tmp_path, "function on_start() bot.go_to(vec3(4.5, 0, 27)) end", main)
    game.step(200)
    assert math.dist(game.player.position, (4.5, 0, 27)) < 0.4


def test_there_is_no_way_into_water(tmp_path, capsys):
    bot = "print(bot.go_to(vec3(10, 0, 1)), bot.find_path(vec3(10, 0, 1)), #bot.find_path(vec3(4, 0, 1)))"
    with_bot(tmp_path, bot, drawing="@.~~ ..~~").step()
    assert capsys.readouterr().out.split() == ["false", "nil", "1"]


def test_a_bot_sees_agents_but_not_through_walls(tmp_path, capsys):
    main = "game.spawn_horde(2, {at = {vec3(4.5, 0, 20), vec3(28, 0, 13)}, spread = 0})"
    bot = """
        function on_start()
          print(bot.nearest_agent(3), bot.nearest_agent(50).z, bot.count_near(bot.player.position, 10))
          print(bot.can_see(vec3(4.5, 0, 20)), bot.can_see(vec3(28, 0, 13)))
        end
    """
    with_bot(tmp_path, bot, main).step()
    assert capsys.readouterr().out.split() == ["nil", "20.0", "1", "true", "false"]


def test_each_press_is_one_press_to_the_game(tmp_path, capsys):
    main = """
        function on_start() game.input.bind("use", "E") end
        function on_tick()
          if game.input.pressed("use") then print(game.input.pointer.origin.x, game.player.aim.z) end
        end
    """
    bot = 'function on_tick() bot.aim(vec3(4.5, 0, 25)); if bot.time < 0.05 then bot.press("use") end end'
    with_bot(tmp_path, bot, main).step(10)
    assert capsys.readouterr().out.split() == ["4.5", "1.0"] * 2


def test_a_bot_points_from_a_placed_camera_and_so_under_what_is_overhead(tmp_path, capsys):
    main = """
        game.spawn("box", {name = "high", position = {4, 30, 4}})
        game.spawn("box", {name = "low", position = {4, 20, 4}})
        game.camera.place({4, 25, 40}, {4, 25, 4})
        function on_tick()
          local ray = game.input.pointer
          if ray then print(game.raycast(ray.origin, ray.direction).entity.name) end
        end
    """
    with_bot(tmp_path, 'function on_tick() bot.aim(bot.find("low")) end', main).step(3)
    assert set(capsys.readouterr().out.split()) == {"low"}


def test_a_bot_that_only_looks_leaves_the_game_as_it_would_have_been(tmp_path):
    main = """
        function on_start() game.spawn_horde(30):chase(game.player) end
        function on_tick() game.city.blast(vec3(12 + math.random() * 14, 1, 6), 2, 30) end
    """
    bot = f"function on_tick() math.random(); bot.find_path({INDOORS}); bot.agents_near({INDOORS}, 99) end"
    watched, alone = with_bot(tmp_path, bot, main), glowtown.Game(tmp_path)
    for game in (watched, alone):
        game.step(40)
    assert internals(watched).simulation.state_hash() == internals(alone).simulation.state_hash()
    assert any(wall.health == 0 for wall in alone.city.walls_near((19, 1, 6), 12))


def test_the_seed_changes_the_luck_of_both_the_game_and_the_bot(tmp_path, capsys):
    for seed in (1, 2, 1):
        with_bot(tmp_path, "print(math.random())", "print(math.random())", seed=seed).step()
    drawn = capsys.readouterr().out.split()
    assert len(set(drawn[:4])) == 4
    assert drawn[4:] == drawn[:2]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [('bot.press("crouch")', 'no action "crouch"'), ("game.quit()", "game"), ("ui.label(1)", "ui")],
)
def test_a_bot_s_mistake_names_its_line(tmp_path, line, complaint):
    with pytest.raises(GlowtownError, match=rf"bots/mine.lua:2: .*{complaint}"):
        with_bot(tmp_path, f"function on_tick()\n{line}\nend").step()


def test_a_project_s_bots_are_those_that_no_other_requires(tmp_path):
    files = {"bots/brain.lua": "return {}", "bots/careful.lua": 'require("bots.brain")'}
    runtime = internals(with_bot(tmp_path, 'require "brain"', **files))
    assert own_bots(runtime.source) == ["careful", "mine"]
    with pytest.raises(GlowtownError, match=r'no bot "mien".*mine'):
        BotController(runtime, "mien")


def test_a_bot_clicks_through_a_title_screen_keeps_no_score_and_can_be_replayed(tmp_path):
    game = make_project(tmp_path / "game", TITLE_SCREEN | {"levels/yard.json": {"map": "yard.png"}}, ONE_HOUSE)
    save_map(game, "@.... ..... ....z", "yard.png")
    played = glowtown_json("play", game, "--headless", "--bot", "--level", "yard", "--record", tmp_path / "a.replay")
    assert (played.pop("outcome"), played.pop("reason"), played["agents"] > 0) == ("lost", "too slow", True)
    assert json.loads(glowtown_cli("replay", tmp_path / "a.replay", "--headless", "--json").stdout) == played
    assert glowtown.Game(game).stored("best") is None


def test_a_word_that_is_nearly_a_file_s_name_gets_no_warning_when_recording(tmp_path):
    game = make_project(tmp_path, {"scripts/main.lua": 'local label = "Rules"', "scripts/rules.lua": ""}, ONE_HOUSE)
    assert glowtown_cli("play", game, "--headless", "--ticks", 1, "--record", tmp_path / "a.replay").stderr == ""


def test_the_first_level_can_still_be_loaded_after_starting_in_another(tmp_path):
    make_project(tmp_path, {"levels/yard.json": {"map": "yard.png", "seed": 3}}, ONE_HOUSE)
    save_map(tmp_path, "@.... .....", "yard.png")
    game = start_game(load(Request(str(tmp_path), seed=9, level="yard")))
    assert (game.level, game.seed, len(game.city.buildings)) == ("yard", 9, 0)
    game.load_level("level")
    assert (game.level, len(game.city.buildings)) == ("level", 1)
