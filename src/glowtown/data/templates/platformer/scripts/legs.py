"""Running and jumping: what a player's input does to a character body."""

import math
from dataclasses import dataclass
from typing import Literal

import rules

from glowtown import Vec3
from glowtown.script import Entity, Player

LONG_AGO = 60.0


@dataclass
class Legs:
    velocity: tuple[float, ...] = (0.0, 0.0, 0.0)
    """That of the run alone, without the fall or a platform's ride."""
    since_ground: float = 0.0
    since_press: float = LONG_AGO
    air_jumps: int = 0
    can_cut: bool = False
    """Whether letting go of the button would now shorten a jump."""

    def run(self, hero: Entity, direction: Vec3, dt: float) -> None:
        if not hero.grounded:
            # A jump keeps the speed of the platform that it left. That would spoil the aim, so steering sheds it.
            drift = (hero.velocity - self.velocity) * (1, 0, 1)
            hero.push(drift * (-rules.DRIFT_FADE * direction.length() * dt * hero.mass))
        acceleration = rules.GROUND_ACCELERATION if hero.grounded else rules.AIR_ACCELERATION
        change = direction * rules.SPEED - self.velocity
        self.velocity = change.normalised() * min(change.length(), acceleration * dt) + self.velocity
        hero.walk(self.velocity)

    def jump(self, hero: Entity, player: Player, dt: float) -> Literal["ground", "air"] | None:
        """Returns where a jump has just been made from, if one has."""
        self.since_press = 0 if player.input.pressed("jump") else self.since_press + dt
        self.since_ground = 0 if hero.grounded else self.since_ground + dt
        rise = hero.velocity.y
        is_thrown = rise > rules.launch_speed(rules.JUMP_HEIGHT)
        if hero.grounded or is_thrown:
            self.air_jumps = rules.AIR_JUMPS
        if is_thrown:  # by a spring or a stomp, which a jump would only slow
            self.since_ground = self.since_press = LONG_AGO
            self.can_cut = False

        if self.since_press <= rules.EARLY_GRACE_SECONDS:
            if self.since_ground <= rules.EDGE_GRACE_SECONDS:
                self.launch(hero, rules.JUMP_HEIGHT)
                self.can_cut = True
                return "ground"
            if self.air_jumps and seconds_to_land(hero) > rules.EARLY_GRACE_SECONDS - self.since_press:
                self.launch(hero, rules.AIR_JUMP_HEIGHT)
                self.air_jumps -= 1
                return "air"

        if rise <= 0 or hero.grounded:
            self.can_cut = False
        elif self.can_cut and not player.input.held("jump"):
            self.can_cut = False
            hero.jump(rise * rules.CUT_SHARE, in_air=True)
        if rise < 0 and not hero.grounded:
            hero.push((0, -rules.EXTRA_FALL_GRAVITY * dt * hero.mass, 0))
        return None

    def launch(self, hero: Entity, height: float) -> None:
        hero.jump(rules.launch_speed(height), in_air=True)
        self.since_ground = self.since_press = LONG_AGO
        self.can_cut = False


def seconds_to_land(hero: Entity) -> float:
    """At the speed that it is falling now, so the truth is a little sooner."""
    ground = hero.ground_below
    if ground is None or hero.velocity.y >= 0:
        return math.inf
    return (hero.position.y - ground.y) / -hero.velocity.y
