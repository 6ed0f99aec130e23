"""What stands on roofs and terraces. A cell has one thing at most, which keeps within it."""

import numpy as np

from glowtown.city.dressing.site import Site
from glowtown.city.dressing.things import QUARTER_TURN, Kind, Things, make_things
from glowtown.city.geometry.roofs import PARAPET_DROP_METRES, roof_slopes
from glowtown.city.tables import Rectangles
from glowtown.core.arrays import Ints

_NOTHING = -1
_ON_DECKS = (Kind.VENT,) * 2 + (Kind.AIR_CONDITIONER,) * 2 + (Kind.SKYLIGHT,) + (_NOTHING,) * 13
_BY_PARAPETS = (Kind.VENT, Kind.AIR_CONDITIONER) + (_NOTHING,) * 10
_ON_TERRACES = (Kind.PLANTER,) * 3 + (Kind.AIR_CONDITIONER,) + (_NOTHING,) * 9
_STACKS = (176, 96, 76), (150, 92, 76), (226, 214, 194)
_CHIMNEY_HALF_WIDTH = 0.5


def place_roof_fittings(site: Site) -> list[Things]:
    city, cells = site.city, site.cells(site.built)
    building = site.read(site.building, cells)
    top = city.buildings.first_floor[building] + city.buildings.floor_count[building] - 1
    floor = _highest_over(site, cells, city.buildings.first_floor[building], top)
    pitched = roof_slopes(city, floor)[1] > 0
    flat = ~pitched
    return [_chimneys(site, cells[pitched], floor[pitched]), _on_flats(site, cells[flat], floor[flat], top[flat])]


def _outline(table: Rectangles, rows: Ints) -> tuple[Ints, Ints]:
    """(n, 2) each: the corner and the size."""
    columns = np.stack([table.x[rows], table.y[rows], table.width[rows], table.height[rows]], axis=1).astype(np.intp)
    return columns[:, :2], columns[:, 2:]


def _highest_over(site: Site, cells: Ints, low: Ints, high: Ints) -> Ints:
    """Floors only ever shrink with height, so the last that covers a cell is found by halving."""
    while (low < high).any():
        middle = (low + high + 1) // 2
        corner, size = _outline(site.city.floors, middle)
        covers = ((cells >= corner) & (cells < corner + size)).all(axis=1)
        low, high = np.where(covers, middle, low), np.where(covers, high, middle - 1)
    return low


def _on_flats(site: Site, cells: Ints, floor: Ints, top: Ints) -> Things:
    city, is_top = site.city, floor == top
    corner, size = _outline(city.floors, floor)
    within = cells - corner
    inward = (within == 0).astype(np.intp) - (within == size - 1)
    inner_width, inner_height = np.maximum(size - 2, 1).T
    inner_cell, inner_cells = (within[:, 1] - 1) * inner_width + within[:, 0] - 1, inner_width * inner_height
    is_works = np.array([kind.style == "factory" for kind in city.level.legend.building_types])
    is_works = is_works[city.buildings.type[city.floors.building[floor]]]
    is_high = city.floors.storey[floor] > 0
    rules = (
        (~is_top, site.choose(_ON_TERRACES, "terrace", cells)),
        (inward.any(axis=1), site.choose(_BY_PARAPETS, "parapet", cells)),
        (is_high & (inner_cell == site.pick(inner_cells, "stairs", corner)), Kind.STAIR_HEAD),
        ((is_high | is_works) & (inner_cell == site.pick(inner_cells * 4 // 3, "tank", corner)), Kind.TANK),
        (is_works & (within[:, 1] % 3 == 1), Kind.SKYLIGHT),
    )
    kind = np.select([rule for rule, _ in rules], [then for _, then in rules], site.choose(_ON_DECKS, "deck", cells))
    scale = min(site.cell / 3, 1.4)
    things = make_things(
        kind,
        site.middles(cells) + inward * (is_top * 0.45)[:, None],
        (city.floors.storey[floor] + 1) * city.level.floor_metres - is_top * PARAPET_DROP_METRES,
        turn=np.where(kind == Kind.SKYLIGHT, 0, site.pick(4, "fitting", cells) * QUARTER_TURN),
        scale=scale,
        floor=floor,
    )
    return np.asarray(things[kind != _NOTHING])


def _chimneys(site: Site, cells: Ints, floor: Ints) -> Things:
    """One to a roof, or two to a long one."""
    city = site.city
    corner, size = _outline(city.floors, floor)
    within = cells - corner
    first = np.stack([site.pick(np.maximum(size[:, axis] - 2, 1), f"flue {axis}", corner) for axis in (0, 1)], 1) + 1
    second = (size.max(axis=1) > 6) & (within == size - 1 - first).all(axis=1)
    chosen = (within == first).all(axis=1) | second
    cells, floor, corner, size, within = (column[chosen] for column in (cells, floor, corner, size, within))

    slope, rise = roof_slopes(city, floor)
    from_eaves = (np.minimum(within, size - 1 - within).min(axis=1) + 0.5) * site.cell
    # Its foot is where the roof is lowest under it.
    foot = np.minimum(from_eaves - _CHIMNEY_HALF_WIDTH, slope) * rise / slope
    height = (city.floors.storey[floor] + 1) * city.level.floor_metres + foot
    turn, colour = site.pick(2, "stack", corner) * QUARTER_TURN, site.choose(_STACKS, "stack colour", corner)
    return make_things(Kind.CHIMNEY, site.middles(cells), height, turn=turn, colour=colour, floor=floor)
