"""Streets of any shape, and the country beyond the map."""

import itertools

import numpy as np
import pytest
from PIL import Image, ImageDraw
from support import TOWN, simulate

from glowtown.city.areas import Area
from glowtown.city.dressing.placement import dress
from glowtown.city.dressing.things import Kind, boxes_of
from glowtown.city.generate import generate_city
from glowtown.city.geometry.bed import mesh_bed, mesh_bed_square, water_beyond
from glowtown.city.geometry.ground import WATER_LEVEL, mesh_ground, mesh_region, mesh_surroundings
from glowtown.city.geometry.outlines import REACH_CELLS, smooth_outlines
from glowtown.city.surface import find_cover
from glowtown.city.tiles import Tile
from glowtown.core.jobs import drain
from glowtown.level.legend import DEFAULT_LEGEND, FIRST_BUILDING, Paint
from glowtown.level.level import Level
from glowtown.mesh.quads import join

LAND = Tile.PAVING, Tile.MEADOW, Tile.LAWN, Tile.ASPHALT
SEEDS = range(5)


def city_of(cells, seed=0):
    return generate_city(Level(np.array(cells, np.uint8), DEFAULT_LEGEND, seed))


def freehand(seed, side=96):
    """Blobs, a river, and roads of every width and slope, some of which leave the map."""
    random = np.random.default_rng(seed)
    draw = ImageDraw.Draw(picture := Image.new("L", (side, side)))
    for paint in (FIRST_BUILDING, FIRST_BUILDING, Paint.PARK, Paint.PARK, Paint.WATER, Paint.ROAD):
        corner = random.integers(-8, side - 8, 2)
        draw.ellipse([*corner, *corner + random.integers(8, 36, 2)], int(paint))
    for paint, width in ((Paint.WATER, 7), *((Paint.ROAD, width) for width in (1, 2, 3, 3, 4))):
        draw.line(random.integers(-20, side + 20, 6).tolist(), int(paint), width, "curve")
    draw.line([0, 40, side, 42], int(Paint.ROAD), 3)
    return city_of(picture, seed)


def ground(city, drained=False):
    return join(drain(mesh_ground(city, None, drained)))


def of_tile(quads, *tiles):
    return quads[np.isin(quads["tile"][:, 0], tiles)]


def layers(quads, points):
    """How many of the quads' triangles face up over each of these x and z."""
    triangles = quads["position"][:, [0, 1, 2, 0, 2, 3], ::2].reshape(-1, 3, 2).astype(float)
    low, high = triangles.min(axis=1), triangles.max(axis=1)
    x, z = points.T[..., None]
    point, near = np.nonzero((low[:, 0] < x) & (x < high[:, 0]) & (low[:, 1] < z) & (z < high[:, 1]))
    to = triangles[near] - points[point, None]
    after = np.roll(to, -1, axis=1)
    inside = (to[..., 1] * after[..., 0] > to[..., 0] * after[..., 1]).all(axis=1)
    return np.bincount(point[inside], minlength=len(points))


def as_set(quads):
    rows = np.hstack([quads["position"].reshape(-1, 12).round(3), quads["tile"][:, :1]])
    return set(map(tuple, rows.tolist()))


@pytest.mark.parametrize("seed", [*SEEDS, "town"])
def test_land_covers_every_dry_cell_exactly_once(seed):
    city = simulate(TOWN).city if seed == "town" else freehand(seed)
    cells = np.random.default_rng(0).random((2000, 2)) * len(city.surface)
    is_dry = city.surface[tuple(cells.astype(int).T[::-1])] != Paint.WATER
    for drained in (False, True):
        counts = layers(of_tile(ground(city, drained), *LAND), cells * 3)
        assert (counts[is_dry] == 1).all()
        assert counts.max() == 1


@pytest.mark.parametrize("slope", [1 / 18, 1 / 7, 0.3, 0.5, 2 / 3, 0.78, 0.85, 1, 1.4, 4])
def test_a_slanting_road_has_straight_kerbs(slope):
    y, x = np.mgrid[:90, :90] + 0.5 - 45
    stretch = np.hypot(1, slope)
    kerbs = of_tile(ground(city_of(np.abs(y - slope * x - 0.13) < 1.7 * stretch)), Tile.TRIM)
    points = kerbs["position"][kerbs["position"][..., 1] > 0][:, ::2] / 3 - 45
    x, y = points[np.abs(points).max(axis=1) < 32].T
    across = (y - slope * x) / stretch
    assert max(np.ptp(across[across > 0]), np.ptp(across[across < 0])) < 0.2  # in cells; its steps are 0.7 to 1


@pytest.mark.parametrize("radius", [7, 14, 25])
def test_a_round_park_is_round(radius):
    y, x = np.mgrid[:60, :60] + 0.5 - 30
    lawn = of_tile(ground(city_of((np.hypot(x, y) < radius) * Paint.PARK)), Tile.LAWN)
    angles = np.linspace(0.01, 6.28, 200)
    ring = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    assert layers(lawn, 3 * (30 + ring * (radius - 0.5))).all()
    assert not layers(lawn, 3 * (30 + ring * (radius + 0.3))).any()


def test_a_grid_keeps_its_square_corners():
    cells = np.zeros((30, 30), np.uint8)
    cells[5:7] = cells[:, 10:13] = cells[20, 10:] = Paint.ROAD
    assert not (of_tile(ground(city_of(cells)), *LAND)["position"] % 3).any()


def test_a_thin_slanting_line_is_one_unbroken_lane():
    asphalt = of_tile(ground(city_of(np.eye(20))), Tile.ASPHALT)
    along = np.linspace(2, 18, 100)
    assert layers(asphalt, 3 * np.stack([along + 0.3, along], axis=1)).all()


@pytest.mark.parametrize(("width", "is_square"), [(8, False), (9, True), (20, True)])
def test_what_is_too_wide_for_a_road_is_a_square_with_a_road_round_it(width, is_square):
    cells = np.zeros((30, 30), np.uint8)
    cells[4 : 4 + width, 4:26] = Paint.ROAD
    asphalt = of_tile(ground(city_of(cells)), Tile.ASPHALT)
    assert layers(asphalt, 3 * np.array([(15.1, 5.5), (15.1, 4.2 + width / 2)])).tolist() == [1, not is_square]


def test_a_bridge_stands_on_piers_with_open_arches_between():
    cells = np.full((20, 12), Paint.WATER)
    cells[:, 5:7] = Paint.ROAD
    stone = of_tile(ground(city_of(cells)), Tile.QUAY)["position"]
    feet = np.unique(stone[stone[..., 1] < WATER_LEVEL + 0.01][:, 2].round(1))
    assert (np.diff(feet) > 7).sum() == 6


@pytest.mark.parametrize("seed", SEEDS)
def test_squares_meshed_alone_are_those_of_the_whole_map(seed):
    city = freehand(seed, 128)
    corners = list(itertools.product((0, 64), repeat=2))
    parts = [chunk for corner in corners for chunk in drain(mesh_region(city, corner, 64, None, True))]
    assert as_set(join(parts)) == as_set(ground(city, True))
    beds = [drain(mesh_bed_square(city, Area(*corner, 64, 64))) for corner in corners]
    assert as_set(join(beds)) == as_set(join(drain(mesh_bed(city))[:-1]))


@pytest.mark.parametrize("seed", SEEDS)
def test_paint_moves_no_outline_beyond_the_reach_that_is_meshed_again(seed):
    city = freehand(seed)
    built = city.building_at >= 0
    before = smooth_outlines(find_cover(city.surface, built)).shifts
    for x, y, paint in np.random.default_rng(seed).integers(0, (94, 94, 4), (40, 3)).tolist():
        surface = city.surface.copy()
        surface[y : y + 2, x : x + 2] = paint
        change = np.abs(smooth_outlines(find_cover(surface, built)).shifts - before)
        change[Area(x, y, 3, 3).grown(REACH_CELLS - 1).window] = 0
        assert change.max() < 1e-3


@pytest.mark.parametrize("seed", SEEDS)
def test_trees_and_lamps_keep_off_the_asphalt_and_cars_keep_on_it(seed):
    city = freehand(seed)
    things = drain(dress(city, 0, 0, 96, 96))
    quads = ground(city)
    asphalt = of_tile(quads, Tile.ASPHALT)
    place = things["position"][:, ::2] + (0.001, 0.002)
    assert not layers(asphalt, place[things["kind"] <= Kind.BUSH]).any()
    lamps = place[things["kind"] == Kind.LAMP]
    on_road = layers(asphalt, lamps) > layers(of_tile(quads, Tile.TRIM, Tile.QUAY), lamps)
    assert len(lamps) > 20
    assert on_road.mean() < 0.01  # one at a sharp corner may be in the gutter
    cars = boxes_of(things[np.isin(things["kind"], (Kind.SALOON, Kind.HATCHBACK, Kind.VAN))])[..., ::2]
    assert layers(asphalt, np.concatenate([cars, np.where([True, False], cars, cars[:, ::-1])]).reshape(-1, 2)).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_slanting_streets_dressed_in_strips_are_the_same_as_dressed_whole(seed):
    city = freehand(seed)
    whole = np.sort(drain(dress(city, 0, 0, 96, 96))).tobytes()
    for strips in ([(at, 0, 12, 96) for at in range(0, 96, 12)], [(0, at, 96, 12) for at in range(0, 96, 12)]):
        assert np.sort(np.concatenate([drain(dress(city, *strip)) for strip in strips])).tobytes() == whole


@pytest.mark.parametrize("seed", SEEDS)
def test_the_country_beyond_is_covered_once_and_its_woods_stand_on_level_meadow(seed):
    city = freehand(seed)
    quads = mesh_surroundings(city)
    points = np.random.default_rng(seed).normal(144, 400, (1500, 2))
    is_beyond = np.abs(points - 144).max(axis=1) > 144
    assert (layers(of_tile(quads, *LAND, Tile.WATER), points) == is_beyond).all()
    assert quads["position"][..., 1].max() > 50
    trees = drain(dress(city, -64, -64, 224, 224))["position"][:, ::2]
    trees = trees[np.abs(trees - 144).max(axis=1) > 144] + (0.001, 0.002)
    meadow = of_tile(quads, Tile.MEADOW)
    assert len(trees) > 50
    assert layers(meadow[~meadow["position"][..., 1].any(axis=1)], trees).all()


def test_a_road_runs_on_beyond_the_map_and_a_river_wanders():
    cells = np.zeros((40, 40), np.uint8)
    cells[:, 8:11] = Paint.ROAD
    cells[25:31] = Paint.WATER
    city = city_of(cells)
    quads = mesh_surroundings(city)
    road = of_tile(quads, Tile.ASPHALT)["position"].reshape(-1, 3)
    assert set(road[road[:, 2] == 0, 0].tolist()) == {24, 33}
    assert road[:, 2].min() < -1000
    river = of_tile(quads, Tile.WATER)["position"].mean(axis=1)
    east = river[river[:, 0] > 120]
    assert np.count_nonzero(np.diff(np.sign(np.diff(east[np.argsort(east[:, 0]), 2])))) >= 2
    boxes = water_beyond(city)
    assert (
        ((boxes[:, 0] <= river[:, None] + 1e-3) & (river[:, None] <= boxes[:, 1] + 1e-3)).all(axis=2).any(axis=1).all()
    )
