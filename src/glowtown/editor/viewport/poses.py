"""Sums on (n, 10) poses: position, quaternion and scale."""

import numpy as np

from glowtown.core import poses as one
from glowtown.core.arrays import Floats
from glowtown.core.quat import Quat
from glowtown.editor.viewport.camera import UP, corners_of
from glowtown.mesh.pose import matrices_of


def to_world(parents: Floats, local: Floats) -> Floats:
    return np.column_stack(one.to_world([*parents.T], [*local.T]))


def to_local(parents: Floats, world: Floats) -> Floats:
    """Undoes `to_world`."""
    back = one.inverse([*parents[:, 3:7].T])
    scale = np.where(parents[:, 7:] == 0, 1, parents[:, 7:])
    offset = np.column_stack(one.turned(back, [*(world[:, :3] - parents[:, :3]).T]))
    rotation = one.mirrored(one.product(back, [*world[:, 3:7].T]), [*scale.T])
    return np.column_stack([offset / scale, *rotation, world[:, 7:] / scale])


def shifted(poses: Floats, offset: Floats) -> Floats:
    moved = poses.copy()
    moved[:, :3] += offset
    return moved


def turned_about(poses: Floats, pivot: Floats, turn: Quat) -> Floats:
    moved = poses.copy()
    moved[:, :3] = pivot + turn.rotate(poses[:, :3] - pivot)
    moved[:, 3:7] = np.column_stack(one.product(tuple(turn), [*poses[:, 3:7].T]))
    return moved


def axes_of(poses: Floats) -> Floats:
    """(..., 3, 3): their own axes, one to a row, of unit length."""
    unscaled = poses.copy()
    unscaled[..., 7:] = 1
    return np.swapaxes(matrices_of(unscaled)[..., :3, :3], -1, -2)


def world_corners(poses: Floats, boxes: Floats) -> Floats:
    """(n, 8, 3), of (n, 2, 3) boxes in their own spaces."""
    return np.asarray((corners_of(boxes) * poses[:, None, 7:]) @ axes_of(poses) + poses[:, None, :3])


def foot_of(corners: Floats, up: Floats) -> Floats:
    """Below the middle of (n, 3) points, level with the lowest."""
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
    return np.asarray(middle + up * ((corners - middle) @ up).min())


def stood_on(poses: Floats, corners: Floats, point: Floats, normal: Floats, align: bool) -> Floats:
    """Moved together until `corners`, which outline them, rest on a surface. The last one's up is what is aligned."""
    if not align:
        # Against a wall, it is still their underside that follows the cursor.
        foot = foot_of(corners, UP)
        return shifted(poses, point - foot - normal * ((corners - foot) @ normal).min())
    foot = foot_of(corners, up := axes_of(poses[-1])[1])
    return shifted(turned_about(poses, foot, Quat.from_to(up, normal)), point - foot)
