"""Small maps and measurements that the horde's tests share."""

import warnings

import numpy as np
from support import save_map

import glowtown
from glowtown.hosts.game import internals

# The house covers x from 15 to 33 and z from 12 to 27, and its door faces the road to the south.
HOUSE = "\n".join(["." * 16] * 4 + [".....HHHHHH....."] * 5 + ["." * 16, "#" * 16] + ["." * 16] * 5)
INSIDE = (24, 0, 18)


def play(folder, drawing=HOUSE, player=INSIDE, **options):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*no buildings were found")
        game = glowtown.Game(save_map(folder, drawing), **options)
    game.player.position = player
    return game


def simulation(game):
    return internals(game).simulation


def ground_walls(game):
    return [wall for building in game.city.buildings for wall in building.floors[0].walls]


def wall_at(game, x, z):
    return min(ground_walls(game), key=lambda wall: np.hypot(wall.position[0] - x, wall.position[2] - z))


def door_of(game):
    [door] = [wall for wall in ground_walls(game) if wall.opening == "door"]
    return door


def seal(game, strength=1000):
    for wall in ground_walls(game):
        wall.barricade(strength)


def broken(game):
    return [wall for wall in ground_walls(game) if wall.health == 0]


def indoors(game, horde):
    x, _, z = (horde.positions // 3).astype(int).T
    return int((simulation(game).city.building_at[z, x] >= 0).sum())


def run_until(game, condition, seconds):
    for _ in range(seconds * 3):
        game.step(10)
        if condition():
            return
    raise AssertionError(f"it hadn't happened after {seconds} s of play")


def record_attacks(game):
    attacks = []

    @game.hook
    def on_attack(target, damage, attackers):
        attacks.append((game.ticks, target, damage, attackers))

    return attacks


def gaps(horde):
    """From each agent to its nearest neighbour."""
    places = horde.positions
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    np.fill_diagonal(apart, np.inf)
    return apart.min(axis=1)
