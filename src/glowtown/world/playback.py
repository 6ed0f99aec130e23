"""What an entity's model is playing."""

from dataclasses import dataclass, replace
from typing import Any

from glowtown.core import checks
from glowtown.core.limits import LARGEST_NUMBER

FASTEST_PLAYBACK = 100.0
_DEEPEST_FADE = 4


@dataclass(frozen=True)
class Playback:
    """An animation's time follows from the tick, so playing one costs the simulation nothing."""

    name: str
    start_seconds: float
    loop: bool = True
    speed: float = 1.0
    lead_seconds: float = 0.0
    """Added to its time, so that a change of speed doesn't make it jump."""
    fade_seconds: float = 0.0
    before: "Playback | None" = None
    """What it fades in over. With a fade and None, that is the rest pose."""

    @staticmethod
    def checked(
        name: Any, start: Any, loop: Any, speed: Any = 1, lead: Any = 0, fade: Any = 0, before: Any = None
    ) -> "Playback":
        """From what `values` gave to a save or to a player."""
        return Playback(
            animation_name(name),
            checks.number(start, "start"),
            bool(loop),
            checks.number(speed, "speed", 0, FASTEST_PLAYBACK),
            checks.number(lead, "lead"),
            checks.number(fade, "fade", 0),
            None if before is None else Playback.checked(*before),
        )

    def values(self, depth: int = _DEEPEST_FADE) -> tuple[Any, ...]:
        before = self.before.values(depth - 1) if self.before and depth > 1 else None
        fade = min(self.fade_seconds, LARGEST_NUMBER)
        return self.name, self.start_seconds, self.loop, self.speed, self.lead_seconds, fade, before

    def clip_seconds(self, seconds: float) -> float:
        """How far into its animation it is, counting every loop."""
        return max(seconds - self.start_seconds, 0.0) * self.speed + self.lead_seconds

    def names(self) -> list[str]:
        """Its own, and those of all that it fades from."""
        return [self.name, *(self.before.names() if self.before else ())]

    def at_speed(self, speed: float, seconds: float) -> "Playback":
        lead = self.clip_seconds(seconds) - (seconds - self.start_seconds) * speed
        return replace(self, speed=speed, lead_seconds=lead)

    def without_finished_fades(self, seconds: float) -> "Playback":
        if seconds >= self.start_seconds + self.fade_seconds:
            return replace(self, fade_seconds=0.0, before=None)
        return replace(self, before=self.before and self.before.without_finished_fades(seconds))


def animation_name(value: Any) -> str:
    """From a stranger. A wrong one is quoted in a warning."""
    return "".join(letter for letter in checks.text(value, "An animation's name")[:1000] if letter.isprintable())
