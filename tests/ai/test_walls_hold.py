"""On random towns: agents never get through a wall or into water, and always get to the player."""

import numpy as np
import pytest
from support import simulate

from glowtown.city import damage
from glowtown.city.collision import nearest_clear, slide
from glowtown.level.legend import DEFAULT_LEGEND, FIRST_BUILDING, Paint
from glowtown.level.level import Level
from glowtown.sim.horde.hordes import HordeOrders
from glowtown.sim.horde.places import onto_land
from glowtown.sim.simulation import Simulation
from glowtown.world.actions import IDLE
from glowtown.world.crowd import Kind
from glowtown.world.events import Attack

SIDE = 14


def random_town(random, cell):
    paint = np.full((SIDE, SIDE), Paint.ROAD, np.uint8)
    for _ in range(7):
        x, y, wide, deep = *random.integers(1, SIDE - 3, 2), *random.integers(3, 6, 2)
        paint[y : y + deep, x : x + wide] = FIRST_BUILDING + random.integers(2)
    # Ponds are well apart, so they cut nobody off.
    paint[1::4, 1::4][random.random((4, 4)) < 0.5] = Paint.WATER
    return Simulation(Level(paint, DEFAULT_LEGEND, 0, cell))


def add_horde(play, random, count, kind):
    play.horde.define(kind)
    play.horde.orders[1] = HordeOrders(chase=True)
    centres = random.uniform(0, SIDE * play.city.level.cell_metres, (2, 6))
    play.horde.add(1, len(play.horde.kinds) - 1, count, np.insert(centres, 1, 0, axis=0), 2)


def stand_somewhere(play, random):
    """Often hard against a wall, in a corner or in a doorway."""
    cell = play.city.level.cell_metres
    x, z = (onto_land(play.city, random.uniform(0, SIDE * cell, (2, 1)))[:, 0] // cell + 0.5) * cell
    feet = nearest_clear(play.city, (float(x), 0, float(z)), 0.4)
    play.world.players.put(0, slide(play.city, feet, *random.uniform(-6, 6, 2), 0.4))


def may_step(city, collision, start, end, axis):
    """Along one axis, by the city's own grid."""
    cell = city.level.cell_metres
    (x, y), (to_x, to_y) = (np.floor(each / np.float32(cell)).astype(int) for each in (start, end))
    side = np.where(end[axis] > start[axis], (2, 1)[axis], (0, 3)[axis])
    in_doorway = np.abs(start[1 - axis] / cell % 1 - 0.5) < 0.25
    allowed = city.surface[to_y, to_x] != Paint.WATER
    for bits in (collision[y, x] >> side, collision[to_y, to_x] >> (side + 2) % 4):
        allowed &= (bits & 1 == 0) | ((bits & 16 > 0) & in_doorway) | ((x == to_x) & (y == to_y))
    return allowed


@pytest.mark.parametrize(("seed", "cell"), [(0, 3), (1, 3), (2, 2), (3, 2.7), (4, 10)])
def test_no_speed_crowding_or_knock_takes_an_agent_through_a_wall_or_into_water(seed, cell):
    random = np.random.default_rng(seed)
    play = random_town(random, cell)
    city, walls = play.city, play.city.ground_wall[play.city.ground_wall >= 0]
    add_horde(play, random, 1500, Kind("bolt", speed=15, wall_damage=0.5, weight=0.01))
    agents, crossings = play.horde.agents, 0
    for tick in range(200):
        if tick % 25 == 0:
            stand_somewhere(play, random)
        if tick % 5 == 0:
            gone, mended, boarded = random.choice(walls, 3)
            damage.damage_walls(city, np.array([gone]), np.array([1000]))
            damage.repair_wall(city, mended, 1000)
            damage.board_up(city, boarded, 50)
            play.horde.hurt(random.permutation(1500)[:300], 0, random.normal(0, 1e4, (2, 300)))
        before, collision = agents.position.copy(), city.collision.copy()
        play.horde.step()
        play.world.tick += 1
        after = agents.position
        assert after.min() >= 0 and after.max() < SIDE * cell and np.abs(after - before).max() < 1
        corner = np.array([after[0], before[1]])
        assert (may_step(city, collision, before, corner, 0) & may_step(city, collision, corner, after, 1)).all()
        crossings += (before // cell != after // cell).sum()
    assert crossings > 500


@pytest.mark.parametrize("seed", range(6))
def test_a_lone_agent_gets_to_the_player_wherever_they_stand(seed):
    random = np.random.default_rng(seed)
    play = random_town(random, (3, 3, 2)[seed % 3])
    add_horde(play, random, 1, Kind("ram", speed=(4, 9)[seed % 2], wall_damage=90, attack_seconds=0.2))
    for wall in play.city.ground_wall[play.city.ground_wall >= 0][:: 1 + seed % 3]:
        damage.board_up(play.city, wall, 100)
    for _ in range(4):
        stand_somewhere(play, random)
        assert any(isinstance(each, Attack) for _ in range(900) for each in play.tick([IDLE]))


def test_nobody_strikes_through_a_wall():
    play = simulate("..... .HHH. .HHH. .HHH. .....")
    for wall in play.city.ground_wall[play.city.ground_wall >= 0]:
        damage.board_up(play.city, wall, 100)
    play.world.players.position[0] = 3.7, 0, 7.5
    play.horde.define(Kind("giant", size=3, wall_damage=0))
    play.horde.orders[1] = HordeOrders(chase=True)
    play.horde.add(1, 3, 1, np.array([[2.6], [0], [7.5]]), 0)
    assert not any(play.tick([IDLE]) for _ in range(90))
