"""Sounds that need no file. Each is made on first use, and handed to the back end as a WAV file like any other."""

import struct
from collections.abc import Callable

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.core.jobs import Job
from glowtown.sound.synthesis import RATE, add, decay, noise, note, times, tone

_BELL = (1.0, 0.3, 0.1)
_REED = (1.0, 0.0, 0.3, 0.0, 0.12)
_BASS = (1.0, 0.45, 0.15)
_BEAT_SECONDS = 0.3
# A bar each of C, A minor, F and G: the chord, then the tune's eight beats, where 0 is a rest.
_THEME = (
    ((48, 55, 64), (76, 0, 79, 76, 72, 0, 74, 76)),
    ((45, 52, 60), (72, 0, 76, 72, 69, 0, 0, 67)),
    ((41, 53, 57), (69, 0, 72, 77, 76, 0, 72, 69)),
    ((43, 50, 59), (74, 0, 71, 67, 71, 0, 74, 0)),
)


def _click() -> Floats:
    time = times(0.05)
    return (tone(time, 1500) + 0.4 * noise(time, 4000, 1)) * decay(time, 0.007, 0.0005)


def _jump() -> Floats:
    time = times(0.25)
    return tone(time, 240 * 2 ** (time * 6), _REED) * decay(time, 0.1, 0.005)


def _hit() -> Floats:
    time = times(0.2)
    return (tone(time, 110 + 300 * np.exp(-time * 35), _BASS) + noise(time, 2000, 2)) * decay(time, 0.04, 0.001)


def _shot() -> Floats:
    time = times(0.4)
    crack = noise(time, 6000, 3) * decay(time, 0.02, 0.0005)
    return crack + (noise(time, 900, 4) + 0.7 * tone(time, 70 + 200 * np.exp(-time * 40))) * decay(time, 0.06)


def _blast() -> Floats:
    time = times(1.4)
    roar = 0.6 * noise(time, 2500, 5) * decay(time, 0.07) + 0.7 * noise(time, 500, 6) * decay(time, 0.22)
    boom = (noise(time, 110, 7) + 0.5 * tone(time, 40 + 70 * np.exp(-time * 9))) * decay(time, 0.3)
    return np.asarray(np.tanh(roar + boom))


def _collapse() -> Floats:
    time = times(2.0)
    rubble = (noise(time, 1600, 8) * 0.5 + noise(time, 600, 9)) * np.maximum(noise(time, 14, 10), 0) ** 2
    rumble = noise(time, 70, 11) + 0.6 * noise(time, 220, 12)
    return np.asarray((rumble + rubble) * decay(time, 3.0, 0.08) * (1 - (time / 2) ** 2))


def _thud() -> Floats:
    time = times(0.25)
    return (tone(time, 60 + 90 * np.exp(-time * 30), _BASS) + 0.5 * noise(time, 400, 13)) * decay(time, 0.045)


def _groan() -> Floats:
    time = times(1.2)
    swell = np.sin(np.pi * time / time[-1])
    hertz = 82 + 20 * swell - 16 * time + 5 * noise(time, 12, 14)
    # Strong harmonics near 450 and 950 Hz make the vowel.
    throat = tone(time, hertz, (0.5, 0.5, 0.5, 0.8, 1.0, 0.6, 0.25, 0.15, 0.25, 0.4, 0.3, 0.1))
    return np.asarray((throat * (1 + 0.5 * noise(time, 30, 15)) + 0.3 * noise(time, 900, 16)) * swell)


def _phrase(keys: tuple[int, ...], gap: float, last_seconds: float, harmonics: tuple[float, ...]) -> Floats:
    track = np.zeros(len(times(gap * (len(keys) - 1) + last_seconds)))
    for beat, key in enumerate(keys):
        add(track, beat * gap, note(key, last_seconds if beat == len(keys) - 1 else 2 * gap, harmonics))
    return track


def _theme() -> Job[Floats]:
    track = np.zeros(len(times(len(_THEME) * 8 * _BEAT_SECONDS)))
    for bar, ((root, *chord), tune) in enumerate(_THEME):
        for beat, key in enumerate(tune):
            start = (8 * bar + beat) * _BEAT_SECONDS
            if key:
                add(track, start, note(key, 0.9, _BELL))
            if beat % 4:
                add(track, start, 0.35 * note(chord[beat % 2], 0.6, _BELL, 0.01))
            else:
                add(track, start, 0.7 * note(root, 1.5, _BASS, 0.01))
            yield start * RATE / len(track)
    return track


# How to make each, and its peak.
_EFFECTS: dict[str, tuple[Callable[[], Floats], float]] = {
    "blast": (_blast, 0.8),
    "click": (_click, 0.35),
    "collapse": (_collapse, 0.8),
    "groan": (_groan, 0.5),
    "hit": (_hit, 0.6),
    "jump": (_jump, 0.35),
    "lose": (lambda: _phrase((64, 63, 62, 57), 0.24, 0.9, _REED), 0.4),
    "pickup": (lambda: _phrase((84, 91), 0.07, 0.35, _BELL), 0.4),
    "shot": (_shot, 0.7),
    "thud": (_thud, 0.7),
    "win": (lambda: _phrase((67, 72, 76, 79, 84), 0.11, 0.9, _BELL), 0.45),
}
_THEME_PEAK = 0.35
BUILT_IN = (*_EFFECTS, "theme")


def make_wav(name: str) -> Job[bytes]:
    if name in _EFFECTS:
        make, peak = _EFFECTS[name]
        wave = make()
    else:
        wave = yield from _theme()
        peak = _THEME_PEAK
    data: bytes = (wave * (32767 * peak / np.abs(wave).max())).astype("<i2").tobytes()
    layout = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, 1, RATE, 2 * RATE, 2, 16)
    header = struct.pack("<4sI4s", b"RIFF", 36 + len(data), b"WAVE")
    return header + layout + struct.pack("<4sI", b"data", len(data)) + data
