"""What Lua must do on every back end. It needs no pytest, so that a browser can run it too."""

import gc
import math
import os
import random
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from glowtown.archive import Settings
from glowtown.archive.folder import FolderMount
from glowtown.core.api import Colour, Data, Point, Rotation, Vec3, python_only
from glowtown.core.quat import Quat
from glowtown.lua import Limits
from glowtown.scripting import Scripts

SMALL = Limits(memory_bytes=8 << 20, steps=400_000)
MAIN = "scripts/main.lua"


class Thing:
    """A handle."""

    def __init__(self, world, number):
        self._world, self._id, self._state = world, number, world.states.setdefault(number, {"mass": 1.0})

    def __eq__(self, other):
        return isinstance(other, Thing) and other._id == self._id

    def __hash__(self):
        return self._id

    @property
    def number(self) -> int:
        return self._id

    @property
    def mass(self) -> float:
        """In kilograms."""
        return self._state["mass"]

    @mass.setter
    def mass(self, value: float) -> None:
        if value <= 0:
            raise ValueError("mass must be positive.")
        self._state["mass"] = value

    @property
    def position(self) -> Vec3:
        return self._state.get("position", (0.0, 0.0, 0.0))

    @position.setter
    def position(self, value: Point) -> None:
        self._state["position"] = tuple(map(float, value))

    def gap(self, other: "Thing") -> int:
        return other._id - self._id

    def damage(self, amount: float) -> None:
        self._state["script"].call("on_damage", amount)

    def destroy(self) -> None:
        self._state["script"].detach()


@dataclass(frozen=True)
class Hit:
    thing: Thing | None
    position: Vec3


class Row(Sequence):
    def __init__(self, world):
        self._world = world

    def __len__(self):
        return 1_000_000

    def __getitem__(self, index):
        return Thing(self._world, index + 1)


class Api:
    def __init__(self, world):
        self._world = world

    def spawn(
        self,
        shape: Literal["box", "sphere"] = "box",
        *,
        position: Point = (0, 0, 0),
        rotation: Rotation | None = None,
        colour: Colour = "red",
        script: str | None = None,
    ) -> Thing:
        """Makes a thing."""
        self._world.spawned.append((shape, position, rotation, colour))
        thing = Thing(self._world, len(self._world.spawned))
        thing.position = position
        if script:
            thing._state["script"] = self._world.scripts.attach(script, thing)
        return thing

    def thing(self, number: int) -> Thing:
        return Thing(self._world, number)

    @property
    def things(self) -> Sequence[Thing]:
        return Row(self._world)

    def cast(self) -> Hit:
        return Hit(Thing(self._world, 7), (1.0, 2.0, 3.0))

    def size(self) -> tuple[int, str]:
        return 4, "wide"

    def path(self) -> NDArray[np.float32]:
        return np.arange(6, dtype=np.float32).reshape(2, 3)

    def turn(self, direction: Point) -> Quat:
        return Quat.from_direction(direction)

    def keep(self, value: Data) -> None:
        self._world.kept.append(value)

    def kept(self) -> Data:
        return self._world.kept[-1]

    def later(self, callback: Callable[[], object]) -> None:
        self._world.callbacks.append(self._world.scripts.guard(callback))

    def interrupt(self) -> None:
        raise KeyboardInterrupt

    @python_only
    def secret(self, path: Path) -> None:
        raise AssertionError


class World:
    """Scripts in a folder of their own."""

    def __init__(self, files, *, limits=SMALL, seed=1, trusted=True):
        self._folder = tempfile.TemporaryDirectory()
        self._saves = 0
        self.states, self.spawned, self.kept, self.callbacks = {}, [], [], []
        self.printed, self.failed, self.warned, self.ticks = [], [], [], 0
        for path, text in files.items():
            self.write(path, text)
        self.scripts = Scripts(
            FolderMount(Path(self._folder.name), Settings()),
            {"game": Api(self)},
            seed=seed,
            trust_python=lambda path: trusted,
            on_failure=self.failed.append,
            warn=self.warned.append,
            output=self.printed.append,
            limits=limits,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.scripts.close()
        self._folder.cleanup()

    def write(self, path, text):
        (file := Path(self._folder.name, path)).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def save(self, path, text):
        """As an editor does, however coarse the file system's clock."""
        self._saves += 1
        os.utime(self.write(path, text), (self._saves, self._saves))
        self.scripts.reload_changed()

    def start(self, path=MAIN, owner=None):
        script = self.scripts.attach(path, owner)
        script.call("on_start")
        return script

    def step(self, ticks=1):
        for _ in range(ticks):
            self.ticks += 1
            self.scripts.advance(self.ticks)
            self.scripts.call_all("on_tick", 1 / 30)


def same(found, expected):
    assert found == expected, f"{found!r} != {expected!r}"


def prints(source, *lines, files=None, ticks=0, **options):
    def case():
        with World({MAIN: source, **(files or {})}, **options) as world:
            world.start()
            world.step(ticks)
            same(([*map(str, world.failed)], world.printed), ([], list(lines)))

    return case


def fails(source, words, line=1, file=MAIN, files=None, **options):
    """Another script must carry on."""

    def case():
        bystander = {"other.lua": "function on_tick() print(#('x'):rep(2 ^ 20)) end"}
        with World({MAIN: source, **bystander, **(files or {})}, **options) as world:
            world.start("other.lua")
            script = world.start()
            world.step()
            same(
                [(one.file, one.line, words in one.message or one.message) for one in world.failed],
                [(file, line, True)],
            )
            same((script.is_running, world.printed), (False, ["1048576"]))

    return case


LOOP = "while true do end"
SPIN = f"function() {LOOP} end"
CLOSER = f"setmetatable({{}}, {{__close = {SPIN}}})"
ENDLESS = {
    "plain": LOOP,
    "in_pcall": f"while true do pcall({SPIN}) end",
    "in_xpcall_and_its_handler": f"while true do xpcall({SPIN}, {SPIN}) end",
    "in_a_handler": f"xpcall(error, {SPIN})",
    "in_coroutines": f"while true do coroutine.resume(coroutine.create({SPIN})) end",
    "in_short_coroutines": "function f(n) for _ = 1, n > 0 and 2 or 0 do coroutine.wrap(f)(n - 1) end end f(50)",
    "in_close": f"local function f() local a <close> = setmetatable({{}}, {{__close = f}}) {LOOP} end pcall(f)",
    "in_close_of_a_wrap": f"coroutine.wrap(function() local a <close> = {CLOSER} {LOOP} end)()",
    "in_tostring": f"print(setmetatable({{}}, {{__tostring = {SPIN}}}))",
    "in_sort": f"table.sort({{3, 2, 1}}, {SPIN})",
    "in_gsub": f"string.gsub('a', 'a', {SPIN})",
    "in_load": f"pcall(load('{LOOP}'))",
    "in_a_hook": f"function on_start() {LOOP} end",
    "of_tail_calls": "local function f() return f() end f()",
    "that_calls_the_api": "while true do game.thing(1).mass = 2 end",
    "that_makes_mistakes": "while true do pcall(function() return game.nothing end) end",
    **{
        f"in_the_pattern_of_{call}": f"local s, p = ('a'):rep(3000), '.-.-.-.-b' {source}"
        for call, source in {
            "find": "string.find(s, p)",
            "match": "pcall(s.match, s, p)",
            "gmatch": "for _ in s:gmatch(p) do end",
            "gsub": "s:gsub(p, '')",
        }.items()
    },
    "of_optional_items": "local _ = ('a'):rep(40):find(('a?'):rep(40) .. ('a'):rep(40))",
    "of_brackets": "local _ = ('('):rep(100000):find('%b()')",
    "of_a_long_needle": "local _ = ('a'):rep(1 << 20):find(('a'):rep(1 << 19) .. 'b', 1, true)",
}
# Each is a few instructions, but far more work.
COSTLY = (
    *("s:rep(2)", "s:upper()", "s:reverse()", "s:byte(1, -1)", "('%q'):format(s)", "s .. s", "s:sub(2)"),
    *("s:find('b')", "s:find('%d')", "s:match('%d')", "s:gmatch('%d')()", "s:gsub('a', 'b')", "s:gsub('a', {})"),
    *("utf8.len(s)", "utf8.offset(s, 90000)", "utf8.codepoint(s, 1, -1)", "tonumber(s)", "load(s)"),
    *("table.concat(t)", "table.sort(t)", "table.move(t, 1, #t, 1)", "table.unpack(t)", "pairs(t)"),
    *("table.insert(t, 1, 0)", "table.remove(t, 1)", "collectgarbage()", "game.keep(t)", "game.keep(s)"),
)
GREEDY = {
    "doubling": "local s = 'x' while true do s = s .. s end",
    "caught": "local s = 'x' while true do pcall(function() s = s .. s end) end",
    "rep": "local s = ('x'):rep(1 << 30)",
    "tables": "t = {} while true do t[#t + 1] = {} end",
    "closures": "local f while true do local g = f f = function() return g end end",
    "from_python": "game.keep(('x'):rep(100000)) t = {} while true do t[#t + 1] = game.kept() end",
}
SAVED = "#!/usr/bin/lua\r\n-- é\r\nerror('é')\r\n"

CASES = {
    **{f"an_endless_loop_{name}_is_stopped": fails(source, "ran too long") for name, source in ENDLESS.items()},
    **{
        f"runaway_memory_{name}_is_stopped": fails(source, "out of memory", limits=Limits(memory_bytes=8 << 20))
        for name, source in GREEDY.items()
    },
    **{
        f"a_file_in_{encoding}_keeps_its_line_numbers": fails(SAVED.encode(encoding), "é", 3)
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")
        if encoding.startswith("utf-8") or sys.platform != "emscripten"  # `publish` gives a page only UTF-8
    },
    "an_error_that_loops_when_shown_is_stopped": fails(f"error(setmetatable({{}}, {{__tostring = {SPIN}}}))", "table"),
    "finalisers_are_refused": fails(f"setmetatable({{}}, {{__gc = {SPIN}}})", "__gc"),
    "a_huge_move_is_refused": fails("table.move({}, 1, 1 << 60, 1)", "longer than any list"),
    "a_false_length_is_refused": fails(
        "table.insert(setmetatable({}, {__len = function() return 1 << 60 end}), 1, 1)", "impossible"
    ),
    "repeating_nothing_is_quick": prints("print(#(''):rep(1 << 60))", "0"),
    "endless_recursion_is_named": fails("local function f() pcall(f) pcall(f) end f()", "stack overflow"),
    "recursion_through_the_library_overflows_safely": fails(
        "local function f() string.gsub('a', 'a', f) end f()", "overflow"
    ),
    "the_outside_is_out_of_reach": prints(
        "print(io, os, debug, package, python, dofile, loadfile, string.dump, ('').dump, host, need, warn)"
        "print(load('\\27Lua') == nil, load('return io')(), getmetatable(''), getmetatable(game),"
        "(pcall(collectgarbage, 'stop')))",
        "\t".join(["nil"] * 12),
        "true\tnil\tstring\tApi\tfalse",
    ),
    "private_members_are_out_of_reach": fails("print(game._world)", 'no "_world"'),
    "python_only_members_are_out_of_reach": fails("game.secret('x')", 'no "secret"'),
    "require_stays_inside": fails("require('/etc/passwd')", "not allowed"),
    "a_script_cannot_spoil_another": prints(
        "game.spawn({script = 'bad.lua'}) "
        "print(math.floor(1.5), ('a'):upper(), vec3(3, 4, 0):length(), shared, game.size())",
        "1\tA\t5.0\tnil\t4\twide",
        files={
            "bad.lua": "math.floor, string.upper, vec3.length, _G.print, shared = 1, 1, 1, 1, 1\n"
            "pcall(rawset, game, 'size', 1) pcall(function() game.size = 1 end) pcall(setmetatable, game, {})"
        },
    ),
    "a_script_may_extend_its_strings": prints("function string.twice(s) return s .. s end print(('a'):twice())", "aa"),
    "random_numbers_follow_the_seed": prints("print(math.random(1000), math.random(1000))", "93\t535", seed=5),
    "pairs_has_one_order": prints(
        "local out = {} for k, v in pairs({b = 1, a = 2, 3, [2.5] = 4, [game.thing(9)] = 6, [game.thing(3)] = 5}) do "
        "out[#out + 1] = v end print(table.concat(out))",
        "342156",
    ),
    "numbers_and_text_cross_unchanged": prints(
        "for _, v in ipairs({2, 2.0, -0.0, math.maxinteger, math.mininteger, 1 / 0, 'a\\0é', '\\u{FEFF}'}) do "
        "game.keep(v) assert(('%q'):format(game.kept()) == ('%q'):format(v), v) end print('a\\xffb')",
        "a\ufffdb",
    ),
    "methods_take_a_dot_or_a_colon": prints(
        "local a, b = game.thing(1), game:thing(4) print(a:gap(b), a.gap(b), a.gap(a), a:gap(a))", "3\t3\t0\t0"
    ),
    "equal_handles_are_one_value": prints("print(({[game.thing(7)] = 'found'})[game.cast().thing])", "found"),
    "results_become_lua_values": prints(
        "print(game.cast().position, game.path()[2], game.turn({0, 0, 1}), game.size())",
        "vec3(1, 2, 3)\tvec3(3, 4, 5)\tquat(0, 0, 0, 1)\t4\twide",
    ),
    "long_lists_stay_lazy": prints(
        "local all = game.things print(#all, all[5].number, all[0], all[#all + 1]) "
        "for i, thing in ipairs(all) do print(i, thing.number) break end",
        "1000000\t5\tnil\tnil",
        "1\t1",
    ),
    "a_point_has_three_forms": prints(
        "local a = game.spawn() for _, p in ipairs({vec3(1, 2, 3), {1, 2, 3}, {x = 1, y = 2, z = 3}}) do "
        "a.position = p print(a.position == game.spawn(nil, {position = p}).position) end "
        "print(2 * a.position - {1, 1, 1})",
        *["true"] * 3,
        "vec3(1, 3, 5)",
    ),
    "a_mistyped_member_is_named": fails("\nlocal m = game.spawn().mas", 'Did you mean "mass"?', 2),
    "a_mistyped_option_is_named": fails("\ngame.spawn('box', {postion = 1})", 'Did you mean "position"?', 2),
    "a_mistyped_choice_is_named": fails("game.spawn('bx')", 'Did you mean "box"?'),
    "a_wrong_type_is_named": fails("game.thing('one')", 'thing: number must be a whole number, not "one".'),
    "a_wrong_point_is_named": fails("game.spawn().position = {1, 2}", "not a list of 2"),
    "a_read_only_property_says_so": fails("game.spawn().number = 2", "can't be set"),
    "an_exception_lands_on_its_line": fails("local a = game.spawn()\na.mass = -1", "mass must be positive.", 2),
    "an_exception_can_be_caught": prints(
        "print(pcall(function()\ngame.spawn().mass = 0 end))", f"false\t{MAIN}:2: mass must be positive."
    ),
    "a_cycle_is_refused": fails("local t = {} t.t = t game.keep(t)", "contains itself"),
    "depth_is_refused": fails("local t = {} for i = 1, 99 do t = {t} end game.keep(t)", "nested"),
    "data_holds_no_objects": fails("game.keep({game})", "plain data"),
    "a_syntax_error_names_its_line": fails("x = 1\nx = = 2", "unexpected symbol", 2),
    "modules_load_once": prints(
        "print(require('enemies.boss') == require('enemies.boss'), require('top'))",
        "loaded",
        "true\t7",
        files={"scripts/enemies/boss.lua": "print('loaded') return {}", "top.lua": "return 7"},
    ),
    "a_missing_module_is_named": fails("\nrequire('nope')", "scripts/nope.lua", 2),
    "a_circle_of_modules_is_named": fails(
        "require('a')", "requires itself", 2, "b.lua", {"a.lua": "require('b')", "b.lua": "\nrequire('a')"}
    ),
    "a_bad_module_is_named": fails("require('a')", "near", 2, "a.lua", {"a.lua": "\nx = = 1"}),
    "waiting_counts_ticks": prints(
        "n = 0 function on_tick() n = n + 1 end function on_start() start(function() wait(0.1) print('a', n) end) "
        "print('b') pcall(wait, 1) print('c', n) end",
        "b",
        "a\t2",
        "c\t29",
        ticks=30,
    ),
    "coroutines_are_plain_lua": prints(
        "local f = coroutine.wrap(function(a) print(coroutine.yield(a + 1)) return 'end' end) "
        "print(f(1)) print(f('x', nil)) print(coroutine.isyieldable(), (pcall(coroutine.yield)), (pcall(f)))",
        "2",
        "x\tnil",
        "end",
        "false\tfalse\tfalse",
    ),
    "the_top_level_cannot_wait": fails("wait(1)", "can't wait"),
    "an_error_after_a_wait_is_placed": fails("function on_start() wait()\nerror('late') end", "late", 2),
    "a_script_may_reenter_itself": prints(
        "game.spawn({script = 'e.lua'}):damage(2) print('after')",
        *("2", "1", "0", "after"),
        files={"e.lua": "function on_damage(n) print(n) if n > 0 then self:damage(n - 1) else self:destroy() end end"},
    ),
}


def case(function):
    CASES[function.__name__] = function


@case
def an_inner_failure_stops_only_the_inner_script():
    for body, words in ((LOOP, "ran too long"), ("self:damage(1)", "50 deep"), ("error('no')", "no")):
        files = {
            MAIN: "game.spawn({script = 'e.lua'}):damage(1) print('on')",
            "e.lua": f"function on_damage() {body} end",
        }
        with World(files) as world:
            world.start()
            same(
                ([(one.file, words in one.message) for one in world.failed], world.printed), ([("e.lua", True)], ["on"])
            )


def turns_until_stopped(body):
    """How often a loop goes round."""
    source = f"""
    s, t, turns = ('a'):rep(100000), {{}}, 0
    for i = 1, 10000 do t[i] = i end
    function on_start() while true do turns = turns + 1 local _ = {body} end end
    function on_tick() print(turns) end"""
    with World({MAIN: source, "e.lua": "function on_damage() for _ = 1, 20000 do end end"}) as world:
        world.start()
        same([("ran too long" in one.message or one.message) for one in world.failed], [True])
        world.scripts.revive()
        world.step()
        return int(world.printed[-1])


def counts_of_work():
    """They must be the same on every back end."""
    bodies = ("turns * 2", "game.thing(turns).mass", "game.cast().position", "game.keep({a = 1, b = {2, 3}})")
    return [turns_until_stopped(body) for body in (*bodies, "s:upper()", "pairs({a = 1, b = 2, [3] = 4})")]


@case
def costly_calls_count_for_their_size():
    nested = "game.spawn({script = 'e.lua'}):damage(1)"
    same([body for body in (*COSTLY, nested) if turns_until_stopped(body) > 2000], [])


@case
def patterns_give_what_lua_itself_gives():
    """Short subjects go to Lua's own matcher, and long ones to ours."""
    source = """
    for _, n in ipairs({1, 300}) do
      local s = (' key = (a(b)c) ;'):rep(n)
      print(s:match('^%s*(%w+)%s*=%s*(%b())'), select(2, s:gsub('(%w+)%s*=%s*(.-);', '%2=%1')) == n)
    end"""
    prints(source, "key\ttrue", "key\ttrue")()


@case
def keys_and_ties_have_one_order():
    source = """
    local t, set, list, out = {}, {}, {}, {}
    for i = 1, 12 do t[string.char(109 - i)], set[{id = i * 5 % 13}] = i, true end
    for key in next, t do out[#out + 1] = key end
    for key in pairs(set) do out[#out + 1] = key.id end
    print(table.concat(out, ' '))
    for i = 1, 1000 do list[i] = {group = i % 500 == 0 and 0 or 1, id = i} end
    table.sort(list, function(a, b) return a.group < b.group end)
    print(list[1].id, list[2].id, list[3].id, list[1000].id)"""
    prints(source, "a b c d e f g h i j k l 1 2 3 4 5 6 7 8 9 10 11 12", "500\t1000\t1\t999")()


@case
def a_slow_leak_stops_the_script_that_leaks():
    files = {
        MAIN: "local t = {} function on_tick() t[#t + 1] = ('x'):rep(100000) end",
        "busy.lua": "function on_tick() local t = {} for i = 1, 2000 do t[i] = {} end end",
    }
    with World(files) as world:
        leaky, busy = world.start(), world.start("busy.lua")
        world.step(100)
        same((leaky.is_running, busy.is_running, "out of memory" in world.failed[0].message), (False, True, True))


@case
def a_leak_in_a_module_spares_scripts_that_do_not_use_it():
    files = {
        "store.lua": "return {}",
        MAIN: "local t = require('store') function on_tick() for i = 1, 2000 do t[#t + 1] = {} end end",
        "big.lua": "kept = ('x'):rep(2 << 20) function on_tick() end",
    }
    with World(files) as world:
        big, leaky = world.start("big.lua"), world.start()
        world.step(100)
        same((leaky.is_running, big.is_running), (False, True))


@case
def a_traceback_shows_only_the_scripts():
    with World({MAIN: "local function inner()\ngame.thing()\nend\nfunction on_start()\ninner()\nend"}) as world:
        world.start()
        same(world.failed[0].traceback, f"{MAIN}:2: in inner\n{MAIN}:5: in on_start")


@case
def callbacks_wait_and_end_with_their_script():
    with World({MAIN: "game.later(function(n) print(n) wait() print('woke') end)"}) as world:
        script = world.start()
        world.callbacks[0](1)
        world.step()
        world.callbacks[0](2)
        script.detach()
        world.callbacks[0](3)
        world.step()
        same(world.printed, ["1", "woke", "2"])


@case
def unused_handles_and_callbacks_are_freed():
    source = """
    weak = setmetatable({}, {__mode = "k"})
    function on_start()
      for i = 1, 200 do local f = function() return i end weak[f] = game.thing(i).mass game.later(f) end
    end
    function on_tick() collectgarbage() print(next(weak) ~= nil) end"""
    with World({MAIN: source}) as world:
        world.start()
        world.step()
        world.callbacks.clear()
        world.step()
        same(world.printed, ["true", "false"])
        same([thing for thing in gc.get_objects() if type(thing) is Thing and thing._world is world], [])


@case
def an_interruption_passes_through_pcall():
    with World({MAIN: "while true do pcall(game.interrupt) end"}) as world:
        try:
            world.start()
        except KeyboardInterrupt:
            same(world.failed, [])
            return
        raise AssertionError("it was swallowed")


@case
def quat_agrees_with_python():
    chance = random.Random(2)
    pairs = [[[chance.uniform(-1, 1) for _ in range(3)] for _ in range(2)] for _ in range(20)]
    source = """for _, p in ipairs(game.kept()) do
      local q = quat.from_to(p[1], p[2]) * quat.from_direction(p[2]) game.keep(q:rotate(p[1])) end
      game.keep(quat.from_axis_angle({0, 2, 0}, 90) * vec3(0, 0, 1))"""
    with World({MAIN: source}) as world:
        world.kept.append(pairs := [*pairs, [[0, 0, 1], [0, 0, -1]]])
        world.start()
    expected = [Quat.from_to(a, b).rotate(Quat.from_direction(b).rotate(a)) for a, b in pairs]
    assert np.allclose([list(found.values()) for found in world.kept[1:]], [*expected, (1, 0, 0)])


@case
def euler_angles_and_slerp_agree_with_python():
    chance = random.Random(3)
    angles = [[chance.uniform(-200, 200) for _ in range(3)] for _ in range(20)] + [[90, 30, 10], [-90, 30, 10]]
    source = """local last = quat()
      for _, a in ipairs(game.kept()) do
        local turn = quat.from_euler(a[1], a[2], a[3])
        local between = last:slerp(turn, 0.3)
        game.keep(turn:euler())
        game.keep(between:slerp(between, 0.5):euler())
        last = turn
      end"""
    with World({MAIN: source}) as world:
        world.kept.append(angles)
        world.start()
    found = [[each[axis] for axis in "xyz"] for each in world.kept[1:]]
    turns = [Quat.from_euler(*each) for each in angles]
    assert np.allclose(found[::2], [turn.euler() for turn in turns])
    assert np.allclose(found[1::2], [a.slerp(b, 0.3).euler() for a, b in zip([Quat(), *turns], turns, strict=False)])


def random_data(chance, depth=0):
    def text():
        return "".join(chance.choices('ab"\\\n\r\0\x7f]é😀%1', k=chance.randrange(1, 6))) + "k"

    makers = [
        lambda: chance.random() < 0.5,
        lambda: chance.randrange(-(1 << 63), 1 << 63) >> chance.randrange(64),
        lambda: chance.choice([float(chance.randrange(9)), math.ldexp(chance.random(), chance.randrange(-999, 999))]),
        text,
        lambda: [random_data(chance, depth + 1) for _ in range(chance.randrange(1, 5))],
        lambda: {key: random_data(chance, depth + 1) for key in sorted({text() for _ in range(chance.randrange(4))})},
    ]
    return chance.choice(makers[: 6 if depth < 4 else 4])()


@case
def data_survives_a_round_trip():
    chance = random.Random(1)
    with World({MAIN: "function on_load(data) game.keep(data) end function on_save() return game.kept() end"}) as world:
        script = world.start()
        for value in [*(random_data(chance) for _ in range(300)), [1, None, 3], list(range(3000))]:
            script.call("on_load", value)
            same(repr(script.call("on_save")), repr(value))


@case
def a_saved_script_keeps_its_state():
    source = """
    local SPEED, count, crate, phase = 5, 0, game.spawn(), math.random(1 << 40)
    local config = {word = "old", seen = {}}
    local Counter = {} Counter.__index = Counter
    function Counter:show() return "old" end
    total = 0
    local function tell(...) print("old", ...) end
    game.later(function() print("old timer", count) end)
    function on_start()
      made, first_phase = setmetatable({}, Counter), phase
      wait(0.1)
      tell(count)
    end
    function on_tick()
      count, total = count + 1, total + SPEED
      table.insert(config.seen, count)
      print(count, total, crate.number, config.word, #config.seen, made:show(), phase == first_phase)
    end"""
    with World({MAIN: source}) as world:
        world.start()
        world.step()
        world.save(MAIN, source.replace("old", "new").replace("= 5,", "= 8,"))
        world.step()
        world.save(MAIN, source.replace("old", "newest").replace("= 5,", "= 8,"))
        world.step()
        world.callbacks[0]()
        same((world.failed, len(world.spawned), len(world.callbacks)), ([], 1, 1))
        lines = ["1 5 1 old 1 old true", "2 13 1 new 2 new true", "newest 2", "3 21 1 newest 3 newest true"]
        same([line.replace("\t", " ") for line in world.printed], [*lines, "newest timer 3"])


def run_all():
    """The cases that fail, and why."""
    problems = {}
    for name, check in CASES.items():
        try:
            check()
        except Exception as error:
            problems[name] = repr(error)
    return problems
