"""The part of `Game` that is only for the eye: the hour, the fog and particles."""

from dataclasses import replace
from typing import Literal

from glowtown.core import checks
from glowtown.core.api import Colour, Point, Vec3
from glowtown.core.colour import parse_colour
from glowtown.runtime.runtime import Runtime
from glowtown.world.particles import LONGEST_LIFE_SECONDS, MOST_IN_A_BURST, Burst


class AtmosphereCalls:
    _runtime: Runtime

    @property
    def time_of_day(self) -> float:
        """In hours, from 0 up to 24, where it wraps round. The sun rises at 5.5 and sets at 18.5."""
        return self._runtime.simulation.world.weather.hour

    @time_of_day.setter
    def time_of_day(self, value: float) -> None:
        world = self._runtime.simulation.world
        world.weather = replace(world.weather, hour=checks.number(value, "time_of_day") % 24)

    @property
    def sun_direction(self) -> Vec3:
        """Toward the sun, of unit length. At night it is below the ground."""
        return self._runtime.simulation.world.weather.to_sun

    @property
    def fog(self) -> float:
        """From 0, for clear air, to 1, for a few metres of sight."""
        return self._runtime.simulation.world.weather.fog

    @fog.setter
    def fog(self, value: float) -> None:
        world = self._runtime.simulation.world
        world.weather = replace(world.weather, fog=checks.number(value, "fog", 0, 1))

    def particles(
        self,
        position: Point,
        *,
        kind: Literal["puff", "chip"] = "puff",
        count: int = 12,
        colour: Colour = "white",
        size: float = 0.5,
        seconds: float = 1,
        speed: float = 3,
        velocity: Point = (0, 0, 0),
        extent: Point = (0, 0, 0),
        growth: float = 1,
        gravity: float | None = None,
        glow: float = 0,
        floor: float = 0,
    ) -> None:
        """A burst of soft puffs, or of solid chips that tumble down to the height `floor`. They touch nothing.

        Each starts in a box of size `extent`, with `velocity` and up to `speed` more in any direction, and ends
        `growth` times its `size`. `gravity` is 10 for chips and 0 for puffs. With a `glow` of 1 they need no light.
        """
        checks.choice(kind, "kind of particle", ("puff", "chip"))
        burst = Burst(
            kind,
            checks.point(position, "position"),
            checks.whole(count, "count", 0, MOST_IN_A_BURST),
            parse_colour(colour),
            checks.number(size, "size", 0, 100),
            checks.number(seconds, "seconds", 0.01, LONGEST_LIFE_SECONDS),
            checks.number(speed, "speed", 0, 1000),
            checks.point(velocity, "velocity"),
            checks.point(extent, "extent"),
            checks.number(growth, "growth", 0, 100),
            10.0 * (kind == "chip") if gravity is None else checks.number(gravity, "gravity", -1000, 1000),
            checks.number(glow, "glow", 0, 4),
            checks.number(floor, "floor"),
        )
        self._runtime.simulation.world.add_bursts([burst])
