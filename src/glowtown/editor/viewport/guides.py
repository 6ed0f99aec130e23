"""The cell grid of the top view, and the compass."""

import math

import numpy as np

from glowtown.editor.viewport.camera import UP
from glowtown.editor.viewport.sketch import SHADE, WHITE, Rgba, Sketch, faded
from glowtown.level.level import Level

_BOLD_EVERY = 8
_CLOSEST_PIXELS = 5
"""Lines fade away as they come this close together."""
_INK: Rgba = (0.05, 0.07, 0.12, 1.0)
_NORTH: Rgba = (1.0, 0.36, 0.33, 1.0)
_COMPASS_PIXELS = 68
_LETTER_N = np.array([[(-3, 4), (-3, -4)], [(-3, -4), (3, 4)], [(3, 4), (3, -4)]])


def draw_grid(sketch: Sketch, level: Level, storey: int) -> None:
    """Over the part of the map that a camera which looks straight down can see."""
    projector = sketch.projector
    height = level.base_of(storey)
    if not level.paint.size or not projector.ahead((0, height, 0)):
        return
    origin = projector.pixels((0, height, 0))
    spacing = level.cell_metres / projector.metres_per_pixel((0, height, 0))
    cells = np.array(level.paint.shape[::-1])
    low, high = np.clip([origin, origin + cells * spacing], -1, np.add(projector.size, 1))
    if (low >= high).any():
        return
    for every, opacity in (1, 0.2), (_BOLD_EVERY, 0.3), (_BOLD_EVERY**2, 0.3):
        if (strength := min(every * spacing / projector.scale / _CLOSEST_PIXELS - 1, 1)) <= 0:
            continue
        for axis in (0, 1):
            places = origin[axis] + np.arange(0, cells[axis] + 1, every) * spacing
            places = places[(places >= 0) & (places < projector.size[axis])]
            ends = np.tile([low, high], (len(places), 1, 1))
            ends[..., axis] = np.floor(places)[:, None] + 0.5  # on a pixel's middle, so that all look alike
            sketch.lines(ends, faded(_INK, opacity * strength), 1)


def draw_compass(sketch: Sketch, north_degrees: float) -> None:
    """In the top right corner. North is so many degrees clockwise from the top of the map."""
    projector = sketch.projector
    scale = projector.scale
    right = projector.view.axes[0]
    north = np.array([math.sin(math.radians(north_degrees)), 0, -math.cos(math.radians(north_degrees))])
    way = np.array([north @ right, -north @ np.cross(UP, right)]) * scale
    side = way[::-1] * (-1, 1)
    inset = (_COMPASS_PIXELS / 2 + 12) * scale
    middle = np.array([projector.size[0] - inset, inset])
    sketch.dots(middle, faded(SHADE, 0.8), _COMPASS_PIXELS)
    for colour, tip in (WHITE, -way), (_NORTH, way):
        # Triangles would lie under the dial, so each half of the needle is a fan of lines.
        base = middle + np.linspace(-4, 4, 7)[:, None] * side + tip
        sketch.lines(np.stack([base, np.broadcast_to(middle + 16 * tip, base.shape)], axis=1), colour, 1.6)
    sketch.lines(middle + 25 * way + _LETTER_N * scale, WHITE, 1.6)
