"""What drawing needs to know about one horde."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Bytes

Float32s = NDArray[np.float32]

MOVING, ATTACKING, DYING = 0, 1, 2
LOOKS = ("walker", "runner", "brute")
AGENT_METRES = 1.8
"""The height of an agent whose size is 1."""
DYING_SECONDS = 3.0


@dataclass(frozen=True, eq=False)
class CrowdView:
    """A row for each agent, alive or dying. It is a copy."""

    position: Float32s
    """(n, 2): x and z."""
    heading: Float32s
    """(n, 2): x and z, of unit length."""
    walked: Float32s
    """Metres so far, which swings their legs."""
    speed: Float32s
    state: Bytes
    """`MOVING` (or idle), `ATTACKING`, or `DYING`, which lasts `DYING_SECONDS`."""
    state_seconds: Float32s
    hurt_seconds: Float32s
    """Since it was last hurt. Large if it never was."""
    look: Bytes
    """An index into `LOOKS`."""
    size: Float32s
    variety: Bytes
    """Random, and the same all its life."""
    model: object | None = None
    """The `Asset` that takes the place of the built-in figure."""
    animation: str | None = None

    def __len__(self) -> int:
        return len(self.position)
