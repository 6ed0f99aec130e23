"""What a drag of each gizmo handle does to poses. Each returns None while the cursor gives no answer."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.core.quat import Quat
from glowtown.editor.viewport.gizmo import ARM_PIXELS, Gizmo, Handle
from glowtown.editor.viewport.poses import axes_of, foot_of, shifted, stood_on, turned_about
from glowtown.editor.viewport.projector import UP, Pixel, Ray
from glowtown.editor.viewport.state import ToolSettings

_LEAST_FACTOR = 0.01


class Outcome(NamedTuple):
    poses: Floats
    summary: str


@dataclass(frozen=True, eq=False)
class Grab:
    """How things stood when the button went down."""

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
        gizmo, free = self.gizmo, np.arange(3) == self.handle.axis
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
        projector, align = self.gizmo.projector, self.settings.align_to_surface
        foot = foot_of(self.corners, axes_of(self.poses[-1])[1] if align else UP)
        surface = self.find_surface(projector.ray(projector.pixels(foot) + pixel - self.pixel))
        if surface is None:
            return None
        poses = stood_on(self.poses, self.corners, *surface, align)
        poses = snapped_along(poses, surface[1], self.settings.snap_metres) if snap else poses
        return Outcome(poses, "Move to {:.2f}, {:.2f}, {:.2f}".format(*poses[-1, :3].round(2) + 0.0))

    def _rotate(self, pixel: Pixel, snap: bool) -> Outcome | None:
        projector, origin, axis = self.gizmo.projector, self.gizmo.origin, self.gizmo.axes[self.handle.axis]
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
        gizmo, moved, poses = self.gizmo, np.subtract(pixel, self.pixel), self.poses.copy()
        if uniform := self.handle.kind == "middle":
            factor = 2 ** min((moved[0] - moved[1]) / (ARM_PIXELS * gizmo.projector.scale), 10)
        else:
            arm = gizmo.shapes()[self.handle][0, 1] - gizmo.projector.pixels(gizmo.origin)
            factor = 1 + moved @ arm / (arm @ arm)
        step = self.settings.snap_scale * snap
        factor = max(1 + float(_rounded(factor - 1, step)), min(step, 1), _LEAST_FACTOR)
        arms, axis = poses[:, :3] - gizmo.origin, gizmo.axes[self.handle.axis]
        poses[:, :3] += (factor - 1) * (arms if uniform else np.outer(arms @ axis, axis))
        # Nothing can be sheared, so each stretches along whichever of its own axes is nearest.
        own = np.abs(axes_of(poses) @ axis).argmax(axis=1)
        poses[:, 7:] *= np.where(uniform | (np.arange(3) == own[:, None]), factor, 1)
        return Outcome(poses, f"Scale by {factor:.2f}")


def snapped_along(poses: Floats, normal: Floats, metres: float) -> Floats:
    """Shifted over a surface until the last is on the grid."""
    offset, across = _rounded(poses[-1, :3], metres) - poses[-1, :3], int(np.abs(normal).argmax())
    offset[across] -= offset @ normal / normal[across]
    return shifted(poses, offset)


def _rounded(values: Floats | float, step: float) -> Floats:
    return np.asarray(np.round(np.divide(values, step)) * step if step > 0 else values)
