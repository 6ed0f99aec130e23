"""Between the world and the pixels of the 3D view, which run from its top left."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from glowtown.core.arrays import Bools, Floats
from glowtown.render.camera.view import View

Pixel = tuple[float, float]
NEAREST_METRES = 0.05
UP = np.array([0.0, 1.0, 0.0])


class Ray(NamedTuple):
    origin: Floats
    direction: Floats
    """Of unit length."""

    def at(self, distance: float) -> Floats:
        return self.origin + self.direction * distance

    def meet(self, point: ArrayLike, normal: Floats) -> Floats | None:
        """Where it crosses a plane, unless that is behind it or at the horizon."""
        slope = float(self.direction @ normal)
        distance = float(np.subtract(point, self.origin) @ normal) / slope if abs(slope) > 0.01 else -1
        return self.at(distance) if distance > 0 else None


@dataclass(frozen=True)
class Projector:
    view: View
    """Already fitted to `size`."""
    size: tuple[int, int]
    scale: float = 1.0
    """Pixels to one of the display's logical ones."""

    @cached_property
    def eye(self) -> Floats:
        return np.array(self.view.eye)

    @property
    def middle(self) -> Pixel:
        return self.size[0] / 2, self.size[1] / 2

    def contains(self, pixel: Pixel) -> bool:
        return 0 <= pixel[0] < self.size[0] and 0 <= pixel[1] < self.size[1]

    def ray(self, pixel: ArrayLike) -> Ray:
        x, y = np.divide(pixel, self.middle).tolist()
        return Ray(self.eye, np.array(self.view.ray(x - 1, 1 - y)))

    def depths(self, points: ArrayLike) -> Floats:
        return np.asarray(np.subtract(points, self.eye) @ self.view.axes[2])

    def pixels(self, points: ArrayLike) -> Floats:
        """(..., 2) from (..., 3). It means nothing for points that aren't `ahead`."""
        seen = np.subtract(points, self.eye) @ self.view.axes.T
        zoom = self.middle[1] / self.view.lens.up / np.maximum(seen[..., 2:], NEAREST_METRES)
        return np.asarray(self.middle + seen[..., :2] * zoom * (1, -1))

    def ahead(self, points: ArrayLike) -> Bools:
        return self.depths(points) > NEAREST_METRES

    def metres_per_pixel(self, point: ArrayLike) -> float:
        return max(float(self.depths(point)), NEAREST_METRES) * self.view.lens.up / self.middle[1]

    def segments(self, ends: Floats) -> Floats:
        """(m, 2, 2) from (n, 2, 3), cut off where they pass behind the camera."""
        ends = ends[self.ahead(ends).any(axis=1)]
        behind = NEAREST_METRES - self.depths(ends)
        share = np.maximum(behind, 0) / np.maximum(behind - behind[:, ::-1], 1e-9)
        return self.pixels(ends + (ends[:, ::-1] - ends) * share[..., None])
