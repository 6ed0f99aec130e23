"""The editor's camera, and going between the world and the view's pixels, which run from its top left.

Angles are in radians.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from glowtown.core.arrays import Bools, Floats, float3
from glowtown.render.camera.view import Lens, View
from glowtown.world.camera import heading

Pixel = tuple[float, float]
Size = tuple[int, int]
NEAREST_METRES = 0.05
UP = np.array([0.0, 1.0, 0.0])
_LENS = Lens(0.8, 0.45)
_TOP_LENS = Lens(0.16, 0.09)  # narrow, so that a roof lies nearly over its own cells
_STEEPEST = math.radians(89.5)
_CLOSEST_METRES = 0.4
_FURTHEST_METRES = 20_000.0
_ZOOM_PER_NOTCH = 0.85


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
    size: Size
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


class EditorCamera:
    """It starts facing the way that a game's follow camera does."""

    def __init__(self, lens: Lens = _LENS) -> None:
        self._lens = lens
        self.yaw = math.radians(-135)
        self.pitch = math.radians(-40)
        self.reach = 20.0
        """How far off the things of interest are. It sets the pace where nothing is under the cursor."""
        self.is_top = False
        """Whether it looks straight down, with the map's top edge uppermost. Its yaw and pitch wait for its return."""
        self.eye: Floats = -self.forward * self.reach

    @property
    def forward(self) -> Floats:
        return -UP if self.is_top else np.array(heading(self.yaw, self.pitch))

    @property
    def lens(self) -> Lens:
        return _TOP_LENS if self.is_top else self._lens

    def view(self) -> View:
        return View(float3(self.eye), float3(self.eye + self.forward * self.reach), self.lens)

    def set_top(self, is_top: bool, pivot: Floats) -> None:
        """The pivot comes to the middle of the picture, and looks as large as it did."""
        half_height = max(math.dist(self.eye, pivot), _CLOSEST_METRES) * self.lens.up
        self.is_top = is_top
        self.reach = half_height / self.lens.up
        self.eye = pivot - self.forward * self.reach

    def look(self, eye: ArrayLike, target: ArrayLike) -> None:
        x, y, z = np.subtract(target, eye).tolist()
        if not math.hypot(x, y, z):
            raise ValueError("The camera's eye and target are the same point. Move one of them.")
        self.is_top = False
        self.eye = np.array(eye, np.float64)
        self.reach = math.hypot(x, y, z)
        self.yaw = math.atan2(x, z) if x or z else math.pi
        self.pitch = 0.0
        self.turn(0, math.atan2(y, math.hypot(x, z)))

    def turn(self, yaw: float, pitch: float) -> None:
        self.yaw += yaw
        self.pitch = min(max(self.pitch + pitch, -_STEEPEST), _STEEPEST)

    def orbit(self, pivot: Floats, yaw: float, pitch: float) -> None:
        """The pivot keeps its place in the picture."""
        seen = self.view().axes @ (pivot - self.eye)
        self.turn(yaw, pitch)
        self.eye = pivot - seen @ self.view().axes

    def slide(self, right: float, up: float) -> None:
        self.eye = self.eye + np.array([right, up]) @ self.view().axes[:2]

    def zoom(self, toward: Floats, notches: float) -> None:
        distance = math.dist(self.eye, toward)
        wanted = distance * _ZOOM_PER_NOTCH ** min(max(notches, -20), 20)
        self.reach = min(max(wanted, min(distance, _CLOSEST_METRES)), max(distance, _FURTHEST_METRES))
        self.eye = toward + (self.eye - toward) * (self.reach / max(distance, 1e-9))

    def fly(self, right: float, up: float, forward: float) -> None:
        """In seconds at full speed, which is greater high above the ground."""
        axes = self.view().axes
        self.eye = self.eye + (right * axes[0] + up * UP + forward * axes[2]) * (8 + abs(self.eye[1]))

    def frame(self, box: Floats, size: Size, margin: float) -> None:
        """Back off until the (2, 3) box fits a picture `margin` times smaller."""
        view = self.view().fitted(size)
        middle = box.mean(axis=0)
        right, up, ahead = view.axes @ (corners_of(box) - middle).T
        needed = np.maximum(np.abs(right) / view.lens.across, np.abs(up) / view.lens.up) * margin - ahead
        self.reach = max(float(needed.max()), _CLOSEST_METRES)
        self.eye = middle - self.forward * self.reach


def corners_of(boxes: Floats) -> Floats:
    """(..., 8, 3) from (..., 2, 3). Bit 0 of a corner's number is x, 1 is y and 2 is z."""
    return np.asarray(boxes[..., np.arange(8)[:, None] >> np.arange(3) & 1, np.arange(3)])
