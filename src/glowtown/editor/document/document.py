"""`Document`: one level of a project, open for editing. It checks each edit, and leaves applying it to `State`."""

import contextlib
import itertools
import posixpath
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from glowtown import archive
from glowtown.archive.paths import tidy_path
from glowtown.city.facades import FACADES
from glowtown.city.generate import generate_city
from glowtown.city.interior.stairs import has_interior
from glowtown.city.model import FULL_HEALTH, CityModel
from glowtown.city.pins import find_wall, standing_pins
from glowtown.city.surface import lift_marks
from glowtown.core import checks
from glowtown.core.arrays import Bytes
from glowtown.core.errors import GlowtownError, suggest
from glowtown.core.fields import checked, settings_of
from glowtown.core.files import refuse_device_name
from glowtown.core.limits import MAX_CELLS
from glowtown.core.poses import IDENTITY, Pose, to_local, to_world
from glowtown.core.watching import Stamp
from glowtown.editor.document.autosave import Autosave, digest, discard
from glowtown.editor.document.catalogue import Catalogue
from glowtown.editor.document.disk import Disk, FileState, Reader, flatten
from glowtown.editor.document.fields import checked_value, with_field, with_pose, with_setting
from glowtown.editor.document.game_file import with_first_level, with_import_option
from glowtown.editor.document.history import History
from glowtown.editor.document.importing import Importer
from glowtown.editor.document.instances import (
    OWN_TO_AN_INSTANCE,
    PLACE,
    merged,
    overridden_keys,
    prefab_bytes,
    with_keys_of,
    without,
)
from glowtown.editor.document.opening import find_level, open_project
from glowtown.editor.document.pictures import MapFile, as_png, blank_png
from glowtown.editor.document.raster import Cell, draw_rectangle
from glowtown.editor.document.records import BuildingInfo, Edit, Item, Notice, OpenPrefab, WallInfo, ordered_values
from glowtown.editor.document.references import missing_files
from glowtown.editor.document.snapshot import Snapshot
from glowtown.editor.document.state import Contents, State, Watcher, as_bytes
from glowtown.editor.document.tasks import Task
from glowtown.editor.document.unsaved_mount import UnsavedMount
from glowtown.level import project
from glowtown.level.json_text import json_text
from glowtown.level.legend import FIRST_BUILDING, Legend
from glowtown.level.level import OPENINGS, Level, Pin, WallEdit
from glowtown.level.map_file import read_map
from glowtown.level.objects import DEEPEST, ModelSettings, PlacedObject, prefab_name, prefab_path, read_objects
from glowtown.level.project import GAME_FILE, GameSettings, LevelSettings, PondSettings, check_ponds, read_game_settings
from glowtown.level.settings_file import JsonFile
from glowtown.project.prefabs import Prefabs
from glowtown.publish.named_files import label_of

WallPlace = tuple[int, int, int]
"""x, y and storey"""

_LOOK_EVERY_SECONDS = 0.25
_AUTOSAVE_EVERY_SECONDS = 3.0
_PATIENCE_SECONDS = 1.0
"""How long a file may be unreadable before that is reported. Until then, it may be half-written."""
_SUNK_METRES = 0.05
"""How far an object may be below a floor, and still count as standing on it."""
_DEFAULT = PlacedObject()


class Document(History):
    """It belongs to the main thread. An edit that raises has changed nothing.

    A bad argument raises ValueError or TypeError, and a bad file GlowtownError.
    """

    def __init__(self, folder: Path | str, level: str | None = None, create: bool = False) -> None:
        """By default, it opens the level that the game starts in. With `create`, a missing level is started."""
        self._notices: list[Notice] = []
        self.folder = Path(folder).absolute()
        saved = open_project(self.folder, archive.Settings(warn=self._warn))
        super().__init__(State(find_level(saved, level, self.folder if create else None, self._notices)))
        self._disk = Disk(self.folder, saved, self._state)
        self.mount = UnsavedMount(saved, self._state.files, self._disk.seen)
        """The project's files, saved or not, for loading assets. It has no edits to objects or paint."""
        self._prefabs = Prefabs(self.mount, self._disk.require, lambda warning: None)  # opening a file gives those
        self._prefabs.known = self._state.prefabs
        self.take_in("Open", {path: self._disk.track(path) for path in (GAME_FILE, self.level_path)})
        self._done.clear()
        self.importer = Importer(self.folder)
        self.tasks: list[Task] = []
        """Those that are running."""
        self.bone_poses: dict[int, Pose] = {}
        """For each object that is on a bone, that bone's pose within its parent. The view keeps it up to date."""

        self._city: CityModel | None = None
        self._standing: tuple[Level, list[Pin]] | None = None
        self._orphans: frozenset[int] = frozenset()
        self._catalogue = Catalogue(self.folder)
        self._listed = -1

        self._conflicts: dict[str, Stamp] = {}
        self._unreadable: dict[str, tuple[Stamp, float]] = {}
        """For each such file, when to say so."""
        self._gone: set[str] = set()
        self._unsaved_at: tuple[int, dict[str, Contents]] | None = None

        self._autosave = Autosave(self.folder, self.level_path)
        self.recovery = self._autosave.find_recovery()
        """Edits that an editor never saved. They stay until they are recovered or discarded."""
        self._next_look = self._next_autosave = 0.0
        self._autosaved = self.revision
        self._autosave_error = ""

    @property
    def revision(self) -> int:
        """Rises with every change."""
        return self._state.revision

    @property
    def game(self) -> GameSettings:
        return self._state.game

    @property
    def settings(self) -> LevelSettings:
        """With its pins and ponds, but not its objects."""
        return self._state.settings

    @property
    def legend(self) -> Legend:
        return self._state.legend

    @property
    def cells(self) -> Bytes:
        """[y, x], as indexes into the legend's meanings. It is read-only, and empty if there is no map."""
        return self._state.cells

    def watch(self) -> Watcher:
        self._state.watchers.add(watcher := Watcher(self._state.objects))
        return watcher

    def poll(self, now: float | None = None) -> list[Notice]:
        """Once a frame, to take in changes on disk, autosave, and learn how imports and tasks ended."""
        now = time.monotonic() if now is None else now
        for finished in self.importer.take_finished():
            self._notices += finished.notices()
            self._catalogue.forget()
            self._list_assets()
        for task in [task for task in self.tasks if task.done]:
            self.tasks.remove(task)
            self._notices += task.notices()
        if now >= self._next_look and not self.in_gesture:
            self._next_look = now + _LOOK_EVERY_SECONDS
            self._check_disk(now)
            self._list_assets()
            self._report_orphans()
            self._keep_autosave(now)
        notices = self._notices[:]
        self._notices.clear()
        return notices

    def close(self, discard: bool = False) -> None:
        """Unless they are discarded, unsaved edits are offered when the level is next opened."""
        for task in self.tasks:
            task.cancel()
        self.importer.close()
        with contextlib.closing(self._autosave), contextlib.closing(self.mount):
            if discard or not self._unsaved():
                self._autosave.clear()
            else:
                self._autosave_now()

    def _warn(self, message: str) -> None:
        self._notices.append(Notice(message, "warning"))

    def take_in(self, name: str, files: dict[str, bytes | None], settings: LevelSettings | None = None) -> None:
        """One step, after which the document has these files and settings."""
        self._do(name, Reader(self._state, self._disk, self._notices).edit_for(files, settings))

    def file(self, path: str) -> bytes | None:
        """What a file of the project holds, saved or not. The level's and the map's are as they were last read."""
        return self._disk.track(path)

    def has_file(self, path: str) -> bool:
        self.assets()
        return tidy_path(path) in self._catalogue

    def unused_path(self, stem: str, suffix: str) -> str:
        paths = (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix for number in itertools.count(1))
        return next(path for path in paths if self._disk.track(path) is None)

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

    # Painting. A cell is (x, y), and may lie off the map. `paint` is one of the legend's meanings.

    def paint_rectangle(self, corner: Cell, opposite: Cell, paint: str) -> None:
        """Filled, with both corners."""
        painted, value = self.canvas(paint)
        draw_rectangle(painted, corner, opposite, value)
        self.repaint(f"Paint {paint}", painted)

    def replace_map(self, image: Path) -> None:
        """With a copy of a picture, of any size, read at one pixel to a cell."""
        location = archive.locate(str(image))
        with contextlib.closing(location.mount):
            if location.file is None:
                raise GlowtownError(f"{image}: this is a folder. A map is a picture.")
            data = location.mount.read(location.file)
        paint = read_map(data, str(image), self.legend).paint
        data = data if data.startswith(b"\x89PNG") else as_png(MapFile(data, paint, self.legend, 1))
        path = self.settings.map if self.settings.map.lower().endswith(".png") else self._new_map_path()
        self.take_in("Replace the map", {tidy_path(path): data}, replace(self.settings, map=path, pixel_size=1))

    def start_map(self, width: int = 64, height: int = 64) -> None:
        """Bare ground, for a level that has no map. The sizes are in cells."""
        if self._state.map_file:
            raise ValueError("This level has a map already. Paint over it, or replace it.")
        sides = [checks.whole(side, name, least=1) for side, name in ((width, "width"), (height, "height"))]
        if max(sides) > MAX_CELLS:
            raise ValueError(f"The limit for a map is {MAX_CELLS} x {MAX_CELLS} cells.")
        path = self._new_map_path()
        data = blank_png(sides[0], sides[1], self.legend)
        self.take_in("Start a map", {path: data}, replace(self.settings, map=path, pixel_size=1))

    def _new_map_path(self) -> str:
        stem = posixpath.splitext(tidy_path(self.settings.map) or self.level_path)[0]
        return self.unused_path("map" if stem == "level" else stem, ".png")

    def canvas(self, paint: str) -> tuple[Bytes, int]:
        if self._state.map_file is None:
            raise ValueError("This level has no map to paint. Start one first.")
        if paint not in self.legend.meanings:
            raise ValueError(f'There is no paint "{paint}". {suggest(str(paint), self.legend.meanings)}')
        if paint != "ground" and self.legend.colour_of(paint) is None:
            raise ValueError(f'No colour means "{paint}", so the map can\'t hold it. Give it one in the legend.')
        return self._state.cells.copy(), self.legend.meanings.index(paint)

    def repaint(self, name: str, cells: Bytes) -> None:
        cells.flags.writeable = False
        file = self._state.map_file
        with self.gesture(name):
            if file and file.is_jpeg and not np.array_equal(cells, self._state.cells):
                # A JPEG would smear the new paint, so the level moves to a PNG beside it.
                path = self._new_map_path()
                self.take_in(name, {path: as_png(file)}, replace(self.settings, map=path))
            self._do(name, Edit(values={"cells": cells}))

    # Buildings and wall pieces, which are edited by pinning them

    def level(self) -> Level:
        """What the city is generated from: the same object until that changes."""
        return self._state.level

    def city(self) -> CityModel:
        """That of `level()`, generated once. It isn't for damaging."""
        if self._city is None or self._city.level is not self.level():
            self._city = generate_city(self.level())
        return self._city

    def building_at(self, cell: Cell) -> BuildingInfo | None:
        if (row := self._building_row(*cell)) < 0:
            return None
        table = self.city().buildings
        x, y, width, height = lot = tuple(int(column[row]) for column in (table.x, table.y, table.width, table.height))
        kind = self.level().legend.building_types[table.type[row]]
        material = FACADES[table.facade[row]].material
        pin = next((pin.id for pin in self._standing_pins() if pin.lot == lot), None)
        return BuildingInfo(
            x,
            y,
            width,
            height,
            kind.name,
            int(table.floor_count[row]),
            material.name.lower(),
            pin,
            has_interior(self.city(), row),
        )

    def wall_at(self, place: WallPlace) -> WallInfo | None:
        x, y, storey = place
        city = self.city()
        building = self._building_row(x, y)
        if building < 0 or (row := find_wall(city.buildings, city.floors, city.walls, building, place)) < 0:
            return None
        damage = 1 - int(city.walls.health[row]) / int(FULL_HEALTH[city.walls.material[row]])
        return WallInfo(x, y, storey, OPENINGS[city.walls.opening[row]], round(damage, 2))

    def set_building(self, cell: Cell, field: str, value: Any) -> None:
        """Its type, floors, material or interior. With "" or 0, the generator chooses again.

        The other lots of its group change with it.
        """
        if field not in (fields := ("type", "floors", "material", "interior")):
            raise ValueError(f'A building has no setting "{field}". {suggest(field, fields)}')
        pin = with_setting(self._pin_at(cell), field, value)
        types = [kind.name for kind in self.level().legend.building_types]
        if field == "type" and pin.type not in ("", *types):
            raise ValueError(f'There is no type of building "{pin.type}". {suggest(pin.type, types)}')
        others = [each for each in self.settings.pins if pin.group and each.group == pin.group]
        self._put_pins(f"Set a building's {field}", [pin, *(with_setting(each, field, value) for each in others)])

    def set_wall(self, place: WallPlace, field: str, value: Any) -> None:
        """Its opening (door, window or plain), or its damage (from 0 to 1, which is a hole)."""
        if field not in (fields := ("opening", "damage")):
            raise ValueError(f'A wall piece has no setting "{field}". {suggest(field, fields)}')
        x, y, storey = map(int, place)
        if self.wall_at((x, y, storey)) is None:
            raise ValueError(f"There is no wall piece at {x}, {y} on storey {storey}.")
        pin = self._pin_at((x, y))
        unedited = WallEdit(x, y, storey)
        edits = {edit.place: edit for edit in pin.walls}
        edits[x, y, storey] = with_setting(edits.get((x, y, storey), unedited), field, value)
        walls = tuple(edit for _, edit in sorted(edits.items()) if edit != unedited)
        self._put_pins(f"Set a wall's {field}", [replace(pin, walls=walls)])

    def delete_building(self, cell: Cell) -> None:
        """Its lot is painted as bare ground, and its pin goes."""
        pin = self._pin_at(cell)
        painted, ground = self.canvas("ground")
        painted[pin.y : pin.y + pin.height, pin.x : pin.x + pin.width] = ground
        with self.gesture("Delete a building"):
            self._set_pins("", (each for each in self.settings.pins if each.id != pin.id))
            self.repaint("", painted)

    def unpin(self, pin_id: int) -> None:
        """Its edits go, and its cells are the generator's again."""
        if all(pin.id != pin_id for pin in self.settings.pins):
            raise ValueError(f"There is no pin {pin_id!r}.")
        self._set_pins("Unpin", (pin for pin in self.settings.pins if pin.id != pin_id))

    def orphans(self) -> list[Pin]:
        """The pins whose paint is gone. They stay in the level, and stand again if it comes back."""
        standing = {pin.id for pin in self._standing_pins()}
        return [pin for pin in self.level().pins if pin.id not in standing]

    def _standing_pins(self) -> list[Pin]:
        level = self.level()
        if self._standing is None or self._standing[0] is not level:
            self._standing = level, standing_pins(level.pins, lift_marks(level.paint)) if level.pins else []
        return self._standing[1]

    def _building_row(self, x: int, y: int) -> int:
        rows = self.city().building_at
        return int(rows[y, x]) if 0 <= y < rows.shape[0] and 0 <= x < rows.shape[1] else -1

    def _pin_at(self, cell: Cell) -> Pin:
        if (building := self.building_at(cell)) is None:
            raise ValueError(f"There is no building at {cell[0]}, {cell[1]}.")
        pins = {pin.id: pin for pin in self.settings.pins}
        if building.pin is not None:
            return pins[building.pin]
        return Pin(max(pins, default=0) + 1, building.x, building.y, building.width, building.height)

    def _put_pins(self, name: str, pins: Iterable[Pin]) -> None:
        self._set_pins(name, {each.id: each for each in (*self.settings.pins, *pins)}.values())

    def _set_pins(self, name: str, pins: Iterable[Pin]) -> None:
        self._do(name, Edit(values={"settings": replace(self.settings, pins=tuple(pins))}))

    def _report_orphans(self) -> None:
        orphans = self.orphans()
        if new := [pin for pin in orphans if pin.id not in self._orphans]:
            others = f" So have {len(new) - 1:,} more." if len(new) > 1 else ""
            place = f"{new[0].x}, {new[0].y}"
            self._warn(f"The pinned building at {place} has lost its paint. Paint it back, or unpin it.{others}")
        self._orphans = frozenset(pin.id for pin in orphans)

    # Settings and ponds

    def set_setting(self, field: str, value: Any) -> None:
        """Changing `map`, `legend` or `pixel_size` reads the map again, with any unsaved paint."""
        if field == "generator":
            raise ValueError("generator records what the level was made with, and can't be set.")
        before = self.settings
        with self.gesture(f"Set {field.replace('_', ' ')}"):
            self.take_in("", {}, with_setting(before, field, value))
            if field in ("cell_metres", "floor_metres") and self.cells.size:
                self._keep_places(before)

    def _keep_places(self, before: LevelSettings) -> None:
        """Moves objects and ponds to the same cells, and those in or on buildings to the same storeys."""
        now = self.settings
        stretch = now.cell_metres / before.cell_metres
        depth, width = self.cells.shape

        def moved(position: Sequence[float]) -> tuple[float, ...]:
            x, y, z = position
            column, row = int(x // before.cell_metres), int(z // before.cell_metres)
            if 0 <= column < width and 0 <= row < depth and self.cells[row, column] >= FIRST_BUILDING:
                y += max((y + _SUNK_METRES) // before.floor_metres, 0) * (now.floor_metres - before.floor_metres)
            return x * stretch, y, z * stretch

        poses = {}
        for object_id in (queue := self.children()):
            pose = self.world_pose(object_id)
            poses[object_id] = *moved(pose[:3]), *pose[3:]
            # What an empty object holds may be all over the map, but the parts of a thing must stay together.
            placed = self.get(object_id)
            if not (placed.model or placed.prefab or placed.body or placed.script or object_id == self._top):
                queue += self.children(object_id)
        self.set_world_poses(poses)
        self._set_ponds("", [with_setting(pond, "position", moved(pond.position)) for pond in now.ponds])

    def add_pond(self, position: Sequence[float], radius: float = 4, depth: float = 0.8) -> int:
        """Returns its index in `settings.ponds`."""
        values = {"position": position, "radius": radius, "depth": depth}
        pond = PondSettings(**{key: checked_value(PondSettings, key, value) for key, value in values.items()})
        self._set_ponds("Add a pond", [*self.settings.ponds, pond])
        return len(self.settings.ponds) - 1

    def set_pond(self, index: int, field: str, value: Any) -> None:
        ponds = self._ponds_with(index)
        ponds[index] = with_setting(ponds[index], field, value)
        self._set_ponds(f"Set a pond's {field}", ponds)

    def remove_pond(self, index: int) -> None:
        ponds = self._ponds_with(index)
        del ponds[index]
        self._set_ponds("Remove a pond", ponds)

    def import_options(self, model: str) -> ModelSettings:
        wanted = tidy_path(model).lower()
        models = self.game.models
        return next((options for path, options in models.items() if tidy_path(path) == wanted), ModelSettings())

    def set_import_option(self, model: str, field: str, value: Any) -> None:
        """Its scale, up or repair. They are kept in game.toml, whose comments and layout stay."""
        fields = settings_of(ModelSettings)
        # A scale may be far smaller than anything else, and so isn't rounded.
        value = checked(fields[field], value) if field == "scale" else checked_value(ModelSettings, field, value)
        if value == getattr(self.import_options(model), field):
            return
        data = with_import_option(self._state.files[GAME_FILE] or b"", model, field, value)
        game, _ = read_game_settings(data, self._disk.describe(GAME_FILE))
        self._do(f"Set a model's {field}", Edit(files={GAME_FILE: data}, values={"game": game}))

    def _ponds_with(self, index: int) -> list[PondSettings]:
        if index not in range(len(self.settings.ponds)):
            raise ValueError(f"There is no pond {index!r}.")
        return list(self.settings.ponds)

    def _set_ponds(self, name: str, ponds: list[PondSettings]) -> None:
        self._do(name, Edit(values={"settings": replace(self.settings, ponds=check_ponds(tuple(ponds)))}))

    # Assets

    def assets(self) -> Mapping[str, tuple[str, ...]]:
        """The project's paths by kind, as of the last poll: the same object until they change."""
        if self._listed < 0 or (self._listed != self.revision and not self.in_gesture):
            self._list_assets()
        return self._catalogue.by_kind

    def missing(self, object_id: int) -> list[str]:
        """The files that it names and that aren't there. It stays in the level all the same."""
        placed = self.resolved(object_id)
        missing = missing_files(placed, self.has_file)
        if (
            placed.prefab and self._inherited(placed) is _DEFAULT
        ):  # one that holds a missing prefab can't be filled in, and so names nothing
            missing += [path for path in self._prefabs_in(self.get(object_id)) if not self.has_file(path)]
        return list(dict.fromkeys(missing))

    def _list_assets(self) -> None:
        self._listed = self.revision
        self._catalogue.refresh(self._state.files)
        self.mount.announce_changes()

    # Saving, reloading and conflicts

    @property
    def dirty(self) -> bool:
        """Whether a save would write anything."""
        return bool(self._unsaved() or self._gone)

    @property
    def conflicts(self) -> list[str]:
        """The files that changed on disk under unsaved edits. Until each is resolved, nothing is saved."""
        return sorted(self._conflicts)

    def save(self) -> list[str]:
        """Write the files that differ, all or none. Returns their paths."""
        self._check_disk(time.monotonic(), thoroughly=True)
        if self._conflicts:
            raise GlowtownError(
                f"{', '.join(self.conflicts)}: changed on disk since it was read, so nothing was saved. "
                "Choose whether to keep your edits or take that version, and save again."
            )
        everything = self._state.contents()
        # The level goes last, so that it never names a file that isn't there yet.
        paths = sorted({*self._unsaved(), *self._gone}, key=lambda path: (path == self.level_path, path))
        data = {path: as_bytes(everything[path]) for path in paths}
        written = {path: data[path] for path in paths if path in self._gone or data[path] != self._disk.seen[path].data}
        self._disk.write(written)
        for path in paths:
            self._agree(path, FileState(self._disk.stamp(path), data[path], everything[path]))
        self._autosave.clear()
        self._autosaved = self.revision
        self._catalogue.forget()
        return list(written)

    def resolve(self, path: str, keep: str) -> None:
        """`keep` is "mine", which the next save writes, or "theirs", which is taken in as a step that can be undone."""
        if keep not in ("mine", "theirs"):
            raise ValueError(f'keep is {keep!r}, but must be "mine" or "theirs".')
        if path not in self._conflicts:
            raise ValueError(f"{path} has no conflict to resolve.")
        stamp, data = self._disk.read(path)
        if keep == "theirs":
            self.take_in(f"Reload {path}", {path: data})
        self._agree(path, FileState(stamp, data, data))

    def _unsaved(self) -> dict[str, Contents]:
        if self._unsaved_at is None or self._unsaved_at[0] != self.revision:
            everything = self._state.contents()
            self._unsaved_at = self.revision, {p: c for p, c in everything.items() if not self._disk.seen[p].matches(c)}
        return self._unsaved_at[1]

    def _agree(self, path: str, seen: FileState) -> None:
        """The document now knows what the file holds."""
        self._disk.seen[path] = seen
        self._unsaved_at = None
        self._conflicts.pop(path, None)
        self._unreadable.pop(path, None)
        self._gone.discard(path)

    def _check_disk(self, now: float, thoroughly: bool = False) -> None:
        """`thoroughly` doesn't trust the time stamps of files that are about to be written."""
        for path, seen in list(self._disk.seen.items()):
            stamp = self._disk.stamp(path)
            unsaved = path in self._unsaved()
            known = self._conflicts.get(path, seen.stamp) if unsaved else seen.stamp
            if stamp != known or (thoroughly and unsaved) or (path in self._conflicts and not unsaved):
                try:
                    self._check_file(path, stamp, unsaved)
                except GlowtownError as error:
                    if thoroughly and unsaved:
                        raise
                    self._be_patient(path, stamp, error, now)

    def _check_file(self, path: str, stamp: Stamp, unsaved: bool) -> None:
        if not unsaved and self._unreadable.get(path) == (stamp, float("inf")):
            return
        seen = self._disk.seen[path]
        stamp, data = self._disk.read(path)
        needed = GAME_FILE, self.level_path, tidy_path(self.settings.map), tidy_path(self.settings.legend)
        if data == seen.data:
            self._agree(path, FileState(stamp, data, seen.contents))
        elif data is None and (unsaved or path in needed):
            # A program may delete a file before it writes the new one. If it doesn't, the next save will.
            seen.stamp = None
            self._conflicts.pop(path, None)
            self._gone.add(path)
        elif unsaved and data == as_bytes(self._unsaved()[path]):
            self._agree(path, FileState(stamp, data, self._unsaved()[path]))
        elif unsaved or self.in_gesture:
            if unsaved and path not in self._conflicts:
                self._warn(f"{path} changed on disk, and has unsaved edits here.")
            self._conflicts |= {path: stamp} if unsaved else {}
            self._gone.discard(path)
        else:
            self._gone.discard(path)
            self._conflicts.pop(path, None)
            if seen.data is not None and path in (self.level_path, tidy_path(self.settings.map)):
                self.take_in(f"Reload {path}", {path: data})
            else:
                self._adopt(path, data)
            self._agree(path, FileState(stamp, data, data))
            self._notices.append(Notice(f"{path} changed on disk, and was reloaded."))

    def _adopt(self, path: str, data: bytes | None) -> None:
        """Not as a step, and no step may put the file back, since the next save would erase another program's work."""
        inverse = self._state.apply(Reader(self._state, self._disk, self._notices).edit_for({path: data}))
        self._forget_file(path, renumbers_cells="legend" in inverse.values)
        if self.open_prefab and self.open_prefab.path == path:
            self._follow_prefab_file(self.open_prefab)
            self._done.clear()
            self._undone.clear()

    def _be_patient(self, path: str, stamp: Stamp, error: GlowtownError, now: float) -> None:
        if path not in self._unreadable or self._unreadable[path][0] != stamp:
            self._unreadable[path] = stamp, now + _PATIENCE_SECONDS
        elif now >= self._unreadable[path][1]:
            self._unreadable[path] = stamp, float("inf")
            self._notices.append(Notice(f"{error}\nThe editor keeps the last version that it could read.", "error"))

    # Autosave and recovery

    def recover(self) -> None:
        """Take in `recovery`, as a step that can be undone. A file that has changed since becomes a conflict."""
        if (recovery := self.recovery) is None:
            raise ValueError("There is nothing to recover.")
        self.take_in("Recover unsaved edits", dict(recovery.files))
        for path, based_on in recovery.based_on.items():
            if (seen := self._disk.seen[path]).data is not None and digest(seen.data) != based_on:
                self._agree(path, FileState(None, None, None))
        self._check_disk(time.monotonic())
        self._autosave_now()
        self.discard_recovery()

    def discard_recovery(self) -> None:
        if self.recovery:
            discard(self.recovery.path)
        self.recovery = None

    def _keep_autosave(self, now: float) -> None:
        if self._autosave.busy:
            return
        try:
            self._autosave.finish()
        except GlowtownError as error:
            if self._autosave_error != str(error):
                self._warn(f"Autosave failed. {error}")
            self._autosave_error = str(error)
            self._autosaved = -1
        is_lost = bool(self._unsaved()) and not self._autosave.exists
        if (self._autosaved != self.revision or is_lost) and now >= self._next_autosave:
            self._next_autosave = now + _AUTOSAVE_EVERY_SECONDS
            self._start_autosave()

    def _start_autosave(self) -> None:
        self._autosaved = self.revision
        self._autosave.start(self._unsaved(), {path: seen.data for path, seen in self._disk.seen.items()})

    def _autosave_now(self) -> None:
        with contextlib.suppress(GlowtownError):
            self._autosave.finish()
        self._start_autosave()
        self._autosave.finish()

    # Snapshots, and the tasks that run on them

    def snapshot(self, start_here: bool = True) -> Snapshot:
        """The project as it stands, saved or not. With `start_here`, the game starts in this level."""
        everything = self._state.contents()
        files = {path: everything[path] for path in (*self._unsaved(), *self._gone)}
        if start_here and tidy_path(self.game.level) != self.level_path:
            files[GAME_FILE] = with_first_level(self._state.files[GAME_FILE] or b"", self.level_path)
        return Snapshot(self.folder, files)

    @property
    def level_path(self) -> str:
        return self._state.level_path

    def start_task(self, name: str, output: Path) -> Task:
        """Export this level as glTF, or Pack or Publish the game. A relative path is from the project's folder."""
        snapshot = self.snapshot(start_here=name in ("Export", "Interiors"))
        self.tasks.append(task := Task(name, snapshot, self.folder / Path(output).expanduser()))
        return task


def _depth(tree: PlacedObject) -> int:
    return 1 + max(map(_depth, tree.children), default=0)
