"""Lines, dots and triangles to go over the 3D view, in its pixels."""

import numpy as np
from numpy.typing import ArrayLike

from glowtown.core.arrays import Floats
from glowtown.editor.viewport.camera import Projector, corners_of

Rgba = tuple[float, float, float, float]
SELECTED: Rgba = (1.0, 0.62, 0.1, 1.0)
WHITE: Rgba = (1.0, 1.0, 1.0, 1.0)
SHADE: Rgba = (0.05, 0.06, 0.09, 0.6)
WRONG: Rgba = (1.0, 0.15, 0.65, 1.0)
_TURNS = np.linspace(0, 2 * np.pi, 48, endpoint=False)
CIRCLE = np.stack([np.cos(_TURNS), np.zeros_like(_TURNS), np.sin(_TURNS)], axis=1)
"""Level, and of radius 1."""
_EDGES = np.array([(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit])


def faded(colour: Rgba, opacity: float) -> Rgba:
    return *colour[:3], opacity


class Sketch:
    """Triangles lie under all lines, and later lines over earlier ones. Widths are in logical pixels."""

    def __init__(self, projector: Projector) -> None:
        self.projector = projector
        self._lines: list[Floats] = [np.empty((0, 9))]
        self._triangles: list[Floats] = [np.empty((0, 6))]

    def line_rows(self) -> Floats:
        """(n, 9): both ends, half the width, and the colour."""
        return np.concatenate(self._lines).astype(np.float32)

    def triangle_rows(self) -> Floats:
        """(3n, 6): a corner and its colour."""
        return np.concatenate(self._triangles).astype(np.float32)

    def lines(self, ends: ArrayLike, colour: ArrayLike, width: float) -> None:
        """`ends` is (n, 2, 2). Give one colour, or one for each."""
        flat = np.reshape(ends, (-1, 4))
        rows = np.empty((len(flat), 9))
        rows[:, :4], rows[:, 4], rows[:, 5:] = flat, width * self.projector.scale / 2, colour
        self._lines.append(rows)

    def dots(self, pixels: ArrayLike, colour: ArrayLike, width: float) -> None:
        self.lines(np.tile(np.reshape(pixels, (-1, 2)), 2), colour, width)

    def polygon(self, corners: Floats, fill: Rgba, edge: Rgba, width: float = 1.5) -> None:
        """A convex one."""
        self.fill(corners[None], fill)
        self.lines(looped(corners), edge, width)

    def fill(self, polygons: Floats, colour: Rgba) -> None:
        """(n, sides, 2)"""
        fan = [(0, corner, corner + 1) for corner in range(1, polygons.shape[1] - 1)]
        corners = polygons[:, fan].reshape(-1, 2)
        self._triangles.append(np.column_stack([corners, np.broadcast_to(colour, (len(corners), 4))]))

    def wires(self, ends: Floats, colour: Rgba, width: float = 2) -> None:
        """(n, 2, 3), in the world. A dark edge makes them show on anything."""
        pixels = self.projector.segments(ends)
        self.lines(pixels, faded(SHADE, SHADE[3] * colour[3] / 2), width + 2)
        self.lines(pixels, colour, width)

    def sheets(self, polygons: Floats, colour: Rgba) -> None:
        """(n, sides, 3), in the world."""
        self.fill(self.projector.pixels(polygons[self.projector.ahead(polygons).all(axis=1)]), colour)

    def boxes(self, boxes: Floats, colour: Rgba) -> None:
        self.wires(box_edges(boxes), colour)


def box_edges(boxes: Floats) -> Floats:
    """(12n, 2, 3), from (n, 2, 3)."""
    return corners_of(boxes)[..., _EDGES, :].reshape(-1, 2, 3)


def looped(points: Floats) -> Floats:
    """The sides of a polygon, as pairs of ends."""
    return np.stack([points, np.roll(points, -1, axis=0)], axis=1)
