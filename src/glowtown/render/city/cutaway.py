"""Finds the buildings that hide a camera's subject, which are then cut down to the subject's storey."""

import math
from dataclasses import replace

import numpy as np

from glowtown.city.model import CityModel, FloorState
from glowtown.city.rays import Cut
from glowtown.core.arrays import Bools, Floats
from glowtown.render.camera.view import View
from glowtown.world.snapshot import Snapshot

_STEP_METRES = 1.0
_LOWEST_METRES = 2.8  # what is lower than this is left standing anyway
_FURTHEST_METRES = 400.0
_NEXT_FLOOR_METRES = 0.4  # a subject this near to the floor above is as good as on it
# The line of sight, and four round it that spread with distance: a tower is cut sooner than a cottage.
_SPREAD = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]).T[:, None, :, None]
_WIDENING = 0.14
_SLACKS_METRES = np.array([0, 1.5])  # for any building, and for one that is cut already


def buildings_in_the_way(city: CityModel, view: View, already: Cut) -> Cut:
    """Those `already` cut stay so a little longer, so that walking along an edge doesn't make them flicker."""
    if view.subject is None or not view.cuts_away:
        return {}
    feet = np.array(view.subject)
    sight = view.eye - feet
    length = math.hypot(*sight.tolist())
    distance = np.arange(0, min(length, _FURTHEST_METRES), _STEP_METRES)
    points = feet[:, None] + (sight / length)[:, None] * distance
    storey = max(city.level.storey_at(view.subject[1] + _NEXT_FLOOR_METRES), 0)
    lowest = city.level.base_of(storey) + _LOWEST_METRES
    # Under a roof, the first point counts too, however low it is.
    points = points[:, (points[1] > lowest) | (distance == 0)]
    radii = np.maximum(points[1] - lowest, 0) * _WIDENING + _SLACKS_METRES[:, None, None]
    x, z = np.floor((points[::2, None, None] + radii * _SPREAD) / city.level.cell_metres).astype(np.intp)
    height, width = city.building_at.shape
    slack, _, step = on_map = np.nonzero((x >= 0) & (x < width) & (z >= 0) & (z < height))
    building = city.building_at[z[on_map], x[on_map]]
    built = np.flatnonzero(building >= 0)
    building = building[built]
    slack = slack[built]
    level = points[1, step[built]]
    stands = city.floors.state[city.buildings.first_floor[building]] == FloorState.STANDING
    hides = stands & (level < city.level.base_of(city.buildings.floor_count[building]) + _SLACKS_METRES[slack])
    hides &= city.buildings.floor_count[building] > storey
    return dict.fromkeys({*building[hides & (slack == 0)].tolist(), *already.keys() & building[hides].tolist()}, storey)


def without_the_cut_away(snapshot: Snapshot, city: CityModel, cut: Cut) -> Snapshot:
    """Whoever and whatever is on a floor that isn't drawn would hang in the air."""
    if not cut:
        return snapshot
    lowest = city.level.base_of(min(cut.values()) + 1) - _NEXT_FLOOR_METRES

    def are_hidden(x: Floats, y: Floats, z: Floats) -> Bools | None:
        if not len(y) or y.max() < lowest:
            return None
        hidden = np.zeros(len(y), bool)
        for building in cut:
            left, back, right, front = city.buildings.area(building).in_metres(city.level.cell_metres)
            top = city.level.base_of(city.buildings.floor_count.item(building) + 1)
            hidden |= (x > left) & (x < right) & (z > back) & (z < front) & (y >= lowest) & (y < top)
        return hidden if hidden.any() else None

    groups = [(group, are_hidden(*group.poses[:, :3].T)) for group in snapshot.entities]
    crowds = [
        (crowd, are_hidden(crowd.position[:, 0], crowd.height, crowd.position[:, 1])) for crowd in snapshot.crowds
    ]
    players = snapshot.players
    if (away := are_hidden(*players.position.T)) is not None:
        players = replace(players, enabled=players.enabled & ~away)
    elif all(hidden is None for _, hidden in [*groups, *crowds]):
        return snapshot
    return replace(
        snapshot,
        players=players,
        entities=tuple(
            group if hidden is None else group.part(np.flatnonzero(~hidden))
            for group, hidden in groups
            if hidden is None or not hidden.all()
        ),
        crowds=tuple(
            crowd if hidden is None else crowd.part(~hidden)
            for crowd, hidden in crowds
            if hidden is None or not hidden.all()
        ),
    )
