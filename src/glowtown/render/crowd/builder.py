"""Builds the built-in figures from tubes, patches and cards, each tied to a limb. Their shaders pose and paint them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glowtown.core.arrays import Floats
from glowtown.gpu.device import Layout

# Position; a normal, or a card's axis; limb, whether beyond its second joint, side and paint; card offset and shade.
VERTEX: Layout = (("float", 3), ("float", 3), ("float", 4), ("float", 3))
Limb = IntEnum("Limb", "TRUNK HEAD ARM LEG GROUND", start=0)
Bone = tuple[Limb, int, int]
"""A limb, 1 for its far part (jaw, forearm or shin), and -1 or 1 for its side."""
Ring = tuple[float, float, float, float]
"""Height, half width, half depth, and how far forward its middle is."""
Joint = tuple[float, ...]
"""x, y, z, half width and half depth."""

_OUTLINES = {
    3: ((0, 1.3), (1.2, -0.8), (-1.2, -0.8)),
    4: ((1, 1), (1, -1), (-1, -1), (-1, 1)),
    8: ((0.68, 1), (1, 0.55), (1, -0.55), (0.6, -1), (-0.6, -1), (-1, -0.55), (-1, 0.55), (-0.68, 1)),
}
_TATTERS = np.array([0.9, -0.5, 0.6, -0.8, 1.0, -0.3, 0.4, -1.0])
_SIDEWAYS = {Limb.ARM: 0.25, Limb.LEG: 0.11}


@dataclass(frozen=True, eq=False)
class Figure:
    vertices: Floats
    indices: NDArray[np.uint32]
    body_triangles: int
    """The rest are the dark patch that stands in for a shadow."""


class Builder:
    """Figures are 1.8 m tall and face +Z, with their arms hanging. A limb's x is measured from its own middle."""

    def __init__(self, finest_metres: float = 0.0) -> None:
        """With `finest_metres`, it is plainer, for afar: round tubes are square, and narrower parts are left out."""
        self._finest = finest_metres
        self._vertices: list[Floats] = []
        self._triangles: list[tuple[int, int, int]] = []
        self._count = self._body_triangles = 0

    def tube(
        self, bone: Bone, paint: int, sides: int, *rings: Ring, caps: str = "", torn: float = 0, shade: float = 1
    ) -> None:
        """Rings go upward. `caps` may name the "top" and the "bottom", and `torn` makes the lowest ring ragged."""
        x, z = self._outline(sides)
        sides = len(x)
        loops = np.array([np.stack([x * wide, np.full(sides, y), z * deep + on], 1) for y, wide, deep, on in rings])
        loops[0, :, 1] += torn * _TATTERS[:sides]
        self._skin(bone, paint, loops, caps, shade)

    def strut(self, bone: Bone, paint: int, sides: int, *joints: Joint, shade: float = 1) -> None:
        """A closed tube that runs any way. Its width lies along X, unless it runs that way itself."""
        points, widths, depths = np.split(np.array(joints), [3, 4], axis=1)
        along = points[-1] - points[0]
        along /= np.sqrt(along @ along)
        ahead = np.cross((0, 1, 0) if abs(along[0]) > 0.99 else (1, 0, 0), along)
        ahead /= np.sqrt(ahead @ ahead)
        x, z = self._outline(sides)[..., None]
        loops = points[:, None] + x * widths[:, None] * np.cross(along, ahead) + z * depths[:, None] * ahead
        self._skin(bone, paint, loops, "top bottom", shade)

    def _outline(self, sides: int) -> Floats:
        """(2, n): its x and z."""
        return np.array(_OUTLINES[min(sides, 4) if self._finest else sides]).T

    def _skin(self, bone: Bone, paint: int, loops: Floats, caps: str, shade: float) -> None:
        if self._finest:
            if np.sort(np.ptp(loops, axis=(0, 1)))[1] < self._finest:
                return
            loops = loops[[0, -1]] if len(loops) < 4 else loops[[0, -2, -1]]
        quads = np.stack([loops[:-1], np.roll(loops[:-1], -1, 1), np.roll(loops[1:], -1, 1), loops[1:]], axis=2)
        for quad in quads.reshape(-1, 4, 3):
            self.patch(bone, paint, quad, shade)
        for name, loop in (("top", loops[-1]), ("bottom", loops[0, ::-1])):
            if name in caps:
                self.patch(bone, paint, loop, shade)

    def patch(self, bone: Bone, paint: int, corners: ArrayLike, shade: ArrayLike = 1) -> None:
        """A flat polygon, anticlockwise."""
        points = np.array(corners, np.float64)
        ax, ay, az = (points[2] - points[0]).tolist()
        bx, by, bz = (points[-1] - points[1]).tolist()
        normal = np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
        self._add(bone, paint, points, normal / np.sqrt(normal @ normal), 0, shade)

    def decal(self, bone: Bone, paint: int, z: float, outline: Sequence[tuple[float, float]], shade: float = 1) -> None:
        """A patch that faces forward, however its outline is wound."""
        if self._finest:
            return
        (ax, ay), (bx, by), (cx, cy) = outline[:3]
        wound = outline if (bx - ax) * (cy - ay) > (by - ay) * (cx - ax) else outline[::-1]
        self.patch(bone, paint, [(x, y, z) for x, y in wound], shade)

    def card(self, bone: Bone, *corners: tuple[int, float, float, float, float]) -> None:
        """It turns about its limb to face the viewer. A corner is a paint, a height, offsets right and up, a shade."""
        paints, heights, right, up, shades = np.array(corners).T
        points = np.outer(heights, (0, 1, 0)).astype(np.float64)
        self._add(bone, paints, points, (0, 1, 0), np.stack([right, up], axis=1), shades)

    def figure(self) -> Figure:
        vertices = np.concatenate(self._vertices).astype(np.float32)
        return Figure(vertices, np.array(self._triangles, np.uint32), self._body_triangles)

    def _add(
        self, bone: Bone, paint: ArrayLike, points: Floats, normal: ArrayLike, offsets: ArrayLike, shade: ArrayLike
    ) -> None:
        rows = np.zeros((len(points), 13))
        rows[:, :3], rows[:, 3:6], rows[:, 6:9], rows[:, 9] = points, normal, bone, paint
        rows[:, 10:12], rows[:, 12] = offsets, shade
        rows[:, 0] += _SIDEWAYS.get(bone[0], 0) * bone[2]
        self._vertices.append(rows)
        self._triangles += [(self._count, self._count + at, self._count + at + 1) for at in range(1, len(rows) - 1)]
        self._count += len(rows)
        if bone[0] != Limb.GROUND:
            self._body_triangles = len(self._triangles)
