"""Bursts of particles. They touch nothing, so the world only remembers how each began."""

from dataclasses import dataclass
from typing import Literal

from glowtown.core.arrays import Float3

LONGEST_LIFE_SECONDS = 20.0
MOST_IN_A_BURST = 2000
_SMOKE = 0.34, 0.32, 0.32, 0.7


@dataclass(frozen=True, eq=False)
class Burst:
    kind: Literal["puff", "chip"]
    position: Float3
    count: int
    colour: tuple[float, ...]
    """With opacity."""
    size: float
    seconds: float
    speed: float = 0.0
    """The most that is added to `velocity`, in any direction."""
    velocity: Float3 = (0.0, 0.0, 0.0)
    extent: Float3 = (0.0, 0.0, 0.0)
    """The size of the box in which they start."""
    growth: float = 1.0
    gravity: float = 0.0
    glow: float = 0.0
    floor: float = 0.0
    """The height at which chips come to rest."""
    delay: float = 0.0
    """Their births are spread over this many seconds."""
    texture: str = ""
    crisp: bool = False


def explosion(position: Float3, radius: float) -> list[Burst]:
    size = min(radius, 30) / 4.5
    rising = 0.0, 2.5 * size, 0.0
    return [
        Burst("puff", position, 9, _SMOKE, 1.8 * size, 1.5, 5 * size, rising, growth=2.2, gravity=-1.5, delay=0.12),
        Burst("puff", position, 14, (1, 0.46, 0.12, 1), 1.5 * size, 0.55, 9 * size, rising, growth=1.9, glow=1.1),
        Burst("puff", position, 3, (1, 0.86, 0.45, 1), 2.2 * size, 0.28, 3 * size, growth=1.7, glow=1.3),
        Burst("chip", position, 14, (1, 0.72, 0.25, 1), 0.13, 0.6, 13 * size, (0, 4, 0), gravity=12, glow=1),
    ]
