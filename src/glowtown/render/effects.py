"""What a shot looks like. Everything follows from its age, so there is no state to keep."""

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.core.quat import Quat
from glowtown.core.variety import fraction
from glowtown.render.props import props
from glowtown.world.world import TICK_SECONDS, Shot

_TRACER_SECONDS, _FIRE_SECONDS, _CHIP_SECONDS = 0.1, 0.55, 1.3
_PUFFS, _CHIPS = 9, 22
_FLAME = np.array([(1.0, 0.97, 0.7), (1.0, 0.66, 0.16), (0.86, 0.32, 0.12), (0.5, 0.47, 0.46), (0.7, 0.68, 0.66)])


def shot_effects(shot: Shot, seconds: float) -> tuple[list[Floats], list[Floats]]:
    """Boxes, and balls."""
    age = max(seconds - shot.tick * TICK_SECONDS, 0.0)
    end = np.array(shot.end)
    path = end - shot.origin
    length = max(float(np.sqrt(path @ path)), 1e-6)
    boxes, balls = [], []
    if age < _TRACER_SECONDS and length > 2:
        boxes.append(_tracer(np.array(shot.origin) + path / length - (0, 0.2, 0), end, age))
    if shot.hit and age < _CHIP_SECONDS:
        scatter = fraction("blast", shot.tick, np.arange(_CHIPS)[:, None], np.arange(4)) * 2 - 1
        boxes.append(_chips(end, -path / length, scatter, age))
        if age < _FIRE_SECONDS:
            # Smaller at point-blank range, where it would fill a first-person view.
            scale = min(shot.radius, 30) / 4.5 * (1 if shot.origin == shot.end else min(0.25 + length / 10, 1))
            balls.append(_fireball(end, scatter[:_PUFFS], age / _FIRE_SECONDS, scale))
    return boxes, balls


def _tracer(muzzle: Floats, end: Floats, age: float) -> Floats:
    path = end - muzzle
    thickness = 0.07 * (1 - age / _TRACER_SECONDS)
    size = thickness, thickness, float(np.sqrt(path @ path))
    return props((muzzle + path / 2)[None], size, (1, 0.9, 0.55), rotation=Quat.from_direction(path), glow=1)


def _fireball(centre: Floats, scatter: Floats, life: float, scale: float) -> Floats:
    spread = 1 - (1 - life) ** 3
    position = centre + (scatter[:, :3] * (0.4 + 1.1 * spread) + (0, life * 0.9, 0)) * scale
    size = (1.7 + 0.6 * scatter[:, 3:]) * (0.5 + spread) * (1 - life * life) * scale
    heat = np.clip(life * 4.5 + scatter[:, 3] * 0.7, 0, len(_FLAME) - 1)
    colour = np.stack([np.interp(heat, np.arange(len(_FLAME)), channel) for channel in _FLAME.T], axis=1)
    return props(position, size, colour, glow=np.clip(1.1 - heat / 3, 0, 1))


def _chips(centre: Floats, back: Floats, scatter: Floats, age: float) -> Floats:
    position = centre + (scatter[:, :3] * 3.6 + back * 2.5 + (0, 3, 0)) * age - (0, 7 * age * age, 0)
    size = (0.17 + 0.09 * scatter[:, 3:]) * min(4 * (_CHIP_SECONDS - age), 1) * np.array([1, 0.7, 1.3])
    position[:, 1] = np.maximum(position[:, 1], size[:, 1] / 2)
    tumble = Quat.from_direction(scatter[:, :3] + scatter[:, 1:] * (age * 5) + (0, 0, 1e-3))
    return props(position, size, (0.62, 0.54, 0.48) + scatter[:, :1] * 0.15, rotation=tumble)
