"""Gloomtide, played through the same actions and buttons as people use."""

import json
import re
import shutil
from pathlib import Path

import pytest
from net.rig import Table
from support import glowtown_json, save_map

import glowtown
from glowtown.hosts.game import internals
from glowtown.world.actions import Actions

TEMPLATE = Path(glowtown.__file__).parent / "data" / "templates" / "defence"
# In tiles. The gate is on the west bank, and the lantern is across one bridge.
RIVER = """
HH...~~.......
HH...~~.......
.....~~.......
.....~~.......
z##########@..
.....~~.......
.....~~.......
.....~~.......
"""
BRIDGE = 5, 4


def small_town(folder, waves="{imp = 30, gates = 1, seconds = 1, strength = 1, gold = 60}", light=200):
    shutil.copytree(TEMPLATE, folder, dirs_exist_ok=True)
    doubled = [line for row in RIVER.split() for line in [re.sub("(.)", r"\1\1", row)] * 2]
    cells = "\n".join(doubled).replace("@", "#", 3).replace("z", "#", 3)
    save_map(folder, cells)
    (folder / "level.json").write_text('{"dressing": 0}')
    rules = folder / "scripts" / "rules.lua"
    changes = f"rules.waves = {{{waves}}}\nrules.light = {light}\nreturn rules"
    rules.write_text(rules.read_text().replace("return rules", changes))
    return folder


def pointing(x, y, *held, device="keys"):
    return {"held": frozenset(held), "pointer": ((6.0 * x + 3, 50.0, 6.0 * y + 3), (0.0, -1.0, 0.0)), "device": device}


class Town:
    def __init__(self, source):
        self.game = glowtown.Game(source)
        self.game.step(2)

    def act(self, ticks=1, **actions):
        for _ in range(ticks):
            internals(self.game).tick_unseen([Actions(**actions)])

    def press(self, action, **actions):
        self.act(held=frozenset([action]), **actions)
        self.act(3, **actions)

    def click(self, label):
        frames = internals(self.game).ui
        assert label in frames.buttons
        frames.click = label
        self.game.step(8)
        return self

    def use(self, tool, x, y):
        """Returns why it was refused, if it was."""
        self.act(2, **pointing(x, y, tool))
        problem = self.me["offer"].get("problem")
        self.act(**pointing(x, y, "build"))
        self.act(8, **pointing(x, y))
        return problem

    def until(self, condition, seconds=40):
        for _ in range(seconds * 5):
            if condition():
                return
            self.game.step(6)
        raise AssertionError(f"it never happened: {self.match}")

    def finish(self):
        self.until(lambda: self.match["phase"] != "wave")
        return self.match

    @property
    def match(self):
        return self.game.shared("match")

    @property
    def me(self):
        return self.game.player.shared("me")

    @property
    def built(self):
        return sorted(each.name for each in self.game.tagged("structure"))


@pytest.fixture
def town(tmp_path):
    return Town(small_town(tmp_path)).click("Play")


def test_a_tower_needs_a_road_and_a_road_needs_another(town):
    assert "needs a road" in town.use("brazier", 8, 1)
    assert "must join" in town.use("road", 8, 1)
    assert "building" in town.use("wall", 0, 0)
    assert "Bridge" in town.use("wall", 5, 1)
    assert "too near" in town.use("wall", 11, 4)
    assert (town.built, town.match["gold"]) == ([], 220)
    assert [town.use("road", 8, 3), town.use("road", 8, 2), town.use("brazier", 8, 1)] == [None] * 3
    assert (town.built, town.match["gold"]) == (["8,1"], 170)


def test_upgrades_cost_more_and_selling_gives_it_all_back_except_in_a_wave(town):
    assert [town.use("mortar", 8, 3) for _ in range(3)] == [None, None, "You need 175 gold"]
    assert town.match["gold"] == 45
    town.use("sell", 8, 3)
    assert (town.built, town.match["gold"]) == ([], 220)
    town.use("brazier", 13, 6)
    town.press("call")
    gold = town.match["gold"]
    town.use("sell", 13, 6)
    assert gold > 180 + 50 and town.match["gold"] == gold + 20


def test_a_quick_drag_leaves_no_gap(town):
    town.act(2, **pointing(8, 0, "wall"))
    town.act(**pointing(8, 0, "build"))
    town.act(**pointing(9, 2, "build"))
    assert town.built == ["8,0", "8,1", "8,2", "9,2"]


def test_a_finger_chooses_before_it_builds_and_a_gamepad_steps(town):
    for built in ([], ["8,5"]):
        town.act(**pointing(8, 5, "tap", device="touch"))
        town.act(**pointing(8, 5, device="touch"))
        assert town.built == built
    town.act(3, move=(-1, 0), device="gamepad")
    town.press("next_tool", device="gamepad")
    town.press("build", device="gamepad")
    assert [each.name for each in town.game.tagged("mortar")] == ["7,5"]


def test_a_sealed_off_horde_breaks_in_and_the_light_goes_out(tmp_path):
    town = Town(small_town(tmp_path, "{imp = 30, gates = 1, seconds = 1, strength = 30, gold = 60}", 20)).click("Play")
    town.use("wall", *BRIDGE)
    assert town.game.shared("is_barred")
    town.press("call")
    assert (town.finish()["phase"], town.match["light"], town.built) == ("lost", 0, [])
    town.game.step(80)
    town.click("Play again")
    assert (town.match["phase"], town.match["light"], town.match["gold"]) == ("break", 20, 220)


def test_a_new_bridge_lures_the_horde_past_a_tower_to_its_end(town):
    for x, y in [(7, 5), (7, 6), (7, 7), (6, 7), (5, 7)]:
        assert town.use("road", x, y) is None
    for tool, x, y in [("wall", *BRIDGE), ("brazier", 8, 7), ("brazier", 8, 7)]:
        assert town.use(tool, x, y) is None
    assert not town.game.shared("is_barred")
    gold = town.match["gold"] + town.match["seconds"]
    town.press("call")
    end = town.finish()
    assert (end["phase"], end["kills"], end["light"], len(town.built)) == ("won", 30, 200, 2)
    assert end["gold"] == pytest.approx(gold + 60, abs=1)


def test_a_wave_that_is_left_goes_on_in_another_run_as_it_would_have(tmp_path):
    folder = small_town(tmp_path, "{imp = 150, ogre = 1, gates = 1, seconds = 4, strength = 9, gold = 60}")
    first = Town(folder).click("Play")
    for tool, x, y in [("mortar", 8, 3), ("prism", 8, 5), ("brazier", 7, 3), ("road", 9, 5)]:
        first.use(tool, x, y)
    first.press("call")
    first.game.step(70)
    assert first.game.save("town")
    built = first.built
    second = Town(folder).click("Continue")
    assert second.built == built
    assert second.finish() == first.finish()
    assert 0 < first.match["kills"] < 151 and first.game.saves() == []


def test_it_pauses_when_the_window_loses_the_focus(town):
    town.press("away")
    town.press("away")
    assert town.game.paused
    assert not town.click("Resume").game.paused


def test_a_bots_game_replays(tmp_path):
    folder, recording = small_town(tmp_path / "game"), tmp_path / "run.replay"
    options = "--headless", "--ticks", 400
    played = glowtown_json("play", folder, *options, "--bot-name", "hasty", "--record", recording)
    replayed = glowtown_json("replay", recording, "--headless")
    assert (replayed["ticks"], replayed["state_hash"]) == (400, played["state_hash"])


def test_friends_build_from_one_purse_and_cannot_restart_the_game(tmp_path):
    table = Table(small_town(tmp_path))
    ada, bo = table.join("Ada"), table.join("Bo")
    table.step(4)
    internals(bo).ui.click = "Play"
    table.step(8)
    table.step(4, {ada: pointing(8, 3, "mortar"), bo: pointing(8, 1, "wall")})
    table.step(4, {ada: pointing(8, 3, "build"), bo: pointing(8, 1, "build")})
    for name, data in [("again", None), ("pause", True), ("screen", {"width": "wide"}), ("screen", 7)]:
        internals(bo).client_script.outbox.append((name, json.dumps(data)))
    table.step(12)
    assert (table.names(), table.game.paused, table.game.shared("match")["gold"]) == (["Ada", "Bo"], False, 145)
    assert [(len(each.tagged("mortar")), len(each.tagged("wall"))) for each in (ada, bo)] == [(1, 1)] * 2


@pytest.mark.parametrize("ground", [".", "~", "H"])
def test_a_map_with_no_marks_is_given_a_gate_from_which_the_lantern_can_be_reached(tmp_path, ground):
    save_map(small_town(tmp_path), " ".join([ground * 50] * 25 + ["HHH" + ground * 47] * 3))
    game = glowtown.Game(tmp_path)
    lantern = game.find("lantern").position
    assert game.tagged("gate")
    for gate in game.tagged("gate"):
        assert gate.position.distance(lantern) > 50 and game.find_path(gate, lantern)
