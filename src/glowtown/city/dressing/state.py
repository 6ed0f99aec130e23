"""Which of the dressing and the furniture is there now: not thinned out, in a placed object's way, or wrecked.

Things come in batches. A batch is a square of the map outdoors, with the stumps of its ruins, or else the furniture of
a floor.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.damage import INDOOR_REACH_METRES, floors_near
from glowtown.city.dressing.placement import LAMP_ARM_METRES, dress, place_lamps
from glowtown.city.dressing.site import Site
from glowtown.city.dressing.things import (
    ARE_SOLID,
    HEALTHS,
    POSTS,
    Kind,
    Things,
    are_held_up,
    boxes_of,
    in_order,
    keys_of,
    place_of,
    sizes_of,
)
from glowtown.city.interior.furniture import furniture_of
from glowtown.city.model import CHUNK_CELLS, DRESSING_CELLS, OUTWARD, Change, CityModel, Side
from glowtown.city.ray_boxes import RayBoxes
from glowtown.city.ruins import STUMP_HEALTH, floors_with_stumps, stumps_of
from glowtown.core.arrays import Bools, Float3, Floats, Ints
from glowtown.core.jobs import drain
from glowtown.core.variety import pick
from glowtown.level.level import Density

OUTDOOR_REACH_METRES = 250.0
"""A blast wrecks nothing beyond this, so that a vast one needn't dress the whole map."""
_OVERHANG_METRES = 3.0
"""How far the solid part of a thing can reach out of the cells round its square."""
_SOOT = 0.4
_CARS = Kind.SALOON, Kind.HATCHBACK, Kind.VAN
_MOST_ASKEW = 16
"""In 256ths of a circle."""
_FLATTENED_METRES = 0.55
"""The height of a wrecked car, which is in nobody's way."""


@dataclass(frozen=True, eq=False)
class Batch:
    """The things that are there and can be wrecked. The solid ones come first."""

    keys: Ints
    healths: Ints
    boxes: Floats
    """(n, 7): the least and greatest corners of each one's core, and how far it is rounded out from that."""
    solid: int

    @property
    def solids(self) -> Floats:
        return self.boxes[: self.solid]

    @cached_property
    def ray_boxes(self) -> RayBoxes:
        return RayBoxes(self.solids[:, :6] + self.solids[:, 6:] * (-1, 0, -1, 1, 0, 1))


def as_it_stands(city: CityModel, things: Things) -> Things:
    """Without those that are left out, and with remains in place of those that are wrecked."""
    things = things[are_kept(city, things)]
    wrecked = np.flatnonzero(are_wrecked(city, things))
    if len(wrecked):
        remains = things[wrecked]
        is_tree = remains["kind"] <= Kind.PINE
        size = sizes_of(remains)
        size[:, 1] = np.clip(size[:, 1], 0.6, 1.2)
        size[:, ::2] = np.maximum(size[:, ::2], 0.8)
        is_car = np.isin(remains["kind"], _CARS)
        flattened = remains["scale"] * (1.06, 1, 1)
        flattened[:, 1] *= _FLATTENED_METRES / sizes_of(remains)[:, 1]
        remains["scale"] = np.select([is_tree[:, None], is_car[:, None]], [remains["scale"], flattened], size)
        remains["colour"] = remains["colour"] * np.where(is_car, _SOOT / 2.5, _SOOT)[:, None] + 24
        # A car is also knocked askew.
        askew = (
            pick(2 * _MOST_ASKEW, "askew", city.level.seed, *np.rint(remains["position"].T).astype(np.int32))
            - _MOST_ASKEW
        )
        remains["turn"] = (remains["turn"] + askew * is_car) % 256
        remains["kind"] = np.select([is_tree, is_car], [Kind.STUMP, remains["kind"]], Kind.WRECK)
        things[wrecked] = remains
    return np.asarray(things)


def are_kept(city: CityModel, things: Things) -> Bools:
    """Whatever a smaller share keeps, a larger one keeps too. The hut over a flight of stairs always stays."""
    kept = ~city.clearings.cover(boxes_of(things)) if len(city.clearings.boxes) else np.ones(len(things), bool)
    thinnings = [stroke for stroke in city.strokes if not isinstance(stroke.what, str)]
    if thinnings or city.level.dressing < 1 or city.level.dressing_areas:
        shares = np.full(len(things), city.level.dressing)
        cells = things["position"][:, ::2] // city.level.cell_metres
        if city.level.dressing_areas:
            densities = _densities_at(city, cells.astype(np.intp))
            shares[densities == Density.CLEAR] = 0
            shares[densities == Density.THICK] = 1
        for share, (x, y, width, height) in thinnings:
            shares[((cells >= (x, y)) & (cells < (x + width, y + height))).all(axis=1)] = share
        across, _, down = np.rint(things["position"] * 10).astype(np.int32).T
        kept &= pick(1000, "thinning", city.level.seed, across, down) < 1000 * shares
    return np.asarray(kept | (things["kind"] == Kind.STAIR_HEAD))


def _densities_at(city: CityModel, cells: Ints) -> Ints:
    grid = city.level.densities
    on_map = ((cells >= 0) & (cells < grid.shape[::-1])).all(axis=1)
    densities = np.full(len(cells), Density.USUAL, np.intp)
    densities[on_map] = grid[cells[on_map, 1], cells[on_map, 0]]
    return densities


def are_wrecked(city: CityModel, things: Things) -> Bools:
    if not city.dressing_damage:
        return np.zeros(len(things), bool)
    lost = np.array([city.dressing_damage.get(key, 0) for key in keys_of(things).tolist()], np.intp)
    healths = HEALTHS[things["kind"]]
    return np.asarray((healths > 0) & (lost >= healths))


def lanterns(city: CityModel, area: Area) -> Floats:
    """(n, 2): the x and z of the light of each lamp that stands in an area."""
    by_side = place_lamps(Site(city, *area))
    posts = [lamps["position"][are_kept(city, lamps) & ~are_wrecked(city, lamps), ::2] for lamps in by_side]
    return np.concatenate([posts[side] - OUTWARD[side] * LAMP_ARM_METRES for side in Side])


def squares_near(city: CityModel, area: Area) -> list[Area]:
    """Those whose things may reach into an area. The woods beyond the map are only for show."""
    reach = 1 + math.ceil(_OVERHANG_METRES / city.level.cell_metres)
    return [*area.grown(reach).on_map(city.surface.shape).squares(CHUNK_CELLS)]


def already_dressed(city: CityModel, square: Area) -> Things | None:
    """What `dress` would give for a square of the map, if play has needed that since it was last painted."""
    stamp, things = city.cache.get(("dressing", square), (-1, None))
    is_same = stamp == city.layout_revisions.get(square) and square == square.on_map(city.surface.shape)
    return things if is_same else None


def _dressed(city: CityModel, square: Area) -> Things:
    """After a small stroke of paint, only the cells round it are dressed again, once for all the squares there."""
    key = "dressing", square
    area = square.on_map(city.surface.shape)
    stamp, before = city.cache.get(key, (None, None))

    def make() -> Things:
        changes = () if before is None else city.changes[stamp if isinstance(stamp, int) else 0 :]
        changed = [each.area.grown(DRESSING_CELLS) for each in changes if each.kind != "things"]
        patches = [patch.on_map(city.surface.shape) for patch in changed if patch.meets(square)]
        if len(patches) != 1 or max(patches[0][2:]) > CHUNK_CELLS:
            return drain(dress(city, *area))
        [patch] = patches
        fresh = city.cached(("dressing patch", patch), len(city.changes), lambda: drain(dress(city, *patch)))
        return in_order([before[~_belong_to(before, patch)], fresh[_belong_to(fresh, area)]])

    return city.cached(key, city.layout_revisions.get(square), make)


def _belong_to(things: Things, area: Area) -> Bools:
    x, y = things["cell"].T
    return np.asarray((x >= area.x) & (x < area.x + area.width) & (y >= area.y) & (y < area.y + area.height))


def outdoors(city: CityModel, square: Area, needed: Area) -> Batch:
    """It is sure to be right only within `needed`, since placed models that are further off aren't waited for."""
    city.measure_objects(needed)

    def make() -> Batch:
        things = _dressed(city, square)
        there = things["floor"] < 0
        there[~there] = are_held_up(city, things[~there])
        batch = _batch(city, things[there])
        return _with_stumps(city, batch, square) if city.floors_lost else batch

    return city.cached(("outdoors", square), (len(city.changes), city.floors_lost), make)


def indoors(city: CityModel, floor: int) -> Batch:
    def make() -> Batch:
        things = furniture_of(city, floor)
        return _batch(city, things if city.stands(floor) else things[:0])

    return city.cached(("indoors", floor), (len(city.changes), city.stands(floor)), make)


def blast(city: CityModel, centre: Float3, radius: float, damage: float) -> None:
    """Hurts the things within `radius`: fully at the centre, fading to nothing at their nearest points."""
    x, _, z = centre
    reach = min(radius, OUTDOOR_REACH_METRES)
    area = Area.under(x - reach, z - reach, x + reach, z + reach, city.level.cell_metres)
    batches = [(outdoors(city, square, area), reach) for square in squares_near(city, area)]
    reach = min(radius, INDOOR_REACH_METRES)
    batches += [(indoors(city, floor), reach) for floor in floors_near(city, centre, reach).tolist()]
    blows: list[tuple[int, int, int]] = []
    for batch, reach in batches:
        gap = np.maximum(np.maximum(batch.boxes[:, :3] - centre, centre - batch.boxes[:, 3:6]), 0)
        gap *= gap
        distance = np.maximum(np.sqrt(gap[:, 0] + gap[:, 1] + gap[:, 2]) - batch.boxes[:, 6], 0)
        near = np.flatnonzero(distance < reach)
        amounts = np.minimum(np.ceil(damage * (1 - distance[near] / radius)), HEALTHS.max()).astype(np.intp)
        blows += zip(batch.keys[near].tolist(), batch.healths[near].tolist(), amounts.tolist(), strict=True)
    hurt(city, blows)


def crush(city: CityModel, area: tuple[float, float, float, float], highest: float) -> None:
    """Wrecks whatever is outdoors in a rectangle, and lower than `highest`. Stumps of wall are spared."""
    left, back, right, front = area
    cells = Area.under(*area, city.level.cell_metres)
    spared = stumps_of(city, floors_with_stumps(city, cells.grown(1))).keys
    blows: list[tuple[int, int, int]] = []
    for batch in [outdoors(city, square, cells) for square in squares_near(city, cells)]:
        low, high = batch.boxes[:, :3], batch.boxes[:, 3:6]
        is_hit = (low < (right, highest, front)).all(axis=1) & (high[:, ::2] > (left, back)).all(axis=1)
        is_hit &= ~np.isin(batch.keys, spared)
        healths = batch.healths[is_hit].tolist()
        blows += zip(batch.keys[is_hit].tolist(), healths, healths, strict=True)
    hurt(city, blows)


def hurt(city: CityModel, blows: list[tuple[int, int, int]]) -> None:
    """Each is a thing's key, its full health, and the points that it loses."""
    wrecked = []
    for key, health, amount in blows:
        if amount > 0:
            city.dressing_damage[key] = lost = min(city.dressing_damage.get(key, 0) + amount, health)
            wrecked += [key] * (lost == health)
    note_changes(city, wrecked)


def hurt_one(city: CityModel, key: int, amount: int) -> None:
    """Nothing happens if it is no longer there."""
    x, y, z = place_of(key)
    area = Area.under(x, z, x, z, city.level.cell_metres)
    batches = [outdoors(city, square, area) for square in squares_near(city, area)]
    batches += [indoors(city, floor) for floor in floors_near(city, (x, y, z), 1).tolist()]
    hurt(city, [(key, health, amount) for batch in batches for health in batch.healths[batch.keys == key].tolist()])


def note_changes(city: CityModel, keys: list[int]) -> None:
    """After the damage of these things has been set."""
    if keys:
        x, _, z = zip(*map(place_of, keys), strict=True)
        area = Area.under(min(x), min(z), max(x), max(z), city.level.cell_metres)
        city.note(Change(area.grown(1).on_map(city.surface.shape), "things"))
        if city.floors_lost and len(ruins := floors_with_stumps(city, area)):
            # Stumps are meshed with the floor that they stand on.
            city.floors.revision[ruins - (city.floors.storey[ruins] > 0)] += 1
            city.revision += 1


def _with_stumps(city: CityModel, batch: Batch, square: Area) -> Batch:
    if not len(floors := floors_with_stumps(city, square)):
        return batch
    stumps = stumps_of(city, floors)
    boxes = stumps.boxes
    cells = (boxes[:, 0:3:2] + boxes[:, 3:6:2]) / 2 // city.level.cell_metres - (square.x, square.y)
    own = stumps.are_solid & ((cells >= 0) & (cells < (square.width, square.height))).all(axis=1)
    count = int(own.sum())
    return Batch(
        np.concatenate([stumps.keys[own], batch.keys]),
        np.concatenate([np.full(count, STUMP_HEALTH), batch.healths]),
        np.concatenate([np.pad(boxes[own], ((0, 0), (0, 1))), batch.boxes]),
        count + batch.solid,
    )


def _batch(city: CityModel, things: Things) -> Batch:
    things = things[(HEALTHS[things["kind"]] > 0) & are_kept(city, things) & ~are_wrecked(city, things)]
    is_solid = ARE_SOLID[things["kind"]]
    things = things[np.argsort(~is_solid, kind="stable")]
    boxes = np.empty((len(things), 7))
    boxes[:, :6] = boxes_of(things).reshape(-1, 6)
    boxes[:, 6] = POSTS[things["kind"]] * things["scale"][:, 0]
    posts = np.flatnonzero(boxes[:, 6])
    boxes[posts, 0:3:2] = boxes[posts, 3:6:2] = things["position"][posts, ::2]
    return Batch(keys_of(things), HEALTHS[things["kind"]], boxes, int(is_solid.sum()))
