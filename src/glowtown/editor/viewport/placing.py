"""Puts things into the level, standing on a surface: shapes, assets, and files dropped from outside."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.editor.document import Import
from glowtown.editor.document.texturing import shape_of
from glowtown.editor.viewport.picking import Hit
from glowtown.editor.viewport.poses import axes_of, foot_of, shifted, stood_on
from glowtown.editor.viewport.projector import UP, Pixel, Ray
from glowtown.editor.viewport.selecting import commit_poses, tidied
from glowtown.editor.viewport.sketch import SELECTED, SHADE, Sketch, looped
from glowtown.editor.viewport.things import Thing
from glowtown.editor.viewport.transforms import snapped_along
from glowtown.editor.viewport.workbench import Workbench
from glowtown.level.project import SCRIPT_SUFFIXES

_PATIENCE_SECONDS = 1.0
_GAP_SHARE = 0.15
_RING = np.stack([np.sin(turns := np.linspace(0, 2 * np.pi, 40, endpoint=False)), -np.cos(turns)], axis=1)


@dataclass(eq=False)
class _Drop:
    imports: list[Import]
    spot: Hit
    receivers: Sequence[int]
    things: list[Thing] | None = None
    is_texture: bool = False


class Placing:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._drops: list[_Drop] = []
        self._aims: dict[Path, tuple[Hit, Sequence[int]]] = {}

    @property
    def busy(self) -> bool:
        return bool(self._drops)

    def place(self, path: str, pixel: Pixel | None) -> int | None:
        """No pixel is the middle of the view."""
        if path.lower().endswith(SCRIPT_SUFFIXES):
            self._attach(path, self._receivers(pixel))
            return None
        thing = Thing.named(self._bench, path)
        self._bench.library.wait(thing.assets, _PATIENCE_SECONDS)
        return self._add([thing], self._spot(pixel))[0]

    def drop(self, paths: Sequence[Path], pixel: Pixel | None) -> None:
        self._drops.append(_Drop(self._bench.document.importer.start(paths), self._spot(pixel), self._receivers(pixel)))

    def aim_image(self, path: Path, pixel: Pixel | None) -> None:
        """Remembers where it fell, since the pointer moves on while the user is asked what it is."""
        self._aims[path] = self._spot(pixel), self._receivers(pixel)

    def use_as_texture(self, path: Path) -> None:
        spot, receivers = self._aims.pop(path) if path in self._aims else (self._spot(None), self._receivers(None))
        self._drops.append(_Drop(self._bench.document.importer.start([path]), spot, receivers, is_texture=True))

    def update(self) -> None:
        """The document reports imports that fail."""
        bench = self._bench
        for drop in [drop for drop in self._drops if all(each.done for each in drop.imports)]:
            imports = [each for each in drop.imports if not each.error]
            if drop.is_texture:
                self._drops.remove(drop)
                for image in (path for each in imports for path in each.images):
                    self._texture(image, drop)
                continue
            if drop.things is None:
                drop.things = [Thing.named(bench, path) for each in imports for path in each.models]
            if all(bench.library.is_settled(asset) for thing in drop.things for asset in thing.assets):
                self._drops.remove(drop)
                scripts = [path for each in imports for path in each.scripts]
                if drop.things:
                    self._add(drop.things, drop.spot)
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
        bench, (objects, ignored) = self._bench, self._bench.chosen()
        poses = bench.stage.poses_of(objects)
        for index, each in enumerate(objects):
            corners = bench.stage.corners(bench.stage.rows_of([each]))
            foot = foot_of(corners, axes_of(poses[index])[1])
            # From its top, in case it has sunk into what it should stand on.
            start = np.array([foot[0], max(corners[:, 1].max(), 0) + 0.01, foot[2]])
            if hit := bench.picker.surface(Ray(start, -UP), ignored):
                poses[index] = stood_on(poses[index : index + 1], corners, hit.point, hit.normal, align=True)
        if objects:
            commit_poses(bench, objects, poses, "Align to surface")

    def _spot(self, pixel: Pixel | None) -> Hit:
        bench = self._bench
        bench.catch_up()
        ray = bench.projector.ray(pixel or bench.projector.middle)
        return bench.picker.surface(ray) or Hit(bench.camera.reach, ray.at(bench.camera.reach), UP)

    def _receivers(self, pixel: Pixel | None) -> Sequence[int]:
        bench = self._bench
        bench.catch_up()
        if pixel is None:
            return bench.selection.objects
        hit = bench.picker.pick(bench.projector, pixel)
        return [hit.object_id] if hit and hit.object_id is not None else []

    def _texture(self, image: str, drop: _Drop) -> None:
        """On the shapes that it was dropped on, or else on a new box."""
        bench, document = self._bench, self._bench.document
        models = {each: document.resolved(each).model for each in drop.receivers if each in document}
        shapes = {each: shape for each, model in models.items() if (shape := shape_of(document.folder, model))}
        textured = {shape: document.textured_shape(shape, image) for shape in {*shapes.values()} or {"box"}}
        if not shapes:
            self._drops.append(_Drop([], drop.spot, (), [Thing.named(bench, textured["box"])]))
            return
        with document.gesture("Texture"):
            for each, shape in shapes.items():
                document.set([each], "model", textured[shape])
                document.set([each], "colour", "white")  # any other would tint the picture
        bench.select(shapes)

    def _attach(self, script: str, objects: Sequence[int]) -> None:
        bench = self._bench
        if not (objects := [each for each in objects if each in bench.document]):
            bench.notify(f"{script} is not attached to anything. Drop it on an object.", "warning")
            return
        bench.document.set(objects, "script", script)
        bench.select(objects)
        bench.notify(f"Attached {posixpath.basename(script)} to {bench.document.label(objects[-1])}.", "info")

    def _add(self, things: list[Thing], spot: Hit) -> list[int]:
        bench, settings = self._bench, self._bench.settings
        outlines = [thing.corners(bench) for thing in things]
        offsets = _side_by_side(outlines, bench.projector.view.axes[0])
        poses = shifted(np.array([thing.pose for thing in things]), offsets)
        corners = np.concatenate([outline + offset for outline, offset in zip(outlines, offsets, strict=True)])
        poses = stood_on(poses, corners, spot.point, spot.normal, settings.align_to_surface)
        poses = snapped_along(poses, spot.normal, settings.snap_metres) if settings.snap else poses
        added = []
        with bench.document.gesture("Place"):
            for thing, pose in zip(things, tidied(poses), strict=True):
                turned = {} if np.allclose(pose[3:7], thing.pose[3:7]) else {"rotation": pose[3:7]}
                added.append(bench.document.add(thing.values | {"position": pose[:3]} | turned))
        bench.select(added)
        bench.catch_up()  # before the things let go of their models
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
