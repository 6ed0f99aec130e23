"""Lays notes and drums out as a loop."""

from collections.abc import Callable, Sequence

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.sound.synthesis import RATE, add
from scripts.art.instruments import strings
from scripts.art.studio import band, echo

_NOTES = {"C": 0, "C#": 1, "D": 2, "Eb": 3, "E": 4, "F": 5, "G": 7, "A": 9, "Bb": 10}

Instrument = Callable[[int, float], Floats]


class Score:
    """A stereo loop in common time. Places in it are a bar and a beat, and `pan` runs from -1 to 1."""

    def __init__(self, bars: int, beats_a_minute: float) -> None:
        self.beat = 60 / beats_a_minute
        self._dry, self._wet = np.zeros((2, 2, round(bars * 4 * self.beat * RATE)))

    def put(self, bar: int, beat: float, wave: Floats, volume: float, pan: float = 0, dry: bool = False) -> None:
        for channel, share in zip(self._dry if dry else self._wet, (1 - pan, 1 + pan), strict=True):
            # Encoding leaves a faint tick at the seam, which a stroke this soon after it hides.
            add(channel, (4 * bar + beat) * self.beat + 0.003, wave * (volume * share**0.5))

    def tune(self, bar: int, notes: str, instrument: Instrument, volume: float, shift: int = 0, pan: float = 0) -> None:
        quavers = [*notes.split(), "."]
        for start, name in enumerate(quavers):
            if name not in "-.":
                length = next(count for count, later in enumerate(quavers[start + 1 :], 1) if later != "-")
                key = _NOTES[name[:-1]] + 12 * (int(name[-1]) + 1) + shift
                self.put(bar, start / 2, instrument(key, length * self.beat / 2), volume, pan)

    def rhythm(self, bar: int, semiquavers: str, wave: Floats, volume: float, pan: float = 0) -> None:
        """An X is a strong stroke, and an x a weak one."""
        for step, mark in enumerate(semiquavers):
            if mark != ".":
                self.put(bar, step / 4, wave, volume * (1 if mark == "X" else 0.5), pan, dry=True)

    def chord(self, bar: int, keys: Sequence[int], volume: float) -> None:
        for key, pan in zip(keys, (-0.5, 0.5, 0), strict=True):
            self.put(bar, 0, strings(key, 4 * self.beat), volume, pan)

    def mixed(self, echo_seconds: float, share: float) -> Floats:
        sides = [
            echo(wet + 0.3 * dry, echo_seconds, share, seed) + 0.7 * dry
            for seed, (dry, wet) in enumerate(zip(self._dry, self._wet, strict=True))
        ]
        return band(np.array(sides), 35, 11000)
