"""Paints the city's texture array. `tiles` names its layers."""

import numpy as np

from glowtown.city.facades import FACADES
from glowtown.city.textures.canvas import SIZE
from glowtown.city.textures.facades import FACADE_PAINTERS
from glowtown.city.textures.surfaces import SURFACE_PAINTERS
from glowtown.city.tiles import FIRST_FACADE_TILE, TILE_NAMES, Tile
from glowtown.core.arrays import Bytes
from glowtown.core.jobs import Job


def paint_tiles() -> Job[Bytes]:
    """(tiles, SIZE, SIZE, 4): sRGB colour, with alpha saying where there is glass."""
    pixels = np.empty((len(TILE_NAMES), SIZE, SIZE, 4), np.uint8)
    for tile in Tile:
        SURFACE_PAINTERS[tile]().store(pixels[tile])
        yield tile / len(pixels)
    for index, facade in enumerate(FACADES):
        blank = FIRST_FACADE_TILE + 2 * index
        paint_wall, add_windows = FACADE_PAINTERS[facade.name]
        canvas = paint_wall()
        canvas.store(pixels[blank])
        add_windows(canvas)
        canvas.store(pixels[blank + 1])
        yield blank / len(pixels)
    return pixels
