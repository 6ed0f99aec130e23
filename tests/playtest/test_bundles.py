"""What a play test takes from a game's folder, and what it may leave there."""

import contextlib
import json

import pytest
from playtest.games import make_game, report_of, run_playtest
from support import files_in

from glowtown.core.errors import GlowtownError
from glowtown.playtest.bundle import gather
from glowtown.project.sources import Request
from glowtown.runtime.runtime import load


def bundled(game, output, *bots):
    request = Request(str(game))
    with contextlib.closing(load(request)) as runtime:
        return sorted(gather(runtime, request, bots, False, output).files)


def test_a_bundle_holds_no_keys_or_notes_even_if_a_bot_names_them(tmp_path):
    game = make_game(tmp_path, idle='-- see "notes.txt" and "assets/server.key"')
    (game / "assets").mkdir()
    for name in ("notes.txt", "assets/server.key", ".env", "deploy.py", "scripts/main.lua.bak"):
        (game / name).write_text("secret")
    content = ["bots/idle.lua", "game.toml", "level.json", "map.png", "scripts/main.lua"]
    assert bundled(game, tmp_path / "out", "idle") == content


def test_bots_and_a_level_that_are_not_shipped_can_still_be_tested(tmp_path):
    game = make_game(tmp_path, "function on_tick() game.playtest.win() end", idle='require("legs")', legs="return {}")
    (game / "game.toml").write_text('exclude = ["bots/", "levels/trial.*"]')
    (game / "levels").mkdir()
    (game / "levels" / "trial.json").write_text(json.dumps({"map": "map.png"}))
    report = report_of(game, tmp_path / "out", "--runs", 1, "--level", "trial")
    assert [(run["bot"], run["outcome"], run["levels"]) for run in report["runs"]] == [("idle", "won", ["trial"])]


@pytest.mark.parametrize("folder", [".", "bots", "scripts"])
def test_a_report_among_the_game_s_files_neither_harms_nor_hides_nor_joins_them(tmp_path, folder):
    game = make_game(tmp_path, 'function on_tick() error("report") end', idle="", other="")
    files, content = files_in(game), bundled(game, tmp_path / "out")
    run_playtest(game, game / folder, "--runs", 1)
    assert "with 2 of 2 runs done" in run_playtest(game, game / folder, "--runs", 1).stderr
    assert files_in(game).items() > files.items()
    assert bundled(game, tmp_path / "out") == content


@pytest.mark.parametrize("folder", ["levels", "Prefabs"])
def test_a_report_is_not_put_where_it_would_be_taken_for_a_level_or_a_prefab(tmp_path, folder):
    game = make_game(tmp_path, idle="")
    with pytest.raises(GlowtownError, match="Choose another folder"):
        run_playtest(game, game / folder)
    assert not (game / folder).exists()
