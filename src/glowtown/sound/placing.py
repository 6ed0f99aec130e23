"""How loud a sound at some place is in each ear."""

import math
from dataclasses import dataclass

from glowtown.core.arrays import Vec3

_NEAR_SHARE = 0.1  # of its reach: within that, a sound is at full volume
_HEAD_METRES = 1.0  # closer sounds drift to the centre, so one that passes through the listener doesn't jump sides
_WIDEST_PAN = 0.9  # silence in one ear is unpleasant in headphones


@dataclass(frozen=True)
class Listener:
    position: Vec3
    right: Vec3

    def gains(self, source: Vec3, reach: float) -> tuple[float, float]:
        """Left and right. Their power depends only on distance: it falls as in open air, and ends at `reach`."""
        distance = math.dist(source, self.position)
        if not distance < reach:
            return 0.0, 0.0
        share = max(distance / reach, _NEAR_SHARE)
        gain = _NEAR_SHARE / share * (1 - share**4) / (1 - _NEAR_SHARE**4)
        across = sum((to - at) * right for to, at, right in zip(source, self.position, self.right, strict=True))
        pan = across / (math.hypot(*self.right) or 1) / max(distance, _HEAD_METRES)
        angle = (1 + _WIDEST_PAN * pan) * math.pi / 4
        return gain * math.cos(angle), gain * math.sin(angle)
