"""Last Light's menus, hints and markers."""

import pytest
from last_light.nights import EAST, TEMPLATE, Night, at, street

from glowtown.hosts.game import internals
from glowtown.world.actions import Actions


@pytest.fixture
def night(tmp_path):
    return Night(street(tmp_path)).click("Play")


def frame(night, answers=()):
    """The labels on the screen. `answers` has what the player does to some widgets, by label."""
    runtime = internals(night.game)
    labels = []
    send = runtime.ui._send
    runtime.ui._send = lambda widget: labels.append(widget.label) or dict(answers).get(widget.label, send(widget))
    night.play(1)
    del runtime.ui._send
    return labels


def test_a_night_is_thrown_away_only_after_asking_and_can_be_resumed(night):
    night.game.player.position = at(20, 8)
    assert night.play(1, "away").play(3).play(1, "away").play(3).game.paused
    night.click("Start again").click("No, keep it").click("Save and leave")
    assert night.click("Play").click("No, keep it").state["phase"] == "title"
    assert night.click("Resume").game.player.position[0] == at(20, 8)[0]
    night.play(1, "pause").click("Start again").click("Yes, start afresh")
    assert (night.state["phase"], night.game.player.position[0]) == ("search", at(2, 3)[0])


def test_a_setting_is_kept_as_soon_as_it_is_changed(night):
    frame(night.play(1, "pause").click("Settings"), {"Music": 25})
    assert night.game.stored("settings") == {"music": 25}


def test_a_hint_ends_with_its_night(night):
    assert any("walk" in label for label in frame(night))
    assert not any("walk" in label for label in frame(night.send("start", "level")))


def test_the_marker_says_how_far_the_survivor_is(night):
    assert "Survivor 21 m" in frame(night)


def test_the_markers_lead_to_a_survivor_upstairs():
    night = Night(TEMPLATE).click("Play")
    upstairs = next(each["position"] for each in night.state["survivors"] if each["storey"] == 1)
    night.game.player.position = upstairs["x"], 0, upstairs["z"]
    assert {"Survivor 3 m, upstairs", "Stairs up"} <= set(frame(night.play(20)))


def test_a_charge_lands_in_its_ring(night):
    night.game.player.position = at(2, 3)  # a house is in the way
    for _ in range(3):
        internals(night.game).tick_unseen([Actions(aim=EAST, device="touch", pointer=((0, 9, 0), (0, -1, 0)))])
    [ring] = [each.position for each in night.game.tagged("aim")]
    [charge] = night.play(1, "throw", aim=EAST).play(25).game.tagged("ticking")
    assert charge.position == pytest.approx(ring, abs=0.25)
    assert not night.game.tagged("aim")
