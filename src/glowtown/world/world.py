"""The things that move. A world is made for one play of a level, and then thrown away."""

from dataclasses import dataclass, field

import numpy as np

from glowtown.core.arrays import Floats, Ints, Vec3
from glowtown.world.entities import Entities

TICKS_PER_SECOND = 30
TICK_SECONDS = 1 / TICKS_PER_SECOND
EYE_METRES = 1.65


@dataclass(frozen=True, eq=False)
class Players:
    position: Floats
    """(n, 3): their feet."""
    aim: Floats
    """(n, 3), of unit length."""
    walked: Floats
    """Metres so far, which swings their legs."""
    ready_tick: Ints
    """When each can next fire."""

    @staticmethod
    def at(positions: list[Vec3], aim: Vec3) -> "Players":
        count = len(positions)
        aims = np.array([aim] * count, np.float64)
        return Players(np.array(positions, np.float64), aims, np.zeros(count), np.zeros(count, np.int64))

    def copy(self) -> "Players":
        return Players(self.position.copy(), self.aim.copy(), self.walked.copy(), self.ready_tick.copy())

    def __len__(self) -> int:
        return len(self.position)


@dataclass(frozen=True)
class Shot:
    tick: int
    origin: Vec3
    end: Vec3
    hit: bool


@dataclass(eq=False)
class World:
    players: Players
    entities: Entities = field(default_factory=Entities)
    tick: int = 0
    shots: list[Shot] = field(default_factory=list)
    """Those recent enough to be still on show."""
