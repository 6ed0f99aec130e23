"""A shot's tracer and flashes. Everything follows from its age, so there is no state to keep."""

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.core.quat import Quat
from glowtown.render.props import props
from glowtown.world.snapshot import Snapshot
from glowtown.world.world import TICK_SECONDS, Shot

_TRACER_SECONDS = 0.1
_FIRE_SECONDS = 0.55
_FLAME = np.array([1.0, 0.5, 0.16])


def tracers(snapshot: Snapshot) -> list[Floats]:
    boxes = []
    for shot in snapshot.shots:
        if (age := _age(shot, snapshot)) >= _TRACER_SECONDS:
            continue
        path = np.subtract(shot.end, shot.origin)
        if (length := float(np.sqrt(path @ path))) > (0.01 if shot.only_seen else 2):
            muzzle = np.array(shot.origin) if shot.only_seen else shot.origin + path / length - (0, 0.2, 0)
            path = shot.end - muzzle
            length = length if shot.only_seen else length - 1
            thickness = 0.07 * (1 - age / _TRACER_SECONDS)
            size = (thickness, thickness, length)
            rotation = Quat.from_direction(path)
            boxes.append(props((muzzle + path / 2)[None], size, (1, 0.9, 0.55), rotation=rotation, glow=1))
    return boxes


def flashes(snapshot: Snapshot) -> Floats:
    """As a snapshot's lights are."""
    lights = []
    muzzles = set()
    for shot in snapshot.shots:
        if (age := _age(shot, snapshot)) >= (_FIRE_SECONDS if shot.hit else _TRACER_SECONDS):
            continue
        path = np.subtract(shot.end, shot.origin)
        way = path / max(float(np.sqrt(path @ path)), 1e-6)
        if age < _TRACER_SECONDS and shot.origin != shot.end and (shot.tick, shot.origin) not in muzzles:
            muzzles.add((shot.tick, shot.origin))  # a shotgun's pellets share one flash
            lights.append((*(shot.origin + way), 9, *(_FLAME * 1.5 * (1 - age / _TRACER_SECONDS))))
        if shot.hit:
            # In front of the wall that it hit, which it would otherwise only graze.
            place = shot.end - way * 1.2 + (0, 0.6, 0)
            lights.append((*place, 4 * min(shot.radius, 30) + 1, *(_FLAME * 4 * (1 - age / _FIRE_SECONDS) ** 2)))
    return np.array(lights).reshape(-1, 7)


def _age(shot: Shot, snapshot: Snapshot) -> float:
    return max(snapshot.seconds - shot.tick * TICK_SECONDS, 0.0)
