"""Meshes river beds, and the banks that slope from the grass down to them.

The bed is a height field, made by blurring the map of where the grass is, so that banks have none of the grid's steps.
It lies wholly in wet cells, so dry ones stay level.
"""

import itertools
from dataclasses import replace

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.geometry import ground
from glowtown.city.geometry.ground import BED_LEVEL, WATER_LEVEL
from glowtown.city.model import CHUNK_CELLS, CityModel
from glowtown.city.surface import distance_to, find_bridges
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Bools, Floats, Ints, differs_from_previous, grown
from glowtown.core.jobs import Job
from glowtown.level.legend import Paint
from glowtown.mesh.quads import Quads, face_normals, join, make_quads, take

_GRASS_LINE = WATER_LEVEL + 0.28
_PLAIN_BELOW = WATER_LEVEL - 0.6
_SAND = np.array([(130, 135, 110), (205, 185, 135), (232, 210, 158)])
_SAND_HEIGHTS = BED_LEVEL, WATER_LEVEL - 0.3, _GRASS_LINE
_CELLS_AT_ONCE = 3000
_CORNERS = np.array([(0, 1, 1, 0), (0, 0, 1, 1)])

REACH_CELLS = 4
"""How far a bank can stretch from the grass."""

# A bank's cross-section: from how open the water is round a place, to metres below the land.
_OPENNESS = 0.53, 0.64, 0.74, 0.91, 0.975, 1.0
_DROP = (0.0, 0.4, 1.0, 1.8, 2.6, -BED_LEVEL)
_STEEPEST_DROP_PER_CELL = 6.0
_LEAST_OPEN_MIDSTREAM = 0.83
_HALVES = np.array([(0.5, 0.5, 0), (0, 1, 0), (0, 0.5, 0.5)], np.float32)


def wet_cells(city: CityModel) -> Bools:
    """Rivers pass under bridges."""
    return np.asarray((city.surface == Paint.WATER) | find_bridges(city.surface))


def water_beyond(wet: Bools, cell: float) -> Floats:
    """(n, 4, 3): level rectangles from the map's edge to the horizon, wherever water runs on."""
    border = np.where(np.pad(wet, 1, "edge"), np.uint8(0), np.uint8(ground.NOTHING))
    border[1:-1, 1:-1] = ground.NOTHING
    corners, _ = ground.rectangles(border, cell, max(border.shape))
    return ground.pulled_to_horizon(corners, wet.shape, cell)


def mesh_bed(city: CityModel, chunk_cells: int = CHUNK_CELLS) -> Job[list[Quads]]:
    """By the chunk, and then what lies beyond the map."""
    if not (city.surface == Paint.WATER).any():
        return []
    cell = city.level.cell_metres
    tiles = ground.ground_tiles(city)
    wet = wet_cells(city)
    lawn = tiles == Tile.LAWN
    meadow = tiles == Tile.MEADOW
    yield 0.1
    shaped = wet & grown(lawn | meadow, REACH_CELLS)
    shaped[[0, -1]], shaped[:, [0, -1]] = wet[[0, -1]], wet[:, [0, -1]]
    rows, columns = np.nonzero(shaped)
    heights = bed_heights(wet, lawn | meadow, rows, columns)
    _straighten_deep_edges(heights, rows, columns, wet.shape)
    yield 0.3
    grass = np.where((distance_to(lawn) < distance_to(meadow))[rows, columns], Tile.LAWN, Tile.MEADOW)
    points = np.empty((len(rows), 3, 3, 3), np.float32)
    points[..., 0], points[..., 1] = (columns[:, None, None] + np.arange(3) / 2) * cell, heights
    points[..., 2] = (rows[:, None, None] + np.arange(3)[:, None] / 2) * cell
    sloping = heights.max(axis=(1, 2)) > BED_LEVEL + 1e-3
    level = wet.copy()
    level[rows[sloping], columns[sloping]] = False
    flat, _ = ground.rectangles(np.where(level, np.uint8(0), np.uint8(ground.NOTHING)), cell, CHUNK_CELLS)
    flat[..., 1] = BED_LEVEL
    parts = [_sandy(ground.textured(flat, cell, Tile.TRIM))]
    banks, turf = points[sloping], grass[sloping]
    for start in range(0, len(banks), _CELLS_AT_ONCE):
        yield 0.4 + start / len(banks) / 2
        parts.append(_banks(banks[start : start + _CELLS_AT_ONCE], turf[start : start + _CELLS_AT_ONCE], cell))
    return [*ground.by_chunk(city, join(parts), chunk_cells), _beyond(points, rows, columns, wet, cell)]


def mesh_bed_square(city: CityModel, square: Area) -> Job[Quads]:
    """The part of `mesh_bed` that lies in a square of whole chunks. A margin shows how the banks run on."""
    around = square.grown(CHUNK_CELLS).on_map(city.surface.shape)
    part = replace(city, surface=city.surface[around.window], building_at=city.building_at[around.window])
    quads = join((yield from mesh_bed(part))[:-1])
    quads["position"] += np.array([around.x, 0, around.y], np.float32) * np.float32(city.level.cell_metres)
    x, y = ground.cells_under(city, quads)
    return take(
        quads, (x >= square.x) & (x < square.x + square.width) & (y >= square.y) & (y < square.y + square.height)
    )


def _straighten_deep_edges(heights: Floats, rows: Ints, columns: Ints, shape: tuple[int, ...]) -> None:
    """A deep cell is drawn as one quad, so a bend in a neighbour's edge would open a crack."""
    deep = np.zeros((shape[0] + 2, shape[1] + 2), bool)
    deep[rows + 1, columns + 1] = own = heights.max(axis=(1, 2)) < _PLAIN_BELOW
    edges = heights[:, 0], heights[:, 2], heights[:, :, 0], heights[:, :, 2]
    for edge, (down, across) in zip(edges, ((0, 1), (2, 1), (1, 0), (1, 2)), strict=True):
        straight = own | deep[rows + down, columns + across]
        edge[straight, 1] = (edge[straight, 0] + edge[straight, 2]) / 2


def _banks(points: Floats, grass: Ints, cell: float) -> Quads:
    """From (n, 3, 3, 3). A cell that lies deep is one quad, and any other is four."""
    deep = points[..., 1].max(axis=(1, 2)) < _PLAIN_BELOW
    down, across = _CORNERS
    quarters = [points[~deep][:, down + i, across + j] for i in (0, 1) for j in (0, 1)]
    corners = np.concatenate([points[deep][:, 2 * down, 2 * across], *quarters])
    # Folded along its more level diagonal, a quad follows the shore instead of notching it.
    rise = np.abs(corners[:, :2, 1] - corners[:, 2:, 1])
    # A cell with grass all round is folded the other way, which gives it twice the water.
    is_puddle = np.count_nonzero(points[~deep][..., 1], axis=(1, 2)) == 1
    alone = np.concatenate([np.zeros(deep.sum(), bool), *[is_puddle] * 4])
    corners = np.where(((rise[:, 0] > rise[:, 1]) ^ alone)[:, None, None], np.roll(corners, 1, axis=1), corners)
    return _covered(corners, np.concatenate([grass[deep], *[grass[~deep]] * 4]), cell)


def _beyond(points: Floats, rows: Ints, columns: Ints, wet: Bools, cell: float) -> Quads:
    """The cross-section at each edge of the map, drawn out to the horizon."""
    far = ground.horizon_metres(wet.shape, cell)
    strips = [water_beyond(wet, cell) + np.array([0, BED_LEVEL, 0])]
    for edge, way in (
        (points[rows == 0, 0, ::-1], (0, 0, -far)),
        (points[rows == wet.shape[0] - 1, 2], (0, 0, far)),
        (points[columns == 0, :, 0], (-far, 0, 0)),
        (points[columns == wet.shape[1] - 1, ::-1, 2], (far, 0, 0)),
    ):
        first, last = edge[:, :2].reshape(-1, 3), edge[:, 1:].reshape(-1, 3)
        sloping = np.maximum(first[:, 1], last[:, 1]) > BED_LEVEL + 1e-3
        strips.append(np.stack([first, first + way, last + way, last], axis=1)[sloping])
    return _covered(corners := np.concatenate(strips).astype(np.float32), np.full(len(corners), Tile.MEADOW), cell)


def _covered(corners: Floats, grass: Ints, cell: float) -> Quads:
    """With grass above a level line and sand below it. Quads that cross the line are cut there."""
    high = corners[..., 1] > _GRASS_LINE
    whole = high.all(axis=1) | ~high.any(axis=1)
    triangles = corners[~whole][:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)
    pieces, source = _cut(triangles)
    tiles = np.concatenate([grass[whole], grass[~whole].repeat(2)[source]])
    corners = np.concatenate([corners[whole], pieces])
    sand = corners[..., 1].mean(axis=1) < _GRASS_LINE
    quads = make_quads(corners, corners[..., ::2] / np.float32(2 * cell), np.where(sand, Tile.TRIM, tiles))
    quads["normal"] = np.rint(_smooth_normals(corners) * 127)
    return _sandy(quads)


def _cut(triangles: Floats) -> tuple[Floats, Ints]:
    """Quads, some with two corners alike, and the triangle that each came from."""
    high = triangles[..., 1] > _GRASS_LINE
    count = high.sum(axis=1)
    crossing = np.flatnonzero(count % 3)
    whole = np.flatnonzero(count % 3 == 0)
    lone = (high[crossing] == (count[crossing] == 1)[:, None]).argmax(axis=1)
    a, b, c = (triangles[crossing, (lone + step) % 3] for step in range(3))
    ab, ac = (a + (end - a) * (_GRASS_LINE - a[:, 1:2]) / (end - a)[:, 1:2] for end in (b, c))
    pieces = [triangles[whole][:, [0, 1, 2, 2]], np.stack([a, ab, ac, ac], axis=1), np.stack([ab, b, c, ac], axis=1)]
    return np.concatenate(pieces), np.concatenate([whole, crossing, crossing])


def _smooth_normals(corners: Floats) -> Floats:
    """(n, 4, 3): the mean of the faces that meet at each corner, leaning upward as the land beside them does."""
    x, z = np.rint(corners[..., ::2].reshape(-1, 2).T * 16).astype(np.int64)
    order = np.argsort(key := x * 2**24 + z)
    place = np.empty(len(key), np.intp)
    place[order] = np.cumsum(differs_from_previous(key[order])) - 1
    sums = np.stack([np.bincount(place, part.repeat(4))[place] for part in face_normals(corners).T], axis=1)
    normals = sums.reshape(-1, 4, 3).astype(np.float32)
    normals[..., ::2] *= np.minimum(corners[..., 1:2] / _GRASS_LINE, 1) * 0.75
    return np.asarray(normals / np.sqrt((normals * normals).sum(axis=-1, keepdims=True)))


def _sandy(quads: Quads) -> Quads:
    """Sand darkens with depth."""
    sand = quads["tile"] == Tile.TRIM
    tints = quads["tint"]
    tints[sand] = np.stack([np.interp(quads["position"][sand][:, 1], _SAND_HEIGHTS, part) for part in _SAND.T], axis=1)
    return quads


def bed_heights(wet: Bools, grass: Bools, rows: Ints, columns: Ints) -> Floats:
    """(n, 3, 3): the heights of these cells' corners, edges and middles. Neighbours agree where they meet."""
    openness = np.pad(_openness(wet, grass), 1, "edge")
    near = np.arange(3)
    around = openness[rows[:, None, None] + near[:, None], columns[:, None, None] + near]
    drop = np.interp(_HALVES @ around @ _HALVES.T, _OPENNESS, _DROP)
    padded = np.pad(grass, 1)
    points = near / 2
    for down, across in itertools.product((-1, 0, 1), repeat=2):
        gaps = [np.maximum(np.abs(points - step - 0.5) - 0.5, 0) for step in (down, across)]
        beside = padded[rows + 1 + down, columns + 1 + across]
        drop[beside] = np.minimum(drop[beside], np.hypot(gaps[0][:, None], gaps[1]) * _STEEPEST_DROP_PER_CELL)
    return np.asarray(-drop, np.float32)


def _openness(wet: Bools, grass: Bools) -> Floats:
    """About a half at the edge of the grass, and 1 in midstream. Being blurred, it has none of the map's steps."""
    blurred = np.pad(~grass, 6, "edge").astype(np.uint16)
    for _ in range(6):
        blurred = (blurred[:-2] + blurred[1:-1] + blurred[2:]).T
    # Measured against the most open water nearby, so that a narrow river isn't silted up.
    peak = blurred
    for _ in range(4):
        peak = np.maximum(np.maximum(peak[:-2], peak[2:]), peak[1:-1]).T
    for _ in range(2):
        peak = (peak[:-2] + peak[1:-1] + peak[2:]).T
    openness: Floats = blurred[3:-3, 3:-3] * np.float32(9) / np.maximum(peak, 1)
    midstream = ~grown(~wet, 1)
    openness[midstream] = np.maximum(openness[midstream], _LEAST_OPEN_MIDSTREAM)
    # A stream too narrow for any of that is as deep as its banks allow, and so is its mouth.
    edged = np.pad(wet, 1, "edge")
    roomy = wet & edged[:-2, 1:-1] & edged[2:, 1:-1] & edged[1:-1, :-2] & edged[1:-1, 2:]
    openness[wet & grown(wet & ~grown(roomy, 1), 2)] = 1
    return openness
