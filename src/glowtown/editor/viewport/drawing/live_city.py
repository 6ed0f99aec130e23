"""Keeps a renderer's city up with the document's. The last one stays on show until the next is whole."""

import time
from dataclasses import dataclass, replace

import numpy as np

from glowtown.city.clearings import MARK
from glowtown.city.generate import generate_city
from glowtown.city.geometry import ground
from glowtown.city.geometry.bed import mesh_bed
from glowtown.city.geometry.beyond import border
from glowtown.city.geometry.chunks import floors_by_chunk
from glowtown.city.model import CHUNK_CELLS, CityModel
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Bytes, Ints, grown
from glowtown.core.jobs import Job, JobRunner, Pending, drain
from glowtown.editor.viewport.poses import world_corners
from glowtown.editor.viewport.tool_context import ToolContext
from glowtown.gpu.device import Device, is_software
from glowtown.gpu.scoped import ResourceScope
from glowtown.level.legend import Paint
from glowtown.level.level import Level
from glowtown.mesh.quads import Quads, join, take
from glowtown.render.city.chunk_jobs import BuiltChunk, build_chunks, without_floors
from glowtown.render.city.meshes import CityMeshes
from glowtown.render.dressing import DressingChunks
from glowtown.render.renderer import Renderer

_LAND_TILES = Tile.MEADOW, Tile.PAVING, Tile.LAWN, Tile.ASPHALT
_SHORE_CELLS = 3


# Meshes one city after another, and redoes only what a repaint has changed.


@dataclass(frozen=True, eq=False)
class _Ground:
    tiles: Bytes
    shore: Bytes
    """The tiles near water and near the map's edge, which shape the banks and the country beyond."""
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
        """Whether its land is still in steps, with earlier kerbs and markings. Those cost as much as all the rest."""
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
    land = yield from _mesh_ground(city, before, drained)
    wanted = {_looks(city, floors): floors for floors in floors_by_chunk(city)}
    known = before.buildings if before else {}
    buildings = {}
    for looks, floors in wanted.items():
        chunk = known.get(looks) or (yield from build_chunks(city, [floors]))[0]
        buildings[looks] = replace(chunk, floors=floors)
    return MeshedCity(city, land, buildings)


def finish_draft(meshed: MeshedCity, drained: bool) -> Job[MeshedCity]:
    assert meshed.ground
    chunks = without_floors((yield from ground.mesh_ground(meshed.city, None, drained)))
    return replace(meshed, ground=replace(meshed.ground, chunks=chunks, is_draft=False))


def _mesh_ground(city: CityModel, before: MeshedCity | None, drained: bool) -> Job[_Ground]:
    tiles = ground.ground_tiles(city)
    shapes_beyond = grown(city.surface == Paint.WATER, _SHORE_CELLS)
    for side in range(4):
        border(shapes_beyond.view(np.uint8), side)[:] = True
    shore = np.where(shapes_beyond, tiles, np.uint8(ground.NOTHING))
    if before and (last := before.ground) and np.array_equal(last.shore, shore):
        is_draft = last.is_draft or not np.array_equal(last.tiles, tiles)
        return _Ground(tiles, shore, _repaved(city, tiles, last), last.beyond, is_draft)
    surroundings = ground.mesh_surroundings(city, drained)
    beyond = without_floors([surroundings, *((yield from mesh_bed(city)) if drained else ())])
    return _Ground(tiles, shore, without_floors((yield from ground.mesh_ground(city, None, drained))), beyond)


def _repaved(city: CityModel, tiles: Bytes, last: _Ground) -> list[BuiltChunk]:
    """The flat land afresh, with the kerbs and markings that it had."""
    if np.array_equal(tiles, last.tiles):
        return last.chunks
    cell = city.level.cell_metres
    before = join([chunk.meshes.quads for chunk in last.chunks])
    corners, tile = ground.rectangles(np.where(tiles == Tile.WATER, np.uint8(ground.NOTHING), tiles), cell, CHUNK_CELLS)
    kept: Quads = take(before, ~np.isin(before["tile"][:, 0], _LAND_TILES))
    return without_floors(ground.by_chunk(city, join([ground.textured(corners, cell, tile), kept])))


def _proportions(level: Level) -> object:
    return level.paint.shape, level.legend, level.seed, level.cell_metres, level.floor_metres


def _looks(city: CityModel, floors: Ints) -> bytes:
    buildings = city.floors.building[floors]
    walls = city.walls_of(floors)
    columns = [getattr(city.buildings, name)[buildings] for name in ("type", "facade", "tint", "floor_count")]
    columns += [getattr(city.floors, name)[floors] for name in ("x", "y", "width", "height", "blind_sides", "revision")]
    columns += [getattr(city.walls, name)[walls] for name in ("opening", "material", "health")]
    return b"".join(column.tobytes() for column in columns)


# Showing each in turn.

_CALM_SECONDS = 0.2
# A software renderer and the jobs share the cores, so frames drawn meanwhile would only delay a city this small.
_SOFTWARE_CELLS_AT_ONCE = 300 * 300


class LiveCity:
    def __init__(self, context: ToolContext, renderer: Renderer, device: Device, jobs: JobRunner) -> None:
        self._context = context
        self._renderer = renderer
        self._device = device
        self._jobs = jobs
        self._resources = ResourceScope(device)
        self._cells_at_once = _SOFTWARE_CELLS_AT_ONCE * is_software(device)
        self._coming: Pending[MeshedCity] | None = None
        self._shown: MeshedCity | None = None
        self._shown_at = 0.0
        self._cleared_for: object = None
        self._dressed: CityModel | None = None
        self._dressing: tuple[CityModel, Pending[DressingChunks]] | None = None

    @property
    def is_current(self) -> bool:
        return self._shown is not None and self._shown.city.level is self._context.document.level()

    @property
    def busy(self) -> bool:
        return not (self._shown and self.is_current and self._dressed is self._shown.city) or self._shown.is_draft

    @property
    def _is_calm(self) -> bool:
        return self.is_current and time.perf_counter() > self._shown_at + _CALM_SECONDS

    def update(self) -> None:
        if not (self.is_current or self._coming):
            level = self._context.document.level()
            job = mesh_level(level, self._shown, self._renderer.quality.per_pixel_lighting)
            if level.paint.size <= self._cells_at_once:
                self._show(drain(job))
            else:
                self._coming = self._jobs.submit(job)
        elif self._shown and self._shown.is_draft and self._is_calm and not self._coming:
            self._coming = self._jobs.submit(finish_draft(self._shown, self._renderer.quality.per_pixel_lighting))
        if (coming := self._coming) and coming.done():
            self._coming = None
            self._show(coming.result())
        self._follow_objects()
        self._redress()

    def _follow_objects(self) -> None:
        """Interiors and dressing keep out of their way, as they will in play. A drag is followed when it ends."""
        scene = self._context.scene
        if not self._shown or scene.is_held or self._cleared_for == (self._shown.city, scene.revision):
            return
        self._cleared_for = self._shown.city, scene.revision
        rows = np.flatnonzero(scene.owners >= 0)
        corners = world_corners(scene.entities.poses[rows], scene.boxes[rows])
        boxes = np.stack([corners.min(axis=1), corners.max(axis=1)], axis=1).round(3)
        marks = MARK + scene.entities.poses[rows, None, :3]
        self._shown.city.set_objects(np.where(scene.drawn[rows, None, None], boxes, marks))

    def _show(self, meshed: MeshedCity) -> None:
        before = self._resources
        self._resources = ResourceScope(self._device)
        meshes = CityMeshes(self._resources.device, meshed.city, self._jobs, built=meshed.chunks)
        self._renderer.use_city(self._resources.device, meshed.city, meshes, self._context.library.kits())
        before.close()
        self._shown = meshed
        self._shown_at = time.perf_counter()
        self._context.shown_city = meshed.city

    def _redress(self) -> None:
        """Trees, cars and lamplight wait until the brush rests."""
        dressing = self._renderer.painters.dressing
        if self._dressing and self._dressing[1].done():
            self._dressed, chunks = self._dressing
            self._dressing = None
            dressing.use_city(self._dressed, chunks.result())
        is_due = self._is_calm or self._dressed is None
        if self._shown and self._dressed is not self._shown.city and not self._dressing and is_due:
            self._dressing = self._shown.city, self._jobs.submit(dressing.chunks.redone_for(self._shown.city))
            self._renderer.relight()
