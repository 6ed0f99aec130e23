"""The values that a document is made of. All are immutable, so undo and autosave can hold them without copying."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from glowtown.core.arrays import Bytes, Ints
from glowtown.level.json_text import JsonText, json_text
from glowtown.level.objects import PlacedObject, object_values
from glowtown.level.project import LevelSettings, write_level_settings
from glowtown.level.settings_file import Values

_KEY_ORDER = {each.name: place for place, each in enumerate(dataclasses.fields(PlacedObject))}


class Notice(NamedTuple):
    message: str
    level: Literal["info", "warning", "error"] = "info"


@dataclass(frozen=True, eq=False)
class Item:
    """An object, less its children."""

    placed: PlacedObject
    parent: int | None
    order: int
    """Siblings are sorted by it."""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Item):
            return False
        same = (self.placed, self.parent, self.order) == (other.placed, other.parent, other.order)
        return same and set(self.placed.given) == set(other.placed.given)

    @functools.cached_property
    def written(self) -> dict[str, JsonText]:
        """Its values as text. Kept, so that a save has work to do only for objects that changed."""
        return {key: json_text(value) for key, value in ordered_values(self.placed).items()}


@dataclass(frozen=True)
class OpenPrefab:
    """A prefab that is being edited, through a working copy: objects like any others, but no part of the level."""

    path: str
    root: int
    instance: int | None
    """The one that the working copy stands in for."""


def ordered_values(placed: PlacedObject) -> Values:
    """In the order of the fields, whatever order they were set in."""
    values = object_values(placed)
    if placed.children:
        values["children"] = [*map(ordered_values, placed.children)]
    return dict(sorted(values.items(), key=lambda pair: _KEY_ORDER.get(pair[0], len(_KEY_ORDER))))


@dataclass(frozen=True)
class LevelContents:
    settings: LevelSettings
    objects: Mapping[int, Item]

    def encode(self) -> bytes:
        children = defaultdict(list)
        for object_id, item in sorted(self.objects.items(), key=lambda pair: pair[1].order):
            children[item.parent].append(object_id)

        def text_of(object_id: int) -> JsonText:
            values: dict[str, Any] = self.objects[object_id].written
            below = children.get(object_id)
            return json_text(values | {"children": [*map(text_of, below)]} if below else values)

        return write_level_settings(self.settings, [*map(text_of, children[None])])


@dataclass(frozen=True, eq=False)
class Patch:
    """Some cells of the map, by flat index. A stroke is remembered as this, and not as a whole map."""

    indexes: Ints
    values: Bytes

    def over(self, cells: Bytes) -> Bytes:
        patched = cells.copy()
        patched.flat[self.indexes] = self.values
        patched.flags.writeable = False
        return patched


@dataclass
class Edit:
    """New values for some of a document's. Applying one gives the edit that undoes it."""

    objects: dict[int, Item | None] = field(default_factory=dict)
    files: dict[str, bytes | None] = field(default_factory=dict)
    """Whole files, as they are before any edits to objects, settings or cells. None is no file."""
    values: dict[str, Any] = field(default_factory=dict)
    """Attributes of `State`, by name. `cells` may be a Patch."""

    def __bool__(self) -> bool:
        return bool(self.objects or self.files or self.values)

    def absorb(self, later: "Edit") -> None:
        """Of two inverses: make this one undo both."""
        self.objects = later.objects | self.objects
        self.files = later.files | self.files
        self.values = later.values | self.values


def same_cells(a: Bytes, b: Bytes) -> bool:
    return a is b or np.array_equal(a, b)


@dataclass(frozen=True)
class BuildingInfo:
    x: int
    y: int
    width: int
    height: int
    type: str
    floors: int
    material: str
    pin: int | None
    interior: bool = True


@dataclass(frozen=True)
class WallInfo:
    x: int
    y: int
    storey: int
    opening: str
    damage: float
