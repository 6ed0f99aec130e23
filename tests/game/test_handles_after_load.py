"""After a load, a handle is the same thing, or else it doesn't exist."""

import random

import pytest
from support import ONE_HOUSE, make_project

import glowtown

START = """
    function on_start()
      if game.stored("logo") then logo = game.spawn("box", {position = {9, 9, 9}}) end
      hero = game.spawn("box", {position = {%d, 1, 3}, body = {}})
      hinge = hero:hinge()
      horde = game.spawn_horde(4, {at = {3, 0, 27}})
      agent = horde:nearest({3, 0, 27})
    end
    function on_load()
      game.share("seen", {hero.exists, hinge.exists, horde.count, agent.alive, logo and logo.exists})
    end
"""


def play(folder, x=3):
    return glowtown.Game(make_project(folder, {"scripts/main.lua": START % x}, ONE_HOUSE))


def test_what_on_start_makes_outlasts_another_runs_save_even_if_an_update_has_moved_it(tmp_path):
    play(tmp_path).save()
    for x in (3, 4):
        game = play(tmp_path, x)
        game.load()
        assert game.shared("seen") == [True, True, 4, True]


def test_a_start_that_makes_one_more_thing_mistakes_nothing_for_another(tmp_path):
    first = play(tmp_path)
    first.save()
    first.store("logo", True)
    game = play(tmp_path)
    game.load()
    assert game.shared("seen") == [False, False, 4, True, False]


@pytest.mark.parametrize("seed", range(3))
def test_no_handle_changes_its_meaning_whatever_two_runs_make_save_and_load(tmp_path, seed):
    chance, source = random.Random(seed), make_project(tmp_path, {}, ONE_HOUSE)
    games = [glowtown.Game(source) for _ in range(2)]
    held, revived = [[], []], 0
    for mark in range(1, 60):
        game, handles = games[which := chance.randrange(2)], held[which]
        action, slot = chance.choice(["make", "make", "save", "load", "find"]), chance.choice("ab")
        if action == "make":
            entity = game.spawn("box", data={"mark": mark}, body={})
            horde = game.spawn_horde(mark, at=(3, 0, 27))
            agent = horde.nearest((3, 0, 27))
            agent.damage(mark / 2)
            handles.append((mark, entity, entity.hinge(), horde, agent))
        elif action == "find":
            for entity, horde in zip(game.near((0, 0, 0), 1), game.hordes, strict=True):
                handles.append((entity.get("mark"), entity, entity.joints[0], horde, None))
        elif action == "save":
            before = [entity.exists for _, entity, *_ in handles]
            game.save(slot)
            game.load(slot)
            assert [entity.exists for _, entity, *_ in handles] == before
        else:
            game.load(slot)
        for made, entity, joint, horde, agent in handles:
            assert (joint.exists, horde.count) == ((True, made) if entity.exists else (False, 0))
            assert agent is None or agent.alive == entity.exists
            if entity.exists:
                assert (entity.get("mark"), entity.joints) == (made, [joint])
                assert agent is None or agent.health == 40 - made / 2
            revived += entity.exists and action == "load"
    assert revived
