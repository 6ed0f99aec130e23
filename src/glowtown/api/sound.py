"""The public face of sound. Scripts can read back only what they have set, so sound can't affect the game."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from glowtown.api.entity import Entity
from glowtown.core import checks
from glowtown.core.api import Point, Vec3
from glowtown.level.components import DEFAULT_REACH, LOUDEST, REACH_LIMITS
from glowtown.runtime.sound import SoundSystem

if TYPE_CHECKING:
    from glowtown.sound.voices import Cue

_PITCH_LIMITS = 0.125, 8.0
_LONGEST_FADE_SECONDS = 600


class Voice:
    """One playing of a sound. It is safe to use after the sound has ended."""

    def __init__(self, system: SoundSystem, cue: "Cue | None", volume: float, pitch: float) -> None:
        """It has no cue if sound is left out."""
        self._system = system
        self._cue = cue
        self._volume = volume
        self._pitch = pitch

    @property
    def volume(self) -> float:
        """How loud the sound plays, from 0 to 4, where 1 is as loud as it was recorded."""
        return self._volume

    @volume.setter
    def volume(self, volume: float) -> None:
        self._volume = _volume(volume)
        if self._cue:
            self._cue.volume = self._volume

    @property
    def pitch(self) -> float:
        """How fast the sound plays, from 0.125 to 8. At 2 it is twice as fast, and an octave higher."""
        return self._pitch

    @pitch.setter
    def pitch(self, pitch: float) -> None:
        self._pitch = checks.number(pitch, "pitch", *_PITCH_LIMITS)
        if self._cue:
            self._cue.pitch = self._pitch

    def stop(self, *, fade: float = 0.0) -> None:
        """End the sound, fading out for `fade` seconds."""
        fade = _fade(fade)
        if self._cue and self._system.voices:
            self._system.voices.stop(self._cue, fade)


class Sound:
    """Effects and music. A sound is the path of a WAV, AIFF, OGG, MP3 or FLAC file, or a built-in name."""

    def __init__(self, system: SoundSystem) -> None:
        self._system = system

    def play(
        self,
        sound: str,
        *,
        at: Point | Entity | None = None,
        volume: float = 1.0,
        pitch: float = 1.0,
        loop: bool = False,
        group: str = "effects",
        reach: float = DEFAULT_REACH,
    ) -> Voice:
        """Play an effect: everywhere, or `at` a place, from where it is heard for `reach` metres.

        At an entity it follows the entity, and a loop ends when the entity is destroyed.
        """
        sound = _name(sound, "sound")
        group = _name(group, "group")
        volume = _volume(volume)
        pitch = checks.number(pitch, "pitch", *_PITCH_LIMITS)
        reach = checks.number(reach, "reach", *REACH_LIMITS)
        if not isinstance(loop, bool):
            raise TypeError(f"loop must be true or false, not {loop!r}.")
        position = at.position if isinstance(at, Entity) else None if at is None else checks.point(at, "at")
        follow = _follower(at) if isinstance(at, Entity) else None
        cue = self._system.play(
            sound, volume, group, pitch=pitch, loop=loop, reach=reach, position=position, follow=follow
        )
        return Voice(self._system, cue, volume, pitch)

    def music(self, sound: str | None, *, volume: float = 1.0, fade: float = 1.0) -> None:
        """Loop a piece of music, or none, cross-fading for `fade` seconds. The piece that is playing carries on."""
        sound = None if sound is None else _name(sound, "sound")
        volume = _volume(volume)
        fade = _fade(fade)
        if self._system.voices:
            self._system.voices.set_music(sound, volume, fade)

    def set_volume(self, group: str, volume: float) -> None:
        """Set a group's volume, from 0 to 4: "effects", "music", one that you name, or "master", which scales all."""
        self._system.volumes[_name(group, "group")] = _volume(volume)

    def volume(self, group: str) -> float:
        """The volume of a group of sounds, such as "music", from 0 to 4. It is 1 until it is set."""
        return self._system.volumes.get(_name(group, "group"), 1.0)


def _follower(entity: Entity) -> Callable[[], Vec3 | None]:
    return lambda: entity.position if entity.exists else None


def _name(value: str, name: str) -> str:
    if not checks.text(value, name):
        raise ValueError(f"{name} must be a name, not empty text.")
    return value


def _volume(volume: float) -> float:
    return checks.number(volume, "volume", 0, LOUDEST)


def _fade(seconds: float) -> float:
    return checks.number(seconds, "fade", 0, _LONGEST_FADE_SECONDS)
