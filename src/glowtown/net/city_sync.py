"""A city's damage as two tables: the wall pieces that aren't as they were built, and the floors that have failed."""

import hashlib

import numpy as np

from glowtown.city.damage import set_floors, set_walls
from glowtown.city.model import FULL_HEALTH, CityModel, FloorState
from glowtown.net.tables import Numbers, Table, TableReader

WALL_COLUMNS = 2
FLOOR_COLUMNS = 1


def plan_hash(city: CityModel) -> str:
    """Of the city as it was built, which the ids in the tables depend on."""
    walls = city.walls
    return _digest(city.surface, walls.x, walls.y, walls.floor, walls.material, walls.opening)


def city_hash(city: CityModel) -> str:
    """Of the city as it stands."""
    return _digest(city.walls.health, city.walls.boards, city.floors.state, city.collision, city.rubble)


class CitySource:
    """Each table is the same object until it changes."""

    def __init__(self, city: CityModel) -> None:
        self._city = city
        self._full = FULL_HEALTH[city.walls.material]
        self._columns: list[Numbers] = [city.walls.health, city.walls.boards, city.floors.state]
        self._gather()

    def update(self) -> None:
        if not all(map(np.array_equal, self._columns, self._seen)):
            self._gather()

    def _gather(self) -> None:
        self._seen = health, boards, state = [column.copy() for column in self._columns]
        hurt = np.flatnonzero((health != self._full) | (boards > 0))
        lost = np.flatnonzero(state)
        rows = np.column_stack([self._full[hurt] - health[hurt], boards[hurt]])
        self.walls = Table(hurt.astype(np.int32), rows.astype(np.int32))
        self.floors = Table(lost.astype(np.int32), state[lost, None].astype(np.int32))


class CityMirror:
    def __init__(self, city: CityModel) -> None:
        """The city may still have the damage of an earlier visit."""
        self._city = city
        self._walls = TableReader(WALL_COLUMNS, len(city.walls))
        self._floors = TableReader(FLOOR_COLUMNS, len(city.floors))
        self._stale = CitySource(city).walls.ids

    def read(self, walls: bytes, floors: bytes) -> None:
        city = self._city
        change = self._walls.read(walls)
        mended = np.concatenate([self._stale, change.gone]) if change else self._stale
        self._stale = self._stale[:0]
        if len(mended):
            set_walls(city, mended, FULL_HEALTH[city.walls.material[mended]], np.zeros(len(mended), np.int16))
        if change:
            ids = self._walls.ids[change.changed]
            lost, boards = self._walls.rows[change.changed].T
            full = FULL_HEALTH[city.walls.material[ids]]
            set_walls(city, ids, full - lost.clip(0, full), boards.clip(0, 32_767))
        if change := self._floors.read(floors):
            states = self._floors.rows[change.changed, 0]
            for floor, state in zip(self._floors.ids[change.changed], states, strict=True):
                if state > city.floors.state[floor]:
                    set_floors(city, np.array([floor]), FloorState(state))


def _digest(*columns: np.ndarray) -> str:
    return hashlib.sha256(b"".join(column.tobytes() for column in columns)).hexdigest()[:16]
