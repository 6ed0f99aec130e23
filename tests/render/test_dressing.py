from dataclasses import replace

import numpy as np
import pytest
from support import TOWN, VILLAGE, share_differing, simulate

from glowtown.city.areas import Area
from glowtown.city.damage import damage_walls, repair_wall, set_floors
from glowtown.city.dressing.placement import dress
from glowtown.city.dressing.state import lanterns
from glowtown.city.dressing.things import ARE_SOLID, SIGNS, Kind
from glowtown.city.model import FloorState, Opening
from glowtown.core.jobs import SlicedRunner, drain
from glowtown.hosts.pictures import ShotOptions, take_picture
from glowtown.render.camera.cameras import FollowCamera, overview
from glowtown.render.camera.frustum import Frustums
from glowtown.render.camera.view import View
from glowtown.render.city.occlusion import prominence_indoors
from glowtown.render.city.skyline import Skyline
from glowtown.render.dressing import MOST_KEPT, DressingPainter
from glowtown.render.passes import Pass
from glowtown.render.pipelines import Pipelines
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene
from glowtown.world.falls import Fall

SIZE = 320, 180
SHOP = "@........ " + "..SSSSS.. " * 5 + "......... " + "~~~~~~~~~ " * 2 + "######### "
OVER_THE_SHOP = View((13.5, 22, 45), (13.5, 0, 12))


class Models:
    """The painter alone, and the instances that it draws."""

    def __init__(self, device, jobs, game, budget=500_000):
        self.device, self.game, self.pipelines, self.frustums = device, game, Pipelines(device), Frustums()
        self.painter = DressingPainter(device, game.city, jobs, budget)

    def draws(self, view, cut=(), wait=True, defines=(), **changes):
        view, snapshot = view.fitted((1280, 720)), replace(self.game.snapshot(), **changes)
        drawing = Pass.main(snapshot, view, view.matrix(0.2, 9000), 720, defines, self.pipelines, self.frustums)
        self.painter.update(wait)
        return self.painter.draws(drawing, dict.fromkeys(cut, 0))

    def places(self, view, **options):
        rows = [self.device.read_buffer(d.instances, 52 * d.instance_count) for d in self.draws(view, **options)]
        return as_set(np.frombuffer(b"".join(rows), np.float32).reshape(-1, 13)[:, :3])


def as_set(points):
    return set(map(tuple, points.tolist()))


def things_of(game):
    return drain(dress(game.city, 0, 0, *game.city.surface.shape[::-1]))


def triangles(draws):
    return sum(draw.count // 3 * draw.instance_count for draw in draws)


def shoot(device, jobs, game, view, quality="high", **changes):
    renderer = Renderer(device, game.city, jobs, replace(QUALITIES[quality], **changes))
    renderer.update(game.snapshot(), wait=True)
    target = device.create_target(*SIZE, 1)
    renderer.draw(Scene(game.snapshot(), view), target, SIZE)
    return device.read_pixels(target).astype(int)


def pixel_at(view, point):
    x, y, _, w = view.fitted(SIZE).matrix(1, 100) @ (*point, 1)
    return int((1 - y / w) / 2 * SIZE[1]), int((1 + x / w) / 2 * SIZE[0])


def test_it_goes_with_its_wall_its_floor_and_its_building_and_comes_back(device, jobs):
    game = simulate(SHOP)
    models, things = Models(device, jobs, game), things_of(game)
    whole, carried = models.places(OVER_THE_SHOP), as_set(things["position"][things["floor"] >= 0])
    sign = things[np.isin(things["kind"], SIGNS)]
    assert len(carried) > 2

    damage_walls(game.city, sign["wall"], np.array([1000]))
    assert whole - models.places(OVER_THE_SHOP) == as_set(sign["position"])
    repair_wall(game.city, int(sign["wall"][0]), 1)
    assert models.places(OVER_THE_SHOP) == whole
    assert whole - models.places(OVER_THE_SHOP, cut=[0]) == carried
    assert models.places(OVER_THE_SHOP) == whole
    set_floors(game.city, np.arange(len(game.city.floors)), FloorState.FALLEN)
    assert whole - models.places(OVER_THE_SHOP) == carried


def test_a_roofs_fittings_ride_down_with_it(device, jobs):
    game = simulate(SHOP)
    models, things, count = Models(device, jobs, game), things_of(game), len(game.city.floors)
    set_floors(game.city, np.arange(count), FloorState.FALLING)
    fall, rest = Fall(0, count, (13.5, 0, 10.5), 3.0 * count, 0, 2, (0, 0)), models.places(OVER_THE_SHOP)
    on_the_roof = things["position"][(things["floor"] >= 0) & (things["wall"] < 0)]
    riding = np.array(list(models.places(OVER_THE_SHOP, falls=(fall,), seconds=1.2) - rest))
    assert len(on_the_roof) > 1
    for place in on_the_roof - (0, fall.drop_at(1.2), 0):
        assert np.abs(riding - place).max(axis=1).min() < 1e-4
    assert models.places(OVER_THE_SHOP, falls=(fall,), seconds=2.0) == rest


def test_a_walking_camera_seldom_chooses_again_and_never_misses_anything(device, jobs):
    game = simulate(TOWN)
    models, things = Models(device, jobs, game), things_of(game)
    points, lists = np.column_stack([things["position"], np.ones(len(things))]), []
    for step in range(100):
        view = FollowCamera().view((340 + step * 0.2, 0, 380))
        lists.append(models.draws(view))
        clip = points @ view.fitted((1280, 720)).matrix(1, 100).T
        in_view = as_set(things["position"][(np.abs(clip[:, :2]) < clip[:, 3:]).all(axis=1)])
        assert 10 < len(in_view) < len(models.places(view)) < 4 * len(in_view)
        assert in_view <= models.places(view)
    assert len({id(draws) for draws in lists}) < 12


def test_detail_falls_with_distance_and_keeps_to_the_budget(device, jobs):
    game = simulate(TOWN)
    free, tight = Models(device, jobs, game), Models(device, jobs, game, budget=4000)
    views = FollowCamera().view((380, 0, 380)), overview(game.city, (1280, 720))
    near, far = (triangles(draws) / sum(d.instance_count for d in draws) for draws in map(free.draws, views))
    assert near > 30
    assert far < 10
    assert triangles(free.draws(views[1])) > 4000 >= triangles(tight.draws(views[1])) > 500


def test_a_huge_map_is_dressed_only_near_the_camera_and_no_frame_waits_for_it(device):
    runner = SlicedRunner()
    models = Models(device, runner, simulate(np.full((1024, 1024), 3, np.uint8)))
    view = FollowCamera().view((1500, 0, 1500))
    assert models.draws(view, wait=False) == []
    for _ in range(4):
        runner.advance(10)
        draws = models.draws(view, wait=False)
    assert draws
    assert len(models.painter.chunks) <= 6
    for step in range(110):
        models.draws(FollowCamera().view((step % 12 * 250, 0, step // 12 * 250)))
    assert len(models.painter.chunks) == MOST_KEPT


def test_low_keeps_to_its_budget_and_yet_shows_all_that_is_solid_near_the_player(device, jobs):
    game = simulate(VILLAGE)
    models, things = Models(device, jobs, game, QUALITIES["low"].on(device).dressing_triangles), things_of(game)
    solid = things["position"][ARE_SOLID[things["kind"]] & (things["floor"] < 0)]
    view = FollowCamera().view((96, 0, 96))
    near = solid[np.linalg.norm(solid - view.subject, axis=1) < 12]
    assert len(near) > 2 and as_set(near) <= models.places(view)
    assert triangles(models.draws(view)) <= 3000


@pytest.mark.parametrize("quality", ["low", "high"])
def test_at_night_a_lamp_glows_and_lights_the_road_under_it(device, jobs, quality):
    game = simulate("@" + "." * 23 + " " + ("." * 24 + " ") * 3 + ("#" * 24 + " ") * 8)
    game.world.weather = replace(game.world.weather, hour=23)
    x, z = min(lanterns(game.city, Area(0, 0, 24, 12)).tolist(), key=lambda place: abs(place[0] - 36) + place[1])
    view = View((x, 9, z + 12), (x, 2, z))
    pixels = shoot(device, jobs, game, view, quality).sum(axis=2)
    assert pixels[pixel_at(view, (x, 4.55, z))] > 650
    assert pixels[pixel_at(view, (x + 1, 0, z + 3))] > 1.5 * pixels[pixel_at(view, (x + 12, 0, z + 3))]


def test_trees_shade_the_grass_and_show_in_the_water(device, jobs):
    game = simulate(('"' * 30 + " ") * 8 + ("~" * 30 + " ") * 16)
    cleared = simulate(game.city.level.paint, dressing=0)
    view = View((45, 3, 60), (45, 0, 24))
    bare, dressed = (shoot(device, jobs, each, view) for each in (cleared, game))
    water = np.s_[pixel_at(view, (45, -1.3, 27))[0] + 1 :]
    assert (np.abs(bare - dressed).max(axis=2) > 25)[water].mean() > 0.02

    things = things_of(game)
    oak, to_sun = things[things["kind"] == Kind.OAK][2], np.array(game.world.weather.to_sun)
    x, _, z = (oak["position"] - to_sun / to_sun[1] * 4.2 * oak["scale"][1]).tolist()
    view = View((x, 1.6, z + 0.01), (x, 0, z))  # from below the crowns, so that only grass is seen
    bare, dressed = (shoot(device, jobs, each, view)[..., 1] for each in (cleared, game))
    assert (dressed < 0.8 * bare).mean() > 0.6


def test_the_fixed_camera_changes_nothing():
    game, view = simulate(VILLAGE), FollowCamera().view((96, 0, 96))
    free, fixed = (take_picture(game, view, ShotOptions(SIZE, "medium", flag)) for flag in (False, True))
    assert share_differing(free, fixed) < 0.002


def test_furniture_counts_for_less_through_a_door_and_for_nothing_behind_a_wall():
    city = simulate(SHOP).city
    x, _, z = city.wall_positions(np.flatnonzero(city.walls.opening == Opening.DOOR))[0].tolist()
    places = np.array([(x, 0, z - 6), (x + 6, 0, z - 1)])
    in_line, aside = prominence_indoors(city, 0, places, (x, 1.7, z + 10), 2, {}).tolist()
    assert 1 > in_line > aside == 0
    assert prominence_indoors(city, 0, places, (x, 1.7, z - 3), 2, {}).tolist() == [1, 1]
    assert prominence_indoors(city, 0, places, (x, 40, z + 30), 2, {0: 0}).tolist() == [1, 1]


def test_most_of_what_buildings_hide_from_the_street_is_left_out(device, jobs):
    game = simulate(TOWN)
    eye = (340.0, 1.7, 380.0)
    skyline = Skyline(game.city, eye, frozenset())
    plain, culled = Models(device, jobs, game), Models(device, jobs, game)
    culled.painter = DressingPainter(device, game.city, jobs, 500_000, skyline_from=lambda eye: skyline)
    view = View(eye, (400, 1.7, 400))
    assert set() < culled.places(view) <= plain.places(view)
    assert len(culled.places(view)) < len(plain.places(view)) / 3
