"""Agents' blows on walls and dressing, which are saved up, since each change makes routes and meshes stale."""

import math

import numpy as np

from glowtown.city.damage import damage_pieces
from glowtown.city.dressing import state as dressing
from glowtown.city.interior.pieces import InnerPiece
from glowtown.city.model import Side
from glowtown.sim.horde.floors import floor_on, piece_at
from glowtown.sim.horde.ground import GroundLink
from glowtown.world.crowd import Blows

_BATTER_TICKS = 6
_ANY_SIDE = -1
_SIDES = 5


class Battering:
    def __init__(self, link: GroundLink) -> None:
        self._link = link
        self._city = link.city
        self.blows: dict[int, float] = {}
        """Damage that has yet to be done. A key packs a layer, a side and a cell, or is the owner of some dressing."""

    def add(self, blows: Blows) -> None:
        rows, columns = self._city.surface.shape
        edges = [*((0, x, y, _ANY_SIDE, damage) for x, y, damage in blows.on_walls), *blows.on_edges]
        keyed = [
            (((layer * _SIDES + side + 1) * rows + y) * columns + x, damage) for layer, x, y, side, damage in edges
        ]
        for key, damage in keyed + [(owner, damage) for owner, damage in blows.on_obstacles if owner < 0]:
            self.blows[key] = self.blows.get(key, 0) + damage

    def step(self, tick: int) -> None:
        """Walls lose whole points, so what is left over waits for the next blow."""
        if tick % _BATTER_TICKS or not (due := sorted(key for key, damage in self.blows.items() if damage >= 1)):
            return
        city = self._city
        self._link.catch_up()
        amounts: dict[int, int] = {}
        for key in due:
            if key < 0:
                dressing.hurt_one(city, -key, math.floor(self.blows[key]))
            elif (piece := self._piece_of(key)) >= 0:
                amounts[piece] = amounts.get(piece, 0) + math.floor(self.blows[key])
        self.blows = {key: damage % 1 for key, damage in self.blows.items() if damage % 1}
        damage_pieces(city, amounts)
        outer = np.array([piece for piece in amounts if not InnerPiece.numbered(piece)], np.intp)
        self._link.catch_up(city.walls.y[outer].astype(np.intp) * city.surface.shape[1] + city.walls.x[outer])

    def _piece_of(self, key: int) -> int:
        city = self._city
        rest, cell = divmod(key, city.surface.size)
        layer, side = divmod(rest, _SIDES)
        y, x = divmod(cell, city.surface.shape[1])
        if not side and city.collision.item(y, x):
            return int(city.ground_wall.item(y, x))
        floor = floor_on(city, self._link.floors_under[layer]) if layer else city.floor_at(x, y, 0)
        pieces = (piece_at(city, floor, x, y, each) for each in ([side - 1] if side else Side) if floor >= 0)
        return next((piece for piece in pieces if piece >= 0), -1)
