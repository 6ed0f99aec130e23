"""Keeps agents apart, at a cost that doesn't depend on how tightly they are packed.

Each agent is written into a table of half-metre slots, and reads the sixteen round it. It sidesteps those that are too
near, and slows for those in front. As nobody shoves, a queue of any length builds no pressure, and stands still.
"""

import numpy as np

from glowtown.world.crowd import Agents, Column
from glowtown.world.crowd_view import DYING

_SLOT_METRES = 0.5
_REACH = 0.75
_QUEUE_METRES = 0.68
_CLOSING_RATE = 2.6
"""Metres a second, for each metre of room."""
_TRUST = 0.75
"""The share of a leader's speed that its follower counts on."""
_SIDESTEP_SPEED = 2.0
_NOWHERE = 1e7
_AT_ONCE = 1536
"""So that the working arrays stay in the processor's cache."""


class Neighbours:
    def __init__(self) -> None:
        self._slots = np.zeros(0, np.int32)

    def index(self, agents: Agents) -> None:
        """The table wraps round, so its size follows the crowd's and not the map's. 0 is an empty slot."""
        bits = max(12, (len(agents) * 10).bit_length())
        self._mask, self._stride = (1 << bits) - 1, int((1 << bits // 2) * 1.236) | 1
        self._around = (np.arange(4)[:, None] * self._stride + np.arange(4)).reshape(16, 1)
        if len(self._slots) != (size := (1 << bits) + 4 * self._stride):
            self._slots = np.zeros(size, np.int32)
        self._slots.fill(0)
        living = np.flatnonzero(agents.state != DYING)
        self._slots[self._slot_of(agents.position).take(living)] = living + 1
        self._slots[1 << bits :] = self._slots[: 4 * self._stride]
        self._facts = np.empty((3, len(agents) + 1), np.float32)
        self._facts[:, 0], self._facts[:2, 1:] = _NOWHERE, agents.position
        self._facts[2, 1:] = agents.speed * np.float32(_TRUST / _CLOSING_RATE)

    def avoid(self, first_row: int, position: Column, aim: Column) -> tuple[Column, Column]:
        """For consecutive agents: the velocity that parts each from the rest, and the speed that there is room for."""
        count = position.shape[1]
        push, room = np.empty((2, count), np.float32), np.empty(count, np.float32)
        corners, selves = self._slot_of(position - np.float32(_REACH)), np.arange(count, dtype=np.int32) + first_row + 1
        for start in range(0, count, _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            others = self._slots.take(corners[part] + self._around, mode="wrap")
            others *= others != selves[part]
            rows = others.astype(np.intp)
            dx, dz, gap = (facts.take(rows, mode="wrap") for facts in self._facts)
            dx -= position[0, part]
            dz -= position[1, part]
            distance = dx * dx
            distance += dz * dz
            np.sqrt(distance, out=distance)
            # Someone straight ahead counts at their distance, and someone alongside at twice that.
            gap += distance
            gap += distance
            gap -= dx * aim[0, part]
            gap -= dz * aim[1, part]
            gap.min(axis=0, out=room[part])
            distance += np.float32(1e-4)
            weight = np.divide(np.float32(_REACH), distance, out=distance)
            weight -= 1
            np.maximum(weight, 0, out=weight)
            dx *= weight
            dz *= weight
            dx.sum(axis=0, out=push[0, part])
            dz.sum(axis=0, out=push[1, part])
        push *= np.float32(-_SIDESTEP_SPEED / _REACH)
        return push, np.maximum(room - np.float32(_QUEUE_METRES), 0) * np.float32(_CLOSING_RATE)

    def _slot_of(self, position: Column) -> Column:
        x, z = np.floor(position * np.float32(1 / _SLOT_METRES)).astype(np.int32)
        slots: Column = ((z * np.int32(self._stride) + x) & self._mask).astype(np.intp)
        return slots
