"""A model's shape, for aiming at."""

from dataclasses import dataclass

import numpy as np

from glowtown.core.arrays import Floats, Ints
from glowtown.core.jobs import Job
from glowtown.mesh.model import Model
from glowtown.mesh.pose import box_of, posed_parts

_BLOCK_TRIANGLES = 4096


@dataclass(frozen=True, eq=False)
class Solid:
    """Its triangles lie in blocks, so that a ray need try only a few of a million."""

    blocks: list[tuple[Floats, Ints]]
    boxes: Floats
    bounds: Floats

    @property
    def triangles(self) -> int:
        return sum(len(triangles) for _, triangles in self.blocks)

    def trace(self, origin: Floats, direction: Floats) -> tuple[float, Floats] | None:
        """The nearest hit, in lengths of `direction`, and that triangle's normal, of any length and either way."""
        nearest = np.inf
        normal = None
        entries = box_entries(origin, direction, self.boxes)
        for block in np.argsort(entries).tolist():
            if entries[block] >= nearest:
                break
            positions, triangles = self.blocks[block]
            a, b, c = positions.take(triangles.T, axis=0).astype(np.float64)
            normals = np.cross(b - a, c - a)
            swept = np.cross(a - origin, direction)
            with np.errstate(all="ignore"):
                per_facing = 1 / (normals @ direction)
                u, v = (np.einsum("ij,ij->i", swept, edge) * per_facing for edge in (c - a, a - b))
                distance = np.einsum("ij,ij->i", a - origin, normals) * per_facing
                distance[~((u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9) & (distance > 0))] = np.inf
            if distance.min() < nearest:
                nearest = float(distance.min())
                normal = normals[distance.argmin()]
        return None if normal is None else (nearest, normal)


def make_solid(model: Model) -> Job[Solid]:
    blocks: list[tuple[Floats, Ints]] = []
    boxes = []
    for part in posed_parts(model):
        for start in range(0, len(part.triangles), _BLOCK_TRIANGLES):
            triangles = part.triangles[start : start + _BLOCK_TRIANGLES]
            blocks.append((part.positions, triangles))
            boxes.append(box_of(part.positions.take(triangles.ravel(), axis=0)))
            yield start / len(part.triangles)
    bounds = box_of(np.concatenate(boxes)) if boxes else np.zeros((2, 3))
    return Solid(blocks, np.reshape(boxes, (-1, 2, 3)), bounds)


def box_entries(origins: Floats, directions: Floats, boxes: Floats) -> Floats:
    """How far along one ray, or a ray each, every (n, 2, 3) box is entered: 0 from inside, and infinity for a miss."""
    steps = np.where(np.abs(directions) < 1e-30, 1e-30, directions)
    low, high = (boxes[:, 0] - 1e-6 - origins) / steps, (boxes[:, 1] + 1e-6 - origins) / steps
    enter = np.minimum(low, high).max(axis=1, initial=0)
    leave = np.maximum(low, high).min(axis=1)
    return np.where(enter <= leave, enter, np.inf)
