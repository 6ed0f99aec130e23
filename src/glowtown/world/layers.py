"""What an AI back end may be told beyond the ground: upper floors, the stairs between them, and what is in the way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glowtown.core.arrays import Bools, Ints
from glowtown.world.crowd import Column, Ground


class Spot(NamedTuple):
    """To a back end it is a plain (x, z, layer), as a `Place` is (x, z)."""

    x: float
    z: float
    layer: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Layer:
    """A floor or a roof that is in use. They are numbered from 1 as they are added, and the ground is 0."""

    x: int
    y: int
    """The map's cell at which its grids begin."""
    base: float
    """Its height."""
    ground: Ground
    """It has water wherever there is nothing to stand on."""


@dataclass(frozen=True)
class Link:
    """Whoever leaves a cell by one side comes onto another layer."""

    layer: int
    x: int
    y: int
    side: int
    to_layer: int


@dataclass(frozen=True, kw_only=True)
class Stairway:
    """One flight. It is walled on both sides, and closed at its top unless a link leads on."""

    layer: int
    cells: Sequence[tuple[int, int]]
    """From its foot. There are none once it is destroyed."""
    up: int
    """The side that it rises toward."""
    plane: tuple[float, float, float]
    """Its height is the first times x, plus the second times z, plus the third."""
    links: Sequence[Link]


@dataclass(frozen=True, eq=False)
class Obstacles:
    """Rectangles with rounded corners, as columns."""

    shape: Column
    """(7, n) float32: x, z, the x and z of its own first axis, its half-sizes, and how far it is rounded out."""
    span: Column
    """(2, n): the heights of its foot and its top. It counts wherever on its layer that is in a walker's way."""
    owner: Column
    """int64: an entity's id, or a negative number for a piece of dressing. One owner may have several."""
    layer: Ints
    is_post: Bools
    """So thin, and so far from the next, that routes needn't know of it."""

    def __len__(self) -> int:
        return len(self.owner)


def join_obstacles(parts: Sequence[Obstacles]) -> Obstacles:
    empty = (
        np.zeros((7, 0), np.float32),
        np.zeros((2, 0)),
        np.zeros(0, np.int64),
        np.zeros(0, np.intp),
        np.zeros(0, bool),
    )
    columns = zip(empty, *(vars(part).values() for part in parts), strict=True)
    return Obstacles(*(np.concatenate(column, axis=-1) for column in columns))
