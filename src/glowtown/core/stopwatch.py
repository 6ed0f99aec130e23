"""Shares out time among modules. They only tell it whose turn it is, and so nothing in a game can depend on it."""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import Literal, TypeAlias

Module: TypeAlias = Literal[
    "Input", "Simulation", "Hordes", "Physics", "Scripts", "Net", "Sound", "UI", "Jobs", "Render", "Driver", "Waiting"
]


class Stopwatch:
    """Until it is started, it never reads the clock."""

    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self._clock = clock
        self._module: Module | None = None
        self._since = 0.0
        self._seconds: dict[Module, float] = defaultdict(float)

    def start(self, module: Module) -> None:
        self._module, self._since = module, self._clock()
        self._seconds.clear()

    def stop(self) -> None:
        self._module = None

    def turn_to(self, module: Module) -> None:
        """Time counts toward `module` until the next call."""
        if self._module:
            now = self._clock()
            self._seconds[self._module] += now - self._since
            self._module = module
            self._since = now

    def take_seconds(self) -> dict[Module, float]:
        """Of the turns that have ended since the last call."""
        seconds = self._seconds
        self._seconds = defaultdict(float)
        return seconds
