"""From the bytes of a picture to the cells of a map."""

import struct
from dataclasses import dataclass

import numpy as np

from glowtown.core.arrays import Bytes, Ints, cells_of
from glowtown.core.colour import pack_colours, unpack_colour
from glowtown.core.errors import GlowtownError
from glowtown.core.limits import MAX_CELLS
from glowtown.level.classify import Classified, classify, restore_colour
from glowtown.level.image import Picture, decode_image
from glowtown.level.legend import FIRST_BUILDING, Colour, Legend, hex_colour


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

    notes += _unknown_colours(rgba, classified, legend, pixel_size)
    if width % pixel_size or height % pixel_size:
        notes.append(
            f"{width} x {height} pixels is not a whole number of {pixel_size}-pixel cells. Check --pixel-size."
        )
    if (scale := _enlargement(classified.paint) * pixel_size) > pixel_size:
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


# Warnings that help a user whose picture is not quite the map that they meant.

_MOST_LISTED = 8
_MOST_ENLARGED = 64


def _unknown_colours(rgba: Bytes, classified: Classified, legend: Legend, pixel_size: int) -> list[str]:
    y, x = cells_of(classified.unknown)
    colours, first, counts = _census(rgba[y, x])
    messages = []
    for colour, index, count in zip(colours, first, counts[:_MOST_LISTED], strict=False):
        nearest = min(legend.colours, key=lambda known: int((np.subtract(known, colour) ** 2).sum()))
        messages.append(
            f"{hex_colour(colour)} is not in the legend ({_pixels(count * pixel_size**2)}, the first at "
            f"x={x[index] * pixel_size}, y={y[index] * pixel_size}). It was read as the nearest colour, "
            f"{hex_colour(nearest)} ({legend.colours[nearest]}). Repaint it, or add it to a legend file."
        )
    if len(counts) > _MOST_LISTED:
        messages.append(
            f"{len(counts) - _MOST_LISTED} more unknown colours "
            f"({_pixels(counts[_MOST_LISTED:].sum() * pixel_size**2)}) were read as the nearest ones too."
        )
    return messages


def _enlargement(paint: Bytes) -> int:
    """How many pixels wide each cell seems to be painted: the widest grid that nearly all edges lie on."""
    across = (paint[:, 1:] != paint[:, :-1]).sum(axis=0, dtype=np.int64)
    down = (paint[1:] != paint[:-1]).sum(axis=1, dtype=np.int64)
    # A few blocks at round coordinates are no evidence.
    if np.count_nonzero(across) + np.count_nonzero(down) < 12:
        return 1
    total = across.sum() + down.sum()
    for size in range(min(_MOST_ENLARGED, max(paint.shape) // 16), 1, -1):
        on_grid = across[size - 1 :: size].sum() + down[size - 1 :: size].sum()
        if on_grid * 100 >= total * (95 if size < 4 else 75):
            return size
    return 1


def no_buildings(rgba: Bytes, paint: Bytes, legend: Legend) -> str:
    """Lists the picture's colours, and drafts a legend in which one of them is a building."""
    opaque = rgba[..., 3] >= 128
    colours, first, counts = _census(rgba[opaque])
    meanings = [legend.meanings[value] for value in paint[opaque][first[:_MOST_LISTED]]]
    lines = ["no buildings were found."]
    if (paint >= FIRST_BUILDING).any():
        smallest = min(kind.side[0] for kind in legend.building_types)
        lines[0] += f" A building needs a patch of its colour at least {smallest} x {smallest} cells."
    if not colours:
        return f"{lines[0]} The picture is wholly transparent. Paint on it, in #ff0000 for houses."
    lines[0] += " The map's commonest colours are:"
    lines += [
        f"    {hex_colour(colour)}  {_pixels(count)}, read as {meaning}"
        for colour, count, meaning in zip(colours, counts, meanings, strict=False)
    ]
    # The commonest colour is usually the background, so the next is the best guess for buildings.
    meanings[min(1, len(meanings) - 1)] = "house"
    lines += ["  Save this as legend.toml, change it to suit, and add --legend legend.toml:", "    [colours]"]
    lines += [f'    "{hex_colour(colour)}" = "{name}"' for colour, name in zip(colours, meanings, strict=True)]
    return "\n".join(lines)


def _census(pixels: Bytes) -> tuple[list[Colour], Ints, Ints]:
    """The commonest colours; then for every colour, commonest first, its first pixel and its count."""
    packed, first, counts = np.unique(pack_colours(pixels), return_index=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    colours = [unpack_colour(key) for key in packed[order[:_MOST_LISTED]].tolist()]
    return colours, first[order], counts[order]


def _pixels(count: int) -> str:
    return "1 pixel" if count == 1 else f"{count} pixels"


# A map that has already been read, for the browser, which has no image decoders. A site carries its own engine, so this
# is not a stored format, and may change freely.

_MAGIC = b"\0glowtown cells\0"
_HEADER = struct.Struct(f"<{len(_MAGIC)}sHH")


def write_cells(paint: Bytes) -> bytes:
    return _HEADER.pack(_MAGIC, *paint.shape) + paint.tobytes()


def is_cells(data: bytes) -> bool:
    return data.startswith(_MAGIC) and len(data) > _HEADER.size


def read_cells(data: bytes, name: str, legend: Legend) -> Bytes:
    _, height, width = _HEADER.unpack_from(data)
    paint = np.frombuffer(data, np.uint8, offset=_HEADER.size)
    if len(paint) != height * width or paint.max() >= len(legend.meanings):
        raise GlowtownError(f"{name}: this published map is damaged. Publish the game again.")
    return paint.reshape(height, width)
