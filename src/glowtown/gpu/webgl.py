"""The browser's back end: WebGL2, called through Pyodide."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyodide.ffi import to_js

from glowtown.core.arrays import Bytes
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

_BINDINGS = {"vertices": "ARRAY_BUFFER", "indices": "ELEMENT_ARRAY_BUFFER", "uniforms": "UNIFORM_BUFFER"}
_SCALARS = {"float": "FLOAT", "byte": "BYTE", "ubyte": "UNSIGNED_BYTE"}
_DEPTH_TESTS = {"nearer": "LEQUAL", "farther": "GREATER", "always": "ALWAYS"}
_SHRINKING = {"nearest": "NEAREST", "linear": "LINEAR", "bilinear": "LINEAR_MIPMAP_NEAREST"}
_CLEARING = Pipeline(ProgramId(0), ())
"""Its state lets both colour and depth be written."""


class _Context:
    """Remembers each constant and method, since looking one up in JavaScript costs as much as a call."""

    def __init__(self, gl: Any) -> None:
        self._gl = gl

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, value := getattr(self._gl, name))
        return value


@dataclass(frozen=True)
class _Target:
    size: Size
    drawn: Any
    resolved: Any
    textures: tuple[TextureId, ...] = ()
    has_depth: bool = True


class WebGLDevice:
    """It lasts until its context is lost. Make a new one when that is restored."""

    def __init__(self, context: Any) -> None:
        self._gl = gl = _Context(context)
        self._ids = itertools.count(1)
        self._owned: dict[int, list[tuple[Any, Any]]] = {}
        """For each id, its GL objects, the main one first, each with the function that deletes it."""
        self._pipelines: dict[PipelineId, Pipeline] = {}
        self._unchecked: set[int] = set()
        """The programs that no pipeline has used yet."""
        self._switches: dict[PipelineId, tuple[Any, Any]] = {}
        """The uniform's location, and its values."""
        self._targets: dict[TargetId, _Target] = {}
        self._vertex_arrays: dict[tuple[int | None, ...], Any] = {}
        self._applied: PipelineId | None = None
        self._switched: dict[ProgramId, tuple[float, ...]] = {}
        """The values that each program holds."""
        self._forget_state()
        self._bound_textures: dict[int, TextureId] = {}
        self._flat_textures: set[int] = set()
        unmasked = gl.getExtension("WEBGL_debug_renderer_info")
        self.name = str(gl.getParameter(unmasked.UNMASKED_RENDERER_WEBGL if unmasked else gl.RENDERER))
        self.max_target_side = int(gl.getParameter(gl.MAX_RENDERBUFFER_SIZE))
        self._parallel = gl.getExtension("KHR_parallel_shader_compile")
        # Metal and Direct3D take `flat` varyings from the first vertex, and emulate the last by rewriting geometry.
        if provoking := gl.getExtension("WEBGL_provoking_vertex"):
            provoking.provokingVertexWEBGL(provoking.FIRST_VERTEX_CONVENTION_WEBGL)
        self.first_vertex_provokes = bool(provoking)
        gl.enable(gl.DEPTH_TEST)
        gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA)

    def _forget_state(self) -> None:
        """A call into JavaScript costs far more than a comparison, so within a frame nothing is set twice.

        Between frames, another device may have used the context.
        """
        self._program: ProgramId | None = None
        self._state: tuple[object, ...] = (None,) * 6
        self._vertex_array: Any = None
        self._uniforms: BufferId | None = None
        self._scissor: tuple[int, int, int, int] | None = None
        self._gl.disable(self._gl.SCISSOR_TEST)
        self._has_shown = False

    def create_buffer(self, kind: device.BufferKind, size: int) -> BufferId:
        gl = self._gl
        buffer = gl.createBuffer()
        # The first binding fixes a buffer's kind. Binding indices would also change the current vertex array.
        gl.bindVertexArray(None)
        self._vertex_array = None
        gl.bindBuffer(binding := getattr(gl, _BINDINGS[kind]), buffer)
        gl.bufferData(binding, max(size, 4), gl.DYNAMIC_DRAW if kind == "uniforms" else gl.STATIC_DRAW)
        return BufferId(self._own((buffer, gl.deleteBuffer)))

    def write_buffer(self, buffer: BufferId, data: NDArray[Any], offset: int = 0) -> None:
        if data.size:
            self._gl.bindBuffer(self._gl.COPY_WRITE_BUFFER, self._object(buffer))
            self._gl.bufferSubData(self._gl.COPY_WRITE_BUFFER, offset, _typed_array(data))

    def copy_buffer(self, source: BufferId, destination: BufferId, size: int) -> None:
        gl = self._gl
        gl.bindBuffer(gl.COPY_READ_BUFFER, self._object(source))
        gl.bindBuffer(gl.COPY_WRITE_BUFFER, self._object(destination))
        gl.copyBufferSubData(gl.COPY_READ_BUFFER, gl.COPY_WRITE_BUFFER, 0, 0, size)

    def read_buffer(self, buffer: BufferId, size: int) -> bytes:
        self._gl.bindBuffer(self._gl.COPY_READ_BUFFER, self._object(buffer))
        self._gl.getBufferSubData(self._gl.COPY_READ_BUFFER, 0, found := _typed_array(np.zeros(size, np.uint8)))
        return bytes(found.to_bytes())

    def create_texture(self, texture: Texture) -> TextureId:
        gl = self._gl
        kind = gl.TEXTURE_2D_ARRAY
        filter = texture.filter
        made = TextureId(self._own((gl.createTexture(), gl.deleteTexture)))
        self._bind_texture(0, made)
        levels = 1 if filter in ("nearest", "linear") else max(texture.size[:2]).bit_length()
        gl.texStorage3D(kind, levels, gl.RGBA32F if texture.floats else gl.RGBA8, *texture.size)
        gl.texParameteri(kind, gl.TEXTURE_MIN_FILTER, getattr(gl, _SHRINKING.get(filter, "LINEAR_MIPMAP_LINEAR")))
        gl.texParameteri(kind, gl.TEXTURE_MAG_FILTER, gl.NEAREST if filter in ("nearest", "sharp") else gl.LINEAR)
        for axis, clamp in zip((gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T), texture.clamps, strict=True):
            gl.texParameteri(kind, axis, gl.CLAMP_TO_EDGE if clamp else gl.REPEAT)
        wanted = filter == "anisotropic" and not device.is_software(self)
        if wanted and (extension := gl.getExtension("EXT_texture_filter_anisotropic")):
            most = gl.getParameter(extension.MAX_TEXTURE_MAX_ANISOTROPY_EXT)
            gl.texParameterf(kind, extension.TEXTURE_MAX_ANISOTROPY_EXT, min(most, 8))
        return made

    def write_texture(self, texture: TextureId, pixels: NDArray[Any], top: int = 0) -> None:
        gl = self._gl
        layers, rows, width, _ = pixels.shape
        self._bind_texture(0, texture)
        scalar = gl.FLOAT if pixels.dtype == np.float32 else gl.UNSIGNED_BYTE
        data = to_js(pixels.reshape(-1).data)  # a typed array that matches the dtype
        gl.texSubImage3D(gl.TEXTURE_2D_ARRAY, 0, 0, top, 0, width, rows, layers, gl.RGBA, scalar, data)

    def build_mipmaps(self, texture: TextureId) -> None:
        self._bind_texture(0, texture)
        self._gl.generateMipmap(self._gl.TEXTURE_2D_ARRAY)

    def create_program(self, program: Program) -> ProgramId:
        gl = self._gl
        linked = gl.createProgram()
        shaders = [gl.createShader(gl.VERTEX_SHADER), gl.createShader(gl.FRAGMENT_SHADER)]
        for shader, source in zip(shaders, (program.vertex_shader, program.fragment_shader), strict=True):
            gl.shaderSource(shader, device.ES_HEADER + source)
            gl.compileShader(shader)
            gl.attachShader(linked, shader)
        gl.linkProgram(linked)
        made = ProgramId(self._own((linked, gl.deleteProgram), *((shader, gl.deleteShader) for shader in shaders)))
        self._unchecked.add(made)
        return made

    def is_compiling(self, program: ProgramId) -> bool:
        if not self._parallel:
            return False
        return not self._gl.getProgramParameter(self._object(program), self._parallel.COMPLETION_STATUS_KHR)

    def create_pipeline(self, pipeline: Pipeline) -> PipelineId:
        if pipeline.program in self._unchecked:
            self._finish_program(pipeline.program)
        made = PipelineId(self._own())
        self._pipelines[made] = pipeline
        if pipeline.switches and (location := self._gl.getUniformLocation(self._object(pipeline.program), "switches")):
            self._switches[made] = location, to_js(np.array(pipeline.switches, np.float32).data)
        return made

    def create_target(self, width: int, height: int, samples: int, kind: device.TargetKind = "plain") -> TargetId:
        if kind != "plain":
            return self._create_readable_target((width, height), kind)
        gl = self._gl
        parts = []

        def framebuffer(samples: int, *attachments: Size) -> Any:
            gl.bindFramebuffer(gl.FRAMEBUFFER, made := gl.createFramebuffer())
            parts.append((made, gl.deleteFramebuffer))
            for point, storage in attachments:
                gl.bindRenderbuffer(gl.RENDERBUFFER, buffer := gl.createRenderbuffer())
                gl.renderbufferStorageMultisample(gl.RENDERBUFFER, samples, storage, width, height)
                gl.framebufferRenderbuffer(gl.FRAMEBUFFER, point, gl.RENDERBUFFER, buffer)
                parts.append((buffer, gl.deleteRenderbuffer))
            return made

        samples = min(samples, gl.getParameter(gl.MAX_SAMPLES)) if samples > 1 else 0
        colour = gl.COLOR_ATTACHMENT0, gl.RGBA8
        drawn = framebuffer(samples, colour, (gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT24))
        target = _Target((width, height), drawn, framebuffer(0, colour) if samples else drawn)
        self._targets[made := TargetId(self._own(*parts))] = target
        return made

    def textures_of(self, target: TargetId) -> tuple[TextureId, ...]:
        return self._targets[target].textures

    def copy_target(self, source: TargetId, destination: TargetId) -> None:
        start, end = self._targets[source], self._targets[destination]
        self._blit(start.drawn, end.drawn, start.size, start.has_depth and end.has_depth)

    def destroy(self, resource: device.Resource) -> None:
        for key in [key for key in self._vertex_arrays if resource in key]:
            self._gl.deleteVertexArray(self._vertex_arrays.pop(key))
        for part, delete in self._owned.pop(resource):
            delete(part)
        self._pipelines.pop(PipelineId(resource), None)
        self._switches.pop(PipelineId(resource), None)
        self._switched.pop(ProgramId(resource), None)
        self._unchecked.discard(resource)
        self._flat_textures.discard(resource)
        if target := self._targets.pop(TargetId(resource), None):
            for texture in target.textures:
                self.destroy(texture)

    def begin_pass(
        self, target: TargetId | None, size: Size, uniforms: BufferId, textures: Textures, clear: bool = True
    ) -> None:
        gl = self._gl
        if self._has_shown:
            self._forget_state()
        self._has_shown = target is None
        gl.bindFramebuffer(gl.FRAMEBUFFER, None if target is None else self._targets[target].drawn)
        gl.viewport(0, 0, *size)
        if clear:
            self._clip(None)
            self._set_state(_CLEARING)
            gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT)
        for name, texture in textures.items():
            if self._bound_textures.get(unit := device.UNITS[name]) != texture:
                self._bind_texture(unit, texture)
        if uniforms != self._uniforms:
            self._uniforms = uniforms
            gl.bindBufferBase(gl.UNIFORM_BUFFER, 0, self._object(uniforms))
        self._applied = None

    def draw(self, draw: Draw) -> None:
        gl = self._gl
        if draw.pipeline != self._applied:
            self._apply(draw.pipeline)
        for unit, texture in enumerate(draw.textures):
            if texture and self._bound_textures.get(unit) != texture:
                self._bind_texture(unit, texture)
        key = draw.pipeline, draw.vertices, draw.indices, draw.instances
        if key not in self._vertex_arrays:
            self._vertex_arrays[key] = self._make_vertex_array(draw)
        if self._vertex_arrays[key] is not self._vertex_array:
            self._vertex_array = self._vertex_arrays[key]
            gl.bindVertexArray(self._vertex_array)
        if draw.scissor != self._scissor:
            self._clip(draw.scissor)
        if draw.indices is None:
            gl.drawArraysInstanced(gl.TRIANGLES, draw.first, draw.count, draw.instance_count)
        else:
            gl.drawElementsInstanced(gl.TRIANGLES, draw.count, gl.UNSIGNED_INT, 4 * draw.first, draw.instance_count)

    def read_pixels(self, target: TargetId) -> Bytes:
        gl = self._gl
        parts = self._targets[target]
        width, height = parts.size
        if parts.resolved is not parts.drawn:
            self._blit(parts.drawn, parts.resolved, parts.size)
        gl.bindFramebuffer(gl.READ_FRAMEBUFFER, parts.resolved)
        found = _typed_array(np.zeros(height * width * 4, np.uint8))
        gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, found)
        return np.frombuffer(found.to_bytes(), np.uint8).reshape(height, width, 4)[::-1, :, :3].copy()

    def _finish_program(self, program: ProgramId) -> None:
        """Any question about a program waits for the compiler, so none is asked until the program is needed."""
        gl = self._gl
        linked, *shaders = (part for part, _ in self._owned[program])
        if not gl.getProgramParameter(linked, gl.LINK_STATUS):
            logs = [*map(gl.getShaderInfoLog, shaders), gl.getProgramInfoLog(linked)]
            raise device.ShaderError("\n".join(map(str, logs)))
        gl.useProgram(linked)
        self._program = program
        self._applied = None
        for unit, name in enumerate(device.SAMPLERS):
            if location := gl.getUniformLocation(linked, name):
                gl.uniform1i(location, unit)
        self._unchecked.remove(program)

    def _create_readable_target(self, size: Size, kind: device.TargetKind) -> TargetId:
        gl = self._gl
        flat = gl.TEXTURE_2D
        textures = []
        gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer := gl.createFramebuffer())
        colour = gl.COLOR_ATTACHMENT0, gl.RGBA8, gl.LINEAR
        depth = gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT24, gl.LINEAR if kind == "shadow" else gl.NEAREST
        for point, storage, filter in [colour] * (kind != "shadow") + [depth] * (kind != "colour"):
            textures.append(texture := TextureId(self._own((gl.createTexture(), gl.deleteTexture))))
            self._flat_textures.add(texture)
            self._bind_texture(0, texture)
            gl.texStorage2D(flat, 1, storage, *size)
            for name in (gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER):
                gl.texParameteri(flat, name, filter)
            for axis in (gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T):
                gl.texParameteri(flat, axis, gl.CLAMP_TO_EDGE)
            gl.texParameteri(flat, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE if kind == "shadow" else gl.NONE)
            gl.framebufferTexture2D(gl.FRAMEBUFFER, point, flat, self._object(texture), 0)
        if kind == "shadow":  # or a shader would have to write a colour
            gl.drawBuffers(to_js([gl.NONE]))
        made = TargetId(self._own((framebuffer, gl.deleteFramebuffer)))
        self._targets[made] = _Target(size, framebuffer, framebuffer, tuple(textures), has_depth=kind != "colour")
        return made

    def _own(self, *parts: tuple[Any, Any]) -> int:
        self._owned[resource := next(self._ids)] = list(parts)
        return resource

    def _object(self, resource: int) -> Any:
        return self._owned[resource][0][0]

    def _bind_texture(self, unit: int, texture: TextureId) -> None:
        gl = self._gl
        gl.activeTexture(gl.TEXTURE0 + unit)
        gl.bindTexture(gl.TEXTURE_2D if texture in self._flat_textures else gl.TEXTURE_2D_ARRAY, self._object(texture))
        self._bound_textures[unit] = texture

    def _blit(self, source: Any, destination: Any, size: Size, depth: bool = False) -> None:
        gl = self._gl
        self._clip(None)
        gl.bindFramebuffer(gl.READ_FRAMEBUFFER, source)
        gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, destination)
        gl.blitFramebuffer(0, 0, *size, 0, 0, *size, gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT * depth, gl.NEAREST)

    def _clip(self, scissor: tuple[int, int, int, int] | None) -> None:
        """A scissor is left on from draw to draw. It would also limit clearing and copying, so those lift it."""
        gl = self._gl
        if bool(scissor) != bool(self._scissor):
            (gl.enable if scissor else gl.disable)(gl.SCISSOR_TEST)
        if scissor:
            gl.scissor(*scissor)
        self._scissor = scissor

    def _apply(self, pipeline_id: PipelineId) -> None:
        gl = self._gl
        pipeline = self._pipelines[pipeline_id]
        if pipeline.program != self._program:
            self._program = pipeline.program
            gl.useProgram(self._object(pipeline.program))
        if pipeline_id in self._switches and self._switched.get(pipeline.program) != pipeline.switches:
            self._switched[pipeline.program] = pipeline.switches
            gl.uniform1fv(*self._switches[pipeline_id])
        if pipeline.state != self._state:
            self._set_state(pipeline)
        self._applied = pipeline_id

    def _set_state(self, pipeline: Pipeline) -> None:
        gl = self._gl
        depth_test, depth_write, colour_write, cull_back_faces, blend, clockwise = self._state
        self._state = pipeline.state
        if pipeline.depth_test != depth_test:
            gl.depthFunc(getattr(gl, _DEPTH_TESTS[pipeline.depth_test]))
        if pipeline.depth_write != depth_write:
            gl.depthMask(pipeline.depth_write)
        if pipeline.colour_write != colour_write:
            gl.colorMask(*[pipeline.colour_write] * 4)
        if pipeline.cull_back_faces != cull_back_faces:
            (gl.enable if pipeline.cull_back_faces else gl.disable)(gl.CULL_FACE)
        if pipeline.blend != blend:
            (gl.enable if pipeline.blend else gl.disable)(gl.BLEND)
        if pipeline.clockwise != clockwise:
            gl.frontFace(gl.CW if pipeline.clockwise else gl.CCW)

    def _make_vertex_array(self, draw: Draw) -> Any:
        gl = self._gl
        gl.bindVertexArray(array := gl.createVertexArray())
        if draw.indices is not None:
            gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, self._object(draw.indices))
        for location, each in enumerate(device.attributes_of(self._pipelines[draw.pipeline], draw)):
            gl.bindBuffer(gl.ARRAY_BUFFER, self._object(each.buffer))
            gl.enableVertexAttribArray(location)
            scalar = getattr(gl, _SCALARS[each.scalar])
            gl.vertexAttribPointer(location, each.components, scalar, False, each.stride, each.offset)
            gl.vertexAttribDivisor(location, each.divisor)
        return array


def _typed_array(data: NDArray[Any]) -> Any:
    """A Uint8Array copy. WebGL would take an ndarray for an empty buffer."""
    return to_js(data.reshape(-1).view(np.uint8).data)
