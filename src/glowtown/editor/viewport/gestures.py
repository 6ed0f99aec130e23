"""What happens between a press of a mouse button and its release."""

from collections.abc import Sequence, Set

import numpy as np

from glowtown.editor.viewport.camera import Pixel
from glowtown.editor.viewport.sketch import Sketch
from glowtown.editor.viewport.tool_context import ToolContext

_RADIANS_PER_PIXEL = 0.006


def is_held(held: Set[str], *modifiers: str) -> bool:
    """Whether either key of any of these is down."""
    return any(name.startswith(modifiers) for name in held)


class Gesture:
    status = ""

    def move(self, trail: Sequence[Pixel], held: Set[str]) -> None:
        """`trail` is where the cursor has been since the last call, ending where it is."""

    def finish(self) -> None:
        """The button came up."""

    def cancel(self) -> None:
        """Leave the document as it was."""

    def draw(self, sketch: Sketch) -> None:
        """Over everything else."""


class _CameraDrag(Gesture):
    def __init__(self, context: ToolContext, pixel: Pixel) -> None:
        self._context = context
        self._last = pixel
        self._pivot = context.point_under(pixel)

    def move(self, trail: Sequence[Pixel], held: Set[str]) -> None:
        right, down = np.subtract(trail[-1], self._last).tolist()
        self._last = trail[-1]
        if right or down:
            self._drag(right, down, -_RADIANS_PER_PIXEL / self._context.scale)

    def _drag(self, right: float, down: float, radians: float) -> None:
        """The point that was grabbed stays under the cursor."""
        metres = self._context.projector.metres_per_pixel(self._pivot)
        self._context.camera.slide(-right * metres, down * metres)


class Pan(_CameraDrag):
    status = "Pan"


class Orbit(_CameraDrag):
    status = "Orbit"

    def _drag(self, right: float, down: float, radians: float) -> None:
        self._context.camera.orbit(self._pivot, right * radians, down * radians)


class Fly(_CameraDrag):
    status = "Fly with W, A, S and D. E rises, Q sinks, and Shift is faster."

    def _drag(self, right: float, down: float, radians: float) -> None:
        self._context.camera.turn(right * radians / 2, down * radians / 2)
