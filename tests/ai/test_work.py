"""How much a tick does for a small horde, as seen in what it changes."""

import tracemalloc
from collections import Counter

import numpy as np
from ai.scenes import play, simulation

from glowtown.ai import steering
from glowtown.ai.waypoints import Waypoints


def field_costs(game):
    """Those of the one flow field, as the back end would save them."""
    [costs] = [
        array.copy() for name, array in simulation(game).horde.link().ai.save().items() if name.endswith("/cost")
    ]
    return costs


def test_hordes_after_a_darting_player_steer_together_and_share_a_flow_field_that_rests(tmp_path):
    game = play(tmp_path, "\n".join(["." * 80] * 80), (120, 0, 120))
    game.spawn_horde(100, at=(120, 0, 150)).chase(game.player)
    game.spawn_horde(100, at=(120, 0, 110)).wander(game.player)
    agents, steered, costs = simulation(game).horde.agents, [], []
    for tick in range(120):
        game.player.position = 120 + tick % 5 * 3, 0, 120
        before = agents.desired_velocity.copy()
        game.step()
        steered.append((agents.desired_velocity != before).reshape(2, 2, 100).any(axis=(0, 2)))
        costs.append(field_costs(game))
    assert np.array_equal(steered, [[tick % 4 == 0] * 2 for tick in range(120)])
    rewritten = np.count_nonzero(np.diff(costs, axis=0), axis=1)
    assert len({each.min() for each in costs}) == 120 / 12  # each search starts from a lower cost
    assert rewritten.any() and rewritten.sum() < 10 * 80 * 80
    assert np.count_nonzero(rewritten) <= 120 / 2


def test_asking_again_for_the_way_to_a_goal_needs_no_room_for_a_search(tmp_path):
    game = play(tmp_path, "\n".join(["." * 200] * 200), (300, 0, 300))

    def peak_bytes(start):
        tracemalloc.start()
        try:
            assert game.find_path(start, game.player)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert game.find_path((3, 0, 3), (9, 0, 9))  # which makes the grid
    assert peak_bytes((300, 0, 270)) > 8 * 200 * 200
    assert peak_bytes((300, 0, 320)) < 200 * 200


def test_hordes_after_many_towers_steer_in_one_pass_and_the_way_into_a_tower_is_found_once(tmp_path, monkeypatch):
    game = play(tmp_path, "\n".join(["." * 40] * 40), (5, 0, 5))
    for x in range(20, 100, 16):
        tower = game.spawn("box", position=(x, 1, 30), scale=2, body={"kind": "static"})
        game.spawn_horde(10, at=(x, 0, 90)).chase(tower)
    calls = Counter()

    def count(owner, name):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *arguments: calls.update([name]) or original(*arguments))

    count(steering, "follow")
    count(Waypoints, "_find_entries")
    game.step(60)
    assert calls == {"follow": 60 / 4, "_find_entries": 5}
