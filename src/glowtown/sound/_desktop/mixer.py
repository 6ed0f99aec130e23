"""Mixes voices into stereo samples. It knows nothing of devices or clocks."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Floats
from glowtown.sound.backend import Clip, Mix
from glowtown.sound.synthesis import RATE

STEP_FRAMES = 128
CEILING = 0.95
_RECOVERY = 0.01  # of the way back to full gain, each step

_GLIDE_SECONDS = 0.03
_SHORTEST_FADE_SECONDS = 0.01


class Limiter:
    """A look-ahead limiter: it turns the mix down just before a peak that would clip, and lets it back up slowly."""

    def __init__(self) -> None:
        self._held = np.zeros((2, STEP_FRAMES), np.float32)
        self._gain = 1.0

    def limit(self, mix: Floats) -> Floats:
        """`mix` is (2, a multiple of STEP_FRAMES). The result is one step late, which is how it sees ahead."""
        joined = np.concatenate([self._held, mix], axis=1, dtype=np.float32)
        self._held = joined[:, -STEP_FRAMES:]
        late = joined[:, :-STEP_FRAMES]
        peaks = np.abs(joined).reshape(2, -1, STEP_FRAMES).max(axis=(0, 2))
        if self._gain > 0.9999 and peaks.max() <= CEILING:
            return late
        # The gain is a line across each step, and both of its ends are low enough for that step's peak.
        gains = [self._gain]
        for allowed in (CEILING / np.maximum(np.maximum(peaks[:-1], peaks[1:]), CEILING)).tolist():
            gains.append(min(allowed, gains[-1] + (1 - gains[-1]) * _RECOVERY * gains[-1]))
        self._gain = gains[-1]
        curve = np.interp(np.arange(late.shape[1]) / STEP_FRAMES, np.arange(len(gains)), gains)
        return late * curve.astype(np.float32)


@dataclass(frozen=True)
class Samples:
    channels: NDArray[np.int16]
    """(1 or 2, frames)"""
    rate: int


class _Ramp:
    """A gain that moves in a straight line to its target, since a jump would click."""

    def __init__(self, value: float) -> None:
        self.value = self._target = value
        self._frames_left = 0

    def aim(self, target: float, seconds: float) -> None:
        self._target = target
        self._frames_left = max(1, round(seconds * RATE)) if target != self.value else 0

    def advance(self, counts: Floats) -> Floats | float:
        """Its value at each of the next frames, where `counts` is 0, 1, 2 and so on."""
        if not self._frames_left:
            return self.value
        slope = (self._target - self.value) / self._frames_left
        values: Floats = (self.value + slope * np.minimum(counts, self._frames_left)).astype(np.float32)
        self._frames_left = max(0, self._frames_left - len(counts))
        self.value = self._target - slope * self._frames_left
        return values


class _Voice:
    def __init__(self, samples: Samples, mix: Mix, loop: bool, mono: bool, fade: float) -> None:
        self.samples = samples
        self.loop = loop
        self.mono = mono
        self.pitch = mix.pitch
        self.sides = (_Ramp(mix.left), _Ramp(mix.right))
        self.fade = _Ramp(0.0 if fade else 1.0)
        self.fade.aim(1.0, fade)
        self.place = 0.0  # in the clip's frames
        self.begun = self.stopping = False

    def add_to(self, out: Floats, counts: Floats) -> bool:
        """Returns whether there is more to come."""
        length = self.samples.channels.shape[1]
        step = self.pitch * self.samples.rate / RATE
        fade = self.fade.advance(counts) / 32768
        gains = [side.advance(counts) * fade for side in self.sides]
        if not all(isinstance(gain, float) and gain == 0 for gain in gains):
            wave = self._read(counts, step)
            if self.mono and len(wave) == 2:
                wave = (wave[:1] + wave[1:]) / 2
            out[0] += wave[0] * gains[0]
            out[1] += wave[-1] * gains[1]
        self.begun = True
        self.place += step * len(counts)
        if self.loop:
            self.place %= length
        return self.place < length and not (self.stopping and self.fade.value == 0)

    def _read(self, counts: Floats, step: float) -> Floats:
        first = int(self.place)
        if step == 1 and first == self.place:
            return self._window(first, len(counts))
        places = counts * step + (self.place - first)
        indices = places.astype(np.intp)
        window = self._window(first, int(indices[-1]) + 2)
        before = window.take(indices, axis=1)
        return before + (window[:, 1:].take(indices, axis=1) - before) * (places - indices).astype(np.float32)

    def _window(self, first: int, frames: int) -> Floats:
        """Past the clip's end comes its start again, or silence."""
        channels = self.samples.channels
        part = channels[:, first : first + frames]
        if part.shape[1] < frames:
            if self.loop:
                part = channels.take(np.arange(first, first + frames) % channels.shape[1], axis=1)
            else:
                part = np.concatenate([part, np.zeros((len(part), frames - part.shape[1]), np.int16)], axis=1)
        return part.astype(np.float32)


class Mixer:
    def __init__(self) -> None:
        self._voices: dict[int, _Voice] = {}
        self._limiter = Limiter()

    def start(self, voice: int, clip: Clip, mix: Mix, *, loop: bool, mono: bool, fade: float) -> None:
        self._voices[voice] = _Voice(clip.content, mix, loop, mono, fade)

    def adjust(self, voice: int, mix: Mix) -> None:
        if playing := self._voices.get(voice):
            playing.pitch = mix.pitch
            for side, gain in zip(playing.sides, (mix.left, mix.right), strict=True):
                side.aim(gain, _GLIDE_SECONDS)

    def stop(self, voice: int, fade: float) -> None:
        if playing := self._voices.get(voice):
            playing.stopping = True
            playing.fade.aim(0.0, max(fade, _SHORTEST_FADE_SECONDS))
            if not playing.begun:
                del self._voices[voice]

    def sounding(self) -> set[int]:
        return set(self._voices)

    def render(self, frames: int) -> Floats:
        """The next (frames, 2) float32 samples. `frames` is a multiple of the limiter's step."""
        out = np.zeros((2, frames), np.float32)
        counts = np.arange(frames, dtype=np.float64)
        self._voices = {number: voice for number, voice in self._voices.items() if voice.add_to(out, counts)}
        return self._limiter.limit(out).T
