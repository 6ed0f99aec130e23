import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from support import paint

from glowtown.city.lots import find_lots


def coverage(shape, lots):
    covered = np.zeros(shape, int)
    for x, y, width, height in lots:
        covered[y : y + height, x : x + width] += 1
    return covered


@given(st.integers(0, 10**6), st.integers(2, 5), st.integers(0, 10))
def test_lots_lie_on_their_paint_never_overlap_and_leave_no_buildable_square(seed, smallest, extra):
    random, painted = np.random.default_rng(seed), np.zeros((40, 70), bool)
    for _ in range(25):
        (y, x), (height, width) = random.integers(0, painted.shape), random.integers(1, 25, 2)
        painted[y : y + height, x : x + width] = random.random() < 0.7
    lots = find_lots(painted, smallest, smallest + extra)
    covered = coverage(painted.shape, lots)
    assert (covered <= painted).all()
    assert all(smallest <= side <= smallest + extra for lot in lots for side in lot[2:])
    assert not sliding_window_view(painted & (covered == 0), (smallest, smallest)).all(axis=(2, 3)).any()


@pytest.mark.parametrize(("smallest", "largest"), [(3, 12), (3, 5), (4, 7), (2, 3)])
def test_a_plain_block_of_any_size_is_covered_whole(smallest, largest):
    for width in range(smallest, 40):
        for height in range(smallest, 40):
            painted = np.pad(np.ones((height, width), bool), (1, 0))
            assert np.array_equal(coverage(painted.shape, find_lots(painted, smallest, largest)), painted)


def test_the_largest_rectangle_is_taken_and_not_the_widest():
    assert find_lots(paint("HHHHHHH " * 3 + "HHHH... " * 5) > 0, 3, 12) == [(0, 0, 4, 8), (4, 0, 3, 3)]


def test_a_lot_shrinks_so_that_the_rest_is_wide_enough():
    assert find_lots(np.ones((3, 14), bool), 3, 12) == [(0, 0, 11, 3), (11, 0, 3, 3)]


def test_a_shallow_step_is_not_left_as_a_sliver():
    assert find_lots(paint("HHHHHHHHHH " * 5 + "HHHHHHHH.. " * 5) > 0, 3, 12) == [(0, 0, 10, 5), (0, 5, 8, 5)]
