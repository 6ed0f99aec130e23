"""The public handle onto a pond."""

from glowtown.core.api import Vec3, to_vec3
from glowtown.runtime.runtime import Runtime
from glowtown.world.ponds import Basin


class Pond:
    """A round stone basin of water, which is solid to bodies. It lasts as long as its level."""

    __slots__ = ("_basin", "_runtime")

    def __init__(self, runtime: Runtime, basin: Basin) -> None:
        self._runtime = runtime
        self._basin = basin

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pond) and self._basin is other._basin

    def __hash__(self) -> int:
        return hash(self._basin)

    def __repr__(self) -> str:
        return f"<Pond at {self.position}>"

    @property
    def position(self) -> Vec3:
        """The middle of the foot of the pond's basin, in metres."""
        return to_vec3(self._basin.position)

    @property
    def radius(self) -> float:
        """The radius of the pond's water, in metres, from 0.5 to 200. The rim adds half a metre."""
        return self._basin.radius

    @property
    def water_height(self) -> float:
        """The height of the pond's surface in the world, in metres."""
        return self._basin.water_height

    def remove(self) -> None:
        """Remove the pond from the level. Doing it twice, or after its level has ended, is harmless."""
        world = self._runtime.simulation.world
        world.ponds = tuple(basin for basin in world.ponds if basin is not self._basin)
