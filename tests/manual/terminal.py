"""Runs the manual's shell commands, in a folder that has the files that they name.

`glowtown` runs in this process. Games run headless for a few ticks, the editor draws one frame with no window, a
play test makes one short run, and servers listen on a free loopback port, which also stands in for example.com.

These are only checked, not run:

- `pip install` and the repository's own scripts, which would change the environment or run these very tests. Their
  files and extras must exist.
- `dask` and `--cluster`, whose arguments must parse. tests/playtest starts a real cluster.
- `publish --for`, likewise. tests/publish/test_standalone.py builds one for Linux, and runs it.
"""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import urllib.request
import zipfile
from pathlib import Path
from threading import Thread

import typer.main
from support import ROOT, environment, make_project
from typer.testing import CliRunner

from glowtown.cli import app
from glowtown.core.jobs import ThreadPool
from glowtown.editor.api.editor import Editor
from glowtown.editor.app import App
from glowtown.editor.document import Document
from glowtown.editor.document.opening import start_project
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.publish import preview

TOWN = ROOT / "docs" / "pictures" / "town.png"
WALL = ROOT / "tests" / "data" / "exporter-quirks" / "faulty-wall.x"
# The last of a repeated option counts.
BRIEFLY = {
    "play": ["--headless", "--ticks", "5"],
    "demo": ["--headless", "--ticks", "5", "--size", "64x64", "--quality", "low"],
    "replay": ["--headless"],
    "playtest": ["--runs", "1", "--ticks", "5", "--jobs", "1"],
}


class Terminal(contextlib.ExitStack):
    def __init__(self, folder, monkeypatch):
        super().__init__()
        self.folder, self._address = folder, None
        monkeypatch.chdir(folder)
        monkeypatch.setattr("glowtown.editor.app_window.edit_in_window", _edit_one_frame)
        monkeypatch.setattr("glowtown.editor.panels.cache_folder", lambda: folder)
        monkeypatch.setattr("glowtown.hosts.desktop.play_in_window", _play_one_tick)
        monkeypatch.setattr(preview, "USUAL_PORT", 0)
        monkeypatch.setattr(preview.ThreadingHTTPServer, "serve_forever", _serve_one_page)
        shutil.copy(TOWN, folder)
        shutil.copy(WALL, "wall.x")
        Path("examples").symlink_to(ROOT / "examples")
        Path("rules.lua").write_text("game.fog = 0.1")
        with zipfile.ZipFile("night.zip", "w") as mod:
            mod.writestr("level.json", '{"time_of_day": 23}')

    def add_game(self):
        shutil.copy(TOWN, make_project(Path("mygame"), {"level.json": {"map": "map.png"}}) / "map.png")

    def run(self, text):
        """Returns what the last command printed."""
        for line in text.splitlines():
            for command in line.split(" && "):
                if words := shlex.split(command, comments=True):
                    printed = self._run(words)
        return printed

    def _run(self, words):
        match words:
            case ["glowtown", name, *options] if {"--cluster", "--for"} & set(options):
                typer.main.get_command(app).commands[name].make_context(name, options)
            case ["glowtown", "serve", *options]:
                self._serve(options)
            case ["glowtown", name, *options]:
                return self._glowtown(name, [*map(self._local, options), *BRIEFLY.get(name, ())])
            case ["cd", folder]:
                os.chdir(folder)
            case ["git", *_]:
                subprocess.run(words, check=True, capture_output=True)
            case ["python", *arguments]:
                subprocess.run([sys.executable, *arguments], check=True)
            case ["pip", "install", wanted]:
                extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
                assert re.fullmatch(rf"(\.|glowtown)(\[({'|'.join(extras)})\])?", wanted)
            case ["dask", name, *options]:
                from distributed.cli import dask_scheduler, dask_worker

                {"scheduler": dask_scheduler, "worker": dask_worker}[name].main.make_context(name, options)
            case [script, *_] if script.startswith("./scripts/"):
                assert os.access(ROOT / script, os.X_OK)
            case [*start, script] if ".venv/bin/python" in start:
                assert (ROOT / script).is_file()
            case _:
                raise AssertionError(f"tests/manual/terminal.py doesn't know how to run: {shlex.join(words)}")
        return ""

    def _glowtown(self, name, options):
        done = CliRunner().invoke(app, [name, *options], catch_exceptions=False)
        assert (done.exit_code, "warning" in done.stderr) == (0, False), done.output
        assert "-o" not in options or Path(options[options.index("-o") + 1]).exists()
        return done.stdout

    def _serve(self, options):
        command = [sys.executable, "-m", "glowtown", "serve", *options, "--host", "127.0.0.1", "--port", "0"]
        server = self.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment()))
        self.callback(server.terminate)
        self._address = next(line for line in server.stdout if line.startswith("Serving")).split()[-1]

    def _local(self, word):
        if word.startswith("ws://"):
            return self._address
        if "://" not in word:
            return word
        server = self.enter_context(preview.open_preview(self.folder, 0))
        Thread(target=super(preview.ThreadingHTTPServer, server).serve_forever, args=[0.01], daemon=True).start()
        self.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}/night.zip"


def _play_one_tick(loaded, *_):
    loaded.tick_unseen([])


def _edit_one_frame(folder, size, quality, level):
    start_project(folder.absolute(), Editor)
    document = Document(folder, level, create=True)
    with contextlib.closing(OpenGLDevice.headless()) as device, contextlib.closing(ThreadPool()) as jobs:
        with contextlib.closing(App(document, device, jobs, "low")) as editor:
            assert editor.frame(0, (), (320, 200), device.create_target(320, 200, 1))
            assert [line.text for line in editor.panels._log._messages if line.level == "error"] == []
        document.close()


def _serve_one_page(server):
    Thread(target=server.handle_request).start()
    with urllib.request.urlopen(f"http://127.0.0.1:{server.server_port}/") as page:
        assert b"<canvas" in page.read()
