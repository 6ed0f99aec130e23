"""One running copy of a script, in whichever language."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from glowtown.scripting.failure import ScriptFailure
from glowtown.scripting.scheduler import Scheduler

_DEEPEST = 50  # Python's stack and Lua's both hold a little more


class Script(ABC):
    def __init__(self, scheduler: Scheduler, path: str) -> None:
        self.path, self.number = path, next(scheduler.numbers)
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
        self.detached, self.is_running = True, False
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
