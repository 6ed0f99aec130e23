"""Leaving a night, and resuming it."""

import pytest
from last_light.nights import EAST, Night, at, street

from glowtown.hosts.game import internals


@pytest.fixture
def night(tmp_path):
    return Night(street(tmp_path)).send("play")


def whole(night):
    game = night.game
    damage = [(wall.health, wall.barricade_health) for wall in game.city.walls_near(at(9, 3), 30)]
    things = {tag: [each.position for each in game.tagged(tag)] for tag in ("supply", "ticking", "squad", "gap")}
    hordes = [horde.positions.tolist() for horde in game.hordes]
    return night.state, night.me, game.player.position, damage, things, hordes


def test_a_siege_that_is_paused_is_whole_in_another_run(night, tmp_path):
    night.game.hordes[0].clear()
    night.game.city.blast(at(9, 5), 6, 500)
    for column, row, phase in ((2, 8, "search"), (9, 4, "escort"), (28, 6, "siege")):
        night.game.player.position = at(column, row)
        night.play(6).until(lambda phase=phase: night.state["phase"] == phase, 20)
    night.play(40).play(1, "throw", aim=EAST).play(3).send("pause", True)
    later = Night(tmp_path)
    assert later.state["kept"] == {"level": "level", "seconds": night.state["seconds"]}
    internals(later.game).tell_all("on_message", "resume", None, later.game.player)
    assert whole(later) == whole(night)
    assert later.play(20).game.tagged("ticking")[0].position.distance(later.game.player.position) < 12
    assert not later.play(100).game.tagged("ticking")
    assert later.game.hordes[1].count > night.game.hordes[1].count
    later.until(lambda: later.game.hordes[1].clear() or later.state["phase"] == "won", 60)


def test_a_night_that_is_left_is_kept_until_it_is_lost(night, tmp_path):
    assert "kept" not in night.state
    night.game.player.position = at(20, 8)
    assert night.send("leave").state["phase"] == "title"
    assert night.send("show", "terraces").send("resume").game.player.position[0] == at(20, 8)[0]
    night.game.hordes[0].spawn(40, at=night.game.player.position)
    night.until(lambda: night.state["phase"] == "lost", 15)
    assert "kept" not in night.state and not night.game.saves()


def test_a_kept_night_that_is_damaged_is_dropped(night):
    storage = internals(night.send("leave").game).storage
    storage.backend.write("save-night.json", b'{"version": 2}')
    assert night.send("resume").state["phase"] == "title"
    assert "kept" not in night.state
