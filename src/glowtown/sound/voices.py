"""Voice management: what plays, and how loud. Nothing flows from here back into the game."""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from glowtown.archive import Mount
from glowtown.core.arrays import Float3
from glowtown.core.errors import GlowtownError
from glowtown.sound.backend import Mix, SoundBackend
from glowtown.sound.library import Library, Platform

_NEAR_SHARE = 0.1  # of its reach: within that, a sound is at full volume
_HEAD_METRES = 1.0  # closer sounds drift to the centre, so one that passes through the listener doesn't jump sides
_WIDEST_PAN = 0.9  # silence in one ear is unpleasant in headphones

VOICE_LIMIT = 32
_MOST_CUES = 4096  # bounds a script that starts a loop every tick
_PATIENCE_SECONDS = 0.5
_QUICK_FADE_SECONDS = 0.03
_LOOP_HANDICAP = 0.7  # a waiting loop must be clearly louder to take a voice, or two would swap every frame


@dataclass(frozen=True)
class Listener:
    """Works out how loud a sound at some place is in each ear."""

    position: Float3
    right: Float3

    def gains(self, source: Float3, reach: float) -> tuple[float, float]:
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


@dataclass(eq=False)
class Cue:
    """A sound that the game has asked for. It has a voice only while the back end plays it."""

    name: str
    volume: float
    group: str
    pitch: float = 1.0
    loop: bool = False
    fade_in: float = 0.0
    reach: float = 0.0
    position: Float3 | None = None
    follow: Callable[[], Float3 | None] | None = None
    """Gives the source's position, or None once that has gone."""
    voice: int | None = None
    sent: Mix | None = None
    waiting_since: float | None = None


class VoiceManager:
    def __init__(
        self,
        backend: SoundBackend | None,
        files: Mount,
        platform: Platform,
        volumes: Mapping[str, float],
        warn: Callable[[str], None],
    ) -> None:
        """With no `backend`, it is silent until `audible` is set, and then makes the platform's."""
        self.audible = backend is not None
        self._backend = backend
        self._platform = platform
        self._volumes = volumes
        self._warn = warn
        self._library = Library(files, platform, warn)
        self._effects: dict[Cue, None] = {}  # the oldest first
        self._music: Cue | None = None
        self._voices = itertools.count(1)

    def play(self, cue: Cue) -> None:
        self._check(cue)
        self._effects[cue] = None
        if len(self._effects) > _MOST_CUES:
            self.stop(next((old for old in self._effects if not old.loop), next(iter(self._effects))))

    def set_music(self, name: str | None, volume: float, fade: float) -> None:
        if self._music and self._music.name == name:
            self._music.volume = volume
            return
        if self._music:
            self._silence(self._music, fade)
        self._music = None if name is None else Cue(name, volume, "music", loop=True, fade_in=fade)
        if self._music:
            self._check(self._music)

    def stop(self, cue: Cue, fade: float = 0.0) -> None:
        self._silence(cue, fade)
        self._effects.pop(cue, None)

    def stop_effects(self) -> None:
        for cue in list(self._effects):
            self.stop(cue)

    def update(self, position: Float3, right: Float3) -> None:
        self._follow_sources()
        if (backend := self._open_backend()) is None:
            self._effects = {cue: None for cue in self._effects if cue.loop}
            return
        self._library.update()
        listener = Listener(position, right)
        mixes = {cue: self._mix(cue, listener) for cue in self._effects}
        for cue in self._choose(mixes):
            self._send(backend, cue, mixes[cue])
        if self._music:
            self._send(backend, self._music, self._mix(self._music, listener))
        sounding = backend.update()
        for ended in [cue for cue in self._effects if cue.voice is not None and cue.voice not in sounding]:
            ended.voice = None
            del self._effects[ended]

    def close(self) -> None:
        backend = self._backend
        self._backend = None
        self.audible = False
        self._effects = {}
        self._music = None
        if backend is not None:
            backend.close()

    def _check(self, cue: Cue) -> None:
        if not self.audible:
            self._library.check(cue.name)

    def _open_backend(self) -> SoundBackend | None:
        if self._backend is None and self.audible and (self._effects or self._music):
            try:
                self._backend = self._platform.make_backend()
            except GlowtownError as error:
                self.audible = False
                self._warn(str(error))
        return self._backend

    def _follow_sources(self) -> None:
        for cue in list(self._effects):
            if cue.name in self._library.failed:
                self.stop(cue)
            elif cue.follow:
                if position := cue.follow():
                    cue.position = position
                elif cue.loop:
                    self.stop(cue, _QUICK_FADE_SECONDS)
                else:
                    cue.follow = None

    def _mix(self, cue: Cue, listener: Listener) -> Mix:
        gain = cue.volume * self._volumes.get("master", 1.0)
        if cue.group != "master":
            gain *= self._volumes.get(cue.group, 1.0)
        left, right = listener.gains(cue.position, cue.reach) if cue.position else (1.0, 1.0)
        return Mix(gain * left, gain * right, cue.pitch)

    def _choose(self, mixes: Mapping[Cue, Mix]) -> list[Cue]:
        """The loudest effects, and among equals the newest. Loops that lose wait for another turn; the rest end."""

        def power(cue: Cue) -> float:
            handicap = _LOOP_HANDICAP if cue.loop and cue.voice is None else 1
            return round((mixes[cue].left ** 2 + mixes[cue].right ** 2) * handicap, 9)

        ranked = sorted(self._effects, key=power)[::-1]
        for cue in ranked[VOICE_LIMIT:]:
            if cue.loop:
                self._silence(cue, _QUICK_FADE_SECONDS)
                cue.fade_in = _QUICK_FADE_SECONDS
            else:
                self.stop(cue)
        return ranked[:VOICE_LIMIT]

    def _send(self, backend: SoundBackend, cue: Cue, mix: Mix) -> None:
        now = self._platform.clock
        if cue.voice is not None:
            if mix != cue.sent:
                backend.adjust(cue.voice, mix)
        elif (clip := self._library.clip(cue.name, backend)) is None:
            if cue.waiting_since is None:
                cue.waiting_since = now()
        elif cue.loop or cue.waiting_since is None or now() - cue.waiting_since < max(clip.seconds, _PATIENCE_SECONDS):
            cue.voice = next(self._voices)
            backend.start(cue.voice, clip, mix, loop=cue.loop, mono=cue.position is not None, fade=cue.fade_in)
        else:
            self.stop(cue)  # it took so long to arrive that it would be over by now
        cue.sent = mix

    def _silence(self, cue: Cue, fade: float) -> None:
        if cue.voice is not None and self._backend is not None:
            self._backend.stop(cue.voice, fade)
        cue.voice = None
