"""The sound that an entity in a level makes."""

from dataclasses import dataclass, field

from glowtown.core.fields import setting
from glowtown.level.settings_file import Values

DEFAULT_REACH = 40.0
LOUDEST = 4.0
REACH_LIMITS = 0.01, 1e6


@dataclass(frozen=True)
class SoundSettings:
    file: str = setting("", "A WAV, OGG, MP3 or FLAC file, or the name of a built-in sound.")
    volume: float = setting(1.0, "1 is as loud as it was recorded.", (0, LOUDEST))
    loop: bool = setting(True, "Repeat for as long as the entity exists.")
    reach: float = setting(DEFAULT_REACH, "In metres: how far away it falls silent.", REACH_LIMITS)
    unknown: Values = field(default_factory=dict)
