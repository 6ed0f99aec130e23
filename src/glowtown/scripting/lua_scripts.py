"""A game's Lua scripts in their one Lua state, and Python's side of what lua/main.lua says and asks."""

import hashlib
import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from glowtown.core.errors import GlowtownError
from glowtown.lua import Limits, Scalar, open_machine
from glowtown.lua.text import valid
from glowtown.project.script_files import lua_files
from glowtown.scripting.bindings.arguments import checker
from glowtown.scripting.bindings.hooks import HOOKS
from glowtown.scripting.bindings.kinds import Kind, is_record
from glowtown.scripting.bindings.objects import Objects
from glowtown.scripting.bindings.wire import ERROR, INTERRUPTED, PLAIN, Reply, Wire
from glowtown.scripting.lua_poses import LuaPoses
from glowtown.scripting.script import Scheduler, Script, ScriptFailure, Waitable
from glowtown.scripting.sources import Sources

_PLACE = re.compile(r"(.+?):(\d+): (.*)", re.DOTALL)
_LOCAL_FUNCTION = re.compile(r"^local function (on_\w+)", re.MULTILINE)
_MOST_IN_A_CALL = 4000
_PLAIN_MODULES = ("builtins", "numpy", "glowtown.core.quat")


class LuaScript(Script):
    def __init__(self, scheduler: Scheduler, path: str, lua: "LuaScripts") -> None:
        super().__init__(scheduler, path)
        self.lua = lua

    def detach(self) -> None:
        if not self.detached:
            self.lua.tell("detach", self.number)
        super().detach()

    def stop(self, failure: ScriptFailure) -> None:
        super().stop(failure)
        if self.lua.is_in_round:
            self.lua.tell("stopped", self.number)

    def start_afresh(self, failure: ScriptFailure) -> None:
        """Stops it, once its state has been dropped to free memory. If it is revived, it starts again."""
        self._missed_start = True
        self.stop(failure)

    def _call(self, hook: str, arguments: tuple[object, ...]) -> Any:
        rules = HOOKS[hook]
        lua = self.lua
        return lua.ask(self, "hook", hook, rules.may_wait, bool(rules.returns), *lua.encode(arguments))

    def _wake(self, sleeper: Any) -> None:
        self.lua.ask(self, "wake", sleeper)


class LuaFunction:
    """It runs like a hook, and does nothing while its script is stopped."""

    __slots__ = ("_number", "_script")

    def __init__(self, script: LuaScript, number: int) -> None:
        self._script = script
        self._number = number

    def __call__(self, *arguments: object) -> Any:
        script = self._script
        if not script.is_running:
            return None
        return script.run(script.lua.ask, script, "callback", self._number, *script.lua.encode(arguments))

    def __del__(self) -> None:
        # Python may collect it at any moment, even on another thread, so Lua is told later.
        self._script.lua.unused_functions.append((self._script.number, self._number))


class LuaScripts:
    def __init__(
        self,
        scheduler: Scheduler,
        sources: Sources,
        globals: Mapping[str, object],
        seed: int,
        output: Callable[[str], None],
        limits: Limits,
    ) -> None:
        self._scheduler = scheduler
        self._sources = sources
        self._seed = seed
        self.unused_functions: list[tuple[int, int]] = []
        self.is_in_round = False
        self._compiled: set[str] = set()
        self._modules: dict[tuple[str, str], str] = {}
        self._reloading: tuple[int, str] | None = None
        self._result: object = None
        self._interruption: BaseException | None = None
        self._wire = Wire(lambda number: LuaFunction(self._running(), number))
        self._as_data = checker(Kind("data"), "What the hook returns")
        self._poses = LuaPoses(self._wire.objects)
        self._operations = Objects(self._wire).operations
        self._operations |= self._poses.operations
        self._operations |= {
            "print": output,
            # Python runs its signal handlers only while it runs code of its own.
            "poll": lambda: (INTERRUPTED,) if self._interruption else None,
            "require": self._require,
            "result": self._take_result,
            "failed": self._failed,
            "rejected": lambda path, message: scheduler.fail(path, self._failure(path, None, message, "")),
            "sleep": lambda _, sleeper, seconds: scheduler.sleep(self._running(), sleeper, seconds),
            "sleep_until": lambda number, sleeper: self._sleep_until(self._wire.objects[number], sleeper),
            "defined": self._defined,
            "undefined": self._undefined,
        }
        self._machine = open_machine(self._host, limits)
        for name, value in globals.items():
            self.tell("global", name, *self.encode((value,)))

    def attach(self, path: str, owner: object) -> LuaScript:
        if path not in self._compiled:
            self.compile(path)
        script = LuaScript(self._scheduler, path, self)
        self._scheduler.scripts[script.number] = script
        seed = int.from_bytes(hashlib.sha256(f"{self._seed} {script.number}".encode()).digest()[:6])
        self.tell("attach", script.number, valid(path), seed, *self.encode((owner,)))
        if path in self._compiled:
            script.run(self.ask, script, "run")
        else:
            script.stop(self._scheduler.failures[path])
        return script

    def compile(self, path: str) -> bool:
        text = self._sources.read(path)
        self._scheduler.failures.pop(path, None)
        for hook in filter(HOOKS.__contains__, _LOCAL_FUNCTION.findall(text)):
            if not re.search(rf"=\s*{hook}\b", text):
                self._scheduler.warn(f'{path}: {hook} is never called, because it is local. Remove the word "local".')
        source = f"--{text}" if text.startswith("#") else text
        self.tell("compile", valid(path), valid(source), self._sources.is_watched(path))
        if is_good := path not in self._scheduler.failures:
            self._compiled.add(path)
        return is_good

    def reload(self, path: str) -> None:
        """Runs the top level again: of the module, if it is one, and of each script."""
        scripts = [script for script in self._scheduler.scripts.values() if isinstance(script, LuaScript)]
        jobs = [(script, path) for script in scripts[:1] if path in self._modules.values()]
        for script, module in [*jobs, *((script, None) for script in scripts if script.path == path)]:
            if not script.detached and path not in self._scheduler.failures:
                self._reloading = script.number, path
                try:
                    script.run(self.ask, script, "run", module)
                finally:
                    self._reloading = None
                if not module and path not in self._scheduler.failures:
                    script.revive()

    def encode(self, values: tuple[object, ...]) -> Reply:
        """Whatever the engine itself hands to a script is part of the API."""
        classes = self._wire.classes
        for value in values:
            if (cls := type(value)) is not float and cls not in classes and not self._wire.class_of(value):
                classes.update([cls] * (cls.__module__ not in _PLAIN_MODULES and not is_record(cls)))
        return self._wire.encode_each(values)

    def ask(self, script: LuaScript, request: str, *arguments: Scalar) -> Any:
        """Runs some of the script's code, and returns its result."""
        problem = self._enter(request, script.number, *arguments)
        result = self._result
        self._result = None
        self._raise_interruption()
        if problem:
            script.stop(ScriptFailure(script.path, None, problem))
        return result

    def call_each(self, scripts: Sequence[Script], hook: str, argument: float) -> None:
        """As calling each in turn does, but with one crossing for thousands. No script may be running."""
        for start in range(0, len(scripts), _MOST_IN_A_CALL):
            if numbers := [each.number for each in scripts[start : start + _MOST_IN_A_CALL] if each.is_running]:
                self._scheduler.scripts[numbers[0]].run(self._play_round, hook, argument, numbers)

    def _play_round(self, hook: str, argument: float, numbers: list[int]) -> None:
        self.is_in_round = True
        try:
            problem = self._enter("round", hook, argument, *numbers)
        finally:
            self.is_in_round = False
        self._raise_interruption()
        if problem:
            self._running().stop(ScriptFailure(self._running().path, None, problem))

    def tell(self, request: str, *arguments: Scalar) -> None:
        problem = self._enter(request, *arguments)
        self._raise_interruption()
        if problem:
            raise GlowtownError(f"Lua can't go on: {problem}.")

    def close(self) -> None:
        self._machine.close()
        self._wire.objects.clear()

    def _enter(self, *request: Scalar) -> str | None:
        while self.unused_functions:
            self._machine.enter("forget", *self.unused_functions.pop())
        if self._poses.lent:
            self._recall_poses()
        return self._machine.enter(*request)

    def _recall_poses(self) -> None:
        rows = self._poses.recall()
        while rows:
            self._machine.enter("forget_poses", *rows[-_MOST_IN_A_CALL:])
            del rows[-_MOST_IN_A_CALL:]

    def _raise_interruption(self) -> None:
        if interruption := self._interruption:
            self._interruption = None
            raise interruption

    def _host(self, turn: int, operation: object, *arguments: Scalar) -> Reply:
        """In a round, `turn` is the number of the script whose hook is being called."""
        try:
            if turn and (script := self._scheduler.scripts.get(turn)):
                self._scheduler.running[0] = script
            try:
                return self._operations[operation](*arguments) or ()
            finally:
                if self._poses.lent:
                    self._recall_poses()
        except (GlowtownError, ValueError, TypeError, IndexError) as error:
            return ERROR, valid(str(error))
        except Exception as error:
            return ERROR, valid(f"{type(error).__name__}: {error}")
        except BaseException as error:
            self._interruption = error
            return (INTERRUPTED,)

    def _running(self) -> LuaScript:
        script = self._scheduler.running[-1]
        assert isinstance(script, LuaScript)
        return script

    def _sleep_until(self, awaited: object, sleeper: int) -> None:
        if not isinstance(awaited, Waitable):
            raise TypeError(f"wait takes a number of seconds or a tween, not {awaited!r}.")
        self._scheduler.sleep(self._running(), sleeper, awaited)

    def _defined(self, number: int, name: str) -> None:
        if script := self._scheduler.scripts.get(number):
            self._scheduler.define(script, name)

    def _undefined(self, number: int, hook: str | None = None) -> None:
        """One hook, or all."""
        if script := self._scheduler.scripts.get(number):
            for name in [hook] if hook else list(script.hooks):
                self._scheduler.undefine(script, name)

    def _take_result(self, must_be_data: bool, form: int, *values: Scalar) -> None:
        result = self._wire.decode(form, values)[0]
        self._result = self._as_data(result) if must_be_data else result

    def _require(self, name: str, user: str) -> Reply:
        """The module's path, and its syntax error if it has one."""
        beside = posixpath.dirname(user)
        if (name, beside) not in self._modules:
            paths = [path for folder in ("scripts", "", beside) for path in lua_files(name, folder)]
            if not (found := next((path for path in paths if self._sources.read_optional(path) is not None), None)):
                raise GlowtownError(f'there is no module "{name}": neither {paths[0]} nor {paths[2]} exists.')
            self._modules[name, beside] = found
        self._sources.note_use(user, path := self._modules[name, beside])
        if path in self._compiled or self.compile(path):
            return PLAIN, path
        failure = self._scheduler.failures[path]
        return PLAIN, path, f"{failure.file}:{failure.line}: {failure.message}"

    def _failed(self, number: int, file: str | None, line: int | None, message: str, trace: str, lost: bool) -> None:
        script = self._scheduler.scripts.get(number) or self._running()
        assert isinstance(script, LuaScript)
        failure = self._failure(file or script.path, line, message, trace)
        if lost:
            script.start_afresh(failure)
        if self._reloading and self._reloading[0] == number and len(self._scheduler.running) == 1:
            self._scheduler.fail(self._reloading[1], failure)
        else:
            script.stop(failure)

    def _failure(self, file: str, line: int | None, message: str, traceback: str) -> ScriptFailure:
        """The place that the message names wins. Lua cuts the front off a long path."""
        if match := _PLACE.fullmatch(message):
            is_cut, end = match[1].startswith("..."), match[1].removeprefix("...")
            for path in (file, *self._sources.texts):
                if path == end or (is_cut and path.endswith(end)):
                    return ScriptFailure(path, int(match[2]), match[3], traceback)
        return ScriptFailure(file, line, message, traceback)
