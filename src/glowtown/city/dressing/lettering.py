"""Capital letters, as strokes of a flat pen."""

import itertools
import math
from collections.abc import Iterator, Sequence

Point = tuple[float, float]

HEIGHT = 6
_PEN = 1.15
_GAP = 2.1
_LONGEST_MITRE = 1.6  # in half widths of the pen
# Spaces part the strokes. Each point is two digits: across, and then up.
_LETTERS = {
    "A": "00-26-40 12-32",
    "B": "03-33-42-41-30-00-06-36-45-44-33",
    "C": "45-36-16-05-01-10-30-41",
    "E": "30-00-06-36 03-33",
    "F": "00-06-36 03-33",
    "G": "45-36-16-05-01-10-40-43-23",
    "H": "00-06 40-46 03-43",
    "I": "00-06",
    "K": "00-06 46-03-40",
    "L": "06-00-30",
    "M": "00-06-32-66-60",
    "N": "00-06-40-46",
    "O": "10-30-41-45-36-16-05-01-10",
    "P": "00-06-36-45-44-33-03",
    "R": "00-06-36-45-44-33-03 23-40",
    "S": "45-36-16-05-04-42-41-30-10-01",
    "T": "06-46 26-20",
    "U": "06-01-10-30-41-46",
    "W": "06-10-34-50-66",
    "Y": "06-23-46 23-20",
    "Z": "06-46-00-40",
}


def lettering(word: str) -> tuple[list[list[Point]], float]:
    """Anticlockwise quads, centred on the origin, and their width. A letter is `HEIGHT` tall."""
    quads: list[list[Point]] = []
    left = 0.0
    for letter in word:
        strokes = [[divmod(int(digits), 10) for digits in stroke.split("-")] for stroke in _LETTERS[letter].split()]
        for stroke in strokes:
            quads += stroked([(left + x, y - HEIGHT / 2) for x, y in stroke], _PEN)
        left += max(x for stroke in strokes for x, _ in stroke) + _GAP
    width = left - _GAP
    return [[(x - width / 2, y) for x, y in quad] for quad in quads], width + _PEN


def stroked(points: Sequence[Point], pen: float) -> Iterator[list[Point]]:
    """An anticlockwise quad for each segment of a line, mitred to the next. It is closed if it ends where it began."""
    ways = [
        ((i - x) / math.hypot(i - x, j - y), (j - y) / math.hypot(i - x, j - y))
        for (x, y), (i, j) in itertools.pairwise(points)
    ]
    is_closed = points[0] == points[-1]
    before = [ways[-1] if is_closed else ways[0], *ways]
    after = [*ways, ways[0] if is_closed else ways[-1]]
    edges = []
    for index, ((x, y), (a, b), (c, d)) in enumerate(zip(points, before, after, strict=True)):
        # An end that runs along an axis is squared off, level with the corners of other strokes.
        beyond = 0 if is_closed else ((index == len(ways)) - (index == 0)) * (0.5 if a * b == 0 else 0.25) * pen
        across = math.hypot(a + c, b + d)
        half = pen / 2 * min(2 / across, _LONGEST_MITRE) / across
        x += a * beyond
        y += b * beyond
        edges.append(((x + (b + d) * half, y - (a + c) * half), (x - (b + d) * half, y + (a + c) * half)))
    for (right, left), (next_right, next_left) in itertools.pairwise(edges):
        yield [right, next_right, next_left, left]
