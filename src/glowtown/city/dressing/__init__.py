"""Awnings, roof fittings, lamps, plants and parked cars. None of it is state, and none of it is solid.

Each thing follows from the seed and the cells near it, so any part of a map can be dressed alone, in any order.
"""

import numpy as np

from glowtown.city.dressing.plants import place_plants, place_street_trees
from glowtown.city.dressing.roofs import place_roof_fittings
from glowtown.city.dressing.shops import place_shop_fronts
from glowtown.city.dressing.site import Site
from glowtown.city.dressing.streets import place_cars, place_lamps
from glowtown.city.dressing.things import Things
from glowtown.city.model import CityModel
from glowtown.core.jobs import Job

_PLACERS = place_lamps, place_cars, place_street_trees, place_plants, place_shop_fronts, place_roof_fittings


def dress(city: CityModel, x: int, y: int, width: int, height: int) -> Job[Things]:
    """What belongs to a rectangle of cells, which may reach beyond the map. Damage makes no difference to it."""
    site, parts = Site(city, x, y, width, height), []
    for done, place in enumerate(_PLACERS):
        yield done / len(_PLACERS)
        parts += place(site)
    return np.concatenate(parts)
