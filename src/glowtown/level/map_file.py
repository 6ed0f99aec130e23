"""From the bytes of a picture to the cells of a map."""

from dataclasses import dataclass

import numpy as np

from glowtown.core.arrays import Bytes
from glowtown.core.errors import GlowtownError
from glowtown.core.limits import MAX_CELLS
from glowtown.level import advice
from glowtown.level.chroma import restore_colour
from glowtown.level.classify import classify
from glowtown.level.image import Picture, decode_image
from glowtown.level.legend import Legend


@dataclass(frozen=True, eq=False)
class PaintedMap:
    rgba: Bytes
    """One pixel for each cell."""
    paint: Bytes
    warnings: list[str]


def read_map(data: bytes, name: str, legend: Legend, pixel_size: int = 1) -> PaintedMap:
    """`pixel_size` is how many pixels wide a cell is painted."""

    def check_size(width: int, height: int) -> None:
        if max(width, height) > MAX_CELLS * pixel_size:
            raise GlowtownError(
                f"{name}: the picture is {width} x {height} pixels, and the limit for a map is {MAX_CELLS} x "
                f"{MAX_CELLS} cells. Scale it down, or if it is enlarged, give --pixel-size."
            )
        if min(width, height) < pixel_size:
            raise GlowtownError(f"{name}: the picture is only {width} x {height} pixels. Give a smaller --pixel-size.")

    picture = decode_image(data, name, check_size)
    height, width = picture.rgba.shape[:2]
    # The middle of a cell is clear of any smoothing or grid lines along its border.
    middle = pixel_size // 2
    rgba = np.ascontiguousarray(picture.rgba[middle::pixel_size, middle::pixel_size])
    notes = []
    if _is_smeared(picture, pixel_size):
        rgba = restore_colour(rgba, legend)
        notes.append("lossy compression has smeared the colours, so fine details may be misread. Prefer PNG.")
    classified = classify(rgba, legend)

    notes += advice.unknown_colours(rgba, classified, legend, pixel_size)
    if width % pixel_size or height % pixel_size:
        notes.append(
            f"{width} x {height} pixels is not a whole number of {pixel_size}-pixel cells. Check --pixel-size."
        )
    if (scale := advice.enlargement(classified.paint) * pixel_size) > pixel_size:
        notes.append(
            f"the map looks enlarged {scale} times, and each pixel becomes a cell. "
            f"To build it at its own size, add --pixel-size {scale}."
        )
    return PaintedMap(rgba, classified.paint, [f"{name}: {note}" for note in notes])


def map_pixels(data: bytes, name: str, legend: Legend, pixel_size: int) -> Bytes:
    """All of the picture, in colours that give the same cells once they are saved without loss."""
    picture = decode_image(data, name)
    return restore_colour(picture.rgba, legend) if _is_smeared(picture, pixel_size) else picture.rgba


def _is_smeared(picture: Picture, pixel_size: int) -> bool:
    return picture.halved_colour and pixel_size == 1
