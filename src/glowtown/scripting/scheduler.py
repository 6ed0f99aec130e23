"""What the scripts of one game share: which is running, which are waiting, and what went wrong."""

import difflib
import heapq
import itertools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from glowtown.scripting.bindings.hooks import HOOKS
from glowtown.scripting.failure import ScriptFailure
from glowtown.world.world import TICKS_PER_SECOND

if TYPE_CHECKING:
    from glowtown.scripting.script import Script


class Scheduler:
    def __init__(self, on_failure: Callable[[ScriptFailure], None], warn: Callable[[str], None]) -> None:
        self.scripts: dict[int, Script] = {}
        self.running: list[Script] = []
        self.numbers = itertools.count(1)
        self.failures: dict[Script | str, ScriptFailure] = {}
        """By the script that stopped, or by the path of the file that was refused."""
        self.contains_errors = False
        self.unreported: list[ScriptFailure] = []
        self._reported: set[tuple[str, int | None, str]] = set()
        self._on_failure, self.warn = on_failure, warn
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

    def sleep(self, script: "Script", sleeper: object, seconds: float) -> None:
        due = self._tick + max(1, math.ceil(seconds * TICKS_PER_SECOND - 1e-6))
        heapq.heappush(self._sleepers, (due, next(self._turns), script, sleeper))

    def advance(self, tick: int) -> None:
        self._tick = tick
        while self._sleepers and self._sleepers[0][0] <= tick:
            _, _, script, sleeper = heapq.heappop(self._sleepers)
            script.wake(sleeper)
