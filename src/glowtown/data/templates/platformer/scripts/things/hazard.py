"""Costs a heart to touch."""

import rules

from glowtown.script import Entity, Player, game, self

can_be_stomped = self.get("can_be_stomped", False)  # Whether landing on it destroys it.


def on_trigger_enter(other: Entity | Player) -> None:
    if not (isinstance(other, Entity) and other.has_tag("hero")):
        return
    if can_be_stomped and other.velocity.y < 0 and not other.grounded:
        other.jump(rules.launch_speed(rules.STOMP_HEIGHT), in_air=True)
        game.sound.play("assets/sounds/pop.ogg", at=self.position, reach=120)
        game.particles(self.position, colour="#ffe89a", count=14, size=0.4, seconds=0.5, speed=4, glow=1)
        self.destroy()
    else:
        other.damage(1)
