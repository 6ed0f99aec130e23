"""Turns on the spot, with its children."""

from glowtown.script import self

speed = self.get("speed", 70.0)  # Degrees a second, from -360 to 360.


def on_tick(dt: float) -> None:
    self.turn(speed * dt)
