"""Paints the ground, roofs, rooms and cracks."""

from collections.abc import Callable

import numpy as np

from glowtown.city.textures.canvas import BAY, COLUMNS, ROWS, SIZE, Canvas, blocks, noise
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Floats
from glowtown.core.variety import fraction

_ROAD_PAINT = (236, 232, 216)


def _cracks() -> Canvas:
    """Cracks spread from the middle of each bay. Each stage adds to those of the last."""
    x, y = COLUMNS[:, :BAY] - 63.5, ROWS[:BAY] - 63.5
    radius = np.sqrt(x * x + y * y)
    soot = np.clip(1 - radius / 66 + noise(16)[:BAY, :BAY] * 0.12, 0, 1) * np.clip((64 - radius) / 8, 0, 1)
    lines = np.zeros((BAY, BAY), np.float32)
    planes = np.zeros((4, SIZE, SIZE), np.float32)
    for stage, (count, length) in enumerate([(4, 52), (4, 70), (5, 84)]):
        for crack in range(count):
            _draw_crack(lines, (crack + stage / 3) / count, length, seed=stage * 100 + crack)
        chipped = soot + noise(32)[:BAY, :BAY] * 0.22 > 1.15 - 0.27 * stage
        shade = (1 - lines * 0.72) * (1 - soot * (0.25 + 0.15 * stage)) * (1 - chipped * 0.45)
        planes[stage] = np.tile(255 * shade, (2, 2))
    return Canvas(planes)


def _draw_crack(lines: Floats, turn: float, length: int, seed: int) -> None:
    step = np.arange(length * 2)
    angle = turn * 2 * np.pi + (fraction("crack", seed, (step + seed * 7) // 22) - 0.5) * 1.5
    x, y = (np.cumsum(part / 2) + BAY / 2 for part in (np.cos(angle), np.sin(angle)))
    inside = (np.minimum(x, y) >= 0) & (np.maximum(x, y) < BAY - 1)
    column, row, strength = x[inside].astype(int), y[inside].astype(int), 1 - step[inside] / len(step)
    lines[row, column] = np.maximum(lines[row, column], 0.55 + 0.45 * strength)
    lines[row + 1, column + 1] = np.maximum(lines[row + 1, column + 1], strength**3 * 0.7)


def _grass(colour: tuple[int, int, int], flowers: tuple[int, int, int]) -> Canvas:
    """Tufts and flowers are small and even, since anything larger would show the tile repeating."""
    canvas = Canvas.of(colour).vary(noise(8), (0.035, 0.02, 0.02)).vary(noise(32), 0.03)
    tufts = np.clip((noise(64) + 0.6 * noise(16) - 0.55) * 4, 0, 1)
    canvas.vary(tufts - 0.2, (-0.13, -0.08, -0.1)).vary(noise(128), (0.06, 0.05, 0.04))
    return canvas.cover((fraction("flowers", 0, ROWS // 3, COLUMNS // 3) < 0.006) * 0.75, flowers)


def _asphalt() -> Canvas:
    return Canvas.of((88, 91, 100)).vary(noise(256), 0.05).vary(noise(64), 0.02)


def _lane_line() -> Canvas:
    return _asphalt().cover((np.abs(ROWS - 127.5) < 4) & (np.abs(COLUMNS % BAY - 63.5) < 36), _ROAD_PAINT)


def _crossing() -> Canvas:
    stripes = (np.abs(COLUMNS % 42.67 - 21) < 11) & (np.abs(ROWS % BAY - 63.5) < 48)
    return _asphalt().cover(stripes * (0.88 + 0.1 * noise(64)), _ROAD_PAINT)


def _water() -> Canvas:
    crests = np.clip(noise(8, 32) * 0.6 + noise(16, 64) * 0.5 - 0.45, 0, 1)
    canvas = Canvas.of((0, 0, 0)).fill((0, 0, SIZE, SIZE), (52, 134, 170), glass=0.8)
    return canvas.vary(noise(4, 16), 0.04).cover(crests, (170, 216, 230))


def _roof_tiles() -> Canvas:
    canvas = blocks((236, 236, 236), (176, 170, 170), 16, 16, 0.07)
    return canvas.vary(ROWS % 16 / 8 - 1, 0.09).vary(noise(8), 0.03)


def _roof_deck() -> Canvas:
    canvas = blocks((226, 226, 226), (190, 190, 192), 128, 64, 0.04).vary(ROWS % 64 // 2 == 1, 0.06)
    return canvas.vary(noise(256), 0.04).vary(noise(8), 0.02)


def _room() -> Canvas:
    canvas = Canvas.of((230, 220, 200)).vary(noise(32), 0.015)
    for bay in canvas.bays(0) + canvas.bays(1):
        bay.fill((0, 94, BAY, BAY), (150, 170, 160)).fill((0, 92, BAY, 95), (244, 240, 230))
        bay.fill((0, 121, BAY, BAY), (244, 240, 230)).shade((0, 0, BAY, 36), 0.72, 1)
    return canvas


def _room_windows() -> Canvas:
    canvas = _room()
    for bay in canvas.bays(0) + canvas.bays(1):
        bay.fill((34, 31, 94, 91), (250, 248, 240))
        for left in (38, 66):
            bay.fade((left, 35, left + 24, 87), (176, 216, 255), (240, 250, 255))
    return canvas


SURFACE_PAINTERS: dict[Tile, Callable[[], Canvas]] = {
    Tile.CRACKS: _cracks,
    Tile.PAVING: lambda: blocks((188, 182, 172), (154, 148, 140), 32, 32, 0.035, 0).vary(noise(128), 0.025),
    Tile.MEADOW: lambda: _grass((130, 160, 92), (232, 214, 120)),
    Tile.LAWN: lambda: _grass((112, 158, 82), (240, 242, 222)),
    Tile.ASPHALT: _asphalt,
    Tile.LANE_LINE: _lane_line,
    Tile.CROSSING: _crossing,
    Tile.WATER: _water,
    Tile.QUAY: lambda: blocks((186, 176, 160), (134, 126, 116), 32, 16, 0.09).vary(noise(64), 0.04),
    Tile.CEILING: lambda: blocks((250, 246, 238), (206, 200, 190), 64, 64, 0.02, 0),
    Tile.TRIM: lambda: Canvas.of((228, 224, 214)).vary(noise(128), 0.02).vary(noise(16), 0.015),
    Tile.RUBBLE: lambda: Canvas.of((196, 180, 164)).vary(noise(64), 0.14).vary(noise(128), 0.15),
    Tile.ROOF_TILES: _roof_tiles,
    Tile.ROOF_DECK: _roof_deck,
    Tile.FLOORBOARDS: lambda: blocks((176, 132, 90), (120, 86, 58), 128, 8, 0.1).vary(noise(8, 128), 0.05),
    Tile.ROOM: _room,
    Tile.ROOM_WINDOWS: _room_windows,
}
