"""Decodes pictures with Pillow, in the formats that browsers read too."""

import io
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageOps

from glowtown.core.arrays import Bytes
from glowtown.core.errors import GlowtownError

_LARGEST_ICON = 512


def decode(data: bytes, longest_side: int) -> Callable[[], tuple[Bytes, tuple[int, int]] | None]:
    try:
        picture = ImageOps.exif_transpose(Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP", "GIF", "BMP")))
        if picture.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it
            picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        picture = picture.convert("RGBA")
    except Exception as error:  # each of Pillow's readers fails in its own way
        raise ValueError(str(error)) from error
    size = picture.size
    picture.thumbnail((longest_side, longest_side))
    return lambda: (np.array(picture), size)


def read_icon(data: bytes, name: str) -> Image.Image:
    try:
        decoded = decode(data, _LARGEST_ICON)()
    except ValueError:
        raise GlowtownError(f"{name}: the game's icon can't be read as a picture. Save it as a PNG.") from None
    assert decoded
    return Image.fromarray(decoded[0])
