import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import ONE_HOUSE, SHELLS, VILLAGE, simulate

from glowtown.city.collision import slide
from glowtown.city.damage import board_up
from glowtown.world.actions import Actions


def play(simulation, ticks, **actions):
    for _ in range(ticks):
        simulation.tick([Actions(**actions)])
    return simulation.world.players.position[0].tolist()


def test_a_wall_stops_the_player_until_they_blast_it():
    game = simulate(ONE_HOUSE, legend=SHELLS)
    assert play(game, 90, move=(1, 0)) == pytest.approx([11.6, 0, 13.5])
    play(game, 11, fire=True)
    assert game.city.walls.health[2] == 0
    assert play(game, 150, move=(1, 0)) == pytest.approx([26.3, 0, 13.5])


def test_the_player_slides_along_a_wall():
    game = simulate(ONE_HOUSE)
    play(game, 90, move=(1, 0))
    x, _, z = play(game, 15, move=(1, 1))
    assert x == pytest.approx(11.6)
    assert z > 15


def test_the_door_lets_the_player_in_but_the_wall_beside_it_does_not():
    city = simulate(ONE_HOUSE, legend=SHELLS).city
    assert slide(city, (19.5, 0, 24), 0, -10, 0.4) == pytest.approx((19.5, 0, 14))
    assert slide(city, (18.3, 0, 24), 0, -10, 0.4) == pytest.approx((18.3, 0, 21.4))


def test_water_and_the_maps_edge_stop_the_player_but_a_bridge_does_not():
    game = simulate("@.#. ~~#~ ..#.")
    assert play(game, 60, move=(-1, 1)) == pytest.approx([0.4, 0, 2.6])
    assert slide(game.city, (7.5, 0, 1), 0, 7, 0.4) == pytest.approx((7.5, 0, 8))


def test_moving_diagonally_is_no_faster_and_running_is():
    def metres(**actions):
        return np.hypot(*np.subtract(play(simulate("@" + "." * 9 + (" " + "." * 10) * 9), 30, **actions), 1.5)[::2])

    assert metres(move=(1, 1)) == pytest.approx(metres(move=(1, 0))) == pytest.approx(5.5)
    assert metres(move=(1, 0), run=True) == pytest.approx(11)


@given(st.integers(0, 10**6))
@example(1_000_000)  # it steps from the stairs toward a shelf that has no headroom
def test_nobody_crosses_a_standing_wall_or_water_at_any_speed(seed):
    city, random = simulate("...... .HHHS. .HHHS. .HHH~. .~~~~. ......").city, np.random.default_rng(seed)
    for wall in range(len(city.walls)):
        board_up(city, wall, 100)
    for start, inside in (((1.5, 0, 1.5), False), ((7.5, 0, 7.5), True)):
        x, y, z = start
        for dx, dz in random.normal(size=(12, 2)) * random.choice([0.3, 3, 20], (12, 1)):
            x, y, z = slide(city, (x, y, z), dx, dz, 0.4)
            assert min(x, z) > 0
            assert (city.building_at[int(z // 3), int(x // 3)] >= 0) == inside
            assert city.surface[int(z // 3), int(x // 3)] != 2


def test_the_same_actions_give_the_same_state_and_other_actions_do_not():
    def final_hash(seed):
        game, random = simulate(VILLAGE), np.random.default_rng(seed)
        for _ in range(30):
            play(game, 10, move=tuple(random.normal(size=2)), fire=True)
        assert game.city.revision > 0
        return game.state_hash()

    assert final_hash(1) == final_hash(1) != final_hash(2)


def test_actions_that_are_not_numbers_do_nothing():
    game = simulate(ONE_HOUSE)
    assert play(game, 2, move=(np.nan, np.inf), aim=(0, 0, 0), fire=True) == [4.5, 0, 13.5]
    assert np.isfinite(game.world.players.aim).all()


def test_a_snapshot_lies_between_two_ticks_and_is_a_copy():
    game = simulate(ONE_HOUSE)
    x, _, _ = play(game, 1, move=(1, 0))
    snapshot = game.snapshot(0.25)
    play(game, 5, move=(1, 0))
    assert snapshot.players.position[0, 0] == pytest.approx(4.5 + (x - 4.5) / 4)
