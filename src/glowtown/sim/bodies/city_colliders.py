"""Keeps the parts of the city that are near bodies in the physics world, and no others."""

import itertools
import math

import numpy as np

from glowtown.city.model import CityModel
from glowtown.core.arrays import Floats
from glowtown.physics.interface import FASTEST
from glowtown.sim.bodies.city_shapes import GROUND_CELLS, WATER_METRES, floor_body, ground_body, solid_state
from glowtown.sim.bodies.table import BodyTable
from glowtown.world.events import CITY
from glowtown.world.world import TICK_SECONDS

_TILE_METRES = 8.0
_MARGIN_METRES = FASTEST * TICK_SECONDS + 1
_MOST_RINGS = 32
_AXIS_TILES = 1 << 15
_TIDY_TICKS = 60

_Square = tuple[int, int]


class CityColliders:
    """Space is cut into cubic tiles. A body asks for a zone: its own tile, and enough rings of tiles round it."""

    def __init__(self, city: CityModel, table: BodyTable) -> None:
        self._city, self._table = city, table
        self._zones: dict[float, tuple[list[int], list[_Square]]] = {}
        self._floors: dict[int, tuple[int | None, bytes]] = {}
        """The body of each, unless it is gone, and which of its pieces stood then."""
        self._revisions: dict[int, int] = {}
        self._ground: dict[_Square, int] = {}
        self._revision = city.revision
        self._untidy_ticks: int | None = None

    def update(self) -> None:
        """Before a step."""
        rows = self._table.take_travellers()
        if not self._city.surface.size:
            return
        if self._revision != self._city.revision:
            self._revision, revisions = self._city.revision, self._city.floors.revision
            for floor in [floor for floor, seen in self._revisions.items() if revisions[floor] != seen]:
                self._build_floor(floor)
        if len(rows):
            for zone in sorted(self._zones_of(rows) - self._zones.keys()):
                self._add_zone(zone)
        if self._untidy_ticks is not None:
            self._untidy_ticks += 1
            if self._untidy_ticks > _TIDY_TICKS:
                self._tidy()

    def tidy_soon(self) -> None:
        self._untidy_ticks = self._untidy_ticks or 0

    def _zones_of(self, rows: np.ndarray) -> set[float]:
        """A zone is one number, which a float64 holds exactly: its rings, and then its tile's x, y and z."""
        x, y, z = np.floor(self._table.entities.poses[rows, :3] / _TILE_METRES + _AXIS_TILES // 2).T
        rings: Floats = np.minimum(np.ceil((self._table.radii[rows] + _MARGIN_METRES) / _TILE_METRES), _MOST_RINGS)
        return set((((rings * _AXIS_TILES + x) * _AXIS_TILES + y) * _AXIS_TILES + z).tolist())

    def _add_zone(self, zone: float) -> None:
        city, rings = self._city, int(zone) // _AXIS_TILES**3
        x, y, z = (int(zone) // _AXIS_TILES**power % _AXIS_TILES - _AXIS_TILES // 2 for power in (2, 1, 0))

        def span(tile: int, metres: float) -> range:
            low, high = (tile - rings) * _TILE_METRES, (tile + rings + 1) * _TILE_METRES
            return range(math.floor(low / metres), math.ceil(high / metres))

        columns, rows, storeys = (
            span(x, city.level.cell_metres),
            span(z, city.level.cell_metres),
            span(y, city.level.floor_metres),
        )
        window = city.building_at[max(rows.start, 0) : max(rows.stop, 0), max(columns.start, 0) : max(columns.stop, 0)]
        lowest = max(storeys.start - math.ceil(4 / city.level.floor_metres), 0)  # a roof rises up to four metres
        floors = [
            int(city.buildings.first_floor[building]) + storey
            for building in sorted(set(window.ravel().tolist()) - {-1})
            for storey in range(lowest, min(storeys.stop, int(city.buildings.floor_count[building])))
        ]
        side, heights = GROUND_CELLS * city.level.cell_metres, span(y, 1.0)
        near_ground = heights.start <= 0 and heights.stop >= -WATER_METRES
        squares = list(itertools.product(span(x, side), span(z, side))) if near_ground else []
        self._zones[zone] = floors, squares
        for floor in floors:
            if floor not in self._floors:
                self._build_floor(floor)
        for square in squares:
            if square not in self._ground:
                self._ground[square] = self._table.insert(ground_body(city, *square), CITY)
        self.tidy_soon()

    def _build_floor(self, floor: int) -> None:
        city = self._city
        self._revisions[floor] = int(city.floors.revision[floor])
        state = solid_state(city, floor)
        handle, built = self._floors.get(floor, (None, None))
        # Cracks change only its look, and mustn't wake what lies on it.
        if state != built:
            if handle is not None:
                self._table.discard(handle)
            self._floors[floor] = self._table.insert(floor_body(city, floor), CITY) if state else None, state

    def _tidy(self) -> None:
        self._untidy_ticks = None
        wanted = self._zones_of(np.flatnonzero(self._table.radii))
        self._zones = {zone: parts for zone, parts in self._zones.items() if zone in wanted}
        for floor in sorted(self._floors.keys() - {floor for floors, _ in self._zones.values() for floor in floors}):
            del self._revisions[floor]
            if (handle := self._floors.pop(floor)[0]) is not None:
                self._table.discard(handle)
        for square in sorted(self._ground.keys() - {each for _, squares in self._zones.values() for each in squares}):
            self._table.discard(self._ground.pop(square))
