"""The handles of the move, rotate and scale tools: where they are in the picture, and what dragging each does."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.core.quat import Quat
from glowtown.editor.viewport.camera import UP, Pixel, Projector, Ray
from glowtown.editor.viewport.poses import axes_of, foot_of, shifted, stood_on, turned_about
from glowtown.editor.viewport.sketch import SHADE, WHITE, Rgba, Sketch, faded, looped
from glowtown.editor.viewport.state import ToolSettings

ARM_PIXELS = 84
_REACH_PIXELS = 9
_AXIS_COLOURS: tuple[Rgba, ...] = ((0.96, 0.26, 0.3, 1.0), (0.45, 0.86, 0.22, 1.0), (0.22, 0.52, 1.0, 1.0))
_HOT: Rgba = (1.0, 0.92, 0.3, 1.0)
_PLANE = np.array([(0.28, 0.28), (0.52, 0.28), (0.52, 0.52), (0.28, 0.52)])
_TURNS = np.linspace(0, 2 * np.pi, 56, endpoint=False)
_LEAST_FACTOR = 0.01


class Handle(NamedTuple):
    kind: Literal["axis", "plane", "ring", "middle"]
    axis: int = 1
    """For a plane or a ring, the one that is square to it."""


@dataclass(frozen=True, eq=False)
class Gizmo:
    tool: str
    origin: Floats
    axes: Floats
    """(3, 3), one to a row."""
    projector: Projector

    def shapes(self) -> dict[Handle, Floats]:
        """Each handle's segments, (n, 2, 2). Those seen end on or edge on are left out, since they can't be aimed."""
        projector = self.projector
        origin = self.origin
        if not projector.ahead(origin):
            return {}
        arms = self.axes * (ARM_PIXELS * projector.scale * projector.metres_per_pixel(origin))
        sight = (origin - projector.eye) / np.linalg.norm(origin - projector.eye)
        facing = self.axes @ sight
        shapes = {}
        for axis in range(3):
            others = [(axis + 1) % 3, (axis + 2) % 3]
            if self.tool == "rotate":
                ring = looped(np.stack([np.cos(_TURNS), np.sin(_TURNS)], axis=1) @ arms[others])
                is_near = ring.mean(axis=1) @ sight < np.linalg.norm(arms[0]) * 0.3
                shapes[Handle("ring", axis)] = origin + (ring if axis == 1 else ring[is_near])
                continue
            if self.tool == "move" and abs(facing[axis]) > 0.2:
                shapes[Handle("plane", axis)] = looped(origin + _PLANE @ arms[others])
            if abs(facing[axis]) < 0.97:
                shapes[Handle("axis", axis)] = origin + np.array([[[0.16], [1]]]) * arms[axis]
        if self.tool != "rotate":
            shapes[Handle("middle")] = np.array([[origin, origin]])
        return {handle: projector.pixels(ends) for handle, ends in shapes.items()}

    def handle_at(self, pixel: Pixel) -> Handle | None:
        reach = _REACH_PIXELS * self.projector.scale
        gaps = {
            handle: _gap(pixel, ends) - reach * (handle.kind == "middle") / 2 for handle, ends in self.shapes().items()
        }
        nearest = min(gaps, key=gaps.__getitem__, default=None)
        return nearest if nearest and gaps[nearest] <= reach else None

    def draw(self, sketch: Sketch, hot: Handle | None) -> None:
        for handle, ends in self.shapes().items():
            colour = _HOT if handle == hot else WHITE if handle.kind == "middle" else _AXIS_COLOURS[handle.axis]
            if handle.kind == "plane":
                sketch.polygon(ends[:, 0], faded(colour, 0.45), colour)
                continue
            width = 10 if handle.kind == "middle" else 3
            sketch.lines(ends, faded(SHADE, 0.35), width + 2)
            sketch.lines(ends, colour, width)
            if handle.kind == "axis":
                self._draw_tip(sketch, ends[0], colour)

    def _draw_tip(self, sketch: Sketch, ends: Floats, colour: Rgba) -> None:
        x, y = (ends[1] - ends[0]) * self.projector.scale / max(float(np.linalg.norm(ends[1] - ends[0])), 1e-9)
        outline = [(8, 0), (-8, 6), (-8, -6)] if self.tool == "move" else [(5, 5), (-5, 5), (-5, -5), (5, -5)]
        sketch.polygon(ends[1] + np.array(outline) @ [(x, y), (-y, x)], colour, colour, 3.5)


def _gap(pixel: Pixel, ends: Floats) -> float:
    start = ends[:, 0]
    along = ends[:, 1] - ends[:, 0]
    share = ((pixel - start) * along).sum(axis=1) / np.maximum((along * along).sum(axis=1), 1e-9)
    return float(np.linalg.norm(start + along * share.clip(0, 1)[:, None] - pixel, axis=1).min(initial=np.inf))


class Outcome(NamedTuple):
    poses: Floats
    summary: str


@dataclass(frozen=True, eq=False)
class DragStart:
    """How things stood when the button went down. A drag gives None while the cursor gives no answer."""

    gizmo: Gizmo
    handle: Handle
    pixel: Pixel
    poses: Floats
    """The last is the one that snaps."""
    corners: Floats
    settings: ToolSettings
    find_surface: Callable[[Ray], tuple[Floats, Floats] | None]
    """A point and a normal, on anything but what is being dragged."""

    def follow(self, pixel: Pixel, snap: bool) -> Outcome | None:
        if self.gizmo.tool == "rotate":
            return self._rotate(pixel, snap)
        if self.gizmo.tool == "scale":
            return self._scale(pixel, snap)
        return self._slide(pixel, snap) if self.handle.kind == "middle" else self._move(pixel, snap)

    def _move(self, pixel: Pixel, snap: bool) -> Outcome | None:
        gizmo = self.gizmo
        free = np.arange(3) == self.handle.axis
        normal = axis = gizmo.axes[self.handle.axis]
        if self.handle.kind == "axis":
            sight = gizmo.origin - gizmo.projector.eye
            normal = sight - axis * (sight @ axis)
            normal = normal / np.linalg.norm(normal)
        else:
            free = ~free
        start, now = (gizmo.projector.ray(at).meet(gizmo.origin, normal) for at in (self.pixel, pixel))
        if start is None or now is None:
            return None
        steps: Floats = gizmo.axes @ (now - start)
        if snap:
            base = 0 if self.settings.local_axes else self.poses[-1, :3]
            steps = _rounded(base + steps, self.settings.snap_metres) - base
        offset = (steps * free) @ gizmo.axes
        return Outcome(shifted(self.poses, offset), "Move by {:.2f}, {:.2f}, {:.2f} m".format(*offset.round(2) + 0.0))

    def _slide(self, pixel: Pixel, snap: bool) -> Outcome | None:
        projector = self.gizmo.projector
        align = self.settings.align_to_surface
        foot = foot_of(self.corners, axes_of(self.poses[-1])[1] if align else UP)
        surface = self.find_surface(projector.ray(projector.pixels(foot) + pixel - self.pixel))
        if surface is None:
            return None
        poses = stood_on(self.poses, self.corners, *surface, align)
        poses = snapped_along(poses, surface[1], self.settings.snap_metres) if snap else poses
        return Outcome(poses, "Move to {:.2f}, {:.2f}, {:.2f}".format(*poses[-1, :3].round(2) + 0.0))

    def _rotate(self, pixel: Pixel, snap: bool) -> Outcome | None:
        projector = self.gizmo.projector
        origin = self.gizmo.origin
        axis = self.gizmo.axes[self.handle.axis]
        sight = projector.ray(self.pixel).direction
        start, now = (projector.ray(at).meet(origin, axis) for at in (self.pixel, pixel))
        if abs(sight @ axis) < 0.2 or start is None:
            # Seen edge on, its near side rolls under the cursor.
            x, y = projector.view.axes[:2] @ np.cross(axis, -sight)
            angle = float(np.subtract(pixel, self.pixel) @ (x, -y)) / (ARM_PIXELS * projector.scale)
        elif now is None:
            return None
        else:
            angle = math.atan2(np.cross(start - origin, now - origin) @ axis, (start - origin) @ (now - origin))
        degrees = float(_rounded(math.degrees(angle), self.settings.snap_degrees * snap))
        poses = turned_about(self.poses, origin, Quat.from_axis_angle(axis, degrees))
        return Outcome(poses, f"Rotate by {degrees + 0.0:.1f} degrees")

    def _scale(self, pixel: Pixel, snap: bool) -> Outcome:
        gizmo = self.gizmo
        moved = np.subtract(pixel, self.pixel)
        poses = self.poses.copy()
        if uniform := self.handle.kind == "middle":
            factor = 2 ** min((moved[0] - moved[1]) / (ARM_PIXELS * gizmo.projector.scale), 10)
        else:
            arm = gizmo.shapes()[self.handle][0, 1] - gizmo.projector.pixels(gizmo.origin)
            factor = 1 + moved @ arm / (arm @ arm)
        step = self.settings.snap_scale * snap
        factor = max(1 + float(_rounded(factor - 1, step)), min(step, 1), _LEAST_FACTOR)
        arms = poses[:, :3] - gizmo.origin
        axis = gizmo.axes[self.handle.axis]
        poses[:, :3] += (factor - 1) * (arms if uniform else np.outer(arms @ axis, axis))
        # Nothing can be sheared, so each stretches along whichever of its own axes is nearest.
        own = np.abs(axes_of(poses) @ axis).argmax(axis=1)
        poses[:, 7:] *= np.where(uniform | (np.arange(3) == own[:, None]), factor, 1)
        return Outcome(poses, f"Scale by {factor:.2f}")


def snapped_along(poses: Floats, normal: Floats, metres: float) -> Floats:
    """Shifted over a surface until the last is on the grid."""
    offset = _rounded(poses[-1, :3], metres) - poses[-1, :3]
    across = int(np.abs(normal).argmax())
    offset[across] -= offset @ normal / normal[across]
    return shifted(poses, offset)


def _rounded(values: Floats | float, step: float) -> Floats:
    return np.asarray(np.round(np.divide(values, step)) * step if step > 0 else values)
