import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playtest.games import RACE, make_game, report_of, run_playtest
from support import ONE_HOUSE, ROOT, files_in, save_map
from web.browser import chromium

from glowtown.core.errors import GlowtownError
from glowtown.drivers.replay.playback import Playback, Recording
from glowtown.drivers.replay.recorder import recording_to
from glowtown.hosts.game import start_game
from glowtown.playtest import testing
from glowtown.playtest.report import change_in_rate, odd_runs, wilson
from glowtown.playtest.run import Run
from glowtown.project.sources import Request
from glowtown.publish.contents import other_files
from glowtown.runtime.runtime import load
from glowtown.world.actions import Actions

FROZEN = ROOT / "tests" / "data" / "formats" / "report-1.json"
PUSHER = "bot.move(vec3(-1, 0, 0))"


def replayed(path):
    recording = Recording(path.read_bytes(), path.name)
    runtime = load(recording.header.request())
    playback = Playback(runtime, recording)
    start_game(runtime)
    while not playback.is_over:
        playback.tick_unseen()
    assert playback.difference is None
    return runtime


def test_the_intervals_are_those_in_newcombe_s_papers():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert change_in_rate((48, 80), (56, 70)) == pytest.approx((0.0524, 0.3339), abs=1e-4)


@given(st.integers(0, 5000), st.integers(1, 5000))
def test_an_interval_holds_its_rate_and_narrows_with_more_runs(wins, losses):
    (low, high), (more_low, more_high) = wilson(wins, wins + losses), wilson(wins * 4, (wins + losses) * 4)
    assert 0 <= low <= more_low <= wins / (wins + losses) < more_high < high <= 1


def test_a_run_is_odd_only_beside_its_own_bot_s_others():
    runs = [Run(f"usual {n}", "a", n, "won", seconds=100 + n) for n in range(8)]
    runs += [Run("slow", "a", 8, "won", seconds=300), Run("loss", "a", 9, "lost"), Run("endless", "a", 10)]
    runs += [
        Run(f"{outcome} {n}", outcome, n, outcome, seconds=300) for n in range(5) for outcome in ("lost", "timeout")
    ]
    assert odd_runs(runs) == {"slow": ["unusually long"], "loss": ["a rare loss"], "endless": ["never ended"]}


def test_the_report_tells_bots_apart_and_says_where_things_happened(tmp_path):
    done = run_playtest(make_game(tmp_path), tmp_path / "out", "--runs", 3)
    report = json.loads((tmp_path / "out" / "report.json").read_text())
    bots, heat = {bot["name"]: bot for bot in report["bots"]}, report["levels"][0]["heat"]
    assert list(bots) == ["still", "careless", "careful", "wrecker", "explorer"]
    assert (bots["still"]["wins"], bots["still"]["reasons"]) == (0, {"too slow": 3})
    assert bots["careful"]["wins"] > bots["explorer"]["wins"]
    assert len({run["seconds"] for run in report["runs"] if run["bot"] == "still"}) == 3
    assert heat["death"]["still"] == heat["route"]["still"] == [[1, 4, 3]]
    assert "wrecker" in heat["breach"]
    assert all(report["levels"][0]["map"][y][x] == "B" for x, y, _ in heat["breach"]["wrecker"])
    assert bots["still"]["measures"]["x"][0] == [0, 4.5, 4.5, 4.5]
    assert bots["still"]["measures"]["pressure"][0][2] == 3
    assert (report["findings"], report["errors"]) == ([], [])
    assert done.stdout.splitlines()[1].split()[:4] == ["still", "0/3", "0%", "0-56%"]
    assert "noise" not in done.output


def test_an_error_and_a_stuck_bot_each_get_a_replay_that_ends_in_the_same_state(tmp_path):
    main = 'function on_tick()\nif game.seed == 2 and game.ticks == 20 then error("boom") end end'
    game = make_game(tmp_path, main, pusher=PUSHER, idle="")
    report = report_of(game, tmp_path / "out", "--runs", 2, "--ticks", 400)
    assert [(each["runs"], each["message"].splitlines()[0]) for each in report["errors"]] == [
        (2, "scripts/main.lua:2: boom")
    ]
    assert report["levels"][0]["heat"]["stuck"] == {"pusher": [[0, 4, 1]]}
    odd = [run for run in report["runs"] if run["odd"]]
    assert [run["name"] for run in odd] == ["pusher-seed-1", "idle-seed-2", "pusher-seed-2"]
    assert len(files_in(tmp_path / "out" / "replays")) == 3
    for run in odd:
        assert replayed(tmp_path / "out" / run["replay"]).simulation.state_hash() == run["state_hash"]


def test_an_odd_run_whose_replay_there_was_no_room_for_is_played_again(tmp_path, monkeypatch):
    monkeypatch.setattr(testing, "_SPARE_REPLAY_BYTES", 0)
    game = make_game(tmp_path, "if game.seed == 3 then game.playtest.lose() else game.playtest.win() end", idle="")
    report = report_of(game, tmp_path / "out", "--runs", 5)
    assert [(run["seed"], run["odd"]) for run in report["runs"] if run["replay"]] == [(3, ["a rare loss"])]
    assert replayed(tmp_path / "out" / "replays" / "idle-seed-3.replay").notes.outcome == "lost"


def test_a_bare_map_takes_a_legend_and_a_bot_from_a_file_with_its_modules(tmp_path):
    (tmp_path / "mine.lua").write_text('require("legs")')
    (tmp_path / "legs.lua").write_text(PUSHER)
    legend = '[colours]\n"#000000" = "water"\n"#ff8000" = "start"\n"#ff0000" = "house"\n"#ffffff" = "ground"'
    (tmp_path / "wet.toml").write_text(legend)
    options = "--bot-name", tmp_path / "mine.lua", "--legend", tmp_path / "wet.toml", "--runs", 1, "--ticks", 400
    report = report_of(save_map(tmp_path, ONE_HOUSE), tmp_path / "out", *options)
    assert (report["runs"][0]["bot"], report["levels"][0]["map"][-1]) == ("mine", "~" * 10)
    assert replayed(tmp_path / "out" / report["runs"][0]["replay"]).steps == 400


def test_python_from_a_zip_still_needs_trust(tmp_path):
    game = make_game(tmp_path, idle="")
    (game / "scripts" / "main.lua").unlink()
    (game / "scripts" / "main.py").write_text("def on_start():\n    game.playtest.win()\n")
    packed = shutil.make_archive(tmp_path / "game", "zip", game)
    runs = [
        report_of(source, tmp_path / "out", "--runs", 1, *trust)["runs"][0]["outcome"]
        for source, trust in ((game, ()), (packed, ()), (packed, ["--trust"]))
    ]
    assert runs == ["won", "error", "won"]


def record_a_person(game, path, moves):
    request = Request(str(game), seed=5)
    runtime = load(request)
    with recording_to(path, runtime, request):
        start_game(runtime)
        for move in moves:
            runtime.tick_unseen([Actions(move)])


def test_each_of_a_person_s_attempts_is_a_run(tmp_path):
    main = """
        function on_tick()
          local z = game.player.position.z
          if z < 10 then game.playtest.lose("north"); game.load_level("level") end
          if z > 17 then game.playtest.win() end
        end
    """
    game = make_game(tmp_path, main)
    record_a_person(game, tmp_path / "Ann.replay", [(0, -1)] * 21 + [(0, 1)] * 40)
    report = report_of(game, tmp_path / "out", "--recording", tmp_path)
    assert [(run["bot"], run["seed"], run["outcome"]) for run in report["runs"]] == [
        ("people", 5, "lost"),
        ("people", 5, "won"),
    ]
    assert {(1, 3), (1, 5)} <= {(x, y) for x, y, _ in report["levels"][0]["heat"]["route"]["people"]}


def test_a_person_who_wins_and_lingers_on_the_title_screen_has_not_quit_a_run(tmp_path):
    main = """
        function on_tick() if game.player.position.z > 17 then game.playtest.win(); game.load_level("level") end end
        function on_level() game.player.enabled = false end
    """
    record_a_person(game := make_game(tmp_path, main), tmp_path / "Ann.replay", [(0, 1)] * 400)
    assert [run["outcome"] for run in report_of(game, tmp_path / "out", "--recording", tmp_path)["runs"]] == ["won"]


def test_a_recording_of_another_game_is_not_counted(tmp_path):
    game = make_game(tmp_path)
    record_a_person(game, tmp_path / "old.replay", [(1, 0)] * 9)
    (game / "scripts" / "main.lua").write_text("function on_tick() game.player.speed = game.ticks end")
    report = report_of(game, tmp_path / "out", "--recording", tmp_path / "old.replay")
    assert (report["bots"][0]["runs"], report["runs"][0]["outcome"]) == (0, "diverged")
    assert "another version" in report["runs"][0]["reason"]


@pytest.mark.parametrize(
    ("ending", "deaths"),
    [
        ('game.playtest.lose("eaten")', [[1, 4, 1]]),
        ('game.playtest.lose("eaten"); game.player.position = vec3(1, 0, 1)', [[1, 4, 1]]),
        ('game.playtest.lose("eaten"); game.playtest.mark("death", vec3(1, 0, 1))', [[0, 0, 1]]),
        ('game.playtest.mark("death", game.player.position); wait(0.5); game.playtest.lose("eaten")', [[1, 4, 1]]),
        ('game.playtest.mark("death", vec3(1, 0, 1)); wait(0.5); game.playtest.lose("late")', [[0, 0, 1], [1, 4, 1]]),
        ("game.playtest.win()", None),
    ],
)
def test_a_lost_run_is_marked_once_where_it_was_lost(tmp_path, ending, deaths):
    game = make_game(tmp_path, f"function on_start() wait(0.2); {ending} end", idle="")
    heat = report_of(game, tmp_path / "out", "--runs", 1)["levels"][0]["heat"]
    assert heat.get("death", {}).get("idle") == deaths


def test_runs_that_were_lost_at_no_known_place_are_not_shown_as_no_deaths(tmp_path):
    run_playtest(make_game(tmp_path, "game.player.enabled = false; game.playtest.lose()", idle=""), tmp_path / "out")
    assert 'losses</b><span class="of-0">places not known' in (tmp_path / "out" / "index.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("change", "complaint"),
    [({"version": 3}, "newer Glowtown"), ({"kind": "level"}, "not a report"), ({"bots": [{}]}, "damaged")],
)
def test_a_bad_report_is_refused_before_anything_is_played(tmp_path, change, complaint):
    (tmp_path / "bad.json").write_text(json.dumps(json.loads(FROZEN.read_text()) | change))
    with pytest.raises(GlowtownError, match=f"bad.json.*{complaint}"):
        run_playtest(make_game(tmp_path), tmp_path / "out", "--compare", tmp_path / "bad.json")
    assert not (tmp_path / "out").exists()


def test_a_report_never_replaces_a_page_of_the_user_s_or_goes_into_a_pack(tmp_path):
    game = make_game(tmp_path, idle="")
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(GlowtownError, match="no play test made this"):
        run_playtest(game, tmp_path)
    run_playtest(game, game / "report", "--runs", 1)
    assert sorted(other_files(load(Request(str(game))).source, tmp_path / "a.zip")) == [
        "bots/idle.lua",
        "scripts/main.lua",
    ]


def test_the_page_stands_alone_fits_a_phone_and_shows_a_game_s_words_as_text(tmp_path):
    words = "</style></title><img src=x onerror=alert(1)>\x1b[2J" + "W" * 90
    said = f"local words = {json.dumps(words).replace('u001b', 'x1b')}"
    main = f"""{said}
        game.playtest.mark(words, game.player.position); game.playtest.measure(words, -3)
        game.spawn("box", {{position = vec3(-9, 0, 0), name = words, tags = {{"goal"}}}})
        game.after(1, function() if game.seed == 1 then error(words) end game.playtest.lose(words) end)
    """
    game = make_game(tmp_path, main + RACE, **{"<i>&": "", "other": PUSHER})
    (game / "game.toml").write_text('title = "<script>alert(1)</script>"')
    earlier = make_game(tmp_path / "earlier", f"{said}; error(words .. words)", other="")
    run_playtest(earlier, tmp_path / "out", "--runs", 2, "--ticks", 1)
    assert "\x1b" not in run_playtest(game, tmp_path / "out", "--runs", 2, "--compare", tmp_path / "out").output
    with chromium() as browser:
        page, fetched = browser.new_page(viewport={"width": 360, "height": 700}), []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(address := (tmp_path / "out" / "index.html").as_uri())
        assert [url for url in fetched if not url.startswith("data:")] == [address]
        assert page.inner_text("h1") == "<script>alert(1)</script>"
        assert page.locator("script, [onerror]").count() == 0
        for section in ("wins", "compared", "pressure", "maps", "level", "errors"):
            assert "<img src=x onerror=alert(1)>" in page.inner_text(f"#{section}")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        routes = page.locator("figure").first.locator("img:visible")
        assert routes.get_attribute("alt") == "Routes: <i>&, other"
        page.click("label:has-text('other')")
        assert routes.get_attribute("alt") == "Routes: other"
        assert (tmp_path / "out" / page.locator("#odd a").first.get_attribute("href")).is_file()
