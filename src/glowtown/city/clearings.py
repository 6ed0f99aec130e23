"""The space that a level's placed objects take, in which nothing is generated.

A model's size is known only once it has loaded. Play waits for it when it needs to know, so no result depends on the
load. Drawing makes do with what is known.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from glowtown.core.arrays import Bools, Float3, Floats

REACH_METRES = 30.0
"""How far to each side of its position a model keeps things away, at most."""
Rectangle = tuple[float, float, float, float]
"""Least x, least z, greatest x and greatest z."""
MARK = np.array([(-0.4, 0.0, -0.4), (0.4, 1.0, 0.4)])
"""The box round an object that has no size."""
_PAIRS_AT_ONCE = 1 << 18


class Unmeasured(NamedTuple):
    position: Float3
    measure: Callable[[bool], Floats | None]
    """Gives its (2, 3) box. Unless it is told to wait, that is None while its model loads."""


class Clearings:
    def __init__(self, boxes: Iterable[Floats] = (), unmeasured: Iterable[Unmeasured] = ()) -> None:
        self.boxes: Floats = np.array(list(boxes), np.float64).reshape(-1, 2, 3)
        self._keep(list(unmeasured))

    def is_known(self, rectangle: Rectangle) -> bool:
        return not (self._unmeasured and self._may_reach(rectangle).any())

    def measure(self, wait_within: Rectangle | None) -> list[Floats]:
        """Takes in those that may reach a rectangle, or with None those that have loaded. Returns their boxes."""
        if not self._unmeasured or (wait_within and self.is_known(wait_within)):
            return []
        found = []
        left = []
        wanted = self._may_reach(wait_within).tolist() if wait_within else [True] * len(self._unmeasured)
        for each, is_wanted in zip(self._unmeasured, wanted, strict=True):
            if is_wanted and (box := each.measure(wait_within is not None)) is not None:
                middle = np.array(each.position[::2])
                box[:, ::2] = box[:, ::2].clip(middle - REACH_METRES, middle + REACH_METRES)
                found.append(box)
            else:
                left.append(each)
        if found:
            self._keep(left)
            self.boxes = np.concatenate([self.boxes, found])
        return found

    def meeting(self, box: Floats) -> Floats:
        """Those that overlap a (2, 3) box."""
        boxes = self.boxes
        return boxes[((boxes[:, 0] < box[1]) & (boxes[:, 1] > box[0])).all(axis=1)] if len(boxes) else boxes

    def cover(self, boxes: Floats) -> Bools:
        """Which of (n, 2, 3) boxes overlap any."""
        covered = np.zeros(len(boxes), bool)
        if len(boxes) and len(self.boxes):
            near = self.meeting(np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]))
            step = max(_PAIRS_AT_ONCE // len(boxes), 1)
            for first in range(0, len(near), step):
                part = near[first : first + step, None]
                covered |= ((part[:, :, 0] < boxes[:, 1]) & (part[:, :, 1] > boxes[:, 0])).all(axis=2).any(axis=0)
        return covered

    def _keep(self, unmeasured: list[Unmeasured]) -> None:
        self._unmeasured = unmeasured
        self._places = np.array([each.position[::2] for each in unmeasured]).reshape(-1, 2)

    def _may_reach(self, rectangle: Rectangle) -> Bools:
        gaps = np.maximum(rectangle[:2] - self._places, self._places - rectangle[2:])
        return np.asarray((gaps <= REACH_METRES).all(axis=1))
