"""Draws one frame in passes: the sun's or the lamps', the camera's, post-processing, and then the HUD."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.model import CityModel
from glowtown.city.rays import Cut
from glowtown.core.arrays import Floats
from glowtown.core.jobs import JobRunner
from glowtown.core.stopwatch import Stopwatch
from glowtown.fonts.library import Fonts
from glowtown.gpu.device import Device, Draw, Size, TargetId, TextureId, Textures
from glowtown.render.baked_shadows import BakedShadows
from glowtown.render.camera.cameras import roofline
from glowtown.render.camera.frustum import Frustums
from glowtown.render.camera.view import View
from glowtown.render.city.cutaway import buildings_in_the_way, without_the_cut_away
from glowtown.render.city.ground_map import GroundMap
from glowtown.render.city.interiors import InteriorChoice
from glowtown.render.city.kit_walls import KitAssets
from glowtown.render.city.meshes import CityMeshes
from glowtown.render.daylight import daylight
from glowtown.render.effects import flashes
from glowtown.render.frame_block import BLOCK_BYTES, FrameValues, lights_in_view
from glowtown.render.glyphs import GlyphAtlas
from glowtown.render.materials import ArtSource, Materials
from glowtown.render.models.batches import check_shader
from glowtown.render.overlay import Hud, Overlay
from glowtown.render.painters import Painters
from glowtown.render.passes import Pass
from glowtown.render.pipelines import Pipelines
from glowtown.render.post_process import PostProcess, Targets, blank_textures
from glowtown.render.quality import Quality
from glowtown.render.shadows import ground_in_view, sun_view
from glowtown.render.water.painter import Mirror, Water, with_mirrored
from glowtown.world.snapshot import Snapshot

_PIXELS_TO_A_POOL_TEXEL = 6
_WIDEST_PLANES = 0.15, 10_000.0
_DROPPED_IN_MIRRORS = "SHADOWS", "LIGHTS"


@dataclass(frozen=True, eq=False)
class Scene:
    snapshot: Snapshot
    view: View
    hud: Hud | None = None
    colour_by_type: bool = False
    interface: Sequence[Draw] = ()
    guides: Callable[[Pass], list[Draw]] = lambda drawing: []
    """A tool's own draws, in the world, straight after what is solid."""
    cut: Cut | None = None
    """A tool's own choice of what is cut open, in place of the camera's. It hides no entities."""
    rooms: frozenset[int] = frozenset()
    """Floors to draw with their rooms, besides those that the camera can see into."""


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
        fonts: Fonts | None = None,
        art: ArtSource | None = None,
        pipelines: Pipelines | None = None,
    ) -> None:
        """With `view_rays`, faces that such a camera can never see are left out."""
        self._device = device
        self._city = city
        self.quality = quality
        view_rays = with_mirrored(view_rays) if quality.reflections and view_rays is not None else view_rays
        self.glyphs = GlyphAtlas(device, fonts or Fonts())
        self._pipelines = pipelines or Pipelines(device)
        self._blanks = blank_textures(device) if self._pipelines.shared else {}
        self.materials = Materials(
            device, quality.filter, art, partial(check_shader, self._pipelines), self._pipelines.forget
        )
        self.painters = Painters(device, city, jobs, quality, view_rays, kits or {}, self.materials, self.glyphs)
        self.meshes = self.painters.meshes
        self.models = self.painters.models
        self.counts: Counter[str] = Counter()
        """The last frame's "passes", "draws" and "triangles"."""
        self.stopwatch = Stopwatch()
        self.interiors = InteriorChoice(city)
        self._wait = False
        self._baked_shadows = BakedShadows(device, city, quality.baked_shadow_side)
        self._uniforms = device.create_buffer("uniforms", BLOCK_BYTES)
        self._targets = Targets(device)
        self._frustums = Frustums()
        self._ground_map = GroundMap(device, city, jobs)
        self._post_process = PostProcess(device, self._targets, self._pipelines, quality, self._run)
        self._water = Water(device, city, jobs, quality)
        self._overlay = Overlay(device, self._pipelines, self.glyphs.fonts)

    @property
    def ready(self) -> bool:
        """Whether there is enough to show. Distant buildings may still be on their way."""
        return self.painters.tiles is not None and self.meshes.jobs.has_surroundings

    def prepare_view(self, view: View) -> bool:
        """Starts to mesh what a fitted view needs, without drawing it. Returns whether all of that is in."""
        self.meshes.jobs.look(view.eye, view.matrix(*_WIDEST_PLANES))
        return self.ready and self.meshes.jobs.is_idle

    def use_city(self, device: Device, city: CityModel, meshes: CityMeshes, kits: KitAssets) -> None:
        """Show a repainted city, and keep the textures and models. What is its own is made on `device`."""
        self._city = city
        self.meshes = meshes
        self.interiors = InteriorChoice(city)
        self._baked_shadows = BakedShadows(device, city, self.quality.baked_shadow_side)
        self.painters.use_city(device, city, meshes, kits)
        self._water.use_city(city)

    def relight(self) -> None:
        """Catch up with `use_city`. It is too slow to do for every dab of a brush."""
        self._ground_map.use_city(self._city)

    def update(self, snapshot: Snapshot, wait: bool = False) -> None:
        """Take in finished jobs, or with `wait` all of them, and catch up with damage and with loaded models."""
        self._wait = wait
        self._city.measure_objects(Area(0, 0, *self._city.surface.shape[::-1]) if wait else None)
        self.glyphs.update()
        self.materials.update()
        self.painters.update(snapshot, wait)
        self._water.update(snapshot.ponds, wait)
        if self.quality.per_pixel_lighting or daylight(snapshot.weather).night:
            self._ground_map.update(wait)

    def draw(self, scene: Scene, target: TargetId | None, full_size: Size, scale: float = 1) -> None:
        """The world is drawn at `scale` times the size, and enlarged. The interface and the HUD keep every pixel."""
        self.counts = Counter()
        size = max(round(full_size[0] * scale), 1), max(round(full_size[1] * scale), 1)
        view = scene.view.fitted(full_size)
        if (cut := scene.cut) is None:
            cut = buildings_in_the_way(self._city, view, self.meshes.cut)
            scene = replace(scene, snapshot=without_the_cut_away(scene.snapshot, self._city, cut)) if cut else scene
        self.interiors.update(view, cut, self._wait)
        self.meshes.look_inside(cut, self.interiors.floors | scene.rooms)
        frame, matrix = self._frame_values(scene, view)
        self.meshes.jobs.look(view.eye, matrix)
        night = daylight(scene.snapshot.weather).night > 0
        per_pixel = self.quality.per_pixel_lighting
        coarse = self.quality.cpu_culling and not per_pixel
        lights = frame.lights if len(frame.lights) else None
        wanted = {"SHADOWS": per_pixel, "COARSE": coarse, "NIGHT": night, "LIGHTS": lights is not None}
        defines = tuple(define for define, is_wanted in wanted.items() if is_wanted)
        main = Pass.main(scene.snapshot, view, matrix, size[1], defines, self._pipelines, self._frustums, lights)
        main = replace(main, panorama=frame.panorama.id) if frame.panorama else main
        textures = {"ground_map": self._ground_map.texture} | self._draw_shadows(frame, main)
        if self.quality.baked_shadow_side and not (night or scene.colour_by_type) and self._city.surface.size:
            frame, textures["sun_depth"] = self._bake_shadows(frame, main)
            main = replace(main, has_baked_shadows=True)
        if coarse and lights is not None:
            textures["pools"] = self._draw_pools(frame, main, size, textures)
        waters = self._water.in_view(main, partial(self._draw_mirror, frame, main, size, textures))

        solid, see_through = self.painters.draws(main, scene.colour_by_type)
        solid += scene.guides(main)
        on_top = [*scene.interface, *(self._overlay.draws(scene.hud, full_size) if scene.hud else ())]
        block = frame.block(view, matrix, size)
        if not per_pixel and size == full_size:
            self._run(target, size, block, textures, solid + see_through + on_top, clear=True)
            return
        picture = self._post_process.scene_target(size)
        self._run(picture, size, block, textures, solid if waters else solid + see_through, clear=True)
        if waters:
            self._device.copy_target(picture, refraction := self._targets.get("refraction", size, "scene"))
            textures["scene"], textures["scene_depth"] = self._device.textures_of(refraction)
            for own, draws in self._water.passes(waters, main, see_through):
                self._run(picture, size, block, {**textures, **own}, draws, clear=False)
        sources, last_step = self._post_process.prepare(size, night, is_scaled=size != full_size)
        block = block if size == full_size else frame.block(view, matrix, full_size)
        self._run(target, full_size, block, sources, [last_step, *on_top], clear=False)

    def _frame_values(self, scene: Scene, view: View) -> tuple[FrameValues, Floats]:
        snapshot = scene.snapshot
        altitude = max(view.eye[1], 0.0)
        light = daylight(snapshot.weather)
        map_metres = self._city.map_metres
        # Above the roofs only entities can be close, so the near plane moves out, which keeps depth precise.
        roofs = self._city.cached("roofline", len(self._city.buildings), partial(roofline, self._city))
        if (clear := (altitude - roofs) * any(map_metres)) > 0:
            clear = min(clear, self.painters.entities.clearance(snapshot, view.eye, roofs))
        planes = max(0.15, clear / 2), 6000 + 10 * altitude + 2 * max(map_metres)
        matrix = view.matrix(*planes)
        # A flash by day isn't worth lighting every pixel of a plain picture for.
        has_flashes = snapshot.shots and (self.quality.per_pixel_lighting or light.night)
        lights = np.concatenate([snapshot.lights, flashes(snapshot)]) if has_flashes else snapshot.lights
        lights = lights_in_view(lights, view.subject or view.eye, matrix)
        side = self.quality.shadow_side
        sun = sun_view(*ground_in_view(view, map_metres), light.to_light, side) if side else None
        panorama = self.painters.panorama(snapshot.weather)
        frame = FrameValues(snapshot, self._city.level, view, planes, lights, sun, scene.colour_by_type, panorama)
        return frame, matrix

    def _draw_shadows(self, frame: FrameValues, main: Pass) -> dict[str, TextureId]:
        if frame.sun is None:
            return {}
        size = self.quality.shadow_side, self.quality.shadow_side
        target = self._targets.get("shadow", size, "shadow")
        draws, _ = self.painters.draws(main.seen_by("shadow", frame.sun.matrix, ("DEPTH",)), colour_by_type=False)
        self._run(target, size, frame.block(main.view, frame.sun.matrix, size), {}, draws, clear=True)
        return {"sun_depth": self._device.textures_of(target)[0]}

    def _bake_shadows(self, frame: FrameValues, main: Pass) -> tuple[FrameValues, TextureId]:
        size = self.quality.baked_shadow_side, self.quality.baked_shadow_side
        target = self._targets.get("shadow", size, "shadow")
        to_light = daylight(frame.snapshot.weather).to_light
        dressing = partial(self.painters.dressing.draws, cut=self.meshes.cut)
        sun, draws = self._baked_shadows.update(main, to_light, dressing, self._wait)
        frame = replace(frame, sun=sun)
        if draws is not None:
            self._run(target, size, frame.block(main.view, sun.matrix, size), {}, draws, clear=True)
        return frame, self._device.textures_of(target)[0]

    def _draw_pools(self, frame: FrameValues, main: Pass, size: Size, textures: Textures) -> TextureId:
        small = -(-size[0] // _PIXELS_TO_A_POOL_TEXEL), -(-size[1] // _PIXELS_TO_A_POOL_TEXEL)
        target = self._targets.get("pools", small, "colour")
        block = frame.block(main.view, main.matrix, small)
        self._run(target, small, block, textures, [self.painters.pools_draw(main)], clear=True)
        return self._device.textures_of(target)[0]

    def _draw_mirror(
        self, frame: FrameValues, main: Pass, size: Size, textures: Textures, name: str, mirror: Mirror
    ) -> TextureId:
        small = max(size[0] // 2, 1), max(size[1] // 2, 1)
        defines = tuple(define for define in main.defines if define not in _DROPPED_IN_MIRRORS)
        solid, see_through = self.painters.draws(main.seen_by(name, mirror.narrowed(), defines), frame.colour_by_type)
        scissor = mirror.scissor(small)
        draws = [draw.within(scissor) for draw in solid + see_through]
        target = self._targets.get(name, small, "scene")
        self._run(target, small, frame.block(mirror.view, mirror.matrix, small), textures, draws, clear=True)
        return self._device.textures_of(target)[0]

    def _run(
        self, target: TargetId | None, size: Size, block: Floats, textures: Textures, draws: list[Draw], clear: bool
    ) -> None:
        self.stopwatch.turn_to("Driver")
        self._device.write_buffer(self._uniforms, block)
        self._device.begin_pass(target, size, self._uniforms, {**self._blanks, **textures}, clear)
        triangles = 0
        for draw in draws:
            self._device.draw(draw)
            triangles += draw.count // 3 * draw.instance_count
        self.stopwatch.turn_to("Render")
        self.counts["passes"] += 1
        self.counts["draws"] += len(draws)
        self.counts["triangles"] += triangles
