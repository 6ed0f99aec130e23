"""Every fenced block in the README and the manual is run. `terminal` lists the few commands that are only checked."""

import json
import os
import re
import subprocess
import zipfile
from operator import attrgetter
from pathlib import Path

import pytest
from manual.snippet_cases import CASES
from manual.snippets import SNIPPETS
from manual.terminal import BRIEFLY, TOWN, Terminal
from osm.extracts import town
from support import ROOT

import glowtown
from glowtown.hosts.game import internals
from glowtown.scripting.bindings import HOOKS

# These follow on from each other, so the tests below run them in order.
TUTORIAL = [name for name in SNIPPETS if name.startswith("tutorial: ")]
PUBLISHING = [name for name in SNIPPETS if name.startswith("publishing: ")]
STAND_ALONE = [name for name in SNIPPETS if name.startswith("stand-alone: ")]  # publish/test_standalone.py runs it
pytestmark = pytest.mark.filterwarnings("error::glowtown.GlowtownWarning")


@pytest.fixture
def terminal(tmp_path, monkeypatch):
    with Terminal(tmp_path, monkeypatch) as opened:
        yield opened


@pytest.mark.parametrize("name", [name for name in SNIPPETS if name not in TUTORIAL + PUBLISHING + STAND_ALONE])
def test_a_snippet(name, terminal):
    snippet = SNIPPETS[name]
    if "new mygame" not in snippet.text:
        terminal.add_game()
    for extract in re.findall(r"\S+\.osm\S*", snippet.text):
        Path(extract).write_text(town(centre=(60.1699, 24.9444)).text(2000))
    if "--compare before" in snippet.text:
        terminal.run("glowtown playtest mygame -o before")
    if snippet.language == "sh":
        terminal.run(snippet.text)
    else:
        assert name in CASES, f'Nothing runs this snippet. Add "{name}" to tests/manual/snippet_cases.py.'
        CASES[name](snippet.text)


def test_every_case_has_its_snippet():
    assert set(CASES) - set(SNIPPETS) == set()


def test_the_tutorial_makes_a_game_that_can_be_won_lost_and_played_again(terminal, monkeypatch):
    monkeypatch.setitem(BRIEFLY, "playtest", ["--runs", "1", "--jobs", "1"])
    files = ["rush/prefabs/coin.json", "rush/scripts/coin.lua", "rush/scripts/main.lua"]
    for snippet in map(SNIPPETS.get, TUTORIAL):
        if snippet.language == "sh":
            terminal.run(snippet.text)
        else:
            (path := Path(files.pop(0))).parent.mkdir(exist_ok=True)
            path.write_text(snippet.text)
    report = json.loads(Path("report/report.json").read_text("utf-8"))
    assert {run["bot"]: run["outcome"] for run in report["runs"]} == {"still": "lost", "careful": "won"}
    assert report["findings"] == report["errors"] == []

    game = glowtown.Game("rush")
    for coin in game.tagged("goal"):
        coin.destroy()
    game.step(2)
    assert game.paused
    internals(game).ui.click = "Play again"
    game.step(2)
    assert (game.paused, len(game.tagged("goal"))) == (False, 3)


def test_publishing_makes_a_zip_for_itch_and_pushes_pages(terminal, monkeypatch):
    """Nothing is uploaded: the remote is a folder."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    terminal.run("git init --bare remote && git clone remote clone && cd clone")
    terminal.run("git config user.name Test && git config user.email test@example.org")
    terminal.add_game()
    for name in PUBLISHING:
        terminal.run(f"{SNIPPETS[name].text}\ncd '{terminal.folder / 'clone'}'")
    assert "index.html" in zipfile.ZipFile("mygame-web.zip").namelist()
    pushed = subprocess.check_output(["git", "-C", "../remote", "ls-tree", "-r", "--name-only", "HEAD"], text=True)
    assert {"docs/index.html", "docs/.nojekyll"} <= set(pushed.splitlines())


def test_the_names_for_those_who_come_from_other_engines_exist():
    rows = (ROOT / "docs" / "ursina-and-godot.md").read_text("utf-8").splitlines()
    ours = " ".join(row.split("|")[4] for row in rows if row.startswith("| "))
    game = glowtown.Game(TOWN)
    known = {"game": game, "entity": game.spawn("box"), "ui": game.ui, "glowtown": glowtown, "Quat": glowtown.Quat}
    names = re.findall(r"`(\w+)\.([\w.]+)", ours)
    assert len(names) > 40
    for owner, path in names:
        attrgetter(path)(known[owner])
    assert set(re.findall(r"`(on_\w+)", ours)) <= set(HOOKS)
