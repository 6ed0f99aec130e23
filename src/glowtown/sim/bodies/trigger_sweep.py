"""Finds the triggers that a fast body passes right through in one tick, which the back end's overlap tests miss."""

import numpy as np

from glowtown.core.arrays import Floats, Ints
from glowtown.core.poses import inverse, turned
from glowtown.sim.bodies.table import BodyTable
from glowtown.sim.intersections import meet_ball, meet_box

_LEAST_METRES = 0.05
_UNIT_BOX = np.array([(-0.5, -0.5, -0.5), (0.5, 0.5, 0.5)])


def crossings(table: BodyTable, rows: Ints, starts: Floats) -> list[tuple[int, int]]:
    """Each trigger, with each party that entered it: of `rows` from their (n, 3) starts, or of the table's glides.

    A trigger that isn't a box counts as the ellipsoid within its size.
    """
    glides = np.array([(*start, *end) for _, start, end in table.glides]).reshape(-1, 6)
    parties = table.entities.ids[rows].tolist() + [party for party, _, _ in table.glides]
    starts = np.concatenate([starts, glides[:, :3]])
    moves = np.concatenate([table.entities.poses[rows, :3], glides[:, 3:]]) - starts
    lengths = np.sqrt((moves * moves).sum(axis=1))
    if not len(fast := np.flatnonzero(lengths > _LEAST_METRES)):
        return []
    handles = list(table.triggers)
    triggers = [table.bodies[table.parties[handle]] for handle in handles]
    places = table.entities.poses[[trigger.row for trigger in triggers], :3]
    radii = np.array([radius for _, radius in table.triggers.values()])
    offsets = starts[fast, None] - places
    reach = lengths[fast, None] + radii
    found = []
    for mover, index in np.argwhere((offsets * offsets).sum(axis=2) < reach * reach).tolist():
        trigger, (shape, _) = triggers[index], table.triggers[handles[index]]
        back = inverse(trigger.pose[3:7])
        start = (np.array(turned(back, offsets[mover, index].tolist())) - shape.centre) / shape.size
        move = np.array(turned(back, moves[fast[mover]].tolist())) / shape.size
        met = meet_box(start, move, _UNIT_BOX) if shape.kind == "box" else meet_ball(start, move)
        if met and met[0] <= 1:
            found.append((trigger.entity, parties[fast[mover]]))
    return found
