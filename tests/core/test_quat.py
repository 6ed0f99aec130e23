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


def some_turns(seed):
    return Quat(*np.random.default_rng(seed).normal(size=(4, 300)))


def degrees_between(a, b):
    return np.degrees(2 * np.arccos(np.minimum(np.abs((np.asarray(a) * np.asarray(b)).sum(axis=-1)), 1)))


def test_euler_angles_roll_then_pitch_then_yaw():
    assert Quat.from_euler(y=90) * (0, 0, 1) == pytest.approx((1, 0, 0))
    assert Quat.from_euler(-30, 90, 45) * (0, 0, 1) == pytest.approx((0.75**0.5, 0.5, 0))
    assert Quat.from_euler(0, 90, 90) * (1, 0, 0) == pytest.approx((0, 1, 0))
    assert Quat.from_euler(-30, 170, 45).euler() == pytest.approx((-30, 170, 45))


def test_any_rotation_comes_back_from_its_euler_angles():
    angles = (turns := some_turns(1)).euler()
    assert degrees_between(Quat.from_euler(*angles.T), turns).max() < 1e-5
    assert (np.abs(angles) <= (90, 180, 180)).all()


@pytest.mark.parametrize(("pitch", "yaw"), [(90, 20), (-90, 40)])
def test_straight_up_or_down_a_roll_counts_as_yaw(pitch, yaw):
    assert Quat.from_euler(pitch, 30, 10).euler() == pytest.approx((pitch, yaw, 0), abs=1e-9)


@pytest.mark.parametrize("share", [0, 0.25, 1])
def test_slerp_goes_the_short_way_at_a_steady_speed(share):
    start, end = some_turns(2), some_turns(3)
    between, whole = start.slerp(end, share), degrees_between(start, end)
    assert degrees_between(start, between) == pytest.approx(whole * share, abs=1e-5)
    assert degrees_between(between, end) == pytest.approx(whole * (1 - share), abs=1e-5)


def test_slerp_between_equal_rotations_stays_there():
    assert Quat().slerp((0, 0, 0, -1), 0.5) == Quat()
