"""The camera's image in level water, and the part of the picture in which that water lies."""

import math
from dataclasses import dataclass

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.render.camera.view import View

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
        image = View((x, 2 * height - y, z), (i, 2 * height - j, k), view.lens)
        matrix, lowest = image.matrix(1, 2), height - min(CLIP_MARGIN_METRES, (y - height) / 2)
        # No ray climbs faster than this, so nothing is ever beyond the far plane.
        scale = 2 / math.hypot(1, view.lens.across, view.lens.up)
        matrix[2] = (0, scale, 0, -lowest * scale) - matrix[3]
        (left, bottom, right, top), reach = water, _RIPPLE_REACH
        return Mirror(image, matrix, _inside_picture(left - reach, -top - reach, right + reach, -bottom + reach))

    def narrowed(self) -> Floats:
        """The matrix of the window alone, to cull with."""
        left, bottom, right, top = self.window
        across = 2 / (right - left), 0, 0, (left + right) / (left - right)
        up = 0, 2 / (top - bottom), 0, (bottom + top) / (bottom - top)
        return np.asarray(np.array([across, up, (0, 0, 1, 0), (0, 0, 0, 1)], float) @ self.matrix)

    def scissor(self, size: tuple[int, int]) -> tuple[int, int, int, int]:
        left, bottom, right, top = ((edge + 1) / 2 * side for edge, side in zip(self.window, size * 2, strict=True))
        return int(left), int(bottom), math.ceil(right) - int(left), math.ceil(top) - int(bottom)


def with_mirrored(view_rays: Floats) -> Floats:
    """A fixed camera's image sees undersides that the camera can't."""
    return np.concatenate([view_rays, view_rays * np.array([1, -1, 1])])


def corners_of(boxes: Floats) -> Floats:
    """Of (n, 2, 3) level rectangles, as columns for a matrix."""
    corners = np.concatenate([boxes, np.where([True, True, False], boxes, boxes[:, ::-1])]).reshape(-1, 3)
    return np.vstack([corners.T, np.ones(len(corners))])


def window_of(matrix: Floats, corners: Floats) -> Window:
    """Round level `corners` below the camera. What reaches behind it leaves by the foot of the picture."""
    clip = matrix @ corners
    if clip[3].min() > 1e-3:
        places = clip[:2] / clip[3]
        return _inside_picture(*places.min(axis=1).tolist(), *places.max(axis=1).tolist())
    _, y, _, w = clip[:, clip[3] > 1e-3]
    return _inside_picture(-1, -1, 1, float((y / w).max(initial=-1)))


def _inside_picture(*edges: float) -> Window:
    left, bottom, right, top = (min(max(edge, -1.0), 1.0) for edge in edges)
    return left, bottom, right, top
