"""`distance_field`, against published lengths and a textbook search."""

import heapq
import math
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import OUTSIDE, needs_outside_data

from glowtown import distance_field


def textbook(walkable, goal):
    height, width = walkable.shape
    lengths, heap = np.full(walkable.shape, np.inf), [(0.0, *goal)] * bool(walkable[goal[::-1]])
    while heap:
        length, x, y = heapq.heappop(heap)
        if lengths[y, x] == np.inf:
            lengths[y, x] = length
            for v in range(max(y - 1, 0), min(y + 2, height)):
                for u in range(max(x - 1, 0), min(x + 2, width)):
                    if walkable[v, u] and walkable[y, u] and walkable[v, x]:
                        heapq.heappush(heap, (length + math.hypot(u - x, v - y), u, v))
    return lengths


@needs_outside_data
@pytest.mark.parametrize("name", ["Berlin_0_256", "Boston_2_256"])
def test_published_lengths(name):
    """Each goal needs a field of its own, so only a spread of them is tried unless GLOWTOWN_EVERY_ROUTE is set."""
    folder = OUTSIDE / "maps" / "movingai"
    walkable = np.array([[c in ".GS" for c in row] for row in (folder / f"{name}.map").read_text().split()[7:]])
    cases = (folder / f"{name}.map.scen").read_text().splitlines()[1:]
    for case in cases[:: 1 if os.environ.get("GLOWTOWN_EVERY_ROUTE") else 40]:
        x, y, goal_x, goal_y, length = map(float, case.split()[4:])
        assert distance_field(walkable, goal=(goal_x, goal_y))[int(y), int(x)] == pytest.approx(length, abs=1e-5)


@given(st.integers(0, 10**6), st.integers(1, 14), st.integers(1, 14), st.floats(0, 0.5))
def test_any_grid_gives_what_a_textbook_search_does(seed, width, height, blocked):
    random = np.random.default_rng(seed)
    walkable, goal = random.random((height, width)) >= blocked, (random.integers(width), random.integers(height))
    np.testing.assert_allclose(distance_field(walkable, goal), textbook(walkable, goal))


@pytest.mark.parametrize(
    ("walkable", "goal", "message"),
    [
        ([[True, True]], (0, 1), "outside the grid, which is 2 wide and 1 high"),
        ([[True]], (-1, 0), "outside the grid"),
        ([[True]], (0.5, 0), "two whole numbers"),
        ([[True]], 3, "two whole numbers"),
        ([True], (0, 0), "2D grid of booleans"),
        ([[0.5]], (0, 0), "2D grid of booleans"),
    ],
)
def test_mistakes_are_named(walkable, goal, message):
    with pytest.raises(ValueError, match=message):
        distance_field(walkable, goal)
