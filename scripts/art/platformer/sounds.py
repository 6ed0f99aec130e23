"""The effects: chirps, bells and boings, in the music's key of F."""

from collections.abc import Sequence

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.sound.synthesis import RATE, add, decay, times, tone
from scripts.art.instruments import bell
from scripts.art.score import Instrument
from scripts.art.studio import hiss, once

from .music import flute, marimba


def _glide(start: float, stop: float, seconds: float, wobble: float = 0) -> Floats:
    """From one pitch to another, in hertz."""
    time = times(seconds)
    hertz = start * (stop / start) ** (time / seconds) * (1 + wobble * tone(time, 22))
    return tone(time, hertz, (1, 0.25, 0.12)) * decay(time, seconds / 2, 0.005)


def _phrase(keys: Sequence[int], gap: float, instrument: Instrument, ring: float = 0.3) -> Floats:
    """Only its last note is held."""
    wave = np.zeros(round((len(keys) * gap + ring + 0.6) * RATE))
    for number, key in enumerate(keys):
        add(wave, number * gap, instrument(key, ring if number == len(keys) - 1 else gap))
    return np.trim_zeros(wave, "b")


def _land() -> Floats:
    time = times(0.1)
    return once(_glide(190, 80, 0.1) + 0.4 * hiss(time, 1, 300, 1800) * decay(time, 0.02))


def _crumble() -> Floats:
    time = times(0.5)
    cracks = np.maximum(tone(time, 17 + 20 * time), 0) ** 4
    return once(hiss(time, 2, 500, 4500) * cracks * decay(time, 0.3))


# How to make each, and its level.
SOUNDS = {
    "jump": (lambda: once(_glide(330, 700, 0.15)), -19),
    "flip": (lambda: once(_glide(480, 1150, 0.2, 0.04)), -19),
    "land": (_land, -24),
    "boing": (lambda: once(_glide(130, 560, 0.5, 0.14)), -15),
    "pop": (lambda: once(_glide(900, 180, 0.13)), -14),
    "hurt": (lambda: once(np.tanh(3 * _glide(520, 170, 0.32, 0.08))), -15),
    "fall": (lambda: once(_glide(1100, 240, 0.7, 0.015)), -17),
    "crumble": (_crumble, -19),
    "coin": (lambda: once(_phrase((84, 89), 0.06, bell, 0.05)), -20),
    "carrot": (lambda: once(_phrase((77, 81, 84, 89, 93), 0.07, bell), 0.4, 0.3), -15),
    "flag": (lambda: once(_phrase((65, 69, 72, 77, 72, 77), 0.09, marimba), 0.4, 0.3), -14),
    "win": (lambda: once(_phrase((65, 69, 72, 77, 74, 77, 81, 79, 84, 89), 0.13, flute, 0.9), 0.8, 0.4), -14),
    "lose": (lambda: once(_phrase((72, 69, 67, 64, 62), 0.24, flute, 0.8), 0.8, 0.4), -16),
}
