"""Joins a city to an AI back end: changes to the ground go one way, and blows on walls come back."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from glowtown.city.damage import damage_walls
from glowtown.city.model import DOOR_WIDTH, RUBBLE_SPEED, WALL_METRES, CityModel
from glowtown.level.legend import Paint
from glowtown.world.crowd import Column, Ground

if TYPE_CHECKING:
    from glowtown.ai.interface import Ai

_BATTER_TICKS = 6
"""Blows are saved up, since every change to the city makes work for flow fields, physics and drawing."""


def ground_of(city: CityModel) -> Ground:
    return Ground(
        cell_metres=city.level.cell_metres,
        water=city.surface == Paint.WATER,
        rooms=city.building_at,
        walls=city.collision,
        resistance=city.resistance,
        rubble=city.rubble,
        rubble_speed=RUBBLE_SPEED,
        wall_metres=WALL_METRES,
        door_share=DOOR_WIDTH,
    )


class GroundLink:
    def __init__(self, city: CityModel, ai: "Ai") -> None:
        self._city = city
        self.ai = ai
        self._grids: tuple[Column, Column, Column] = city.collision, city.resistance, city.rubble
        self._seen = [grid.copy() for grid in self._grids]
        self._revision = city.ground_revision
        self.blows: dict[int, float] = {}
        """Damage that has yet to be done, by cell in reading order."""
        ai.begin(ground_of(city))

    def catch_up(self) -> None:
        if self._revision == self._city.ground_revision:
            return
        self._revision = self._city.ground_revision
        differs = np.zeros(self._city.surface.shape, bool)
        for grid, seen in zip(self._grids, self._seen, strict=True):
            differs |= grid != seen
        self._pass_on(np.flatnonzero(differs))

    def add_blows(self, blows: Iterable[tuple[int, int, float]]) -> None:
        for x, y, damage in blows:
            cell = y * self._city.surface.shape[1] + x
            self.blows[cell] = self.blows.get(cell, 0) + damage

    def batter(self, tick: int) -> None:
        """Walls lose whole points, so what is left over waits for the next blow."""
        if tick % _BATTER_TICKS or not (due := sorted(cell for cell, damage in self.blows.items() if damage >= 1)):
            return
        self.catch_up()
        amounts = np.array([math.floor(self.blows[cell]) for cell in due])
        self.blows = {cell: damage % 1 for cell, damage in self.blows.items() if damage % 1}
        cells = np.array(due)
        stands = self._city.collision.take(cells) > 0
        if not damage_walls(self._city, self._city.ground_wall.take(cells[stands]), amounts[stands]):
            # Nothing else can have changed, which saves comparing the whole map.
            self._revision = self._city.ground_revision
            self._pass_on(cells[stands])

    def _pass_on(self, cells: Column) -> None:
        if len(cells):
            y, x = np.divmod(cells, self._city.surface.shape[1])
            for grid, seen in zip(self._grids, self._seen, strict=True):
                seen[y, x] = grid[y, x]
            self.ai.ground_changed(x, y)
