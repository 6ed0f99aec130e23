"""The editor's camera. Angles are in radians."""

import math

import numpy as np
from numpy.typing import ArrayLike

from glowtown.core.arrays import Floats, vec3
from glowtown.editor.viewport.projector import UP
from glowtown.render.camera.cameras import heading
from glowtown.render.camera.view import Lens, View

_LENS = Lens(0.8, 0.45)
_STEEPEST = math.radians(89.5)
_CLOSEST_METRES, _FURTHEST_METRES = 0.4, 20_000.0
_ZOOM_PER_NOTCH = 0.85


class EditorCamera:
    """It starts facing the way that a game's follow camera does."""

    def __init__(self, lens: Lens = _LENS) -> None:
        self._lens = lens
        self.yaw, self.pitch = math.radians(-135), math.radians(-40)
        self.reach = 20.0
        """How far off the things of interest are. It sets the pace where nothing is under the cursor."""
        self.eye: Floats = -self.forward * self.reach

    @property
    def forward(self) -> Floats:
        return np.array(heading(self.yaw, self.pitch))

    def view(self) -> View:
        return View(vec3(self.eye), vec3(self.eye + self.forward * self.reach), self._lens)

    def look(self, eye: ArrayLike, target: ArrayLike) -> None:
        x, y, z = np.subtract(target, eye).tolist()
        if not math.hypot(x, y, z):
            raise ValueError("The camera's eye and target are the same point. Move one of them.")
        self.eye, self.reach = np.array(eye, np.float64), math.hypot(x, y, z)
        self.yaw, self.pitch = math.atan2(x, z) if x or z else math.pi, 0.0
        self.turn(0, math.atan2(y, math.hypot(x, z)))

    def turn(self, yaw: float, pitch: float) -> None:
        self.yaw, self.pitch = self.yaw + yaw, min(max(self.pitch + pitch, -_STEEPEST), _STEEPEST)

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

    def frame(self, box: Floats, size: tuple[int, int], margin: float) -> None:
        """Back off until the (2, 3) box fits a picture `margin` times smaller."""
        view, middle = self.view().fitted(size), box.mean(axis=0)
        right, up, ahead = view.axes @ (corners_of(box) - middle).T
        needed = np.maximum(np.abs(right) / view.lens.across, np.abs(up) / view.lens.up) * margin - ahead
        self.reach = max(float(needed.max()), _CLOSEST_METRES)
        self.eye = middle - self.forward * self.reach


def corners_of(boxes: Floats) -> Floats:
    """(..., 8, 3) from (..., 2, 3). Bit 0 of a corner's number is x, 1 is y and 2 is z."""
    return np.asarray(boxes[..., np.arange(8)[:, None] >> np.arange(3) & 1, np.arange(3)])
