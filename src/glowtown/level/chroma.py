"""Undoes the colour bleeding of JPEG and lossy WebP.

They keep every pixel's brightness, but one hue for each 2 x 2. So guess each pixel's legend colour, mostly
from its brightness; smear the guess as the file would have; and correct the guess by how it then differs.
"""

import numpy as np

from glowtown.core.arrays import Bytes, Ints
from glowtown.level.legend import Legend

_ROUNDS = 4
_BRIGHTNESS_WEIGHT = 8
_GOOD_FIT = 90
_MARK_COST = 7000  # marks are rare, and the default ones are about as bright as a park or a house
_UNLIKE_COST = 3000  # for each neighbour that was guessed to be something else


def restore_colour(rgba: Bytes, legend: Legend) -> Bytes:
    """The picture, with each pixel that a smeared legend colour explains set to that colour."""
    colours = np.array(list(legend.colours), np.uint8)
    palette, seen = _brightness_and_hue(colours), _brightness_and_hue(rgba)
    estimate = seen.copy()
    marks = np.array([name in ("start", "spawn") for name in legend.colours.values()])
    guess = _best_match(seen, palette, marks * _MARK_COST, None)
    for _ in range(_ROUNDS):
        hue = palette[1:, guess]
        estimate[1:] = seen[1:] + hue - _smear(hue)
        guess = _best_match(estimate, palette, marks * _MARK_COST, guess)
    explained = (np.abs(estimate - palette[:, guess]) <= _GOOD_FIT).all(axis=0)
    restored = rgba.copy()
    restored[explained, :3] = colours[guess[explained]]
    return restored


def _brightness_and_hue(rgb: Bytes) -> Ints:
    """YCbCr, with the channel first."""
    red, green, blue = (rgb[..., channel].astype(np.int32) for channel in range(3))
    brightness = (77 * red + 150 * green + 29 * blue) >> 8
    return np.stack([brightness, (blue - brightness) * 144 >> 8, (red - brightness) * 183 >> 8])


def _best_match(pixels: Ints, palette: Ints, handicaps: Ints, previous: Bytes | None) -> Bytes:
    best = np.zeros(pixels.shape[1:], np.uint8)
    least = np.full(pixels.shape[1:], np.iinfo(np.int32).max, np.int32)
    for entry, (brightness, blue, red) in enumerate(palette.T):
        cost = _BRIGHTNESS_WEIGHT * (pixels[0] - brightness) ** 2
        cost += (pixels[1] - blue) ** 2 + (pixels[2] - red) ** 2 + int(handicaps[entry])
        if previous is not None:
            unlike = np.pad(previous != entry, 1, "edge") * np.int32(_UNLIKE_COST)
            cost += unlike[1:-1, :-2] + unlike[1:-1, 2:] + unlike[:-2, 1:-1] + unlike[2:, 1:-1]
        best[cost < least] = entry
        np.minimum(least, cost, out=least)
    return best


def _smear(hue: Ints) -> Ints:
    """Average each pair of pixels, then enlarge smoothly, along both axes."""
    for _ in range(2):
        size = hue.shape[1]
        padded = np.pad(hue, ((0, 0), (0, size % 2), (0, 0)), "edge")
        half = np.pad(padded[:, ::2] + padded[:, 1::2], ((0, 0), (1, 1), (0, 0)), "edge")
        padded[:, ::2] = (3 * half[:, 1:-1] + half[:, :-2]) >> 3
        padded[:, 1::2] = (3 * half[:, 1:-1] + half[:, 2:]) >> 3
        hue = padded[:, :size].swapaxes(1, 2)
    return hue
