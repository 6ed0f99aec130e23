"""The effects, in mono. Whatever has a pitch is in the music's key."""

from collections.abc import Callable, Sequence

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.sound.synthesis import add, decay, times, tone
from scripts.art.instruments import bell, brass, cymbal, drum, held, hertz_of, pluck, saw
from scripts.art.studio import hiss, once


def _phrase(instrument: Callable[[int, float], Floats], notes: Sequence[tuple[float, int, float]]) -> Floats:
    """Each note is a start, a key and a length."""
    track = np.zeros(len(times(max(start + length for start, _, length in notes) + 0.8)))
    for start, key, length in notes:
        add(track, start, instrument(key, length))
    return track


def _build() -> Floats:
    time = times(0.3)
    return once(drum(95, 0.3) + 0.7 * hiss(time, 4, 500, 3500) * decay(time, 0.035, 0.001), 0.2, 0.15)


def _crumble() -> Floats:
    time = times(0.9)
    rattle = 1 + 0.7 * tone(time, 23 - 14 * time)
    return once(drum(60, 0.9) + hiss(time, 5, 150, 2200) * decay(time, 0.22) * rattle, 0.4, 0.2)


def _brazier() -> Floats:
    time = times(0.5)
    return once(hiss(time, 6, 120, 1100) * held(time, 0.07, 0.42), 0.15, 0.1)


def _mortar() -> Floats:
    time = times(0.3)
    return once(tone(time, 110 + 260 * np.exp(-time * 30)) * decay(time, 0.06) + 0.3 * drum(70, 0.3), 0.3, 0.2)


def _burst() -> Floats:
    time = times(0.7)
    return once(np.tanh(drum(52, 0.7) + 1.6 * hiss(time, 7, 90, 1500) * decay(time, 0.12, 0.001)), 0.5, 0.25)


def _prism() -> Floats:
    time = times(0.3)
    return once(tone(time, hertz_of(81) * (1 + np.exp(-time * 35)), saw(4, 1.5)) * decay(time, 0.07), 0.4, 0.35)


def _horn() -> Floats:
    call = _phrase(brass, [(0, 50, 0.35), (0.4, 57, 1), (0.4, 45, 1)])
    add(call, 0.4, 0.8 * drum(55, 1.0))
    return once(call, 0.8, 0.5)


def _victory() -> Floats:
    rise = [(0.16 * step, key, 0.15) for step, key in enumerate((62, 66, 69))]
    fanfare = _phrase(
        brass, [*rise, (0.48, 74, 0.4), (0.96, 69, 0.15), *((1.12, key, 1.4) for key in (50, 66, 69, 74))]
    )
    add(fanfare, 1.12, 0.5 * cymbal(1.5))
    return once(fanfare, 0.8, 0.4)


def _defeat() -> Floats:
    fall = [(0.45 * step, key, 0.42) for step, key in enumerate((62, 60, 58))]
    return once(_phrase(brass, [*fall, *((1.35, key, 1.4) for key in (38, 50, 57))]), 0.9, 0.5)


# How to make each, and its level: lower for those that repeat, or that pierce.
SOUNDS: dict[str, tuple[Callable[[], Floats], float]] = {
    "build": (_build, -14),
    "sell": (lambda: once(_phrase(bell, [(0, 86, 0.05), (0.07, 93, 0.1)])), -19),
    "refuse": (lambda: once(_phrase(pluck, [(0, 46, 0.1), (0.11, 45, 0.16)])), -18),
    "crumble": (_crumble, -13),
    "brazier": (_brazier, -24),
    "mortar": (_mortar, -21),
    "burst": (_burst, -17),
    "prism": (_prism, -24),
    "toll": (lambda: once(_phrase(bell, [(0, 62, 0.6), (0, 68, 0.6)]), 0.4, 0.3), -14),
    "horn": (_horn, -13),
    "cleared": (lambda: once(_phrase(bell, [(0.1 * n, key, 0.4) for n, key in enumerate((74, 77, 81, 86))])), -15),
    "victory": (_victory, -12),
    "defeat": (_defeat, -13),
}
