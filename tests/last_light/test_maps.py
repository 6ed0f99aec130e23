"""The three designed maps, and whatever people may paint."""

import random

import pytest
from last_light.nights import TEMPLATE, Night, copy_with
from support import VILLAGE, glowtown_cli, glowtown_json

import glowtown


def unboarded(game):
    for building in filter(None, (game.city.building_at(each.position) for each in game.tagged("waiting"))):
        for wall in building.floors[0].walls:
            wall.barricade(0)
    return game


def out_of_reach(game):
    things = [thing for tag in ("goal", "supply", "siege_source") for thing in game.tagged(tag)]
    return [(thing.tags, thing.position) for thing in things if not game.find_path(game.player, thing, 3000)]


@pytest.mark.parametrize(("level", "survivors"), [("level", 3), ("terraces", 4), ("downtown", 5)])
def test_in_a_designed_map_all_can_be_reached_and_each_drum_has_a_building(level, survivors):
    game = glowtown.Game(TEMPLATE)
    game.load_level(level)
    game.step()
    assert [bool(game.city.building_at(each.position)) for each in game.tagged("waiting")] == [True] * survivors
    assert any(each.position.y > 0 for each in game.tagged("waiting"))
    assert not out_of_reach(unboarded(game))
    for drum in game.tagged("drum"):
        assert game.city.walls_near(drum.position, 3), drum.position
        assert not game.city.building_at(drum.position), drum.position
    assert game.shared("night")["vehicle"] == ("helicopter" if level == "downtown" else "boat")


def scribble(seed):
    chance = random.Random(seed)
    width, height = chance.randint(6, 50), chance.randint(6, 50)
    cells = [["."] * width for _ in range(height)]
    for _ in range(chance.randint(3, 25)):
        x, y, letter = chance.randrange(width), chance.randrange(height), chance.choice("HHO#~~")
        across, down = chance.randint(2, 14), chance.randint(2, 14)
        for row in cells[y : y + down]:
            row[x : x + across] = letter * len(row[x : x + across])
    cells[height // 2][width // 2] = "@"
    return "\n".join(map("".join, cells))


@pytest.mark.filterwarnings("ignore::glowtown.GlowtownWarning")
@pytest.mark.parametrize("drawing", ["@", "~~~\n~@~\n~~~", "\n".join(["#" * 30] * 4), *map(scribble, range(8))])
def test_any_painted_map_gets_goals_that_can_be_reached(tmp_path, drawing):
    night = Night(copy_with(tmp_path, drawing)).click("Play").play(30)
    assert night.state["survivors"] and night.game.find("landing")
    assert not [each for each in out_of_reach(unboarded(night.game)) if "goal" in each[0]]


def test_a_new_project_is_the_demo_or_takes_your_map(tmp_path):
    def played(source):
        return glowtown_json("play", source, "--headless", "--bot", "--ticks", 60)["state_hash"]

    glowtown_cli("new", tmp_path / "same", "--template", "survival")
    glowtown_cli("new", tmp_path / "own", "--template", "survival", "--map", VILLAGE)
    assert played(tmp_path / "same") == played(TEMPLATE)
    own = glowtown.Game(tmp_path / "own")
    assert (own.city.width, len(own.tagged("waiting"))) == (glowtown.Game(VILLAGE).city.width, 3)


def test_a_player_who_stands_still_is_soon_overrun():
    still = glowtown_json("play", TEMPLATE, "--headless", "--bot-name", "still", "--ticks", 2700)
    assert still["outcome"] == "lost"
