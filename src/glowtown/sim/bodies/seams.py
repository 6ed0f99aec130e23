"""Keeps dynamic bodies from catching on the seams between static or kinematic boxes whose faces are flush.

A body that slides from one box to the next runs into the side of the second, which lies hidden against the first. So
each such box gets a lining: the parts of its faces that show, as triangles, round a smaller solid core. Only the boxes
that a dynamic body comes near are lined.
"""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from glowtown.core.arrays import Bools, Float3, Floats, Ints, float3
from glowtown.core.poses import ROTATION, turned
from glowtown.physics import shapes
from glowtown.physics.interface import MESH_MARGIN_METRES, Shape
from glowtown.sim.bodies.table import BodyTable

_FLUSH_METRES = 0.003
"""Two faces whose planes are this close count as one surface."""
_PARALLEL = 1 - 1e-6
"""The least cosine between the normals of two such faces."""
_CORE_INSET_METRES = 0.04  # further than a back end looks ahead for contacts
_STRAY_METRES = 1.0
"""How far a body goes before the boxes round it are looked for again."""
_BATCH = 64
_FACES = tuple(itertools.product(range(3), (-1, 1)))

_Polygon = list[Float3]
_Plane = tuple[float, float, float, float]
"""A unit normal, and how far along it the plane lies."""


class _Layout(NamedTuple):
    """All that a lining depends on, in the axes of its box."""

    half: Float3
    up: Float3
    covers: tuple[tuple[float, ...], ...]
    """The boxes that share a seam with it: three axes, a middle and half a size for each."""
    is_hollow: bool


class Seams:
    def __init__(self, table: BodyTable) -> None:
        self._table = table
        self._boxes: Floats = np.empty((0, 5, 3))
        """By row, in the world: the three axes of a box, its middle, and half of its size."""
        self._bounds: Floats = np.empty((0, 2, 3))
        """By row: the least and greatest corners of what a box touches. The other rows hold NaN."""
        self._is_waiting: Bools = np.empty(0, bool)
        """By row: whether a box has changed, or had a neighbour change, since it was last lined."""
        self._is_checked: Bools = np.empty(0, bool)
        """By row: whether a box's lining is up to date."""
        self._looked_from: Floats = np.empty((0, 3))
        """By row: where a dynamic body was when the boxes round it were last looked for."""
        self._gliding_rows: set[int] = set()
        self._layouts: dict[int, tuple[int, _Layout]] = {}
        """By row: the handle that was lined, and for what."""

    def update(self, rows: Ints) -> None:
        """Before a step, with the rows of the bodies that have moved."""
        table = self._table
        if not hasattr(table.physics, "set_lining") or not len(rows := rows[table.is_dynamic[rows]]):
            return
        self._grow(len(table.is_dynamic))
        if len(changed := self._catch_up()):
            # Those that sleep must look again when they wake.
            kept = self._looked_from[rows]
            self._looked_from[:] = np.nan
            self._looked_from[rows] = kept
        if not self._is_waiting.any():
            return
        places = table.entities.poses[rows, :3]
        strayed = np.nan_to_num(np.abs(places - self._looked_from[rows]).max(axis=1), nan=_STRAY_METRES)
        has_strayed = strayed >= _STRAY_METRES
        self._looked_from[rows[has_strayed]] = places[has_strayed]
        # A fast body looks further, since it will probably go as far again.
        reach = (table.radii[rows] + _STRAY_METRES + strayed.clip(_STRAY_METRES, 8 * _STRAY_METRES))[:, None]
        around = np.stack([places - reach, places + reach], axis=1)
        near = self._touching(np.flatnonzero(self._is_waiting), around[has_strayed])
        for row in sorted({*near.tolist(), *self._touching(changed, around).tolist()}):
            self._line(row)

    def _grow(self, count: int) -> None:
        if more := count - len(self._boxes):
            self._boxes = np.concatenate([self._boxes, np.zeros((more, 5, 3))])
            self._bounds = np.concatenate([self._bounds, np.full((more, 2, 3), np.nan)])
            self._looked_from = np.concatenate([self._looked_from, np.full((more, 3), np.nan)])
            self._is_waiting = np.pad(self._is_waiting, (0, more))
            self._is_checked = np.pad(self._is_checked, (0, more))

    def _catch_up(self) -> Ints:
        """Measures the boxes that have changed. Returns their rows, and those of the neighbours that they affect."""
        table = self._table
        gliding = {table.bodies[entity].row for entity in table.glide_starts}
        rows = np.array(sorted(table.changed_rows | gliding | self._gliding_rows), np.intp)
        table.changed_rows.clear()
        self._gliding_rows = gliding
        if not len(rows):
            return rows
        before = self._bounds[rows]
        self._bounds[rows] = np.nan
        self._is_waiting[rows] = False
        self._is_checked[rows] = False
        found = {row: shape for row in rows.tolist() if (shape := self._box_at(row))}
        for row in self._layouts.keys() & (set(rows.tolist()) - found.keys()):
            del self._layouts[row]
        boxes = np.array(list(found), np.intp)
        if found:
            self._measure(boxes, list(found.values()))
        neighbours = self._touching(np.flatnonzero(self._is_checked), np.concatenate([before, self._bounds[boxes]]))
        changed = np.concatenate([boxes, neighbours])
        self._is_waiting[changed] = True
        self._is_checked[changed] = False
        return changed

    def _box_at(self, row: int) -> Shape | None:
        body = self._table.bodies.get(self._table.entities.ids.item(row))
        if not body or body.handle is None or not body.shape or body.settings.kind not in ("static", "kinematic"):
            return None
        return body.shape if shapes.is_box(body.shape) else None

    def _measure(self, rows: Ints, boxes: list[Shape]) -> None:
        poses = self._table.entities.poses[rows]
        axes = np.array([turned(list(poses[:, ROTATION].T), axis) for axis in np.eye(3).tolist()]).transpose(2, 0, 1)
        middles = poses[:, :3] + (np.array([box.centre for box in boxes])[:, :, None] * axes).sum(axis=1)
        halves = np.array([box.size for box in boxes]) / 2
        reach = (halves[:, :, None] * np.abs(axes)).sum(axis=1) + _FLUSH_METRES
        self._boxes[rows] = np.concatenate([axes, middles[:, None], halves[:, None]], axis=1)
        self._bounds[rows] = np.stack([middles - reach, middles + reach], axis=1)

    def _touching(self, rows: Ints, bounds: Floats) -> Ints:
        """Those of the boxes that touch any of some (n, 2, 3) bounds."""
        if not len(rows) or not len(bounds):
            return rows[:0]
        rows = rows[_overlap(self._bounds[rows], np.fmin.reduce(bounds[:, 0]), np.fmax.reduce(bounds[:, 1]))]
        own = self._bounds[rows]
        touches = np.zeros(len(rows), bool)
        for first in range(0, len(bounds) if len(rows) else 0, _BATCH):
            some = bounds[first : first + _BATCH, None]
            touches |= _overlap(own, some[:, :, 0], some[:, :, 1]).any(axis=0)
        return rows[touches]

    def _line(self, row: int) -> None:
        self._is_waiting[row] = False
        self._is_checked[row] = True
        # A box that glides has a seam only with others that do, or its lining would change in every tick of a ride.
        touching = np.flatnonzero(_overlap(self._bounds, *self._bounds[row])).tolist()
        glides = row in self._gliding_rows
        neighbours = [each for each in touching if each != row and (each in self._gliding_rows) == glides]
        body = self._table.bodies[self._table.entities.ids.item(row)]
        handle = body.handle
        assert handle is not None and body.shape is not None
        is_hollow = body.shape.kind == "mesh"
        layout = _layout_among(self._boxes[row], self._boxes[neighbours], is_hollow) if neighbours else None
        old_handle, old = self._layouts.pop(row, (None, None))
        if layout:
            self._layouts[row] = handle, layout
        if layout != (old if old_handle == handle else None):
            lining = tuple(shapes.shifted(each, body.shape.centre) for each in _lining(layout)) if layout else None
            self._table.extras.set_lining(handle, lining)
            self._table.wake()


def _overlap(bounds: Floats, low: Floats, high: Floats) -> Bools:
    x, y, z = ((bounds[:, 0, axis] <= high[..., axis]) & (bounds[:, 1, axis] >= low[..., axis]) for axis in range(3))
    return np.asarray(x & y & z)


def _layout_among(box: Floats, others: Floats, is_hollow: bool) -> _Layout | None:
    """How a (5, 3) box lies among (n, 5, 3) others, or None if it has no seam with them."""
    axes, middle, half = box[:3], box[3], box[4]
    local = others.copy()
    local[:, 3] -= middle
    local[:, :4] = local[:, :4] @ axes.T
    # By neighbour, by its axis and by this box's axis: whether the two have faces in one plane, on either side.
    offsets = np.abs(np.abs(local[:, 3, None, :]) - np.abs(half - local[:, 4, :, None]))
    is_flush = ((np.abs(local[:, :3]) > _PARALLEL) & (offsets < _FLUSH_METRES)).any(axis=(1, 2))
    if not is_flush.any():
        return None
    # Rounded and sorted, so that the many tiles which are placed alike share one result.
    covers = sorted(map(tuple, local[is_flush].round(6).reshape(-1, 15).tolist()))
    return _Layout(float3(half), float3(axes[:, 1].round(2)), tuple(covers), is_hollow)


@functools.lru_cache(1024)
def _lining(layout: _Layout) -> tuple[Shape, ...]:
    """Its shapes lie about the middle of the box."""
    half, up, covers, is_hollow = layout
    solids = [_planes_of(cover) for cover in covers]
    corners: list[Float3] = []
    for axis, side in _FACES:
        # A face is hidden where the space just in front of it is filled.
        lift = 2 * _FLUSH_METRES * side
        pieces = [_face(half, axis, side)]
        for planes in solids:
            nearer = [(x, y, z, offset - lift * (x, y, z)[axis]) for x, y, z, offset in planes]
            pieces = [part for piece in pieces for part in _outside(piece, nearer)]
        corners += _triangles_of(pieces)
    core = float3(np.array(half) - _CORE_INSET_METRES)
    lining = []
    if min(core) > 0 and is_hollow:
        corners += _triangles_of([_face(core, axis, side)[::-1] for axis, side in _FACES])
    elif min(core) > 0:
        lining.append(shapes.primitive("box", float3(2 * np.array(core)), (0.0, 0.0, 0.0)))
    if corners:
        # Lowered by the gap that bodies keep from a mesh, so that they rest just where they would on the box.
        points = np.array(corners) - np.multiply(up, MESH_MARGIN_METRES)
        lining.append(shapes.mesh(points, np.arange(len(corners)).reshape(-1, 3)))
    return tuple(lining)


def _triangles_of(polygons: list[_Polygon]) -> list[Float3]:
    """Three corners for each."""
    return [point for each in polygons for pair in itertools.pairwise(each[1:]) for point in (each[0], *pair)]


def _face(half: Float3, axis: int, side: int) -> _Polygon:
    """Its corners run anticlockwise, as seen from outside."""
    signs = np.roll([(side, -1, -1), (side, 1, -1), (side, 1, 1), (side, -1, 1)], axis, axis=1)[::side]
    return [float3(corner) for corner in signs * np.array(half)]


def _planes_of(box: tuple[float, ...]) -> list[_Plane]:
    """Those of its faces, moved out a little, so that it leaves no sliver of a face that it all but covers."""
    planes = []
    for axis, side in _FACES:
        x, y, z = (part * side for part in box[3 * axis : 3 * axis + 3])
        planes.append((x, y, z, x * box[9] + y * box[10] + z * box[11] + box[12 + axis] + _FLUSH_METRES))
    return planes


def _outside(polygon: _Polygon, planes: list[_Plane]) -> Iterator[_Polygon]:
    """The parts of a convex polygon that lie outside a convex solid."""
    if any(min(_heights(polygon, plane)) >= 0 for plane in planes):
        yield polygon
        return
    for plane in planes:
        heights = _heights(polygon, plane)
        if len(beyond := _clipped(polygon, heights)) > 2:
            yield beyond
        if len(polygon := _clipped(polygon, [-height for height in heights])) < 3:
            return


def _heights(polygon: _Polygon, plane: _Plane) -> list[float]:
    i, j, k, offset = plane
    return [x * i + y * j + z * k - offset for x, y, z in polygon]


def _clipped(polygon: _Polygon, heights: list[float]) -> _Polygon:
    """The part of it whose height above a plane is positive."""
    kept = []
    for index, (point, height) in enumerate(zip(polygon, heights, strict=True)):
        last_height = heights[index - 1]
        if (height > 0) != (last_height > 0):
            share = height / (height - last_height)
            x, y, z = (a + (b - a) * share for a, b in zip(point, polygon[index - 1], strict=True))
            kept.append((x, y, z))
        if height > 0:
            kept.append(point)
    return kept
