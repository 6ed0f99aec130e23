import json
import shutil

import pytest
from playtest.games import BRIDGED, coin_at, make_game, report_of, run_playtest
from support import ROOT, files_in

from glowtown.playtest.report import read_report

FROZEN = ROOT / "tests" / "data" / "formats"
BRIEFLY = ("--runs", 1, "--ticks", 70)
RIVER_COIN, ROOF_COIN = coin_at(17, 1, 10), coin_at(4, 14, 10)
WET, HIGH = "(level, x 17, y 1, z 10)", "(level, x 4, y 14, z 10)"
BROKEN = "function on_tick()\nif game.ticks == 40 then\nnobody.x = 1\nend\nend\n"
SEEDED = 'error("at " .. game.seed)'
RARE_COIN = f"if game.seed == 1 then {RIVER_COIN} end"
NOBODY = "attempt to index a nil value (global 'nobody')"


def played(folder, main, *options, output="out"):
    game = make_game(folder, main, BRIDGED, idle="", other="")
    bots = () if "--bot-name" in options else ("--bot-name", "idle")
    return report_of(game, folder / output, *BRIEFLY, *bots, *options)


def assert_changes(report, **wanted):
    """Each of `wanted` lists some words of each problem."""
    for change in ("new", "fixed", "unchecked"):
        problems, words = report["comparison"][f"{change}_problems"], wanted.get(change, [])
        assert len(problems) == len(words), (change, problems)
        assert all(word in problem for word, problem in zip(words, problems, strict=True)), (change, problems)


def later(lua):
    return f"game.after(1.5, function() {lua} end)\n"


CASES = {
    "a second coin": (RIVER_COIN, RIVER_COIN + coin_at(18, 1, 13), (), {"new": ["x 18"]}),
    "one of two coins": (RIVER_COIN + coin_at(18, 1, 13), RIVER_COIN, (), {"fixed": ["x 18"]}),
    "a coin above another": (ROOF_COIN, ROOF_COIN + coin_at(4, 20, 10), (), {"new": ["y 20"]}),
    "a coin renamed": (ROOF_COIN, ROOF_COIN + 'coin.name = "gold"', (), {}),
    "a coin lowered": (ROOF_COIN, coin_at(4, 1, 10), (), {"fixed": [HIGH]}),
    "a coin that lost its trigger": (RIVER_COIN, RIVER_COIN + "coin:remove_body()", (), {"unchecked": [WET]}),
    "a crash before the coin": (RIVER_COIN, f'error("early") {RIVER_COIN}', (), {"new": ["early"], "unchecked": [WET]}),
    "too short for the coin": (later(RIVER_COIN), later(RIVER_COIN), ("--ticks", 20), {"unchecked": [WET]}),
    "another seed": (RARE_COIN, RARE_COIN, ("--seed", 2), {"unchecked": [WET]}),
    "another bot": (RIVER_COIN + later(ROOF_COIN), "", ("--bot-name", "other"), {"fixed": [WET], "unchecked": [HIGH]}),
    "an error moved": (BROKEN, "\n\n" + BROKEN, (), {}),
    "an error moved and edited": (BROKEN, "\n" + BROKEN.replace("x = 1", "y = 2"), (), {}),
    "an error with another number": (SEEDED, SEEDED, ("--seed", 2), {}),
    "an error mended": (BROKEN, "nobody = {}\n" + BROKEN, (), {"fixed": [NOBODY]}),
    "another error on its line": (
        BROKEN,
        BROKEN.replace("nobody", "none"),
        (),
        {"new": ["none"], "unchecked": [NOBODY]},
    ),
    "the same words elsewhere": ("nobody.y = 1", BROKEN, (), {"new": [f":3: {NOBODY}"], "fixed": [f":1: {NOBODY}"]}),
    "an error behind another": (BROKEN, 'error("early")\n' + BROKEN, (), {"new": ["early"], "unchecked": [NOBODY]}),
    "too short for the error": (BROKEN, BROKEN, ("--ticks", 20), {"unchecked": [NOBODY]}),
}


@pytest.mark.parametrize("case", CASES)
def test_what_counts_as_new_as_fixed_and_as_not_checked(tmp_path, case):
    before, after, options, wanted = CASES[case]
    played(tmp_path, before)
    assert_changes(played(tmp_path, after, *options, "--compare", tmp_path / "out"), **wanted)


def test_comparing_with_the_folder_itself_gives_the_same_until_the_game_changes(tmp_path):
    itself = "--compare", tmp_path / "out"
    played(tmp_path, RIVER_COIN)
    first = played(tmp_path, ROOF_COIN, *itself)
    assert_changes(first, new=[HIGH], fixed=[WET])
    assert played(tmp_path, ROOF_COIN, *itself) == first
    assert_changes(played(tmp_path, ROOF_COIN, *itself, "--runs", 2), new=[HIGH], fixed=[WET])
    assert_changes(played(tmp_path, "", *itself), fixed=[HIGH])


def test_two_reports_are_compared_with_or_without_playing(tmp_path):
    played(tmp_path, 'error("broken")', "--runs", 5, output="old")
    forward = played(tmp_path, "game.playtest.win()", "--runs", 5, "--compare", tmp_path / "old", output="new")
    assert [(bot["change"], bot["is_clear"]) for bot in forward["comparison"]["bots"]] == [(1, True)]
    assert_changes(forward, fixed=["scripts/main.lua:1: broken"])

    back = report_of(tmp_path / "old", tmp_path / "back", "--compare", tmp_path / "new" / "report.json")
    assert back["comparison"]["bots"][0]["change"] == -1
    assert_changes(back, new=["scripts/main.lua:1: broken"])
    assert files_in(tmp_path / "back" / "replays") == files_in(tmp_path / "old" / "replays") != {}


@pytest.mark.parametrize("name", ["report-1.json", "report-2.json"])
def test_each_frozen_format_opens_whole_and_equals_itself(tmp_path, name):
    stored, read = json.loads((FROZEN / name).read_text()), read_report(FROZEN / name)
    for key in ("bots", "findings", "errors", "runs", "levels"):
        assert all(old.items() <= new.items() for old, new in zip(stored[key], read[key], strict=True))
    report = report_of(FROZEN / name, tmp_path, "--compare", FROZEN / name)
    assert not any(bot["is_clear"] for bot in report["comparison"]["bots"])
    assert_changes(report)
    assert read_report(tmp_path) == report


@pytest.mark.parametrize(
    ("main", "wanted"),
    [
        ("game.playtest.win()", {"fixed": ["boom", "off the map"]}),
        (coin_at(-9, 0, 0) + 'if game.seed == 2 then error("boom") end game.playtest.win()', {}),
        ('function on_tick() if game.seed == 2 then error("boom") end game.playtest.win() end', {"fixed": ["off"]}),
        ('error("other")', {"new": ["other"], "unchecked": ["boom", "off the map"]}),
    ],
)
def test_a_game_is_compared_with_a_report_of_the_first_format(tmp_path, main, wanted):
    (tmp_path / "old").mkdir()
    shutil.copy(FROZEN / "report-1.json", tmp_path / "old" / "report.json")
    report = played(tmp_path, main, "--runs", 3, "--bot-name", "still", "--compare", tmp_path / "old")
    assert_changes(report, **wanted)


def test_a_report_of_the_first_format_vouches_for_no_goal_s_height(tmp_path):
    played(tmp_path, ROOF_COIN)
    said = run_playtest(FROZEN / "report-1.json", tmp_path / "back", "--compare", tmp_path / "out").stdout
    assert f"Not checked this time: A goal can't be reached at all: it is too high. Move it. {HIGH}" in said
