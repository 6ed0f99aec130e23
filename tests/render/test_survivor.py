from dataclasses import replace

import numpy as np
import pytest
from city.towers import act, tower

from glowtown.hosts.game import internals
from glowtown.hosts.pictures import ShotOptions, take_picture
from glowtown.render.camera.view import View
from glowtown.render.crowd.survivor import survivor
from glowtown.world.world import player_colour


@pytest.fixture
def game(tmp_path):
    game = tower(tmp_path, floors=1)
    game.player.position = 6, 0, 6
    return game


def picture(game, view=None):
    x, y, z = game.player.position
    view = view or View((x - 2.2, y + 1, z), (x, y + 1, z))
    image = take_picture(internals(game).simulation, view, ShotOptions((96, 96), "low"))
    return np.asarray(image.convert("RGB"), float)


def test_each_player_wears_their_own_colour(game):
    simulation = internals(game).simulation
    simulation.seat_player(1, beside=0)
    simulation.world.players.position[1] = 6, 0, 7
    pixels = picture(game).reshape(-1, 3) + 1e-6
    hues = pixels / pixels.max(axis=1, keepdims=True)
    worn = [
        (np.abs(hues - np.divide(colour, max(colour))).max(axis=1) < 0.15).sum()
        for colour in map(player_colour, range(3))
    ]
    assert min(worn[:2]) > 50 > 5 > worn[2]


def test_aiming_up_raises_the_blaster_over_their_head(game):
    def dark_above_the_head():
        return (picture(game)[:24, 40:].max(axis=2) < 90).sum()

    act(game, aim=(0, 0, 1))
    level = dark_above_the_head()
    act(game, aim=(0, 2, 1))
    assert dark_above_the_head() > level + 10


def test_a_hidden_player_shows_as_a_silhouette(game):
    game.player.position = 20, 0, 10
    view = View((20, 1.2, 30), (20, 1.2, 10))

    def gold(view):
        return (np.abs(picture(game, view) - (255, 184, 64)).max(axis=2) < 3).sum()

    assert gold(view) == 0 < gold(replace(view, subject=(20, 0, 10), cuts_away=False))


def test_from_afar_the_figure_takes_a_third_of_the_triangles():
    assert 3 * len(survivor(is_near=False).indices) < len(survivor(is_near=True).indices) < 1300
