"""Meshes river beds, and the banks that slope from the grass down to them.

The bed is a height field, made by blurring the map of where the grass is, so that banks have none of the grid's steps.
It lies wholly in wet cells, so dry ones stay level.
"""

import itertools
from dataclasses import replace

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.geometry import ground
from glowtown.city.geometry.beyond import Fan, lay_out
from glowtown.city.geometry.chunks import Cell
from glowtown.city.geometry.ground import BED_LEVEL, MARGIN_CELLS, WATER_LEVEL
from glowtown.city.model import CHUNK_CELLS, CityModel
from glowtown.city.surface import Cover, distance_to, find_bridges, find_cover
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Bools, Floats, Ints, grown
from glowtown.core.jobs import Job
from glowtown.level.legend import Paint
from glowtown.mesh.quads import Quads, join, make_quads, take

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
_BANK_BEYOND = np.array([(0, 0), (0.5, _GRASS_LINE), (1, WATER_LEVEL - 0.5), (2.5, BED_LEVEL)])
"""Beyond the map: cells from the grass, and height."""
_HALVES = np.array([(0.5, 0.5, 0), (0, 1, 0), (0, 0.5, 0.5)], np.float32)


def wet_cells(city: CityModel) -> Bools:
    """Rivers pass under bridges."""
    return np.asarray((city.surface == Paint.WATER) | find_bridges(city.surface))


def water_beyond(city: CityModel) -> Floats:
    """(n, 2, 3): level boxes that hold all the water beyond the map's edge. The land hides the rest of them."""
    cell = city.level.cell_metres
    rivers = np.concatenate([_rivers(fan, WATER_LEVEL, cell) for fan in lay_out(city.surface, cell, city.level.seed)])
    return np.stack([rivers.min(axis=1), rivers.max(axis=1)], axis=1)


def _rivers(fan: Fan, height: float, cell: float) -> Floats:
    strips = fan.strips(fan.lefts[:, fan.is_river], fan.rights[:, fan.is_river], 0, 0).reshape(-1, 4, 3) * cell
    strips[..., 1] = height
    return strips


def mesh_bed(city: CityModel, chunk_cells: int = CHUNK_CELLS) -> Job[list[Quads]]:
    """By the chunk, and then what lies beyond the map."""
    if not (city.surface == Paint.WATER).any():
        return []
    quads, points, rows, columns = yield from _mesh_cells(city, (0, 0))
    return [*ground.by_chunk(city, quads, chunk_cells), _beyond(city, points, rows, columns)]


def _mesh_cells(city: CityModel, origin: Cell) -> Job[tuple[Quads, Floats, Ints, Ints]]:
    """With the (n, 3, 3, 3) points of the cells that have a shape, and their rows and columns."""
    cell = city.level.cell_metres
    cover = find_cover(city.surface, city.building_at >= 0)
    wet = wet_cells(city)
    lawn = cover == Cover.LAWN.value
    meadow = cover == Cover.MEADOW.value
    yield 0.1
    shaped = wet & grown(lawn | meadow, REACH_CELLS)
    shaped[[0, -1]], shaped[:, [0, -1]] = wet[[0, -1]], wet[:, [0, -1]]
    rows, columns = np.nonzero(shaped)
    heights = bed_heights(wet, lawn | meadow, rows, columns)
    _straighten_deep_edges(heights, rows, columns, wet.shape)
    yield 0.3
    grass = np.where((distance_to(lawn) < distance_to(meadow))[rows, columns], Tile.LAWN, Tile.MEADOW)
    points = np.empty((len(rows), 3, 3, 3), np.float32)
    points[..., 0], points[..., 1] = (columns[:, None, None] + origin[0] + np.arange(3) / 2) * cell, heights
    points[..., 2] = (rows[:, None, None] + origin[1] + np.arange(3)[:, None] / 2) * cell
    sloping = heights.max(axis=(1, 2)) > BED_LEVEL + 1e-3
    level = wet.copy()
    level[rows[sloping], columns[sloping]] = False
    flat, _ = ground.rectangles(np.where(level, np.uint8(0), np.uint8(ground.NOTHING)), cell, CHUNK_CELLS, origin)
    flat[..., 1] = BED_LEVEL
    parts = [_sandy(ground.textured(flat, cell, Tile.TRIM))]
    banks, turf = points[sloping], grass[sloping]
    for start in range(0, len(banks), _CELLS_AT_ONCE):
        yield 0.4 + start / len(banks) / 2
        parts.append(_banks(banks[start : start + _CELLS_AT_ONCE], turf[start : start + _CELLS_AT_ONCE], cell))
    return join(parts), points, rows, columns


def mesh_bed_square(city: CityModel, square: Area) -> Job[Quads]:
    """The part of `mesh_bed` that lies in a square of whole chunks. A margin shows how the banks run on."""
    around = square.grown(MARGIN_CELLS).on_map(city.surface.shape)
    part = replace(city, surface=city.surface[around.window], building_at=city.building_at[around.window])
    if not (part.surface == Paint.WATER).any():
        return join([])
    quads, *_ = yield from _mesh_cells(part, (around.x, around.y))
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


def _beyond(city: CityModel, points: Floats, rows: Ints, columns: Ints) -> Quads:
    """The cross-section at each edge of the map turns into a plain one, which follows the river to the horizon."""
    cell = city.level.cell_metres
    height, width = city.surface.shape
    sections = (
        points[rows == 0, 0],
        points[columns == width - 1, :, 2],
        points[rows == height - 1, 2, ::-1],
        points[columns == 0, ::-1, 0],
    )
    strips = []
    for fan, section in zip(lay_out(city.surface, cell, city.level.seed), sections, strict=True):
        if fan.is_river.any():
            strips += [_rivers(fan, BED_LEVEL - 0.01, cell), _mouths(fan, section, cell), _plain_banks(fan, cell)]
    corners = np.concatenate([np.empty((0, 4, 3)), *strips]).astype(np.float32)
    return _covered(corners, np.full(len(corners), Tile.MEADOW), cell)


def _mouths(fan: Fan, section: Floats, cell: float) -> Floats:
    """From the (n, 3, 3) points along the map's edge to the fan's first row."""
    x, _, z = np.moveaxis(section, -1, 0) / cell
    along = (x, z, fan.shape[1] - x, fan.shape[0] - z)[fan.side]
    lefts, rights = fan.lefts[:2, fan.is_river], fan.rights[:2, fan.is_river]
    river = (lefts[0].searchsorted(along[:, 1:2]) - 1).clip(0)
    left, right = lefts[:, river], rights[:, river]
    # A sea has no bank where it goes round a corner.
    from_left = np.where(left[0] > 0, along - left[0], np.inf)
    from_right = np.where(right[0] < fan.edges[0, -1], right[0] - along, np.inf)
    moved = along + np.where(from_left < from_right, left[1] - left[0], right[1] - right[0])
    up = np.interp(np.minimum(from_left, from_right), *_BANK_BEYOND.T)
    outer = fan.points(moved, fan.rows[1:2], up / cell) * cell
    quads = np.stack([section[:, :2], section[:, 1:], outer[:, 1:], outer[:, :2]], axis=2).reshape(-1, 4, 3)
    return np.asarray(quads[quads[..., 1].max(axis=1) > BED_LEVEL + 1e-3])


def _plain_banks(fan: Fan, cell: float) -> Floats:
    """From the fan's first row onward."""
    strips = []
    lefts, rights = fan.lefts[:, fan.is_river, None], fan.rights[:, fan.is_river, None]
    inset = np.minimum(_BANK_BEYOND[:, 0], (rights - lefts) / 2)
    up = np.interp(inset, *_BANK_BEYOND.T) / cell
    for lines, heights, is_bank in (
        (lefts + inset, up, lefts[0, :, 0] > 0),
        ((rights - inset)[..., ::-1], up[..., ::-1], rights[0, :, 0] < fan.edges[0, -1]),
    ):
        sides = (each[:, is_bank, part] for each in (lines, heights) for part in (np.s_[:-1], np.s_[1:]))
        strips.append(fan.strips(*(side.reshape(len(fan.rows), -1) for side in sides))[1:].reshape(-1, 4, 3))
    return np.concatenate(strips) * cell


def _covered(corners: Floats, grass: Ints, cell: float) -> Quads:
    """With grass above a level line and sand below it. Quads that cross the line are cut there."""
    above = corners[..., 1] - _GRASS_LINE
    whole = (above > -1e-4).all(axis=1) | (above < 1e-4).all(axis=1)
    triangles = corners[~whole][:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)
    pieces, source = _cut(triangles)
    tiles = np.concatenate([grass[whole], grass[~whole].repeat(2)[source]])
    corners = np.concatenate([corners[whole], pieces])
    sand = corners[..., 1].mean(axis=1) < _GRASS_LINE
    quads = make_quads(corners, corners[..., ::2] / np.float32(2 * cell), np.where(sand, Tile.TRIM, tiles))
    ground.smooth_normals(quads, np.minimum(corners[..., 1:2] / _GRASS_LINE, 1) * 0.75)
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
