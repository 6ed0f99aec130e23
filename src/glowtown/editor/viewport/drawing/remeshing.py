"""Meshes one city after another, and redoes only what a repaint has changed."""

from dataclasses import dataclass, replace

import numpy as np

from glowtown.city.generate import generate_city
from glowtown.city.geometry.bed import mesh_bed
from glowtown.city.geometry.chunks import CHUNK_CELLS, floors_by_chunk
from glowtown.city.geometry.flats import NOTHING, rectangles, textured
from glowtown.city.geometry.ground import by_chunk, ground_tiles, mesh_ground, mesh_surroundings
from glowtown.city.model import CityModel
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Bytes, Ints, grown
from glowtown.core.jobs import Job
from glowtown.level.legend import Paint
from glowtown.level.level import Level
from glowtown.mesh.quads import Quads, join, take
from glowtown.render.city.chunk_jobs import BuiltChunk, build_chunks, without_floors

_LAND_TILES = Tile.MEADOW, Tile.PAVING, Tile.LAWN, Tile.ASPHALT
_SHORE_CELLS = 3


@dataclass(frozen=True, eq=False)
class _Ground:
    tiles: Bytes
    shore: Bytes
    """The tiles near water, which shape its banks."""
    chunks: list[BuiltChunk]
    beyond: list[BuiltChunk]
    """The surroundings and the river beds."""
    is_draft: bool = False


@dataclass(frozen=True, eq=False)
class MeshedCity:
    city: CityModel
    ground: _Ground | None
    buildings: dict[bytes, BuiltChunk]
    """By all that their looks depend on."""

    @property
    def is_draft(self) -> bool:
        """Whether its kerbs and markings are still those of earlier roads. They cost as much as all the rest."""
        return self.ground is not None and self.ground.is_draft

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


def finish_draft(meshed: MeshedCity, drained: bool) -> Job[MeshedCity]:
    assert meshed.ground
    chunks = without_floors((yield from mesh_ground(meshed.city, None, drained)))
    return replace(meshed, ground=replace(meshed.ground, chunks=chunks, is_draft=False))


def _mesh_ground(city: CityModel, before: MeshedCity | None, drained: bool) -> Job[_Ground]:
    tiles = ground_tiles(city)
    shore = np.where(grown(city.surface == Paint.WATER, _SHORE_CELLS), tiles, np.uint8(NOTHING))
    if before and (last := before.ground) and np.array_equal(last.shore, shore):
        is_draft = last.is_draft or not np.array_equal(last.tiles == Tile.ASPHALT, tiles == Tile.ASPHALT)
        return _Ground(tiles, shore, _repaved(city, tiles, last), last.beyond, is_draft)
    beyond = without_floors([mesh_surroundings(city, drained), *((yield from mesh_bed(city)) if drained else ())])
    return _Ground(tiles, shore, without_floors((yield from mesh_ground(city, None, drained))), beyond)


def _repaved(city: CityModel, tiles: Bytes, last: _Ground) -> list[BuiltChunk]:
    """The flat land afresh, with the kerbs and markings that it had."""
    if np.array_equal(tiles, last.tiles):
        return last.chunks
    cell, before = city.level.cell_metres, join([chunk.meshes.quads for chunk in last.chunks])
    corners, tile = rectangles(np.where(tiles == Tile.WATER, np.uint8(NOTHING), tiles), cell, CHUNK_CELLS)
    kept: Quads = take(before, ~np.isin(before["tile"][:, 0], _LAND_TILES))
    return without_floors(by_chunk(city, join([textured(corners, cell, tile), kept])))


def _proportions(level: Level) -> object:
    return level.paint.shape, level.legend, level.seed, level.cell_metres, level.floor_metres


def _looks(city: CityModel, floors: Ints) -> bytes:
    buildings, walls = city.floors.building[floors], city.walls_of(floors)
    columns = [getattr(city.buildings, name)[buildings] for name in ("type", "facade", "tint", "floor_count")]
    columns += [getattr(city.floors, name)[floors] for name in ("x", "y", "width", "height", "blind_sides", "revision")]
    columns += [getattr(city.walls, name)[walls] for name in ("opening", "material", "health")]
    return b"".join(column.tobytes() for column in columns)
