"""Bodies in rivers and ponds."""

import pytest
from physics.conformance import near, put, put_walker
from physics.test_city_bodies import Counting
from support import save_map

import glowtown
from glowtown.city.geometry.ground import BED_LEVEL, WATER_LEVEL

RIVER = "@...~~~~~~..HHH " + "....~~~~~~..HHH " * 11


@pytest.fixture
def physics():
    return Counting()


@pytest.fixture
def game(tmp_path, physics):
    return glowtown.Game(save_map(tmp_path, RIVER), physics=physics)


def steps_in_a_second(game, physics):
    before = physics.steps
    game.step(30)
    return physics.steps - before


def test_a_body_floats_as_deep_as_its_density_says_or_sinks(game):
    crates = [put(game, (20, 2, 4 + 4 * n), mass=mass) for n, mass in enumerate((0, 500, 800, 1200, 8000))]
    game.step(400)
    draughts = [WATER_LEVEL + 0.5 - crate.position[1] for crate in crates]
    near(draughts, [0.3, 0.5, 0.8, *[WATER_LEVEL - BED_LEVEL] * 2], 0.07)


@pytest.mark.parametrize("visual", ["box", "sphere", "cylinder", "capsule"])
@pytest.mark.parametrize("scale", [0.05, 1, (2, 0.1, 3), 4])
def test_any_light_shape_settles_on_the_surface_and_then_costs_nothing(game, physics, visual, scale):
    thing = put(game, (21, 5, 15), visual=visual, scale=scale, rotation=(0.3, 0.1, 0.2, 0.9), mass=0.01)
    game.step(600)
    near(thing.position[1], WATER_LEVEL + 0.8, 0.95)
    assert steps_in_a_second(game, physics) == 0


def test_a_settled_raft_wakes_when_something_lands_on_it(game, physics):
    raft = put(game, (21, 0, 15), scale=(3, 0.6, 3), mass=2000)
    game.step(300)
    height = raft.position[1]
    assert raft.sleeping
    cargo = put(game, (21, 0.5, 15), mass=900)
    game.step(400)
    near(raft.position[1], height - 0.1, 0.03)
    near(cargo.position[1], raft.position[1] + 0.8)
    assert steps_in_a_second(game, physics) == 0


def test_a_pond_holds_bodies_until_it_is_removed():
    game = glowtown.Game()
    pond = game.add_pond((5, 10, 5), 3, depth=2)
    cork, stone = put(game, (5, 14, 4)), put(game, (5, 14, 6), mass=3000)
    game.step(120)
    cork.push((6, 0, 0))
    game.step(200)
    near([cork.position[1], stone.position[1]], [pond.water_height + 0.2, 10.55])
    assert 5.5 < cork.position[0] < 8
    pond.remove()
    pond.remove()
    game.step(60)
    assert max(cork.position[1], stone.position[1]) < 0
    assert game.ponds == []


def test_a_pond_lifts_what_was_asleep_there_and_stops_a_character(game):
    crate, walker = put(game, (-20, 0.5, 0)), put_walker(game, -30)
    game.step(150)
    game.add_pond((-20, 0, 0), 3, depth=1.5)
    walker.walk((3, 0, 0))
    game.step(150)
    near(crate.position[1], 1.7)
    near(walker.position[0], -24, 0.2)


def test_one_line_of_lua_makes_a_pond_that_is_saved_and_needs_no_physics(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOWTOWN_DATA_DIR", str(tmp_path / "saves"))
    save_map(tmp_path, RIVER)
    (tmp_path / "main.lua").write_text("function on_start() game.add_pond({1, 2, 3}, 5, {depth = 1.5}) end")
    (tmp_path / "game.toml").write_text('script = "main.lua"')
    (tmp_path / "level.json").write_text("{}")
    game = glowtown.Game(tmp_path, physics=False)
    game.step(2)
    game.save()
    game.ponds[0].remove()
    game.load()
    game.step()
    assert [(pond.position, pond.radius, pond.water_height) for pond in game.ponds] == [((1, 2, 3), 5, 3.5)]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [([(0, 0)], {}, "position"), ([(0, 0, 0), 0], {}, "radius"), ([(0, 0, 0)], {"depth": float("nan")}, "depth")],
)
def test_a_bad_pond_is_refused(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        glowtown.Game().add_pond(*arguments, **options)
