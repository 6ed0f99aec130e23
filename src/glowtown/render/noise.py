"""A small texture of soft, repeating noise."""

import numpy as np

from glowtown.core.arrays import Bytes, Floats
from glowtown.core.variety import fraction

_SIDE = 256


def cloud_noise() -> Bytes:
    """(1, side, side, 4). Green is red moved a little, so their difference shades a cloud."""
    noise = sum(_octave(cells) * weight for cells, weight in ((6, 0.5), (13, 0.27), (29, 0.14), (61, 0.09)))
    moved = np.roll(noise, (3, 2), (0, 1))
    return np.ascontiguousarray(np.stack([noise, moved, noise, noise], axis=-1)[None] * 255, np.uint8)


def _octave(cells: int) -> Floats:
    values = fraction("clouds", cells, np.arange(cells)[:, None], np.arange(cells))
    whole, part = np.divmod(np.arange(_SIDE) * cells / _SIDE, 1)
    low, ease = whole.astype(np.intp), (part * part * (3 - 2 * part))[:, None]
    for _ in range(2):
        values = (values[low] * (1 - ease) + values[(low + 1) % cells] * ease).T
    return values
