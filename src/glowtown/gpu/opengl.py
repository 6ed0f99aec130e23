"""The desktop back end: OpenGL 3.3 through moderngl."""

import itertools
import sys
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Bytes
from glowtown.core.errors import GlowtownError
from glowtown.gpu import device
from glowtown.gpu.device import (
    BufferId,
    Draw,
    Pipeline,
    PipelineId,
    Program,
    ProgramId,
    Size,
    TargetId,
    Texture,
    TextureId,
    Textures,
)

_HEADER = "#version 330 core\n"
_FORMATS = {"float": "f4", "byte": "i1", "ubyte": "u1"}
_DEPTH_TESTS = {"nearer": "<=", "farther": ">", "always": "1"}
_FILTERS = {
    "nearest": (moderngl.NEAREST, moderngl.NEAREST),
    "linear": (moderngl.LINEAR, moderngl.LINEAR),
    "sharp": (moderngl.LINEAR_MIPMAP_LINEAR, moderngl.NEAREST),
    "bilinear": (moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR),
    "trilinear": (moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR),
    "anisotropic": (moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR),
}


def no_opengl(cause: object) -> GlowtownError:
    fix = "Install your graphics card's driver."
    if sys.platform == "linux":
        fix = (
            "Install Mesa, which needs no graphics card. On Debian or Ubuntu:\n"
            "    sudo apt-get install libegl1 libegl-mesa0 libgl1 libglx-mesa0 libgl1-mesa-dri libx11-6"
        )
    return GlowtownError(f"Drawing needs OpenGL 3.3, which did not start ({str(cause).strip()}). {fix}")


class _Target(NamedTuple):
    drawn: moderngl.Framebuffer
    resolved: moderngl.Framebuffer
    """One sample a pixel. It is `drawn` itself if that has no more."""
    textures: tuple[TextureId, ...] = ()


class OpenGLDevice:
    def __init__(self, context: moderngl.Context) -> None:
        self._gl = context
        self._ids = itertools.count(1)
        self._owned: dict[int, list[Any]] = {}
        """For each id, its GL object, and then whatever else must be released with it."""
        self._pipelines: dict[PipelineId, Pipeline] = {}
        self._switches: dict[PipelineId, tuple[moderngl.Uniform, bytes]] = {}
        self._switched: dict[ProgramId, bytes] = {}
        """The values that each program holds."""
        self._targets: dict[TargetId, _Target] = {}
        self._vertex_arrays: dict[tuple[int | None, ...], moderngl.VertexArray] = {}
        self._framebuffer: moderngl.Framebuffer = context.screen
        self._applied: PipelineId | None = None
        self._state: Pipeline | None = None
        """The one whose fixed state is set."""
        self._bound: list[TextureId | None] = [None] * len(device.SAMPLERS)
        """By unit. moderngl does its own work on a later one."""
        self._scissor: tuple[int, int, int, int] | None = None
        # Where OpenGL runs on Metal or Direct3D, the last vertex has to be emulated.
        self.first_vertex_provokes = not device.is_software(self)
        first, last = context.FIRST_VERTEX_CONVENTION, context.LAST_VERTEX_CONVENTION
        context.provoking_vertex = first if self.first_vertex_provokes else last

    @staticmethod
    def headless() -> "OpenGLDevice":
        """A context that needs no window: EGL on Linux, and otherwise whatever the platform has."""
        attempts: list[dict[str, Any]] = [{"backend": "egl"}, {}] if sys.platform == "linux" else [{}]
        causes = []
        for settings in attempts:
            try:
                return OpenGLDevice(moderngl.create_context(330, standalone=True, **settings))
            except Exception as error:  # glcontext raises plain Exception
                causes.append(error)
        raise no_opengl(causes[0])

    @staticmethod
    def from_current_context() -> "OpenGLDevice":
        try:
            return OpenGLDevice(moderngl.create_context(330))
        except Exception as error:
            raise no_opengl(error) from error

    def finish(self) -> None:
        """Wait for all that has been asked of it, so that a frame can be timed."""
        self._gl.finish()

    def close(self) -> None:
        for resource in list(self._owned):
            self.destroy(BufferId(resource))
        self._gl.release()

    @property
    def name(self) -> str:
        return str(self._gl.info["GL_RENDERER"])

    @property
    def max_target_side(self) -> int:
        return int(self._gl.info["GL_MAX_RENDERBUFFER_SIZE"])

    def create_buffer(self, kind: device.BufferKind, size: int) -> BufferId:
        return BufferId(self._own(self._gl.buffer(bytes(max(size, 4)), dynamic=kind == "uniforms")))

    def write_buffer(self, buffer: BufferId, data: NDArray[Any], offset: int = 0) -> None:
        if data.size:
            self._owned[buffer][0].write(data.reshape(-1).view(np.uint8), offset)

    def copy_buffer(self, source: BufferId, destination: BufferId, size: int) -> None:
        self._gl.copy_buffer(self._owned[destination][0], self._owned[source][0], size)

    def read_buffer(self, buffer: BufferId, size: int) -> bytes:
        return bytes(self._owned[buffer][0].read(size))

    def create_texture(self, texture: Texture) -> TextureId:
        array = self._gl.texture_array(texture.size, 4, dtype="f4" if texture.floats else "f1")
        array.filter = _FILTERS[texture.filter]
        array.repeat_x, array.repeat_y = (not clamp for clamp in texture.clamps)
        if texture.filter == "anisotropic" and not device.is_software(self):
            array.anisotropy = 8
        return TextureId(self._own(array))

    def write_texture(self, texture: TextureId, pixels: NDArray[Any], top: int = 0) -> None:
        layers, rows, width, _ = pixels.shape
        self._owned[texture][0].write(pixels, (0, top, 0, width, rows, layers))

    def build_mipmaps(self, texture: TextureId) -> None:
        array = self._owned[texture][0]
        chosen = array.filter
        array.build_mipmaps()
        array.filter = chosen  # moderngl resets it

    def create_program(self, program: Program) -> ProgramId:
        is_strict = program.is_users and "GL_ARB_ES3_compatibility" in self._gl.extensions
        header = device.ES_HEADER if is_strict else _HEADER
        try:
            linked = self._gl.program(header + program.vertex_shader, header + program.fragment_shader)
        except moderngl.Error as error:
            raise device.ShaderError(str(error)) from None
        for unit, name in enumerate(device.SAMPLERS):
            if linked.get(name, None):
                linked[name] = unit
        return ProgramId(self._own(linked))

    def is_compiling(self, program: ProgramId) -> bool:
        return False

    def create_pipeline(self, pipeline: Pipeline) -> PipelineId:
        made = PipelineId(self._own())
        self._pipelines[made] = pipeline
        if uniform := self._owned[pipeline.program][0].get("switches", None):
            # A driver may drop those after the last that is used.
            self._switches[made] = uniform, np.array(pipeline.switches[: uniform.array_length], np.float32).tobytes()
        return made

    def create_target(self, width: int, height: int, samples: int, kind: device.TargetKind = "plain") -> TargetId:
        size = (width, height)
        if kind != "plain":
            return self._create_readable_target(size, kind)
        samples = min(samples, self._gl.max_samples)
        samples = samples if samples > 1 else 0
        colour = self._gl.renderbuffer(size, samples=samples)
        depth = self._gl.depth_renderbuffer(size, samples=samples)
        drawn = resolved = self._gl.framebuffer(colour, depth)
        parts: list[Any] = [drawn, colour, depth]
        if samples:
            plain = self._gl.renderbuffer(size)
            resolved = self._gl.framebuffer(plain)
            parts += [resolved, plain]
        made = TargetId(self._own(*parts))
        self._targets[made] = _Target(drawn, resolved)
        return made

    def textures_of(self, target: TargetId) -> tuple[TextureId, ...]:
        return self._targets[target].textures

    def copy_target(self, source: TargetId, destination: TargetId) -> None:
        self._clip(None)
        self._gl.copy_framebuffer(self._targets[destination].drawn, self._targets[source].drawn)

    def destroy(self, resource: device.Resource) -> None:
        self._clip(None)
        for key in [key for key in self._vertex_arrays if resource in key]:
            self._vertex_arrays.pop(key).release()
        for part in self._owned.pop(resource, ()):
            part.release()
        self._pipelines.pop(PipelineId(resource), None)
        self._switches.pop(PipelineId(resource), None)
        self._switched.pop(ProgramId(resource), None)
        if target := self._targets.pop(TargetId(resource), None):
            for texture in target.textures:
                self.destroy(texture)

    def begin_pass(
        self, target: TargetId | None, size: Size, uniforms: BufferId, textures: Textures, clear: bool = True
    ) -> None:
        self._clip(None)
        framebuffer = self._framebuffer = self._screen(size) if target is None else self._targets[target].drawn
        framebuffer.depth_mask = True
        _mask_colour(framebuffer, True)
        framebuffer.use()
        if clear:
            framebuffer.clear(alpha=1)
        for name, texture in textures.items():
            if self._bound[unit := device.UNITS[name]] != texture:
                self._bind(unit, texture)
        self._owned[uniforms][0].bind_to_uniform_block(0)
        self._applied = None
        self._state = None

    def draw(self, draw: Draw) -> None:
        if draw.pipeline != self._applied:
            self._apply(draw.pipeline)
        for unit, texture in enumerate(draw.textures):
            if texture and self._bound[unit] != texture:
                self._bind(unit, texture)
        key = draw.pipeline, draw.vertices, draw.indices, draw.instances
        if (array := self._vertex_arrays.get(key)) is None:
            array = self._vertex_arrays[key] = self._make_vertex_array(draw)
        if draw.scissor != self._scissor:
            self._clip(draw.scissor)
        array.render(moderngl.TRIANGLES, draw.count, draw.first, draw.instance_count)

    def read_pixels(self, target: TargetId) -> Bytes:
        self._clip(None)
        drawn, resolved, _ = self._targets[target]
        if resolved is not drawn:
            self._gl.copy_framebuffer(resolved, drawn)
        pixels = np.frombuffer(resolved.read(components=4), np.uint8)
        return pixels.reshape(resolved.height, resolved.width, 4)[::-1, :, :3].copy()

    def _create_readable_target(self, size: Size, kind: device.TargetKind) -> TargetId:
        colour = None if kind == "shadow" else self._gl.texture(size, 4)
        depth = None if kind == "colour" else self._gl.depth_texture(size)
        if depth and kind == "scene":
            depth.compare_func = ""
            depth.filter = _FILTERS["nearest"]
        textures = [texture for texture in (colour, depth) if texture]
        for texture in textures:
            texture.repeat_x = texture.repeat_y = False
        drawn = self._gl.framebuffer([colour] if colour else [], depth)
        made = TargetId(self._own(drawn))
        self._targets[made] = _Target(drawn, drawn, tuple(TextureId(self._own(texture)) for texture in textures))
        return made

    def _own(self, *parts: Any) -> int:
        resource = next(self._ids)
        self._owned[resource] = list(parts)
        return resource

    def _screen(self, size: Size) -> moderngl.Framebuffer:
        # moderngl notes the window's size once, and would clip to that after a resize.
        screen = self._gl.screen
        if screen.size != size:
            screen = self._gl._screen = self._gl.detect_framebuffer(0)  # type: ignore[attr-defined]
        screen.viewport = screen.scissor = (0, 0, *size)
        return screen

    def _bind(self, unit: int, texture: TextureId) -> None:
        self._owned[texture][0].use(unit)
        self._bound[unit] = texture

    def _clip(self, scissor: tuple[int, int, int, int] | None) -> None:
        """A scissor is left on from draw to draw. It would also limit clearing and copying, so those lift it."""
        if scissor != self._scissor:
            self._scissor = scissor
            self._framebuffer.scissor = scissor or self._framebuffer.viewport

    def _apply(self, pipeline_id: PipelineId) -> None:
        pipeline = self._pipelines[pipeline_id]
        before = self._state
        self._state = pipeline
        if not before or (before.cull_back_faces, before.blend) != (pipeline.cull_back_faces, pipeline.blend):
            culling = moderngl.CULL_FACE * pipeline.cull_back_faces
            self._gl.enable_only(moderngl.DEPTH_TEST | culling | moderngl.BLEND * pipeline.blend)
        if not before or before.depth_test != pipeline.depth_test:
            self._gl.depth_func = _DEPTH_TESTS[pipeline.depth_test]
        if not before or before.clockwise != pipeline.clockwise:
            self._gl.front_face = "cw" if pipeline.clockwise else "ccw"
        if not before or before.depth_write != pipeline.depth_write:
            self._framebuffer.depth_mask = pipeline.depth_write
        if not before or before.colour_write != pipeline.colour_write:
            _mask_colour(self._framebuffer, pipeline.colour_write)
        if pipeline.switches and pipeline_id in self._switches:
            uniform, values = self._switches[pipeline_id]
            if self._switched.get(pipeline.program) != values:
                self._switched[pipeline.program] = values
                uniform.write(values)
        self._applied = pipeline_id

    def _make_vertex_array(self, draw: Draw) -> moderngl.VertexArray:
        pipeline = self._pipelines[draw.pipeline]
        program = self._owned[pipeline.program][0]
        indices = None if draw.indices is None else self._owned[draw.indices][0]
        array = self._gl.vertex_array(program, [], indices)
        for location, each in enumerate(device.attributes_of(pipeline, draw)):
            layout = f"{each.components}{_FORMATS[each.scalar]}"
            array.bind(location, "f", self._owned[each.buffer][0], layout, each.offset, each.stride, each.divisor)
        return array


def _mask_colour(framebuffer: moderngl.Framebuffer, writes: bool) -> None:
    if framebuffer.color_mask == (not writes,) * 4:  # a shadow map has no mask
        framebuffer.color_mask = (writes,) * 4
        framebuffer.use()  # moderngl applies it only then
