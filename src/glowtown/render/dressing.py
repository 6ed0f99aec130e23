"""Draws the city's dressing: one instanced draw for each shape, kept from frame to frame while it holds good.

It selects what is worth drawing generously, so that a selection lasts while the camera moves and turns a little.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.dressing.modelling import DETAILS, FAR, Shape
from glowtown.city.dressing.placement import WOODS_CELLS, dress
from glowtown.city.dressing.shapes import shape_of
from glowtown.city.dressing.state import already_dressed, as_it_stands
from glowtown.city.dressing.things import ARE_SOLID, FIRST_INDOORS, THING, Kind, Things, are_held_up
from glowtown.city.interior.furniture import furniture_of
from glowtown.city.model import CHUNK_CELLS, CityModel, FloorState
from glowtown.city.rays import Cut
from glowtown.core.arrays import Bools, Floats, Ints, differs_from_previous, runs
from glowtown.core.jobs import Job, JobRunner, Pending
from glowtown.gpu.device import BufferId, Device, Draw, GrowingBuffer, Layout, PipelineId, upload
from glowtown.render.camera.cameras import roofline
from glowtown.render.camera.frustum import Frustum, PassCache
from glowtown.render.camera.view import visible_boxes
from glowtown.render.city.falling import ride_down
from glowtown.render.passes import Pass

MOST_IN_VIEW = 120
MOST_KEPT = 160
_JOBS_AT_ONCE = 4
_OVERHANG_METRES = 25.0  # crowns, shadows and reflections reach out of their chunk

_SIZES = {
    Kind.OAK: 6.0, Kind.LIME: 4.6, Kind.POPLAR: 5.0, Kind.PINE: 5.6, Kind.BUSH: 1.7, Kind.LAMP: 2.2,
    Kind.SALOON: 3.0, Kind.HATCHBACK: 3.0, Kind.VAN: 3.0, Kind.AWNING: 2.6, Kind.SIGN: 1.6, Kind.VENT: 0.9,
    Kind.AIR_CONDITIONER: 1.6, Kind.TANK: 2.8, Kind.STAIR_HEAD: 2.8, Kind.SKYLIGHT: 2.2, Kind.PLANTER: 1.4,
    Kind.CHIMNEY: 1.6, Kind.STUMP: 1.0, Kind.WRECK: 1.6,
}  # fmt: skip
_SIZE_METRES = np.array([_SIZES.get(kind, 2.4) for kind in Kind], np.float32)
LARGEST_METRES = 1.1 * max(_SIZES.values())

_LEAST_PIXELS = np.array([42.0, 15.0, 3.0], np.float32)  # for each level of detail
_RADIUS = 0.75  # of a sphere that holds a thing, as a share of its height
_BUDGET_STEP = 0.85
_FURTHEST_METRES = 650.0  # from the ground; more from the air
_HEIGHTS = np.array(
    [8.0 if kind <= Kind.PINE else 5.0 if kind == Kind.LAMP else 3.4 if kind < FIRST_INDOORS else 2.2 for kind in Kind],
    np.float32,
)

_VERTEX: Layout = (("float", 3), ("byte", 4), ("ubyte", 4))
_INSTANCE: Layout = (("float", 4), ("float", 3), ("float", 2), ("float", 4))
_SURE_METRES = 28.0
"""Within this of the camera's subject, nothing solid is left out to save triangles."""


class _Chunk(NamedTuple):
    dressed: Things
    layout_revision: int | None
    things: Things
    """Those that are there now, the largest first."""
    negated_sizes: Floats


def apparent_sizes(things: Things) -> Floats:
    """How large each looks, in metres: a thin post counts for less than its height."""
    return np.asarray(_SIZE_METRES[things["kind"]] * things["scale"][:, 0])


class DressingChunks:
    """Dresses chunks of the map as the camera comes near them, and forgets those that it has left."""

    def __init__(self, city: CityModel, jobs: JobRunner) -> None:
        self._city = city
        self._jobs = jobs
        spans = (range(-WOODS_CELLS // CHUNK_CELLS, -(-(n + WOODS_CELLS) // CHUNK_CELLS)) for n in city.surface.shape)
        self._corners = np.stack(np.meshgrid(*spans)[::-1], axis=-1).reshape(-1, 2) * CHUNK_CELLS
        self._boxes = np.zeros((len(self._corners), 2, 3))
        self._boxes[..., ::2] = (self._corners[:, None] + np.array([[0], [CHUNK_CELLS]])) * city.level.cell_metres
        self._boxes[:, 1, 1] = roofline(city)
        self._kept: dict[int, _Chunk] = {}
        """By how lately each was wanted."""
        self._pending: dict[int, Pending[tuple[Things, int | None]]] = {}
        self._changes = len(city.changes)

    def __len__(self) -> int:
        return len(self._kept)

    def redone_for(self, city: CityModel) -> Job["DressingChunks"]:
        """Those of a repainted city, with the same ones dressed already."""
        other = DressingChunks(city, self._jobs)
        return other._dress_all([*self._kept] if city.surface.shape == self._city.surface.shape else [])

    def take_in(self, wait: bool) -> bool:
        """Returns whether any has arrived, or changed."""
        changes = self._city.changes[self._changes :]
        self._changes += len(changes)
        for index, chunk in self._kept.items() if changes else ():
            if any(kind == "things" and area.meets(self._area(index).grown(2)) for area, kind in changes):
                self._kept[index] = self._as_it_stands(chunk.dressed, chunk.layout_revision)
        if any(kind == "paint" for _, kind in changes):
            self._boxes[:, 1, 1] = roofline(self._city)
        arrived = [index for index, job in self._pending.items() if wait or job.done()]
        for index in arrived:
            self._kept[index] = self._as_it_stands(*self._pending.pop(index).result())
        return bool(arrived or changes)

    def in_view(
        self, matrix: Floats, eye: Floats, reach: float, furthest: float, wait: bool
    ) -> tuple[list[Things], float]:
        """Whatever may be nearer than `reach` times its size. Chunks that are missing are sent for.

        It also returns `furthest`, brought nearer if that holds too many chunks.
        """
        gap = np.maximum(np.maximum(self._boxes[:, 0] - eye, eye - self._boxes[:, 1]), 0)
        distance = np.sqrt((gap * gap).sum(axis=1))
        near = np.flatnonzero(distance < min(reach * LARGEST_METRES, furthest))
        near = near[visible_boxes(matrix, self._boxes[near] + np.array([[-_OVERHANG_METRES], [_OVERHANG_METRES]]))]
        near = near[np.argsort(distance[near], kind="stable")]
        wanted = near[:MOST_IN_VIEW].tolist()
        furthest = float(distance[near[MOST_IN_VIEW:]].min(initial=furthest))
        for index in wanted:
            is_due = index not in self._kept or self._kept[index].layout_revision != self._layout_revision(index)
            if not is_due or index in self._pending:
                continue
            if (dressed := already_dressed(self._city, self._area(index))) is not None:
                self._kept[index] = self._as_it_stands(dressed, self._layout_revision(index))
            elif wait or len(self._pending) < _JOBS_AT_ONCE:
                self._pending[index] = self._jobs.submit(self._dress(index))
        if wait:
            self.take_in(wait)
        parts = []
        for index in filter(self._kept.__contains__, wanted):
            _, _, things, negated_sizes = self._kept[index] = self._kept.pop(index)
            parts.append(things[: negated_sizes.searchsorted(np.float32(-distance[index] / reach))])
        for index in list(self._kept)[:-MOST_KEPT]:
            del self._kept[index]
        return parts, furthest

    def _dress_all(self, indices: list[int]) -> Job["DressingChunks"]:
        for index in indices:
            self._kept[index] = self._as_it_stands(*(yield from self._dress(index)))
        return self

    def _dress(self, index: int) -> Job[tuple[Things, int | None]]:
        revision = self._layout_revision(index)
        return (yield from dress(self._city, *self._area(index))), revision

    def _as_it_stands(self, dressed: Things, layout_revision: int | None) -> _Chunk:
        things = as_it_stands(self._city, dressed)
        negated = -apparent_sizes(things)
        order = np.argsort(negated, kind="stable")
        return _Chunk(dressed, layout_revision, things[order], negated[order])

    def _area(self, index: int) -> Area:
        return Area(self._corners.item(index, 0), self._corners.item(index, 1), CHUNK_CELLS, CHUNK_CELLS)

    def _layout_revision(self, index: int) -> int | None:
        return self._city.layout_revisions.get(self._area(index)) if self._city.layout_revisions else None


@dataclass(frozen=True, eq=False)
class Selection:
    """What is in view, or near enough to it to throw a shadow or a reflection there. It is in order of shape."""

    things: Things
    shapes: Ints
    rows: Floats
    """For the shader."""
    middles: Floats
    radii: Floats
    distances: Floats


def _select(
    chunks: DressingChunks, drawing: Pass, triangles: Ints, budget: int, furniture: Things, wait: bool
) -> Selection:
    """`triangles` is by shape, which counts details within kinds. All is made coarser until it fits the `budget`."""
    pixels = drawing.pixels
    eye = np.array(drawing.view.eye)
    matrix = drawing.view.matrix(0.1, 1e6)
    furthest = _FURTHEST_METRES + 2 * max(drawing.view.eye[1], 0)
    parts, furthest = chunks.in_view(matrix, eye, pixels / float(_LEAST_PIXELS[-1]), furthest, wait)
    # As plain bytes, rows are copied many times faster.
    raw = np.dtype(f"V{THING.itemsize}")
    things = np.concatenate([np.empty(0, raw), *(part.view(raw) for part in (*parts, furniture))]).view(THING)
    kind = things["kind"]
    middles = things["position"].copy()
    sizes = apparent_sizes(things)
    offset = middles - eye.astype(np.float32)
    distances = np.sqrt(np.einsum("ij,ij->i", offset, offset)) + np.float32(0.01)
    heights = _HEIGHTS[kind] * np.maximum(things["scale"][:, 0], things["scale"][:, 1])
    middles[:, 1] += heights / 2
    outside = drawing.camera_frustum.metres_outside(middles, distances)
    wanted = (outside < 2 * heights) & (distances < furthest)
    kept = np.flatnonzero(wanted)
    offset = middles - np.array(drawing.view.subject or drawing.view.eye, np.float32)
    is_sure = (np.einsum("ij,ij->i", offset, offset) < _SURE_METRES**2) & (ARE_SOLID[kind] | (kind == Kind.STAIR_HEAD))

    while True:
        extent = np.maximum(sizes[kept] * np.float32(pixels) / distances[kept], is_sure[kept] * _LEAST_PIXELS[-1])
        kept, extent = kept[extent >= _LEAST_PIXELS[-1]], extent[extent >= _LEAST_PIXELS[-1]]
        shapes = kind[kept] * len(DETAILS) + (extent < _LEAST_PIXELS[0]) + (extent < _LEAST_PIXELS[1])
        shapes = np.where(outside[kept] < _RADIUS * heights[kept], shapes, _coarser(shapes))
        if triangles[shapes].sum() <= budget or extent.max() <= _LEAST_PIXELS[-1]:
            break
        pixels *= _BUDGET_STEP
    order = np.argsort(shapes.astype(np.uint8), kind="stable")
    kept, things = kept[order], things.view(raw)[kept[order]].view(THING)
    rows = _instance_rows(
        things, np.where(is_sure[kept], furthest, np.minimum(sizes[kept] * pixels / _LEAST_PIXELS[-1], furthest))
    )
    return Selection(things, shapes[order], rows, middles[kept], _RADIUS * heights[kept], distances[kept])


def _coarser(shapes: Ints) -> Ints:
    return np.asarray(shapes + (shapes % len(DETAILS) != FAR))


def _instance_rows(things: Things, reach: Floats) -> Floats:
    rows = np.empty((len(things), 13), np.float32)
    rows[:, 12] = things["is_outdoors"]
    angle = things["turn"] * np.float32(2 * np.pi / 256)
    rows[:, :3], rows[:, 3], rows[:, 4:7] = things["position"], reach, things["scale"]
    rows[:, 7], rows[:, 8], rows[:, 9:12] = np.sin(angle), np.cos(angle), things["colour"] / np.float32(255)
    return rows


class DressingPainter:
    def __init__(self, device: Device, city: CityModel, jobs: JobRunner, budget: int) -> None:
        """`budget` is how many triangles a pass may spend."""
        self._device = device
        self.city = city
        self._jobs = jobs
        self._budget = budget
        self.chunks = DressingChunks(city, jobs)
        self._modelling: Pending[list[Shape]] | None = None
        self._meshes: list[tuple[BufferId, BufferId]] = []
        self._triangles: Ints = np.empty(0, np.intp)
        self._buffers: dict[tuple[str, int], GrowingBuffer] = defaultdict(lambda: GrowingBuffer(device))
        self._wait = False
        self._selection: Selection | None = None
        self._selected_for: tuple[Frustum, float] | None = None
        self._shown: Bools = np.empty(0, bool)
        self._shown_for: object = None
        self._draws = PassCache[list[Draw]]()
        self._furnished: frozenset[int] = frozenset()

    def use_city(self, city: CityModel, chunks: DressingChunks) -> None:
        self.city = city
        self.chunks = chunks
        self._furnished = frozenset()
        self._selected_for = None

    def update(self, wait: bool) -> None:
        """With `wait`, the next picture lacks nothing, wherever it is taken from."""
        self._wait = wait
        if self.chunks.take_in(wait):
            self._selected_for = None

    def furnish(self, floors: frozenset[int]) -> None:
        """Only these have their furniture drawn."""
        if floors != self._furnished:
            self._furnished = floors
            self._selected_for = None

    def draws(self, drawing: Pass, cut: Cut) -> list[Draw]:
        """Floors that are `cut` away lose theirs."""
        if not (self.city.surface.size and self._has_shapes()):
            return []
        selection = self._current_selection(drawing)
        if not len(selection.things):
            return []
        self._follow_damage(selection, cut)
        pipeline = drawing.pipeline("dressing", _VERTEX, _INSTANCE)
        inputs = drawing.frustum, pipeline
        draws = self._draws.get(drawing.name, inputs, lambda: self._standing(selection, drawing, pipeline))
        if not drawing.snapshot.falls:
            return draws
        return draws + self._batch(f"{drawing.name} falling", pipeline, *self._falling(selection, drawing))

    def _standing(self, selection: Selection, drawing: Pass, pipeline: PipelineId) -> list[Draw]:
        outside = drawing.frustum.metres_outside(selection.middles, selection.distances)
        seen = np.flatnonzero(self._shown & (outside < selection.radii))
        seen = seen if drawing.name == "main" else seen[selection.things["is_outdoors"][seen]]
        shapes = _coarser(selection.shapes[seen]) if drawing.name.startswith("mirror") else selection.shapes[seen]
        return self._batch(drawing.name, pipeline, shapes, selection.rows[seen])

    def _has_shapes(self) -> bool:
        if not self._meshes:
            self._modelling = self._modelling or self._jobs.submit(_model_all())
            if self._wait or self._modelling.done():
                shapes = self._modelling.result()
                self._triangles = np.array([len(shape.triangles) for shape in shapes])
                for shape in shapes:
                    vertices = upload(self._device, "vertices", shape.vertices.view(np.uint8))
                    self._meshes.append((vertices, upload(self._device, "indices", shape.triangles)))
        return bool(self._meshes)

    def _current_selection(self, drawing: Pass) -> Selection:
        wanted = drawing.camera_frustum, drawing.pixels
        if not self._selection or self._selected_for != wanted:
            self._selection = _select(
                self.chunks, drawing, self._triangles, self._budget, self._furniture(), self._wait
            )
            self._selected_for = wanted
            self._shown_for = None
            self._draws = PassCache()
        return self._selection

    def _furniture(self) -> Things:
        city = self.city

        def there(floor: int) -> Things:
            return city.cached(
                ("drawn", floor), len(city.changes), lambda: as_it_stands(city, furniture_of(city, floor))
            )

        return np.concatenate([np.empty(0, THING), *map(there, sorted(self._furnished))])

    def _follow_damage(self, selection: Selection, cut: Cut) -> None:
        city = self.city
        if self._shown_for != (city.revision, cut):
            self._shown_for = (city.revision, cut)
            shown = selection.things["floor"] < 0
            carried = selection.things[~shown]
            is_there = are_held_up(city, carried)
            for building, storey in cut.items():
                is_above = carried["position"][:, 1] > city.level.base_of(storey + 0.7)
                is_there &= ~(is_above & (city.floors.building[carried["floor"]] == building))
            shown[~shown] = is_there
            if not np.array_equal(shown, self._shown):
                self._shown = shown
                self._draws = PassCache()

    def _falling(self, selection: Selection, drawing: Pass) -> tuple[Ints, Floats]:
        riders = np.flatnonzero(~self._shown)
        riders = riders[are_held_up(self.city, selection.things[riders], FloorState.FALLING)]
        rows = selection.rows[riders]
        rows[:, :3], is_riding = ride_down(drawing.snapshot, selection.things["floor"][riders], rows[:, :3])
        return selection.shapes[riders[is_riding]], rows[is_riding]

    def _batch(self, name: str, pipeline: PipelineId, shapes: Ints, rows: Floats) -> list[Draw]:
        draws = []
        first, last = runs(differs_from_previous(shapes))
        for shape, start, stop in zip(shapes[first].tolist(), first.tolist(), (last + 1).tolist(), strict=True):
            vertices, indices = self._meshes[shape]
            instances = self._buffers[name, shape].set(rows[start:stop])
            draws.append(Draw(pipeline, vertices, 3 * int(self._triangles[shape]), indices, instances, stop - start))
        return draws


def _model_all() -> Job[list[Shape]]:
    shapes = []
    for kind in Kind:
        shapes += [shape_of(kind, detail) for detail in DETAILS]
        yield kind / len(Kind)
    return shapes
