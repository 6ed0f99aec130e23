"""A checkpoint. The first touch raises it, and gives back every heart."""

import rules
import run

from glowtown import Vec3
from glowtown.script import Entity, Player, game, self

return_to = self.get("return_to", [2.8, 0.0, 0.0])  # Metres from the pole to where a fallen hero comes back.


def on_trigger_enter(other: Entity | Player) -> None:
    if isinstance(other, Entity) and other.has_tag("hero") and run.now.phase == "playing":
        self.remove_body()
        run.now.checkpoint = self.position + return_to
        run.now.hearts = rules.HEARTS
        self.children[0].tween(0.6, position=(0, 2.7, 0), colour="#f2504f", ease="out")
        game.sound.play("assets/sounds/flag.ogg")
        game.particles(self.position + Vec3(0, 3, 0), colour="#ff9db8", count=20, size=0.2, gravity=5, glow=1)
        game.send("news", "Checkpoint!")
