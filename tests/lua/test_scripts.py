"""The manager, and Python scripts."""

import contextlib
import subprocess
import sys
from pathlib import Path

import pytest
from lua.conformance import MAIN, World

from glowtown.core.errors import GlowtownError
from glowtown.lua import Limits
from glowtown.scripting import wait


def in_new_process(code):
    command = [sys.executable, "-c", f"import sys\nfrom lua.conformance import *\n{code}"]
    return subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=True).stdout


def test_hooks_run_in_attach_order_inside_their_wrapper():
    files = {
        "late.lua": "function on_start() function on_ui() print('late') end end",
        "none.lua": "",
        "ui.py": "def on_ui(): print(self)",
    }
    with World(files) as world:

        @contextlib.contextmanager
        def around():
            yield
            world.printed.append("|")

        late = world.scripts.attach("late.lua", None)
        world.start("none.lua"), world.start("ui.py", "a"), world.start("ui.py", "b")
        late.call("on_start")
        world.scripts.call_all("on_ui", around=around)
        assert world.printed == ["late", "|", "a", "|", "b", "|"]


def test_a_mistyped_hook_gets_one_warning():
    with World({MAIN: "function onTick() end function on_strat() end function start_game() end"}) as world:
        world.start(), world.start()
        assert [message.split()[-1] for message in world.warned] == ['"on_tick"?', '"on_start"?']


def test_a_local_hook_gets_a_warning():
    with World({MAIN: "local function on_tick() end"}) as world:
        world.start()
        assert "local" in world.warned[0]


@pytest.mark.parametrize(
    ("path", "source"), [("a.lua", "function on_save() wait(1) end"), ("a.py", "async def on_save(): await wait(1)")]
)
def test_some_hooks_cannot_wait(path, source):
    with World({path: source}) as world:
        assert world.start(path).call("on_save") is None
        assert (world.failed[0].line, "on_save can't wait" in world.failed[0].message) == (1, True)


def test_a_python_script_waits_and_its_callback_stops_only_it():
    source = """
def fail():
    1 / 0
async def on_start():
    game.later(lambda: fail())
    await wait(2)
    print("woke")
"""
    with World({"a.py": source}) as world:
        first, second = world.start("a.py"), world.start("a.py")
        world.callbacks[0]()
        world.step(59)
        assert (first.is_running, second.is_running, world.printed) == (False, True, [])
        world.step()
        assert world.printed == ["woke"]
        assert str(*world.failed).splitlines() == [
            "a.py:3: ZeroDivisionError: division by zero",
            "  a.py:3: in fail",
            "  a.py:5: in <lambda>",
        ]


def test_python_imports_go_through_the_archive_and_leave_no_trace():
    files = {
        "scripts/main.py": "import math, enemies.boss\nfrom . import rules\nprint(enemies.boss.Boss(), rules.SIZE)",
        "scripts/rules.py": "SIZE = game.size()",
        "scripts/enemies/boss.py": "from __future__ import annotations\nfrom dataclasses import dataclass\n"
        "from ..rules import SIZE\n@dataclass\nclass Boss:\n    size: int = SIZE[0]",
    }
    with World(files) as world:
        world.start("scripts/main.py")
        assert (world.failed, world.printed) == ([], ["Boss(size=4) (4, 'wide')"])
    assert [name for name in sys.modules if "enemies" in name or "scripts/" in name] == []


@pytest.mark.parametrize(
    ("path", "words"),
    [("a.py", "--trust"), ("b.lua", "no such file"), ("a.js", r"\.lua or \.py"), ("../a.lua", "not allowed")],
)
def test_a_script_that_cannot_be_attached_says_why(path, words):
    with World({"a.py": "print('ran')"}, trusted=False) as world, pytest.raises(GlowtownError, match=words):
        world.start(path)
    assert world.printed == []


def test_the_users_own_hooks_can_wait_and_their_exceptions_propagate():
    async def on_start():
        await wait()
        raise KeyError("mine")

    with World({}) as world:
        world.scripts.attach_functions({"on_start": on_start}).call("on_start")
        with pytest.raises(KeyError, match="mine"):
            world.step()
        assert world.scripts.current is None
        with pytest.raises(ValueError, match='"on_tick"'):
            world.scripts.attach_functions({"on_tik": print})


def test_the_budget_allows_honest_work():
    source = "for i = 1, 10000 do game.spawn('box', {position = {i, 0, 0}}) end for i = 1, 5e6 do local _ = i * 2 end"
    with World({MAIN: f"function on_start() {source} end"}, limits=Limits()) as world:
        world.start()
        assert (world.failed, len(world.spawned)) == ([], 10_000)


def test_a_run_repeats_in_another_process_and_loads_lua_only_when_needed():
    source = "t = {} for i = 1, 30 do t['k' .. math.random(999)] = i end for k in pairs(t) do print(k) end"

    def printed(seed):
        with World({MAIN: source, "a.py": ""}, seed=seed) as world:
            world.start("a.py"), world.start()
            return world.printed

    code = f"""
with World({{MAIN: {source!r}, "a.py": ""}}, seed=3) as world:
    world.start("a.py"), world.save("a.py", "x = 1"), print("lupa" in sys.modules)
    world.start(), print(*world.printed)"""
    assert in_new_process(code).split() == ["False", *printed(3)]
    assert printed(3) != printed(4)
