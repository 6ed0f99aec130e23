"""Chooses the dressing that is worth drawing from one viewpoint, and its detail.

It chooses generously, so that a choice holds good while the camera moves a few metres and turns a few degrees.
"""

from dataclasses import dataclass

import numpy as np

from glowtown.city.dressing.shapes.modelling import DETAILS, FAR
from glowtown.city.dressing.things import THING, Kind, Things
from glowtown.core.arrays import Bools, Floats, Ints
from glowtown.render.camera.frustum import Frustum
from glowtown.render.dressing.chunks import DressingChunks, apparent_sizes
from glowtown.render.passes import Pass

_LEAST_PIXELS = np.array([42.0, 15.0, 3.0], np.float32)  # for each level of detail
_RADIUS = 0.75  # of a sphere that holds a thing, as a share of its height
_BUDGET_STEP = 0.85
_FURTHEST_METRES = 650.0  # from the ground; more from the air
_HEIGHTS = np.array([8.0 if kind <= Kind.PINE else 5.0 if kind == Kind.LAMP else 3.4 for kind in Kind], np.float32)


@dataclass(frozen=True, eq=False)
class Survey:
    """What is in view, or near enough to it to throw a shadow or a reflection there. It is in order of shape."""

    things: Things
    shapes: Ints
    rows: Floats
    """For the shader."""
    middles: Floats
    radii: Floats
    distances: Floats

    def seen_in(self, frustum: Frustum) -> Bools:
        return frustum.metres_outside(self.middles, self.distances) < self.radii


def take_survey(
    chunks: DressingChunks, drawing: Pass, triangles: Ints, budget: int, only: Kind | None, wait: bool
) -> Survey:
    """`triangles` is by shape, which counts details within kinds. All is made coarser until it fits the `budget`."""
    view, pixels = drawing.view, drawing.pixels
    eye, matrix, furthest = np.array(view.eye), view.matrix(0.1, 1e6), _FURTHEST_METRES + 2 * max(view.eye[1], 0)
    parts, furthest = chunks.in_view(matrix, eye, pixels / float(_LEAST_PIXELS[-1]), furthest, wait)
    # As plain bytes, rows are copied many times faster.
    raw = np.dtype(f"V{THING.itemsize}")
    things = np.concatenate([np.empty(0, raw), *(part.view(raw) for part in parts)]).view(THING)
    kind, middles, sizes = things["kind"], things["position"].copy(), apparent_sizes(things)
    offset = middles - eye.astype(np.float32)
    distances = np.sqrt(np.einsum("ij,ij->i", offset, offset)) + np.float32(0.01)
    heights = _HEIGHTS[kind] * np.maximum(things["scale"][:, 0], things["scale"][:, 1])
    middles[:, 1] += heights / 2
    outside = drawing.camera_frustum.metres_outside(middles, distances)
    wanted = (outside < 2 * heights) & (distances < furthest)
    kept = np.flatnonzero(wanted if only is None else wanted & (kind == only))

    while True:
        extent = sizes[kept] * np.float32(pixels) / distances[kept]
        kept, extent = kept[extent >= _LEAST_PIXELS[-1]], extent[extent >= _LEAST_PIXELS[-1]]
        shapes = kind[kept] * len(DETAILS) + (extent < _LEAST_PIXELS[0]) + (extent < _LEAST_PIXELS[1])
        shapes = np.where(outside[kept] < _RADIUS * heights[kept], shapes, coarser(shapes))
        if triangles[shapes].sum() <= budget:
            break
        pixels *= _BUDGET_STEP
    order = np.argsort(shapes.astype(np.uint8), kind="stable")
    kept, things = kept[order], things.view(raw)[kept[order]].view(THING)
    rows = _instance_rows(things, np.minimum(sizes[kept] * pixels / _LEAST_PIXELS[-1], furthest))
    return Survey(things, shapes[order], rows, middles[kept], _RADIUS * heights[kept], distances[kept])


def coarser(shapes: Ints) -> Ints:
    return np.asarray(shapes + (shapes % len(DETAILS) != FAR))


def _instance_rows(things: Things, reach: Floats) -> Floats:
    rows, angle = np.empty((len(things), 12), np.float32), things["turn"] * np.float32(2 * np.pi / 256)
    rows[:, :3], rows[:, 3], rows[:, 4:7] = things["position"], reach, things["scale"]
    rows[:, 7], rows[:, 8], rows[:, 9:] = np.sin(angle), np.cos(angle), things["colour"] / np.float32(255)
    return rows
