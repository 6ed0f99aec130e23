"""What a tick has to tell scripts, which hear of it once the tick is over.

A party is an id: positive for an entity, `CITY`, or `-1 - n` for player n.
"""

from dataclasses import dataclass

from glowtown.core.arrays import Vec3

CITY = 0


@dataclass(frozen=True)
class Collision:
    a: int
    b: int
    speed: float
    """At which they met, in metres a second."""


@dataclass(frozen=True)
class Crossing:
    trigger: int
    other: int
    entered: bool


@dataclass(frozen=True)
class Blast:
    position: Vec3
    radius: float
    damage: float


@dataclass(frozen=True)
class Attack:
    """All the blows that agents landed on one party in a tick."""

    target: int
    damage: float
    attackers: int


@dataclass(frozen=True)
class Deaths:
    horde: int
    positions: tuple[Vec3, ...]


Happening = Collision | Crossing | Blast | Attack | Deaths
