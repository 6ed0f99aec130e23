"""Copies a horde for drawing, at a moment that may lie between two ticks."""

from typing import TYPE_CHECKING

import numpy as np

from glowtown.core.arrays import Ints
from glowtown.world.crowd import AgentTable, Column, pick_rows, unit
from glowtown.world.crowd_view import LOOKS, CrowdView
from glowtown.world.world import TICK_SECONDS

if TYPE_CHECKING:
    from glowtown.sim.horde.hordes import HordeOrders, Hordes


class Viewer:
    def __init__(self) -> None:
        self._before: tuple[Column, Column] | None = None

    def remember(self, agents: AgentTable) -> None:
        self._before = agents.position.copy(), agents.heading.copy()

    def welcome(self, new: AgentTable) -> None:
        """So that spawning doesn't make everyone else skip ahead."""
        if self._before:
            self._before = np.hstack([self._before[0], new.position]), np.hstack([self._before[1], new.heading])

    def forget(self) -> None:
        self._before = None

    def view(self, hordes: "Hordes", band: "HordeOrders", rows: slice | Ints, blend: float) -> CrowdView:
        agents = hordes.agents
        position, heading = pick_rows(agents.position, rows), pick_rows(agents.heading, rows)
        back = np.float32(1 - blend if self._before else 0)
        if self._before and back:
            position = position + (pick_rows(self._before[0], rows) - position) * back
            heading = unit(heading + (pick_rows(self._before[1], rows) - heading) * back)

        def seconds_since(ticks: Column) -> Column:
            elapsed = (hordes.world.tick - ticks[rows]).astype(np.float32) - back
            seconds: Column = np.maximum(elapsed, 0) * np.float32(TICK_SECONDS)
            return seconds

        looks = np.array([LOOKS.index(kind.look) for kind in hordes.kinds], np.uint8)
        return CrowdView(
            position.copy().T,
            heading.copy().T,
            agents.walked[rows] - agents.speed[rows] * (back * np.float32(TICK_SECONDS)),
            agents.speed[rows].copy(),
            agents.state[rows].copy(),
            seconds_since(agents.state_tick),
            seconds_since(agents.hurt_tick),
            looks.take(agents.kind[rows]),
            hordes.trait("size", rows),
            # The low bits of luck, so that looks don't go with speed.
            ((agents.luck[rows] * np.float32(1 << 24)).astype(np.int32) & 255).astype(np.uint8),
            band.model,
            band.animation,
        )
