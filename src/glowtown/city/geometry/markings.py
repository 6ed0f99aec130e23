"""Lane lines and crossings, found from the shape of the painted roads.

A road is cut into slices across its width, and a line joins the middles of neighbouring slices. Where a chain of
slices ends, it has reached a junction if two or more other ends are there, and a bend if just one is.
"""

from dataclasses import dataclass

import numpy as np

from glowtown.city.geometry.beyond import WOODS_CELLS, Fan
from glowtown.city.geometry.chunks import Cell
from glowtown.city.geometry.outlines import Outlines
from glowtown.city.model import CHUNK_CELLS
from glowtown.city.surface import WIDEST_ROAD_CELLS
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Bools, Floats, Ints, differs_from_previous, expand, row_runs, runs
from glowtown.mesh.quads import Quads, join, make_quads

_LONGEST_SLICE_CELLS = 15  # across a slanting road that is not quite a square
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
    slant: Floats
    """How far the middle moves in a row. It is known only at the ends of chains."""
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


def mesh_markings(road: Bools, outlines: Outlines, cell: float, origin: Cell = (0, 0)) -> Quads:
    """`origin` is where on the map the grid begins."""
    rows, columns = row_runs(road), row_runs(road.T)
    down = _find_slices(rows, columns, outlines.shifts[..., 0], None)
    across = _find_slices(columns, rows, outlines.shifts[..., 1].T, down)
    ends = _find_ends(down, across)
    end, partner = _find_partners(ends)
    count = len(ends.slice)
    at_junction = np.bincount(end[np.bincount(end, minlength=count)[partner] >= 2], minlength=count) >= 2
    bends = _find_bends(ends, end[~at_junction[end]], partner[~at_junction[end]])

    crossed = np.zeros(len(down.row) + len(across.row), bool)
    crossed[ends.slice[at_junction]] = True
    marks = [
        (_straights(down, ~crossed[: len(down.row)], origin[1], transposed=False), Tile.LANE_LINE),
        (_straights(across, ~crossed[len(down.row) :], origin[0], transposed=True), Tile.LANE_LINE),
        (_bends(ends, bends, road), Tile.LANE_LINE),
        (_crossings(ends, at_junction, road), Tile.CROSSING),
    ]
    return join([_on_the_road((corners + origin) * cell, uv, tile) for (corners, uv), tile in marks])


def mesh_lines_beyond(fans: list[Fan], cell: float) -> Quads:
    """Each road keeps its line for as far as the woods reach, or until it joins another."""
    pieces = []
    for fan in fans:
        out = fan.rows[fan.rows <= WOODS_CELLS, None]
        gaps = np.diff(fan.edges[: len(out)])[:, ::2]
        is_apart = (gaps[:, :-1] > 0) & (gaps[:, 1:] > 0) & ~fan.is_river
        row, road = np.nonzero(np.logical_and.accumulate(is_apart)[1:])
        points = fan.points((fan.lefts + fan.rights)[: len(out)] / 2, out)[..., ::2]
        side = np.diff(fan.points(np.array([0, _LINE_HALF_WIDTH]), np.zeros(2)), axis=0)[:, ::2]
        pieces.append(
            (points[row, road], points[row + 1, road], -side.repeat(len(row), 0), out[row, 0], out[row + 1, 0])
        )
    start, stop, side, start_u, stop_u = (np.concatenate(column) for column in zip(*pieces, strict=True))
    corners, uv = _ribbons(start, stop, side, side, start_u, stop_u)
    return _on_the_road(corners * cell, uv, Tile.LANE_LINE)


def _find_slices(rows: _Runs, columns: _Runs, shifts: Floats, others: _Slices | None) -> _Slices:
    """`shifts` is how far each corner of the grid has moved along its row.

    A diagonal road could be sliced either way. It goes to the first direction, whose slices are the second's `others`.
    """
    row, start, stop = rows
    long_column, long_start, long_stop = columns
    height = int(long_stop.max(initial=0))
    stride = int(stop.max(initial=0)) + 1
    column = (start + stop - 1) // 2
    # A slice goes the short way across its road. This is by how much.
    through = np.searchsorted(long_column * (height + 1) + long_start, column * (height + 1) + row, "right") - 1
    lead = np.minimum((long_stop - long_start)[through] - (stop - start), 2)
    keep = (stop - start <= _LONGEST_SLICE_CELLS) & (lead > -2)
    row, start, stop, column, lead = row[keep], start[keep], stop[keep], column[keep], lead[keep]
    itself = np.arange(len(row))
    width = stop - start

    keys = row * stride + start
    middles = row * stride + column
    tolerance = np.maximum((width + 1) // 3, 1)

    def neighbour(step: int) -> Ints:
        other = np.maximum(keys.searchsorted(middles + (step * stride + 1), "right") - 1, 0)
        # Within a row, keys differ as starts do. Those of any other row are too far off to overlap.
        offset = keys[other] - keys - step * stride
        overlaps = (offset < width) & (offset > -width[other])
        return np.where(overlaps & (np.abs(width[other] - width) <= tolerance), other, itself)

    above = neighbour(-1)
    below = neighbour(1)
    previous = np.where(below[above] == itself, above, itself)
    following = np.where(above[below] == itself, below, itself)
    # Near the diagonal, the lead changes from one slice to the next, so a weighted sum of five decides.
    for _ in range(2):
        lead = lead[previous] + lead + lead[following]
    is_across = lead > (4 if others else -4)
    if others and len(others.row) and len(close := np.flatnonzero(is_across & (lead < 18))):
        stops = others.row * (height + 1) + others.middle + others.width / 2
        at = np.minimum(stops.searchsorted(column[close] * (height + 1) + row[close]), len(stops) - 1)
        is_across[close] = (others.row[at] != column[close]) | (np.abs(others.middle[at] - row[close] - 0.5) > 1.5)
    if (is_wide := width > WIDEST_ROAD_CELLS).any():
        # Slices that long are the corners of a wide place, unless they go on for a way.
        is_long = is_across & (previous != itself) & (following != itself)
        for combine in (np.logical_and,) * 3 + (np.logical_or,) * 4:
            is_long = combine(is_long, combine(is_long[previous], is_long[following]))
        is_across &= is_long | ~is_wide
    previous, following = (np.where(is_across & is_across[link], link, itself) for link in (previous, following))
    # Chains of one or two slices are the corners of something else.
    links = (previous != itself).astype(np.intp) + (following != itself)
    keep = (links == 2) | (links[previous] == 2) | (links[following] == 2)
    renumbered = np.cumsum(keep) - 1
    previous, following = renumbered[previous[keep]], renumbered[following[keep]]

    row, start, stop, is_inner = row[keep], start[keep], stop[keep], links[keep] == 2
    shift = shifts[row, start] + shifts[row + 1, start] + shifts[row, stop] + shifts[row + 1, stop]
    # Rounded, so that it is exact however far along the grid it is.
    middle = (start + stop) / 2 + np.rint(shift * 256) / 1024
    slant = np.zeros(len(row))
    itself = np.arange(len(row))
    ends = (np.flatnonzero(previous == itself), following), (np.flatnonzero(following == itself), previous)
    # The last slice of a slanting chain takes in a corner of the junction, so the line runs straight on through it.
    for end, link in ends:
        last = end[is_inner[link[link[end]]]]
        middle[last] = 1.5 * middle[link[last]] - 0.5 * middle[link[link[link[last]]]]
    # Smoothing would change nothing along a straight road.
    is_bent = middle[previous] + middle[following] != 2 * middle
    for _ in range(3):
        is_bent |= is_bent[previous] | is_bent[following]
    inner = np.flatnonzero(is_inner & is_bent)
    before, after = previous[inner], following[inner]
    for _ in range(4):
        middle[inner] = (middle[before] + 2 * middle[inner] + middle[after]) / 4
    for end, link in ends:
        back = link[link[link[end]]]
        slant[end] = (middle[end] - middle[back]) / (row[end] - row[back])
    return _Slices(row, middle, slant, stop - start, previous, following)


def _find_ends(down: _Slices, across: _Slices) -> _Ends:
    found = []
    for slices, first_slice, axes in ((down, 0, [0, 1]), (across, len(down.row), [1, 0])):
        for way, link, other_link in ((-1, slices.previous, slices.next), (1, slices.next, slices.previous)):
            end = np.flatnonzero(link == np.arange(len(link)))
            drift = slices.slant[end] * way
            point = np.stack([slices.middle[end] + drift / 2, slices.row[end] + (way > 0)], axis=1)
            heading = np.stack([drift, np.full(len(end), way)], axis=1) / np.sqrt(1 + drift * drift)[:, None]
            width = np.minimum(slices.width[end], slices.width[other_link[end]])  # a road's mouth may flare
            found.append((first_slice + end, point[:, axes], heading[:, axes], width))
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
    # Two that are in line but out of step would be joined by a wriggle.
    way = ends.point[partner] - ends.point[end]
    mean = ends.heading[end] - ends.heading[partner]
    is_mutual &= np.abs(way[:, 0] * mean[:, 1] - way[:, 1] * mean[:, 0]) <= 0.6 * (way * mean).sum(axis=1) + 0.3
    return np.column_stack([end[is_mutual], partner[is_mutual]])


def _straights(slices: _Slices, painted: Bools, first_row: int, transposed: bool) -> _Marks:
    itself = np.arange(len(slices.row))
    top, bottom = (
        (slices.middle + np.where(link == itself, slices.middle + way * slices.slant, slices.middle[link]))[painted] / 2
        for way, link in ((-1, slices.previous), (1, slices.next))
    )
    order = np.argsort(top, kind="stable")
    top, bottom = top[order], bottom[order]
    row = slices.row[painted][order]
    begins = differs_from_previous(top, bottom, row - np.arange(len(row)), (row + first_row) // CHUNK_CELLS)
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


def _crossings(ends: _Ends, chosen: Bools, road: Bools) -> _Marks:
    """Square to the road. On a slant, a slice is longer than the road is wide."""
    ahead = ends.heading[chosen]
    cosine, sine = np.abs(ahead).max(axis=1, keepdims=True), np.abs(ahead).min(axis=1, keepdims=True)
    half_width = ends.width[chosen, None] * cosine / 2 - _KERB_GAP - 0.5 * sine
    point = ends.point[chosen]
    side = ahead[:, ::-1] * (1, -1) * half_width
    corners = np.stack([point - ahead - side, point - side, point + side, point - ahead + side], axis=1)
    uv = np.empty(corners.shape)
    uv[..., 0], uv[..., 1] = half_width * np.array([-1, -1, 1, 1]) / 2, [0, 0.5, 0.5, 0]

    def on_road(points: Floats) -> Bools:
        x, y = points.astype(np.intp).T
        return np.asarray(road[y.clip(0, road.shape[0] - 1), x.clip(0, road.shape[1] - 1)])

    # It must lead from one kerb to the other, and cross neither.
    across = side * (1 + (0.8 + sine) / half_width)
    middle = point - ahead * 1.1
    fits = (half_width[:, 0] > 0.3) & ~on_road(middle + across) & ~on_road(middle - across)
    slanting = np.flatnonzero(sine > 0.2)
    fits[slanting] &= on_road(corners[slanting] - ahead[slanting, None] * 0.01).all(axis=0)
    return corners[fits], uv[fits]


def _on_the_road(corners: Floats, uv: Floats, tile: Tile) -> Quads:
    world = np.full((len(corners), 4, 3), _PAINT_METRES, np.float32)
    world[..., ::2] = corners
    return make_quads(world, uv, tile)
