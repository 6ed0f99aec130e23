"""Ponds, and the part of `Game` that makes them."""

from glowtown.core import checks
from glowtown.core.api import Point, Vec3
from glowtown.core.limits import MOST_PONDS
from glowtown.runtime.runtime import Runtime
from glowtown.world.ponds import Basin


class Pond:
    """A round stone basin of water. It lasts as long as its level."""

    __slots__ = ("_basin", "_runtime")

    def __init__(self, runtime: Runtime, basin: Basin) -> None:
        self._runtime, self._basin = runtime, basin

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pond) and self._basin is other._basin

    def __hash__(self) -> int:
        return hash(self._basin)

    def __repr__(self) -> str:
        return f"<Pond at {self.position}>"

    @property
    def position(self) -> Vec3:
        """The middle of its foot."""
        return self._basin.position

    @property
    def radius(self) -> float:
        """Of the water. The rim adds half a metre."""
        return self._basin.radius

    @property
    def water_height(self) -> float:
        """The height of its surface, in the world."""
        return self._basin.water_height

    def remove(self) -> None:
        """Doing it twice, or after its level has ended, is harmless."""
        world = self._runtime.simulation.world
        world.ponds = tuple(basin for basin in world.ponds if basin is not self._basin)


class PondCalls:
    _runtime: Runtime

    def add_pond(self, position: Point, radius: float = 4, *, depth: float = 0.8) -> Pond:
        """Stand a round basin at `position`, `depth` metres full. It is solid to bodies, and light ones float in it."""
        world = self._runtime.simulation.world
        if len(world.ponds) >= MOST_PONDS:
            raise ValueError(f"A level can have at most {MOST_PONDS} ponds. Remove one first.")
        world.ponds += (basin := Basin.checked(checks.point(position, "position"), radius, depth),)
        return Pond(self._runtime, basin)

    @property
    def ponds(self) -> list[Pond]:
        """Those of this level, oldest first."""
        return [Pond(self._runtime, basin) for basin in self._runtime.simulation.world.ponds]
