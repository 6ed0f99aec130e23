"""Turns contacts between shapes into one event for each meeting of two objects.

So a crate that slides from one piece of ground to the next, or whose body is rebuilt, meets nothing new.
"""

from typing import NamedTuple

import numpy as np

from glowtown.core.arrays import Float3, Floats, Ints, float3
from glowtown.core.poses import inverse, turned
from glowtown.physics.interface import Contact
from glowtown.sim.bodies.table import STILL, BodyTable
from glowtown.sim.intersections import UNIT_BOX, meet_ball, meet_box
from glowtown.world.events import Collision, Crossing
from glowtown.world.world import World

_Meeting = tuple[bool, int, int]
"""Whether the first is a trigger, and the two object ids."""

_LEAST_METRES = 0.05


class Touch(NamedTuple):
    """How one object met another. The normal is that of the other's surface, or zero if the back end gave none."""

    speed: float
    point: Float3
    normal: Float3

    def reversed(self) -> "Touch":
        x, y, z = self.normal
        return self._replace(normal=(0 - x, 0 - y, 0 - z))


class Contacts:
    def __init__(self, world: World, table: BodyTable) -> None:
        self._world = world
        self._table = table
        self._contacts: dict[tuple[int, int], list[_Meeting]] = {}
        """By two handles, which may be dead by the time that their contact ends."""
        self._counts: dict[_Meeting, int] = {}
        self._leaning: dict[int, set[int]] = {}
        self._passed: list[_Meeting] = []
        self._noticed: set[_Meeting] = set()

    def note(self, contacts: list[Contact]) -> None:
        touches: dict[_Meeting, Touch] = {}
        ended: dict[_Meeting, None] = {}
        for contact in contacts:
            handles = min(contact.first, contact.second), max(contact.first, contact.second)
            if contact.began:
                meeting = self._meeting(*(self._table.object_ids[handle] for handle in handles))
                self._contacts.setdefault(handles, []).append(meeting)
                is_harder = meeting in touches and contact.speed > touches[meeting].speed
                if meeting not in self._counts or is_harder:
                    touch = Touch(contact.speed, contact.point, contact.normal)
                    is_in_order = self._table.object_ids[contact.first] == meeting[1]
                    touches[meeting] = touch if is_in_order else touch.reversed()
                self._counts[meeting] = self._counts.get(meeting, 0) + 1
            elif handles in self._contacts:
                meeting = self._contacts[handles].pop()
                self._counts[meeting] -= 1
                ended[meeting] = None
                if not self._contacts[handles]:
                    del self._contacts[handles]
        for (is_trigger, a, b), touch in touches.items():
            if is_trigger:
                self._noticed.add((is_trigger, a, b))
                self._world.events.append(Crossing(a, b, entered=True))
            elif not self._leans(a, b):
                self._collide(a, b, touch)
        for meeting in ended:
            if not self._counts[meeting]:
                del self._counts[meeting]
                if meeting[0]:
                    self._noticed.add(meeting)
                    self._world.events.append(Crossing(meeting[1], meeting[2], entered=False))

    def note_passing(self, passed: list[tuple[int, int]]) -> None:
        """The triggers and objects whose paths crossed in this tick. The back end has until the next to notice."""
        for meeting in self._passed:
            if meeting not in self._noticed:
                self._world.events += [Crossing(meeting[1], meeting[2], entered) for entered in (True, False)]
        meetings = ((True, trigger, other) for trigger, other in passed)
        self._passed = [each for each in meetings if each not in self._counts and each not in self._noticed]
        self._noticed.clear()

    def lean(self, object_id: int, touches: dict[int, Touch]) -> None:
        """All the objects that stopped a character or a player in this tick, and how it met each."""
        for other, touch in touches.items():
            heard = object_id in self._table.listeners or other in self._table.listeners
            is_news = heard and not self._leans(object_id, other)
            if is_news and (meeting := self._meeting(object_id, other)) not in self._counts:
                self._collide(meeting[1], meeting[2], touch if meeting[1] == object_id else touch.reversed())
        if touches:
            self._leaning[object_id] = set(touches)
        else:
            self._leaning.pop(object_id, None)

    def _collide(self, a: int, b: int, touch: Touch) -> None:
        if touch.normal == STILL and (body := self._table.bodies.get(a)):
            touch = touch._replace(point=float3(self._table.entities.poses[body.row, :3]))
        self._world.events.append(Collision(a, b, *touch))

    def _leans(self, a: int, b: int) -> bool:
        return b in self._leaning.get(a, ()) or a in self._leaning.get(b, ())

    def _meeting(self, a: int, b: int) -> _Meeting:
        for trigger, other in ((a, b), (b, a)):
            if (body := self._table.bodies.get(trigger)) and body.settings.kind == "trigger":
                return True, trigger, other
        return False, max(a, b), min(a, b)


def crossings(table: BodyTable, rows: Ints, starts: Floats) -> list[tuple[int, int]]:
    """A swept test, since a fast body can pass right through a trigger between the back end's overlap tests.

    Returns each trigger, with each object that entered it: of `rows` from their (n, 3) starts, or of the glides.
    A trigger that isn't a box counts as the ellipsoid within its size.
    """
    glides = np.array([(*start, *end) for _, start, end in table.glides]).reshape(-1, 6)
    object_ids = table.entities.ids[rows].tolist() + [object_id for object_id, _, _ in table.glides]
    starts = np.concatenate([starts, glides[:, :3]])
    moves = np.concatenate([table.entities.poses[rows, :3], glides[:, 3:]]) - starts
    lengths = np.sqrt((moves * moves).sum(axis=1))
    if not len(fast := np.flatnonzero(lengths > _LEAST_METRES)):
        return []
    handles = list(table.triggers)
    triggers = [table.bodies[table.object_ids[handle]] for handle in handles]
    places = table.entities.poses[[trigger.row for trigger in triggers], :3]
    radii = np.array([radius for _, radius in table.triggers.values()])
    offsets = starts[fast, None] - places
    reach = lengths[fast, None] + radii
    found = []
    for mover, index in np.argwhere((offsets * offsets).sum(axis=2) < reach * reach).tolist():
        trigger = triggers[index]
        shape, _ = table.triggers[handles[index]]
        back = inverse(trigger.pose[3:7])
        start = (np.array(turned(back, offsets[mover, index].tolist())) - shape.centre) / shape.size
        move = np.array(turned(back, moves[fast[mover]].tolist())) / shape.size
        ray = start.tolist(), move.tolist()
        met = meet_box(*ray, UNIT_BOX) if shape.kind == "box" else meet_ball(*ray)
        if met and met[0] <= 1:
            found.append((trigger.entity, object_ids[fast[mover]]))
    return found
