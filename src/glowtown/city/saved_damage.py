"""A city's damage as plain lists. Pieces go by their place, so a save outlasts changes elsewhere on the map."""

from typing import Any

import numpy as np

from glowtown.city.damage import set_walls
from glowtown.city.model import CityModel
from glowtown.city.tables import FULL_HEALTH
from glowtown.core.arrays import Ints

_COLUMNS = "x", "y", "storey", "health", "boards"


def save_damage(city: CityModel) -> dict[str, Any]:
    hurt = np.flatnonzero((city.walls.health != FULL_HEALTH[city.walls.material]) | (city.walls.boards > 0))
    columns = *_places(city, hurt), city.walls.health[hurt], city.walls.boards[hurt]
    return dict(zip(_COLUMNS, (column.tolist() for column in columns), strict=True), destroyed=city.walls_destroyed)


def restore_damage(city: CityModel, saved: dict[str, Any]) -> int:
    """To a new city. Returns how many of the pieces it no longer has."""
    x, y, storey, health, boards = np.array([saved[key] for key in _COLUMNS], np.int64)
    city.walls_destroyed = int(saved["destroyed"])
    # The level itself may have begun with damage that had been repaired by then.
    hurt = np.flatnonzero(city.walls.health != FULL_HEALTH[city.walls.material])
    set_walls(city, hurt, FULL_HEALTH[city.walls.material[hurt]], city.walls.boards[hurt])
    if not len(x) or not len(city.walls):
        return len(x)
    keys, wanted = _key(*_places(city, np.arange(len(city.walls)))), _key(x, y, storey)
    order = np.argsort(keys, kind="stable")
    walls = order[keys[order].searchsorted(wanted).clip(max=len(keys) - 1)]
    found = keys[walls] == wanted
    walls = walls[found]
    set_walls(city, walls, health[found].clip(0, city.walls.health[walls]), boards[found].clip(0, 30_000))
    return int((~found).sum())


def _places(city: CityModel, walls: Ints) -> tuple[Ints, Ints, Ints]:
    return city.walls.x[walls], city.walls.y[walls], city.floors.storey[city.walls.floor[walls]]


def _key(x: Ints, y: Ints, storey: Ints) -> Ints:
    return (storey.astype(np.int64) << 32) + (y.astype(np.int64) << 16) + x
