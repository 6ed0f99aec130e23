import json
import os
import shutil
from pathlib import Path

import pytest
from support import ONE_HOUSE, ROOT, make_project, save_map

import glowtown
from glowtown.game.game import internals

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
    return sorted(Path(os.environ["GLOWTOWN_DATA_DIR"]).rglob("*.*"))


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
    second.delete_save("SLOT: 1/2")
    assert saved_files() == []


def test_a_save_from_version_1_opens_whole(tmp_path):
    expected = play_and_save(tmp_path)
    # Never change this sample. A new version of the format gets a new one beside it.
    shutil.copy(ROOT / "tests" / "data" / "formats" / "save-1.json", saved_files()[0])
    game = glowtown.Game(tmp_path)
    assert game.load("slot: 1/2")
    assert state(game)[1:] == state(expected)[1:]
    walls = game.city.buildings[0].floors[0].walls
    assert (walls[2].health, walls[2].barricade_health, walls[5].max_health - walls[5].health) == (0, 55, 20)
    assert game.find("crate").velocity[1] == pytest.approx(-3.27, abs=0.01)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:200], "not valid JSON"),
        (lambda text: text.replace('"version":1', '"version":2'), "newer Glowtown"),
        (lambda text: json.dumps(json.loads(text) | {"entities": [{"id": 1}]}), "is damaged"),
    ],
)
def test_a_spoilt_save_is_named_and_changes_nothing(tmp_path, spoil, message):
    game, [file] = play_and_save(tmp_path), saved_files()
    file.write_text(spoil(file.read_text()))
    game.step(3)
    before = state(game)
    with pytest.raises(glowtown.GlowtownError, match=f"{file.name}.*{message}"):
        game.load("slot: 1/2")
    assert state(game) == before


def test_a_save_outlasts_a_repainted_map(tmp_path):
    play_and_save(tmp_path)
    save_map(tmp_path, ONE_HOUSE.replace("..........\n    ..........", "SSS.......\n    SSS.......", 1))
    game = glowtown.Game(tmp_path)
    game.load("slot: 1/2")
    assert game.city.building_at((20, 0, 12)).floors[0].walls[2].barricade_health == 55
    save_map(tmp_path, ONE_HOUSE.replace("H", ".").replace("##########", "SSSSSSSSSS"))
    with pytest.warns(glowtown.GlowtownWarning) as caught:
        game.load("slot: 1/2")
    assert "2 damaged wall pieces are left out" in str(caught[-1].message)


def test_a_failed_write_leaves_the_old_save_whole(tmp_path, monkeypatch):
    game, [file] = play_and_save(tmp_path), saved_files()
    before = file.read_bytes()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    game.step()
    with pytest.raises(glowtown.GlowtownError, match="No space"):
        game.save("slot: 1/2")
    assert (saved_files(), file.read_bytes()) == ([file], before)


def test_a_save_that_cannot_be_deleted_is_named(tmp_path):
    game, [file] = play_and_save(tmp_path), saved_files()
    file.unlink()
    game.delete_save("slot: 1/2")
    file.mkdir()
    with pytest.raises(glowtown.GlowtownError, match=r"save-slot.*json: cannot be deleted"):
        game.delete_save("slot: 1/2")


def test_stored_values_last_from_run_to_run_and_stay_in_their_game(tmp_path):
    make_project(tmp_path / "other", {"game.toml": 'title = "Other"'})
    glowtown.Game(make_project(tmp_path, {})).store("../best", {"é": [1, 2.5, False]})
    assert glowtown.Game(tmp_path).stored("../best") == {"é": [1, 2.5, False]}
    assert glowtown.Game(tmp_path / "other").stored("../best", 0) == 0
    assert [file.name for file in saved_files()] == ["value-..%2Fbest.json"]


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
