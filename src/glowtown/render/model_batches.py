"""Gathers a frame's instances of models, and draws each model once for all of its instances."""

import numpy as np
from numpy.typing import ArrayLike

from glowtown.core.arrays import Floats
from glowtown.gpu.device import Device, Draw, Layout, Pipeline, PipelineId, Texture, TextureId
from glowtown.mesh.model import Material
from glowtown.mesh.pose import matrices_of
from glowtown.render.instances import InstanceBuffer
from glowtown.render.model_data import SKINNED_VERTEX, STILL_VERTEX
from glowtown.render.model_store import GpuModel
from glowtown.render.shaders import load_shaders

_INSTANCE: Layout = (("float", 4),) * 4
_TABLE_WIDTH = 2048


def instance_rows(poses: Floats, shade: ArrayLike = 1) -> Floats:
    """(n, 16): three rows of each matrix, a colour that multiplies it, and room for where its joints are."""
    rows = np.zeros((len(poses), 16), np.float32)
    rows[:, :12], rows[:, 12:15] = matrices_of(poses)[:, :3].reshape(-1, 12), shade
    return rows


class ModelBatches:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._added: list[tuple[GpuModel, Floats]] = []
        self._joints: list[Floats] = []
        self._texels = 0
        self._buffers: list[InstanceBuffer] = []
        self._table: tuple[TextureId, int] | None = None
        self._pipelines: dict[tuple[bool, str, bool, tuple[str, ...]], PipelineId] = {}

    def add(self, model: GpuModel, rows: Floats, joints: Floats | None = None) -> None:
        """`rows` are from `instance_rows`. An animated model needs `joints` for each."""
        if joints is not None:
            rows = rows.copy()
            rows[:, 15] = self._texels + np.arange(len(rows)) * joints.shape[1] * 3
            self._joints.append(joints.reshape(-1, 4))
            self._texels += len(self._joints[-1])
        self._added.append((model, rows))

    def take_draws(self, defines: tuple[str, ...] = ()) -> tuple[list[Draw], list[Draw]]:
        """The solid draws, and the see-through ones. The next frame starts empty."""
        solid: list[Draw] = []
        blended: list[Draw] = []
        table = self._send_joints()
        self._buffers += [InstanceBuffer(self._device) for _ in self._added[len(self._buffers) :]]
        for (model, rows), buffer in zip(self._added, self._buffers, strict=False):
            instances, skinned = buffer.set(rows), model.animator is not None
            for piece in model.pieces:
                pipeline, textures = self._pipeline(skinned, piece.material, defines), (piece.texture, *table * skinned)
                draw = Draw(pipeline, piece.vertices, piece.index_count, piece.indices, instances, len(rows), textures)
                (blended if piece.material.alpha == "blend" else solid).append(draw)
        self._added, self._joints, self._texels = [], [], 0
        return solid, blended

    def _send_joints(self) -> tuple[TextureId, ...]:
        if not self._texels:
            return ()
        height = -(-self._texels // _TABLE_WIDTH)
        if self._table is None or self._table[1] < height:
            if self._table:
                self._device.destroy(self._table[0])
            texture = Texture((_TABLE_WIDTH, 2 * height, 1), "nearest", clamp=True, floats=True)
            self._table = self._device.create_texture(texture), 2 * height
        texels = np.zeros((height * _TABLE_WIDTH, 4), np.float32)
        texels[: self._texels] = np.concatenate(self._joints)
        self._device.write_texture(self._table[0], texels.reshape(1, height, _TABLE_WIDTH, 4))
        return (self._table[0],)

    def _pipeline(self, skinned: bool, material: Material, defines: tuple[str, ...]) -> PipelineId:
        key = skinned, material.alpha, material.double_sided, defines
        if key not in self._pipelines:
            blend = material.alpha == "blend"
            self._pipelines[key] = self._device.create_pipeline(
                Pipeline(
                    *load_shaders("model", material.alpha.upper(), *["SKINNED"] * skinned, *defines),
                    SKINNED_VERTEX if skinned else STILL_VERTEX,
                    _INSTANCE,
                    depth_write=not blend,
                    cull_back_faces=not material.double_sided,
                    blend=blend,
                )
            )
        return self._pipelines[key]
