"""Scripts whose hooks are Python functions. One that is `async` may wait."""

import inspect
import os
import sys
import traceback
from collections.abc import Callable, Coroutine, Generator, Mapping
from pathlib import Path
from typing import Any

from glowtown.core import checks
from glowtown.scripting.bindings.hooks import HOOKS, Hook
from glowtown.scripting.script import Scheduler, Script, ScriptFailure, Waitable


class _Wait:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    def __await__(self) -> Generator["_Wait", None, None]:
        yield self


async def wait(seconds: float | Waitable = 0) -> None:
    """Pause an `async` hook or callback for some seconds and at least a tick, or until a tween is done."""
    await (seconds if isinstance(seconds, Waitable) else _Wait(checks.number(seconds, "seconds", least=0)))


class FunctionScript(Script):
    """Hooks from the user's own program, whose exceptions are the user's to catch, except on a server."""

    def __init__(self, scheduler: Scheduler, path: str, functions: Mapping[str, Any]) -> None:
        super().__init__(scheduler, path)
        self._functions = functions
        self._argument_counts: dict[str, tuple[Callable[..., Any], int]] = {}
        """By hook, for those with optional parameters: its function, and how many arguments that takes."""

    def find_hooks(self) -> None:
        for hook in [hook for hook in self.hooks if hook not in self._functions]:
            self._scheduler.undefine(self, hook)
        for name, value in list(self._functions.items()):
            if callable(value) and not self.detached:
                self._scheduler.define(self, name)

    def guarded(self, callback: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: object) -> Any:
            return self.run(self.attempt, self._begin, callback, arguments, None) if self.is_running else None

        return call

    def attempt(self, job: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return job(*arguments)
        except Exception as error:
            if not self._scheduler.contains_errors:
                raise
            self.stop(program_failure(error, self.path))
            return None

    def _call(self, hook: str, arguments: tuple[object, ...]) -> Any:
        if function := self._functions.get(hook):
            if HOOKS[hook].optional:
                if hook not in self._argument_counts or self._argument_counts[hook][0] is not function:
                    self._argument_counts[hook] = function, _argument_count(function, HOOKS[hook])
                arguments = arguments[: self._argument_counts[hook][1]]
            return self.attempt(self._begin, function, arguments, None if HOOKS[hook].may_wait else hook)
        return None

    def _wake(self, sleeper: Any) -> None:
        self.attempt(self._resume, sleeper, None)

    def _begin(self, function: Callable[..., Any], arguments: tuple[object, ...], impatient: str | None) -> Any:
        result = function(*arguments)
        return self._resume(result, impatient) if result is not None and inspect.iscoroutine(result) else result

    def _resume(self, coroutine: Coroutine[Any, Any, Any], impatient: str | None) -> Any:
        try:
            awaited = coroutine.send(None)
            while impatient or not isinstance(awaited, _Wait | Waitable):
                message = (
                    f"{impatient} can't wait." if impatient else "A script can await only wait(seconds) or a tween."
                )
                awaited = coroutine.throw(RuntimeError(message))
        except StopIteration as end:
            return end.value
        self._scheduler.sleep(self, coroutine, awaited.seconds if isinstance(awaited, _Wait) else awaited)
        return None


class PythonScript(FunctionScript):
    """From a file of the game's. An exception stops it, and nothing else."""

    def __init__(self, scheduler: Scheduler, path: str, namespace: dict[str, Any], files: Mapping[str, str]) -> None:
        super().__init__(scheduler, path, namespace)
        self.namespace = namespace
        self._files = files
        self.statements: list[str] = []
        """Those of its top level that have run."""

    def attempt(self, job: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return job(*arguments)
        except Exception as error:
            self.stop(failure_from(error, self.path, self._files))
            return None


def _argument_count(function: Callable[..., Any], hook: Hook) -> int:
    """An optional argument goes to a parameter that needs one or has its name, so `hits=[]` keeps its default."""
    count = len(hook.parameters) - len(hook.optional)
    parameters = list(inspect.signature(function).parameters.values())[count:] if callable(function) else []
    for parameter, name in zip(parameters, hook.optional, strict=False):
        is_positional = parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        if not is_positional or (parameter.default is not parameter.empty and parameter.name != name):
            break
        count += 1
    return count


def program_failure(error: Exception, path: str) -> ScriptFailure:
    """The traceback leaves out libraries, and names the program's files from the current folder."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    files = [frame.f_code.co_filename for frame in frames if not _is_a_library(frame.f_globals)]
    files += [error.filename] if isinstance(error, SyntaxError) and error.filename else []
    return failure_from(error, path, {file: file.removeprefix(f"{Path.cwd()}{os.sep}") for file in files})


def _is_a_library(module: Mapping[str, Any]) -> bool:
    package = str(module.get("__name__")).partition(".")[0]
    return package == "glowtown" or package in sys.stdlib_module_names or "site-packages" in str(module.get("__file__"))


def failure_from(error: Exception, path: str, files: Mapping[str, str]) -> ScriptFailure:
    """The traceback shows only the game's own `files`, which gives the path in the game for each real one."""
    frames = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    own = [(files[code.co_filename], line, code.co_name) for code, line in frames[::-1] if code.co_filename in files]
    names = {"<module>": "the top level"}
    calls = "\n".join(f"{file}:{line}: in {names.get(function, function)}" for file, line, function in own[:16])
    if isinstance(error, SyntaxError) and error.filename in files:
        return ScriptFailure(files[str(error.filename)], error.lineno, f"{type(error).__name__}: {error.msg}", calls)
    file, line = own[0][:2] if own else (path, None)
    return ScriptFailure(file, line, f"{type(error).__name__}: {error}".removesuffix(": "), calls)
