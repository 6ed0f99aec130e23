"""The map's file, and writing painted cells back into it with as little else changed as its format allows."""

import io
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from glowtown.core.arrays import Bools, Bytes
from glowtown.core.colour import pack_colours
from glowtown.editor.document.records import same_cells
from glowtown.level.classify import classify
from glowtown.level.legend import Legend, Paint
from glowtown.level.map_file import map_pixels

_SETTLING_PASSES = 4


class Margins(NamedTuple):
    """What is added on each side of the map. A negative one cuts."""

    left: int
    top: int
    right: int
    bottom: int


@dataclass(frozen=True, eq=False)
class MapFile:
    """A picture, and how it was read."""

    data: bytes
    paint: Bytes
    legend: Legend
    pixel_size: int

    @property
    def is_jpeg(self) -> bool:
        return self.data.startswith(b"\xff\xd8")


@dataclass(frozen=True, eq=False)
class RepaintedMap:
    file: MapFile
    cells: Bytes

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RepaintedMap) and self.file is other.file and same_cells(self.cells, other.cells)

    def encode(self) -> bytes:
        rgba = _pixels_of(self.file)
        _settle(rgba, self.cells, self.cells != self.file.paint, self.file)
        return _encode_like(rgba, self.file.data)


def with_margins(grid: Bytes, margins: Margins, fill: ArrayLike) -> Bytes:
    """A copy, whose first two axes are y and x."""
    left, top, right, bottom = margins
    height, width = grid.shape[:2]
    resized = np.empty((top + height + bottom, left + width + right, *grid.shape[2:]), np.uint8)
    resized[:] = fill
    kept = grid[max(-top, 0) :, max(-left, 0) :]
    within = resized[max(top, 0) :, max(left, 0) :][: kept.shape[0], : kept.shape[1]]
    within[:] = kept[: within.shape[0], : within.shape[1]]
    return resized


def resized_picture(file: MapFile, cells: Bytes, margins: Margins) -> bytes:
    """The file with these cells painted into it, and bare ground added or cells cut off. A JPEG becomes a PNG."""
    size = file.pixel_size
    rgba = _pixels_of(file)
    _settle(rgba, cells, cells != file.paint, file)
    # A picture may end part of the way through a cell.
    rows, columns = (np.arange(cells.shape[axis] * size).clip(0, rgba.shape[axis] - 1) for axis in (0, 1))
    in_pixels = Margins(*(side * size for side in margins))
    rgba = with_margins(rgba[np.ix_(rows, columns)], in_pixels, _rgba_of(file.legend, Paint.GROUND.name.lower()))
    cells = with_margins(cells, margins, Paint.GROUND)
    _settle(rgba, cells, _read(rgba, file) != cells, file)
    return _encode_like(rgba, file.data)


def _settle(rgba: Bytes, cells: Bytes, wrong: Bools, file: MapFile) -> None:
    """Paints the `wrong` cells' pixels, and then any that are misread because of that."""
    size = file.pixel_size
    palette = np.array([_rgba_of(file.legend, name) for name in file.legend.meanings], np.uint8)
    # A blended pixel is read by its neighbours, so new paint beside one can change what it means.
    for _ in range(_SETTLING_PASSES):
        y, x = np.nonzero(wrong.repeat(size, 0).repeat(size, 1)[: rgba.shape[0], : rgba.shape[1]])
        rgba[y, x] = palette[cells[y // size, x // size]]
        if not (wrong := _read(rgba, file) != cells).any():
            break


def _read(rgba: Bytes, file: MapFile) -> Bytes:
    size = file.pixel_size
    return classify(np.ascontiguousarray(rgba[size // 2 :: size, size // 2 :: size]), file.legend).paint


def as_png(file: MapFile) -> bytes:
    return _save(_image_of(_pixels_of(file), keep_alpha=False), "PNG")


def blank_png(width: int, height: int, legend: Legend) -> bytes:
    rgba = np.full((height, width, 4), _rgba_of(legend, Paint.GROUND.name.lower()), np.uint8)
    return _save(_image_of(rgba, keep_alpha=False), "PNG")


def _rgba_of(legend: Legend, meaning: str) -> tuple[int, ...]:
    """Ground that has no colour in the legend is transparent."""
    colour = legend.colour_of(meaning)
    return (*colour, 255) if colour else (255, 255, 255, 0)


def _pixels_of(file: MapFile) -> Bytes:
    return map_pixels(file.data, "the map", file.legend, file.pixel_size).copy()


def _encode_like(rgba: Bytes, original: bytes) -> bytes:
    with Image.open(io.BytesIO(original)) as before:
        kind = "PNG" if before.format in (None, "JPEG", "MPO") else str(before.format)
        image = _image_of(rgba, keep_alpha=before.mode == "RGBA")
        if before.mode == "P" or kind == "GIF":
            indexed = _indexed(rgba, before)
            image = indexed or image
            kind = kind if indexed or kind != "GIF" else "PNG"
        options = {key: before.info[key] for key in ("dpi", "icc_profile") if before.info.get(key)}
    return _save(image, kind, **options, **({"lossless": True, "exact": True} if kind == "WEBP" else {}))


def _image_of(rgba: Bytes, keep_alpha: bool) -> Image.Image:
    return Image.fromarray(rgba if keep_alpha or rgba[..., 3].min() < 255 else rgba[..., :3])


def _indexed(rgba: Bytes, before: Image.Image) -> Image.Image | None:
    """With the old palette, and any new colours after it or in unused entries. None if a palette can't hold it."""
    if not np.isin(rgba[..., 3], (0, 255)).all():
        return None
    clear = -1
    white = 0xFFFFFF
    used, where = np.unique(np.where(rgba[..., 3] == 0, clear, pack_colours(rgba)), return_inverse=True)
    entries: list[int] = pack_colours(np.array(before.getpalette() or [], np.uint8).reshape(-1, 3)).tolist()
    keys = list(entries)
    transparent = before.info.get("transparency")
    if isinstance(transparent, int) and transparent < len(keys):
        keys[transparent] = clear
    if len(used) > 256:
        return None
    wanted = set(used.tolist())
    spare = [at for at, key in enumerate(keys) if key not in wanted or keys.index(key) != at]
    for key in sorted(wanted.difference(keys)):
        at = len(keys) if len(keys) < 256 else spare.pop()
        keys[at : at + 1] = [key]
        entries[at : at + 1] = [white if key == clear else key]
    image = Image.fromarray(np.array([keys.index(key) for key in used], np.uint8)[where].reshape(rgba.shape[:2]))
    image.putpalette(b"".join(entry.to_bytes(3) for entry in entries))
    if clear in keys:
        image.info["transparency"] = keys.index(clear)
    return image


def _save(image: Image.Image, kind: str, **options: Any) -> bytes:
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()
