"""A level's map, and the heat that is drawn over it, as pictures inside the page."""

import base64
import io
import math
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image

from glowtown.core.arrays import Floats

_GROUND = {".": (27, 33, 45), "#": (14, 17, 25), "~": (19, 48, 82), ",": (27, 54, 44), "B": (66, 76, 96)}
_RAMP = np.array(
    [(120, 60, 220, 0), (150, 70, 230, 190), (240, 80, 130, 230), (255, 165, 60, 245), (255, 250, 200, 255)]
)
_RAMP_STOPS = (0, 0.12, 0.42, 0.72, 1)
_HEAT_PIXELS, _SPOT_PIXELS, _ROUTE_PIXELS = 448, 4.5, 1.2


def map_picture(rows: Sequence[str]) -> str:
    letters = np.array([np.frombuffer(row.encode("ascii"), np.uint8) for row in rows])
    palette = np.zeros((256, 3), np.uint8)
    palette[[*map(ord, _GROUND)]] = list(_GROUND.values())
    return _address(letters, palette)


def heat_picture(cells: Iterable[Sequence[int]], width: int, height: int, is_route: bool) -> str:
    """`cells` are [x, y, count]. The scale is a square root, so that one event shows beside a hundred."""
    counts = np.zeros((height, width), np.float32)
    for x, y, count in cells:
        counts[y, x] += count
    scale = _HEAT_PIXELS / max(width, height)
    spread = max(_ROUTE_PIXELS if is_route else _SPOT_PIXELS, scale * 0.45)
    heat = _blur(height, scale, spread) @ counts @ _blur(width, scale, spread).T
    shades = np.sqrt(heat / (heat.max() or 1)) * 63
    palette = np.column_stack([np.interp(np.linspace(0, 1, 64), _RAMP_STOPS, part) for part in _RAMP.T])
    return _address(shades.astype(np.uint8), palette.astype(np.uint8))


def _blur(cells: int, scale: float, spread: float) -> Floats:
    """(pixels, cells): how much of each cell shows in each pixel along one side."""
    apart = (np.arange(math.ceil(cells * scale))[:, None] + 0.5) - (np.arange(cells) + 0.5) * scale
    weights: Floats = np.exp(-np.minimum((apart / spread) ** 2 / 2, 30))
    return weights


def _address(indices: np.ndarray, palette: np.ndarray) -> str:
    picture, file = Image.fromarray(indices), io.BytesIO()
    picture.putpalette(palette.tobytes(), "RGBA" if palette.shape[1] == 4 else "RGB")
    picture.save(file, "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
