"""The built-in player: a figure in a cap and a jacket, with a pack and a blaster. survivor.glsl poses and paints it."""

import math
from enum import IntEnum

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.gpu.device import Layout
from glowtown.render.crowd.builder import Builder, Figure, Limb
from glowtown.world.snapshot import Snapshot
from glowtown.world.world import EYE_METRES, TICK_SECONDS, player_colour

POSE: Layout = (("float", 4), ("float", 3), ("float", 4), ("float", 4))
Paint = IntEnum("Paint", "OWN SKIN TROUSERS LEATHER CANVAS STEEL CREAM LAMP", start=0)
"""`OWN` is the player's colour."""

_STRIDE_METRES = 3.2
_RECOIL_SECONDS = 0.22
_FINEST_FROM_AFAR_METRES = 0.115
_TRUNK = Limb.TRUNK, 0, 0
_HEAD = Limb.HEAD, 0, 0
_HIPS = Limb.LEG, 0, 0
_AIMED = Limb.ARM, 0, 0
"""Both arms and the blaster, which move as one."""


def pose_of(snapshot: Snapshot, player: int) -> Floats:
    """One row of `POSE`. For so little, plain Python is quicker than NumPy."""
    players = snapshot.players
    x, y, z = players.position[player].tolist()
    aim_x, aim_y, aim_z = players.aim[player].tolist()
    yaw = math.atan2(aim_x, aim_z)
    # They may walk one way and aim another.
    going = math.atan2(*snapshot.velocities[player, ::2].tolist()) - yaw
    since_shots = [
        snapshot.seconds - shot.tick * TICK_SECONDS
        for shot in snapshot.shots
        if shot.origin != shot.end and math.dist(shot.origin, (x, y + EYE_METRES, z)) < 1.5
    ]
    recoil = 1 - min(max(min(since_shots, default=1), 0) / _RECOIL_SECONDS, 1)
    gait = players.walked.item(player) / _STRIDE_METRES % 1, snapshot.speeds.item(player), going
    air = not players.grounded[player], players.climb.item(player)
    look = math.atan2(aim_y, math.hypot(aim_x, aim_z)), recoil
    return np.array([(x, y, z, yaw, *gait, *air, *look, *player_colour(player), player)], np.float32)


def survivor(is_near: bool) -> Figure:
    made = Builder(0.0 if is_near else _FINEST_FROM_AFAR_METRES)
    _body(made)
    _head(made)
    _pack(made)
    _arms(made)
    _blaster(made, is_near)
    for side in (-1, 1):
        _leg(made, side)
    return made.figure()


def _body(made: Builder) -> None:
    made.tube(_HIPS, Paint.TROUSERS, 8, (0.8, 0.185, 0.11, 0), (1, 0.17, 0.11, 0), caps="bottom")
    made.tube(_TRUNK, Paint.LEATHER, 8, (0.92, 0.19, 0.125, 0), (0.99, 0.19, 0.125, 0), caps="bottom")
    made.tube(_TRUNK, Paint.CREAM, 4, (0.93, 0.03, 0.01, 0.122), (0.98, 0.03, 0.01, 0.122), shade=0.8)
    hem = (0.985, 0.2, 0.135, 0), (1.04, 0.2, 0.135, 0)
    made.tube(_TRUNK, Paint.OWN, 8, *hem, caps="top bottom", shade=0.72)
    jacket = (1.03, 0.19, 0.128, 0), (1.3, 0.22, 0.145, 0), (1.42, 0.235, 0.135, -0.005), (1.49, 0.13, 0.09, -0.01)
    made.tube(_TRUNK, Paint.OWN, 8, *jacket, caps="top")
    made.strut(_TRUNK, Paint.CREAM, 4, (0, 1.04, 0.128, 0.012, 0.006), (0, 1.3, 0.146, 0.012, 0.006))
    scarf = (1.44, 0.115, 0.115, 0.015), (1.49, 0.125, 0.115, 0.005), (1.535, 0.085, 0.085, 0)
    made.tube(_TRUNK, Paint.CREAM, 8, *scarf, caps="top")
    made.patch(_TRUNK, Paint.CREAM, [(-0.085, 1.46, 0.135), (0, 1.32, 0.156), (0.085, 1.46, 0.135)], 0.92)
    for x in (-0.125, 0.125):
        strap = (x, 1.08, 0.13, 0.024, 0.01), (x, 1.3, 0.145, 0.024, 0.01), (x, 1.44, 0.125, 0.024, 0.012)
        made.strut(_TRUNK, Paint.LEATHER, 4, *strap)
        over = (x, 1.435, 0.135, 0.024, 0.01), (x, 1.49, 0.02, 0.024, 0.012), (x, 1.44, -0.15, 0.024, 0.01)
        made.strut(_TRUNK, Paint.LEATHER, 4, *over)
    made.strut(_TRUNK, Paint.CANVAS, 4, (0.2, 0.85, 0.02, 0.03, 0.055), (0.2, 0.98, 0.02, 0.035, 0.06))


def _head(made: Builder) -> None:
    skull = (1.515, 0.07, 0.075, 0.035), (1.57, 0.112, 0.12, 0.015), (1.74, 0.12, 0.125, 0.01)
    made.tube(_HEAD, Paint.SKIN, 8, *skull, caps="bottom")
    hair = (1.58, 0.105, 0.06, -0.06), (1.66, 0.128, 0.085, -0.045), (1.73, 0.128, 0.1, -0.03)
    made.tube(_HEAD, Paint.LEATHER, 8, *hair, caps="bottom", torn=0.012, shade=0.85)
    crown = (1.715, 0.132, 0.138, 0.008), (1.785, 0.125, 0.13, 0.005), (1.825, 0.075, 0.08, 0)
    made.tube(_HEAD, Paint.OWN, 8, *crown, caps="top bottom")
    made.strut(_HEAD, Paint.OWN, 4, (0, 1.728, 0.11, 0.11, 0.012), (0, 1.712, 0.25, 0.085, 0.008), shade=0.72)
    made.strut(_HEAD, Paint.CREAM, 4, (0, 1.742, 0.139, 0.035, 0.006), (0, 1.78, 0.134, 0.03, 0.006))
    made.strut(_HEAD, Paint.SKIN, 3, (0, 1.605, 0.135, 0.018, 0.022), (0, 1.665, 0.128, 0.008, 0.008), shade=0.92)
    mouth = [(-0.03, 1.582), (0.03, 1.582), (0.024, 1.572), (-0.024, 1.572)]
    made.decal(_HEAD, Paint.LEATHER, 0.139, mouth)
    for side in (-1, 1):
        for paint, z, outline in (
            (Paint.CREAM, 0.138, [(0.026, 1.645), (0.074, 1.645), (0.074, 1.674), (0.026, 1.672)]),
            (Paint.STEEL, 0.141, [(0.032, 1.645), (0.056, 1.645), (0.056, 1.673), (0.032, 1.672)]),
            (Paint.LEATHER, 0.139, [(0.02, 1.678), (0.08, 1.686), (0.08, 1.7), (0.02, 1.692)]),
        ):
            made.decal(_HEAD, paint, z, [(x * side, y) for x, y in outline])
        ear = (0.122 * side, 1.61, 0.025, 0.012, 0.014), (0.126 * side, 1.67, 0.02, 0.014, 0.02)
        made.strut(_HEAD, Paint.SKIN, 4, *ear, shade=0.9)


def _pack(made: Builder) -> None:
    sack = (1.05, 0.14, 0.07, -0.2), (1.1, 0.165, 0.09, -0.215), (1.36, 0.16, 0.09, -0.22), (1.42, 0.13, 0.07, -0.21)
    made.tube(_TRUNK, Paint.CANVAS, 8, *sack, caps="top bottom")
    made.tube(
        _TRUNK, Paint.CANVAS, 4, (1.1, 0.095, 0.025, -0.32), (1.23, 0.1, 0.03, -0.325), caps="top bottom", shade=0.8
    )
    flap = (1.29, 0.15, 0.092, -0.228), (1.38, 0.168, 0.098, -0.222), (1.44, 0.135, 0.075, -0.21)
    made.tube(_TRUNK, Paint.OWN, 8, *flap, caps="top", shade=0.8)
    for x in (-0.06, 0.06):
        made.strut(_TRUNK, Paint.CREAM, 4, (x, 1.24, -0.315, 0.012, 0.008), (x, 1.35, -0.322, 0.012, 0.008))
    bedroll = (-0.22, 1, -0.2, 0.06, 0.06), (0.22, 1, -0.2, 0.06, 0.06)
    made.strut(_TRUNK, Paint.CREAM, 8, *bedroll, shade=0.8)


def _arms(made: Builder) -> None:
    """The right hand is on the grip, and the left is under the barrel."""
    for shoulder, elbow, wrist, knuckles in (
        ((-0.235, 1.43, -0.02), (-0.32, 1.17, 0.08), (-0.17, 1.24, 0.27), (-0.125, 1.28, 0.34)),
        ((0.235, 1.43, 0), (0.2, 1.21, 0.24), (-0.04, 1.28, 0.46), (-0.13, 1.32, 0.53)),
    ):
        made.strut(_AIMED, Paint.OWN, 8, (*shoulder, 0.072, 0.08), (*elbow, 0.06, 0.062))
        joint = np.array(elbow) + np.subtract(elbow, wrist) * 0.12
        cuff = np.array(wrist) + np.subtract(elbow, wrist) * 0.3
        made.strut(_AIMED, Paint.OWN, 8, (*joint, 0.055, 0.058), (*cuff, 0.056, 0.056), shade=0.9)
        made.strut(_AIMED, Paint.SKIN, 4, (*cuff, 0.037, 0.037), (*wrist, 0.03, 0.03))
        made.strut(_AIMED, Paint.LEATHER, 4, (*wrist, 0.038, 0.038), (*knuckles, 0.045, 0.042))


def _blaster(made: Builder, is_near: bool) -> None:
    x = -0.13
    if not is_near:  # one bold bar shows which way they aim
        made.strut(_AIMED, Paint.STEEL, 4, (x, 1.38, 0.15, 0.06, 0.07), (x, 1.405, 0.92, 0.05, 0.045))
        return
    made.strut(_AIMED, Paint.LEATHER, 4, (x, 1.36, 0.1, 0.028, 0.065), (x, 1.385, 0.3, 0.025, 0.032), shade=1.35)
    made.strut(_AIMED, Paint.STEEL, 4, (x, 1.395, 0.28, 0.036, 0.052), (x, 1.395, 0.5, 0.036, 0.052))
    made.strut(_AIMED, Paint.LEATHER, 8, (x, 1.385, 0.5, 0.04, 0.045), (x, 1.39, 0.66, 0.036, 0.04), shade=1.35)
    made.strut(_AIMED, Paint.STEEL, 4, (x, 1.405, 0.64, 0.02, 0.02), (x, 1.405, 0.8, 0.02, 0.02))
    made.strut(_AIMED, Paint.STEEL, 8, (x, 1.405, 0.78, 0.034, 0.034), (x, 1.405, 0.87, 0.042, 0.042), shade=1.5)
    made.strut(_AIMED, Paint.STEEL, 4, (x, 1.22, 0.46, 0.022, 0.035), (x, 1.35, 0.43, 0.022, 0.035), shade=1.5)
    made.strut(_AIMED, Paint.STEEL, 4, (x, 1.465, 0.33, 0.018, 0.02), (x, 1.465, 0.45, 0.022, 0.024), shade=1.5)
    made.strut(_AIMED, Paint.LAMP, 4, (x, 1.405, 0.34, 0.04, 0.012), (x, 1.405, 0.47, 0.04, 0.012))


def _leg(made: Builder, side: int) -> None:
    thigh, shin = (Limb.LEG, 0, side), (Limb.LEG, 1, side)
    made.tube(thigh, Paint.TROUSERS, 8, (0.45, 0.072, 0.078, 0), (0.92, 0.092, 0.11, 0), caps="top bottom")
    pocket = (0.085 * side, 0.58, 0, 0.016, 0.045), (0.09 * side, 0.71, 0, 0.018, 0.05)
    made.strut(thigh, Paint.TROUSERS, 4, *pocket, shade=0.78)
    made.tube(shin, Paint.TROUSERS, 8, (0.2, 0.062, 0.066, 0), (0.52, 0.072, 0.078, 0), caps="top", shade=0.92)
    made.tube(shin, Paint.STEEL, 4, (0.41, 0.04, 0.018, 0.074), (0.53, 0.05, 0.02, 0.078), caps="top bottom", shade=1.3)
    boot = (0.035, 0.064, 0.135, 0.05), (0.09, 0.062, 0.125, 0.045), (0.13, 0.058, 0.07, 0), (0.26, 0.072, 0.076, 0)
    made.tube(shin, Paint.LEATHER, 8, *boot, caps="top", shade=1.15)
    made.tube(shin, Paint.STEEL, 8, (0, 0.068, 0.14, 0.05), (0.038, 0.068, 0.14, 0.05), caps="top bottom")
