"""Puts things into the level, standing on a surface: shapes, assets, and files dropped from outside."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.editor.document import Import
from glowtown.editor.viewport.camera import UP, Pixel, Ray
from glowtown.editor.viewport.gizmo import snapped_along
from glowtown.editor.viewport.picking import Hit
from glowtown.editor.viewport.placeable import Placeable
from glowtown.editor.viewport.poses import axes_of, foot_of, shifted, stood_on
from glowtown.editor.viewport.resting import onto_roofs
from glowtown.editor.viewport.selecting import commit_poses, tidied
from glowtown.editor.viewport.sketch import SELECTED, SHADE, Sketch, looped
from glowtown.editor.viewport.tool_context import ToolContext
from glowtown.level.project import SCRIPT_SUFFIXES
from glowtown.mesh.pose import box_of

_PATIENCE_SECONDS = 1.0
_GAP_SHARE = 0.15
_RING = np.stack([np.sin(turns := np.linspace(0, 2 * np.pi, 40, endpoint=False)), -np.cos(turns)], axis=1)


@dataclass(eq=False)
class _Drop:
    imports: list[Import]
    spot: Hit
    receivers: Sequence[int]
    placeables: list[Placeable] | None = None
    is_texture: bool = False


class Placing:
    def __init__(self, context: ToolContext) -> None:
        self._context = context
        self._drops: list[_Drop] = []
        self._aims: dict[Path, tuple[Hit, Sequence[int]]] = {}

    @property
    def busy(self) -> bool:
        return bool(self._drops)

    def place(self, path: str, pixel: Pixel | None = None) -> int | None:
        """Add and select a shape ("box"), a model, "prefabs/NAME.json", or with "" an empty object. Returns its id.

        It stands on the surface at `pixel`, or in the middle of the view. A script's path is instead attached to the
        object there, or to the selection.
        """
        if path.lower().endswith(SCRIPT_SUFFIXES):
            self._attach(path, self._receivers(pixel))
            return None
        placeable = Placeable.named(self._context, path)
        self._context.library.wait(placeable.assets, _PATIENCE_SECONDS)
        return self._add([placeable], self._spot(pixel))[0]

    def drop(self, paths: Sequence[Path], pixel: Pixel | None) -> None:
        imports = self._context.document.importer.start(paths)
        self._drops.append(_Drop(imports, self._spot(pixel), self._receivers(pixel)))

    def aim_image(self, path: Path, pixel: Pixel | None) -> None:
        """Remembers where it fell, since the pointer moves on while the user is asked what it is."""
        self._aims[path] = self._spot(pixel), self._receivers(pixel)

    def use_as_texture(self, path: Path) -> None:
        """Import a picture that was dropped, and put it on the object that it fell on, or else on a new box there."""
        spot, receivers = self._aims.pop(path) if path in self._aims else (self._spot(None), self._receivers(None))
        self._drops.append(_Drop(self._context.document.importer.start([path]), spot, receivers, is_texture=True))

    def update(self) -> None:
        """The document reports imports that fail."""
        context = self._context
        for drop in [drop for drop in self._drops if all(each.done for each in drop.imports)]:
            imports = [each for each in drop.imports if not each.error]
            if drop.is_texture:
                self._drops.remove(drop)
                for image in (path for each in imports for path in each.images):
                    self._texture(image, drop)
                continue
            if drop.placeables is None:
                drop.placeables = [Placeable.named(context, path) for each in imports for path in each.models]
            if all(context.library.is_settled(asset) for placeable in drop.placeables for asset in placeable.assets):
                self._drops.remove(drop)
                scripts = [path for each in imports for path in each.scripts]
                if drop.placeables:
                    self._add(drop.placeables, drop.spot)
                elif len(scripts) == 1:
                    self._attach(scripts[0], drop.receivers)

    def draw(self, sketch: Sketch) -> None:
        """A ring that fills, wherever something is on its way."""
        for drop in self._drops:
            if drop.imports and sketch.projector.ahead(drop.spot.point):
                ring = looped(sketch.projector.pixels(drop.spot.point) + _RING * 16 * sketch.projector.scale)
                progress = sum(each.progress for each in drop.imports) / len(drop.imports)
                sketch.lines(ring, SHADE, 8)
                sketch.lines(ring[: 1 + int(progress * (len(ring) - 2))], SELECTED, 4)

    def align_to_surface(self) -> None:
        """Stand the selected objects on whatever is below each, turned to its slope, as one undo step."""
        context = self._context
        objects, ignored = context.chosen()
        poses = context.scene.poses_of(objects)
        for index, each in enumerate(objects):
            corners = context.scene.corners(context.scene.rows_of([each]))
            foot = foot_of(corners, axes_of(poses[index])[1])
            # From its top, in case it has sunk into what it should stand on.
            start = np.array([foot[0], max(corners[:, 1].max(), 0) + 0.01, foot[2]])
            if hit := context.picker.surface(Ray(start, -UP), ignored):
                poses[index] = stood_on(poses[index : index + 1], corners, hit.point, hit.normal, align=True)
        if objects:
            commit_poses(context, objects, poses, "Align to surface")

    def _spot(self, pixel: Pixel | None) -> Hit:
        context = self._context
        context.catch_up()
        ray = context.projector.ray(pixel or context.projector.middle)
        return context.picker.surface(ray) or Hit(context.camera.reach, ray.at(context.camera.reach), UP)

    def _receivers(self, pixel: Pixel | None) -> Sequence[int]:
        context = self._context
        context.catch_up()
        if pixel is None:
            return context.selection.objects
        hit = context.picker.pick(context.projector, pixel)
        return [hit.object_id] if hit and hit.object_id is not None else []

    def _texture(self, image: str, drop: _Drop) -> None:
        """On the objects that it was dropped on, or else on a new box."""
        document = self._context.document
        if not (objects := [each for each in drop.receivers if each in document and document.resolved(each).model]):
            box = Placeable.named(self._context, "box")
            self._drops.append(_Drop([], drop.spot, (), [replace(box, values=box.values | {"texture": image})]))
            return
        with document.gesture("Texture"):
            document.set(objects, "texture", image)
            document.set(objects, "colour", "white")  # any other would tint the picture
        self._context.select(objects)

    def _attach(self, script: str, objects: Sequence[int]) -> None:
        context = self._context
        if not (objects := [each for each in objects if each in context.document]):
            context.notify(f"{script} is not attached to anything. Drop it on an object.", "warning")
            return
        context.document.set(objects, "script", script)
        context.select(objects)
        context.notify(f"Attached {posixpath.basename(script)} to {context.document.label(objects[-1])}.", "info")

    def _add(self, placeables: list[Placeable], spot: Hit) -> list[int]:
        context = self._context
        settings = context.settings
        outlines = [placeable.corners(context) for placeable in placeables]
        offsets = _side_by_side(outlines, context.projector.view.axes[0])
        poses = shifted(np.array([placeable.pose for placeable in placeables]), offsets)
        corners = np.concatenate([outline + offset for outline, offset in zip(outlines, offsets, strict=True)])
        box = box_of(corners) - poses[0, :3]
        poses = stood_on(poses, corners, spot.point, spot.normal, settings.align_to_surface)
        poses = snapped_along(poses, spot.normal, settings.snap_metres) if settings.snap else poses
        if not settings.align_to_surface:
            poses = shifted(poses, onto_roofs(context.city(), spot, box + poses[0, :3]))
        added = []
        with context.document.gesture("Place"):
            for placeable, pose in zip(placeables, tidied(poses), strict=True):
                turned = {} if np.allclose(pose[3:7], placeable.pose[3:7]) else {"rotation": pose[3:7]}
                added.append(context.document.add(placeable.values | {"position": pose[:3]} | turned))
        context.select(added)
        context.catch_up()  # before the placeables let go of their models
        if settings.tool == "paint":
            settings.tool = "move"
        return added


def _side_by_side(outlines: list[Floats], right: Floats) -> Floats:
    """Offsets that put their feet in a row, along whichever axis runs most nearly across the picture."""
    axis = int(np.abs(right).argmax())
    widths = np.array([np.ptp(outline[:, axis]) for outline in outlines])
    widths += _GAP_SHARE * widths.mean()
    offsets = -np.array([foot_of(outline, UP) for outline in outlines])
    offsets[:, axis] += (widths.cumsum() - widths / 2) * np.sign(right[axis])
    return offsets
