"""Where a picture is taken from: its matrix, its rays, and what it can see."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from glowtown.core.arrays import Bools, Float3, Floats


@dataclass(frozen=True)
class Lens:
    """The widest that a picture may be, as tangents of half angles. A window of any shape fits inside."""

    across: float
    up: float

    def fitted(self, aspect: float) -> "Lens":
        up = min(self.up, self.across / aspect)
        return Lens(up * aspect, up)


WIDE_LENS = Lens(1.4, 0.6)


@dataclass(frozen=True)
class View:
    eye: Float3
    target: Float3
    lens: Lens = WIDE_LENS
    subject: Float3 | None = None
    """The feet of someone who must stay in sight, whatever stands in the way."""
    cuts_away: bool = True
    """Whether buildings that hide the subject are cut down. A camera that stops at walls has no need."""
    is_players: bool = False
    """Whether it is the player's own camera, which may carry entities."""

    def fitted(self, size: tuple[int, int]) -> "View":
        lens = self.lens.fitted(size[0] / size[1])
        return View(self.eye, self.target, lens, self.subject, self.cuts_away, self.is_players)

    @cached_property
    def directions(self) -> tuple[Float3, Float3, Float3]:
        """Right, up and forward. Looking straight down, north is up.

        Every frame does sums with them, and for so few numbers plain Python is quicker than NumPy.
        """
        x, y, z = (to - at for at, to in zip(self.eye, self.target, strict=True))
        length = math.hypot(x, y, z)
        level = math.hypot(x, z)
        right_x, right_z = (-z / level, x / level) if level > length * 1e-9 else (1.0, 0.0)
        x, y, z = x / length, y / length, z / length
        up = -right_z * y, right_z * x - right_x * z, right_x * y
        return (right_x, 0.0, right_z), up, (x, y, z)

    @cached_property
    def axes(self) -> Floats:
        """The `directions`, as (3, 3)."""
        return np.array(self.directions)

    def ray(self, x: float, y: float) -> Float3:
        """The unit direction through a point of the picture, which runs from -1 to 1, rightward and upward."""
        x, y = x * self.lens.across, y * self.lens.up
        dx, dy, dz = (x * right + y * up + forward for right, up, forward in zip(*self.directions, strict=True))
        length = math.hypot(dx, dy, dz)
        return dx / length, dy / length, dz / length

    def corner_rays(self) -> Floats:
        return np.array([self.ray(x, y) for x in (-1, 1) for y in (-1, 1)])

    def matrix(self, near: float, far: float) -> Floats:
        """(4, 4): takes a world position, as a column, to clip space."""
        right, up, forward = self.directions
        i, j, k = self.eye
        scales = 1 / self.lens.across, 1 / self.lens.up, (far + near) / (far - near), 1
        rows = zip((right, up, forward, forward), scales, strict=True)
        matrix = np.array([(x * by, y * by, z * by, -(x * i + y * j + z * k) * by) for (x, y, z), by in rows])
        matrix[2, 3] -= 2 * far * near / (far - near)
        return matrix


def visible_boxes(matrix: Floats, boxes: Floats) -> Bools:
    """Which of these (n, 2, 3) boxes may reach into the frustum of a `View.matrix`."""
    corner_weights, offsets, _ = _planes(matrix.astype(np.float64, copy=False).tobytes())
    return np.asarray((corner_weights @ boxes.reshape(-1, 6).T + offsets).min(axis=0) >= 0)


def visible_spheres(matrix: Floats, spheres: Floats) -> Bools:
    """The same for (5, n) spheres: rows of x, y, z, ones and radii."""
    return np.asarray((_planes(matrix.astype(np.float64, copy=False).tobytes())[2] @ spheres).min(axis=0) >= 0)


@lru_cache(maxsize=4)
def _planes(matrix_bytes: bytes) -> tuple[Floats, Floats, Floats]:
    """Every painter culls by its pass's six planes: as weights of a box's corners, as offsets, and for spheres."""
    matrix = np.frombuffer(matrix_bytes).reshape(4, 4)
    planes = np.concatenate([matrix[3] + matrix[:3], matrix[3] - matrix[:3]])
    normals = planes[:, :3]
    lengths = np.sqrt((normals * normals).sum(axis=1, keepdims=True))
    corner_weights = np.concatenate([np.minimum(normals, 0), np.maximum(normals, 0)], axis=1)
    return corner_weights, planes[:, 3:], np.concatenate([planes, lengths], axis=1).astype(np.float32)
