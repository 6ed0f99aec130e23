"""`game.playtest`: what a game tells a play test."""

from glowtown.core import checks
from glowtown.core.api import Point
from glowtown.runtime.runtime import Runtime

_LONGEST_NAME = 60
_LONGEST_REASON = 200
_MOST_NAMES = 32
_MOST_MARKS = 10_000


class Playtest:
    """What a game tells `glowtown playtest`. None of it changes play."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._notes = runtime.notes

    def win(self) -> None:
        """End a play test's run as a win. Only the first `win` or `lose` counts."""
        self._notes.outcome = self._notes.outcome or "won"

    def lose(self, reason: str = "") -> None:
        """End a play test's run as a loss. The report counts each reason, and marks where the player stood."""
        reason = checks.text(reason, "reason")[:_LONGEST_REASON]
        if not self._notes.outcome:
            x, _, z = self._runtime.simulation.world.players.position[0].tolist()
            self._notes.outcome = "lost"
            self._notes.reason = reason
            self._notes.place = x, z

    def mark(self, kind: str, position: Point) -> None:
        """Record where something happened. Each `kind`, such as "death", gets a heat map in the play test's report."""
        kind = checks.text(kind, "kind")[:_LONGEST_NAME]
        x, _, z = checks.point(position, "position")
        if len(self._notes.marks) < _MOST_MARKS:
            self._notes.marks.append((kind, x, z))

    def measure(self, name: str, value: float) -> None:
        """Set a number that is charted over time. Until you set "pressure", it is the agents within 20 m of players."""
        name = checks.text(name, "name")[:_LONGEST_NAME]
        value = checks.number(value, "value")
        if name in self._notes.measures or len(self._notes.measures) < _MOST_NAMES:
            self._notes.measures[name] = value
