"""What a game with its own weapons asks for: the ground, spawn marks, tracers and a camera on a player."""

import numpy as np
import pytest
from net.rig import Table, project
from support import pixels_of

import glowtown
from glowtown.hosts.game import internals

MAP = """
    z.........
    ..HHH.""..
    .@HHH.""..
    ..HHH....z
    ##########
    ~~~~~~~~~~
"""


def test_lua_reads_the_ground_and_the_spawn_marks(tmp_path, capsys):
    script = """
        for _, cell in ipairs({{0, 0}, {1, 2}, {3, 2}, {6, 1}, {9, 4}, {0, 5}, {-0.6, 0}, {10, 0}, {0, 6}}) do
          print(game.city.ground_at({cell[1] * 3 + 1.5, 99, cell[2] * 3 + 1.5}))
        end
        for _, mark in ipairs(game.city.spawn_marks) do print(mark.x, mark.z) end
    """
    glowtown.Game(project(tmp_path, script, drawing=MAP))
    grounds = ["ground", "ground", "building", "park", "road", "water", "nil", "nil", "nil"]
    assert capsys.readouterr().out.split() == [*grounds, "1.5", "1.5", "28.5", "10.5"]


def test_a_tracer_shows_for_a_moment_and_harms_nothing(tmp_path):
    game = glowtown.Game(project(tmp_path / "game", drawing=MAP))

    def picture():
        camera = 3, 1.5, 13, 3, 1.5, 7
        return pixels_of(
            glowtown.screenshot(game, tmp_path / "shot.png", camera=camera, size=(320, 200), quality="low")
        )

    game.player.enabled = False
    game.step()
    before, health = picture(), [wall.health for wall in game.city.buildings[0].floors[0].walls]
    game.tracer((0, 1.5, 7), (10, 1.5, 7))
    assert (np.abs(picture() - before)[97:103].max(axis=(0, 2)) > 30).sum() > 100
    game.step(5)
    assert (np.abs(picture() - before)[97:103].max(axis=(0, 2)) > 30).sum() == 0
    assert [wall.health for wall in game.city.buildings[0].floors[0].walls] == health


def test_in_co_op_a_camera_follows_another_player_and_tracers_reach_everyone(tmp_path):
    table = Table(project(tmp_path, drawing=MAP))
    clients = [internals(table.join(name)) for name in ("Ada", "Bob")]
    ada, bob = table.game.players
    bob.position = (20, 0, 13)

    def watched():
        table.step(20)
        return np.array([client.simulation.snapshot().watched for client in clients])

    ada.camera.follow(bob)
    assert watched() == pytest.approx(np.array([bob.position, bob.position]), abs=0.01)
    ada.camera.follow()
    assert watched() == pytest.approx(np.array([ada.position, bob.position]), abs=0.01)

    table.game.tracer((1, 1, 1), (9, 1, 1))
    table.step(3)
    for client in clients:
        [shot] = client.simulation.snapshot().shots
        assert (*shot.origin, *shot.end, shot.only_seen) == pytest.approx((1, 1, 1, 9, 1, 1, True))
