"""The hour, the air and the sky, and where they put the sun."""

import math
from dataclasses import dataclass
from typing import Any

from glowtown.core import checks
from glowtown.core.arrays import Float3
from glowtown.core.fields import checked, is_file_name, settings_of
from glowtown.level.project import LevelSettings

_NOON_HEIGHT = math.radians(56)
_RISES = 5.5
_SETS = 18.5


@dataclass(frozen=True)
class Weather:
    hour: float = 15.5
    fog: float = 0.0
    sky: str | tuple[float, ...] = ""
    """A colour, a panorama's file, or empty text for the sky of the hour."""
    ambient: str | tuple[float, ...] = ""
    """The light that comes from all round, or empty text for that of the hour."""

    @staticmethod
    def checked(hour: Any, fog: Any = 0, sky: Any = "", ambient: Any = "") -> "Weather":
        """From values that a script, a save or a server gives."""
        schema = settings_of(LevelSettings)
        return Weather(
            checks.number(hour, "hour") % 24,
            checks.number(fog, "fog", 0, 1),
            checked(schema["sky"], sky),
            checked(schema["ambient"], ambient),
        )

    @property
    def panorama(self) -> str:
        return self.sky if isinstance(self.sky, str) and is_file_name(self.sky) else ""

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
