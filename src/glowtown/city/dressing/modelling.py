"""A small kit for flat-shaded models. They stand on the origin, in metres, and face +Z."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Float3

NEAR, MIDDLE, FAR, SPECK = DETAILS = range(4)
VERTEX = np.dtype(
    [
        ("position", np.float32, 3),
        ("normal", np.int8, 3),
        ("glow", np.int8),  # at night, up to 127
        ("colour", np.uint8, 3),
        ("painted", np.uint8),  # 1 if its thing's own colour multiplies it
    ]
)
Ring = Sequence[Float3]
"""Anticlockwise, from above."""


@dataclass(frozen=True)
class Surface:
    colour: tuple[int, int, int]
    painted: bool = False
    glow: int = 0


PAINT = Surface((255, 255, 255), painted=True)


@dataclass(frozen=True, eq=False)
class Shape:
    vertices: NDArray[Any]
    triangles: NDArray[np.uint32]
    """(n, 3)"""


def ring(sides: int, radius: float, y: float, x: float = 0, z: float = 0, twist: float = 0) -> Ring:
    """`twist` is in sides. The rounding hides the differences between platforms' sines."""
    angles = [(step + twist) * math.tau / sides for step in range(sides)]
    return [(round(x + radius * math.cos(a), 3), y, round(z - radius * math.sin(a), 3)) for a in angles]


def oblong(half_width: float, back: float, front: float, y: float, x: float = 0) -> Ring:
    """Its sides run: right, back, left, front."""
    left, right = x - half_width, x + half_width
    return [(right, y, front), (right, y, back), (left, y, back), (left, y, front)]


class Modeller:
    def __init__(self) -> None:
        self._corners: list[tuple[Float3, Float3, Float3]] = []
        self._surfaces: list[tuple[int, ...]] = []

    def face(self, corners: Sequence[Float3], surface: Surface, both_sides: bool = False) -> None:
        for second, third in itertools.pairwise(corners[1:]):
            if len({corners[0], second, third}) == 3:
                self._corners.append((corners[0], second, third))
                self._surfaces.append((*surface.colour, surface.painted, surface.glow))
        if both_sides:
            self.face(corners[::-1], surface)

    def loft(self, rings: Sequence[Ring], surface: Surface, top: Surface | None = None) -> None:
        """Joins each ring to the next above it. Without a `top` it is left open."""
        for low, high in itertools.pairwise(rings):
            for this in range(len(low)):
                following = (this + 1) % len(low)
                self.face([low[following], high[following], high[this], low[this]], surface)
        if top:
            self.face(rings[-1], top)

    def box(self, size: Float3, foot: Float3, surface: Surface, top: Surface | None = None) -> None:
        """It has no underside."""
        width, height, depth = size
        x, y, z = foot
        rings = [oblong(width / 2, z - depth / 2, z + depth / 2, level, x) for level in (y, y + height)]
        self.loft(rings, surface, top or surface)

    def panel(self, left: float, right: float, low: float, high: float, z: float, surface: Surface) -> None:
        """Upright. It faces +Z if `left` is less than `right`, and otherwise -Z."""
        self.face([(left, low, z), (right, low, z), (right, high, z), (left, high, z)], surface)

    def shape(self, leafy: bool = False, smooth: bool = False) -> Shape:
        """A `leafy` one's paint darkens toward the ground. A `smooth` one is shaded as a ball, from fewer vertices."""
        corners = np.array(self._corners)
        surfaces = np.array(self._surfaces)[:, None]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None]
        heights = corners[..., 1:2] / corners[..., 1].max(initial=0.01)
        shade = 1 - 0.3 * (1 - heights)
        if smooth:
            normals = corners - (0, corners[..., 1].max() * 0.4, 0)
        else:  # or facets would vanish in the shade
            shade -= 0.035 * (np.arange(len(corners)) * 7 % 4)[:, None, None]
        vertices = np.zeros((len(corners), 3), VERTEX)
        vertices["position"] = corners
        vertices["normal"] = np.rint(127 * normals / np.sqrt((normals * normals).sum(axis=-1, keepdims=True)))
        vertices["colour"] = surfaces[..., :3] * np.where(leafy * surfaces[..., 3:4], shade, 1)
        vertices["painted"], vertices["glow"] = surfaces[..., 3], surfaces[..., 4]
        distinct, index = np.unique(vertices.ravel().view(f"V{VERTEX.itemsize}"), return_inverse=True)
        return Shape(distinct.view(VERTEX), index.astype(np.uint32).reshape(-1, 3))
