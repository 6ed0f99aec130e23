"""Meshes that scripts make: their checks, their normals, and the text in which saves and servers carry them."""

import base64
import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Bytes, Floats
from glowtown.core.colour import parse_colour
from glowtown.core.limits import LARGEST_NUMBER
from glowtown.mesh.model import Material, Model, Node, Part

MOST_ROWS = 1_000_000
"""Of positions, and of triangles."""
_LONGEST_BYTES = 40 * MOST_ROWS


@dataclass(frozen=True, eq=False)
class MadeMesh:
    positions: Floats
    triangles: NDArray[np.uint32]
    colours: Bytes | None
    uvs: Floats | None
    texture: str

    @staticmethod
    def checked(positions: Any, triangles: Any, colours: Any, uvs: Any, texture: str, first: int = 0) -> "MadeMesh":
        """From arrays or lists, nested or flat. `first` is the number by which triangles name the first position."""
        points = _rows(positions, "positions", 3).astype(np.float32)
        corners = _rows(triangles, "triangles", 3) - first
        if len(wrong := np.argwhere((corners < 0) | (corners >= len(points)) | (corners != corners.round()))):
            row, column = wrong[0]
            raise ValueError(
                f"triangle {row + first} names position {corners[row, column] + first:g}, but there are "
                f"{len(points):,} positions, and the first is number {first}."
            )
        paint = None if colours is None else _one_for_each(_colours(colours, len(points)), "colours", points)
        spots = None if uvs is None else _one_for_each(_rows(uvs, "uvs", 2).astype(np.float32), "uvs", points)
        return MadeMesh(points, corners.astype(np.uint32), paint, spots, texture)

    def model(self) -> Model:
        """It is smooth wherever triangles share a position, and has a hard edge where each has its own."""
        is_see_through = self.colours is not None and bool((self.colours[:, 3] < 255).any())
        material = Material(alpha="blend" if is_see_through else "opaque")
        if not len(self.triangles):
            return Model((), (material,), (Node(),))
        part = Part(self.positions, self.triangles, 0, self._normals(), self.uvs, self.colours)
        return Model((part,), (material,), (Node(parts=(0,)),))

    def to_bytes(self) -> bytes:
        arrays = self.positions, self.triangles, self.colours, self.uvs
        header = json.dumps([self.texture, *(None if each is None else len(each) for each in arrays)])
        return b"".join([header.encode(), b"\n", *(each.tobytes() for each in arrays if each is not None)])

    def to_text(self) -> str:
        return base64.b64encode(zlib.compress(self.to_bytes(), 1)).decode()

    @staticmethod
    def from_text(text: str) -> "MadeMesh":
        """Raises ValueError if it is damaged."""
        try:
            data = zlib.decompressobj().decompress(base64.b64decode(text), _LONGEST_BYTES)
        except zlib.error as error:
            raise ValueError(f"a made model is damaged ({error})") from None
        header, _, data = data.partition(b"\n")
        texture, *counts = json.loads(header)
        arrays = []
        offset = 0
        for count, (dtype, width) in zip(counts, (("<f4", 3), ("<u4", 3), ("u1", 4), ("<f4", 2)), strict=True):
            array = np.frombuffer(data, dtype, (count or 0) * width, offset).reshape(-1, width)
            arrays.append(None if count is None else array)
            offset += array.nbytes
        positions, triangles, colours, uvs = arrays
        return MadeMesh.checked(positions, triangles, None if colours is None else colours / 255, uvs, str(texture))

    def _normals(self) -> Floats:
        corners = self.triangles.astype(np.intp)
        a, b, c = self.positions[corners.T].astype(np.float64)
        weighted = np.cross(b - a, c - a).repeat(3, axis=0)
        sums = np.stack([np.bincount(corners.ravel(), axis, len(self.positions)) for axis in weighted.T], axis=1)
        lengths = np.sqrt((sums * sums).sum(axis=1, keepdims=True))
        return np.where(lengths > 0, sums / np.maximum(lengths, 1e-300), (0, 1, 0)).astype(np.float32)


def _numbers(given: Any) -> Floats | None:
    try:
        return np.asarray(given if isinstance(given, np.ndarray) else list(given), np.float64)
    except (TypeError, ValueError, OverflowError):
        return None


def _rows(given: Any, name: str, width: int) -> Floats:
    numbers = None if isinstance(given, str) else _numbers(given)
    if numbers is None or numbers.size % width or (numbers.ndim > 1 and numbers.size and numbers.shape[-1] != width):
        raise ValueError(f"{name} must be a list with {width} numbers for each, either in rows or one after another.")
    if numbers.size > MOST_ROWS * width:
        raise ValueError(f"A model can have at most {MOST_ROWS:,} {name}. Split it into several.")
    if not (np.abs(numbers) < LARGEST_NUMBER).all():
        raise ValueError(f"{name} must be finite numbers, under a billion.")
    return numbers.reshape(-1, width)


def _colours(given: Iterable[Any], count: int) -> Bytes:
    """An array of bytes runs from 0 to 255, as a picture's does."""
    if isinstance(given, np.ndarray) and given.dtype == np.uint8:
        given = given / 255
    elif not isinstance(given, np.ndarray):
        given = list(given)
    if (numbers := _numbers(given)) is None or any(isinstance(each, str) for each in given[:1]):
        numbers = np.array([*map(parse_colour, given)])
    width = numbers.shape[-1] if numbers.ndim > 1 else 4 if numbers.size == 4 * count else 3
    if width not in (3, 4) or numbers.size % width or not ((numbers >= 0) & (numbers <= 1)).all():
        raise ValueError('colours must each be a name, "#rrggbb", or three or four numbers from 0 to 1.')
    colours = np.full((numbers.size // width, 4), 255, np.uint8)
    colours[:, :width] = np.rint(numbers.reshape(-1, width) * 255)
    return colours


def _one_for_each(rows: NDArray[Any], name: str, positions: Floats) -> NDArray[Any]:
    if len(rows) != len(positions):
        raise ValueError(f"There are {len(positions):,} positions and {len(rows):,} {name}. Give one for each.")
    return rows
