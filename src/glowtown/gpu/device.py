"""What a GPU back end provides: descriptions in, ids out, and nothing that WebGL2 lacks.

The window and the context belong to the host. Shaders are written without a `#version` line, in the subset that
GLSL 330 and ES 300 share. Each may use one uniform block, `Frame`, the `SAMPLERS`, and an array of floats, `switches`.
A `flat` varying should be the same at all of a triangle's corners, since the back end chooses which of them provokes.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, NewType, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Bytes, Floats
from glowtown.core.errors import GlowtownError

BufferId = NewType("BufferId", int)
TextureId = NewType("TextureId", int)
ProgramId = NewType("ProgramId", int)
PipelineId = NewType("PipelineId", int)
TargetId = NewType("TargetId", int)

Resource: TypeAlias = BufferId | TextureId | ProgramId | PipelineId | TargetId
Size: TypeAlias = tuple[int, int]
Textures: TypeAlias = Mapping[str, TextureId]
"""By sampler."""

BufferKind: TypeAlias = Literal["vertices", "indices", "uniforms"]
Filter: TypeAlias = Literal["nearest", "linear", "sharp", "bilinear", "trilinear", "anisotropic"]
"""The first two use no mipmaps. "sharp" shows texels as squares when near, and is trilinear when far."""
TargetKind: TypeAlias = Literal["plain", "scene", "colour", "shadow"]
"""Shaders can read all but a plain one: a scene's colour and depth, colour with no depth, or depth for comparing."""
_DRAW_SAMPLERS = "tiles", "table", "normal_map", "glow_map", "surface_map", "vertex_table", "sky_map"
_PASS_SAMPLERS = "ground_map", "sun_depth", "scene", "scene_depth", "mirror", "bloom", "pools"
SAMPLERS = _DRAW_SAMPLERS + _PASS_SAMPLERS
"""By texture unit."""
UNITS = {name: unit for unit, name in enumerate(SAMPLERS)}
ARRAY_SAMPLERS = *_DRAW_SAMPLERS, "ground_map"
"""The rest are those of targets."""

_SOFTWARE_NAMES = "llvmpipe", "softpipe", "swiftshader", "software", "microsoft basic render driver"
_PRECISE = ("float", "int", "sampler2D", "sampler2DArray", "sampler2DShadow")
ES_HEADER = "#version 300 es\n" + "".join(f"precision highp {kind};\n" for kind in _PRECISE)

Scalar: TypeAlias = Literal["float", "byte", "ubyte"]
"""Bytes reach the shader as floats of the same value."""
_SCALAR_BYTES = {"float": 4, "byte": 1, "ubyte": 1}
Layout: TypeAlias = tuple[tuple[Scalar, int], ...]
"""Attributes, packed in order. Their locations count up from 0, through the vertex and then the instance."""


class ShaderError(GlowtownError):
    def __init__(self, log: str) -> None:
        super().__init__(f"The graphics driver rejected a shader: {' '.join(log.split())}")
        self.log = log


@dataclass(frozen=True)
class Program:
    vertex_shader: str
    fragment_shader: str
    is_users: bool = False
    """Whether it holds a game's own code. If the driver can, it then refuses whatever a browser would."""


@dataclass(frozen=True)
class Pipeline:
    """A way of drawing with a program. Making one compiles nothing."""

    program: ProgramId
    vertex_layout: Layout
    instance_layout: Layout = ()
    depth_test: Literal["nearer", "farther", "always"] = "nearer"
    """"nearer" passes equal depths too."""
    depth_write: bool = True
    colour_write: bool = True
    cull_back_faces: bool = True
    blend: bool = False
    clockwise: bool = False
    """Whether fronts are wound clockwise, as they are in a mirror image."""
    label: str = ""
    """Says what it draws, to whoever watches a frame."""
    switches: tuple[float, ...] = ()
    """The values of the program's `switches`."""

    @cached_property
    def state(self) -> tuple[object, ...]:
        """Most pipelines share theirs with the one before, and so need only their shaders set."""
        return self.depth_test, self.depth_write, self.colour_write, self.cull_back_faces, self.blend, self.clockwise


@dataclass(frozen=True)
class Texture:
    """An array of RGBA layers: bytes, or with `floats` float32."""

    size: tuple[int, int, int]
    """Width, height and layers."""
    filter: Filter
    clamp: bool | tuple[bool, bool] = False
    """For both axes, or across and down."""
    floats: bool = False

    @property
    def clamps(self) -> tuple[bool, bool]:
        return (self.clamp, self.clamp) if isinstance(self.clamp, bool) else self.clamp


@dataclass(slots=True)  # a frozen one takes four times as long to make
class Draw:
    """Triangles. `count` is in 32-bit indices if there are any, and otherwise in vertices."""

    pipeline: PipelineId
    vertices: BufferId
    count: int
    indices: BufferId | None = None
    instances: BufferId | None = None
    instance_count: int = 1
    textures: tuple[TextureId | None, ...] = ()
    """In the order of `SAMPLERS`."""
    first: int = 0
    """How many indices or vertices to skip."""
    scissor: tuple[int, int, int, int] | None = None
    """The only pixels that may change: left, bottom, width and height."""

    def within(self, scissor: tuple[int, int, int, int]) -> "Draw":
        shape = self.pipeline, self.vertices, self.count, self.indices, self.instances, self.instance_count
        return Draw(*shape, self.textures, self.first, scissor)


class Device(Protocol):
    @property
    def name(self) -> str:
        """The card or software rasteriser."""

    @property
    def max_target_side(self) -> int: ...

    @property
    def first_vertex_provokes(self) -> bool:
        """Otherwise `flat` varyings come from a triangle's last."""

    def create_buffer(self, kind: BufferKind, size: int) -> BufferId:
        """`size` bytes of zeros."""

    def write_buffer(self, buffer: BufferId, data: NDArray[Any], offset: int = 0) -> None:
        """`data` is contiguous, and `offset` is in bytes."""

    def copy_buffer(self, source: BufferId, destination: BufferId, size: int) -> None: ...

    def read_buffer(self, buffer: BufferId, size: int) -> bytes: ...

    def create_texture(self, texture: Texture) -> TextureId: ...

    def write_texture(self, texture: TextureId, pixels: NDArray[Any], top: int = 0) -> None:
        """`pixels` is contiguous, and (layers, rows, width, 4): whole rows, from `top` down."""

    def build_mipmaps(self, texture: TextureId) -> None:
        """Needed once it is written, before it is drawn with a filter that uses them."""

    def create_program(self, program: Program) -> ProgramId:
        """Starts to compile it. If it is faulty, either this or `create_pipeline` raises ShaderError."""

    def is_compiling(self, program: ProgramId) -> bool:
        """Whether the driver is at work on it in the background."""

    def create_pipeline(self, pipeline: Pipeline) -> PipelineId:
        """Waits for its program."""

    def create_target(self, width: int, height: int, samples: int, kind: TargetKind = "plain") -> TargetId:
        """Something to draw into. Only a plain one has more than one sample, lowered to what the card allows."""

    def textures_of(self, target: TargetId) -> tuple[TextureId, ...]:
        """Its colour and then its depth, if it has them. They go when it does."""

    def copy_target(self, source: TargetId, destination: TargetId) -> None:
        """Colour, and depth if both have it. They are of one size, and the destination isn't plain."""

    def destroy(self, resource: Resource) -> None: ...

    def begin_pass(
        self, target: TargetId | None, size: Size, uniforms: BufferId, textures: Textures, clear: bool = True
    ) -> None:
        """Send the next draws to a target, or to the window for None."""

    def draw(self, draw: Draw) -> None: ...

    def read_pixels(self, target: TargetId) -> Bytes:
        """(height, width, 3), top row first."""


def upload(device: Device, kind: BufferKind, data: NDArray[Any]) -> BufferId:
    buffer = device.create_buffer(kind, data.nbytes)
    device.write_buffer(buffer, data)
    return buffer


def upload_texture(device: Device, pixels: Bytes, filter: Filter, clamp: bool = False) -> TextureId:
    """A texture from (layers, height, width, 4)."""
    layers, height, width, _ = pixels.shape
    texture = device.create_texture(Texture((width, height, layers), filter, clamp))
    device.write_texture(texture, pixels)
    if filter not in ("nearest", "linear"):
        device.build_mipmaps(texture)
    return texture


class GrowingBuffer:
    """For data that is replaced whole. Its id changes when it has to grow."""

    def __init__(self, device: Device, kind: BufferKind = "vertices") -> None:
        self._device = device
        self._kind: BufferKind = kind
        self.id = device.create_buffer(kind, 0)
        self._capacity = 0
        self._held: Floats | None = None

    def write(self, data: NDArray[Any]) -> BufferId:
        """`data` is contiguous."""
        if data.nbytes > self._capacity:
            self._device.destroy(self.id)
            self._capacity = data.nbytes * 3 // 2
            self.id = self._device.create_buffer(self._kind, self._capacity)
        self._device.write_buffer(self.id, data)
        self._held = None
        return self.id

    def set(self, rows: Floats) -> BufferId:
        """Writes `rows` as float32, unless it holds them already."""
        if rows is (held := self._held):
            return self.id
        rows = np.ascontiguousarray(rows, np.float32)
        if held is None or rows.shape != held.shape or rows.tobytes() != held.tobytes():
            self.write(rows)
        self._held = rows
        return self.id


class Attribute(NamedTuple):
    buffer: BufferId
    scalar: Scalar
    components: int
    offset: int
    stride: int
    divisor: int


def attributes_of(pipeline: Pipeline, draw: Draw) -> Iterator[Attribute]:
    """Where a draw's attributes lie, in the order of their locations."""
    streams = (draw.vertices, pipeline.vertex_layout), (draw.instances, pipeline.instance_layout)
    for divisor, (buffer, layout) in enumerate(streams):
        sizes = [_SCALAR_BYTES[scalar] * components for scalar, components in layout]
        for index, (scalar, components) in enumerate(layout):
            assert buffer is not None
            yield Attribute(buffer, scalar, components, sum(sizes[:index]), sum(sizes), divisor)


def is_software(device: Device) -> bool:
    """Such renderers get no anisotropic filtering: near the horizon, llvmpipe's can run for many minutes."""
    return any(word in device.name.lower() for word in _SOFTWARE_NAMES)
