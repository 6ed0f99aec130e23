"""The table in which a facade's trim is listed, and the bays that it is fixed to.

All trim is made of one solid, which the GPU shapes: a bar along the wall, whose profile has four corners.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glowtown.city.model import ALONG, OUTWARD, SIDE_START, CityModel, Opening
from glowtown.core.arrays import Bools, Floats, Ints, differs_from_previous, expand, runs, split

Mouldings: TypeAlias = NDArray[np.float32]
"""(n, COLUMNS), in metres."""
START = slice(0, 3)
"""The foot of its left end, on the wall."""
REACH = 3
"""From how far it is drawn, as a share of the furthest that any is."""
WAY = slice(4, 6)
"""The x and z of the way along it. It stands out to the right of that."""
LENGTH, HEIGHT = 6, 7
BACK, FRONT, FRONT_FOOT, FRONT_TOP = range(8, 12)
"""How far out its back and its front are, and the heights of its front's edges above its start."""
COLOUR = slice(12, 15)
LEFT_MITRE, RIGHT_MITRE = 15, 16
"""1 where it is cut to meet another round a corner."""
COLUMNS = 17

OUTLINE, BOLD, PLAIN, FINE = 1.0, 0.8, 0.55, 0.36
"""Reaches. What makes a building's outline shows from behind, too."""

_LONGEST_RUN = 4  # in bays, so that a run is about as far off at each end


class FloorTrim(NamedTuple):
    """That of one floor."""

    mouldings: Mouldings
    """Each lies within one bay."""
    walls: Ints
    """The piece that each is fixed to."""
    joins: Bools
    """Whether each goes on from the one before."""
    whole: Mouldings
    """As they are drawn while every piece stands."""

    def only(self, kept: Bools) -> Mouldings:
        joins = self.joins & np.roll(kept, 1)
        return _joined(self.mouldings[kept], joins[kept])[0]


def _joined(mouldings: Mouldings, joins: Bools) -> tuple[Mouldings, Ints]:
    """With each run as one. It also returns where each of those began."""
    first, last = runs(~joins)
    joined = mouldings[first]
    joined[:, LENGTH] *= last + 1 - first
    joined[:, RIGHT_MITRE] = mouldings[last, RIGHT_MITRE]
    return joined, first


class Bays:
    """Some floors' bays that no neighbour covers, left to right along each side, and the trim that is put on them."""

    def __init__(self, city: CityModel, floors: Ints) -> None:
        self.city = city
        self.cell = city.level.cell_metres
        self.height = city.level.floor_metres
        self._floor_count = len(floors)
        table = city.floors
        size = np.stack([table.width[floors], table.height[floors]], axis=1).astype(np.intp)
        cells = size[:, [1, 0, 1, 0]].ravel()
        side, place = expand(cells)
        owner, facing = np.divmod(side, 4)
        floor = floors[owner]
        corner = np.stack([table.x[floor], table.y[floor]], axis=1)
        along = ALONG[facing].astype(np.intp)
        outside = corner + SIDE_START[facing] * (size[owner] - 1) + along * place[:, None] + OUTWARD[facing]
        storey = table.storey[floor]

        is_open = ~_are_built(city, outside, storey)
        is_first = place == 0
        is_last = place == cells[side] - 1
        round_the_corner = OUTWARD[facing], np.where(is_first[:, None], -along, along)
        is_free = ~_are_built(city, outside + round_the_corner[1], storey)
        is_free &= ~_are_built(city, outside + round_the_corner[1] - round_the_corner[0], storey)
        # A side owns the corner that it begins at, and a floor's last bay is the other face of its first piece.
        before = (np.cumsum(cells.reshape(-1, 4) - 1, axis=1) - (cells.reshape(-1, 4) - 1)).ravel()
        wall = table.first_wall[floor] + (before[side] + place) % table.wall_count[floor]

        kept = np.flatnonzero(is_open)
        self._owner = owner[kept]
        self._along = along[kept]
        self._start = ((corner + SIDE_START[facing] * size[owner] + along * place[:, None]) * self.cell)[kept]
        self.is_inner: Bools = ~differs_from_previous(side[kept], kept - np.arange(len(kept)))
        """Whether each has another on its left."""
        self._follows = self.is_inner & (place[kept] % _LONGEST_RUN > 0)
        self.floor = floor[kept]
        self.building = table.building[self.floor]
        self.storey = storey[kept]
        self.facing = facing[kept]
        self.place = place[kept]
        self.side_cells = cells[side[kept]]
        self.wall: Ints = wall[kept].astype(np.intp)
        self.turns_left: Bools = (is_first & is_free)[kept]
        """Whether trim can go on round a corner there."""
        self.turns_right: Bools = (is_last & is_free)[kept]
        self.is_over_ground: Bools = ~_are_built(city, outside[kept], 0 * self.storey)
        opening = city.walls.opening[self.wall]
        self.is_door: Bools = (opening == Opening.DOOR) & (city.walls.side[self.wall] == self.facing)
        has_windows = table.blind_sides[self.floor] >> self.facing & 1 == 0
        self.is_glazed: Bools = (opening != Opening.NONE) & has_windows & ~self.is_door
        # Where neighbours' trim crosses in a corner, no two faces may lie in one plane.
        lot = city.buildings.x[self.building].astype(np.intp) + 3 * city.buildings.y[self.building]
        self._base = city.level.base_of(self.storey) + lot % 7 * 0.002
        self._parts: list[tuple[Mouldings, Ints, Bools]] = []

    def add(
        self,
        bay: Ints,
        along: tuple[ArrayLike, ArrayLike],
        up: tuple[ArrayLike, ArrayLike],
        out: ArrayLike,
        colour: ArrayLike,
        reach: float,
        *,
        front: tuple[ArrayLike, ArrayLike] | None = None,
        back: float = 0,
    ) -> Mouldings:
        """One on each of `bay`, in metres from its left end and above its floor's base.

        `front` is the `up` of its front, if that differs. `colour` is one for all, or one for each.
        """
        rows = np.zeros((len(bay), COLUMNS), np.float32)
        if not len(bay):
            return rows
        left, right, low, high = map(np.asarray, (*along, *up))
        rows[:, 0:3:2] = self._start[bay] + self._along[bay] * left[..., None]
        rows[:, 1] = self._base[bay] + low
        rows[:, REACH] = reach
        rows[:, WAY] = self._along[bay]
        rows[:, LENGTH] = right - left
        rows[:, HEIGHT] = high - low
        rows[:, BACK] = back
        rows[:, FRONT] = out
        rows[:, FRONT_FOOT], rows[:, FRONT_TOP] = (np.asarray(edge) - low for edge in front or up)
        rows[:, COLOUR] = np.asarray(colour) / 255
        self._parts.append((rows, bay, np.zeros(len(bay), bool)))
        return rows

    def add_run(self, bay: Ints, up: tuple[ArrayLike, ArrayLike], *looks: Any, **more: Any) -> None:
        """As `add`, but from end to end of each bay, and on round corners."""
        rows = self.add(bay, (0, self.cell), up, *looks, **more)
        if len(bay):
            rows[:, LEFT_MITRE] = self.turns_left[bay]
            rows[:, RIGHT_MITRE] = self.turns_right[bay]
            self._parts[-1][2][1:] = self._follows[bay[1:]] & (np.diff(bay) == 1)

    def add_hinged(self, bay: Ints, hinge: float, swing: Floats, thickness: float, *looks: Any, **more: Any) -> None:
        """As `add`, for a leaf that stands out from `hinge`. `swing` is its unit direction: along the wall, and out."""
        rows = self.add(bay, (hinge, hinge + thickness), *looks, **more)
        way = self._along[bay] * swing[1] - OUTWARD[self.facing[bay]] * swing[0]
        rows[:, WAY] = way
        rows[:, 0:3:2] -= way * (thickness / 2)

    def finish(self) -> list[FloorTrim]:
        """For each floor."""
        nothing = np.empty((0, COLUMNS), np.float32), np.empty(0, np.intp), np.empty(0, bool)
        rows, bay, joins = map(np.concatenate, zip(nothing, *self._parts, strict=True))
        order = np.argsort(self._owner[bay], kind="stable")
        rows, bay, joins = rows[order], bay[order], joins[order]
        whole, first = _joined(rows, joins)
        counts, fewer = (np.bincount(self._owner[each], minlength=self._floor_count) for each in (bay, bay[first]))
        columns = [split(column, counts.tolist()) for column in (rows, self.wall[bay], joins)]
        return [FloorTrim(*each) for each in zip(*columns, split(whole, fewer.tolist()), strict=True)]


def _are_built(city: CityModel, cells: Ints, storey: Ints) -> Bools:
    """Whether any building was built with a floor in each of these (n, 2) cells, at each of these heights."""
    x, y = cells.T
    height, width = city.building_at.shape
    on_map = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    building = np.where(on_map, city.building_at[y * on_map, x * on_map], -1)
    is_built = (building >= 0) & (storey < city.buildings.floor_count[building])
    floor = (city.buildings.first_floor[building] + storey) * is_built
    table = city.floors
    across, down = x - table.x[floor], y - table.y[floor]
    return np.asarray(
        is_built & (across >= 0) & (across < table.width[floor]) & (down >= 0) & (down < table.height[floor])
    )
