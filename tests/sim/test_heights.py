"""The built-in player, bodies and rays above the ground, and among solid things."""

import shutil

import numpy as np
import pytest
from ai.scenes import simulation
from city.towers import STREET, act, floors_of, roof_of, tower
from support import VILLAGE, make_project

import glowtown
from glowtown import Vec3
from glowtown.city.dressing.placement import dress
from glowtown.city.dressing.things import Kind
from glowtown.core.jobs import drain

JUMP = frozenset({"jump"})


@pytest.fixture
def game(tmp_path):
    return tower(tmp_path)


def test_a_jump_goes_as_high_as_is_asked_but_not_through_a_ceiling(game):
    def peak():
        heights = [act(game, held=JUMP).y] + [act(game).y for _ in range(70)]
        assert game.player.grounded and heights[-1] == 0
        return max(heights)

    assert peak() == pytest.approx(1, abs=0.01)
    game.player.jump_height = 6
    assert peak() == pytest.approx(6, abs=0.01)
    game.player.position = floors_of(game)[0].rooms[0].position
    assert peak() == pytest.approx(2.7 - 1.75)


def test_a_player_lands_on_a_roof_and_falls_off_its_edge_or_through_a_hole(game):
    x, y, z = roof_of(game)
    game.player.position = x, y + 5, z
    assert act(game, 40).y == pytest.approx(y, abs=0.3) and game.player.grounded
    assert act(game, 90, move=(-1, 0), held=JUMP).x < 12
    assert act(game, 60).y == 0

    game.city.dress(0)
    wall = floors_of(game)[1].walls[2]
    game.player.position = wall.position + Vec3(1, -1.5, 0)
    assert act(game, 30, move=(-1, 0)).y == 3
    wall.damage(999)
    assert act(game, 30, move=(-1, 0)).y == 0


def test_a_player_falls_with_a_floor(game):
    game.player.position = roof_of(game)
    for wall in floors_of(game)[1].walls:
        wall.damage(999)
    assert act(game, 120).y == 3


def test_barricaded_or_broken_stairs_stop_the_player_and_the_path(game):
    ground, first, _ = floors_of(game)
    goal = first.rooms[0].position
    path = game.find_path(STREET, goal)

    def follows_the_old_path():
        game.player.position = STREET
        for corner in path:
            for _ in range(150):
                if (way := (corner - game.player.position) * (1, 0, 1)).length() > 0.2:
                    act(game, move=way.normalised()[::2])
        return game.player.position.y == 3

    assert ground.stairs.barricade(200)
    assert game.find_path(STREET, goal) is None and not follows_the_old_path()
    ground.stairs.damage(200)
    assert game.find_path(STREET, goal) and follows_the_old_path()
    assert ground.stairs.damage(999)
    assert game.find_path(STREET, goal) is None and not follows_the_old_path()
    assert ground.stairs.repair() and follows_the_old_path()


def test_with_no_gravity_a_player_stays_where_they_are_put(game):
    game.player.gravity, game.player.position = 0, (2, 9, 2)
    assert act(game, 30, move=(1, 0)).y == 9


def test_a_player_jumps_onto_a_body_rides_it_up_and_falls_when_it_goes(game):
    lift = game.spawn("box", position=(5, 0.4, 1.5), scale=(3, 0.8, 3), body={"kind": "kinematic"})
    assert act(game, 30, move=(1, 0)).x < 3.2
    act(game, 12, move=(1, 0), held=JUMP)
    assert act(game, 30).y == pytest.approx(0.8, abs=0.05) and game.player.grounded
    for _ in range(30):
        lift.move((0, 0.1, 0))
        act(game)
    assert act(game, 5).y == pytest.approx(3.8, abs=0.05)
    lift.destroy()
    assert act(game, 30).y == 0


@pytest.mark.parametrize("letter", "HO")
def test_a_ray_a_body_and_the_player_all_come_to_rest_at_the_same_height(tmp_path, letter):
    game, random = tower(tmp_path, letter), np.random.default_rng(0)
    starts = [room.position + Vec3(0, 1, 0) for floor in floors_of(game) for room in floor.rooms[:2]]
    starts += [floor.stairs.position + Vec3(0, 0.6, 0) for floor in floors_of(game) if floor.stairs]
    game.city.dress(0)
    starts += [(x, 14, z) for x, z in random.uniform((13, 13), (29, 26), (6, 2))]
    for start in starts:
        height = game.raycast(start, (0, -1, 0)).position.y
        game.player.position = start
        assert act(game, 35).y == pytest.approx(height, abs=0.3), start
        game.player.position = STREET
        block = game.spawn("box", position=start, scale=0.2, body={"friction": 9, "upright": True})
        game.step(40)
        assert block.position.y - 0.1 == pytest.approx(height, abs=0.3), start
        block.destroy()


def first_of(game, *kinds):
    city = simulation(game).city
    things = drain(dress(city, 0, 0, *city.surface.shape[::-1]))
    things = things[np.isin(things["kind"], kinds) & (things["position"][:, ::2] > 20).all(axis=1)]
    return Vec3(*things["position"][0].tolist())


@pytest.mark.parametrize(
    "kinds", [(Kind.LIME, Kind.OAK), (Kind.LAMP,), (Kind.VAN, Kind.SALOON)], ids=["tree", "lamp", "car"]
)
def test_dressing_stops_players_bodies_and_shots_until_it_is_wrecked_and_a_save_remembers(kinds):
    game = glowtown.Game(VILLAGE)
    place = first_of(game, *kinds) * (1, 0, 1)
    sides = (Vec3(*way) for way in ((1, 0, 0), (0, 0, 1), (-1, 0, 0), (0, 0, -1)))
    way = next(way for way in sides if game.city.ground_at(place - way * 3) in ("road", "ground", "park"))

    def passes():
        game.player.position = place - way * 3
        walked = (act(game, 19, move=way[::2]) - place).dot(way) > 0
        game.player.position = STREET
        ball = game.spawn("sphere", position=place - way * 3 + (0, 0.8, 0), scale=0.3, body={})
        ball.velocity = way * 30
        game.step(4)
        flew = (ball.position - place).dot(way) > 0
        ball.destroy()
        return [walked, flew, game.raycast(place - way * 3 + (0, 0.8, 0), way, 3.2) is None]

    game.save("whole")
    assert passes() == [False] * 3
    game.blast(place + Vec3(0, 1, 0), 2, 500)
    assert passes() == [True] * 3
    game.save("wrecked")
    assert game.load("whole") and passes() == [False] * 3
    assert game.load("wrecked") and passes() == [True] * 3


def test_dressing_can_be_cleared_from_an_area_and_brought_back():
    game = glowtown.Game(VILLAGE)
    van = first_of(game, Kind.VAN, Kind.SALOON)

    def is_there():
        return game.raycast(van + Vec3(0, 4, 0), (0, -1, 0)).position.y > 0.5

    game.city.dress(0, int(van.x // 3) + 2, 0, 9, 64)
    assert is_there()
    game.city.dress(0, int(van.x // 3), int(van.z // 3), 1, 1)
    assert not is_there()
    game.city.dress(1)
    assert is_there()


def test_dressing_keeps_off_placed_objects(tmp_path):
    van = first_of(glowtown.Game(VILLAGE), Kind.VAN, Kind.SALOON)
    objects = [{"model": "box", "name": "chest", "position": [van.x, 0.5, van.z]}]
    shutil.copy(VILLAGE, make_project(tmp_path, {"level.json": {"map": "map.png", "objects": objects}}) / "map.png")
    game = glowtown.Game(tmp_path)
    assert game.raycast(van + Vec3(0, 4, 0), (0, -1, 0), ignore=game.find("chest")).position.y < 0.1
