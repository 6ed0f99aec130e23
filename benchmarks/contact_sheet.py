"""Each engine's pictures side by side, and how far each is from Glowtown's."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from targets import ENGINES
from workload import VIEWS

_TILE, _LABEL, _GAP = (480, 270), 30, 6
_VISIBLY = 32


def share_unlike(folder: Path, engine: str) -> float:
    """Of the pixels in the view that differs most, at a quarter of the size."""

    def small(name: str, view: str) -> np.ndarray:
        with Image.open(folder / f"{name}-{view}.bmp") as picture:
            return np.asarray(picture.convert("RGB").reduce(4), np.int16)

    return max(
        float((np.abs(small(engine, view) - small("glowtown", view)).max(2) > _VISIBLY).mean()) for view in VIEWS
    )


def save_pictures(folder: Path, out: Path) -> None:
    step = _TILE[0] + _GAP, _TILE[1] + _LABEL
    sheet = Image.new("RGB", (len(VIEWS) * step[0] - _GAP, len(ENGINES) * step[1]), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(18)
    for row, (engine, label) in enumerate(ENGINES.items()):
        pen.text((4, row * step[1] + 6), label.replace("`", ""), "black", font)
        for column, view in enumerate(VIEWS):
            with Image.open(folder / f"{engine}-{view}.bmp") as picture:
                picture.convert("RGB").save(out / f"{engine}-{view}.png", compress_level=3)
                sheet.paste(picture.resize(_TILE, Image.Resampling.LANCZOS), (column * step[0], row * step[1] + _LABEL))
    sheet.save(out / "engines.jpg", quality=78)
