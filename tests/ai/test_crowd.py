"""How agents move among one another, and what they notice."""

import numpy as np
from ai.scenes import gaps, indoors, play, record_attacks, run_until, seal, simulation

import glowtown


def test_a_queue_at_a_door_keeps_its_spacing_stays_calm_and_flows(tmp_path):
    game = play(tmp_path)
    horde = game.spawn_horde(300, at=(24, 0, 38))
    horde.chase(game.player)
    game.step(300)
    agents, inside = simulation(game).horde.agents, indoors(game, horde)
    start, walked, turned = horde.positions, agents.walked.copy(), 0
    for _ in range(60):
        heading = agents.heading.copy()
        game.step()
        turned += np.linalg.norm(agents.heading - heading, axis=0)
    wasted = agents.walked - walked - np.linalg.norm(horde.positions - start, axis=1)
    assert np.percentile(wasted, 90) < 0.25 and np.degrees(np.percentile(turned, 90)) < 100
    assert np.percentile(gaps(horde), 10) > 0.48
    game.step(90)
    assert indoors(game, horde) - inside >= 10


def test_agents_spawned_on_one_spot_come_apart():
    game = glowtown.Game()
    horde = game.spawn_horde(60, at=(0, 0, 0), spread=0)
    game.step(150)
    assert gaps(horde).min() > 0.35


def test_in_the_open_they_head_straight_for_the_target_at_any_angle(tmp_path):
    game = play(tmp_path, "\n".join(["." * 40] * 40), (60, 0, 60))
    angles = np.arange(40) * np.pi / 20
    ring = np.stack([np.cos(angles), angles * 0, np.sin(angles)], axis=1)
    horde = game.spawn_horde(40, at=ring * 50 + (60, 0, 60), kind="runner")
    horde.chase(game.player)
    game.step(180)
    now = horde.positions - (60, 0, 60)
    assert np.linalg.norm(now, axis=1).max() < 30
    assert np.abs(np.cross(now, ring)[:, 1]).max() < 2.5  # eight-way marching would be 8 m out


def test_they_close_round_the_player_and_never_stand_in_them(tmp_path):
    game = play(tmp_path, player=(6, 0, 40))
    horde = game.spawn_horde(80, at=(20, 0, 40), kind="runner")
    horde.chase(game.player)
    for _ in range(240):
        game.step()
        assert horde.nearest(game.player.position, 0.65) is None
    assert (horde.positions[:, 0] < 5.5).sum() >= 5


def test_wanderers_amble_until_they_see_the_player(tmp_path):
    game = play(tmp_path)
    seal(game)
    attacks, horde = record_attacks(game), game.spawn_horde(20, at=(24, 0, 5))
    start = horde.positions
    game.step(150)
    assert 0.5 < np.linalg.norm(horde.positions - start, axis=1).mean() < 4
    assert not simulation(game).horde.agents.state.any()
    game.player.position = 10, 0, 5
    run_until(game, lambda: attacks, 15)


def test_a_noise_draws_those_who_hear_it_round_a_building(tmp_path):
    game = play(tmp_path)
    game.player.enabled = False
    near, far = (game.spawn_horde(5, at=at, kind="runner") for at in ((24, 0, 31), (44, 0, 44)))
    game.noise((24, 0, 6), 30)
    run_until(game, lambda: near.count_near((24, 0, 6), 4) == 5, 18)
    assert far.count_near((24, 0, 6), 15) == 0


def test_with_no_prey_they_ignore_the_player_until_a_blast_is_heard():
    game = glowtown.Game()
    game.player.enabled = True
    attacks, horde = record_attacks(game), game.spawn_horde(5, at=(4, 0, 0), kind="runner")
    horde.wander([])
    game.step(90)
    assert not attacks
    game.blast((30, 0, 0), 4, 10)
    run_until(game, lambda: horde.count_near((30, 0, 0), 4) == 5, 15)
