"""Warnings that help a user whose picture is not quite the map that they meant."""

import numpy as np

from glowtown.core.arrays import Bytes, Ints, cells_of
from glowtown.level.classify import Classified, pack_colours
from glowtown.level.legend import FIRST_BUILDING, Colour, Legend, hex_colour

_MOST_LISTED = 8
_MOST_ENLARGED = 64


def unknown_colours(rgba: Bytes, classified: Classified, legend: Legend, pixel_size: int) -> list[str]:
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


def enlargement(paint: Bytes) -> int:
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
    colours = [(key >> 16, key >> 8 & 255, key & 255) for key in packed[order[:_MOST_LISTED]].tolist()]
    return colours, first[order], counts[order]


def _pixels(count: int) -> str:
    return "1 pixel" if count == 1 else f"{count} pixels"
