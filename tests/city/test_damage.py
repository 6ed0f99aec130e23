import numpy as np
import pytest
from support import ONE_HOUSE, SHELLS, VILLAGE, save_map, simulate

import glowtown
from glowtown.city.damage import GONE, blast, damage_stages, damage_walls
from glowtown.city.rays import cast_ray, trace_ray


def test_a_blast_fades_with_distance_and_stops_at_its_radius(tmp_path):
    city = glowtown.Game(save_map(tmp_path, ONE_HOUSE)).city
    walls = city.buildings[0].floors[0].walls
    assert city.blast(walls[2].position, radius=4, damage=40) == 0
    assert [wall.max_health - wall.health for wall in walls[:6]] == [0, 10, 40, 10, 0, 0]
    assert city.blast(walls[2].position, radius=1, damage=1000) == 1
    assert walls[2].health == 0


def test_damage_passes_through_every_stage():
    city, wall, seen = simulate(ONE_HOUSE).city, np.array([2]), []
    for _ in range(200):
        seen.append(int(damage_stages(city.walls.health[wall], city.walls.material[wall])[0]))
        damage_walls(city, wall, np.array([1]))
    assert sorted(seen) == seen
    assert set(seen) == set(range(GONE + 1))
    assert city.floors.revision.tolist()[0] == GONE
    assert city.walls_destroyed == 1


def test_a_blast_finds_the_same_walls_as_a_search_of_all_of_them():
    random = np.random.default_rng(3)
    for _ in range(30):
        city = simulate(VILLAGE, legend=SHELLS).city
        centre, radius = random.uniform((-10, -3, -10), (200, 25, 200)), random.uniform(1, 30)
        within = np.linalg.norm(city.wall_positions(np.arange(len(city.walls))) - centre, axis=1) < radius
        assert blast(city, tuple(centre), radius, 1e12) == within.sum()
        assert np.array_equal(city.walls.health == 0, within)


def test_blasts_far_off_the_map_or_larger_than_it_are_fine():
    city = glowtown.Game(VILLAGE).city
    assert city.blast((-9e8, 0, 5e7), 10, 100) == city.blast((5, -90, 5), 10, 100) == 0
    assert city.blast((0, 0, 0), 1e30, 1e30) == sum(len(f.walls) for b in city.buildings for f in b.floors)


@pytest.mark.parametrize("arguments", [((0, 0), 1, 1), ((0, np.nan, 0), 1, 1), ((0, 0, 0), -1, 1), ((0, 0, 0), 1, -5)])
def test_a_senseless_blast_is_refused(arguments):
    with pytest.raises(ValueError, match="must be"):
        glowtown.Game(VILLAGE).city.blast(*arguments)


def test_a_ray_stops_at_a_wall_and_passes_a_hole_or_a_doorway():
    city = simulate(ONE_HOUSE, legend=SHELLS).city
    assert cast_ray(city, (2, 1.5, 13.5), (1, 0, 0), 100) == pytest.approx(10)
    assert cast_ray(city, (2, 1.5, 13.5), (1, 0, 0), 9) is None
    blast(city, (12, 1.5, 13.5), 1, 1000)
    assert cast_ray(city, (2, 1.5, 13.5), (1, 0, 0), 100) == pytest.approx(25)
    assert cast_ray(city, (19.5, 1.5, 25), (0, 0, -1), 100) == pytest.approx(19)
    assert cast_ray(city, (18.2, 1.5, 25), (0, 0, -1), 100) == pytest.approx(4)


def test_a_ray_stops_at_a_roof_and_at_the_ground():
    city = simulate(ONE_HOUSE).city
    ridge = 3 * city.buildings.floor_count[0] + 6 * 0.58
    assert cast_ray(city, (19, 50, 13), (0, -1, 0), 100) == pytest.approx(50 - ridge)
    assert trace_ray(city, (19, 50, 13), (0, -1, 0), 100, cut={0: 0}).distance == pytest.approx(50)
    assert cast_ray(city, (-40, 50, 13), (0, -1, 0), 100) == pytest.approx(50)
