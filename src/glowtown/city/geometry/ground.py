"""Meshes everything that isn't a building: land, water, kerbs, quays and bridges, and the country beyond the map."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from glowtown.city.areas import Area
from glowtown.city.geometry import edging
from glowtown.city.geometry.beyond import Fan, land_of, lay_out
from glowtown.city.geometry.chunks import Cell, chunk_lines, group_by_chunk
from glowtown.city.geometry.edging import SOFFIT_LEVEL, Edges
from glowtown.city.geometry.markings import mesh_lines_beyond, mesh_markings
from glowtown.city.geometry.outlines import Outlines, Runs, find_runs, smooth_outlines
from glowtown.city.model import CHUNK_CELLS, CityModel
from glowtown.city.surface import PANEL_CELLS, Cover, find_bridges, find_cover
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Bools, Bytes, Floats, Ints, differs_from_previous, runs, transposed
from glowtown.core.jobs import Job
from glowtown.level.legend import Paint
from glowtown.mesh.quads import Quads, can_face, face_normals, join, make_quads, take

WATER_LEVEL = -1.0
BED_LEVEL = -3.6
NOTHING = 255
MARGIN_CELLS = 32
"""A part of the map is meshed with this much round it, which shows how its roads and shores run on."""

# Two more kinds of Cover, which have no outlines of their own.
_DECK = len(Cover)
_BAND = _DECK + 1
_TILE_OF_COVER = np.array(
    [Tile.MEADOW, Tile.PAVING, Tile.LAWN, Tile.PAVING, Tile.WATER, Tile.ASPHALT, Tile.ASPHALT, Tile.PAVING], np.uint8
)
_TINT_OF_COVER = np.full((len(_TILE_OF_COVER), 3), 255, np.uint8)
_TINT_OF_COVER[[Cover.SQUARE, _BAND]] = (250, 212, 182), (255, 246, 226)
_SHADED_WATER = 140
_WOODED_HILL = np.array([160, 200, 184])


def ground_tiles(city: CityModel) -> Bytes:
    """[y, x]: what each cell is covered with."""
    return _TILE_OF_COVER.take(find_cover(city.surface, city.building_at >= 0))


def mesh_ground(city: CityModel, view_rays: Floats | None = None, drained: bool = False) -> Job[list[Quads]]:
    """The map's ground, by the chunk. With `view_rays`, faces that such a camera never sees are left out.

    `drained` leaves out the water, for `mesh_bed` to fill in: only quays have walls then, and they reach the bed.
    """
    return by_chunk(city, (yield from _mesh_cells(city, (0, 0), view_rays, drained)))


def mesh_region(
    city: CityModel, corner: Cell, side: int, view_rays: Floats | None, drained: bool, chunk_cells: int = CHUNK_CELLS
) -> Job[list[Quads]]:
    """Those chunks of `mesh_ground` that lie in a square of whole chunks."""
    around = Area(*corner, side, side).grown(MARGIN_CELLS).on_map(city.surface.shape)
    part = replace(city, surface=city.surface[around.window], building_at=city.building_at[around.window])
    quads = yield from _mesh_cells(part, (around.x, around.y), view_rays, drained)
    x, y = cells_under(city, quads)
    inside = np.flatnonzero((x >= corner[0]) & (x < corner[0] + side) & (y >= corner[1]) & (y < corner[1] + side))
    return [take(quads, inside[members]) for members in group_by_chunk(x[inside], y[inside], chunk_cells)]


def _mesh_cells(city: CityModel, origin: Cell, view_rays: Floats | None, drained: bool) -> Job[Quads]:
    cell = city.level.cell_metres
    built = city.building_at >= 0
    cover = find_cover(city.surface, built)
    outlines = smooth_outlines(cover)
    if drained:
        _leave_banks(outlines, cover)
    yield 0.2
    marks = mesh_markings(cover == Cover.ASPHALT.value, outlines, cell, origin)
    yield 0.5
    if (cover == Cover.WATER.value).any():
        cover += find_bridges(city.surface) & (cover == Cover.ASPHALT.value)
    kinks = outlines.kinks()
    parts = _level_ground(cover, outlines, kinks, cell, origin, drained)
    yield 0.7
    parts += _edging(cover, built, outlines, kinks, cell, origin, drained)
    yield 0.9
    quads = join([*parts, marks])
    return quads if view_rays is None else take(quads, can_face(quads, view_rays))


def _leave_banks(outlines: Outlines, cover: Bytes) -> None:
    """Where grass meets water, the bed makes the shore smooth, and it begins at the edge of the cell."""
    around = outlines.around_moved(cover)
    is_grass = (around == Cover.MEADOW.value) | (around == Cover.LAWN.value)
    is_bank = is_grass.any(axis=0) & (around == Cover.WATER.value).any(axis=0)
    outlines.shifts.reshape(-1, 2)[outlines.moved[is_bank]] = 0


def _level_ground(
    cover: Bytes, outlines: Outlines, kinks: tuple[Bools, Bools], cell: float, origin: Cell, drained: bool
) -> list[Quads]:
    """The land, the undersides of bridges, and the water, which keeps to its cells since shores only overhang it."""
    pattern = cover
    if (square := cover == Cover.SQUARE.value).any():
        rows, columns = (chunk_lines(*each, PANEL_CELLS) for each in zip(origin[::-1], cover.shape, strict=True))
        pattern = np.where(square & (rows[:, None] | columns), np.uint8(_BAND), cover)
    lattice, kind = _greedy(pattern, CHUNK_CELLS, origin, kinks)
    is_water = kind == Cover.WATER.value
    lattice, kind = lattice[~is_water], kind[~is_water]
    plan = _folded((lattice + origin).astype(np.float32) + outlines.shift_at(lattice))
    land = _level(plan * np.float32(cell), 0)
    parts = [make_quads(land, plan / 2, _TILE_OF_COVER[kind], _TINT_OF_COVER.take(kind, axis=0))]
    if is_water.any():
        underside = land[kind == _DECK][:, [0, 3, 2, 1]]
        underside[..., 1] = SOFFIT_LEVEL
        parts.append(textured(underside, cell, Tile.QUAY))
    if is_water.any() and not drained:
        # Kinks would only cut it up for nothing.
        wet = np.where((cover == Cover.WATER.value) | (cover == _DECK), cover, np.uint8(NOTHING))
        water, kind = rectangles(wet, cell, CHUNK_CELLS, origin)
        water[..., 1] = WATER_LEVEL
        parts.append(textured(water, cell, Tile.WATER, np.where(kind == _DECK, _SHADED_WATER, 255)[:, None]))
    return parts


def _level(plan: Floats, height: float) -> Floats:
    corners = np.full((len(plan), 4, 3), height, np.float32)
    corners[..., 0], corners[..., 2] = plan[..., 0], plan[..., 1]
    return corners


def _folded(plan: Floats) -> Floats:
    """(n, 4, 2) quads, with each dented one turned so that the diagonal between its triangles lies inside it."""
    x, z = np.ascontiguousarray(plan.T)
    x, z = x[1:] - x[0], z[1:] - z[0]
    is_dented = (z[0] * x[1] < x[0] * z[1]) | (z[1] * x[2] < x[1] * z[2])
    plan[is_dented] = plan[is_dented][:, [1, 2, 3, 0]]
    return plan


def _edging(
    cover: Bytes, built: Bools, outlines: Outlines, kinks: tuple[Bools, Bools], cell: float, origin: Cell, drained: bool
) -> list[Quads]:
    by_walls = outlines.moved[outlines.around_moved(built).any(axis=0)]
    across, down = kinks[0].copy(), kinks[1].copy()
    across.put(by_walls, True)
    down.put(by_walls, True)
    across[:, chunk_lines(origin[0], across.shape[1])] = True
    down[chunk_lines(origin[1], len(down))] = True
    found = find_runs(cover, (across, transposed(down)))
    inner, outer = found.inner, found.outer
    shifts = outlines.shift_at(found.start), outlines.shift_at(found.stop)
    edges = Edges((found.start + origin + shifts[0]) * cell, (found.stop + origin + shifts[1]) * cell)
    way = np.abs(edges.stop - edges.start)
    has_length = way[:, 0] + way[:, 1] > 0.01
    is_road = has_length & (inner >= Cover.ASPHALT.value)

    is_kerb = np.flatnonzero(is_road & (outer < Cover.WATER.value))
    first, last = _clear_of_buildings(found, shifts, built, is_kerb)
    kerbs = edges[is_kerb].part(first, last)[last - first > 0.01]
    parts = [textured(edging.kerbs(kerbs), cell, Tile.TRIM)]
    over_water = is_road & (outer == Cover.WATER.value)
    is_quay = has_length & ((inner == Cover.WATER.value) | ((inner == _DECK) & ~over_water))
    if drained:
        is_quay &= (outer != Cover.MEADOW.value) & (outer != Cover.LAWN.value)
    if over_water.any() or is_quay.any():
        foot = BED_LEVEL if drained else WATER_LEVEL
        stone = [
            edging.walls(Edges(edges.stop, edges.start)[is_quay], foot),
            edging.walls(edges[over_water & (inner != _DECK)], foot),
            edging.parapets(edges[over_water]),
            edging.arches(edges[over_water & (inner == _DECK)], cell, WATER_LEVEL, foot),
        ]
        parts.append(textured(np.concatenate(stone), cell, Tile.QUAY))
    return parts


def _clear_of_buildings(found: Runs, shifts: tuple[Floats, Floats], built: Bools, which: Ints) -> tuple[Floats, Floats]:
    """A slanting kerb may cut the corner of a building. These shares of each run's length bound the part outside."""
    step = found.step[which]
    out = step[:, ::-1] * (-1, 1)
    x, y = (found.start[which] + (step + out - 1) // 2).T
    is_outer = built[y, x]
    is_inner = built[y - out[:, 1], x - out[:, 0]]
    # How deep each end is in the building.
    outward = (shift.take(which, axis=0) * out for shift in shifts)
    start, stop = ((way[:, 0] + way[:, 1]) * (is_outer * 1 - is_inner) + (is_outer & is_inner) for way in outward)
    crossing = (start / np.where(start == stop, 1, start - stop)).clip(0, 1)
    is_inside = ((start > 0) & (stop > 0)) | (is_inner & (start >= 0) & (stop >= 0))
    return np.where(is_inside, 1, np.where(start > 0, crossing, 0)), np.where(stop > 0, crossing, 1)


def by_chunk(city: CityModel, quads: Quads, chunk_cells: int = CHUNK_CELLS) -> list[Quads]:
    return [take(quads, members) for members in group_by_chunk(*cells_under(city, quads), chunk_cells)]


def cells_under(city: CityModel, quads: Quads) -> tuple[Ints, Ints]:
    height, width = city.surface.shape
    middle = (quads["position"][:, 0] + quads["position"][:, 2]) / np.float32(2 * city.level.cell_metres)
    return middle[:, 0].astype(np.intp).clip(0, width - 1), middle[:, 2].astype(np.intp).clip(0, height - 1)


def mesh_surroundings(city: CityModel, drained: bool = False) -> Quads:
    """Meadow and hills from the map's edge to the horizon, through which its roads and rivers run on."""
    cell = city.level.cell_metres
    seed = city.level.seed
    fans = lay_out(city.surface, cell, seed)
    corners, paint = land_of(fans, seed)
    corners = (corners * cell).astype(np.float32)
    is_water = paint == Paint.WATER.value
    corners[is_water, :, 1] = WATER_LEVEL
    tile = np.select([is_water, paint == Paint.ROAD.value], [Tile.WATER, Tile.ASPHALT], Tile.MEADOW)
    land = textured(corners, cell, tile)
    smooth_normals(land, (corners[..., 1:2] / (2 * cell)).clip(0, 1))
    # The higher a slope, the darker it is with trees.
    wooded = (corners[..., 1:2] / (20 * cell)).clip(0, 1) * (tile == Tile.MEADOW)[:, None, None]
    land["tint"] = 255 + wooded * (_WOODED_HILL - 255)
    # A drained river has banks, which take the place of any quay by the first row.
    banks = np.concatenate([_banks(fan, 2 if drained else len(fan.rows), cell) for fan in fans], axis=1)
    walls = edging.walls(Edges(*banks), BED_LEVEL if drained else WATER_LEVEL)
    lines = mesh_lines_beyond(fans, cell)
    return join([take(land, ~(is_water & drained)), textured(walls, cell, Tile.QUAY), lines])


def _banks(fan: Fan, rows: int, cell: float) -> Floats:
    """(2, n, 2): the starts and the stops of the edges of a fan's rivers, as far as so many rows."""
    out = fan.rows[:rows, None]
    lefts = fan.lefts[:rows, fan.is_river & (fan.lefts[0] > 0)]
    rights = fan.rights[:rows, fan.is_river & (fan.rights[0] < fan.edges[0, -1])]
    left, right = (fan.points(line, out)[..., ::2] * cell for line in (lefts, rights))
    return np.stack([np.hstack([left[:-1], right[1:]]), np.hstack([left[1:], right[:-1]])]).reshape(2, -1, 2)


def textured(corners: Floats, cell: float, tile: ArrayLike, tint: ArrayLike = 255) -> Quads:
    """Textures are laid by world position, so neighbours match and overlaps don't flicker."""
    x, y, z = planes = np.ascontiguousarray(corners.T)
    east, up, south = face_normals(planes.T).T
    level = np.abs(up) > 0.5
    uv = np.array([np.where(level, x, x * south - z * east), np.where(level, z, -y)]) / np.float32(2 * cell)
    return make_quads(planes.T, uv.T, tile, tint)


def smooth_normals(quads: Quads, lean: Floats) -> None:
    """Gives each corner of a slope the mean normal of the faces that meet there.

    `lean` is (n, 4, 1). Where it is 0 the normal is upright, as that of the level land beside it is.
    """
    corners = quads["position"]
    x, z = np.rint(corners[..., ::2].reshape(-1, 2).T * 16).astype(np.int64)
    order = np.argsort(key := x * 2**24 + z)
    place = np.empty(len(key), np.intp)
    place[order] = np.cumsum(differs_from_previous(key[order])) - 1
    sums = np.stack([np.bincount(place, part.repeat(4))[place] for part in face_normals(corners).T], axis=1)
    normals = sums.reshape(-1, 4, 3).astype(np.float32)
    normals[..., ::2] *= lean
    quads["normal"] = np.rint(normals / np.sqrt((normals * normals).sum(axis=-1, keepdims=True)) * 127)


def rectangles(tiles: Bytes, cell: float, longest: int, origin: Cell = (0, 0)) -> tuple[Floats, Bytes]:
    """Covers a grid that begins at `origin` with level rectangles of one tile, crossing no multiple of `longest`."""
    lattice, tile = _greedy(tiles, longest, origin)
    return _level((lattice + origin).astype(np.float32) * np.float32(cell), 0), tile


def _greedy(tiles: Bytes, longest: int, origin: Cell, kinks: tuple[Bools, Bools] | None = None) -> tuple[Ints, Bytes]:
    """(n, 4, 2) corners on the grid, and tiles. No rectangle has any of the `kinks` part of the way along a side.

    This is greedy meshing: each row is cut into runs of one tile, and equal runs in consecutive rows are stacked.
    """
    width = tiles.shape[1]
    begins = np.ones(tiles.shape, bool)
    begins[:, 1:] = tiles[:, 1:] != tiles[:, :-1]
    begins[:, -origin[0] % longest :: longest] = True
    if kinks:
        begins |= kinks[0][:-1, :-1] | kinks[0][1:, :-1]
    first, last = runs(begins.ravel())
    tile = tiles.ravel()[first]
    first, last, tile = first[tile != NOTHING], last[tile != NOTHING], tile[tile != NOTHING]
    row, left = np.divmod(first, width)
    right = left + last - first + 1

    shape = (left.astype(np.int64) * (width + 1) + right) * 256 + tile
    order = np.argsort(shape, kind="stable")
    is_kinked = kinks[1][row, left] | kinks[1][row, right] if kinks else np.zeros(len(row), bool)
    row = row[order]
    stacks = differs_from_previous(shape[order], row - np.arange(len(row)), (row + origin[1]) // longest)
    top, bottom = runs(stacks | is_kinked[order])
    corners = np.empty((len(top), 4, 2), np.intp)
    corners[:, :2, 0], corners[:, 2:, 0] = left[order[top], None], right[order[top], None]
    corners[:, ::3, 1], corners[:, 1:3, 1] = row[top, None], row[bottom, None] + 1
    return corners, tile[order[top]]
