"""Paths, sight and steering for one character."""

import math

import numpy as np
import pytest
from ai.scenes import door_of, play, seal, simulation, wall_at
from support import VILLAGE

import glowtown
from glowtown.city.collision import is_clear, slide


def walks(game, start, path):
    """Whether a body as wide as the player's gets to every corner by going straight at it."""
    x, y, z = start
    for to_x, _, to_z in path:
        for left in range(math.ceil(math.hypot(to_x - x, to_z - z) / 3), 0, -1):
            x, y, z = slide(simulation(game).city, (x, y, z), (to_x - x) / left, (to_z - z) / left, 0.4)
        if math.hypot(to_x - x, to_z - z) > 0.05:
            return False
    return True


def test_a_path_takes_the_door_then_a_hole_and_is_nothing_when_all_is_shut(tmp_path):
    game, start = play(tmp_path, player=(kitchen := (22.5, 0, 16.5))), (24, 0, 4)
    path = game.find_path(start, game.player)
    assert path[-1] == kitchen and len(path) < 12 and walks(game, start, path)
    assert game.find_path(start, kitchen, reach=20) is None
    seal(game)
    assert game.find_path(start, kitchen) is None
    game.blast(wall_at(game, 22, 12).position, 1.4, 1000)
    assert walks(game, start, short := game.find_path(start, kitchen)) and max(z for *_, z in short) == 16.5
    assert game.find_path(start, (-5, 0, 4)) is None
    assert glowtown.Game().find_path((0, 0, 0), (3, 0, 4)) == [(3, 0, 4)]


def test_paths_across_a_village_can_be_walked():
    game, random = glowtown.Game(VILLAGE), np.random.default_rng(0)
    ends = ((random.integers(0, 64, (80, 2, 3)) * 3 + 1.5) * (1, 0, 1)).tolist()
    ends = [pair for pair in ends if all(is_clear(simulation(game).city, end, 0.4) for end in pair)]
    paths = [(start, path) for start, goal in ends if (path := game.find_path(start, goal))]
    assert len(paths) > 30 and all(walks(game, start, path) for start, path in paths)


def test_sight_passes_doorways_but_not_walls(tmp_path):
    game = play(tmp_path)
    x = door_of(game).position[0]
    game.player.position = x, 0, 26
    assert game.line_of_sight(game.player, (x, 1, 40)) and game.line_of_sight(game.player, (x, 0, 24.5))
    assert not game.line_of_sight(game.player, (x, 1, 4))


def test_steering():
    game = glowtown.Game()
    a, b = game.spawn(), game.spawn(position=(3, 7, 4))
    assert game.seek(a, b, 10) == pytest.approx((6, 0, 8))
    assert game.seek(a, b, 10, slow_within=10) == pytest.approx((3, 0, 4))
    assert game.flee(a, b, 5) == pytest.approx((-3, 0, -4)) and game.flee(a, b, 5, safe_at=4) == (0, 0, 0)
    assert game.seek(a, a, 5) == (0, 0, 0) and game.wander(a, 2) != game.wander(b, 2)
    drift = np.array([game.step() or game.wander(a, 2) for _ in range(900)])
    assert np.linalg.norm(drift, axis=1).max() == pytest.approx(2) and np.abs(np.diff(drift, axis=0)).max() < 0.2
    assert (drift[:, ::2].min(axis=0) < -1).all() and (drift[:, ::2].max(axis=0) > 1).all()


def test_a_path_is_the_same_whatever_was_asked_before():
    random = np.random.default_rng(1)
    goal, *starts = ((random.integers(0, 64, (9, 3)) * 3 + 1.5) * (1, 0, 1)).tolist()
    forward, backward = glowtown.Game(VILLAGE), glowtown.Game(VILLAGE)
    paths = [forward.find_path(start, goal) for start in starts]
    assert sum(map(bool, paths)) > 3
    assert paths == [backward.find_path(start, goal) for start in reversed(starts)][::-1]
