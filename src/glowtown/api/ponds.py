"""The public handle onto a pond."""

from glowtown.core.api import Vec3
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
