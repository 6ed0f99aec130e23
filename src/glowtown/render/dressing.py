"""Draws the city's dressing: one instanced draw for each shape, kept from frame to frame while it holds good.

It works in two steps. A survey finds what is near enough and not hidden, and lasts while the camera only turns. A
selection takes what is in view and fits it to the budget, generously, so that it lasts while the camera turns a little.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.dressing.modelling import DETAILS, SPECK, Shape
from glowtown.city.dressing.placement import dress
from glowtown.city.dressing.shapes import shape_of, stand_in
from glowtown.city.dressing.state import already_dressed, as_it_stands
from glowtown.city.dressing.things import ARE_SOLID, FIRST_INDOORS, RAW_THING, SIGNS, THING, Kind, Things, are_held_up
from glowtown.city.geometry.beyond import WOODS_CELLS
from glowtown.city.interior.furniture import furniture_of
from glowtown.city.model import CHUNK_CELLS, CityModel, FloorState
from glowtown.city.rays import Cut
from glowtown.core.arrays import Bools, Float3, Floats, Ints, differs_from_previous, runs
from glowtown.core.jobs import Job, JobRunner, Pending
from glowtown.gpu.device import BufferId, Device, Draw, GrowingBuffer, Layout, PipelineId, upload
from glowtown.render.camera.cameras import roofline
from glowtown.render.camera.frustum import Frustum, PassCache
from glowtown.render.camera.view import visible_boxes
from glowtown.render.city.falling import ride_down
from glowtown.render.city.occlusion import prominence_indoors
from glowtown.render.city.skyline import Skyline
from glowtown.render.passes import Pass

MOST_IN_VIEW = 120
MOST_KEPT = 160
_JOBS_AT_ONCE = 4
_OVERHANG_METRES = 25.0  # crowns, shadows and reflections reach out of their chunk

_SIZES = {
    Kind.OAK: 6.0, Kind.LIME: 4.6, Kind.POPLAR: 5.0, Kind.PINE: 5.6, Kind.BUSH: 1.7, Kind.LAMP: 2.2,
    Kind.SALOON: 3.5, Kind.HATCHBACK: 3.5, Kind.VAN: 3.5, Kind.AWNING: 2.6, Kind.VENT: 0.9,
    Kind.AIR_CONDITIONER: 1.6, Kind.TANK: 2.8, Kind.STAIR_HEAD: 2.8, Kind.SKYLIGHT: 2.2, Kind.PLANTER: 1.4,
    Kind.CHIMNEY: 1.6, Kind.STUMP: 1.0, Kind.WRECK: 1.6, **dict.fromkeys(SIGNS, 3.2),
}  # fmt: skip
_SIZE_METRES = np.array([_SIZES.get(kind, 2.4) for kind in Kind], np.float32)
LARGEST_METRES = 1.1 * max(_SIZES.values())

_LEAST_PIXELS = np.array([42.0, 16.0, 7.0, 3.0], np.float32)  # for each level of detail
_STRICTNESS = np.array([0.05, 0.035, 0.025, 0.04], np.float32)
"""How much the logarithm of each of those rises in a step toward the budget. Fine shapes go first."""
_STEPS = 96
_STEPS_IN_A_STREET = 16
"""A tight budget would nearly always take so many there. Taking them first leaves far less to survey."""
_TIGHT_BUDGET = 4000
_RADIUS = 0.75  # of a sphere that holds a thing, as a share of its height
_FURTHEST_METRES = 650.0  # from the ground; more from the air
_HEIGHTS = np.array(
    [8.0 if kind <= Kind.PINE else 5.0 if kind == Kind.LAMP else 3.4 if kind < FIRST_INDOORS else 2.2 for kind in Kind],
    np.float32,
)

VERTEX: Layout = (("float", 3), ("byte", 4), ("ubyte", 4))
INSTANCE: Layout = (("float", 4), ("float", 3), ("float", 2), ("float", 4))
_SURE_METRES = 28.0
"""Within this of the camera's subject, nothing solid is left out to save triangles."""
_SURE_INDOORS_METRES = 12.0
_SLACK_METRES = 2.0
_SLACK_PER_ALTITUDE = 0.04
"""A survey lasts until the eye has moved the greater of these."""
_SHAPES = np.array([[stand_in(kind, detail) for detail in DETAILS] for kind in Kind]) @ (len(DETAILS), 1)
"""By kind and detail."""
_COARSER = _SHAPES[:, [*DETAILS[1:], SPECK]].ravel()
"""By shape."""
_OUTLINES = np.where(np.isin([*Kind], SIGNS)[:, None], _SHAPES[:, -1:], _SHAPES).ravel()
"""By shape: what will do for its shadow, or its reflection."""
_ARE_NEEDED = ARE_SOLID | (np.arange(len(Kind)) == Kind.STAIR_HEAD)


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
    ) -> tuple[dict[int, Things], float]:
        """By chunk, whatever may be nearer than `reach` times its size. Chunks that are missing are sent for.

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
        parts = {}
        for index in filter(self._kept.__contains__, wanted):
            _, _, things, negated_sizes = self._kept[index] = self._kept.pop(index)
            parts[index] = things[: negated_sizes.searchsorted(np.float32(-distance[index] / reach))]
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
class _Survey:
    """What is large enough to be seen from round one place, and isn't hidden."""

    eye: Float3
    parts: dict[int, Things]
    """The chunks that it covers."""
    things: Things
    middles: Floats
    heights: Floats
    distances: Floats
    extents: Floats
    """In pixels."""
    is_sure: Bools
    first_step: int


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


def _survey(
    parts: dict[int, Things],
    furniture: Things,
    prominence: Floats,
    drawing: Pass,
    furthest: float,
    skyline: Skyline | None,
    first_step: int,
) -> _Survey:
    """Each piece of `furniture` counts for so much of its size as its `prominence` says."""
    view = drawing.view
    things = np.concatenate([part.view(RAW_THING) for part in (*parts.values(), furniture)]).view(THING)
    offset = things["position"] - np.array(view.eye, np.float32)
    distances = np.sqrt(np.einsum("ij,ij->i", offset, offset)) + np.float32(0.01)
    extents = apparent_sizes(things) * np.float32(drawing.pixels) / distances
    offset = things["position"] - np.array(view.subject or view.eye, np.float32)
    sure_within = np.where(things["is_outdoors"], _SURE_METRES, _SURE_INDOORS_METRES)
    is_sure = (np.einsum("ij,ij->i", offset, offset) < sure_within**2) & _ARE_NEEDED[things["kind"]]
    indoors = np.s_[len(things) - len(furniture) :]
    extents[indoors] *= prominence
    is_sure[indoors] &= prominence == 1
    kept = np.flatnonzero(((extents >= _least_pixels(first_step)) & (distances < furthest)) | is_sure)

    things = _take(things, kept)
    heights = _HEIGHTS[things["kind"]] * np.maximum(things["scale"][:, 0], things["scale"][:, 1])
    middles = things["position"].copy()
    middles[:, 1] += heights / 2
    if skyline:
        halves = np.stack([0.7 * apparent_sizes(things), heights / 2])[[0, 1, 0]]
        shown = np.flatnonzero(~(skyline.hides(middles.T, halves, ~things["is_outdoors"]) & things["is_outdoors"]))
        things, middles, heights, kept = _take(things, shown), middles[shown], heights[shown], kept[shown]
    return _Survey(view.eye, parts, things, middles, heights, distances[kept], extents[kept], is_sure[kept], first_step)


def _least_pixels(step: int) -> float:
    """What is smaller is left out."""
    return _LEAST_PIXELS.item(-1) * math.exp(step * _STRICTNESS.item(-1))


def _select(survey: _Survey, frustum: Frustum, triangles: Ints, budget: int, furthest: float) -> Selection:
    """`triangles` is by shape. All is made coarser, step by step, until what is in view fits the `budget`."""
    outside = frustum.metres_outside(survey.middles, survey.distances)
    kept = np.flatnonzero(outside < 2 * survey.heights)
    shapes = _SHAPES[survey.things["kind"][kept]]
    # What only throws a shadow or a reflection into view has each level's next coarser shape.
    is_in_view = (outside[kept] < _RADIUS * survey.heights[kept])[:, None]
    shapes = np.where(is_in_view, shapes, _COARSER[shapes])
    # For each thing and level of detail: for how many steps it is drawn at least so finely.
    lasts = np.ceil(np.log(survey.extents[kept, None] / _LEAST_PIXELS) / _STRICTNESS).clip(0, _STEPS).astype(np.intp)
    lasts[:, -1] = np.where(survey.is_sure[kept], _STEPS, lasts[:, -1])
    lasts = np.minimum(np.maximum.accumulate(lasts, axis=1), lasts[:, -1:])
    costs = triangles[shapes] * is_in_view
    costs[:, :-1] -= costs[:, 1:].copy()
    totals = costs.sum() - np.bincount(lasts.ravel(), costs.ravel(), _STEPS).cumsum()
    step = min(max(int((totals > budget).sum()), survey.first_step), _STEPS - 1)

    detail = (lasts <= step).sum(axis=1)
    drawn = np.flatnonzero(detail <= SPECK)
    shapes = shapes[drawn, detail[drawn]]
    order = np.argsort(shapes.astype(np.uint16), kind="stable")
    kept = kept[drawn[order]]
    things = _take(survey.things, kept)
    distances = survey.distances[kept]
    reach = distances * survey.extents[kept] / _least_pixels(step)
    rows = _instance_rows(things, np.where(survey.is_sure[kept], furthest, np.minimum(reach, furthest)))
    return Selection(things, shapes[order], rows, survey.middles[kept], _RADIUS * survey.heights[kept], distances)


def _take(things: Things, rows: Ints) -> Things:
    return things.view(RAW_THING)[rows].view(THING)


def _instance_rows(things: Things, reach: Floats) -> Floats:
    rows = np.empty((len(things), 13), np.float32)
    rows[:, 12] = things["is_outdoors"]
    angle = things["turn"] * np.float32(2 * np.pi / 256)
    rows[:, :3], rows[:, 3], rows[:, 4:7] = things["position"], reach, things["scale"]
    rows[:, 7], rows[:, 8], rows[:, 9:12] = np.sin(angle), np.cos(angle), things["colour"] / np.float32(255)
    return rows


class DressingPainter:
    def __init__(
        self,
        device: Device,
        city: CityModel,
        jobs: JobRunner,
        budget: int,
        culls_furniture: bool = False,
        skyline_from: Callable[[Float3], Skyline | None] = lambda eye: None,
    ) -> None:
        """`budget` is how many triangles the camera may be shown. The last two leave out what is hidden."""
        self._culls_furniture = culls_furniture
        self._skyline_from = skyline_from
        self._device = device
        self.city = city
        self._jobs = jobs
        self._budget = budget
        self.chunks = DressingChunks(city, jobs)
        self._modelling: Pending[dict[int, Shape]] | None = None
        self._meshes: dict[int, tuple[BufferId, BufferId]] = {}
        self._triangles: Ints = np.zeros(_SHAPES.size, np.intp)
        self._buffers: dict[tuple[str, int], GrowingBuffer] = defaultdict(lambda: GrowingBuffer(device))
        self._wait = False
        self._selection: Selection | None = None
        self._selected_for: tuple[Frustum, _Survey] | None = None
        self._survey: _Survey | None = None
        self._surveyed_for: object = None
        self._shown: Bools = np.empty(0, bool)
        self._shown_for: object = None
        self._draws = PassCache[list[Draw]]()
        self._furnished: frozenset[int] = frozenset()

    def use_city(self, city: CityModel, chunks: DressingChunks) -> None:
        self.city = city
        self.chunks = chunks
        self._furnished = frozenset()
        self._survey = None

    def update(self, wait: bool) -> None:
        """With `wait`, the next picture lacks nothing, wherever it is taken from."""
        self._wait = wait
        if self.chunks.take_in(wait):
            self._survey = None

    def furnish(self, floors: frozenset[int]) -> None:
        """Only these have their furniture drawn."""
        if floors != self._furnished:
            self._furnished = floors
            self._survey = None

    def draws(self, drawing: Pass, cut: Cut) -> list[Draw]:
        """Floors that are `cut` away lose theirs."""
        if not (self.city.surface.size and self._has_shapes()):
            return []
        selection = self._current_selection(drawing, cut)
        if not len(selection.things):
            return []
        self._follow_damage(selection, cut)
        pipeline = drawing.pipeline("dressing", VERTEX, INSTANCE)
        inputs = drawing.frustum, pipeline
        draws = self._draws.get(drawing.name, inputs, lambda: self._standing(selection, drawing, pipeline))
        if not drawing.snapshot.falls:
            return draws
        return draws + self._batch(f"{drawing.name} falling", pipeline, *self._falling(selection, drawing))

    def _standing(self, selection: Selection, drawing: Pass, pipeline: PipelineId) -> list[Draw]:
        outside = drawing.frustum.metres_outside(selection.middles, selection.distances)
        seen = np.flatnonzero(self._shown & (outside < selection.radii))
        if drawing.name == "main":
            return self._batch(drawing.name, pipeline, selection.shapes[seen], selection.rows[seen])
        seen = seen[selection.things["is_outdoors"][seen]]
        shapes = _OUTLINES[selection.shapes[seen]]
        shapes = shapes if drawing.is_shadow else _COARSER[shapes]
        order = np.argsort(shapes.astype(np.uint16), kind="stable")
        return self._batch(drawing.name, pipeline, shapes[order], selection.rows[seen[order]])

    def _has_shapes(self) -> bool:
        if not self._meshes:
            self._modelling = self._modelling or self._jobs.submit(_model_all())
            if self._wait or self._modelling.done():
                for index, shape in self._modelling.result().items():
                    self._triangles[index] = len(shape.triangles)
                    vertices = upload(self._device, "vertices", shape.vertices.view(np.uint8))
                    self._meshes[index] = vertices, upload(self._device, "indices", shape.triangles)
        return bool(self._meshes)

    def _current_selection(self, drawing: Pass, cut: Cut) -> Selection:
        view = drawing.view
        skyline = self._skyline_from(view.eye)
        peers_in = self._culls_furniture and bool(self._furnished)
        state = drawing.pixels, skyline, (cut, self.city.revision) if peers_in else None
        survey = self._survey if self._surveyed_for == state else None
        is_same_view = self._selected_for == (drawing.camera_frustum, survey)
        slack = max(_SLACK_METRES, _SLACK_PER_ALTITUDE * view.eye[1])
        # Unless it holds what shows through a door, an old survey will do for as long as the selection does.
        if survey and math.dist(view.eye, survey.eye) > slack and (peers_in or not is_same_view):
            survey = None
        if self._selection and survey and is_same_view:
            return self._selection

        first_step = _STEPS_IN_A_STREET if skyline and self._budget < _TIGHT_BUDGET else 0
        reach = drawing.pixels / _least_pixels(first_step)
        furthest = _FURTHEST_METRES + 2 * max(view.eye[1], 0)
        parts, furthest = self.chunks.in_view(view.matrix(0.1, 1e6), np.array(view.eye), reach, furthest, self._wait)
        if not survey or parts.keys() - survey.parts.keys():
            survey = self._survey = _survey(
                parts, *self._furniture(view.eye, cut), drawing, furthest, skyline, first_step
            )
            self._surveyed_for = state
        self._selection = _select(survey, drawing.camera_frustum, self._triangles, self._budget, furthest)
        self._selected_for = drawing.camera_frustum, survey
        self._shown_for = None
        self._draws = PassCache()
        return self._selection

    def _furniture(self, eye: Float3, cut: Cut) -> tuple[Things, Floats]:
        """With the prominence of each."""
        city = self.city

        def there(floor: int) -> Things:
            return city.cached(
                ("drawn", floor), len(city.changes), lambda: as_it_stands(city, furniture_of(city, floor))
            )

        by_floor = {floor: there(floor) for floor in sorted(self._furnished)}
        things = np.concatenate([np.empty(0, RAW_THING), *(each.view(RAW_THING) for each in by_floor.values())]).view(
            THING
        )
        if not (self._culls_furniture and by_floor):
            return things, np.ones(len(things))
        shares = [
            prominence_indoors(city, floor, each["position"], eye, _SLACK_METRES, cut)
            for floor, each in by_floor.items()
        ]
        return things, np.concatenate(shares)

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


def _model_all() -> Job[dict[int, Shape]]:
    shapes: dict[int, Shape] = {}
    for kind in Kind:
        shapes |= {
            _SHAPES.item(kind, detail): shape_of(kind, detail)
            for detail in DETAILS
            if stand_in(kind, detail) == (kind, detail)
        }
        yield kind / len(Kind)
    return shapes
