"""The camera's image in level water, and the part of the picture in which that water lies."""

import math
from dataclasses import dataclass, replace

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.render.view import View

# Ripples shift what is looked up, so a little of what is under the water is kept. Things would hover otherwise.
CLIP_MARGIN_METRES = 0.12
_RIPPLE_REACH = 0.05

Window = tuple[float, float, float, float]
"""Left, bottom, right and top, in a picture that runs from -1 to 1."""


@dataclass(frozen=True, eq=False)
class Mirror:
    """It sees the reflection upside down, so faces keep their winding."""

    view: View
    matrix: Floats
    """Its near plane lies just under the water, which clips every kind of geometry at no cost to any shader."""
    window: Window
    """The part of its picture that the water can show."""

    @staticmethod
    def of(view: View, height: float, water: Window) -> "Mirror":
        (x, y, z), (i, j, k) = view.eye, view.target
        image = replace(view, eye=(x, 2 * height - y, z), target=(i, 2 * height - j, k), subject=None)
        matrix, lowest = image.matrix(1, 2), height - min(CLIP_MARGIN_METRES, (y - height) / 2)
        # No ray climbs faster than this, so nothing is ever beyond the far plane.
        steepest = math.hypot(1, view.lens.across, view.lens.up)
        matrix[2] = np.array([0, 1, 0, -lowest]) * (2 / steepest) - matrix[3]
        left, bottom, right, top = water
        reach = np.array([-1, -1, 1, 1]) * _RIPPLE_REACH
        left, bottom, right, top = np.add(reach, (left, -top, right, -bottom)).clip(-1, 1).tolist()
        return Mirror(image, matrix, (left, bottom, right, top))

    def narrowed(self) -> Floats:
        """The matrix of the window alone, to cull with."""
        left, bottom, right, top = self.window
        matrix = self.matrix.copy()
        matrix[0] = (2 * matrix[0] - (left + right) * matrix[3]) / (right - left)
        matrix[1] = (2 * matrix[1] - (bottom + top) * matrix[3]) / (top - bottom)
        return matrix

    def scissor(self, size: tuple[int, int]) -> tuple[int, int, int, int]:
        left, bottom, right, top = ((edge + 1) / 2 * side for edge, side in zip(self.window, size * 2, strict=True))
        return int(left), int(bottom), math.ceil(right) - int(left), math.ceil(top) - int(bottom)


def with_mirrored(view_rays: Floats) -> Floats:
    """A fixed camera's image sees undersides that the camera can't."""
    return np.concatenate([view_rays, view_rays * np.array([1, -1, 1])])


def window_of(matrix: Floats, boxes: Floats) -> Window:
    """Round (n, 2, 3) level rectangles below the camera. What reaches behind it leaves by the foot of the picture."""
    corners = np.concatenate([boxes, np.where([True, True, False], boxes, boxes[:, ::-1])]).reshape(-1, 3)
    x, y, _, w = matrix[:, :3] @ corners.T + matrix[:, 3:]
    if (ahead := w > 1e-3).all():
        x, y = x / w, y / w
        edges = x.min(), y.min(), x.max(), y.max()
    else:
        edges = -1, -1, 1, (y[ahead] / w[ahead]).max(initial=-1)
    left, bottom, right, top = np.clip(edges, -1, 1).tolist()
    return left, bottom, right, top
