"""How a hero looks and sounds. None of this changes where it goes."""

import rules

from glowtown import Quat, Vec3
from glowtown.script import Entity, Player, game


class Figure:
    """The parts are children of the hero, so they can turn and squash while its body keeps its shape."""

    def __init__(self, hero: Entity) -> None:
        parts = {part.name: part for part in hero.children}
        self.hero = hero
        self.model = parts["model"]
        self.mark = parts["mark"]
        self.label = parts["label"]
        self.scarf = self.model.children[0]
        self.flips_until = 0.0

    def dress(self, player: Player) -> None:
        self.scarf.colour = player.colour
        self.label.text = player.name if game.online else None

    def move(self, velocity: Vec3, dt: float) -> None:
        speed = velocity.length()
        if speed > 0.5:
            self.face(velocity, dt)
        if self.hero.grounded:
            self.model.play("Run" if speed > 0.5 else "Idle", fade=0.1, speed=max(speed / rules.SPEED, 0.6))
        elif game.time >= self.flips_until:
            self.model.play("Jump" if self.hero.velocity.y > -2 else "Fall", fade=0.12)

    def cheer(self, dt: float) -> None:
        self.face(Vec3(0, 0, 1), dt)
        self.model.play("Cheer")
        self.mark.visible = False

    def face(self, direction: Vec3, dt: float) -> None:
        self.model.rotation = self.model.rotation.slerp(Quat.from_direction(direction), min(16 * dt, 1))

    def mark_landing(self) -> None:
        """The sun's shadow falls aslant, and `low` has none. This one is always straight below."""
        ground = self.hero.ground_below
        self.mark.visible = ground is not None
        self.model.local_position = Vec3()
        if ground is None:
            return
        self.mark.position = ground + Vec3(0, 0.04, 0)
        if self.hero.grounded and ground.distance(self.hero.position) < 0.3:
            self.model.position = ground  # a body follows a lift one tick late, and its feet would sink in

    def blink(self, seconds_left: float) -> None:
        self.model.visible = self.scarf.visible = seconds_left % 0.2 < 0.13

    def jump(self) -> None:
        self.squash(1.25)
        self.puff("assets/sounds/jump.ogg")

    def flip(self) -> None:
        self.flips_until = game.time + 0.36
        self.model.play("Flip", loop=False, fade=0.03)
        self.puff("assets/sounds/flip.ogg")

    def land(self) -> None:
        self.squash(0.72)
        self.puff("assets/sounds/land.ogg")

    def squash(self, height: float) -> None:
        self.model.scale = height**-0.5, height, height**-0.5
        self.model.tween(0.25, scale=1, ease="out")

    def puff(self, sound: str) -> None:
        game.sound.play(sound, at=self.hero, reach=120)
        game.particles(
            self.hero.position + Vec3(0, 0.2, 0), count=6, size=0.22, seconds=0.35, speed=2, growth=1.8, glow=0.8
        )
