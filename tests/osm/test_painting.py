"""What becomes of roads, water and buildings."""

import cmath
import random

import numpy as np
import pytest
from osm.extracts import CENTRE, Drawing, box, cell_of, letters, town, with_street

from glowtown.city.generate import generate_city
from glowtown.city.surface import find_bridges, lift_marks
from glowtown.level.legend import DEFAULT_LEGEND, FIRST_BUILDING, Paint
from glowtown.level.level import Level
from glowtown.osm.place import Region, import_place
from glowtown.osm.raster import regions


def city_of(place, seed=0):
    return generate_city(Level(place.paint, DEFAULT_LEGEND, seed, pins=place.pins))


@pytest.mark.parametrize(
    ("tags", "cells"),
    [
        ({"highway": "residential"}, 2),
        ({"highway": "primary"}, 4),
        ({"highway": "primary", "oneway": "yes"}, 2),
        ({"highway": "primary", "lanes": "6"}, 7),
        ({"highway": "residential", "width": "14,5 m"}, 5),
        ({"highway": "residential", "width": "30 ft"}, 3),
        ({"highway": "tertiary", "width": "narrow"}, 3),
        ({"highway": "primary", "tunnel": "yes"}, 0),
        ({"highway": "primary", "tunnel": "no"}, 4),
        ({"highway": "proposed"}, 0),
    ],
)
def test_a_road_has_the_width_of_its_tags_or_its_class(tmp_path, tags, cells):
    drawing = with_street()
    drawing.way([(-400, 1), (400, 1)], **tags)
    roads = lift_marks(drawing.place(tmp_path).paint)[20:] == Paint.ROAD
    assert set(roads.sum(axis=0)) == {cells}


def test_a_river_is_bridged_and_a_lake_keeps_its_island(tmp_path):
    drawing = with_street()
    drawing.way([(-90, -400), (-90, 400)], waterway="river", width=24)
    drawing.way([(-140, 30), (-30, 30)], highway="residential", bridge="yes")
    north, south = drawing.way([(0, 0), (120, 0), (120, 120)]), drawing.way([(0, 0), (0, 120), (120, 120)])
    drawing.multipolygon(north, drawing.way(box(45, 45, 75, 75)), south, natural="water")
    drawing.way(box(0, -90, 60, -30), natural="wood")
    place = drawing.place(tmp_path)
    assert letters(place, (-99, 0), (-75, 0), (-90, 30), (20, 20), (60, 60), (130, 60), (30, -60)) == '~.#~.."'
    assert find_bridges(lift_marks(place.paint))[cell_of(-90, 30)]


@pytest.mark.parametrize("shore", [[(-900, 40), (0, 60), (900, 40)], [None, (-140, 55), (0, 60), (140, 55), None]])
@pytest.mark.parametrize(("way", "expected"), [(1, ".~~."), (-1, "~..~")])
def test_the_sea_is_on_the_right_of_a_coastline_however_it_is_cut(tmp_path, shore, way, expected):
    drawing = with_street()
    shore = shore[::way]
    half = len(shore) // 2
    drawing.way(shore[half:], natural="coastline")
    drawing.way(shore[: half + 1], natural="coastline")
    drawing.way(box(30, 90, 70, 130)[::-way], natural="coastline")  # an island, or else a lagoon
    assert letters(drawing.place(tmp_path), (0, 0), (0, 100), (-145, 145), (50, 110)) == expected


@pytest.mark.parametrize("bulge", [-60, 60])
@pytest.mark.parametrize("reach", [148, 500])
def test_a_lake_with_only_one_shore_in_the_file_lies_away_from_the_town(tmp_path, bulge, reach):
    drawing = with_street()
    drawing.multipolygon(drawing.way([(-reach, 30), (0, 30 + bulge), (reach, 30)]), 777, natural="water")
    assert letters(drawing.place(tmp_path), (0, 20 + bulge), (0, 40 + bulge), (0, 145), (100, -100)) == ".~~."


def test_outlines_with_missing_nodes_are_closed(tmp_path):
    drawing = with_street()
    drawing.way([(0, 0), (30, 0), (30, 30), None, (0, 30), (0, 0)], building="house")
    drawing.way([(60, 0), None, None, (60, 0)], building="house")
    drawing.way([(-90, 0), (-30, 0), (-30, 60), None, (-90, 60), (-90, 0)], natural="water")
    drawing.multipolygon(555, building="yes")
    assert letters(drawing.place(tmp_path), (15, 15), (61, 1), (-60, 30), (-60, 100)) == "H.~."


@pytest.mark.parametrize(
    ("tags", "letter", "floors"),
    [
        ({"building": "yes"}, "H", 2),
        ({"building": "bungalow"}, "H", 1),
        ({"building": "apartments", "building__levels": "7"}, "H", 7),
        ({"building": "office", "height": "32 m"}, "O", 10),
        ({"building": "yes", "building__levels": "900"}, "O", 100),
        ({"building": "yes", "shop": "bakery", "building__levels": "2;3"}, "S", 2),
        ({"building": "warehouse", "building__levels": "-1"}, "F", 2),
        ({"building": "roof"}, ".", None),
        ({"building": "yes", "location": "underground"}, ".", None),
    ],
)
def test_a_building_takes_its_type_and_floors_from_its_tags(tmp_path, tags, letter, floors):
    drawing = with_street()
    drawing.way(box(0, 0, 12, 15), **tags)
    place = drawing.place(tmp_path)
    assert letters(place, (6, 6)) == letter
    assert [(*pin.lot, pin.floors) for pin in place.pins[1:]] == ([(50, 50, 4, 5, floors)] if floors else [])


@pytest.mark.parametrize("seed", range(4))
def test_a_courtyard_stays_open_and_the_lots_round_it_are_one_building(tmp_path, seed):
    drawing = with_street()
    turn = cmath.rect(1, seed * 0.2)
    rings = [[complex(*point) * turn for point in box(-half, -half, half, half)] for half in (45, 9 + 10 * seed)]
    ways = [drawing.way([(point.real, point.imag) for point in ring]) for ring in rings]
    drawing.multipolygon(*ways, building="office", building__levels=9)
    city = city_of(drawing.place(tmp_path), seed)
    lots = np.flatnonzero(city.buildings.y > 20)
    assert len(lots) >= 4
    assert len({(city.buildings.facade[lot], *city.buildings.tint[lot]) for lot in lots}) == 1
    assert all([*map(city.floors.area, city.floors_of(lot))] == [city.buildings.area(lot)] * 9 for lot in lots)
    open_ground = regions(city.building_at < 0)
    assert open_ground[cell_of(0, 0)] not in (0, open_ground[-1, -1])


@pytest.mark.parametrize("seed", range(3))
def test_no_house_is_lost_at_any_size_or_angle_and_all_paint_is_built_on(tmp_path, seed):
    chance = random.Random(seed)
    drawing = with_street()
    middles = [complex(x, y) for x in range(-120, 130, 24) for y in range(-90, 130, 24)]
    for middle in middles:
        turn = cmath.rect(1, chance.uniform(0, 7))
        across, down = chance.uniform(1.2, 7), chance.uniform(1.2, 7)
        points = [middle + complex(*point) * turn for point in box(-across, -down, across, down)]
        drawing.way([(point.real, point.imag) for point in points], building="yes")
    place = drawing.place(tmp_path)
    city = city_of(place)
    assert len(city.buildings) == len(place.pins) == len(middles) + 1
    assert ((city.building_at >= 0) == (place.paint >= FIRST_BUILDING)).all()
    assert all(city.building_at[cell_of(middle.real, middle.imag)] >= 0 for middle in middles)


def test_a_thin_wing_is_widened(tmp_path):
    drawing = with_street()
    drawing.way([(0, 0), (60, 0), (60, 3), (15, 3), (15, 15), (0, 15), (0, 0)], building="yes")
    assert letters(drawing.place(tmp_path), (55, 1), (7, 12), (55, 12)) == "HH."


@pytest.mark.parametrize(("degrees", "north"), [(0, 0), (25, -25), (-40, 40), (70, 20)])
def test_the_map_is_turned_to_its_streets_and_north_is_recorded(tmp_path, degrees, north):
    drawing = town(degrees=degrees)
    drawing.way([(-140, -140), (140, 100)], highway="residential")  # one stray doesn't pull it
    place = drawing.place(tmp_path)
    assert place.north == pytest.approx(north, abs=0.2)
    assert (lift_marks(place.paint)[50, 5:95] == Paint.ROAD).all()


def test_a_town_on_the_date_line_is_like_any_other(tmp_path):
    usual = town().place(tmp_path)
    assert town(centre=(50, 180)).place(tmp_path).pins == usual.pins


def test_the_marks_are_all_on_the_largest_network(tmp_path):
    drawing = Drawing()
    drawing.way([(-20, 0), (20, 0)], highway="primary")
    drawing.way(box(-120, -120, 120, 120), highway="residential")
    drawing.way(box(30, 30, 45, 45), building="yes")
    paint = drawing.place(tmp_path).paint
    networks = regions(lift_marks(paint) == Paint.ROAD)
    assert ((paint == Paint.START).sum(), (paint == Paint.SPAWN).sum()) == (1, 8)
    assert set(networks[(paint == Paint.START) | (paint == Paint.SPAWN)]) == {networks[cell_of(0, 120)]} != {0}


def test_with_no_centre_it_takes_the_built_up_middle_and_no_more_than_the_file_has(tmp_path):
    drawing = Drawing()
    drawing.way([(-3000, 0), (3000, 0)], highway="primary")
    drawing.way(box(-2000, 20, -1990, 30), building="house")
    for x in range(1500, 1700, 20):
        drawing.way(box(x, 20, x + 10, 30), building="house")
    place = import_place(str(drawing.save(tmp_path, 3000)), Region())
    assert (place.paint.shape, len(place.pins)) == ((256, 256), 10)
    assert place.centre == pytest.approx([*map(float, drawing.degrees(1595, 25))], abs=2e-4)
    small = import_place(str(town().save(tmp_path)), Region())
    assert small.paint.shape == (112, 112)
    assert small.centre == pytest.approx(CENTRE, abs=1e-5)


@pytest.mark.parametrize("seed", range(8))
def test_any_tangle_of_shapes_gives_a_map_whose_pins_all_stand(tmp_path, seed):
    chance = random.Random(seed)
    drawing = with_street(degrees=chance.uniform(0, 90))
    points = [(chance.gauss(0, 90), chance.gauss(0, 90)) for _ in range(30)] + [None, (9000, -20_000)]
    kinds = [{"building": "yes"}, {"natural": "water"}, {"natural": "coastline"}, {"highway": "primary"}, {}]
    kinds += [{"landuse": "residential"}, {"waterway": "river"}, {"leisure": "park"}]
    for _ in range(20):
        line = chance.choices(points, k=chance.randrange(6))
        last = drawing.way(line + line[: chance.randrange(2)], **chance.choice(kinds))
        if chance.random() < 0.3:
            drawing.multipolygon(*chance.choices(range(1, last + 3), k=chance.randrange(5)), **chance.choice(kinds))
    place = drawing.place(tmp_path)
    city = city_of(place)
    assert {tuple(city.buildings.area(row)) for row in range(len(city.buildings))} == {pin.lot for pin in place.pins}
    assert ((city.building_at >= 0) == (place.paint >= FIRST_BUILDING)).all()
