"""Hordes that meet."""

import numpy as np
import pytest
from ai.meetings import KINDS, PLACES, Meeting
from ai.scenes import play, simulation

SIZES = (30, 30), (2, 60), (70, 70), (1, 1), (50, 4), (25, 40)


@pytest.mark.parametrize("seed", range(len(PLACES)), ids=PLACES)
def test_two_hordes_pass_wherever_one_can_cross_and_keep_out_of_walls_and_water(tmp_path, seed):
    kinds = KINDS[seed % 3], KINDS[(seed + seed // 3) % 3]
    meeting = Meeting(tmp_path, PLACES[seed], SIZES[seed], kinds, seed, cell=2 + seed % 2)
    hordes = simulation(meeting.game).horde
    grid = hordes.link().ai._terrain.grid
    while meeting.yet_to_cross():
        assert meeting.game.ticks < 100 * 30
        before = hordes.agents.position.copy()
        meeting.game.step()
        assert meeting.game.ticks % 5 or grid.is_clear(before, hordes.agents.position, hordes.agents.layer).all()


def test_they_form_lanes_on_the_right_and_a_save_made_then_has_the_same_future(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOWTOWN_DATA_DIR", str(tmp_path / "data"))
    meeting = Meeting(tmp_path, "long bridge", (40, 40), ("walker", "walker"))
    game = meeting.game
    game.step(420)
    south, north = (each[np.abs(each[:, 2] - meeting.line) < 6, 0] for each in (h.positions for h in meeting.hordes))
    assert south.mean() + 0.6 < north.mean()
    game.save()
    game.step(30)
    future = simulation(game).horde.agents.position.copy()
    game.load()
    game.step(30)
    assert np.array_equal(simulation(game).horde.agents.position, future)


def test_a_horde_gets_through_one_that_has_gathered_in_its_way(tmp_path):
    meeting = Meeting(tmp_path, "bridge", (0, 0), ("walker", "walker"))
    gathered, passing = meeting.hordes
    gathered.spawn(60, at=(meeting.x, 0, meeting.line + 8))
    gathered.chase((meeting.x, 0, meeting.line))
    meeting.game.step(240)
    passing.spawn(10, at=(meeting.x, 0, meeting.line + 14), kind="runner")
    meeting.game.step(750)
    assert (passing.positions[:, 2] < meeting.line - 6).all()


def test_hordes_with_the_same_target_queue_as_one(tmp_path):
    def crowd(hordes):
        game = play(tmp_path)
        for _ in range(hordes):
            game.spawn_horde(0).chase(game.player)
        for side in range(2):
            game.hordes[side % hordes].spawn(30, at=(18 + 12 * side, 0, 31), kind="runner")
        game.step(150)
        return simulation(game).horde.agents.position

    assert np.array_equal(crowd(1), crowd(2))
