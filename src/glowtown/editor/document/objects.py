"""A document's placed objects and their prefabs."""

import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from glowtown.archive.paths import tidy_path
from glowtown.core.errors import GlowtownError
from glowtown.core.files import refuse_device_name
from glowtown.core.poses import IDENTITY, Pose, to_local, to_world
from glowtown.editor.document.disk import flatten
from glowtown.editor.document.fields import with_field, with_pose
from glowtown.editor.document.instances import (
    OWN_TO_AN_INSTANCE,
    PLACE,
    merged,
    overridden_keys,
    prefab_bytes,
    with_keys_of,
    without,
)
from glowtown.editor.document.project_files import ProjectFiles
from glowtown.editor.document.records import Edit, Item, OpenPrefab, ordered_values
from glowtown.editor.document.references import missing_files
from glowtown.level import project
from glowtown.level.json_text import json_text
from glowtown.level.objects import DEEPEST, PlacedObject, prefab_name, prefab_path, read_objects
from glowtown.level.settings_file import JsonFile
from glowtown.project.prefabs import Prefabs
from glowtown.publish.named_files import label_of

_DEFAULT = PlacedObject()


class LevelObjects(ProjectFiles):
    def __init__(self, folder: Path | str, level: str | None = None, create: bool = False) -> None:
        super().__init__(folder, level, create)
        self._prefabs = Prefabs(self.mount, self._disk.require, lambda warning: None)  # opening a file gives those
        self._prefabs.known = self._state.prefabs
        self.bone_poses: dict[int, Pose] = {}
        """For each object that is on a bone, that bone's pose within its parent. The view keeps it up to date."""

    # Reading objects. An object is known by an id, which undo keeps and which isn't saved.

    def __contains__(self, object_id: object) -> bool:
        return object_id in self._state.objects

    def ids(self) -> list[int]:
        """All of them in the order of the file: each parent before its children."""
        return [*self._state.with_descendants(self._state.children(None))]

    def children(self, parent: int | None = None) -> list[int]:
        return self._state.children(parent)

    def parent(self, object_id: int) -> int | None:
        return self._item(object_id).parent

    def get(self, object_id: int) -> PlacedObject:
        """As it is written, without its children."""
        return self._item(object_id).placed

    def resolved(self, object_id: int) -> PlacedObject:
        """With its prefab filled in, if that can be read. Its children are only the prefab's."""
        placed = self.get(object_id)
        return replace(placed.over(self._inherited(placed)), prefab=placed.prefab) if placed.prefab else placed

    def prefab(self, name: str) -> PlacedObject:
        """With the prefabs in it filled in."""
        return self._prefabs.named(name)

    def label(self, object_id: int) -> str:
        """Its name, or else that of its prefab or its model."""
        if self.open_prefab and object_id == self.open_prefab.root:
            return prefab_name(self.open_prefab.path)
        return label_of(self.get(object_id))

    def world_pose(self, object_id: int, moved: Mapping[int, Pose] | None = None) -> Pose:
        """`moved` holds world poses that stand in for those of some objects."""
        if moved and object_id in moved:
            return moved[object_id]
        pose = self.resolved(object_id).pose
        return pose if self.parent(object_id) is None else to_world(self._origin(object_id, moved), pose)

    def _origin(self, child: int, moved: Mapping[int, Pose] | None) -> Pose:
        """The pose in the world that a child's own is within."""
        parent = self.parent(child)
        assert parent is not None
        within = self.world_pose(parent, moved)
        return to_world(within, self.bone_poses[child]) if child in self.bone_poses else within

    def topmost(self, ids: Iterable[int]) -> list[int]:
        """Those that have no ancestor among them."""
        chosen = dict.fromkeys(ids)
        return [each for each in chosen if not any(above in chosen for above in self._ancestors(each))]

    def _item(self, object_id: int) -> Item:
        if (item := self._state.objects.get(object_id)) is None:
            raise ValueError(f"There is no object {object_id!r}. It may have been deleted.")
        return item

    def _ancestors(self, object_id: int) -> list[int]:
        parent = self.parent(object_id)
        return [] if parent is None else [parent, *self._ancestors(parent)]

    def _tree(self, object_id: int) -> PlacedObject:
        children = tuple(map(self._tree, self.children(object_id)))
        return replace(self.get(object_id), children=children) if children else self.get(object_id)

    def _inherited(self, placed: PlacedObject) -> PlacedObject:
        try:
            return self.prefab(placed.prefab) if placed.prefab else _DEFAULT
        except GlowtownError:
            return _DEFAULT

    def missing(self, object_id: int) -> list[str]:
        """The files that it names and that aren't there. It stays in the level all the same."""
        placed = self.resolved(object_id)
        missing = missing_files(placed, self.has_file)
        if (
            placed.prefab and self._inherited(placed) is _DEFAULT
        ):  # one that holds a missing prefab can't be filled in, and so names nothing
            missing += [path for path in self._prefabs_in(self.get(object_id)) if not self.has_file(path)]
        return list(dict.fromkeys(missing))

    # Editing objects

    def add(self, values: Mapping[str, Any], parent: int | None = None) -> int:
        """`values` are as in a level's file. The pose is within the parent."""
        [object_id] = self._insert("Add", [(self._from_values(values), parent)])
        return object_id

    def delete(self, ids: Iterable[int]) -> None:
        """With their children."""
        ids = self.topmost(ids)
        self._refuse_root(ids, "deleted")
        self._do("Delete", Edit(dict.fromkeys(self._state.with_descendants(ids))))

    def duplicate(self, ids: Iterable[int]) -> list[int]:
        """Each copy has its original's parent and pose."""
        return self._insert("Duplicate", [(self._tree(each), self.parent(each)) for each in self.topmost(ids)])

    def copy(self, ids: Iterable[int]) -> str:
        """As a level's text, with poses in the world."""
        trees = [self._posed(self._tree(each), self.world_pose(each)) for each in self.topmost(ids)]
        return f"{json_text({'version': project.LEVEL_FORMAT.version, 'objects': [*map(ordered_values, trees)]})}"

    def paste(self, text: str, parent: int | None = None) -> list[int]:
        """Whatever the parent, they stand where they were copied from."""
        if not text.lstrip().startswith("{"):
            raise GlowtownError("The clipboard holds no objects. Copy some first.")
        file = JsonFile(text.encode(errors="replace"), "The clipboard")
        trees = read_objects(file, file.table(file.upgraded(project.LEVEL_FORMAT)).get("objects"), "objects")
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
        edit = Edit()
        for object_id, pose in poses.items():
            if len(pose) != len(IDENTITY):
                raise ValueError(f"A pose is ten numbers: position, quaternion and scale. This has {len(pose)}.")
            item = self._item(object_id)
            local = pose if item.parent is None else to_local(self._origin(object_id, poses), pose)
            edit.objects[object_id] = Item(self._posed(item.placed, local), item.parent, item.order)
        self._do(name, edit)

    def set_parent(self, ids: Iterable[int], parent: int | None) -> None:
        """They stay where they are in the world."""
        ids = self.topmost(ids)
        self._refuse_root(ids, "given a parent")
        parent = self._top if parent is None else parent
        moved = [each for each in ids if self.parent(each) != parent]
        edit = Edit()
        above = [] if parent is None else [parent, *self._ancestors(parent)]
        within = IDENTITY if parent is None else self.world_pose(parent)
        for object_id in moved:
            if object_id in above:
                raise ValueError(f'"{self.label(object_id)}" can\'t go inside itself. Choose another parent.')
            self._check_depth(self._tree(object_id), parent)
            placed = self._posed(self.get(object_id), to_local(within, self.world_pose(object_id)))
            placed = with_field(placed, self._inherited(placed), "bone", "")  # it was one of the former parent's
            edit.objects[object_id] = Item(placed, parent, next(self._state.numbers))
        self._do("Unparent" if parent is None else "Parent", edit)

    def group(self, ids: Iterable[int], position: Sequence[float], name: str = "") -> int:
        """Put them inside a new empty object, at a position in the world. A parent that they share becomes its."""
        ids = self.topmost(ids)
        parents = {self.parent(each) for each in ids}
        with self.gesture("Group"):
            group = self.add({"name": name, "position": position})
            self.set_parent([group], parents.pop() if len(parents) == 1 else None)
            self.set_parent(ids, group)
        return group

    # Locking and hiding, which are for the view. They can be undone, but aren't saved, and play ignores them.

    def is_locked(self, object_id: int) -> bool:
        """By itself or by an ancestor. While a prefab is open, so is everything outside it."""
        if not (self._state.locked or self.open_prefab):
            return False
        line = [object_id, *self._ancestors(object_id)]
        return self._top not in (None, line[-1]) or not self._state.locked.isdisjoint(line)

    def is_hidden(self, object_id: int) -> bool:
        """By itself or by an ancestor. So is the instance that an open prefab stands in for."""
        if not (self._state.hidden or self.open_prefab):
            return False
        line = [object_id, *self._ancestors(object_id)]
        return not self._state.hidden.isdisjoint(line) or bool(self.open_prefab and self.open_prefab.instance in line)

    def marked(self, mark: str) -> list[int]:
        """The objects that are themselves "locked", or "hidden"."""
        return [each for each in getattr(self._state, mark) if each in self]

    def set_locked(self, ids: Iterable[int], locked: bool) -> None:
        self._set_mark("Lock" if locked else "Unlock", "locked", ids, locked)

    def set_hidden(self, ids: Iterable[int], hidden: bool) -> None:
        self._set_mark("Hide" if hidden else "Unhide", "hidden", ids, hidden)

    def _set_mark(self, name: str, mark: str, ids: Iterable[int], is_on: bool) -> None:
        """Taking it off an object takes it off the ancestors that gave it."""
        marked: frozenset[int] = getattr(self._state, mark)
        if is_on:
            marked = marked.union(self.topmost(ids))
        else:
            marked = marked.difference(*([each, *self._ancestors(each)] for each in ids))
        self._do(name, Edit(values={mark: marked}))

    # Prefabs

    @property
    def open_prefab(self) -> OpenPrefab | None:
        return self._state.open_prefab

    def editable_ids(self) -> list[int]:
        """Those of the open prefab, or else of the level."""
        return self._state.working_copy() or self.ids()

    def edit_prefab(self, name: str, instance: int | None = None, position: Sequence[float] = (0, 0, 0)) -> int:
        """Open it, in the place of an instance or else at a position. Returns the root of its working copy.

        From then on, each edit to the working copy changes the prefab in the same step, and new objects go into it.
        """
        path = tidy_path(prefab_path(name))
        written = self._written_prefab(path)
        place = position if instance is None else self.world_pose(instance)
        with self.gesture("Open a prefab"):
            self.close_prefab()
            tree = with_field(written, self._inherited(written), "position", place[:3])
            if instance is not None:
                tree = with_field(tree, self._inherited(written), "rotation", place[3:7])
            items = flatten([tree], None, self._state)
            opened = OpenPrefab(path, next(iter(items)), instance if instance in self else None)
            super()._do("", Edit(dict(items), values={"open_prefab": opened}))
        return opened.root

    def close_prefab(self) -> None:
        super()._do("Close the prefab", Edit(dict.fromkeys(self._state.working_copy()), values={"open_prefab": None}))

    def overrides(self, object_id: int) -> list[str]:
        """The keys, and those of its data, that an instance has of its own; and "children" if any were added."""
        placed = self.get(object_id)
        keys = [*(key for key in overridden_keys(placed) if key != "data"), *placed.data]
        return keys + ["children"] * bool(self.children(object_id)) if placed.prefab else []

    def apply_to_prefab(self, object_id: int) -> None:
        """Its overrides and its own children go into its prefab, and so to every instance."""
        path = tidy_path(prefab_path(self._instance(object_id).prefab))
        prefab = merged(without(self._tree(object_id), OWN_TO_AN_INSTANCE), self._written_prefab(path))
        with self.gesture("Apply to the prefab"):
            self.revert([object_id])
            self._write_prefab(path, prefab)

    def revert(self, ids: Iterable[int]) -> None:
        """Instances lose their overrides and their own children, and keep their names and places."""
        edit = Edit()
        for object_id in self.topmost(ids):
            placed = self._instance(object_id)
            edit.objects[object_id] = replace(self._item(object_id), placed=without(placed, overridden_keys(placed)))
            edit.objects |= dict.fromkeys(self._state.with_descendants(self.children(object_id)))
        self._do("Revert to the prefab", edit)

    def unpack(self, ids: Iterable[int]) -> None:
        """Instances become ordinary objects that look the same. Prefabs inside them stay instances."""
        edit = Edit()
        for object_id in ids:
            placed = self._instance(object_id)
            whole = merged(placed, self._written_prefab(prefab_path(placed.prefab)))
            self._check_depth(whole, self.parent(object_id))
            alone = without(whole if whole.prefab else replace(whole, name=self.label(object_id)), ("children",))
            edit.objects[object_id] = replace(self._item(object_id), placed=alone)
            edit.objects |= flatten(whole.children, object_id, self._state)
        self._do("Unpack", edit)

    def make_prefab(self, object_id: int, name: str | None = None) -> str:
        """The object and its children become an instance of a new prefab, whose path is returned."""
        self._refuse_root([object_id], "made into another")
        item = self._item(object_id)
        pose = self.resolved(object_id).pose
        if name is None:
            stem = re.sub(r"[^\w-]+", "-", self.label(object_id)).strip("-") or "object"
            path = self.unused_path(f"prefabs/{stem}", ".json")
        elif not re.fullmatch(r"\w[\w -]*", name):
            raise ValueError(f'"{name}" can\'t name a prefab. Use letters, digits, spaces and dashes.')
        elif self._disk.track(path := prefab_path(name)) is not None:
            raise ValueError(f'There is already a prefab "{name}". Choose another name.')
        refuse_device_name(path.removeprefix("prefabs/"))
        shared = without(self._tree(object_id), OWN_TO_AN_INSTANCE)
        with self.gesture("Make a prefab"):
            gone = dict.fromkeys(self._state.with_descendants(self.children(object_id)))
            self._do("", Edit(gone, {path: prefab_bytes(shared)}))
            instance = self._from_values({"prefab": path, "name": item.placed.name})
            self._do("", Edit({object_id: Item(self._posed(instance, pose), item.parent, item.order)}))
        return path

    @property
    def _top(self) -> int | None:
        """The parent of whatever is given none."""
        return self.open_prefab.root if self.open_prefab else None

    def _refuse_root(self, ids: list[int], done: str) -> None:
        if self._top in ids:
            raise ValueError(f"The open prefab can't itself be {done}. Select its parts, or close it first.")

    def _instance(self, object_id: int) -> PlacedObject:
        if not (placed := self.get(object_id)).prefab:
            raise ValueError(f'"{self.label(object_id)}" is not an instance of a prefab.')
        return placed

    def _written_prefab(self, path: str) -> PlacedObject:
        """With the prefabs in it left as names."""
        return project.read_prefab(self._disk.require(path), self._disk.describe(path))[0]

    def _write_prefab(self, path: str, prefab: PlacedObject) -> None:
        """Call it in a gesture, which takes the edit back if the prefab would contain itself."""
        if path in self._prefabs_in(prefab):
            raise ValueError(
                f'The prefab "{prefab_name(path)}" can\'t contain itself. Use another, or unpack this one.'
            )
        if (data := prefab_bytes(prefab)) != prefab_bytes(self._written_prefab(path)):
            self._do("", Edit(files={path: data}))

    def _prefabs_in(self, tree: PlacedObject) -> list[str]:
        """The paths of those that it uses at any depth, whether or not they can be read."""
        paths = []
        for placed in (queue := [tree]):
            queue += placed.children
            if placed.prefab and (path := tidy_path(prefab_path(placed.prefab))) not in paths:
                paths.append(path)
                with contextlib.suppress(GlowtownError):
                    queue.append(self._written_prefab(path))
        return paths

    def _do(self, name: str, edit: Edit) -> None:
        """Keeps an open prefab's file and its working copy alike, whichever of them the edit changes."""
        if (opened := self.open_prefab) is None:
            super()._do(name, edit)
            return
        with self.gesture(name):
            super()._do(name, edit)
            if opened.path in edit.files:
                self._follow_prefab_file(opened)
            elif edit.objects:
                tree = with_keys_of(self._tree(opened.root), self._written_prefab(opened.path), PLACE)
                self._write_prefab(opened.path, tree)

    def _adopt(self, path: str, data: bytes | None) -> None:
        super()._adopt(path, data)
        if self.open_prefab and self.open_prefab.path == path:
            self._follow_prefab_file(self.open_prefab)
            self._done.clear()
            self._undone.clear()

    def _follow_prefab_file(self, opened: OpenPrefab) -> None:
        if self.file(opened.path) is None:
            self.close_prefab()
            return
        tree = with_keys_of(self._written_prefab(opened.path), self.get(opened.root), PLACE)
        if prefab_bytes(tree) != prefab_bytes(self._tree(opened.root)):
            # Objects keep their ids by their order, so that the root does, and the selection outlasts a renamed file.
            before = self._state.working_copy()
            items = flatten([tree], None, self._state)
            ids: dict[int | None, int] = dict(zip(items, before, strict=False))
            after = {
                ids.get(key, key): replace(item, parent=ids.get(item.parent, item.parent))
                for key, item in items.items()
            }
            super()._do("", Edit({**dict.fromkeys(before), **after}))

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
        edit = Edit()
        roots = []
        for tree, parent in trees:
            if parent is None and self._top is not None:
                parent = self._top
                pose = tree.over(self._inherited(tree)).pose if tree.prefab else tree.pose
                tree = self._posed(tree, to_local(self.world_pose(parent), pose))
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
