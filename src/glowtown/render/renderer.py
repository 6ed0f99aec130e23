"""Draws one frame: models and the city, then the sky behind them, then props, glass and the overlay."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glowtown.city.model import CityModel
from glowtown.city.textures import paint_tiles
from glowtown.core.arrays import Floats
from glowtown.core.jobs import JobRunner
from glowtown.gpu.device import (
    BufferId,
    Device,
    Draw,
    Filter,
    Layout,
    Pipeline,
    PipelineId,
    TargetId,
    TextureId,
    upload,
    upload_texture,
)
from glowtown.mesh.quads import quad_indices
from glowtown.render import figures
from glowtown.render.cameras import roofline
from glowtown.render.city_meshes import CityMeshes
from glowtown.render.cutaway import buildings_in_the_way
from glowtown.render.effects import shot_effects
from glowtown.render.entities import EntityPainter
from glowtown.render.instances import UNIT_SQUARE
from glowtown.render.kit_walls import KitAssets, KitWalls
from glowtown.render.lights import MOST_LIGHTS, lights_in_view
from glowtown.render.model_batches import ModelBatches
from glowtown.render.model_store import ModelStore
from glowtown.render.overlay import Hud, Overlay
from glowtown.render.props import Props
from glowtown.render.shaders import load_shaders
from glowtown.render.view import View, visible_boxes
from glowtown.world.snapshot import Snapshot

_CITY_VERTEX: Layout = (("float", 3), ("float", 2), ("byte", 4), ("ubyte", 4), ("ubyte", 4))
_UNIFORM_FLOATS = 36 + 8 * MOST_LIGHTS


@dataclass(frozen=True)
class Quality:
    filter: Filter
    samples: int
    kit_triangles: int
    """How many may go on wall kits. Buildings beyond that keep their merged faces."""


QUALITIES = {
    "low": Quality("bilinear", samples=1, kit_triangles=100_000),
    "medium": Quality("trilinear", samples=4, kit_triangles=600_000),
    "high": Quality("anisotropic", samples=4, kit_triangles=2_000_000),
}


@dataclass(frozen=True, eq=False)
class Scene:
    snapshot: Snapshot
    view: View
    hud: Hud | None = None
    colour_by_type: bool = False
    interface: Sequence[Draw] = ()


class Renderer:
    """Its resources last as long as the device does."""

    def __init__(
        self,
        device: Device,
        city: CityModel,
        jobs: JobRunner,
        quality: Quality,
        view_rays: Floats | None = None,
        kits: KitAssets | None = None,
    ) -> None:
        """With `view_rays`, faces that such a camera can never see are left out."""
        self._device, self._city, self.quality = device, city, quality
        self._painting = jobs.submit(paint_tiles())
        self.meshes = CityMeshes(device, city, jobs, view_rays)
        self.counts: Counter[str] = Counter()
        """The last frame's "draws" and "triangles"."""
        self._roofline = roofline(city)
        self._map_metres = max(city.surface.shape) * city.level.cell_metres
        self._tiles: TextureId | None = None
        self._uniforms = device.create_buffer("uniforms", _UNIFORM_FLOATS * 4)
        self._indices, self._indexed_quads = upload(device, "indices", quad_indices(1)), 1
        self._city_pipelines: dict[tuple[str, ...], PipelineId] = {}
        sky = Pipeline(*load_shaders("sky"), vertex_layout=(("float", 2),), depth_write=False)
        self._sky = Draw(device.create_pipeline(sky), upload(device, "vertices", UNIT_SQUARE), len(UNIT_SQUARE))
        self.models = ModelStore(device, jobs, quality.filter)
        self._batches = ModelBatches(device)
        self._entities = EntityPainter(self.models)
        self._kits = KitWalls(city, kits or {}, self.meshes, self.models, jobs, quality.kit_triangles)
        self._props = Props(device)
        self._overlay = Overlay(device)

    @property
    def ready(self) -> bool:
        """Whether there is enough to show. Distant buildings may still be on their way."""
        return self._tiles is not None and self.meshes.has_surroundings

    def update(self, snapshot: Snapshot, wait: bool = False) -> None:
        """Take in finished jobs, or with `wait` all of them, and catch up with damage and with loaded models."""
        if self._tiles is None and (wait or self._painting.done()):
            self._tiles = upload_texture(self._device, self._painting.result(), self.quality.filter)
        self._entities.request(snapshot)
        self.models.update(wait)
        self._kits.update(wait)
        self.meshes.update(wait)

    def draw(self, scene: Scene, target: TargetId | None, size: tuple[int, int]) -> None:
        view = scene.view.fitted(size)
        self.meshes.cut_away(buildings_in_the_way(self._city, view, self.meshes.cut))
        altitude = max(view.eye[1], 0.0)
        # Above the roofs nothing can be close, so the near plane moves out and keeps depth precise.
        near = max(0.15, (altitude - self._roofline) / 2)
        matrix = view.matrix(near, far=6000 + 10 * altitude + 2 * self._map_metres)
        lights = lights_in_view(scene.snapshot.lights, view.subject or view.eye, matrix)
        has_city = bool(self._city.surface.size)
        self._device.write_buffer(self._uniforms, _uniforms(view, matrix, size, scene.colour_by_type, lights, has_city))
        defines = ("LIGHTS",) if len(lights) else ()

        self._kits.paint(view.subject or view.eye, matrix, self._batches, shown=not scene.colour_by_type)
        placeholders = self._entities.paint(scene.snapshot, matrix, self._batches)
        solid, see_through = self._batches.take_draws(defines)
        draws = [*solid, *self._city_draws(view, matrix, defines + ("BY_TYPE",) * scene.colour_by_type), self._sky]
        draws += self._prop_draws(scene, placeholders) + see_through
        draws += scene.interface
        if scene.hud:
            draws += self._overlay.draws(scene.hud, size)
        self._device.begin_pass(target, size, self._uniforms)
        for draw in draws:
            self._device.draw(draw)
        self.counts = Counter(draws=len(draws), triangles=sum(d.count // 3 * d.instance_count for d in draws))

    def _city_draws(self, view: View, matrix: Floats, defines: tuple[str, ...]) -> list[Draw]:
        assert self._tiles is not None
        boxes = self.meshes.boxes
        visible = np.flatnonzero(visible_boxes(matrix, boxes))
        distance = np.abs(boxes[visible].mean(axis=1) - view.eye).sum(axis=1)
        # Buildings from near to far and then the ground, so that hidden pixels fail the depth test unshaded.
        chunks = [self.meshes.chunks[index] for index in visible[np.argsort(distance, kind="stable")].tolist()]
        chunks.sort(key=lambda chunk: not len(chunk.floors))
        indices = self._indices_for(max((chunk.quads.end for chunk in chunks), default=0))
        return [
            Draw(
                self._city_pipeline(defines + ("CRACKS",) * chunk.cracked),
                chunk.quads.buffer,
                6 * chunk.quads.end,
                indices,
                textures=(self._tiles,),
            )
            for chunk in chunks
        ]

    def _prop_draws(self, scene: Scene, boxes: list[Floats]) -> list[Draw]:
        snapshot = scene.snapshot
        # A camera at a player's eye must not see the inside of their head.
        outside = np.abs(snapshot.players.position + np.array([0, 1.2, 0]) - scene.view.eye).max(axis=1) > 0.9
        players = np.flatnonzero(outside & snapshot.players.enabled).tolist()
        balls = [figures.shadow(snapshot, player) for player in players]
        for shot in snapshot.shots:
            more_boxes, more_balls = shot_effects(shot, snapshot.seconds)
            boxes += more_boxes
            balls += more_balls
        return self._props.draws(
            [figures.figure(snapshot, player) for player in players],
            boxes,
            balls,
            silhouettes=scene.view.subject is not None,
        )

    def _city_pipeline(self, defines: tuple[str, ...]) -> PipelineId:
        if defines not in self._city_pipelines:
            shaders = load_shaders("city", *defines)
            self._city_pipelines[defines] = self._device.create_pipeline(Pipeline(*shaders, _CITY_VERTEX))
        return self._city_pipelines[defines]

    def _indices_for(self, quads: int) -> BufferId:
        if quads > self._indexed_quads:
            self._device.destroy(self._indices)
            self._indexed_quads = 2 * quads
            self._indices = upload(self._device, "indices", quad_indices(self._indexed_quads))
        return self._indices


def _uniforms(
    view: View, matrix: Floats, size: tuple[int, int], by_type: bool, lights: Floats, has_city: bool
) -> Floats:
    """The `Frame` block of common.glsl."""
    right, up, forward = view.axes
    # Haze thins with height, or a view from the air would be all white.
    altitude = max(view.eye[1], 0.0)
    haze_start, haze_per_metre = 20 + 1.3 * altitude, 1 / (800 + 7 * altitude)
    rows = [
        *matrix.T,
        (*view.eye, by_type),
        (*(right * view.lens.across), haze_start),
        (*(up * view.lens.up), haze_per_metre),
        (*forward, len(lights)),
        (*size, has_city, 0),
        *np.pad(lights, ((0, MOST_LIGHTS - len(lights)), (0, 1))).reshape(-1, 4),
    ]
    return np.array(rows, np.float32)
