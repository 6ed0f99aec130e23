"""Our text formats, as editors and other systems really save them."""

import contextlib
import io
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from editor.panels_rig import Rig
from gltf_samples import import_path
from support import ROOT, box_obj, make_project

import glowtown
from glowtown.drivers.bots.finding import own_bots
from glowtown.editor.viewport.placeable import Placeable
from glowtown.hosts.game import internals
from glowtown.playtest.report import read_report

FROZEN = ROOT / "tests" / "data" / "formats"
WAYS = {
    "a mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252 and CR": lambda text: text.replace("\n", "\r").encode("cp1252"),
}


def resave(folder, way):
    for path in folder.rglob("*"):
        if path.suffix in (".toml", ".json", ".lua", ".py", ".obj"):
            path.write_bytes(WAYS[way](path.read_text("utf-8")))


def played(folder):
    with contextlib.closing(glowtown.Game(folder)) as game:
        game.load("night 1")
        game.step(2)
        return internals(game).simulation.state_hash(), internals(game).settings, game.stored("best")


@pytest.fixture
def data():
    return shutil.copytree(FROZEN / "data-1", Path(os.environ["GLOWTOWN_DATA_DIR"]))


@pytest.mark.parametrize("way", WAYS)
def test_every_file_means_the_same_however_it_was_saved(tmp_path, data, way):
    samples = shutil.copytree(FROZEN, tmp_path / "samples")

    def meanings():
        return played(samples / "project-1"), played(samples / "project-1-full"), read_report(samples / "report-1.json")

    before = meanings()
    resave(samples, way)
    resave(data, way)
    assert meanings() == before


@pytest.mark.filterwarnings("ignore:.*letter case")
def test_files_and_shapes_are_found_in_any_letter_case(tmp_path, device):
    files = {
        "level.json": {"objects": [{"prefab": "crate", "name": "first"}]},
        "Prefabs/Crate.JSON": {"Model": " Box "},
        "Bots/Idle.LUA": "",
        "Editor/Panel.LUA": 'print("it ran")',
    }
    game = glowtown.Game(make_project(tmp_path / "game", files))
    assert game.find("first").model.wait().state == "ready"
    assert own_bots(internals(game).source) == ["Idle"]
    with contextlib.closing(Rig(device, tmp_path / "game")) as rig:
        assert "it ran" in rig.messages()
        assert Placeable.named(rig.viewport.context, "Prefabs/Crate.JSON").values == {"prefab": "Crate"}


def test_a_material_is_found_with_its_accent_apart_as_a_mac_writes_it(tmp_path):
    (tmp_path / "box.obj").write_text("mtllib box.mtl\nusemtl Cafe\u0301\n" + box_obj((0, 0, 0), (1, 1, 1)), "utf-8")
    (tmp_path / "box.mtl").write_text("newmtl Caf\u00e9\nKd 1 0 0\n", "utf-8")
    assert import_path(tmp_path / "box.obj").model.materials[0].colour == (1, 0, 0, 1)


def test_a_save_loads_with_a_point_after_each_id_but_not_with_an_hour_that_is_no_number(data):
    [save] = data.rglob("save-*")
    before, text = played(FROZEN / "project-1-full"), save.read_text()
    save.write_text(re.sub(r'("id":\d+)', r"\1.0", text))
    assert played(FROZEN / "project-1-full") == before
    for hour in ("n/a", None, float("nan")):
        save.write_text(json.dumps(json.loads(text) | {"weather": {"hour": hour}}))
        with pytest.raises(glowtown.GlowtownError, match=r"is damaged.*hour"):
            played(FROZEN / "project-1-full")


def test_data_that_is_no_number_is_refused_with_its_place(tmp_path):
    files = {"level.json": {"objects": [{"prefab": "lamp"}]}, "prefabs/lamp.json": '{"data": {\n"watts": NaN}}'}
    with pytest.raises(glowtown.GlowtownError, match=r"lamp.json, line 2: watts.*finite"):
        glowtown.Game(make_project(tmp_path, files))


def test_a_print_that_the_console_cannot_encode_is_spelt_out(tmp_path):
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252")) as console:
        glowtown.Game(make_project(tmp_path, {"scripts/main.lua": r'print("\u{e9}\u{6771}")'}))
    console.seek(0)
    assert console.read() == "\u00e9\\u6771\n"
