"""One bouncy loop in F major. A marimba has the tune, and a flute answers it."""

from functools import cache

from glowtown.core.arrays import Floats
from glowtown.sound.synthesis import decay, times, tone
from scripts.art.instruments import bell, cymbal, drum, held, hertz_of, pluck, snare
from scripts.art.score import Score

# The bass, then three voices above it.
_CHORDS = {
    "F": (41, 60, 65, 69), "Dm": (38, 62, 65, 69), "Bb": (46, 62, 65, 70), "C": (48, 60, 64, 67),
    "Gm": (43, 62, 67, 70), "Am": (45, 60, 64, 69),
}  # fmt: skip
# Each bar is a chord and eight quavers. A dash holds a note, and a dot is a rest.
_TUNE = (
    ("F", "C5 . F5 G5 A5 . F5 ."),
    ("Dm", "A5 G5 F5 D5 - . F5 ."),
    ("Bb", "D5 . F5 G5 Bb5 . A5 G5"),
    ("C", "G5 - E5 C5 - . . ."),
    ("F", "C5 . F5 G5 A5 . C6 ."),
    ("Dm", "D6 C6 A5 F5 - . A5 ."),
    ("Gm", "G5 A5 Bb5 G5 E5 . G5 ."),
    ("F", "F5 - C5 F5 - . . ."),
)
_ANSWER = (
    ("Bb", "D5 - - F5 Bb5 - A5 G5"),
    ("Am", "A5 - - E5 C5 - - ."),
    ("Gm", "Bb4 - - D5 G5 - F5 E5"),
    ("F", "F5 - G5 - A5 - - ."),
    ("Bb", "Bb5 - - A5 G5 - F5 -"),
    ("Dm", "A5 - - F5 D5 - F5 -"),
    ("Gm", "G5 - - A5 Bb5 - D5 -"),
    ("C", "E5 - G5 - C6 - - ."),
)


@cache
def marimba(key: int, seconds: float) -> Floats:
    time = times(seconds + 0.3)
    return tone(time, hertz_of(key)) * decay(time, 0.17) + 0.35 * tone(time, 4 * hertz_of(key)) * decay(time, 0.03)


@cache
def flute(key: int, seconds: float) -> Floats:
    time = times(seconds + 0.06)
    hertz = hertz_of(key) * (1 + 0.012 * time.clip(0, 0.5) * tone(time, 5.5))
    return 0.6 * tone(time, hertz, (1, 0.22, 0.12, 0.03)) * held(time, 0.03, 0.08)


def _theme() -> Floats:
    bars = 2 * _TUNE + _ANSWER
    score = Score(len(bars), 126)
    for bar, (chord, notes) in enumerate(bars):
        root, *voices = _CHORDS[chord]
        verse = bar // len(_TUNE)
        if verse < 2:
            score.tune(bar, notes, marimba, 0.5, pan=-0.15)
        if verse == 1:
            score.tune(bar, notes, bell, 0.09, shift=12, pan=0.4)
        if verse == 2:
            score.tune(bar, notes, flute, 0.42, pan=0.15)
            for quaver in range(8):
                score.put(bar, quaver / 2, marimba(voices[(0, 1, 2, 1)[quaver % 4]], 0.1), 0.16, -0.5)
        for beat, key in ((0, root), (1.5, root), (2, root + 7), (3, root + 12)):
            score.put(bar, beat, pluck(key, score.beat * 0.5), 0.42, dry=True)
        for beat in (0.5, 1.5, 2.5, 3.5):
            score.put(bar, beat, sum(pluck(key, 0.12) for key in voices), 0.085, 0.45)
        score.rhythm(bar, "X.......X.....x.", drum(62, 0.2), 0.26)
        score.rhythm(bar, "....X.......X.xx" if bar % 4 == 3 else "....X.......X...", snare(), 0.1)
        score.rhythm(bar, "x.X.x.X.x.X.x.Xx", cymbal(0.06), 0.07 if verse else 0.04, -0.4)
    return score.mixed(1.1, 0.25)


# How to make it, and its level. It sits under the effects.
PIECES = {"theme": (_theme, -19)}
