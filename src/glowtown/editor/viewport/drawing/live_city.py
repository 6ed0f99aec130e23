"""Keeps a renderer's city up with the document's. The last one stays on show until the next is whole."""

import time
from dataclasses import dataclass

from glowtown.city.generate import generate_city
from glowtown.city.model import CityModel
from glowtown.core.jobs import Job, JobRunner, Pending
from glowtown.editor.viewport.workbench import Workbench
from glowtown.gpu.device import Device
from glowtown.gpu.scoped import ResourceScope
from glowtown.level.level import Level
from glowtown.render.city_meshes import CityMeshes
from glowtown.render.dressing_chunks import DressingChunks
from glowtown.render.renderer import Renderer

_CALM_SECONDS = 0.2


@dataclass(frozen=True, eq=False)
class _Meshing:
    city: CityModel
    meshes: CityMeshes
    resources: ResourceScope


class LiveCity:
    def __init__(self, bench: Workbench, renderer: Renderer, device: Device, jobs: JobRunner) -> None:
        self._bench, self._renderer, self._device, self._jobs = bench, renderer, device, jobs
        self._generating: Pending[CityModel] | None = None
        self._meshing: _Meshing | None = None
        self._shown: _Meshing | None = None
        self._shown_at = 0.0
        self._dressed: CityModel | None = None
        self._dressing: tuple[CityModel, Pending[DressingChunks]] | None = None

    @property
    def is_current(self) -> bool:
        return self._shown is not None and self._shown.city.level is self._bench.document.level()

    @property
    def busy(self) -> bool:
        return not (self._shown and self.is_current and self._dressed is self._shown.city)

    def update(self, patience_seconds: float) -> None:
        """A city that takes no longer than that to build is in this very frame."""
        deadline = time.perf_counter() + patience_seconds
        if not (self.is_current or self._generating or self._meshing):
            self._generating = self._jobs.submit(_generated(self._bench.document.level()))
        else:
            deadline = 0
        while self._advance() and time.perf_counter() < deadline:
            time.sleep(0.001)
        self._redress()

    def _advance(self) -> bool:
        """Returns whether one is still on its way."""
        if (generating := self._generating) and generating.done():
            self._generating, resources = None, ResourceScope(self._device)
            meshes = CityMeshes(resources.device, generating.result(), self._jobs, drained=self._renderer.quality.rich)
            self._meshing = _Meshing(generating.result(), meshes, resources)
        if (built := self._meshing) and built.meshes.is_built:
            self._meshing = None
            self._renderer.use_city(built.resources.device, built.city, built.meshes, self._bench.library.kits())
            if self._shown:
                self._shown.resources.close()
            self._shown, self._shown_at, self._bench.shown_city = built, time.perf_counter(), built.city
        return bool(self._generating or self._meshing)

    def _redress(self) -> None:
        """Trees, cars and lamplight wait until the brush rests."""
        dressing = self._renderer.painters.dressing
        if self._dressing and self._dressing[1].done():
            (self._dressed, chunks), self._dressing = self._dressing, None
            dressing.use_city(self._dressed, chunks.result())
        is_calm = self.is_current and time.perf_counter() > self._shown_at + _CALM_SECONDS
        if self._shown and self.busy and not self._dressing and (is_calm or self._dressed is None):
            self._dressing = self._shown.city, self._jobs.submit(dressing.chunks.redone_for(self._shown.city))
            self._renderer.relight()


def _generated(level: Level) -> Job[CityModel]:
    yield 0
    return generate_city(level)
