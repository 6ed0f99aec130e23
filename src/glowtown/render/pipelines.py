"""Turns a shader's name, defines and state into a pipeline, and keeps what it compiles.

A software renderer would pay for both sides of a branch, so each set of defines is a program of its own, compiled when
it is first drawn with. A graphics card has a few `SharedProgram`s instead, in which defines are switches.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from glowtown.gpu.device import Device, Layout, Pipeline, PipelineId, Program, ProgramId, ShaderError
from glowtown.render.shaders import load_shaders

ON_TOP: dict[str, Any] = {"depth_test": "always", "depth_write": False, "cull_back_faces": False, "blend": True}
"""The state of a pipeline that draws flat shapes over the picture."""


class SharedProgram(NamedTuple):
    """One program for all the variants of a shader that have its `defines`, and any of its `switches`."""

    shader: str
    defines: tuple[str, ...]
    switches: tuple[str, ...]
    vertex: Layout
    instance: Layout = ()
    blend: bool = False
    """With the layouts, how it is usually drawn."""

    def covers(self, shader: str, names: set[str]) -> bool:
        return shader == self.shader and {*self.defines} <= names <= {*self.defines, *self.switches}

    def idle(self, program: ProgramId) -> Pipeline:
        """Its usual pipeline, with every switch off."""
        return Pipeline(program, self.vertex, self.instance, blend=self.blend, switches=(0.0,) * len(self.switches))


class Pipelines:
    """It may outlast a renderer, so that another level or quality compiles nothing again."""

    def __init__(self, device: Device, shared: Sequence[SharedProgram] = ()) -> None:
        """A variant is drawn with the first of the `shared` programs that covers it, or else with one of its own."""
        self._device = device
        self.shared = shared
        self._programs: dict[str, dict[tuple[object, ...], ProgramId]] = {}
        self._pipelines: dict[str, dict[tuple[object, ...], PipelineId]] = {}
        """Both are by the game's own code that they hold."""
        self.revision = 0
        """It rises whenever a pipeline is freed."""

    def get(
        self, shader: str, defines: tuple[str, ...], vertex: Layout, instance: Layout, surface: str = "", **state: Any
    ) -> PipelineId:
        """`state` is that of a `Pipeline`. `surface` is a game's own code, to go before the fragment shader."""
        made = self._pipelines.setdefault(surface, {})
        if (key := (shader, defines, *state.items())) not in made:
            values = {name: float(value or 1) for name, _, value in (define.partition(" ") for define in defines)}
            own = SharedProgram(shader, defines, (), vertex, instance)
            chosen = next((each for each in self.shared if each.covers(shader, {*values})), own)
            switches = tuple(values.get(name, 0.0) for name in chosen.switches)
            label = " ".join((shader, *defines))
            pipeline = Pipeline(
                self.program(chosen, surface), vertex, instance, label=label, switches=switches, **state
            )
            made[key] = self._device.create_pipeline(pipeline)
        return made[key]

    def program(self, wanted: SharedProgram, surface: str = "") -> ProgramId:
        """It may still be compiling."""
        made = self._programs.setdefault(surface, {})
        if (key := (wanted.shader, wanted.defines, wanted.switches)) not in made:
            vertex, fragment = load_shaders(wanted.shader, wanted.defines, wanted.switches)
            made[key] = self._device.create_program(Program(vertex, surface + fragment, is_users=bool(surface)))
        return made[key]

    def prepare(self, surface: str, example: SharedProgram) -> None:
        """Compiles the shared programs for a game's own code, or else just the `example`. Raises ShaderError."""
        wanted = [each for each in self.shared if "SURFACE" in each.defines] or [example]
        try:
            for each in wanted:  # so that they compile side by side
                self.program(each, surface)
            for each in wanted:
                self.get(each.shader, each.defines, each.vertex, each.instance, surface)
        except ShaderError:
            self.forget(surface)
            raise

    def forget(self, surface: str) -> None:
        """Frees every variant that holds this code."""
        self.revision += 1
        for pipeline in self._pipelines.pop(surface, {}).values():
            self._device.destroy(pipeline)
        for program in self._programs.pop(surface, {}).values():
            self._device.destroy(program)
