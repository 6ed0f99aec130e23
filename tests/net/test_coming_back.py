"""Programs that restart, and copies of a game that only seem the same."""

import gc

import pytest
from net.rig import Table, content_of, project

from glowtown.hosts.game import internals


def crash(table, game):
    """Its connection and its files close, and it says no goodbye."""
    table.clients.remove(game)
    internals(game).driver.connection._connection.close()
    table.step(3)


def test_a_restarted_program_gets_its_seat_back_and_nobody_else_does_by_typing_its_name(tmp_path, monkeypatch):
    table = Table(project(tmp_path))
    ada = table.join("Ada")
    table.game.players[0].share("coins", 3)
    crash(table, ada)
    beside_it = table.join("Ada")
    del ada
    gc.collect()
    with monkeypatch.context() as patch:
        patch.setenv("GLOWTOWN_DATA_DIR", str(tmp_path / "another machine"))
        elsewhere = table.join("Ada")
    again = table.join("Ada")
    assert table.names() == ["Ada", "Ada (2)", "Ada (3)"]
    assert [game.player.shared("coins") for game in (again, beside_it, elsewhere)] == [3, None, None]


JOINING = """
    function on_player_joined(player, is_back) if not is_back then player:share("gold", 0) end end
    function on_start() game.load() end
"""


def places(table):
    return {player.name: (player.position[0], player.shared("gold")) for player in table.game.players}


def test_saved_players_get_their_own_places_back_whenever_and_in_whatever_order_they_join(tmp_path):
    table = Table(project(tmp_path, JOINING))
    for name, x in (("Ada", 5), ("Bob", 15), ("Cy", 25)):
        table.join(name)
        table.game.players[-1].position = (x, 0, 27)
        table.game.players[-1].share("gold", x)
    table.game.camera.follow(table.game.players[2])
    table.game.save()
    saved = places(table)

    table = Table(tmp_path)
    table.join("Cy")
    table.join("Dee")
    table.game.save()  # which must keep those who aren't back yet
    table = Table(tmp_path)
    for name in ("Bob", "Cy", "Eve", "Ada"):
        table.join(name)
    assert places(table).items() > saved.items()
    for player in table.game.players:
        player.position = (1, 0, 1)
        player.share("gold", -1)
    table.game.load()
    assert places(table).items() > saved.items()


def test_a_horde_is_after_the_same_player_when_they_have_another_seat(tmp_path):
    for names in (("Ada", "Bob"), ("Bob", "Ada")):
        table = Table(project(tmp_path, "function on_attack(player) game.share('struck', player.name) end"))
        for name in names:
            table.join(name)
        if not table.game.load():
            table.game.players[0].position, table.game.players[1].position = (2, 0, 27), (28, 0, 27)
            table.game.spawn_horde(1, at=(15, 0, 27), kind="runner").chase(table.game.players[1])
            table.game.save()
        table.until(lambda table=table: table.game.shared("struck"))
        assert table.game.shared("struck") == "Bob"


def test_a_client_script_starts_afresh_only_if_the_server_has_forgotten_it(tmp_path, capsys):
    table = Table(project(tmp_path, client="function on_start() print('started') end"))
    line = internals(table.join("")).driver.connection
    for visits, token in ((2, line.token), (3, "from before a restart")):
        line.token = token
        line._connection.close()
        table.until(lambda visits=visits: line.visits == visits)
        table.step(5)
    assert capsys.readouterr().out.split() == ["started"] * 2


@pytest.mark.parametrize("name", ["scripts/tür.lua", "scripts/door (1).lua"])
def test_content_covers_scripts_of_any_name_and_import_options(tmp_path, name):
    level = {"level.json": {"objects": [{"script": name}]}}
    changes = {name: "-- a"}, {name: "-- b"}, {name: "-- a", "game.toml": '[models."a.obj"]\nscale = 8'}
    assert len({content_of(project(tmp_path / str(n), **level, **each)) for n, each in enumerate(changes)}) == 3


@pytest.mark.parametrize(
    ("script", "text", "module"),
    [("foes/boss.lua", 'require("moves")', "foes/moves.lua"), ("foes/boss.py", "import moves", "foes/moves.py")],
)
def test_content_covers_a_module_beside_its_script(tmp_path, script, text, module):
    files = {"level.json": {"objects": [{"script": script}]}, script: text}
    assert len({content_of(project(tmp_path / str(n), **files, **{module: f"speed = {n}"})) for n in (1, 2)}) == 2
