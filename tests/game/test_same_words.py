"""What one of Python, Lua and the command line can ask for, the others can too."""

import numpy as np
import pytest
from support import MAPS, ONE_HOUSE, VILLAGE, make_project

import glowtown
from glowtown.modules import MemoryTransport


def test_a_game_starts_in_the_level_that_is_named(tmp_path):
    source = make_project(tmp_path / "game", {"levels/void.json": '{"map": ""}'}, ONE_HOUSE)
    game = glowtown.Game(source, level="void")
    assert (game.level, len(game.city.buildings)) == ("void", 0)
    with pytest.raises(ValueError, match="server chooses"):
        glowtown.Game(source, level="void", join="memory://nowhere", net=MemoryTransport())


def test_a_server_reads_a_map_as_its_players_do(tmp_path):
    (legend := tmp_path / "legend.toml").write_text("[buildings.house]\nfloors = [7, 7]\n")
    source, reading = MAPS / "village-exported-8x.png", {"legend": legend, "pixel_size": 8, "net": MemoryTransport()}
    server = glowtown.Server(source, **reading)
    game = glowtown.Game(source, join=server.address, name="Ada", **reading)
    for _ in range(10):
        server.step()
        game.step()
    assert [player.name for player in server.game.players] == ["Ada"]
    assert {len(one.floors) for one in server.game.city.buildings if one.type == "house"} == {7}
    server.close()


def test_a_press_lasts_one_tick():
    game = glowtown.Game()
    game.input.bind("wave", "KeyV")
    game.input.press("wave")
    game.step()
    assert game.input.pressed("wave") and game.input.held("wave")
    game.step()
    assert game.input.released("wave") and not game.input.held("wave")


def test_a_limit_that_is_left_out_is_no_limit():
    game = glowtown.Game(VILLAGE)
    wall, far = game.city.buildings[0].floors[0].walls[0], (1e6, 0, 0)
    assert wall.damage(1000) and wall.repair() and wall.health == wall.max_health
    horde = game.spawn_horde(1)
    assert horde.nearest(far) and not horde.nearest(far, 1000)
    assert (game.flee(far, (0, 0, 0), 2), game.flee(far, (0, 0, 0), 2, safe_at=10)) == ((2, 0, 0), (0, 0, 0))


def test_an_inverse_undoes_one_turn_or_many():
    for direction in ((1, 2, 3), np.eye(3)):
        turn = glowtown.Quat.from_direction(direction)
        assert np.allclose(turn.inverse().rotate(turn.rotate((4, 5, 6))), (4, 5, 6))
