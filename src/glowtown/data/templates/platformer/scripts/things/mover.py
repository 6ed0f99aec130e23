"""Goes out and back for ever. With a kinematic body it is a ferry or a lift, and carries whoever stands on it."""

import math

import run

from glowtown import Quat, Vec3
from glowtown.script import self

travel = self.get("travel", [0.0, 0.0, -8.0])  # Metres from here to the far end.
seconds = self.get("seconds", 6.0)  # For the way there and back, from 1 to 30.
offset = self.get("offset", 0.0)  # How far through that it starts, from 0 to 1.
turns = self.get("turns", False)  # Whether it faces the way that it is going.


def on_start() -> None:
    # After a load it is part of the way along, so its home is kept on the entity, which is saved.
    self.set("home", self.get("home", self.position))


def on_tick(dt: float) -> None:
    angle = (run.now.clock / seconds + offset) * math.tau
    # The wave's peaks are cut off, so it waits a moment at each end.
    share = min(max(0.5 - 0.56 * math.cos(angle), 0), 1)
    self.position = Vec3(*travel) * share + self.get("home")
    is_returning = math.sin(angle) < 0
    if turns and is_returning != self.get("is_returning"):
        self.set("is_returning", is_returning)
        heading = math.degrees(math.atan2(travel[0], travel[2])) + 180 * is_returning
        self.tween(0.4, rotation=Quat.from_euler(y=heading))
