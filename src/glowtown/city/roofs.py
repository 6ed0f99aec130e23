"""The shapes of roofs, on which the picture, bodies and rays all agree.

Each is a sloping band round a flat deck: up from the eaves if it is tiled, and otherwise down behind a parapet.
"""

import math

import numpy as np

from glowtown.city.facades import FACADES
from glowtown.city.model import CityModel
from glowtown.core.arrays import Float3, Floats, Ints

PARAPET_METRES = 0.7
PARAPET_DROP_METRES = 0.25
_WIDEST_SLOPE_METRES = 6.0
PITCH = 0.58
HIGHEST_RISE_METRES = _WIDEST_SLOPE_METRES * PITCH
_PITCHED = np.array([facade.pitched_roof for facade in FACADES])


def roof_slopes(city: CityModel, floors: Ints) -> tuple[Floats, Floats]:
    """How far in each floor's tiled roof reaches, and how high it rises. Both are 0 if it has none."""
    is_pitched = _PITCHED[city.buildings.facade[city.floors.building[floors]]] & city.is_top(floors)
    narrowest = np.minimum(city.floors.width[floors], city.floors.height[floors]) * np.float32(city.level.cell_metres)
    # A slope stops short of the middle, which leaves a narrow ridge and no quad without area.
    slope = np.minimum(narrowest / 2 - 0.15, _WIDEST_SLOPE_METRES) * is_pitched
    return slope, slope * PITCH


def is_pitched(city: CityModel, building: int) -> bool:
    return bool(_PITCHED[city.buildings.facade.item(building)])


def top_of(city: CityModel, floor: int) -> float:
    """The height of what lies on a floor: the next floor's base, a flat roof's deck, or a tiled roof's eaves."""
    is_flat = city.is_top(floor) and not is_pitched(city, city.floors.building.item(floor))
    return float(city.level.base_of(city.floors.storey.item(floor) + 1)) - PARAPET_DROP_METRES * bool(is_flat)


def roof_height(city: CityModel, top: int, x: float, z: float) -> float:
    """At a place that is over a building's `top` floor."""
    left, back, right, front = city.floors.area(top).in_metres(city.level.cell_metres)
    inset, rise = (each.item() for each in roof_slopes(city, np.array([top])))
    inset, rise = (inset, rise) if rise else (PARAPET_METRES, -PARAPET_DROP_METRES)
    eaves = city.level.base_of(city.floors.storey.item(top) + 1)
    return float(eaves + rise * min(min(x - left, right - x, z - back, front - z) / inset, 1))


def meet_roof(city: CityModel, top: int, origin: Float3, direction: Float3) -> tuple[float, Float3] | None:
    """The distance and the normal at which a ray meets the roof of a building's `top` floor, from outside.

    A tiled roof is a convex solid that the ray enters. A flat one is a convex hollow that it leaves.
    """
    floors = city.floors
    cell = city.level.cell_metres
    left, back = floors.x.item(top) * cell, floors.y.item(top) * cell
    wide, deep = floors.width.item(top) * cell, floors.height.item(top) * cell
    eaves = city.level.base_of(floors.storey.item(top) + 1)
    inset, rise = (each.item() for each in roof_slopes(city, np.array([top])))
    is_hollow = not rise
    up = -1.0 if is_hollow else 1.0
    inset, rise = (PARAPET_METRES, PARAPET_DROP_METRES) if is_hollow else (inset, rise)
    across, tilt = rise / math.hypot(inset, rise), up * inset / math.hypot(inset, rise)
    # Each face is its outward normal and a point on it.
    faces = [
        ((0.0, up, 0.0), (0.0, eaves + up * rise, 0.0)),
        ((0.0, -up, 0.0), (0.0, eaves, 0.0)),
        ((-across, tilt, 0.0), (left, eaves, 0.0)),
        ((across, tilt, 0.0), (left + wide, eaves, 0.0)),
        ((0.0, tilt, -across), (0.0, eaves, back)),
        ((0.0, tilt, across), (0.0, eaves, back + deep)),
    ]
    entries, exits = [], []
    for normal, point in faces:
        gap = sum(part * (at - start) for part, at, start in zip(normal, point, origin, strict=True))
        speed = sum(part * way for part, way in zip(normal, direction, strict=True))
        if speed > 0:
            exits.append((gap / speed, normal))
        elif speed < 0:
            entries.append((gap / speed, normal))
        elif gap < 0:
            return None
    distance, (x, y, z) = min(exits) if is_hollow else max(entries)
    if max(entries)[0] > min(exits)[0] or distance < 0 or y * up < 0:
        return None
    return distance, (x * up + 0.0, y * up, z * up + 0.0)
