"""Finds which triangles form one surface, and which of them are wound against their neighbours."""

from dataclasses import dataclass

import numpy as np

from glowtown.core.arrays import Bools, Ints, differs_from_previous, runs


@dataclass(frozen=True, eq=False)
class Shells:
    shell: Ints
    """For each triangle, counting from 0."""
    against: Bools
    """For each triangle: whether it is wound against the first of its shell."""
    unbroken: Bools
    """For each shell: whether it has no free edge, and can be wound one way throughout."""


def find_shells(points: Ints) -> Shells:
    """`points` is (m, 3): triangles in which corners at the same place have the same number."""
    start, stop = points.ravel().astype(np.int64), points[:, [1, 2, 0]].ravel().astype(np.int64)
    edges, rising = np.minimum(start, stop) << 32 | np.maximum(start, stop), start < stop
    del start, stop
    order = np.argsort(edges)
    first, last = runs(differs_from_previous(edges[order]))
    # Where more than two faces meet, nothing says which belong together.
    one, other = order[first[last - first == 1]], order[last[last - first == 1]]
    clash = rising[one] == rising[other]

    # Each triangle is two items, itself and its reverse; an edge links those that agree.
    a, b = (one // 3 * 2).astype(np.int32), (other // 3 * 2 + clash).astype(np.int32)
    least = _least_linked(2 * len(points), np.concatenate([a, a ^ 1]), np.concatenate([b, b ^ 1]))
    _, shell = np.unique(least[::2] // 2, return_inverse=True)
    unbroken = np.ones(shell.max() + 1, bool)
    unbroken[shell[order[first[first == last]] // 3]] = False
    unbroken[shell[least[::2] == least[1::2]]] = False
    return Shells(shell, least[::2] % 2 == 1, unbroken)


def _least_linked(count: int, a: Ints, b: Ints) -> Ints:
    """For each item, the least that a chain of links joins it to."""
    least = np.arange(count, dtype=np.int32)
    while len(a):
        np.minimum.at(least, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(further := least[least], least):
            least = further
        a, b = least[a], least[b]
        a, b = a[a != b], b[a != b]
    return least
