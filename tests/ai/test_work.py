"""How much a tick does for a small horde, by counts."""

from collections import Counter

import pytest
from ai.scenes import play

from glowtown.ai.route import Route
from glowtown.ai.thinking import Thought
from glowtown.ai.wave import Wave


@pytest.fixture
def calls(monkeypatch):
    counts = Counter()

    def count(cls, name):
        method = getattr(cls, name)
        monkeypatch.setattr(cls, name, lambda *given: counts.update([cls]) or method(*given))

    count(Thought, "decide")
    count(Route, "__init__")
    count(Wave, "spread")
    return counts


def test_hordes_after_a_darting_player_think_together_and_share_a_route_that_rests(tmp_path, calls):
    game = play(tmp_path, "\n".join(["." * 80] * 80), (120, 0, 120))
    game.spawn_horde(100, at=(120, 0, 150)).chase(game.player)
    game.spawn_horde(100, at=(120, 0, 110)).wander(game.player)
    for tick in range(120):
        game.player.position = 120 + tick % 5 * 3, 0, 120
        game.step()
    assert (calls[Thought], calls[Route]) == (30, 1)
    assert 120 < calls[Wave] < 4 * 120


def test_asking_again_for_the_way_to_a_goal_searches_nothing(tmp_path, calls):
    game = play(tmp_path)
    assert game.find_path((24, 0, 4), game.player) and calls.pop(Wave)
    assert game.find_path((24, 0, 40), game.player) and not calls[Wave]
