import contextlib
import itertools
from dataclasses import replace

import pytest
from gltf_samples import glb_of, growing_card_model
from net.rig import Table
from support import make_project

import glowtown
from glowtown import Quat
from glowtown.hosts.game import internals
from glowtown.world.tweens import EASES

LUA = """
function on_start()
  local door = game.spawn("box", {name = "door"})
  wait(door:tween(1, {position = {0, 3, 0}}))
  door:set("opened", game.ticks)
  local closing = door:tween(5, {position = {0, 0, 0}})
  game.after(1, function() closing:cancel() end)
  wait(closing)
  door:set("stopped", game.ticks)
end
"""
PYTHON = """
async def on_start():
    door = game.spawn("box", name="door")
    await wait(door.tween(1, position=(0, 3, 0)))
    door.set("opened", game.ticks)
    closing = door.tween(5, position=(0, 0, 0))
    game.after(1, closing.cancel)
    await closing
    door.set("stopped", game.ticks)
"""


@pytest.fixture
def game(tmp_path):
    with contextlib.closing(glowtown.Game(make_project(tmp_path, {}))) as opened:
        yield opened


def state(entity):
    looks = entity.opacity, entity.glow, entity.shader_values["amount"]
    return (*entity.local_position, entity.local_rotation.euler().y, *entity.local_scale, *entity.colour, *looks)


def start_everything(game, ease="linear"):
    entity = game.spawn("box", name="it", parent=game.spawn(position=(9, 0, 0)), shader_values={"amount": 2})
    pose = {"position": (2, 4, 6), "rotation": Quat.from_euler(0, 120), "scale": 3}
    return entity, entity.tween(1, **pose, colour="#00ff0000", glow=1, shader_values={"amount": 4}, ease=ease)


HALF_WAY = pytest.approx((1, 2, 3, 60, 2, 2, 2, 0.5, 1, 0.5, 0.5, 0.5, 3))
THERE = pytest.approx((2, 4, 6, 120, 3, 3, 3, 0, 1, 0, 0, 1, 4))


def test_a_tween_moves_everything_within_the_parent_and_stands_still_in_a_pause(game):
    entity, tween = start_everything(game)
    game.step(15)
    game.paused = True
    game.step(5)
    assert (state(entity), tween.done) == (HALF_WAY, False)
    game.paused = False
    game.step(15)
    assert (state(entity), tween.done, entity.position.x) == (THERE, True, 11)


@pytest.mark.parametrize("ease", EASES)
def test_every_ease_runs_from_start_to_end_without_a_jump_or_a_value_out_of_range(game, ease):
    shares = [EASES[ease](step / 100) for step in range(101)]
    assert (shares[0], shares[-1]) == pytest.approx((0, 1))
    assert max(abs(after - before) for before, after in itertools.pairwise(shares)) < 0.06
    entity, _ = start_everything(game, ease)
    game.step(30)
    assert state(entity) == THERE


@pytest.mark.parametrize("script", [{"scripts/main.lua": LUA}, {"scripts/main.py": PYTHON}], ids=["lua", "python"])
def test_a_script_waits_for_a_tween_and_wakes_when_it_is_cancelled(tmp_path, script):
    game = glowtown.Game(make_project(tmp_path, script))
    game.step(200)
    door = game.find("door")
    assert (door.get("opened"), door.get("stopped"), 2 < door.position.y < 3) == (30, 60, True)


def test_a_tween_calls_no_script_in_a_tick(tmp_path, monkeypatch):
    game = glowtown.Game(make_project(tmp_path, {"scripts/main.lua": LUA}))
    entered = []
    monkeypatch.setattr(internals(game).scripts._lua._machine, "enter", lambda *call: entered.append(call))
    game.step(29)
    assert (entered, game.find("door").position.y > 2.9) == ([], True)


def test_a_later_tween_takes_over_only_what_it_shares(game):
    entity = game.spawn("box")
    both, fading = entity.tween(1, position=(1, 0, 0), scale=2), entity.tween(1, opacity=0)
    entity.tween(0.5, position=(0, 5, 0), opacity=0.5)
    assert (both.done, fading.done) == (False, True)
    game.step(30)
    assert (entity.position, entity.scale, entity.opacity) == ((0, 5, 0), (2, 2, 2), 0.5)


def test_a_tween_ends_with_its_entity_or_its_level(tmp_path):
    game = glowtown.Game(make_project(tmp_path, {"levels/next.json": {"map": ""}}))
    doomed = game.spawn("box")
    first, second = doomed.tween(9, scale=2), game.spawn("box").tween(9, scale=2)
    doomed.destroy()
    heir = game.spawn("box")
    game.step()
    assert (first.done, second.done, heir.scale) == (True, False, (1, 1, 1))
    game.load_level("next")
    assert second.done


def test_a_tweened_platform_carries_what_stands_on_it(game):
    lift = game.spawn("box", scale=(4, 1, 4), body={"kind": "kinematic"})
    crate = game.spawn("box", position=(0, 1, 0), body={})
    lift.tween(2, position=(0, 3, 0))
    game.step(75)
    assert crate.position == pytest.approx((0, 4, 0), abs=0.05)


def test_a_tween_goes_on_after_a_load_in_another_run(game, tmp_path):
    start_everything(game)
    game.step(15)
    game.save()
    later = glowtown.Game(tmp_path)
    later.load()
    assert state(later.find("it")) == HALF_WAY
    later.step(15)
    assert state(later.find("it")) == THERE


def test_players_see_a_tween_the_sky_and_textured_particles(tmp_path):
    table = Table(make_project(tmp_path, {}))
    player = table.join()
    entity, _ = start_everything(table.game)
    table.game.sky, table.game.ambient = "stars.png", (0.5, 0.25, 0)
    table.game.particles((0, 0, 0), texture="spark.png", crisp=True)
    table.step(15)
    seen = player.find("it")
    assert (*seen.position, seen.opacity) == pytest.approx((*entity.position, 0.5), abs=0.01)
    assert (seen.shader_values, player.sky, player.ambient) == ({"amount": 3}, "stars.png", (0.5, 0.25, 0))
    assert [(burst.texture, burst.crisp) for *_, burst in internals(player).simulation.world.bursts] == [
        ("spark.png", True)
    ]


@pytest.mark.parametrize(
    ("seconds", "options", "message"),
    [
        (1, {}, "needs something to change"),
        (-1, {"scale": 2}, "seconds must be"),
        (1, {"opacity": 2}, "opacity must be from 0 to 1"),
        (1, {"scale": 2, "ease": "inout"}, 'Did you mean "in_out"'),
        (1, {"shader_values": {"amount": [1] * 5}}, "two to four numbers"),
    ],
)
def test_a_wrong_tween_is_refused_where_it_is_made(game, seconds, options, message):
    with pytest.raises(ValueError, match=message):
        game.spawn("box").tween(seconds, **options)


def test_a_new_parent_ends_a_move_and_nothing_else(game):
    child = game.spawn("box", parent=game.spawn(position=(100, 0, 0)))
    child.tween(1, position=(0, 3, 0), opacity=0, ease="linear")
    game.step(10)
    child.parent = None
    game.step(20)
    assert (*child.position, child.opacity) == pytest.approx((100, 1, 0, 0))


@pytest.mark.parametrize("kind", ["dynamic", "character"])
def test_a_body_gathers_no_fall_while_it_is_moved(game, kind):
    crate = game.spawn("box", position=(0, 50, 0), body={"kind": kind})
    crate.tween(2, position=(5, 50, 0))
    game.step(61)
    assert abs(crate.velocity.y) < 2 and crate.position.distance((5, 50, 0)) < 0.2


def test_what_was_never_set_starts_from_what_its_file_gives(tmp_path):
    shader = "uniform float amount = 1.0;\nuniform vec3 tint = vec3(0.5);\nvoid surface(inout Surface s) {}"
    card = growing_card_model()
    nodes = tuple(replace(node, morph_weights=(0.8,) * len(node.morph_names)) for node in card.nodes)
    game = glowtown.Game(make_project(tmp_path, {"fade.glsl": shader}))
    (tmp_path / "card.glb").write_bytes(glb_of(replace(card, nodes=nodes)))
    entity = game.spawn("card.glb", shader="fade.glsl")
    name = card.morph_names[0]
    entity.tween(1, shader_values={"amount": 0, "tint": (1, 0, 0)}, morphs={name: 0}, ease="linear")
    game.step(15)
    values = entity.shader_values
    assert (values["amount"], *values["tint"], entity.morphs[name]) == pytest.approx((0.5, 0.75, 0.25, 0.25, 0.4))
