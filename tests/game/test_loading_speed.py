"""Play never depends on how long a model takes to load."""

import time

import pytest
from support import make_project, save_box

import glowtown
from glowtown.hosts.game import internals

SCRIPT = """
    local seen = {}
    function on_tick()
      if game.ticks == 2 then
        wall = game.spawn("assets/wall.obj", {position = {20, 0, 0}})
        watched, cancelled, missing = game.load_model("assets/a.obj"), game.load_model("assets/b.obj"), game.load_model("no.obj")
        crate = game.spawn("assets/c.obj", {position = {0, 9, 0}, body = {}})
      elseif game.ticks > 2 then
        if game.ticks == 10 then cancelled:cancel() end
        local hit = game.raycast({24, 1, 10}, {0, 0, -1})
        seen[#seen + 1] = {hit and hit.distance or -1, watched.state, watched.progress, cancelled.state, missing.state}
        game.share("seen", seen)
      end
    end
"""  # noqa: E501


@pytest.mark.filterwarnings("ignore::glowtown.GlowtownWarning")
def test_rays_bodies_and_states_are_the_same_whether_models_arrive_early_or_late(tmp_path):
    for name in ("wall", "a", "b", "c"):
        save_box(tmp_path / "assets", name, low=(-5, 0, -1), high=(5, 2, 1))
    results = []
    for is_early in (False, True):
        game = glowtown.Game(make_project(tmp_path, {"scripts/main.lua": SCRIPT}))
        game.step(2)
        while is_early and game.load_model("assets/b.obj").state == "pending":
            time.sleep(0.01)
        game.step(40)
        results.append((game.shared("seen"), internals(game).simulation.state_hash()))
    seen = results[0][0]
    assert results[0] == results[1]
    assert {each[0] for each in seen} == {9}
    assert [each[1] for each in seen] == ["pending"] * 29 + ["ready"] * 11
    assert seen[-1][2:] == [1, "failed", "failed"]
