"""What entities look like, sorted into groups that are each drawn at once.

What a model is, and whether it has loaded, is no concern of the world's.
"""

import itertools
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from glowtown.core.arrays import Floats, Ints
from glowtown.core.colour import parse_colour
from glowtown.core.poses import ROTATION
from glowtown.level.components import Look
from glowtown.world.playback import Playback

_UNSEEN = -2
_MOVED = 1
"""The lowest bit of a group's key."""
_LONGEST_GLIDE_METRES = 10.0  # a longer move in one tick is a jump, and isn't drawn on its way


@dataclass(frozen=True, eq=False)
class Group:
    """A copy of entities that show one model."""

    model: object
    rows: Ints
    poses: Floats
    colours: Floats
    playbacks: dict[int, Playback]
    """By place in the group."""


class Visuals:
    """Entities that have ever moved are grouped apart, so that still ones are never copied again."""

    def __init__(self) -> None:
        self.colours: Floats = np.empty((0, 3))
        self.playbacks: dict[int, Playback] = {}
        self._model_of: dict[int, object] = {}
        self._hidden: set[int] = set()
        self._group_of: Ints = np.empty(0, np.int32)
        """Twice its model's number, plus `_MOVED` if it has moved."""
        self._numbers: dict[object, int] = {}
        self._users: Counter[object] = Counter()
        self._next_number = itertools.count()
        self._groups: dict[int, Group | None] = {}

    def grow(self, added: int) -> None:
        self.colours = np.concatenate([self.colours, np.ones((added, 3))])
        self._group_of = np.concatenate([self._group_of, np.full(added, _UNSEEN, np.int32)])

    def model_of(self, row: int) -> object:
        return self._model_of.get(row)

    def show(self, row: int, model: object) -> None:
        """None is no model."""
        before = self._model_of.pop(row, None)
        if model is not None:
            self._model_of[row] = model
            self._users[model] += 1
            if model not in self._numbers:
                self._numbers[model] = next(self._next_number)
        if before is not None:
            self._release(before)
        if model is not before:
            self.playbacks.pop(row, None)
        self._regroup(row)

    def set_look(self, row: int, look: Look) -> None:
        self.colours[row] = parse_colour(look.colour)[:3]
        self.touch(row)
        if look.visible == (row in self._hidden):
            self._hidden ^= {row}
            self._regroup(row)

    def play(self, row: int, playback: Playback | None) -> None:
        self.playbacks.pop(row, None)
        if playback:
            self.playbacks[row] = playback
        self.touch(row)

    def touch(self, row: int) -> None:
        self._groups.pop(self._group_of.item(row), None)

    def note_moves(self, rows: Ints) -> None:
        numbers = self._group_of[rows]
        self._group_of[rows] = numbers | _MOVED
        for number in set(numbers.tolist()):
            self._groups.pop(number, None)
            self._groups.pop(number | _MOVED, None)

    def groups(self, poses: Floats) -> list[Group]:
        """A group is the same object until one of its members changes."""
        found = []
        for model, number in self._numbers.items():
            for key in (2 * number, 2 * number + _MOVED):
                if key not in self._groups:
                    self._groups[key] = self._gather(model, np.flatnonzero(self._group_of == key), poses)
                if group := self._groups[key]:
                    found.append(group)
        return found

    def groups_between(self, before: Floats, poses: Floats, blend: float) -> list[Group]:
        """Part of the way from where they were."""
        return [
            replace(group, poses=blended(before[group.rows], group.poses, blend))
            if self._group_of[group.rows[0]] & _MOVED and not np.array_equal(before[group.rows], group.poses)
            else group
            for group in self.groups(poses)
        ]

    def _regroup(self, row: int) -> None:
        model = self._model_of.get(row)
        self.touch(row)
        self._group_of[row] = _UNSEEN if model is None or row in self._hidden else 2 * self._numbers[model]
        self.touch(row)

    def _gather(self, model: object, rows: Ints, poses: Floats) -> Group | None:
        playing = enumerate(map(self.playbacks.get, rows.tolist())) if self.playbacks else ()
        playbacks = {place: playback for place, playback in playing if playback}
        return Group(model, rows, poses[rows], self.colours[rows], playbacks) if len(rows) else None

    def _release(self, model: object) -> None:
        self._users[model] -= 1
        if not self._users[model]:
            del self._users[model]
            number = self._numbers.pop(model)
            self._groups.pop(2 * number, None)
            self._groups.pop(2 * number + 1, None)


def blended(before: Floats, now: Floats, blend: float) -> Floats:
    """Of (n, 10) poses. Rotations take the short way, and come out a little short of unit length."""
    before = before.copy()
    before[:, ROTATION] *= np.copysign(1, (before[:, ROTATION] * now[:, ROTATION]).sum(axis=1, keepdims=True))
    glides = np.abs(now[:, :3] - before[:, :3]).max(axis=1, keepdims=True) < _LONGEST_GLIDE_METRES
    return np.asarray(now + (before - now) * (glides * (1 - blend)))
