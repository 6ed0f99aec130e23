"""Building in play."""

import numpy as np
import pytest
from ai.scenes import play, run_until, simulation
from city.towers import act, walk_to
from hypothesis import given, settings
from hypothesis import strategies as st
from support import VILLAGE

import glowtown
from glowtown.city.grids import wall_cells
from glowtown.sim.horde.ground import ground_of

RIVER = " ".join(["@.......~~~........."] + ["........~~~........."] * 8 + ["HHH.....~~~........."] * 3)
FAR_BANK = 52.5, 0, 4.5


@pytest.fixture
def game(tmp_path):
    return play(tmp_path, RIVER, (4.5, 0, 4.5))


def test_a_bridge_opens_a_way_for_players_paths_and_hordes_and_water_closes_it(game):
    horde = game.spawn_horde(10, at=FAR_BANK, kind="runner")
    horde.chase((4.5, 0, 13.5))
    game.step(60)
    assert game.find_path(game.player, FAR_BANK) is None
    game.city.paint("road", 8, 4, 3, 2)
    assert game.city.ground_at((28, 0, 13)) == "road"
    run_until(game, lambda: horde.positions[:, 0].max() < 20, 20)
    assert walk_to(game, FAR_BANK)
    game.player.position = 28, 0, 13
    game.city.paint("water", 8, 0, 3, 12)
    assert game.city.ground_at(game.player.position) == "ground"
    assert game.find_path((4.5, 0, 4.5), FAR_BANK) is None


def test_a_painted_building_is_like_any_other(game):
    game.city.paint("office", 13, 3, 5, 5)
    office = game.city.building_at((45, 0, 15))
    assert (office.type, office.x, office.width, len(game.city.buildings)) == ("office", 13, 5, 2)
    assert game.raycast((36, 4.5, 16.5), (1, 0, 0)).wall.floor == office.floors[1]
    ball = game.spawn("sphere", position=(36, 0.5, 10.5), body={})
    ball.velocity = 20, 0, 0
    game.player.position = FAR_BANK
    assert walk_to(game, office.floors[2].rooms[0].position) and ball.position.x < 39
    for wall in office.floors[0].walls:
        wall.damage(999)
    x, y, z = act(game, 150)
    assert (
        y == pytest.approx(game.raycast((x, y + 1, z), (0, -1, 0)).position.y)
        and y < 3
        and not office.floors[3].standing
    )


def test_handles_and_damage_survive_elsewhere_and_what_is_painted_over_is_gone(game):
    [house] = game.city.buildings
    wall = house.floors[0].walls[1]
    wall.damage(25)
    for x in range(12, 17):
        game.city.paint("shop", x, 0, 4, 4)
    assert (game.city.buildings[0], wall.health) == (house, wall.max_health - 25)
    assert game.raycast(wall.position - (1, 1.2, 0), (1, 0, 0)).wall == wall
    game.city.paint("park", 0, 9, 3, 3)
    assert house not in game.city.buildings and not house.floors[0].standing
    assert (wall.health, wall.damage(5), wall.repair()) == (0, False, False)
    assert game.city.building_at((4, 0, 31)) is None


@pytest.mark.parametrize(
    ("arguments", "complaint"), [(("lava", 0, 0), "lava.*road"), (("road", 0.5, 0), "x"), (("road", 0, 0, -1), "width")]
)
def test_a_mistake_is_named_and_changes_nothing(game, arguments, complaint):
    with pytest.raises((ValueError, TypeError), match=complaint):
        game.city.paint(*arguments)
    assert not simulation(game).city.strokes


def test_a_restart_has_the_map_as_it_was(game):
    game.city.paint("road", 0, 0, 99, 99)
    game.load_level("map")
    game.step()
    assert game.city.ground_at((28, 0, 13)) == "water" and len(game.city.buildings) == 1


STROKES = st.tuples(
    st.sampled_from(["road", "water", "park", "ground", "house", "shop", "office", "factory"]),
    *[st.integers(14, 40)] * 2,
    *[st.integers(1, 8)] * 2,
)


@settings(max_examples=12)
@given(st.lists(STROKES, min_size=1, max_size=6))
def test_after_any_strokes_the_grids_agree_with_the_tables_and_a_save_goes_on_exactly(strokes):
    game = glowtown.Game(VILLAGE)
    game.spawn_horde(40, at=(90, 0, 90), spread=40, kind="runner").chase(game.player)
    for stroke in strokes:
        game.blast((3 * stroke[1] + 9, 1, 3 * stroke[2]), 7, 150)
        game.step(4)
        game.city.paint(*stroke)
    city = simulation(game).city
    lots, collision = np.full_like(city.building_at, -1), np.zeros_like(city.collision)
    for building in game.city.buildings:
        window = np.s_[building.y : building.y + building.height, building.x : building.x + building.width]
        assert (lots[window] == -1).all()
        lots[window] = building._row
        pieces = city.walls_of(city.buildings.first_floor[[building._row]])
        collision[city.walls.y[pieces], city.walls.x[pieces]] = wall_cells(city, pieces)[0]
    assert np.array_equal(lots, city.building_at) and np.array_equal(collision, city.collision)
    assert np.array_equal(simulation(game).horde.link().grounds[0].water, ground_of(city).water)

    game.save()
    game.step(20)
    first = simulation(game).state_hash()
    game.load()
    game.step(20)
    assert simulation(game).state_hash() == first
    game.close()
