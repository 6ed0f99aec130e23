"""A platform that gives way soon after it is stood on, and then comes back."""

import math

import run

from glowtown import Quat
from glowtown.script import City, Entity, Player, game, self

holds_for = self.get("holds_for", 1.0)  # Seconds, from 0.1 to 5.
gone_for = self.get("gone_for", 2.5)  # Seconds, from 0.5 to 20.


def on_collision(other: Entity | Player | City, speed: float) -> None:
    is_on_top = isinstance(other, Entity) and other.position.y > self.position.y - 0.2
    if is_on_top and self.get("touched_at") is None:
        self.set("touched_at", run.now.clock)  # on the entity, so that it is saved
        game.sound.play("assets/sounds/crumble.ogg", at=self, reach=120)


def on_tick(dt: float) -> None:
    if (touched_at := self.get("touched_at")) is None:
        return
    age = run.now.clock - touched_at
    if age < holds_for:
        self.rotation = Quat.from_euler(y=6 * math.sin(age * 45))
    elif self.visible:
        self.visible = False
        self.remove_body()
        crumbs = self.position
        game.particles(crumbs, kind="chip", colour="#efb968", count=24, size=0.35, extent=(2.4, 0, 2.4), floor=-100)
    elif age > holds_for + gone_for:
        self.visible = True
        self.add_body("static", shape="convex")
        self.set("touched_at", None)
        self.opacity = 0
        self.tween(0.3, opacity=1)
