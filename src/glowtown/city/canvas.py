"""A small painting kit for tiles that repeat without seams. Rectangles are (left, top, right, bottom) pixels."""

import functools

import numpy as np
from numpy.typing import ArrayLike

from glowtown.core.arrays import Bytes, Floats, Ints
from glowtown.core.variety import fraction

SIZE = 256
BAY = SIZE // 2
"""Pixels across one cell, and up one floor."""

Rect = tuple[int, int, int, int]
COLUMNS: Ints = np.arange(SIZE)[None, :]
ROWS: Ints = np.arange(SIZE)[:, None]


class Canvas:
    def __init__(self, planes: Floats) -> None:
        self._planes = planes
        """(4, height, width): red, green, blue and glassiness, from 0 to 255."""

    @staticmethod
    def of(colour: ArrayLike) -> "Canvas":
        return Canvas(np.zeros((4, SIZE, SIZE), np.float32)).fill((0, 0, SIZE, SIZE), colour)

    def bays(self, floor: int) -> list["Canvas"]:
        """Views of the two bays of the ground floor (0) or of upper floors (1)."""
        rows = self._planes[:, :BAY] if floor else self._planes[:, BAY:]
        return [Canvas(rows[..., :BAY]), Canvas(rows[..., BAY:])]

    def fill(self, rect: Rect, colour: ArrayLike, glass: float = 0) -> "Canvas":
        self._area(rect)[:] = np.array([*np.asarray(colour), glass * 255], np.float32)[:, None, None]
        return self

    def fade(self, rect: Rect, top: ArrayLike, bottom: ArrayLike, glass: float = 0) -> "Canvas":
        area = self._area(rect)
        area[:3] = np.linspace(np.asarray(top), np.asarray(bottom), area.shape[1]).T[:, :, None]
        area[3] = glass * 255
        return self

    def shade(self, rect: Rect, top: float, bottom: float | None = None) -> "Canvas":
        """Multiply by a factor, which may change from top to bottom."""
        area = self._area(rect)
        area[:3] *= np.float32(top) if bottom is None else _ramp(top, bottom, area.shape[1])
        return self

    def vary(self, pattern: ArrayLike, amount: ArrayLike) -> "Canvas":
        """Lighten and darken by a pattern that lies about zero. `amount` is one number, or one a channel."""
        self._planes[:3] *= 1 + np.asarray(amount, np.float32).reshape(-1, 1, 1) * np.asarray(pattern, np.float32)
        return self

    def cover(self, mask: ArrayLike, colour: ArrayLike) -> "Canvas":
        """Blend toward a colour, where `mask` runs from 0 to 1."""
        rgb = self._planes[:3]
        rgb += (np.asarray(colour, np.float32)[:, None, None] - rgb) * np.asarray(mask, np.float32)
        return self

    def store(self, pixels: Bytes) -> None:
        for channel, plane in enumerate(self._planes):
            pixels[..., channel] = plane.clip(0, 255).astype(np.uint8)

    def _area(self, rect: Rect) -> Floats:
        left, top, right, bottom = rect
        return self._planes[:, top:bottom, left:right]


@functools.cache
def _ramp(top: float, bottom: float, rows: int) -> Floats:
    return np.linspace(top, bottom, rows, dtype=np.float32)[:, None]


@functools.cache
def noise(across: int, down: int | None = None) -> Floats:
    """Smooth noise from -1 to 1, with this many bumps across and down the tile."""
    down = down or across
    field = fraction("noise", across, ROWS[:down], COLUMNS[:, :across]) * 2 - 1
    for bumps in (down, across):
        cell, offset = np.divmod(np.arange(SIZE) * bumps, SIZE)
        t = (offset / SIZE).astype(np.float32)[:, None]
        field = (field[cell] + (field[(cell + 1) % bumps] - field[cell]) * (t * t * (3 - 2 * t))).T
    smooth = np.ascontiguousarray(field)
    smooth.flags.writeable = False
    return smooth


def blocks(colour: ArrayLike, joint: ArrayLike, width: int, height: int, spread: ArrayLike, bond: int = 1) -> Canvas:
    """Bricks, slabs or boards, each of its own shade. With `bond`, every other course is shifted by half."""
    course = ROWS[: SIZE // height]
    column = (COLUMNS + course % 2 * (bond * width // 2)) % SIZE
    shades = fraction("blocks", width, course, COLUMNS[:, : SIZE // width]) * 2 - 1
    canvas = Canvas.of(colour).vary(shades[course, column // width].repeat(height, axis=0), spread)
    return canvas.cover((ROWS % height == 0) | (column % width == 0).repeat(height, axis=0), joint)
