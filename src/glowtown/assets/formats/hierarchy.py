"""Turns the matrices of a file's hierarchy into nodes, which hold a translation, a rotation and a scale."""

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.mesh.model import Node
from glowtown.mesh.pose import matrices_of


def nearest_poses(matrices: Floats) -> Floats:
    """(..., 10) from (..., 4, 4), for column vectors. Shear is lost, and a mirror becomes a negative scale in X."""
    linear = matrices[..., :3, :3].astype(np.float64)
    scale = np.linalg.norm(linear, axis=-2)
    scale[..., 0] *= np.where(np.linalg.det(linear) < 0, -1, 1)
    rotation = _quaternions(linear / np.where(scale == 0, 1, scale)[..., None, :])
    return np.concatenate([matrices[..., :3, 3], rotation, scale], axis=-1)


def add_node(nodes: list[Node], name: str, parent: int, matrix: Floats, animated: bool = False) -> int:
    """Appends a node that the matrix places, and gives its index.

    Shear takes two nodes: a turn, inside a scale and another turn. Keys could not replace both, so a node that is
    animated loses its shear instead.
    """
    pose = nearest_poses(matrix)
    linear = matrix[:3, :3]
    if not animated and np.abs(matrices_of(pose)[:3, :3] - linear).max() > 1e-5 * np.abs(linear).max():
        outer, scale, inner = np.linalg.svd(linear)
        for turn in (outer, inner.T):
            if np.linalg.det(turn) < 0:
                turn[:, 0] *= -1
                scale[0] *= -1
        nodes.append(posed_node("", parent, np.concatenate([matrix[:3, 3], _quaternions(outer), scale])))
        parent = len(nodes) - 1
        pose = np.concatenate([np.zeros(3), _quaternions(inner), np.ones(3)])
    nodes.append(posed_node(name, parent, pose))
    return len(nodes) - 1


def posed_node(name: str, parent: int, pose: Floats) -> Node:
    x, y, z, i, j, k, w, width, height, depth = pose.tolist()
    return Node(name, parent, (x, y, z), (i, j, k, w), (width, height, depth))


def _quaternions(turns: Floats) -> Floats:
    """Of the nearest rotations, by Bar-Itzhack's method, which needs no special case for a half turn."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(turns, (-2, -1), (0, 1))
    fit = np.array(
        [
            [xx - yy - zz, yx + xy, zx + xz, zy - yz],
            [yx + xy, yy - xx - zz, zy + yz, xz - zx],
            [zx + xz, zy + yz, zz - xx - yy, yx - xy],
            [zy - yz, xz - zx, yx - xy, xx + yy + zz],
        ]
    )
    best = np.linalg.eigh(np.moveaxis(fit, (0, 1), (-2, -1)))[1][..., -1]
    return np.where(best[..., 3:] < 0, -best, best) + 0.0
