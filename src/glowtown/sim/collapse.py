"""Buildings feel the loss of their walls: loose pieces drop, and a floor that fails brings down all above it."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from glowtown.city.damage import damage_walls, set_floors
from glowtown.city.geometry.roofs import roof_slopes
from glowtown.city.model import CityModel
from glowtown.city.support import has_failed, unsupported_above
from glowtown.city.tables import FloorState
from glowtown.core.arrays import Ints, vec3
from glowtown.core.variety import fraction
from glowtown.sim import debris
from glowtown.world.events import Collapse, Crush, WallsDestroyed
from glowtown.world.falls import Fall
from glowtown.world.world import TICK_SECONDS

if TYPE_CHECKING:
    from glowtown.sim.simulation import Simulation

_FEEL_TICKS = 5
_OUTRIGHT = 100_000
_IMPACT_DAMAGE = 13  # to each piece of the floor that they land on, for each floor that fell
_PIECE_DAMAGE, _SPILL_DAMAGE, _BURIAL_DAMAGE = 30.0, 40.0, 1000.0
_SPILL_METRES = 2.5
_LEAN = 0.2
_DUST_EVERY_TICKS = 6


class Collapses:
    def __init__(self, play: "Simulation") -> None:
        self._play, self._city, self._world = play, play.city, play.world
        self._due: dict[int, int] = {}
        """The floors that have lost a piece, and the tick at which each will feel it."""

    def step(self) -> None:
        tick = self._world.tick
        for fall in list(self._world.falls):
            self._advance(fall)
        for floor in sorted(floor for floor, due in self._due.items() if due <= tick):
            del self._due[floor]
            self._test(floor)
        if self._city.newly_destroyed:
            walls = np.concatenate(self._city.newly_destroyed)
            self._city.newly_destroyed.clear()
            self._world.events.append(WallsDestroyed(tuple(walls.tolist())))
            walls = walls[self._city.floors.state[self._city.walls.floor[walls]] == FloorState.STANDING]
            self._world.add_bursts(debris.broken_pieces(self._city, walls))
            for floor in set(self._city.walls.floor[walls].tolist()):
                self._due.setdefault(floor, tick + _FEEL_TICKS)

    def save(self) -> dict[str, Any]:
        """Floors go by their place, as damage does."""
        city, floors = self._city, self._city.floors
        unfelt = {floor for walls in city.newly_destroyed for floor in city.walls.floor[walls].tolist()}
        due = dict.fromkeys(unfelt, self._world.tick + _FEEL_TICKS) | self._due

        def place(floor: int) -> list[int]:
            return [floors.x.item(floor), floors.y.item(floor), floors.storey.item(floor)]

        return {
            "lost": [[place(floor), floors.state.item(floor)] for floor in np.flatnonzero(floors.state).tolist()],
            "due": [[place(floor), tick] for floor, tick in sorted(due.items())],
            "falls": [asdict(fall) | {"floor": place(fall.floor)} for fall in self._world.falls],
        }

    def restore(self, saved: dict[str, Any]) -> None:
        """Once the walls' damage has been."""
        city = self._city
        city.newly_destroyed.clear()
        self._due = {floor: int(tick) for place, tick in saved["due"] if (floor := city.floor_at(*place)) >= 0}
        for values in saved["falls"]:
            floor = city.floor_at(*values["floor"])
            if floor >= 0 and values["count"] <= len(_from_here_up(city, floor)):
                tuples = {"floor": floor, "base": tuple(values["base"]), "lean": tuple(values["lean"])}
                self._world.falls.append(Fall(**values | tuples))
        for floor, state in [(city.floor_at(*place), state) for place, state in saved["lost"]]:
            if floor >= 0:  # all above it too, in case the building has grown since
                set_floors(city, _from_here_up(city, floor), FloorState(state))

    def _test(self, floor: int) -> None:
        city = self._city
        if city.floors.state[floor] != FloorState.STANDING:
            return
        if has_failed(city, floor):
            self._begin(floor)
        elif len(loose := unsupported_above(city, floor)):
            damage_walls(city, loose, np.full(len(loose), _OUTRIGHT))
            reach = city.level.cell_metres / 2
            for x, y, z in city.wall_positions(loose).tolist():
                self._crush(Crush((x - reach, z - reach, x + reach, z + reach), y, _PIECE_DAMAGE))

    def _begin(self, floor: int) -> None:
        city, height = self._city, self._city.level.floor_metres
        floors = _from_here_up(city, floor)
        set_floors(city, floors, FloorState.FALLING)
        left, top, right, bottom = debris.outline_of(city, floor)
        base = (left + right) / 2, city.floors.storey.item(floor) * height, (top + bottom) / 2
        walls = city.walls_of(floors[:1])
        x, _, z = vec3((city.wall_positions(walls[city.walls.health[walls] == 0]) - base).mean(axis=0))
        # A wide building leans less, or its far side would rise into the air.
        scale = _LEAN / max((x * x + z * z) ** 0.5, 1) * min(14 / max(right - left, bottom - top), 1)
        metres = len(floors) * height + float(roof_slopes(city, floors[-1:])[1][0]) + 1.5
        seconds = min(1.3 + 0.09 * len(floors), 2.4)
        fall = Fall(floor, len(floors), base, metres, self._world.tick * TICK_SECONDS, seconds, (x * scale, z * scale))
        self._world.falls.append(fall)
        self._world.events.append(Collapse(floor))
        self._play.horde.noise(base, 2 * (right - left) + 60)

    def _advance(self, fall: Fall) -> None:
        city, now = self._city, self._world.tick * TICK_SECONDS
        if round((now - fall.start_seconds) / TICK_SECONDS) % _DUST_EVERY_TICKS == 1:
            self._world.add_bursts(debris.dust(city, fall, fall.share_at(now)))
        sunk = fall.floor + np.arange(min(int(fall.drop_at(now) / city.level.floor_metres + 0.5), fall.count))
        if len(crushed := sunk[city.floors.state[sunk] == FloorState.FALLING]):
            set_floors(city, crushed, FloorState.FALLEN)
            damage_walls(city, walls := city.walls_of(crushed), np.full(len(walls), _OUTRIGHT))
            if crushed[0] == fall.floor:
                self._land(fall)
        if fall.share_at(now) == 1:
            self._world.falls.remove(fall)

    def _land(self, fall: Fall) -> None:
        city = self._city
        left, top, right, bottom = inner = debris.outline_of(city, fall.floor)
        west, north, east, south = np.add(inner, np.array([-1, -1, 1, 1]) * _SPILL_METRES).tolist()
        height, spill = fall.base[1] + fall.metres, _SPILL_DAMAGE * fall.count
        for strip in (
            (west, north, east, top),
            (west, bottom, east, south),
            (west, top, left, bottom),
            (right, top, east, bottom),
        ):
            self._crush(Crush(strip, height, spill))
        if not city.floors.storey[fall.floor]:
            self._crush(Crush(inner, height, _BURIAL_DAMAGE))
            return
        self._world.events.append(Crush(inner, height, _BURIAL_DAMAGE, lowest=fall.base[1] - 0.5))
        below = city.walls_of(np.array([fall.floor - 1]))
        luck = fraction("impact", city.level.seed, city.walls.x[below], city.walls.y[below], fall.count)
        damage_walls(city, below, np.ceil(_IMPACT_DAMAGE * fall.count * (0.3 + luck)))

    def _crush(self, crush: Crush) -> None:
        self._world.events.append(crush)
        self._play.horde.crush(*crush.area, crush.damage)


def _from_here_up(city: CityModel, floor: int) -> Ints:
    """It, and those above it that are in the same state."""
    building, state = city.floors.building[floor], city.floors.state
    floors = np.arange(floor, city.buildings.first_floor[building] + city.buildings.floor_count[building])
    same: Ints = floors[state[floors] == state[floor]]
    return same
