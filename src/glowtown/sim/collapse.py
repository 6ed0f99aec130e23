"""Buildings feel the loss of their walls: pieces drop in chips and dust, and a failed floor brings down all above."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import numpy as np

from glowtown.city.damage import damage_walls, set_floors
from glowtown.city.dressing import state as dressing
from glowtown.city.interior.pieces import InnerPiece
from glowtown.city.model import ALONG, OUTWARD, SIDE_START, CityModel, FloorState, Material
from glowtown.city.roofs import roof_slopes
from glowtown.city.ruins import heap_height
from glowtown.core.arrays import Ints, float3
from glowtown.core.poses import POSITION
from glowtown.core.variety import fraction
from glowtown.sim.horde.hordes import Hordes
from glowtown.sim.scorching import scorch_ground
from glowtown.world.events import Collapse, Crush, WallsDestroyed
from glowtown.world.falls import Fall
from glowtown.world.particles import Burst
from glowtown.world.world import TICK_SECONDS, World

# By Material: how many pieces to each side a wall can lean on, and the least share of its wall that a floor needs.
_REACH = np.array([1, 1, 2, 1, 2])
_NEEDED = np.array([0.55, 0.6, 0.45, 0.5, 0.4])
_FEEL_TICKS = 5
_OUTRIGHT = 100_000
_IMPACT_DAMAGE = 13  # to each piece of the floor that they land on, for each floor that fell
_PIECE_DAMAGE = 30.0
_SPILL_DAMAGE = 40.0
_BURIAL_DAMAGE = 1000.0
_SPILL_METRES = 2.5
_WRECK_METRES = 3.0, 0.5, 9.0
"""How far round a fall street furniture is wrecked: at least, for each floor, and at most."""
_LEAN = 0.5
_SMOULDER_SECONDS = 9.0
_LIFTED_METRES = 1.5
"""A body that is further than this above a heap is clear of it."""
_CLEAR_METRES = 0.1
_DUST_EVERY_TICKS = 6

_COLOURS = {
    Material.BRICK: (0.72, 0.42, 0.32),
    Material.PLASTER: (0.93, 0.9, 0.84),
    Material.CONCRETE: (0.76, 0.75, 0.72),
    Material.GLASS: (0.42, 0.6, 0.76),
    Material.METAL: (0.66, 0.7, 0.74),
}
_DUST = (0.8, 0.75, 0.68, 0.62)
_SMOKE = (0.5, 0.47, 0.45, 0.2)
_GRAVITY = 14.0
_PIECES_SHOWN_A_TICK = 10


class Collapses:
    def __init__(self, city: CityModel, world: World, hordes: Hordes) -> None:
        self._city = city
        self._world = world
        self._hordes = hordes
        self._due: dict[int, int] = {}
        """The floors that have lost a piece, and the tick at which each will feel it."""

    def step(self) -> None:
        self._world.falls[:] = [fall for fall in self._world.falls if not self._city.is_removed(fall.floor)]
        for fall in list(self._world.falls):
            self._advance(fall)
        for floor in sorted(floor for floor, due in self._due.items() if due <= self._world.tick):
            del self._due[floor]
            self._test(floor)
        if broken := tuple(self._city.newly_broken):
            self._city.newly_broken.clear()
            self._world.events.append(WallsDestroyed(broken))
            self._world.add_bursts(_broken_inner_pieces(self._city, broken))
        if self._city.newly_destroyed:
            walls = np.concatenate(self._city.newly_destroyed)
            self._city.newly_destroyed.clear()
            self._world.events.append(WallsDestroyed(tuple(walls.tolist())))
            walls = walls[self._city.floors.state[self._city.walls.floor[walls]] == FloorState.STANDING]
            self._world.add_bursts(_broken_pieces(self._city, walls))
            for floor in set(self._city.walls.floor[walls].tolist()):
                self._due.setdefault(floor, self._world.tick + _FEEL_TICKS)

    def save(self) -> dict[str, Any]:
        """Floors go by their place, as damage does."""
        city = self._city
        floors = city.floors
        unfelt = {floor for walls in city.newly_destroyed for floor in city.walls.floor[walls].tolist()}
        due = dict.fromkeys(unfelt, self._world.tick + _FEEL_TICKS) | self._due

        def place(floor: int) -> list[int]:
            return [floors.x.item(floor), floors.y.item(floor), floors.storey.item(floor)]

        return {
            "lost": [[place(floor), floors.state.item(floor)] for floor in city.lost_floors().tolist()],
            "due": [[place(floor), tick] for floor, tick in sorted(due.items()) if not city.is_removed(floor)],
            "falls": [
                asdict(fall) | {"floor": place(fall.floor)}
                for fall in self._world.falls
                if not city.is_removed(fall.floor)
            ],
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
        if _has_failed(city, floor):
            self._begin(floor)
        elif len(loose := _unsupported_above(city, floor)):
            damage_walls(city, loose, np.full(len(loose), _OUTRIGHT))
            reach = city.level.cell_metres / 2
            for x, y, z in city.wall_positions(loose).tolist():
                self._crush(Crush((x - reach, z - reach, x + reach, z + reach), y, _PIECE_DAMAGE))

    def _begin(self, floor: int) -> None:
        city = self._city
        floors = _from_here_up(city, floor)
        set_floors(city, floors, FloorState.FALLING)
        left, top, right, bottom = _outline_of(city, floor)
        base = (left + right) / 2, city.level.base_of(city.floors.storey.item(floor)), (top + bottom) / 2
        walls = city.walls_of(floors[:1])
        x, _, z = float3((city.wall_positions(walls[city.walls.health[walls] == 0]) - base).mean(axis=0))
        metres = len(floors) * city.level.floor_metres + float(roof_slopes(city, floors[-1:])[1][0]) + 1.5
        # A squat building leans less, or its far side would rise into the air.
        slope = _LEAN * min(0.7 * metres / max(right - left, bottom - top), 1)
        if x * x + z * z < 1:  # it has failed evenly, and still has to go one way
            x, z = (fraction("lean", city.level.seed, floor, np.arange(2)) - 0.499999).tolist()
        scale = slope / math.sqrt(x * x + z * z)
        seconds = min(1.2 + 0.14 * len(floors), 4.0)
        fall = Fall(floor, len(floors), base, metres, self._world.tick * TICK_SECONDS, seconds, (x * scale, z * scale))
        self._world.falls.append(fall)
        self._world.events.append(Collapse(floor))
        self._hordes.noise((base[0], 0.0, base[2]), 2 * (right - left) + 60)

    def _advance(self, fall: Fall) -> None:
        city = self._city
        now = self._world.tick * TICK_SECONDS
        if round((now - fall.start_seconds) / TICK_SECONDS) % _DUST_EVERY_TICKS == 1:
            self._world.add_bursts(_dust(city, fall, fall.share_at(now)))
        speed = (fall.drop_at(now + TICK_SECONDS) - fall.drop_at(now)) / TICK_SECONDS
        self._hordes.carry_down(_outline_of(city, fall.floor), fall.base[1] + 0.1, speed)
        sunk = fall.floor + np.arange(min(int(fall.drop_at(now) / city.level.floor_metres + 0.5), fall.count))
        if len(crushed := sunk[city.floors.state[sunk] == FloorState.FALLING]):
            with self._lifting_bodies(_outline_of(city, fall.floor)):
                set_floors(city, crushed, FloorState.FALLEN)
            damage_walls(city, walls := city.walls_of(crushed), np.full(len(walls), _OUTRIGHT))
            if crushed[0] == fall.floor:
                self._land(fall)
        if fall.share_at(now) == 1:
            self._world.falls.remove(fall)
            self._world.add_bursts(_smoke(city, fall))

    @contextmanager
    def _lifting_bodies(self, outline: tuple[float, float, float, float]) -> Iterator[None]:
        """Loose bodies rise with a heap that grows meanwhile, or they would be shut in under its surface."""
        entities = self._world.entities
        left, back, right, front = outline
        rows = np.array(entities.rows(), np.intp)
        x, _, z = entities.poses[rows, :3].T
        loose = [
            (row, float3(entities.poses[row, :3]))
            for row in rows[(x > left) & (x < right) & (z > back) & (z < front)].tolist()
            if (body := entities.get(row, "body")) and body.kind in ("dynamic", "character")
        ]
        before = [heap_height(self._city, place[0], place[2]) for _, place in loose]
        yield
        for (row, (across, up, down)), was in zip(loose, before, strict=True):
            if was < (now := heap_height(self._city, across, down)) and -1 < up < now + _LIFTED_METRES:
                entities.place(row, POSITION, (across, max(up, was) + now - was + _CLEAR_METRES, down))

    def _land(self, fall: Fall) -> None:
        city = self._city
        left, top, right, bottom = inner = _outline_of(city, fall.floor)
        west, north, east, south = np.add(inner, np.array([-1, -1, 1, 1]) * _SPILL_METRES).tolist()
        height = fall.base[1] + fall.metres
        spill = _SPILL_DAMAGE * fall.count
        north_and_south = (west, north, east, top), (west, bottom, east, south)
        west_and_east = (west, top, left, bottom), (right, top, east, bottom)
        for strip in north_and_south + west_and_east:
            self._crush(Crush(strip, height, spill))
        least, each, most = _WRECK_METRES
        reach = min(least + each * fall.count, most)
        dressing.crush(city, (left - reach, top - reach, right + reach, bottom + reach), height / 2)
        if not city.floors.storey[fall.floor]:
            self._crush(Crush(inner, height, _BURIAL_DAMAGE))
            self._scorch(fall, reach)
            return
        self._crush(Crush(inner, height, _BURIAL_DAMAGE, lowest=fall.base[1] - 0.5))
        below = city.walls_of(np.array([fall.floor - 1]))
        chance = fraction("impact", city.level.seed, city.walls.x[below], city.walls.y[below], fall.count)
        damage_walls(city, below, np.ceil(_IMPACT_DAMAGE * fall.count * (0.3 + chance)))

    def _scorch(self, fall: Fall, reach: float) -> None:
        """At two places along each side."""
        city = self._city
        left, top, right, bottom = _outline_of(city, fall.floor)
        chances = fraction("burnt", city.level.seed, fall.floor, np.arange(8)[:, None], np.arange(2)).tolist()
        for index, (along, size) in enumerate(chances):
            side, half = divmod(index, 2)
            across, down = (SIDE_START[side] + ALONG[side] * ((half + along) / 2)).tolist()
            out_x, out_z = OUTWARD[side].tolist()
            place = left + across * (right - left) + out_x, 0.0, top + down * (bottom - top) + out_z
            scorch_ground(city, self._world, place, (2 + reach / 2) * (0.75 + 0.6 * size))

    def _crush(self, crush: Crush) -> None:
        self._world.events.append(crush)
        self._hordes.crush(crush)


def _has_failed(city: CityModel, floor: int) -> bool:
    """Whether it has lost too much of its wall to carry what stands on it."""
    health = city.walls.health[pieces := city.floors.pieces(floor)]
    return bool(np.count_nonzero(health) < _NEEDED[city.walls.material[pieces.start]] * len(health))


def _unsupported_above(city: CityModel, floor: int) -> Ints:
    """The pieces of the next floor that have no wall below them, nor near enough beside that."""
    floors = city.floors
    above = floor + 1
    if city.is_top(floor) or floors.state[above] != FloorState.STANDING:
        return np.empty(0, np.intp)
    if floors.wall_count[above] != floors.wall_count[floor]:  # a floor that stands back rests on the slab
        return np.empty(0, np.intp)
    lower, upper = city.walls_of(np.array([floor, above])).reshape(2, -1)
    stands = city.walls.health[lower] > 0
    reach = int(_REACH[city.walls.material[upper[0]]])
    held = np.logical_or.reduce([np.roll(stands, shift) for shift in range(-reach, reach + 1)])
    return np.asarray(upper[~held & (city.walls.health[upper] > 0)])


def _from_here_up(city: CityModel, floor: int) -> Ints:
    """It, and those above it that are in the same state."""
    building = city.floors.building[floor]
    floors = np.arange(floor, city.buildings.first_floor[building] + city.buildings.floor_count[building])
    return np.asarray(floors[city.floors.state[floors] == city.floors.state[floor]])


def _outline_of(city: CityModel, floor: int) -> tuple[float, float, float, float]:
    """Least x, least z, greatest x and greatest z."""
    return city.floors.area(floor).in_metres(city.level.cell_metres)


def _broken_pieces(city: CityModel, walls: Ints) -> list[Burst]:
    walls = walls[:_PIECES_SHOWN_A_TICK]
    bursts = []
    for wall, (x, y, z) in zip(walls.tolist(), city.wall_positions(walls).tolist(), strict=True):
        out_x, out_z = OUTWARD[city.walls.side[wall]].tolist()
        across = 0.8 * city.level.cell_metres
        extent = (across * abs(out_z), 0.8 * city.level.floor_metres, across * abs(out_x))
        outward = (out_x, 1, out_z)
        colour = _colour_of(city, city.walls.floor.item(wall))
        bursts += [
            Burst("chip", (x, y, z), 16, colour, 0.42, 7, 3.2, outward, extent, gravity=_GRAVITY),
            Burst("puff", (x, y, z), 3, _DUST, 1.7, 1.6, 2.5, outward, extent, growth=2.2, gravity=0.5),
        ]
    return bursts


def _broken_inner_pieces(city: CityModel, numbers: tuple[int, ...]) -> list[Burst]:
    bursts = []
    for piece in filter(None, map(InnerPiece.numbered, numbers[:_PIECES_SHOWN_A_TICK])):
        place = piece.position(city)
        extent = (0.5 * city.level.cell_metres, 0.6 * city.level.floor_metres, 0.5 * city.level.cell_metres)
        bursts += [
            Burst(
                "chip", place, 12, (*_COLOURS[piece.material], 1.0), 0.3, 4, 1.5, (0, 1, 0), extent, gravity=_GRAVITY
            ),
            Burst("puff", place, 2, _DUST, 1.2, 1.4, 1.0, (0, 0.5, 0), extent, growth=1.8, gravity=0.5),
        ]
    return bursts


def _dust(city: CityModel, fall: Fall, share: float) -> list[Burst]:
    """Squeezed out along each side, where the walls meet what they sink into."""
    left, top, right, bottom = _outline_of(city, fall.floor)
    x, y, z = fall.base
    colour = _colour_of(city, fall.floor)
    bursts = []
    size = min(2.6 + 0.25 * fall.count, 5) * (0.5 + 0.7 * share)
    for out_x, out_z in OUTWARD.tolist():
        place = x + out_x * (right - left) / 2, y + 1.2, z + out_z * (bottom - top) / 2
        extent = abs(out_z) * (right - left), 1.5, abs(out_x) * (bottom - top)
        count = int(max(extent) / 6) + 1
        push = 3 + 7 * share
        outward = out_x * push, 1.5 + 2 * share, out_z * push
        thrown = out_x * 2.5, 3.0, out_z * 2.5
        bursts += [
            Burst("puff", place, count, _DUST, size, 1.6 + 2.2 * share, 3, outward, extent, 2.3, -0.4, delay=0.2),
            Burst("chip", place, 5 * count, colour, 0.62, 9, 3.5, thrown, extent, gravity=_GRAVITY, delay=0.2),
        ]
    if share > 0.6:
        lot = (right - left) * 0.8, 1.0, (bottom - top) * 0.8
        count = int(lot[0] * lot[2] / 50) + 2
        bursts.append(Burst("puff", (x, y + 2, z), count, _DUST, size * 1.2, 3.5, 3, (0, 7, 0), lot, 2.2, -0.4))
    return bursts


def _smoke(city: CityModel, fall: Fall) -> list[Burst]:
    """A ruin smoulders for a while."""
    left, top, right, bottom = _outline_of(city, fall.floor)
    x, y, z = fall.base
    place = x, y + heap_height(city, x, z), z
    extent = 0.35 * (right - left), 1.0, 0.35 * (bottom - top)
    count = min(16 + 2 * fall.count, 40)
    return [
        Burst("puff", place, count, _SMOKE, 4.2, 4.5, 0.6, (0.8, 1.5, 0.4), extent, 2.0, -0.8, delay=_SMOULDER_SECONDS)
    ]


def _colour_of(city: CityModel, floor: int) -> tuple[float, ...]:
    material = Material(city.walls.material[city.floors.first_wall[floor]])
    return *(np.array(_COLOURS[material]) * city.buildings.tint[city.floors.building[floor]] / 255).tolist(), 1.0
