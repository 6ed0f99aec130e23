"""The part of `Game` that helps single characters to find their way."""

import math

from glowtown.api.entity import Entity
from glowtown.api.player import Player
from glowtown.api.targets import Target, place_of
from glowtown.city.rays import cast_ray
from glowtown.core import checks
from glowtown.core.api import Vec3
from glowtown.core.variety import fraction
from glowtown.runtime.runtime import Runtime
from glowtown.world.world import EYE_METRES, TICKS_PER_SECOND

_STILL = (0.0, 0.0, 0.0)
_WHIM_TICKS = 3 * TICKS_PER_SECOND


class RouteCalls:
    _runtime: Runtime

    def find_path(self, start: Target, goal: Target, reach: float = 1000) -> list[Vec3] | None:
        """The corners of a walk over the ground, through doors and holes, ending at `goal`.

        Nothing if there is no such walk within about `reach` metres. Entities are no obstacle.
        """
        ends = place_of(start, "start")[::2], place_of(goal, "goal")[::2]
        corners = self._runtime.simulation.horde.ai().find_path(*ends, checks.amount(reach, "reach"))
        return None if corners is None else [(x, 0.0, z) for x, z in corners]

    def line_of_sight(self, a: Target, b: Target) -> bool:
        """Whether no wall, slab or roof lies between two things. A player looks from their eyes."""
        city, start, end = self._runtime.simulation.city, _eye_of(a, "a"), _eye_of(b, "b")
        if (length := math.dist(start, end)) > 1e5:
            raise ValueError(f"a and b must be within 100,000 m of each other, not {length:,.0f}.")
        if not length or not city.surface.size:
            return True
        x, y, z = ((to - at) / length for at, to in zip(start, end, strict=True))
        return cast_ray(city, start, (x, y, z), length - 1e-6) is None

    def seek(self, mover: Target, target: Target, speed: float, *, slow_within: float = 1) -> Vec3:
        """A level velocity toward a target, for `entity:walk`. It eases off over the last `slow_within` metres."""
        dx, dz, distance = _way(mover, target, "target")
        scale = checks.amount(speed, "speed") / max(distance, checks.amount(slow_within, "slow_within"), 1e-9)
        return dx * scale, 0.0, dz * scale

    def flee(self, mover: Target, threat: Target, speed: float, *, safe_at: float | None = None) -> Vec3:
        """A level velocity away from a threat. With `safe_at`, it is zero from that many metres off."""
        (dx, dz, distance), speed = _way(mover, threat, "threat"), checks.amount(speed, "speed")
        if safe_at is not None and distance >= checks.amount(safe_at, "safe_at"):
            return _STILL
        return (-dx * speed / distance, 0.0, -dz * speed / distance) if distance else (speed, 0.0, 0.0)

    def wander(self, mover: Entity, speed: float) -> Vec3:
        """A level velocity that drifts smoothly as time passes, differently for each entity."""
        if not isinstance(mover, Entity):
            raise TypeError(f"mover must be an entity, not {mover!r}.")
        simulation, speed = self._runtime.simulation, checks.amount(speed, "speed")
        whim, part = divmod(simulation.world.tick + mover._id * 37, _WHIM_TICKS)
        whims = fraction("wander", simulation.city.level.seed, mover._id, [[whim], [whim + 1]], [0, 1]) - 0.5
        x, z = (old + (new - old) * part / _WHIM_TICKS for old, new in whims.T.tolist())
        # Where one whim cancels the next, it slows down to turn round.
        scale = speed / max(math.sqrt(x * x + z * z), 0.15)
        return x * scale, 0.0, z * scale


def _eye_of(target: Target, name: str) -> Vec3:
    x, y, z = place_of(target, name)
    return x, y + EYE_METRES * isinstance(target, Player), z


def _way(mover: Target, other: Target, name: str) -> tuple[float, float, float]:
    (x, _, z), (to_x, _, to_z) = place_of(mover, "mover"), place_of(other, name)
    dx, dz = to_x - x, to_z - z
    return dx, dz, math.sqrt(dx * dx + dz * dz)
