"""A rectangle of the map, as those who dress it see it."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glowtown.city.areas import Area
from glowtown.city.geometry.outlines import smooth_outlines
from glowtown.city.model import ALONG, DRESSING_CELLS, OUTWARD, SIDE_START, CityModel, Opening
from glowtown.city.surface import Cover, find_squares, joined_at_corners
from glowtown.core.arrays import Bools, Floats, Ints, grown
from glowtown.core.variety import pick
from glowtown.level.legend import Paint
from glowtown.level.level import Density

MARGIN = DRESSING_CELLS


class Site:
    """A rectangle of the map that is being dressed, with enough of its surroundings to decide what goes where.

    Its grids are [y, x], and include the margin. Cells are (n, 2): the map's own x and y.
    """

    def __init__(self, city: CityModel, x: int, y: int, width: int, height: int) -> None:
        self.city = city
        self.cell = city.level.cell_metres
        self.area = Area(x, y, width, height)
        self._corner = np.array([x, y])
        self._grid_corner = self._corner - MARGIN
        rows, columns = np.arange(y - MARGIN, y + height + MARGIN), np.arange(x - MARGIN, x + width + MARGIN)
        nearest = np.ix_(rows.clip(0, city.surface.shape[0] - 1), columns.clip(0, city.surface.shape[1] - 1))
        self._nearest = nearest
        self.beyond: Ints = np.maximum(np.abs(rows[:, None] - nearest[0]), np.abs(columns - nearest[1]))
        """How many cells outside the map each lies."""
        surface = city.surface[nearest]
        on_map = self.beyond == 0
        self.water: Bools = surface == Paint.WATER  # rivers run on beyond the edge
        self.park: Bools = (surface == Paint.PARK) & on_map
        self.wall: Ints = np.where(on_map, city.ground_wall[nearest], -1)
        self.building: Ints = np.where(on_map, city.building_at[nearest], -1)
        self.built: Bools = self.building >= 0
        self.road: Bools = joined_at_corners((surface == Paint.ROAD) & on_map, self.water)
        """With any squares."""

    @cached_property
    def square(self) -> Bools:
        return find_squares(self.road)

    @cached_property
    def thick(self) -> Bools:
        """Where the level asks for more trees."""
        if not self.city.level.dressing_areas:
            return np.zeros_like(self.road)
        return np.asarray((self.city.level.densities[self._nearest] == Density.THICK) & (self.beyond == 0))

    @cached_property
    def _kerbs(self) -> Floats:
        """The `Outlines.shifts` of roads. They are found on the map alone, so that they end at its edge as drawn."""
        left, top = self._grid_corner
        on_map = self.area.grown(MARGIN).on_map(self.city.surface.shape).moved(-left, -top)
        cover = (self.road * np.uint8(Cover.ASPHALT) + self.water * np.uint8(Cover.WATER))[on_map.window]
        shifts = np.zeros((len(self.road) + 1, self.road.shape[1] + 1, 2), np.float32)
        if cover.size:
            corners = Area(on_map.x, on_map.y, on_map.width + 1, on_map.height + 1)
            shifts[corners.window] = smooth_outlines(cover, rough=True).shifts
        return shifts

    def kerb_shifts(self, cells: Ints, side: int) -> tuple[Floats, Floats]:
        """(n, 2) each, in metres: how far smoothing has moved the left and the right end of one side of each cell."""
        left = cells + SIDE_START[side]
        return self.read(self._kerbs, left) * self.cell, self.read(self._kerbs, left + ALONG[side]) * self.cell

    def are_cut_by_kerbs(self, cells: Ints) -> Bools:
        return np.asarray(self.read(self._kerbs, cells[:, None] + SIDE_START).any(axis=(1, 2)))

    @cached_property
    def kept_clear(self) -> Bools:
        """The marks and the cells round them, and the two cells in front of each door."""
        paint = self.city.level.paint[self._nearest]
        marked = (paint == Paint.START) | (paint == Paint.SPAWN)
        marked |= (self._nearest[0] == self.city.start[1]) & (self._nearest[1] == self.city.start[0])
        clear = grown(marked & (self.beyond == 0), 1)
        y, x = np.nonzero(self.wall >= 0)
        is_door = self.city.walls.opening[self.wall[y, x]] == Opening.DOOR
        y, x = y[is_door], x[is_door]
        dx, dy = OUTWARD[self.city.walls.side[self.wall[y, x]]].T
        for step in (1, 2):
            clear[(y + step * dy).clip(0, len(clear) - 1), (x + step * dx).clip(0, clear.shape[1] - 1)] = True
        return clear

    def cells(self, where: Bools, unless_beyond: tuple[Bools, int] | None = None) -> Ints:
        """The site's own cells that a grid marks. `unless_beyond` is another grid, and the Side to look at in it."""
        _, _, width, height = self.area
        chosen = where[MARGIN : MARGIN + height, MARGIN : MARGIN + width]
        if unless_beyond:
            left, top = (MARGIN + OUTWARD[unless_beyond[1]]).tolist()
            chosen = chosen & ~unless_beyond[0][top : top + height, left : left + width]
        return np.asarray(np.argwhere(chosen)[:, ::-1] + self._corner)

    def read(self, grid: NDArray[Any], cells: Ints) -> NDArray[Any]:
        """`cells` may have any shape that ends in 2, and may lie in the margin."""
        local = cells - self._grid_corner
        return np.asarray(grid[local[..., 1], local[..., 0]])

    def pick(self, choices: ArrayLike, purpose: str, cells: Ints) -> Ints:
        return pick(choices, purpose, self.city.level.seed, cells[:, 0], cells[:, 1])

    def choose(self, options: ArrayLike, purpose: str, cells: Ints) -> NDArray[Any]:
        table = np.asarray(options)
        return np.asarray(table[self.pick(len(table), purpose, cells)])

    def middles(self, cells: Ints) -> Floats:
        return (cells + 0.5) * self.cell
