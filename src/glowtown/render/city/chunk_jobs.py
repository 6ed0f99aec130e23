"""Which of a city's chunks are meshed, and when: those nearest the start first, and on a huge map the rest on sight."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from glowtown.city.geometry.bed import mesh_bed
from glowtown.city.geometry.chunks import CHUNK_CELLS, floors_by_chunk
from glowtown.city.geometry.flats import Cell
from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.geometry.ground import mesh_region, mesh_surroundings
from glowtown.city.geometry.sides import FloorMeshes
from glowtown.city.model import CityModel
from glowtown.core.arrays import Floats, Ints, Vec3, split, starts_of
from glowtown.core.jobs import Job, JobRunner, Pending
from glowtown.mesh.quads import Quads
from glowtown.render.camera.cameras import roofline
from glowtown.render.camera.view import visible_boxes
from glowtown.render.city.chunk_buffer import faces_of

FLOORS_UNASKED = 50_000
"""How many are meshed whether or not anyone looks: all of a built-up map of 1024 x 1024 cells."""
# Enough that NumPy's work outweighs its overhead, and little enough to stay in the cache.
_FLOORS_PER_JOB = 800
_REGION_CELLS = 1024
_LARGE_BUILDING_CELLS, _LARGE_GROUND_CELLS = 128, 256  # more buildings than that would overfill a job
_JOBS_ON_SIGHT = 4  # at once, so that a glance across the map doesn't hold up what comes into view next
_SIGHT_MARGIN = 200.0  # so that a chunk is there before a walker sees it
_HOLE_MARGIN = 4.0  # a chunk's box must also hold faces that damage will add


@dataclass(frozen=True, eq=False)
class BuiltChunk:
    meshes: FloorMeshes
    floors: Ints
    revisions: Ints
    faces: Quads
    box: Floats


class ChunkJobs:
    def __init__(self, city: CityModel, jobs: JobRunner, view_rays: Floats | None, large: bool = False) -> None:
        """`large` chunks suit a graphics card, to which a draw costs more than a few thousand quads out of view."""
        self._city, self._jobs, self._view_rays = city, jobs, view_rays
        self._building_cells = _LARGE_BUILDING_CELLS if large else CHUNK_CELLS
        self._ground_cells = _LARGE_GROUND_CELLS if large else CHUNK_CELLS
        self._pending: list[Pending[list[BuiltChunk]]] = []
        self._nearest = self._pending.copy()
        self._unseen: list[Ints] = []
        self._unseen_boxes: Floats = np.empty((0, 2, 3))

    def start(self, drained: bool) -> None:
        city = self._city
        if not city.surface.size:
            return
        near, far = _regions(city)
        self._pending += [self._jobs.submit(self._build_ground(corner, drained)) for corner in near]
        chunks = _nearest_first(city, floors_by_chunk(city, self._building_cells))
        count = int(starts_of(np.array([*map(len, chunks)], np.intp)).searchsorted(FLOORS_UNASKED))
        self._unseen, self._unseen_boxes = chunks[count:], _boxes_round(city, chunks[count:])
        batches = _batches(chunks[:count])
        self._submit(batches[:1])
        self._pending.append(self._jobs.submit(self._build_surroundings(drained)))
        self._nearest = self._pending.copy()
        self._pending += [self._jobs.submit(self._build_bed())] if drained else []
        self._submit(batches[1:])
        self._pending += [self._jobs.submit(self._build_ground(corner, drained)) for corner in far]

    @property
    def has_surroundings(self) -> bool:
        return not self._nearest

    def look(self, eye: Vec3, matrix: Floats) -> None:
        """Start on the nearest chunks that have come into view, or nearly."""
        if not self._unseen or (free := _JOBS_ON_SIGHT - len(self._pending)) <= 0:
            return
        seen = np.flatnonzero(visible_boxes(matrix, self._unseen_boxes))
        if len(seen):
            seen = seen[np.argsort(np.abs(self._unseen_boxes[seen].mean(axis=1) - eye).sum(axis=1), kind="stable")]
            batches = _batches([self._unseen[index] for index in seen.tolist()])[:free]
            started = seen[: sum(map(len, batches))]
            self._submit(batches)
            self._unseen_boxes = np.delete(self._unseen_boxes, started, axis=0)
            for index in sorted(started.tolist(), reverse=True):
                del self._unseen[index]

    def finished(self, wait: bool) -> Iterator[list[BuiltChunk]]:
        """With `wait`, every chunk, seen or not. None is held once it has been handed over."""
        if wait and self._unseen:
            self._submit(_batches(self._unseen))
            self._unseen, self._unseen_boxes = [], self._unseen_boxes[:0]
        ready = [job for job in reversed(self._pending) if wait or job.done()]
        while ready:
            self._pending.remove(job := ready.pop())
            self._nearest = [other for other in self._nearest if other is not job]
            yield job.result()

    def _submit(self, batches: list[list[Ints]]) -> None:
        self._pending += [self._jobs.submit(build_chunks(self._city, batch, self._view_rays)) for batch in batches]

    def _build_ground(self, corner: Cell, drained: bool) -> Job[list[BuiltChunk]]:
        meshing = mesh_region(self._city, corner, _REGION_CELLS, self._view_rays, drained, self._ground_cells)
        return without_floors((yield from meshing))

    def _build_surroundings(self, drained: bool) -> Job[list[BuiltChunk]]:
        yield 0
        return without_floors([mesh_surroundings(self._city, drained)])

    def _build_bed(self) -> Job[list[BuiltChunk]]:
        return without_floors((yield from mesh_bed(self._city, self._ground_cells)))


def build_chunks(city: CityModel, chunks: list[Ints], view_rays: Floats | None = None) -> Job[list[BuiltChunk]]:
    # Revisions are read before health, so damage that lands meanwhile leaves the floor stale, not wrong.
    revisions = [city.floors.revision[floors] for floors in chunks]
    meshes = mesh_floors(city, np.concatenate(chunks), view_rays)
    yield 0.9
    counts = split(meshes.counts, [*map(len, chunks)])
    sizes = [int(part.sum()) for part in counts]
    all_faces = split(faces_of(meshes.quads), sizes)
    parts = zip(split(meshes.quads, sizes), counts, chunks, revisions, all_faces, strict=True)
    return [
        BuiltChunk(FloorMeshes(quads, each), floors, was, faces, _box(faces, _HOLE_MARGIN))
        for quads, each, floors, was, faces in parts
    ]


def without_floors(chunks: list[Quads]) -> list[BuiltChunk]:
    none = np.empty(0, np.intp)
    parts = [(quads, faces_of(quads)) for quads in chunks if len(quads)]
    return [BuiltChunk(FloorMeshes(quads, none), none, none, faces, _box(faces, 0)) for quads, faces in parts]


def _box(faces: Quads, margin: float) -> Floats:
    low, high = faces["low"].T.copy().min(axis=1), faces["high"].T.copy().max(axis=1)
    return np.array([low.astype(float) - margin, high.astype(float) + margin])


def _regions(city: CityModel) -> tuple[list[Cell], list[Cell]]:
    """The corners of the squares in which the ground is meshed: those round the start, and the rest, nearest first."""

    def metres_away(corner: Cell) -> float:
        gaps = (max(low - at, at - low - _REGION_CELLS, 0) for low, at in zip(corner, city.start, strict=True))
        return max(gaps) * city.level.cell_metres

    down, across = (range(0, cells, _REGION_CELLS) for cells in city.surface.shape)
    corners = sorted(((x, y) for y in down for x in across), key=metres_away)
    near = sum(metres_away(corner) <= _SIGHT_MARGIN for corner in corners)
    return corners[:near], corners[near:]


def _nearest_first(city: CityModel, chunks: list[Ints]) -> list[Ints]:
    sizes = np.array([*map(len, chunks)], np.intp)
    floors, distance = np.concatenate([np.empty(0, np.intp), *chunks]), np.zeros(len(chunks))
    for column, start in zip((city.floors.x, city.floors.y), city.start, strict=True):
        distance += np.abs(np.add.reduceat(column[floors].astype(float), starts_of(sizes)) / sizes - start)
    return [chunks[index] for index in np.argsort(distance, kind="stable").tolist()]


def _boxes_round(city: CityModel, chunks: list[Ints]) -> Floats:
    boxes, table = np.zeros((len(chunks), 2, 3)), city.floors
    floors, starts = np.concatenate([np.empty(0, np.intp), *chunks]), starts_of(np.array([*map(len, chunks)], np.intp))
    for axis, first, size in ((0, table.x[floors], table.width[floors]), (2, table.y[floors], table.height[floors])):
        boxes[:, 0, axis] = np.minimum.reduceat(first, starts) * city.level.cell_metres - _SIGHT_MARGIN
        boxes[:, 1, axis] = np.maximum.reduceat(first + size, starts) * city.level.cell_metres + _SIGHT_MARGIN
    boxes[:, 1, 1] = roofline(city)
    return boxes


def _batches(chunks: list[Ints]) -> list[list[Ints]]:
    batches: list[list[Ints]] = []
    for floors in chunks:
        if not batches or sum(map(len, batches[-1])) >= _FLOORS_PER_JOB:
            batches.append([])
        batches[-1].append(floors)
    return batches
