import itertools

import numpy as np
import pytest

from glowtown import Quat

AXES = [tuple(way * np.eye(3)[axis]) for axis in range(3) for way in (1, -1)]


def directions(count=500, seed=1):
    vectors = np.random.default_rng(seed).normal(size=(count, 3))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("direction", AXES)
def test_z_is_turned_onto_each_axis(direction):
    assert Quat.from_direction(direction).rotate((0, 0, 1)) == pytest.approx(direction, abs=1e-15)


def test_the_turn_toward_x_is_about_plus_y_and_not_its_conjugate():
    assert tuple(Quat.from_direction((1, 0, 0))) == pytest.approx((0, 0.5**0.5, 0, 0.5**0.5))


def test_an_array_of_directions_gives_an_array_of_unit_rotations():
    turns = Quat.from_direction(directions())
    assert turns.rotate((0, 0, 1)) == pytest.approx(directions(), abs=1e-14)
    assert np.linalg.norm(np.asarray(turns), axis=1) == pytest.approx(1)
    assert tuple(Quat.from_direction(directions()[7])) == pytest.approx(np.asarray(turns)[7])


@pytest.mark.parametrize("offset", [1e-3, 1e-6, 1e-9, 1e-12, 1e-200])
def test_directions_near_straight_back_keep_their_small_parts(offset):
    x, y, z = Quat.from_direction((offset, -2 * offset, -1)).rotate((0, 0, 1))
    assert (x / z, y / z) == pytest.approx((-offset, 2 * offset), rel=1e-9, abs=1e-190)


def test_straight_back_stays_upright():
    assert Quat.from_direction((0, 0, -1)).rotate((0, 1, 0)) == pytest.approx((0, 1, 0))


@pytest.mark.parametrize(("source", "target"), list(itertools.product(AXES, AXES)))
def test_every_axis_turns_onto_every_axis(source, target):
    assert Quat.from_to(source, target).rotate(source) == pytest.approx(target, abs=1e-14)


@pytest.mark.parametrize("offset", [0, 1e-12, 1e-7, 1e-3, 1])
def test_nearly_opposite_pairs_turn_exactly_and_by_the_shortest_way(offset):
    source = directions()
    target = directions(seed=2) * offset - source
    target /= np.linalg.norm(target, axis=1, keepdims=True)
    turns = Quat.from_to(source, target)
    assert turns.rotate(source) == pytest.approx(target, abs=1e-13)
    assert (np.asarray(turns)[:, :3] * source).sum(axis=1) == pytest.approx(0, abs=1e-13)


@pytest.mark.parametrize("direction", [(0, 0, 0), (1, 2), (np.nan, 0, 1), (np.inf, 0, 0)])
def test_what_is_no_direction_is_refused(direction):
    with pytest.raises(ValueError, match="direction"):
        Quat.from_direction(direction)
