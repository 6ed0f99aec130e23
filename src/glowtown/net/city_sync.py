"""A city's damage as two tables: the wall pieces that aren't as they were built, and the floors that have failed.

Its strokes, and the damage to interiors and dressing, go as notes.
"""

import hashlib
from typing import Any

import numpy as np

from glowtown.city.damage import set_floors, set_walls
from glowtown.city.dressing.state import note_changes
from glowtown.city.interior.pieces import MOST_BARRICADE_HEALTH, InnerPiece, damaged_pieces, set_piece
from glowtown.city.model import FULL_HEALTH, CityModel, FloorState
from glowtown.city.painting import apply_stroke, checked_stroke
from glowtown.core import checks
from glowtown.net.tables import MOST_ROWS, Table, TableReader

WALL_COLUMNS = 2
FLOOR_COLUMNS = 1


def plan_hash(city: CityModel) -> str:
    """Of the city as it was built, which the ids in the tables depend on."""
    walls = city.walls
    columns = (
        column[: city.generated.walls] for column in (walls.x, walls.y, walls.floor, walls.material, walls.opening)
    )
    areas = [city.level.densities] if city.level.dressing_areas else []
    return _digest(city.generated.paint, np.array([city.level.dressing]), *areas, *columns)


def city_hash(city: CityModel) -> str:
    """Of the city as it stands."""
    rest = np.frombuffer(ascii([damaged_pieces(city), sorted(city.dressing_damage.items())]).encode(), np.uint8)
    return _digest(
        city.walls.health, city.walls.boards, city.floors.state, city.collision, city.rubble, city.surface, rest
    )


class CitySource:
    """Each table is the same object until it changes."""

    def __init__(self, city: CityModel) -> None:
        self._city = city
        self._revision = -1
        self._dressing: dict[int, int] = {}
        self.wrecks: dict[str, int] = {}
        self.update()

    def update(self) -> None:
        city = self._city
        if self._dressing != city.dressing_damage:
            self._dressing = dict(city.dressing_damage)
            self.wrecks = {str(key): lost for key, lost in self._dressing.items()}
        if self._revision == city.ground_revision:
            return
        self._revision = city.ground_revision
        health, boards, full = city.walls.health, city.walls.boards, FULL_HEALTH.take(city.walls.material)
        hurt = np.flatnonzero((health != full) | (boards > 0))
        lost = city.lost_floors()
        rows = np.column_stack([full[hurt] - health[hurt], boards[hurt]])
        self.walls = Table(hurt.astype(np.int32), rows.astype(np.int32))
        self.floors = Table(lost.astype(np.int32), city.floors.state[lost, None].astype(np.int32))
        self.inner = {str(piece.number): (health, boards) for piece, health, boards in damaged_pieces(city)}


class CityMirror:
    def __init__(self, city: CityModel) -> None:
        """The city may still have the damage of an earlier visit."""
        self._city = city
        self._walls = TableReader(WALL_COLUMNS, MOST_ROWS)
        self._floors = TableReader(FLOOR_COLUMNS, MOST_ROWS)
        earlier = CitySource(city)
        self._stale = earlier.walls.ids
        self._stale_notes = {"inner": dict.fromkeys(earlier.inner), "wrecks": dict.fromkeys(earlier.wrecks)}

    def read(self, walls: bytes, floors: bytes, notes: dict[str, Any]) -> None:
        city = self._city
        first, strokes = notes.get("strokes", (0, []))
        for values in strokes[max(len(city.strokes) - first, 0) :]:
            apply_stroke(city, checked_stroke(city, *values))
        self._read_inner(self._stale_notes.pop("inner", {}) | notes.get("inner", {}))
        self._read_wrecks(self._stale_notes.pop("wrecks", {}) | notes.get("wrecks", {}))
        change = self._walls.read(walls)
        mended = np.concatenate([self._stale, change.gone]) if change else self._stale
        self._stale = self._stale[:0]
        if len(mended := mended[city.floors.state[city.walls.floor[mended]] != FloorState.REMOVED]):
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
                    set_floors(city, np.array([floor]), FloorState(min(state, FloorState.FALLEN)))

    def _read_inner(self, changes: dict[str, Any]) -> None:
        for number, state in changes.items():
            if not ((piece := InnerPiece.numbered(int(number))) and piece.exists(self._city)):
                raise ValueError("it damages a piece that isn't there")
            health, boards = state or (piece.full_health, 0)
            health = checks.whole(health, "health", 0, piece.full_health)
            set_piece(self._city, piece, health, checks.whole(boards, "boards", 0, MOST_BARRICADE_HEALTH))

    def _read_wrecks(self, changes: dict[str, Any]) -> None:
        damage = self._city.dressing_damage
        keys = [checks.whole(int(key), "key", 0, 2**52) for key in changes]
        for key, lost in zip(keys, changes.values(), strict=True):
            damage[key] = checks.whole(lost or 0, "damage", 0, 2**15)
            if not lost:
                del damage[key]
        if len(damage) > MOST_ROWS:
            raise ValueError("it wrecks too many things")
        note_changes(self._city, keys)


def _digest(*columns: np.ndarray) -> str:
    return hashlib.sha256(b"".join(column.tobytes() for column in columns)).hexdigest()[:16]
