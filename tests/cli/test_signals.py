"""Ctrl+C and SIGTERM end a process and its children, whatever its scripts are doing."""

import contextlib
import os
import signal
import subprocess
import sys

import pytest
from editor.window_driver import x_server
from support import environment, make_project, wait_until

STUBBORN = """
def on_start():
    while True:
        try:
            open("stuck", "w").close()
            while True: pass
        except {}: pass
"""
LONG_LOOP = 'function on_start() print("stuck") while true do pcall(function() for _ = 1, 1e6 do end end) end end'
SCRIPTS = {
    "idle": {"scripts/main.lua": 'function on_start() print("stuck") end'},
    "lua": {"scripts/main.lua": LONG_LOOP},
    "python": {"scripts/main.py": STUBBORN.format("Exception")},
    "deaf": {"scripts/main.py": STUBBORN.format("BaseException")},
}
COMMANDS = {
    "serve": ["-m", "glowtown", "serve", "game", "--port", "0"],
    "play": ["-m", "glowtown", "play", "game", "--size", "64x64"],
    "playtest": ["-m", "glowtown", "playtest", "game", "-o", "report", "--jobs", "2"],
    "program": ["-c", "import glowtown; glowtown.Game('game').step()"],
}


def stopped(folder, command, script, how):
    """The exit status, and what was printed."""
    make_project(folder / "game", SCRIPTS[script])
    log = folder / "log"

    def is_stuck():
        assert process.poll() is None, process.stderr.read()
        return (folder / "stuck").exists() or "stuck" in log.read_text()

    with x_server() if command == "play" else contextlib.nullcontext("") as display, log.open("w") as output:
        process = subprocess.Popen(
            [sys.executable, "-u", *COMMANDS[command]],
            cwd=folder,
            env=environment(DISPLAY=display),
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits SIG_IGN
        )
        try:
            wait_until(is_stuck, "the script runs", 120)
            process.send_signal(how)
            errors = process.communicate(timeout=120)[1]  # which waits for children too, since they share the pipe
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, log.read_text() + errors


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_stuck_python_script_is_stopped(tmp_path, command, how):
    status, said = stopped(tmp_path, command, "python", how)
    assert status in (130, -how)
    assert command == "program" or "Traceback" not in said


@pytest.mark.parametrize("script", ["deaf", "lua"])
def test_a_script_cannot_catch_ctrl_c(tmp_path, script):
    assert stopped(tmp_path, "play", script, signal.SIGINT)[0] == 130


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_sound_server_finishes_and_reports(tmp_path, how):
    status, said = stopped(tmp_path, "serve", "idle", how)
    assert status == 0
    assert "0 wall pieces destroyed" in said
