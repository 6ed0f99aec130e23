"""Whatever was recorded plays again to the same state, and whatever doesn't is told apart."""

import gzip
import json
import os
import random
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hosts.test_window import display  # noqa: F401
from support import ONE_HOUSE, ROOT, environment, files_in, glowtown_cli, glowtown_json, make_project, wait_until

from glowtown.core.errors import GlowtownError
from glowtown.drivers.replay import file
from glowtown.drivers.replay.playback import Playback, Recording
from glowtown.drivers.replay.recorder import Recorder, recording_to
from glowtown.hosts.events import Button, Pointer
from glowtown.hosts.game import start_game
from glowtown.hosts.ui_overlay import UiOverlay
from glowtown.project.sources import Request
from glowtown.runtime.runtime import load
from glowtown.world.actions import IDLE, Actions

SIZE = 640, 480
HORDE = """
function on_start()
  for height = 1, 12 do game.spawn("box", {position = {5 + math.random(), height * 1.2, 16}, body = {mass = 5}}) end
  game.spawn_horde(60, {at = {{25, 0, 26}}}):chase(game.player)
end
"""


def opened(source, warnings=None):
    runtime = load(request := Request(str(source), warn=[].append if warnings is None else warnings.append))
    runtime.source.take_warnings()
    return runtime, request


def wander(runtime, ticks):
    rng = random.Random(1)
    for _ in range(ticks):
        runtime.tick_unseen([Actions((rng.uniform(-1, 1), rng.uniform(-1, 1)), (1, 0, rng.random()), fire=True)])


def record(source, path, ticks=70):
    runtime, request = opened(source)
    with recording_to(path, runtime, request):
        start_game(runtime)
        wander(runtime, ticks)
    return runtime


def replay(data, source=None):
    recording, warnings = Recording(bytes(data), "run"), []
    runtime, _ = opened(source or recording.header.source, warnings)
    playback = Playback(runtime, recording)
    start_game(runtime)
    while not playback.is_over:
        playback.tick_unseen()
    return runtime, playback.difference, "\n".join(warnings)


def edited(path, change):
    change(lines := [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()])
    return file.pack(lines)


def steer_at_tick_41(lines):
    [line for line in lines if line[0] == "tick"][40][1][0]["move"] = [0.5, 0.25]


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "game", {"scripts/main.lua": "function on_tick() end"}, ONE_HOUSE)


@pytest.fixture
def run(project, tmp_path):
    record(project, path := tmp_path / "run.replay")
    return path


def test_menus_and_saves_replay_without_the_disk(device, tmp_path, monkeypatch):
    earlier = start_game(opened(ROOT / "examples" / "menus.lua")[0])
    earlier.store("volume", 0.25)
    earlier.load_level("town")
    earlier.city.buildings[0].floors[0].walls[0].damage(10_000)
    earlier.save()
    runtime, request = opened(ROOT / "examples" / "menus.lua")
    overlay = UiOverlay(runtime.ui, device)

    def frame(*events, actions=IDLE):
        overlay.take(events)
        runtime.tick([actions])
        overlay.frame(runtime.steps / 30, SIZE, runtime.driver.run_ui)

    def click(label):
        for _ in range(4):
            runtime.ui.widget_boxes()
            frame()
        left, top, right, bottom = runtime.ui.widget_boxes()[label]
        frame(Pointer((left + right) / SIZE[0] - 1, 1 - (top + bottom) / SIZE[1], 0, 0))
        for events in ([Button("MouseLeft", True)], [], [Button("MouseLeft", False)], []):
            frame(*events)

    with recording_to(path := tmp_path / "menus.replay", runtime, request):
        game = start_game(runtime)
        click("Continue")
        frame(actions=Actions((1, 0), held=frozenset({"pause"})))
        assert (game.level, game.paused, runtime.simulation.city.walls_destroyed) == ("town", True, 1)
        for label in ("Volume", "Save", "Resume"):
            click(label)
        frame(actions=Actions((0, 1)))
    assert not game.paused
    assert game.sound.volume("master") not in (0.25, 1)

    monkeypatch.setenv("GLOWTOWN_DATA_DIR", str(tmp_path / "elsewhere"))
    again, difference, warnings = replay(path.read_bytes())
    assert (difference, warnings, again.take_failures()) == (None, "", [])
    assert again.simulation.state_hash() == runtime.simulation.state_hash()
    assert again.sound.volumes["master"] == game.sound.volume("master")
    assert not (tmp_path / "elsewhere").exists()


def test_a_horde_with_physics_replays_and_recording_changes_nothing(tmp_path):
    game = make_project(tmp_path / "game", {"scripts/main.lua": HORDE}, ONE_HOUSE)
    recorded = record(game, path := tmp_path / "run.replay", ticks=310).simulation
    assert len(recorded.horde.agents) and recorded.city.walls_destroyed
    assert gzip.decompress(path.read_bytes()).count(b'["hash"') == 1
    again, difference, _ = replay(path.read_bytes())
    start_game(plain := opened(game)[0])
    wander(plain, 310)
    assert difference is None
    assert again.simulation.state_hash() == recorded.state_hash() == plain.simulation.state_hash()


def test_a_tampered_recording_names_the_first_tick_that_differs(run):
    run.write_bytes(edited(run, steer_at_tick_41))
    done = glowtown_cli("replay", run, "--json")
    assert (done.returncode, json.loads(done.stdout)["first_difference"]) == (1, 41)
    assert "at tick 41." in done.stderr


def test_another_game_build_or_platform_is_named(run, project):
    elsewhere = edited(run, lambda lines: lines[0][2].update(platform="a browser"))
    assert replay(elsewhere)[1:] == (None, "")
    assert "another build" in replay(edited(run, lambda lines: lines[0][2].update(build="0.0.1")))[2]
    (project / "scripts" / "main.lua").write_text("function on_tick() game.player.speed = game.ticks // 9 + 5.5 end")
    _, difference, warnings = replay(elsewhere)
    assert "another game" in warnings
    assert difference.tick == 9
    assert "another platform (a browser)" in difference.message


def test_a_file_that_is_cut_anywhere_plays_its_whole_parts(run):
    data = run.read_bytes()
    ticks = [sum(line[0] == "tick" for line in file.unpack(data[:size])) for size in range(len(data) + 1)]
    assert ticks == sorted(ticks)
    assert set(ticks) == {0, 30, 60, 70}
    runtime, difference, warnings = replay(data[: ticks.index(60)] + bytes(500))
    assert (runtime.steps, difference) == (60, None)
    assert "cut off" in warnings


def test_a_bad_file_gets_a_clear_error(run):
    flipped = bytearray(run.read_bytes())
    flipped[len(flipped) // 2] ^= 1
    for data, message in [
        (b"", "not a recording"),
        (b"title = 1", "not a recording"),
        (flipped, "damaged after tick 30"),
        (file.pack([["glowtown recording", 2, {}]]), "newer Glowtown"),
        (edited(run, lambda lines: lines[0][2].update(seed="x")), "start of this recording is damaged"),
        (edited(run, lambda lines: lines[2][1][0].update(move=[float("nan"), 0])), "damaged after tick 0"),
    ]:
        with pytest.raises(GlowtownError, match=message):
            replay(data)


def test_a_killed_recorder_leaves_a_recording_that_plays(project, tmp_path):
    path = tmp_path / "killed.replay"
    command = [sys.executable, "-m", "glowtown", "play", project, "--headless", "--ticks", "9999999", "--record", path]
    with subprocess.Popen(command, env=environment()) as process:
        try:
            wait_until(lambda: path.exists() and path.stat().st_size > 1500, "some ticks are recorded")
        finally:
            process.kill()
    done = glowtown_cli("replay", path, "--json")
    assert done.returncode == 0
    assert "cut off" in done.stderr
    report = json.loads(done.stdout)
    assert report["ticks"] >= 30
    start_game(plain := opened(project)[0]).step(report["ticks"])
    assert report["state_hash"] == plain.simulation.state_hash()


def test_a_bounded_recording_keeps_its_start(project):
    (runtime, request), kept = opened(project), bytearray()
    recorder = Recorder(runtime, request, kept.extend, most_bytes=3000)
    start_game(runtime)
    wander(runtime, 200)
    again, difference, warnings = replay(kept + recorder.ending())
    assert (difference, warnings) == (None, "")
    assert 30 <= again.steps < 150
    assert len(kept) < 5000


def test_a_reloaded_script_is_reported(project, tmp_path):
    runtime, request = opened(project, warnings := [])
    with recording_to(path := tmp_path / "run.replay", runtime, request):
        start_game(runtime)
        wander(runtime, 5)
        (project / "scripts" / "main.lua").write_text("function on_tick() game.player.speed = 2 end")
        runtime.driver.reload_scripts()
        wander(runtime, 5)
    assert "main.lua was reloaded" in warnings[0]
    assert "scripts/main.lua was reloaded after tick 5" in replay(path.read_bytes())[2]


def test_recording_replaces_only_a_recording(project, run):
    (project / "scripts" / "empty.lua").touch()
    before = files_in(project)
    for name in before:
        with pytest.raises(GlowtownError, match="not a recording, so it is kept"):
            record(project, project / name)
    assert files_in(project) == before
    record(project, run, ticks=3)
    assert replay(run.read_bytes())[0].steps == 3


def test_a_joined_game_is_not_recorded(project, tmp_path):
    done = glowtown_cli("play", project, "--join", "nowhere", "--record", tmp_path / "run")
    assert (done.returncode, (tmp_path / "run").exists()) == (2, False)
    assert "run by its server" in done.stderr


def test_python_from_a_zip_needs_trust_again(tmp_path):
    with zipfile.ZipFile(pack := tmp_path / "game.zip", "w") as packed:
        for name, data in files_in(make_project(tmp_path / "game", {"scripts/main.py": "print('it ran')"})).items():
            packed.writestr(name, data)
    played = glowtown_cli("play", pack, "--headless", "--ticks", 2, "--trust", "--record", run := tmp_path / "run")
    assert "it ran" in played.stdout
    refused = glowtown_cli("replay", run)
    assert "it ran" not in refused.stdout
    assert "--trust" in refused.stderr
    assert glowtown_cli("replay", run, "--trust").stdout == played.stdout


def test_a_real_window_records_and_replays_a_client_scripts_menu(display, tmp_path):  # noqa: F811
    client = """
        function on_ui()
          if not client.stored("started") then
            if ui.button("Start") then client.store("started", true); client.send("go", ui.width) end
          end
        end
    """
    main = """
        function on_message(name, width)
          game.player.position = {width / 100, 0, 13.5}
          game.after(0.5, function() game.quit() end)
        end
    """
    files = {"game.toml": 'title = "Taped"', "scripts/client.lua": client, "scripts/main.lua": main}
    game, path, look = make_project(tmp_path / "game", files, ONE_HOUSE), tmp_path / "run", ("--size", "320x200")
    command, shown = [sys.executable, "-m", "glowtown", "play", game, *look], environment(DISPLAY=display)
    with subprocess.Popen([*command, "--json", "--record", path], env=shown, stdout=subprocess.PIPE) as process:
        try:
            search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "Taped"]
            window = subprocess.check_output(search, env=shown, text=True, timeout=30).split()[0]
            keys = ["xdotool", "windowfocus", window, "keydown", "s", "key", "Return", "sleep", "0.2"]

            def has_ended_after_a_press():
                subprocess.call(keys, env=shown, stderr=subprocess.DEVNULL)
                return process.poll() is not None

            wait_until(has_ended_after_a_press, "the game ends")
            played = json.loads(process.stdout.read())
        finally:
            process.kill()
            subprocess.call(["xdotool", "keyup", "s"], env=shown)
    assert b'"held":["back"]' in gzip.decompress(path.read_bytes())
    # The real store now says "started", which would hide the button.
    saves = files_in(Path(os.environ["GLOWTOWN_DATA_DIR"]))
    assert saves
    assert glowtown_json("replay", path, *look, DISPLAY=display) == played
    assert glowtown_json("replay", path, *look, "--quality", "low", "--shot", tmp_path / "end.png") == played
    assert (tmp_path / "end.png").exists()
    assert files_in(Path(os.environ["GLOWTOWN_DATA_DIR"])) == saves


def test_a_strangers_recording_runs_no_python_that_it_names_and_your_own_hides_your_name(tmp_path):
    home, marker = tmp_path / "ada", tmp_path / "ran"
    game = make_project(home / "game", {"scripts/main.py": f"open({str(marker)!r}, 'w').close()"})
    recording = tmp_path / "run.replay"
    assert glowtown_cli("play", game, "--headless", "--ticks", 1, "--record", recording, HOME=str(home)).returncode == 0
    assert b"ada" not in gzip.decompress(recording.read_bytes()).splitlines()[0].split(b'"seed"')[0]
    elsewhere = {"GLOWTOWN_DATA_DIR": str(tmp_path / "another user")}
    for options, variables, runs in (((), {}, True), ((), elsewhere, False), (("--game", game), elsewhere, True)):
        marker.unlink(missing_ok=True)
        done = glowtown_cli("replay", recording, "--headless", *options, HOME=str(home), **variables)
        assert (marker.exists(), "--trust" in done.stderr) == (runs, not runs)
