"""Lua's copies of poses, rounds of `on_tick`, groups, and the short way to spawn. Each must match the plain way."""

import random
from collections import Counter

import numpy as np
import pytest
from support import make_project

import glowtown
from glowtown.core.errors import GlowtownError
from glowtown.hosts.game import internals
from glowtown.lua import Limits
from glowtown.scripting.lua_scripts import LuaScripts


def game_with(folder, **scripts):
    return glowtown.Game(make_project(folder, {f"{name}.lua": text for name, text in scripts.items()}))


def state(game):
    return internals(game).simulation.state_hash()


@pytest.fixture
def crossings(monkeypatch):
    """Counts the calls each way between Python and Lua, by name."""
    counts = Counter()
    host, enter = LuaScripts._host, LuaScripts._enter
    monkeypatch.setattr(LuaScripts, "_host", lambda lua, *given: counts.update(given[1:2]) or host(lua, *given))
    monkeypatch.setattr(LuaScripts, "_enter", lambda lua, *given: counts.update(given[:1]) or enter(lua, *given))
    return counts


def random_statement(chance):
    """The same in Lua and in Python, on the entities a to d."""
    one, other = chance.sample("abcd", 2)
    x, y, z = (round(chance.uniform(-3, 3), 3) for _ in range(3))
    both = chance.choice([
        f"{one}.position = {one}.position + V({x}, {y}, {z})", f"{one}.position = {other}.position - {one}.forward",
        f"{one}.move(V({x}, 0, {z}))", f"{one}.turn({x * 50})", f"{one}.turn({y * 50}, V({x}, 1, {z}))",
        f"{one}.rotation = {other}.rotation", f"{one}.look_at(V({x}, {y}, {z}))", f"{one}.position = [1, {y}, 3]",
        f"{one}.local_position = {other}.position", f"everyone.move(V({x}, {y}, {z}))", f"everyone.turn({z})",
        "a.parent = b", "a.parent = NONE", f"{one}.position = game.near({other}.position, 1e6)[FIRST].position",
    ])  # fmt: skip
    lua = both.replace("V(", "vec3(").replace("NONE", "nil").replace("[1, ", "{1, ").replace(", 3]", ", 3}")
    return lua.replace("FIRST", "1"), both.replace("V(", "Vec3(").replace("NONE", "None").replace("FIRST", "0")


@pytest.mark.parametrize("seed", range(3))
def test_lua_moves_entities_to_the_same_bits_as_python_whatever_else_moves_them(tmp_path, seed):
    chance = random.Random(seed)
    ticks = [[random_statement(chance) for _ in range(12)] for _ in range(25)]
    bodies = ",\n".join("function() " + "; ".join(lua for lua, _ in tick) + " end" for tick in ticks)
    script = f"""
        local everyone = game.group("all")
        local a, b, c, d = table.unpack(everyone.entities)
        local ticks = {{{bodies}}}
        function on_tick() ticks[game.ticks]() end"""
    games = [game_with(tmp_path, moves=script) for _ in range(2)]
    cast = [[game.spawn("box", position=(x, 0, 0), tags="all") for x in range(4)] for game in games]
    for entities in cast:
        entities[3].tween(0.5, position=(9, 9, 9))
    cast[0][0].add_script("moves.lua")
    names = dict(zip("abcd", cast[1], strict=True), game=games[1], everyone=games[1].group("all"), Vec3=glowtown.Vec3)
    for tick in ticks:
        for game, entities in zip(games, cast, strict=True):
            entities[2].move((0.5, 0, 0))
            game.step()
        exec("\n".join(python for _, python in tick), names)
        assert state(games[0]) == state(games[1])


def test_a_tick_of_scripts_that_move_their_entities_crosses_three_times(tmp_path, crossings):
    game = game_with(tmp_path, spin="function on_tick(dt) self:turn(90 * dt) self.position = self.position * 1.5 end")
    entities = [game.spawn("box", position=(1, 0, 0), script="spin.lua") for _ in range(200)]
    game.step()
    crossings.clear()
    game.step()
    assert crossings == {"round": 1, "positions": 1, "rotations": 1}
    assert {each.position for each in entities} == {(2.25, 0, 0)}
    (drawn,) = internals(game).entities.groups(0.5)
    assert set(drawn.poses[:, 0].tolist()) == {1.875}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("self.position = vec3(0, 0 / 0, 0)", "position must be finite"),
        ("local v = vec3() v.x = '1' self.position = v", "position must be a vec3"),
        ("self:move({1, 2})", "offset must be a vec3"),
        ("self:turn(1, vec3())", "axis must point somewhere"),
        ("self:turn(1, nil, 3)", "turn was given too much"),
        ("local e = game.spawn() e:turn(1) e:destroy() e:turn(1)", "has been destroyed"),
    ],
)
def test_a_mistake_with_a_pose_names_its_line_and_keeps_the_moves_before_it(tmp_path, mistake, message):
    game = game_with(tmp_path, bad=f"function on_tick()\nself:move({{1, 0, 0}})\n{mistake}\nend")
    entity = game.spawn(script="bad.lua")
    with pytest.raises(GlowtownError, match=f"bad.lua:3: .*{message}"):
        game.step()
    assert entity.position == (1, 0, 0)


def test_a_load_replaces_the_poses_that_lua_and_a_group_remember(tmp_path):
    main = """
        local crate, all
        function on_start() crate = game.spawn("box", {name = "crate"}) all = game.group({crate}) end
        function on_tick() crate:move({1, 0, 0}) all:move({0, 0, 1}) crate.position = crate.position + {0, 1, 0} end"""
    game = game_with(tmp_path, **{"scripts/main": main})
    game.step(2)
    game.save()
    late = game.spawn()
    both = game.group([late, game.find("crate")])
    game.step(5)
    game.load()
    game.step()
    assert both.existing == [False, True]
    assert both.positions.tolist() == [[0, 0, 0], [3, 3, 3]]
    with pytest.raises(ValueError, match="destroyed"):
        late.position = (1, 1, 1)


def test_a_round_keeps_its_order_and_goes_on_past_hooks_that_wait_fail_or_stop_others(tmp_path, capsys):
    scripts = {
        "waits": "function on_tick() if game.ticks == 1 then print('waits') wait() print('woke') end end",
        "fails": "function on_tick()\nerror('no')\nend",
        "meddles": """
            function on_tick()
              game.after(0, function() print('timer') end)
              game.find('gone'):destroy()
              game.find('hurt'):damage(1)
              on_tick = nil
            end""",
        "gone": "function on_tick() print('gone') end",
        "hurt": "function on_tick() print('hurt') end function on_damage() error('ouch') end",
        "last": "function on_tick() print(self.name) end",
    }
    game = game_with(tmp_path, **scripts)
    for name in scripts:
        game.spawn(name=name, script=f"{name}.lua")
    game.hook(on_tick)
    game.spawn(name="after", script="last.lua")
    with pytest.raises(GlowtownError, match=r"fails.lua:2: no\n  fails.lua:2: in on_tick\nhurt.lua:1: ouch"):
        game.step()
    game.step()
    each_tick = ["last", "python", "after"]
    assert capsys.readouterr().out.split() == ["waits", *each_tick, "timer", "woke", *each_tick]


def on_tick(dt):
    print("python")


def test_each_script_of_a_round_has_its_own_budget_whatever_lua_has_copies_of(tmp_path):
    endless = """
        function on_damage() for _, each in ipairs(game.tagged("all")) do each:turn(0) end end
        function on_tick()
          local all = game.tagged("all")
          while true do for _, each in ipairs(all) do each:move({1, 0, 0}) each:turn(1) end end
        end"""
    ends = []
    for is_warm in (False, True):
        game = game_with(tmp_path, endless=endless)
        internals(game).scripts._limits = Limits(steps=200_000)
        group = game.group([game.spawn(tags="all") for _ in range(300)])
        runners = [game.spawn(script="endless.lua") for _ in range(2)]
        if is_warm:
            runners[0].damage(0)
        with pytest.raises(GlowtownError, match="ran too long"):
            game.step()
        ends.append(group.positions[:, 0].tolist())
    assert ends[0] == ends[1]
    assert min(ends[0]) >= 4


def test_a_group_does_what_a_loop_does_and_passes_over_the_destroyed():
    games = glowtown.Game(), glowtown.Game()
    looped, grouped = ([game.spawn("box", position=(x, 0, 0)) for x in range(6)] for game in games)
    group = games[1].group(grouped)
    for game, entities in zip(games, (looped, grouped), strict=True):
        entities[4].add_body("kinematic")
        entities[0].parent = entities[5]
        game.step()
        entities[2].destroy()
        game.spawn()  # in the row that it left
    places = np.random.default_rng(1).random((6, 3))
    group.positions = places
    group.move(places)
    for index in (5, 0, 1, 3, 4):
        looped[index].position = 2 * places[index]
    assert group.existing == [True, True, False, True, True, True]
    assert np.array_equal(group.positions, 2 * places * np.c_[group.existing])
    group.turn([10, 20, 30, 40, 50, 0], (1, 0, 0))
    for index in (0, 1, 3, 4):
        looped[index].turn(10 + 10 * index, (1, 0, 0))
    drawn = [np.vstack([each.poses for each in internals(game).entities.groups(0.5)]) for game in games]
    assert np.allclose(*drawn)
    for game in games:
        game.step()
    others = [each for each in grouped if each != grouped[4] and each.exists]
    assert games[1].raycast(grouped[4].position - (0, 0, 9), (0, 0, 1), ignore=others).entity == grouped[4]
    assert games[1].near(2 * places[3], 0.001) == [grouped[3]]


def test_a_group_refuses_what_does_not_fit_it():
    game = glowtown.Game()
    group = game.group([game.spawn(), game.spawn()])
    for wrong in ([1, 2, 3], [[1, 2, 3]], [[1, 2, 3], [1, 2]], [["1", "2", "3"]] * 2, [[0, 0, np.nan]] * 2, None):
        with pytest.raises(ValueError, match="positions must be"):
            group.positions = wrong
    with pytest.raises(ValueError, match="only once"):
        game.group(group.entities * 2)
    with pytest.raises(TypeError, match="must be an entity"):
        game.group([1])
    assert not group.positions.any()
    empty = game.group("nothing")
    empty.positions = []
    empty.turn(5)
    empty.move((1, 2, 3))


def test_lua_reads_and_sets_the_positions_of_a_group(tmp_path):
    main = """
        function on_start()
          local group = game.group({game.spawn(nil, {name = "first"}), game.spawn(nil, {name = "second"})})
          group:move({{1, 0, 0}, vec3(2, 0, 0)})
          local places = group.positions
          for index = 1, #group do places[index] = places[index] + vec3(0, index, 0) end
          group.positions = places
          group:turn({90, 180})
        end"""
    game = game_with(tmp_path, **{"scripts/main": main})
    game.step()
    assert (game.find("first").position, game.find("second").position) == ((1, 1, 0), (2, 2, 0))
    assert game.find("second").forward == pytest.approx((0, 0, -1))


def test_a_shape_with_only_a_pose_is_never_described_and_comes_out_the_same(monkeypatch):
    described, plain = glowtown.Game(), glowtown.Game()
    pose = {"position": (1, 2, 3), "rotation": (1, 2, 3, 4), "scale": 2}
    for game, more in ((described, {"visible": True}), (plain, {})):
        game.spawn("box", colour="red", opacity=0.5).destroy()
        if not more:
            monkeypatch.delattr("glowtown.api.game.checked_object")
        for what in ("box", None, game.load_model("sphere")):
            game.spawn(what, **pose, **more)
    assert state(described) == state(plain)
    drawn = [
        [(each.material, each.shades.tolist()) for each in internals(game).entities.groups()]
        for game in (described, plain)
    ]
    assert drawn[0] == drawn[1]


def test_an_endless_loop_over_a_group_is_charged_for_its_size(tmp_path):
    game = game_with(tmp_path, endless="local all = game.group('all') while true do all:move({1, 0, 0}) end")
    internals(game).scripts._limits = Limits(steps=100_000)
    first, *_ = (game.spawn(tags="all") for _ in range(1000))
    game.spawn(script="endless.lua")
    with pytest.raises(GlowtownError, match="ran too long"):
        game.step()
    assert 40 < first.position.x < 60


def test_a_plain_look_counts_as_a_change_as_any_other_does_since_replays_check_that_count():
    game = glowtown.Game()
    for options in ({}, {"visible": True}, {"colour": "red"}):
        before = internals(game).entities.revision
        entity = game.spawn("box", **options)
        assert internals(game).entities.revision == before + 2
        entity.model = "sphere"  # its animation, and its look
        assert internals(game).entities.revision == before + 4
