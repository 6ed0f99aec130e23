"""The hour and the air, and where they put the sun."""

import math
from dataclasses import dataclass

from glowtown.core.arrays import Float3

_NOON_HEIGHT = math.radians(56)
_RISES = 5.5
_SETS = 18.5


@dataclass(frozen=True)
class Weather:
    hour: float = 15.5
    fog: float = 0.0

    @property
    def to_sun(self) -> Float3:
        """Of unit length. It rises in the east (+X), stands south (+Z) at noon, and is below the ground at night."""
        since_dawn = (self.hour - _RISES) % 24
        day = _SETS - _RISES
        turn = math.pi * (since_dawn / day if since_dawn < day else 1 + (since_dawn - day) / (24 - day))
        # It keeps to the south, where the follow camera sees what it lights.
        x, y, z = math.cos(turn), math.sin(turn) * math.sin(_NOON_HEIGHT) * 1.15, 0.5 + 0.14 * math.sin(turn)
        length = math.hypot(x, y, z)
        return x / length, y / length, z / length
