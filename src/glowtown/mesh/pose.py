"""Where a model's nodes and vertices are. A pose is (..., nodes, 10): translation, rotation and scale."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.mesh.model import Channel, Model, Node, Part

COLUMNS = {"translation": np.s_[0:3], "rotation": np.s_[3:7], "scale": np.s_[7:10]}

# Each entry of a rotation's matrix comes from two products of its quaternion's parts. All nine are found at once.
_TERMS = ["yy+zz", "xy-zw", "xz+yw", "xy+zw", "xx+zz", "yz-xw", "xz-yw", "yz+xw", "xx+yy"]
_PRODUCTS = [first + second for first in "xyzw" for second in "xyzw"]
_FIRST_TERMS = np.array([_PRODUCTS.index(terms[:2]) for terms in _TERMS])
_SECOND_TERMS = np.array([_PRODUCTS.index(terms[3:]) for terms in _TERMS])
_SIGNS = np.array([[1 if "+" in terms else -1] for terms in _TERMS], np.float32)


def rest_pose(model: Model) -> Floats:
    return np.array([(*node.translation, *node.rotation, *node.scale) for node in model.nodes]).reshape(-1, 10)


def values_at(channel: Channel, times: Floats) -> Floats:
    before = np.maximum(channel.times.searchsorted(times, "right") - 1, 0)
    start = channel.values[before]
    if channel.step or len(channel.times) == 1:
        return start
    after = np.minimum(before + 1, len(channel.times) - 1)
    gap = np.maximum(channel.times[after] - channel.times[before], 1e-9)
    share = np.clip((times - channel.times[before]) / gap, 0, 1)[:, None]
    stop = channel.values[after]
    if channel.path != "rotation":
        return np.asarray(start + (stop - start) * share)
    # Keys may be far apart, so this turns at an even speed, and by the short way.
    cosine = (start * stop).sum(axis=1, keepdims=True)
    angle = np.arccos(np.minimum(np.abs(cosine), 0.9999))
    turned = start * np.sin((1 - share) * angle) + np.copysign(1, cosine) * stop * np.sin(share * angle)
    return np.asarray(turned / np.sin(angle))


def matrices_of(pose: Floats) -> Floats:
    """(..., 4, 4), for column vectors. Rotations needn't be of unit length."""
    columns = pose.reshape(-1, 10).T
    rotations = np.ascontiguousarray(columns[3:7])
    products = (rotations[:, None] * rotations).reshape(16, -1)
    xx, yy, zz, ww = products[::5]
    entries = products.take(_FIRST_TERMS, axis=0)
    entries += products.take(_SECOND_TERMS, axis=0) * _SIGNS
    entries *= 2 / np.maximum(xx + yy + zz + ww, 1e-30)
    entries[::4] = 1 - entries[::4]
    matrices = np.zeros((len(xx), 4, 4), pose.dtype)
    matrices[:, :3, :3] = (entries.reshape(3, 3, -1) * columns[7:]).transpose(2, 0, 1)
    matrices[:, :3, 3] = columns[:3].T
    matrices[:, 3, 3] = 1
    return matrices.reshape(*pose.shape[:-1], 4, 4)


def world_matrices(model: Model, pose: Floats) -> Floats:
    """(..., nodes, 4, 4): from each node's space to the model's."""
    matrices = matrices_of(pose)
    for index, node in enumerate(model.nodes):
        if node.parent >= 0:
            matrices[..., index, :, :] = matrices[..., node.parent, :, :] @ matrices[..., index, :, :]
    return matrices


def transformed(part: Part, matrix: Floats) -> Part:
    """`matrix` is (4, 4), or one for each vertex. A mirrored part is rewound, so that its fronts stay fronts."""
    if matrix.ndim == 2 and np.array_equal(matrix, np.eye(4)):
        return part
    linear = matrix[..., :3, :3]
    # The cofactors turn normals as the inverse transpose would, and exist even for a flattened node.
    cofactors = np.cross(linear[..., [1, 2, 0], :], linear[..., [2, 0, 1], :])
    mirrored = bool((linear[..., 0, :] * cofactors[..., 0, :]).sum() < 0)
    positions = np.einsum("...ij,...j->...i", linear, part.positions) + matrix[..., :3, 3]
    normals = part.normals
    if normals is not None:
        normals = np.einsum("...ij,...j->...i", -cofactors if mirrored else cofactors, normals)
        normals = (normals / np.maximum(np.sqrt((normals * normals).sum(axis=1, keepdims=True)), 1e-300)).astype("f4")
    return replace(rewound(part) if mirrored else part, positions=positions.astype(np.float32), normals=normals)


def morphed(part: Part, weights: Sequence[float]) -> Part:
    """With its morph targets applied, and none left."""
    if part.morph_positions is None:
        return part
    shares = np.array(weights, np.float32)
    normals = part.normals
    if normals is not None and part.morph_normals is not None:
        normals = normals + shares @ part.morph_normals
        normals /= np.maximum(np.sqrt((normals * normals).sum(axis=1, keepdims=True)), 1e-30)
    positions = part.positions + shares @ part.morph_positions
    return replace(part, positions=positions, normals=normals, morph_positions=None, morph_normals=None)


def rewound(part: Part) -> Part:
    return replace(part, triangles=np.ascontiguousarray(part.triangles[:, ::-1]))


def posed_parts(model: Model, pose: Floats | None = None) -> Iterator[Part]:
    """Every part as it is drawn, in the model's space, with no skin or morph left. The default is the rest pose."""
    world = world_matrices(model, rest_pose(model) if pose is None else pose)
    for index, node in enumerate(model.nodes):
        for part in (morphed(model.parts[each], node.morph_weights) for each in node.parts):
            matrix = world[index]
            if node.skin is not None and part.joints is not None and part.weights is not None:
                skin = model.skins[node.skin]
                joints = world[list(skin.joints)] @ skin.inverse_bind
                matrix = np.zeros((len(part.positions), 4, 4))
                for slot in range(4):
                    matrix += joints[part.joints[:, slot]] * part.weights[:, slot, None, None]
            yield transformed(replace(part, joints=None, weights=None), matrix)


def flattened(model: Model, matrix: Floats | None = None) -> Model:
    """The rest pose as one still node, moved by `matrix`."""
    parts = tuple(part if matrix is None else transformed(part, matrix) for part in posed_parts(model))
    return Model(parts, model.materials, (Node(parts=tuple(range(len(parts)))),), model.images)


def box_of(points: Floats) -> Floats:
    """(2, 3): the least and greatest corner. NumPy reduces single columns many times faster than short rows."""
    return np.array([(column.min(), column.max()) for column in points.T], np.float64).T


def bounds_of(model: Model) -> Floats:
    """(2, 3): the least and greatest corner of the rest pose."""
    boxes = [box_of(part.positions) for part in posed_parts(model)] or [np.zeros((2, 3))]
    return np.array([np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))], np.float64)
