"""Light, checked by geometry: each test looks at the pixel where a known point must land."""

import numpy as np
import pytest
from support import VILLAGE, make_project, pixels_of

import glowtown
from glowtown.hosts.game import internals
from glowtown.hosts.pictures import ShotOptions, take_picture
from glowtown.render.camera.view import View
from glowtown.render.shadows import ground_in_view, sun_view

SIZE = 240, 240
PLAZA = (
    '"""""""""""""""""""""""" ' * 9
    + '""""""""""HHHH"""""""""" ' * 4
    + '"""""""""""""""""""""""" ' * 10
    + "@"
    + "#" * 23
)


class Picture:
    def __init__(self, game, view, quality="medium", size=SIZE):
        runtime, self.view, self.size = internals(game), view, size
        runtime.models.manager.wait(runtime.models.on_show(runtime.simulation.world))
        self.pixels = pixels_of(take_picture(runtime.simulation, view, ShotOptions(size, quality)))

    def at(self, *point):
        across, up, _, depth = self.view.fitted(self.size).matrix(1, 9) @ (*point, 1)
        row, column = int((1 - up / depth) * self.size[1] / 2), int((1 + across / depth) * self.size[0] / 2)
        return self.pixels[row - 1 : row + 2, column - 1 : column + 2].mean(axis=(0, 1))

    def light(self, *point):
        return self.at(*point).mean()


@pytest.fixture
def plaza(tmp_path):
    files = {"legend.toml": "[buildings.house]\nfloors = [3, 3]", "level.json": {"legend": "legend.toml"}}
    return glowtown.Game(make_project(tmp_path, files, PLAZA))


def floor_game():
    game = glowtown.Game()
    game.spawn("box", position=(0, -0.5, 0), scale=(60, 1, 60), colour="#999")
    return game


def shadow_of(game, point):
    sun = np.array(game.sun_direction)
    return point - sun * point[1] / sun[1], -sun * (1, 0, 1) / np.hypot(sun[0], sun[2])


@pytest.mark.parametrize("hour", [8, 12, 16])
def test_a_shadow_lies_where_the_sun_puts_it(hour):
    game = floor_game()
    game.time_of_day = hour
    game.spawn("sphere", position=(0, 5, 0), scale=2)
    spot, away = shadow_of(game, (0, 5, 0))
    picture, aside = Picture(game, View((0, 30, -3), (0, 0, -3))), np.cross(away, (0, 1, 0))
    for offset in (1.5 * aside, -1.5 * aside, 3 * away, -2.6 * away):
        assert picture.light(*spot) < 0.85 * picture.light(*(spot + offset))
    plain = Picture(game, picture.view, "low")
    assert plain.light(*spot) == pytest.approx(plain.light(*(spot + 1.5 * aside)), abs=2)


def test_a_buildings_shadow_ends_at_that_of_its_eaves_and_goes_when_it_falls(plaza):
    plaza.time_of_day = 16
    edge, away = shadow_of(plaza, (42, 9, 33))
    view = View((50, 45, 28), (50, 0, 28))
    picture = Picture(plaza, view)
    sunlit = picture.light(*(edge + 2.5 * away))
    assert picture.light(*(edge - 2 * away)) < 0.85 * sunlit
    for wall in plaza.city.buildings[0].floors[0].walls:
        wall.damage(999)
    plaza.step(500)
    assert Picture(plaza, view).light(*(edge - 2 * away)) == pytest.approx(sunlit, rel=0.1)


def test_shadows_keep_to_the_same_texels_as_the_camera_moves_and_turns():
    sun, remainders, sizes = np.array([0.48, 0.6, 0.64]), [], set()
    for step in range(20):
        x, z = 300 + step * 0.37, 300 - step * 0.11
        view = View((x, 2, z), (x + np.sin(step), 2, z + np.cos(step))).fitted(SIZE)
        found = sun_view(*ground_in_view(view, (900, 900)), sun, 1024)
        remainders.append((found.matrix @ (310.3, 0, 295.9, 1))[:2] * 512 % 1)
        sizes.add(found.texel_metres)
    assert len(sizes) == 1
    assert np.ptp(remainders, axis=0).max() < 1e-6


def test_the_ground_is_darker_at_the_foot_of_a_wall(plaza):
    plaza.time_of_day = 12
    picture = Picture(plaza, View((36, 6, 52), (36, 0, 39)))
    at_foot, clear = (np.mean([picture.light(x, 0, z) for x in range(32, 41)]) for z in (39.5, 44))
    assert at_foot < 0.93 * clear


@pytest.mark.parametrize("quality", ["low", "high"])
def test_at_night_the_town_is_dark_and_its_windows_glow(quality):
    game, view = glowtown.Game(VILLAGE), View((150, 40, 150), (90, 0, 90))
    day = Picture(game, view, quality).pixels
    game.time_of_day = 23
    night = Picture(game, view, quality).pixels
    assert np.median(night) < 0.6 * np.median(day)
    assert 0.003 < ((night[..., 0] > 170) & (night[..., 0] > night[..., 2] + 20)).mean() < 0.2


def test_bloom_spreads_light_beyond_what_glows():
    game = glowtown.Game()
    game.time_of_day = 0
    game.particles((0, 0, 0), kind="chip", count=30, size=1, speed=0, gravity=0, glow=2)
    game.step()
    plain, bloomed = (Picture(game, View((0, 0, 20), (0, 0, 0)), quality) for quality in ("medium", "high"))
    assert plain.light(0, 0, 0) > 240
    assert bloomed.light(1.1, 0, 0) > plain.light(1.1, 0, 0) + 12
    assert bloomed.light(8, 0, 0) == pytest.approx(plain.light(8, 0, 0), abs=2)


@pytest.mark.parametrize("quality", ["low", "medium"])
def test_a_torch_and_an_explosion_light_what_is_near(quality):
    game, view = floor_game(), View((0, 40, 0), (0, 0, 0))
    game.time_of_day = 0
    game.spawn(position=(-12, 2, 0), light={"colour": "#0f0", "reach": 7})
    dark = Picture(game, view, quality)
    assert dark.at(-12, 0, 0)[1] > 2 * dark.at(-12, 0, 0)[0]
    assert dark.light(-4, 0, 0) == pytest.approx(dark.light(16, 0, 0), abs=2)
    game.blast((12, 1, 0), 3, 1)
    game.step(2)
    assert Picture(game, view, quality).at(16, 0, 0)[0] > 3 * dark.at(16, 0, 0)[0]


def test_fog_hides_what_is_far_more_than_what_is_near():
    game, view = floor_game(), View((0, 2, 0), (0, 2, -1))
    for x, z in ((-2, -5), (30, -90)):
        game.spawn("box", position=(x, 2, z), scale=-z / 5, colour="#f00")
    game.fog = 1
    near, far = (np.ptp(Picture(game, view).at(*point)) for point in ((-2, 2, -4.5), (30, 2, -81)))
    assert (near > 100, far < 30) == (True, True)
