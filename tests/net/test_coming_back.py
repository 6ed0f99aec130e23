"""Programs that restart, and copies of a game that only seem the same."""

import pytest
from net.rig import Table, content_of, project

import glowtown
from glowtown.game.game import internals


def test_a_restarted_client_gets_its_seat_back_by_name_but_nobody_takes_a_live_one(tmp_path):
    table = Table(project(tmp_path), max_players=2)
    ada, _ = table.join("Ada"), table.join("Bob")
    table.game.players[0].share("coins", 3)
    with pytest.raises(glowtown.GlowtownError, match="full"):
        table.join("Ada")
    table.clients.remove(ada)
    internals(ada).link.line._connection.close()
    table.step(3)
    again = table.join("Ada")
    assert (table.names(), again.player.shared("coins")) == (["Ada", "Bob"], 3)


def test_a_client_script_starts_afresh_only_if_the_server_has_forgotten_it(tmp_path, capsys):
    table = Table(project(tmp_path, client="function on_start() print('started') end"))
    line = internals(table.join("")).link.line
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
