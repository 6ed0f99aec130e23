"""Folds an FBX node's pivots, offsets and extra rotations into one translation, rotation and scale."""

from collections.abc import Callable

import numpy as np

from glowtown.assets.formats.fbx.document import Object
from glowtown.core.arrays import Floats
from glowtown.mesh.pose import matrices_of

TRANSLATION = "Lcl Translation"
ROTATION = "Lcl Rotation"
SCALING = "Lcl Scaling"
Values = Callable[[Object, str], Floats]
"""Gives one of those three properties of a node, as (samples, 3)."""

_ORDERS = dict(enumerate(("xyz", "xzy", "yzx", "yxz", "zxy", "zyx")))
SCALE_AFTER_ROTATION, ORDINARY, NO_PARENT_SCALE = range(3)  # InheritType


def at_rest(node: Object, name: str) -> Floats:
    return node.vector(name, 1.0 if name == SCALING else 0.0)[None]


def inheritance_of(node: Object) -> float:
    return node.number("InheritType", ORDINARY)


def pose_of(node: Object, values: Values) -> Floats:
    """(samples, 10), as if it inherited its parent's scale in the ordinary way."""
    scale = values(node, SCALING)
    if node.number("RotationActive", 0) and not node.number("RotationSpaceForLimitOnly", 0):
        rotation = _quaternions(values(node, ROTATION), _ORDERS.get(int(node.number("RotationOrder", 0)), "xyz"))
        rotation = _product(_quaternions(node.vector("PreRotation")), rotation)
        rotation = _product(rotation, _quaternions(node.vector("PostRotation")) * (-1, -1, -1, 1))
    else:
        rotation = _quaternions(values(node, ROTATION))
    pose = np.hstack([values(node, TRANSLATION), rotation, np.ones_like(scale)])
    pivot = node.vector("RotationPivot")
    arm = node.vector("ScalingOffset") + node.vector("ScalingPivot") * (1 - scale) - pivot
    pose[:, :3] += node.vector("RotationOffset") + pivot
    if arm.any():
        pose[:, :3] += np.einsum("kij,kj->ki", matrices_of(pose)[:, :3, :3], arm)
    pose[:, 7:] = scale
    return pose


def geometry_pose(node: Object) -> Floats:
    """(10,): what moves its mesh, but not its children."""
    rotation = _quaternions(node.vector("GeometricRotation"))
    return np.concatenate([node.vector("GeometricTranslation"), rotation, node.vector("GeometricScaling", 1.0)])


def _quaternions(degrees: Floats, order: str = "xyz") -> Floats:
    """The first axis of the order is turned about first."""
    result: Floats = np.zeros((*degrees.shape[:-1], 4))
    result[..., 3] = 1
    for axis in map("xyz".index, order):
        if (half := np.radians(degrees[..., axis]) / 2).any():
            turn = np.zeros_like(result)
            turn[..., axis] = np.sin(half)
            turn[..., 3] = np.cos(half)
            result = _product(turn, result)
    return result


def _product(a: Floats, b: Floats) -> Floats:
    x, y, z, w = a.T
    i, j, k, s = b.T
    return np.array(
        [
            w * i + x * s + y * k - z * j,
            w * j - x * k + y * s + z * i,
            w * k + x * j - y * i + z * s,
            w * s - x * i - y * j - z * k,
        ]
    ).T
