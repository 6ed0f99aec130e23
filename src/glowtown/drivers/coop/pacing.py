"""A jitter buffer: it turns the uneven flow of one player's inputs into one for each tick."""

from collections import deque
from dataclasses import replace

from glowtown.world.actions import IDLE, Actions

_MOST_WAITING = 64
_SLACK = 2
_MOST_OWED = 64.0
_HELD_TICKS = 30
_CLOCK_DRIFT = 0.02


class InputQueue:
    """Each input is one step of a walk, so a client can predict exactly. It can catch up only on steps it missed."""

    def __init__(self) -> None:
        self.acted_on = 0
        self._waiting = deque[tuple[int, Actions]](maxlen=_MOST_WAITING)
        self._last = IDLE
        self._owed = 0.0
        self._idle_ticks = 0

    def add(self, number: int, actions: Actions) -> None:
        self._waiting.append((number, actions))

    def take(self) -> tuple[Actions | None, Actions]:
        """A step to be walked first, if they are behind; and this tick's actions."""
        self._owed = min(self._owed + (_CLOCK_DRIFT if self._waiting else 1), _MOST_OWED)
        self._idle_ticks = 0 if self._waiting else self._idle_ticks + 1
        if not self._waiting:
            # Buttons stay down through a short gap, or each would seem to be pressed again after it.
            held = self._last.held if self._idle_ticks < _HELD_TICKS else frozenset()
            last = self._last
            return None, Actions(
                held=held,
                pointer=last.pointer,
                device=last.device,
                camera=last.camera,
                pointer_state=last.pointer_state,
            )
        before = None
        # Two can share a tick only if no press or release would be lost.
        if len(self._waiting) > _SLACK and self._owed >= 1 and self._waiting[0][1].held == self._waiting[1][1].held:
            before = self._waiting.popleft()[1]
            self._owed -= 1
        self.acted_on, actions = self._waiting.popleft()
        self._last = _merged(before, actions) if before else actions
        return before, self._last


def _merged(before: Actions, actions: Actions) -> Actions:
    look = before.look[0] + actions.look[0], before.look[1] + actions.look[1]
    return replace(actions, fire=before.fire or actions.fire, look=look, wheel=before.wheel + actions.wheel)
