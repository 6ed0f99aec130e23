"""Outlines the shapes that objects' bodies will have in play."""

import itertools

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.core.arrays import Floats, Ints
from glowtown.editor.viewport.poses import axes_of
from glowtown.editor.viewport.sketch import CIRCLE, Rgba, Sketch, box_edges, looped
from glowtown.editor.viewport.tool_context import ToolContext
from glowtown.physics.interface import Shape
from glowtown.sim.bodies.shapes import BodyShapes

SOLID: Rgba = (0.35, 1.0, 0.45, 0.95)
TRIGGER: Rgba = (0.3, 0.8, 1.0, 0.95)
_MOST_EDGES = 12_000
_MOST_TRIANGLES = 1500
_RESORT_METRES = 16
_FLAT_COSINE = 0.9998
_RING = CIRCLE[::2]


class Colliders:
    """Where there are too many to draw, the nearest are drawn."""

    def __init__(self, context: ToolContext) -> None:
        self._context = context
        self._shapes = BodyShapes()
        self._outlines: dict[object, Floats] = {}
        self._wires: dict[Rgba, Floats] = {}
        self._made_for: object = None

    def draw(self, sketch: Sketch) -> None:
        context = self._context
        state = context.scene.revision, context.floor_slice(), (sketch.projector.eye // _RESORT_METRES).tolist()
        if state != self._made_for:
            self._made_for = state
            self._wires = self._gather(sketch.projector.eye)
        for colour, ends in self._wires.items():
            sketch.wires(ends, colour, 1.2)

    def _gather(self, eye: Floats) -> dict[Rgba, Floats]:
        context = self._context
        entities = context.scene.entities
        rows = np.flatnonzero(context.scene.owners >= 0)
        rows = rows[context.floor_slice().shows(rows)]
        rows = rows[np.linalg.norm(entities.poses[rows, :3] - eye, axis=1).argsort()]
        known = self._outlines
        self._outlines = {}
        wires: dict[Rgba, list[Floats]] = {}
        count = 0
        for row, axes in zip(rows.tolist(), axes_of(entities.poses[rows]), strict=True):
            if not (body := entities.get(row, "body")) or context.document.is_hidden(context.scene.owners.item(row)):
                continue
            model = entities.visuals.model_of(row)
            if isinstance(model, Asset) and not context.library.is_settled(model):
                continue  # its shape would wait for it
            pose = entities.poses[row]
            scale = (*pose[7:].tolist(),)
            solid = context.library.solid(model) if isinstance(model, Asset) else None
            key = body.kind, body.shape, body.size, body.offset, solid, scale
            if key not in known:
                known[key] = edges_of(self._shapes.shape_of(body, model, scale))
            edges = self._outlines[key] = known[key]
            wires.setdefault(TRIGGER if body.kind == "trigger" else SOLID, []).append(edges @ axes + pose[:3])
            if (count := count + len(edges)) > _MOST_EDGES:
                break
        return {colour: np.concatenate(parts) for colour, parts in wires.items()}


def edges_of(shape: Shape) -> Floats:
    """(n, 2, 3), in the body's space."""
    half = np.array(shape.size) / 2
    if shape.points is not None:
        points = shape.points.astype(np.float64)
        edges = _creases(points, _hull(points) if shape.triangles is None else shape.triangles)
    elif shape.kind == "box":
        edges = box_edges(np.array([[-half, half]]))
    else:
        edges = _round_edges(half[0], half[1], has_domes=shape.kind != "cylinder")
    return np.asarray(edges + shape.centre)


def _round_edges(radius: float, half_height: float, has_domes: bool) -> Floats:
    """A ring at each end of the straight part, and two upright outlines."""
    straight = half_height - radius * has_domes
    rings = [_RING * radius + (0, height, 0) for height in {-straight, straight}]
    if has_domes:
        dome = _RING[: len(_RING) // 2 + 1, [0, 2, 1]] * radius + (0, straight, 0)
    else:
        dome = np.array([(radius, straight, 0), (-radius, straight, 0)])
    upright = np.concatenate([dome, -dome])
    return np.concatenate([looped(loop) for loop in (*rings, upright, upright[:, ::-1])])


def _creases(points: Floats, triangles: Ints) -> Floats:
    """The edges that don't lie flat between two triangles. Of a large mesh, only an even sample is taken."""
    corners = points[triangles[:: len(triangles) // _MOST_TRIANGLES + 1]]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    welded, numbers = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    pairs = np.sort(numbers.reshape(-1, 3)[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    edges, which, counts = np.unique(pairs, axis=0, return_inverse=True, return_counts=True)
    sums = np.zeros((len(edges), 3))
    np.add.at(sums, which.ravel(), normals.repeat(3, axis=0))
    return np.asarray(welded[edges[(counts != 2) | (np.linalg.norm(sums, axis=1) < 2 * _FLAT_COSINE)]])


def _hull(points: Floats) -> Ints:
    """Triangles, by the incremental method. The points must not all lie in one plane."""
    # A little noise, so that no four do.
    points = points + np.random.default_rng(0).normal(0, 1e-6, points.shape) * np.ptp(points, axis=0)
    faces = np.array([(0, 1, 2), (2, 1, 0)])
    for index, point in itertools.islice(enumerate(points), 3, None):
        a, b, c = points[faces.T]
        is_seen = (np.cross(b - a, c - a) * (point - a)).sum(axis=1) > 0
        edges = {(start, end) for start, end in faces[is_seen][:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).tolist()}
        horizon = [(start, end, index) for start, end in edges if (end, start) not in edges]
        faces = np.concatenate([faces[~is_seen], np.array(horizon, np.intp).reshape(-1, 3)])
    return faces
