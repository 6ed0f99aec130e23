"""A server plays nothing. It lists what its scripts have asked for, and each client plays the list."""

import itertools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from glowtown.api.sound import Sound, Voice
from glowtown.core import checks
from glowtown.core.arrays import Float3
from glowtown.net.wire import plain_text
from glowtown.runtime.players import PlayerList
from glowtown.runtime.sound import SoundSystem
from glowtown.world.world import TICKS_PER_SECOND

if TYPE_CHECKING:
    from glowtown.sound.voices import Cue, VoiceManager

_MOST_LOOPS = 4096
_MOST_EFFECTS = 64
_EFFECT_TICKS = 20 * TICKS_PER_SECOND
"""How long an effect can still be moved or stopped. A server doesn't decode it, so can't know its length."""


@dataclass(eq=False)
class _Listed:
    key: str
    seat: int | None
    until: int
    fade: float | None = None
    """Once it has been stopped."""


class SoundList:
    """Takes the place of the voice manager."""

    def __init__(self, sound: SoundSystem, players: PlayerList) -> None:
        self.music: tuple[Any, ...] = None, 1.0, 0.0
        self.audible = False
        self._players = players
        self._tick = 0
        self._keys = itertools.count()
        self._loops: dict[Cue, _Listed] = {}
        self._effects: dict[Cue, _Listed] = {}
        self._rows: dict[int | None, dict[str, Any]] = {}
        if sound.voices:
            sound.voices = cast("VoiceManager", self)

    def heard_by(self, seat: int) -> dict[str, Any]:
        return self._rows.get(None, {}) | self._rows.get(seat, {})

    def play(self, cue: "Cue") -> None:
        """One with no place, from a player's `on_ui`, is for them alone."""
        cues, most = (self._loops, _MOST_LOOPS) if cue.loop else (self._effects, _MOST_EFFECTS)
        seat = None if cue.position else self._players.viewing
        cues[cue] = _Listed(str(next(self._keys)), seat, 2**62 if cue.loop else self._tick + _EFFECT_TICKS)
        if len(cues) > most:
            del cues[next(iter(cues))]

    def set_music(self, name: str | None, volume: float, fade: float) -> None:
        self.music = name, volume, fade

    def stop(self, cue: "Cue", fade: float = 0.0) -> None:
        if (listed := self._loops.get(cue) or self._effects.get(cue)) and listed.fade is None:
            listed.fade = fade
            listed.until = self._tick + TICKS_PER_SECOND

    def stop_effects(self) -> None:
        self._loops = {}
        self._effects = {}

    def update(self, position: Float3, right: Float3) -> None:
        """Once a tick."""
        self._tick += 1
        self._rows = {}
        for cues in (self._loops, self._effects):
            for cue, listed in list(cues.items()):
                if cue.follow and (place := cue.follow()):
                    cue.position = place
                elif cue.follow and cue.loop:
                    self.stop(cue, 0.03)
                at = cue.position and tuple(round(part, 1) for part in cue.position)
                tone = round(cue.volume, 2), round(cue.pitch, 3)
                row = cue.name, cue.group, cue.loop, cue.reach, *tone, at, listed.fade
                self._rows.setdefault(listed.seat, {})[listed.key] = row
                if self._tick > listed.until:
                    del cues[cue]

    def close(self) -> None:
        self.stop_effects()


class SoundMirror:
    def __init__(self, sound: SoundSystem) -> None:
        self._sound = Sound(sound)
        self._voices: dict[str, tuple[Voice | None, bool]] = {}

    def read(self, changes: dict[str, Any], is_first: bool) -> None:
        """The effects in a first frame began before this player was there to hear them."""
        if is_first:
            changes = dict.fromkeys(self._voices) | changes
        for key, row in changes.items():
            voice, loops = self._voices.get(key, (None, False))
            if row is None:
                self._voices.pop(key, None)
                if voice and loops:
                    voice.stop()
                continue
            name, group, loop, reach, volume, pitch, at, fade = row
            if key not in self._voices and fade is None and (loop or not is_first):
                options = {"volume": volume, "pitch": pitch, "loop": loop, "group": group, "reach": reach}
                voice = self._sound.play(plain_text(name, 1000), at=at, **options)
            elif voice and fade is not None:
                voice.stop(fade=fade)
            elif voice:
                voice.volume = volume
                voice.pitch = pitch
                if at and voice._cue:
                    voice._cue.position = checks.point(at, "at")
            self._voices[key] = voice, bool(loop)
        if len(self._voices) > _MOST_LOOPS + _MOST_EFFECTS:
            raise ValueError("it plays too many sounds")
