"""Round basins of water that scripts put down."""

from dataclasses import dataclass

from glowtown.core import checks
from glowtown.core.arrays import Float3
from glowtown.core.limits import FARTHEST_POND_METRES, POND_DEPTH_LIMITS, POND_RADIUS_LIMITS

RIM_METRES = 0.5
"""How thick the wall is."""
FREEBOARD_METRES = 0.2
"""From the water up to the top of the rim."""
BED_METRES = 0.05
"""The bed lies this far above whatever the basin stands on."""


@dataclass(frozen=True, eq=False)
class Basin:
    position: Float3
    """The middle of its foot."""
    radius: float
    depth: float

    @staticmethod
    def checked(position: Float3, radius: float, depth: float) -> "Basin":
        sizes = checks.number(radius, "radius", *POND_RADIUS_LIMITS), checks.number(depth, "depth", *POND_DEPTH_LIMITS)
        limits = -FARTHEST_POND_METRES, FARTHEST_POND_METRES
        x, y, z = (checks.number(part, "position", *limits) for part in checks.point(position, "position"))
        return Basin((x, y, z), *sizes)

    @property
    def water_height(self) -> float:
        return self.position[1] + self.depth
