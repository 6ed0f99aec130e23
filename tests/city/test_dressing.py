import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import OUTSIDE, TOWN, VILLAGE, make_project, needs_outside_data, paint, simulate

import glowtown
from glowtown.city.areas import Area
from glowtown.city.dressing.modelling import DETAILS, NEAR
from glowtown.city.dressing.placement import dress
from glowtown.city.dressing.shapes import shape_of
from glowtown.city.dressing.state import as_it_stands, lanterns
from glowtown.city.dressing.things import FIRST_INDOORS, SIGNS, Kind
from glowtown.city.generate import generate_city
from glowtown.city.geometry.ground import ground_tiles, mesh_ground
from glowtown.city.model import OUTWARD, Opening
from glowtown.city.roofs import roof_slopes
from glowtown.city.tiles import Tile
from glowtown.core.jobs import drain
from glowtown.hosts.game import internals
from glowtown.level.legend import DEFAULT_LEGEND, BuildingType, Legend, Paint
from glowtown.level.level import Level

CARS = Kind.SALOON, Kind.HATCHBACK, Kind.VAN
SIDE = 48


def things_of(city):
    return drain(dress(city, 0, 0, *city.surface.shape[::-1]))


def of_kind(things, *kinds):
    return things[np.isin(things["kind"], kinds)]


def as_set(things):
    """Without the rows of floors and walls, which buildings elsewhere do shift."""
    columns = (things[name].reshape(len(things), -1) for name in ("position", "scale", "colour", "turn", "kind"))
    return set(map(tuple, np.hstack(list(columns)).tolist())) if len(things) else set()


def corners_of(things, kind):
    """(things, vertices, 3), in the world."""
    things = of_kind(things, kind)
    x, y, z = np.moveaxis(shape_of(kind, NEAR).vertices["position"] * things["scale"][:, None], -1, 0)
    angle = things["turn"][:, None] * np.pi / 128
    turned = x * np.cos(angle) + z * np.sin(angle), y, z * np.cos(angle) - x * np.sin(angle)
    return np.stack(turned, axis=-1) + things["position"][:, None]


def cells_under(city, points):
    x, y = (points.reshape(-1, 3)[:, ::2] // city.level.cell_metres).astype(int).T
    return y.clip(0, city.surface.shape[0] - 1), x.clip(0, city.surface.shape[1] - 1)


@st.composite
def cities(draw):
    random = np.random.default_rng(draw(st.integers(0, 1 << 30)))
    cells = np.zeros((SIDE, SIDE), np.uint8)
    for meaning in random.choice([Paint.WATER, Paint.PARK, Paint.PARK, 6, 7, 7, 8, 9], 16):
        (x, y), (width, height) = random.integers(0, SIDE, 2), random.integers(1, 15, 2)
        cells[y : y + height, x : x + width] = meaning
    for view in (cells, cells.T) * 2:
        at = random.integers(SIDE)
        view[at : at + random.integers(1, 5)] = Paint.ROAD
    cells[tuple(random.integers(0, SIDE, (2, 30)))] = Paint.SPAWN
    sizes = draw(st.sampled_from([(3.0, 3.0), (2.0, 2.5), (4.5, 3.0), (10.0, 10.0), (2.0, 10.0)]))
    return generate_city(Level(cells, DEFAULT_LEGEND, draw(st.integers(0, 99)), *sizes))


def check_the_ground(city):
    things = things_of(city)
    loose = things[things["floor"] < 0]
    at = cells_under(city, loose["position"])
    assert (city.building_at[at] < 0).all()
    assert (city.surface[at] != Paint.WATER).all()

    forbidden = np.isin(city.level.paint, [Paint.START, Paint.SPAWN])
    forbidden[city.start[::-1]] = True
    doors = np.flatnonzero(city.walls.opening == Opening.DOOR)
    x, y = (np.stack([city.walls.x, city.walls.y], axis=1)[doors] + OUTWARD[city.walls.side[doors]]).T
    forbidden = np.pad(forbidden, 1)
    forbidden[y + 1, x + 1] = True
    forbidden = forbidden[1:-1, 1:-1]
    assert not forbidden[at].any()
    for kind in CARS:
        under = cells_under(city, corners_of(things, kind))
        assert (city.surface[under] == Paint.ROAD).all()
        assert not forbidden[under].any()
    asphalt = ground_tiles(city) == Tile.ASPHALT
    for kind in (Kind.OAK, Kind.LIME, Kind.POPLAR, Kind.PINE, Kind.BUSH):
        assert not asphalt[cells_under(city, of_kind(things, kind)["position"])].any()
        crowns = (corners_of(things, kind) * 0.98 + of_kind(things, kind)["position"][:, None] * 0.02).reshape(-1, 3)
        on_map = (crowns[:, ::2] >= 0) & (crowns[:, 2::-2] < np.multiply(city.surface.shape, city.level.cell_metres))
        assert (city.building_at[cells_under(city, crowns[on_map.all(axis=1)])] < 0).all()

    marks = np.concatenate(drain(mesh_ground(city)))
    crossings = marks["position"][marks["tile"][:, 0] == Tile.CROSSING][..., ::2]
    cars = of_kind(things, *CARS)["position"][:, None, ::2]
    assert not ((cars > crossings.min(axis=1) - 2.1) & (cars < crossings.max(axis=1) + 2.1)).all(axis=2).any()


@settings(max_examples=25)
@given(cities())
def test_nothing_stands_in_water_a_building_a_doorway_a_mark_or_a_crossing(city):
    check_the_ground(city)


@needs_outside_data
def test_nor_in_berlin():
    check_the_ground(simulate(OUTSIDE / "maps" / "derived" / "Berlin_0_256.png").city)


@settings(max_examples=25)
@given(cities())
def test_what_a_roof_carries_stands_on_it_and_clear_of_the_floor_above(city):
    things, floors, level = things_of(city), city.floors, city.level
    things = things[(things["floor"] >= 0) & (things["wall"] < 0)]
    floor, (x, up, z) = things["floor"], things["position"].T
    y, x_cell = cells_under(city, things["position"])
    for row, cell in zip(floor.tolist(), zip(x_cell.tolist(), y.tolist(), strict=True), strict=True):
        assert city.floor_at(*cell, floors.storey[row]) == row
        assert city.floor_at(*cell, floors.storey[row] + 1) == -1
    x, z = x - floors.x[floor] * level.cell_metres, z - floors.y[floor] * level.cell_metres
    width, depth = floors.width[floor] * level.cell_metres, floors.height[floor] * level.cell_metres
    slope, rise = roof_slopes(city, floor)
    roof = (floors.storey[floor] + 1) * level.floor_metres
    roof = roof + np.minimum(np.min([x, z, width - x, depth - z], axis=0) / np.maximum(slope, 0.01), 1) * rise
    assert ((up < roof + 0.01) & (up > roof - 0.35)).all()
    assert ((things["kind"] == Kind.CHIMNEY) == (rise > 0)).all()


@settings(max_examples=25)
@given(cities(), st.integers(1, SIDE - 1), st.integers(1, SIDE - 1))
def test_a_map_dressed_in_parts_is_the_same_as_dressed_whole(city, x, y):
    parts = [
        drain(dress(city, left, top, width, height))
        for left, width in ((0, x), (x, SIDE - x))
        for top, height in ((0, y), (y, SIDE - y))
    ]
    assert np.sort(np.concatenate(parts)).tobytes() == np.sort(things_of(city)).tobytes()


def test_a_town_has_every_kind_and_repainting_one_corner_leaves_the_rest_alone():
    town = simulate(TOWN).city
    before, cells = things_of(town), town.level.paint.copy()
    assert set(before["kind"].tolist()) == set(range(Kind.STUMP))
    assert len(np.unique(of_kind(before, *CARS)["colour"], axis=0)) > 6
    cells[:30, :30] = Paint.PARK
    after = things_of(simulate(cells).city)
    moved = np.array(list(as_set(before) ^ as_set(after)))
    assert len(moved) > 50
    assert moved[:, [0, 2]].max() < 3 * 55
    assert len(as_set(before) & as_set(things_of(simulate(TOWN, seed=1).city))) < len(before) / 3


def test_a_bridge_has_lamps_but_no_cars_and_a_lane_too_narrow_has_none_either():
    bridge = things_of(simulate(("~" * 60 + " ") * 3 + ("#" * 60 + " ") * 3 + ("~" * 60 + " ") * 3).city)
    assert set(bridge["kind"].tolist()) == {Kind.LAMP}
    lanes = [things_of(simulate("." * 200 + (" " + "#" * 200) * wide + " " + "." * 200).city) for wide in (1, 2, 3)]
    assert [len(np.unique(of_kind(lane, *CARS)["turn"])) for lane in lanes] == [0, 1, 2]


def test_a_shop_has_a_sign_over_its_door_and_awnings_toward_the_road_unless_it_is_built_from_a_kit():
    cells = paint("....... " + ".SSSSS. " * 4 + "....... #######")
    city = generate_city(Level(cells, DEFAULT_LEGEND, 0))
    things = things_of(city)
    assert of_kind(things, *SIGNS)["wall"].tolist() == np.flatnonzero(city.walls.opening == Opening.DOOR).tolist()
    assert of_kind(things, Kind.AWNING)["position"][:, ::2].tolist() == [[x, 15] for x in (4.5, 7.5, 13.5, 16.5)]
    types = [
        BuildingType(t.name, t.style, t.floors, kit={"horizontal": "a.obj"}) for t in DEFAULT_LEGEND.building_types
    ]
    assert (things_of(generate_city(Level(cells, Legend(DEFAULT_LEGEND.colours, tuple(types)), 0)))["wall"] < 0).all()


@pytest.mark.parametrize("kind", Kind, ids=lambda kind: kind.name)
def test_each_level_of_detail_is_cheaper_and_about_the_same_size(kind):
    shapes = [shape_of(kind, detail) for detail in DETAILS]
    near, middle, far, speck = (len(shape.triangles) for shape in shapes)
    assert (220 if kind in SIGNS else 130) >= near >= middle >= far >= speck > 0
    assert speck <= (20 if kind < FIRST_INDOORS else 50), "furniture is never seen from afar"
    tops = [shape.vertices["position"][:, 1].max() for shape in shapes]
    assert min(tops) > 0.7 * max(tops)


def test_a_level_thins_its_dressing_and_its_lamplight_alike(tmp_path):
    kept = {}
    for share in (0, 0.3, 0.6, 1):
        project = make_project(tmp_path / str(share), {"level.json": {"map": "map.png", "dressing": share}})
        shutil.copy(VILLAGE, project / "map.png")
        city = internals(glowtown.Game(project)).simulation.city
        things = as_it_stands(city, things_of(city))
        kept[share] = as_set(things[things["kind"] != Kind.STAIR_HEAD])
        assert len(lanterns(city, Area(0, 0, *city.surface.shape[::-1]))) == len(of_kind(things, Kind.LAMP))
    assert set() == kept[0] < kept[0.3] < kept[0.6] < kept[1]
    assert len(kept[0.3]) / len(kept[1]) == pytest.approx(0.3, abs=0.06)


@pytest.mark.parametrize("kind", SIGNS, ids=lambda kind: kind.name)
def test_a_signs_word_faces_the_street_and_fits_its_board(kind):
    vertices = shape_of(kind, NEAR).vertices
    letters = vertices[vertices["glow"] == vertices["glow"].max()]
    assert len(letters) > 4 * len(kind.name.removeprefix("SIGN_")) and (letters["normal"] == (0, 0, 127)).all()
    assert (np.abs(letters["position"][:, :2] - (0, 0.51)) < (1.3, 0.35)).all()


def test_shops_in_a_row_follow_different_trades():
    signs = of_kind(things_of(simulate(("S" * 120 + " ") * 4 + "." * 120 + " " + "#" * 120).city), *SIGNS)
    trades = signs["kind"][np.argsort(signs["position"][:, 0])]
    assert len(trades) > 8 and np.diff(trades).all()
