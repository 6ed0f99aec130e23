"""Decides where signs and awnings hang on shops."""

import numpy as np

from glowtown.city.dressing.site import Site
from glowtown.city.dressing.things import SIGNS, Kind, Things, facing, make_things
from glowtown.city.liveries import shop_colours, unlike_neighbours
from glowtown.city.model import DOOR_HEIGHT, OUTWARD, Opening, Side

_STREET_CELLS = 3  # a side with a road this near is a front


def place_shop_fronts(site: Site) -> list[Things]:
    city = site.city
    parts = []
    is_plain_shop = np.array([kind.style == "shop" and not kind.kit for kind in city.level.legend.building_types])
    shop = site.wall >= 0
    shop[shop] = is_plain_shop[city.buildings.type[site.building[shop]]]
    for side in Side:
        cells = site.cells(shop, unless_beyond=(site.built, side))
        wall, building = site.read(site.wall, cells), site.read(site.building, cells)
        ahead = cells[:, None] + np.arange(1, _STREET_CELLS + 1)[:, None] * OUTWARD[side]
        in_sight = ~np.logical_or.accumulate(site.read(site.built, ahead), axis=1)
        is_front = (site.read(site.road, ahead) & in_sight).any(axis=1)
        is_door = (city.walls.opening[wall] == Opening.DOOR) & (city.walls.side[wall] == side)

        lot = np.stack([city.buildings.x[building], city.buildings.y[building]], axis=1)
        things = make_things(
            np.where(is_door, SIGNS[0] + unlike_neighbours(city, building, len(SIGNS), "trade"), Kind.AWNING),
            site.middles(cells) + OUTWARD[side] * (site.cell / 2),
            DOOR_HEIGHT * city.level.floor_metres,
            turn=facing(side),
            scale=(site.cell / 3, city.level.floor_metres / 3, min(site.cell / 3, 1.3)),
            colour=shop_colours(city, building),
            floor=city.walls.floor[wall],
            wall=wall,
            cells=cells,
        )
        parts.append(things[is_door | (is_front & (site.pick(8, "awnings", lot) > 0))])
    return parts
