"""What is behind the HUD in this frame. Only a screen has one, and no script can read it, so replays don't differ."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from glowtown.city.model import CityModel
from glowtown.core.arrays import Float3, Floats
from glowtown.render.camera.view import View
from glowtown.ui.backend import MapMark, MapView
from glowtown.ui.minimap import MapPatch
from glowtown.world.crowd import DYING
from glowtown.world.snapshot import Snapshot
from glowtown.world.world import player_colour

_MOST_DOTS = 600
_MOST_PATCHES = 4
_PLAYER_SIZE = 15
_NOBODY = np.zeros((2, 0), np.float32)

Mark = tuple[Float3, tuple[float, ...], float]
"""A place, a colour and a size."""


@dataclass(frozen=True)
class HudContext:
    city: CityModel
    snapshot: Snapshot
    view: View
    """Fitted to the screen."""
    by_touch: bool = False
    touched: Collection[str] = ()
    """The actions whose buttons are under a finger."""

    def on_screen(self, position: Float3) -> tuple[float, float]:
        """From -1 to 1 across the picture, rightward and downward. What is behind the eye is far out to its side."""
        right, up, ahead = (self.view.axes @ np.subtract(position, self.view.eye)).tolist()
        x, y = right / self.view.lens.across, -up / self.view.lens.up
        if ahead < 1e-3:
            x, y = (x, y) if math.hypot(x, y) > 1e-3 else (0, 1)
            ahead = math.hypot(x, y) / 1000
        return x / ahead, y / ahead

    def map_view(self, patches: dict[float, MapPatch], reach: float, marks: list[Mark]) -> MapView:
        """`patches` keeps the map's pictures from frame to frame, by their reach."""
        x, _, z = self.snapshot.watched
        right_x, _, right_z = self.view.axes[0].tolist()
        # The world's (x, z) that are rightward and downward on a map that is turned as the camera is.
        axes = np.array([(right_x, right_z), (-right_z, right_x)])
        rounded = 1.25 ** math.ceil(math.log(reach, 1.25))  # so that a map can zoom without a new picture each frame
        patch = patches.pop(rounded, None)
        if not (patch and patch.serves(self.city, x, z, rounded)):
            patch = MapPatch(self.city, x, z, rounded)
        patches[rounded] = patch
        if len(patches) > _MOST_PATCHES:
            del patches[next(iter(patches))]

        def turned(east: float, south: float) -> tuple[float, float]:
            return east * right_x + south * right_z, south * right_x - east * right_z

        def on_map(position: Sequence[float]) -> tuple[float, float]:
            return turned((position[0] - x) / reach, (position[2] - z) / reach)

        shown = [MapMark(on_map(at), colour, size) for at, colour, size in marks]
        players = self.snapshot.players
        for row in np.flatnonzero(players.enabled).tolist():
            at = on_map(players.position[row].tolist())
            facing = turned(*players.aim[row, ::2].tolist())
            colour = player_colour(row) if any(at) else (1.0, 1.0, 1.0)
            shown.append(MapMark(at, (*colour, 1.0), _PLAYER_SIZE, facing))
        middle = (x - patch.left) / patch.side, (z - patch.top) / patch.side
        agents = (axes / reach).astype(np.float32) @ self._agents_around(reach)
        return MapView(patch.image, np.array([*axes * (reach / patch.side), middle]), agents, shown)

    def _agents_around(self, reach: float) -> Floats:
        """(2, n): how far the living ones are from the camera's subject, along x and z."""
        centre = np.array(self.snapshot.watched[::2], np.float32)[:, None]
        found = [_NOBODY]
        for crowd in self.snapshot.crowds:
            offsets = crowd.position.T - centre
            squares = offsets * offsets
            shown = (squares[0] + squares[1] < reach * reach) & (crowd.state != DYING)
            if (count := int(np.count_nonzero(shown))) > _MOST_DOTS:
                shown &= crowd.variety < 256 * _MOST_DOTS // count  # so the same ones show from frame to frame
            found.append(offsets.compress(shown, axis=1))
        return np.concatenate(found, axis=1)
