"""Lends entities' poses to lua/poses.lua, takes its changes, and tells it which of its copies are out of date."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from glowtown.core.poses import POSITION, ROTATION
from glowtown.scripting.bindings.objects import Operations
from glowtown.scripting.bindings.wire import PLAIN, Reply
from glowtown.world.entities import POSE_BYTES, Entities
from glowtown.world.moved_rows import MovedRows

_read_pose = struct.Struct("7d").unpack_from
_FEW_NUMBERS = 60
"""Up to here, a loop is quicker than NumPy."""


class Posed(ABC):
    """A handle whose `position`, `rotation`, `move` and `turn` Lua may work out for itself."""

    __slots__ = ()

    @abstractmethod
    def _whereabouts(self) -> tuple[Entities, int | None]:
        """The entities in play, and its row if it is still among them."""


class LuaPoses:
    def __init__(self, objects: Mapping[int, Any]) -> None:
        """`objects` are those that Lua has proxies for."""
        self.lent = set[int]()
        """The rows that Lua may have copies of, or has been refused."""
        self._refused = set[int]()
        self._objects = objects
        self._entities = Entities()
        self._moved: MovedRows = self._entities.watch_moves()
        self.operations: Operations = {
            "has_pose": lambda number: (PLAIN, isinstance(objects[number], Posed)),
            "pose": self._lend,
            "positions": partial(self._take, POSITION),
            "rotations": partial(self._take, ROTATION),
        }

    def recall(self) -> list[int]:
        """The lent rows that have changed since the last call, which count as lent no more."""
        if not self._moved:
            return []
        stale = self.lent.intersection(self._moved.take_each())
        if self._refused:
            stale = {row for row in stale if not (row in self._refused and self._entities.has_family(row))}
            self._refused -= stale
        self.lent -= stale
        return list(stale)

    def _lend(self, number: int) -> Reply | None:
        entities, row = self._objects[number]._whereabouts()
        if row is None:
            return None
        if entities is not self._entities:
            self._entities = entities
            self._moved = entities.watch_moves()
        elif not self.lent:
            self._moved.clear()
        self.lent.add(row)
        if entities.has_family(row):  # moving it changes the others' poses, or its own within its parent
            self._refused.add(row)
            return PLAIN, row
        return PLAIN, row, *_read_pose(entities.pose_bytes, row * POSE_BYTES)

    def _take(self, part: slice, *numbers: Any) -> None:
        """For each entity: its row, and then that part of its pose."""
        width = 1 + part.stop - part.start
        if len(numbers) <= _FEW_NUMBERS:
            for at in range(0, len(numbers), width):
                self._entities.place(numbers[at], part, numbers[at + 1 : at + width])
        else:
            table = np.frombuffer(struct.pack(f"{len(numbers)}d", *numbers)).reshape(-1, width)
            self._entities.place_many(table[:, 0].astype(np.intp), part, table[:, 1:])
        self._moved.clear()  # Lua knows of these, and there were no others
