"""Floors on their way down. Their motion follows from the time, so the simulation and the picture agree."""

from dataclasses import dataclass

from glowtown.core.arrays import Float3

_SHUDDER_SHARE = 0.12


@dataclass(frozen=True)
class Fall:
    floor: int
    """The lowest of them."""
    count: int
    base: Float3
    """The middle of its slab, about which they lean, and into which they sink."""
    metres: float
    start_seconds: float
    seconds: float
    lean: tuple[float, float]
    """The slope that they end with, along x and z."""

    def share_at(self, seconds: float) -> float:
        return min(max(((seconds - self.start_seconds) / self.seconds - _SHUDDER_SHARE) / (1 - _SHUDDER_SHARE), 0), 1)

    def drop_at(self, seconds: float) -> float:
        share = self.share_at(seconds)
        return self.metres * share * (0.15 + 0.85 * share)

    def lean_at(self, seconds: float) -> tuple[float, float]:
        """It tips before it has sunk far, as its weak side gives way first."""
        share = self.share_at(seconds)
        share *= 2 - share
        return self.lean[0] * share, self.lean[1] * share
