"""Turns contacts between shapes into one happening for each meeting of two parties.

So a crate that slides from one piece of ground to the next, or whose body is rebuilt, meets nothing new.
"""

from glowtown.physics.interface import Contact
from glowtown.sim.bodies.table import BodyTable
from glowtown.world.events import Collision, Crossing
from glowtown.world.world import World

_Meeting = tuple[bool, int, int]
"""Whether the first party is a trigger, and the two parties."""


class Contacts:
    def __init__(self, world: World, table: BodyTable, listeners: set[int]) -> None:
        self._world, self._table, self._listeners = world, table, listeners
        self._contacts: dict[tuple[int, int], list[_Meeting]] = {}
        """By two handles, which may be dead by the time that their contact ends."""
        self._counts: dict[_Meeting, int] = {}
        self._leaning: dict[int, set[int]] = {}
        self._passed: list[_Meeting] = []
        self._noticed: set[_Meeting] = set()

    def note(self, contacts: list[Contact]) -> None:
        speeds: dict[_Meeting, float] = {}
        ended: dict[_Meeting, None] = {}
        for contact in contacts:
            handles = min(contact.first, contact.second), max(contact.first, contact.second)
            if contact.began:
                meeting = self._meeting(*(self._table.parties[handle] for handle in handles))
                self._contacts.setdefault(handles, []).append(meeting)
                if meeting not in self._counts or meeting in speeds:
                    speeds[meeting] = max(speeds.get(meeting, 0.0), contact.speed)
                self._counts[meeting] = self._counts.get(meeting, 0) + 1
            elif handles in self._contacts:
                meeting = self._contacts[handles].pop()
                self._counts[meeting] -= 1
                ended[meeting] = None
                if not self._contacts[handles]:
                    del self._contacts[handles]
        for (is_trigger, a, b), speed in speeds.items():
            if is_trigger:
                self._noticed.add((is_trigger, a, b))
                self._world.events.append(Crossing(a, b, entered=True))
            elif not self._leans(a, b):
                self._world.events.append(Collision(a, b, speed))
        for meeting in ended:
            if not self._counts[meeting]:
                del self._counts[meeting]
                if meeting[0]:
                    self._noticed.add(meeting)
                    self._world.events.append(Crossing(meeting[1], meeting[2], entered=False))

    def note_passing(self, passed: list[tuple[int, int]]) -> None:
        """The triggers and parties whose paths crossed in this tick. The back end has until the next to notice."""
        for meeting in self._passed:
            if meeting not in self._noticed:
                self._world.events += [Crossing(meeting[1], meeting[2], entered) for entered in (True, False)]
        meetings = ((True, trigger, other) for trigger, other in passed)
        self._passed = [each for each in meetings if each not in self._counts and each not in self._noticed]
        self._noticed.clear()

    def lean(self, party: int, speeds: dict[int, float]) -> None:
        """All the parties that stopped a character or a player in this tick, and how fast it met each."""
        for other, speed in speeds.items():
            heard = party in self._listeners or other in self._listeners
            if heard and not self._leans(party, other) and (meeting := self._meeting(party, other)) not in self._counts:
                self._world.events.append(Collision(meeting[1], meeting[2], speed))
        if speeds:
            self._leaning[party] = set(speeds)
        else:
            self._leaning.pop(party, None)

    def _leans(self, a: int, b: int) -> bool:
        return b in self._leaning.get(a, ()) or a in self._leaning.get(b, ())

    def _meeting(self, a: int, b: int) -> _Meeting:
        for trigger, other in ((a, b), (b, a)):
            if (body := self._table.bodies.get(trigger)) and body.settings.kind == "trigger":
                return True, trigger, other
        return False, max(a, b), min(a, b)
