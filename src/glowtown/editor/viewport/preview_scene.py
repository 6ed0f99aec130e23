"""The document's objects as columns, to draw and to aim at. No script runs here, and nothing falls."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from enum import IntEnum
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.core.arrays import Bools, Floats, Ints
from glowtown.editor.document import Document
from glowtown.editor.viewport.poses import world_corners
from glowtown.editor.viewport.preview_models import PreviewModels
from glowtown.level.objects import PlacedObject
from glowtown.project.spawning import apply_settings, spawn
from glowtown.sim.animations import Animations
from glowtown.world.camera import CameraRig
from glowtown.world.playback import Playback
from glowtown.world.snapshot import Snapshot, take_snapshot
from glowtown.world.world import Players, World

_PREVIEW_TICKS_PER_SECOND = 250
"""More than the window has frames, since it rests after one that shows no change."""
_POSE_KEYS = "position", "rotation", "scale", "given"
_ALL_BUT_THE_POSE = attrgetter(*(each.name for each in fields(PlacedObject) if each.name not in _POSE_KEYS))


class _Appearance(NamedTuple):
    """All that an object's rows are made from, except its pose."""

    values: tuple[object, ...]
    is_hidden: bool
    lacks_a_file: bool


class Marker(IntEnum):
    """What stands for an object that has nothing to draw, or that lacks a file."""

    NONE = 0
    EMPTY = 1
    LIGHT = 2
    SOUND = 3
    MISSING = 4


class PreviewScene:
    """Each object has a row, and one more for each part of its prefab."""

    def __init__(self, document: Document, library: PreviewModels) -> None:
        self._document = document
        self._library = library
        self._watcher = document.watch()
        self._world = World(Players.at([(0.0, 0.0, 0.0)], (0.0, 0.0, 1.0)))
        self._world.players.enabled[:] = False
        self.entities = self._world.entities
        self.rows: dict[int, list[int]] = {}
        self._appearances: dict[int, _Appearance] = {}
        self.owners: Ints = np.empty(0, np.int64)
        """By row: the object's id, or -1 while it is free."""
        self.markers: Ints = np.empty(0, np.int64)
        self.drawn: Bools = np.empty(0, bool)
        self.boxes: Floats = np.empty((0, 2, 3))
        """By row, in its own space."""
        self.triangles: Ints = np.empty(0, np.int64)
        self.revision = 0
        self.is_held = False
        """A drag needs its rows to stay the same, so changes wait for its end."""
        self._library_revision = -1
        self._animations = Animations(self.entities, waits=False)
        self._on_bones: set[int] = set()
        self.previewed: tuple[int, str] | None = None
        """The object and the animation that are playing. All others stand at their first frame."""
        self._preview_start = 0.0
        self._preview_tick = -1

    def preview(self, previewed: tuple[int, str] | None) -> None:
        if self.previewed:
            self._watcher.pending.objects.add(self.previewed[0])
            self._appearances.pop(self.previewed[0], None)
        self.previewed = previewed
        self._preview_start = time.monotonic()
        self._preview_tick = -1

    def update(self) -> None:
        if self.is_held:
            return
        changes = self._watcher.take()
        if changes.models:
            self._library.forget_options()
        if changes.settings:
            apply_settings(self._world, self._document.settings)
        for object_id in (stale := changes.objects | self.rows.keys() if changes.models else changes.objects):
            if changes.models or not self._move(object_id):
                self._pull(object_id)
        is_reshaped = stale or self._library_revision != self._library.revision
        if is_reshaped:
            self._library_revision = self._library.revision
            self._follow_bones()
            self._measure()
        if self._advance_preview() or is_reshaped or changes.settings:
            self.revision += 1

    def _advance_preview(self) -> bool:
        tick = int((time.monotonic() - self._preview_start) * _PREVIEW_TICKS_PER_SECOND)
        if not self.previewed or self.previewed[0] not in self.rows or tick == self._preview_tick:
            return False
        self._preview_tick = tick
        object_id, name = self.previewed
        self.entities.play(self.rows[object_id][0], Playback(name, 0, lead_seconds=tick / _PREVIEW_TICKS_PER_SECOND))
        if self._on_bones:
            self._follow_bones()
            self._measure()
        return True

    def snapshot(self) -> Snapshot:
        self.entities.begin_tick()
        return take_snapshot(self._world, self._world.players, CameraRig(self._world.camera), seconds=0.0)

    def rows_of(self, objects: Iterable[int]) -> Ints:
        """With those of all their children."""
        return np.array([row for each in self._family(objects) for row in self.rows[each]], np.intp)

    def poses_of(self, objects: Sequence[int]) -> Floats:
        return self.entities.poses[[self.rows[each][0] for each in objects]]

    def corners(self, rows: Ints) -> Floats:
        """(8n, 3), in the world."""
        return world_corners(self.entities.poses[rows], self.boxes[rows]).reshape(-1, 3)

    def asset_at(self, row: int) -> Asset | None:
        model = self.entities.visuals.model_of(row)
        return model if isinstance(model, Asset) and self.drawn[row] else None

    def show_at(self, rows: Ints, poses: Floats) -> None:
        """For a drag, which the document hears of only when it ends."""
        self.entities.poses[rows] = poses
        self.entities.visuals.note_moves(rows)
        self.revision += 1

    def _move(self, object_id: int) -> bool:
        """Keeps the row of an object that has one, if its pose is all that has changed. Returns whether it did."""
        document = self._document
        if len(rows := self.rows.get(object_id, [])) != 1 or object_id not in document:
            return False
        if self._appearances.get(object_id) != self._appearance(object_id):
            return False
        self.entities.place(rows[0], slice(None), document.world_pose(object_id))
        return True

    def _appearance(self, object_id: int) -> _Appearance:
        document = self._document
        values = _ALL_BUT_THE_POSE(document.resolved(object_id))
        return _Appearance(values, document.is_hidden(object_id), bool(document.missing(object_id)))

    def _pull(self, object_id: int) -> None:
        # The old rows go last, since they may be all that keeps a model loaded.
        before = self.rows.pop(object_id, [])
        document = self._document
        self._on_bones.discard(object_id)
        self._appearances.pop(object_id, None)
        if object_id in document:
            appearance = self._appearances[object_id] = self._appearance(object_id)
            placed = document.resolved(object_id)
            if appearance.is_hidden:
                placed = _unseen(placed)
            self._on_bones |= {object_id} if placed.bone else set()
            rows = spawn(self.entities, placed, self._library.named, pose=document.world_pose(object_id))
            self.rows[object_id] = rows
            for row in rows:
                self._mark(object_id, row)
            if len(rows) > 1 and self.markers[rows[0]] == Marker.EMPTY:
                self.markers[rows[0]] = Marker.NONE
            if appearance.is_hidden:
                self.markers[rows] = Marker.NONE
            elif appearance.lacks_a_file:
                self.markers[rows[0]] = Marker.MISSING
        for row in before:
            self.entities.remove(row)
            self.owners[row] = -1
            self.markers[row] = Marker.NONE
            self.drawn[row] = False

    def _follow_bones(self) -> None:
        """The document doesn't load models, so it is told where their bones are."""
        document = self._document
        poses = {
            each: self._animations.bone_of(self.rows[parent][0], document.resolved(each).bone, 0)
            for each in self._on_bones
            if (parent := document.parent(each)) is not None
        }
        moved = [each for each in {*poses, *document.bone_poses} if poses.get(each) != document.bone_poses.get(each)]
        document.bone_poses = poses
        for each in self._family([each for each in moved if each in document]):
            self._pull(each)
        self._animations.follow_bones(0)

    def _family(self, objects: Iterable[int]) -> list[int]:
        family = list(objects)
        for each in family:
            family += self._document.children(each)
        return list(dict.fromkeys(family))

    def _mark(self, owner: int, row: int) -> None:
        if (added := len(self.entities.poses) - len(self.owners)) > 0:
            self.owners = np.pad(self.owners, (0, added), constant_values=-1)
            self.markers = np.pad(self.markers, (0, added))
            self.drawn = np.pad(self.drawn, (0, added))
        look = self.entities.get(row, "look")
        self.owners[row] = owner
        self.drawn[row] = bool(look.model and look.visible)
        unlit = Marker.SOUND if self.entities.get(row, "sound") else Marker.EMPTY
        stand_in = Marker.LIGHT if row in self.entities.lights else unlit
        self.markers[row] = Marker.NONE if self.drawn[row] else stand_in

    def _measure(self) -> None:
        self.boxes = np.zeros((len(self.owners), 2, 3))
        self.triangles = np.zeros_like(self.owners)
        for group in self.entities.groups():
            assert isinstance(group.model, Asset)
            self.boxes[group.rows] = self._library.bounds(group.model)
            self.triangles[group.rows] = solid.triangles if (solid := self._library.solid(group.model)) else 0


def _unseen(placed: PlacedObject) -> PlacedObject:
    return replace(placed, visible=False, light=None, children=tuple(map(_unseen, placed.children)))
