"""Brings skin weights, rotations and animation keys to the strict form that glTF asks for."""

import itertools

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Floats, Ints


def strongest_four(joints: Ints, weights: Floats) -> tuple[NDArray[np.uint16], Floats]:
    """From (n, 4 or more) to (n, 4), summing to 1, with no joint twice and joint 0 wherever there is no weight."""
    weights = np.clip(np.nan_to_num(weights), 0, 1e30).astype(np.float32)
    for first, second in itertools.combinations(range(joints.shape[1]), 2):
        twice = (joints[:, first] == joints[:, second]) & (weights[:, first] > 0)
        weights[twice, first] += weights[twice, second]
        weights[twice, second] = 0
    if joints.shape[1] > 4:
        strongest = np.argsort(-weights, axis=1, kind="stable")[:, :4]
        joints, weights = np.take_along_axis(joints, strongest, 1), np.take_along_axis(weights, strongest, 1)
    weights[~weights.any(axis=1), 0] = 1
    total = weights.sum(axis=1, keepdims=True, dtype=np.float64)
    weights = (weights / np.where(np.abs(total - 1) < 1e-7, 1, total)).astype(np.float32)
    return np.where(weights > 0, np.minimum(joints.astype(np.uint32), 65535), 0).astype(np.uint16), weights


def rising_keys(times: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Keys in order from time 0 on, as float32. Of those that share a time, the last counts."""
    order = np.argsort(times, kind="stable")
    times = np.maximum(times[order], 0).astype(np.float32)
    last = np.diff(times, append=np.inf) > 0
    return times[last], values[order[last]].astype(np.float32)


def unit_rotations(rotations: Floats) -> Floats:
    """(k, 4). Those of unit length already keep their exact values, and those of no length turn nothing."""
    length = np.linalg.norm(rotations.astype(np.float64), axis=1, keepdims=True)
    unit = np.where(length > 1e-12, rotations / np.maximum(length, 1e-12), (0, 0, 0, 1))
    return np.where(np.abs(length - 1) < 1e-6, rotations, unit).astype(rotations.dtype)
