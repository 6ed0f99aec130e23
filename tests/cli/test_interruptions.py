"""After a kill or a full disk, the same command ends as if nothing had happened."""

import gzip
import signal
import subprocess
import sys

import pytest
from support import ONE_HOUSE, environment, glowtown_cli, make_project

from glowtown import GlowtownError
from glowtown.drivers.replay import file as recording
from glowtown.playtest.folder import Folder

KILLED_AT_A_RENAME = """
import os, signal, sys
from glowtown.__main__ import main
left = int(sys.argv.pop(1))
def count(event, values):
    global left
    if event == "os.rename" and "__pycache__" not in str(values[1]) and "glowtown-cache" not in str(values[1]):
        left -= 1
        if not left:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
main()
"""
FULL_DISK = """
import resource, sys
from glowtown.__main__ import main
sys.dont_write_bytecode = True
limit = int(sys.argv.pop(1))
resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
main()
"""
COMMANDS = {
    "new": "new out/game",
    "build": "build game -o out/city.glb",
    "import": "import game/assets/flat.obj -o out/flat.glb",
    "pack": "pack game -o out/game.zip",
    "publish": "publish game -o out/site",
    "playtest": "playtest game -o out/report --runs 1 --ticks 5 --jobs 1 --bot-name idle",
    "save": "play game --headless --ticks 2 --script save.lua",
    "record": "play game --headless --ticks 2 --record out/run.replay",
}
GAME = {
    "game.toml": 'id = "test"',
    "assets/flat.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
    "bots/idle.lua": "",
    "../save.lua": "function on_tick() game.save() end",
}
STOPS = [
    *[pytest.param(name, KILLED_AT_A_RENAME, 1, id=f"{name}, killed") for name in COMMANDS if name != "record"],
    *[pytest.param(name, KILLED_AT_A_RENAME, 4, id=f"{name}, killed later") for name in ("new", "publish", "playtest")],
    *[pytest.param(name, FULL_DISK, 100, id=f"{name}, disk full") for name in ("new", "pack", "record")],
]


@pytest.mark.parametrize(("name", "stopper", "when"), STOPS)
def test_the_same_command_works_again_and_leaves_nothing_behind(tmp_path, name, stopper, when):
    make_project(tmp_path / "game", GAME, ONE_HOUSE)
    (temporary := tmp_path / "temporary").mkdir()
    places = {"TMPDIR": str(temporary), "GLOWTOWN_DATA_DIR": str(tmp_path / "out")}
    command = COMMANDS[name].split()
    stopped = subprocess.run(
        [sys.executable, "-c", stopper, str(when), *command],
        cwd=tmp_path,
        env=environment(**places),
        capture_output=True,
        text=True,
    )
    assert stopped.returncode == -signal.SIGKILL or "cannot be written" in stopped.stderr, stopped.stderr
    again = glowtown_cli(*command, cwd=tmp_path, **places)
    assert again.returncode == 0, again.stderr
    leftovers = [path for pattern in ("*.part", "*.lock", "*drafts") for path in tmp_path.rglob(pattern)]
    assert [*leftovers, *temporary.iterdir()] == []


def test_new_keeps_a_half_made_project_that_has_been_edited(tmp_path):
    glowtown_cli("new", tmp_path, "--template", "empty")
    (tmp_path / "game.toml").unlink()
    (tmp_path / "scripts" / "main.lua").write_text("-- mine")
    assert "not an empty folder" in glowtown_cli("new", tmp_path, "--template", "empty").stderr
    assert (tmp_path / "scripts" / "main.lua").read_text() == "-- mine"


def test_a_recording_that_was_cut_off_at_any_byte_is_replaced_but_no_other_gzip_file_is(tmp_path):
    whole = recording.first_part({"title": "Test", "numbers": list(range(50))})
    path = tmp_path / "run.replay"
    for size in range(len(whole) + 1):
        path.write_bytes(whole[:size])
        recording.create(path).close()
        assert path.read_bytes() == b""
    for other in (gzip.compress(b"notes"), gzip.compress(b"["), b"x"):
        path.write_bytes(other)
        with pytest.raises(GlowtownError, match="not a recording"):
            recording.create(path)


def test_a_play_test_leaves_alone_a_folder_that_another_is_writing(tmp_path):
    game = make_project(tmp_path / "game", GAME)
    with Folder(tmp_path / "report").claimed():
        assert "another play test" in glowtown_cli("playtest", game, "-o", tmp_path / "report").stderr
