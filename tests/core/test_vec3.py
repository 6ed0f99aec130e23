import copy
import dataclasses
import json
import pickle

import numpy as np
import pytest

from glowtown import Quat, Vec3

V = Vec3(1, 2, 2)


@pytest.mark.parametrize(
    ("formula", "expected"),
    {
        "V + (0, 1, 0)": (1, 3, 2),
        "(0, 1, 0) + V": (1, 3, 2),
        "[0, 1, 0] + V": (1, 3, 2),
        "V - [1, 1, 1]": (0, 1, 1),
        "(1, 1, 1) - V": (0, -1, -1),
        "V * 2": (2, 4, 4),
        "2 * V": (2, 4, 4),
        "V * np.float32(0.5)": (0.5, 1, 1),
        "V * (2, 0, 1)": (2, 0, 2),
        "(2, 0, 1) * V": (2, 0, 2),
        "V / 2": (0.5, 1, 1),
        "-V": (-1, -2, -2),
        "V.normalised() * 3": (1, 2, 2),
        "Vec3().normalised()": (0, 0, 0),
        "Vec3(x=1).cross((0, 1, 0))": (0, 0, 1),
        "V.lerp((3, 2, 0), 0.25)": (1.5, 2, 1.5),
        "Quat(0, 1, 0, 0) * V": (-1, 2, -2),
        "pickle.loads(pickle.dumps(V))": (1, 2, 2),
        "copy.deepcopy(V)": (1, 2, 2),
    }.items(),
)
def test_arithmetic_gives_a_vec3_of_floats(formula, expected):
    found = eval(formula, {"V": V, "Vec3": Vec3, "Quat": Quat, "np": np, "pickle": pickle, "copy": copy})
    assert (type(found), found, {*map(type, found)}) == (Vec3, expected, {float})


def test_lengths_and_products():
    assert (V.length(), V.distance((1, 2, 6)), V.dot((1, 1, -1))) == (3, 4, 1)


def test_it_is_still_a_tuple():
    x, y, z = V
    assert (x, y, z) == (V.x, V.y, V.z) == V
    assert ({(1, 2, 2): "here"}[V], V[::2], json.dumps(V)) == ("here", (1, 2), "[1.0, 2.0, 2.0]")
    assert repr(V) == "Vec3(1.0, 2.0, 2.0)"


def test_with_an_array_it_gives_an_array():
    ones = np.ones((2, 3))
    assert [each.shape for each in (V + ones, V - ones, V * ones, V / ones, ones - V)] == [(2, 3)] * 5


@pytest.mark.parametrize("other", [(1, 2), (1, 2, 3, 4), "123", ("1", "2", "3"), 1, None])
def test_only_three_numbers_can_be_added(other):
    with pytest.raises(TypeError, match="three numbers"):
        V + other


def test_changing_a_part_says_what_to_do_instead():
    with pytest.raises(AttributeError, match="Assign a whole one"):
        V.x = 3


def test_it_can_be_a_field_of_a_dataclass_that_is_saved_with_asdict():
    state = dataclasses.make_dataclass("State", ["home"])(Vec3(1, 2, 3))
    assert dataclasses.asdict(state) == {"home": (1, 2, 3)}
