"""Randomness seeded by position: the same on every platform, and unmoved by changes elsewhere on the map."""

import zlib

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glowtown.core.arrays import Floats, Ints

# As arrays, NumPy needn't convert them at each use.
_GOLDEN, _MIXER, _EIGHT, _THIRTEEN, _FIFTEEN = (
    np.array(each, np.uint32) for each in (0x9E3779B1, 0x85EBCA6B, 8, 13, 15)
)


def scramble(purpose: str, seed: int, *coordinates: ArrayLike) -> NDArray[np.uint32]:
    """32 well-mixed bits for each position. The coordinates are integer arrays that broadcast together."""
    bits = np.array([zlib.crc32(f"{purpose}:{seed}".encode())], np.uint32)
    for coordinate in coordinates:
        bits = bits ^ np.asarray(coordinate).astype(np.uint32)
        bits *= _GOLDEN
        bits ^= bits >> _FIFTEEN
    bits *= _MIXER
    bits ^= bits >> _THIRTEEN
    return bits


def pick(choices: ArrayLike, purpose: str, seed: int, *coordinates: ArrayLike) -> Ints:
    """An integer from 0 to `choices - 1` for each position."""
    bits = scramble(purpose, seed, *coordinates) >> _EIGHT
    return np.asarray(bits % np.asarray(choices).astype(np.uint32), np.intp)


def fraction(purpose: str, seed: int, *coordinates: ArrayLike) -> Floats:
    """A float32 from 0 up to 1 for each position."""
    bits = scramble(purpose, seed, *coordinates) >> _EIGHT
    return bits.astype(np.float32) / np.float32(1 << 24)
