"""How hordes choose between doors, holes and walls."""

import numpy as np
import pytest
from ai.scenes import broken, door_of, ground_walls, indoors, play, record_attacks, run_until, seal, simulation, wall_at


def mean_velocity(game):
    return simulation(game).horde.agents.desired_velocity.mean(axis=1)


def test_a_horde_takes_a_near_door_and_breaks_nothing(tmp_path):
    game = play(tmp_path)
    horde = game.spawn_horde(40, at=(16, 0, 36))
    horde.chase(game.player)
    run_until(game, lambda: indoors(game, horde) == 40, 40)
    assert all(wall.health == wall.max_health for wall in ground_walls(game))


def test_a_horde_breaches_a_sealed_building_and_reaches_the_player(tmp_path):
    game = play(tmp_path)
    seal(game)
    attacks, horde = record_attacks(game), game.spawn_horde(60, at=(24, 0, 5))
    horde.chase(game.player)
    run_until(game, lambda: indoors(game, horde), 30)
    assert broken(game) and not attacks
    run_until(game, lambda: attacks and indoors(game, horde) > 30, 30)


def test_it_picks_the_weakest_wall(tmp_path):
    game = play(tmp_path)
    seal(game)
    weak = wall_at(game, 33, 19)
    weak.damage(weak.health - 12)
    horde = game.spawn_horde(10, at=(24, 0, 5))
    horde.chase(game.player)
    run_until(game, lambda: indoors(game, horde), 30)
    assert [wall.position for wall in ground_walls(game) if wall.health < wall.max_health] == [weak.position]


def test_a_weak_barricade_goes_before_any_wall(tmp_path):
    game = play(tmp_path)
    seal(game, 20)
    horde = game.spawn_horde(10, at=(17, 0, 34))
    horde.chase(game.player)
    run_until(game, lambda: indoors(game, horde), 30)
    assert door_of(game).barricade_health == 0 and not broken(game)


def test_both_walls_between_terraced_buildings_must_fall(tmp_path):
    game = play(tmp_path, "~~~~~~~~ ~HHHSSS~ ~HHHSSS~ ~HHHSSS~ ~~~~~~~~", (17, 0, 7.5))
    seal(game)
    attacks = record_attacks(game)
    game.spawn_horde(3, at=(7, 0, 7.5), kind="brute").chase(game.player)
    run_until(game, lambda: attacks, 40)
    assert {wall.position[0] < 12 for wall in broken(game)} == {True, False}


@pytest.mark.parametrize("delay", range(5))
def test_a_horde_turns_toward_a_fresh_hole_within_half_a_second(tmp_path, delay):
    game = play(tmp_path)
    horde = game.spawn_horde(12, at=(37, 0, 23))
    horde.chase(game.player)
    game.step(15 + delay)
    assert mean_velocity(game)[1] > 0.5  # south, to the door
    wall_at(game, 33, 19).damage(1000)
    game.step(15)
    x, z = mean_velocity(game)
    assert x < -0.4 and z < -0.4
    if not delay:
        run_until(game, lambda: indoors(game, horde) == 12, 15)
        assert len(broken(game)) == 1


def test_holes_and_barricades_far_from_the_target_turn_a_horde_as_soon(tmp_path):
    """A terrace bars a causeway, further from the player than a whole wave gets in half a second."""
    rows = ["." * 9] * 250 + ["H" * 9] * 3 + ["." * 9] * 5
    game = play(tmp_path, "\n".join(rows), (13, 0, 4))
    seal(game)
    for x, z in ((22, 759), (4, 750), (13, 750), (22, 750)):
        wall_at(game, x, z).damage(1000)
    horde = game.spawn_horde(6, at=(9, 0, 766))
    game.define_kind("walker", speed=0.3)
    horde.chase(game.player)
    game.step(70)
    assert mean_velocity(game)[0] > 0.1
    (hole := wall_at(game, 4, 759)).damage(1000)
    game.step(15)
    assert mean_velocity(game)[0] < -0.05
    hole.barricade(500)
    game.step(15)
    assert mean_velocity(game)[0] > 0.1


def test_a_far_horde_finds_the_bridge(tmp_path):
    rows = ["." * 30] * 45 + ["~" * 28 + "#~"] * 2 + ["." * 30] * 4
    game = play(tmp_path, "\n".join(rows), (4, 0, 4))
    game.define_kind("runner", speed=12)
    horde = game.spawn_horde(15, at=(4, 0, 147), kind="runner")
    horde.chase(game.player)
    run_until(game, lambda: horde.count_near(game.player.position, 8) == 15, 40)


def test_each_agent_goes_for_the_nearest_of_several_moving_targets(tmp_path):
    game = play(tmp_path, player=(4, 0, 4))
    bait, attacks = game.spawn("box", position=(44, 0, 44)), record_attacks(game)
    horde = game.spawn_horde(10, at=[(4, 0, 20), (44, 0, 30)], kind="runner")
    horde.chase([game.player, bait])
    game.step(40)
    bait.position = 44, 0, 10
    run_until(game, lambda: {target for _, target, _, _ in attacks} == {game.player, bait}, 15)
    assert horde.count_near(bait.position, 5) == 5
    bait.destroy()
    run_until(game, lambda: horde.count_near(game.player.position, 5) == 10, 20)


def test_rubble_slows_them(tmp_path):
    walked = []
    for rubble in (0, 1):
        game = play(tmp_path, "\n".join(["." * 20] * 3), (58, 0, 4))
        simulation(game).city.rubble[:] = rubble
        (horde := game.spawn_horde(1, at=(2, 0, 4))).chase(game.player)
        game.step(90)
        walked.append(np.linalg.norm(horde.positions[0] - (2, 0, 4)))
    assert walked[1] / walked[0] == pytest.approx(0.55, abs=0.03)
