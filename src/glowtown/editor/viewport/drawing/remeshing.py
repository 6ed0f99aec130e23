"""Meshes one city after another, and redoes only what a repaint has changed."""

from dataclasses import dataclass, replace

import numpy as np

from glowtown.city.generate import generate_city
from glowtown.city.geometry.bed import mesh_bed
from glowtown.city.geometry.chunks import CHUNK_CELLS, floors_by_chunk
from glowtown.city.geometry.flats import NOTHING, grow, rectangles, textured
from glowtown.city.geometry.ground import by_chunk, ground_tiles, mesh_ground, mesh_surroundings
from glowtown.city.model import CityModel
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Bytes, Ints
from glowtown.core.jobs import Job
from glowtown.level.legend import Paint
from glowtown.level.level import Level
from glowtown.mesh.quads import Quads, join, take
from glowtown.render.city_meshes import BuiltChunk, build_chunks, without_floors

# Buildings pave the ground round them, and change nothing else about it.
_BARE_TILES = Tile.MEADOW, Tile.PAVING
_SHORE_CELLS = 3


@dataclass(frozen=True, eq=False)
class _Ground:
    tiles: Bytes
    shore: Bytes
    """The tiles near water, which shape its banks."""
    chunks: list[BuiltChunk]
    beyond: list[BuiltChunk]
    """The surroundings and the river beds."""


@dataclass(frozen=True, eq=False)
class MeshedCity:
    city: CityModel
    ground: _Ground | None
    buildings: dict[bytes, BuiltChunk]
    """By all that their looks depend on."""

    @property
    def chunks(self) -> list[BuiltChunk]:
        return [*(self.ground.chunks + self.ground.beyond if self.ground else ()), *self.buildings.values()]


def mesh_level(level: Level, before: MeshedCity | None, drained: bool) -> Job[MeshedCity]:
    city = generate_city(level)
    if not city.surface.size:
        return MeshedCity(city, None, {})
    if before and _proportions(before.city.level) != _proportions(level):
        before = None
    ground = yield from _mesh_ground(city, before, drained)
    wanted, known = (
        {_looks(city, floors): floors for floors in floors_by_chunk(city)},
        before.buildings if before else {},
    )
    buildings = {}
    for looks, floors in wanted.items():
        chunk = known.get(looks) or (yield from build_chunks(city, [floors]))[0]
        buildings[looks] = replace(chunk, floors=floors)
    return MeshedCity(city, ground, buildings)


def _mesh_ground(city: CityModel, before: MeshedCity | None, drained: bool) -> Job[_Ground]:
    tiles, last = ground_tiles(city), before and before.ground
    water = city.surface == Paint.WATER
    shore = np.where(grow(water, _SHORE_CELLS), tiles, np.uint8(NOTHING))
    if last and np.array_equal(last.shore, shore):
        beyond = last.beyond
        if before and np.array_equal(before.city.surface, city.surface):
            return _Ground(tiles, shore, _repaved(city, tiles, last), beyond)
    else:
        beyond = without_floors([mesh_surroundings(city, drained), *((yield from mesh_bed(city)) if drained else ())])
    return _Ground(tiles, shore, without_floors((yield from mesh_ground(city, None, drained))), beyond)


def _repaved(city: CityModel, tiles: Bytes, last: _Ground) -> list[BuiltChunk]:
    if np.array_equal(tiles, last.tiles):
        return last.chunks
    cell, before = city.level.cell_metres, join([chunk.meshes.quads for chunk in last.chunks])
    corners, tile = rectangles(np.where(np.isin(tiles, _BARE_TILES), tiles, np.uint8(NOTHING)), cell, CHUNK_CELLS)
    kept: Quads = take(before, ~np.isin(before["tile"][:, 0], _BARE_TILES))
    return without_floors(by_chunk(city, join([textured(corners, cell, tile), kept])))


def _proportions(level: Level) -> object:
    return level.paint.shape, level.legend, level.seed, level.cell_metres, level.floor_metres


def _looks(city: CityModel, floors: Ints) -> bytes:
    buildings, walls = city.floors.building[floors], city.walls_of(floors)
    columns = [getattr(city.buildings, name)[buildings] for name in ("type", "facade", "tint", "floor_count")]
    columns += [getattr(city.floors, name)[floors] for name in ("x", "y", "width", "height", "blind_sides", "revision")]
    columns += [getattr(city.walls, name)[walls] for name in ("opening", "material", "health")]
    return b"".join(column.tobytes() for column in columns)
