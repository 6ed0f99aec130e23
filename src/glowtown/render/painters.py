"""Everything in the world that is drawn, and the order in which a pass draws it."""

import numpy as np

from glowtown.city.model import CityModel
from glowtown.city.textures import paint_tiles
from glowtown.core.arrays import Float3, Floats
from glowtown.core.jobs import JobRunner
from glowtown.gpu.device import Device, Draw, TextureId, upload, upload_texture
from glowtown.render.blending import BlendOrder
from glowtown.render.city.kit_walls import KitAssets, KitWalls
from glowtown.render.city.meshes import CityMeshes
from glowtown.render.city.occlusion import Skylines
from glowtown.render.city.painter import CityPainter
from glowtown.render.city.skyline import Skyline
from glowtown.render.city.trim import TrimPainter
from glowtown.render.crowd.painter import CrowdPainter
from glowtown.render.crowd.survivor import pose_of
from glowtown.render.dressing import DressingPainter
from glowtown.render.effects import tracers
from glowtown.render.glyphs import GlyphAtlas
from glowtown.render.instances import CORNER, UNIT_SQUARE
from glowtown.render.materials import GpuTexture, Materials
from glowtown.render.models.batches import ModelBatches
from glowtown.render.models.entities import EntityPainter
from glowtown.render.models.store import ModelStore
from glowtown.render.noise import cloud_noise
from glowtown.render.particles import Particles
from glowtown.render.passes import Pass
from glowtown.render.props import Props, blob_shadow, is_inside_player
from glowtown.render.quality import Quality
from glowtown.render.scorches import ScorchPainter
from glowtown.render.shadows import BuildingBlocks
from glowtown.render.text import TextPainter
from glowtown.render.water.basins import Basins
from glowtown.world.snapshot import Snapshot
from glowtown.world.weather import Weather

_TRIM_SHARE = 0.25
"""Of the triangles for dressing."""


class Painters:
    def __init__(
        self,
        device: Device,
        city: CityModel,
        jobs: JobRunner,
        quality: Quality,
        rays: Floats | None,
        kits: KitAssets,
        materials: Materials,
        glyphs: GlyphAtlas,
    ) -> None:
        self._device = device
        self._jobs = jobs
        self._quality = quality
        self._painting = jobs.submit(paint_tiles())
        self.tiles: TextureId | None = None
        self.meshes = CityMeshes(
            device, city, jobs, rays, drained=quality.per_pixel_lighting, large_chunks=not quality.cpu_culling
        )
        self.models = ModelStore(device, jobs, quality.filter)
        self.particles = Particles(device, materials)
        self._scorches = ScorchPainter(device)
        self._skylines = Skylines(self.meshes)
        self.city = CityPainter(device, city, self.meshes, quality, self._skylines)
        self._is_coarse = quality.cpu_culling and not quality.per_pixel_lighting
        for_trim = int(quality.dressing_triangles * _TRIM_SHARE)
        self.dressing = DressingPainter(
            device, city, jobs, quality.dressing_triangles - for_trim, quality.cpu_culling, self._skyline
        )
        self.trim = TrimPainter(device, city, jobs, for_trim, near_faces=self._is_coarse)
        self._blocks = BuildingBlocks(device, city)
        self._batches = ModelBatches(device)
        self._blend_order = BlendOrder(device)
        self._materials = materials
        self.entities = EntityPainter(self.models, materials)
        self._text = TextPainter(device, glyphs)
        self._kits = KitWalls(city, kits, self.meshes, self.models, jobs, quality.kit_triangles)
        self._crowds = CrowdPainter(device, self.models, materials, jobs, quality)
        self._props = Props(device)
        self._posed_for: Snapshot | None = None
        self._figures: dict[int, Floats] = {}
        self._tracers: list[Floats] = []
        self._basins = Basins(device, filled=not quality.per_pixel_lighting)
        self._square = upload(device, "vertices", UNIT_SQUARE)
        self._clouds = upload_texture(device, cloud_noise(), "linear") if quality.per_pixel_lighting else None

    def use_city(self, device: Device, city: CityModel, meshes: CityMeshes, kits: KitAssets) -> None:
        """The dressing stays as it was."""
        self.meshes = meshes
        self._skylines = Skylines(meshes)
        self.trim.use_city(city)
        self._blocks = BuildingBlocks(device, city)
        self.city = CityPainter(device, city, meshes, self._quality, self._skylines)
        fitted = self._kits
        self._kits = KitWalls(city, kits, meshes, self.models, self._jobs, self._quality.kit_triangles)
        self._kits.inherit(fitted)
        meshes.update(wait=True)

    def update(self, snapshot: Snapshot, wait: bool) -> None:
        if self.tiles is None and (wait or self._painting.done()):
            self.tiles = upload_texture(self._device, self._painting.result(), self._quality.filter)
        self.entities.request(snapshot)
        self.models.update(wait)
        self._crowds.update(snapshot, wait)
        self.meshes.follow_changes()
        self._kits.update(wait)
        self.meshes.update(wait)
        self.city.update(snapshot)
        self.dressing.update(wait)
        self.trim.update(wait)
        self.particles.update(snapshot)
        self._basins.update(snapshot.ponds)

    def draws(self, drawing: Pass, colour_by_type: bool) -> tuple[list[Draw], list[Draw]]:
        """What is solid, with the sky behind it; and what is seen through, which comes after any water."""
        assert self.tiles is not None
        if not drawing.is_shadow:
            self._kits.paint(drawing, self._batches, shown=not colour_by_type)
        boxes = self.entities.paint(drawing, self._batches)
        solid, see_through = self._batches.take_draws(drawing)
        if self.dressing.city is self.meshes.city:  # in the editor it lags, and its floors are the old city's
            self.dressing.furnish(self.meshes.furnished)
        if self._quality.dressing_triangles and not colour_by_type:
            solid += self.dressing.draws(drawing, self.meshes.cut)
            solid += self.trim.draws(drawing, self.meshes.cut, self._skyline(drawing.view.eye))
        solid += self.city.draws(drawing, self.tiles, *["BY_TYPE"] * colour_by_type)
        solid += self._basins.draws(drawing, self.tiles) + self._scorches.draws(drawing)
        # The player's silhouette shows through all that is drawn before them, so small things come after.
        solid += self._prop_draws(drawing, boxes) + self.particles.chips(drawing)
        crowds, see_through_crowds = self._crowds.draws(drawing)
        if drawing.is_shadow:
            return self._blocks.draws(drawing) + solid + crowds, []
        solid.append(self._sky_draw(drawing))
        see_through += see_through_crowds + self._text.blended(drawing) + self.particles.puffs(drawing)
        return solid + crowds, self._blend_order.draws(see_through, drawing)

    def panorama(self, weather: Weather) -> GpuTexture | None:
        """None unless the sky is one, and it has arrived."""
        texture = self._materials.texture(weather.panorama) if weather.panorama else None
        return None if not texture or texture.is_loading else texture

    def pools_draw(self, drawing: Pass) -> Draw:
        pipeline = drawing.pipeline("pools", CORNER, depth_test="always", cull_back_faces=False)
        return Draw(pipeline, self._square, len(UNIT_SQUARE))

    def _skyline(self, eye: Float3) -> Skyline | None:
        """None where what is hidden may still show as a shadow or a reflection, or costs too little to matter."""
        return self._skylines.seen_from(eye) if self._is_coarse else None

    def _sky_draw(self, drawing: Pass) -> Draw:
        weather = drawing.snapshot.weather
        defines = ["PANORAMA"] if drawing.panorama else ["PLAIN"] if weather.sky and not weather.panorama else []
        pipeline = drawing.pipeline("sky", CORNER, (), *defines, depth_write=False)
        return Draw(pipeline, self._square, len(UNIT_SQUARE), textures=(drawing.panorama or self._clouds,))

    def _prop_draws(self, drawing: Pass, boxes: list[Floats]) -> list[Draw]:
        if (snapshot := drawing.snapshot) is not self._posed_for:
            enabled = np.flatnonzero(snapshot.players.enabled).tolist()
            self._posed_for = snapshot
            self._figures = {row: pose_of(snapshot, row) for row in enabled}
            self._tracers = tracers(snapshot)
        eye = drawing.view.eye
        # A camera at a player's eye must not see the inside of their head.
        players = [row for row in self._figures if drawing.name != "main" or not is_inside_player(snapshot, row, eye)]
        blobs = [] if self._quality.per_pixel_lighting else [blob_shadow(snapshot, player) for player in players]
        boxes += [] if drawing.is_shadow else self._tracers
        return self._props.draws(drawing, [self._figures[player] for player in players], boxes, blobs)
