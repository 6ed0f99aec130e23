"""The goal. When any hero reaches it, it takes them all away."""

import run

from glowtown import Vec3
from glowtown.script import Entity, Player, game, self


def on_trigger_enter(other: Entity | Player) -> None:
    if not (isinstance(other, Entity) and other.has_tag("hero") and run.now.phase == "playing"):
        return
    run.win()
    heroes = game.tagged("hero")
    for seat, hero in enumerate(heroes):
        hero.remove_body()
        hero.parent = self
        across = 1.4 * (seat + 0.5) / len(heroes) - 0.7
        hero.tween(0.4, position=(across, 0.3, 0.3))
    self.tween(60, position=self.position + Vec3(0, 30, -30), ease="out")
    for colour in ("#f2504f", "#ffc928", "#1fb8b0", "#ffffff"):
        above = self.position + Vec3(0, 3, 1)
        game.particles(above, kind="chip", colour=colour, count=40, size=0.12, seconds=4, speed=5, gravity=3, glow=1)
