"""The surface of the heaps that fallen buildings leave, on which the picture and all that walks agree.

It is a height field. A cell of the rubble grid is 0 where there is none, and otherwise 1 more than the height of its
north-west corner, in steps. Each cell is two triangles, which meet along the diagonal from that corner.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Bytes

HEAP_STEP_METRES = 0.0625
HIGHEST_HEAP_METRES = 12.0


def heap_heights(rubble: Bytes, cell_metres: float, x: Any, z: Any) -> NDArray[Any]:
    """The height of the rubble at each of some places on the map. It is 0 where there is none."""
    across, down = x / cell_metres, z / cell_metres
    column, row = np.floor(across), np.floor(down)
    across, down = across - column, down - row
    columns = rubble.shape[1]
    first = row.astype(np.intp) * columns + column.astype(np.intp)
    # A heap has no height at the edge of its lot, so a corner that wraps round the map is rightly 0.
    corners = first, first + np.where(across > down, 1, columns), first + columns + 1
    start, beside, end = (np.maximum(rubble.take(corner, mode="wrap"), 1) - 1 for corner in corners)
    most, least = np.maximum(across, down), np.minimum(across, down)
    return np.asarray((start * (1 - most) + beside * (most - least) + end * least) * HEAP_STEP_METRES)
