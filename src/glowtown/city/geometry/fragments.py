"""Cuts the mesh of falling floors into fragments, each of which moves as one solid piece."""

from typing import NamedTuple

import numpy as np

from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.model import SLAB_METRES, WALL_METRES, CityModel
from glowtown.city.tiles import FIRST_FACADE_TILE, Tile
from glowtown.core.arrays import Floats, Ints, expand
from glowtown.mesh.quads import Quads, join, make_quads, take

_CELLS = 2
"""The side of a fragment, unless the building is so large that there would be too many."""
_MOST_FRAGMENTS = 500
_ROOFS = Tile.ROOF_TILES, Tile.ROOF_DECK
_BROKEN_EDGE = 205, 198, 190
_PLASTER = 226, 220, 208
_SCREED = 200, 196, 190


class Fragments(NamedTuple):
    quads: Quads
    middles: Floats
    """(n, 3): that of the fragment which each quad is part of."""


class _Lattice(NamedTuple):
    """The lines along which floors break. Each field is an x and a z."""

    corner: Floats
    pitch: Floats
    parts: Ints


def mesh_fragments(city: CityModel, floors: Ints) -> Fragments:
    """`floors` lie one on another. Their walls, slabs and roofs are given the thickness that breaking up will show."""
    lattice = _lattice(city, floors)
    meshes = mesh_floors(city, floors, falling=True)
    quads = join([meshes.quads, _slabs(city, floors)])
    floor = np.concatenate([expand(meshes.counts)[0], np.arange(len(floors))])
    source = np.arange(len(quads))
    for _ in range(2):  # each cut also turns the quads, so that the next goes the other way
        quads, parent = _cut(quads, lattice)
        source = source[parent]
    corners = quads["position"]
    normal = quads["normal"][:, 0] / np.float32(127)
    inside = corners.mean(axis=1) - normal * np.float32(0.01)
    place = ((inside[:, ::2] - lattice.corner) // lattice.pitch).clip(0, lattice.parts - 1)
    middles = np.empty((len(quads), 3), np.float32)
    middles[:, ::2] = lattice.corner + (place + 0.5) * lattice.pitch
    middles[:, 1] = city.level.base_of(city.floors.storey[floors] + 0.5)[floor[source]]

    size = np.ptp(corners, axis=1)
    is_wall = (quads["tile"][:, 0] >= FIRST_FACADE_TILE) & (normal[:, 1] == 0) & (size[:, 1] > 0.6)
    walls = np.flatnonzero(is_wall & (size[:, 0] + size[:, 2] > 0.6))
    slabs = np.flatnonzero((source >= len(meshes.quads)) | np.isin(quads["tile"][:, 0], _ROOFS))
    # A little thinner than they were, so that any inner face which they had already still shows.
    backs = [
        _backing(city, corners[walls], normal[walls] * (0.9 * WALL_METRES), _PLASTER),
        _backing(city, corners[slabs], normal[slabs] * (0.8 * SLAB_METRES), _SCREED),
    ]
    rows = np.concatenate([np.arange(len(quads)), np.tile(walls, 5), np.tile(slabs, 5)])
    return Fragments(join([quads, *backs]), middles[rows])


def _lattice(city: CityModel, floors: Ints) -> _Lattice:
    area = city.floors.area(floors.item(0))
    size = np.array([area.width, area.height])
    side = max(_CELLS, np.sqrt(size.prod() * len(floors) / _MOST_FRAGMENTS))
    count = np.maximum(np.rint(size / side), 2).astype(np.intp)
    cell = city.level.cell_metres
    return _Lattice(np.array([area.x, area.y]) * float(cell), size * cell / count, count)


def _slabs(city: CityModel, floors: Ints) -> Quads:
    """The top of each one's own, which lies just under its boards."""
    outlines = np.array([city.floors.area(floor).in_metres(city.level.cell_metres) for floor in floors.tolist()])
    outlines += np.array([1, 1, -1, -1]) * (WALL_METRES / 2)
    corners = np.empty((len(floors), 4, 3))
    corners[..., 0], corners[..., 2] = outlines[:, [0, 0, 2, 2]], outlines[:, [1, 3, 3, 1]]
    corners[..., 1] = city.level.base_of(city.floors.storey[floors])[:, None] - 0.02
    return make_quads(corners, corners[..., ::2] / (2 * city.level.cell_metres), Tile.SCREED, _SCREED)


def _cut(quads: Quads, lattice: _Lattice) -> tuple[Quads, Ints]:
    """Across each one's first edge, wherever that crosses a line. Returns the parts, and the quad that each is of."""
    ends = (quads["position"][:, :2, ::2] - lattice.corner) / lattice.pitch
    axis = np.abs(ends[:, 1] - ends[:, 0]).argmax(axis=1)
    start, stop = ends[np.arange(len(quads)), :, axis].T
    low, high = np.minimum(start, stop), np.maximum(start, stop)
    first = np.floor(low + 0.01).clip(0)
    counts = np.maximum(np.minimum(np.ceil(high - 0.01), lattice.parts[axis]) - first, 1).astype(np.intp)
    source, part = expand(counts)
    lines = (first[source] + part)[:, None] + (0, 1)
    shares = (lines - low[source, None]) / np.maximum(high - low, 1e-9)[source, None]
    shares[part == 0, 0] = 0
    shares[part == counts[source] - 1, 1] = 1
    shares = np.where((start > stop)[source, None], 1 - shares[:, ::-1], shares)
    parts = take(quads, source)
    for name in ("position", "uv"):
        values = parts[name]
        before, after = values[:, [0, 3, 3, 0]], values[:, [1, 2, 2, 1]]
        parts[name] = before + (after - before) * shares[:, [1, 1, 0, 0], None]
    return parts, source


def _backing(city: CityModel, fronts: Floats, depth: Floats, tint: tuple[int, int, int]) -> Quads:
    """The back and the four edges that make a box of each of some (n, 4, 3) quads, face after face."""
    backs = fronts - depth[:, None]
    # The edges are drawn in a little, or they would flicker with whatever the front meets at a corner.
    backs += (backs.mean(axis=1, keepdims=True) - backs) * 0.03
    edges = [np.stack([fronts[:, at], backs[:, at], backs[:, at - 3], fronts[:, at - 3]], axis=1) for at in range(4)]
    corners = np.concatenate([backs[:, ::-1], *edges])
    uv = (corners[..., ::2] + corners[..., 1:2]) / (2 * city.level.cell_metres)
    is_edge = np.arange(len(corners)) >= len(fronts)
    tints = np.where(is_edge[:, None], _BROKEN_EDGE, tint)
    return make_quads(corners, uv, np.where(is_edge, Tile.RUBBLE, Tile.TRIM), tints)
