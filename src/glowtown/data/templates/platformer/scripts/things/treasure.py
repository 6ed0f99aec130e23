"""A coin or a carrot, which its first tag names."""

import run

from glowtown.script import Entity, Player, game, self

sound = self.get("sound", "assets/sounds/coin.ogg")  # What is heard as it is picked up.

PITCHES = 1, 9 / 8, 5 / 4, 3 / 2  # so that a row of coins plays a little tune


def on_trigger_enter(other: Entity | Player) -> None:
    if isinstance(other, Entity) and other.has_tag("hero"):
        kind = self.tags[0]
        count = run.now.found.get(kind, 0)
        run.now.found[kind] = count + 1
        game.sound.play(sound, at=self.position, pitch=PITCHES[count % len(PITCHES)], reach=120)
        game.particles(self.position, colour="#ffdc3c", count=8, size=0.16, seconds=0.4, speed=4, growth=0.3, glow=1)
        self.destroy()
