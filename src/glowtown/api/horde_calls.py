"""The part of `Game` that makes hordes and their kinds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from glowtown.api.horde import Horde
from glowtown.core import checks
from glowtown.core.api import Point
from glowtown.runtime.runtime import Runtime
from glowtown.sim.horde.hordes import HordeOrders
from glowtown.world.crowd import LOOKS, Kind

_MOST_KINDS = 200
_RANGES = {
    "speed": (0, 15), "health": (0.01, 1e6), "damage": (0, 1e6), "wall_damage": (0, 1e4), "attack_seconds": (0.15, 600),
    "sight": (0, 200), "size": (0.1, 10), "weight": (0.01, 1e6),
}  # fmt: skip


class HordeCalls:
    _runtime: Runtime

    def spawn_horde(
        self,
        count: int,
        *,
        at: Point | Sequence[Point] | None = None,
        spread: float | None = None,
        kind: str = "walker",
    ) -> Horde:
        """Make a horde that wanders until it is told to chase: at the map's spawn marks, or shared among points.

        Each agent stands within `spread` metres of its point. Without that, each group takes the room that it needs.
        """
        hordes = self._runtime.simulation.horde
        horde_id = hordes.registry.next_horde
        hordes.orders[horde_id], horde = HordeOrders(), Horde(self._runtime, horde_id)
        try:
            horde.spawn(count, at=at, spread=spread, kind=kind)
        except Exception:
            del hordes.orders[horde_id]
            raise
        hordes.registry.next_horde += 1
        return horde

    @property
    def hordes(self) -> list[Horde]:
        """Those of this level, oldest first."""
        return [Horde(self._runtime, horde_id) for horde_id in self._runtime.simulation.horde.orders]

    def define_kind(
        self,
        name: str,
        *,
        like: str | None = None,
        look: Literal["walker", "runner", "brute"] | None = None,
        speed: float | None = None,
        health: float | None = None,
        damage: float | None = None,
        wall_damage: float | None = None,
        attack_seconds: float | None = None,
        sight: float | None = None,
        size: float | None = None,
        weight: float | None = None,
    ) -> None:
        """Add a kind of agent, or change one, for the rest of the game. The living change too, apart from health.

        Whatever is left out is as for `like`; or else as it was; or else as for a walker.
        """
        hordes = self._runtime.simulation.horde
        known: dict[str, Kind] = {kind.name: kind for kind in hordes.kinds}
        if checks.text(name, "name") not in known and len(known) >= _MOST_KINDS:
            raise ValueError(f"A game can have at most {_MOST_KINDS} kinds of agent.")
        base = known.get(name, known["walker"]) if like is None else known[checks.choice(like, "kind of agent", known)]
        given = zip(_RANGES, (speed, health, damage, wall_damage, attack_seconds, sight, size, weight), strict=True)
        numbers = {key: checks.number(value, key, *_RANGES[key]) for key, value in given if value is not None}
        chosen_look = base.look if look is None else checks.choice(look, "look", LOOKS)
        hordes.define(replace(base, name=name, look=chosen_look, **numbers))

    def noise(self, position: Point, radius: float) -> None:
        """Draw the wandering agents within `radius` to a place. Blasts do this by themselves."""
        self._runtime.simulation.horde.noise(
            checks.point(position, "position"), min(checks.amount(radius, "radius"), 1e9)
        )
