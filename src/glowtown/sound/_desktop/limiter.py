"""Turns the whole mix down just before a peak that would clip, and lets it back up slowly."""

import numpy as np

from glowtown.core.arrays import Floats

STEP_FRAMES = 128
CEILING = 0.95
_RECOVERY = 0.01  # of the way back to full gain, each step


class Limiter:
    def __init__(self) -> None:
        self._held = np.zeros((2, STEP_FRAMES), np.float32)
        self._gain = 1.0

    def limit(self, mix: Floats) -> Floats:
        """`mix` is (2, a multiple of STEP_FRAMES). The result is one step late, which is how it sees ahead."""
        joined = np.concatenate([self._held, mix], axis=1, dtype=np.float32)
        self._held, late = joined[:, -STEP_FRAMES:], joined[:, :-STEP_FRAMES]
        peaks = np.abs(joined).reshape(2, -1, STEP_FRAMES).max(axis=(0, 2))
        if self._gain > 0.9999 and peaks.max() <= CEILING:
            return late
        # The gain is a line across each step, and both of its ends are low enough for that step's peak.
        gains = [self._gain]
        for allowed in (CEILING / np.maximum(np.maximum(peaks[:-1], peaks[1:]), CEILING)).tolist():
            gains.append(min(allowed, gains[-1] + (1 - gains[-1]) * _RECOVERY * gains[-1]))
        self._gain = gains[-1]
        curve = np.interp(np.arange(late.shape[1]) / STEP_FRAMES, np.arange(len(gains)), gains)
        return late * curve.astype(np.float32)
