import contextlib
import json
import math
import os
import re
import shutil
from pathlib import Path

import pytest
from support import ONE_HOUSE, ROOT, make_project, save_map

import glowtown
from glowtown.hosts.game import internals
from glowtown.world.actions import Actions

FILES = {
    "scripts/main.lua": """
        local score, hero = 0
        function on_start()
          hero = game.spawn("capsule", {name = "hero", position = {3, 1, 3}, colour = "red", tags = {"good"}})
          game.spawn("sphere", {parent = hero, position = {0, 2, 0}, light = {}, script = "scripts/hat.lua"})
          game.spawn("box", {name = "crate", position = {6, 30, 3}, body = {mass = 7}})
        end
        function on_tick() score = score + 1 hero:move({0.01, 0, 0}) hero:set("score", score) end
        function on_save() return {score = score} end
        function on_load(data) score = data.score end""",
    "scripts/hat.lua": """
        local turns = 0
        function on_tick() turns = turns + 1 self:set("turns", turns) end
        function on_save() return turns end
        function on_load(data) turns = data end""",
}


def state(game):
    hero = game.find("hero")
    looks = hero.colour, hero.tags, hero.get("score"), hero.children[0].get("turns"), game.find("crate").mass
    return internals(game).simulation.state_hash(), looks, game.time_of_day, game.player.speed


def saved_files():
    return sorted(Path(os.environ["GLOWTOWN_DATA_DIR"], "saves").rglob("*.*"))


def play_and_save(folder):
    game = glowtown.Game(make_project(folder, FILES, ONE_HOUSE))
    walls = game.city.buildings[0].floors[0].walls
    walls[2].damage(999)
    walls[2].barricade(55)
    walls[5].damage(20)
    game.time_of_day, game.player.speed = 21, 3
    game.step(10)
    game.save("Slot: 1/2")
    return game


def test_another_run_carries_on_from_a_save_just_as_this_one_does(tmp_path):
    first = play_and_save(tmp_path)
    then, second = state(first), glowtown.Game(tmp_path)
    assert (second.saves(), second.load("other"), second.load("Slot: 1/2")) == (["Slot: 1/2"], False, True)
    assert state(second) == then
    for game in (first, second):
        game.step(20)
    assert state(second) == state(first) != then
    second.delete_save("Slot: 1/2")
    assert saved_files() == []


@pytest.mark.parametrize("version", [1, 2])
def test_a_save_of_each_version_opens_whole(tmp_path, version):
    expected = play_and_save(tmp_path)
    # Never change these samples. A new version of the format gets a new one beside them.
    shutil.copy(ROOT / "tests" / "data" / "formats" / f"save-{version}.json", saved_files()[0])
    game = glowtown.Game(tmp_path)
    assert game.load("Slot: 1/2")
    assert state(game)[1:] == state(expected)[1:]
    walls = game.city.buildings[0].floors[0].walls
    assert (walls[2].health, walls[2].barricade_health, walls[5].max_health - walls[5].health) == (0, 55, 20)
    assert game.find("crate").velocity[1] == pytest.approx(-3.27, abs=0.01)


def test_a_horde_from_the_first_release_loads_where_it_stood_and_fights_on(tmp_path):
    game = glowtown.Game(make_project(tmp_path, {}, ONE_HOUSE))
    game.save("Slot: 1/2")
    shutil.copy(ROOT / "tests" / "data" / "formats" / "save-1-horde.json", saved_files()[0])
    assert game.load("Slot: 1/2")
    [horde] = game.hordes
    assert (horde.count, game.city.buildings[0].floors[0].walls[2].health) == (30, 0)
    assert horde.positions.sum() == pytest.approx(1234.93, abs=0.01)
    game.player.position = 3, 0, 3
    game.step(600)
    assert horde.count_near(game.player.position, 5) == horde.count


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:200], "not valid JSON"),
        (lambda text: text.replace('"version":2', '"version":3'), "newer Glowtown"),
        (lambda text: json.dumps(json.loads(text) | {"entities": [{"id": 1}]}), "is damaged"),
    ],
)
def test_a_spoilt_save_is_named_and_changes_nothing(tmp_path, spoil, message):
    game, [file] = play_and_save(tmp_path), saved_files()
    file.write_text(spoil(file.read_text()))
    game.step(3)
    before = state(game)
    with pytest.raises(glowtown.GlowtownError, match=f"{re.escape(file.name)}.*{message}"):
        game.load("Slot: 1/2")
    assert state(game) == before


def test_a_save_outlasts_a_repainted_map(tmp_path):
    play_and_save(tmp_path)
    save_map(tmp_path, ONE_HOUSE.replace("..........\n    ..........", "SSS.......\n    SSS.......", 1))
    game = glowtown.Game(tmp_path)
    game.load("Slot: 1/2")
    assert game.city.building_at((20, 0, 12)).floors[0].walls[2].barricade_health == 55
    save_map(tmp_path, ONE_HOUSE.replace("H", ".").replace("##########", "SSSSSSSSSS"))
    with pytest.warns(glowtown.GlowtownWarning) as caught:
        game.load("Slot: 1/2")
    assert "2 damaged wall pieces are left out" in str(caught[-1].message)


def test_a_failed_write_leaves_the_old_save_whole(tmp_path, monkeypatch):
    game, [file] = play_and_save(tmp_path), saved_files()
    before = file.read_bytes()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    game.step()
    with pytest.raises(glowtown.GlowtownError, match="No space"):
        game.save("Slot: 1/2")
    assert (saved_files(), file.read_bytes()) == ([file], before)


def test_a_save_that_cannot_be_deleted_is_named(tmp_path):
    game, [file] = play_and_save(tmp_path), saved_files()
    file.unlink()
    game.delete_save("Slot: 1/2")
    file.mkdir()
    with pytest.raises(glowtown.GlowtownError, match=r"save.*json: cannot be deleted"):
        game.delete_save("Slot: 1/2")


def test_stored_values_last_from_run_to_run_and_stay_in_their_game(tmp_path):
    make_project(tmp_path / "other", {"game.toml": 'title = "Other"'})
    glowtown.Game(make_project(tmp_path, {})).store("../best", {"é": [1, 2.5, False]})
    assert glowtown.Game(tmp_path).stored("../best") == {"é": [1, 2.5, False]}
    assert glowtown.Game(tmp_path / "other").stored("../best", 0) == 0
    assert [file.parent.parent.name for file in saved_files()] == ["saves"]


def test_city_handles_follow_a_load_and_end_with_their_level(tmp_path):
    game = glowtown.Game(make_project(tmp_path, {}, ONE_HOUSE))
    city, wall = game.city, game.city.buildings[0].floors[0].walls[1]
    game.save()
    wall.damage(999)
    game.load()
    assert (city, wall.health) == (game.city, wall.max_health)
    assert wall.damage(999) and game.city.buildings[0].floors[0].walls[1].health == 0
    game.load_level("level")
    with pytest.raises(ValueError, match="level that has ended"):
        wall.damage(1)


def test_each_script_gets_back_its_own_data_with_its_vectors(tmp_path):
    script = """
        function on_save() return {home = vec3(1, 2, 3), list = {4, 5, 6}} end
        function on_load(data) game.spawn(nil, {name = "mark", position = data.home * 2, scale = #data.list}) end"""
    game, loaded = glowtown.Game(make_project(tmp_path, {"scripts/main.lua": script})), []

    @game.hook
    def on_save():
        return "mine"

    @game.hook
    def on_load(data):
        loaded.append(data)

    game.save()
    game.load()
    assert (loaded, game.find("mark").position, game.find("mark").scale) == (["mine"], (2, 4, 6), (3, 3, 3))


def test_lone_scripts_of_one_name_keep_their_values_apart(tmp_path):
    first, second = (make_project(tmp_path / name, {"main.lua": ""}) / "main.lua" for name in "ab")
    glowtown.Game(first).store("best", 1)
    assert (glowtown.Game(first).stored("best"), glowtown.Game(second).stored("best")) == (1, None)


@pytest.mark.parametrize("bug", ["function on_save() error('bug') end", "function on_tick() error('bug') end"])
@pytest.mark.parametrize("owner", ["main", "chest"])
def test_a_save_that_would_lack_a_scripts_state_does_not_happen_and_says_so(tmp_path, owner, bug):
    script = f"function on_save() return 500 end function on_damage() {bug} end function on_blast() {bug} end"
    game = glowtown.Game(make_project(tmp_path, {f"scripts/{owner}.lua": script}))
    if owner == "chest":
        game.spawn("box", script="scripts/chest.lua")
    assert game.save() is True
    good = saved_files()[0].read_bytes()
    game.blast((0, 0, 0), 5, 1)
    with contextlib.suppress(glowtown.GlowtownError):
        game.step(2)
    with pytest.warns(glowtown.GlowtownWarning, match=f'{owner}.lua has stopped on an error, so "quick" was not saved'):
        assert game.save() is False
    assert saved_files()[0].read_bytes() == good


def test_a_stopped_script_that_keeps_nothing_does_not_prevent_a_save(tmp_path):
    game = glowtown.Game(make_project(tmp_path, {"scripts/main.lua": "function on_tick() error('bug') end"}))
    with pytest.raises(glowtown.GlowtownError):
        game.step()
    assert game.save()


def test_shared_values_are_saved(tmp_path):
    game = glowtown.Game(make_project(tmp_path, {}))
    game.share("wave", 3)
    game.player.share("health", [100])
    game.save()
    game.share("boss", True)
    game.player.share("health", 0)
    for each in (game, glowtown.Game(tmp_path)):
        each.load()
        assert (each.shared("wave"), each.shared("boss"), each.player.shared("health")) == (3, None, [100])


def test_each_of_a_programs_own_hooks_gets_back_its_own_data():
    game, loaded = glowtown.Game(), []
    for kept in ("first", "second"):

        def on_save(kept=kept):
            return kept

        def on_load(data):
            loaded.append(data)

        game.hook(on_save)
        game.hook(on_load)
    game.save()
    game.load()
    assert loaded == ["first", "second"]


@pytest.mark.parametrize(("letter", "place"), [("~", (16.5, 0, 13.5)), ("H", (12.05, 0, 13.5)), (".", (99, 0, 13.5))])
def test_a_player_whose_place_is_now_water_a_wall_or_off_the_map_is_moved_just_clear_of_it(tmp_path, letter, place):
    game = glowtown.Game(make_project(tmp_path, {}, "\n".join(["." * 40] * 10)))
    game.player.position = place
    game.save()
    save_map(tmp_path, ONE_HOUSE.replace("H", letter))
    game = glowtown.Game(tmp_path)
    game.load()
    start = game.player.position
    assert math.dist(start, place) == pytest.approx({"~": 5, "H": 0.6, ".": 69.5}[letter], abs=0.35)
    assert game.city.ground_at(start) not in ("water", None)
    internals(game).tick([Actions(move=(0, 1))])
    assert math.dist(game.player.position, start) > 0.1


def test_a_player_whom_the_game_put_on_the_water_stays_there(tmp_path):
    game = glowtown.Game(make_project(tmp_path, {}, ONE_HOUSE.replace("H", "~")))
    game.player.position = (16, 0, 13)
    game.save()
    game.load()
    assert game.player.position == (16, 0, 13)
