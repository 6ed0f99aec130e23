"""What the music and the jingles are played on. Pitched ones take a key, as in MIDI, and a length in seconds."""

from functools import cache

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.sound.synthesis import decay, times, tone

from .studio import hiss


def hertz_of(key: float) -> float:
    return 440 * 2 ** ((key - 69) / 12)


def saw(count: int, slope: float = 1) -> tuple[float, ...]:
    """Harmonics for `tone`. A steeper slope is duller."""
    return tuple(multiple**-slope for multiple in range(1, count + 1))


def held(time: Floats, attack: float, release: float) -> Floats:
    return np.sin(np.minimum(np.minimum(time / attack, (time[-1] - time) / release), 1) * np.pi / 2) ** 2


@cache
def piano(key: int, seconds: float) -> Floats:
    """Its overtones are a little sharp, and die first."""
    time, wave = times(seconds + 0.7), 0.0
    for multiple, strength in enumerate(saw(7, 1.5), 1):
        hertz = hertz_of(key) * multiple * (1 + 0.0002 * multiple**2)
        wave += strength * (tone(time, hertz) + 0.4 * tone(time, hertz + 0.7)) * np.exp(-time * (0.5 + 0.6 * multiple))
    return 0.6 * wave * held(time, 0.006, 0.7)


@cache
def bell(key: int, seconds: float) -> Floats:
    time = times(seconds + 0.5)
    modes = ((1, 1, 0.7), (2, 0.3, 0.4), (3.01, 0.2, 0.2), (5.4, 0.1, 0.06))
    wave = sum(strength * tone(time, hertz_of(key) * ratio) * decay(time, ring) for ratio, strength, ring in modes)
    return wave * held(time, 0.002, 0.5)


@cache
def strings(key: int, seconds: float) -> Floats:
    time = times(seconds + 0.6)
    players = ((0.9965, 4.3), (1, 5.0), (1.004, 5.6))
    wave = sum(tone(time, hertz_of(key) * (off + 0.002 * tone(time, rate)), saw(9, 1.5)) for off, rate in players)
    return 0.4 * wave * held(time, 0.6, 0.8)


@cache
def brass(key: int, seconds: float) -> Floats:
    """It brightens as it swells."""
    time = times(seconds + 0.08)
    hertz = hertz_of(key) * (1 - 0.015 * np.exp(-time * 40) + 0.005 * np.minimum(time * 2, 1) * tone(time, 5.5))
    bright = (tone(time, hertz, saw(10)) + 0.5 * tone(time, hertz * 1.004, saw(10))) * held(time, 0.07, 0.12)
    return (0.4 * tone(time, hertz, saw(3)) + 0.4 * bright) * held(time, 0.015, 0.1)


@cache
def pluck(key: int, seconds: float) -> Floats:
    time = times(seconds)
    wave = tone(time, hertz_of(key), saw(4)) + tone(time, hertz_of(key), saw(22, 0.9)) * np.exp(-time * 16)
    return 0.5 * wave * held(time, 0.004, 0.04) * np.exp(-time * 4)


@cache
def drum(hertz: float, seconds: float) -> Floats:
    time = times(seconds)
    glide = hertz * (1 + 1.3 * np.exp(-time * 45))
    skin = (tone(time, glide) + 0.35 * tone(time, glide * 1.6) * np.exp(-time * 18)) * decay(time, seconds / 4.5)
    return np.tanh(1.5 * skin) + 0.35 * hiss(time, 1, 300, 2500) * decay(time, 0.014, 0.001)


@cache
def snare() -> Floats:
    time = times(0.3)
    return hiss(time, 2, 900, 6500) * decay(time, 0.06, 0.001) + 0.7 * tone(time, 196) * decay(time, 0.04)


@cache
def cymbal(seconds: float) -> Floats:
    time = times(seconds)
    return hiss(time, 3, 4500, 9000) * decay(time, seconds / 5, 0.001)
