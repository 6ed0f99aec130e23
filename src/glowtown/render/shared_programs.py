"""Every program that a game needs on a graphics card, and the warm-up that compiles them all before it is shown."""

import time
from collections.abc import Iterator

from glowtown.gpu.device import Device, Draw, Layout, is_software
from glowtown.gpu.scoped import ResourceScope
from glowtown.render import dressing, particles, props, scorches, shadows, text
from glowtown.render.city import falling, trim
from glowtown.render.city.chunk_buffer import CITY_VERTEX
from glowtown.render.crowd import builder, survivor
from glowtown.render.crowd import painter as crowd
from glowtown.render.frame_block import BLOCK_BYTES
from glowtown.render.instances import CORNER
from glowtown.render.models import batches
from glowtown.render.models.layout import SKINNED_VERTEX, STILL_VERTEX
from glowtown.render.overlay import QUAD, UI_VERTEX
from glowtown.render.pipelines import Pipelines, SharedProgram
from glowtown.render.post_process import blank_textures
from glowtown.render.quality import Quality

_LIGHTING = "SHADOWS", "NIGHT", "LIGHTS"
_WALLS = "CRACKS", "BY_TYPE"
_PLAIN_MODEL = "STYLED", "BILLBOARD", "OWN_NORMAL", "UNLIT", "BLEND"
"""Most models need no more. They are spared the registers of the rest, and the `discard` that hinders early depth."""
_ANY_MODEL = *_PLAIN_MODEL, "MASK", "LEAST_OPACITY", "REGIONS", "UVS_REPEAT", "MIRRORS", "MAP_UVS", "NORMALS", "GLOWS"
_SLICE_SECONDS = 0.05
_ZERO_BYTES = 1024
"""Enough for a triangle, or an instance, of any layout."""


def _solid(shader: str, defines: tuple[str, ...], vertex: Layout, instance: Layout = ()) -> list[SharedProgram]:
    """For the camera and for the sun."""
    return [
        SharedProgram(shader, defines, _LIGHTING, vertex, instance),
        SharedProgram(shader, (*defines, "DEPTH"), (), vertex, instance),
    ]


def _models() -> Iterator[SharedProgram]:
    for kind, vertex in (((), STILL_VERTEX), (("SKINNED",), SKINNED_VERTEX)):
        every = (*_ANY_MODEL, "MORPHS", "FIRST_WEIGHT") if kind else _ANY_MODEL
        for defines, switches in ((kind, _PLAIN_MODEL), (kind, every), ((*kind, "SURFACE"), every)):
            shine = ("SHINY", "PANORAMA") if switches is every else ()
            instance = batches.STYLED_INSTANCE if switches is every else batches.INSTANCE
            yield SharedProgram("model", defines, (*_LIGHTING, *switches, *shine), vertex, instance)
            yield SharedProgram("model", (*defines, "DEPTH"), switches, vertex, instance)


SHARED_PROGRAMS = (
    SharedProgram("city", (), (*_LIGHTING, *_WALLS), CITY_VERTEX),
    SharedProgram("city", ("GROUND",), (*_LIGHTING, *_WALLS), CITY_VERTEX),
    SharedProgram("city", ("BAKED_SHADOWS",), ("LIGHTS", *_WALLS), CITY_VERTEX),
    SharedProgram("city", ("DARK_BASES",), ("LIGHTS", *_WALLS), CITY_VERTEX),
    SharedProgram("city", ("DEPTH",), (), CITY_VERTEX),
    SharedProgram("city", ("FALLING",), (*_LIGHTING, *_WALLS), falling.VERTEX, falling.MOTION),
    SharedProgram("city", ("FALLING", "DEPTH"), _WALLS, falling.VERTEX, falling.MOTION),
    SharedProgram("blocks", ("DEPTH",), (), shadows.VERTEX, shadows.BLOCK),
    SharedProgram("trim", (), _LIGHTING, trim.VERTEX, trim.MOULDING),
    *_solid("dressing", (), dressing.VERTEX, dressing.INSTANCE),
    *_solid("props", (), props.VERTEX, props.INSTANCE),
    *_solid("survivor", (), builder.VERTEX, survivor.POSE),
    SharedProgram("survivor", ("GHOST",), _LIGHTING, builder.VERTEX, survivor.POSE),
    # The sun sees only cards.
    SharedProgram("crowd", (), _LIGHTING, builder.VERTEX, crowd.INSTANCE),
    *_solid("crowd", ("CARDS",), builder.VERTEX, crowd.INSTANCE),
    *_solid("crowd", ("CARDS", "STIFF"), builder.VERTEX, crowd.INSTANCE),
    *_solid("particles", (), props.VERTEX, particles.INSTANCE),
    *_solid("particles", ("TEXTURED",), props.VERTEX, particles.INSTANCE),
    SharedProgram("particles", ("PUFF",), (), props.VERTEX, particles.INSTANCE, blend=True),
    SharedProgram("particles", ("PUFF", "TEXTURED"), (), props.VERTEX, particles.INSTANCE, blend=True),
    *_models(),
    *(SharedProgram("sky", kind, _LIGHTING, CORNER) for kind in ((), ("PLAIN",), ("PANORAMA",))),
    SharedProgram("water", (), (*_LIGHTING, "MIRRORED"), CORNER, (("float", 3),) * 2),
    SharedProgram("scorch", (), (), scorches.POINT, scorches.POINT, blend=True),
    SharedProgram("text", (), (), CORNER, text.INSTANCE, blend=True),
    *(SharedProgram("post_process", (step,), (), CORNER) for step in ("BRIGHT", "BLUR_X", "BLUR_Y")),
    SharedProgram("post_process", (), ("SMOOTH", "BLOOM", "SCALED"), CORNER),
    SharedProgram("overlay", (), (), CORNER, QUAD, blend=True),
    SharedProgram("ui", (), (), UI_VERTEX, blend=True),
)


def pipelines_for(device: Device) -> Pipelines:
    return Pipelines(device, () if is_software(device) else SHARED_PROGRAMS)


class WarmUp:
    """Compiles the shared programs, and draws once with each, since many drivers finish compiling only then."""

    def __init__(self, device: Device, pipelines: Pipelines, quality: Quality) -> None:
        self._device = device
        self._pipelines = pipelines
        self._programs = [each for each in pipelines.shared if "SURFACE" not in each.defines]
        self._steps = self._run(quality.samples)
        self.is_done = not self._programs

    def advance(self) -> None:
        """Does a frame's share of the work."""
        deadline = time.perf_counter() + _SLICE_SECONDS
        while not self.is_done and time.perf_counter() < deadline:
            is_waiting = next(self._steps, None)
            self.is_done = is_waiting is None
            if is_waiting:
                break

    def _run(self, samples: int) -> Iterator[bool]:
        """Yields whether it is waiting for the driver."""
        for each in self._programs:
            self._pipelines.program(each)
            yield False
        scope = ResourceScope(self._device)
        device = scope.device
        zeros = device.create_buffer("vertices", _ZERO_BYTES)
        uniforms = device.create_buffer("uniforms", BLOCK_BYTES)
        textures = blank_textures(device)
        picture = device.create_target(1, 1, samples)
        depth = device.create_target(1, 1, 1, "shadow")
        for each in self._programs:
            program = self._pipelines.program(each)
            while device.is_compiling(program):
                yield True
            pipeline = device.create_pipeline(each.idle(program))
            device.begin_pass(depth if "DEPTH" in each.defines else picture, (1, 1), uniforms, textures)
            device.draw(Draw(pipeline, zeros, 3, instances=zeros))
            yield False
        scope.close()
