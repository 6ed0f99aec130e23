"""The part of `Document` that reads its tree of objects."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import replace

from glowtown.core.errors import GlowtownError
from glowtown.core.poses import Pose, to_world
from glowtown.editor.document.base import DocumentBase
from glowtown.editor.document.fields import pose_of
from glowtown.editor.document.records import Item
from glowtown.level.objects import PlacedObject, prefab_path
from glowtown.level.project import read_prefab

_DEFAULT = PlacedObject()


class ObjectQueries(DocumentBase):
    """An object is known by an id, which undo keeps and which isn't saved. A pose is position, quaternion and scale."""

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
        return self._prefab(name, ())

    def label(self, object_id: int) -> str:
        """Its name, or else that of its prefab or its model."""
        placed = self.get(object_id)
        return placed.name or posixpath.splitext(posixpath.basename(placed.prefab or placed.model))[0] or "object"

    def local_pose(self, object_id: int) -> Pose:
        return pose_of(self.resolved(object_id))

    def world_pose(self, object_id: int) -> Pose:
        parent, pose = self.parent(object_id), self.local_pose(object_id)
        return pose if parent is None else to_world(self.world_pose(parent), pose)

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
        children = self.children(object_id)
        return (
            replace(self.get(object_id), children=tuple(map(self._tree, children))) if children else self.get(object_id)
        )

    def _inherited(self, placed: PlacedObject) -> PlacedObject:
        try:
            return self.prefab(placed.prefab) if placed.prefab else _DEFAULT
        except GlowtownError:
            return _DEFAULT

    def _prefab(self, name: str, within: tuple[str, ...]) -> PlacedObject:
        path, known = prefab_path(name), self._state.prefabs
        if path in within:
            raise GlowtownError(f"{self._disk.describe(path)}: this prefab contains itself. Take it out.")
        if path not in known:
            if (data := self._disk.track(path)) is None:
                raise self._disk.missing(path)
            known[path] = self._filled_in(read_prefab(data, self._disk.describe(path))[0], (*within, path))
        return known[path]

    def _filled_in(self, placed: PlacedObject, within: tuple[str, ...]) -> PlacedObject:
        placed = replace(placed, children=tuple(self._filled_in(child, within) for child in placed.children))
        return placed.over(self._prefab(placed.prefab, within)) if placed.prefab else placed


def posed_family(placed: PlacedObject, pose: Pose) -> Iterator[tuple[PlacedObject, Pose]]:
    """A resolved object at `pose`, and then all its parts, each with its pose in the world."""
    yield placed, pose
    for child in placed.children:
        yield from posed_family(child, to_world(pose, pose_of(child)))
