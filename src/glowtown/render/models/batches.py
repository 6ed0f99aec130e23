"""Gathers a frame's instances of models, and draws each model once for all of its instances."""

import numpy as np
from numpy.typing import ArrayLike

from glowtown.core.arrays import Floats, Ints
from glowtown.gpu.device import Device, Draw, GrowingBuffer, Layout, PipelineId, Texture, TextureId
from glowtown.mesh.pose import matrices_of
from glowtown.render.models.store import SKINNED_VERTEX, STILL_VERTEX, GpuModel, GpuPiece
from glowtown.render.passes import Pass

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
        self._buffers: dict[str, list[GrowingBuffer]] = {}
        self._table: tuple[TextureId, int] | None = None

    def add(self, model: GpuModel, rows: Floats, joints: Floats | None = None, poses: Ints | None = None) -> None:
        """`rows` are from `instance_rows`. An animated model needs `joints`: for each, or shared out by `poses`."""
        if joints is not None:
            rows = rows.copy()
            rows[:, 15] = self._texels + (np.arange(len(rows)) if poses is None else poses) * joints.shape[1] * 3
            self._joints.append(joints.reshape(-1, 4))
            self._texels += len(self._joints[-1])
        self._added.append((model, rows))

    def take_draws(self, drawing: Pass) -> tuple[list[Draw], list[Draw]]:
        """The solid draws, and the see-through ones. The next pass starts empty."""
        if not self._added:
            return [], []
        solid: list[Draw] = []
        blended: list[Draw] = []
        table = self._send_joints()
        buffers = self._buffers.setdefault(drawing.name, [])
        buffers += [GrowingBuffer(self._device) for _ in self._added[len(buffers) :]]
        for (model, rows), buffer in zip(self._added, buffers, strict=False):
            instances = buffer.set(rows)
            skinned = model.animator is not None
            for piece in model.pieces:
                if drawing.is_shadow and piece.material.alpha == "blend":
                    continue
                pipeline = _pipeline(drawing, piece, skinned)
                textures = (piece.texture, table, *piece.maps)
                draw = Draw(pipeline, piece.vertices, piece.index_count, piece.indices, instances, len(rows), textures)
                (blended if piece.material.alpha == "blend" else solid).append(draw)
        self._added = []
        self._joints = []
        self._texels = 0
        return solid, blended

    def _send_joints(self) -> TextureId | None:
        if not self._texels:
            return None
        height = -(-self._texels // _TABLE_WIDTH)
        if self._table is None or self._table[1] < height:
            if self._table:
                self._device.destroy(self._table[0])
            texture = Texture((_TABLE_WIDTH, 2 * height, 1), "nearest", clamp=True, floats=True)
            self._table = self._device.create_texture(texture), 2 * height
        texels = np.zeros((height * _TABLE_WIDTH, 4), np.float32)
        texels[: self._texels] = np.concatenate(self._joints)
        self._device.write_texture(self._table[0], texels.reshape(1, height, _TABLE_WIDTH, 4))
        return self._table[0]


def _pipeline(drawing: Pass, piece: GpuPiece, skinned: bool) -> PipelineId:
    material = piece.material
    normals, glows = piece.maps
    blend = material.alpha == "blend"
    wanted = {"SKINNED": skinned, "NORMALS": normals, "GLOWS": glows, "TWO_SIDED": material.double_sided}
    wanted["PER_PIXEL"] = normals or material.double_sided
    defines = material.alpha.upper(), *(define for define, is_wanted in wanted.items() if is_wanted)
    culls = not (material.double_sided or drawing.is_shadow)
    vertex = SKINNED_VERTEX if skinned else STILL_VERTEX
    state = {"depth_write": not blend, "cull_back_faces": culls, "blend": blend}
    return drawing.pipeline("model", vertex, _INSTANCE, *defines, **state)
