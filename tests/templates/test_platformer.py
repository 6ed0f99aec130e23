"""Cloudhopper, played through the same actions and buttons as people use. Most rules are tried on a plain slab."""

import contextlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from net.rig import Table
from support import ROOT, VILLAGE, glowtown_cli

import glowtown
from glowtown import Vec3
from glowtown.drivers.bots.controller import BotController
from glowtown.drivers.replay.header import describe
from glowtown.drivers.replay.playback import Playback, Recording
from glowtown.drivers.replay.recorder import Recorder
from glowtown.hosts.game import internals, start_game
from glowtown.project.sources import Request
from glowtown.runtime.runtime import load
from glowtown.world.actions import IDLE, Actions

TEMPLATE = Path(glowtown.__file__).parent / "data" / "templates" / "platformer"
AHEAD = 0, -1
SLAB = {"model": "box", "position": [0, -0.5, 0], "scale": [20, 1, 20], "body": {"kind": "static"}}


class Play:
    def __init__(self, source):
        self.game = glowtown.Game(source)
        self.runtime = internals(self.game)
        self.step(2)

    def step(self, ticks, *held, move=(0, 0)):
        for _ in range(ticks):
            self.runtime.tick_unseen([Actions(move, held=frozenset(held))])

    def click(self, label):
        assert label in self.runtime.ui.buttons
        self.runtime.ui.click = label
        self.step(4)

    def until(self, condition, *held, move=(0, 0)):
        for _ in range(200):
            if condition():
                return
            self.step(1, *held, move=move)
        raise AssertionError(f"it never happened: {self.run}")

    def highest(self, *held):
        """The height of the top of the present jump."""
        self.until(lambda: self.hero.velocity.y <= 0, *held)
        return self.hero.position.y

    @property
    def hero(self):
        return self.game.find("hero 1")

    @property
    def run(self):
        return self.game.shared("run")


@pytest.fixture(scope="module")
def slab(tmp_path_factory):
    folder = shutil.copytree(TEMPLATE, tmp_path_factory.mktemp("platformer") / "slab")
    objects = [SLAB, {"prefab": "coin", "position": [8, 1, 8]}, {"prefab": "balloon", "position": [-7, 0, 7]}]
    (folder / "level.json").write_text(json.dumps({"map": "", "objects": objects}))
    return folder


@pytest.fixture
def play(slab):
    play = Play(slab)
    play.click("Play")
    yield play
    play.game.close()


def test_the_scripts_pass_mypy(slab):
    # From the root, it shares the cache of the engine's own check.
    command = [sys.executable, "-m", "mypy", "--strict", slab / "scripts"]
    checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout


def test_a_map_is_refused(tmp_path):
    done = glowtown_cli("new", tmp_path / "game", "--template", "platformer", "--map", VILLAGE)
    assert (done.returncode, "has no city, so it takes no map" in done.stderr) == (1, True)
    assert not (tmp_path / "game").exists()


def test_a_jump_is_as_high_as_its_press_and_has_one_flip(play):
    play.step(1, "jump")
    assert play.highest() < 1
    play.until(lambda: play.hero.grounded)
    play.step(1, "jump")
    assert 2 < play.highest("jump") < 2.4
    for _ in range(2):
        play.step(1)
        play.step(1, "jump")
        assert 3.2 < play.highest("jump") < 3.8


@pytest.mark.parametrize(("late_ticks", "least", "most"), [(3, 1.6, 2.3), (6, 0, 1)])
def test_a_press_just_past_an_edge_is_a_whole_jump_and_a_later_one_is_a_flip(play, late_ticks, least, most):
    play.until(lambda: not play.hero.grounded, move=AHEAD)
    play.step(late_ticks - 1, move=AHEAD)
    play.step(1, "jump")
    assert least < play.highest("jump") < most


def test_a_press_just_before_landing_is_kept_for_the_ground(play):
    play.hero.position = 0, 4, 0
    play.until(lambda: play.hero.position.y < 1.3)
    play.step(1, "jump")
    assert play.hero.velocity.y < 0
    play.until(lambda: play.hero.velocity.y > 0, "jump")
    assert play.highest("jump") > 2


def test_the_mark_lies_on_the_ground_below_a_jump(play):
    play.game.spawn("flowers")
    play.step(8, "jump")
    assert play.game.find("mark").position == pytest.approx((0, 0.04, 0), abs=0.01)


def test_a_ferry_carries_the_hero_even_through_a_jump(play):
    ferry = play.game.spawn("ferry", position=(0, 1, 0), data={"travel": [0, 3, -30], "seconds": 20})
    play.hero.position = 0, 1.1, 0
    play.step(120)
    play.step(40, "jump")
    assert ferry.position.z < -12
    assert play.hero.grounded and play.hero.position.distance(ferry.position) < 1


def test_a_jump_does_not_spoil_a_spring(play):
    play.game.spawn("mushroom", position=(0, 0, -3))
    play.until(lambda: not play.hero.grounded, move=AHEAD)
    play.step(1, "jump")
    assert play.highest() > 6


def test_a_biscuit_gives_way_and_comes_back(play):
    biscuit = play.game.spawn("biscuit", position=(0, 2, 0))
    play.hero.position = 0, 2.2, 0
    play.step(25)
    assert play.hero.position.y > 1.9
    play.until(lambda: play.hero.position.y < 0.1)
    play.until(lambda: biscuit.visible and biscuit.body_kind)


def test_a_bee_stings_from_the_side_and_is_stomped_from_above(play):
    bee = play.game.spawn("bee", position=(0, 0, -3), data={"travel": [0, 0, 0]})
    play.until(lambda: play.run["hearts"] == 4, move=AHEAD)
    play.step(20)
    play.hero.position = 0, 5, -3
    play.until(lambda: not bee.children)
    assert (play.run["hearts"], play.hero.velocity.y > 5) == (4, True)


def test_a_fall_costs_a_heart_and_a_flag_gives_it_back(play):
    play.until(lambda: play.run["hearts"] == 4, move=(1, 0))
    play.game.spawn("flag", position=(-2.8, 0, -5))
    play.until(lambda: play.run["hearts"] == 5, move=AHEAD)
    play.until(lambda: play.run["hearts"] == 4, move=AHEAD)
    assert play.hero.position.distance((0, 0, -5)) < 0.2


def test_a_win_keeps_the_best_result_and_can_be_played_again(play):
    for place in ((8, 0.1, 8), (-7, 0.1, 7)):
        play.hero.position = place
        play.step(3)
    assert play.run["phase"] == "won"
    play.until(lambda: "Play again" in play.runtime.ui.buttons)
    assert play.game.stored("best") == {"seconds": play.run["seconds"], "coins": 1}
    play.click("Play again")
    assert (play.run["phase"], play.run["found"]["coin"], len(play.game.tagged("coin"))) == ("playing", 0, 1)


def test_a_run_that_was_left_in_mid_jump_goes_on_as_it_would_have(slab, play):
    play.game.spawn("lift", name="lift", position=(5, 1, 0))
    play.hero.position = 8, 0.1, 8
    play.step(20)
    play.step(4, "jump", move=AHEAD)
    play.step(1, "away")
    play.step(2)
    assert play.game.paused
    later = Play(slab)
    later.click("Continue")
    play.click("Resume")
    for each in (play, later):
        each.step(30)
    assert later.run == play.run and play.run["found"]["coin"] == 1
    for name in ("hero 1", "lift"):
        assert later.game.find(name).position == pytest.approx(play.game.find(name).position, abs=0.01)


def test_friends_each_have_a_hero_and_a_camera_and_win_together(slab):
    table = Table(slab)
    ada, bo = table.join("Ada"), table.join("Bo")
    table.step(4)
    internals(bo).ui.click = "Play"
    table.step(8)
    table.step(30, {bo: {"move": (-1, 0)}})
    table.step(40)
    for client, name in ((ada, "hero 1"), (bo, "hero 2")):
        assert client.camera.position.x == pytest.approx(table.game.find(name).position.x, abs=0.2)
    assert bo.camera.position.x < ada.camera.position.x - 5
    table.until(lambda: table.step(1, {bo: {"move": (0, 1)}}) or table.game.shared("run")["phase"] == "won")
    table.step(30)
    assert table.game.find("hero 1").position.distance(Vec3(-7, 0, 7)) < 3


def play_out(runtime):
    start_game(runtime)
    while not runtime.notes.outcome and runtime.steps < 4000:
        runtime.tick_unseen([IDLE])
    return runtime.notes.outcome, runtime.notes.reason


def test_the_careful_bot_finishes_the_course():
    BotController(runtime := load(Request(str(TEMPLATE))), "careful")
    assert (play_out(runtime), runtime.source.warnings) == (("won", ""), [])


def test_the_careless_bot_loses_and_its_run_replays(slab):
    BotController(played := load(request := Request(str(slab))), "careless")
    recording = bytearray()
    with contextlib.closing(Recorder(played, describe(played, request), recording.extend)):
        assert play_out(played) == ("lost", "fell")
    runtime = load(Request(str(slab)))
    playback = Playback(runtime, Recording(bytes(recording), "run"))
    start_game(runtime)
    while not playback.is_over:
        playback.tick_unseen()
    assert (playback.difference, runtime.notes.outcome) == (None, "lost")
