"""Finds the agents that fast bodies strike."""

import numpy as np

from glowtown.core.arrays import Floats, Ints, differs_from_previous, expand
from glowtown.world.crowd import AGENT_METRES, AGENT_RADIUS, AgentTable, Column

SLOWEST = 5.0
"""The speed from which a dynamic body knocks an agent down."""


def struck(agents: AgentTable, sizes: Column, starts: Floats, ends: Floats, radii: Floats) -> tuple[Ints, Ints]:
    """The distinct rows that balls meet on their way between (n, 3) places, and the ball that meets each."""
    low, high = np.minimum(starts, ends) - radii[:, None], np.maximum(starts, ends) + radii[:, None]
    x, z = agents.position
    left, _, back = low.min(axis=0) - AGENT_RADIUS
    right, _, front = high.max(axis=0) + AGENT_RADIUS
    rows = np.flatnonzero((x > left) & (x < right) & (z > back) & (z < front))
    # Sweep and prune: once they are in order along x, each ball's candidates are one run.
    rows = rows[x[rows].argsort(kind="stable")]
    first, last = x[rows].searchsorted(low[:, 0] - AGENT_RADIUS), x[rows].searchsorted(high[:, 0] + AGENT_RADIUS)
    ball, place = expand((last - first) * (low[:, 1] < agents.height.max() + AGENT_METRES * sizes.max()))
    rows = rows[first[ball] + place]

    span = (ends - starts)[ball]
    dx, dz = x[rows] - starts[ball, 0], z[rows] - starts[ball, 2]
    share = ((dx * span[:, 0] + dz * span[:, 2]) / (span[:, 0] ** 2 + span[:, 2] ** 2 + 1e-12)).clip(0, 1)
    dx, dz = dx - share * span[:, 0], dz - share * span[:, 2]
    feet = agents.height[rows]
    is_level = (high[ball, 1] > feet) & (low[ball, 1] < feet + AGENT_METRES * sizes[rows])
    met = np.flatnonzero(is_level & (dx * dx + dz * dz < (radii[ball] + AGENT_RADIUS) ** 2))
    met = met[rows[met].argsort(kind="stable")]
    met = met[differs_from_previous(rows[met])]
    return rows[met], ball[met]
