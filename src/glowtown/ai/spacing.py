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
_TRUST, _TRUSTED_SPEED = 0.88, 1.9
"""The share of a leader's speed that its follower counts on, and the most: a runner may stop at any moment."""
_SIDESTEP_SPEED = 2.0
_MASK, _STRIDE = (1 << 22) - 1, 2077
_NOWHERE = 1e7
_AT_ONCE = 1536
"""So that the working arrays stay in the processor's cache."""


class Neighbours:
    def __init__(self) -> None:
        # 0 is an empty slot. The table wraps round about every kilometre, and only the part in use takes up memory.
        self._slots, self._filled = np.zeros(_MASK + 1, np.int32), np.zeros(0, np.intp)
        self._around = (np.arange(4)[:, None] * _STRIDE + np.arange(4)).reshape(16, 1)

    def index(self, agents: Agents) -> None:
        self._slots[self._filled] = 0
        living = np.flatnonzero(agents.state != DYING)
        self._filled = _slot_of(agents.position).take(living)
        self._slots[self._filled] = living + 1
        self._facts = np.empty((3, len(agents) + 1), np.float32)
        self._facts[:, 0], self._facts[:2, 1:] = _NOWHERE, agents.position
        self._facts[2, 1:] = np.minimum(agents.speed, _TRUSTED_SPEED) * np.float32(_TRUST / _CLOSING_RATE)

    def avoid(self, first_row: int, position: Column, aim: Column) -> tuple[Column, Column]:
        """For consecutive agents: the velocity that parts each from the rest, and the speed that there is room for."""
        count = position.shape[1]
        push, room = np.empty((2, count), np.float32), np.empty(count, np.float32)
        corners, selves = _slot_of(position - np.float32(_REACH)), np.arange(count, dtype=np.int32) + first_row + 1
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


def _slot_of(position: Column) -> Column:
    x, z = np.floor(position * np.float32(1 / _SLOT_METRES)).astype(np.int32)
    slots: Column = ((z * np.int32(_STRIDE) + x) & _MASK).astype(np.intp)
    return slots
