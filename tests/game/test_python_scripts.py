"""What a Python script has besides the API: types, seeded random numbers and a real file."""

import os
import random
import subprocess
import sys
import textwrap

import pytest
from support import ONE_HOUSE, environment, glowtown_cli, make_project

import glowtown
from glowtown import Vec3

DICE = """
    import random
    from random import choice
    import helper

    def on_start():
        random.seed()
        game.share(f"dice {self and self.name}", [random.random(), choice(range(10**6)), helper.roll()])"""
HELPER = "import random\ndef roll(): return random.gauss(0, 1)"


def python_game(folder, script, files=None, drawing=None, **options):
    return glowtown.Game(make_project(folder, {"scripts/main.py": script} | (files or {}), drawing), **options)


def mypy(folder):
    command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir", folder.parent / "cache", "scripts"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_positions_from_properties_hooks_and_hits_are_vectors(tmp_path):
    script = """
        def on_blast(position, radius, damage): game.share("blast", (position + (0, 1, 0)).y)
        def on_deaths(horde, positions): game.share("death", positions[0].y)"""
    game = python_game(tmp_path, script, drawing=ONE_HOUSE)
    crate = game.spawn("box", position=(3, 5, 3))
    crate.position += (0, 1, 0)
    assert crate.position == Vec3(3, 6, 3)
    assert game.raycast(crate.position + Vec3(y=2), -Vec3(y=1)).position.y == 6.5
    game.spawn_horde(1, at=(3, 0, 27))
    game.blast((3, 0, 27), 5, 1e4)
    game.step(2)
    assert (game.shared("blast"), game.shared("death")) == (1, 0)


def test_random_follows_the_seed_and_each_script_has_its_own_stream(tmp_path):
    def dice(seed, script=DICE):
        game = python_game(tmp_path, script, {"scripts/helper.py": HELPER, "scripts/die.py": DICE}, seed=seed)
        game.spawn(name="die", script="scripts/die.py")
        return game.shared("dice None"), game.shared("dice die")

    programs_own = random.getstate()
    of_game, of_entity = dice(1)
    assert dice(1) == (of_game, of_entity)
    assert of_game != of_entity != dice(2)[1]
    assert dice(1, f"{DICE}\n        helper.roll()")[1] == of_entity
    assert random.getstate() == programs_own


def test_a_script_can_choose_its_own_seed(tmp_path):
    game = python_game(tmp_path, "import random\nrandom.seed(5)\ngame.share('roll', random.random())")
    assert game.shared("roll") == random.Random(5).random()


def test_each_script_imports_its_own_game_and_self(tmp_path):
    own = """
        from glowtown.script import *
        from glowtown.script import game as imported, self as me
        import glowtown.script as whole
        assert whole.self is me

        async def on_start():
            await wait()
            me.set("same", [imported is game, isinstance(me, Entity), me.name])"""
    games = [python_game(tmp_path, "", {"own.py": own}) for _ in range(2)]
    entities = [game.spawn(name=name, script="own.py") for game in games for name in "ab"]
    for game in games:
        game.step(2)
    assert [each.get("same") for each in entities] == [[True, True, name] for name in "abab"]


def test_a_value_that_a_file_is_not_given_says_who_has_it(tmp_path):
    with pytest.raises(glowtown.GlowtownError, match=r"scripts/helper\.py:1: .* given to an entity's script"):
        python_game(tmp_path, "import helper", {"scripts/helper.py": "from glowtown.script import self"}).step()
    with pytest.raises(ImportError, match=r"make a glowtown\.Game instead"):
        from glowtown.script import game  # noqa: F401


def test_a_script_finds_its_neighbours_by_its_file_from_any_folder(tmp_path, monkeypatch):
    script = """
        import pathlib
        def on_tick(dt): game.share("word", pathlib.Path(__file__).with_name("word.txt").read_text())"""
    make_project(tmp_path / "game", {"scripts/main.py": script, "scripts/word.txt": "hello"})
    monkeypatch.chdir(tmp_path)
    game = glowtown.Game("game")
    monkeypatch.chdir(os.sep)
    game.step()
    assert game.shared("word") == "hello"


def test_a_debugger_stops_at_a_line_of_a_script_from_another_folder(tmp_path):
    script = """\
        def on_start():
            answer = 6 * 7
            print(answer)"""
    main = make_project(tmp_path / "game", {"scripts/main.py": script}) / "scripts" / "main.py"
    (elsewhere := tmp_path / "elsewhere").mkdir()
    command = [sys.executable, "-m", "pdb", "-m", "glowtown", "play", "../game", "--headless", "--ticks", "1"]
    typed = f"break {main}:3\ncontinue\np answer + 1\nquit\n"
    done = subprocess.run(command, input=typed, cwd=elsewhere, env=environment(), capture_output=True, text=True)
    assert "-> print(answer)\n(Pdb) 43\n" in done.stdout


def test_new_python_projects_play_as_their_lua_twins_and_pass_mypy(tmp_path):
    for template in ("city", "empty"):
        games = []
        for options, script in (((), "main.lua"), (("--python",), "main.py")):
            folder = tmp_path / f"{template} {script}"
            assert glowtown_cli("new", folder, "--template", template, *options).returncode == 0
            assert os.listdir(folder / "scripts") == [script]  # noqa: PTH208
            games.append(game := glowtown.Game(folder))
            game.step(30)
            if template == "empty":
                game.input.press("jump")
            game.step(10)
        lua, python = ([game.player.speed, *(each.position for each in game.near((0, 0, 0), 99))] for game in games)
        assert lua == python
        assert (checked := mypy(folder)).returncode == 0, checked.stdout

    mistakes = """
        from glowtown.script import Entity, game, self, ui, wait

        async def on_collision(other: Entity, speed: float) -> None:
            self.position += other.rotation * (0, 1, 0) * speed
            await wait(self.position.length())
            game.spwan("box")
            ui.button(3)"""
    (folder / "scripts" / "ball.py").write_text(textwrap.dedent(mistakes))
    assert [line.split(":")[1] for line in mypy(folder).stdout.splitlines() if ": error:" in line] == ["7", "8"]


def test_a_template_that_has_no_python_is_refused(tmp_path):
    done = glowtown_cli("new", tmp_path / "game", "--template", "survival", "--python")
    assert (done.returncode, "only in Lua" in done.stderr, list(tmp_path.iterdir())) == (1, True, [])
