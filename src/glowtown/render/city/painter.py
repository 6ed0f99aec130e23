"""Draws the city's chunks."""

import numpy as np

from glowtown.city.model import CityModel
from glowtown.core.arrays import Bools, Float3, Floats
from glowtown.gpu.device import BufferId, Device, Draw, TextureId, upload
from glowtown.mesh.quads import quad_indices
from glowtown.render.camera.frustum import PassCache
from glowtown.render.camera.view import visible_boxes
from glowtown.render.city.chunk_buffer import CITY_VERTEX
from glowtown.render.city.face_culling import ChunkIndices, Detail
from glowtown.render.city.falling import FallingFloors
from glowtown.render.city.meshes import Chunk, CityMeshes
from glowtown.render.city.occlusion import Skylines
from glowtown.render.city.ruin_shadows import RuinShadows
from glowtown.render.passes import Pass
from glowtown.render.quality import Quality
from glowtown.world.snapshot import Snapshot


class CityPainter:
    def __init__(
        self, device: Device, city: CityModel, meshes: CityMeshes, quality: Quality, skylines: Skylines
    ) -> None:
        self._device = device
        self._city = city
        self._meshes = meshes
        self._quality = quality
        self._chosen: dict[Chunk, ChunkIndices] = {}
        self._in_view = PassCache[list[Chunk]]()
        self._skylines = skylines
        self._indices = upload(device, "indices", quad_indices(1))
        self._indexed_quads = 1
        self._beyond: set[Chunk] = set()
        self._beyond_for = -1
        self._falling = FallingFloors(device, city)
        self._ruins = RuinShadows(device, city)

    def update(self, snapshot: Snapshot) -> None:
        while self._meshes.retired:
            if chosen := self._chosen.pop(self._meshes.retired.pop(), None):
                self._device.destroy(chosen.buffer.id)
        self._falling.update(snapshot, self._meshes.looks)

    def draws(self, drawing: Pass, tiles: TextureId, *defines: str) -> list[Draw]:
        """In the sun's pass, plain blocks stand in for the chunks."""
        culls_faces = self._quality.cpu_culling and drawing.name == "main"
        chunks = [] if drawing.is_shadow else self._chunks_in_view(drawing, exactly=culls_faces)
        sizes = [self._falling.most_quads, *(chunk.quads.end for chunk in chunks if not culls_faces)]
        indices = self._indices_for(max(sizes))
        draws = self._falling.draws(drawing, indices, tiles, defines)
        if drawing.is_shadow:
            return self._ruins.draws(drawing, tiles) + draws
        if culls_faces:
            return draws + self._chosen_draws(drawing, chunks, tiles, defines)
        looks = [(*["CRACKS"] * chunk.cracked, *self._lighting(drawing, chunk)) for chunk in chunks]
        pipelines = {look: drawing.pipeline("city", CITY_VERTEX, (), *defines, *look) for look in set(looks)}
        for chunk, look in zip(chunks, looks, strict=True):
            draws.append(Draw(pipelines[look], chunk.quads.buffer, 6 * chunk.quads.end, indices, textures=(tiles,)))
        return draws

    def _lighting(self, drawing: Pass, chunk: Chunk) -> tuple[str, ...]:
        is_ground = not len(chunk.floors)
        if drawing.has_baked_shadows:
            return ("BAKED_SHADOWS",) if is_ground else ("DARK_BASES",)
        return ("GROUND",) * (is_ground and "NIGHT" in drawing.defines)

    def _chunks_in_view(self, drawing: Pass, exactly: bool) -> list[Chunk]:
        boxes = self._meshes.boxes
        eye = drawing.view.eye
        if exactly:
            return self._in_order(visible_boxes(drawing.matrix, boxes), eye)
        inputs = drawing.frustum, self._meshes.layout
        return self._in_view.get(drawing.name, inputs, lambda: self._in_order(drawing.frustum.may_see(boxes), eye))

    def _in_order(self, seen: Bools, eye: Float3) -> list[Chunk]:
        """Buildings from near to far and then the ground, so that hidden pixels fail the depth test unshaded."""
        visible = np.flatnonzero(seen)
        distance = np.abs(self._meshes.boxes[visible].mean(axis=1) - eye).sum(axis=1)
        chunks = [self._meshes.chunks[index] for index in visible[np.argsort(distance, kind="stable")].tolist()]
        return sorted((chunk for chunk in chunks if chunk.quads.end), key=lambda chunk: not len(chunk.floors))

    def _chosen_draws(self, drawing: Pass, chunks: list[Chunk], tiles: TextureId, more: tuple[str, ...]) -> list[Draw]:
        per_pixel = self._quality.per_pixel_lighting
        lights = drawing.lights
        draws = []
        detail = None if per_pixel else Detail(drawing.pixels, self._city.level.cell_metres)
        shared = (*(define for define in drawing.defines if define != "LIGHTS"), *more, *["FACETED"] * (not per_pixel))
        lit = set() if lights is None else self._chunks_reached_by(lights)
        skyline = self._skylines.seen_from(drawing.view.eye)
        for chunk in chunks:
            is_ground = not len(chunk.floors)
            is_pooled = is_ground and lights is not None and not per_pixel
            chosen = self._chosen.get(chunk) or self._chosen.setdefault(chunk, ChunkIndices(self._device, chunk))
            chosen.update(drawing.view.eye, detail, skyline, lights if chunk in lit and not is_pooled else None)
            indices = chosen.buffer.id
            for first, count, is_plain, is_lit in chosen.runs:
                wanted = {"POOLED": is_pooled, "PLAIN": is_plain, "LIGHTS": is_lit}
                wanted["CRACKS"] = chunk.cracked and not is_plain
                defines = (*shared, *(define for define, is_wanted in wanted.items() if is_wanted))
                # From the air, the distant land round the map is most of the picture, and has next to no shadows.
                if not (drawing.has_baked_shadows and is_plain and (not is_ground or self._is_beyond(chunk))):
                    defines += self._lighting(drawing, chunk)
                pipeline = drawing.pipelines.get("city", defines, CITY_VERTEX, ())
                draws.append(Draw(pipeline, chunk.quads.buffer, count, indices, textures=(tiles,), first=first))
        return draws

    def _is_beyond(self, chunk: Chunk) -> bool:
        if self._beyond_for != self._meshes.layout:
            self._beyond_for = self._meshes.layout
            boxes, cell = self._meshes.boxes[..., ::2], self._city.level.cell_metres
            is_beyond = ((boxes[:, 0] < -cell) | (boxes[:, 1] > np.add(self._city.map_metres, cell))).any(axis=1)
            self._beyond = {self._meshes.chunks[index] for index in np.flatnonzero(is_beyond).tolist()}
        return chunk in self._beyond

    def _chunks_reached_by(self, lights: Floats) -> set[Chunk]:
        boxes = self._meshes.boxes[:, None]
        place = lights[:, :3]
        gap = np.maximum(np.maximum(boxes[:, :, 0] - place, place - boxes[:, :, 1]), 0).max(axis=2)
        return {self._meshes.chunks[index] for index in np.flatnonzero((gap < lights[:, 3]).any(axis=1)).tolist()}

    def _indices_for(self, quads: int) -> BufferId:
        if quads > self._indexed_quads:
            self._device.destroy(self._indices)
            self._indexed_quads = 2 * quads
            self._indices = upload(self._device, "indices", quad_indices(self._indexed_quads))
        return self._indices
