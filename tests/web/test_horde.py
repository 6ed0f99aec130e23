"""Hordes in real Chromium, where NumPy's own integers have 32 bits."""

import inspect

from support import VILLAGE

import glowtown


def siege(game):
    import zlib

    import glowtown

    game.player.position = 97, 0, 97
    horde = game.spawn_horde(400, at=(97, 0, 97), spread=60, kind="runner")
    horde.chase(game.player)
    game.spawn_horde(50)
    game.spawn_horde(60, at=(97, 0, 97), spread=10).chase((1, 0, 1))
    game.city.paint("office", 25, 33, 5, 5)
    upstairs = game.city.building_at((80, 0, 105)).floors[2].rooms[0].position
    game.spawn_horde(30, at=upstairs, kind="runner").chase(game.player)
    game.spawn("box", position=(93, 1, 97), scale=(1, 2, 6), body={"kind": "static"})
    game.step(45)
    game.blast((100, 1, 100), 12, 200)
    game.save()
    game.step(45)
    first = zlib.crc32(horde.positions.tobytes())
    game.load()
    game.step(45)
    lengths = glowtown.distance_field([[True] * 3] * 2, (0, 0)).tolist()
    path = [*map(list, game.find_path(upstairs, (1, 0, 1))), game.hordes[-1].positions.tolist()]
    return [first, zlib.crc32(horde.positions.tobytes()), horde.count, lengths, path]


def test_a_siege_plays_out_exactly_as_on_the_desktop(open_game, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOWTOWN_DATA_DIR", str(tmp_path))
    page = open_game().settle(1)
    page.page.evaluate("() => { window.requestAnimationFrame = () => {}; }")
    page.python(f"exec({inspect.getsource(siege)!r}, globals())")
    # Agents take turns by the tick, so both games begin at the same one.
    (game := glowtown.Game(VILLAGE)).step(page.python("game.ticks") + 5)
    page.page.wait_for_timeout(200)
    result = page.python(f"game.step({game.ticks} - game.ticks) or siege(game)")
    assert result == siege(game)
    assert result[0] == result[1] and 0 < result[2] < 400
