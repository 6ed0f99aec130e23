import contextlib
from dataclasses import replace

import numpy as np
import pytest
from support import ONE_HOUSE, SHELLS, TOWN, VILLAGE, pixels_of, share_differing, simulate

from glowtown.city.areas import Area
from glowtown.city.damage import blast
from glowtown.city.model import Stroke
from glowtown.core.jobs import ThreadPool
from glowtown.hosts.pictures import ShotOptions, take_picture
from glowtown.level.level import Pin, WallEdit
from glowtown.render.camera.cameras import FollowCamera, fixed_view_rays, overview
from glowtown.render.camera.view import View
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene

SIZE = 320, 180


def picture(game, view, **options):
    return take_picture(game, view, ShotOptions(**{"size": SIZE, "quality": "low", **options}))


class Studio:
    """One renderer, kept between pictures as in play."""

    def __init__(self, device, jobs, game, view_rays=None):
        self.device, self.game = device, game
        self.renderer = Renderer(device, game.city, jobs, QUALITIES["low"], view_rays)

    def shoot(self, view, size=SIZE):
        self.renderer.update(self.game.snapshot(), wait=True)
        target = self.device.create_target(*size, 1)
        self.renderer.draw(Scene(self.game.snapshot(), view), target, size)
        return self.device.read_pixels(target).astype(int)


def test_the_picture_has_the_map_the_right_way_round():
    game = simulate('~~~~#### ~~~~#### ~~~~#### ~~~~#### """"HHHH """"HHHH """"HHHH @"""HHHH')
    pixels = pixels_of(picture(game, View((12, 40, 12), (12, 0, 12)), colour_by_type=False))
    water, road, park = pixels[68, 138], pixels[62, 188], pixels[112, 138]
    assert water[2] > water[1] > water[0]
    assert np.ptp(road) < 25
    assert park[1] > max(park[0], park[2]) + 30


def test_the_debug_view_shows_each_type_in_its_legend_colour():
    game = simulate("HHHHSSSS " * 4 + "OOOOFFFF " * 4)
    pixels = pixels_of(picture(game, View((12, 200, 12), (12, 0, 12)), size=(600, 600), colour_by_type=True))
    lit = [(pixels[y, x] > 110).tolist() for y in (285, 315) for x in (285, 315)]
    assert lit == [[1, 0, 0], [1, 1, 0], [0, 1, 1], [1, 0, 1]]


def test_the_sunny_side_is_brighter_and_the_shady_side_is_bluer():
    game = simulate("OOOOO " * 5)
    south, north = (
        pixels_of(picture(game, View((7.5, 4.5, z), (7.5, 4.5, 7.5))))[70:110, 120:200].mean(axis=(0, 1))
        for z in (20, -5)
    )
    assert south.sum() > 1.15 * north.sum()
    assert north[2] / north[0] > south[2] / south[0]


def test_each_stage_of_damage_looks_worse_and_then_the_inside_shows(device, jobs):
    game = simulate(ONE_HOUSE, legend=SHELLS, pins=(Pin(1, 4, 2, 5, 5, walls=(WallEdit(4, 4, 0, "plain"),)),))
    studio, view = Studio(device, jobs, game), View((9, 1.5, 13.5), (12, 1.5, 13.5))
    full, shots = int(game.city.walls.health[2]), []
    for _ in range(5):
        shots.append(studio.shoot(view)[30:150, 100:220])
        blast(game.city, (12.15, 1.5, 13.5), 1, full * 0.3)
    assert [shot.mean() for shot in shots[:4]] == sorted({shot.mean() for shot in shots[:4]}, reverse=True)
    red, _, blue = shots[4][95:105, 50:70].mean(axis=(0, 1))
    assert red > 1.6 * blue, "floorboards"


@pytest.mark.parametrize("size", [SIZE, (500, 120), (120, 300)])
def test_a_fixed_camera_draws_less_and_sees_the_same(device, jobs, size):
    game = simulate(VILLAGE)
    for position in game.city.wall_positions(np.arange(0, len(game.city.walls), 23)):
        blast(game.city, tuple(position), 4, 200)
    whole, fixed = Studio(device, jobs, game), Studio(device, jobs, game, fixed_view_rays())
    for view in (overview(game.city, size), *(FollowCamera().view((x, 0, x / 2)) for x in (50, 110, 160))):
        assert (whole.shoot(view, size) != fixed.shoot(view, size)).any(axis=-1).mean() < 0.0005
        assert fixed.renderer.counts["triangles"] < 0.75 * whole.renderer.counts["triangles"]


def test_a_fixed_picture_from_any_camera_is_the_same_too():
    game, view = simulate(VILLAGE), View((-20, 30, -10), (60, 0, 70))
    assert share_differing(picture(game, view), picture(game, view, fixed_camera=True), levels=0) < 0.0005


def test_the_whole_town_takes_few_draws_and_what_is_behind_takes_none(device, jobs):
    game = simulate(TOWN, legend=SHELLS, dressing=0)
    studio = Studio(device, jobs, game)
    studio.shoot(overview(game.city, SIZE))
    everything = studio.renderer.counts
    assert everything["draws"] <= 10
    studio.shoot(View((700, 2, 700), (800, 2, 800)))
    assert studio.renderer.counts["triangles"] < everything["triangles"] / 2


def test_culling_never_changes_the_picture(device, jobs):
    studio, random = Studio(device, jobs, simulate(TOWN)), np.random.default_rng(2)
    views = [View(tuple(random.uniform(0, (768, 90, 768))), tuple(random.uniform(0, (768, 1, 768)))) for _ in range(6)]
    culled = [studio.shoot(view) for view in views]
    studio.renderer.meshes.boxes += np.array([[-1e5], [1e5]])
    for view, expected in zip(views, culled, strict=True):
        assert np.array_equal(studio.shoot(view), expected)


def test_a_building_that_hides_the_player_is_cut_down_and_comes_back(device, jobs):
    game = simulate("@...... " + ".OOOOO. " * 5)
    studio, elsewhere = Studio(device, jobs, game), View((40, 30, 40), (10, 0, 10))
    whole = studio.shoot(elsewhere)
    for behind_or_inside in ((1.5, 0, 1.5), (10, 0, 10)):
        studio.shoot(FollowCamera().view(behind_or_inside))
        assert (studio.renderer.meshes.cut, studio.renderer.meshes.furnished) == ({0: 0}, {0})
    downstairs = studio.shoot(FollowCamera().view((10, 0, 10)))
    upstairs = studio.shoot(FollowCamera().view((10, 6, 10)))
    assert studio.renderer.meshes.cut == {0: 2} and 2 in studio.renderer.meshes.furnished
    assert (np.abs(upstairs - downstairs).max(axis=2) > 20).mean() > 0.1
    studio.shoot(FollowCamera().view((10, 0, 22)))
    assert not studio.renderer.meshes.cut
    assert np.array_equal(studio.shoot(elsewhere), whole)


@pytest.mark.parametrize("quality", ["medium", "high"])
def test_better_quality_shows_the_same_scene_more_smoothly(quality):
    game, view = simulate(VILLAGE, dressing=0), View((105, 1.6, 80), (100, 4, 0))
    low, better = (pixels_of(picture(game, view, quality=name)) for name in ("low", quality))
    assert np.corrcoef(low.ravel(), better.ravel())[0, 1] > 0.75
    assert (np.abs(np.diff(better, axis=1)) > 70).sum() < (np.abs(np.diff(low, axis=1)) > 70).sum()


def test_the_picture_does_not_depend_on_the_number_of_threads(device):
    game, size, pictures = simulate(TOWN), (160, 90), []
    for workers in (1, 4):
        with contextlib.closing(ThreadPool(workers)) as pool:
            renderer = Renderer(device, game.city, pool, QUALITIES["high"].on(device))
            target = device.create_target(*size, 1)
            renderer.update(game.snapshot(), wait=True)
            renderer.draw(Scene(game.snapshot(), overview(game.city, size)), target, size)
            pictures.append(device.read_pixels(target))
    assert pictures[0].std() > 10
    assert np.array_equal(*pictures)


def test_windows_show_the_real_street_and_hour_from_inside(device, jobs):
    game = simulate(ONE_HOUSE, dressing=0)
    studio, view = Studio(device, jobs, game), View((13.6, 1.8, 13.8), (9, 1.8, 13.8))
    middle = np.s_[60:80, 150:170]
    by_day = studio.shoot(view)[middle]
    red, _, blue = by_day.mean(axis=(0, 1))
    assert blue > red + 20, "the sky"
    game.world.weather = replace(game.world.weather, hour=0)
    assert studio.shoot(view)[middle].mean() < by_day.mean() / 2


def test_a_painted_map_looks_the_same_to_a_renderer_that_saw_it_change_as_to_a_new_one(device, jobs):
    game = simulate(VILLAGE)
    studio, view = Studio(device, jobs, game), View((96, 70, 140), (96, 0, 90))
    before = studio.shoot(view)
    for what, *area in (
        ("water", 20, 24, 9, 5),
        ("road", 23, 20, 2, 14),
        ("office", 33, 26, 6, 6),
        ("park", 36, 20, 9, 8),
    ):
        game.paint(Stroke(what, Area(*area)))
        after = studio.shoot(view)
    assert (np.abs(after - before).max(axis=2) > 20).mean() > 0.08
    assert (np.abs(after - Studio(device, jobs, game).shoot(view)).max(axis=2) > 20).mean() < 0.001
