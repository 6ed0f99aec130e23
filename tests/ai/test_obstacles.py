"""Hordes and paths among a game's own bodies."""

import numpy as np
import pytest
from ai.scenes import play, record_attacks, run_until, simulation
from support import make_project

import glowtown

FIELD = " ".join(["." * 20] * 18 + ["HHH" + "." * 17] * 3)
START, GOAL = (30, 0, 8), (30, 0, 50)


@pytest.fixture(params=["city", "open plane"])
def game(request, tmp_path):
    files = {"tower.lua": 'function on_damage(amount) self:set("hurt", amount) end'}
    game = glowtown.Game(make_project(tmp_path, files, FIELD if request.param == "city" else None))
    game.player.position = 1, 0, 1
    return game


def put_tower(game, x, z=30, height=3, **body):
    return game.spawn("box", position=(x, height / 2, z), scale=(2, height, 2), body={"kind": "static"} | body)


def is_outside(horde, towers):
    apart = horde.positions[:, None, ::2] - np.array([each.position[::2] for each in towers])
    return np.abs(apart).max(axis=2).min() > 1.2


def test_a_horde_goes_round_a_wall_of_towers_as_it_is_built(game):
    horde = game.spawn_horde(60, at=START, kind="runner")
    horde.chase(GOAL)
    towers = []
    for x in sorted(range(14, 47, 2), key=lambda x: abs(x - 30)):
        towers.append(put_tower(game, x))
        game.step(3)
    crossed_at = {}
    while len(crossed_at) < 60:
        game.step(2)
        assert is_outside(horde, towers) and game.ticks < 900
        crossed_at = {row: x for row, (x, _, z) in enumerate(horde.positions) if z > 30} | crossed_at
    assert all(abs(x - 30) > 17 for x in crossed_at.values())


@pytest.mark.parametrize("ticks", range(30, 42, 2))
def test_routes_follow_within_half_a_second(game, ticks):
    def eastward_speed():
        return simulation(game).horde.agents.desired_velocity[0, 0]

    for x in range(24, 45, 2):
        put_tower(game, x, 20)
    horde = game.spawn_horde(1, at=(30, 0, 14), kind="walker")
    horde.chase((30, 0, 26))
    game.step(ticks)
    assert eastward_speed() < -0.3
    for x in range(-20, 24, 2):
        put_tower(game, x, 20)
    game.step(15)
    assert eastward_speed() > 0.3


@pytest.mark.parametrize(
    ("options", "blocks"),
    [
        ({}, True),
        ({"kind": "kinematic"}, True),
        ({"height": 0.4}, False),
        ({"obstacle": False}, False),
        ({"kind": "trigger"}, False),
    ],
)
def test_what_counts_as_an_obstacle(game, options, blocks):
    tower = put_tower(game, 30, **options)
    assert (len(game.find_path(START, GOAL)) > 1) == blocks
    horde = game.spawn_horde(1, at=(30, 0, 26), kind="runner")
    horde.chase((30, 0, 36))
    outside = [game.step() or is_outside(horde, [tower]) for _ in range(100)]
    assert all(outside) == blocks and horde.positions[0, 2] > 33


def test_a_horde_that_is_sealed_off_attacks_the_tower_in_its_way(game):
    ring = [(x, z) for x in range(24, 37, 2) for z in range(44, 57, 2) if x in (24, 36) or z in (44, 56)]
    towers = [put_tower(game, x, z) for x, z in ring]
    for each in towers:
        each.add_script("tower.lua")

    def hurt():
        return [each for each in towers if each.get("hurt")]

    assert game.find_path(START, GOAL) is None
    goal = game.spawn("sphere", position=(30, 0.5, 50))
    attacks = record_attacks(game)
    game.spawn_horde(5, at=(30, 0, 34), kind="runner").chase(goal)
    run_until(game, lambda: len(attacks) > 5, 15)
    assert {each.position.z for each in hurt()} == {44} and goal not in [attack[1] for attack in attacks]
    for each in hurt():
        each.destroy()
    run_until(game, lambda: attacks[-1][1] == goal, 15)


def test_a_kinematic_body_shoves_agents_aside(game):
    plough = put_tower(game, 30, 20, kind="kinematic")
    game.define_kind("post", speed=0)
    horde = game.spawn_horde(20, at=(30, 0, 28), kind="post")
    for _ in range(100):
        plough.move((0, 0, 0.15))
        game.step()
        assert np.abs(horde.positions[:, ::2] - plough.position[::2]).max(axis=1).min() > 0.9


@pytest.mark.parametrize(("speed", "knocks"), [(2, False), (15, True)])
def test_a_fast_body_knocks_agents_down(tmp_path, speed, knocks):
    game = play(tmp_path, FIELD, (1, 0, 1))
    game.define_kind("walker", health=1000)
    horde = game.spawn_horde(1, at=(30, 0, 30))
    horde.chase((30, 0, 8))
    ball = game.spawn("sphere", position=(30, 0.5, 27), body={"mass": 30})
    ball.velocity = 0, 0, speed
    game.step(40)
    [crowd] = simulation(game).snapshot().crowds
    assert (crowd.down_seconds[0] < 2, horde.positions[0, 2] > 30) == (knocks, knocks)
    game.step(150)
    assert horde.positions[0, 2] < 28


def test_a_path_through_walls_goes_round_obstacles_unless_they_seal_the_way(game):
    ring = [put_tower(game, 30 + x, 50 + z) for x in range(-6, 7, 2) for z in range(-6, 7, 2) if 6 in (abs(x), abs(z))]
    assert game.find_path(START, GOAL) is None
    corners = game.find_path(START, GOAL, through_walls=True)
    assert corners[-1] == GOAL and all(abs(x - 30) < 3 for x, _, _ in corners)
    assert game.find_path(START, GOAL, 30, through_walls=True) is None
    for tower in ring:
        if tower.position.z == 56 and abs(tower.position.x - 30) < 3:
            tower.destroy()
    assert max(z for _, _, z in game.find_path(START, GOAL, through_walls=True)) > 56


def test_a_swarm_pours_through_a_gap_at_which_a_horde_queues(game):
    for x in range(-10, 71, 2):
        if x not in (30, 32):
            put_tower(game, x)
    through = []
    for swarms in (False, True):
        horde = game.spawn_horde(200, at=(30, 0, 20), kind="runner")
        horde.swarms = swarms
        horde.chase(GOAL)
        game.save()
        game.load()
        game.step(180)
        through.append((horde.positions[:, 2] > 30).sum())
        horde.clear()
    assert through[0] < 100 and through[1] > 180


def test_harm_that_does_not_stagger_holds_nobody_up(game):
    walked = []
    for stagger in (True, False):
        horde = game.spawn_horde(1, at=START, spread=0, kind="runner")
        horde.chase(GOAL)
        for _ in range(10):
            horde.damage(START, 100, 0.1, stagger=stagger)
            game.step(6)
        walked.append(horde.positions[0, 2] - START[2])
        horde.clear()
    assert walked[0] < 1 and walked[1] > 6
