"""Keeps an AI back end's obstacles up with the level's, on every layer that it has."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.sim.horde.footprints import HIGH, IS_POST, LOW, NONE, OWNER
from glowtown.world.crowd import AGENT_METRES, STEP_METRES
from glowtown.world.layers import Obstacles

if TYPE_CHECKING:
    from glowtown.ai.interface import AiExtras

Rectangle = tuple[float, float, float, float]
_EVERYWHERE = -np.inf, -np.inf, np.inf, np.inf
_NEAR_METRES = 2.0


class ObstacleLink:
    def __init__(self, ai: "AiExtras", floor_metres: float) -> None:
        self._ai = ai
        self._floor_metres = floor_metres
        self._sources: dict[Hashable, Floats] = {}
        self._layers: Floats = np.array([(*_EVERYWHERE, 0.0)])
        """The rectangle and the height of each."""

    def set(self, sources: Mapping[Hashable, Floats]) -> None:
        """The footprints of each source, in place of those that it had. Only the owners that differ are passed on."""
        old = np.concatenate([NONE, *(self._sources.pop(key, NONE) for key in sources)])
        new = np.concatenate([NONE, *sources.values()])
        self._sources |= {key: footprints for key, footprints in sources.items() if len(footprints)}
        if len(old) and len(new):
            before, after = (each.view(f"V{each.shape[1] * each.itemsize}").ravel() for each in (old, new))
            owners = np.concatenate([old[~np.isin(before, after), OWNER], new[~np.isin(after, before), OWNER]])
            old, new = old[np.isin(old[:, OWNER], owners)], new[np.isin(new[:, OWNER], owners)]
        self._send(old, new)

    def add_layer(self, rectangle: Rectangle, base: float) -> None:
        self._layers = np.concatenate([self._layers, [(*rectangle, base)]])
        self._send(NONE, self._all(), first_layer=len(self._layers) - 1)

    def refresh(self, rectangle: Rectangle) -> None:
        """After the height of the ground there has changed, as it does with stairs."""
        footprints = self._all()
        near = footprints[np.isin(footprints[:, OWNER], footprints[_meet(footprints, np.array([rectangle]))[0], OWNER])]
        self._send(near, near)

    def _all(self) -> Floats:
        return np.concatenate([NONE, *self._sources.values()])

    def _send(self, old: Floats, new: Floats, first_layer: int = 0) -> None:
        if len(old) or len(new):
            removed, added = self._on_layers(old, first_layer), self._on_layers(new, first_layer)
            if len(removed) or len(added):
                self._ai.obstacles_changed(removed, added)

    def _on_layers(self, footprints: Floats, first_layer: int) -> Obstacles:
        """A body is also offered to the layer below, whose stairs rise to it."""
        layers = self._layers[first_layer:]
        base = layers[:, 4:]
        top = base + AGENT_METRES + self._floor_metres * (footprints[:, OWNER] > 0)
        layer, row = np.nonzero(
            _meet(footprints, layers) & (footprints[:, HIGH] > base + STEP_METRES) & (footprints[:, LOW] < top)
        )
        chosen = footprints[row].T
        shape = np.ascontiguousarray(chosen[:LOW], np.float32)
        return Obstacles(
            shape, chosen[LOW:OWNER], chosen[OWNER].astype(np.int64), layer + first_layer, chosen[IS_POST] > 0
        )


def _meet(footprints: Floats, rectangles: Floats) -> np.ndarray:
    """(rectangles, footprints): whether each may be near each."""
    x, z = footprints[:, 0], footprints[:, 1]
    reach = footprints[:, 4] + footprints[:, 5] + footprints[:, 6] + _NEAR_METRES
    left, back, right, front = rectangles.T[:4, :, None]
    return np.asarray((x + reach > left) & (x - reach < right) & (z + reach > back) & (z - reach < front))
