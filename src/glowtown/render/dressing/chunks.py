"""Dresses chunks of the map as the camera comes near them, and forgets those that it has left."""

from dataclasses import dataclass

import numpy as np

from glowtown.city.dressing.placement import WOODS_CELLS, dress
from glowtown.city.dressing.things import Kind, Things
from glowtown.city.geometry.chunks import CHUNK_CELLS
from glowtown.city.model import CityModel
from glowtown.core.arrays import Floats
from glowtown.core.jobs import Job, JobRunner, Pending
from glowtown.render.camera.cameras import roofline
from glowtown.render.camera.view import visible_boxes

MOST_IN_VIEW, MOST_KEPT = 120, 160
_JOBS_AT_ONCE = 4
_OVERHANG_METRES = 25.0  # crowns, shadows and reflections reach out of their chunk

_SIZES = {
    Kind.OAK: 6.0, Kind.LIME: 4.6, Kind.POPLAR: 5.0, Kind.PINE: 5.6, Kind.BUSH: 1.7, Kind.LAMP: 2.2,
    Kind.SALOON: 3.0, Kind.HATCHBACK: 3.0, Kind.VAN: 3.0, Kind.AWNING: 2.6, Kind.SIGN: 1.6, Kind.VENT: 0.9,
    Kind.AIR_CONDITIONER: 1.6, Kind.TANK: 2.8, Kind.STAIR_HEAD: 2.8, Kind.SKYLIGHT: 2.2, Kind.PLANTER: 1.4,
    Kind.CHIMNEY: 1.6,
}  # fmt: skip
_SIZE_METRES = np.array([_SIZES[kind] for kind in Kind], np.float32)
LARGEST_METRES = 1.1 * max(_SIZES.values())


def apparent_sizes(things: Things) -> Floats:
    """How large each looks, in metres: a thin post counts for less than its height."""
    return np.asarray(_SIZE_METRES[things["kind"]] * things["scale"][:, 0])


@dataclass(frozen=True, eq=False)
class _Chunk:
    things: Things
    """The largest first."""
    negated_sizes: Floats


class DressingChunks:
    def __init__(self, city: CityModel, jobs: JobRunner) -> None:
        self._city, self._jobs = city, jobs
        spans = (range(-WOODS_CELLS // CHUNK_CELLS, -(-(n + WOODS_CELLS) // CHUNK_CELLS)) for n in city.surface.shape)
        self._corners = np.stack(np.meshgrid(*spans)[::-1], axis=-1).reshape(-1, 2) * CHUNK_CELLS
        self._boxes = np.zeros((len(self._corners), 2, 3))
        self._boxes[..., ::2] = (self._corners[:, None] + np.array([[0], [CHUNK_CELLS]])) * city.level.cell_metres
        self._boxes[:, 1, 1] = roofline(city)
        self._kept: dict[int, _Chunk] = {}
        """By how lately each was wanted."""
        self._pending: dict[int, Pending[_Chunk]] = {}

    def __len__(self) -> int:
        return len(self._kept)

    def redone_for(self, city: CityModel) -> Job["DressingChunks"]:
        """Those of a repainted city, with the same ones dressed already."""
        other = DressingChunks(city, self._jobs)
        return other._dress_all([*self._kept] if city.surface.shape == self._city.surface.shape else [])

    def take_in(self, wait: bool) -> bool:
        """Returns whether any has arrived."""
        arrived = [index for index, job in self._pending.items() if wait or job.done()]
        for index in arrived:
            self._kept[index] = self._pending.pop(index).result()
        return bool(arrived)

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
        wanted, furthest = near[:MOST_IN_VIEW].tolist(), float(distance[near[MOST_IN_VIEW:]].min(initial=furthest))
        for index in wanted:
            if index not in self._kept and index not in self._pending and (wait or len(self._pending) < _JOBS_AT_ONCE):
                self._pending[index] = self._jobs.submit(self._dress(*self._corners[index].tolist()))
        if wait:
            self.take_in(wait)
        parts = []
        for index in filter(self._kept.__contains__, wanted):
            chunk = self._kept[index] = self._kept.pop(index)
            parts.append(chunk.things[: chunk.negated_sizes.searchsorted(np.float32(-distance[index] / reach))])
        for index in list(self._kept)[:-MOST_KEPT]:
            del self._kept[index]
        return parts, furthest

    def _dress_all(self, indices: list[int]) -> Job["DressingChunks"]:
        for index in indices:
            self._kept[index] = yield from self._dress(*self._corners[index].tolist())
        return self

    def _dress(self, x: int, y: int) -> Job[_Chunk]:
        things = yield from dress(self._city, x, y, CHUNK_CELLS, CHUNK_CELLS)
        negated = -apparent_sizes(things)
        order = np.argsort(negated, kind="stable")
        return _Chunk(things[order], negated[order])
