"""Shadows on the ground for a plain picture: the sun's depth picture of what stands still, kept for many frames."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from glowtown.city.model import CityModel
from glowtown.core.arrays import Float3, Floats
from glowtown.gpu.device import Device, Draw
from glowtown.render.camera.view import View
from glowtown.render.passes import Pass
from glowtown.render.shadows import BuildingBlocks, SunView, ground_in_view, sun_view

_SPARE = 1.25
"""It covers this many times the radius that is needed, so that the camera can move."""
_SAME_LIGHT = 0.008
"""About half a degree."""
_CALM_FRAMES = 12
"""While the camera, the sun or a floor moves, it is baked at most once in so many, as long as it covers the view."""


@dataclass(frozen=True, eq=False)
class _Baked:
    sun: SunView
    middle: Float3
    radius: float
    to_light: Floats
    draws: list[Draw]


class BakedShadows:
    def __init__(self, device: Device, city: CityModel, side: int) -> None:
        self._city = city
        self._blocks = BuildingBlocks(device, city)
        self._side = side
        self._baked: _Baked | None = None
        self._age = 0
        self._last_view: View | None = None

    def update(
        self, main: Pass, to_light: Floats, dressing: Callable[[Pass], list[Draw]], wait: bool
    ) -> tuple[SunView, list[Draw] | None]:
        """Returns the sun's view, and what to draw in it, unless the last picture will do."""
        middle, radius = ground_in_view(main.view, self._city.map_metres)
        baked = self._baked
        is_busy = main.view != self._last_view or bool(main.snapshot.falls)
        self._last_view = main.view
        self._age += 1
        if baked and not (wait and (middle, radius * _SPARE) != (baked.middle, baked.radius)):
            fits = math.dist(middle, baked.middle) + radius <= baked.radius < radius * _SPARE * _SPARE
            is_same_light = math.dist(to_light, baked.to_light) <= _SAME_LIGHT * (not wait)
            if fits and not wait and self._age < _CALM_FRAMES and (is_busy or not is_same_light):
                return baked.sun, None
            # Painters keep their draws for as long as those hold good.
            if (
                fits
                and is_same_light
                and [*map(id, self._casters(main, baked.sun, dressing))] == [*map(id, baked.draws)]
            ):
                return baked.sun, None
        sun = sun_view(middle, radius * _SPARE, to_light, self._side)
        self._baked = _Baked(sun, middle, radius * _SPARE, to_light, self._casters(main, sun, dressing))
        self._age = 0
        # The outermost texels are what is read for all that lies beyond.
        return sun, [draw.within((1, 1, self._side - 2, self._side - 2)) for draw in self._baked.draws]

    def _casters(self, main: Pass, sun: SunView, dressing: Callable[[Pass], list[Draw]]) -> list[Draw]:
        shadow = main.seen_by("shadow", sun.matrix, ("DEPTH",))
        return self._blocks.draws(shadow) + dressing(shadow)
