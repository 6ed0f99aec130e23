"""Bodies in the city."""

import numpy as np
import pytest
from physics.conformance import events, near, put, put_walker, slide
from support import MAPS, SHELLS, TOWN, VILLAGE, save_map, shell_of, simulate

import glowtown
from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.model import OUTWARD, Opening
from glowtown.city.ruins import heap_height
from glowtown.hosts.game import internals
from glowtown.physics.backends import built_in_physics
from glowtown.sim.bodies.city_colliders import floor_body
from glowtown.world.events import CITY

MIDDLE = 19.5, 13.5  # of the one house, which runs from (12, 6) to (27, 21)


class Counting:
    """A back end of a user's own, which passes everything on."""

    def __init__(self):
        self.inner, self.live, self.steps = built_in_physics(), set(), 0

    def add_body(self, body):
        self.live.add(made := self.inner.add_body(body))
        return made

    def remove_body(self, body):
        self.live.remove(body)
        self.inner.remove_body(body)

    def step(self, seconds):
        self.steps += 1
        return self.inner.step(seconds)

    def __getattr__(self, name):
        return getattr(self.inner, name)


@pytest.fixture
def game(tmp_path):
    return glowtown.Game(shell_of(tmp_path))


def city_of(game):
    return internals(game).simulation.city


def knock_out(game, *walls):
    for position in city_of(game).wall_positions(np.array(walls)):
        game.city.blast(position, radius=0.1, damage=1000)


def test_a_wall_stops_a_shot_until_there_is_a_hole_in_it(game):
    def shoot():
        shot = put(game, (8, 1.5, MIDDLE[1]), visual="sphere", scale=0.2)
        shot.velocity = (150, 0, 0)
        heard = events(game, 5, shot)
        return shot.position[0], heard

    x, heard = shoot()
    assert x < 12
    assert (heard[0].b, round(heard[0].speed)) == (CITY, 150)
    knock_out(game, city_of(game).wall_at(0, 4, 4, 0))
    near(shoot()[0], 26.6, 0.2)


def test_the_ground_and_the_slabs_have_no_seams(game):
    sliders = ("box", 1), ("box", 0.2), ("sphere", 0.3), ("cylinder", 0.5)
    for height, x, z, speed in ((0, 30, 30, 25), (city_of(game).level.floor_metres + 0.03, 13.5, 9, 10)):
        things = [
            put(game, (x, height + size / 2, z + 2 * n), visual=visual, scale=size, friction=0)
            for n, (visual, size) in enumerate(sliders)
        ]
        hops, ways = slide(game, things, (speed, 0, 0), 30)
        near(hops, 0, 0.01)
        near([thing.position.y - size / 2 for thing, (_, size) in zip(things, sliders, strict=True)], height, 0.015)
        assert min(ways) > 0.8 * speed


def test_a_character_gets_in_by_the_door_and_not_beside_it(game):
    city = city_of(game)
    (door,) = np.flatnonzero(city.walls.opening == Opening.DOOR)
    middle, out = city.wall_positions(np.array([door]))[0, ::2], OUTWARD[city.walls.side[door]]
    walkers = [put_walker(game, *(middle + 2 * out + aside * out[::-1])) for aside in (0, 1.2)]
    for walker in walkers:
        walker.walk((-3 * out[0], 0, -3 * out[1]))
    game.step(60)
    near([(walker.position[::2] - middle) @ out for walker in walkers], [-4, 0.67], 0.1)


def test_a_sleeper_sleeps_through_cracks_and_falls_when_its_floor_is_gone(game):
    city = city_of(game)
    assert len(city.floors) > 1
    crate, walker = put(game, (MIDDLE[0], 4, MIDDLE[1])), put(game, (16, 4.1, 10), "character", "capsule")
    game.step(200)
    near([crate.position[1], walker.position[1]], [3.53, 4.05])
    game.city.blast((12, 4.5, MIDDLE[1]), radius=2, damage=30)
    game.step()
    assert crate.sleeping
    knock_out(game, *np.flatnonzero(city.walls.floor == 0))
    game.step(120)
    near([y - heap_height(city, x, z) for x, y, z in (crate.position, walker.position)], [0.5, 1.02], 0.1)


def test_a_character_that_is_put_indoors_stays_under_the_ceiling(game):
    walker = put_walker(game, *MIDDLE)
    for x in (13, 20, 26.1):
        walker.position = (x, 1, MIDDLE[1])
        game.step(3)
        near(walker.position, (x, 1.02, MIDDLE[1]), 0.01)


def test_a_body_slides_out_through_a_hole_upstairs(game):
    knock_out(game, city_of(game).wall_at(1, 4, 4, 0))
    crate = put(game, (14, 3.6, MIDDLE[1]), friction=0)
    crate.velocity = (-6, 0, 0)
    game.step(90)
    assert crate.position[0] < 11
    near(crate.position[1], 0.5)


def test_solid_roofs_are_where_roofs_are_drawn():
    city = simulate(VILLAGE, legend=SHELLS).city
    for floor in city.buildings.first_floor + city.buildings.floor_count - 1:
        body = floor_body(city, floor)
        top = body.pose[1] + max(shape.centre[1] + shape.size[1] / 2 for shape in body.shapes)
        near(top, mesh_floors(city, np.array([floor])).quads["position"][..., 1].max(), 0.01)


def test_heavy_bodies_sink_in_water_and_lie_on_land_inside_the_map_and_beyond_it(tmp_path):
    game = glowtown.Game(save_map(tmp_path, "@.~~.HHH ..~~.HHH ..~~.HHH"))
    crates = [put(game, (x, 2, z), mass=5000) for x, z in ((4, 4), (9, 4), (9, 500), (-500, -500))]
    game.step(90)
    near([crate.position[1] for crate in crates], [0.5, -3.1, -3.1, 0.5])


@pytest.mark.parametrize("height", [0.2, 0, -0.3])
def test_a_body_that_starts_in_the_ground_comes_out(game, height):
    things = [put(game, (-9, height, 3 * n), visual=visual) for n, visual in enumerate(("box", "sphere", "cylinder"))]
    things.append(put(game, (-5, max(height, 0), 0), "character", "box"))
    game.step(60)
    near([thing.position[1] for thing in things], 0.5, 0.03)


@pytest.mark.parametrize("speed", [7, 13, 31])
def test_the_ground_has_no_seams_to_catch_on(game, speed):
    ball = put(game, (-40, 0.5, -30), visual="sphere", upright=True, friction=0)
    crate = put(game, (-speed / 2, 0.5, -20), friction=0)
    walker = put_walker(game, -10, -10)
    game.step(5)
    crate.velocity = ball.velocity = (speed, 0, 0)
    walker.walk((speed, 0, 0))
    events(game, 3, crate)
    assert events(game, 42) == []
    near(crate.velocity, (speed - 1.5 * 0.25 * 9.81, 0, 0), 0.3)
    near(walker.position, (-10 + 1.5 * speed, 1.02, -10), 0.1)


def test_the_player_cannot_be_squeezed_into_a_wall_by_a_body(game):
    put(game, (10, 1, 14), "static", scale=(8, 2, 0.5), rotation=glowtown.Quat.from_axis_angle((0, 1, 0), -45))
    game.player.position = (11, 0, 8)
    events(game, 90, move=(0, 1))
    assert game.player.position[0] < 11.61
    assert 13 < game.player.position[2] < 16


@pytest.mark.parametrize("source", [TOWN, MAPS / "metro-1024.png"], ids=["town", "metro"])
def test_only_the_city_near_a_body_is_solid_and_a_still_world_is_not_stepped(source):
    game = glowtown.Game(source, physics=(physics := Counting()))
    x, _, z = game.player.position
    crate = put(game, (x + 2, 1, z))
    game.step(150)
    at_home, steps = len(physics.live), physics.steps
    assert 3 <= at_home < 100
    game.step(50)
    assert physics.steps == steps
    for hop in range(20):
        crate.position = (30 * hop, 2, 30 * hop)
        game.step()
    assert len(physics.live) > 2 * at_home
    crate.position = (x + 2, 1, z)
    game.step(150)
    assert len(physics.live) == at_home
    crate.destroy()
    game.step(70)
    assert len(physics.live) == 1  # the player


def test_a_play_repeats_exactly():
    def play():
        game = glowtown.Game(VILLAGE)
        x, _, z = game.player.position
        for n in range(200):
            put(game, (x + n % 5 * 0.9, 1 + n / 4, z + n % 7 * 0.8), visual=("box", "sphere")[n % 2])
        game.step(60)
        game.blast((x, 1, z), radius=9, damage=200)
        game.step(30)
        return internals(game).simulation.state_hash()

    assert play() == play()
