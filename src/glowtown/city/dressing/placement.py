"""Decides where dressing stands: lamps and cars by kerbs, plants on open ground, and fittings on shops and roofs.

Each thing follows from the seed and the cells near it, so any part of a map can be dressed alone, in any order.
"""

import math

import numpy as np

from glowtown.city.dressing.fronts import place_shop_fronts
from glowtown.city.dressing.site import Site
from glowtown.city.dressing.things import QUARTER_TURN, Kind, Things, facing, in_order, make_things
from glowtown.city.geometry.beyond import WOODS_CELLS, lay_out
from glowtown.city.interior.stairs import Stairs, place_stairs
from glowtown.city.model import ALONG, OUTWARD, SIDE_START, CityModel, Rectangles, Side
from glowtown.city.roofs import PARAPET_DROP_METRES, roof_slopes, top_of
from glowtown.city.surface import PANEL_CELLS, PAVED_CELLS, WIDEST_ROAD_CELLS
from glowtown.core.arrays import Bools, Floats, Ints, grown
from glowtown.core.jobs import Job

LAMP_ARM_METRES = 1.1
_LAMP_INSET_METRES = 0.14
_SLANT_SETBACK_CELLS = 0.18
_CAR_HALF_LENGTH = 2.3
_CAR_INSET_METRES = 1.2
_CAR_SHIFT_METRES = 0.3
_BAY_METRES = 5.4
_ONE_ROW_METRES = 5.5
_TWO_ROWS_METRES = 8.5  # the narrowest roads that have room for them
_PARKED_PERCENT = 46
_BODIES = (Kind.SALOON,) * 3 + (Kind.HATCHBACK,) * 3 + (Kind.VAN,)
_PAINTWORK = (
    (214, 62, 52), (242, 240, 232), (58, 116, 196), (244, 194, 62), (186, 194, 202),
    (70, 164, 156), (236, 130, 58), (150, 196, 226), (150, 186, 96), (242, 240, 232),
)  # fmt: skip

CROWN_METRES = np.array([2.9, 1.7, 1.2, 2.1, 1.2])
"""The radius of each Kind of plant."""

_TREE_SPACING_METRES = 5.5
_SECOND_TREES_IN_A_THOUSAND = 400
_VERGE_CELLS = 2.5
_SMALLEST_SCALE = 0.55
_NEIGHBOURS = np.array([(x, y) for x in range(-2, 3) for y in range(-2, 3)])
_GREENS = ((104, 164, 66), (128, 178, 70), (84, 148, 72), (150, 184, 72), (96, 158, 84), (116, 170, 60))
_LEAVES = (*_GREENS * 4, (226, 172, 62), (216, 128, 58), (242, 178, 190))
_NEEDLES = ((58, 122, 84), (70, 136, 86), (54, 112, 90))
_BROADLEAVES = Kind.OAK, Kind.OAK, Kind.OAK, Kind.LIME, Kind.LIME, Kind.POPLAR

_NOTHING = -1
_ON_DECKS = (Kind.VENT,) * 2 + (Kind.AIR_CONDITIONER,) * 2 + (Kind.SKYLIGHT,) + (_NOTHING,) * 13
_BY_PARAPETS = (Kind.VENT, Kind.AIR_CONDITIONER) + (_NOTHING,) * 10
_ON_TERRACES = (Kind.PLANTER,) * 3 + (Kind.AIR_CONDITIONER,) + (_NOTHING,) * 9
_STACKS = (176, 96, 76), (150, 92, 76), (226, 214, 194)
_CHIMNEY_HALF_WIDTH = 0.5


def dress(city: CityModel, x: int, y: int, width: int, height: int) -> Job[Things]:
    """What belongs to a rectangle of cells, which may reach beyond the map. `state` says which of it is still there."""
    placers = (
        place_lamps,
        place_cars,
        place_street_trees,
        place_square_trees,
        place_plants,
        place_shop_fronts,
        place_roof_fittings,
    )
    site = Site(city, x, y, width, height)
    parts = []
    for done, place in enumerate(placers):
        yield done / len(placers)
        for index, part in enumerate(place(site)):
            part["rule"] = done * len(Side) + index
            parts.append(part)
    return in_order(parts)


def kerbs(site: Site, side: int) -> tuple[Ints, Ints]:
    """The road cells that have a kerb on one side, and each one's x or y: whichever counts along it."""
    cells = site.cells(site.road, unless_beyond=(site.road | (site.beyond > 0), side))
    return cells, cells[:, 1 - side % 2]


def _on_kerbs(site: Site, cells: Ints, side: int, share: float, inset: float) -> tuple[Floats, Floats, Bools]:
    """A place beside the smoothed kerb of each cell, a `share` of the way along it, and the way to the road from there.

    A slanting kerb is made of two sides of cells. The last array is True where this is the one that it mostly follows.
    """
    left, right = site.kerb_shifts(cells, side)
    way = ALONG[side] * site.cell + right - left
    x, z = np.abs(way).T
    length = np.sqrt(x * x + z * z)
    is_main = ((z <= 1.15 * x) == side % 2) & (length > 0.3 * site.cell)
    inward = way[:, ::-1] * (1, -1) / np.maximum(length, 1e-6)[:, None]
    # Such a kerb is known only roughly here, so things stand further back.
    setback = np.where(
        site.are_cut_by_kerbs(cells) | site.are_cut_by_kerbs(cells + OUTWARD[side]), _SLANT_SETBACK_CELLS * site.cell, 0
    )[:, None]
    place = (cells + SIDE_START[side]) * site.cell + left + way * share + inward * (inset - setback)
    under = np.floor(place / site.cell).astype(np.intp)
    return place, inward, is_main & ~site.read(site.built | site.water | site.kept_clear | (site.beyond > 0), under)


def _turn_toward(way: Floats) -> Ints:
    """To within two degrees, without the arctangent, which differs between platforms."""
    x, z = way.T
    share = np.abs(x) / np.maximum(np.abs(x) + np.abs(z), 1e-6)
    turn = np.rint(QUARTER_TURN * (share - 0.45 * share * (1 - share) * (1 - 2 * share))).astype(np.intp)
    return np.asarray(np.where(z < 0, 2 * QUARTER_TURN - turn, turn) * np.where(x < 0, -1, 1))


def lamp_spacing(site: Site) -> int:
    """In cells, along one kerb. It divides by four: the lamps opposite stand half-way, and trees at the quarters."""
    return 4 * max(round(6 / site.cell), 1)


def place_lamps(site: Site) -> list[Things]:
    parts = []
    spacing = lamp_spacing(site)
    for side in Side:
        cells, along = kerbs(site, side)
        cells = cells[along % spacing == side // 2 * spacing // 2]
        cells = cells[~site.read(site.kept_clear, cells)]
        # At the end of its cell, a post passes between two awnings.
        place, inward, fits = _on_kerbs(site, cells, side, 1 - _LAMP_INSET_METRES / site.cell, _LAMP_INSET_METRES)
        parts.append(make_things(Kind.LAMP, place[fits], turn=_turn_toward(inward[fits]), cells=cells[fits]))
    return parts


def place_cars(site: Site) -> list[Things]:
    parts = []
    for side in Side:
        cells, along = kerbs(site, side)
        is_bay = along % math.ceil(_BAY_METRES / site.cell) == 0
        cells = cells[is_bay & (site.pick(100, f"parked {side:d}", cells) < _PARKED_PERCENT)]
        cells = cells[_has_room_to_park(site, cells, side)]
        shuffle = (site.pick(5, "shuffle", cells)[:, None] - 2) * 0.1
        place = site.middles(cells) + OUTWARD[side] * (site.cell / 2 - _CAR_INSET_METRES) + ALONG[side] * shuffle
        # A car is square to the map, so beside a kerb that slants a little it needs more room.
        left, right = site.kerb_shifts(cells, side)
        slant = np.abs((right - left) * OUTWARD[side]) * (_CAR_HALF_LENGTH / site.cell)
        place += (left + right) / 2 * np.abs(OUTWARD[side]) - slant * OUTWARD[side]
        kind = site.choose(_BODIES, "body", cells)
        colour = site.choose(_PAINTWORK, "paintwork", cells)
        cars = make_things(kind, place, turn=facing(side + 1), colour=colour, cells=cells)
        # It keeps to the road's own cells, since a building may stand on the next.
        parts.append(cars[((left + right) / 2 * OUTWARD[side]).sum(axis=1) < _CAR_SHIFT_METRES])
    return parts


def _has_room_to_park(site: Site, cells: Ints, side: int) -> Ints:
    """Both kerbs must run straight past the car and two cells more, which rules out junctions and their crossings."""
    covered = math.ceil(_CAR_HALF_LENGTH / site.cell - 0.5)
    stretch = cells[:, None] + np.arange(-covered - 2, covered + 3)[:, None] * ALONG[side]
    across = stretch[:, :, None] - np.arange(WIDEST_ROAD_CELLS + 1)[:, None] * OUTWARD[side]
    widths = np.logical_and.accumulate(site.read(site.road, across), axis=2).sum(axis=2)
    width = widths[:, 0]
    verge = stretch + OUTWARD[side]
    straight = (widths == width[:, None]).all(axis=1) & ~site.read(site.road | site.water, verge).any(axis=1)
    in_the_way = site.read(site.kept_clear, stretch[:, 2:-2]).any(axis=1)

    # Both kerbs of a narrow road must agree on which of them it is, so they go by the road's middle.
    middle = (2 * cells - OUTWARD[side] * (width[:, None] - 1)) * np.abs(OUTWARD[side])
    is_parking_side = site.pick(2, "parking side", middle) == side // 2
    wide_enough = width * site.cell >= np.where(is_parking_side, _ONE_ROW_METRES, _TWO_ROWS_METRES)
    return np.flatnonzero(straight & ~in_the_way & wide_enough & (width <= WIDEST_ROAD_CELLS))


def place_street_trees(site: Site) -> list[Things]:
    parts = []
    spacing = lamp_spacing(site) // 2
    taken = site.built | site.water | site.park | site.kept_clear | (site.beyond > 0)
    for side in Side:
        cells, along = kerbs(site, side)
        street = np.where(ALONG[side], cells // 40, cells // 6)
        chosen = (along % spacing == spacing // 2) & (site.pick(100, f"avenue {side % 2}", street) < 55)
        place, _, fits = _on_kerbs(site, cells[chosen], side, 0.5, -0.45)
        is_slanting = site.are_cut_by_kerbs(cells[chosen])
        cells = cells[chosen] + OUTWARD[side]
        street = street[chosen]
        # Not on a corner, where people wait to cross. On a slant, the road itself is on one side.
        beside = site.read(site.road, cells[:, None] + np.array([-1, 1])[:, None] * ALONG[side])
        free = fits & ~site.read(taken, cells) & (beside.sum(axis=1) <= is_slanting)
        free &= ~site.read(site.road, np.floor(place / site.cell).astype(np.intp))
        colour = site.choose(_LEAVES, "avenue leaves", street[free])
        parts.append(trees := _plant(site, Kind.LIME, cells[free], place[free], colour, 1.05))
        trees["cell"] -= OUTWARD[side].astype(np.int16)  # they go with the road's cell
    return parts


def place_square_trees(site: Site) -> list[Things]:
    """One in each of the panels of paving that lie round the edge of a square. The middle stays open."""
    if not site.square.any():
        return []
    kerbside = grown(~site.square, 1)
    cells = site.cells(grown(kerbside, PANEL_CELLS) & ~kerbside & ~site.kept_clear)
    cells = cells[(cells % PANEL_CELLS == PANEL_CELLS // 2).all(axis=1)]
    return [_plant(site, Kind.LIME, cells, site.middles(cells), site.choose(_GREENS, "square", cells // 24), 1.2)]


def place_plants(site: Site) -> list[Things]:
    meadow = ~site.park & ~grown(site.road | site.built, PAVED_CELLS)
    shore = grown(site.water & (site.beyond == 0), 1)
    fertile = site.park | meadow
    if is_thickened := site.thick.any():
        # Paving takes trees too, but not where street trees, lamps and awnings go.
        fertile |= site.thick & ~grown(site.road | site.built, 1)
    cells = site.cells(fertile & ~site.road & ~shore & ~site.kept_clear)
    # Each square of a coarse grid has one cell that may take a tree, and one that may take a bush.
    step = max(round(_TREE_SPACING_METRES / site.cell), 1)
    turn = (cells % step) @ np.array([1, step]) - site.pick(step * step, "plot", cells // step)
    trees = cells[turn == 0]
    bushes = cells[(turn - 1) % (step * step) == 0]
    has_tree = site.pick(1000, "tree", trees) < _trees_in_a_thousand(site, trees)
    chance = np.where(site.read(site.park, bushes), 300, 14 * (site.read(site.beyond, bushes) == 0))
    if is_thickened:
        # Every square has its tree, and some have a second.
        seconds = cells[(turn % (step * step) == 2) & site.read(site.thick, cells)]
        has_second = site.pick(1000, "tree", seconds) < _SECOND_TREES_IN_A_THOUSAND
        has_tree = np.concatenate([has_tree | site.read(site.thick, trees), has_second])
        trees = np.concatenate([trees, seconds])
        chance = np.where(site.read(site.thick, bushes), 300, chance) * site.read(site.park | meadow, bushes)
    trees = trees[has_tree]
    bushes = bushes[site.pick(1000, "bush", bushes) < chance]
    trees = trees[~site.are_cut_by_kerbs(trees) & ~_are_on_courses(site, trees)]
    bushes = bushes[~site.are_cut_by_kerbs(bushes)]

    is_pine = _patches(site, "pines", trees, 14) + site.pick(90, "pine", trees) > 200
    kind = np.where(is_pine, Kind.PINE, site.choose(_BROADLEAVES, "species", trees))
    colour = np.where(is_pine[:, None], site.choose(_NEEDLES, "needles", trees), site.choose(_LEAVES, "leaves", trees))
    shrubs = site.choose((*_GREENS, *_GREENS, (214, 128, 160)), "shrub", bushes)
    return [
        _plant(site, kind, trees, _scattered(site, "trunk", trees), colour, 1.1),
        _plant(site, Kind.BUSH, bushes, _scattered(site, "stem", bushes), shrubs, 1.0),
    ]


def _are_on_courses(site: Site, cells: Ints) -> Bools:
    """Which are on or beside a road or a river beyond the map."""
    found = np.zeros(len(cells), bool)
    if site.read(site.beyond, cells).any():
        x, y = cells.T + 0.5
        for fan in lay_out(site.city.surface, site.cell, site.city.level.seed):
            found |= fan.covers(x, y, _VERGE_CELLS)
    return found


def _trees_in_a_thousand(site: Site, cells: Ints) -> Ints:
    grove = _patches(site, "grove", cells, 11)
    beyond = site.read(site.beyond, cells)
    in_parks = (300 + (grove - 80) * 6).clip(300, 800)
    on_meadow = (8 + (grove - 175) * 8).clip(8, 400)
    # The woods stand back from the edge, and break up into copses further out.
    woods = (_patches(site, "woods", cells, 19) * 2 + grove) // 3 - 120 - beyond * 70 // WOODS_CELLS
    in_woods = (woods * 22).clip(5, 700) * ((beyond > 4) & (beyond < WOODS_CELLS))
    return np.where(site.read(site.park, cells), in_parks, np.where(beyond > 0, in_woods, on_meadow))


def _patches(site: Site, purpose: str, cells: Ints, across: int) -> Ints:
    """Smooth noise from 0 to 255, whose bumps are so many cells across."""
    square = cells // across
    within = cells % across
    total = np.zeros(len(cells), np.intp)
    for corner in ((0, 0), (1, 0), (0, 1), (1, 1)):
        total += site.pick(256, purpose, square + corner) * np.where(corner, within, across - within).prod(axis=1)
    return total // (across * across)


def _scattered(site: Site, purpose: str, cells: Ints) -> Floats:
    steps = np.stack(np.divmod(site.pick(81, purpose, cells), 9), axis=1) - 4
    return np.asarray(site.middles(cells) + steps * (site.cell / 13))


def _plant(site: Site, kind: Ints | int, cells: Ints, place: Floats, colour: Ints, largest: float) -> Things:
    """Each grows only as wide as the nearest building lets it, and is left out if that is too little."""
    around = cells[:, None] + _NEIGHBOURS
    gap = np.maximum(np.abs(site.middles(around) - place[:, None]) - site.cell / 2, 0)
    room = np.sqrt(np.where(site.read(site.built, around), (gap * gap).sum(axis=2), 100).min(axis=1))
    wide = np.minimum(largest * (0.7 + site.pick(31, "girth", cells) / 100), room / CROWN_METRES[kind])
    tall = wide * (0.92 + site.pick(25, "height", cells) / 100)
    scale = np.stack([wide, tall, wide], axis=1)
    turn = site.pick(256, "twist", cells)
    return np.asarray(
        make_things(kind, place, turn=turn, scale=scale, colour=colour, cells=cells)[wide >= _SMALLEST_SCALE]
    )


def place_roof_fittings(site: Site) -> list[Things]:
    """A cell has one thing at most, which keeps within it."""
    cells = site.cells(site.built)
    building = site.read(site.building, cells)
    top = site.city.buildings.first_floor[building] + site.city.buildings.floor_count[building] - 1
    floor = _highest_over(site, cells, site.city.buildings.first_floor[building], top)
    pitched = roof_slopes(site.city, floor)[1] > 0
    flat = ~pitched
    stair_heads = []
    left, back, width, height = site.area
    is_hall = np.zeros((height, width), bool)
    for each in np.unique(building[flat & (floor == top)]).tolist():
        if stairs := place_stairs(site.city, each):
            is_hall[stairs.hall.moved(-left, -back).window] = True
            stair_heads += [(stairs, site.city.floors_of(each)[-1])] * site.area.holds(*stairs.foot)
    flat &= ~is_hall[cells[:, 1] - back, cells[:, 0] - left]
    chimneys = _chimneys(site, cells[pitched], floor[pitched])
    return [chimneys, _on_flats(site, cells[flat], floor[flat], top[flat]), _stair_heads(site.city, stair_heads)]


def _stair_heads(city: CityModel, heads: list[tuple[Stairs, int]]) -> Things:
    """Each is some stairs, and the top floor of their building."""
    middles = np.reshape([each.point(each.run_metres / 2, each.width_metres / 2) for each, _ in heads], (-1, 2))
    scales = np.reshape([(each.width_metres / 3, 1, each.run_metres / 3) for each, _ in heads], (-1, 3))
    tops = [top for _, top in heads]
    feet = np.reshape([each.foot for each, _ in heads], (-1, 2))
    turns = facing([each.up for each, _ in heads])
    return make_things(
        Kind.STAIR_HEAD, middles, [top_of(city, top) for top in tops], turn=turns, scale=scales, floor=tops, cells=feet
    )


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
    city = site.city
    is_top = floor == top
    corner, size = _outline(city.floors, floor)
    within = cells - corner
    inward = (within == 0).astype(np.intp) - (within == size - 1)
    inner_width, inner_height = np.maximum(size - 2, 1).T
    inner_cell = (within[:, 1] - 1) * inner_width + within[:, 0] - 1
    inner_cells = inner_width * inner_height
    is_works = np.array([kind.style == "factory" for kind in city.level.legend.building_types])
    is_works = is_works[city.buildings.type[city.floors.building[floor]]]
    is_high = city.floors.storey[floor] > 0
    rules = (
        (~is_top, site.choose(_ON_TERRACES, "terrace", cells)),
        (inward.any(axis=1), site.choose(_BY_PARAPETS, "parapet", cells)),
        ((is_high | is_works) & (inner_cell == site.pick(inner_cells * 4 // 3, "tank", corner)), Kind.TANK),
        (is_works & (within[:, 1] % 3 == 1), Kind.SKYLIGHT),
    )
    kind = np.select([rule for rule, _ in rules], [then for _, then in rules], site.choose(_ON_DECKS, "deck", cells))
    things = make_things(
        kind,
        site.middles(cells) + inward * (is_top * 0.45)[:, None],
        city.level.base_of(city.floors.storey[floor] + 1) - is_top * PARAPET_DROP_METRES,
        turn=np.where(kind == Kind.SKYLIGHT, 0, site.pick(4, "fitting", cells) * QUARTER_TURN),
        scale=min(site.cell / 3, 1.4),
        floor=floor,
        cells=cells,
    )
    return np.asarray(things[kind != _NOTHING])


def _chimneys(site: Site, cells: Ints, floor: Ints) -> Things:
    """One to a roof, or two to a long one."""
    corner, size = _outline(site.city.floors, floor)
    within = cells - corner
    first = np.stack([site.pick(np.maximum(size[:, axis] - 2, 1), f"flue {axis}", corner) for axis in (0, 1)], 1) + 1
    second = (size.max(axis=1) > 6) & (within == size - 1 - first).all(axis=1)
    chosen = (within == first).all(axis=1) | second
    cells, floor, corner, size, within = (column[chosen] for column in (cells, floor, corner, size, within))

    slope, rise = roof_slopes(site.city, floor)
    from_eaves = (np.minimum(within, size - 1 - within).min(axis=1) + 0.5) * site.cell
    # Its foot is where the roof is lowest under it.
    foot = np.minimum(from_eaves - _CHIMNEY_HALF_WIDTH, slope) * rise / slope
    height = site.city.level.base_of(site.city.floors.storey[floor] + 1) + foot
    turn = site.pick(2, "stack", corner) * QUARTER_TURN
    colour = site.choose(_STACKS, "stack colour", corner)
    return make_things(Kind.CHIMNEY, site.middles(cells), height, turn=turn, colour=colour, floor=floor, cells=cells)
