"""All the scripts of one game."""

import itertools
import posixpath
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any

from glowtown.archive import Mount
from glowtown.archive.paths import tidy_path
from glowtown.core.errors import GlowtownError, suggest
from glowtown.lua import Limits
from glowtown.scripting.bindings.hooks import HOOKS
from glowtown.scripting.lua_scripts import LuaFunction, LuaScript, LuaScripts
from glowtown.scripting.python_script import FunctionScript
from glowtown.scripting.python_scripts import PythonScripts
from glowtown.scripting.script import Scheduler, Script, ScriptFailure
from glowtown.scripting.sources import Sources

_PROGRAM = "your program"


class Scripts:
    """`on_failure` hears of each distinct failure once, when no script is running, and may raise."""

    def __init__(
        self,
        files: Mount,
        globals: Mapping[str, object],
        *,
        seed: int,
        trust_python: Callable[[str], bool],
        on_failure: Callable[[ScriptFailure], None],
        warn: Callable[[str], None],
        output: Callable[[str], None],
        limits: Limits | None = None,
    ) -> None:
        self._scheduler = Scheduler(on_failure, warn)
        self._sources = Sources(files)
        self._globals = globals
        self._seed = seed
        self._output = output
        self._limits = limits or Limits()
        self._trust_python = trust_python
        self._program = FunctionScript(self._scheduler, _PROGRAM, {})

    @property
    def current(self) -> Script | None:
        return self._scheduler.running[-1] if self._scheduler.running else None

    @property
    def failures(self) -> list[ScriptFailure]:
        """Those that still stand, each once."""
        return list({(one.file, one.line, one.message): one for one in self._scheduler.failures.values()}.values())

    def attach(self, path: str, owner: object | None = None) -> Script:
        """Runs the file's top level, with `owner` as `self`. If that fails, the script is there, but stopped."""
        script = self._language(path := tidy_path(path)).attach(path, owner)
        self._scheduler.report()
        return script

    def compile(self, path: str) -> None:
        """Reports a syntax error as a failure, and runs nothing."""
        self._language(path).compile(path)
        self._scheduler.report()

    def attach_functions(self, functions: Mapping[str, Callable[..., Any]]) -> Script:
        for name, function in functions.items():
            if name not in HOOKS:
                raise ValueError(f'"{name}" is not a hook. {suggest(name, HOOKS)}')
            if not callable(function):
                raise TypeError(f"{name} must be a function, not {function!r}.")
        script = FunctionScript(self._scheduler, _PROGRAM, dict(functions))
        self._scheduler.scripts[script.number] = script
        script.find_hooks()
        return script

    def any_has(self, hook: str) -> bool:
        return any(script.is_running for script in self._scheduler.listeners(hook))

    def call_all(
        self, hook: str, *arguments: object, around: Callable[[], AbstractContextManager[object]] | None = None
    ) -> None:
        """Scripts that are attached meanwhile are left for next time."""
        # A script that is stopped notes that it missed its start.
        for script in list(self._scheduler.scripts.values()) if hook == "on_start" else self._scheduler.listeners(hook):
            if around and script.has(hook):
                with around():
                    script.call(hook, *arguments)
            else:
                script.call(hook, *arguments)

    def tick(self, seconds: float) -> None:
        """As `call_all("on_tick", seconds)`, but Lua goes from one of its scripts to the next by itself."""
        for language, scripts in itertools.groupby(self._scheduler.listeners("on_tick"), type):
            if language is LuaScript and not self._scheduler.running:
                self._lua.call_each(list(scripts), "on_tick", seconds)
            else:
                for script in scripts:
                    script.call("on_tick", seconds)

    def guard(self, callback: Callable[..., Any]) -> Callable[..., Any]:
        """Ties it to the script now running: it may wait, its errors stop that script, and it stops with it."""
        if not callable(callback):
            raise TypeError(f"A callback must be a function, not {callback!r}.")
        script = self.current or self._program
        if isinstance(script, FunctionScript) and not isinstance(callback, LuaFunction):
            return script.guarded(callback)
        return callback

    def advance(self, tick: int) -> None:
        """Resumes what has waited long enough. `tick` must never go back."""
        self._scheduler.advance(tick)

    def contain_errors(self) -> None:
        """From now on, an exception in one of the program's own hooks is a failure, as it is in a script."""
        self._scheduler.contains_errors = True

    def revive(self) -> None:
        """Lets every script that an error has stopped go on."""
        for script in list(self._scheduler.scripts.values()):
            script.revive()

    def reload_changed(self) -> list[str]:
        """Returns the paths that were saved."""
        if self._scheduler.running or not (changed := self._sources.take_changed()):
            return []
        for path in changed:
            self._scheduler.forgive(path)
        compiled = [path for path in changed if self._language(path).compile(path)]
        for path in self._sources.affected_by(compiled):
            if path not in changed and path in self._scheduler.failures:
                self._scheduler.forgive(path)
                self._language(path).compile(path)
            self._language(path).reload(path)
        self._python.changed_names.clear()
        self._retire_old_failures(changed)
        self._scheduler.report()
        return changed

    def collect_garbage(self) -> None:
        """Lets go of whatever Lua no longer uses."""
        if lua := vars(self).get("_lua"):
            lua.tell("collect")

    def close(self) -> None:
        for script in [*self._scheduler.scripts.values(), self._program]:
            script.detach()
        if lua := vars(self).pop("_lua", None):
            lua.close()

    def _retire_old_failures(self, changed: list[str]) -> None:
        """A script that is still stopped because its file is bad shows what is wrong with it now."""
        for script in self._scheduler.scripts.values():
            if not script.is_running and script.path in changed and script.path in self._scheduler.failures:
                self._scheduler.failures[script] = self._scheduler.failures[script.path]

    def _language(self, path: str) -> LuaScripts | PythonScripts:
        if (suffix := posixpath.splitext(path)[1].lower()) not in (".lua", ".py"):
            raise GlowtownError(f"{self._sources.files.describe(path)}: a script's name must end in .lua or .py.")
        return self._lua if suffix == ".lua" else self._python

    @cached_property
    def _lua(self) -> LuaScripts:
        return LuaScripts(self._scheduler, self._sources, self._globals, self._seed, self._output, self._limits)

    @cached_property
    def _python(self) -> PythonScripts:
        return PythonScripts(
            self._scheduler, self._sources, self._globals, self._seed, self._trust_python, self._output
        )
