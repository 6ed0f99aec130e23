from collections import Counter

import numpy as np
import pytest
from support import ONE_HOUSE, TOWN, VILLAGE, city_hash, paint, save_map, simulate

import glowtown
from glowtown.city.facades import FACADES
from glowtown.city.model import OUTWARD, Opening
from glowtown.level.legend import DEFAULT_LEGEND, Paint


@pytest.fixture(scope="module")
def town():
    return simulate(TOWN).city


def test_a_floor_has_one_piece_for_each_cell_round_its_edge(tmp_path):
    [house] = glowtown.Game(save_map(tmp_path, "..... .HHHH .HHHH .HHHH")).city.buildings
    assert (house.type, house.x, house.y, house.width, house.height) == ("house", 1, 1, 4, 3)
    assert [wall.kind for wall in house.floors[0].walls] == [
        "north_west", "vertical", "south_west", "horizontal", "horizontal",
        "south_east", "vertical", "north_east", "horizontal", "horizontal",
    ]  # fmt: skip
    assert house.floors[0].walls[1].position == pytest.approx((3.15, 1.5, 7.5))
    assert house.floors[0].walls[3].position == pytest.approx((7.5, 1.5, 11.85))


def test_floor_counts_span_their_types_range(town):
    for index, kind in enumerate(DEFAULT_LEGEND.building_types):
        counts = town.buildings.floor_count[town.buildings.type == index]
        assert (counts.min(), counts.max()) == kind.floors


def test_upper_floors_stand_on_the_floor_below_and_some_are_set_back(town):
    floors, upper = town.floors, np.flatnonzero(town.floors.storey > 0)
    for start, size in ((floors.x, floors.width), (floors.y, floors.height)):
        assert (start[upper] >= start[upper - 1]).all()
        assert ((start + size)[upper] <= (start + size)[upper - 1]).all()
        assert (size[upper] < size[upper - 1]).any()
        assert size.min() >= 3


def test_each_type_wears_all_of_its_own_facades_and_no_other(town):
    for index, kind in enumerate(DEFAULT_LEGEND.building_types):
        worn = set(town.buildings.facade[town.buildings.type == index].tolist())
        assert worn == {number for number, facade in enumerate(FACADES) if facade.style == kind.name}
        assert len(worn) >= 2


def test_every_building_has_one_ground_floor_door(town):
    floors = town.walls.floor[town.walls.opening == Opening.DOOR]
    assert not town.floors.storey[floors].any()
    assert town.floors.building[floors].tolist() == list(range(len(town.buildings)))


@pytest.mark.parametrize("turns", range(4))
def test_the_door_is_in_the_middle_of_the_street_side(turns):
    city = simulate(np.rot90(paint(ONE_HOUSE), turns).copy()).city
    [door] = np.flatnonzero(city.walls.opening == Opening.DOOR)
    outside = np.array([city.walls.x[door], city.walls.y[door]]) + OUTWARD[city.walls.side[door]]
    expected = np.zeros((10, 10), bool)
    expected[7, 6] = True
    assert np.rot90(expected, turns)[outside[1], outside[0]]


def test_a_door_never_opens_onto_a_neighbour_or_water_when_there_is_another_way():
    city = simulate("....... ~HHHSSS ~HHHSSS ~HHHSSS ~~~~~~~ #######").city
    assert city.walls.y[city.walls.opening == Opening.DOOR].tolist() == [1, 1]


def test_a_party_wall_has_no_windows(tmp_path):
    house, _ = glowtown.Game(save_map(tmp_path, "HHHOOO " * 5)).city.buildings
    assert Counter(wall.opening for wall in house.floors[0].walls) == {"window": 8, "plain": 3, "door": 1}


def test_repainting_one_corner_leaves_the_other_buildings_alone():
    def looks(city):
        table = city.buildings
        return set(zip(table.x, table.y, table.floor_count, table.facade, map(bytes, table.tint), strict=True))

    before = simulate(VILLAGE).city
    cells = before.level.paint.copy()
    cells[3:17, 3:17] = 6
    assert looks(before) < looks(simulate(cells).city)


def test_the_seed_changes_the_looks_but_not_the_lots():
    one, other = simulate(VILLAGE, seed=1).city.buildings, simulate(VILLAGE, seed=-(2**70)).city.buildings
    assert np.array_equal(one.x, other.x)
    assert not np.array_equal(one.facade, other.facade)


def test_the_generator_gives_the_city_that_it_always_has():
    # If this must change, so must GENERATOR_VERSION: stored levels rely on getting the same city.
    assert city_hash(simulate(VILLAGE).city) == "d99b19e91265ec34"


def test_marks_take_the_surface_that_they_were_painted_on():
    city = simulate('..... #@### ###z# ..... """"" ""z"" """""').city
    assert np.array_equal(city.surface, paint('..... ##### ##### ..... """"" """"" """""'))
    assert city.start == (1, 1)


def test_without_a_mark_the_player_starts_on_the_most_central_road():
    city = simulate("#.... ~~~~~ ~~~~~ .###. .....").city
    assert city.start == (2, 3)
    assert city.surface[3, 2] == Paint.ROAD
