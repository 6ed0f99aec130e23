"""Where new agents stand."""

import numpy as np

from glowtown.city.model import CityModel
from glowtown.core.arrays import Ints
from glowtown.core.variety import fraction, pick
from glowtown.level.legend import Paint
from glowtown.sim.horde.ground import GroundLink
from glowtown.world.crowd import Column, length_of

_SQUARE_METRES_EACH = 1.0
_TRIES = 40
_WIDENING = 1.06
_FALLBACK_METRES = 90.0


def spawn_marks(city: CityModel, player: Column) -> Column:
    """(2, n). A map with none gets outdoor places all round the player, as far off as it allows."""
    y, x = np.nonzero(city.level.paint == Paint.SPAWN)
    if len(x):
        return (np.array([x, y]) + 0.5) * city.level.cell_metres
    ring = np.array([(1, 0.7, 0, -0.7, -1, -0.7, 0, 0.7), (0, 0.7, 1, 0.7, 0, -0.7, -1, -0.7)])
    if not city.surface.size:
        return np.asarray(player[:, None] + ring * _FALLBACK_METRES / 3)
    dry = city.surface != Paint.WATER
    choices = ((city.surface == Paint.ROAD), dry & (city.building_at < 0), dry)
    return _snapped(city, player[:, None] + ring * _FALLBACK_METRES, next((c for c in choices if c.any()), dry))


def onto_land(city: CityModel, places: Column) -> Column:
    """Those of (2, n) places that are in water or off the map go to the nearest dry cell."""
    places = places.astype(np.float32)
    if city.surface.size and len(lost := np.flatnonzero(_region(city, places) == -2)):
        places[:, lost] = _snapped(city, places[:, lost], city.surface != Paint.WATER)
    return places


def scatter(
    link: GroundLink, centres: Column, layers: Column, ids: Ints, spread: float | None
) -> tuple[Column, Column]:
    """Share agents among (2, n) centres. Returns their places and their layers.

    Each lands clear of obstacles: outdoors, or on the floor that its centre is on. Without a `spread`, each group takes
    the room that it needs.
    """
    city = link.city
    count = len(ids)
    seed = city.level.seed
    groups = min(count, centres.shape[1])
    which = np.arange(count) % centres.shape[1] if groups == centres.shape[1] else _evenly(centres, ids, seed)
    home = onto_land(city, centres)[:, which]
    radius = np.sqrt((count / max(groups, 1) - 1) * _SQUARE_METRES_EACH / 3) if spread is None and count else spread
    places = home.copy()
    region = _region(city, home)
    waiting = np.arange(count)
    layer = layers[which]
    for attempt in range(_TRIES if radius else 0):
        offset = fraction("spawn", seed, ids[waiting], attempt, [[0], [1]]) * 2 - 1
        tried = home[:, waiting] + offset * np.float32(radius)
        fits = (length_of(offset) <= 1) & (_region(city, tried) == region[waiting])
        fits[fits] = _are_free(link, tried[:, fits], layer[waiting[fits]])
        places[:, waiting[fits]] = tried[:, fits]
        if not len(waiting := waiting[~fits]):
            break
        # Groups that are hemmed in spill over, at first; the few who are left then try ever nearer to home.
        assert radius
        radius *= 0.8 if attempt >= _TRIES / 2 else _WIDENING if spread is None else 1
    return places, layer


def _are_free(link: GroundLink, places: Column, layer: Column) -> Column:
    link.learn_at(places)
    is_free = link.have_footing(places, layer)
    if link.extras:
        is_free[is_free] = link.extras.are_free(places[:, is_free], layer[is_free])
    return is_free


def _evenly(centres: Column, ids: Ints, seed: int) -> Ints:
    """For fewer agents than centres: spaced out among them, from a different one each time."""
    total = centres.shape[1]
    return np.asarray((pick(total, "mark", seed, ids[:1]) + np.arange(len(ids)) * (total // max(len(ids), 1))) % total)


def _region(city: CityModel, places: Column) -> Column:
    """A building, or -1 for outdoors, or -2 for water and beyond the map."""
    if not city.surface.size:
        return np.full(places.shape[1], -1)
    height, width = city.surface.shape
    x, y = np.floor(places / np.float32(city.level.cell_metres))
    cells = np.clip(y, 0, height - 1).astype(np.intp), np.clip(x, 0, width - 1).astype(np.intp)
    dry = (x >= 0) & (x < width) & (y >= 0) & (y < height) & (city.surface[cells] != Paint.WATER)
    return np.where(dry, city.building_at[cells], -2)


def _snapped(city: CityModel, places: Column, allowed: Column) -> Column:
    """To the middle of the nearest allowed cell, looking in ever larger squares."""
    if not allowed.any():
        raise ValueError("This map is all water, so agents have nowhere to stand.")
    last = np.array(allowed.shape[::-1])[:, None] - 1
    starts = [*zip(*np.clip(np.floor(places / city.level.cell_metres), 0, last).astype(np.intp).tolist(), strict=True)]
    found: dict[tuple[int, int], tuple[int, int]] = {}
    for x, y in dict.fromkeys(starts):
        reach = 1
        while (x, y) not in found:
            left, top = max(x - reach, 0), max(y - reach, 0)
            rows, columns = np.nonzero(allowed[top : y + reach + 1, left : x + reach + 1])
            reach *= 2
            if len(rows):
                nearest = np.argmin((rows + top - y) ** 2 + (columns + left - x) ** 2)
                found[x, y] = columns[nearest] + left, rows[nearest] + top
    return np.asarray((np.array([found[start] for start in starts]).T + 0.5) * city.level.cell_metres)
