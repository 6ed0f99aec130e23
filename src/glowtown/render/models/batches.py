"""Gathers a frame's instances of models, and draws each model in each material once for all of its instances."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from glowtown.core.arrays import Floats, Ints
from glowtown.gpu.device import Device, Draw, Layout, Texture, TextureId
from glowtown.mesh.pose import matrices_of
from glowtown.render.blending import Blended
from glowtown.render.camera.frustum import PassCache
from glowtown.render.instances import InstanceBuffers, instanced
from glowtown.render.materials import Alpha, GpuTexture
from glowtown.render.models.layout import SKINNED_VERTEX, STILL_VERTEX
from glowtown.render.models.store import GpuModel, GpuPiece
from glowtown.render.passes import Pass
from glowtown.render.pipelines import Pipelines, SharedProgram
from glowtown.render.surface_shader import SurfaceShader

INSTANCE: Layout = (("float", 4),) * 4
STYLED_INSTANCE: Layout = (*INSTANCE, ("float", 4), ("float", 4), ("float", 1))
"""It adds opacity, glow and tiling; the region of the texture; and where the shader's values are."""
_FIRST_JOINT = 15
_FIRST_VALUE = 24
_TABLE_WIDTH = 2048


def instance_rows(poses: Floats, shade: ArrayLike = 1) -> Floats:
    """(n, 16): three rows of each matrix, a colour that multiplies it, and room for where its joints are."""
    rows = np.zeros((len(poses), 16), np.float32)
    rows[:, :12], rows[:, 12:15] = matrices_of(poses)[:, :3].reshape(-1, 12), shade
    return rows


def unturned(poses: Floats) -> Floats:
    """As billboards are given to the shader, which then finds their scales on the diagonal."""
    poses = poses.copy()
    poses[:, 3:7] = 0, 0, 0, 1
    return poses


class Style(NamedTuple):
    """How a batch differs from its model as that was made."""

    texture: GpuTexture | None = None
    alpha: Alpha = "opaque"
    """What the texture needs, where these instances show it."""
    shader: SurfaceShader | None = None
    is_see_through: bool = False
    hides_insides: bool = False
    """Whether only the nearest of its opaque surfaces shows while it is seen through."""
    billboard: bool = False
    has_regions: bool = False
    is_mirrored: bool = False
    hidden_nodes: frozenset[int] = frozenset()


_AS_MADE = Style()


class _PieceDraws(NamedTuple):
    """Still without their instances."""

    solid: list[Draw]
    depth: list[Draw]
    blended: list[Draw]


class _ModelDraws(NamedTuple):
    """Those of all its pieces, still without their instances."""

    solid: list[Draw]
    shell: list[Draw]
    """For what hides its own insides: first depth, and then colour."""
    blended: list[tuple[list[Draw], Floats]]
    """Each other piece that is seen through, with its centre."""


class ModelBatches:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._added: list[tuple[GpuModel, Floats, Style]] = []
        self._texels: list[Floats] = []
        self._texel_count = 0
        self._buffers = InstanceBuffers(device)
        self._table: tuple[TextureId, int] | None = None
        self._sent = b""
        self._known = PassCache[dict[object, _ModelDraws]]()
        """The draws of each batch that a pass last drew."""

    def add(
        self,
        model: GpuModel,
        rows: Floats,
        joints: Floats | None = None,
        poses: Ints | None = None,
        style: Style = _AS_MADE,
        values: Floats | None = None,
    ) -> None:
        """`rows` are from `instance_rows`, with or without the styled columns.

        A model that deforms needs `joints`, from its animator: for each, or shared out by `poses`.
        A shader needs (n, uniforms, 4) `values`.
        """
        if joints is not None or values is not None:
            rows = rows.copy()
        if joints is not None:
            rows[:, _FIRST_JOINT] = self._add_texels(joints)[slice(None) if poses is None else poses]
        if values is not None:
            rows[:, _FIRST_VALUE] = self._add_texels(values)
        self._added.append((model, rows, style))

    def take_draws(self, drawing: Pass) -> tuple[list[Draw], list[Blended]]:
        """What is solid, and what is seen through. The next pass starts empty."""
        if not self._added:
            return [], []
        table = self._send_texels()
        buffers = self._buffers.of_pass(drawing.name)
        solid: list[Draw] = []
        blended: list[Blended] = []
        inputs = drawing.defines, drawing.panorama, drawing.pipelines, drawing.pipelines.revision, table
        known = self._known.get(drawing.name, inputs, dict)
        before = known.copy()
        known.clear()
        for model, rows, style in self._added:
            is_styled = rows.shape[1] > _FIRST_VALUE
            key = model, style, is_styled
            draws = known[key] = before.get(key) or _model_draws(drawing, model, style, is_styled, table)
            if draws.solid:
                solid += instanced(draws.solid, next(buffers).set(rows), len(rows))
            if draws.shell:
                blended.append(Blended(draws.shell, rows, rows[:, 3:12:4], writes_depth=True))
            for piece, centre in draws.blended:
                blended.append(Blended(piece, rows, rows[:, :12].reshape(-1, 3, 4) @ centre))
        self._added = []
        self._texels = []
        self._texel_count = 0
        return solid, blended

    def _add_texels(self, blocks: Floats) -> Floats:
        """Returns where each of the blocks begins in the table."""
        firsts: Floats = self._texel_count + np.arange(len(blocks), dtype=np.float32) * (blocks[0].size // 4)
        self._texels.append(blocks.reshape(-1, 4))
        self._texel_count += blocks.size // 4
        return firsts

    def _send_texels(self) -> TextureId | None:
        if not self._texel_count:
            return None
        height = -(-self._texel_count // _TABLE_WIDTH)
        if self._table is None or self._table[1] < height:
            if self._table:
                self._device.destroy(self._table[0])
            texture = Texture((_TABLE_WIDTH, 2 * height, 1), "nearest", clamp=True, floats=True)
            self._table = self._device.create_texture(texture), 2 * height
        used = np.concatenate(self._texels)
        if (sent := used.tobytes()) != self._sent:  # a frame's passes mostly see the same poses
            self._sent = sent
            texels = np.zeros((height * _TABLE_WIDTH, 4), np.float32)
            texels[: self._texel_count] = used
            self._device.write_texture(self._table[0], texels.reshape(1, height, _TABLE_WIDTH, 4))
        return self._table[0]


def check_shader(pipelines: Pipelines, shader: SurfaceShader) -> None:
    """Compiles it, so that a mistake shows before anything is drawn with it."""
    example = SharedProgram("model", ("STYLED", "SURFACE", "OWN_NORMAL"), (), STILL_VERTEX, STYLED_INSTANCE)
    pipelines.prepare(shader.source, example)


def _model_draws(drawing: Pass, model: GpuModel, style: Style, is_styled: bool, table: TextureId | None) -> _ModelDraws:
    pieces = [(_draws(drawing, model, piece, style, is_styled, table), piece.centre) for piece in model.pieces]
    depths = [draw for each, _ in pieces for draw in each.depth]
    return _ModelDraws(
        [draw for each, _ in pieces for draw in each.solid],
        depths + [draw for each, _ in pieces if each.depth for draw in each.blended],
        [(each.blended, np.array([*centre, 1])) for each, centre in pieces if each.blended and not each.depth],
    )


def _draws(
    drawing: Pass, model: GpuModel, piece: GpuPiece, style: Style, is_styled: bool, table: TextureId | None
) -> _PieceDraws:
    solid, depth, blended = made = _PieceDraws([], [], [])
    fades = "blend" in (style.alpha, piece.material.alpha) or bool(style.shader and style.shader.sets_opacity)
    # Each step is where its draws go, and the least opacity that they show.
    if drawing.is_shadow:
        steps = [(solid, 0.5 if fades or style.is_see_through else 0)] if piece.may_be_opaque else []
    elif style.is_see_through and style.hides_insides and not fades:
        steps = [(depth, 0.004), (blended, 0.004)]
    elif style.is_see_through or not piece.may_be_opaque:
        steps = [(blended, 0)]
    else:  # what is opaque in it must hide what lies behind, in whatever order they come
        steps = [(solid, 0.99), (blended, 0.004)] if fades else [(solid, 0)]
    colour = style.texture.id if style.texture else piece.texture
    textures = colour, table, piece.normals, piece.glow, piece.surface, piece.table, drawing.panorama
    for draws, least_opacity in steps:
        defines = _defines(drawing, model, piece, style)
        pipeline = drawing.pipeline(
            "model",
            SKINNED_VERTEX if model.animator else STILL_VERTEX,
            STYLED_INSTANCE if is_styled else INSTANCE,
            *defines,
            *["STYLED"] * is_styled,
            *[f"LEAST_OPACITY {least_opacity}"] * bool(least_opacity),
            surface=style.shader.source if style.shader else "",
            depth_write=draws is not blended,
            colour_write=draws is not depth,
            cull_back_faces=not (piece.material.double_sided or drawing.is_shadow),
            blend=draws is blended,
            clockwise=style.is_mirrored,
        )
        for first, count in piece.ranges_without(style.hidden_nodes):
            draws.append(Draw(pipeline, piece.vertices, count, piece.indices, textures=textures, first=first))
    return made


def _defines(drawing: Pass, model: GpuModel, piece: GpuPiece, style: Style) -> list[str]:
    material = piece.material
    alphas = material.alpha, style.alpha
    shines = piece.surface and "SHADOWS" in drawing.defines
    wanted = {
        "BLEND": "blend" in alphas,
        "MASK": "mask" in alphas and "blend" not in alphas,
        "SKINNED": model.animator,
        "NORMALS": piece.normals,
        "GLOWS": piece.glow,
        "SHINY": shines,
        "PANORAMA": shines and drawing.panorama,
        "UNLIT": material.unlit,
        "MAP_UVS": piece.has_map_uvs,
        f"MIRRORS {material.mirrors}": material.mirrors,
        "OWN_NORMAL": piece.normals or material.double_sided or style.shader or shines,
        "BILLBOARD": style.billboard,
        "REGIONS": style.has_regions,
        "UVS_REPEAT": style.has_regions and piece.uvs_repeat,
        "SURFACE": style.shader,
    }
    defines = [define for define, is_wanted in wanted.items() if is_wanted]
    if piece.morphs and model.animator:
        defines += f"MORPHS {piece.morphs.number}", f"FIRST_WEIGHT {model.animator.joint_texels + piece.morphs.first}"
    return defines
