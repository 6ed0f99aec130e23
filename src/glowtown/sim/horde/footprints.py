"""What is in walkers' way, seen from above: static and kinematic bodies, and solid dressing.

A footprint is a row of `COLUMNS` numbers: those of `Obstacles.shape`, the heights of its foot and its top, its owner,
and whether it is a post. Bodies are read from their settings, so asking starts no physics.
"""

import math
from collections.abc import Sequence

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.city.dressing.state import Batch
from glowtown.core.arrays import Floats, differs_from_previous, expand, runs
from glowtown.core.poses import ROTATION, SCALE, product, turned
from glowtown.physics.interface import Shape
from glowtown.sim.bodies.shapes import BodyShapes
from glowtown.world.entities import Entities

LOW, HIGH, OWNER, IS_POST, COLUMNS = range(7, 12)
NONE: Floats = np.empty((0, COLUMNS))

_FURTHEST_METRES = 100_000.0
_STEEPEST_FLOOR = 0.7
"""The upward part of the normal of a mesh's triangle that counts as a wall."""
_FINEST_METRES = 0.25
_MOST_SQUARES = 400
"""Along a side of a mesh's outline."""
_MOST_SAMPLES = 2_000_000


def of_dressing(batch: Batch) -> Floats:
    left, low, back, right, high, front, rounding = batch.solids.T
    ones = np.ones(batch.solid)
    shape = (left + right) / 2, (back + front) / 2, ones, 0 * ones, (right - left) / 2, (front - back) / 2, rounding
    return np.column_stack([*shape, low, high, -batch.keys[: batch.solid], rounding > 0])


class BodyFootprints:
    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._shapes = BodyShapes()
        self._revision = 0
        self._rows = np.zeros(0, np.intp)
        self._poses: Floats = np.zeros((0, 10))
        """Those of `_rows`, as they were last seen."""
        self._outlines: dict[int, tuple[object, Floats]] = {}
        """By row: what each was worked out from, and its footprints about its own position and heading."""
        self._models: dict[Asset, object] = {}
        """What each held, since it may be replaced."""

    def changes(self) -> dict[int, Floats]:
        """By row: the footprints of each that may have come, gone or moved since the last call."""
        entities = self._entities
        rows = self._rows[(entities.poses[self._rows] != self._poses).any(axis=1)].tolist() if len(self._rows) else []
        if any(asset.imported is not held for asset, held in self._models.items()):
            self._models.clear()
            rows += self._rows.tolist()
        if self._revision != entities.revision:
            rows += np.flatnonzero(entities.revisions > self._revision).tolist()
            self._revision = entities.revision
        changes = {row: self._measure(row) for row in sorted(set(rows)) if row in self._outlines or self._counts(row)}
        if changes:
            self._rows = np.array([*self._outlines], np.intp)
            self._poses = entities.poses[self._rows]
        return changes

    def _counts(self, row: int) -> bool:
        body = self._entities.get(row, "body") if self._entities.ids[row] else None
        return bool(body and body.obstacle and body.kind in ("static", "kinematic"))

    def _measure(self, row: int) -> Floats:
        if not self._counts(row):
            del self._outlines[row]
            return NONE
        entities = self._entities
        body, model = entities.get(row, "body"), entities.visuals.model_of(row)
        pose = entities.poses[row].tolist()
        along, across, tilt = _heading_and_tilt(pose[ROTATION])
        contents = model.imported if isinstance(model, Asset) else None
        source = body, model, id(contents), pose[SCALE], tilt
        if self._outlines.get(row, (None,))[0] != source:
            is_empty = self._shapes.is_empty(body, model)
            outline = NONE if is_empty else _outline(self._shapes.shape_of(body, model, pose[SCALE]), tilt)
            self._outlines[row] = source, outline
            self._models |= {model: model.imported} if isinstance(model, Asset) else {}
        own = self._outlines[row][1]
        x, y, z = pose[:3]
        if max(abs(x), abs(y), abs(z)) > _FURTHEST_METRES:
            return NONE
        placed = own + np.array([0, 0, along, across, 0, 0, 0, y, y, entities.ids.item(row), 0])
        placed[:, 0] = x + own[:, 0] * along - own[:, 1] * across
        placed[:, 1] = z + own[:, 0] * across + own[:, 1] * along
        return np.asarray(placed)


def _heading_and_tilt(rotation: Sequence[float]) -> tuple[float, float, tuple[float, ...]]:
    """The x and z of the most level of its own axes, and the rotation that is left once that turn is taken out."""
    x, _, z = turned(rotation, (1.0, 0.0, 0.0))
    if x * x + z * z < 0.5:
        z, _, x = turned(rotation, (0.0, 0.0, 1.0))
        z = -z
    length = math.sqrt(x * x + z * z)
    along, across = x / length, z / length
    sine, cosine = math.copysign(math.sqrt(max(1 - along, 0) / 2), across), math.sqrt(max(1 + along, 0) / 2)
    tilt = product((0.0, sine, 0.0, cosine), rotation)
    return along, across, tuple(round(part * math.copysign(1, tilt[3]), 3) for part in tilt)


def _outline(shape: Shape, tilt: Sequence[float]) -> Floats:
    """Footprints with no heading and no owner."""
    axes = np.array(turned(tilt, [*np.eye(3)]))
    middle = axes @ shape.centre
    half = np.abs(axes) @ np.abs(shape.size) / 2
    if shape.points is not None:
        points = np.asarray(shape.points, np.float64) @ axes.T + middle
        if shape.triangles is not None:
            return _walls_of_mesh(points[shape.triangles])
        low, high = points.min(axis=0), points.max(axis=0)
        middle, half = (low + high) / 2, (high - low) / 2
    half = np.abs(shape.size) / 2 if shape.kind == "sphere" else half
    is_round = shape.kind in ("sphere", "capsule") or (shape.kind == "cylinder" and abs(axes[1, 1]) > 0.99)
    rounding = min(half[0], half[2]) * is_round
    heights = middle[1] - half[1], middle[1] + half[1]
    return np.array([(middle[0], middle[2], 0, 0, half[0] - rounding, half[2] - rounding, rounding, *heights, 0, 0)])


def _walls_of_mesh(corners: Floats) -> Floats:
    """A mesh may be hollow, or have gateways. So the edges of its steep triangles are drawn into rows of squares."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    corners = corners[normals[:, 1] ** 2 < _STEEPEST_FLOOR**2 * (normals * normals).sum(axis=1)]
    if not len(corners):
        return NONE
    starts, spans = corners.reshape(-1, 3), (np.roll(corners, 1, axis=1) - corners).reshape(-1, 3)
    lengths = np.abs(spans[:, ::2]).max(axis=1)
    side = max(_FINEST_METRES, np.ptp(starts[:, ::2], axis=0).max() / _MOST_SQUARES, lengths.sum() / _MOST_SAMPLES)
    samples = (lengths / side).astype(np.intp) + 2
    edge, step = expand(samples)
    points = starts[edge] + spans[edge] * (step / (samples[edge] - 1))[:, None]
    x, z = np.rint(points[:, ::2] / side).astype(np.int64).T
    order = np.lexsort((x, z))
    first = np.flatnonzero(differs_from_previous(z[order], x[order]))
    low = np.floor(np.minimum.reduceat(points[order, 1], first) * 8) / 8
    high = np.ceil(np.maximum.reduceat(points[order, 1], first) * 8) / 8
    x, z = x[order][first], z[order][first]
    left, right = runs(differs_from_previous(z, x - np.arange(len(x)), low, high))
    outline = np.zeros((len(left), COLUMNS))
    outline[:, 0], outline[:, 1] = (x[left] + x[right]) / 2 * side, z[left] * side
    outline[:, 4], outline[:, 5] = (right - left + 1) / 2 * side, side / 2
    outline[:, LOW], outline[:, HIGH] = low[left], high[left]
    return outline
