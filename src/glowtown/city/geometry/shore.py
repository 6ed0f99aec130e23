"""The shape of the land under and beside the water. It lies wholly in wet cells, so dry ones stay level."""

import itertools

import numpy as np

from glowtown.core.arrays import Bools, Floats, Ints, grown

WATER_LEVEL = -1.0
BED_LEVEL = -3.6
REACH_CELLS = 4
"""How far a bank can stretch from the grass."""

# A bank's cross-section: from how open the water is round a place, to metres below the land.
_OPENNESS = 0.53, 0.64, 0.74, 0.91, 0.975, 1.0
_DROP = (0.0, 0.4, 1.0, 1.8, 2.6, -BED_LEVEL)
_STEEPEST_DROP_PER_CELL = 6.0
_LEAST_OPEN_MIDSTREAM = 0.83
_HALVES = np.array([(0.5, 0.5, 0), (0, 1, 0), (0, 0.5, 0.5)], np.float32)


def bed_heights(wet: Bools, grass: Bools, rows: Ints, columns: Ints) -> Floats:
    """(n, 3, 3): the heights of these cells' corners, edges and middles. Neighbours agree where they meet."""
    openness, near = np.pad(_openness(wet, grass), 1, "edge"), np.arange(3)
    around = openness[rows[:, None, None] + near[:, None], columns[:, None, None] + near]
    drop = np.interp(_HALVES @ around @ _HALVES.T, _OPENNESS, _DROP)
    padded, points = np.pad(grass, 1), near / 2
    for down, across in itertools.product((-1, 0, 1), repeat=2):
        gaps = [np.maximum(np.abs(points - step - 0.5) - 0.5, 0) for step in (down, across)]
        beside = padded[rows + 1 + down, columns + 1 + across]
        drop[beside] = np.minimum(drop[beside], np.hypot(gaps[0][:, None], gaps[1]) * _STEEPEST_DROP_PER_CELL)
    return np.asarray(-drop, np.float32)


def _openness(wet: Bools, grass: Bools) -> Floats:
    """About a half at the edge of the grass, and 1 in midstream. Being blurred, it has none of the map's steps."""
    blurred = np.pad(~grass, 6, "edge").astype(np.uint16)
    for _ in range(6):
        blurred = (blurred[:-2] + blurred[1:-1] + blurred[2:]).T
    # Measured against the most open water nearby, so that a narrow river isn't silted up.
    peak = blurred
    for _ in range(4):
        peak = np.maximum(np.maximum(peak[:-2], peak[2:]), peak[1:-1]).T
    for _ in range(2):
        peak = (peak[:-2] + peak[1:-1] + peak[2:]).T
    openness: Floats = blurred[3:-3, 3:-3] * np.float32(9) / np.maximum(peak, 1)
    midstream = ~grown(~wet, 1)
    openness[midstream] = np.maximum(openness[midstream], _LEAST_OPEN_MIDSTREAM)
    # A stream too narrow for any of that is as deep as its banks allow, and so is its mouth.
    edged = np.pad(wet, 1, "edge")
    roomy = wet & edged[:-2, 1:-1] & edged[2:, 1:-1] & edged[1:-1, :-2] & edged[1:-1, 2:]
    openness[wet & grown(wet & ~grown(roomy, 1), 2)] = 1
    return openness
