"""The part of `Document` that changes its objects."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from glowtown.core.errors import GlowtownError
from glowtown.core.files import refuse_device_name
from glowtown.core.poses import IDENTITY, Pose, to_local, to_world
from glowtown.editor.document.fields import with_field, with_pose
from glowtown.editor.document.objects import ObjectQueries
from glowtown.editor.document.reading import flatten
from glowtown.editor.document.records import Edit, Item, ordered_values
from glowtown.level.json_file import JsonFile
from glowtown.level.json_text import json_bytes, json_text
from glowtown.level.objects import DEEPEST, PlacedObject, prefab_name, prefab_path, read_objects
from glowtown.level.project import LEVEL_FORMAT, PREFAB_FORMAT

_OWN_TO_AN_INSTANCE = ("name", "position", "rotation")


class ObjectEdits(ObjectQueries):
    def add(self, values: Mapping[str, Any], parent: int | None = None) -> int:
        """`values` are as in a level's file. The pose is within the parent."""
        [object_id] = self._insert("Add", [(self._from_values(values), parent)])
        return object_id

    def delete(self, ids: Iterable[int]) -> None:
        """With their children."""
        self._do("Delete", Edit(dict.fromkeys(self._state.with_descendants(self.topmost(ids)))))

    def duplicate(self, ids: Iterable[int]) -> list[int]:
        """Each copy has its original's parent and pose."""
        return self._insert("Duplicate", [(self._tree(each), self.parent(each)) for each in self.topmost(ids)])

    def copy(self, ids: Iterable[int]) -> str:
        """As a level's text, with poses in the world."""
        trees = [self._posed(self._tree(each), self.world_pose(each)) for each in self.topmost(ids)]
        return f"{json_text({'version': LEVEL_FORMAT.version, 'objects': [*map(ordered_values, trees)]})}"

    def paste(self, text: str, parent: int | None = None) -> list[int]:
        """Whatever the parent, they stand where they were copied from."""
        if not text.lstrip().startswith("{"):
            raise GlowtownError("The clipboard holds no objects. Copy some first.")
        file = JsonFile(text.encode(errors="replace"), "The clipboard")
        trees = read_objects(file, file.table(file.upgraded(LEVEL_FORMAT)).get("objects"), "objects")
        with self.gesture("Paste"):
            pasted = self._insert("Paste", [(tree, None) for tree in trees])
            self.set_parent(pasted, parent)
        return pasted

    def set(self, ids: int | Iterable[int], field: str, value: Any) -> None:
        """A field such as "name", "body.mass" or "data.coins". A part takes a table, or None to remove it."""
        edit = Edit()
        for object_id in [ids] if isinstance(ids, int) else ids:
            item = self._item(object_id)
            placed = with_field(item.placed, self._inherited(item.placed), field, value)
            edit.objects[object_id] = Item(placed, item.parent, item.order)
        self._do(f"Set {field.replace('.', ' ')}", edit)

    def set_world_poses(self, poses: Mapping[int, Sequence[float]], name: str = "Move") -> None:
        """Children that aren't among them go with their parents."""

        def new_world_pose(object_id: int) -> Pose:
            if object_id in poses:
                return poses[object_id]
            parent, pose = self.parent(object_id), self.local_pose(object_id)
            return pose if parent is None else to_world(new_world_pose(parent), pose)

        edit = Edit()
        for object_id, pose in poses.items():
            if len(pose) != len(IDENTITY):
                raise ValueError(f"A pose is ten numbers: position, quaternion and scale. This has {len(pose)}.")
            item = self._item(object_id)
            local = pose if item.parent is None else to_local(new_world_pose(item.parent), pose)
            edit.objects[object_id] = Item(self._posed(item.placed, local), item.parent, item.order)
        self._do(name, edit)

    def set_parent(self, ids: Iterable[int], parent: int | None) -> None:
        """They stay where they are in the world."""
        moved, edit = [each for each in self.topmost(ids) if self.parent(each) != parent], Edit()
        above = [] if parent is None else [parent, *self._ancestors(parent)]
        within = IDENTITY if parent is None else self.world_pose(parent)
        for object_id in moved:
            if object_id in above:
                raise ValueError(f'"{self.label(object_id)}" can\'t go inside itself. Choose another parent.')
            self._check_depth(self._tree(object_id), parent)
            placed = self._posed(self.get(object_id), to_local(within, self.world_pose(object_id)))
            edit.objects[object_id] = Item(placed, parent, next(self._state.numbers))
        self._do("Unparent" if parent is None else "Parent", edit)

    def make_prefab(self, object_id: int, name: str | None = None) -> str:
        """The object and its children become an instance of a new prefab, whose path is returned."""
        item, pose = self._item(object_id), self.local_pose(object_id)
        if name is None:
            path = self._unused_path(
                "prefabs/" + (re.sub(r"[^\w-]+", "-", self.label(object_id)).strip("-") or "object"), ".json"
            )
        elif not re.fullmatch(r"\w[\w -]*", name):
            raise ValueError(f'"{name}" can\'t name a prefab. Use letters, digits, spaces and dashes.')
        elif self._disk.track(path := prefab_path(name)) is not None:
            raise ValueError(f'There is already a prefab "{name}". Choose another name.')
        refuse_device_name(path.removeprefix("prefabs/"))
        shared = {
            key: value for key, value in ordered_values(self._tree(object_id)).items() if key not in _OWN_TO_AN_INSTANCE
        }
        shared.pop("version", None)
        with self.gesture("Make a prefab"):
            gone = dict.fromkeys(self._state.with_descendants(self.children(object_id)))
            self._do("", Edit(gone, {path: json_bytes({"version": PREFAB_FORMAT.version} | shared)}))
            instance = self._from_values({"prefab": path, "name": item.placed.name})
            self._do("", Edit({object_id: Item(self._posed(instance, pose), item.parent, item.order)}))
        return path

    def _posed(self, placed: PlacedObject, pose: Pose) -> PlacedObject:
        return with_pose(placed, self._inherited(placed), pose)

    def _from_values(self, values: Mapping[str, Any]) -> PlacedObject:
        if not isinstance(values, Mapping):
            raise TypeError(f"An object is a table of its fields, not {values!r}.")
        placed = PlacedObject()
        if prefab := values.get("prefab"):
            placed = with_field(placed, placed, "prefab", prefab)
            placed = replace(placed, prefab=prefab_name(placed.prefab))
        for field, value in values.items():
            if field not in ("prefab", "children"):
                placed = with_field(placed, self._inherited(placed), field, value)
        return replace(placed, children=tuple(map(self._from_values, values.get("children") or ())))

    def _insert(self, name: str, trees: list[tuple[PlacedObject, int | None]]) -> list[int]:
        edit, roots = Edit(), []
        for tree, parent in trees:
            self._check_depth(tree, parent)
            items = flatten([tree], parent, self._state)
            edit.objects.update(items)
            roots.append(next(iter(items)))
        self._do(name, edit)
        return roots

    def _check_depth(self, tree: PlacedObject, parent: int | None) -> None:
        """A deeper level could be saved, but not opened again."""
        if _depth(tree) + (0 if parent is None else 1 + len(self._ancestors(parent))) > DEEPEST:
            raise ValueError(f"Objects can be nested only {DEEPEST} deep. Choose a parent nearer the top.")


def _depth(tree: PlacedObject) -> int:
    return 1 + max(map(_depth, tree.children), default=0)
