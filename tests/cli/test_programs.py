"""Python programs, which make their own Game, under the commands."""

import contextlib
import json
import runpy
import subprocess
import sys
import zipfile

import pytest
from support import ONE_HOUSE, glowtown_cli, make_project, save_box, save_map

import glowtown
from glowtown.archive import locate
from glowtown.drivers.replay.recorder import recording_to
from glowtown.hosts.game import internals
from glowtown.hosts.programs import launch
from glowtown.project.programs import find_program
from glowtown.project.sources import Request, open_source
from glowtown.publish.pack import pack_project
from glowtown.publish.site import make_site
from glowtown.runtime.runtime import load
from glowtown.world.actions import IDLE

PROGRAM = """
    import random
    from pathlib import Path

    import glowtown
    from parts import rules

    height = random.random()
    game = glowtown.Game("town.png", seed=5)
    crate = game.spawn(Path(__file__).parent / "crate.obj", position=(0, height, 0))
    game.step(2)

    @game.hook
    def on_tick(dt):
        crate.position += (rules.SPEED * random.random(), 0, 0)

    if __name__ == "__main__":
        glowtown.run(game)
        print(open("words.txt").read(), game.seed, game.ticks, len(game.city.buildings), crate.position.x > 0)
"""


def write(folder, files):
    """As `make_project`, without its two files."""
    make_project(folder, files)
    for name in {"game.toml", "level.json"} - set(files):
        (folder / name).unlink()
    return folder


@pytest.fixture
def program(tmp_path):
    folder = write(tmp_path / "mine", {"play.py": PROGRAM, "parts/rules.py": "SPEED = 2", "words.txt": "Over"})
    save_map(folder, ONE_HOUSE, "town.png")
    save_box(folder, "crate")
    return folder / "play.py"


def played(source, play=lambda game: game.step(), prepare=lambda runtime, request: None):
    games = []
    launch(load(Request(str(source))), False, prepare, lambda game, options: (games.append(game), play(game)))
    return games[0]


def test_a_program_plays_from_any_folder_and_its_recording_replays(program, tmp_path):
    options = ("--headless", "--ticks", 5, "--seed", 9, "--record", "a.replay", "--shot", "a.png", "--size", "32x32")
    done = glowtown_cli("play", "mine/play.py", *options, "--quality", "low", "--json", cwd=tmp_path)
    assert (done.returncode, done.stderr, (tmp_path / "a.png").exists()) == (0, "Over 9 7 1 True\n", True)
    again = glowtown_cli("replay", "a.replay", "--headless", "--json", cwd=tmp_path)
    assert (again.returncode, json.loads(again.stdout)) == (0, json.loads(done.stdout))


def test_a_replay_has_the_programs_chance_and_waits_for_its_hooks(tmp_path):
    text = """
        import random, glowtown
        game = glowtown.Game()
        box = game.spawn("box", position=(random.random(), 0, 0))
        @game.hook
        def on_ui():
            box.position += (0, 1, 0)
        glowtown.run(game)"""
    path = write(tmp_path, {"a.py": text}) / "a.py"

    def frame_then_tick(game):
        """As a window does."""
        runtime = internals(game)
        runtime.ui.run(None, runtime.driver.run_ui)
        runtime.tick([IDLE])

    with contextlib.ExitStack() as stack:
        game = played(path, frame_then_tick, lambda *given: stack.enter_context(recording_to(tmp_path / "r", *given)))
    done = glowtown_cli("replay", tmp_path / "r", "--headless", "--json")
    assert json.loads(done.stdout)["state_hash"] == internals(game).simulation.state_hash(), done.stderr
    assert played(path).near((0, 0, 0), 9)[0].position.x != game.near((0, 0, 0), 9)[0].position.x


def test_a_pack_of_a_program_is_whole_and_runs_only_if_it_is_trusted(program, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOWTOWN_CACHE_DIR", str(tmp_path / "cache"))
    (program.parent / "diary.txt").write_text("Dear diary")
    with open_source(Request(str(program))) as source:
        pack_project(source, pack := tmp_path / "a.zip")
    names = {name for name in zipfile.ZipFile(pack).namelist() if not name.startswith(".")}
    assert names == {"game.toml", "play.py", "parts/rules.py", "words.txt", "town.png", "crate.obj", "crate.mtl"}
    with pytest.raises(glowtown.GlowtownError, match="add --trust"):
        played(pack)
    with pytest.raises(glowtown.GlowtownError, match="add --trust"), open_source(Request(str(pack))) as source:
        make_site(source, tmp_path / "site", False, print)
    assert not (tmp_path / "cache" / "programs").exists()
    done = glowtown_cli("play", pack, "--headless", "--ticks", 1, "--trust")
    assert done.stdout.startswith("Over 5 3 1 True"), done.stderr


def test_a_program_is_served_and_a_player_joins_without_running_its_rules(program):
    command = [sys.executable, "-m", "glowtown", "serve", program, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            done = glowtown_cli("play", program, "--join", address, "--headless", "--ticks", 5)
        finally:
            server.terminate()
        assert (done.returncode, done.stderr, "Over" in done.stdout) == (0, "", False)
        assert server.stdout.readline().split()[3:] == ["1", "True"]


@pytest.mark.parametrize("call", ["Game()", "Game(Path(__file__).parent.parent)"])
def test_a_projects_program_has_its_level_and_settings_and_is_not_also_its_script(tmp_path, call):
    text = f"from pathlib import Path\nfrom glowtown import *\ngame = {call}\ngame.spawn(name='b')\nrun(game)"
    make_project(tmp_path, {"scripts/main.py": text, "level.json": {"objects": [{"name": "a"}]}})
    game = played(tmp_path)
    assert ([each.name for each in game.near((0, 0, 0), 1)], internals(game).settings.title) == (["a", "b"], "Test")
    with pytest.raises(glowtown.GlowtownError, match=r"main\.py: this is a program.*glowtown play"):
        glowtown.Game(tmp_path)


def test_under_python_a_program_can_open_its_own_project_and_has_the_same_saves(tmp_path, monkeypatch):
    text = "import glowtown\ngame = glowtown.Game({})\ngame.store('runs', (game.stored('runs') or 0) + 1)\n"
    end = "if __name__ == '__main__': glowtown.run(game)"
    settings = "title = 'A'\nscript = 'a.py'"
    write(tmp_path, {"game.toml": settings, "a.py": text.format("'.'") + end, "b.py": text.format("") + end})
    monkeypatch.chdir(tmp_path)
    for name, source in {"a.py": ".", "b.py": "b.py"}.items():
        monkeypatch.setattr(sys, "argv", [name])
        runpy.run_path(name)["game"].close()
        assert played(source).stored("runs") == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("game = Game()\n1 / 0\nrun(game)", r"a\.py:3: ZeroDivisionError"),
        ("game = Game()\n@game.hook\ndef on_tick(dt):\n  game.spawn(opacity=-1)\nrun(game)", r"^a\.py:5: ValueError"),
        ("Game().step()", r"a\.py: this program doesn't call glowtown\.run"),
        ("game = Game()\nif not game: run(game)", r"a\.py: this program doesn't call glowtown\.run"),
        ("Game()\nrun(Game())", r"a\.py:3: .* first Game"),
        ("import nowhere\nrun(Game())", r"a\.py:2: .*'nowhere'.* pip install no-such-package\n"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*no-such-package")
def test_a_mistake_in_a_program_is_named(tmp_path, text, message):
    settings = "[python]\npackages = ['no-such-package', 'pytest']"
    write(tmp_path, {"a.py": f"from glowtown import Game, run\n{text}", "game.toml": settings})
    with pytest.raises(glowtown.GlowtownError, match=message):
        played(tmp_path / "a.py")


def test_a_play_test_says_why_it_cannot_take_a_program(program, tmp_path):
    done = glowtown_cli("playtest", program, "-o", tmp_path / "report")
    assert (done.returncode, "play.py: this is a program" in done.stderr) == (1, True)


GUARDED = "import glowtown as gt\nif __name__ == '__main__':\n  gt.run(gt.Game('.'))\n"


@pytest.mark.parametrize(
    ("main", "module", "is_program"),
    [
        (GUARDED, "", True),
        ("from app import main\nmain()", "import glowtown\ndef main(): glowtown.run(glowtown.Game())", True),
        ("from glowtown import Game, run\ndef on_tick(dt): pass\ng = Game()\ng.hook(on_tick)\nrun(g)", "", True),
        (f"def on_tick(dt): pass\n{GUARDED}", "", False),
        ("import app", GUARDED, False),
        ("import app\ngame.spawn()", "import glowtown\ndef rehearse(): glowtown.Game().step()", False),
        ("import glowtown\nfrom app import Game, run\ng: glowtown.Game = game\nrun(Game())", "", False),
    ],
)
def test_a_program_is_told_from_a_script(tmp_path, main, module, is_program):
    write(tmp_path, {"main.py": main, "app.py": module})
    assert bool(find_program(locate(str(tmp_path)).mount, "main.py")) == is_program
