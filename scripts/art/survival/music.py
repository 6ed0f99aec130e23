"""Three loops in D minor. The tune that the piano has at dusk comes back on brass in the siege."""

import numpy as np

from glowtown.core.arrays import Floats
from scripts.art.instruments import bell, brass, cymbal, drum, piano, pluck, snare
from scripts.art.score import Score

# The bass, then three voices above it.
_CHORDS = {
    "Dm": (38, 57, 62, 65), "Bb": (34, 58, 62, 65), "F": (41, 57, 60, 65), "C": (36, 55, 60, 64),
    "Gm": (43, 58, 62, 67), "A": (33, 57, 61, 64), "Eb": (39, 58, 63, 67),
}  # fmt: skip
# Each bar is a chord and eight quavers. A dash holds a note, and a dot is a rest.
_THEME = (
    ("Dm", "A4 - - D5 F5 - E5 D5"),
    ("Bb", "F5 - D5 - - - . Bb4"),
    ("F", "A4 - - C5 F5 - G5 A5"),
    ("C", "G5 - E5 - - - . ."),
    ("Gm", "Bb5 - - A5 G5 - D5 -"),
    ("Dm", "F5 - - E5 D5 - A4 -"),
    ("Bb", "Bb4 - D5 - G5 - F5 -"),
    ("A", "E5 - - - C#5 - - ."),
)
_STALKING = (
    ("Dm", "D5 - - A4 - - D5 E5"),
    ("Dm", "F5 - - E5 - - . ."),
    ("Bb", "D5 - - Bb4 - - D5 E5"),
    ("Bb", "F5 - - A5 - - . ."),
    ("Gm", "G5 - - D5 - - G5 A5"),
    ("Gm", "Bb5 - - A5 - - G5 -"),
    ("Eb", "G5 - - Eb5 - - Bb4 -"),
    ("A", "C#5 - - E5 - - A4 -"),
)
_RALLY = (("Dm", "D4 . . D4 . . F4 ."), ("Dm", "D4 . . D4 . . A4 ."), ("Eb", "Eb4 . . Eb4 . . G4 ."),
          ("A", "A4 . . A4 . . C#5 -"))  # fmt: skip


def _dusk() -> Floats:
    score = Score(len(_THEME), 60)
    for bar, (chord, notes) in enumerate(_THEME):
        root, *voices = _CHORDS[chord]
        score.tune(bar, notes, piano, 0.8, pan=0.15)
        score.chord(bar, voices, 0.085)
        score.put(bar, 0, piano(root, 3.5), 0.35)
        for beat, key in zip((0, 0.5, 1, 2, 3), (root + 12, root + 19, voices[1], voices[2], voices[1]), strict=True):
            score.put(bar, beat, piano(key, 1.5), 0.24, -0.35)
        if bar % 2:
            score.put(bar, 2.5, bell(voices[2] + 24, 1.5), 0.08, 0.6)
    return score.mixed(3.2, 0.55)


def _hunted() -> Floats:
    score = Score(2 * len(_STALKING), 120)
    for bar, (chord, notes) in enumerate(2 * _STALKING):
        (root, *voices), closing_in = _CHORDS[chord], bar >= len(_STALKING)
        for quaver in range(8):
            accent = quaver in (0, 3, 6)
            key = root + 12 * (quaver == 7)
            score.put(bar, quaver / 2, pluck(key, score.beat / 2), 0.6 if accent else 0.35, dry=True)
        score.chord(bar, voices, 0.1 if closing_in else 0.07)
        score.rhythm(bar, "X.x.....X.x.....", drum(55, 0.35), 0.5)
        score.rhythm(bar, "x.Xxx.X.x.Xxx.X." if closing_in else "..X...X...X...Xx", cymbal(0.07), 0.1, 0.4)
        score.tune(bar, notes, bell, 0.3, pan=-0.2)
        if closing_in:
            score.tune(bar, notes, brass, 0.17, shift=-12, pan=0.2)
            for step in range(16):
                key = voices[(0, 1, 2, 1)[step % 4]]
                score.put(bar, step / 4, pluck(key, 0.12), 0.13, 0.6 if step % 2 else -0.6)
        if bar % 4 == 3:
            score.rhythm(bar, "..........x.X.xX", drum(98, 0.4), 0.35, -0.3)
    return score.mixed(2.0, 0.4)


def _siege() -> Floats:
    bars = _RALLY + 2 * _THEME
    score = Score(len(bars), 150)
    for bar, (chord, notes) in enumerate(bars):
        root, *voices = _CHORDS[chord]
        rallying, soaring, turning = bar < len(_RALLY), bar >= len(_RALLY) + len(_THEME), bar % 4 == 3
        score.rhythm(bar, "X..xX...X..xX.x.", drum(55, 0.3), 0.65)
        score.rhythm(bar, "X..X..X...x.X..." if rallying else "......X...X...x.", drum(87, 0.45), 0.42, -0.4)
        score.rhythm(bar, "........XxXxXxXX" if turning else "..x....x.x....xx", drum(131, 0.25), 0.33, 0.4)
        score.rhythm(bar, "....X....x.xX.Xx" if turning else "....X.......X...", snare(), 0.55)
        score.rhythm(bar, "XxXxXxXxXxXxXxXx" if soaring else "x.X.x.X.x.X.x.X.", cymbal(0.08), 0.12, 0.3)
        if bar % 4 == 0:
            score.put(bar, 0, cymbal(2.0), 0.2, -0.3)
        for step in (step for step in range(16) if step % 4 != 1):
            wave = np.tanh(2 * pluck(root, score.beat / (4 if step % 4 else 2)))
            score.put(bar, step / 4, wave, 0.3, dry=True)
        score.chord(bar, voices, 0.13)
        score.tune(bar, notes, brass, 0.36, shift=-12, pan=-0.2)
        if rallying or soaring:
            score.tune(bar, notes, brass, 0.3, pan=0.2)
        if not rallying:
            for beat in (0, 1.5, 3):
                score.put(bar, beat, sum(pluck(key, 0.25) for key in voices), 0.13, 0.5)
    return score.mixed(1.6, 0.35)


# How to make each, and its level. They sit well under the effects.
PIECES = {"dusk": (_dusk, -16), "hunted": (_hunted, -16), "siege": (_siege, -14)}
