"""A camera that needs no tending. It always looks up the course, toward -Z, so a key always leads the same way."""

import math

import rules

from glowtown import Vec3
from glowtown.script import Player

is_upright: dict[int, bool] = {}
"""Whether each player's screen is taller than it is wide, by their number."""


def eased(focus: Vec3, feet: Vec3, velocity: Vec3, foothold: float, dt: float) -> Vec3:
    """Move the focus toward the hero. It stays at the height of the last foothold, so that a jump doesn't bob it."""
    height = min(max(foothold, feet.y - 2.5), max(feet.y, foothold - 3))
    wanted = Vec3(feet.x, height, feet.z) + velocity * rules.CAMERA_LEAD_SECONDS
    return focus.lerp(wanted, 1 - math.exp(-4 * dt))


def look(player: Player, focus: Vec3, closeness: float) -> None:
    """At a `closeness` of 1 it is beside the hero, as for the title. At 0 it is behind and above, for play."""
    upright = is_upright.get(player.number, False)
    target = focus + rules.CAMERA_AIM
    eye = target + rules.CAMERA_OFFSET
    # Close up, it looks past the hero, who would otherwise be behind the menu.
    close_target = focus + (Vec3(0, 0.5, 0) if upright else Vec3(3, 1.4, 0))
    close_eye = close_target + Vec3(0, 1.6, 5.6)
    share = closeness * closeness * (3 - 2 * closeness)
    degrees = rules.UPRIGHT_CAMERA_DEGREES if upright else rules.CAMERA_DEGREES
    player.camera.place(eye.lerp(close_eye, share), target.lerp(close_target, share), degrees=degrees)
