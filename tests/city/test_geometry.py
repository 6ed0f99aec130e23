import numpy as np
import pytest
from support import ONE_HOUSE, TOWN, VILLAGE, paint, simulate

from glowtown.city.damage import blast
from glowtown.city.export import mesh_buildings
from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.geometry.ground import WATER_LEVEL, mesh_ground
from glowtown.city.tiles import FIRST_FACADE_TILE, Tile
from glowtown.core.jobs import drain
from glowtown.mesh.quads import join
from glowtown.render.camera.cameras import fixed_view_rays


def areas(quads):
    corner = quads["position"].astype(float)
    return np.linalg.norm(np.cross(corner[:, 2] - corner[:, 0], corner[:, 3] - corner[:, 1]), axis=1) / 2


def of_tile(quads, *tiles):
    return quads[np.isin(quads["tile"][:, 0], tiles)]


def facades(quads):
    return quads[quads["tile"][:, 0] >= FIRST_FACADE_TILE]


def ground(source):
    return join(drain(mesh_ground(simulate(source).city)))


def line_ends(quads):
    """(n, 2, 2): the (x, z) of both ends of each lane line, in cells."""
    corner = of_tile(quads, Tile.LANE_LINE)["position"][..., ::2].astype(float) / 3
    return np.stack([corner[:, 0] + corner[:, 3], corner[:, 1] + corner[:, 2]], axis=1) / 2


@pytest.mark.parametrize("seed", range(6))
def test_the_town_needs_no_more_than_a_triangle_for_each_wall_piece(seed):
    city = simulate(TOWN, seed).city
    assert 2 * len(mesh_buildings(city, None).quads) <= len(city.walls)


def test_merged_walls_cover_every_piece_but_the_doorways_and_face_outward():
    city = simulate(VILLAGE).city
    meshes = mesh_buildings(city, None)
    perimeter = 2 * (city.floors.width + city.floors.height).sum()
    doorways = len(city.buildings) * 1.5 * 2.31
    assert areas(facades(meshes.quads)).sum() == pytest.approx(perimeter * 9 - doorways)

    floors = city.floors
    middles = np.stack([floors.x + floors.width / 2, floors.storey, floors.y + floors.height / 2], axis=1) * 3
    away = meshes.quads["position"].mean(axis=1) - np.repeat(middles, meshes.counts, axis=0)
    assert (
        (away * meshes.quads["normal"][:, 0]).sum(axis=1)[meshes.quads["tile"][:, 0] >= FIRST_FACADE_TILE] > 0
    ).all()


def test_every_floor_has_a_slab_and_roofs_cover_every_footprint():
    city = simulate(VILLAGE).city
    quads = mesh_buildings(city, None).quads
    coverings = Tile.FLOORBOARDS, Tile.CARPET, Tile.FLOOR_TILES, Tile.SCREED
    assert sum(len(of_tile(quads, tile)) for tile in coverings) == len(city.floors)
    decks = of_tile(quads, Tile.ROOF_DECK)["position"].mean(axis=1)
    roofed = city.building_at[(decks[:, 2] // 3).astype(int), (decks[:, 0] // 3).astype(int)]
    highest = np.zeros(len(city.buildings))
    np.maximum.at(highest, roofed, decks[:, 1])
    assert (highest > city.buildings.floor_count * 3 - 0.3).all()


def test_a_fixed_camera_drops_about_half_of_the_wall_faces():
    city = simulate(TOWN).city
    every, kept = (len(facades(mesh_buildings(city, rays).quads)) for rays in (None, fixed_view_rays()))
    assert 0.45 < kept / every < 0.58


def test_a_hole_in_an_upper_floor_gets_edges_and_shows_an_inside():
    city = simulate("OOOOO " * 5).city
    sealed = mesh_floors(city, np.array([1])).quads
    assert len(sealed) <= 9
    assert sealed["sunlit"].all()
    blast(city, (0, 4.5, 7.5), 1, 1000)
    holed = mesh_floors(city, np.array([1])).quads
    assert {Tile.RUBBLE, Tile.CARPET, Tile.CEILING, Tile.PLASTER} <= set(holed["tile"][:, 0].tolist())
    assert 4.5 < areas(facades(sealed)).sum() - areas(facades(holed)).sum() < 8.5


def test_kerbs_line_both_sides_of_a_road():
    kerbs = of_tile(ground("...... ###### ###### ......"), Tile.TRIM)
    tops = kerbs[kerbs["normal"][:, 0, 1] > 120]
    assert sorted(tops["position"][..., 2].mean(axis=1)) == pytest.approx([3, 9], abs=0.1)
    assert np.ptp(tops["position"][..., 0], axis=1) == pytest.approx(18)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("width", [1, 2, 3])
def test_one_unbroken_lane_line_follows_a_bend(turns, width):
    cells = np.zeros((24, 24), np.uint8)
    cells[3 : 3 + width, 3:] = cells[3:, 3 : 3 + width] = 1
    cells = np.rot90(cells, turns).copy()
    quads = ground(cells)
    ends = line_ends(quads)
    _, uses = np.unique(ends.reshape(-1, 2).round(3), axis=0, return_counts=True)
    assert sorted(uses) == [1, 1] + [2] * (len(ends) - 1)
    x, z = ends.mean(axis=1).astype(int).T
    assert cells[z, x].all()
    assert (of_tile(quads, Tile.LANE_LINE)["normal"][:, 0, 1] == 127).all()
    assert not len(of_tile(quads, Tile.CROSSING))


@pytest.mark.parametrize("arms", [3, 4])
def test_lines_stop_at_a_junction_and_each_arm_gets_a_crossing(arms):
    cells = np.zeros((22, 22), np.uint8)
    cells[10:12] = cells[(10 if arms == 3 else 0) :, 10:12] = 1
    quads = ground(cells)
    assert len(line_ends(quads)) == arms
    assert np.abs(line_ends(quads) - 11).max(axis=-1).min() == pytest.approx(2)
    assert of_tile(quads, Tile.CROSSING)["normal"][:, 0, 1].tolist() == [127] * arms


def test_a_lane_line_runs_down_the_middle_of_a_slanting_road():
    y, x = np.mgrid[:30, :50] + 0.5
    ends = line_ends(ground((np.abs(y - 3 - x / 2) < 1.6).astype(np.uint8))).reshape(-1, 2)
    assert np.abs(ends[:, 1] - 3 - ends[:, 0] / 2).max() <= 0.5
    assert np.ptp(ends[:, 0]) > 44


def test_a_road_over_water_is_a_bridge_with_parapets_and_water_beneath():
    quads = ground("..##.. ~~##~~ ~~##~~ ..##..")
    water, stone = of_tile(quads, Tile.WATER), of_tile(quads, Tile.QUAY)
    assert areas(water).sum() == pytest.approx(12 * 9)
    assert water["position"][..., 1] == pytest.approx(WATER_LEVEL)
    assert areas(stone[stone["position"][..., 1].min(axis=1) > 0.5]).sum() > 2 * 6 * 0.4
    assert areas(of_tile(quads, Tile.ASPHALT)).sum() == pytest.approx(8 * 9)


@pytest.mark.parametrize("drawing", [".", "#", "~", "@", "H", "#~#~#", "# ~ #", ONE_HOUSE])
def test_the_smallest_maps_have_ground(drawing):
    assert areas(ground(drawing)).sum() >= paint(drawing).size * 9
