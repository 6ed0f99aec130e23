"""Everything that a document holds. Only `apply` changes it, and that tells its watchers."""

import itertools
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from glowtown.archive.paths import tidy_path
from glowtown.core.arrays import Bytes
from glowtown.editor.document.pictures import MapFile, RepaintedMap
from glowtown.editor.document.records import Edit, Item, LevelContents, OpenPrefab, Patch, same_cells
from glowtown.level.legend import DEFAULT_LEGEND, Legend
from glowtown.level.level import Level
from glowtown.level.objects import PlacedObject
from glowtown.level.project import GameSettings, LevelSettings

Contents: TypeAlias = bytes | LevelContents | RepaintedMap | None
"""What a file should hold. The records compare cheaply, and become bytes only when they are written."""

NO_CELLS: Bytes = np.zeros((0, 0), np.uint8)


@dataclass
class Changes:
    objects: set[int] = field(default_factory=set)
    """Those that were added, changed, deleted, or moved by a parent."""
    tree: bool = False
    """Whether any were added, deleted, renamed or given another parent, or a prefab changed."""
    settings: bool = False
    models: bool = False
    """Whether any import options differ."""


class Watcher:
    """One reader's progress through a document's changes. At first, everything has changed."""

    def __init__(self, objects: Iterable[int]) -> None:
        self.pending = Changes(set(objects), tree=True, settings=True, models=True)

    def take(self) -> Changes:
        changes = self.pending
        self.pending = Changes()
        return changes


class State:
    def __init__(self, level_path: str) -> None:
        self.level_path = level_path
        self.objects: dict[int, Item] = {}
        self.files: dict[str, bytes | None] = {}
        self.game = GameSettings()
        self.settings = LevelSettings(map="")
        self.as_read = LevelContents(self.settings, {})
        """What the level's entry in `files` stands for."""
        self.legend: Legend = DEFAULT_LEGEND
        self.map_file: MapFile | None = None
        self.cells = NO_CELLS
        self.level = Level(self.cells, self.legend)
        self._city_settings = self.settings.city_settings
        self.prefabs: dict[str, PlacedObject] = {}
        """Those resolved so far."""
        self.open_prefab: OpenPrefab | None = None
        self.locked: frozenset[int] = frozenset()
        self.hidden: frozenset[int] = frozenset()
        self.revision = 0
        self.numbers = itertools.count(1)
        """For ids, and for the order of siblings."""
        self.watchers = weakref.WeakSet[Watcher]()
        self._children: defaultdict[int | None, set[int]] = defaultdict(set)

    def children(self, parent: int | None) -> list[int]:
        return sorted(self._children.get(parent, ()), key=lambda child: self.objects[child].order)

    def with_descendants(self, ids: Iterable[int]) -> Iterator[int]:
        """Each before its children."""
        for object_id in ids:
            yield object_id
            if self._children.get(object_id):
                yield from self.with_descendants(self.children(object_id))

    def working_copy(self) -> list[int]:
        """The objects of the open prefab, each before its children."""
        return [*self.with_descendants([self.open_prefab.root])] if self.open_prefab else []

    def level_objects(self) -> dict[int, Item]:
        objects = dict(self.objects)
        for object_id in self.working_copy():
            del objects[object_id]
        return objects

    def apply(self, edit: Edit) -> Edit:
        """Returns the edit that undoes it."""
        edit = self.effect_of(edit)
        inverse = Edit(
            {object_id: self.objects.get(object_id) for object_id in edit.objects},
            {path: self.files.get(path) for path in edit.files},
            {name: getattr(self, name) for name in edit.values},
        )
        if not edit:
            return inverse
        models = self.game.models
        hidden = self.hidden
        opened = self.open_prefab
        is_tree_changed = False
        self.files |= edit.files
        for name, value in edit.values.items():
            setattr(self, name, value)
        for object_id, item in edit.objects.items():
            is_tree_changed |= self._put(object_id, item)
        changed = list(edit.objects)
        if any(path.lower().startswith("prefabs/") for path in edit.files):
            self.prefabs.clear()
            changed += [object_id for object_id, item in self.objects.items() if item.placed.prefab]
            is_tree_changed = True
        if opened != self.open_prefab:
            changed += [each.instance for each in (opened, self.open_prefab) if each and each.instance is not None]
        changed += hidden ^ self.hidden
        assets = [path for path in edit.files if not path.lower().startswith("prefabs/")]
        if any((edit.files[path] is None) != (inverse.files[path] is None) for path in assets):
            changed += self.objects  # any of them may name a file that has come or gone
        if edit.values:
            self._renew_level()
        self.revision += 1
        objects = set(self.with_descendants(changed))
        for watcher in self.watchers:
            watcher.pending.objects |= objects
            watcher.pending.tree |= is_tree_changed
            watcher.pending.settings |= "settings" in edit.values
            watcher.pending.models |= models != self.game.models
        return inverse

    def effect_of(self, edit: Edit) -> Edit:
        """Less whatever it would leave as it is."""
        values = {
            name: value.over(self.cells) if isinstance(value, Patch) else value for name, value in edit.values.items()
        }
        return Edit(
            {object_id: item for object_id, item in edit.objects.items() if item != self.objects.get(object_id)},
            {path: data for path, data in edit.files.items() if data != self.files.get(path)},
            {name: value for name, value in values.items() if not _same(value, getattr(self, name))},
        )

    def compact(self, inverse: Edit) -> Edit:
        """For keeping: a whole map gives way to the cells in which it differs from this one."""
        inverse = self.effect_of(inverse)
        cells = inverse.values.get("cells")
        if cells is not None and "map_file" not in inverse.values and cells.shape == self.cells.shape:
            indexes = np.flatnonzero(cells != self.cells).astype(np.int32)
            if 5 * len(indexes) < cells.size:
                inverse.values["cells"] = Patch(indexes, cells.ravel()[indexes])
        return inverse

    def contents(self) -> dict[str, Contents]:
        """Of every file. One that is back as it was read has its own bytes again, however it was laid out."""
        contents: dict[str, Contents] = dict(self.files)
        if (level := LevelContents(self.settings, self.level_objects())) != self.as_read:
            contents[self.level_path] = level
        if self.map_file:
            contents[tidy_path(self.settings.map)] = self.map_contents()
        return contents

    def map_contents(self) -> Contents:
        if self.map_file is None:
            return None
        untouched = same_cells(self.cells, self.map_file.paint)
        return self.map_file.data if untouched else RepaintedMap(self.map_file, self.cells)

    def _put(self, object_id: int, item: Item | None) -> bool:
        """Returns whether the outline changed."""
        if old := self.objects.get(object_id):
            self._children[old.parent].discard(object_id)
        if item is None:
            del self.objects[object_id]
            return True
        self.objects[object_id] = item
        self._children[item.parent].add(object_id)
        return old is None or _outline(old) != _outline(item)

    def _renew_level(self) -> None:
        level = self.level
        numbers = self.settings.city_settings
        if not (numbers == self._city_settings and level.paint is self.cells and level.legend is self.legend):
            self._city_settings = numbers
            self.level = Level(self.cells, self.legend, *numbers)


def as_bytes(contents: Contents) -> bytes | None:
    return contents if contents is None or isinstance(contents, bytes) else contents.encode()


def _outline(item: Item) -> tuple[object, ...]:
    return item.parent, item.order, item.placed.name, item.placed.model, item.placed.prefab


def _same(a: Any, b: Any) -> bool:
    return same_cells(a, b) if isinstance(a, np.ndarray) else bool(a is b or a == b)
