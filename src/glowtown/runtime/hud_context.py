"""What is behind the HUD in this frame. Only a screen has one, and no script can read it, so replays don't differ."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from glowtown.city.model import CityModel
from glowtown.core.arrays import Floats, Vec3
from glowtown.render.camera.view import View
from glowtown.world.crowd import DYING
from glowtown.world.snapshot import Snapshot

_MOST_DOTS = 600


@dataclass(frozen=True)
class HudContext:
    city: CityModel
    snapshot: Snapshot
    view: View
    """Fitted to the screen."""
    by_touch: bool = False
    touched: Collection[str] = ()
    """The actions whose buttons are under a finger."""

    def on_screen(self, position: Vec3) -> tuple[float, float]:
        """From -1 to 1 across the picture, rightward and downward. What is behind the eye is far out to its side."""
        right, up, ahead = (self.view.axes @ np.subtract(position, self.view.eye)).tolist()
        x, y = right / self.view.lens.across, -up / self.view.lens.up
        if ahead < 1e-3:
            x, y = (x, y) if math.hypot(x, y) > 1e-3 else (0, 1)
            ahead = math.hypot(x, y) / 1000
        return x / ahead, y / ahead

    def map_axes(self) -> Floats:
        """(2, 2): the world's (x, z) that are rightward and downward on a map that is turned as the camera is."""
        x, _, z = self.view.axes[0].tolist()
        return np.array([(x, z), (-z, x)])

    def agents_around(self, reach: float) -> Floats:
        """(2, n): how far the living ones are from the camera's subject, along x and z."""
        centre, found = np.array(self.snapshot.watched[::2], np.float32), []
        for crowd in self.snapshot.crowds:
            x, z = crowd.position[:, 0] - centre[0], crowd.position[:, 1] - centre[1]
            rows = np.flatnonzero((x * x + z * z < reach * reach) & (crowd.state != DYING))
            if len(rows) > _MOST_DOTS:  # each keeps its variety, so the same ones show from frame to frame
                rows = rows[crowd.variety[rows] < 256 * _MOST_DOTS // len(rows)]
            found.append(np.array([x[rows], z[rows]]))
        return np.concatenate([np.zeros((2, 0), np.float32), *found], axis=1)
