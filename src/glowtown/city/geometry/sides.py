"""The frames in which a floor's four sides are meshed, so that each shape is written once."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from glowtown.city import model
from glowtown.city.model import CityModel
from glowtown.city.windows import first_bays
from glowtown.core.arrays import Floats, Ints
from glowtown.mesh.quads import Quads, join, make_quads

Corner = tuple[ArrayLike, ArrayLike, ArrayLike]
_NO_KEY_COLOUR = (200, 200, 200)
_ALONG, _OUTWARD = model.ALONG.T.astype(np.float32), model.OUTWARD.T.astype(np.float32)


@dataclass(frozen=True, eq=False)
class FloorMeshes:
    quads: Quads
    """Floor after floor."""
    counts: Ints


def floor_of(side: Ints) -> Ints:
    """Which of the floors of `Sides` each side belongs to."""
    return side >> 2


def facing_of(side: Ints) -> Ints:
    """Which `Side` of its floor each is."""
    return side & 3


class Sides:
    """The four sides of each of some floors. Side `4 * i + s` is Side `s` of the i-th floor.

    It collects quads in the frames of the sides, and puts them all in the world at once. A frame is (along, up, in):
    metres from the side's left end as seen from outside, above its slab, and behind its outer face. One frame serves
    all four sides, so each shape is written once.
    """

    def __init__(self, city: CityModel, floors: Ints) -> None:
        self.city = city
        self.floors = floors
        self.building = city.floors.building[floors]
        self.storey = city.floors.storey[floors]
        self.cell = city.level.cell_metres
        self.height = city.level.floor_metres
        self._base = city.level.base_of(self.storey).astype(np.float32)
        self._size = np.stack([city.floors.width[floors], city.floors.height[floors]], axis=1)
        self.cells = self._size[:, [1, 0, 1, 0]].ravel()
        self.length = self.cells * np.float32(self.cell)
        self._tints = city.buildings.tint.take(self.building, axis=0)
        self._corners: list[Floats] = []
        self._looks: list[Ints] = []

    def add(
        self,
        side: Ints,
        corners: tuple[Corner, Corner, Corner, Corner],
        tile: ArrayLike,
        *,
        tint: ArrayLike | None = None,
        cracks: ArrayLike = 0,
        indoors: bool = False,
        mitre: bool = True,
    ) -> None:
        """One quad on each of `side`. With no `tint` it takes its building's.

        `mitre` trims it along the diagonals at the side's ends, where it would cross the next side's.
        """
        if not len(side):
            return
        local = np.empty((3, 4, len(side)), np.float32)
        for index, (along, up, inward) in enumerate(corners):
            local[0, index], local[1, index], local[2, index] = along, up, inward
        if mitre:
            np.minimum(np.maximum(local[0], local[2]), self.length[side] - local[2], out=local[0])
        look = np.empty((7, len(side)), np.intp)
        look[0], look[1], look[2], look[3] = side, tile, cracks, indoors
        look[4:].T[:] = self._tints.take(floor_of(side), axis=0) if tint is None else tint
        self._corners.append(local)
        self._looks.append(look)

    def add_slabs(self, side: Ints, middle: Floats, axes: Floats, tile: ArrayLike, **looks: Any) -> None:
        """A box on each of `side`, about an (n, 3) `middle`. `axes` is (n, 3, 3): its half-edges, unmirrored."""
        for axis, way in itertools.product(range(3), (1, -1)):
            out, first, second = (axes[:, (axis + step) % 3] for step in range(3))
            square = [(-1, -1), (-1, 1), (1, 1), (1, -1)][::way]
            a, b, c, d = ((*(middle + way * out + u * first + v * second).T,) for u, v in square)
            self.add(side, (a, b, c, d), tile, mitre=False, **looks)

    def finish(self) -> FloorMeshes:
        if not self._looks:
            return FloorMeshes(join([]), np.zeros(len(self.floors), np.intp))
        look = np.concatenate(self._looks, axis=1)
        order = np.argsort(floor_of(look[0]), kind="stable")
        # Unlike an index, `take` keeps each row in one piece, which all that follows is quicker for.
        look = look.take(order, axis=1)
        side, tile, cracks, indoors = look[:4]
        along, up, inward = np.concatenate(self._corners, axis=2).take(order, axis=2)
        floor, facing = floor_of(side), facing_of(side)

        cell = np.float32(self.cell)
        height = np.float32(self.height)
        place = self.city.floors.x[self.floors], self.city.floors.y[self.floors]
        world = np.empty((3, 4, len(floor)), np.float32)
        for axis in (0, 1):
            start = ((place[axis][:, None] + model.SIDE_START[:, axis] * self._size[:, axis, None]) * cell).take(side)
            world[2 * axis] = start + _ALONG[axis].take(facing) * along - _OUTWARD[axis].take(facing) * inward
        storey = self.storey[floor]
        world[1] = self._base[floor] + up

        # Depth runs across the texture on the ends of walls, and up it on slabs and roofs.
        depth = inward - np.minimum(inward[0], inward[2])
        is_end = np.abs(along[0] - along[2]) < np.abs(up[0] - up[2])
        first_bay = first_bays(self.city, self.floors).astype(np.float32)[floor]
        uv = np.empty((2, 4, len(floor)), np.float32)
        uv[0] = ((along + depth * is_end) / cell + first_bay) / 2
        uv[1] = ((storey == 0) + np.float32(1) - (up + depth * ~is_end) / height) / 2

        legend = self.city.level.legend
        key_colours = np.array([legend.colour_of(kind.name) or _NO_KEY_COLOUR for kind in legend.building_types])
        keys = key_colours[self.city.buildings.type[self.building]].T.astype(np.uint8).take(floor, axis=1).T
        quads = make_quads(world.T, uv.T, tile, tint=look[4:].T, cracks=cracks, indoors=indoors, key_colour=keys)
        return FloorMeshes(quads, np.bincount(floor, minlength=len(self.floors)))
