"""Local avoidance, at a cost that doesn't depend on how tightly agents are packed.

Separation keeps them apart. Each is written into a spatial hash of half-metre slots, and reads the twelve round it. It
sidesteps those that are too near, and slows for those in front. As nobody shoves, a queue of any length builds no
pressure, and stands still. Those who mustn't queue for each other are left to `passing`.

A coarser density grid veers them away from the thick of a crowd. Every shortest path grazes the same corner, so without
it a horde would file past one by one. With it, a horde fills the street, fans out beyond a gap, and surrounds its prey.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from glowtown.ai.grid import Grid
from glowtown.ai.passing import Passing
from glowtown.world.crowd import DYING, AgentTable, Column, Order, pick_rows

_SLOT_METRES = 0.5
_REACH = 0.75
_QUEUE_METRES = 0.74
_CLOSING_RATE = 2.6
"""Metres a second, for each metre of room."""
_TRUST = 0.88
_TRUSTED_SPEED = 1.9
"""The share of a leader's speed that its follower counts on, and the most: a runner may stop at any moment."""
_SIDESTEP_SHARE = 0.31
"""Of an overlap, in each update. More would overshoot where several neighbours push the same way."""
_SLOT_MASK = (1 << 22) - 1
_SLOT_STRIDE = 2077
_STOREY_STRIDE = 1_299_709
"""Each storey is hashed as if it lay somewhere else."""
_ON_STAIRS = 0.2
"""The share of a storey from the nearest floor, beyond which an agent looks in two."""
_NOWHERE = 1e7
_AT_ONCE = 1792
"""So that the working arrays stay in the processor's cache."""

_SQUARE_METRES = 2.0
_PACKED = 10
"""Agents in a square."""
_SQUARE_MASK = (1 << 16) - 1
_SQUARE_STRIDE = 317
_NEAR_METRES, _FAR_METRES = 1.3, 8.0
_SIDES = np.array([[1], [-1], [1], [-1]], np.float32)
_STRENGTH = 1.3
_EASING = 0.35


class Neighbours:
    def __init__(self, floor_metres: float) -> None:
        self._floor_metres = np.float32(floor_metres)
        # A slot holds a row plus 1. The table wraps round about every kilometre, and only the part in use takes memory.
        self._slots = np.zeros(_SLOT_MASK + 1, np.int32)
        self._slot_of_row = np.zeros(0, np.intp)
        self._last_id = 0
        self._passing = Passing()
        self._around = np.array([z * _SLOT_STRIDE + x for z in range(4) for x in range(4) if x % 3 or z % 3])[:, None]

    def refresh(self, agents: AgentTable, orders: Sequence[Order]) -> None:
        """Slots are rewritten only as their agents steer, unless rows have come or gone."""
        if (len(self._slot_of_row), self._last_id) != (len(agents), agents.id[-1]):
            self._slots[self._slot_of_row] = 0
            self._slot_of_row = _slot_of(agents.position, _storeys(agents, self._floor_metres))
            self._last_id = agents.id.item(-1)
            self._slots[self._slot_of_row] = np.arange(1, len(agents) + 1)
        self._passing.refresh(agents, orders)
        self._heights = agents.height
        self._facts = np.empty((3, len(agents) + 1), np.float32)
        self._facts[:, 0], self._facts[:2, 1:] = _NOWHERE, agents.position
        # Only headway counts: if being jostled did too, a jam would draw more agents in, and boil.
        headway = agents.velocity * agents.heading
        trusted = np.minimum(headway[0] + headway[1], agents.speed, out=self._facts[2, 1:])
        np.minimum(trusted, _TRUSTED_SPEED, out=trusted)
        trusted *= np.float32(_TRUST / _CLOSING_RATE)

    def save(self) -> dict[str, Column]:
        last = np.array([self._last_id], np.int32)
        return {"slots": self._slot_of_row.astype(np.int32), "rows": self._slots[self._slot_of_row], "last": last}

    def restore(self, saved: Mapping[str, Column]) -> None:
        self._slot_of_row = saved["slots"].astype(np.intp)
        self._last_id = saved["last"].item()
        self._slots[self._slot_of_row] = saved["rows"]

    def avoid(self, first_row: int, agents: AgentTable, aim: Column, seconds: float) -> tuple[Column, Column]:
        """For consecutive agents: the velocity that parts each from the rest, and the speed that there is room for.

        They will steer again after `seconds`.
        """
        # The nudge parts those who stand on exactly the same spot.
        count = len(agents)
        position = agents.position + agents.heading * np.float32(0.002)
        push = np.empty((2, count), np.float32)
        room = np.empty(count, np.float32)
        storeys = _storeys(agents, self._floor_metres)
        corners = _slot_of(position - np.float32(_REACH), storeys)
        selves = np.arange(first_row + 1, first_row + count + 1, dtype=np.int32)
        old = self._slot_of_row[first_row : first_row + count]
        self._slots[old[self._slots.take(old) == selves]] = 0
        # Taking the place where it will be half-way to its next update halves the error. Nobody minds the dead.
        old[:] = _slot_of(position + agents.velocity * np.float32(seconds / 2), storeys)
        living = agents.state != DYING
        new, claims = old[living], selves[living]
        vacant = self._slots.take(new) == 0
        self._slots[new[vacant]] = claims[vacant]
        slots = corners + self._around
        slots &= _SLOT_MASK
        others = pick_rows(self._slots, slots)
        if storeys is not None:
            self._look_along_stairs(agents.height, storeys, corners, others)
        others *= others != selves
        passes = self._passing.take_out(first_row, others, aim)
        for start in range(0, count, _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            rows = others[:, part].astype(np.intp)
            dx, dz, gap = (pick_rows(facts, rows) for facts in self._facts)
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
        # Two who share a slot take turns in it, so that each sees the other.
        self._slots[new] = claims
        push *= np.float32(-_SIDESTEP_SHARE / seconds)
        speed = np.maximum(room - np.float32(_QUEUE_METRES), 0) * np.float32(_CLOSING_RATE)
        if passes:
            passes.give_way(agents, push, speed)
        return push, speed

    def _look_along_stairs(self, height: Column, storeys: Column, corners: Column, others: Column) -> None:
        """Half-way up a flight, those in front are hashed with another storey, and those of this one are far below."""
        rise = height / self._floor_metres - storeys
        if len(rows := (np.abs(rise) > _ON_STAIRS).nonzero()[0]):
            other = corners.take(rows) + np.where(rise.take(rows) > 0, _STOREY_STRIDE, -_STOREY_STRIDE)
            found = np.stack([others[:, rows], self._slots.take(other + self._around, mode="wrap")])
            found *= np.abs(self._heights.take(found - 1) - height.take(rows)) < self._floor_metres / 2
            others[:, rows] = found.max(axis=0)


def _storeys(agents: AgentTable, floor_metres: np.float32) -> Column | None:
    """The nearest to each, or None if all are on the ground."""
    return (agents.height / floor_metres + np.float32(0.5)).astype(np.int32) if agents.height.any() else None


def _slot_of(position: Column, storeys: Column | None) -> Column:
    x, z = np.floor(position * np.float32(1 / _SLOT_METRES)).astype(np.int32)
    if storeys is not None:
        x += storeys * np.int32(_STOREY_STRIDE)
    slots: Column = ((z * np.int32(_SLOT_STRIDE) + x) & _SLOT_MASK).astype(np.intp)
    return slots


class DensityGrid:
    """How many agents are in each square of a table that wraps round."""

    def __init__(self, agents: AgentTable, floor_metres: float) -> None:
        self._floor_metres = np.float32(floor_metres)
        squares = _square_of(agents.position, _storeys(agents, self._floor_metres))
        squares[agents.state == DYING] = _SQUARE_MASK + 1
        self._counts = np.bincount(squares, minlength=_SQUARE_MASK + 1)

    def veer(self, agents: AgentTable, aim: Column, grid: Grid | None) -> None:
        """Each compares its left with its right: close by, and at a distance of its own, which hides the squares."""
        aside = np.empty((4, len(agents)), np.float32)
        aside[:2], aside[2:] = _NEAR_METRES, (agents.id & 15).astype(np.float32) * np.float32(_FAR_METRES / 20) + 2
        aside *= _SIDES
        x, z = agents.position + aim * np.float32(_NEAR_METRES)
        probes = np.stack([x - aim[1] * aside, z + aim[0] * aside])
        storeys = _storeys(agents, self._floor_metres)
        counts = pick_rows(self._counts, _square_of(probes, storeys)).astype(np.float32)
        if grid:
            # There is no room beyond a wall or a shore, however empty it is.
            rooms = grid.rooms.take(grid.locate(probes, agents.layer)[0], mode="clip")
            elsewhere = rooms != grid.rooms.take(grid.locate(agents.position, agents.layer)[0])
            here = self._counts.take(_square_of(agents.position, storeys)).astype(np.float32)
            np.maximum(counts, here * elsewhere, out=counts)
        wanted = (counts[1] - counts[0] + counts[3] - counts[2]) * np.float32(_STRENGTH / _PACKED)
        agents.veer += (wanted - agents.veer) * np.float32(_EASING) + np.float32(1e-9)


def _square_of(position: Column, storeys: Column | None) -> Column:
    column, row = np.floor(position * np.float32(1 / _SQUARE_METRES)).astype(np.int32)
    if storeys is not None:
        column += storeys * np.int32(_STOREY_STRIDE)
    squares: Column = ((row * np.int32(_SQUARE_STRIDE) + column) & _SQUARE_MASK).astype(np.intp)
    return squares
