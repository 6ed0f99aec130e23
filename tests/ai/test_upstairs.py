"""Hordes on stairs, floors and roofs."""

import itertools
import math

import numpy as np
import pytest
from ai.scenes import record_attacks, run_until, simulation
from city.towers import STREET, floors_of, roof_of, tower

from glowtown import Vec3
from glowtown.city.collision import Surroundings
from glowtown.city.rays import trace_ray


def besiege(game, place, count=40, **traits):
    game.player.position = place
    game.define_kind("runner", **traits)
    horde = game.spawn_horde(count, at=(20, 0, 33), kind="runner")
    horde.chase(game.player)
    return horde, record_attacks(game)


@pytest.mark.parametrize("letter", "HSOF")
def test_a_horde_reaches_a_player_on_the_third_floor(tmp_path, letter):
    game = tower(tmp_path, letter, 4)
    horde, attacks = besiege(game, floors_of(game)[3].rooms[0].position, wall_damage=0)
    run_until(game, lambda: attacks, 40)
    assert attacks[0][1] == game.player and horde.positions[:, 1].max() == 9
    run_until(game, lambda: (horde.positions[:, 1] > 6).mean() > 0.9, 40)


def test_a_horde_follows_onto_a_roof_and_down_again(tmp_path):
    game = tower(tmp_path)
    horde, attacks = besiege(game, roof_of(game), 10)
    run_until(game, lambda: attacks and horde.positions[:, 1].min() > 8, 50)
    game.player.position = STREET
    run_until(game, lambda: horde.positions[:, 1].max() == 0, 50)


def test_nobody_strikes_through_a_slab(tmp_path):
    game = tower(tmp_path, extra="interior = false")
    horde, attacks = besiege(game, (21, 3, 19.5), size=3, wall_damage=0)
    game.step(300)
    assert not attacks and horde.positions[:, 1].max() == 0


def test_a_barricaded_stair_holds_a_horde_until_it_is_battered_down(tmp_path):
    game = tower(tmp_path)
    stairs = floors_of(game)[1].stairs
    stairs.barricade(150)
    horde, attacks = besiege(game, floors_of(game)[2].rooms[0].position)
    run_until(game, lambda: stairs.barricade_health < 150, 40)
    while stairs.barricade_health:
        assert not attacks and horde.positions[:, 1].max() <= 3.01 and game.ticks < 3000
        game.step(3)
    run_until(game, lambda: attacks, 20)
    assert stairs.health > 0 and all(floor.standing for floor in floors_of(game))


def test_a_horde_batters_into_a_room_that_is_shut(tmp_path):
    game = tower(tmp_path, "H")
    floor = floors_of(game)[1]
    assert any([wall.barricade(30) for wall in floor.partitions])  # noqa: C419 (each must be tried)
    _, attacks = besiege(game, next(room.position for room in floor.rooms if room.kind == "bedroom"))
    run_until(game, lambda: attacks, 60)
    assert any(wall.barricade_health == 0 for wall in floor.partitions if wall.opening == "door")


@pytest.mark.parametrize("letter", "HO")
def test_a_horde_that_cannot_get_up_brings_the_floor_down(tmp_path, letter):
    game = tower(tmp_path, letter, 2, 4, 4)
    ground, first = floors_of(game)
    ground.stairs.damage(999)
    _, attacks = besiege(game, first.rooms[0].position, wall_damage=20)
    run_until(game, lambda: not ground.standing, 60)
    assert not attacks
    run_until(game, lambda: game.player.position.y == 0, 5)


def test_agents_fall_with_their_floor(tmp_path):
    game = tower(tmp_path)
    game.define_kind("walker", health=1e6)
    horde = game.spawn_horde(12, at=floors_of(game)[2].rooms[0].position)
    assert (horde.positions[:, 1] == 6).all()
    for wall in floors_of(game)[1].walls:
        wall.damage(999)
    heights = [game.step(5) or horde.positions[:, 1].mean() for _ in range(24)]
    assert heights[0] > 5.5 and len(set(heights)) > 3 and horde.positions[:, 1].max() <= 3


def test_blasts_and_rays_find_agents_at_their_height(tmp_path):
    game = tower(tmp_path)
    place = floors_of(game)[2].rooms[0].position
    horde = game.spawn_horde(1, at=place)
    assert game.raycast(place + Vec3(0, 2.5, 0), (0, -1, 0)).agent.position == place
    game.blast(place - (0, 5, 0), 3, 999)
    assert horde.count == 1
    game.blast(place + Vec3(0, 1, 0), 3, 999)
    assert horde.count == 0


def test_a_siege_upstairs_goes_on_from_a_save_exactly(tmp_path):
    game = tower(tmp_path)
    floors_of(game)[1].stairs.barricade(16)
    game.spawn("box", position=(20, 1, 30), scale=(5, 2, 1), body={"kind": "static"})
    horde, _ = besiege(game, floors_of(game)[2].rooms[0].position, 80)
    run_until(game, lambda: 0 < floors_of(game)[1].stairs.barricade_health < 16, 40)
    game.save()
    game.step(200)
    first = simulation(game).state_hash()
    assert horde.positions[:, 1].max() > 4
    game.load()
    game.step(200)
    assert simulation(game).state_hash() == first


@pytest.mark.parametrize(("letter", "seed"), [("H", 0), ("S", 1), ("O", 1), ("F", 3)])
def test_no_crowding_or_knock_takes_an_agent_through_a_slab_a_partition_or_an_obstacle(tmp_path, letter, seed):
    game, random = tower(tmp_path, letter, 3, 5, 4, seed=seed), np.random.default_rng(seed)
    play = simulation(game)
    game.define_kind("bolt", speed=12, wall_damage=0, damage=0, weight=0.01, health=1e6)
    rooms = [room.position for floor in floors_of(game) for room in floor.rooms]
    crates = [rooms[0] + (0, 1, 0), rooms[-1] + (0, 1, 0), (20, 1, 28)]
    for place in crates:
        game.spawn("box", position=place, scale=(0.5, 2, 0.5), body={"kind": "static"})
    horde = game.spawn_horde(400, at=[*rooms[1:-1], (20, 0, 33)], kind="bolt")
    horde.chase(game.player)
    agents, climbs = play.horde.agents, 0

    def crosses(a, b):
        """Grazing the very end of a partition doesn't count."""
        if not (length := math.dist(a, b)):
            return False
        way = (b - a) / length
        rays = [(at + way[::-1] * aside, way * sign) for at, sign in ((a, 1), (b, -1)) for aside in (-0.1, 0.1)]
        return all(trace_ray(play.city, at.tolist(), way.tolist(), length, things=True) for at, way in rays)

    for tick in range(240):
        if tick % 60 == 0:
            game.player.position = rooms[random.integers(1, len(rooms) - 1)]
        if tick % 5 == 0:
            play.horde.hurt(random.permutation(400)[:100], 0, random.normal(0, 1e4, (2, 100)))
        before, layers = horde.positions, agents.layer.copy()
        game.step()
        after = horde.positions
        climbs += (agents.layer != layers).sum()
        assert np.abs(after - before)[:, 1].max() < 0.7
        assert np.abs(after[:, None] - np.array(crates) + (0, 1, 0)).max(axis=2).min() > 0.25
        moved = np.linalg.norm(after - before, axis=1)
        # The fastest are the likeliest to tunnel. The rays and the player's collision know nothing of the AI's grids.
        for row in np.argsort(-moved)[:6].tolist():
            height = max(before[row, 1], after[row, 1]) + 0.5
            start, end = (np.array([x, height, z]) for x, _, z in (before[row], after[row]))
            # It moves along x, and then along z.
            legs = itertools.pairwise([start, np.array([end[0], height, start[2]]), end])
            assert not any(itertools.starmap(crosses, legs)), (start, end)
            feet = after[row].tolist()
            assert Surroundings(play.city, feet, 0.1).ground(*feet) == pytest.approx(feet[1], abs=0.45), feet
    assert climbs > 50
