"""Where bodies meet water: its surface, the stonework of ponds, and the lift and drag on what floats.

Lift follows Archimedes' principle, with the submerged share of a body taken from the height of its box. A torque turns
its broadest face to the sky, in place of a centre of buoyancy.
"""

import math
from dataclasses import dataclass

import numpy as np

from glowtown.city.geometry.bed import wet_cells
from glowtown.city.geometry.ground import WATER_LEVEL
from glowtown.city.model import CityModel
from glowtown.core.arrays import Float3, Floats, Ints
from glowtown.physics.interface import Body, Shape
from glowtown.sim.bodies.table import BodyTable, EntityBody
from glowtown.world.events import CITY
from glowtown.world.ponds import BED_METRES, FREEBOARD_METRES, RIM_METRES, Basin
from glowtown.world.world import TICK_SECONDS

_STONES = 20
_FOUNDATION_METRES = 0.1

WATER_DENSITY = 1000.0
LEAST_DRAUGHT = 0.3
"""The share of its height that even the lightest body sinks, or it would skitter on the surface."""
_FULLNESS = {"sphere": math.pi / 6, "cylinder": math.pi / 4, "capsule": 0.65, "convex": 0.6}
_THINNEST_METRES = 0.15  # anything thinner would be thrown clear in one tick
_DRAG = 1.5
_BOB_DRAG = 4.0
_SPIN_DRAG = 8.0
_RIGHTING = 36.0
_STILL_METRES = 0.02
_STILL_TICKS = 45
_LYING_SPEED = 0.02


def _stonework(pond: Basin) -> Body:
    """A ring of stones on a slab."""
    # Rounded, since sines differ in their last bits from one platform to another.
    angles = np.arange(_STONES + 1) * (2 * np.pi / _STONES)
    ring = np.stack([np.sin(angles), 0 * angles, np.cos(angles)], axis=1).round(5)
    inner = pond.radius * 1.01
    outer = inner + RIM_METRES
    top = pond.depth + FREEBOARD_METRES

    def prism(outline: Floats, low: float, high: float) -> Shape:
        points = np.concatenate([outline + np.array([0, height, 0]) for height in (low, high)])
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        wide, tall, deep = np.ptp(points, axis=0).tolist()
        return Shape("convex", (wide, tall, deep), tuple(middle.tolist()), (points - middle).astype(np.float32))

    stones = [prism(np.concatenate([ring[i : i + 2] * inner, ring[i : i + 2] * outer]), 0, top) for i in range(_STONES)]
    slab = prism(ring[:-1] * outer, -_FOUNDATION_METRES, BED_METRES)
    return Body("static", (slab, *stones), (*pond.position, 0.0, 0.0, 0.0, 1.0))


@dataclass(frozen=True)
class _Hull:
    size: Float3
    centre: Float3
    density: float
    """As a share of water's."""
    is_round: bool


class Buoyancy:
    """A back end can't put to sleep what is pushed every tick, so the whole world rests once all in it are still."""

    def __init__(self, city: CityModel, table: BodyTable) -> None:
        self._table = table
        self._city = city
        self._ponds: tuple[Basin, ...] = ()
        self._solids: dict[Basin, int] = {}
        self._discs: Floats = np.empty((5, 0))
        """Rows of x, the bed's height, z, the radius and the water's height."""
        self._wet: list[tuple[int, float]] = []
        """Entities, and the height of the water round each."""
        self._hulls: dict[int, _Hull] = {}
        self._poses: Floats = np.empty((0, 7))
        """As they were when last one of them had moved."""
        self._still_ticks = 0

    @property
    def has_settled(self) -> bool:
        return self._still_ticks >= _STILL_TICKS

    def follow(self, ponds: tuple[Basin, ...]) -> None:
        """Builds and removes stonework, and wakes whatever lies where a pond has been put."""
        if ponds is self._ponds:
            return
        table = self._table
        for gone in [pond for pond in self._ponds if pond not in ponds]:
            table.discard(self._solids.pop(gone))
        new = [pond for pond in ponds if pond not in self._solids]
        self._solids |= {pond: table.insert(_stonework(pond), CITY) for pond in new}
        self._ponds = ponds
        self._discs = np.array([(*pond.position, pond.radius, pond.water_height) for pond in ponds]).reshape(-1, 5).T
        for pond in new:
            rows = np.flatnonzero(table.radii)
            away = np.abs(table.entities.poses[rows, :3] - pond.position).max(axis=1) - table.radii[rows]
            for entity in table.entities.ids[rows[away < pond.radius + pond.depth + 1]].tolist():
                if (body := table.bodies[entity]).settings.kind == "dynamic" and body.handle is not None:
                    motion = table.physics.motion(body.handle)
                    table.physics.set_motion(body.handle, motion.velocity, motion.spin)

    def note(self, rows: Ints, poses: Floats) -> None:
        """After a step, with the bodies that are awake."""
        heights = self._surfaces(poses[:, :3], self._table.radii[rows]) if len(rows) else None
        if heights is None or not len(wet := np.flatnonzero(~np.isnan(heights))):
            self._wet = []
            self._still_ticks = 0
            return
        self._wet = list(zip(self._table.entities.ids[rows[wet]].tolist(), heights[wet].tolist(), strict=True))
        is_still = poses.shape == self._poses.shape and np.abs(poses - self._poses).max() < _STILL_METRES
        self._poses, self._still_ticks = (self._poses, self._still_ticks + 1) if is_still else (poses.copy(), 0)

    def push(self, gravity: float) -> None:
        """Before a step. `gravity` is downward."""
        if self._still_ticks > _STILL_TICKS:  # it had come to rest, so something has woken it
            self._still_ticks = 0
        known = self._hulls
        self._hulls = {}
        for entity, height in self._wet:
            body = self._table.bodies.get(entity)
            if body and body.handle is not None and body.settings.kind == "dynamic":
                hull = self._hulls[body.handle] = known.get(body.handle) or self._hull_of(body)
                self._float(body, body.handle, hull, height, gravity)

    def _surfaces(self, places: Floats, reach: Floats) -> Floats | None:
        """For (n, 3) places, the height of the water that each may touch, or NaN. None stands for all NaN."""
        lowest = places[:, 1] - reach
        low = np.flatnonzero(lowest < WATER_LEVEL) if self._city.surface.size else ()
        if not len(low) and not self._ponds:
            return None
        heights = np.full(len(places), np.nan)
        if len(low):
            wet = self._city.cached("wet", len(self._city.strokes), lambda: wet_cells(self._city))
            cells = (places[low, ::-2] / self._city.level.cell_metres).clip(0, np.array(wet.shape) - 1).astype(np.intp)
            heights[low] = np.where(wet[cells[:, 0], cells[:, 1]], WATER_LEVEL, np.nan)
        if self._ponds:
            x, bed, z, radius, top = self._discs
            across, down = places[:, :1] - x, places[:, 2:] - z
            over_pond = across * across + down * down < radius * radius
            inside = over_pond & (places[:, 1:2] > bed) & (lowest[:, None] < top)
            heights = np.fmax(heights, np.fmax.reduce(np.where(inside, top, np.nan), axis=1))
        return heights

    def _hull_of(self, body: EntityBody) -> _Hull:
        shape = self._table.shape_of(body)
        displaced = WATER_DENSITY * math.prod(shape.size) * _FULLNESS.get(shape.kind, 1.0)
        density = max(body.settings.kilograms / max(displaced, 1e-9), LEAST_DRAUGHT)
        return _Hull(shape.size, shape.centre, density, shape.kind == "sphere")

    def _float(self, body: EntityBody, handle: int, hull: _Hull, surface: float, gravity: float) -> None:
        _, height, _, x, y, z, w = self._table.entities.poses[body.row, :7].tolist()
        axes = (
            (1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)),
            (2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)),
            (2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)),
        )
        height += sum(axis[1] * offset for axis, offset in zip(axes, hull.centre, strict=True))
        spans = [abs(axis[1]) * side for axis, side in zip(axes, hull.size, strict=True)]
        tall = max(hull.size[0] if hull.is_round else sum(spans), _THINNEST_METRES)
        under = min((surface - height) / tall + 0.5, 1.0)
        if under <= 0:
            return
        motion = self._table.physics.motion(handle)
        vx, vy, vz = motion.velocity
        sx, sy, sz = motion.spin
        if hull.density > 1 and abs(vx) + abs(vy) + abs(vz) < _LYING_SPEED:
            return  # on the bed, where it may fall asleep like anything else
        lift = under / hull.density
        hold = min(lift, 2.0) * TICK_SECONDS
        if hull.density < 1 and not hull.is_round and not body.settings.upright:
            # Its broadest face turns to the sky, or the nearest of several that are alike.
            leans = [(abs(axis[1]) + 0.3) / side for axis, side in zip(axes, hull.size, strict=True)]
            ax, ay, az = axes[leans.index(max(leans))]
            turn = math.copysign(_RIGHTING / min(tall, 2.0) * hold, ay)
            sx, sz = sx - az * turn, sz + ax * turn
        slow, calm = 1 / (1 + _DRAG * hold), 1 / (1 + _SPIN_DRAG * hold)
        # Bobbing is damped harder, and the more so for thin things, which bob faster.
        vy = vy / (1 + (_BOB_DRAG / min(math.sqrt(tall), 1.0) if under < 1 else _DRAG) * hold)
        velocity = vx * slow, vy + gravity * lift * TICK_SECONDS, vz * slow
        self._table.physics.set_motion(handle, velocity, (sx * calm, sy * calm, sz * calm))
