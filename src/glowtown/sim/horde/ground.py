"""Joins a level to an AI back end, and keeps it up with damage, paint and bodies.

The back end knows the ground and the outer walls from the start. It learns of the dressing as walkers come near, of a
building's inside as one enters, and of an upper floor when something is there. What it has learnt is saved.
"""

import itertools
from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.dressing import state as dressing
from glowtown.city.interior.pieces import has_stairs
from glowtown.city.interior.stairs import flight_of, stairs_of
from glowtown.city.model import CHUNK_CELLS, DOOR_WIDTH, DRESSING_CELLS, RUBBLE_SPEED, WALL_METRES, CityModel
from glowtown.city.roofs import top_of
from glowtown.core.arrays import Float3, Floats, Ints, cells_of
from glowtown.level.legend import Paint
from glowtown.sim.horde import floors as upstairs
from glowtown.sim.horde.floors import GROUND
from glowtown.sim.horde.footprints import BodyFootprints, of_dressing
from glowtown.sim.horde.obstacles import ObstacleLink
from glowtown.world.crowd import STEP_METRES, Column, Ground
from glowtown.world.entities import Entities
from glowtown.world.heaps import heap_heights
from glowtown.world.layers import Layer, Link, Spot, Stairway

if TYPE_CHECKING:
    from glowtown.ai.interface import Ai, AiExtras

_NEAR_CELLS = 4
"""The dressing is learnt before a walker is this near to its chunk."""


def ground_of(city: CityModel) -> Ground:
    return Ground(
        cell_metres=city.level.cell_metres,
        water=city.surface == Paint.WATER,
        rooms=city.building_at,
        walls=city.collision.copy(),
        resistance=city.resistance.copy(),
        rubble=city.rubble.copy(),
        rubble_speed=RUBBLE_SPEED,
        wall_metres=WALL_METRES,
        door_share=DOOR_WIDTH,
        floor_metres=city.level.floor_metres,
    )


class GroundLink:
    def __init__(self, city: CityModel, entities: Entities, ai: "Ai") -> None:
        self.city = city
        self.ai = ai
        self.extras = cast("AiExtras", ai) if hasattr(ai, "add_layer") else None
        self.grounds = [ground_of(city)]
        """By layer."""
        self.floors_under = [GROUND]
        self.footing_revision = 0
        """Rises when an upper layer loses some of what it had to stand on."""
        self._layer_on = {GROUND: 0}
        self._inner_walls, self._inner_resistance = np.zeros_like(city.collision), np.zeros_like(city.resistance)
        self._buildings: dict[int, None] = {}
        self._chunks: dict[Area, None] = {}
        self._stairways: dict[int, Stairway] = {}
        self._is_unknown = np.ones(city.surface.shape, bool)
        self._revision = city.ground_revision
        self._changes = len(city.changes)
        self._bodies = BodyFootprints(entities)
        self._obstacles = self.extras and ObstacleLink(self.extras, city.level.floor_metres)
        ai.begin(self.grounds[0])

    # Following changes

    def catch_up(self, only_cells: Ints | None = None) -> None:
        """With `only_cells`, which are in reading order, no other outer wall on the ground can have changed."""
        city = self.city
        while self._changes < len(city.changes):
            self._changes += 1
            area, kind = city.changes[self._changes - 1]
            if kind == "paint":
                self._repaint(area)
            self._redress(area.grown(DRESSING_CELLS))
        if self._revision != city.ground_revision:
            touched = itertools.takewhile(lambda item: item[1] > self._revision, reversed(city.touched.items()))
            floors = sorted(floor for floor, _ in touched)
            self._revision = city.ground_revision
            self._follow_floors([floor for floor in floors if city.floors.building.item(floor) in self._buildings])
            self._pass_on_ground(self._differing(np.s_[:, :]) if only_cells is None else only_cells)
        if self._obstacles and (changes := self._bodies.changes()):
            self._obstacles.set({("body", row): footprints for row, footprints in changes.items()})

    def _follow_floors(self, floors: list[int]) -> None:
        city = self.city
        for floor in floors:
            if not city.floors.storey.item(floor):
                self._write_ground_floor(floor)
            elif floor - 1 in self._layer_on:
                self._write_layer(floor - 1)
            if floor in self._layer_on:
                self._write_layer(floor)
        for building in sorted({city.floors.building.item(floor) for floor in floors}):
            self._write_stairs(building)
        self._set_dressing([], [floor for floor in floors if not city.stands(floor)])

    def _repaint(self, area: Area) -> None:
        city = self.city
        window = area.window
        ground = self.grounds[0]
        ground.water[window] = city.surface[window] == Paint.WATER
        y, x = cells_of(np.ones_like(ground.water[window]))
        self._pass_on_ground((y + area.y) * city.surface.shape[1] + x + area.x)
        self._find_unknown(area)

    def _redress(self, area: Area) -> None:
        city = self.city
        buildings = [building for building in city.buildings_in(area) if building in self._buildings]
        floors = [floor for building in buildings for floor in city.floors_of(building) if self._is_in_use(floor)]
        self._set_dressing([chunk for chunk in area.squares(CHUNK_CELLS) if chunk in self._chunks], floors)

    def _differing(self, window: tuple[slice, slice]) -> Ints:
        """The cells of a window, in the map's reading order, that the back end has wrong."""
        city = self.city
        ground = self.grounds[0]
        differs = (city.collision[window] | self._inner_walls[window]) != ground.walls[window]
        differs |= np.maximum(city.resistance[window], self._inner_resistance[window]) != ground.resistance[window]
        y, x = cells_of(differs | (city.rubble[window] != ground.rubble[window]))
        return np.asarray((y + (window[0].start or 0)) * city.surface.shape[1] + x + (window[1].start or 0))

    def _pass_on_ground(self, cells: Ints) -> None:
        if len(cells):
            city = self.city
            ground = self.grounds[0]
            at = y, x = np.divmod(cells, city.surface.shape[1])
            ground.walls[at] = city.collision[at] | self._inner_walls[at]
            ground.resistance[at] = np.maximum(city.resistance[at], self._inner_resistance[at])
            ground.rubble[at] = city.rubble[at]
            self.ai.ground_changed(x, y)

    def _write_ground_floor(self, floor: int) -> None:
        city = self.city
        window = city.floors.area(floor).window
        # What has been painted over one lot may have been built on and entered since.
        is_own = ~np.isin(city.building_at[window], [*self._buildings.keys() - {city.floors.building.item(floor)}])
        walls, resistance = upstairs.inner_grids(city, floor)
        np.copyto(self._inner_walls[window], walls, where=is_own)
        np.copyto(self._inner_resistance[window], resistance, where=is_own)
        self._pass_on_ground(self._differing(window))

    def _write_layer(self, under: int) -> None:
        assert self.extras
        ground = self.grounds[layer := self._layer_on[under]]
        void, walls, resistance = upstairs.layer_grids(self.city, under)
        y, x = cells_of((void != ground.water) | (walls != ground.walls) | (resistance != ground.resistance))
        self.footing_revision += bool((void & ~ground.water).any())
        ground.water[:], ground.walls[:], ground.resistance[:] = void, walls, resistance
        if len(x):
            area = self.city.floors.area(under)
            self.extras.layer_changed(layer, x + area.x, y + area.y)

    def _write_stairs(self, building: int) -> None:
        """Whoever walks down a flight that is gone drops onto the next that stands."""
        city = self.city
        if not (self.extras and self._obstacles and (stairs := stairs_of(city, building))):
            return
        landing = 0
        has_changed = False
        for floor in itertools.takewhile(self._is_in_use, city.floors_of(building)):
            if not (flight := flight_of(city, floor)):
                break
            lower = self._layer_on[floor - 1] if city.floors.storey.item(floor) else 0
            stands = has_stairs(city, floor)
            landing = lower if stands else landing
            links = []
            if (upper := self._layer_on.get(floor)) and city.stands(floor):
                links = [Link(upper, *stairs.head, (stairs.up + 2) % 4, landing)]
                links += [Link(lower, *stairs.cell(stairs.cells), stairs.up, upper)] * stands
            cells = [stairs.cell(along + 1) for along in range(stairs.cells * stands)]
            stairway = Stairway(layer=lower, cells=cells, up=stairs.up, plane=flight.plane, links=links)
            if (before := self._stairways.get(floor)) != stairway:
                has_changed |= not before or before.cells != cells
                self._stairways[floor] = stairway
                self.extras.set_stairway(floor, stairway)
        if has_changed:
            self._obstacles.refresh(stairs.well)

    def _set_dressing(self, chunks: list[Area], floors: list[int]) -> None:
        if self._obstacles and (chunks or floors):
            sources: dict[Hashable, Floats] = {
                floor: of_dressing(dressing.indoors(self.city, floor)) for floor in floors
            }
            sources |= {chunk: of_dressing(dressing.outdoors(self.city, chunk, chunk.grown(1))) for chunk in chunks}
            self._obstacles.set(sources)

    def _is_in_use(self, floor: int) -> bool:
        """Of a building that has been entered."""
        return not self.city.floors.storey.item(floor) or floor - 1 in self._layer_on

    # Learning

    def learn_at(self, position: Column) -> bool:
        """Of what is round (2, n) places on the map. Returns whether there was anything."""
        city = self.city
        if not city.surface.size:
            return False
        whole = (position * np.float32(1 / city.level.cell_metres)).astype(np.intp)
        cells = whole[1] * city.surface.shape[1]
        cells += whole[0]
        if not (is_unknown := self._is_unknown.take(cells, mode="clip")).any():
            return False
        y, x = np.divmod(np.unique(cells[is_unknown].clip(0, city.surface.size - 1)), city.surface.shape[1])
        near = [
            self._chunks_at(x + dx, y + dy) for dx in (-_NEAR_CELLS, _NEAR_CELLS) for dy in (-_NEAR_CELLS, _NEAR_CELLS)
        ]
        corners = np.unique(np.concatenate(near), axis=0).tolist()
        self.learn(
            [Area(left, top, CHUNK_CELLS, CHUNK_CELLS) for left, top in corners],
            np.unique(city.building_at[y, x]).tolist(),
        )
        return True

    def learn(self, chunks: list[Area], buildings: list[int]) -> None:
        city = self.city
        chunks = [chunk for chunk in chunks if chunk not in self._chunks]
        buildings = [building for building in buildings if building >= 0 and building not in self._buildings]
        self._chunks |= dict.fromkeys(chunks)
        self._buildings |= dict.fromkeys(buildings)
        for building in buildings:
            self._write_ground_floor(city.floors_of(building)[0])
            self._write_stairs(building)
        self._set_dressing(chunks, [city.floors_of(building)[0] for building in buildings])
        for area in [*(chunk.grown(_NEAR_CELLS) for chunk in chunks), *map(city.buildings.area, buildings)]:
            self._find_unknown(area)

    def layer_on(self, under: int) -> int:
        """It is added if need be, with those below it. A tiled roof gives -1, and a plain back end has only 0."""
        city = self.city
        if under in self._layer_on or not (self.extras and self._obstacles):
            return self._layer_on.get(under, 0)
        self.learn([], [building := city.floors.building.item(under)])
        for floor in upstairs.storeys_up_to(city, under):
            if floor not in self._layer_on and upstairs.is_walkable(city, floor):
                self._add_layer(floor, building)
        return self._layer_on.get(under, -1)

    def _add_layer(self, under: int, building: int) -> None:
        assert self.extras and self._obstacles
        city = self.city
        void, walls, resistance = upstairs.layer_grids(city, under)
        rooms, rubble = np.full(void.shape, building, np.int32), np.zeros_like(walls)
        ground = replace(self.grounds[0], water=void, rooms=rooms, walls=walls, resistance=resistance, rubble=rubble)
        self._layer_on[under] = len(self.grounds)
        self.grounds.append(ground)
        self.floors_under.append(under)
        area = city.floors.area(under)
        self.extras.add_layer(Layer(x=area.x, y=area.y, base=top_of(city, under), ground=ground))
        self._obstacles.add_layer(area.in_metres(city.level.cell_metres), top_of(city, under))
        self._write_stairs(building)
        self._set_dressing([], [under + 1] * (not city.is_top(under)))

    def _chunks_at(self, x: Ints, y: Ints) -> Ints:
        """(n, 2): the corner of the chunk of each cell, or of the nearest on the map."""
        rows, columns = self.city.surface.shape
        cells = np.stack([x.clip(0, columns - 1), y.clip(0, rows - 1)], axis=1)
        return np.asarray(cells // CHUNK_CELLS * CHUNK_CELLS)

    def _find_unknown(self, area: Area) -> None:
        city = self.city
        area = area.on_map(city.surface.shape)
        lots = city.building_at[area.window]
        self._is_unknown[area.window] = (lots >= 0) & ~np.isin(lots, [*self._buildings])
        for chunk in area.grown(_NEAR_CELLS).on_map(city.surface.shape).squares(CHUNK_CELLS):
            if chunk not in self._chunks:
                self._is_unknown[chunk.grown(_NEAR_CELLS).window] = True

    def save(self) -> dict[str, Any]:
        """Each floor has its place, by which a load can tell that the city is still the same."""
        floors = self.city.floors

        def placed(floor: int) -> list[int]:
            return [floor, *floors.area(floor), floors.storey.item(floor)]

        return {
            "chunks": [chunk[:2] for chunk in self._chunks],
            "entered": [placed(self.city.floors_of(building)[0]) for building in self._buildings],
            "layers": [*map(placed, self.floors_under[1:])],
        }

    @staticmethod
    def fits(city: CityModel, saved: dict[str, Any]) -> bool:
        floors = city.floors
        placed = [*saved["entered"], *saved["layers"]]
        return all(
            0 <= row < len(floors) and [*floors.area(row), floors.storey.item(row)] == place for row, *place in placed
        )

    def restore(self, saved: dict[str, Any]) -> None:
        """A save that `fits`, to a new link."""
        buildings = [self.city.floors.building.item(floor) for floor, *_ in saved["entered"]]
        self.learn([Area(x, y, CHUNK_CELLS, CHUNK_CELLS) for x, y in saved["chunks"]], buildings)
        for floor, *_ in saved["layers"]:
            self.layer_on(floor)

    # Questions

    def layer_at(self, position: Float3) -> int:
        return self.layer_on(upstairs.floor_under(self.city, position))

    def bases(self) -> Floats:
        """The height of each layer."""
        return np.array([0.0, *(top_of(self.city, under) for under in self.floors_under[1:])])

    def heights(self, position: Column, layer: Column) -> Floats:
        """Of what there is to stand on at (2, n) places."""
        heights: Floats = self.bases().take(layer)
        x, y = position // self.city.level.cell_metres
        if self.city.floors_lost:
            heights += heap_heights(self.city.rubble, self.city.level.cell_metres, *position) * (layer == 0)
        layers = set(np.unique(layer).tolist())
        for stairway in (each for each in self._stairways.values() if each.layer in layers):
            across, down, level = stairway.plane
            for column, row in stairway.cells:
                rows = np.flatnonzero((x == column) & (y == row) & (layer == stairway.layer))
                heights[rows] = across * position[0, rows] + down * position[1, rows] + level
        return heights

    def have_footing(self, position: Column, layer: Column) -> Column:
        """For (2, n) places. On the ground, every place counts."""
        has_footing: Column = layer == 0
        for each in np.unique(layer[~has_footing]).tolist():
            rows = np.flatnonzero(layer == each)
            left, top, width, height = self.city.floors.area(self.floors_under[each])
            x, y = (position[:, rows] // self.city.level.cell_metres).astype(np.intp) - np.array([[left], [top]])
            is_inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
            has_footing[rows[is_inside]] = ~self.grounds[each].water[y[is_inside], x[is_inside]]
        return has_footing

    def layers_below(self) -> Ints:
        """By layer: the next one down."""
        storey = self.city.floors.storey
        return np.array([0, *(self._layer_on[under - 1] if storey[under] else 0 for under in self.floors_under[1:])])

    def find_path(self, start: Float3, goal: Float3, reach: float, through_walls: bool = False) -> list[Float3] | None:
        """What lies along a path is learnt, and it is found again, until it holds no surprise."""
        self.catch_up()
        ends = [Spot(x, z, self.layer_at((x, y, z))) for x, y, z in (start, goal)]
        if min(end.layer for end in ends) < 0:
            return None
        self.learn_at(np.array([end[:2] for end in ends], np.float32).T.clip(0, 1e6))
        while True:
            if self.extras:
                walk = self.extras.find_walk(ends[0], ends[1], reach, through_walls)
                corners = None if walk is None else [Spot(*corner) for corner in walk]
            else:
                flat = self.ai.find_path(start[::2], goal[::2], reach)
                corners = None if flat is None else [Spot(x, z, 0) for x, z in flat]
            if not corners or not (self.city.surface.size and self.learn_at(_points_along([ends[0], *corners]))):
                return None if corners is None else self._with_heights(self._over_heaps(ends[0], corners))

    def _over_heaps(self, start: Spot, corners: list[Spot]) -> list[Spot]:
        """With more corners where it crosses a heap, so that the straight lines between them keep to its surface."""
        city = self.city
        if not city.floors_lost:
            return corners
        spots = []
        for before, corner in itertools.pairwise([start, *corners]):
            if not (before.layer or corner.layer):
                x, z = _points_along([before, corner]).astype(np.float64)
                is_raised = heap_heights(city.rubble, city.level.cell_metres, x, z) > STEP_METRES / 2
                kept = np.flatnonzero(is_raised[:-2] | is_raised[1:-1] | is_raised[2:])[::2] + 1
                spots += [Spot(*place, 0) for place in zip(x[kept].tolist(), z[kept].tolist(), strict=True)]
            spots.append(corner)
        return spots

    def _with_heights(self, spots: list[Spot]) -> list[Float3]:
        columns = np.reshape(spots, (-1, 3)).T
        heights = self.heights(columns[:2], columns[2].astype(np.intp)).tolist()
        return [(spot.x, height, spot.z) for spot, height in zip(spots, heights, strict=True)]


def _points_along(corners: list[Spot]) -> Column:
    """(2, n), at most a metre apart."""
    lines = itertools.pairwise(np.array(corners)[:, :2])
    return np.concatenate([np.linspace(a, b, int(np.abs(b - a).sum()) + 2) for a, b in lines]).T.astype(np.float32)
