"""Fonts of each kind as Debian ships them. ./scripts/test installs them."""

import shutil
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

CJK = "fonts/wqy-microhei.ttc"
TITLE = "fonts/LeagueSpartan-Bold.otf"
SYMBOLS = "fonts/DejaVuSans.ttf"


def copy_fonts(folder, *names):
    (folder / "fonts").mkdir(parents=True, exist_ok=True)
    for name in names:
        installed = next(Path("/usr/share/fonts").rglob(Path(name).name), None)
        assert installed, f"{Path(name).name} is not installed"
        shutil.copy(installed, folder / name)
    return folder


def _shape_of(mask):
    """What is set, cropped and brought to one size."""
    picture = Image.fromarray(mask.astype(np.uint8) * 255)
    return np.asarray(picture.crop(picture.getbbox()).resize((24, 24), Image.Resampling.BOX)) / 255


def is_glyph(mask, folder, font, character):
    """Whether the pixels that are set have the shape that Pillow gives that character."""
    expected = Image.new("L", (400, 400))
    ImageDraw.Draw(expected).text((50, 50), character, 255, ImageFont.truetype(folder / font, 200))
    return np.abs(_shape_of(mask) - _shape_of(np.asarray(expected) > 128)).mean() < 0.045
