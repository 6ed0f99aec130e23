"""The effects, in mono. Whatever has a pitch is in the music's key."""

from collections.abc import Callable, Sequence

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.sound.synthesis import add, decay, noise, times, tone
from scripts.art.instruments import bell, brass, cymbal, drum, held, hertz_of, piano, saw, strings
from scripts.art.studio import band, echo, hiss, once, vowel

_AH, _OH, _OO, _EH = (760, 1200, 2600), (480, 850, 2500), (330, 720), (600, 1750, 2600)


def _layered(seconds: float, *parts: tuple[float, Floats]) -> Floats:
    """Each part comes with its start."""
    track = np.zeros(len(times(seconds)))
    for start, part in parts:
        add(track, start, part)
    return track


def _knock(modes: Sequence[float], ring: float, seed: int) -> Floats:
    time = times(6 * ring + 0.02)
    body = sum(tone(time, hertz) * decay(time, ring / order**0.5, 0.0005) for order, hertz in enumerate(modes, 1))
    return body / len(modes) + 0.8 * hiss(time, seed, 800, 6000) * decay(time, 0.004, 0.0003)


def _voice(
    seconds: float, pitches: Sequence[float], first: Sequence[float], last: Sequence[float], rasp: float, seed: int
) -> Floats:
    """A cry that glides through `pitches`, and from one vowel to another."""
    time = times(seconds)
    share = time / time[-1]
    hertz = np.interp(share, np.linspace(0, 1, len(pitches)), pitches)
    hertz *= 1 + 0.025 * noise(time, 7, seed) + 0.05 * rasp * noise(time, 90, seed + 1)
    throat = tone(time, hertz, saw(min(40, int(5000 / max(pitches))), 0.8))
    # A growl is the throat closing on every other cycle.
    throat = throat * (1 + 0.7 * rasp * tone(time, hertz / 2)) + 0.7 * rasp * hiss(time, seed, 300, 4000)
    wave = vowel(throat, *first) * (1 - share) + vowel(throat, *last) * share
    return 0.5 * wave / wave.std() * held(time, 0.12 * seconds, 0.5 * seconds)


def _rifle() -> Floats:
    time = times(0.3)
    crack = 1.6 * hiss(time, 1, 1200, 8000) * decay(time, 0.012, 0.0003)
    bark = 1.7 * hiss(time, 2, 180, 1500) * decay(time, 0.04, 0.0005)
    thump = tone(time, 65 + 190 * np.exp(-time * 55)) * decay(time, 0.05, 0.001)
    return once(np.tanh(crack + bark + thump), 0.4, 0.22)


def _dry() -> Floats:
    return once(_layered(0.16, (0, _knock((1900, 3100, 4700), 0.008, 3)), (0.055, _knock((1150, 2500), 0.012, 4))))


def _squelch(seconds: float, seed: int) -> Floats:
    time = times(seconds)
    wet = hiss(time, seed, 500, 2800) * (0.3 + noise(time, 70, seed) ** 2 * 2) * decay(time, seconds / 5, 0.001)
    return wet + tone(time, 90 + 260 * np.exp(-time * 45), saw(3, 2)) * decay(time, 0.035, 0.001)


def _kill() -> Floats:
    gasp = 0.4 * _voice(0.36, (150, 110, 62), _AH, _OO, 0.9, 6)
    return once(_layered(0.5, (0, _squelch(0.28, 7)), (0.02, gasp), (0.24, 0.35 * drum(62, 0.22))))


def _hurt() -> Floats:
    grunt = _voice(0.27, (215, 190, 125), _AH, _OH, 0.3, 8)
    return once(_layered(0.32, (0, 0.8 * drum(80, 0.2)), (0, 0.5 * _squelch(0.12, 9)), (0.015, 0.8 * grunt)))


def _heartbeat() -> Floats:
    """With overtones, for small speakers."""
    time = times(0.25)
    lub, dub = (
        tone(time, hertz * (1 + 0.6 * np.exp(-time * 30)), saw(5, 1.1)) * decay(time, 0.045, 0.008)
        for hertz in (52, 64)
    )
    return band(_layered(0.75, (0.03, lub), (0.26, 0.75 * dub)), 30, 400)


def _throw() -> Floats:
    time = times(0.36)
    swells = ((350, 0.07), (800, 0.11), (1700, 0.15), (650, 0.21))
    air = sum(hiss(time, low, low, 1.6 * low) * np.exp(-(((time - peak) / 0.05) ** 2)) for low, peak in swells)
    return once(air * held(time, 0.03, 0.05))


def _beep() -> Floats:
    time = times(0.09)
    return once(tone(time, hertz_of(93), (1, 0.08, 0.15)) * held(time, 0.004, 0.025))


def _hammer() -> Floats:
    blows = [
        (0.16 * blow, _knock(np.array((210, 390, 660, 1130, 2300)) * (1 + 0.08 * blow), 0.035, blow))
        for blow in range(3)
    ]
    return once(np.tanh(2 * _layered(0.56, *blows)), 0.2, 0.15)


def _found() -> Floats:
    notes = [(0.085 * step, bell(key, 0.3)) for step, key in enumerate((72, 77, 81, 84, 89))]
    return once(_layered(1.2, *notes), 0.4, 0.3)


def _scream() -> Floats:
    return once(_voice(0.95, (560, 830, 860, 810, 730, 480), (950, 1450, 3000), _AH, 0.25, 10), 0.6, 0.35)


def _howl() -> Floats:
    """One calls, and the pack answers."""
    pack = [
        (0.17 * one, _voice(1.6, np.array((0.6, 1, 1.1, 1, 0.6)) * hertz, _EH if one % 2 else _AH, _OO, 0.8, 20 + one))
        for one, hertz in enumerate((330, 120, 235, 88, 410))
    ]
    return once(_layered(2.3, *pack), 1.0, 0.6)


def _horn() -> Floats:
    def blast(seconds: float) -> Floats:
        time = times(seconds)
        reeds = sum(tone(time, hertz_of(key) * (1 - 0.04 * np.exp(-time * 18)), saw(16)) for key in (38, 50, 57))
        return band(np.tanh(0.7 * reeds), 70, 1400) * held(time, 0.06, 0.2)

    return once(_layered(2.3, (0, blast(0.6)), (0.72, blast(1.55))), 1.0, 0.5)


def _rotor() -> Floats:
    """Two seconds that loop: the slap of each blade, over the engine's whine."""
    time = times(2.0)
    since_blade = (time + 0.05) * 12 % 1
    slap = np.exp(-since_blade * 6) * np.minimum(since_blade * 25, 1)
    chop = (hiss(time, 16, 70, 700) + 0.8 * tone(time, 72, saw(4))) * slap
    wash = 0.12 * hiss(time, 17, 200, 1500) + 0.02 * tone(time, 1176)
    return band(chop + wash, 40, 1400)


def _flare() -> Floats:
    time = times(1.0)
    whistle = tone(time, 900 * 2 ** (1.2 * time) * (1 + 0.01 * noise(time, 30, 1)))
    rising = 0.2 * whistle + 0.3 * hiss(time, 11, 2000, 6000)
    sparks = hiss(time, 12, 1500, 7000) * np.maximum(noise(time, 110, 13), 0) ** 4 * decay(time, 0.3)
    burst = hiss(time, 14, 120, 1800) * decay(time, 0.06, 0.001) + sparks
    return once(_layered(1.8, (0, drum(150, 0.2)), (0, rising * held(time, 0.04, 0.8)), (0.8, burst)), 0.5, 0.3)


def _moans() -> Floats:
    random, seconds, throats = np.random.default_rng(15), 7, []
    for one in range(18):
        pitches = random.uniform(65, 165) * random.uniform(0.82, 1.2, 4) * (1, 1.1, 1, 0.8)
        first, last = (np.array((_AH, _OH, _OO)[pick]) * random.uniform(0.8, 1.1) for pick in random.permutation(3)[:2])
        moan = _voice(random.uniform(1.2, 2.4), pitches, first, last, random.uniform(0.3, 0.9), 40 + 2 * one)
        throats.append(((one + random.random()) * seconds / 18, moan * random.uniform(0.4, 1)))
    return band(echo(_layered(seconds, *throats), 1.4, 0.6), 60, 2500)


def _victory() -> Floats:
    """B flat and C lead up to D major: the dawn."""
    chords = ((0, 0.4, (46, 58, 62, 65)), (0.5, 0.4, (48, 60, 64, 67)), (1, 1.9, (38, 50, 62, 66, 69, 74)))
    parts = [(start, 0.3 * sum(brass(key, length) for key in keys)) for start, length, keys in chords]
    parts += [(start, 0.5 * drum(73, 0.6)) for start in (0, 0.5, 0.875, 1)]
    parts += [(1 + 0.125 * step, 0.25 * bell(key, 0.9)) for step, key in enumerate((74, 78, 81, 86, 90, 93))]
    return once(_layered(3.1, *parts, (1, 0.2 * cymbal(2.0))), 1.0, 0.4)


def _defeat() -> Floats:
    parts = [(0.45 * step, piano(key, 0.4)) for step, key in enumerate((69, 65, 63, 61))]
    parts += [(0, 0.25 * strings(key, 1.6)) for key in (45, 57)]
    parts += [(1.8, 0.5 * piano(key, 1.2)) for key in (38, 50, 53, 62)]
    return once(_layered(3.7, *parts, (0, 0.6 * drum(55, 1.0)), (1.8, 0.6 * drum(49, 1.4))), 0.8, 0.5)


# How to make each, and its level: lower for those that repeat, or that pierce.
SOUNDS: dict[str, tuple[Callable[[], Floats], float]] = {
    "rifle": (_rifle, -12),
    "dry": (_dry, -21),
    "flesh": (lambda: once(_squelch(0.18, 5)), -16),
    "kill": (_kill, -14),
    "hurt": (_hurt, -12),
    "heartbeat": (_heartbeat, -15),
    "throw": (_throw, -16),
    "beep": (_beep, -17),
    "hammer": (_hammer, -14),
    "found": (_found, -14),
    "scream": (_scream, -14),
    "howl": (_howl, -13),
    "horn": (_horn, -12),
    "rotor": (_rotor, -13),
    "flare": (_flare, -14),
    "moans": (_moans, -15),
    "victory": (_victory, -12),
    "defeat": (_defeat, -13),
}
