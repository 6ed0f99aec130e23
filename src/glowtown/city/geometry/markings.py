"""Lane lines and crossings, found from the shape of the painted roads.

A road is cut into slices across its width, and a line joins the middles of neighbouring slices. Where a chain of
slices ends, it has reached a junction if two or more other ends are there, and a bend if just one is.
"""

from dataclasses import dataclass

import numpy as np

from glowtown.city.geometry.chunks import Cell
from glowtown.city.model import CHUNK_CELLS
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Bools, Floats, Ints, differs_from_previous, expand, row_runs, runs
from glowtown.mesh.quads import Quads, join, make_quads

WIDEST_ROAD_CELLS = 8
_PAINT_METRES = 0.02  # above the asphalt
_LINE_HALF_WIDTH = 0.2  # in cells; the ribbon is mostly asphalt, so its texture smooths the line's edges
_KERB_GAP = 0.14
_ENDS_AT_ONCE = 2048
_BEND_POINTS = np.linspace(0, 1, 9)[:, None]

_Runs = tuple[Ints, Ints, Ints]
_Marks = tuple[Floats, Floats]
"""Each quad's corners, in cells, and their places on the texture."""


@dataclass(frozen=True, eq=False)
class _Slices:
    """Slices of the roads that run down a grid, each within one row. Lengths are in cells."""

    row: Ints
    middle: Floats
    """Smoothed along the road."""
    width: Ints
    previous: Ints
    """The slice in the row before, or itself at the end of a chain."""
    next: Ints


@dataclass(frozen=True, eq=False)
class _Ends:
    """Where chains of slices stop. Points and directions are (n, 2), as (x, y)."""

    slice: Ints
    point: Floats
    heading: Floats
    width: Ints


def mesh_markings(road: Bools, cell: float, origin: Cell = (0, 0)) -> Quads:
    """`origin` is where on the map the grid begins."""
    rows, columns = row_runs(road), row_runs(road.T)
    down = _find_slices(rows, columns, ties=True)
    across = _find_slices(columns, rows, ties=False)
    ends = _find_ends(down, across)
    end, partner = _find_partners(ends)
    count = len(ends.slice)
    at_junction = np.bincount(end[np.bincount(end, minlength=count)[partner] >= 2], minlength=count) >= 2
    bends = _find_bends(ends, end[~at_junction[end]], partner[~at_junction[end]])

    crossed = np.zeros(len(down.row) + len(across.row), bool)
    crossed[ends.slice[at_junction]] = True
    marks = [
        (_straights(down, ~crossed[: len(down.row)], transposed=False), Tile.LANE_LINE),
        (_straights(across, ~crossed[len(down.row) :], transposed=True), Tile.LANE_LINE),
        (_bends(ends, bends, road), Tile.LANE_LINE),
        (_crossings(ends, at_junction), Tile.CROSSING),
    ]
    return join([_on_the_road((corners + origin) * cell, uv, tile) for (corners, uv), tile in marks])


def _find_slices(rows: _Runs, columns: _Runs, ties: bool) -> _Slices:
    """`ties` takes roads that are exactly diagonal, which only one of the two directions should."""
    row, start, stop = rows
    long_column, long_start, long_stop = columns
    height = int(long_stop.max(initial=0))
    stride = int(stop.max(initial=0)) + 1
    column = (start + stop - 1) // 2
    # A slice goes the short way across its road.
    through = np.searchsorted(long_column * (height + 1) + long_start, column * (height + 1) + row, "right") - 1
    keep = (stop - start <= WIDEST_ROAD_CELLS) & (stop - start < (long_stop - long_start)[through] + ties)
    row, start, stop, column = row[keep], start[keep], stop[keep], column[keep]
    itself = np.arange(len(row))
    width = stop - start

    def neighbour(step: int) -> Ints:
        other = np.maximum(np.searchsorted(row * stride + start, (row + step) * stride + column + 1, "right") - 1, 0)
        overlaps = (row[other] == row + step) & (start[other] < stop) & (stop[other] > start)
        alike = np.abs(width[other] - width) <= (width + 1) // 3
        return np.where(overlaps & alike, other, itself)

    above = neighbour(-1)
    below = neighbour(1)
    previous = np.where(below[above] == itself, above, itself)
    following = np.where(above[below] == itself, below, itself)
    # Chains of one or two slices are the corners of something else.
    links = (previous != itself).astype(np.intp) + (following != itself)
    keep = (links == 2) | (links[previous] == 2) | (links[following] == 2)
    renumbered = np.cumsum(keep) - 1
    previous, following = renumbered[previous[keep]], renumbered[following[keep]]

    middle = (start + stop)[keep] / 2
    for _ in range(4):
        middle = np.where(links[keep] == 2, (middle[previous] + 2 * middle + middle[following]) / 4, middle)
    return _Slices(row[keep], middle, width[keep], previous, following)


def _find_ends(down: _Slices, across: _Slices) -> _Ends:
    found = []
    for slices, first_slice, axes in ((down, 0, [0, 1]), (across, len(down.row), [1, 0])):
        for way, link, other_link in ((-1, slices.previous, slices.next), (1, slices.next, slices.previous)):
            end = np.flatnonzero(link == np.arange(len(link)))
            point = np.stack([slices.middle[end], slices.row[end] + (way > 0)], axis=1)
            drift = slices.middle[end] - slices.middle[other_link[end]]
            heading = np.stack([drift, np.full(len(end), way)], axis=1) / np.sqrt(1 + drift * drift)[:, None]
            found.append((first_slice + end, point[:, axes], heading[:, axes], slices.width[end]))
    return _Ends(*(np.concatenate(column) for column in zip(*found, strict=True)))


def _find_partners(ends: _Ends) -> tuple[Ints, Ints]:
    """Pairs of ends that face each other across a junction or a bend. Each is there both ways round."""
    x, y = np.ascontiguousarray(ends.point.T)
    dx, dy = np.ascontiguousarray(ends.heading.T)
    # Each end looks for earlier ones in the four squares of a grid that lie round it.
    size = 2 * WIDEST_ROAD_CELLS
    stride = int(x.max(initial=0)) + 3
    home = (y / size).astype(np.intp) * stride + (x / size).astype(np.intp)
    corner = (y / size + 0.5).astype(np.intp) * stride + (x / size + 0.5).astype(np.intp)
    order = np.argsort(home, kind="stable")
    home = home[order]
    pairs = [np.empty((2, 0), np.intp)]
    for first in range(0, len(x), _ENDS_AT_ONCE):
        squares = (corner[first : first + _ENDS_AT_ONCE, None] - np.array([stride + 1, stride, 1, 0])).ravel()
        starts = home.searchsorted(squares)
        square, place = expand(home.searchsorted(squares, "right") - starts)
        i, j = first + (square // 4), order[starts[square] + place]
        i, j = i[earlier := j < i], j[earlier]
        to_x, to_y = x[j] - x[i], y[j] - y[i]
        reach = np.minimum(1.5 * np.maximum(ends.width[i], ends.width[j]) + 2, WIDEST_ROAD_CELLS + 2)
        facing = (to_x * dx[i] + to_y * dy[i] > 0) & (to_x * dx[j] + to_y * dy[j] < 0)
        pairs.append(np.stack([i, j])[:, facing & (np.abs(to_x) + np.abs(to_y) <= reach)])
    later, sooner = np.concatenate(pairs, axis=1)
    return np.concatenate([later, sooner]), np.concatenate([sooner, later])


def _find_bends(ends: _Ends, end: Ints, partner: Ints) -> Ints:
    """(n, 2): ends that are each other's nearest partner."""
    order = np.lexsort((np.abs(ends.point[partner] - ends.point[end]).sum(axis=1), end))
    nearest = order[differs_from_previous(end[order])]
    end, partner = end[nearest], partner[nearest]
    chosen = np.full(len(ends.slice), -1)
    chosen[end] = partner
    is_mutual = (end < partner) & (chosen[partner] == end)
    return np.column_stack([end[is_mutual], partner[is_mutual]])


def _straights(slices: _Slices, painted: Bools, transposed: bool) -> _Marks:
    top = (slices.middle + slices.middle[slices.previous])[painted] / 2
    bottom = (slices.middle + slices.middle[slices.next])[painted] / 2
    order = np.argsort(top, kind="stable")
    top, bottom = top[order], bottom[order]
    row = slices.row[painted][order]
    begins = differs_from_previous(top, bottom, row - np.arange(len(row)), row // CHUNK_CELLS)
    first, last = runs(begins | (top != bottom))
    start, stop = np.stack([top[first], row[first]], axis=1), np.stack([bottom[last], row[last] + 1], axis=1)
    axes, half = ([1, 0], (0, -_LINE_HALF_WIDTH)) if transposed else ([0, 1], (_LINE_HALF_WIDTH, 0))
    side = np.array(half)
    return _ribbons(start[:, axes], stop[:, axes], side, side, start[:, 1], stop[:, 1])


def _bends(ends: _Ends, pairs: Ints, road: Bools) -> _Marks:
    """A cubic curve from one end to the other, unless it would leave the road."""
    a, d = ends.point[pairs[:, :1]], ends.point[pairs[:, 1:]]
    gap = np.linalg.norm(d - a, axis=-1, keepdims=True)
    b, c = a + ends.heading[pairs[:, :1]] * gap * 0.39, d + ends.heading[pairs[:, 1:]] * gap * 0.39
    t, s = _BEND_POINTS, 1 - _BEND_POINTS
    points = s * s * s * a + 3 * s * s * t * b + 3 * s * t * t * c + t * t * t * d
    tangents = s * s * (b - a) + 2 * s * t * (c - b) + t * t * (d - c)
    cells = points[:, 1:-1].astype(np.intp).clip(0, np.array(road.shape[::-1]) - 1)
    on_road = road[cells[..., 1], cells[..., 0]].all(axis=1)
    points, tangents = points[on_road], tangents[on_road]

    lengths = np.linalg.norm(tangents, axis=-1, keepdims=True)
    sides = tangents[..., ::-1] * (1, -1) * (_LINE_HALF_WIDTH / np.maximum(lengths, 1e-9))
    dashes = np.maximum(np.rint(gap[on_road, 0] * 1.1), 1) * t[:, 0]
    before, after = np.s_[:, :-1], np.s_[:, 1:]
    pieces = (column[part].reshape(-1, 2) for column in (points, sides) for part in (before, after))
    start, stop, start_side, stop_side = pieces
    return _ribbons(start, stop, start_side, stop_side, dashes[before].ravel(), dashes[after].ravel())


def _ribbons(
    start: Floats, stop: Floats, start_side: Floats, stop_side: Floats, start_u: Floats, stop_u: Floats
) -> _Marks:
    """Dashed lines. The sides are offsets to a line's edge; `u` counts dashes, one to a cell."""
    corners = np.stack([start - start_side, stop - stop_side, stop + stop_side, start + start_side], axis=1)
    uv = np.empty(corners.shape)
    uv[..., 0] = np.stack([start_u, stop_u, stop_u, start_u], axis=1) / 2
    uv[..., 1] = 0.5 + np.array([-1, -1, 1, 1]) * _LINE_HALF_WIDTH / 2
    return corners, uv


def _crossings(ends: _Ends, chosen: Bools) -> _Marks:
    heading, point = ends.heading[chosen], ends.point[chosen]
    ahead = np.where(np.abs(heading) >= np.abs(heading[:, ::-1]), np.sign(heading), 0)
    half_width = ends.width[chosen, None] / 2 - _KERB_GAP
    side = ahead[:, ::-1] * (1, -1) * half_width
    corners = np.stack([point - ahead - side, point - side, point + side, point - ahead + side], axis=1)
    uv = np.empty(corners.shape)
    uv[..., 0], uv[..., 1] = half_width * np.array([-1, -1, 1, 1]) / 2, [0, 0.5, 0.5, 0]
    square = np.abs(ahead).sum(axis=1) == 1
    return corners[square], uv[square]


def _on_the_road(corners: Floats, uv: Floats, tile: Tile) -> Quads:
    world = np.full((len(corners), 4, 3), _PAINT_METRES, np.float32)
    world[..., ::2] = corners
    return make_quads(world, uv, tile)
