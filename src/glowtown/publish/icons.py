"""A game's icon: its own picture, or else one that is made from its map."""

import io

import numpy as np
from PIL import Image, ImageOps

from glowtown.assets.desktop_pictures import read_icon
from glowtown.level.level import Level
from glowtown.project.sources import Source

_SIDE = 512
_GROUND = [(200, 196, 186), (70, 74, 84), (66, 140, 186), (106, 156, 78), (70, 74, 84), (70, 74, 84)]
_BUILDINGS = [(208, 104, 74), (236, 190, 96), (120, 168, 204), (150, 120, 150)]
# For a game with no map.
_BLOCK_LINES = [0, 1, 1, 1, 0, 2, 2, 2, 0]  # a road round each of four blocks
_BLOCKS = np.array([[1, 1, 1], [1, 6, 7], [1, 8, 3]])[np.ix_(_BLOCK_LINES, _BLOCK_LINES)]


def game_icon(source: Source, level: Level) -> Image.Image:
    """It is square. That of a map is its middle, in softer colours."""
    if source.game.icon:
        icon = read_icon(*source.read(source.game.icon))
        is_pixel_art = max(icon.size) <= 64
        return ImageOps.pad(
            icon, (_SIDE, _SIDE), Image.Resampling.NEAREST if is_pixel_art else Image.Resampling.LANCZOS
        )
    paint = level.paint if level.paint.size else _BLOCKS
    cells = min(*paint.shape, 64)
    top, left = ((length - cells) // 2 for length in paint.shape)
    palette = np.array(_GROUND + _BUILDINGS * 64, np.uint8)
    picture = Image.fromarray(palette[paint[top : top + cells, left : left + cells]])
    return picture.resize((_SIDE, _SIDE), Image.Resampling.NEAREST).convert("RGBA")


def icon_png(icon: Image.Image, side: int) -> bytes:
    file = io.BytesIO()
    icon.resize((side, side), Image.Resampling.BOX).save(file, "PNG")
    return file.getvalue()
