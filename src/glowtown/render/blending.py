"""Puts all that is seen through in order, from far to near: models, text and particles alike."""

import itertools
from typing import NamedTuple

import numpy as np

from glowtown.core.arrays import Floats, Ints
from glowtown.gpu.device import Device, Draw
from glowtown.render.instances import InstanceBuffers, instanced
from glowtown.render.passes import Pass

_MOST_RUNS = 64


class Blended(NamedTuple):
    draws: list[Draw]
    """Still without their instances."""
    rows: Floats
    places: Floats
    """Where each instance is in the world."""
    keeps_order: bool = False
    """Whether instances that nothing else comes between are drawn as they are given."""
    writes_depth: bool = False
    """Whether each instance would hide the others, and so had better be drawn alone."""


class BlendOrder:
    def __init__(self, device: Device) -> None:
        self._buffers = InstanceBuffers(device)

    def draws(self, batches: list[Blended], drawing: Pass) -> list[Draw]:
        draws = []
        buffers = self._buffers.of_pass(drawing.name)
        for batch, run in _runs(batches, drawing) if batches else ():
            is_unchanged = batch.keeps_order and len(run) == len(batch.rows)  # and so needn't be sent again
            rows = batch.rows if is_unchanged else batch.rows[np.sort(run) if batch.keeps_order else run]
            draws += instanced(batch.draws, next(buffers).set(rows), len(rows))
        return draws


def _runs(batches: list[Blended], drawing: Pass) -> list[tuple[Blended, Ints]]:
    """Instances that are drawn together. If there would be too many such runs, whole batches go in order."""
    counts = [len(batch.rows) for batch in batches]
    if len(batches) == 1 and batches[0].keeps_order:
        return [(batches[0], np.arange(counts[0]))]
    owners = np.arange(len(batches)).repeat(counts)
    nearness = -np.square(np.concatenate([batch.places for batch in batches]) - drawing.view.eye).sum(axis=1)
    order = nearness.argsort(kind="stable")
    in_order = owners[order]
    if np.count_nonzero(in_order[1:] != in_order[:-1]) > max(_MOST_RUNS, len(batches)):
        order = np.lexsort((nearness, owners, (np.bincount(owners, nearness) / counts)[owners]))
        in_order = owners[order]
    ends = in_order[1:] != in_order[:-1]
    if 0 < sum(len(batch.rows) for batch in batches if batch.writes_depth) <= _MOST_RUNS:
        ends |= np.array([batch.writes_depth for batch in batches])[in_order[1:]]
    firsts = np.array([0, *itertools.accumulate(counts)])
    places = order - firsts[in_order]
    bounds = [0, *(ends.nonzero()[0] + 1).tolist(), len(order)]
    return [(batches[in_order[start]], places[start:end]) for start, end in itertools.pairwise(bounds)]
