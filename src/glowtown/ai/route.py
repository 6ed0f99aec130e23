"""One flow field toward moving goals, kept fresh with a fixed amount of work in each tick.

When the goals or the ground change, a new wave starts from the goals, at most every twelfth tick, and covers their
neighbourhood in four. Now and then one is let run on, slowly, until it has passed the furthest follower. Every wave is
cheaper than all those before it, so wherever an agent stands, its way leads downhill, onto ever newer ground.
"""

from collections.abc import Mapping

import numpy as np

from glowtown.ai.grid import STRAIGHT_PRICE, Grid
from glowtown.ai.patch import patch_ways
from glowtown.ai.wave import Wave
from glowtown.core.arrays import Floats
from glowtown.world.crowd import LONG_AGO, Column

_SPAN = float(1 << 32)
"""Between one wave's costs and the next's: more than any route costs."""
_NEAR_RINGS, _NEAR_RINGS_A_TICK = 32, 8
_REST_TICKS = 12
"""From the start of one wave to the next, at least."""
_FAR_WORK, _HURRIED_FAR_WORK = 900, 4500
_FAR_TICKS = 72
"""On a small map, the far wave is slowed to take at least this long."""
_PATIENCE_TICKS = 8
"""Long enough for every follower to have looked at the route."""
_JUMP_CELLS = 12
_SAME_PATCH_CELLS = 4
_MOST_PATCHES = 32
_NUMBERS = ("_waves", "_rings", "_is_stale", "_is_complete", "_hurry", "_behind_tick", "followed_tick", "_wave_tick")


class Route:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        # Zero means never reached, so the system need find memory only for the part that is.
        self.cost, self.way = np.zeros(grid.size), np.zeros(grid.size, np.uint8)
        self._goals: list[int] = []
        self._patches: list[int] = []
        self._near: Wave | None = None
        self._far: Wave | None = None
        self._waves = self._rings = 0
        self._is_stale = self._is_complete = self._hurry = 0
        self._behind_tick = self.followed_tick = self._wave_tick = LONG_AGO

    def cells_to_go(self, cells: Column, tick: int) -> Column:
        """For followers in these cells. Asking is what keeps the route fresh for them."""
        cost = self.cost.take(cells)
        self.followed_tick = tick
        if cost.max() >= (self._far.ceiling if self._far else (1 - self._waves) * _SPAN):
            self._behind_tick = tick
        cost /= _SPAN
        cells_left: Column = ((cost - np.floor(cost)) * (_SPAN / STRAIGHT_PRICE)).astype(np.float32)
        return cells_left

    def crowd_moved(self) -> None:
        self._is_stale = True

    def ground_changed(self, rebuilt: Column) -> None:
        """Only walls that come or go are urgent. Their health is taken up whenever the crowd is counted."""
        self._is_stale |= len(rebuilt) > 0
        for cell in rebuilt[self.cost[rebuilt] < 0][: 8 * _MOST_PATCHES].tolist():
            if len(self._patches) < _MOST_PATCHES and self._cells_from(cell, self._patches) > _SAME_PATCH_CELLS:
                self._patches.append(cell)

    def advance(self, targets: Floats, tick: int) -> None:
        if tick - self.followed_tick > _PATIENCE_TICKS:
            return
        is_behind = tick - self._behind_tick <= _PATIENCE_TICKS
        if tick - self._wave_tick >= _REST_TICKS and not self._near:
            goals = sorted({self._grid.cell_at(x, z) for x, _, z, _ in targets.tolist()})
            if self._is_stale or goals != self._goals or (is_behind and not self._far and not self._is_complete):
                self._start_wave(goals)
                self._wave_tick = tick
        if self._far and (self._far.is_spent or not is_behind):
            self._is_complete = self._far.is_spent and self._far.ceiling == (1 - self._waves) * _SPAN
            self._far, self._hurry = None, False
        if not self._patch():
            work = _HURRIED_FAR_WORK if self._hurry else min(self._grid.size // _FAR_TICKS, _FAR_WORK)
            while work > 0 and self._far and not self._far.is_spent:
                work -= self._far.spread()
        self._spread_near()

    def save(self) -> dict[str, Column]:
        saved: dict[str, Column] = {
            "cost": self.cost,
            "way": self.way,
            "numbers": np.array([vars(self)[n] for n in _NUMBERS], np.int32),
        }
        saved |= {"goals": np.array(self._goals, np.int32), "patches": np.array(self._patches, np.int32)}
        for name, wave in (("near", self._near), ("far", self._far)):
            if wave:
                saved |= {f"{name}_offers": wave.offers.astype(np.int32), name: np.append(wave.bids, wave.ceiling)}
        return saved

    def restore(self, saved: Mapping[str, Column]) -> None:
        self.cost[:], self.way[:] = saved["cost"], saved["way"]
        vars(self).update(zip(_NUMBERS, saved["numbers"].tolist(), strict=True))
        self._goals, self._patches = saved["goals"].tolist(), saved["patches"].tolist()
        self._near, self._far = (
            self._wave(saved[name][-1], saved[f"{name}_offers"], saved[name][:-1]) if name in saved else None
            for name in ("near", "far")
        )

    def _start_wave(self, goals: list[int]) -> None:
        pairs = ((goals, self._goals), (self._goals, goals))
        if any(self._cells_from(cell, others) > _JUMP_CELLS for cells, others in pairs for cell in cells):
            # The old goals may lie beyond the new wave's neighbourhood, where followers would gather round nothing.
            self._far, self._hurry = None, True
        self._goals, self._rings, self._is_stale, self._is_complete = goals, 0, False, False
        self._waves += 1
        floor = -self._waves * _SPAN
        self._near = self._wave(floor + _SPAN, np.array(goals, np.intp) * 16, np.full(len(goals), floor))

    def _spread_near(self) -> None:
        if not (wave := self._near):
            return
        for _ in range(_NEAR_RINGS_A_TICK):
            if not wave.is_spent:
                wave.spread()
        self._rings += _NEAR_RINGS_A_TICK
        if wave.is_spent or self._rings >= _NEAR_RINGS:
            self._near, self._far = None, self._far or wave

    def _patch(self) -> bool:
        """Mend the route round one changed wall that the next wave won't reach soon. Returns whether there was one."""
        while self._patches:
            cell = self._patches.pop(0)
            if (
                self.cost[cell] % _SPAN > _NEAR_RINGS / 2 * STRAIGHT_PRICE
                or self.cost[cell] >= (2 - self._waves) * _SPAN
            ):
                patch_ways(self._grid.graph, self.cost, self.way, cell)
                return True
        return False

    def _wave(self, ceiling: float, offers: Column, bids: Column) -> Wave:
        return Wave(self._grid.graph, self.cost, self.way, float(ceiling), offers, bids)

    def _cells_from(self, cell: int, others: list[int]) -> int:
        """To the nearest, as a king moves."""
        stride = self._grid.stride
        apart = (max(abs(cell // stride - each // stride), abs(cell % stride - each % stride)) for each in others)
        return min(apart, default=self._grid.size + _JUMP_CELLS)
