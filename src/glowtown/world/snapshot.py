"""A copy of the world for drawing, at a moment that may lie between two ticks."""

from dataclasses import dataclass

from glowtown.core.arrays import Floats
from glowtown.world.entities import Group
from glowtown.world.world import TICK_SECONDS, Players, Shot, World


@dataclass(frozen=True, eq=False)
class Snapshot:
    seconds: float
    players: Players
    speeds: Floats
    shots: tuple[Shot, ...]
    entities: tuple[Group, ...]


def take_snapshot(world: World, before: Players, blend: float = 1.0) -> Snapshot:
    """`before` is the players as they were a tick ago. `blend` runs from 0 (then) to 1 (now)."""
    now = world.players
    between = Players(
        position=before.position + (now.position - before.position) * blend,
        aim=now.aim.copy(),
        walked=before.walked + (now.walked - before.walked) * blend,
        ready_tick=now.ready_tick.copy(),
    )
    speeds = (now.walked - before.walked) / TICK_SECONDS
    return Snapshot(
        (world.tick - 1 + blend) * TICK_SECONDS, between, speeds, tuple(world.shots), world.entities.groups()
    )
