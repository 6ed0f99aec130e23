"""The public handle onto many entities, which a script reads and moves all at once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glowtown.api.entity import Entity, row_of
from glowtown.core import checks
from glowtown.core.api import Point
from glowtown.core.arrays import Floats, Ints
from glowtown.core.limits import LARGEST_NUMBER
from glowtown.core.poses import POSITION, ROTATION, product
from glowtown.runtime.runtime import Runtime


class Group:
    """A fixed list of entities, which are moved in one call. Each keeps its place in it, even once it is destroyed."""

    __slots__ = ("_checked_at", "_entities", "_ids", "_places", "_rows", "_runtime")
    _places: Ints
    _rows: Ints
    _ids: Ints
    _checked_at: tuple[int, int]

    def __init__(self, runtime: Runtime, entities: Iterable[Entity]) -> None:
        self._runtime = runtime
        self._entities = list(entities)
        rows = [row_of(each, "Each member of a group") for each in self._entities]
        if any(each._runtime is not runtime for each in self._entities):
            raise TypeError("Each member of a group must be an entity of this game.")
        if len(set(rows)) < len(rows):
            raise ValueError("A group can hold each entity only once.")
        self._settle(rows)

    def __len__(self) -> int:
        return len(self._entities)

    def __repr__(self) -> str:
        return f"<Group of {len(self)}>"

    @property
    def entities(self) -> list[Entity]:
        """A list of the group's members, in order, with any that have been destroyed."""
        return list(self._entities)

    @property
    def existing(self) -> list[bool]:
        """For each member, whether it still exists. The group's other calls pass over those that don't."""
        self._refresh()
        found = np.zeros(len(self), bool)
        found[self._places] = True
        return list(found.tolist())

    @property
    def positions(self) -> NDArray[np.float64]:
        """An (n, 3) copy of the members' positions in the world. A destroyed one has zeros. Assign to set them all."""
        self._refresh()
        present = self._runtime.entities.read_many(self._rows, POSITION)
        if len(present) == len(self):
            return np.asarray(present, np.float64)
        positions = np.zeros((len(self), 3))
        positions[self._places] = present
        return positions

    @positions.setter
    def positions(self, value: Iterable[Point]) -> None:
        positions = self._for_each(value, "positions", "three numbers for each member", (3,), may_share=False)
        self._runtime.entities.place_many(self._rows, POSITION, positions)

    def move(self, offset: Point | Iterable[Point]) -> None:
        """Add `offset` to each member's position: one offset for all of them, or one for each."""
        offsets = self._for_each(offset, "offset", "three numbers, or three for each member", (3,))
        positions = self._runtime.entities.read_many(self._rows, POSITION)
        for axis in range(3):  # NumPy is slow to repeat so short a row
            positions[:, axis] += offsets[..., axis]
        self._runtime.entities.place_many(self._rows, POSITION, positions)

    def turn(self, degrees: float | Iterable[float], axis: Point = (0, 1, 0)) -> None:
        """Rotate each member where it stands, as `entity.turn` does: by one angle for all of them, or one for each."""
        half = np.radians(self._for_each(degrees, "degrees", "a number, or one for each member", ())) / 2
        sine = np.sin(half)
        turn = *(part * sine for part in checks.direction(axis, "axis")), np.cos(half)
        entities = self._runtime.entities
        x, y, z, w = product(turn, [*entities.read_many(self._rows, ROTATION).T])
        length = np.sqrt(x * x + y * y + z * z + w * w)
        entities.place_many(self._rows, ROTATION, np.stack([x / length, y / length, z / length, w / length], axis=1))

    def _for_each(self, given: Any, name: str, wanted: str, shape: tuple[int, ...], may_share: bool = True) -> Floats:
        """Checks values of a `shape`. Returns one that is for all, or else those of the members that exist."""
        try:
            values = np.asarray([*given] if isinstance(given, Iterator) else given)
        except ValueError:
            values = np.array(None)
        values = values.reshape(0, *shape) if values.shape == (0,) else values
        is_shared = may_share and values.shape == shape
        if values.dtype.kind not in "fiu" or not (is_shared or values.shape == (len(self), *shape)):
            found = f"has the shape {values.shape}" if values.dtype.kind in "fiu" else "is something else"
            raise ValueError(f"{name} must be {wanted}, and the group has {len(self):,}. This {found}.")
        self._refresh()
        values = values.astype(np.float64, copy=False)
        if not is_shared and len(self._places) < len(self):
            values = values[self._places]
        if not -LARGEST_NUMBER < values.min(initial=0) <= values.max(initial=0) < LARGEST_NUMBER:
            raise ValueError(f"{name} must be finite, and under a billion.")
        return values

    def _refresh(self) -> None:
        entities = self._runtime.entities
        levels, removals = self._checked_at
        if levels != self._runtime.levels:  # a saved game may have brought some back, in other rows
            self._settle([each._whereabouts()[1] for each in self._entities])
        elif removals != entities.removals:
            if not (kept := entities.ids[self._rows] == self._ids).all():
                self._places = self._places[kept]
                self._rows = self._rows[kept]
                self._ids = self._ids[kept]
            self._checked_at = levels, entities.removals

    def _settle(self, rows: Sequence[int | None]) -> None:
        """Notes the place in the group, the row and the id of each member that exists."""
        entities = self._runtime.entities
        self._places = np.flatnonzero([row is not None for row in rows])
        self._rows = np.array([row for row in rows if row is not None], np.intp)
        self._ids = entities.ids[self._rows]
        self._checked_at = self._runtime.levels, entities.removals
