from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import make_project

import glowtown
from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.model import FloorState
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.hosts.game import internals
from glowtown.render.city.meshes import CityMeshes
from glowtown.render.particles import POOLS, Particles
from glowtown.world.actions import Actions

TOWER = "............ " * 2 + "..HHHHHHHH.. " * 8 + "@........... ############"
LEGEND = "[buildings.house]\nfloors = [4, 4]\ninterior = false"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = {
        "legend.toml": LEGEND,
        "level.json": {"legend": "legend.toml"},
        "count.lua": "function on_damage(n) self:set('hurt', n) end",
    }
    return make_project(tmp_path_factory.mktemp("tower"), files, TOWER)


@pytest.fixture
def game(folder):
    return glowtown.Game(folder)


def floors_of(game):
    return game.city.buildings[0].floors


def knock_out(game, storey, places):
    for place in places:
        floors_of(game)[storey].walls[place].damage(999)


def holes(game):
    return [[at for at, wall in enumerate(floor.walls) if not wall.health] for floor in floors_of(game)]


def test_pieces_over_a_wide_gap_fall_and_leave_an_arch(game):
    knock_out(game, 0, [1, 2, 3, 4, 5, 10, 11])
    game.step(60)
    assert holes(game) == [[1, 2, 3, 4, 5, 10, 11], [2, 3, 4], [3], []]
    assert all(floor.standing for floor in floors_of(game))


def test_a_floor_that_fails_brings_down_what_stands_on_it_over_a_second_or_two(game):
    heard = []

    @game.hook
    def on_collapse(building, floor):
        heard.append(floor)

    @game.hook
    def on_wall_destroyed(wall):
        heard.append(wall)

    knock_out(game, 2, range(0, 28, 2))
    game.step(20)
    assert [floor.standing for floor in floors_of(game)] == [True, True, False, False]
    assert holes(game)[3] == []
    game.step(45)
    assert [len(each) for each in holes(game)] == [0, 0, 28, 28]
    assert len(heard) == len(set(heard)) == 57
    assert floors_of(game)[2] in heard
    assert all(wall.health < wall.max_health for wall in floors_of(game)[1].walls)
    assert game.raycast((18, 50, 18), (0, -1, 0)).position[1] == pytest.approx(6)


def test_a_fallen_building_crushes_what_is_under_it_and_leaves_rubble_that_slows(game):
    crushed, game.player.position = [], (18, 0, 18)
    inside, beside, clear = (game.spawn(position=(x, 1, 18), script="count.lua") for x in (18, 31, 35))
    horde = game.spawn_horde(20, at=[(12, 0, 12)], spread=2)

    @game.hook
    def on_crush(player, damage):
        crushed.append((player, damage))

    knock_out(game, 0, range(0, 28, 2))
    game.step(90)
    assert (crushed, len(horde.positions)) == ([(game.player, 1000)], 0)
    assert (inside.get("hurt"), beside.get("hurt"), clear.get("hurt")) == (1000, 160, None)
    for _ in range(30):
        internals(game).tick([Actions(move=(1, 0))])
    assert game.player.position[0] == pytest.approx(18 + 5.5 * 0.55)
    assert not floors_of(game)[0].walls[3].repair()


def test_a_barricade_blocks_a_hole_takes_damage_first_and_a_wall_can_be_rebuilt(game):
    wall, ray = floors_of(game)[0].walls[3], ((0, 0.5, 16.5), (1, 0, 0))

    def gets_in():
        game.player.position = (4, 0, 16.5)
        for _ in range(30):
            internals(game).tick([Actions(move=(1, 0))])
        assert (game.raycast(*ray).wall == wall) == (game.player.position[0] < 6)
        return game.player.position[0] > 6

    assert not wall.barricade()
    assert wall.damage(999) and gets_in()
    assert wall.barricade(50) and not gets_in()
    wall.damage(30)
    assert wall.barricade_health == 20 and not gets_in()
    wall.damage(20)
    assert gets_in()
    assert wall.repair(10) and not gets_in()
    assert wall.repair() and wall.health == wall.max_health


@pytest.mark.parametrize("ticks", [0, 3, 25, 45, 100])
def test_a_game_saved_in_the_middle_of_a_collapse_ends_the_same(game, folder, ticks):
    game.spawn_horde(50, at=[(3, 0, 20)]).chase(game.player)
    knock_out(game, 1, range(14))
    game.step(ticks)
    game.save()
    other = glowtown.Game(folder)
    other.load()
    for each in (game, other):
        each.step(150)
    assert not floors_of(other)[1].standing
    assert internals(other).simulation.state_hash() == internals(game).simulation.state_hash()


CHANGES = st.tuples(st.sampled_from(["gap", "board", "repair", "wait"]), st.integers(0, 3), st.integers(0, 27))


@settings(max_examples=25)
@given(st.lists(CHANGES, max_size=12))
def test_after_anything_no_floor_floats_and_the_mesh_is_the_one_built_from_scratch(folder, jobs, changes):
    game = glowtown.Game(folder)
    city = internals(game).simulation.city
    with closing(OpenGLDevice.headless()) as device:
        meshes = CityMeshes(device, city, jobs)
        for change, storey, place in [*changes, ("wait", 0, 300)]:
            meshes.update(wait=True)
            wall = floors_of(game)[storey].walls[place % 28]
            if change == "gap":
                knock_out(game, storey, range(place // 3, place + 1))
            elif change == "wait":
                game.step(place)
            else:
                (wall.barricade if change == "board" else wall.repair)()
        meshes.update(wait=True)
        assert FloorState.FALLING not in city.floors.state
        assert (np.diff(city.floors.state.astype(int)) >= 0).all()
        [chunk] = [chunk for chunk in meshes.chunks if len(chunk.floors)]
        fresh = mesh_floors(city, np.arange(4)).quads
        held = device.read_buffer(chunk.quads.buffer, chunk.quads.end * fresh[0].nbytes)
        quads = {held[at : at + fresh[0].nbytes] for at in range(0, len(held), fresh[0].nbytes)}
        assert quads - {bytes(fresh[0].nbytes)} == {quad.tobytes() for quad in fresh}


def test_particles_are_bounded_and_go_when_they_are_spent(game, device):
    particles, simulation = Particles(device, materials=None), internals(game).simulation
    for kind in ("puff", "chip") * 5:
        game.particles((0, 5, 0), kind=kind, count=2000, seconds=1)
    particles.update(simulation.snapshot())
    assert {kind: len(rows) for kind, rows in particles.rows.items()} == POOLS
    game.step(31)
    particles.update(simulation.snapshot())
    assert not any(map(len, particles.rows.values()))
