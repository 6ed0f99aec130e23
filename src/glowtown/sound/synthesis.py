"""The parts that built-in sounds are made from. Each takes times in seconds, and returns a sample for each."""

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.core.variety import fraction

RATE = 48000


def times(seconds: float) -> Floats:
    return np.arange(round(seconds * RATE)) / RATE


def tone(time: Floats, hertz: Floats | float, harmonics: tuple[float, ...] = (1.0,)) -> Floats:
    """`hertz` may glide. `harmonics` gives the strength of each multiple of it."""
    turns = np.cumsum(np.broadcast_to(hertz, time.shape)) / RATE
    phase = ((turns - np.floor(turns)) * (2 * np.pi)).astype(np.float32)
    wave = np.zeros(len(time))
    for multiple, strength in enumerate(harmonics, 1):
        if strength:
            wave += strength * np.sin(multiple * phase)
    return wave


def noise(time: Floats, hertz: float, seed: int) -> Floats:
    """With little above `hertz`: random points, joined by smooth curves."""
    share = np.linspace(0, 1, round(RATE / (2 * hertz)), endpoint=False)
    points = 2 * fraction("noise", seed, np.arange(len(time) // len(share) + 2))[:, None] - 1
    curves = points[:-1] + (points[1:] - points[:-1]) * (share * share * (3 - 2 * share))
    return np.asarray(curves.ravel()[: len(time)])


def decay(time: Floats, seconds: float, attack: float = 0.002) -> Floats:
    """Rises for `attack`, then falls to about a third every `seconds`, and is zero at the very end."""
    return np.asarray(np.minimum(time / attack, 1) * np.exp(-time / seconds) * np.minimum((time[-1] - time) / 0.015, 1))


def note(key: int, seconds: float, harmonics: tuple[float, ...], attack: float = 0.004) -> Floats:
    """A plucked note. Key 69 is the A at 440 Hz, as in MIDI."""
    time = times(seconds)
    return tone(time, 440 * 2 ** ((key - 69) / 12), harmonics) * decay(time, seconds / 3.5, attack)


def add(track: Floats, start_seconds: float, part: Floats) -> None:
    """What runs off the end comes round to the start, so a loop has no seam."""
    start = round(start_seconds * RATE)
    fits = min(len(part), len(track) - start)
    track[start : start + fits] += part[:fits]
    track[: len(part) - fits] += part[fits:]
