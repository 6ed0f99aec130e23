"""Each rule in docs/last-light.md, on one small street."""

import pytest
from last_light.nights import EAST, STREET, Night, at, street, with_rule


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return street(tmp_path_factory.mktemp("street"))


@pytest.fixture
def night(folder):
    night = Night(folder)
    night.game.hordes[0].clear()
    return night.click("Play")


def door_of(game):
    return next(wall for wall in game.city.building_at(at(9, 3)).floors[0].walls if wall.opening == "door")


def states(night):
    return [person["state"] for person in night.state["survivors"]]


def find_the_survivor(night):
    door_of(night.game).barricade(0)
    night.game.player.position = at(9, 4)
    night.until(lambda: night.state["phase"] == "escort", 2)


def test_a_shot_costs_a_round_and_kills_a_zombie_that_is_a_little_off_the_line(night):
    night.game.player.position = at(2, 6)
    night.game.hordes[0].spawn(1, at=(16.5, 0, 20.7), spread=0)
    before = night.me["ammo"]
    night.play(1, "fire", aim=EAST).play(8)
    assert (night.me["ammo"], night.state["kills"]) == (before - 1, 1)


def test_a_supply_is_taken_once(night):
    before = night.me["ammo"]
    night.game.player.position = at(2, 8)
    assert night.play(20).me["ammo"] == before + 18
    assert not night.game.near(at(2, 8), 5, "ammo")


def test_a_charge_opens_a_way_that_a_plank_closes_again(night):
    game = night.game
    assert game.find_path(game.player, at(9, 3)) is None
    night.play(1, "throw", aim=EAST).play(70)
    assert game.find_path(game.player, at(9, 3))
    holes = [wall for wall in game.city.walls_near(at(6, 3), 6) if wall.health == 0 and wall.position[1] < 3]
    game.player.position = at(5, 3)
    night.play(1, "board").play(8)
    assert [wall.barricade_health > 0 for wall in holes].count(True) == 1
    assert (night.me["charges"], night.me["planks"]) == (0, 0)


def test_boards_come_off_only_if_the_button_is_held_to_the_end(night):
    door = door_of(night.game)
    night.game.player.position = night.game.tagged("doorstep")[0].position
    night.play(60, "board").play(1).play(60, "board")
    assert door.barricade_health > 0
    night.play(60, "board")
    assert door.barricade_health == 0


def test_a_drum_drops_its_building_on_the_horde(night):
    night.game.player.position = at(12, 6)
    night.game.hordes[0].spawn(30, at=at(20, 1), spread=2)
    night.play(1, "fire", aim=EAST).play(110)
    assert not night.game.city.building_at(at(20, 3)).floors[0].standing
    assert night.state["kills"] > 20


def test_with_nothing_left_a_wall_can_still_be_broken(night):
    night.game.player.position = (17.2, 0, 10.5)
    wall = night.game.city.walls_near((18, 1.5, 10.5), 2)[0]
    night.until(lambda: wall.health == 0, 25, "fire", aim=EAST)
    assert night.me["ammo"] == 0


def test_noise_brings_a_wave_sooner(folder):
    def first_wave(*held):
        night = Night(folder).click("Play")
        night.game.hordes[0].clear()
        night.until(lambda: night.state["mood"] == "wave", 60, *held, aim=(-1, 0, 0))
        return night.state["seconds"]

    assert first_wave("fire") < first_wave() - 3


def test_survivors_follow_to_the_landing_where_the_siege_ends_in_a_win(night):
    find_the_survivor(night)
    night.game.player.position = at(28, 6)
    night.until(lambda: night.state["phase"] == "siege", 20)
    spawned = 0
    while night.state["phase"] != "won":
        spawned += night.play(15).game.hordes[1].count
        night.game.hordes[1].clear()
        assert night.state["seconds"] < 120
    assert spawned > 2500
    night.play(120).click("Next night")
    assert (night.game.level, night.state["phase"]) == ("terraces", "search")


def test_one_who_falls_as_the_boat_comes_can_be_helped_aboard(tmp_path):
    with_rule(street(tmp_path), "count = 3000", "count = 0")
    night = Night(with_rule(tmp_path, "bleed_seconds = 25", "bleed_seconds = 6")).send("play")
    night.game.hordes[0].clear()
    find_the_survivor(night)
    night.game.player.position = at(28, 6)
    night.until(lambda: night.game.hordes[1].clear() or night.state.get("boat_in") == 3, 90)
    night.game.player.position = at(23, 9)
    survivor = night.game.tagged("following")[0]
    night.game.hordes[0].spawn(12, at=survivor.position)
    night.until(lambda: states(night) == ["fallen"], 3)
    assert night.play(270).state["kills"] >= 12 and states(night) == ["fallen"]
    night.game.player.position = survivor.position
    night.until(lambda: night.state["phase"] == "won", 5)
    assert states(night) == ["saved"]


def test_a_survivor_who_is_left_down_dies_and_the_night_is_lost(night):
    find_the_survivor(night)
    night.game.player.speed, survivor = 0, night.game.tagged("following")[0]
    door_of(night.game).barricade(30_000)
    night.game.player.position = at(28, 9)
    night.game.hordes[0].spawn(12, at=survivor.position)
    night.until(lambda: states(night) == ["fallen"], 10)
    night.game.hordes[0].clear()
    night.until(lambda: night.state["phase"] == "lost", 30)
    assert night.state["reason"] == "No survivor is left"


def test_after_losing_one_click_starts_afresh(night):
    night.game.hordes[0].spawn(40, at=night.game.player.position)
    night.until(lambda: night.state["phase"] == "lost", 15)
    night.play(45).click("Try again")
    assert (night.state["phase"], night.me["health"], night.game.player.enabled) == ("search", 1, True)


def test_the_pause_menu_stops_time(night):
    night.play(1, "pause").play(3)
    stopped = night.game.ticks
    assert night.click("Settings").click("Back").game.ticks == stopped
    assert night.click("Resume").game.ticks > stopped


def test_with_no_shore_a_bus_comes_along_the_road_and_saves_only_those_at_the_landing(tmp_path):
    inland = street(tmp_path, ("survivor", 3, 3), drawing=STREET.replace("#~~~~~", "######").replace("~", "."))
    night = Night(with_rule(inland, "count = 3000", "count = 0")).click("Play")
    night.game.hordes[0].clear()
    find_the_survivor(night)
    door_of(night.game).barricade(30_000)
    night.game.player.position = at(28, 6)
    night.until(lambda: night.game.hordes[1].clear() or night.state["phase"] == "won", 120)
    night.until(lambda: night.game.stored("best"), 2)  # with no window, the menus run once a second
    assert night.game.stored("best")["level"]["saved"] == 1
    assert (night.state["vehicle"], abs(night.game.find("vehicle").forward[0])) == ("bus", pytest.approx(1))


def test_dawn_loses_the_night(tmp_path):
    night = Night(with_rule(street(tmp_path), "night_seconds = 600", "night_seconds = 1")).click("Play").play(30)
    assert night.state["reason"] == "Dawn came, and the boat left without you"
