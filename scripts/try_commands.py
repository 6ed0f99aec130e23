"""Runs the commands of an installed Glowtown, as a new user would, and checks what they make."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from environment import say

TEMPLATES = ("city", "survival", "empty")
_WIDTH, _HEIGHT = 960, 540
_SMALL = "--size", "480x270", "--quality", "low"
# The editor's panels have a few hundred, and a city has thousands.
_FEWEST_COLOURS = 2000
_COUNT_COLOURS = "import sys, PIL.Image; print(len(PIL.Image.open(sys.argv[1]).getcolors(1 << 24)))"
_GRAB_SCREEN = "import sys, PIL.ImageGrab; PIL.ImageGrab.grab().save(sys.argv[1])"
_EDITOR_SECONDS = 120
TRIANGLE = "solid\nfacet normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet\nendsolid\n"


class CheckError(Exception):
    pass


def expect(condition: object, complaint: str) -> None:
    if not condition:
        raise CheckError(complaint)


def program_in(venv: Path, name: str) -> Path:
    return venv / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def output_of(*command: object, **options: Any) -> str:
    words = [str(part) for part in command]
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", **options)
    has_failed = done.returncode or re.search("^(Traceback|error:)", done.stderr, re.MULTILINE)
    expect(not has_failed, f"{' '.join(words)}\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


@contextlib.contextmanager
def screen() -> Iterator[dict[str, str]]:
    """The variables that lead to it: a virtual one on Linux, and elsewhere the real one."""
    if sys.platform != "linux":
        yield {}
        return
    read, write = os.pipe()
    command = f"Xvfb -displayfd {write} -screen 0 {_WIDTH}x{_HEIGHT}x24 -nolisten tcp -noreset".split()
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server, os.fdopen(read) as pipe:
        os.close(write)
        try:
            yield {"DISPLAY": f":{pipe.readline().strip()}"}
        finally:
            server.terminate()


class User:
    def __init__(self, venv: Path, folder: Path, variables: dict[str, str]) -> None:
        self._python, self._glowtown = program_in(venv, "python"), program_in(venv, "glowtown")
        self._folder = folder
        self._place: dict[str, Any] = {"cwd": folder, "env": variables}

    def doctor(self) -> None:
        expect(self._json("doctor")["ok"], "The doctor found something missing.")

    def demo(self) -> None:
        expect(self._json("demo", "--ticks", 5, *_SMALL)["ticks"] == 5, "The demo's window did not play.")
        expect(self._json("demo", "--headless", "--ticks", 120, *_SMALL)["agents"], "The demo has no zombies.")
        expect(self._shows_a_city("glowtown-demo.png"), "The demo's picture is blank.")

    def new(self) -> None:
        for template in TEMPLATES:
            self._run("new", template, "--template", template)
            played = self._json("play", template, "--headless", "--ticks", 10, "--bot")
            expect(played["ticks"] == 10, f"The {template} template did not play.")

    def build(self) -> None:
        built = self._json("build", "city/map.png", "-o", "city.glb", "--shot", "city.png", *_SMALL)
        expect(built["buildings"] and self._shows_a_city("city.png"), "The city is empty.")
        expect((self._folder / "city.glb").read_bytes().startswith(b"glTF"), "The city was not exported.")
        (self._folder / "roof.stl").write_text(TRIANGLE, "utf-8")
        expect(self._json("import", "roof.stl")["area"] == 0.5, "Assimp did not import a triangle.")

    def edit(self) -> None:
        command = [str(self._glowtown), "edit", "city", "--size", f"{_WIDTH}x{_HEIGHT}", "--quality", "low"]
        deadline, has_drawn = time.monotonic() + _EDITOR_SECONDS, False
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **self._place) as editor:
            try:
                while not has_drawn and editor.poll() is None and time.monotonic() < deadline:
                    time.sleep(3)
                    output_of(self._python, "-c", _GRAB_SCREEN, "editor.png", **self._place)
                    has_drawn = self._shows_a_city("editor.png") and editor.poll() is None
            finally:
                editor.terminate()
            complaints = editor.communicate()[1]
        expect(has_drawn and "error" not in complaints.lower(), f"The editor did not show the city.\n{complaints}")

    def publish(self) -> None:
        self._run("publish", "survival", "-o", "site")
        site = self._folder / "site"
        linked = re.findall(r'(?:src|href)="([^":#?]+)"', (site / "index.html").read_text("utf-8"))
        expect(linked and all((site / name).exists() for name in linked), f"The page lacks one of {linked}.")

    def _run(self, *words: object) -> str:
        return output_of(self._glowtown, *words, **self._place)

    def _json(self, *words: object) -> Any:
        return json.loads(self._run(*words, "--json"))

    def _shows_a_city(self, picture: str) -> bool:
        return int(output_of(self._python, "-c", _COUNT_COLOURS, picture, **self._place)) >= _FEWEST_COLOURS


def try_commands(venv: Path, folder: Path, cache: Path, hide_node: bool) -> None:
    folder.mkdir()
    variables = {name: value for name, value in os.environ.items() if not re.match("PYTHON|GLOWTOWN|WAYLAND", name)}
    variables |= {"GLOWTOWN_CACHE_DIR": str(cache), "GLOWTOWN_DATA_DIR": str(folder / "data")}
    if hide_node:
        variables["PATH"] = os.pathsep.join(each for each in os.get_exec_path() if not shutil.which("node", path=each))
    with screen() as display:
        user = User(venv, folder, variables | display)
        for step in (user.doctor, user.demo, user.new, user.build, user.edit, user.publish):
            step()
            say(f"{step.__name__} works.")
