"""Round basins of water that scripts put down."""

from dataclasses import dataclass

from glowtown.core import checks
from glowtown.core.arrays import Vec3

RIM_METRES = 0.5
"""How thick the wall is."""
FREEBOARD_METRES = 0.2
"""From the water up to the top of the rim."""
BED_METRES = 0.05
"""The bed lies this far above whatever the basin stands on."""


@dataclass(frozen=True, eq=False)
class Basin:
    position: Vec3
    """The middle of its foot."""
    radius: float
    depth: float

    @staticmethod
    def checked(position: Vec3, radius: float, depth: float) -> "Basin":
        sizes = checks.number(radius, "radius", 0.5, 200), checks.number(depth, "depth", 0.2, 50)
        x, y, z = (checks.number(part, "position", -90_000, 90_000) for part in checks.point(position, "position"))
        return Basin((x, y, z), *sizes)

    @property
    def water_height(self) -> float:
        return self.position[1] + self.depth
