"""Meshes what damage leaves: the rims of holes, barricades, and the heaps and stumps of ruins."""

import numpy as np

from glowtown.city.damage import GONE, planks_of
from glowtown.city.geometry.decor import DECOR_TILES, DECOR_TINTS, PLANK_HEIGHTS
from glowtown.city.geometry.sides import Sides, facing_of, floor_of
from glowtown.city.model import ALONG, DOOR_WIDTH, OUTWARD, SIDE_START, SLAB_METRES, WALL_METRES, CityModel
from glowtown.city.roofs import roof_slopes
from glowtown.city.ruins import Stumps, have_stumps, stumps_of
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Bools, Bytes, Floats, Ints, expand
from glowtown.core.variety import fraction
from glowtown.level.legend import Paint
from glowtown.world.heaps import heap_heights

_WHITE = (255, 255, 255)
_POINTS = np.linspace(0, 1, 7, dtype=np.float32)
# The four rims go anticlockwise round a bay: bottom, right, top, left. These are (along, up), in bays.
_STARTS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
_STEPS = np.roll(_STARTS, -1, axis=0) - _STARTS
# How far each point of a rim reaches into the hole, in metres: at least, and at most this much more.
# The top and bottom end at set heights, so that they meet those of the next bay. The sides round off the hole.
_SIDE_REACH = [0.6, 0.25, 0.06, 0.02, 0.06, 0.25, 0.7]
_LEAST = np.array([[0.06] * 7, _SIDE_REACH, [0.5] + [SLAB_METRES + 0.02] * 5 + [0.5], _SIDE_REACH[::-1]])
_EXTRA = np.array([[0] + [0.16] * 5 + [0], [0.32] * 7, [0] + [0.36] * 5 + [0], [0.32] * 7])

_DUST = np.array([226, 228, 230])
_SOOT = np.array([74, 68, 68])
_STEEL = 96, 84, 80
_LUMPS_PER_CELL = 2
# A piece of wreckage is a box with no bottom. Its top comes first, and then its sides.
_TOP = np.array([(-1, 1, -1), (1, 1, -1), (1, 1, 1), (-1, 1, 1)])
_FACES = [_TOP, *(_TOP[[at, at, at - 3, at - 3]] * [(1, 1, 1), (1, -1, 1), (1, -1, 1), (1, 1, 1)] for at in range(4))]
_SPILL_METRES = 3.5
_MOST_WRECKAGE = 400
"""Beyond one piece for each cell."""


def add_hole_rims(sides: Sides, bay_side: Ints, bay_place: Ints, gone: Bools, blank_tile: Ints, decor: Bytes) -> None:
    """`bay_side`, `bay_place`, `gone` and `decor` describe every bay, in order; `blank_tile` every floor."""
    # A hole has a rim at its side only where a piece stands next to it.
    has_rim = np.zeros((4, len(gone)), bool)
    is_edge = (bay_side[1:] == bay_side[:-1]) & (gone[1:] != gone[:-1])
    has_rim[::2], has_rim[1, :-1], has_rim[3, 1:] = True, is_edge, is_edge
    rim, bay = np.nonzero(has_rim & gone)
    side, place = bay_side[bay], bay_place[bay]

    table = sides.city.floors
    floor = sides.floors[floor_of(side)]
    which = (table.storey[floor] * np.int32(4) + facing_of(side)) * 4 + rim
    seeds = (column[:, None] for column in (table.x[floor], table.y[floor], which, place))
    reach = _LEAST[rim] + _EXTRA[rim] * fraction("rim", sides.city.level.seed, *seeds, np.arange(len(_POINTS)))

    step_along, step_up = _STEPS[rim, :1], _STEPS[rim, 1:]
    border_along = (place[:, None] + _STARTS[rim, :1] + step_along * _POINTS) * sides.cell
    border_up = (_STARTS[rim, 1:] + step_up * _POINTS) * sides.height
    edge_along, edge_up = border_along - step_up * reach, border_up + step_along * reach
    a, b = ((border_along[:, part].ravel(), border_up[:, part].ravel()) for part in (np.s_[:-1], np.s_[1:]))
    d, c = ((edge_along[:, part].ravel(), edge_up[:, part].ravel()) for part in (np.s_[:-1], np.s_[1:]))

    side = np.repeat(side, len(_POINTS) - 1)
    back = WALL_METRES
    worst = GONE - 1
    own = np.repeat(decor[bay], len(_POINTS) - 1)
    tiles = [blank_tile[floor_of(side)], DECOR_TILES[own, 0], np.array(Tile.RUBBLE)]
    tints = [DECOR_TINTS[own, 0], np.array(_WHITE)]
    if any(kits := [bool(kind.kit) for kind in sides.city.level.legend.building_types]):
        # A kit's wall is the same stuff all through. In the city that is meshed, its colour is the building's tint.
        building = sides.building[floor_of(side)]
        is_kit = np.take(kits, sides.city.buildings.type[building])
        tiles = [np.where(is_kit, Tile.TRIM, tile) for tile in tiles]
        tints = [np.where(is_kit[:, None], sides.city.buildings.tint[building], tint) for tint in tints]
    sides.add(side, ((*a, 0), (*b, 0), (*c, 0), (*d, 0)), tiles[0], cracks=worst)
    inner = (*d, back), (*c, back), (*b, back), (*a, back)
    sides.add(side, inner, tiles[1], tint=tints[0], cracks=worst, indoors=True)
    sides.add(side, ((*d, 0), (*c, 0), (*c, back), (*d, back)), tiles[2], tint=tints[1])


def add_rubble(sides: Sides, which: Bools, on_top: bool, blank_tile: Ints) -> None:
    """The ruin on the lot of each of these floors, or else `on_top` of each: a heap, wreckage and stumps of wall."""
    city = sides.city
    floor = np.flatnonzero(which)
    ruined = floor[have_stumps(city, sides.floors[floor] + on_top)]
    floor = floor if on_top else ruined
    if not len(floor):
        return
    _add_heaps(sides, floor, on_top)
    _add_wreckage(sides, floor, on_top, blank_tile)
    if len(ruined):
        _add_stumps(sides, ruined, on_top, blank_tile)


def _add_heaps(sides: Sides, floor: Ints, on_top: bool) -> None:
    """Facets that keep within a step of what is walked on. On the ground, a ragged skirt spills beyond the lot."""
    skirt = int(not on_top)
    rows, columns = (sides.cells[4 * floor + side].astype(np.intp) * _LUMPS_PER_CELL + 2 * skirt for side in (0, 1))
    owner, place = expand(rows * columns)
    heap, rows, columns = floor[owner], rows[owner], columns[owner]
    row, column = np.divmod(place, columns)
    pitch = sides.cell / _LUMPS_PER_CELL

    def point(i: Ints, j: Ints) -> tuple[Floats, Floats, Floats]:
        chance = _chances(sides, heap, "heap", i * 1024 + j, 3)
        is_inner = np.minimum(np.minimum(i, rows - i), np.minimum(j, columns - j)) > 0
        sway = (chance[:, :2] - 0.5) * np.where(is_inner, 0.65, 0.9 * skirt)[:, None]
        is_corner = (i % rows == 0) & (j % columns == 0)
        sway[is_corner] = np.where(np.stack([i, j], axis=1)[is_corner] > 0, -0.5, 0.5) * skirt
        along, back = (i - skirt + sway[:, 0]) * pitch, (j - skirt + sway[:, 1]) * pitch
        # It stops inside its walls where there is a drop, water or a neighbour beyond them.
        spills = _is_open_ground(sides, heap, along, back) & (not on_top)
        along, back = (
            np.where(spills, at, np.clip(at, 0.1, sides.length[4 * heap + side] - 0.1))
            for side, at in enumerate((along, back))
        )
        lump = (0.14 + 0.3 * chance[:, 2] ** 2) * is_inner
        return along, _surface(sides, heap, on_top, along, back) + 0.04 + lump, back

    a, b, c, d = point(row, column), point(row + 1, column), point(row + 1, column + 1), point(row, column + 1)
    chance = _chances(sides, heap, "facet", place, 2)
    own = (_DUST * 3 + sides.city.buildings.tint[sides.building[heap]]) / 4
    burnt = _sootiness(sides, heap, a[0], a[2])
    for index, corners in enumerate(((a, b, c, c), (a, c, d, d))):
        tint = _sooted(own * (0.62 + 0.26 * chance[:, index, None]), burnt)
        sides.add(4 * heap, corners, Tile.RUBBLE, tint=tint, mitre=False)


def _add_wreckage(sides: Sides, floor: Ints, on_top: bool, blank_tile: Ints) -> None:
    """Plates of floor, wall and roof that lie along the heap, with blocks and beams, and chips thrown beyond it."""
    city = sides.city
    cells = sides.cells[4 * floor].astype(np.intp) * sides.cells[4 * floor + 1]
    owner, index = expand(np.minimum(cells * (3 if on_top else 5), cells + _MOST_WRECKAGE) + 16)
    heap = floor[owner]
    chance = _chances(sides, heap, "wreck", index, 12).astype(np.float64)
    is_plate, is_beam = index % 3 == 0, index % 16 == 1
    building = sides.building[heap]
    largest = np.minimum(0.45 + 0.09 * city.buildings.floor_count[building], 0.6 if on_top else 1.3)
    size = np.where(is_plate, 0.7 + largest * chance[:, 2] ** 2, 0.24 + 0.4 * chance[:, 2] ** 2)
    half = size[:, None] * np.where(is_plate[:, None], (1, 0, 0.68), (1, 0.55, 0.7))
    half[is_plate, 1] = 0.13
    half[is_beam] = 1.9, 0.09, 0.09
    # Only what is small is thrown beyond the lot.
    margin = np.where(
        (is_plate | is_beam) | on_top,
        np.minimum(half[:, 0], 1.5) * (0.7 + 0.3 * on_top),
        -_SPILL_METRES * chance[:, 11],
    )
    length, width = sides.length[4 * heap], sides.length[4 * heap + 1]
    along, back = margin + chance[:, 0] * (length - 2 * margin), margin + chance[:, 1] * (width - 2 * margin)
    is_beyond = (np.minimum(along, back) < 0) | (along > length) | (back > width)
    half[is_beyond] *= 0.7

    def height(ahead: float, behind: float) -> Floats:
        return _surface(sides, heap, on_top, along + ahead, back + behind)

    slope = np.stack([height(-0.5, 0) - height(0.5, 0), np.ones(len(heap)), height(0, -0.5) - height(0, 0.5)], axis=1)
    up = _unit(slope + (chance[:, 3:6] - 0.5) * np.where(is_plate, 1.25 / size, 1.1)[:, None] * (1, 0, 1))
    across = _unit(np.cross((chance[:, 5:8] - 0.5) * (1, 0, 1) + 1e-3, up))
    # A skew makes shards of what would otherwise all be neat oblongs.
    lengthwise = np.cross(up, across)
    across += lengthwise * ((chance[:, 11:] - 0.5) * 0.9 * ~is_beam[:, None])
    axes = np.stack([lengthwise, up, across], axis=1) * half[..., None]
    middle = np.stack([along, height(0, 0) + np.where(is_beyond, 0.12, 0.34), back], axis=1)

    is_roof = (chance[:, 8] > 0.72) & is_plate & (roof_slopes(city, _tops(city, building))[1] > 0)
    is_wall = (chance[:, 8] < 0.55) & ~is_beam
    tile = np.select(
        [is_wall, is_roof, chance[:, 9] < 0.15], [blank_tile[heap], Tile.ROOF_TILES, Tile.FLOORBOARDS], Tile.TRIM
    )
    tint = np.select(
        [is_beam[:, None], is_wall[:, None], is_roof[:, None]],
        [np.array(_STEEL), city.buildings.tint[building], np.array((190, 112, 88))],
        _DUST * 0.92,
    )
    tint = _sooted(tint * (0.8 + 0.2 * chance[:, 10:11]), 0.8 * _sootiness(sides, heap, along, back))
    kept = ~is_beyond | _is_open_ground(sides, heap, along, back)
    # Only a face that lies flat enough shows windows, since those never light up.
    top_tile = tile + (is_wall & is_plate & (up[:, 1] > 0.6) & (chance[:, 9] < 0.6))
    middle, axes = middle[kept], axes[kept]
    for face, signs in enumerate(_FACES):
        a, b, c, d = ((*(middle + (axes * corner[:, None]).sum(axis=1)).T,) for corner in signs)
        own = (tile if face else top_tile)[kept]
        sides.add(4 * heap[kept], (a, b, c, d), own, tint=tint[kept], cracks=GONE - 2, mitre=False)


def _add_stumps(sides: Sides, floor: Ints, on_top: bool, blank_tile: Ints) -> None:
    city = sides.city
    stumps = stumps_of(city, sides.floors[floor] + on_top)
    stumps = Stumps._make(column[stumps.are_solid] for column in stumps)
    heap = floor[stumps.owner]
    side = 4 * heap + stumps.side
    # Those of a floor that stood back are inside the outline of the one that they are meshed with.
    row = sides.floors[heap]
    place, size = (
        np.stack([x[row], y[row]], axis=1)
        for x, y in ((city.floors.x, city.floors.y), (city.floors.width, city.floors.height))
    )
    offset = stumps.ends - ((place + SIDE_START[stumps.side] * size) * sides.cell)[:, None]
    left, right = (offset * ALONG[stumps.side, None]).sum(axis=2).T
    front = -(offset[:, 0] * OUTWARD[stumps.side]).sum(axis=1)
    back = front + WALL_METRES
    foot = sides.height * on_top
    tops = stumps.heights.T + foot
    x, z = (stumps.ends[:, 0] - place * sides.cell).T
    burnt = 0.7 * _sootiness(sides, heap, z, x)
    outside = _sooted(city.buildings.tint[sides.building[heap]], burnt)
    inside, edge = _sooted(_DUST, burnt), _sooted(np.array(_WHITE), burnt)
    middle = (left + right) / 2
    for a, b, top_a, top_b in ((left, middle, *tops[:2]), (middle, right, *tops[1:])):
        outer = (a, foot, front), (b, foot, front), (b, top_b, front), (a, top_a, front)
        sides.add(side, outer, blank_tile[heap], tint=outside, cracks=GONE - 2)
        inner = (b, foot, back), (a, foot, back), (a, top_a, back), (b, top_b, back)
        sides.add(side, inner, Tile.TRIM, tint=inside, cracks=1, mitre=False)
        broken = (a, top_a, front), (b, top_b, front), (b, top_b, back), (a, top_a, back)
        sides.add(side, broken, Tile.RUBBLE, tint=edge, mitre=False)
    # Each end is drawn in a little, so that at a corner it doesn't flicker with the next side's face.
    for at, top, near, far in ((left + 0.01, tops[0], back, front), (right - 0.01, tops[2], front, back)):
        sides.add(
            side,
            ((at, foot, near), (at, foot, far), (at, top, far), (at, top, near)),
            Tile.RUBBLE,
            tint=edge,
            mitre=False,
        )


def _in_world(sides: Sides, floor: Ints, along: Floats, back: Floats) -> tuple[Floats, Floats]:
    """The x and z of places in the frames of floors' first sides."""
    row = sides.floors[floor]
    return sides.city.floors.x[row] * float(sides.cell) + back, sides.city.floors.y[row] * float(sides.cell) + along


def _surface(sides: Sides, floor: Ints, on_top: bool, along: Floats, back: Floats) -> Floats:
    """The height of what is walked on, above each floor's base."""
    if on_top:
        return np.full(len(floor), sides.height)
    along, back = np.clip(along, 0, sides.length[4 * floor]), np.clip(back, 0, sides.length[4 * floor + 1])
    return heap_heights(sides.city.rubble, sides.cell, *_in_world(sides, floor, along, back))


def _is_open_ground(sides: Sides, floor: Ints, along: Floats, back: Floats) -> Bools:
    city = sides.city
    x, z = _in_world(sides, floor, along, back)
    rows, columns = city.surface.shape
    cell = (z // sides.cell).astype(np.intp).clip(0, rows - 1), (x // sides.cell).astype(np.intp).clip(0, columns - 1)
    return np.asarray((city.building_at[cell] < 0) & (city.surface[cell] != Paint.WATER))


def _sootiness(sides: Sides, floor: Ints, along: Floats, back: Floats) -> Floats:
    """From 0 to 1. Each ruin has burnt in three patches."""
    chance = _chances(sides, floor, "soot", np.zeros_like(floor), 6)
    across = along[:, None] / sides.length[4 * floor, None] - chance[:, :3]
    down = back[:, None] / sides.length[4 * floor + 1, None] - chance[:, 3:]
    return np.asarray(np.clip(1.15 - 4 * np.sqrt(across * across + down * down).min(axis=1), 0, 1))


def _sooted(tint: np.ndarray, share: Floats) -> Floats:
    return np.asarray(tint + (_SOOT - tint) * share[:, None])


def _tops(city: CityModel, buildings: Ints) -> Ints:
    return np.asarray(city.buildings.first_floor[buildings] + city.buildings.floor_count[buildings] - 1)


def add_barricades(sides: Sides, bay_side: Ints, bay_place: Ints, boards: Ints, gone: Bools) -> None:
    """The arguments describe the bays that are boarded up: holes where `gone`, and otherwise doorways."""
    bay, plank = expand(planks_of(boards))
    side, place = bay_side[bay], bay_place[bay]
    chance = _chances(sides, floor_of(side), "planks", (facing_of(side) * 1024 + place) * 8 + plank, 2)
    half = np.where(gone[bay], 0.52, DOOR_WIDTH / 2 + 0.1) * sides.cell
    height = PLANK_HEIGHTS[plank] * sides.height
    middle = np.stack([(place + 0.5) * sides.cell, height, -0.04 - 0.012 * plank], axis=1)
    axes = np.zeros((len(bay), 3, 3))
    axes[:, 0, 0], axes[:, 0, 1], axes[:, 1, 1], axes[:, 2, 2] = half, (chance[:, 0] - 0.5) * 0.45, 0.125, 0.035
    sides.add_slabs(side, middle, axes, Tile.FLOORBOARDS, tint=(255, 244, 226) * (0.8 + 0.2 * chance[:, 1:]))


def _chances(sides: Sides, floor: Ints, purpose: str, index: Ints, count: int) -> Floats:
    """Seeded by position, so that a rebuild gives the same ruins."""
    table = sides.city.floors
    row = sides.floors[floor]
    seeds = (column[:, None] for column in (table.x[row], table.y[row], table.storey[row], index))
    return fraction(purpose, sides.city.level.seed, *seeds, np.arange(count))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt((vectors * vectors).sum(axis=1, keepdims=True) + 1e-12))
