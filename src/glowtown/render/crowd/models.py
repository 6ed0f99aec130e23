"""A user's model in place of a horde's figure. All its agents share a few poses, which are worked out once."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.core.arrays import Bools, Floats, Ints
from glowtown.core.colour import to_srgb
from glowtown.core.jobs import Job, JobRunner, Pending
from glowtown.gpu.device import Device, Draw
from glowtown.mesh.model import Model
from glowtown.mesh.pose import posed_parts
from glowtown.render.crowd.detail import LEAST_PIXELS, remoteness
from glowtown.render.models.animation import warn_if_missing
from glowtown.render.models.batches import ModelBatches
from glowtown.render.models.store import GpuModel, ModelStore
from glowtown.render.passes import Pass
from glowtown.world.crowd import AGENT_METRES, ATTACKING, DYING, DYING_SECONDS, CrowdView

PHASES = 32
_STRIDE_METRES = np.array([1.6, 2.9, 1.5], np.float32)
_GAITS = "walk", "run", "move", "idle"
_COLOUR_SAMPLES = 4000


@dataclass(frozen=True, eq=False)
class Fit:
    feet: Floats
    height: float
    colour: int
    """Its average, as 0xRRGGBB."""


@dataclass(eq=False)
class CrowdModel:
    source: Model
    """Holding it keeps it on the GPU."""
    gpu: GpuModel
    fit: Fit
    cycles: dict[str | None, Floats] = field(default_factory=dict)


class CrowdModels:
    def __init__(self, device: Device, store: ModelStore, jobs: JobRunner) -> None:
        self._store, self._jobs, self._batches = store, jobs, ModelBatches(device)
        self._measuring = weakref.WeakKeyDictionary[Asset, tuple[Model, Pending[Fit]]]()
        self._models = weakref.WeakKeyDictionary[Asset, CrowdModel]()
        self._added: list[tuple[GpuModel, Floats, Floats | None, Ints]] = []
        """What `ModelBatches.add` takes, which each pass gives it afresh."""

    def update(self, crowds: Sequence[CrowdView], wait: bool) -> None:
        for asset in {crowd.model for crowd in crowds}:
            if not isinstance(asset, Asset) or not asset.imported:
                continue
            source = asset.imported.model
            if asset in self._models and self._models[asset].source is source:
                continue
            if asset not in self._measuring or self._measuring[asset][0] is not source:
                self._measuring[asset] = source, self._jobs.submit(_measure(source))
            if self._store.get(source) is None and wait:
                self._store.update(wait)
            if (gpu := self._store.get(source)) and (wait or self._measuring[asset][1].done()):
                self._models[asset] = CrowdModel(source, gpu, self._measuring.pop(asset)[1].result())

    def model_of(self, crowd: CrowdView) -> CrowdModel | None:
        return self._models.get(crowd.model) if isinstance(crowd.model, Asset) else None

    def clear(self) -> None:
        self._added = []

    def add(
        self, model: CrowdModel, crowd: CrowdView, agents: Ints, distances: Floats, drawing: Pass, budget: int
    ) -> Bools:
        """Takes the nearest of `agents` that `budget` triangles allow, and says which are left."""
        most = max(budget // max(sum(piece.index_count for piece in model.gpu.pieces) // 3, 1), 1)
        near = np.flatnonzero(distances < AGENT_METRES * drawing.pixels / LEAST_PIXELS[-1])
        if len(near) > most:
            ranks = remoteness(crowd.position[agents[near]], distances[near], drawing.view)
            near = near[ranks.argpartition(most)[:most]]
        if len(near):
            rows, phases = _placed(crowd, agents[near], model.fit), _phases(crowd, agents[near])
            self._added.append((model.gpu, rows, _cycle(model, crowd), phases))
        left = np.ones(len(agents), bool)
        left[near] = False
        return left

    def draws(self, drawing: Pass) -> tuple[list[Draw], list[Draw]]:
        for batch in self._added:
            self._batches.add(*batch)
        return self._batches.take_draws(drawing)


def _cycle(model: CrowdModel, crowd: CrowdView) -> Floats | None:
    animator, name = model.gpu.animator, crowd.animation
    known = animator.animations if animator else {}
    if name is not None and isinstance(crowd.model, Asset):
        warn_if_missing(name, crowd.model, animator)
    if animator and name not in model.cycles:
        gaits = (each for word in _GAITS for each in sorted(known, key=len) if word in each.lower())
        model.cycles[name] = animator.cycle(name if name in known else next(gaits, next(iter(known))), PHASES)
    return model.cycles.get(name)


def _phases(crowd: CrowdView, agents: Ints) -> Ints:
    turns = crowd.walked[agents] / (_STRIDE_METRES[crowd.look[agents]] * crowd.size[agents])
    turns += crowd.state_seconds[agents] * (crowd.state[agents] == ATTACKING)
    phases: Ints = ((turns * PHASES).astype(np.int32) + crowd.variety[agents]) % PHASES
    return phases


def _placed(crowd: CrowdView, agents: Ints, fit: Fit) -> Floats:
    """Rows for `ModelBatches`. The dying fall on their backs and sink, in time with the built-in figure."""
    size, (x, z) = crowd.size[agents], crowd.heading[agents].T
    dead_for = crowd.state_seconds[agents] * (crowd.state[agents] == DYING)
    fallen, sunk = np.minimum(dead_for * dead_for * 2.6, 1), np.maximum(dead_for - (DYING_SECONDS - 1), 0)
    cos, sin = np.cos(fallen * 1.55), np.sin(fallen * 1.55)
    turn = np.array([(z, -sin * x, cos * x), (0 * x, cos, sin), (-x, -sin * z, cos * z)])
    turn = np.moveaxis(turn * (size * (AGENT_METRES / fit.height)), 2, 0)
    rows = np.zeros((len(agents), 4, 4), np.float32)
    rows[:, :3, :3], rows[:, :3, 3] = turn, turn @ -fit.feet
    rows[:, :3:2, 3] += crowd.position[agents]
    rows[:, 1, 3] += (fallen * 0.15 - sunk * sunk) * size
    rows[:, 3, :3] = 1 + 2 * np.clip(1.3 - crowd.hurt_seconds[agents, None] * 7, 0, 1)
    return rows.reshape(-1, 16)


def _measure(model: Model) -> Job[Fit]:
    low, high, total, area = np.full(3, np.inf), np.full(3, -np.inf), np.zeros(3), 1e-30
    for part in posed_parts(model):
        low, high = np.minimum(low, part.positions.min(axis=0)), np.maximum(high, part.positions.max(axis=0))
        material, step = model.materials[part.material], len(part.triangles) // _COLOUR_SAMPLES + 1
        triangles = part.triangles[::step]
        a, b, c = part.positions[triangles.T].astype(np.float64)
        areas = np.sqrt((np.cross(b - a, c - a) ** 2).sum(axis=1)) * step
        colours = np.tile(to_srgb(material.colour[:3]), (len(triangles), 1))
        if part.colours is not None:
            colours = colours * part.colours[triangles, :3].mean(axis=1) / 255
        if material.image is not None and part.uvs is not None:
            pixels, (u, v) = model.images[material.image].rgba, part.uvs[triangles].mean(axis=1).T % 1
            texels = pixels[(v * (len(pixels) - 1)).astype(int), (u * (pixels.shape[1] - 1)).astype(int), :3]
            colours = colours * texels / 255
        total, area = total + areas @ colours, area + areas.sum()
        yield 0.5
    # Its origin is where it stands, unless that lies outside it.
    feet = np.where((low <= 0) & (high >= 0), 0, (low + high) / 2)
    feet[1] = low[1]
    red, green, blue = np.rint(np.clip(total / area, 0, 1) * 255).astype(int).tolist()
    return Fit(feet, max(high[1] - low[1], (high - low).max() / 4, 1e-9), red << 16 | green << 8 | blue)
