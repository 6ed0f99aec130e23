from pathlib import Path

from lua import conformance
from support import glowtown_cli

MAIN = """
    function on_start()
      game.spawn("box", {name = "crate"})
      for x = 1, 40 do game.spawn(nil, {position = {x, 0, 0}, tags = "all", script = "scripts/drift.lua"}) end
      all = game.group("all")
    end
    function on_tick() all:move({0, 1, 0}) all:turn(45) end"""
DRIFT = "function on_tick() self.position = self.position + vec3(0, 0, 2) self:turn(-45) end"


def test_lua_conforms_in_the_browser(web_root, open_game, tmp_path):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "game.toml").write_text("version = 1\n")
    (tmp_path / "level.json").write_text('{"version": 1, "map": ""}')
    (tmp_path / "scripts" / "main.lua").write_text(MAIN)
    (tmp_path / "scripts" / "drift.lua").write_text(DRIFT)
    done = glowtown_cli("publish", tmp_path, "-o", web_root / "games" / "lua")
    assert done.returncode == 0, done.stderr

    game = open_game("games/lua/").settle(2)
    assert game.python("game.find('crate').name") == "crate"
    moved = "game.group('all').positions - (0, game.ticks, 2 * game.ticks)"
    assert game.python(f"({moved}).tolist()") == [[x, 0, 0] for x in range(1, 41)]
    assert game.python("game.ticks > 0 and game.tagged('all')[-1].forward.z > 0.999999")
    write = "text => glowtown._pyodide.FS.writeFile('conformance.py', text)"
    game.frame.evaluate(write, Path(conformance.__file__).read_text("utf-8"))
    assert game.python("__import__('conformance').run_all()") == {}
    assert game.python("__import__('conformance').counts_of_work()") == conformance.counts_of_work()
