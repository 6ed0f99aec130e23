"""Trees and bushes: in parks, along some streets, thinly on meadow, and in woods round the map."""

import numpy as np

from glowtown.city.dressing.site import Site
from glowtown.city.dressing.streets import kerbs, lamp_spacing
from glowtown.city.dressing.things import Kind, Things, make_things
from glowtown.city.geometry.ground import PAVED_CELLS
from glowtown.city.tables import ALONG, OUTWARD, Side
from glowtown.core.arrays import Floats, Ints, grown

WOODS_CELLS = 60
"""How far beyond the map's edge trees reach."""
CROWN_METRES = np.array([2.9, 1.7, 1.2, 2.1, 1.2])
"""The radius of each Kind of plant."""

_TREE_SPACING_METRES = 5.5
_SMALLEST_SCALE = 0.55
_NEIGHBOURS = np.array([(x, y) for x in range(-2, 3) for y in range(-2, 3)])
_GREENS = ((104, 164, 66), (128, 178, 70), (84, 148, 72), (150, 184, 72), (96, 158, 84), (116, 170, 60))
_LEAVES = (*_GREENS * 4, (226, 172, 62), (216, 128, 58), (242, 178, 190))
_NEEDLES = ((58, 122, 84), (70, 136, 86), (54, 112, 90))
_BROADLEAVES = Kind.OAK, Kind.OAK, Kind.OAK, Kind.LIME, Kind.LIME, Kind.POPLAR


def place_street_trees(site: Site) -> list[Things]:
    parts, spacing = [], lamp_spacing(site) // 2
    taken = site.built | site.water | site.park | site.kept_clear | (site.beyond > 0)
    for side in Side:
        cells, along = kerbs(site, side)
        street = np.where(ALONG[side], cells // 40, cells // 6)
        chosen = (along % spacing == spacing // 2) & (site.pick(100, f"avenue {side % 2}", street) < 55)
        cells, street = cells[chosen] + OUTWARD[side], street[chosen]
        # Not on a corner, where people wait to cross.
        beside = cells[:, None] + np.array([-1, 1])[:, None] * ALONG[side]
        free = ~site.read(taken, cells) & ~site.read(site.road, beside).any(axis=1)
        cells, street = cells[free], street[free]
        place = site.middles(cells) - OUTWARD[side] * (site.cell / 2 - 0.45)
        parts.append(_plant(site, Kind.LIME, cells, place, site.choose(_LEAVES, "avenue leaves", street), 1.05))
    return parts


def place_plants(site: Site) -> list[Things]:
    meadow = ~site.park & ~grown(site.road | site.built, PAVED_CELLS)
    cells = site.cells((site.park | meadow) & ~grown(site.water, 1) & ~site.kept_clear)
    # Each square of a coarse grid has one cell that may take a tree, and one that may take a bush.
    step = max(round(_TREE_SPACING_METRES / site.cell), 1)
    turn = (cells % step) @ np.array([1, step]) - site.pick(step * step, "plot", cells // step)
    trees, bushes = cells[turn == 0], cells[(turn - 1) % (step * step) == 0]
    trees = trees[site.pick(1000, "tree", trees) < _trees_in_a_thousand(site, trees)]
    chance = np.where(site.read(site.park, bushes), 300, 14 * (site.read(site.beyond, bushes) == 0))
    bushes = bushes[site.pick(1000, "bush", bushes) < chance]

    is_pine = _patches(site, "pines", trees, 14) + site.pick(90, "pine", trees) > 200
    kind = np.where(is_pine, Kind.PINE, site.choose(_BROADLEAVES, "species", trees))
    colour = np.where(is_pine[:, None], site.choose(_NEEDLES, "needles", trees), site.choose(_LEAVES, "leaves", trees))
    shrubs = site.choose((*_GREENS, *_GREENS, (214, 128, 160)), "shrub", bushes)
    return [
        _plant(site, kind, trees, _scattered(site, "trunk", trees), colour, 1.1),
        _plant(site, Kind.BUSH, bushes, _scattered(site, "stem", bushes), shrubs, 1.0),
    ]


def _trees_in_a_thousand(site: Site, cells: Ints) -> Ints:
    grove, beyond = _patches(site, "grove", cells, 11), site.read(site.beyond, cells)
    in_parks = (300 + (grove - 80) * 6).clip(300, 800)
    on_meadow = (8 + (grove - 175) * 8).clip(8, 400)
    # The woods stand back from the edge, and break up into copses further out.
    woods = (_patches(site, "woods", cells, 19) * 2 + grove) // 3 - 120 - beyond * 70 // WOODS_CELLS
    in_woods = (woods * 22).clip(5, 700) * ((beyond > 4) & (beyond < WOODS_CELLS))
    return np.where(site.read(site.park, cells), in_parks, np.where(beyond > 0, in_woods, on_meadow))


def _patches(site: Site, purpose: str, cells: Ints, across: int) -> Ints:
    """Smooth noise from 0 to 255, whose bumps are so many cells across."""
    square, within = cells // across, cells % across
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
    scale, turn = np.stack([wide, tall, wide], axis=1), site.pick(256, "twist", cells)
    return np.asarray(make_things(kind, place, turn=turn, scale=scale, colour=colour)[wide >= _SMALLEST_SCALE])
