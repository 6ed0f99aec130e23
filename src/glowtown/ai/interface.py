"""What the engine asks of an AI back end. The engine owns the agents, and spawns, hurts, saves and draws them."""

from collections.abc import Mapping
from typing import Protocol

from glowtown.core.arrays import Ints
from glowtown.world.crowd import Agents, Blows, Column, Ground, Situation

Place = tuple[float, float]
"""x and z."""


class Ai(Protocol):
    def begin(self, ground: Ground) -> None:
        """Forget everything, and take up a level."""

    def ground_changed(self, x: Ints, y: Ints) -> None:
        """These cells of the ground's grids have new values."""

    def step(self, agents: Agents, situation: Situation) -> Blows:
        """Move the agents on by a tick, in place."""

    def find_path(self, start: Place, goal: Place, reach: float) -> list[Place] | None:
        """The corners of a walk that breaks nothing, ending at `goal`; or None if there is none within `reach`."""

    def save(self) -> Mapping[str, Column]:
        """Whatever else the future depends on."""

    def restore(self, saved: Mapping[str, Column]) -> None:
        """Straight after `begin`."""
