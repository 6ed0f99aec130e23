"""Where bodies meet water: the height of its surface, and the solid stonework of ponds."""

import numpy as np

from glowtown.city.geometry.bed import wet_cells
from glowtown.city.geometry.shore import WATER_LEVEL
from glowtown.city.model import CityModel
from glowtown.core.arrays import Bools, Floats
from glowtown.physics.interface import Body, Shape
from glowtown.sim.bodies.table import BodyTable
from glowtown.world.events import CITY
from glowtown.world.ponds import BED_METRES, FREEBOARD_METRES, RIM_METRES, Basin

_STONES = 20
_FOOTING_METRES = 0.1


class Waters:
    def __init__(self, city: CityModel, table: BodyTable) -> None:
        self._city, self._table = city, table
        self._wet: Bools | None = None
        self._ponds: tuple[Basin, ...] = ()
        self._solids: dict[Basin, int] = {}
        self._discs: Floats = np.empty((5, 0))
        """Rows of x, the bed's height, z, the radius and the water's height."""

    def follow(self, ponds: tuple[Basin, ...]) -> list[Basin]:
        """Builds and removes stonework. Returns the ponds that are new."""
        if ponds is self._ponds:
            return []
        for gone in [pond for pond in self._ponds if pond not in ponds]:
            self._table.discard(self._solids.pop(gone))
        new = [pond for pond in ponds if pond not in self._solids]
        self._solids |= {pond: self._table.insert(_stonework(pond), CITY) for pond in new}
        self._ponds = ponds
        self._discs = np.array([(*pond.position, pond.radius, pond.water_height) for pond in ponds]).reshape(-1, 5).T
        return new

    def surfaces(self, places: Floats, reach: Floats) -> Floats | None:
        """For (n, 3) places, the height of the water that each may touch, or NaN. None stands for all NaN."""
        lowest = places[:, 1] - reach
        low = np.flatnonzero(lowest < WATER_LEVEL) if self._city.surface.size else ()
        if not len(low) and not self._ponds:
            return None
        heights = np.full(len(places), np.nan)
        if len(low):
            wet = self._wet = wet_cells(self._city) if self._wet is None else self._wet
            cells = (places[low, ::-2] / self._city.level.cell_metres).clip(0, np.array(wet.shape) - 1).astype(np.intp)
            heights[low] = np.where(wet[cells[:, 0], cells[:, 1]], WATER_LEVEL, np.nan)
        if self._ponds:
            x, bed, z, radius, top = self._discs
            across, down = places[:, :1] - x, places[:, 2:] - z
            inside = (
                (across * across + down * down < radius * radius) & (places[:, 1:2] > bed) & (lowest[:, None] < top)
            )
            heights = np.fmax(heights, np.fmax.reduce(np.where(inside, top, np.nan), axis=1))
        return heights


def _stonework(pond: Basin) -> Body:
    """A ring of stones on a slab."""
    # Rounded, since sines differ in their last bits from one platform to another.
    angles = np.arange(_STONES + 1) * (2 * np.pi / _STONES)
    ring = np.stack([np.sin(angles), 0 * angles, np.cos(angles)], axis=1).round(5)
    inner, outer, top = pond.radius * 1.01, pond.radius * 1.01 + RIM_METRES, pond.depth + FREEBOARD_METRES

    def prism(outline: Floats, low: float, high: float) -> Shape:
        points = np.concatenate([outline + np.array([0, height, 0]) for height in (low, high)])
        middle, (wide, tall, deep) = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0).tolist()
        return Shape("convex", (wide, tall, deep), tuple(middle.tolist()), (points - middle).astype(np.float32))

    stones = [prism(np.concatenate([ring[i : i + 2] * inner, ring[i : i + 2] * outer]), 0, top) for i in range(_STONES)]
    slab = prism(ring[:-1] * outer, -_FOOTING_METRES, BED_METRES)
    return Body("static", (slab, *stones), (*pond.position, 0.0, 0.0, 0.0, 1.0))
