"""Two loops on one tune: plucked while the town builds, and a march while the Gloom comes."""

from glowtown.core.arrays import Floats
from scripts.art.instruments import bell, brass, cymbal, drum, pluck, snare
from scripts.art.score import Score

# The bass, then three voices above it.
_CHORDS = {"F": (41, 57, 60, 65), "C": (36, 55, 60, 64), "Dm": (38, 57, 62, 65), "Bb": (34, 58, 62, 65)}
# Each bar is a chord and eight quavers. A dash holds a note, and a dot is a rest.
_TUNE = (
    ("Dm", "D5 - A4 D5 F5 - E5 D5"),
    ("C", "E5 - C5 - G4 - C5 E5"),
    ("F", "F5 - C5 F5 A5 - G5 F5"),
    ("C", "G5 - - E5 C5 - . ."),
    ("Bb", "D5 F5 Bb5 - A5 G5 F5 -"),
    ("F", "A5 - F5 - C5 - F5 A5"),
    ("C", "G5 - E5 C5 E5 - G5 E5"),
    ("Dm", "D5 - - - . . A4 C5"),
)


def _building() -> Floats:
    score = Score(len(_TUNE), 88)
    for bar, (chord, notes) in enumerate(_TUNE):
        bass, *voices = _CHORDS[chord]
        score.tune(bar, notes, bell, 0.3, pan=0.2)
        score.chord(bar, voices, 0.1)
        for step, key in enumerate((bass + 12, *voices, bass + 12, *voices[::-1])):
            score.put(bar, step / 2, pluck(key, 0.5), 0.22, -0.4)
    return score.mixed(1.6, 0.4)


def _battle() -> Floats:
    score = Score(2 * len(_TUNE), 132)
    for bar, (chord, notes) in enumerate(2 * _TUNE):
        bass, *voices = _CHORDS[chord]
        if bar < len(_TUNE):
            score.tune(bar, notes, pluck, 0.35, pan=0.3)
        else:
            score.tune(bar, notes, brass, 0.4, shift=-12)
            score.tune(bar, notes, bell, 0.14, pan=0.4)
        score.chord(bar, voices, 0.13)
        for step in range(8):
            score.put(bar, step / 2, pluck(bass + 12 * (step % 2), 0.22), 0.4, dry=True)
        score.rhythm(bar, "X.....x.X.......", drum(58, 0.4), 0.5)
        score.rhythm(bar, "....X..x....Xxxx" if bar % 4 == 3 else "....X.......X..x", snare(), 0.2, -0.2)
        if bar % 4 == 0:
            score.put(bar, 0, cymbal(1.2), 0.14, 0.3)
    return score.mixed(1.2, 0.3)


# How to make each, and its level. They sit well under the effects.
PIECES = {"building": (_building, -18), "battle": (_battle, -17)}
