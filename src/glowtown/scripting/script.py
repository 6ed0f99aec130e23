"""One running copy of a script, in whichever language, and the scheduler that those of one game share."""

import difflib
import heapq
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from glowtown.project.script_files import BOT_FOLDER, OUTSIDE_FOLDER
from glowtown.scripting.bindings.hooks import HOOKS
from glowtown.world.world import TICKS_PER_SECOND

_DEEPEST = 50  # Python's stack and Lua's both hold a little more


@dataclass(frozen=True)
class ScriptFailure:
    file: str
    """Its path in the game."""
    line: int | None
    message: str
    traceback: str = ""
    """A line for each call, the innermost first."""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        text = "\n  ".join([f"{place}: {self.message}", *self.traceback.splitlines()])
        return text.replace(f"{OUTSIDE_FOLDER}/", "").replace(f"{BOT_FOLDER}/", "")


class Waitable(ABC):
    """Something that a script can give to `wait`, in place of a number of seconds."""

    __slots__ = ()

    def __await__(self) -> Generator["Waitable", None, None]:
        yield self

    @abstractmethod
    def _when_done(self, callback: Callable[[], None]) -> None: ...


class Scheduler:
    """Which script is running, which are waiting, and what went wrong."""

    def __init__(self, on_failure: Callable[[ScriptFailure], None], warn: Callable[[str], None]) -> None:
        self.scripts: dict[int, Script] = {}
        self.running: list[Script] = []
        self.numbers = itertools.count(1)
        self.failures: dict[Script | str, ScriptFailure] = {}
        """By the script that stopped, or by the path of the file that was refused."""
        self.contains_errors = False
        self.unreported: list[ScriptFailure] = []
        self._reported: set[tuple[str, int | None, str]] = set()
        self._on_failure = on_failure
        self.warn = warn
        self._listeners: dict[str, list[Script]] = {}
        self._checked_names: set[tuple[str, str]] = set()
        self._tick = 0
        self._sleepers: list[tuple[int, int, Script, object]] = []
        self._turns = itertools.count()
        self._having: dict[str, dict[int, Script]] = {}

    def listeners(self, hook: str) -> list["Script"]:
        """The scripts that have a hook, in the order that they were attached. The list itself never changes."""
        if hook not in self._listeners:
            self._listeners[hook] = [script for _, script in sorted(self._having.get(hook, {}).items())]
        return self._listeners[hook]

    def define(self, script: "Script", name: str) -> None:
        """Takes note of one of its global functions."""
        if name in HOOKS:
            script.hooks.add(name)
            self._having.setdefault(name, {})[script.number] = script
            self._listeners.pop(name, None)
        elif (script.path, name) not in self._checked_names:
            self._checked_names.add((script.path, name))
            squashed = {hook.replace("_", ""): hook for hook in HOOKS} | {"onupdate": "on_tick"}
            likely = difflib.get_close_matches(name.lower().replace("_", ""), squashed, n=1, cutoff=0.83)
            if likely and name.lower().startswith(("on", "no")):
                self.warn(f'{script.path}: "{name}" is not a hook. Did you mean "{squashed[likely[0]]}"?')

    def undefine(self, script: "Script", hook: str) -> None:
        script.hooks.discard(hook)
        self._having.get(hook, {}).pop(script.number, None)
        self._listeners.pop(hook, None)

    def fail(self, culprit: "Script | str", failure: ScriptFailure) -> None:
        self.failures[culprit] = failure
        if (identity := (failure.file, failure.line, failure.message)) not in self._reported:
            self._reported.add(identity)
            self.unreported.append(failure)

    def forgive(self, culprit: "Script | str") -> None:
        """Should it happen again, it is reported again."""
        if failure := self.failures.pop(culprit, None):
            self._reported.discard((failure.file, failure.line, failure.message))

    def report(self) -> None:
        """Only once no script is running, so that if `on_failure` raises, no script can catch that."""
        while self.unreported and not self.running:
            self._on_failure(self.unreported.pop(0))

    def sleep(self, script: "Script", sleeper: object, seconds: float | Waitable) -> None:
        if isinstance(seconds, Waitable):
            seconds._when_done(lambda: self.sleep(script, sleeper, 0))
            return
        due = self._tick + max(1, math.ceil(seconds * TICKS_PER_SECOND - 1e-6))
        heapq.heappush(self._sleepers, (due, next(self._turns), script, sleeper))

    def advance(self, tick: int) -> None:
        self._tick = tick
        while self._sleepers and self._sleepers[0][0] <= tick:
            _, _, script, sleeper = heapq.heappop(self._sleepers)
            script.wake(sleeper)


class Script(ABC):
    def __init__(self, scheduler: Scheduler, path: str) -> None:
        self.path = path
        self.number = next(scheduler.numbers)
        self.hooks: set[str] = set()
        self.detached = False
        self.is_running = True
        """False once it is detached, and while it is stopped by an error."""
        self._scheduler = scheduler
        self._missed_start = False
        self._held: list[object] = []

    def has(self, hook: str) -> bool:
        return self.is_running and hook in self.hooks

    @property
    def has_lost_state(self) -> bool:
        """Whether it is stopped, and may hold something that a save would need. One that never started may."""
        return not self.is_running and not self.detached and ("on_save" in self.hooks or self._missed_start)

    def call(self, hook: str, *arguments: object) -> Any:
        """What the hook returns, or None if it is missing, fails or waits."""
        if self.is_running and hook in self.hooks:
            return self.run(self._call, hook, arguments)
        self._missed_start |= hook == "on_start" and not self.is_running
        return None

    def run(self, job: Callable[..., Any], *arguments: Any) -> Any:
        """Does `job` with this as the script now running."""
        scheduler = self._scheduler
        if len(scheduler.running) >= _DEEPEST:
            return self._too_deep()
        scheduler.running.append(self)
        try:
            result = job(*arguments)
        finally:
            scheduler.running.pop()
        if scheduler.unreported:
            scheduler.report()
        return result

    def wake(self, sleeper: object) -> None:
        if self.is_running:
            self.run(self._wake, sleeper)
        elif not self.detached:
            self._held.append(sleeper)

    def stop(self, failure: ScriptFailure) -> None:
        """The first failure is the cause. Any later one comes from a call that was already under way."""
        if self not in self._scheduler.failures:
            self.is_running = False
            self._scheduler.fail(self, failure)
            if self.detached:
                del self._scheduler.failures[self]

    def revive(self) -> None:
        if self.is_running or self.detached:
            return
        self._scheduler.forgive(self)
        self.is_running = True
        while self._held:
            self._scheduler.sleep(self, self._held.pop(0), 0)
        if self._missed_start:
            self._missed_start = False
            self.call("on_start")

    def detach(self) -> None:
        self.detached = True
        self.is_running = False
        self._scheduler.scripts.pop(self.number, None)
        self._scheduler.failures.pop(self, None)
        for hook in list(self.hooks):
            self._scheduler.undefine(self, hook)

    def _too_deep(self) -> None:
        message = f"scripts have called each other {_DEEPEST} deep. To break the chain, call wait() in the hook."
        self.stop(ScriptFailure(self.path, None, message))

    @abstractmethod
    def _call(self, hook: str, arguments: tuple[object, ...]) -> Any: ...

    @abstractmethod
    def _wake(self, sleeper: Any) -> None: ...
