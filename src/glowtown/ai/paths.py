"""A path for one character, which goes round walls instead of through them."""

import itertools

import numpy as np

from glowtown.ai.following import swayed
from glowtown.ai.grid import DOOR, STRAIGHT_PRICE, WALL_TOLL, Grid
from glowtown.ai.interface import Place
from glowtown.ai.wave import DEAREST, Wave
from glowtown.world.crowd import Column, unit

_FLOOR = -float(1 << 32)
_CLEARANCE = 0.7
"""From the edge of a cell: a wall's thickness, and half a body."""
_LOOK_AHEAD = 48


def find_path(grid: Grid, start: Place, goal: Place, reach: float) -> list[Place] | None:
    ends = np.array([start, goal], np.float32).T
    if (ends < 0).any() or (ends >= np.array([[grid.width], [grid.height]]) * grid.cell_metres).any():
        return None
    first, last = grid.locate(grid.onto_map(ends))[0].tolist()
    if grid.water[first] or grid.water[last]:
        return None
    prices = grid.graph.prices.copy()
    prices[WALL_TOLL : DEAREST + 1] = np.inf
    cost, way = np.zeros(grid.size), np.zeros(grid.size, np.uint8)
    ceiling = min(_FLOOR + (reach / grid.cell_metres + 1) * STRAIGHT_PRICE, 0)
    wave = Wave(
        grid.graph._replace(prices=prices, crowding=None), cost, way, ceiling, np.array([last * 16]), np.array([_FLOOR])
    )
    while not cost[first]:
        if wave.is_spent:
            return None
        wave.spread()

    cells = [first]
    while cells[-1] != last:
        cells.append(cells[-1] + grid.offsets.item(way[cells[-1]]))
    y, x = np.divmod(cells, grid.stride)
    middles = (np.array([x, y]) - 0.5) * grid.cell_metres
    points = np.concatenate([ends[:, :1], middles, ends[:, 1:]], axis=1)
    # A doorway is too narrow to take at a slant, so the middles of the cells on both sides of it stay.
    doors = [
        i for i, cell in enumerate(cells[:-1]) if way[cell] <= 4 and grid.edges[cell] >> 4 * (way[cell] - 1) & DOOR
    ]
    fixed = sorted({0, points.shape[1] - 1, *(i + 1 for i in doors), *(i + 2 for i in doors)})
    corners = [each for a, b in itertools.pairwise(fixed) for each in _pulled_tight(grid, points[:, a : b + 1])]
    return [*corners[:-1], goal]


def _pulled_tight(grid: Grid, points: Column) -> list[Place]:
    """Without the first point, or any that a body can cut past."""
    corners, at = [], 0
    while at < points.shape[1] - 1:
        ends = points[:, at + 1 : at + 1 + _LOOK_AHEAD]
        starts = np.repeat(points[:, at, None], ends.shape[1], axis=1)
        along = unit(ends - starts)
        aside = (swayed(along, np.ones(1)) - along) * _CLEARANCE
        origins, tips = (grid.onto_map(np.concatenate([e - aside, e, e + aside], axis=1)) for e in (starts, ends))
        clear = grid.is_clear(origins, tips).reshape(3, -1).all(axis=0)
        at += 1 + int(np.flatnonzero(clear).max(initial=0))
        corners.append((points.item(0, at), points.item(1, at)))
    return corners
