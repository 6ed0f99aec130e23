"""Where a ray meets a box or a ball."""

import math

import numpy as np

from glowtown.core.arrays import Floats


def meet_box(start: Floats, way: Floats, box: Floats) -> tuple[float, Floats] | None:
    """The distance and the normal. A ray that starts inside meets nothing."""
    crossings = (box - start) / np.where(way == 0, 1e-30, way)
    enters, leaves = crossings.min(axis=0), crossings.max(axis=0)
    axis = int(enters.argmax())
    return (float(enters[axis]), -np.sign(way) * np.eye(3)[axis]) if 0 <= enters[axis] <= leaves.min() else None


def meet_ball(start: Floats, way: Floats) -> tuple[float, Floats] | None:
    """The same, for a ball 1 across at the origin."""
    a, b, c = float((way * way).sum()), float((start * way).sum()), float((start * start).sum()) - 0.25
    if c < 0 or b > 0 or b * b < a * c:
        return None
    distance = (-b - math.sqrt(b * b - a * c)) / a
    return distance, start + way * distance
