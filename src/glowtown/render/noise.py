"""Small repeating textures: value noise for clouds, and a sum of sine waves for ripples."""

import numpy as np

from glowtown.core.arrays import Bytes, Floats
from glowtown.core.variety import fraction

_SIDE = 256
_WAVES = 96


def cloud_noise() -> Bytes:
    """(1, side, side, 4). Green is red moved a little, so their difference shades a cloud."""
    noise = sum(_octave(cells) * weight for cells, weight in ((6, 0.5), (13, 0.27), (29, 0.14), (61, 0.09)))
    moved = np.roll(noise, (3, 2), (0, 1))
    return np.ascontiguousarray(np.stack([noise, moved, noise, noise], axis=-1)[None] * 255, np.uint8)


def _octave(cells: int) -> Floats:
    values = fraction("clouds", cells, np.arange(cells)[:, None], np.arange(cells))
    whole, part = np.divmod(np.arange(_SIDE) * cells / _SIDE, 1)
    low = whole.astype(np.intp)
    ease = (part * part * (3 - 2 * part))[:, None]
    for _ in range(2):
        values = (values[low] * (1 - ease) + values[(low + 1) % cells] * ease).T
    return values


def ripple_texture() -> Bytes:
    """(1, side, side, 4), about a half: the slope across and down, the height, and slow swells that vary the rest."""
    wave = np.arange(_WAVES)
    length, turn, phase = (fraction("ripples", part, wave) for part in range(3))
    count = np.where(wave < 12, 1 + 2.5 * length, 5 * 4.5**length)
    angle = (turn - 0.5) * np.where(wave < 12, 6.3, 1.5)
    across, down = np.rint(count * np.sin(angle)), np.rint(count * np.cos(angle))
    steps = np.arange(_SIDE) * (2j * np.pi / _SIDE)
    rows, columns = np.exp(steps[:, None] * down + 2j * np.pi * phase), np.exp(across[:, None] * steps)
    fine = (wave >= 12) / count**1.2
    planes = []
    for weights in (1j * across * fine, 1j * down * fine, fine * count**0.5, wave < 12):
        weighted = rows * weights
        plane = weighted.real.astype(np.float32) @ columns.real.astype(np.float32)
        plane -= weighted.imag.astype(np.float32) @ columns.imag.astype(np.float32)
        planes.append(plane / plane.std())
    return np.ascontiguousarray((np.stack(planes, axis=-1)[None] * 42 + 128).clip(0, 255), np.uint8)
