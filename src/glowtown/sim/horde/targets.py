"""Turns what hordes are after into places on layers, and finds what holds up those to which no stairs lead."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from glowtown.city.interior.pieces import has_stairs
from glowtown.core.arrays import Float3, Floats, float3
from glowtown.sim.horde.floors import GROUND, bearing_walls, floor_under, storeys_up_to
from glowtown.sim.horde.ground import GroundLink
from glowtown.world.world import World

EVERY_PLAYER = -1000
"""A target id that stands for all of them, even those who join later."""
_PLAYER_RADIUS = 0.4


class Targets(NamedTuple):
    """As in an `Order`."""

    targets: Floats
    parties: list[int]
    layers: list[int]
    supports: list[tuple[int, int, int, int]]


def places_of(world: World, target_ids: Sequence[int], places: Sequence[Float3] = ()) -> tuple[Floats, list[int]]:
    """(n, 4) and their ids, without those that have left the world."""
    players = world.players
    targets = [(*place, 0.0) for place in places]
    present = [0] * len(places)
    for target in range(-1, -1 - len(players), -1) if EVERY_PLAYER in target_ids else target_ids:
        if -len(players) <= target < 0 and players.enabled[-1 - target]:
            targets.append((*float3(players.position[-1 - target]), _PLAYER_RADIUS))
        elif target > 0 and (row := world.entities.row_of(target)) is not None:
            x, y, z, *_, wide, _, deep = world.entities.poses[row].tolist()
            targets.append((x, y, z, min(max(abs(wide), abs(deep)) / 2, 10)))
        else:
            continue
        present.append(target)
    return np.array(targets, np.float64).reshape(-1, 4), present


def find_targets(link: GroundLink, targets: Floats, parties: list[int]) -> Targets:
    """A mere place that can't be reached stands for the ground below it."""
    city = link.city
    layers = []
    besieged: set[int] = set()
    for (x, y, z, _), party in zip(targets.tolist(), parties, strict=True):
        under = floor_under(city, (x, y, z)) if link.extras else GROUND
        below = storeys_up_to(city, under) if under != GROUND else range(0)
        is_cut_off = not all(has_stairs(city, floor) for floor in below)
        layers.append(0 if is_cut_off and not party else link.layer_on(under))
        besieged.update(below if is_cut_off and party else ())
    supports = [
        (link.layer_on(floor - 1) if city.floors.storey.item(floor) else 0, *wall)
        for floor in sorted(besieged)
        for wall in city.cached(
            ("bearing", floor), city.floors.revision.item(floor), partial(bearing_walls, city, floor)
        )
    ]
    return Targets(targets, parties, layers, supports)
