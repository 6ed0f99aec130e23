import gc
import json
import os
from pathlib import Path

import numpy as np
import pytest
from net.rig import Table
from support import make_project

import glowtown
from glowtown.hosts.game import internals
from glowtown.mesh.made import MadeMesh
from glowtown.project import made_models

RAMP = [(-4, 0, -4), (-4, 0, 4), (4, 4, 4), (4, 4, -4)]
HALVES = [(0, 1, 2), (0, 2, 3)]
LUA = """
local corners = {vec3(-4, 0, -4), {-4, 0, 4}, {x = 4, y = 4, z = 4}, {4, 4, -4}}
game.spawn(game.make_model(corners, {{1, 2, 3}, {1, 3, 4}}), {name = "nested"})
game.spawn(game.make_model({-4, 0, -4, -4, 0, 4, 4, 4, 4, 4, 4, -4}, {1, 2, 3, 1, 3, 4}), {name = "flat"})
game.spawn(game.make_model({}, {}, {colours = {}, uvs = {}}), {name = "empty"})
local colours, uvs = {"red", {0, 1, 0}, "#00f", vec3(1, 1, 1)}, {{0, 0}, {0, 1}, {1, 1}, {1, 0}}
game.spawn(game.make_model(corners, {1, 2, 3}, {colours = colours, uvs = uvs}))
game.store("mistake", select(2, pcall(game.make_model, corners, {0, 1, 2})))
"""


@pytest.fixture
def game(tmp_path):
    return glowtown.Game(make_project(tmp_path, {}))


def height(game, x, z=0):
    hit = game.raycast((x, 50, z), (0, -1, 0))
    return hit and pytest.approx(hit.position.y, abs=1e-3)


def hills(side, seed=0):
    """Noise, which doesn't compress."""
    x, z = np.mgrid[:side, :side]
    corner = (x * side + z)[:-1, :-1].reshape(-1, 1, 1)
    heights = np.random.default_rng(seed).random((side, side))
    return np.dstack([x, heights, z]), corner + np.array([(0, 1, side), (1, side + 1, side)])


def part_of(entity):
    return entity.model._asset.imported.model.parts[0]


def test_lua_counts_from_one_and_python_from_zero_and_the_same_mesh_is_one_model(tmp_path):
    game = glowtown.Game(make_project(tmp_path, {"scripts/main.lua": LUA}))
    model = game.make_model(RAMP, HALVES)
    assert game.find("nested").model == game.find("flat").model == model
    assert game.make_model(np.float32(RAMP), np.uint16(HALVES).ravel()) == model != game.find("empty").model
    assert "triangle 1 names position 0, but there are 4 positions, and the first is number 1" in game.stored("mistake")


@pytest.mark.parametrize("shape", ["auto", "box", "mesh"])
def test_an_empty_one_collides_with_nothing(game, shape):
    game.spawn(game.make_model([], []), position=(0, 5, 0), body={"kind": "static", "shape": shape})
    assert game.raycast((0, 9, 0), (0, -1, 0)) is None


def test_normals_are_smooth_where_positions_are_shared(game):
    roof = [(-1, 0, 0), (0, 1, 1), (0, 1, -1), (1, 0, 0)]
    normals = part_of(game.spawn(game.make_model(roof, [(0, 1, 2), (3, 2, 1)]))).normals
    assert normals == pytest.approx(np.array([(-0.7071, 0.7071, 0), (0, 1, 0), (0, 1, 0), (0.7071, 0.7071, 0)]), 1e-3)


def test_it_is_a_mesh_body_that_follows_its_replacement(game):
    ground = game.spawn(game.make_model(RAMP, HALVES), body={"kind": "static", "shape": "mesh"})
    assert (height(game, -2), height(game, 2)) == (1, 3)
    ground.model = game.make_model(np.multiply(RAMP, (1, 0, 1)), HALVES)
    crate = game.spawn("box", position=(0, 2, 0), body={})
    game.step(90)
    assert (height(game, 2), crate.position.y) == (0, pytest.approx(0.5, abs=0.02))
    ground.model = game.make_model([], [])
    game.step(30)
    assert (height(game, 2), crate.position.y < -3) == (None, True)


def test_it_is_in_a_save_and_a_damaged_one_changes_nothing(game, tmp_path):
    model = game.make_model(RAMP, HALVES, colours=np.uint8([(255, 0, 9, 128)] * 4), uvs=[0.5] * 8, texture="a.png")
    game.spawn(model, name="ramp", body={"kind": "static", "shape": "mesh"})
    game.spawn_horde(1, at=(20, 0, 0)).model = game.make_model(RAMP, HALVES[:1])
    game.save()
    later = glowtown.Game(tmp_path)
    later.load()
    assert internals(later).made_in_use() == internals(game).made_in_use() != {}
    assert (height(later, 2), part_of(later.find("ramp")).colours.tolist()) == (3, [[255, 0, 9, 128]] * 4)

    [file] = Path(os.environ["GLOWTOWN_DATA_DIR"]).glob("**/*quick*")
    saved = json.loads(file.read_text())
    file.write_text(json.dumps(saved | {"made_models": [saved["made_models"][0][:20]]}))
    with pytest.raises(glowtown.GlowtownError, match="damaged"):
        later.load()
    assert height(later, 2) == 3


def test_players_get_it_over_several_frames_and_let_go_of_it_with_the_server(tmp_path):
    table = Table(make_project(tmp_path, {}))
    land = table.game.spawn(table.game.make_model(*hills(400)), name="land")
    player = table.join()
    assert not player.find("land").model._asset.imported.model.parts
    table.step(10)
    assert np.array_equal(part_of(player.find("land")).positions, part_of(land).positions)
    land.model = table.game.make_model(RAMP, HALVES)
    table.step()
    gc.collect()
    assert (len(part_of(player.find("land")).triangles), len(internals(player).models.made._meshes)) == (2, 1)


def test_players_never_see_a_gap_in_a_large_one_that_is_remade_in_every_tick(tmp_path):
    table = Table(make_project(tmp_path, {}))
    land = table.game.spawn(table.game.make_model(RAMP, HALVES), name="land")
    player = table.join()
    sent, seen = [], []
    for seed in range(12):
        sent.append(part_of(land).positions[:, 1].sum())
        land.model = table.game.make_model(*hills(260, seed))
        table.step()
        seen.append(sent.index(part_of(player.find("land")).positions[:, 1].sum()))
    assert seen == sorted(seen) and 2 < len(set(seen)) < 12


def test_only_those_that_are_held_count_toward_the_limit(game, monkeypatch):
    monkeypatch.setattr(made_models, "MOST_BYTES", 200_000)
    land = game.spawn()
    for seed in range(20):
        land.model = game.make_model(*hills(30, seed))
    with pytest.raises(ValueError, match="Let go of some"):
        for seed in range(20):
            game.spawn(game.make_model(*hills(30, seed)))


@pytest.mark.parametrize("seed", range(8))
def test_a_mesh_comes_back_from_its_text_unchanged(seed):
    random = np.random.default_rng(seed)
    count = int(random.integers(1, 30))
    colours = random.random((count, 3 + seed % 2)) if seed & 2 else None
    uvs = random.normal(size=(count, 2)) if seed & 4 else None
    mesh = MadeMesh.checked(random.normal(size=(count, 3)), random.integers(count, size=(9, 3)), colours, uvs, "é\n")
    assert MadeMesh.from_text(mesh.to_text()).to_bytes() == mesh.to_bytes()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"positions": [(0, 0), (1, 0), (0, 1)]}, "positions must be a list with 3 numbers for each"),
        ({"positions": [(0, 0, 0), (1, 0)]}, "positions must be a list with 3 numbers for each"),
        ({"positions": [(0, 0, float("nan"))] * 4}, "positions must be finite"),
        ({"positions": np.zeros((1_000_001, 3))}, "at most 1,000,000 positions"),
        ({"triangles": [(1, 2, 4)]}, "triangle 0 names position 4, but there are 4 positions"),
        ({"triangles": [(0, 1, 1.5)]}, "names position 1.5"),
        ({"triangles": [(0, 1, 2, 3)] * 3}, "triangles must be a list with 3 numbers"),
        ({"colours": [(255, 0, 0)] * 4}, "numbers from 0 to 1"),
        ({"colours": ["red"] * 2}, "4 positions and 2 colours"),
        ({"uvs": [(0, 0)]}, "4 positions and 1 uvs"),
    ],
)
def test_a_wrong_mesh_is_refused_with_its_cause(game, changes, message):
    with pytest.raises(ValueError, match=message):
        game.make_model(**{"positions": RAMP, "triangles": HALVES} | changes)
