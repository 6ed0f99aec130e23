"""Upstairs, and on a roof."""

import json

import pytest
from last_light.nights import Night, at, copy_with, with_rule

from glowtown.drivers.bots.controller import BotController
from glowtown.hosts.game import internals

BLOCK = """
..............................
......FFFFFF........FFFFFF....
......FFFFFF........FFFFFF....
..@...FFFFFF........FFFFFF....
......FFFFFF........FFFFFF....
......FFFFFF........FFFFFF....
......FFFFFF........FFFFFF....
##############################
..............................
"""
UPSTAIRS = [19.5, 3, 4.5]
ROOF = [64.5, 5.75, 7.5]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = copy_with(tmp_path_factory.mktemp("block"), BLOCK, [("siege_source", 0, 8), ("pack", 0, 0)])
    level = json.loads((folder / "level.json").read_text())
    level["pins"] = [{"x": x, "y": 1, "width": 6, "height": 6, "floors": 2, "material": "concrete"} for x in (6, 20)]
    level["objects"] += [{"prefab": "survivor", "position": UPSTAIRS}, {"prefab": "landing", "position": ROOF}]
    level["objects"] += [{"prefab": "drum", "position": at(29, 0)}, {"prefab": "ammo", "position": at(29, 8)}]
    (folder / "level.json").write_text(json.dumps(level))
    return with_rule(with_rule(folder, "count = 3000", "count = 0"), "hold_seconds = ", "hold_seconds = -99 + ")


@pytest.fixture
def night(folder):
    night = Night(folder)
    night.game.hordes[0].clear()
    return night.send("play")


def flight_under(night, place):
    return night.game.city.building_at(place).floors[0].stairs


def ends(night, flight):
    """The foot has an arrow, and the head is opposite."""
    foot = night.game.near(flight.position, 3.5, "arrow")[0].position
    return foot, flight.position * 2 - foot


def test_a_bot_fetches_a_survivor_down_one_stair_and_up_two_to_a_helicopter(night):
    assert (night.state["survivors"][0]["storey"], night.state["landing"]) == (1, {"storey": 2, "on_roof": True})
    assert {supply.position.y for supply in night.game.near(UPSTAIRS, 25, "supply")} == {0, 3}
    flight_under(night, UPSTAIRS).damage(1000)
    BotController(internals(night.game), "careful")
    storeys = []
    while night.state["phase"] != "won":
        for horde in night.play(10).game.hordes:
            horde.clear()
        storeys.append(night.state["survivors"][0]["storey"])
        assert night.state["seconds"] < 150
    assert 2 in storeys[storeys.index(0) :]
    assert night.game.find("vehicle").position.y > ROOF[1] and night.state["vehicle"] == "helicopter"


def test_the_way_is_by_the_door_and_then_the_stairs(night):
    flight = flight_under(night, UPSTAIRS)
    assert night.play(8).me["way"]["kind"] == "door"
    night.game.player.position = ends(night, flight)[0]
    assert night.play(8).me["way"] == {"kind": "up", "position": dict(zip("xyz", flight.position, strict=True))}
    night.game.player.position = UPSTAIRS
    assert night.play(30).me["way"]["kind"] == "down"


def test_stairs_are_boarded_from_above_and_then_hold_the_horde_below(night):
    flight = flight_under(night, ROOF)
    night.game.player.position, head = ends(night, flight)
    assert not night.play(12).me.get("at_stairs")
    night.game.player.position = head
    horde = night.game.spawn_horde(20, at=at(24, 6))
    horde.chase(night.play(1, "board").game.player)
    assert night.play(300).me["health"] == 1 and horde.positions[:, 1].max() < 1
    night.until(lambda: night.me["health"] < 1, 40)


def test_nobody_boards_up_stairs_that_a_survivor_is_about_to_climb(night):
    flight = flight_under(night, ROOF)
    foot, head = ends(night, flight)
    night.game.player.position = UPSTAIRS
    for wall in night.play(30).game.city.building_at(UPSTAIRS).floors[0].walls:
        wall.barricade(0)
    night.game.player.position = head
    survivor = night.game.tagged("following")[0]
    night.until(lambda: survivor.position.distance(foot) < 8 and survivor.position.y == 0, 30)
    night.play(1, "board")
    assert flight.barricade_health == 0
    night.play(120).play(1, "board")
    assert flight.barricade_health > 0


@pytest.mark.parametrize("place", [UPSTAIRS, ROOF])
def test_a_goal_comes_down_with_its_building_and_can_still_be_reached(night, place):
    goal = night.game.near(place, 1, "goal")[0]
    for wall in night.game.city.building_at(place).floors[0].walls:
        wall.damage(1000)
    assert night.play(170).game.find_path(night.game.player, goal)[-1].distance(goal.position) < 0.5
    assert goal.position.y < 2
