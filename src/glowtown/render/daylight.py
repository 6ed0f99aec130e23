"""The colours of the light and the sky at an hour."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.core.colour import parse_colour, to_linear
from glowtown.world.weather import Weather

_TO_MOON = np.array([0.42, 0.72, 0.552])
_MOON_TAKES_OVER = -0.06
_LOWEST_SUN = 0.13  # a lower one would light nothing but walls
# By the sine of the sun's height: sunlight, light from above and from below, the zenith, the horizon, and darkness.
_KEYS: dict[float, list[Any]] = {
    -0.30: [(0.045, 0.07, 0.14), (0.03, 0.045, 0.105), (0.02, 0.024, 0.05), (0.02, 0.04, 0.12), (0.10, 0.14, 0.26), 1],
    -0.14: [(0.02, 0.03, 0.07), (0.06, 0.075, 0.18), (0.04, 0.04, 0.08), (0.06, 0.10, 0.28), (0.28, 0.25, 0.42), 1],
    _MOON_TAKES_OVER: [(0, 0, 0), (0.12, 0.13, 0.28), (0.10, 0.07, 0.11), (0.12, 0.18, 0.42), (0.66, 0.42, 0.46), 1],
    0.02: [(0.85, 0.27, 0.08), (0.17, 0.18, 0.34), (0.17, 0.11, 0.13), (0.20, 0.28, 0.55), (0.95, 0.60, 0.44), 0.85],
    0.15: [(1.45, 0.74, 0.28), (0.24, 0.28, 0.46), (0.25, 0.19, 0.18), (0.26, 0.42, 0.74), (0.96, 0.78, 0.62), 0],
    0.40: [(1.5, 1.17, 0.72), (0.28, 0.37, 0.56), (0.32, 0.28, 0.26), (0.25, 0.49, 0.87), (0.83, 0.87, 0.90), 0],
    0.70: [(1.2, 1.04, 0.76), (0.30, 0.39, 0.58), (0.34, 0.31, 0.29), (0.24, 0.50, 0.90), (0.79, 0.87, 0.94), 0],
}
_TABLE = np.array([np.hstack(row) for row in _KEYS.values()])


@dataclass(frozen=True, eq=False)
class Daylight:
    to_light: Floats
    """To the sun, or to the moon."""
    colours: Floats
    """(5, 3): as in `_KEYS`. The first three are linear."""
    night: float
    """From 0 to 1: how far lamps and windows are lit."""


@functools.lru_cache(maxsize=1)
def daylight(weather: Weather) -> Daylight:
    x, height, z = weather.to_sun
    key, blend = divmod(float(np.interp(height, list(_KEYS), range(len(_KEYS)))), 1)
    row = _TABLE[int(key)] + (_TABLE[int(key) + (blend > 0)] - _TABLE[int(key)]) * blend
    colours = row[:-1].reshape(5, 3)
    # Fog scatters the sunlight over the whole sky, and greys it.
    colours[1:3] += colours[0] * (0.22 * weather.fog)
    colours[0] *= 1 - 0.8 * weather.fog
    colours[3:] += (colours[4].mean() - colours[3:]) * (0.6 * weather.fog)
    if weather.ambient:
        colours[1:3] = to_linear(parse_colour(weather.ambient)[:3])
    if weather.sky and not weather.panorama:
        colours[3:] = parse_colour(weather.sky)[:3]
    to_light = _TO_MOON if height < _MOON_TAKES_OVER else np.array([x, max(height, _LOWEST_SUN), z])
    return Daylight(to_light / np.sqrt(to_light @ to_light), colours, float(row[-1]))
