"""What a sound back end does: decode files, and play them as loud as it is told. The engine decides the rest."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Protocol

from glowtown.core.jobs import Job

LONGEST_SECONDS = 20 * 60


@dataclass(frozen=True)
class Clip:
    """A decoded sound. The engine frees one by dropping it."""

    seconds: float
    content: Any
    """Whatever the back end needs in order to play it."""


@dataclass(frozen=True)
class Mix:
    """How a voice should sound now: a gain for each speaker, and its speed."""

    left: float
    right: float
    pitch: float


class SoundBackend(Protocol):
    """Voices are numbers that are never reused. Only `load` runs off the main thread."""

    def load(self, data: bytes) -> Job[Clip]:
        """A generator that decodes a sound file. It raises ValueError, with the cause, if it can't."""

    def start(self, voice: int, clip: Clip, mix: Mix, *, loop: bool, mono: bool, fade: float) -> None:
        """Play, fading in for `fade` seconds. With `mono`, both speakers get the mean of the clip's channels."""

    def adjust(self, voice: int, mix: Mix) -> None:
        """Glide to a new mix. The voice may have just ended."""

    def stop(self, voice: int, fade: float) -> None:
        """Fade out for `fade` seconds, then end. The voice may have just ended."""

    def update(self) -> Collection[int]:
        """Called once a frame, after that frame's changes. Returns the voices that have not ended."""

    def close(self) -> None: ...
