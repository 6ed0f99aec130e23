from pathlib import Path

from lua import conformance
from support import glowtown_cli


def test_lua_conforms_in_the_browser(web_root, open_game, tmp_path):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "game.toml").write_text("version = 1\n")
    (tmp_path / "level.json").write_text('{"version": 1, "map": ""}')
    (tmp_path / "scripts" / "main.lua").write_text('function on_start() game.spawn("box", {name = "crate"}) end')
    done = glowtown_cli("publish", tmp_path, "-o", web_root / "games" / "lua")
    assert done.returncode == 0, done.stderr

    game = open_game("games/lua/").settle(2)
    assert game.python("game.find('crate').name") == "crate"
    write = "text => glowtown._pyodide.FS.writeFile('conformance.py', text)"
    game.frame.evaluate(write, Path(conformance.__file__).read_text("utf-8"))
    assert game.python("__import__('conformance').run_all()") == {}
    assert game.python("__import__('conformance').counts_of_work()") == conformance.counts_of_work()
