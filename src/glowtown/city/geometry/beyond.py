"""Lays out the country beyond a map's edge: roads and rivers that wander on, and hills behind the woods.

Each side of the map has a fan of land, which widens to meet the next at the corners. It is described by rows at set
distances from the edge, and by where each road and river crosses each row. Lengths are in cells.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from glowtown.city.surface import WIDEST_BRIDGE
from glowtown.core.arrays import Bools, Bytes, Floats, Ints, expand, row_runs
from glowtown.core.variety import fraction
from glowtown.level.legend import Paint

WOODS_CELLS = 60
"""How far beyond the map's edge trees reach. The land is flat for that far."""
SOURCE_CELLS = 5
"""How far into the map the paint has a say in what lies beyond it."""

_ROWS = np.array([0, 7, 17, 30, 45, 62, 84, 112, 146, 190, 250, 330], float)
_RELIEF = np.array([0, 0, 0, 0, 0, 0, 0.2, 0.55, 0.95, 1.4, 1.4, 0, 0])
"""For each row, and for the horizon."""
_FLAT_ROWS = int(np.count_nonzero(_ROWS <= WOODS_CELLS)) + 1
_HILL_CELLS = 42.0
_HILL_SPACING_CELLS = 80.0
_FACET_CELLS = 50
_VALLEY_CELLS = 80.0
_PASS_HEIGHT = 0.4  # where a road crosses the hills, as a share of theirs
_MAIN_ROAD_SPACING = 96
_HEADING_KEPT_CELLS = 26.0
_MEANDER_CELLS = 16.0
_ROAD_SWAY = 0.45  # as a share of a river's


@dataclass(frozen=True, eq=False)
class Fan:
    """Its courses are its roads and rivers, in order along the map's edge."""

    side: int
    """North, east, south or west."""
    shape: tuple[int, ...]
    """The map's."""
    rows: Floats
    is_river: Bools
    edges: Floats
    """[row, 2 * courses + 2]: where the fan begins, both edges of each course, and where the fan ends."""

    @property
    def lefts(self) -> Floats:
        return self.edges[:, 1:-1:2]

    @property
    def rights(self) -> Floats:
        return self.edges[:, 2::2]

    def points(self, along: Floats, out: Floats, up: Floats | float = 0.0) -> Floats:
        """As x, y and z on a last axis. `along` runs clockwise round the map."""
        height, width = self.shape
        x, z = ((along, -out), (width + out, along), (width - along, height + out), (-out, height - along))[self.side]
        return np.stack(np.broadcast_arrays(x, up, z), axis=-1)

    def strips(self, lefts: Floats, rights: Floats, left_up: Floats | float, right_up: Floats | float) -> Floats:
        """[row, strip, 4, 3]: the quads between pairs of lines, each given for the first few rows."""
        out = self.rows[: len(lefts), None]
        left, right = self.points(lefts, out, left_up), self.points(rights, out, right_up)
        return np.stack([left[:-1], right[:-1], right[1:], left[1:]], axis=2)

    def covers(self, x: Floats, y: Floats, margin: float) -> Bools:
        """Which of these places are on one of its courses, or within `margin` of one."""
        height, width = self.shape
        along, out = ((x, -y), (y, x - width), (width - x, y - height), (height - y, -x))[self.side]
        row = (self.rows.searchsorted(out) - 1).clip(0, len(self.rows) - 2)
        share = ((out - self.rows[row]) / np.diff(self.rows)[row])[:, None]
        left, right = (edge[row] + (edge[row + 1] - edge[row]) * share for edge in (self.lefts, self.rights))
        return np.asarray(
            (out > 0) & ((along[:, None] > left - margin) & (along[:, None] < right + margin)).any(axis=1)
        )


def border(grid: Bytes, side: int) -> Bytes:
    """The rows next to one edge of a map, from the outside in, and each running clockwise."""
    return np.rot90(grid, side)[:SOURCE_CELLS]


def lay_out(surface: Bytes, cell: float, seed: int) -> list[Fan]:
    rows = np.append(_ROWS, horizon_metres(surface.shape, cell) / cell)
    return [_fan(surface, side, rows, seed) for side in range(4)]


def horizon_metres(shape: tuple[int, ...], cell: float) -> float:
    """How far the land runs on beyond a map's edge."""
    return 4000 + 4 * (max(shape) + 2) * cell


def _fan(surface: Bytes, side: int, rows: Floats, seed: int) -> Fan:
    paint = border(surface, side)
    length = paint.shape[1]
    found = [_courses(paint == kind.value) for kind in (Paint.ROAD, Paint.WATER)]
    start, stop, slope, is_through = (np.concatenate(column) for column in zip(*found, strict=True))
    is_river = np.arange(len(start)) >= len(found[0][0])
    # A road that runs along the edge doesn't leave the map.
    kept = np.flatnonzero(is_river | (is_through & (stop - start <= WIDEST_BRIDGE)))
    kept = kept[np.argsort(start[kept], kind="stable")]
    start, stop, slope, is_river = start[kept], stop[kept], slope[kept], is_river[kept]

    out = rows[:, None]
    middle = (start + stop) / 2
    # Each row sways the other way from the last but one, and courses that are near each other sway alike.
    swing = _noise("meander", seed + side, middle / 150 + 0 * out, np.arange(len(rows))[:, None] / 2) - 0.5
    wave = np.array([0, 0.7, 1, 0.7, 0, -0.7, -1, -0.7])[(np.arange(len(rows)) * 5 // 4 + side * 3) % 8, None]
    reach = _MEANDER_CELLS * np.minimum(out / 70, 3) * out / (out + 20)
    sway = (wave * 0.6 + swing * 1.6) * reach * np.where(is_river, 1, _ROAD_SWAY)
    drift = slope * _HEADING_KEPT_CELLS * out / np.sqrt(out * out + _HEADING_KEPT_CELLS**2) + sway
    left = start + drift
    main = _main_roads(middle, stop - start, is_river)
    # The nearer a side road is to its main road, the sooner it joins it.
    junction = rows[rows.searchsorted(np.abs(middle[main] - middle) * 1.3).clip(2, _FLAT_ROWS - 1)]
    joined = np.minimum(out / junction, 1)
    joined = joined * (0.3 + joined * (1.1 - 0.4 * joined))
    # It comes alongside, and then tapers away as a slip road does.
    widths = (stop - start) * ((out <= junction) | (main == np.arange(len(main))))
    packed = np.cumsum(widths, axis=1) - widths
    left += (left[:, main] + packed - packed[:, main] - left) * joined
    right = left + widths

    edges = np.empty((len(rows), 2 * len(start) + 2))
    edges[:, :1], edges[:, -1:] = -out, length + out
    # A sea that reaches a corner of the map goes round it.
    edges[:, 1:-1:2] = np.where(is_river & (start == 0), -out, left)
    edges[:, 2::2] = np.where(is_river & (stop == length), length + out, right)
    return Fan(side, surface.shape, rows, is_river, np.maximum.accumulate(edges.clip(-out, length + out), axis=1))


def _courses(painted: Bools) -> tuple[Ints, Ints, Floats, Bools]:
    """Where each begins and ends on the first row, how it slants, and whether it comes from the last row."""
    row, starts, stops = row_runs(painted)
    start, stop = starts[row == 0], stops[row == 0]
    stride = painted.shape[1] + 1
    middle = (start + stop) / 2
    is_through = np.ones(len(start), bool)
    inner = middle
    depth = np.zeros(len(start))
    for step in range(1, len(painted)):
        # The run that is nearest in the next row is followed, for as long as it is about as wide.
        at = (row * stride + stops).searchsorted(step * stride + inner - 1).clip(0, max(len(row) - 1, 0))
        goes_on = (row[at] == step) & (starts[at] <= inner + 2)
        is_through &= goes_on | (step > 3)
        is_alike = goes_on & (depth == step - 1) & (np.abs(stops[at] - starts[at] - (stop - start)) <= 1)
        inner = np.where(is_alike, (starts[at] + stops[at]) / 2, inner)
        depth += is_alike
    return start, stop, ((middle - inner) / np.maximum(depth, 2)).clip(-2, 2), is_through


def _main_roads(middle: Floats, width: Ints, is_river: Bools) -> Ints:
    """The course that each one joins. Of the roads along one stretch, the widest and most central runs on."""
    rivers_before = np.cumsum(is_river)
    stretch = np.where(is_river, -1, middle // _MAIN_ROAD_SPACING).astype(np.intp)
    _, group = np.unique(rivers_before * 1024 + stretch, return_inverse=True)
    centre = np.bincount(group, middle) / np.maximum(np.bincount(group), 1)
    order = np.lexsort((np.abs(middle - centre[group]) - 8 * width, group))
    return np.asarray(order[group[order].searchsorted(group)])


def land_of(fans: list[Fan], seed: int) -> tuple[Floats, Ints]:
    """(n, 4, 3) quads that cover the fans, and what each is part of: a `Paint` of ground, road or water."""
    hills = [_hills(fan, seed) for fan in fans]
    for (_, up, _), (_, next_up, _) in itertools.pairwise([*hills, hills[0]]):
        up[:, -1] = next_up[:, 0] = np.minimum(up[:, -1], next_up[:, 0])
    corners, kinds = [], []
    for fan, (lines, up, strip) in zip(fans, hills, strict=True):
        paints = np.full(fan.edges.shape[1] - 1, Paint.GROUND.value)
        paints[1::2] = np.where(fan.is_river, Paint.WATER, Paint.ROAD)
        flat = fan.edges[:_FLAT_ROWS]
        for quads, widths, paint in (
            (fan.strips(flat[:, :-1], flat[:, 1:], 0, 0), np.diff(flat), paints),
            (
                fan.strips(lines[:, :-1], lines[:, 1:], up[:, :-1], up[:, 1:])[_FLAT_ROWS - 1 :],
                np.diff(lines)[_FLAT_ROWS - 1 :],
                paints[strip],
            ),
        ):
            row, column = np.nonzero(widths[:-1] + widths[1:] > 1e-3)
            corners.append(quads[row, column])
            kinds.append(paint[column])
    return np.concatenate(corners), np.concatenate(kinds)


def _hills(fan: Fan, seed: int) -> tuple[Floats, Floats, Ints]:
    """[row, line] twice: the fan's edges with more lines in its meadows, and their heights. Then each one's strip."""
    widths = np.diff(fan.edges)
    counts = np.ones(widths.shape[1], np.intp)
    counts[::2] = np.maximum(widths[-5, ::2] / _FACET_CELLS + 0.5, 1)
    strip, place = expand(counts)
    lines = np.hstack([fan.edges[:, strip] + widths[:, strip] * (place / counts[strip]), fan.edges[:, -1:]])
    x, _, z = np.moveaxis(fan.points(lines, fan.rows[:, None]), -1, 0) / _HILL_SPACING_CELLS
    bumps = _noise("hills", seed, x, z)
    up = (bumps * bumps * 1.35) * _RELIEF[:, None] * _HILL_CELLS

    course = np.append(strip, 0) // 2
    is_left = np.append(strip % 2 == 1, False)
    up[:, is_left | np.roll(is_left, 1)] *= _PASS_HEIGHT
    is_bank = np.zeros(len(course), bool)
    is_bank[is_left] = fan.is_river[course[is_left]]
    is_bank |= np.roll(is_bank, 1)
    behind = lines - np.maximum.accumulate(np.where(is_bank, lines, -np.inf), axis=1)
    ahead = np.minimum.accumulate(np.where(is_bank, lines, np.inf)[:, ::-1], axis=1)[:, ::-1] - lines
    up *= np.minimum(np.minimum(behind, ahead) / _VALLEY_CELLS, 1)
    return lines, up, strip


def _noise(purpose: str, seed: int, x: Floats, y: Floats) -> Floats:
    """From 0 to 1, with a bump for each unit."""
    left, top = np.floor(x), np.floor(y)
    corner = np.array([(0, 1, 0, 1), (0, 0, 1, 1)])[:, :, None, None]
    a, b, c, d = fraction(purpose, seed, left.astype(np.intp) + corner[0], top.astype(np.intp) + corner[1])
    across, down = x - left, y - top
    return np.asarray((a + (b - a) * across) * (1 - down) + (c + (d - c) * across) * down)
