"""Paints the city's texture array: the ground, roofs, rooms and cracks, and each facade. `tiles` names its layers.

A facade's windows are painted over its blank wall. A doorway is cut from a ground-floor bay between columns 32 and 96,
below row 30, so a ground-floor window either fits within that, or is wide enough to look right with a door in it.
"""

from collections.abc import Callable

import numpy as np

from glowtown.city.canvas import BAY, COLUMNS, ROWS, SIZE, Canvas, Rect, blocks, noise
from glowtown.city.facades import FACADES
from glowtown.city.tiles import FIRST_FACADE_TILE, TILE_NAMES, Tile
from glowtown.core.arrays import Bytes, Floats
from glowtown.core.jobs import Job
from glowtown.core.variety import fraction
from glowtown.level.legend import Colour

_ROAD_PAINT = (236, 232, 216)

_WHITE = (246, 243, 234)
_STONE = (222, 212, 192)
_IRON = (52, 56, 62)
_CURTAINS = ((232, 220, 196), (196, 110, 96))


def paint_tiles() -> Job[Bytes]:
    """(tiles, SIZE, SIZE, 4): sRGB colour, with alpha saying where there is glass."""
    pixels = np.empty((len(TILE_NAMES), SIZE, SIZE, 4), np.uint8)
    for tile in Tile:
        _SURFACE_PAINTERS[tile]().store(pixels[tile])
        yield tile / len(pixels)
    for index, facade in enumerate(FACADES):
        blank = FIRST_FACADE_TILE + 2 * index
        paint_wall, add_windows = _FACADE_PAINTERS[facade.name]
        canvas = paint_wall()
        canvas.store(pixels[blank])
        add_windows(canvas)
        canvas.store(pixels[blank + 1])
        yield blank / len(pixels)
    return pixels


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
    column, row = x[inside].astype(int), y[inside].astype(int)
    strength = 1 - step[inside] / len(step)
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


def _indoor_wall(canvas: Canvas, dado: Colour | None, skirting: Colour) -> Canvas:
    for bay in canvas.bays(0) + canvas.bays(1):
        if dado:
            bay.fill((0, 94, BAY, BAY), dado).fill((0, 92, BAY, 95), skirting)
        bay.fill((0, 122, BAY, BAY), skirting).shade((0, 12, BAY, 34), 0.8, 1).shade((0, 108, BAY, 122), 1, 0.88)
    return canvas


_SURFACE_PAINTERS: dict[Tile, Callable[[], Canvas]] = {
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
    Tile.CARPET: lambda: blocks((222, 222, 222), (204, 204, 204), 32, 32, 0.03, 0).vary(noise(256), 0.06),
    Tile.FLOOR_TILES: lambda: blocks((240, 240, 236), (186, 186, 184), 16, 16, 0.04, 0),
    Tile.SCREED: lambda: blocks((206, 206, 204), (170, 170, 170), 128, 128, 0.03, 0).vary(noise(32), 0.035),
    Tile.WAINSCOT: lambda: _indoor_wall(Canvas.of((246, 242, 232)), (196, 200, 194), (255, 255, 252)),
    Tile.PLASTER: lambda: _indoor_wall(Canvas.of((246, 245, 240)), None, (150, 150, 152)),
    Tile.BLOCKWORK: lambda: _indoor_wall(blocks((236, 234, 226), (208, 206, 200), 16, 8, 0.025), None, (110, 116, 120)),
}


def _window(bay: Canvas, rect: Rect, frame: Colour, panes: tuple[int, int], bar: int = 2) -> Rect:
    """Returns the glazed area."""
    left, top, right, bottom = rect
    bay.fill(rect, frame)
    glazed = left, top, right, bottom = left + bar + 1, top + bar + 1, right - bar - 1, bottom - bar - 1
    bay.fade(glazed, (104, 142, 172), (46, 66, 92), glass=1)
    for pane in range(1, panes[0]):
        x = left + (right - left) * pane // panes[0] - bar // 2
        bay.fill((x, top, x + bar, bottom), frame)
    for pane in range(1, panes[1]):
        y = top + (bottom - top) * pane // panes[1] - bar // 2
        bay.fill((left, y, right, y + bar), frame)
    bay.shade((left, top, right, top + 7), 0.55, 1).shade((left, top, left + 2, bottom), 0.75)
    return glazed


def _ledge(bay: Canvas, rect: Rect, colour: Colour, shadow: int = 4) -> None:
    left, top, right, bottom = rect
    bay.fill(rect, colour).shade((left, top, right, top + 1), 1.08)
    bay.shade((left, bottom, right, bottom + shadow), 0.62, 1)


def _dressed(canvas: Canvas, plinth: Colour, cornice: Colour | None) -> Canvas:
    """A plinth with grime above it, and a band along the top of each floor."""
    for bay in canvas.bays(0):
        bay.fill((0, 114, BAY, BAY), plinth).shade((0, 114, BAY, 115), 1.15).shade((0, 92, BAY, BAY), 1, 0.78)
    if cornice:
        for bay in canvas.bays(0) + canvas.bays(1):
            _ledge(bay, (0, 0, BAY, 5), cornice, shadow=6)
    return canvas.vary(noise(8), 0.02)


def _brick(colour: Colour, mortar: Colour, cornice: Colour = _STONE) -> Canvas:
    canvas = blocks(colour, mortar, 16, 8, (0.11, 0.13, 0.13)).vary(noise(128), 0.04)
    return _dressed(canvas, (150, 144, 136), cornice)


def _plaster() -> Canvas:
    return _dressed(Canvas.of((240, 232, 218)).vary(noise(128), 0.018), (168, 160, 150), (255, 255, 252))


def _sheet_metal() -> Canvas:
    canvas = Canvas.of((196, 202, 206)).vary(abs(COLUMNS % 8 - 3.5) / 2 - 1, 0.11).vary(noise(32, 4), 0.03)
    return _dressed(canvas, (158, 156, 150), (150, 156, 162))


def _sashes(bays: list[Canvas], panes: tuple[int, int], lintel: Colour = _STONE) -> None:
    for index, bay in enumerate(bays):
        left, top, right, bottom = _window(bay, (38, 31, 90, 92), _WHITE, panes)
        if index % 2:
            bay.fade((left, top, right, top + 17), (150, 140, 124), _CURTAINS[0])
        else:
            for edge in (left, right - 7):
                bay.fade((edge, top, edge + 7, bottom), (120, 80, 76), _CURTAINS[1])
        bay.fill((30, 23, 98, 30), lintel)
        _ledge(bay, (34, 92, 94, 96), _STONE)


def _red_brick_house(canvas: Canvas) -> None:
    _sashes(canvas.bays(0) + canvas.bays(1), (2, 2))


def _shuttered_house(canvas: Canvas) -> None:
    _sashes(canvas.bays(0), (2, 3), lintel=(255, 255, 252))
    for bay in canvas.bays(1):
        _window(bay, (42, 30, 86, 94), _WHITE, (2, 3))
        _ledge(bay, (38, 94, 90, 98), (255, 255, 252))
        for left in (22, 87):
            _ledge(bay, (left, 30, left + 19, 94), (72, 122, 112), shadow=3)
            for slat in range(34, 92, 4):
                bay.shade((left + 2, slat, left + 17, slat + 1), 0.7)


def _buff_brick_house(canvas: Canvas) -> None:
    _sashes(canvas.bays(0) + canvas.bays(1), (3, 2), lintel=(178, 96, 72))
    planted, railed = canvas.bays(1)
    _ledge(planted, (36, 90, 92, 101), (112, 76, 54))
    for index, left in enumerate(range(37, 90, 4)):
        planted.fill((left, 83 + index % 3, left + 4, 91), (70, 128, 62))
        planted.fill((left, 81 + index * 5 % 6, left + 3, 84 + index * 5 % 6), (228, 74 + index % 2 * 90, 96))
    for left in range(34, 96, 6):
        railed.fill((left, 74, left + 1, 96), _IRON)
    railed.fill((33, 73, 96, 75), _IRON)


def _shop_windows(canvas: Canvas, frame: Colour) -> None:
    goods = ((226, 176, 72), (200, 84, 70), (232, 226, 206), (96, 160, 132), (226, 132, 72))
    for index, bay in enumerate(canvas.bays(0)):
        bay.fill((0, 30, BAY, 118), frame)
        left, _, right, bottom = _window(bay, (7, 32, 121, 106), frame, (1, 1))
        for item, x in enumerate(range(left + 4, right - 12, 13)):
            tall = 7 + (item * 5 + index * 3) % 11
            bay.fill((x, bottom - tall, x + 9, bottom), goods[(item + 2 * index) % 5], glass=0.5)
        bay.shade((left, bottom - 20, right, bottom), 0.8).shade((10, 109, 118, 115), 0.8)
        for mullion in (29, 96):
            bay.fill((mullion, 32, mullion + 3, 106), frame)


def _shop(canvas: Canvas, frame: Colour, panes: tuple[int, int], lintel: Colour) -> None:
    """The woodwork is dark and plain, to go with any shop's own colour. Its name is on its sign."""
    _sashes(canvas.bays(1), panes, lintel)
    _shop_windows(canvas, frame)
    for bay in canvas.bays(0):
        _ledge(bay, (0, 8, BAY, 30), frame, shadow=8)
        bay.shade((4, 12, BAY - 4, 26), 1.25)


def _lobby(canvas: Canvas, frame: Colour, margin: int) -> None:
    for bay in canvas.bays(0):
        _window(bay, (margin, 14, BAY - margin, 120), frame, (1, 1))
        bay.fill((margin, 27, BAY - margin, 30), frame)
        for mullion in (29, 96):
            bay.fill((mullion, 14, mullion + 3, 120), frame)


def _glass_office(canvas: Canvas) -> None:
    mullion = (190, 204, 212)
    _lobby(canvas, mullion, 0)
    for index, bay in enumerate(canvas.bays(1)):
        for half, left in enumerate((0, 64)):
            bay.fill((left, 0, left + 64, BAY), mullion)
            bay.fade((left + 1, 2, left + 63, 94), (132, 184, 216), (72, 122, 168), glass=1)
            bay.fill((left + 1, 96, left + 63, BAY), (58, 92, 128), glass=0.6)
            bay.shade((left + 1, 2, left + 63, 94), (1, 0.92, 1.07, 0.97)[2 * index + half])


def _ribbon_office(canvas: Canvas) -> None:
    _lobby(canvas, _IRON, 10)
    for index, bay in enumerate(canvas.bays(1)):
        bay.fill((0, 28, BAY, 90), _IRON)
        for pane, left in enumerate(range(0, BAY, 32)):
            bay.fade((left + 1, 30, left + 31, 88), (104, 152, 176), (48, 78, 104), glass=1)
            if blind := (0, 26, 0, 0, 14, 0, 0, 38)[4 * index + pane]:
                bay.fill((left + 1, 30, left + 31, 30 + blind), (188, 196, 192), glass=0.4)
        bay.shade((0, 28, BAY, 40), 0.55, 1)
        _ledge(bay, (0, 90, BAY, 93), _WHITE)


def _stone_office(canvas: Canvas) -> None:
    bronze = (84, 70, 58)
    _lobby(canvas, bronze, 16)
    for bay in canvas.bays(1):
        for left in (16, 68):
            bay.fill((left, 0, left + 44, BAY), (128, 116, 100)).shade((left, 0, left + 3, BAY), 0.72)
            bay.shade((left + 7, 103, left + 38, 122), 0.84)
            _window(bay, (left, 12, left + 44, 96), bronze, (1, 2))


def _metal_factory(canvas: Canvas) -> None:
    for bay in canvas.bays(1):
        _window(bay, (8, 28, 120, 66), (104, 110, 116), (4, 1))
        _ledge(bay, (6, 66, 122, 68), (170, 176, 180))
    glazed, vented = canvas.bays(0)
    _window(glazed, (34, 32, 94, 72), (104, 110, 116), (3, 2))
    _ledge(vented, (36, 32, 92, 72), (120, 126, 132))
    for slat in range(35, 70, 6):
        vented.shade((39, slat, 89, slat + 4), 0.4, 1)
    for bay in (glazed, vented):
        _ledge(bay, (0, 20, BAY, 27), (236, 184, 56), shadow=3)


def _brick_factory(canvas: Canvas) -> None:
    for floor, (left, top, right) in enumerate([(33, 31, 95), (22, 24, 106)]):
        for bay in canvas.bays(floor):
            _window(bay, (left, top, right, 98), (44, 62, 58), (4 + floor, 4), bar=1)
            bay.fill((left - 3, top - 7, right + 3, top - 1), (176, 170, 160))
            _ledge(bay, (left - 1, 98, right + 1, 102), (176, 170, 160))
            bay.shade((0, 5, 8, 114), 1.12).shade((120, 5, BAY, 114), 1.12).shade((8, 5, 11, 114), 0.7)


_FACADE_PAINTERS: dict[str, tuple[Callable[[], Canvas], Callable[[Canvas], None]]] = {
    "red brick house": (lambda: _brick((184, 92, 68), (188, 152, 132)), _red_brick_house),
    "shuttered house": (_plaster, _shuttered_house),
    "buff brick house": (lambda: _brick((222, 188, 134), (214, 200, 172)), _buff_brick_house),
    "brick shop": (
        lambda: _brick((164, 100, 78), (176, 150, 130)),
        lambda canvas: _shop(canvas, (62, 70, 80), (2, 1), _STONE),
    ),
    "painted shop": (_plaster, lambda canvas: _shop(canvas, (92, 74, 66), (3, 1), (255, 255, 252))),
    "glass office": (lambda: blocks((76, 112, 146), (190, 204, 212), 64, 32, 0.05, 0), _glass_office),
    "ribbon office": (
        lambda: _dressed(blocks((228, 226, 220), (190, 188, 184), 64, 128, 0.02, 0), (140, 140, 142), None),
        _ribbon_office,
    ),
    "stone office": (
        lambda: _dressed(blocks((222, 200, 166), (192, 172, 142), 32, 16, 0.04), (116, 108, 104), None),
        _stone_office,
    ),
    "metal factory": (_sheet_metal, _metal_factory),
    "brick factory": (lambda: _brick((134, 78, 66), (130, 108, 98), (160, 154, 146)), _brick_factory),
}
