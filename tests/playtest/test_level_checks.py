import contextlib

import pytest
from city.towers import lot
from hypothesis import given, settings
from hypothesis import strategies as st
from playtest.games import BRIDGED, RIVER, coin_at, make_game, report_of, run_playtest
from support import ONE_HOUSE

import glowtown
from glowtown.hosts.game import internals
from glowtown.playtest import level_checks
from glowtown.playtest.level_checks import Reachability, read_goal
from glowtown.sim.bodies.shapes import BodyShapes

BOARD_UP = """
    for _, wall in ipairs(game.city.buildings[1].floors[1].walls) do
      wall:barricade()
    end
"""


def goal_at(x, z, y=0):
    return f'goal = game.spawn("box", {{position = vec3({x}, {y}, {z}), tags = {{"goal"}}}})\n'


@pytest.mark.parametrize(
    ("drawing", "main", "found"),
    [
        (BRIDGED, goal_at(34, 13), []),
        (RIVER, goal_at(34, 13), [("spawn_cut_off", "error", 34.5, 4.5), ("goal_unreachable", "error", 34, 13)]),
        (BRIDGED, goal_at(14, 13), []),
        (BRIDGED, goal_at(-5, 13), [("goal_unreachable", "error", -5, 13)]),
        (BRIDGED, goal_at(-5, 13) + "game.after(1.1, function() goal.position = vec3(13, 0, 9) end)", []),
        (BRIDGED, f"game.after(1.1, function() {goal_at(-5, 1)} end)", [("goal_unreachable", "error", -5, 1)]),
        (ONE_HOUSE, goal_at(19, 13), []),
        (ONE_HOUSE, goal_at(19, 13) + BOARD_UP, [("goal_walled_in", "note", 19, 13)]),
        (ONE_HOUSE.replace(".@..HHHHH", ".@..HHzHH"), BOARD_UP, [("spawn_walled_in", "note", 19.5, 13.5)]),
        (ONE_HOUSE, BOARD_UP + "game.player.position = vec3(19, 0, 13)", [("start_walled_in", "note", 19, 13)]),
        ("~~~HHH ~@~HHH ~~~HHH", goal_at(13, 4), [("start_in_water", "error", 4.5, 4.5)]),
        (RIVER, "game.player.position = vec3(20, 0, 5)", [("start_in_water", "error", 20, 5)]),
    ],
    ids=[
        *("bridged", "across a river", "moored", "off the map", "sailing in", "appearing late", "through a door"),
        *("goal boarded up", "spawn boarded up", "start boarded up", "start painted on water", "start moved to water"),
    ],
)
def test_what_is_found(tmp_path, drawing, main, found):
    report = report_of(make_game(tmp_path, main, drawing, idle=""), tmp_path / "out", "--runs", 1, "--ticks", 70)
    assert report["errors"] == []
    assert [(each["kind"], each["severity"], *each["position"]) for each in report["findings"]] == found


WATER, HIGH = "water is in the way", "too high"
CRATE = 'game.spawn("box", {position = vec3(30, 0, 1), body = {kind = "static"}})\n'


def verdicts(folder, main, drawing=BRIDGED, runs=1, bot=""):
    report = report_of(make_game(folder, main, drawing, one=bot), folder / "out", "--runs", runs, "--ticks", 100)
    is_all_well = "Nothing is wrong" in (folder / "out" / "index.html").read_text("utf-8")
    assert is_all_well == (not report["findings"] and not report["unchecked"])
    return [[each["message"] for each in report[key]] for key in ("findings", "unchecked")]


def assert_says(messages, words):
    assert len(messages) == bool(words)
    assert all(words in message for message in messages)


@pytest.mark.parametrize(
    ("main", "error", "unchecked"),
    [
        pytest.param(coin_at(4, 1, 10), "", "", id="indoors"),
        pytest.param(coin_at(4, 14, 10), HIGH, "", id="above a roof"),
        pytest.param(coin_at(4, 4.2, 1), "", "", id="a jump away"),
        pytest.param(coin_at(4, 4.4, 1), HIGH, "", id="just too high"),
        pytest.param(coin_at(4, -2, 1), "too low", "", id="buried"),
        pytest.param(coin_at(17, 1, 10), WATER, "", id="5 m into the river"),
        pytest.param(coin_at(13.3, 1, 10), "", "", id="by the bank"),
        pytest.param(coin_at(13.3, 4, 10), WATER, "", id="by the bank and high"),
        pytest.param(coin_at(13.3, 4, 10, shape="box"), "", "", id="a box's corner"),
        pytest.param(coin_at(21, 1, 13, size=19), "", "", id="a long reach"),
        pytest.param(coin_at(17, 1, 10) + "coin.scale = 4", "", "", id="scaled"),
        pytest.param(coin_at(13.9, 1, 10, shape="box") + "coin.rotation = {0, 0.383, 0, 0.924}", "", "", id="turned"),
        pytest.param(
            goal_at(21, 13) + coin_at(13, 1, 13) + "coin.tags = {}; coin.parent = goal", "", "", id="a child's trigger"
        ),
        pytest.param(
            coin_at(4, 9, 1) + "game.after(1.1, function() coin.position = {9, 1, 1} end)", "", "", id="coming down"
        ),
        pytest.param(
            coin_at(1, 5, 1) + "game.after(1, function() coin:destroy() end)", HIGH, "", id="expiring overhead"
        ),
        pytest.param(
            coin_at(1, 5, 1) + "game.after(1.1, function() game.player.position = {1, 3, 1} end)", "", "", id="a lift"
        ),
        pytest.param(goal_at(17, 10), "", "Give it a trigger", id="a boat with no trigger"),
        pytest.param(goal_at(21.5, 13.5), "", "Give it a trigger", id="as far out as a boat may be"),
        pytest.param(goal_at(4, 10, y=4), "", "Give it a trigger", id="on a roof with no trigger"),
        pytest.param(goal_at(4, 10, y=14), HIGH, "", id="far above with no trigger"),
        pytest.param(goal_at(4, 1, y=14) + "goal.scale = {1, 28, 1}", "", "", id="a tower"),
        pytest.param(goal_at(9, 1) + CRATE, "", "solid body", id="perhaps behind a body"),
        pytest.param(coin_at(2, 1, 2) + CRATE, "", "", id="reached in spite of a body"),
        pytest.param(coin_at(17, 1, 10) + "game.player.enabled = false", "", "never came", id="no player"),
        pytest.param('error("early")' + coin_at(17, 1, 10), "", "had a script not failed", id="never made"),
    ],
)
def test_a_goal_is_judged_by_its_own_reach(tmp_path, main, error, unchecked):
    findings, doubts = verdicts(tmp_path, main)
    assert_says(findings, error)
    assert_says(doubts, unchecked)


@pytest.mark.parametrize("reward", ["game.playtest.win()", "goal.tags = {}"])
def test_a_boat_that_one_run_reaches_is_in_doubt_in_none(tmp_path, reward):
    rule = f"function on_tick() if game.seed == 2 and goal.position:distance(game.player.position) < 7 then {reward}"
    main = goal_at(17, 10) + rule + " end end"
    assert verdicts(tmp_path, main, runs=2, bot="bot.go_to(vec3(11, 0, 10), {run = true})") == [[], []]


def test_a_level_with_no_city_is_not_called_sound(tmp_path):
    assert_says(verdicts(tmp_path, goal_at(0, 0), drawing=None)[1], "no city")


def test_every_goal_is_checked_however_many_are_sound_and_too_many_faults_are_owned_up_to(tmp_path, monkeypatch):
    monkeypatch.setattr(level_checks, "_MOST_FINDINGS", 2)
    main = f"for _ = 1, 300 do {goal_at(4, 1)} end" + "".join(f" {goal_at(-9, z)}" for z in range(3))
    findings, doubts = verdicts(tmp_path, main)
    assert len(findings) == 2
    assert_says(doubts, "beyond the first 2")


def test_the_terminal_gives_a_goal_s_height_and_says_what_was_not_checked(tmp_path):
    game = make_game(tmp_path, coin_at(4, 14, 10) + goal_at(17, 10), BRIDGED, idle="")
    said = run_playtest(game, tmp_path / "out", "--runs", 1, "--ticks", 5).stdout
    assert "Level error (level, x 4, y 14, z 10): A goal can't be reached at all: it is too high." in said
    assert "Not checked (level, x 17, y 0, z 10): Whether a player can get near enough" in said


@pytest.mark.parametrize("bot", ["careful", "wrecker"])
def test_a_built_in_bot_walks_right_up_to_a_small_goal(tmp_path, bot):
    main = coin_at(9, 1, 1.5, size=0.2) + coin_at(2, 1, 4, size=0.2)
    main += """
        for _, each in ipairs(game.tagged("goal")) do each:add_script("scripts/coin.lua") end
        function on_tick() if #game.tagged("goal") == 0 then game.playtest.win() end end
    """
    game = make_game(tmp_path, main, BRIDGED)
    (game / "scripts" / "coin.lua").write_text("function on_trigger_enter() self:destroy() end")
    assert report_of(game, tmp_path / "out", "--runs", 2, "--ticks", 200, "--bot-name", bot)["bots"][0]["wins"] == 2


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    folder = make_game(tmp_path_factory.mktemp("bank"), "", " ".join(["@...~~~~~~", *["....~~~HHH"] * 6]))
    (folder / "scripts" / "coin.lua").write_text('function on_trigger_enter() self:set("taken", true) end')
    with contextlib.closing(glowtown.Game(folder)) as game:
        yield game


@settings(max_examples=60)
@given(
    st.sampled_from(["sphere", "box", "cylinder", "capsule"]),
    st.tuples(st.integers(100, 150), st.integers(-20, 40)),
    st.tuples(*[st.integers(1, 4)] * 3),
)
def test_a_trigger_passes_the_check_just_when_a_player_on_the_bank_can_set_it_off(bank, shape, tenths, size):
    x, y = (each / 10 + 0.03 for each in tenths)
    body = {"kind": "trigger", "size": size}
    coin = bank.spawn(shape, position=(x, y, 10), body=body, script="scripts/coin.lua", tags=["goal"])
    bank.player.position = min(x, 11.6), 0, 10
    bank.step(3)
    runtime = internals(bank)
    [row] = runtime.entities.tags.rows["goal"]
    finding = Reachability(runtime.simulation.city, (1.5, 0, 1.5), 0).goal(read_goal(runtime, row, BodyShapes()), False)
    was_taken = bool(coin.get("taken"))
    coin.destroy()
    assert was_taken == (finding is None)


@pytest.mark.parametrize(
    ("damage", "found"), [("", []), (":barricade()", ["goal_walled_in"]), (":damage(999)", ["goal_unreachable"])]
)
def test_a_goal_upstairs_needs_the_stairs(tmp_path, damage, found):
    main = f"""
        local floors = game.city.buildings[1].floors
        local stairs = floors[2].stairs{damage}
        local place = floors[3].rooms[1].position + vec3(0, 1, 0)
        goal = game.spawn("box", {{position = place, tags = "goal", body = {{kind = "trigger"}}}})
        function on_tick() if goal.position:distance(game.player.position) < 2 then game.playtest.win() end end
    """
    game = make_game(tmp_path, main, lot("O"))
    report = report_of(game, tmp_path / "out", "--runs", 1, "--ticks", 5 if found else 900, "--bot-name", "careful")
    assert (report["errors"], [each["kind"] for each in report["findings"]]) == ([], found)
    assert report["bots"][0]["wins"] == (not found)


WIN_SOON = "game.after(1, function() game.playtest.win() end)"


@pytest.mark.parametrize(("ending", "unchecked"), [(WIN_SOON, ""), ("", "never came")])
def test_a_game_that_is_won_with_no_figure_and_no_goal_leaves_nothing_unchecked(tmp_path, ending, unchecked):
    findings, doubts = verdicts(tmp_path, f"game.player.enabled = false {ending}")
    assert findings == []
    assert_says(doubts, unchecked)
