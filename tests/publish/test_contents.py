"""What goes into a site or a pack, when scripts name things."""

import gzip

import numpy as np
import pytest
from support import ONE_HOUSE, encode, glowtown_cli, make_project, save_box, save_map
from web.browser import plain_server

import glowtown
from glowtown.project.sources import Request, open_source
from glowtown.publish.archives import sizes_in
from glowtown.publish.contents import other_files
from glowtown.publish.site import make_site, publish_models
from glowtown.runtime.runtime import load_from


def published(source):
    """The paths of the game's own files in its site."""
    with open_source(Request(str(source))) as opened:
        files = make_site(opened, source.parent / "site", False, print)[0]
    bundles = [data for path, data in files.items() if path.startswith(("files/level-", "files/assets-"))]
    return {name.removeprefix("/game/") for bundle in bundles for name in sizes_in(bundle)}


def test_shaders_and_pictures_that_scripts_levels_and_prefabs_name_go_even_if_a_model_uses_them(tmp_path):
    files = {
        "game.toml": "[modules]\nui = false",
        "scripts/main.lua": 'game.spawn("coin.obj", {texture = "coin.png", shader = "effects/" .. name .. ".glsl"})',
        "prefabs/ghost.json": {"shader": "shaders/ghost.glsl"},
        "level.json": {"sky": "textures/sky.png"},
    }
    shaders = {"effects/burn.glsl", "shaders/ghost.glsl", "assets/spare.glsl"}
    make_project(tmp_path, files | dict.fromkeys([*shaders, "textures/sky.png", "shaders/draft.glsl"], ""))
    save_box(tmp_path, "coin")
    (tmp_path / "coin.mtl").write_text("newmtl coin\nmap_Kd coin.png")
    for name in ("coin.png", "textures/sky.png"):
        (tmp_path / name).write_bytes(encode(np.zeros((2, 2, 3), np.uint8)))
    looks = {name for name in published(tmp_path) if name.endswith((".glsl", ".png"))}
    assert looks == {*shaders, "coin.png", "textures/sky.png"}


def test_a_lone_script_takes_along_what_it_names_and_nothing_else(tmp_path):
    script = """
        require("lib.util") require("kit")
        local levels = {"two"}
        function on_ui() ui.image("coin.png") game.spawn("coin.obj") game.load_level(levels[1]) end"""
    make_project(tmp_path, {"solo.lua": script, "lib/util.lua": "", "kit/init.lua": "", "diary.lua": ""})
    save_map(tmp_path, ONE_HOUSE, "two.png")
    save_box(tmp_path, "coin")
    (tmp_path / "coin.mtl").write_text("newmtl coin\nmap_Kd coin.png")
    (tmp_path / "coin.png").write_bytes(encode(np.zeros((2, 2, 3), np.uint8)))
    names = published(tmp_path / "solo.lua")
    assert {"solo.lua", "lib/util.lua", "kit/init.lua", ".level/two.cells", "coin.png"} <= names
    assert names.isdisjoint({"diary.lua", "coin.obj"})


@pytest.mark.parametrize(("command", "output"), [("pack", "game.zip"), ("publish", "site")])
def test_a_game_whose_script_does_not_compile_is_refused(tmp_path, command, output):
    folder = make_project(tmp_path / "game", {"scripts/main.lua": "\nfunction on_start( end"})
    done = glowtown_cli(command, folder, "-o", tmp_path / output)
    assert (done.returncode, "scripts/main.lua:2:" in done.stderr, (tmp_path / output).exists()) == (1, True, False)


def test_a_bare_map_is_played_with_the_first_levels_settings(tmp_path):
    game = glowtown.Game(make_project(tmp_path, {"level.json": {"cell_metres": 5}}, ONE_HOUSE))
    save_map(tmp_path, ONE_HOUSE, "two.png")
    game.load_level("two")
    assert (game.level, game.city.cell_metres) == ("two", 5)


def test_a_projects_editor_panels_stay_out_of_its_site(tmp_path):
    folder = make_project(tmp_path / "game", {"editor/tool.lua": "ui.label('a')", "scripts/main.lua": ""})
    assert {name for name in published(folder) if name.endswith(".lua")} == {"scripts/main.lua"}


def test_a_gzipped_model_that_only_a_script_names_is_converted(tmp_path):
    folder = make_project(tmp_path / "game", {"scripts/main.lua": 'game.spawn("sail.obj.gz")'})
    (folder / "sail.obj.gz").write_bytes(gzip.compress(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"))
    with open_source(Request(str(folder))) as opened:
        models = publish_models(load_from(opened), other_files(opened, tmp_path / "site"), [])
    assert (len(models.files), models.sources) == (1, {"sail.obj.gz"})


def test_a_folder_that_cannot_be_listed_gives_all_that_its_level_names(tmp_path):
    placed = {"model": "crate.obj", "children": [{"script": "lid.lua"}]}
    make_project(tmp_path, {"game.toml": "", "level.json": {"map": "", "objects": [placed]}, "lid.lua": ""})
    save_box(tmp_path, "crate")
    with plain_server(tmp_path) as address, open_source(Request(address)) as source:
        assert sorted(other_files(source, tmp_path / "game.zip")) == ["crate.mtl", "crate.obj", "lid.lua"]
