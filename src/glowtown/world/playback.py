"""What an entity's model is playing."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Playback:
    """An animation's time follows from the tick, so playing one costs the simulation nothing."""

    name: str
    start_seconds: float
    loop: bool = True
    fade_seconds: float = 0.0
    before: "Playback | None" = None
    """What it fades in over. With a fade and None, that is the rest pose."""

    def without_finished_fades(self, seconds: float) -> "Playback":
        if seconds >= self.start_seconds + self.fade_seconds:
            return replace(self, fade_seconds=0.0, before=None)
        return replace(self, before=self.before and self.before.without_finished_fades(seconds))
