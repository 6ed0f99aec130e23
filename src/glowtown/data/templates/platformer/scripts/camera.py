"""A camera that needs no tending. It always looks up the course, toward -Z, so a key always leads the same way."""

import math

import rules
import run

from glowtown import Vec3
from glowtown.script import Player

is_upright: dict[int, bool] = {}
"""Whether each player's screen is taller than it is wide, by their number."""


def eased(focus: Vec3, feet: Vec3, velocity: Vec3, foothold: float, dt: float) -> Vec3:
    """Move the focus toward the hero. It stays at the height of the last foothold, so that a jump doesn't bob it."""
    height = min(max(foothold, feet.y - 2.5), max(feet.y, foothold - 3))
    wanted = Vec3(feet.x, height, feet.z) + velocity * rules.CAMERA_LEAD_SECONDS
    return focus.lerp(wanted, 1 - math.exp(-4 * dt))


def look(player: Player, focus: Vec3, front_share: float) -> None:
    """At a `front_share` of 0 it is behind and above the hero, for play. At 1 it has the title's or the win's view."""
    upright = is_upright.get(player.number, False)
    target = focus + rules.CAMERA_AIM
    eye = target + rules.CAMERA_OFFSET
    # Those views look past the hero, who would otherwise be behind the menu.
    metres, height = (17, 3.6) if run.now.phase == "won" else (5.6, 1.4)
    front_target = focus + (Vec3(0, 0.6, 0) if upright else Vec3(metres * 0.53, height, 0))
    front_eye = front_target + Vec3(0, 1.6, metres)
    share = front_share * front_share * (3 - 2 * front_share)
    degrees = rules.UPRIGHT_CAMERA_DEGREES if upright else rules.CAMERA_DEGREES
    player.camera.place(eye.lerp(front_eye, share), target.lerp(front_target, share), degrees=degrees)
