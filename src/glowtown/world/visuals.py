"""What entities look like, sorted into groups that are each drawn at once.

What a model or a texture is, and whether it has loaded, is no concern of the world's.
"""

import itertools
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from glowtown.core.arrays import Floats, Ints
from glowtown.core.colour import parse_colour
from glowtown.core.poses import ROTATION
from glowtown.level.components import Look
from glowtown.world.playback import Playback

COLOUR = slice(0, 3)
OPACITY = 3
GLOW = 4
TILING = slice(5, 7)
REGION = slice(7, 11)
"""The columns of a shade: the numbers in which entities may differ and still be drawn together."""

_UNSEEN = -2
_MOVED = 1
"""The lowest bit of a group's key."""
_LONGEST_GLIDE_METRES = 10.0  # a longer move in one tick is a jump, and isn't drawn on its way


class Material(NamedTuple):
    """What entities must share, besides their model, to be drawn together."""

    texture: str = ""
    crisp: bool = False
    shader: str = ""
    is_see_through: bool = False
    shadow: bool = True
    billboard: bool = False
    hidden_parts: tuple[str, ...] = ()
    has_morphs: bool = False

    @staticmethod
    def of(look: Look) -> "Material":
        surface = look.texture, look.crisp, look.shader, look.opacity < 1
        return Material(*surface, look.shadow, look.billboard, look.hidden_parts, bool(look.morphs))


def shade_of(look: Look) -> tuple[float, ...]:
    return *parse_colour(look.colour)[:3], look.opacity, look.glow, *look.tiling, *look.region


PLAIN_MATERIAL = Material()
PLAIN_SHADE = shade_of(Look())


@dataclass(frozen=True, eq=False)
class Group:
    """A copy of entities that show one model in one material. With no model, it is of those that show text."""

    model: object
    material: Material
    rows: Ints
    poses: Floats
    shades: Floats
    playbacks: dict[int, Playback] = field(default_factory=dict)
    """By place in the group."""
    looks: tuple[Look, ...] = ()
    """Only for text, and for a material that has a shader or morphs."""

    def animation_names(self) -> set[str]:
        return {name for playback in self.playbacks.values() for name in playback.names()}

    def part(self, places: Ints) -> "Group":
        """Some of its members."""
        chosen = places.tolist()
        playbacks = {new: self.playbacks[old] for new, old in enumerate(chosen) if old in self.playbacks}
        looks = tuple(self.looks[place] for place in chosen) if self.looks else ()
        columns = self.rows[places], self.poses[places], self.shades[places]
        return Group(self.model, self.material, *columns, playbacks, looks)


class Visuals:
    """Entities that have ever moved are grouped apart, so that still ones are never copied again."""

    def __init__(self) -> None:
        self.shades: Floats = np.empty((0, len(PLAIN_SHADE)))
        self.playbacks: dict[int, Playback] = {}
        self._model_of: dict[int, object] = {}
        self._looks: dict[int, Look] = {}
        self._materials: dict[int, Material | None] = {}
        """None while it isn't visible."""
        self._texts: dict[int, Look] = {}
        self._batch_of: dict[int, tuple[object, Material]] = {}
        """By row, for those that are drawn."""
        self._group_of: Ints = np.empty(0, np.int32)
        """Twice its batch's number, plus `_MOVED` if it has moved."""
        self._numbers: dict[tuple[object, Material], int] = {}
        self._users: dict[int, int] = {}
        """How many rows each batch has, by its number."""
        self._next_number = itertools.count()
        self._groups: dict[int, Group | None] = {}

    def grow(self, added: int) -> None:
        self.shades = np.concatenate([self.shades, np.tile(PLAIN_SHADE, (added, 1))])
        self._group_of = np.concatenate([self._group_of, np.full(added, _UNSEEN, np.int32)])

    def model_of(self, row: int) -> object:
        return self._model_of.get(row)

    def models(self) -> set[object]:
        """Those of every entity, drawn or not."""
        return set(self._model_of.values())

    def show(self, row: int, model: object) -> None:
        """None is no model."""
        if model is not self._model_of.pop(row, None):
            self.playbacks.pop(row, None)
        if model is not None:
            self._model_of[row] = model
        self._regroup(row)

    def show_new(self, row: int, model: object) -> None:
        """As `show`, but quicker, for a row that has no model and no look yet."""
        self._model_of[row] = model
        self._join(row, (model, PLAIN_MATERIAL), 0)

    def set_look(self, row: int, look: Look) -> None:
        self.shades[row] = shade_of(look)
        self._looks[row] = look
        self._materials[row] = Material.of(look) if look.visible else None
        self._texts.pop(row, None)
        if look.text and look.visible:
            self._texts[row] = look
        self._regroup(row)

    def play(self, row: int, playback: Playback | None) -> None:
        self.playbacks.pop(row, None)
        if playback:
            self.playbacks[row] = playback
        self.touch(row)

    def touch(self, row: int) -> None:
        self._groups.pop(self._group_of.item(row), None)

    def touch_many(self, rows: Ints) -> None:
        for key in _distinct(self._group_of[rows]):
            self._groups.pop(key, None)

    def note_moves(self, rows: Ints) -> None:
        keys = self._group_of[rows]
        self._group_of[rows] = keys | _MOVED
        for key in _distinct(keys):
            self._groups.pop(key, None)
            self._groups.pop(key | _MOVED, None)

    def groups(self, poses: Floats) -> list[Group]:
        """A group is the same object until one of its members changes."""
        found = []
        for batch, number in self._numbers.items():
            for key in (2 * number, 2 * number + _MOVED):
                if key not in self._groups:
                    self._groups[key] = self._gather(*batch, np.flatnonzero(self._group_of == key), poses)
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

    def texts_between(self, before: Floats, poses: Floats, blend: float) -> Group | None:
        if not self._texts:
            return None
        rows = np.fromiter(self._texts, np.intp)
        between = blended(before[rows], poses[rows], blend)
        return Group(None, PLAIN_MATERIAL, rows, between, self.shades[rows], looks=tuple(self._texts.values()))

    def _regroup(self, row: int) -> None:
        model = self._model_of.get(row)
        material = self._materials.get(row, PLAIN_MATERIAL)
        batch = None if model is None or material is None else (model, material)
        self.touch(row)
        if batch == self._batch_of.get(row):
            return
        if before := self._batch_of.pop(row, None):
            self._release(before)
        if batch is None:
            self._group_of[row] = _UNSEEN
            return
        self._join(row, batch, self._group_of.item(row) & _MOVED if before else 0)

    def _join(self, row: int, batch: tuple[object, Material], has_moved: int) -> None:
        if (number := self._numbers.get(batch)) is None:
            number = self._numbers[batch] = next(self._next_number)
            self._users[number] = 0
        self._users[number] += 1
        self._batch_of[row] = batch
        self._group_of[row] = key = 2 * number + has_moved
        self._groups.pop(key, None)

    def _gather(self, model: object, material: Material, rows: Ints, poses: Floats) -> Group | None:
        if not len(rows):
            return None
        playing = enumerate(map(self.playbacks.get, rows.tolist())) if self.playbacks else ()
        playbacks = {place: playback for place, playback in playing if playback}
        looks = tuple(self._looks[row] for row in rows.tolist()) if material.shader or material.has_morphs else ()
        return Group(model, material, rows, poses[rows], self.shades[rows], playbacks, looks)

    def _release(self, batch: tuple[object, Material]) -> None:
        number = self._numbers[batch]
        self._users[number] -= 1
        if not self._users[number]:
            del self._users[number]
            del self._numbers[batch]
            self._groups.pop(2 * number, None)
            self._groups.pop(2 * number + _MOVED, None)


def _distinct(keys: Ints) -> set[int]:
    """Neighbours are mostly alike, so only the first of each run is looked at."""
    return {*keys[:1].tolist(), *keys[1:][keys[1:] != keys[:-1]].tolist()}


def blended(before: Floats, now: Floats, blend: float) -> Floats:
    """Of (n, 10) poses. Rotations take the short way, and come out a little short of unit length."""
    before = before.copy()
    before[:, ROTATION] *= np.copysign(1, (before[:, ROTATION] * now[:, ROTATION]).sum(axis=1, keepdims=True))
    glides = np.abs(now[:, :3] - before[:, :3]).max(axis=1, keepdims=True) < _LONGEST_GLIDE_METRES
    return np.asarray(now + (before - now) * (glides * (1 - blend)))
