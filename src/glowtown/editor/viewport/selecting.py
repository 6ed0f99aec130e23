"""The left button's gestures on objects and buildings: clicks, boxes and drags."""

import math
from collections.abc import Sequence, Set

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.editor.viewport.camera import Pixel, Ray
from glowtown.editor.viewport.gestures import Gesture, is_held
from glowtown.editor.viewport.gizmo import DragStart, Gizmo, Handle
from glowtown.editor.viewport.picking import Hit
from glowtown.editor.viewport.poses import shifted, to_local, to_world
from glowtown.editor.viewport.resting import onto_roofs
from glowtown.editor.viewport.sketch import SELECTED, Sketch, faded
from glowtown.editor.viewport.state import Selection
from glowtown.editor.viewport.tool_context import ToolContext
from glowtown.mesh.pose import box_of

_SLOP_PIXELS = 4
_DECIMALS = (4,) * 3 + (7,) * 4 + (6,) * 3  # so that a level's file isn't full of noise


class Press(Gesture):
    """A click, until the cursor has gone far enough to make it a drag."""

    def __init__(self, context: ToolContext, pixel: Pixel, held: Set[str]) -> None:
        self._context = context
        self._pixel = pixel
        self._adding = is_held(held, "Shift", "Control", "Meta")
        self._hit = _pick_unlocked(context, pixel)
        self._gizmo = context.gizmo()
        self._handle = self._gizmo.handle_at(pixel) if self._gizmo else None
        self._drag: Gesture | None = None

    def move(self, trail: Sequence[Pixel], held: Set[str]) -> None:
        if not self._drag and math.dist(trail[-1], self._pixel) > _SLOP_PIXELS * self._context.scale:
            self._drag = self._start_drag()
        if self._drag:
            self._drag.move(trail, held)
            self.status = self._drag.status

    def finish(self) -> None:
        (self._drag.finish if self._drag else self._click)()

    def cancel(self) -> None:
        if self._drag:
            self._drag.cancel()

    def draw(self, sketch: Sketch) -> None:
        if self._drag:
            self._drag.draw(sketch)
        if gizmo := self._context.gizmo():
            gizmo.draw(sketch, self._handle)

    def _start_drag(self) -> Gesture:
        context = self._context
        grabbed = self._hit.object_id if self._hit else None
        if not self._handle and grabbed is not None and context.settings.tool == "move":
            is_on_selection = grabbed in context.scene.owners[context.chosen()[1]].tolist()
            if not (is_on_selection or self._adding):
                context.select([grabbed])
                self._gizmo = context.gizmo()
            if is_on_selection or not self._adding:
                self._handle = Handle("middle")
        if self._gizmo and self._handle:
            if locked := next(filter(context.document.is_locked, context.chosen()[0]), None):
                context.notify(f"{context.document.label(locked)} is locked. Unlock it to drag it.", "warning")
                return _Refused()
            return _Transform(context, self._gizmo, self._handle, self._pixel)
        return _Box(context, self._pixel, context.selection.objects if self._adding else ())

    def _click(self) -> None:
        context = self._context
        hit = self._hit
        before = context.selection
        if hit and hit.object_id is not None:
            others = [each for each in before.objects if each != hit.object_id] if self._adding else []
            context.select(others if self._adding and hit.object_id in before.objects else [*others, hit.object_id])
        elif self._adding or self._handle:
            return
        elif hit and hit.building:
            floor_at = context.city().floor_at
            is_again = before.building and floor_at(*before.building, 0) == floor_at(*hit.building, 0)
            context.selection = Selection((), hit.building, hit.wall if is_again else None)
        else:
            context.selection = Selection()


def _pick_unlocked(context: ToolContext, pixel: Pixel) -> Hit | None:
    """A click goes through whatever is locked."""
    is_locked = context.document.is_locked
    hit = context.picker.pick(context.projector, pixel)
    if not hit or hit.object_id is None or hit.object_id not in context.document or not is_locked(hit.object_id):
        return hit
    locked = [
        row for each, rows in context.scene.rows.items() if each in context.document and is_locked(each) for row in rows
    ]
    return context.picker.surface(context.projector.ray(pixel), np.array(locked, np.intp))


class _Refused(Gesture):
    """A drag that does nothing, and doesn't end as a click."""


class _Box(Gesture):
    def __init__(self, context: ToolContext, pixel: Pixel, kept: tuple[int, ...]) -> None:
        self._context = context
        self._start = self._end = pixel
        self._kept = kept
        self._before = context.selection

    def move(self, trail: Sequence[Pixel], held: Set[str]) -> None:
        self._end = trail[-1]
        context = self._context
        inside = filter(context.document.__contains__, context.picker.within(context.projector, self._start, self._end))
        context.select([*self._kept, *(each for each in inside if not context.document.is_locked(each))])
        self.status = f"{len(context.selection.objects):,} selected"

    def cancel(self) -> None:
        self._context.selection = self._before

    def draw(self, sketch: Sketch) -> None:
        left, top = self._start
        right, bottom = self._end
        corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        sketch.polygon(corners, faded(SELECTED, 0.15), SELECTED)


class _Transform(Gesture):
    """Only the preview moves until the button comes up, so a drag of thousands is quick, and is one undo step."""

    def __init__(self, context: ToolContext, gizmo: Gizmo, handle: Handle, pixel: Pixel) -> None:
        scene = context.scene
        self._context = context
        self._objects, self._rows = context.chosen()
        self._before = scene.entities.poses[self._rows]
        self._poses = scene.poses_of(self._objects)
        corners = scene.corners(self._rows)
        self._spot: Hit | None = None
        self._start = DragStart(gizmo, handle, pixel, self._poses, corners, context.settings, self._find_surface)
        leaders = np.zeros(len(scene.owners), np.intp)
        for index, each in enumerate(self._objects):
            leaders[scene.rows_of([each])] = index
        self._leaders = leaders[self._rows]
        self._within = to_local(self._poses[self._leaders], self._before)
        scene.is_held = True

    def move(self, trail: Sequence[Pixel], held: Set[str]) -> None:
        if outcome := self._start.follow(trail[-1], self._context.settings.snap != is_held(held, "Control", "Meta")):
            self._poses = outcome.poses
            if self._spot and not self._context.settings.align_to_surface:
                box = box_of(self._start.corners) + (self._poses - self._start.poses)[0, :3]
                self._poses = shifted(self._poses, onto_roofs(self._context.city(), self._spot, box))
            self.status = f"{outcome.summary}. Ctrl toggles snapping, and Escape cancels."
            self._context.scene.show_at(self._rows, to_world(self._poses[self._leaders], self._within))

    def finish(self) -> None:
        self.cancel()
        if not np.allclose(self._poses, self._start.poses, rtol=0, atol=1e-9):
            commit_poses(self._context, self._objects, self._poses, self._start.gizmo.tool.capitalize())

    def cancel(self) -> None:
        self._context.scene.show_at(self._rows, self._before)
        self._context.scene.is_held = False

    def _find_surface(self, ray: Ray) -> tuple[Floats, Floats] | None:
        hit = self._spot = self._context.picker.surface(ray, self._rows)
        return (hit.point, hit.normal) if hit else None


def tidied(poses: Floats) -> list[list[float]]:
    rounded = np.column_stack([column.round(places) for column, places in zip(poses.T, _DECIMALS, strict=True)])
    rounded[:, 7:] = np.where(rounded[:, 7:] == 0, poses[:, 7:], rounded[:, 7:])
    tidy: list[list[float]] = (rounded + 0.0).tolist()
    return tidy


def commit_poses(context: ToolContext, objects: Sequence[int], poses: Floats, name: str) -> None:
    """Any that have left the document meanwhile are skipped."""
    pairs = zip(objects, tidied(poses), strict=True)
    context.document.set_world_poses({each: pose for each, pose in pairs if each in context.document}, name)
