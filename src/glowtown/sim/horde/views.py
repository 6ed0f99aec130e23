"""Copies a horde for drawing, at a moment that may lie between two ticks."""

from collections.abc import Sequence

import numpy as np

from glowtown.core.arrays import Ints
from glowtown.world.crowd import LOOKS, AgentTable, Column, CrowdView, Kind, pick_rows, unit
from glowtown.world.world import TICK_SECONDS


class Interpolator:
    def __init__(self) -> None:
        self._before: tuple[Column, Column] | None = None

    def remember(self, agents: AgentTable) -> None:
        self._before = agents.position.copy(), agents.heading.copy()

    def add(self, new: AgentTable) -> None:
        """So that spawning doesn't make everyone else skip ahead."""
        if self._before:
            self._before = np.hstack([self._before[0], new.position]), np.hstack([self._before[1], new.heading])

    def forget(self) -> None:
        self._before = None

    def view(self, agents: AgentTable, kinds: Sequence[Kind], tick: int, blend: float, rows: slice | Ints) -> CrowdView:
        position, heading = pick_rows(agents.position, rows), pick_rows(agents.heading, rows)
        back = np.float32(1 - blend if self._before else 0)
        if self._before and back:
            position = position + (pick_rows(self._before[0], rows) - position) * back
            heading = unit(heading + (pick_rows(self._before[1], rows) - heading) * back)

        def seconds_since(ticks: Column) -> Column:
            elapsed = (tick - ticks[rows]).astype(np.float32) - back
            seconds: Column = np.maximum(elapsed, 0) * np.float32(TICK_SECONDS)
            return seconds

        looks = np.array([LOOKS.index(kind.look) for kind in kinds], np.uint8)
        return CrowdView(
            position.copy().T,
            heading.copy().T,
            agents.walked[rows] - agents.speed[rows] * (back * np.float32(TICK_SECONDS)),
            agents.speed[rows].copy(),
            agents.state[rows].copy(),
            seconds_since(agents.state_tick),
            seconds_since(agents.hurt_tick),
            looks.take(agents.kind[rows]),
            agents.trait(kinds, "size", rows),
            agents.variety(rows),
        )
