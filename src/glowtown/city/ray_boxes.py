"""Upright boxes to cast rays at, such as a floor's partitions or a chunk's dressing."""

import math
from collections.abc import Sequence

import numpy as np

from glowtown.core.arrays import Float3, Floats

_FEW = 6
"""Up to so many are quicker to try than to cull."""
_ROUNDING_METRES = 0.01


class RayBoxes:
    """Seen from above, only a few lie on a ray's line. Those are found at once, and tried one by one."""

    def __init__(self, boxes: Floats) -> None:
        """`boxes` is (n, 6): the least and the greatest corner of each."""
        self._boxes = boxes
        low, high = boxes[:, 0:3:2].astype(np.float64), boxes[:, 3:6:2]
        self._middles = (low + high) / 2
        self._radii = np.hypot(*(high - low).T) / 2 + _ROUNDING_METRES

    def __len__(self) -> int:
        return len(self._boxes)

    def meet(self, origin: Float3, direction: Float3, reach: float) -> tuple[float, int, int] | None:
        """The distance to the first, the axis of the face, and its index. One that the ray starts in doesn't count."""
        first = None
        for index in self._on_line(origin, direction):
            enters, leaves, axis = span(self._boxes[index].tolist(), origin, direction)
            if 0 <= enters <= leaves and (enters < first[0] if first else enters <= reach):
                first = enters, axis, index
        return first

    def _on_line(self, origin: Float3, direction: Float3) -> Sequence[int]:
        if len(self._boxes) <= _FEW:
            return range(len(self._boxes))
        flat = math.hypot(direction[0], direction[2])
        x, z = (direction[2] / flat, -direction[0] / flat) if flat > 1e-9 else (1.0, 0.0)
        aside = self._middles.dot((x, z))
        aside -= origin[0] * x + origin[2] * z
        indices: list[int] = (np.abs(aside) < self._radii).nonzero()[0].tolist()
        return indices


def span(box: Sequence[float], origin: Sequence[float], direction: Sequence[float]) -> tuple[float, float, int]:
    """The distances at which a ray enters and leaves a box, and the axis by which it enters. A miss leaves first."""
    enters, leaves = -math.inf, math.inf
    entry = 0
    for axis in (0, 1, 2):
        pace = 1 / (direction[axis] or 1e-12)
        near, far = (box[axis] - origin[axis]) * pace, (box[axis + 3] - origin[axis]) * pace
        if far < near:
            near, far = far, near
        if near > enters:
            enters = near
            entry = axis
        if far < leaves:
            leaves = far
    return enters, leaves, entry
