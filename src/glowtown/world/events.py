"""What a tick has to tell scripts, which hear of it once the tick is over.

Things are named by object id: positive for an entity, `CITY`, or `-1 - n` for player n.
"""

from dataclasses import dataclass

from glowtown.core.arrays import Float3

CITY = 0


@dataclass(frozen=True)
class Collision:
    a: int
    b: int
    speed: float
    """At which they met, in metres a second."""
    point: Float3
    normal: Float3
    """The way that the surface of `b` faces there, which is toward `a`."""


@dataclass(frozen=True)
class Crossing:
    trigger: int
    other: int
    entered: bool


@dataclass(frozen=True)
class Blast:
    position: Float3
    radius: float
    damage: float


@dataclass(frozen=True)
class Attack:
    """All the blows that agents landed on one target in a tick."""

    target: int
    damage: float
    attackers: int


@dataclass(frozen=True)
class Deaths:
    horde: int
    positions: tuple[Float3, ...]


@dataclass(frozen=True)
class WallsDestroyed:
    walls: tuple[int, ...]


@dataclass(frozen=True)
class Collapse:
    floor: int
    """The lowest of those that have begun to fall."""


@dataclass(frozen=True)
class Crush:
    """Masonry has fallen on whatever is in a box."""

    area: tuple[float, float, float, float]
    """Least x, least z, greatest x and greatest z."""
    highest: float
    damage: float
    lowest: float = -1.0

    def covers(self, x: float, y: float, z: float) -> bool:
        left, top, right, bottom = self.area
        return left <= x < right and top <= z < bottom and self.lowest <= y <= self.highest


@dataclass(frozen=True)
class AnimationEnd:
    entity: int
    animation: str


GameEvent = AnimationEnd | Collision | Crossing | Blast | Attack | Deaths | WallsDestroyed | Collapse | Crush
