import json
import math

import numpy as np
import pytest
from city.towers import act, floors_of, tower
from support import TOWN, pixels_of

import glowtown
from glowtown.city.dressing import state as dressing
from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.geometry.fragments import mesh_fragments
from glowtown.city.ruins import heap_height, stumps_of
from glowtown.city.tiles import Tile
from glowtown.hosts.game import internals
from glowtown.world.crowd import STEP_METRES
from glowtown.world.scorches import MOST_SCORCHES


def standing(folder, floors=8):
    """Its lot runs from 12 to 36 along x, and from 12 to 33 along z."""
    return tower(folder, floors=floors, width=8, height=7, extra="interior = false\nsetbacks = false")


def fell(game, storey=0, ticks=100):
    for wall in floors_of(game)[storey].walls:
        wall.damage(999)
    game.step(ticks)
    return game


def city_of(game):
    return internals(game).simulation.city


def height_at(game, x, z):
    return game.raycast((x, 60, z), (0, -1, 0)).position.y


def tallest_stump(game, floor=0):
    boxes = stumps_of(city_of(game), np.array([floor])).boxes
    return boxes[boxes[:, 4].argmax()]


@pytest.fixture(scope="module")
def ruin(tmp_path_factory):
    return fell(standing(tmp_path_factory.mktemp("ruin")))


def test_a_taller_building_leaves_a_taller_heap(tmp_path, ruin):
    low = fell(standing(tmp_path, floors=1))
    assert 0.4 < height_at(low, 24, 22.5) < 1.2
    assert 3 < height_at(ruin, 24, 22.5) < 4.5


def test_rays_and_the_picture_agree_with_the_heap(ruin):
    city, chance = city_of(ruin), np.random.default_rng(1)
    for x, z, dx, dz in chance.uniform((16, 16, -0.2, -0.2), (32, 29, 0.2, 0.2), (40, 4)):
        hit = ruin.raycast((x, 12, z), (dx, -1, dz))
        assert hit.position.y == pytest.approx(heap_height(city, hit.position.x, hit.position.z))
        assert hit.normal.y > 0.7
    quads = mesh_floors(city, np.array([0])).quads
    is_facet = (quads["tile"][:, 0] == Tile.RUBBLE) & (quads["position"][:, 2] == quads["position"][:, 3]).all(axis=1)
    above = [y - heap_height(city, x, z) for x, y, z in quads["position"][is_facet, 0].tolist()]
    assert len(above) > 400 and min(above) >= 0 and max(above) < STEP_METRES + 0.05


def test_a_player_and_a_horde_cross_over_the_heap(tmp_path):
    game = fell(standing(tmp_path))
    city, peaks = city_of(game), np.zeros(2)
    game.player.position = 20, 0, 22.5
    horde = game.spawn_horde(30, at=[(16, 0, 22.5)], spread=2, kind="runner")
    assert act(game).y > 2, "even standing still"
    horde.chase(game.player)
    for _ in range(120):
        at = act(game, move=(1, 0))
        agents = horde.positions
        assert at.y == pytest.approx(heap_height(city, at.x, at.z))
        assert agents[:, 1] == pytest.approx([heap_height(city, x, z) for x, _, z in agents.tolist()], abs=0.15)
        peaks = np.maximum(peaks, (at.y, agents[:, 1].max()))
    assert peaks.min() > 3


def test_a_path_follows_the_heap_between_its_corners(ruin):
    path = np.array([(15, height_at(ruin, 15, 22), 22), *ruin.find_path((15, 0, 22), (33, 0, 23))])
    halfway = (path[1:] + path[:-1]) / 2
    assert halfway[:, 1].max() > 3
    assert halfway[:, 1] == pytest.approx([heap_height(city_of(ruin), x, z) for x, _, z in halfway], abs=0.3)


def test_bodies_rest_on_the_heap_whether_they_were_there_before_or_drop_on_it(tmp_path):
    game = standing(tmp_path)
    before = game.spawn("box", position=(24, 0.5, 22), body=True)
    fell(game)
    after = game.spawn("box", position=(22, 12, 24), body=True)
    game.step(60)
    for x, y, z in (before.position, after.position):
        assert 1.5 < heap_height(city_of(game), x, z) < y + 0.3 < heap_height(city_of(game), x, z) + 1.4


@pytest.mark.parametrize("storey", [0, 2])
def test_a_stump_is_solid_until_a_blast_takes_it_out_of_play_and_of_the_picture(tmp_path, storey):
    game = fell(standing(tmp_path, floors=3), storey)
    left, foot, back, right, top, front = tallest_stump(game, storey)
    x, z, holder = (left + right) / 2, (back + front) / 2, np.array([max(storey - 1, 0)])
    revision, quads = city_of(game).floors.revision[holder], mesh_floors(city_of(game), holder).quads
    assert foot == 3 * storey and height_at(game, x, z) == pytest.approx(top) and top > foot + 1
    game.blast((x, top, z), 0.6, 500)
    assert height_at(game, x, z) < foot + STEP_METRES
    assert city_of(game).floors.revision[holder] > revision
    assert len(mesh_floors(city_of(game), holder).quads) < len(quads)


def test_a_collapse_wrecks_and_scorches_the_street_round_it():
    game = glowtown.Game(TOWN)
    building = max(game.city.buildings, key=lambda each: len(each.floors))
    for wall in building.floors[0].walls:
        wall.damage(999)
    game.step(45)
    middle = 3 * building.x + 1.5 * building.width, 3 * building.y + 1.5 * building.height
    places = [dressing.place_of(key)[::2] for key in city_of(game).dressing_damage]
    marks = [mark[:2] for mark in internals(game).simulation.world.scorches]
    reach = 1.5 * math.hypot(building.width, building.height) + 16
    assert places and marks and all(math.dist(place, middle) < reach for place in places + marks)


def test_fragments_cover_what_the_floors_did_and_each_is_small(tmp_path):
    city = city_of(standing(tmp_path, floors=3))
    whole, fragments = mesh_floors(city, np.arange(3), falling=True).quads, mesh_fragments(city, np.arange(3))

    def facade_area(quads):
        a, b, c, d = quads["position"][quads["tile"][:, 0] > max(Tile)].transpose(1, 0, 2)
        return np.linalg.norm(np.cross(c - a, d - b), axis=1).sum() / 2

    assert facade_area(fragments.quads) == pytest.approx(facade_area(whole), rel=1e-4)
    assert np.abs(fragments.quads["position"] - fragments.middles[:, None]).max() < 5
    assert len(np.unique(fragments.middles, axis=0)) == 3 * 4 * 4


def test_a_fall_that_the_first_release_saved_goes_on_and_leaves_a_heap(tmp_path):
    game = standing(tmp_path, floors=2)
    saved = """{"lost": [[[4, 4, 0], 1], [[4, 4, 1], 1]], "due": [], "falls": [{"floor": [4, 4, 0], "count": 2,
        "base": [24, 0, 22.5], "metres": 7.5, "start_seconds": -0.2, "seconds": 1.48, "lean": [0.1, 0]}]}"""
    internals(game).simulation.collapses.restore(json.loads(saved))
    game.step(60)
    assert 0.5 < height_at(game, 24, 22.5) < 2


def test_scorch_marks_are_bounded_keep_off_water_and_outlast_a_save():
    game = glowtown.Game(TOWN)
    simulation = internals(game).simulation
    for x, z in np.random.default_rng(2).uniform(0, 700, (200, 2)).tolist():
        game.blast((x, 0.2, z), 2, 1)
    marks = simulation.world.scorches
    assert len(marks) == MOST_SCORCHES
    assert "water" not in {
        game.city.ground_at((x + way * radius * 0.98, 0, z)) for x, z, radius in marks for way in (-1, 1)
    }
    game.blast((marks[-1].x, 30, marks[-1].z), 5, 1)
    assert simulation.world.scorches == marks
    game.save()
    game.load()
    assert internals(game).simulation.world.scorches == marks


def test_a_scorch_mark_darkens_the_ground_until_it_is_painted_over(tmp_path):
    game = standing(tmp_path, floors=1)

    def brightness():
        path = glowtown.screenshot(game, tmp_path / "a.png", camera=(42, 9, 7, 42, 0, 6), size=(64, 64), quality="low")
        return pixels_of(path)[30:34, 30:34].mean()

    clean = brightness()
    game.blast((42, 0, 6), 4, 1)
    game.step(70)
    assert brightness() < clean / 2
    game.city.paint("park", 13, 1, 2, 2)
    assert not internals(game).simulation.world.scorches
