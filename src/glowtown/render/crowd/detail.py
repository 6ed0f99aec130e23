"""Which agents are in view, how finely each is drawn, and the rows that crowd.glsl reads.

Level of detail goes by height on screen, within a budget of triangles: everyone starts at the coarsest level, and the
nearest are promoted until the budget is spent.
"""

import math
from collections.abc import Sequence

import numpy as np

from glowtown.core.arrays import Floats, Ints
from glowtown.gpu.device import Layout
from glowtown.render.camera.view import View
from glowtown.world.crowd import AGENT_METRES, CrowdView

INSTANCE: Layout = (("float", 4), ("float", 4), ("float", 3))
UNTINTED = -1
LEAST_PIXELS = np.array([70, 26, 9], np.float32)
"""The height on screen from which each level but the last is worth its triangles."""
_LOOK_SHIFT, _VARIETY_SHIFT = 2, 4
"""Where each lies in an agent's traits, above its state."""
_STEPS_PER_METRE = 32
_NEAR_SHARES = 0.25, 0.15


def in_view(crowd: CrowdView, view: View, margin: float) -> tuple[Ints, Floats]:
    """The agents within `margin` times their size of the picture, and how far away each would look at size 1."""
    (right, up, forward), (x, y, z), planes = view.directions, view.eye, []
    for tangent, side in (view.lens.across, right), (view.lens.up, up):
        length = math.hypot(tangent, 1)
        planes += [[(tangent * f + way * s) / length for f, s in zip(forward, side, strict=True)] for way in (1, -1)]
    flat = np.array([(a, c, b * (AGENT_METRES / 2 - y) - a * x - c * z) for a, b, c in (forward, *planes)], np.float32)
    distances = flat[:, :2] @ crowd.position.T
    distances += flat[:, 2:]
    seen = np.flatnonzero(distances.min(axis=0) > crowd.size * np.float32(-margin))
    away = np.abs(distances[0]) / crowd.size
    return seen, away if len(seen) == len(away) else away.take(seen)


def remoteness(positions: Floats, distances: Floats, view: View) -> Floats:
    """Detail that is short goes to those near the camera or its subject, which is where the player looks."""
    if view.subject is None:
        return distances
    x, z = positions[:, 0] - np.float32(view.subject[0]), positions[:, 1] - np.float32(view.subject[2])
    return np.asarray(np.minimum(distances, np.sqrt(x * x + z * z)))


def nearest_first(distances: Floats) -> Ints:
    """Short integers are sorted in linear time."""
    return np.minimum(distances * _STEPS_PER_METRE, 65535).astype(np.uint16).argsort(kind="stable")


def instances_of(crowd: CrowdView, agents: Ints, tint: int) -> Floats:
    """(n, 11). A `tint` of 0xRRGGBB replaces all the figure's colours."""
    rows = np.empty((len(agents), 11), np.float32)
    traits = crowd.variety.astype(np.uint16) << _VARIETY_SHIFT | (crowd.look << _LOOK_SHIFT | crowd.state)
    timing = crowd.walked, crowd.speed, crowd.state_seconds, crowd.hurt_seconds
    picked = slice(None) if len(agents) == len(crowd) else agents
    for index, column in enumerate((*crowd.position.T, *crowd.heading.T, *timing, crowd.size, traits)):
        rows[:, index] = column[picked]
    rows[:, 10] = tint
    return rows


def level_ends(distances: Floats, pixels: float, triangles: Sequence[int], budget: int) -> list[int]:
    """Where each of the four levels ends, nearest first. `budget` is for triangles beyond those of the last level.

    A few close figures come first, then limbs for everyone, and what is left goes on detail again.
    """
    wanted = [int(np.count_nonzero(distances < limit)) for limit in AGENT_METRES * pixels / LEAST_PIXELS]
    ends = [0, 0, 0, len(distances)]
    if not any(wanted):
        return ends

    def spent() -> int:
        return sum(ends[level] * (triangles[level] - triangles[level + 1]) for level in range(3))

    def promote(level: int, allowance: float) -> None:
        # Those who are promoted may come from any coarser level, at a price that depends on which.
        for coarser in range(level + 1, 4):
            price = triangles[level] - triangles[coarser]
            count = max(min(min(wanted[level], ends[coarser]) - ends[level], int(allowance // price)), 0)
            allowance -= count * price
            for between in range(level, coarser):
                ends[between] += count

    for level, share in enumerate(_NEAR_SHARES):
        promote(level, budget * share)
    for level in (2, 1, 0):
        promote(level, budget - spent())
    return ends
