"""A city's damage as plain lists. Pieces go by their place, so a save outlasts changes elsewhere on the map."""

from typing import Any

import numpy as np

from glowtown.city.damage import damage_walls
from glowtown.city.model import CityModel
from glowtown.city.tables import FULL_HEALTH
from glowtown.core.arrays import Ints


def save_damage(city: CityModel) -> dict[str, Any]:
    hurt = np.flatnonzero(city.walls.health != FULL_HEALTH[city.walls.material])
    x, y, storey = _places(city, hurt)
    return {"x": x.tolist(), "y": y.tolist(), "storey": storey.tolist(), "health": city.walls.health[hurt].tolist()}


def restore_damage(city: CityModel, saved: dict[str, Any]) -> int:
    """To an undamaged city. Returns how many of the pieces it no longer has."""
    x, y, storey, health = np.array([saved[key] for key in ("x", "y", "storey", "health")], np.int64)
    if not len(x) or not len(city.walls):
        return len(x)
    keys, wanted = _key(*_places(city, np.arange(len(city.walls)))), _key(x, y, storey)
    order = np.argsort(keys, kind="stable")
    walls = order[keys[order].searchsorted(wanted).clip(max=len(keys) - 1)]
    found = keys[walls] == wanted
    damage_walls(city, walls[found], np.maximum(city.walls.health[walls[found]] - health[found], 0))
    return int((~found).sum())


def _places(city: CityModel, walls: Ints) -> tuple[Ints, Ints, Ints]:
    return city.walls.x[walls], city.walls.y[walls], city.floors.storey[city.walls.floor[walls]]


def _key(x: Ints, y: Ints, storey: Ints) -> Ints:
    return (storey.astype(np.int64) << 32) + (y.astype(np.int64) << 16) + x
