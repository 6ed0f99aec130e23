"""A real place as a project: its files, its credit, and play."""

import numpy as np
import pytest
from last_light.nights import Night
from osm.extracts import town
from PIL import Image
from support import OUTSIDE, glowtown_cli, needs_outside_data, pixels_of
from typer.testing import CliRunner

import glowtown
from glowtown.cli import app
from glowtown.editor.document import Document
from glowtown.hosts.game import internals


def new(*words):
    return CliRunner().invoke(app, ["new", *map(str, words)])


@pytest.mark.parametrize("options", [(), ("--python",), ("--template", "empty"), ("--template", "survival")])
def test_every_template_takes_a_real_place(tmp_path, options):
    file = town(degrees=20).save(tmp_path)
    result = new(tmp_path / "game", "--map", file, "--centre", "50\u00b0N, 10\u00b0E", "--metres", 300, *options)
    assert "300 x 300 m round 50.00000,10.00000: 9 buildings" in result.output
    game = glowtown.Game(tmp_path / "game")
    game.step(2)
    assert (game.city.width, game.city.north, len(game.city.spawn_marks)) == (100, -20, 8)
    assert not internals(game).source.warnings
    assert game.city.ground_at((game.find("hero") or game.player).position) == "road"
    assert "OpenStreetMap contributors" in internals(game).settings.credit


@pytest.mark.parametrize(
    "options", [("--metres", 9999), ("--centre", "Paris"), ("--pixel-size", 4), ("--centre", "1,1")]
)
def test_a_failure_leaves_nothing_behind(tmp_path, options):
    assert new(tmp_path / "game", "--map", town().save(tmp_path), *options).exit_code
    assert [path.name for path in tmp_path.iterdir()] == ["map.osm"]


def test_the_map_is_painted_in_a_legends_own_colours(tmp_path):
    meanings = "ground", "road", "water", "start", "spawn", "house", "shop", "office"
    lines = [f'"#{number * 30:02x}0000" = "{meaning}"' for number, meaning in enumerate(meanings)]
    (legend := tmp_path / "legend.toml").write_text("\n".join(["[colours]", *lines[:-1]]))
    words = tmp_path / "game", "--map", town().save(tmp_path), "--legend", legend
    assert 'no colour for "office"' in str(new(*words).exception)
    legend.write_text("\n".join(["[colours]", *lines]))
    new(*words)
    assert {each.type for each in glowtown.Game(tmp_path / "game").city.buildings} == {"house", "shop", "office"}


def test_the_map_can_be_repainted_and_the_editor_changes_a_building_whole(tmp_path):
    new(folder := tmp_path / "game", "--map", town().save(tmp_path), "--metres", 300)
    with Image.open(folder / "map.png") as picture:
        picture.paste("white", (24, 41, 31, 48))
        picture.paste("#ff00ff", (55, 62, 60, 70))
        picture.save(folder / "map.png")
    document = Document(folder)
    document.set_building((56, 25), "floors", 11)
    city = document.city()
    document.close()
    assert len(document.orphans()) == 1
    assert np.bincount(city.buildings.type).tolist()[::3] == [3, 1]
    assert set(city.buildings.floor_count[city.buildings.type == 2]) == {11}


def test_the_credit_is_in_a_packs_pictures_with_no_ui_module(tmp_path):
    new(folder := tmp_path / "game", "--map", town().save(tmp_path))
    settings = (folder / "game.toml").read_text("utf-8") + "\n[modules]\nui = false\n"
    (folder / "game.toml").write_text(settings, "utf-8")
    glowtown_cli("pack", folder, "-o", tmp_path / "game.zip")
    (folder / "game.toml").write_text(settings.replace("\ncredit =", "\n#"), "utf-8")
    with_it, without = (
        pixels_of(glowtown.screenshot(glowtown.Game(source), tmp_path / "a.png", size=(480, 270), quality="low"))
        for source in (tmp_path / "game.zip", folder)
    )
    rows, columns = np.nonzero((with_it != without).any(axis=2))
    assert rows.min() > 240 and columns.min() > 100 and len(rows) > 2000
    assert (with_it[rows, columns].min(axis=1) > 200).sum() > 100


@needs_outside_data
@pytest.mark.parametrize(("name", "fewest"), [("Helsinki.osm.pbf", 200), ("village.osm", 30)])
def test_last_light_can_be_played_in_real_places(tmp_path, name, fewest):
    new(tmp_path / "game", "--template", "survival", "--map", OUTSIDE / "places" / name)
    game = Night(tmp_path / "game").click("Play").play(10).game
    assert len(game.city.buildings) >= fewest
    assert len(game.tagged("waiting")) == 3
    assert all(game.find_path(game.player, goal, 3000) for goal in [game.find("landing"), *game.city.spawn_marks])
