"""Chooses the few point lights that a frame is drawn with."""

import numpy as np

from glowtown.core.arrays import Floats, Vec3
from glowtown.render.camera.view import visible_boxes

MOST_LIGHTS = 16


def lights_in_view(lights: Floats, focus: Vec3, matrix: Floats) -> Floats:
    """Of (n, 7) lights, as a snapshot has them, those whose reach comes nearest to `focus`."""
    if not len(lights):
        return lights
    position, reach = lights[:, :3], lights[:, 3:4]
    lights = lights[visible_boxes(matrix, np.stack([position - reach, position + reach], axis=1))]
    gap = np.sqrt(((lights[:, :3] - focus) ** 2).sum(axis=1)) - lights[:, 3]
    return lights[np.argsort(gap, kind="stable")[:MOST_LIGHTS]]
