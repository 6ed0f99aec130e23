import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ONE_HOUSE, make_project, save_box, save_map

import glowtown
from glowtown.hosts.game import internals

POINTS = st.tuples(*[st.floats(-20, 20)] * 3)


@pytest.fixture
def game():
    return glowtown.Game()


def test_a_child_moves_turns_and_grows_with_its_parent_and_goes_with_it(game):
    parent = game.spawn(position=(10, 0, 0))
    child = game.spawn("box", parent=parent, position=(0, 0, 2))
    grandchild = game.spawn("box", parent=child, position=(0, 1, 0))
    parent.turn(90)
    parent.scale = 2
    assert child.position == pytest.approx((14, 0, 0))
    assert grandchild.position == pytest.approx((14, 2, 0))
    assert (child.local_position, child.forward) == (pytest.approx((0, 0, 2)), pytest.approx((1, 0, 0)))
    assert (parent.children, grandchild.parent) == ([child], child)
    with pytest.raises(ValueError, match="its own children"):
        parent.parent = grandchild
    parent.destroy()
    assert not grandchild.exists


@given(POINTS, POINTS, st.floats(-360, 360), st.floats(0.1, 9))
def test_taking_a_parent_moves_nothing(here, there, degrees, scale):
    game = glowtown.Game()
    child, parent = game.spawn(position=here), game.spawn(position=there, scale=scale)
    parent.turn(degrees, (1, 2, 3))
    child.parent = parent
    parent.move((0, 0, 0))
    assert (*child.position, *child.scale, *child.forward) == pytest.approx((*here, 1, 1, 1, 0, 0, 1), abs=1e-9)


def test_looking_at_a_place_keeps_an_entity_upright(game):
    entity = game.spawn(position=(1, 1, 1))
    entity.look_at((4, 5, 1))
    assert entity.forward == pytest.approx((0.6, 0.8, 0))
    assert entity.rotation.rotate((1, 0, 0))[1] == pytest.approx(0)


def test_entities_are_found_by_name_tag_and_distance(game):
    far, near = (game.spawn(position=(x, 0, 0), tags=["coin"]) for x in (5, 2))
    door = game.spawn(name="door")
    assert (game.find("door"), game.find("gate"), game.tagged("coin")) == (door, None, [far, near])
    assert (game.near((0, 0, 0), 5), game.near((0, 0, 0), 4, "coin")) == ([door, near, far], [near])
    far.destroy()
    near.tags, door.name = ["spent"], "gate"
    assert (game.tagged("coin"), game.tagged("spent"), game.find("door")) == ([], [near], None)


def test_a_ray_meets_whichever_comes_first_of_walls_models_and_bodies(tmp_path):
    game = glowtown.Game(save_map(tmp_path, ONE_HOUSE))
    ray = (2, 1, 10.5), (1, 0, 0)
    hit = game.raycast(*ray)
    assert (hit.position, hit.normal, hit.entity, hit.wall.position[0]) == ((12, 1, 10.5), (-1, 0, 0), None, 12.15)
    crate = game.spawn(game.load_model(save_box(tmp_path, "crate").name).wait(), position=(9, 0, 10.5))
    ball = game.spawn("sphere", position=(6, 1.6, 10.5), scale=2)
    solid = game.spawn("box", position=(4, 1, 10.5), visible=False, body={"kind": "static"})
    hits = [game.raycast(*ray, ignore=ignored) for ignored in ([], solid, [solid, ball])]
    assert [(hit.entity, round(hit.distance, 4)) for hit in hits] == [(solid, 1.5), (ball, 3.2), (crate, 6)]
    assert hits[1].normal == pytest.approx((-0.8, -0.6, 0))
    assert game.raycast(*ray, reach=1) is None


def test_a_ray_that_ignores_an_entity_ignores_all_below_it(game):
    hero = game.spawn("box", position=(2, 0, 0))
    arm = game.spawn("box", position=(2, 0, 0), parent=hero, body={"kind": "kinematic"})
    game.spawn("box", position=(2, 0, 0), parent=arm)
    target = game.spawn("box", position=(9, 0, 0))
    assert game.raycast((0, 0, 0), (1, 0, 0), ignore=hero).entity == target
    assert game.raycast((0, 0, 0), (1, 0, 0), ignore=arm).entity == hero


def test_a_local_pose_is_kept_exactly_even_while_the_parent_has_no_size(game):
    parent = game.spawn(position=(10, 0, 0), rotation=glowtown.Quat.from_euler(y=90), scale=0)
    child = game.spawn(parent=parent)
    grandchild = game.spawn(parent=child)
    child.local_position = 0, 0, 1
    child.local_rotation = glowtown.Quat.from_euler(y=90)
    child.local_scale = 3
    grandchild.local_position = 0, 0, 1
    parent.scale = parent.local_scale + glowtown.Vec3(2, 2, 2)
    assert (child.local_position, child.local_scale, child.scale) == ((0, 0, 1), (3, 3, 3), (6, 6, 6))
    assert child.local_rotation.euler() == pytest.approx((0, 90, 0))
    assert grandchild.position == pytest.approx((12, 0, -6))


def test_a_turned_box_is_hit_on_its_face(game):
    game.spawn("box", position=(5, 0, 0), scale=(1, 1, 8)).turn(45)
    hit = game.raycast((0, 0, 0), (1, 0, 0))
    assert (hit.distance, *hit.normal) == pytest.approx((5 - math.sqrt(0.5), -math.sqrt(0.5), 0, math.sqrt(0.5)))


def test_a_prefab_gives_whatever_is_not_overridden(tmp_path):
    files = {
        "prefabs/lamp.json": {
            "model": "cylinder",
            "tags": "lamp",
            "data": {"on": True, "watts": 40},
            "children": [{"name": "bulb", "position": [0, 2, 0], "light": {}}],
        },
        "prefabs/red lamp.json": {"prefab": "lamp", "colour": "#f00"},
        "level.json": {"objects": [{"prefab": "red lamp", "position": [3, 0, 0], "data": {"watts": 60}}]},
    }
    game = glowtown.Game(make_project(tmp_path, files))
    [placed] = game.tagged("lamp")
    assert (placed.colour, placed.get("on"), placed.get("watts")) == ((1, 0, 0), True, 60)
    assert game.find("bulb").position == (3, 2, 0)
    spawned = game.spawn("red lamp", colour="white", scale=2)
    assert (spawned.colour, spawned.children[0].position, spawned.get("watts")) == ((1, 1, 1), (0, 4, 0), 40)
    assert len(internals(game).simulation.snapshot().lights) == 2


@pytest.mark.parametrize(
    ("what", "options", "message"),
    [
        ("lmap", {}, 'no shape or prefab "lmap". Did you mean "lamp"'),
        ("loop", {}, r"contains itself \(loop > loop\)"),
        ("lamp", {}, "missing.lua: no such file"),
        ("box", {"body": {"mas": 1}}, 'Did you mean "mass"'),
        ("box", {"scale": 1e9}, "scale"),
        ("box", {"colour": "rde"}, 'Did you mean "red"'),
        ("box", {"position": "abc"}, "three numbers"),
        ("box", {"data": {"f": print}}, "can't be kept"),
    ],
)
def test_a_mistake_in_a_spawn_says_what_and_leaves_nothing(tmp_path, what, options, message):
    files = {"prefabs/lamp.json": {"children": [{"script": "missing.lua"}]}, "prefabs/loop.json": {"prefab": "loop"}}
    game = glowtown.Game(make_project(tmp_path, files))
    with pytest.raises((glowtown.GlowtownError, ValueError, TypeError), match=message):
        game.spawn(what, **options)
    assert game.near((0, 0, 0), 99) == []


def test_still_entities_are_never_copied_again_even_beside_one_that_moves(game):
    boxes = [game.spawn("box", position=(index, 0, 0)) for index in range(10_000)]
    simulation = internals(game).simulation
    game.step()
    boxes[0].move((0, 1, 0))
    still, _ = simulation.snapshot().entities
    game.step()
    boxes[0].move((0, 1, 0))
    again, moving = simulation.snapshot(0.25).entities
    assert again is still
    assert (len(still.poses), moving.poses[:, :3].tolist()) == (9999, [[0, 1.25, 0]])


@given(
    st.lists(st.tuples(st.sampled_from(["box", "sphere", "move", "hide", "colour", "end", "tick"]), st.integers(0, 9)))
)
def test_what_is_drawn_is_always_what_is_there(steps):
    game, made = glowtown.Game(), []
    for step, number in steps:
        entity = made[number % len(made)] if made else None
        if step in ("box", "sphere"):
            made.append(game.spawn(step, position=(number, 0, 0)))
        elif step == "tick":
            game.step()
        elif entity and step == "end":
            made.remove(entity)
            entity.destroy()
        elif entity:
            changes = {
                "move": ("position", (0, number, 0)),
                "hide": ("visible", not entity.visible),
                "colour": ("colour", (number / 9, 0, 0)),
            }
            setattr(entity, *changes[step])
        groups = internals(game).simulation.snapshot().entities
        drawn = [
            tuple(row) for group in groups for row in np.hstack([group.poses[:, :3], group.shades[:, :3]]).tolist()
        ]
        assert sorted(drawn) == sorted((*each.position, *each.colour) for each in made if each.visible)


def test_children_of_a_parent_with_no_size_come_back_when_it_grows(game):
    parent = game.spawn("box", scale=0)
    child = game.spawn("box", position=(0, 1, 0), scale=0.5, parent=parent)
    child.turn(90)
    parent.scale = 2
    assert (child.position, child.scale, child.forward) == ((0, 2, 0), (1, 1, 1), pytest.approx((1, 0, 0)))


def test_the_data_that_entities_keep_is_bounded_and_freed(game):
    hoarder, text = game.spawn(), "x" * (20 << 20)
    for key in "abcabc":
        hoarder.set(key, text)
    with pytest.raises(ValueError, match="64 MiB"):
        hoarder.set("d", text)
    hoarder.destroy()
    assert game.spawn(data={"d": text}).get("d") == text
