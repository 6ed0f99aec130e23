"""One drawing of the world from one place: the camera's, the sun's, or that of the camera's image in water."""

from dataclasses import dataclass, replace
from typing import Any

from glowtown.core.arrays import Floats
from glowtown.gpu.device import Layout, PipelineId, TextureId
from glowtown.render.camera.frustum import Frustum, Frustums
from glowtown.render.camera.view import View
from glowtown.render.pipelines import Pipelines
from glowtown.world.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Pass:
    """Painters are asked for their draws once in each pass. Instance buffers are kept apart by its name."""

    name: str
    """One of "main", "shadow", and those that begin with "mirror"."""
    snapshot: Snapshot
    view: View
    """The main camera's in every pass, so that all of them choose the same levels of detail."""
    matrix: Floats
    """This pass's own, to cull with."""
    pixels: float
    """How many of the main picture's pixels one metre covers, one metre from the camera."""
    defines: tuple[str, ...]
    pipelines: Pipelines
    frustum: Frustum
    """It covers `matrix`, and stays the same object from frame to frame while it does."""
    camera_frustum: Frustum
    """That of the main pass."""
    frustums: Frustums
    lights: Floats | None = None
    """The point lights, if there are any."""
    panorama: TextureId | None = None
    """The game's own sky, if it has one."""
    has_baked_shadows: bool = False

    @staticmethod
    def main(
        snapshot: Snapshot,
        view: View,
        matrix: Floats,
        height: int,
        defines: tuple[str, ...],
        pipelines: Pipelines,
        frustums: Frustums,
        lights: Floats | None = None,
    ) -> "Pass":
        """The camera's own, for a picture `height` pixels high."""
        pixels = height / 2 / view.lens.up
        frustum = frustums.covering("main", matrix, view.eye)
        return Pass("main", snapshot, view, matrix, pixels, defines, pipelines, frustum, frustum, frustums, lights)

    def seen_by(self, name: str, matrix: Floats, defines: tuple[str, ...]) -> "Pass":
        """Another pass of the same frame, which has no point lights."""
        frustum = self.frustums.covering(name, matrix, self.view.eye)
        return replace(self, name=name, matrix=matrix, defines=defines, frustum=frustum, lights=None)

    @property
    def is_shadow(self) -> bool:
        return self.name == "shadow"

    def pipeline(self, shader: str, vertex: Layout, instance: Layout = (), *defines: str, **state: Any) -> PipelineId:
        """`state` is that of a `Pipeline`."""
        return self.pipelines.get(shader, self.defines + defines, vertex, instance, **state)
