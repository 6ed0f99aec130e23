"""Meshes everything that isn't a building: land, water, kerbs, banks and bridges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from glowtown.city.geometry.chunks import Cell, group_by_chunk
from glowtown.city.geometry.markings import mesh_markings
from glowtown.city.model import ALONG, CHUNK_CELLS, OUTWARD, SIDE_START, CityModel
from glowtown.city.surface import find_bridges
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Bools, Bytes, Floats, Ints, cells_of, differs_from_previous, grown, runs
from glowtown.core.jobs import Job
from glowtown.level.legend import Paint
from glowtown.mesh.quads import Quads, can_face, face_normals, join, make_quads, take

_TILE_OF_SURFACE = np.array([Tile.MEADOW, Tile.ASPHALT, Tile.WATER, Tile.LAWN], np.uint8)
PAVED_CELLS = 2
WATER_LEVEL = -1.0
BED_LEVEL = -3.6
NOTHING = 255

# Cross-sections as (metres in from the edge, height), from outside to inside.
_Profile = Sequence[tuple[float, float]]
_KERB: _Profile = ((0, 0), (0, 0.12), (0.25, 0.12), (0.25, 0))
_WALL: _Profile = ((0, WATER_LEVEL), (0, 0))
_DEEP_WALL: _Profile = ((0, BED_LEVEL), (0, 0))
_PARAPET: _Profile = ((-0.1, -0.45), (-0.1, 0.85), (0.3, 0.85), (0.3, 0))


def ground_tiles(city: CityModel) -> Bytes:
    """[y, x]: what each cell is covered with."""
    tiles = _TILE_OF_SURFACE[city.surface]
    built = (city.surface == Paint.ROAD) | (city.building_at >= 0)
    tiles[(city.surface == Paint.GROUND) & grown(built, PAVED_CELLS)] = Tile.PAVING
    return tiles


def mesh_ground(city: CityModel, view_rays: Floats | None = None, drained: bool = False) -> Job[list[Quads]]:
    """The map's ground, by the chunk. With `view_rays`, faces that such a camera never sees are left out.

    `drained` leaves out the water, for `mesh_bed` to fill in: only quays have walls then, and they reach the bed.
    """
    return by_chunk(city, (yield from _mesh_cells(city, (0, 0), view_rays, drained)))


def mesh_region(
    city: CityModel, corner: Cell, side: int, view_rays: Floats | None, drained: bool, chunk_cells: int = CHUNK_CELLS
) -> Job[list[Quads]]:
    """Those chunks of `mesh_ground` that lie in a square of whole chunks. A margin shows how roads run on."""
    left, top = (max(start - CHUNK_CELLS, 0) for start in corner)
    window = np.s_[top : corner[1] + side + CHUNK_CELLS, left : corner[0] + side + CHUNK_CELLS]
    part = replace(city, surface=city.surface[window], building_at=city.building_at[window])
    quads = yield from _mesh_cells(part, (left, top), view_rays, drained)
    x, y = cells_under(city, quads)
    inside = np.flatnonzero((x >= corner[0]) & (x < corner[0] + side) & (y >= corner[1]) & (y < corner[1] + side))
    return [take(quads, inside[members]) for members in group_by_chunk(x[inside], y[inside], chunk_cells)]


def _mesh_cells(city: CityModel, origin: Cell, view_rays: Floats | None, drained: bool) -> Job[Quads]:
    cell = city.level.cell_metres
    road = city.surface == Paint.ROAD
    water = city.surface == Paint.WATER
    bridge = find_bridges(city.surface)
    tiles = ground_tiles(city)
    walled = ~water & ~bridge
    if drained:
        walled &= (tiles != Tile.MEADOW) & (tiles != Tile.LAWN)
        tiles[water] = NOTHING
    parts = [_flat(tiles, cell, CHUNK_CELLS, origin), _under_bridges(bridge, cell, drained, origin)]
    yield 0.3
    verge = ~road
    river = water | bridge
    wall = _DEEP_WALL if drained else _WALL
    for side in range(4):
        parts += _extrude(_Edges.find(road, verge, side), _KERB, cell, Tile.TRIM, origin, mitre_within=road)
        parts += _extrude(_Edges.find(walled, river, side), wall, cell, Tile.QUAY, origin)
        parts += _extrude(_Edges.find(road, water, side), _PARAPET, cell, Tile.QUAY, origin, capped=True)
        yield 0.4 + side / 10
    parts.append(mesh_markings(road, cell, origin))
    yield 0.9
    quads = join(parts)
    return quads if view_rays is None else take(quads, can_face(quads, view_rays))


def by_chunk(city: CityModel, quads: Quads, chunk_cells: int = CHUNK_CELLS) -> list[Quads]:
    return [take(quads, members) for members in group_by_chunk(*cells_under(city, quads), chunk_cells)]


def cells_under(city: CityModel, quads: Quads) -> tuple[Ints, Ints]:
    height, width = city.surface.shape
    middle = (quads["position"][:, 0] + quads["position"][:, 2]) / np.float32(2 * city.level.cell_metres)
    return middle[:, 0].astype(np.intp).clip(0, width - 1), middle[:, 2].astype(np.intp).clip(0, height - 1)


def mesh_surroundings(city: CityModel, drained: bool = False) -> Quads:
    """Meadow from the map's edge to the horizon, through which its rivers run on."""
    cell = city.level.cell_metres
    water = np.pad(city.surface == Paint.WATER, 1, "edge")
    outside = np.ones(water.shape, bool)
    outside[1:-1, 1:-1] = False
    tiles = np.where(water, np.uint8(NOTHING if drained else Tile.WATER), np.uint8(Tile.MEADOW))
    tiles[~outside] = NOTHING
    parts = [_flat(tiles, cell, max(water.shape))]
    for side in range(4):
        edges = _Edges.find(outside & ~water, water, side, max(water.shape))
        parts += _extrude(edges, _DEEP_WALL if drained else _WALL, cell, Tile.QUAY)
    quads = join(parts)
    corners = pulled_to_horizon(quads["position"].copy(), city.surface.shape, cell)
    return textured(corners, cell, quads["tile"][:, 0])


def _flat(tiles: Bytes, cell: float, longest: int, origin: Cell = (0, 0)) -> Quads:
    corners, tile = rectangles(tiles, cell, longest, origin)
    corners[tile == Tile.WATER, :, 1] = WATER_LEVEL
    return textured(corners, cell, tile)


def _under_bridges(bridge: Bools, cell: float, drained: bool, origin: Cell) -> Quads:
    """Shaded water, and the underside of the deck."""
    water, _ = rectangles(np.where(bridge, np.uint8(Tile.WATER), np.uint8(NOTHING)), cell, CHUNK_CELLS, origin)
    underside = water[:, ::-1].copy()
    water[..., 1] = WATER_LEVEL
    underside[..., 1] = _PARAPET[0][1]
    shaded = textured(water[:0] if drained else water, cell, Tile.WATER, tint=140)
    return join([shaded, textured(underside, cell, Tile.QUAY)])


@dataclass(frozen=True, eq=False)
class _Edges:
    """Straight runs of cells that have the same kind of neighbour on one side."""

    side: int
    first: Ints
    """(n, 2): the (x, y) of the cell at the left end, as seen from that side."""
    cells: Ints

    @staticmethod
    def find(inside: Bools, outside: Bools, side: int, longest: int = CHUNK_CELLS) -> "_Edges":
        dx, dy = OUTWARD[side].tolist()
        height, width = inside.shape
        here, beyond = (
            np.s_[max(way * dy, 0) : height + min(way * dy, 0), max(way * dx, 0) : width + min(way * dx, 0)]
            for way in (-1, 1)
        )
        y, x = cells_of(inside[here] & outside[beyond])
        line = y + (dy < 0)
        place = x + (dx < 0)
        if dx:
            order = np.argsort(place.astype(np.int16), kind="stable")
            line, place = place[order], line[order]
        # A run is cut where it would leave its chunk.
        first, last = runs(differs_from_previous(line, place - np.arange(len(place)), place // longest))
        line = line[first]
        end = place[first if ALONG[side].sum() > 0 else last]
        return _Edges(side, np.stack([line, end] if dx else [end, line], axis=1), last - first + 1)

    def turns(self, region: Bools) -> tuple[Ints, Ints]:
        """At the left and right end: -1 where the region's outline turns inward, 1 outward, or else 0."""
        limit = np.array(region.shape[::-1]) - 1

        def turn(next_cell: Ints) -> Ints:
            ahead, diagonal = (region[tuple(at.clip(0, limit).T[::-1])] for at in (next_cell, next_cell + out))
            return np.where(ahead, diagonal, -1)

        out, along = OUTWARD[self.side], ALONG[self.side]
        return turn(self.first - along), turn(self.first + along * self.cells[:, None])


def _extrude(
    edges: _Edges,
    profile: _Profile,
    cell: float,
    tile: Tile,
    origin: Cell = (0, 0),
    mitre_within: Bools | None = None,
    capped: bool = False,
) -> list[Quads]:
    """Sweeps a cross-section along edges. `capped` closes the ends of one that has four points."""
    if not len(edges.cells):
        return []
    inward, up = np.array(profile, np.float32).T
    along = np.zeros((len(edges.cells), 2, len(profile)), np.float32)
    along[:, 1] = edges.cells[:, None] * cell
    if mitre_within is not None:
        left, right = edges.turns(mitre_within)
        along[:, 0] -= left[:, None] * inward
        along[:, 1] += right[:, None] * inward

    points = np.empty((*along.shape, 3), np.float32)
    points[..., 1] = up
    for axis in (0, 1):
        start = (edges.first[:, axis, None, None] + origin[axis] + SIDE_START[edges.side, axis]) * cell
        points[..., 2 * axis] = start + ALONG[edges.side, axis] * along - OUTWARD[edges.side, axis] * inward
    lefts, rights = points[:, 0], points[:, 1]
    strips = np.stack([lefts[:, :-1], rights[:, :-1], rights[:, 1:], lefts[:, 1:]], axis=2).reshape(-1, 4, 3)
    return [textured(np.concatenate([strips, lefts, rights[:, ::-1]]) if capped else strips, cell, tile)]


def horizon_metres(shape: tuple[int, ...], cell: float) -> float:
    """How far the land runs on beyond a map's edge."""
    return 4000 + 4 * (max(shape) + 2) * cell


def pulled_to_horizon(corners: Floats, shape: tuple[int, ...], cell: float) -> Floats:
    """Moves the mesh of a map's border, one cell wide, into place, and pulls its outer edge away."""
    for axis, cells in ((0, shape[1]), (2, shape[0])):
        line = corners[..., axis]
        outward = (line > (cells + 1.5) * cell).astype(np.float32) - (line < cell / 2)
        line += horizon_metres(shape, cell) * outward - cell
    return corners


def textured(corners: Floats, cell: float, tile: ArrayLike, tint: ArrayLike = 255) -> Quads:
    """Textures are laid by world position, so neighbours match and overlaps don't flicker."""
    x, y, z = planes = np.ascontiguousarray(corners.T)
    level = np.abs(face_normals(planes.T)[:, 1]) > 0.5
    uv = np.array([np.where(level, x, x + z), np.where(level, z, -y)]) / np.float32(2 * cell)
    return make_quads(planes.T, uv.T, tile, tint)


def rectangles(tiles: Bytes, cell: float, longest: int, origin: Cell = (0, 0)) -> tuple[Floats, Bytes]:
    """Covers a grid that begins at `origin` with level rectangles of one tile, crossing no multiple of `longest`.

    This is greedy meshing: each row is cut into runs of one tile, and equal runs in consecutive rows are stacked.
    """
    width = tiles.shape[1]
    begins = np.ones(tiles.shape, bool)
    begins[:, 1:] = tiles[:, 1:] != tiles[:, :-1]
    begins[:, ::longest] = True
    first, last = runs(begins.ravel())
    tile = tiles.ravel()[first]
    first, last, tile = first[tile != NOTHING], last[tile != NOTHING], tile[tile != NOTHING]
    row, left = np.divmod(first, width)
    right = left + last - first + 1

    shape = (left.astype(np.int64) * (width + 1) + right) * 256 + tile
    order = np.argsort(shape, kind="stable")
    row = row[order]
    top, bottom = runs(differs_from_previous(shape[order], row - np.arange(len(row)), row // longest))
    corners = np.zeros((len(top), 4, 3), np.float32)
    corners[:, :2, 0], corners[:, 2:, 0] = left[order[top], None], right[order[top], None]
    corners[:, ::3, 2], corners[:, 1:3, 2] = row[top, None], row[bottom, None] + 1
    return (corners + np.array([origin[0], 0, origin[1]], np.float32)) * np.float32(cell), tile[order[top]]
