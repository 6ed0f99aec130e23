"""Meshes the bays whose windows are real openings: on the inner face of a furnished floor, and on both once broken."""

import numpy as np

from glowtown.city.canvas import BAY
from glowtown.city.geometry.decor import DECOR_TILES, DECOR_TINTS
from glowtown.city.geometry.sides import Sides, floor_of
from glowtown.city.model import SLAB_METRES, WALL_METRES
from glowtown.city.tiles import Tile
from glowtown.city.windows import GLAZINGS, PANE_COUNTS, Panes, glazings_of, panes_of
from glowtown.core.arrays import Bools, Bytes, Floats, Ints, expand

_MOST_BARS = 4
_MULLIONS, _TRANSOMS = (
    np.array([[*getattr(glazing, name), *[0] * _MOST_BARS][:_MOST_BARS] for glazing in GLAZINGS]) / BAY
    for name in ("mullions", "transoms")
)
_FRAMES = np.array([(74, 72, 74) if glazing.is_dark else (255, 255, 250) for glazing in GLAZINGS])
_BAR_METRES = 0.025
"""Half the width of one."""
_GLASS_METRES = 0.06
"""Behind the outer face."""
_SHARD = (150, 186, 206)


def add_windows(sides: Sides, side: Ints, place: Ints, stage: Bytes, decor: Bytes, tile: Ints, is_bare: Bools) -> None:
    """The arguments describe the bays. A bare one has no ceiling above it."""
    glazing = glazings_of(sides.city, sides.floors[floor_of(side)], place)
    panes = panes_of(sides.city, glazing, place, sides.cells[side])
    # Each pane has its own stretch of its bay, and a bay with none is one stretch with an opening of no size.
    bay, index = expand(np.maximum(PANE_COUNTS[glazing], 1))
    shares = np.maximum(PANE_COUNTS[glazing], 1)[bay]
    start, stop = ((place[bay] + (index + end) / shares) * sides.cell for end in (0, 1))
    opening = np.array([start, start, 0 * start, 0 * start, 0 * start])
    opening[:, PANE_COUNTS[glazing][bay] > 0] = panes[1:]
    left, right, sill, top, broken_sill = opening

    ceiling = sides.height - SLAB_METRES * ~is_bare[bay]
    a, b, low, high = _round_opening(start, stop, ceiling, left, right, sill, top)
    own = np.tile(bay, 4)
    back = WALL_METRES
    inner = (b, low, back), (a, low, back), (a, high, back), (b, high, back)
    sides.add(
        side[own], inner, DECOR_TILES[decor[own], 0], tint=DECOR_TINTS[decor[own], 0], cracks=stage[own], indoors=True
    )
    _add_reveals(sides, side[panes.bay], panes)

    if len(at := np.flatnonzero(stage[bay])):
        full = np.full(len(at), sides.height)
        a, b, low, high = _round_opening(start[at], stop[at], full, left[at], right[at], broken_sill[at], top[at])
        own = np.tile(bay[at], 4)
        sides.add(side[own], ((a, low, 0), (b, low, 0), (b, high, 0), (a, high, 0)), tile[own], cracks=stage[own])
        _add_shards(sides, side[panes.bay], panes, stage[panes.bay] > 0)
    if (is_whole := stage[panes.bay] == 0).any():
        whole = Panes(*(column[is_whole] for column in panes))
        _add_bars(sides, side[whole.bay], place[whole.bay] * sides.cell, glazing[whole.bay], whole)


def _round_opening(
    start: Floats, stop: Floats, ceiling: Floats, left: Floats, right: Floats, sill: Floats, top: Floats
) -> tuple[Floats, ...]:
    """The left, right, foot and top of four rectangles for each: all those to the left, then right, below and above."""
    zero = 0 * start
    columns = (
        (start, right, left, left),
        (left, stop, right, right),
        (zero, zero, zero, top),
        (ceiling, ceiling, sill, ceiling),
    )
    return tuple(np.concatenate(column) for column in columns)


def _add_reveals(sides: Sides, side: Ints, panes: Panes) -> None:
    _, left, right, sill, top, _ = panes
    along, up = np.concatenate([left, right, right, left]), np.concatenate([sill, sill, top, top])
    next_along, next_up = np.roll(along, -len(side)), np.roll(up, -len(side))
    back = WALL_METRES
    reveal = (along, up, 0), (next_along, next_up, 0), (next_along, next_up, back), (along, up, back)
    sides.add(np.tile(side, 4), reveal, Tile.TRIM, tint=(255, 255, 255), indoors=True, mitre=False)


def _add_shards(sides: Sides, side: Ints, panes: Panes, is_broken: Bools) -> None:
    """In two corners of each, and seen from both sides."""
    _, left, right, _, top, sill = (column[is_broken] for column in panes)
    side = np.tile(side[is_broken], 2)
    wide, tall = right - left, top - sill
    along, up = np.concatenate([left, right]), np.concatenate([sill, top])
    corner = along, up, _GLASS_METRES
    beside = along + np.concatenate([0.4 * wide, -0.28 * wide]), up, _GLASS_METRES
    above = along, up + np.concatenate([0.26 * tall, -0.42 * tall]), _GLASS_METRES
    sides.add(side, (corner, beside, above, above), Tile.TRIM, tint=_SHARD)
    sides.add(side, (corner, above, beside, beside), Tile.TRIM, tint=_SHARD, indoors=True)


def _add_bars(sides: Sides, side: Ints, start: Floats, glazing: Ints, panes: Panes) -> None:
    """The frame and its bars, as seen from inside."""
    _, left, right, sill, top, _ = (column[:, None] for column in panes)
    half = _BAR_METRES
    along = np.concatenate([left + half, right - half, start[:, None] + _MULLIONS[glazing] * sides.cell], axis=1)
    up = np.concatenate([sill + half, top - half, (1 - _TRANSOMS[glazing]) * sides.height], axis=1)
    uprights = np.broadcast_arrays(along - half, along + half, sill, top, (along > left) & (along < right))
    rails = np.broadcast_arrays(left, right, up - half, up + half, (up > sill) & (up < top))
    a, b, low, high, is_there = np.concatenate([uprights, rails], axis=2)
    pane, _ = at = np.nonzero(is_there)
    a, b, low, high = a[at], b[at], low[at], high[at]
    back = _GLASS_METRES
    bar = (b, low, back), (a, low, back), (a, high, back), (b, high, back)
    sides.add(side[pane], bar, Tile.TRIM, tint=_FRAMES[glazing[pane]], indoors=True)
