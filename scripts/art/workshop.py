"""Closed shapes for the city's modelling kit, and the step from them to a model that is drawn in one call."""

from collections.abc import Sequence

import numpy as np

from glowtown.city.dressing.modelling import Modeller, Ring, Surface, oblong, ring
from glowtown.core.arrays import Float3
from glowtown.core.colour import to_linear, to_srgb
from glowtown.mesh.model import Animation, Image, Material, Model, Node, Part

_BRIGHTEST = 2.0
_PALETTE_SIZE = 64
_LAMPLIKE = 20


def paint(colour: str, glow: int = 0) -> Surface:
    """At a `glow` of 50 it shines in its own colour, and at 100, the most, twice as brightly."""
    red, green, blue = bytes.fromhex(colour)
    return Surface((red, green, blue), glow=glow)


class Workshop(Modeller):
    def solid(self, rings: Sequence[Ring], surface: Surface, top: Surface | None = None) -> None:
        self.loft(rings, surface, top or surface)
        self.face(rings[0][::-1], surface)

    def block(self, size: Float3, foot: Float3, surface: Surface, top: Surface | None = None, taper: float = 1) -> None:
        """A box with an underside. Its top is `taper` times as wide and deep as its foot."""
        (width, height, depth), (x, y, z) = size, foot
        levels = ((y, 0.5), (y + height, taper / 2))
        self.solid([oblong(width * k, z - depth * k, z + depth * k, level, x) for level, k in levels], surface, top)

    def turned(
        self, profile: Sequence[tuple[float, float]], surface: Surface, x: float = 0, z: float = 0, sides: int = 8
    ) -> None:
        """`profile` has a radius and a height for each ring, from the bottom up."""
        self.solid([ring(sides, radius, y, x, z, 0.5) for radius, y in profile], surface)

    def bar(self, start: Float3, stop: Float3, radius: float, surface: Surface, sides: int = 4) -> None:
        along = np.subtract(stop, start) / np.linalg.norm(np.subtract(stop, start))
        across = np.cross(along, (0, 0, 1) if abs(along[2]) < 0.9 else (1, 0, 0))
        across /= np.linalg.norm(across)
        section = np.array(ring(sides, radius, 0, twist=0.5)) @ np.array([across, along, np.cross(across, along)])
        self.solid([[tuple(corner) for corner in (section + end).tolist()] for end in (start, stop)], surface)


def assemble(
    pieces: Sequence[Workshop],
    nodes: Sequence[Node] = (Node("model", parts=(0,)),),
    animations: Sequence[Animation] = (),
    least_glow: int = 5,
) -> Model:
    """Colours and glows are texels of two strips, so one material serves. `least_glow` keeps it visible by night."""
    palette: dict[tuple[float, ...], int] = {}
    parts = []
    for shape in (piece.shape() for piece in pieces):
        glow = np.maximum(shape.vertices["glow"], least_glow)
        # An even glow would flatten its form, so a faint one is strongest on top, and weakest at the sides.
        facing = np.array([0.35, 1, 0.6])[np.abs(shape.vertices["normal"]).argmax(axis=1)]
        surfaces = np.column_stack([shape.vertices["colour"], np.where(glow < _LAMPLIKE, glow * facing, glow)]).tolist()
        texels = np.array([palette.setdefault(tuple(surface), len(palette)) for surface in surfaces])
        uvs = np.column_stack([(texels + 0.5) / _PALETTE_SIZE, np.full(len(texels), 0.5)]).astype(np.float32)
        normals = shape.vertices["normal"].astype(np.float32)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        parts.append(Part(shape.vertices["position"].copy(), shape.triangles, 0, normals, uvs))

    table = np.array(list(palette))
    colours, glows = np.full((2, 1, _PALETTE_SIZE, 4), 255, np.uint8)
    colours[0, : len(table), :3] = table[:, :3]
    glows[0, : len(table), :3] = np.rint(255 * to_srgb(to_linear(table[:, :3] / 255) * table[:, 3:] / 100))
    material = Material("palette", image=0, nearest=True, emissive=(_BRIGHTEST,) * 3, emissive_image=1)
    images = (Image("colours", colours), Image("glows", glows))
    return Model(tuple(parts), (material,), tuple(nodes), images, animations=tuple(animations))
