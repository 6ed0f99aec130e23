"""What earlier releases stored. Never change these samples: a new version of a format gets new ones beside them.

Others are opened by the tests of projects, saves and reports.
"""

import gzip
import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest
from support import ROOT, files_in
from typer.testing import CliRunner

import glowtown
from glowtown.cli import app
from glowtown.drivers.replay import file
from glowtown.drivers.replay.playback import Playback, Recording
from glowtown.editor.document import Document
from glowtown.hosts.game import start_game
from glowtown.level.legend import Paint
from glowtown.project.sources import Request
from glowtown.publish.site_folder import write_site
from glowtown.runtime.runtime import load

FROZEN = ROOT / "tests" / "data" / "formats"
PROJECT = FROZEN / "project-1-full"


def test_a_project_with_prefabs_pins_ponds_and_levels_opens_whole():
    game = glowtown.Game(PROJECT)
    game.step(2)
    lamp, [house] = game.find("gate lamp"), game.city.buildings
    assert (lamp.tags, lamp.get("watts"), lamp.get("lit"), lamp.get("ticks")) == (["lamp"], 60, True, 2)
    assert game.find("bulb").position == pytest.approx((3, 1.5, 3))
    assert (game.find("crate").mass, game.find("crate").visible, game.time_of_day, game.fog) == (7, False, 19, 0.25)
    assert [sum(wall.health == 0 for wall in floor.walls) for floor in house.floors] == [0, 1, 0, 0, 0, 0]
    assert [pond.radius for pond in game.ponds] == [1.5]
    game.load_level("cellar")
    assert (game.find("keeper").name, len(game.city.buildings)) == ("keeper", 0)


def test_a_players_data_folder_is_found_with_its_values_and_its_saved_horde():
    shutil.copytree(FROZEN / "data-1", os.environ["GLOWTOWN_DATA_DIR"])
    game = glowtown.Game(PROJECT)
    assert game.stored("Best") == {"score": 12, "names": ["Zoë"], "time": 1.5}
    assert game.saves() == ["night 1"]
    assert game.load("Night 1")
    game.step()
    assert (game.find("gate lamp").get("ticks"), sum(horde.count for horde in game.hordes)) == (11, 5)


def test_a_save_with_all_that_version_2_added_opens_whole():
    game = glowtown.Game(PROJECT)
    game.save("full")
    shutil.copy(FROZEN / "save-2-full.json", next(Path(os.environ["GLOWTOWN_DATA_DIR"]).rglob("save-*.json")))
    assert game.load("full")
    house, shop = game.city.buildings
    assert (game.city.ground_at((1, 0, 1)), shop.type, shop.floors[0].standing) == ("road", "shop", False)
    assert (house.floors[1].stairs.barricade_health, house.floors[2].partitions[0].health) == (70, 50)
    assert (game.hordes[-1].positions[:, 1].tolist(), game.player.position.y) == ([6] * 4, 9)
    ramp, sign = game.find("ramp"), game.find("sign")
    assert (ramp.model.state, ramp.opacity, ramp.glow, sign.text, sign.position.y) == ("ready", 0.5, 0.25, "Zoë", 4)
    assert (len(game.find("door").joints), game.shared("wave"), game.camera.mode) == (1, 3, "orbit")
    game.step(30)
    assert sign.position.y == 8


def test_an_autosave_is_recovered_and_one_from_a_later_release_is_left_alone(tmp_path):
    folder = shutil.copytree(PROJECT, tmp_path / "game")
    [kept] = shutil.copytree(FROZEN / "autosave-1", folder / ".glowtown").iterdir()
    with zipfile.ZipFile(kept) as old, zipfile.ZipFile(later := kept.with_stem(f"{kept.stem}0"), "w") as new:
        for name in old.namelist():
            new.writestr(name, b"999" if name == "version" else old.read(name))
    document = Document(folder)
    assert document.recovery.path == kept
    document.recover()
    assert (document.cells[0, 0], document.conflicts) == (Paint.PARK, [])
    document.save()
    document.close()
    assert (glowtown.Game(folder).fog, kept.exists(), later.exists()) == (1, False, True)


def test_a_site_can_be_published_over(tmp_path):
    write_site(site := shutil.copytree(FROZEN / "site-1", tmp_path / "site"), {"new.html": b""})
    assert sorted(files_in(site)) == [".glowtown-site.json", "new.html"]


@pytest.mark.parametrize(
    ("name", "project", "ticks", "heading", "printed"),
    [
        ("recording-1", "project-1", 40, (1, 0), []),
        ("recording-1-full", "project-1-full", 35, (0, -1), ["best 12", "heard wave"]),
    ],
)
def test_a_recording_gives_all_its_input_whatever_the_simulation_has_become(name, project, ticks, heading, printed):
    """Its hashes are those of the build that made it, so nothing here asks that they still match."""
    runtime, output = load(Request(str(FROZEN / project), warn=[].append)), []
    runtime.output = output.append
    playback = Playback(runtime, Recording((FROZEN / f"{name}.replay").read_bytes(), name), forgive_build=True)
    game = start_game(runtime)
    start = game.player.position
    while not playback.is_over:
        playback.tick_unseen()
    assert (runtime.steps, output, runtime.take_failures()) == (ticks, printed, [])
    assert (
        sum((game.player.position[axis] - start[axis]) * part for axis, part in zip((0, 2), heading, strict=True)) > 1
    )


def test_a_recording_from_a_build_that_played_differently_runs_to_its_end_and_says_so(tmp_path):
    lines = [*map(json.loads, gzip.decompress((FROZEN / "recording-1.replay").read_bytes()).splitlines())]
    lines[1] = ["begin", "another state"]
    (tmp_path / "old.replay").write_bytes(file.pack(lines))
    words = ["replay", str(tmp_path / "old.replay"), "--game", str(FROZEN / "project-1"), "--headless", "--json"]
    done = CliRunner().invoke(app, words)
    assert json.loads(done.stdout).items() >= {"ticks": 40, "first_difference": 0}.items()
    assert "another build" in str(done.exception)
