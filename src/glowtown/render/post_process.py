"""The targets that a picture is drawn in, and the steps from there to the screen: bloom, smoothing and enlarging."""

from typing import Protocol

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.gpu.device import (
    ARRAY_SAMPLERS,
    SAMPLERS,
    Device,
    Draw,
    Size,
    TargetId,
    TargetKind,
    TextureId,
    Textures,
    upload,
    upload_texture,
)
from glowtown.render.frame_block import flat_block
from glowtown.render.instances import CORNER, UNIT_SQUARE
from glowtown.render.pipelines import Pipelines
from glowtown.render.quality import Quality


class RunPass(Protocol):
    def __call__(
        self, target: TargetId, size: Size, block: Floats, textures: Textures, draws: list[Draw], clear: bool
    ) -> None: ...


class Targets:
    """Each is made when it is first asked for, and again when its size changes."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._made: dict[str, tuple[TargetId, Size]] = {}

    def get(self, name: str, size: Size, kind: TargetKind, samples: int = 1) -> TargetId:
        if name in self._made and self._made[name][1] != size:
            self._device.destroy(self._made.pop(name)[0])
        if name not in self._made:
            self._made[name] = self._device.create_target(*size, samples, kind), size
        return self._made[name][0]


def blank_textures(device: Device) -> Textures:
    """Something for each sampler. Browsers check even those that a program's switches keep it from reading."""
    array = upload_texture(device, np.zeros((1, 1, 1, 4), np.uint8), "nearest")
    (flat,) = device.textures_of(device.create_target(1, 1, 1, "colour"))
    (depth,) = device.textures_of(device.create_target(1, 1, 1, "shadow"))
    return {name: array if name in ARRAY_SAMPLERS else flat for name in SAMPLERS} | {"sun_depth": depth}


class PostProcess:
    def __init__(self, device: Device, targets: Targets, pipelines: Pipelines, quality: Quality, run: RunPass) -> None:
        self._device = device
        self._targets = targets
        self._pipelines = pipelines
        self._quality = quality
        self._run = run
        self._square = upload(device, "vertices", UNIT_SQUARE)

    def scene_target(self, size: Size) -> TargetId:
        samples = self._quality.samples
        return self._targets.get("scene", size, "plain" if samples > 1 else "scene", samples)

    def prepare(self, size: Size, glowing: bool, is_scaled: bool) -> tuple[dict[str, TextureId], Draw]:
        """Once the scene is drawn: the textures and the draw that put it on the screen."""
        scene = self.scene_target(size)
        if self._quality.samples > 1:
            self._device.copy_target(scene, scene := self._targets.get("resolved", size, "colour"))
        textures = {"scene": self._device.textures_of(scene)[0]}
        defines = ("SMOOTH",) * self._quality.smoothing + ("SCALED",) * is_scaled
        if glowing and self._quality.bloom:
            small = (max(size[0] // 4, 1), max(size[1] // 4, 1))
            source = textures["scene"]
            for step in ("BRIGHT", "BLUR_X", "BLUR_Y"):
                target = self._targets.get(step, small, "colour")
                self._run(target, small, flat_block(small, 1), {"scene": source}, [self._draw(step)], clear=False)
                source = self._device.textures_of(target)[0]
            textures["bloom"] = source
            defines = (*defines, "BLOOM")
        return textures, self._draw(*defines)

    def _draw(self, *defines: str) -> Draw:
        pipeline = self._pipelines.get("post_process", defines, CORNER, (), depth_test="always", depth_write=False)
        return Draw(pipeline, self._square, len(UNIT_SQUARE))
