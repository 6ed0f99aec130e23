"""The public handle onto a tween."""

from collections.abc import Callable

from glowtown.scripting.script import Waitable
from glowtown.world.tweens import RunningTween


class Tween(Waitable):
    """A change that an entity is making over time. `wait(tween)` pauses a script until it is done."""

    __slots__ = ("_running",)

    def __init__(self, running: RunningTween) -> None:
        self._running = running

    @property
    def done(self) -> bool:
        """Whether the tween has finished, or was cancelled or replaced, or its entity or its level has gone."""
        return not self._running.spans

    def cancel(self) -> None:
        """Stop the tween, and leave its entity as it is now. Doing it twice, or after the end, is harmless."""
        self._running.end()

    def _when_done(self, callback: Callable[[], None]) -> None:
        self._running.listeners.append(callback)
        if self.done:
            self._running.end()
