"""The bar's upper half is a bone at y = 1, which "bend" turns toward +X in one second."""

import json
from dataclasses import replace

import pytest
from gltf_samples import bending_bar, bending_bar_model, glb_of, growing_card_model
from net.rig import Table
from support import make_project

import glowtown

SCRIPTS = {
    "scripts/main.lua": """
        function on_animation_end(animation, entity)
          local heard = game.stored("heard", {})
          heard[#heard + 1] = ("%s %s %d"):format(entity.name, animation, game.ticks)
          game.store("heard", heard)
        end""",
    "scripts/own.py": "def on_animation_end(animation, entity):\n    self.set('ended', [animation, entity == self])",
}


@pytest.fixture
def folder(tmp_path):
    make_project(tmp_path, SCRIPTS)
    (tmp_path / "bar.glb").write_bytes(bending_bar())
    return tmp_path


@pytest.fixture
def game(folder):
    return glowtown.Game(folder)


def bar_with_tip(game, **options):
    bar = game.spawn("bar.glb", name="bar", **options)
    return bar, game.spawn("box", name="tip", parent=bar, bone="upper", position=(0, 1, 0))


def at(*place):
    return pytest.approx(place, abs=0.02)


def test_a_child_on_a_bone_moves_with_it_and_with_its_parent(game):
    bar, tip = bar_with_tip(game, position=(10, 0, 0), scale=2)
    spark = game.spawn(parent=tip, position=(0, 1, 0))
    assert (tip.position, tip.bone) == (at(10, 4, 0), "upper")
    bar.play("bend", loop=False, fade=0)
    game.step(30)
    bar.move((0, 0, 5))
    assert (tip.position, spark.position, tip.local_position) == (at(12, 2, 5), at(14, 2, 5), (0, 1, 0))
    tip.position = (16, 2, 5)
    assert tip.local_position == at(0, 3, 0)
    tip.bone = None
    assert tip.position == at(10, 6, 5)
    tip.bone = "upper"
    tip.parent = None
    assert (tip.position, tip.bone) == (at(16, 2, 5), None)


def test_what_is_drawn_stands_still_between_the_ticks_of_a_pause(game):
    game.step(3)
    game.paused = True
    game.step()
    assert {game._runtime.simulation.snapshot(blend).seconds for blend in (0, 0.5, 1)} == {game.time}


def test_a_change_of_speed_keeps_a_loops_place(game):
    bar, tip = bar_with_tip(game)
    bar.play("slide", fade=0, speed=0.5)
    game.step(30)
    assert tip.position == at(1, 2, 0)
    bar.play("slide", speed=2)
    game.step(5)
    assert tip.position == at(5 / 3, 2, 0)
    bar.play("slide", speed=0)
    game.step(50)
    assert tip.position == at(5 / 3, 2, 0)


def test_the_end_of_an_animation_is_heard_once_by_its_own_script_and_by_the_games(game):
    quick, slow, looping, cut_short = (game.spawn("bar.glb", name=name, script="scripts/own.py") for name in "abcd")
    quick.play("bend", loop=False, speed=2)
    slow.play("lean", loop=False)
    looping.play("bend")
    cut_short.play("bend", loop=False)
    game.step(20)
    cut_short.play("slide")
    game.step(80)
    assert game.stored("heard") == ["a bend 15", "b lean 30"]
    assert [each.get("ended") for each in (quick, slow, looping)] == [["bend", True], ["lean", True], None]


def test_speed_bones_and_ends_survive_a_save(game, folder):
    bar, _ = bar_with_tip(game)
    bar.play("slide", loop=False, fade=0, speed=0.5)
    game.step(30)
    game.save()
    later = glowtown.Game(folder)
    later.load()
    later.find("bar").move((0, 1, 0))
    assert later.find("tip").position == at(1, 3, 0)
    later.step(60)
    assert (later.find("tip").position, later.stored("heard")) == (at(2, 3, 0), ["bar slide 60"])


def test_a_level_puts_a_child_on_a_bone_and_players_see_it_and_a_hordes_clips(folder):
    tip = {"model": "box", "name": "tip", "bone": "upper", "position": [0, 1, 0]}
    (folder / "level.json").write_text(
        json.dumps({"map": "", "objects": [{"model": "bar.glb", "name": "bar", "children": [tip]}]})
    )
    table = Table(folder)
    player = table.join()
    table.game.find("bar").play("bend", loop=False, speed=3)
    horde = table.game.spawn_horde(1, at=(3, 0, 3))
    horde.model, horde.attack_animation, horde.death_animation = "bar.glb", "bend", "lean"
    table.step(12)
    [crowd] = player._runtime.simulation.snapshot().crowds
    assert (player.find("tip").position, crowd.clips) == (at(1, 1, 0), (None, "bend", "lean"))
    assert [each.speed for each in player._runtime.entities.visuals.playbacks.values()] == [3]


def test_a_wrong_bone_is_refused_and_makes_nothing(game):
    bar = game.spawn("bar.glb")
    with pytest.raises(ValueError, match=r'bar.glb has no bone "uper". Did you mean "upper"'):
        game.spawn("box", parent=bar, bone="uper")
    with pytest.raises(ValueError, match="bone needs a parent"):
        game.spawn("box", bone="upper")
    assert game.near((0, 0, 0), 9) == [bar]


def test_another_files_clip_moves_bones_ends_and_is_saved_and_sent(folder):
    bar = bending_bar_model()
    (folder / "bar.glb").write_bytes(glb_of(replace(bar, animations=())))
    (folder / "clips").mkdir()
    clips = replace(bar, parts=(), nodes=bar.nodes[:2], skins=(), animations=bar.animations[:1])
    (folder / "clips" / "bend.glb").write_bytes(glb_of(clips))
    table = Table(folder)
    player = table.join()
    bar_with_tip(table.game)[0].play("clips/bend.glb", loop=False, fade=0)
    table.step(15)
    table.game.save()
    table.step(20)
    assert (player.find("tip").position, table.game.stored("heard")) == (at(1, 1, 0), ["bar clips/bend.glb 31"])
    later = glowtown.Game(folder)
    later.load()
    later.step(15)
    assert later.find("tip").position == at(1, 1, 0)


@pytest.mark.parametrize(
    ("clip", "message"),
    [
        ("bar.glb#bned", 'bar.glb has no animation "bned". Did you mean "bend"'),
        ("card.glb", "bar.glb can't play card.glb, since it has none of its bones"),
        ("gone.fbx", "gone.fbx: no such file"),
    ],
)
def test_a_clip_that_cannot_be_played_is_named_with_its_cause(game, folder, clip, message):
    (folder / "card.glb").write_bytes(glb_of(growing_card_model()))
    bar, tip = bar_with_tip(game)
    with pytest.warns(glowtown.GlowtownWarning, match=message):
        bar.play(clip)
        game.step(10)
    assert tip.position == at(0, 2, 0)
