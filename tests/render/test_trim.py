"""The trim on near facades: where it is put, and when it is drawn."""

from dataclasses import replace

import numpy as np
import pytest
from support import TOWN, paint, simulate

from glowtown.city.areas import Area
from glowtown.city.damage import damage_walls, repair_wall, set_floors
from glowtown.city.generate import generate_city
from glowtown.city.geometry import mouldings as columns
from glowtown.city.geometry.trim import trim_floors
from glowtown.city.liveries import joinery_colours
from glowtown.city.model import ALONG, DOOR_HEIGHT, DOOR_WIDTH, FloorState, Opening, Stroke
from glowtown.city.painting import apply_stroke
from glowtown.core.jobs import SlicedRunner, drain
from glowtown.level.legend import DEFAULT_LEGEND, Legend
from glowtown.level.level import Level
from glowtown.render.camera.cameras import overview
from glowtown.render.camera.frustum import Frustums
from glowtown.render.camera.view import View
from glowtown.render.city.trim import TrimPainter
from glowtown.render.passes import Pass
from glowtown.render.pipelines import Pipelines

HOUSE = "@........ " + "..HHHH... " * 4 + "......... " * 4 + "######### "
BEFORE_THE_HOUSE = View((12, 4, 34), (12, 4, 15))


class Drawn:
    """The painter alone, and the mouldings that it draws."""

    def __init__(self, device, jobs, game, budget=100_000):
        self.device, self.game, self.pipelines, self.frustums = device, game, Pipelines(device), Frustums()
        self.painter = TrimPainter(device, game.city, jobs, budget, near_faces=False)

    def rows(self, view=BEFORE_THE_HOUSE, cut=None, wait=True):
        view = view.fitted((1280, 720))
        drawing = Pass.main(self.game.snapshot(), view, view.matrix(0.2, 9000), 720, (), self.pipelines, self.frustums)
        self.painter.update(wait)
        draws = self.painter.draws(drawing, cut or {})
        data = [self.device.read_buffer(draw.instances, 4 * columns.COLUMNS * draw.instance_count) for draw in draws]
        return np.frombuffer(b"".join(data), np.float32).reshape(-1, columns.COLUMNS)


def points_in(rows):
    """(n, 3): a lattice through each moulding, just inside its faces."""
    along, up, out = np.reshape(np.meshgrid(np.linspace(0.02, 0.98, 9), (0.1, 0.9), (0.1, 0.98)), (3, 1, -1))
    column = rows.T[..., None]
    x, y, z = column[columns.START]
    way_x, way_z = column[columns.WAY]
    depth = column[columns.BACK] + out * (column[columns.FRONT] - column[columns.BACK])
    left, right = -depth * column[columns.LEFT_MITRE], column[columns.LENGTH] + depth * column[columns.RIGHT_MITRE]
    metres = left + along * (right - left)
    front = column[columns.FRONT_FOOT] * (1 - up) + column[columns.FRONT_TOP] * up
    height = y + up * column[columns.HEIGHT] * (1 - out) + front * out
    return np.stack([x + way_x * metres - way_z * depth, height, z + way_z * metres + way_x * depth], -1).reshape(-1, 3)


def crowded_city(seed):
    """Lots of every type and height, which touch each other."""
    chance = np.random.default_rng(seed)
    rows = ["".join(letter * 6 for letter in chance.choice([*"HHSSOF.#"], 5)) for _ in range(4)]
    cells = paint(" ".join(row for row in rows for _ in range(6)))
    cell_metres, floor_metres = ((3.0, 3.0), (2.0, 2.5), (5.0, 4.5))[seed % 3]
    return generate_city(Level(cells, DEFAULT_LEGEND, seed, cell_metres=cell_metres, floor_metres=floor_metres))


@pytest.mark.parametrize("seed", range(6))
def test_none_reaches_into_a_neighbour_or_across_a_doorway(seed):
    city = crowded_city(seed)
    cell, height = city.level.cell_metres, city.level.floor_metres
    trims = drain(trim_floors(city, np.arange(len(city.floors))))
    for floor, trim in enumerate(trims):
        cells = np.unique((points_in(trim.whole)[:, ::2] // cell).astype(int), axis=0).tolist()
        assert {city.floor_at(x, y, city.floors.storey.item(floor)) for x, y in cells} <= {-1, floor}
    doors = np.flatnonzero(city.walls.opening == Opening.DOOR)
    for door, middle in zip(doors, city.wall_positions(doors), strict=True):
        trim = trims[city.walls.floor[door]]
        points = points_in(trim.mouldings[trim.walls == door])
        across = np.abs((points - middle)[:, ::2] @ ALONG[city.walls.side[door]])
        is_level = (points[:, 1] > 0.1) & (points[:, 1] < DOOR_HEIGHT * height - 0.05)
        assert not (is_level & (across < DOOR_WIDTH * cell / 2 - 0.04)).any()
    assert sum(len(trim.whole) for trim in trims) > 5 * len(trims)


def test_each_moulding_belongs_to_the_piece_behind_it_and_any_floors_can_be_trimmed_alone():
    city = crowded_city(0)
    floors = np.arange(len(city.floors))
    trims = drain(trim_floors(city, floors))
    for trim, alone in zip(trims[::5], drain(trim_floors(city, floors[::5])), strict=True):
        assert np.array_equal(trim.whole, alone.whole)
        cells = np.stack([city.walls.x[trim.walls], city.walls.y[trim.walls]], axis=1)
        assert (np.abs(trim.mouldings[:, 0:3:2] - (cells + 0.5) * 3) < 1.8).all()


def test_houses_in_a_terrace_have_doors_of_different_colours():
    city = simulate(("H" * 120 + " ") * 4 + "#" * 120).city
    colours = joinery_colours(city, np.argsort(city.buildings.x))
    assert len(colours) > 8 and (colours[1:] != colours[:-1]).any(axis=1).all()


def test_it_goes_with_its_wall_its_floor_and_a_cut_and_comes_back(device, jobs):
    game = simulate(HOUSE, legend=Legend(DEFAULT_LEGEND.colours, with_types(floors=(3, 3))))
    drawn, city = Drawn(device, jobs, game), game.city
    whole = drawn.rows()
    door = np.flatnonzero(city.walls.opening == Opening.DOOR)

    def on_its_bay(rows):
        return (np.abs(points_in(rows) - city.wall_positions(door)) < 1.4).all(axis=1).sum()

    damage_walls(city, door, np.array([1000]))
    assert on_its_bay(drawn.rows()) == 0 < on_its_bay(whole)
    repair_wall(city, int(door[0]), 1)
    assert np.array_equal(drawn.rows(), whole)
    assert 2 < points_in(drawn.rows(cut={0: 0}))[:, 1].max() < 3
    set_floors(city, np.array([1, 2]), FloorState.FALLING)
    assert 2 < points_in(drawn.rows())[:, 1].max() < 3.1


def with_types(**changes):
    return tuple(replace(kind, **changes) for kind in DEFAULT_LEGEND.building_types)


def test_walls_from_a_kit_and_an_undressed_level_have_none(device, jobs):
    game = simulate(HOUSE)
    kits = Legend(DEFAULT_LEGEND.colours, with_types(kit={"horizontal": "a.obj"}))
    assert len(Drawn(device, jobs, game).rows())
    for level in replace(game.city.level, legend=kits), replace(game.city.level, dressing=0):
        painter = Drawn(device, jobs, game)
        painter.painter.use_city(generate_city(level))
        assert not len(painter.rows())


def test_it_makes_way_for_a_neighbour_that_is_painted_in_play(device, jobs):
    game = simulate(HOUSE)
    drawn, view = Drawn(device, jobs, game), View((40, 4, 9), (18, 4, 9))

    def count_on_the_east_wall():
        return (np.abs(points_in(drawn.rows(view)) - (18.2, 1.5, 9)) < (0.2, 1, 5)).all(axis=1).sum()

    assert count_on_the_east_wall()
    apply_stroke(game.city, Stroke("shop", Area(6, 1, 3, 4)))
    assert not count_on_the_east_wall()


def test_it_is_made_only_near_the_camera_and_no_frame_waits_for_it(device):
    runner, game = SlicedRunner(), simulate(TOWN)
    drawn, view = Drawn(device, runner, game, budget=750), View((340, 1.7, 380), (400, 3, 400))
    assert not len(drawn.rows(overview(game.city, (1280, 720)))) and not len(drawn.painter)
    assert not len(drawn.rows(view, wait=False))
    for _ in range(6):
        runner.advance(10)
        rows = drawn.rows(view, wait=False)
    assert 0 < 10 * len(rows) <= 750
    assert len(drawn.painter) < len(game.city.floors) / 10
