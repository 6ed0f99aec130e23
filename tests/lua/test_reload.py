"""Saving a script, in both languages."""

import pytest
from lua.conformance import World

COUNTERS = {
    "lua": "local n = 0\nfunction on_start() print('start') end\nfunction on_tick() n = n + 1; print(WHAT) end\n",
    "py": "n = 0\ndef on_start(): print('start')\ndef on_tick(dt): global n; n += 1; print(WHAT)\n",
}
both = pytest.mark.parametrize("language", COUNTERS)


def counter(language, what="n"):
    return COUNTERS[language].replace("WHAT", what)


@both
def test_a_bad_save_keeps_the_old_code_until_a_good_one(language):
    path = f"main.{language}"
    with World({path: counter(language)}) as world:
        world.start(path)
        world.step()
        world.save(path, counter(language, "n +"))
        world.step()
        assert [(one.file, one.line) for one in world.scripts.failures] == [(path, 3)]
        world.save(path, counter(language, "n * 10") + "missing()")
        world.step()
        assert [(one.file, one.line) for one in world.scripts.failures] == [(path, 4)]
        world.save(path, counter(language, "n * 100"))
        world.step()
        assert world.printed == ["start", "1", "2", "3", "400"]
        assert world.scripts.failures == []


@both
def test_a_good_save_revives_every_stopped_instance(language):
    path = f"main.{language}"
    with World({path: counter(language, "missing()")}) as world:
        world.start(path), world.start(path)
        world.step(3)
        assert len(world.failed) == len(world.scripts.failures) == 1
        assert not world.scripts.any_has("on_tick")
        world.save(path, counter(language))
        world.step()
        assert world.printed == ["start", "start", "2", "2"]
        assert world.scripts.failures == []


@both
@pytest.mark.parametrize("fault", ["= =", "missing()"])
def test_a_script_that_never_started_starts_once_it_is_mended(language, fault):
    path = f"main.{language}"
    with World({path: f"game.spawn()\n{fault}"}) as world:
        world.start(path)
        assert [(one.file, one.line) for one in world.failed] == [(path, 2)]
        world.save(path, "game.spawn()\n\n= =")
        assert [(one.file, one.line) for one in world.scripts.failures] == [(path, 3)]
        world.save(path, "game.spawn()\n" + counter(language))
        world.step()
        assert (world.printed, world.scripts.failures, len(world.spawned)) == (["start", "1"], [], 1)


@both
def test_hooks_come_and_go_with_a_save(language):
    path = f"main.{language}"
    with World({path: "x = 1"}) as world:
        world.start(path)
        world.save(path, counter(language))
        world.step()
        world.save(path, "x = 1")
        assert not world.scripts.any_has("on_tick")
        world.step()
        assert (world.printed, world.failed) == (["1"], [])


@pytest.mark.parametrize(
    ("language", "main", "module"),
    [
        (
            "lua",
            "local rules = require('rules') local double = rules.SPEED * 2\n"
            "function on_tick() print(double + rules.count()) end",
            "local M, n = {SPEED = 10}, 0 function M.count() n = n + 1 return n end return M",
        ),
        (
            "py",
            "import rules\ndouble = rules.SPEED * 2\ndef on_tick(dt): print(double + rules.count())",
            "SPEED = 10\nn = 0\ndef count():\n global n\n n += 1\n return n",
        ),
    ],
)
def test_a_saved_module_reaches_its_users_and_keeps_its_state(language, main, module):
    path = f"scripts/rules.{language}"
    with World({f"scripts/main.{language}": main, path: module}) as world:
        world.start(f"scripts/main.{language}")
        world.step()
        world.save(path, module.replace("10", "50").replace("return n", "return -n"))
        world.step()
        world.save(path, "= =")
        world.step()
        assert [one.file for one in world.scripts.failures] == [path]
        assert world.printed == ["21", "98", "97"]


@pytest.mark.parametrize(("language", "use"), [("lua", "require('rules')"), ("py", "import rules")])
@pytest.mark.parametrize("fault", ["= =", "missing()"])
def test_mending_a_module_revives_the_script_that_it_stopped(language, use, fault):
    with World({f"main.{language}": f"{use}\n{counter(language)}", f"rules.{language}": fault}) as world:
        world.start(f"main.{language}")
        assert [one.file for one in world.scripts.failures] == [f"rules.{language}"]
        world.save(f"rules.{language}", "x = 1")
        assert (world.printed, world.scripts.failures) == (["start"], [])


def test_python_objects_and_timers_get_the_new_code():
    source = """
class Base:
    def word(self): return "old"
class Boss(Base):
    def word(self): return super().word() + "old"
boss = Boss()
def tell(): print("old", boss.word())
game.later(tell)
"""
    with World({"main.py": source}) as world:
        world.start("main.py")
        world.save("main.py", source.replace("old", "new"))
        (callback,) = world.callbacks
        callback()
        assert world.printed == ["new newnew"]


def test_a_file_that_an_editor_has_only_just_emptied_is_not_taken():
    with World({"main.lua": counter("lua")}) as world:
        world.start("main.lua")
        world.save("main.lua", "")
        world.step()
        assert world.printed == ["start", "1"]
