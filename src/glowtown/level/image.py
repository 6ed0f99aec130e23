"""Decodes an image file to its stored samples, with no colour management and no premultiplying."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from glowtown.core.arrays import Bytes
from glowtown.core.errors import GlowtownError
from glowtown.core.limits import MAX_CELLS

if TYPE_CHECKING:
    from PIL.Image import Image

FORMATS = ("PNG", "BMP", "GIF", "WEBP", "TIFF", "JPEG", "TGA")
MAX_SIDE = 16384
_SAVE_AS = "Save the map as PNG, BMP, GIF, TGA, WebP, TIFF or JPEG."
_IMPOSTORS = {
    b"version https://git-lfs": "this is a Git LFS pointer, not the picture. Run: git lfs pull",
    b"<!doctype html": "this is a web page, not a picture. Download the picture itself.",
    b"<html": "this is a web page, not a picture. Download the picture itself.",
    b"8bps": f"this is a Photoshop document. {_SAVE_AS}",
    b"gimp xcf": f"this is a GIMP document. {_SAVE_AS}",
    b"\x89png": "this PNG is damaged or cut short. Save it again from a paint program.",
}


@dataclass(frozen=True, eq=False)
class Picture:
    rgba: Bytes
    """(height, width, 4), turned as the file's EXIF tag says."""
    halved_colour: bool
    """Whether the file kept one hue for each 2 x 2 pixels, as most JPEG and lossy WebP files do."""


def decode_image(data: bytes, name: str, check_size: Callable[[int, int], None] | None = None) -> Picture:
    """The content decides the format, not the name.

    `check_size` may raise to refuse a width and height before anything is unpacked.
    """
    from PIL import Image, ImageOps, UnidentifiedImageError

    too_large = GlowtownError(f"{name}: the picture is too large: the limit is {MAX_SIDE} pixels a side.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow warns of odd metadata, and of sizes that we check
            image: Image.Image = Image.open(io.BytesIO(data), formats=FORMATS)
            if check_size:
                check_size(*image.size)
            if max(image.size) > MAX_SIDE:
                raise too_large
            png_depth = data[24] if image.format == "PNG" else 8
            halved_colour = _halves_colour(image, data)
            ImageOps.exif_transpose(image, in_place=True)
            return Picture(_to_rgba(image, png_depth), halved_colour)
    except GlowtownError:
        raise
    except Image.DecompressionBombError:
        raise GlowtownError(
            f"{name}: the picture is too large: the limit for a map is {MAX_CELLS} x {MAX_CELLS} cells. Scale it down."
        ) from None
    except UnidentifiedImageError:
        raise GlowtownError(f"{name}: {_why_not_an_image(data)}") from None
    except Exception as error:  # Pillow's decoders raise many unrelated types on damaged files
        raise GlowtownError(
            f"{name}: the picture is damaged or cut short ({error}). Save it again from a paint program."
        ) from error


def _halves_colour(image: "Image", data: bytes) -> bool:
    from PIL.JpegImagePlugin import JpegImageFile, get_sampling

    if isinstance(image, JpegImageFile):
        return get_sampling(image) == 2
    return image.format == "WEBP" and b"VP8 " in data and b"VP8L" not in data


def _to_rgba(image: "Image", png_depth: int) -> Bytes:
    # Pillow's own conversion clips deep greys, and compares a grey colour key at the wrong depth.
    deep = image.mode.startswith(("I", "F"))
    if not deep and image.mode != "L":
        return np.asarray(image.convert("RGBA"))
    grey = np.asarray(image)
    rgba = np.full((*grey.shape, 4), 255, np.uint8)
    rgba[..., :3] = _eight_bit(grey)[..., None]
    key = image.info.get("transparency")
    if isinstance(key, int):
        top = 2**png_depth - 1
        rgba[grey == (key * 255 // top if png_depth < 8 and key <= top else key), 3] = 0
    return rgba


def _eight_bit(grey: np.ndarray) -> np.ndarray:
    if grey.dtype.kind == "f":
        return np.asarray(np.clip(np.nan_to_num(grey) * (255 if grey.max() <= 1 else 1), 0, 255).round())
    return grey if grey.dtype == np.uint8 else np.clip(grey, 0, 65535) >> 8


def _why_not_an_image(data: bytes) -> str:
    if b"<osm" in data[:500] or b"OSMHeader" in data[:32]:
        return "this is OpenStreetMap data. Make a project of it first, with: glowtown new FOLDER --map FILE"
    if not data:
        return "the file is empty. Save the map again."
    head = data[:64].lstrip().lower()
    known = (why for start, why in _IMPOSTORS.items() if head.startswith(start))
    return next(known, f"this is not a picture that Glowtown can read. {_SAVE_AS}")
