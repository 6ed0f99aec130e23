"""The jobs that mesh a city's chunks, as it is loaded and as its ground is painted."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.geometry import outlines
from glowtown.city.geometry.bed import REACH_CELLS, mesh_bed, mesh_bed_square
from glowtown.city.geometry.chunks import Cell, floors_by_chunk
from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.geometry.ground import cells_under, mesh_region, mesh_surroundings
from glowtown.city.geometry.sides import FloorMeshes
from glowtown.city.model import CHUNK_CELLS, CityModel
from glowtown.core.arrays import Float3, Floats, Ints, split, starts_of
from glowtown.core.jobs import Job, JobRunner, Pending
from glowtown.mesh.quads import Quads, join
from glowtown.render.camera.cameras import roofline
from glowtown.render.camera.view import visible_boxes
from glowtown.render.city.chunk_buffer import faces_of

FLOORS_UNASKED = 50_000
"""How many are meshed whether or not anyone looks: all of a built-up map of 1024 x 1024 cells."""
# Enough that NumPy's work outweighs its overhead, and little enough to stay in the cache.
_FLOORS_PER_JOB = 800
_REGION_CELLS = 1024
_LARGE_BUILDING_CELLS = 128
_LARGE_GROUND_CELLS = 256  # more buildings than that would overfill a job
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
    place: Hashable = None
    """For the ground: which part of it this is. It replaces any that was made for the same place from an older map."""
    strokes: int = 0
    """How many the map had."""


class ChunkJobs:
    """Which chunks are meshed, and when: those nearest the start first, and on a huge map the rest on sight."""

    def __init__(self, city: CityModel, jobs: JobRunner, view_rays: Floats | None, large: bool = False) -> None:
        """`large` chunks suit a graphics card, to which a draw costs more than a few thousand quads out of view."""
        self._city = city
        self._jobs = jobs
        self._view_rays = view_rays
        self._building_cells = _LARGE_BUILDING_CELLS if large else CHUNK_CELLS
        self._ground_cells = _LARGE_GROUND_CELLS if large else CHUNK_CELLS
        self._pending: list[Pending[list[BuiltChunk]]] = []
        self._nearest = self._pending.copy()
        self._repainted: dict[Area | None, bool] = {}
        """The squares of ground that are due, with None for all beyond the map, and whether they are drained."""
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
        self._unseen = chunks[count:]
        self._unseen_boxes = _boxes_round(city, chunks[count:])
        batches = _batches(chunks[:count])
        self._submit(batches[:1])
        self._pending.append(self._jobs.submit(self._build_surroundings(drained)))
        self._nearest = self._pending.copy()
        self._pending += [self._jobs.submit(self._build_bed())] if drained else []
        self._submit(batches[1:])
        self._pending += [self._jobs.submit(self._build_ground(corner, drained)) for corner in far]

    @property
    def has_surroundings(self) -> bool:
        """Whether the ground and the buildings nearest the start are in."""
        return not self._nearest

    @property
    def is_idle(self) -> bool:
        return not self._pending

    def repaint(self, area: Area, drained: bool) -> None:
        """Meshes the ground afresh, wherever a change to these cells can show."""
        city = self._city
        near = area.grown(outlines.REACH_CELLS)  # further than a bridge, a lane line or a bank can change
        squares = [*near.on_map(city.surface.shape).squares(self._ground_cells)]
        is_at_edge = area.grown(REACH_CELLS + 2).on_map(city.surface.shape) != area.grown(REACH_CELLS + 2)
        self._repainted |= dict.fromkeys([*squares, *[None] * is_at_edge], drained)

    def look(self, eye: Float3, matrix: Floats) -> None:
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
            self._unseen = []
            self._unseen_boxes = self._unseen_boxes[:0]
        # Strokes that come together share a job.
        for square, drained in self._repainted.items():
            self._pending.append(
                self._jobs.submit(self._rebuild_square(square, drained) if square else self._rebuild_beyond(drained))
            )
        self._repainted.clear()
        ready = [job for job in reversed(self._pending) if wait or job.done()]
        while ready:
            self._pending.remove(job := ready.pop())
            self._nearest = [other for other in self._nearest if other is not job]
            yield job.result()

    def _submit(self, batches: list[list[Ints]]) -> None:
        self._pending += [self._jobs.submit(build_chunks(self._city, batch, self._view_rays)) for batch in batches]

    def _build_ground(self, corner: Cell, drained: bool) -> Job[list[BuiltChunk]]:
        strokes = len(self._city.strokes)
        chunks = yield from mesh_region(self._city, corner, _REGION_CELLS, self._view_rays, drained, self._ground_cells)
        return [_placed(quads, ("land", self._square_of(quads)), strokes) for quads in chunks]

    def _build_surroundings(self, drained: bool) -> Job[list[BuiltChunk]]:
        strokes = len(self._city.strokes)
        yield 0
        return [_placed(mesh_surroundings(self._city, drained), "surroundings", strokes)]

    def _build_bed(self) -> Job[list[BuiltChunk]]:
        strokes = len(self._city.strokes)
        *chunks, beyond = (yield from mesh_bed(self._city, self._ground_cells)) or [join([])]
        return [
            *(_placed(quads, ("bed", self._square_of(quads)), strokes) for quads in chunks),
            _placed(beyond, "bed", strokes),
        ]

    def _rebuild_square(self, square: Area, drained: bool) -> Job[list[BuiltChunk]]:
        strokes = len(self._city.strokes)
        corner = square.x, square.y
        land = yield from mesh_region(self._city, corner, square.width, self._view_rays, drained, square.width)
        bed = (yield from mesh_bed_square(self._city, square)) if drained else join([])
        return [_placed(join(land), ("land", corner), strokes), _placed(bed, ("bed", corner), strokes)]

    def _rebuild_beyond(self, drained: bool) -> Job[list[BuiltChunk]]:
        strokes = len(self._city.strokes)
        bed = (yield from mesh_bed(self._city, self._ground_cells))[-1:] if drained else []
        return [*(yield from self._build_surroundings(drained)), _placed(join(bed), "bed", strokes)]

    def _square_of(self, quads: Quads) -> Cell:
        x, y = (cell.item() // self._ground_cells * self._ground_cells for cell in cells_under(self._city, quads[:1]))
        return x, y


def _placed(quads: Quads, place: Hashable, strokes: int) -> BuiltChunk:
    """It may have no quads."""
    none = np.empty(0, np.intp)
    faces = faces_of(quads)
    box = _box(faces, 0) if len(quads) else np.zeros((2, 3))
    return BuiltChunk(FloorMeshes(quads, none), none, none, faces, box, place, strokes)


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
    return [_placed(quads, None, 0) for quads in chunks if len(quads)]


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
    floors = np.concatenate([np.empty(0, np.intp), *chunks])
    distance = np.zeros(len(chunks))
    for column, start in zip((city.floors.x, city.floors.y), city.start, strict=True):
        distance += np.abs(np.add.reduceat(column[floors].astype(float), starts_of(sizes)) / sizes - start)
    return [chunks[index] for index in np.argsort(distance, kind="stable").tolist()]


def _boxes_round(city: CityModel, chunks: list[Ints]) -> Floats:
    boxes = np.zeros((len(chunks), 2, 3))
    table = city.floors
    floors = np.concatenate([np.empty(0, np.intp), *chunks])
    starts = starts_of(np.array([*map(len, chunks)], np.intp))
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
