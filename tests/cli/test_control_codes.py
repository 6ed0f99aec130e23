"""Whatever a game's files say reaches the terminal as text."""

import contextlib
import os
import pty
import re
import subprocess
import sys

import pytest
from support import environment, glowtown_cli, make_project

from glowtown import Game, GlowtownError, GlowtownWarning

CONTROL_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
GAME = {
    "game.toml": r'title = "T\u001b[2J\u009b"' + "\n" + r'"key\u001b[2J" = 1',
    "scripts/main.lua": r"""
        print("said\27[2J\a\tand\r")
        function on_tick() game.playtest.lose("lost\27[2J") end
    """,
    "bots/idle.lua": "",
    "notes\x9b.txt": "",
}


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("play . --headless --ticks 2", "said\\x1b[2J\\x07\tand\\r"),
        ("serve . --port 0 --ticks 1", r"T\x1b[2J\x9b"),
        ("playtest . -o report --runs 2 --jobs 2", r"lost\x1b[2J"),
        ("pack . -o game.zip", r"notes\x9b.txt"),
    ],
)
def test_commands_spell_them_out(tmp_path, command, shown):
    done = glowtown_cli(*command.split(), cwd=make_project(tmp_path, GAME))
    assert shown in done.stdout + done.stderr
    assert not CONTROL_CODE.search(done.stdout + done.stderr)


def test_the_python_api_spells_them_out_in_prints_warnings_and_errors(tmp_path, capsys):
    script = r'print("said\27[2J") error("failed\27[2J")'
    make_project(tmp_path, GAME | {"scripts/main.lua": script})
    with pytest.warns(GlowtownWarning, match=r"key\\"), pytest.raises(GlowtownError, match=r"failed\\x1b"):
        Game(tmp_path).step()
    assert capsys.readouterr().out == "said\\x1b[2J\n"


def test_a_progress_bar_is_still_drawn_and_lets_no_others_through(tmp_path):
    loud = r'import sys; sys.stderr.write("script\x1b[35m\n")'
    main = GAME["scripts/main.lua"] + 'game.spawn(nil, {script = "scripts/loud.py"})'
    make_project(tmp_path, GAME | {"scripts/main.lua": main, "scripts/loud.py": loud})
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "glowtown", "playtest", ".", "-o", "report", "--runs", "1", "--jobs", "1"]
    shown = b""
    with subprocess.Popen(command, cwd=tmp_path, stdout=terminal, stderr=terminal, env=environment(TERM="xterm")):
        os.close(terminal)
        with contextlib.suppress(OSError), open(screen, "rb", buffering=0) as output:  # noqa: PTH123
            while chunk := output.read(4096):
                shown += chunk
    assert b"\x1b[?25l" in shown, "the bar hides the cursor"
    assert rb"script\x1b[35m" in shown
    assert rb"lost\x1b[2J" in shown
    assert b"\x1b[2J" not in shown
