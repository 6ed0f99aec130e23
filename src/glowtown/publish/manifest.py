"""How a site shows once it is installed as an app: its manifest, and an icon made from its map."""

import io
import json

import numpy as np

from glowtown.level.level import Level
from glowtown.level.project import GameSettings

BACKGROUND = "#11161f"
ICON_SIDES = (192, 512)
_ICON_GROUND = [(200, 196, 186), (70, 74, 84), (66, 140, 186), (106, 156, 78), (70, 74, 84), (70, 74, 84)]
_ICON_BUILDINGS = [(208, 104, 74), (236, 190, 96), (120, 168, 204), (150, 120, 150)]
# For a game with no map.
_BLOCKS = np.pad(
    np.insert(np.insert(np.kron([[6, 7], [8, 3]], np.ones((3, 3), int)), 3, 1, 0), 3, 1, 1), 1, constant_values=1
)


def make_manifest(game: GameSettings, icons: dict[int, str]) -> bytes:
    manifest = {
        "name": game.title,
        "description": game.description,
        "start_url": "./",
        "scope": "./",
        "display": "fullscreen",
        "background_color": BACKGROUND,
        "theme_color": BACKGROUND,
        "icons": [{"src": path, "sizes": f"{side}x{side}", "type": "image/png"} for side, path in icons.items()],
    }
    return json.dumps(manifest, indent=2).encode()


def make_icon(level: Level, side: int) -> bytes:
    """The middle of the map, in softer colours."""
    from PIL import Image

    paint = level.paint if level.paint.size else _BLOCKS
    cells = min(*paint.shape, 64)
    top, left = ((length - cells) // 2 for length in paint.shape)
    palette = np.array(_ICON_GROUND + _ICON_BUILDINGS * 64, np.uint8)
    picture, file = Image.fromarray(palette[paint[top : top + cells, left : left + cells]]), io.BytesIO()
    picture.resize((side, side), Image.Resampling.NEAREST).save(file, "PNG")
    return file.getvalue()
