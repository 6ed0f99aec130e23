"""Things that show a model. What a model is, and whether it has loaded, is no concern of the world's."""

from dataclasses import dataclass, replace

import numpy as np

from glowtown.core.arrays import Floats

_IDENTITY = (0, 0, 0, 0, 0, 0, 1, 1, 1, 1)


@dataclass(frozen=True)
class Playback:
    """An animation's time follows from the tick, so playing one costs the simulation nothing."""

    name: str
    start_seconds: float
    loop: bool = True
    fade_seconds: float = 0.0
    before: "Playback | None" = None
    """What it fades in over. With a fade and None, that is the rest pose."""

    def without_finished_fades(self, seconds: float) -> "Playback":
        if seconds >= self.start_seconds + self.fade_seconds:
            return replace(self, fade_seconds=0.0, before=None)
        return replace(self, before=self.before and self.before.without_finished_fades(seconds))


@dataclass(frozen=True, eq=False)
class Group:
    """A copy of all the entities that show one model."""

    model: object
    poses: Floats
    playbacks: tuple[Playback | None, ...]


class Entities:
    def __init__(self) -> None:
        self.poses: Floats = np.empty((0, 10))
        """By row: translation, rotation and scale. Call `touch` after writing."""
        self.serials: list[int] = []
        """By row: tells an entity from a later one in the same row. It is 0 while the row is free."""
        self._models: list[object] = []
        self._members: dict[object, dict[int, Playback | None]] = {}
        self._groups: dict[object, Group] = {}
        self._free: list[int] = []
        self._made = 0

    def add(self, model: object) -> int:
        if not self._free:
            added = max(len(self.poses), 16)
            self._free = list(reversed(range(len(self.poses), len(self.poses) + added)))
            self.poses = np.concatenate([self.poses, np.zeros((added, 10))])
            self.serials += [0] * added
            self._models += [None] * added
        row = self._free.pop()
        self._made += 1
        self.poses[row], self.serials[row], self._models[row] = _IDENTITY, self._made, model
        self._members.setdefault(model, {})[row] = None
        self.touch(row)
        return row

    def remove(self, row: int) -> None:
        self.touch(row)
        model, self._models[row], self.serials[row], self.poses[row] = self._models[row], None, 0, 0
        del self._members[model][row]
        if not self._members[model]:
            del self._members[model]
        self._free.append(row)

    def model_of(self, row: int) -> object:
        return self._models[row]

    def playback_of(self, row: int) -> Playback | None:
        return self._members[self._models[row]][row]

    def play(self, row: int, playback: Playback) -> None:
        self._members[self._models[row]][row] = playback
        self.touch(row)

    def touch(self, row: int) -> None:
        self._groups.pop(self._models[row], None)

    def groups(self) -> tuple[Group, ...]:
        """A group is the same object until one of its members changes."""
        for model in self._members.keys() - self._groups.keys():
            members = self._members[model]
            self._groups[model] = Group(model, self.poses[list(members)], tuple(members.values()))
        return tuple(self._groups[model] for model in self._members)
