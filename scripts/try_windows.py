"""Runs Glowtown under Wine, as a user called José would on Windows."""

import contextlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from environment import PINS, ROOT, say
from PIL import Image
from platform_tools import (
    GLOWTOWN,
    copy_project,
    focus_window,
    install_from_conda,
    keep_screen,
    play_last_light,
    running,
    shows_a_city,
    unpacked_build,
    wait_until,
    xdotool,
)
from try_commands import TRIANGLE, expect, output_of

_PYTHON = "3.11"
"""The oldest, since it reads text in the system's encoding where later ones try UTF-8."""
_LONGEST_SECONDS = 180
_SMALL = "--size", "640x360", "--quality", "low"
_WALK = """
local start
function on_tick()
  start = start or game.player.position
  if game.player.position:distance(start) > 3 then
    print("walked")
    game.quit()
  end
end
"""
# Wine 8 lacks this library, which every wheel that is written in Rust asks for.
_RANDOM_BYTES = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
_EMPTY_OBJECT = b"\x64\x86" + bytes(18)


class Windows:
    def __init__(self, work: Path) -> None:
        self._work = work
        self._drive = work / "wine" / "drive_c"
        self._home = self._drive / "users" / "José"
        self._clone = self._home / "glowtown"
        self._glowtown = "wine", self._clone / ".venv" / "Scripts" / "python.exe", "-m", "glowtown"
        self._variables = {name: os.environ[name] for name in ("PATH", "HOME", "DISPLAY")} | {
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(self._drive.parent),
            "WINEDEBUG": "-all",
            # Wine's own C library lacks functions that NumPy calls, and its debugger would wait after a crash.
            "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d;ucrtbase=n,b",
            "WINEPATH": r"C:\tools",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": r"C:\wheels",
        }
        self._place: dict[str, Any] = {"cwd": self._home, "env": self._variables}

    @contextlib.contextmanager
    def started(self) -> Iterator[None]:
        """The server comes first, with no pipes, or it would hold the first program's open."""
        self._drive.parent.mkdir(exist_ok=True)
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": self._variables}
        subprocess.run(["wineserver", "-p"], check=True, **quiet)
        try:
            subprocess.run(["wineboot"], check=True, **quiet)
            yield
        finally:
            subprocess.run(["wineserver", "-k"], **quiet)

    def install_python(self) -> None:
        work = self._work
        install_from_conda(self._drive / "Python", f"python {_PYTHON}.*", platform="win-64")
        # Wine can lose an empty message in a pipe, and a pool of processes then waits for it for ever.
        pools = self._drive / "Python" / "Lib" / "concurrent" / "futures" / "process.py"
        pools.write_bytes(pools.read_bytes().replace(b'send_bytes(b"")', b'send_bytes(b"!")'))
        (self._drive / "tools").mkdir(exist_ok=True)
        (self._drive / "tools" / "py.bat").write_text("@set words=%*\n@C:\\Python\\python.exe %words:~3%\n")
        (work / "random.def").write_text(_RANDOM_BYTES)
        (work / "empty.o").write_bytes(_EMPTY_OBJECT)
        library = self._drive / "windows" / "system32" / "bcryptprimitives.dll"
        output_of("ld", "-m", "i386pep", "--shared", "-e", 0, "-o", library, "empty.o", "random.def", cwd=work)

        # Wine doesn't share this machine's certificates and mirrors, so the wheels are fetched outside it.
        (work / "build.in").write_text("hatchling\neditables\n")
        target = "--python-platform", "x86_64-pc-windows-msvc", "--python-version", _PYTHON, "--python", sys.executable
        wanted = ROOT / "pyproject.toml", work / "build.in", "--constraints", PINS, "--output-file", work / "wheels.txt"
        output_of(sys.executable, "-m", "uv", "pip", "compile", *wanted, *target)
        tags = "--no-deps", "--only-binary=:all:", "--platform=win_amd64", f"--python-version={_PYTHON}"
        output_of(
            sys.executable, "-m", "pip", "download", *tags, "-r", work / "wheels.txt", "-d", self._drive / "wheels"
        )
        copy_project(self._clone)

    def demo_script(self) -> None:
        script = r"glowtown\scripts\demo.cmd"
        output = output_of("wine", "cmd", "/c", script, "--ticks", 5, "--json", *_SMALL, **self._place)
        expect('"ticks": 5' in output, f"The demo's window did not play.\n{output}")

    def play_with_keys(self) -> None:
        self._run("new", "town")
        (self._home / "walk.lua").write_text(_WALK)
        with running(*self._glowtown, "play", "town", "--script", "walk.lua", *_SMALL, **self._place) as game:
            focus_window("^town$")
            wait_until(lambda: shows_a_city(keep_screen(self._work / "windows-play.png")), "the town shows")
            wait_until(lambda: xdotool("keydown", "w", "sleep", 1, "keyup", "w") or game.poll() is not None, "W walks")
            output = game.communicate()[0]
        expect("walked" in output and "error" not in output, f"The player did not walk.\n{output}")

    def edit(self) -> None:
        with running(*self._glowtown, "edit", "town", "--size", "960x540", **self._place) as editor:
            focus_window("Glowtown editor")
            wait_until(lambda: shows_a_city(keep_screen(self._work / "windows-edit.png")), "the editor shows the town")
            xdotool("key", "ctrl+n", "sleep", 2, "key", "ctrl+a", "sleep", 0.5, "type", "cave")
            xdotool("sleep", 1, "key", "Return", "sleep", 3, "key", "ctrl+s")
            wait_until((self._home / "town" / "levels" / "cave.json").exists, "a new level is saved", 60)
            xdotool("key", "ctrl+q")
            output = editor.communicate(timeout=60)[0]
        expect(editor.returncode == 0 and "error" not in output.lower(), f"The editor failed.\n{output}")

    def import_model(self) -> None:
        (self._home / "roof.stl").write_text(TRIANGLE)
        expect(
            json.loads(self._run("import", "roof.stl", "--json"))["area"] == 0.5, "Assimp did not import a triangle."
        )

    def playtest(self) -> None:
        self._run("playtest", "town", "-o", "report", "--runs", 2, "--ticks", 60)
        expect((self._home / "report" / "index.html").exists(), "There is no report.")

    def coop_with_linux(self) -> None:
        with running(*GLOWTOWN, "serve", self._home / "town", "--port", 0) as server:
            assert server.stdout
            address = next(found[0] for line in server.stdout if (found := re.search(r"ws://\S+:\d+", line)))
            played = json.loads(self._run("play", "town", "--join", address, "--headless", "--ticks", 60, "--json"))
            server.terminate()
            log = server.communicate()[0]
        expect("joined" in log and played["ticks"] > 0, f"The game was not joined.\n{log}")

    def stand_alone(self) -> None:
        build = unpacked_build("windows", self._work, self._home / "Téléchargements")
        launcher = "wine", build / "Last Light.exe"
        output_of(*launcher, "--headless", "--bot", "--ticks", 90, "--shot", "shot.png", *_SMALL, **self._place)
        expect(shows_a_city(Image.open(self._home / "shot.png")), "The build's picture is blank.")
        with running(*launcher, *_SMALL, **self._place) as game:
            play_last_light(self._work, "windows-build")
            expect(game.poll() is None, "The build has stopped.")
        (log,) = self._drive.rglob("Last Light.log")
        expect(not log.read_text("utf-8"), f"The build complained.\n{log.read_text('utf-8')}")
        wait_until(
            lambda: not xdotool("search", "--onlyvisible", "--name", "^Last Light$"), "it ends with its launcher"
        )

        with running(*launcher, "--level", "nowhere", **self._place) as game:
            focus_window("^Last Light$")
            xdotool("sleep", 2)
            keep_screen(self._work / "windows-error.png")
            wait_until(lambda: xdotool("key", "Return") or game.poll() is not None, "the dialog is closed")
        expect(game.returncode == 1 and 'no level "nowhere"' in log.read_text("utf-8"), "The error was not logged.")

    def _run(self, *words: object) -> str:
        return output_of(*self._glowtown, *words, stdin=subprocess.DEVNULL, timeout=_LONGEST_SECONDS, **self._place)


def try_windows(work: Path) -> None:
    windows = Windows(work)
    with windows.started():
        steps = windows.install_python, windows.demo_script, windows.play_with_keys, windows.edit, windows.import_model
        for step in (*steps, windows.playtest, windows.coop_with_linux, windows.stand_alone):
            step()
            say(f"{step.__name__} works.")
