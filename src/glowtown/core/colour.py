"""The sRGB curve."""

import numpy as np
from numpy.typing import ArrayLike

from glowtown.core.arrays import Floats


def to_srgb(linear: ArrayLike) -> Floats:
    """Both run from 0 to 1."""
    value = np.clip(np.asarray(linear, np.float64), 0, 1)
    return np.where(value <= 0.0031308, value * 12.92, 1.055 * value ** (1 / 2.4) - 0.055)
