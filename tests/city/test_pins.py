import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ONE_HOUSE, VILLAGE, city_hash, make_project, paint, simulate

import glowtown
from glowtown.city.generate import generate_city
from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.model import Material, Opening, Side
from glowtown.city.pins import find_wall, standing_pins
from glowtown.level.legend import DEFAULT_LEGEND, FIRST_BUILDING
from glowtown.level.level import MATERIALS, OPENINGS, Level, Pin, WallEdit
from glowtown.level.project import read_level_settings, write_level_settings
from glowtown.project.sources import Request, open_source
from glowtown.publish.site import publish_levels
from glowtown.runtime.runtime import load_from

HOUSE = Pin(1, 4, 2, 5, 5)
VILLAGE_CITY = simulate(VILLAGE).city


def city_with(*pins, drawing=ONE_HOUSE):
    return generate_city(Level(paint(drawing), DEFAULT_LEGEND, pins=pins))


def lots_of(city):
    table = city.buildings
    return [tuple(lot) for lot in np.stack([table.x, table.y, table.width, table.height], axis=1).tolist()]


def wall(city, *place):
    return find_wall(city.buildings, city.floors, city.walls, city.building_at[place[1], place[0]], place)


def test_the_names_in_files_are_those_of_the_tables():
    assert [each.name.lower() for each in Material] == list(MATERIALS)
    assert [Opening(OPENINGS.index(name)) for name in ("plain", "window", "door")] == list(Opening)


def test_pinning_alone_changes_nothing():
    pins = [Pin(number, *lot) for number, lot in enumerate(lots_of(VILLAGE_CITY))]
    for some in (pins, pins[::3], pins[5:6]):
        assert city_hash(generate_city(replace(VILLAGE_CITY.level, pins=tuple(some)))) == city_hash(VILLAGE_CITY)


@pytest.mark.parametrize("material", MATERIALS)
def test_a_pin_overrides_type_floors_and_material(material):
    city = city_with(replace(HOUSE, type="office", floors=7, material=material))
    assert (city.buildings.type.tolist(), city.buildings.floor_count.tolist()) == ([2], [7])
    assert set(city.walls.material.tolist()) == {MATERIALS.index(material)}


def test_a_building_too_small_for_its_new_type_never_outgrows_its_lot():
    tower = replace(DEFAULT_LEGEND.building_types[2], side=(9, 12))
    legend = replace(DEFAULT_LEGEND, building_types=(DEFAULT_LEGEND.building_types[0], tower))
    city = generate_city(Level(paint(ONE_HOUSE), legend, pins=(replace(HOUSE, type="office", floors=12),)))
    assert set(city.floors.width.tolist()) == {5}


def test_wall_edits_reach_the_collision_grid():
    edits = WallEdit(4, 4, 0, "door"), WallEdit(6, 2, 0, damage=1), WallEdit(8, 4, 0, "plain", 0.999)
    city = city_with(replace(HOUSE, walls=(*edits, WallEdit(4, 4, 90, "door"), WallEdit(6, 4, 0, "door"))))
    assert city.collision[4, 4] >> 4 == 1 << Side.WEST
    assert city.collision[2, 6] == 0
    assert (city.walls.opening[wall(city, 8, 4, 0)], city.resistance[4, 8]) == (Opening.NONE, 1)


def test_a_window_shows_even_on_a_side_that_a_neighbour_covers():
    terrace, low = "HHHHHSSSSS " * 5, Pin(1, 0, 0, 5, 5, floors=1)
    blind, opened = (city_with(replace(low, walls=w), drawing=terrace) for w in ((), (WallEdit(4, 2, 0, "window"),)))
    assert len(mesh_floors(opened, np.array([0])).quads) > len(mesh_floors(blind, np.array([0])).quads)


def test_a_pin_whose_paint_is_gone_builds_nothing():
    erased = ONE_HOUSE.replace(".@..HHHHH.", ".@..HHHH..")
    pins = replace(HOUSE, floors=9), Pin(2, 8, 8, 5, 5)
    assert standing_pins(pins, paint(erased)) == []
    assert city_hash(city_with(*pins, drawing=erased)) == city_hash(city_with(drawing=erased))


@given(st.integers(0, 10**6))
def test_pinned_lots_survive_any_repainting_that_leaves_them_built_on(seed):
    random, lots = np.random.default_rng(seed), lots_of(VILLAGE_CITY)
    pins = tuple(Pin(at, *lots[at], floors=20) for at in random.choice(len(lots), 6, replace=False).tolist())
    cells = VILLAGE_CITY.level.paint.copy()
    for x, y, width, height in random.integers((0, 0, 1, 1), (60, 60, 20, 20), (25, 4)).tolist():
        cells[y : y + height, x : x + width] = FIRST_BUILDING + random.integers(4)
    city = generate_city(Level(cells, DEFAULT_LEGEND, pins=pins))
    tall = {lot for lot, floors in zip(lots_of(city), city.buildings.floor_count, strict=True) if floors == 20}
    assert tall == {pin.lot for pin in pins}
    assert sum(width * height for _, _, width, height in lots_of(city)) == (city.building_at >= 0).sum()


def test_pins_and_ponds_reach_the_game_and_a_published_site(tmp_path):
    pin = {"x": 4, "y": 2, "width": 5, "height": 5, "floors": 6, "walls": [{"x": 4, "y": 4, "opening": "door"}]}
    level = {"pins": [pin], "ponds": [{"position": [3, 0, 3], "radius": 2}]}
    project = make_project(tmp_path / "project", {"level.json": level}, ONE_HOUSE)
    with open_source(Request(str(project))) as source:
        for name, data in publish_levels(load_from(source), [], "").files.items():
            (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "site" / name).write_bytes(data)
    for game in map(glowtown.Game, (project, tmp_path / "site")):
        [building] = game.city.buildings
        assert len(building.floors) == 6
        assert [piece.opening for piece in building.floors[0].walls].count("door") == 2
        assert [(pond.position, pond.radius) for pond in game.ponds] == [((3, 0, 3), 2)]


def test_pins_keep_unknown_fields_and_get_distinct_ids():
    text = json.dumps({"pins": [{"id": 4, "Owner": "me", "walls": [{"x": 1, "moss": 2}]}, {"id": 4}, {}]})
    level, warnings = read_level_settings(text.encode(), "level.json", 1)
    assert ([pin.id for pin in level.pins], len(warnings)) == ([4, 5, 6], 2)
    assert read_level_settings(write_level_settings(level), "level.json", 1)[0] == level


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"pins": {}}, "line 2: pins must be a list"),
        ({"pins": [{"width": 1}]}, "line 4: width is 1, but must be a whole number from 2 to 64"),
        ({"pins": [{"walls": [{"opening": "dor"}]}]}, 'line 6: .*Did you mean "door"'),
        ({"ponds": [{"position": [1e6, 0, 0]}]}, "line 2: a pond must lie within"),
    ],
)
def test_a_mistake_is_named_with_its_line(values, message):
    with pytest.raises(glowtown.GlowtownError, match=message):
        read_level_settings(json.dumps(values, indent=1).encode(), "level.json", 1)
