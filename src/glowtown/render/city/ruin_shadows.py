"""Draws the nearest ruins into the sun's depth picture, where blocks stand in only for floors that stand."""

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.model import CityModel
from glowtown.city.ruins import floors_with_stumps
from glowtown.gpu.device import BufferId, Device, Draw, TextureId, upload
from glowtown.mesh.quads import indices_of
from glowtown.render.city.chunk_buffer import CITY_VERTEX
from glowtown.render.passes import Pass

_MOST_RUINS = 8
_REACH_CELLS = 60
_SQUARE_CELLS = 8
"""The choice is made again when the camera has moved into another square of this side."""


class RuinShadows:
    def __init__(self, device: Device, city: CityModel) -> None:
        self._device = device
        self._city = city
        self._chosen_for: object = None
        self._meshes: dict[tuple[int, int], tuple[BufferId, BufferId, int]] = {}
        """By floor and revision: the vertices, the indices, and how many of those there are."""

    def draws(self, shadow: Pass, tiles: TextureId) -> list[Draw]:
        city = self._city
        if not city.floors_lost:
            return []
        x, y = (int(at / city.level.cell_metres // _SQUARE_CELLS) * _SQUARE_CELLS for at in shadow.view.eye[::2])
        # A heap that is still growing would be meshed over and over.
        falling = [city.floors.building.item(fall.floor) for fall in shadow.snapshot.falls]
        if self._chosen_for != (state := (x, y, city.revision, falling)):
            self._chosen_for = state
            self._choose(Area(x, y, _SQUARE_CELLS, _SQUARE_CELLS), falling)
        pipeline = shadow.pipeline("city", CITY_VERTEX)
        return [
            Draw(pipeline, vertices, count, indices, textures=(tiles,))
            for vertices, indices, count in self._meshes.values()
        ]

    def _choose(self, square: Area, falling: list[int]) -> None:
        table = self._city.floors
        floors = floors_with_stumps(self._city, square.grown(_REACH_CELLS))
        floors = floors[(table.storey[floors] == 0) & ~np.isin(table.building[floors], falling)]
        distance = np.abs(table.x[floors] - float(square.x)) + np.abs(table.y[floors] - float(square.y))
        nearest = floors[np.argsort(distance, kind="stable")[:_MOST_RUINS]]
        wanted = {*zip(nearest.tolist(), table.revision[nearest].tolist(), strict=True)}
        for key in self._meshes.keys() - wanted:
            for buffer in self._meshes.pop(key)[:2]:
                self._device.destroy(buffer)
        for key in wanted - self._meshes.keys():
            quads = mesh_floors(self._city, np.array(key[:1])).quads
            indices = upload(self._device, "indices", indices_of(np.arange(len(quads))))
            self._meshes[key] = upload(self._device, "vertices", quads), indices, 6 * len(quads)
