import itertools

import numpy as np
import pytest
from ai.scenes import simulation
from city.towers import STREET, act, floors_of, roof_of, tower, walk_to
from hypothesis import given, settings
from hypothesis import strategies as st
from support import TOWN, VILLAGE, save_box, simulate

import glowtown
from glowtown.city.canvas import BAY
from glowtown.city.collision import is_clear
from glowtown.city.facades import FACADES
from glowtown.city.geometry.interiors import mesh_interior
from glowtown.city.textures import paint_tiles
from glowtown.city.tiles import FIRST_FACADE_TILE
from glowtown.city.windows import GLAZINGS
from glowtown.core.jobs import drain

SIDES = st.integers(3, 12)


@settings(max_examples=30)
@given(st.sampled_from("HSOF"), SIDES, SIDES, st.integers(0, 999), st.sampled_from([2, 3, 3, 3, 5]))
def test_every_room_can_be_walked_to_from_the_street(tmp_path_factory, letter, width, height, seed, cell):
    game = tower(tmp_path_factory.mktemp("lot"), letter, 2, width, height, seed=seed, cell_metres=cell)
    city = simulation(game).city
    for floor in floors_of(game):
        assert floor.rooms
        for room in floor.rooms:
            assert room.position.y == floor.base and is_clear(city, room.position, 0.4), room
            assert game.find_path(STREET, room.position), room
    rooms = floors_of(game)[0].rooms[-1:] + floors_of(game)[1].rooms[:3]
    assert all(walk_to(game, room.position) for room in rooms)


@settings(max_examples=40)
@given(st.sampled_from("HSOF"), SIDES, SIDES, st.integers(0, 999))
def test_the_middle_of_every_floor_is_left_clear(tmp_path_factory, letter, width, height, seed):
    game = tower(tmp_path_factory.mktemp("lot"), letter, 2, width, height, seed=seed)
    for floor in floors_of(game):
        x, z = (floor.x + floor.width / 2) * 3, (floor.y + floor.height / 2) * 3
        assert game.raycast((x, floor.base + 2.5, z), (0, -1, 0)).position.y == pytest.approx(floor.base, abs=0.05)
        assert is_clear(simulation(game).city, (x, floor.base, z), 0.4)


@pytest.mark.parametrize(
    ("letter", "downstairs", "upstairs"),
    [
        ("H", {"hallway", "living_room", "kitchen"}, {"bedroom", "bathroom"}),
        ("S", {"shop", "store"}, {"bedroom"}),
        ("O", {"lobby", "core"}, {"core", "office", "meeting_room"}),
        ("F", {"factory_hall", "office"}, {"factory_hall"}),
    ],
)
def test_rooms_suit_their_building_and_stairs_lead_to_the_top(tmp_path, letter, downstairs, upstairs):
    game = tower(tmp_path, letter, 3, 8, 7)
    ground, *_, top = floors_of(game)
    assert downstairs <= {room.kind for room in ground.rooms}
    assert upstairs <= {room.kind for room in top.rooms}
    assert walk_to(game, top.rooms[0].position)
    assert game.city.floor_at(game.player.position) == top
    if top.stairs:
        assert walk_to(game, roof_of(game)) and game.city.floor_at(game.player.position) is None
    assert walk_to(game, STREET)


def test_a_city_makes_no_interior_until_one_is_needed():
    game = glowtown.Game(TOWN)
    game.step(30)
    assert not [key for key in simulation(game).city.cache if key[0] in ("plan", "furniture")]


@pytest.mark.parametrize(
    "asking", [{"extra": "interior = false"}, {"pins": [{"x": 4, "y": 4, "width": 6, "height": 5, "interior": False}]}]
)
def test_a_legend_or_a_pin_can_ask_for_no_interior(tmp_path, asking):
    game = tower(tmp_path, **asking)
    assert [(each.rooms, len(each.partitions), each.stairs) for each in floors_of(game)] == [([], 0, None)] * 3
    for z in np.arange(12.5, 27, 1):
        assert game.raycast((12.5, 0.5, z), (1, 0, 0)).position.x == pytest.approx(30)


def test_nothing_is_generated_over_a_placed_object(tmp_path):
    def hits(game):
        """Straight down, all over the model's footprint."""
        places = itertools.product(np.arange(14.1, 22, 0.2), [2.6], np.arange(14.1, 20, 0.2))
        return {round(game.raycast(at, (0, -1, 0), ignore=game.find("piano")).position.y, 1) for at in places}

    def blocked(game):
        return [z for z in np.arange(14.1, 20) if game.raycast((14.1, 1, z), (1, 0, 0), 7.8, ignore=game.find("piano"))]

    save_box(tmp_path / "with", "piano", low=(-4, 0, -3), high=(4, 2, 3))
    game = tower(tmp_path / "with", "H", objects=[{"model": "piano.obj", "name": "piano", "position": [18, 0, 17]}])
    assert (hits(game), blocked(game)) == ({0}, [])
    assert walk_to(game, floors_of(game)[2].rooms[0].position)
    plain = tower(tmp_path / "without", "H")
    assert len(hits(plain)) > 1 and blocked(plain)


def test_furniture_never_blocks_the_gap_where_a_placed_object_has_displaced_a_partition(tmp_path):
    crate = {"model": "box", "position": [15, 4, 15], "scale": 0.5}
    game = tower(tmp_path, "O", 2, 6, 7, seed=2, objects=[crate])
    assert all(game.find_path(STREET, room.position) for room in floors_of(game)[1].rooms)


def test_a_partition_breaks_like_any_wall_and_goes_with_its_floor(tmp_path):
    game, heard = tower(tmp_path, "H", dressing=0), []

    @game.hook
    def on_wall_destroyed(wall):
        heard.append(wall)

    floor = floors_of(game)[1]
    wall = next(each for each in floor.partitions if each.opening == "plain" and each.position.x % 3 == 0)
    ray = wall.position - (0.5, 0, 0), (1, 0, 0), 1
    assert (wall.kind, wall.floor, game.raycast(*ray).wall) == ("partition", floor, wall)
    assert not wall.damage(30) and wall.health == wall.max_health - 30
    assert game.blast(wall.position, 1, 999) == 1
    game.step()
    assert (heard, game.raycast(*ray)) == ([wall], None)
    assert wall.barricade(40) and game.raycast(*ray).wall == wall
    assert wall.repair() and (wall.health, wall.barricade_health) == (wall.max_health, 0)

    for outer in floor.walls:
        outer.damage(999)
    game.step(90)
    assert (floor.standing, wall.health, floor.stairs.health, game.raycast(*ray)) == (False, 0, 0, None)


@pytest.mark.parametrize("letter", "HSOF")
def test_a_broken_window_is_seen_and_shot_through_but_is_no_doorway(tmp_path, letter):
    game = tower(tmp_path, letter, dressing=0)
    wall = floors_of(game)[1].walls[2]
    x, _, z = wall.position
    eyes = [(x + 0.5, 4.8, z + aside) for aside in (-0.3, 0.3)]
    outside = [(x - 9, 4.8, z) for _, _, z in eyes]
    assert not any(map(game.line_of_sight, eyes, outside))
    wall.damage(1)
    assert all(map(game.line_of_sight, eyes, outside))
    assert game.raycast(eyes[0], (-1, 0, 0)) is None
    assert game.raycast(eyes[0], (-1, 0, 0), through_windows=False).wall == wall
    assert game.raycast((x + 0.5, 3.3, z), (-1, 0, 0)).wall == wall
    game.player.position = x + 0.7, 3, z
    assert act(game, 30, move=(-1, 0)).x > x
    wall.repair()
    assert not any(map(game.line_of_sight, eyes, outside))


def test_with_no_crosshair_the_blaster_fires_through_a_window_only_at_something(tmp_path):
    game = tower(tmp_path, "H", dressing=0)
    wall = floors_of(game)[0].walls[2]
    x, _, z = wall.position
    game.player.position = x + 0.7, 0, z + 0.3
    wall.damage(1)
    horde = game.spawn_horde(1, at=(x - 9, 0, z + 0.3))
    act(game, fire=True, aim=(-1, 0, 0))
    assert (horde.count, wall.health) == (0, wall.max_health - 1)
    act(game, 30, fire=True, aim=(-1, 0, 0))
    assert wall.health == 0


def test_panes_are_where_the_facades_textures_have_glass():
    tiles = drain(paint_tiles())
    for index, glazing in enumerate(GLAZINGS):
        facade, variant = divmod(index, 3)
        top, left = ((BAY, 0), (BAY, BAY), (0, 0))[variant]
        glass = tiles[FIRST_FACADE_TILE + 2 * facade + 1, top : top + BAY, left : left + BAY, 3] > 100
        panes = np.zeros_like(glass)
        for x, y, right, bottom in glazing.panes:
            panes[y:bottom, x:right] = True
        assert (glass & panes).sum() >= max(0.7 * glass.sum(), 0.5 * panes.sum()), (FACADES[facade].name, variant)


def test_no_partition_shows_through_an_outer_wall():
    city = simulate(VILLAGE).city
    for floor in range(0, len(city.floors), 9):
        left, back, right, front = city.floors.area(floor).in_metres(3)
        corners = mesh_interior(city, floor, is_bare=False)["position"][..., ::2]
        assert ((corners > (left, back)) & (corners < (right, front))).all()
