"""Throws whoever touches it into the air."""

import rules

from glowtown.script import City, Entity, Player, game, self

height = self.get("height", 7.0)  # Metres, from 1 to 20.


def on_collision(other: Entity | Player | City, speed: float) -> None:
    if isinstance(other, Entity) and other.has_tag("hero"):
        other.jump(rules.launch_speed(height), in_air=True)
        game.sound.play("assets/sounds/boing.ogg", at=self, reach=120)
        self.play("Bounce", loop=False, fade=0)
