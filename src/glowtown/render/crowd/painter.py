"""Draws hordes. Agents are culled, sorted and sent once a frame, and all its passes draw from the same buffers.

Level of detail goes by height on screen, within a budget of triangles: everyone starts at the coarsest level, and the
nearest are promoted until the budget is spent.
"""

import math
import re
import weakref
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.core.arrays import Bools, Floats, Ints
from glowtown.core.colour import pack_colours, to_srgb
from glowtown.core.jobs import Job, JobRunner, Pending
from glowtown.gpu.device import BufferId, Device, Draw, GrowingBuffer, Layout, upload
from glowtown.mesh.model import Model
from glowtown.mesh.pose import bounds_of, posed_parts
from glowtown.render.blending import Blended
from glowtown.render.camera.view import View
from glowtown.render.crowd import zombie
from glowtown.render.crowd.builder import VERTEX, Figure
from glowtown.render.materials import GpuTexture, Materials
from glowtown.render.models.batches import ModelBatches, Style
from glowtown.render.models.store import GpuModel, ModelStore
from glowtown.render.passes import Pass
from glowtown.render.quality import Quality
from glowtown.world.crowd import AGENT_METRES, ATTACKING, DOWN_SECONDS, DYING, DYING_SECONDS, CrowdView
from glowtown.world.snapshot import Snapshot

_DEFINES = (), (), ("CARDS",), ("CARDS", "STIFF")
_CARDS = 2
_SPECK = 3
_MODEL_BUDGETS = 3  # a model can't be thinned out, so it is allowed more
# Room for a figure that has fallen over; and for the shadow or reflection of one just out of sight.
_MARGIN = 2.0
_SHADOWED_MARGIN = 4.5

PHASES = 32
_STRIDE_METRES = np.array([1.6, 2.9, 1.5], np.float32)
_CLIP_WORDS = ("walk", "run", "move", "idle"), ("attack", "punch", "bite", "swing"), ("death", "die", "dying")
"""By state: what to look for in the names of a model's animations."""
_SINKING_SECONDS = 1.0
_COLOUR_SAMPLES = 4000

INSTANCE: Layout = (("float", 4), ("float", 4), ("float", 3), ("float", 2))
UNTINTED = -1
LEAST_PIXELS = np.array([70, 26, 9], np.float32)
"""The height on screen from which each level but the last is worth its triangles."""
_LOOK_SHIFT = 2
_VARIETY_SHIFT = 4
"""Where each lies in an agent's traits, above its state."""
_STEPS_PER_METRE = 32
_NEAR_SHARES = 0.25, 0.15


class _Level:
    def __init__(self, device: Device, figure: Figure, grounded: bool) -> None:
        self.vertices = upload(device, "vertices", figure.vertices)
        self.indices = upload(device, "indices", figure.indices)
        self.triangles = len(figure.indices) if grounded else figure.body_triangles
        self.blends = self.triangles > figure.body_triangles


class CrowdPainter:
    def __init__(
        self, device: Device, store: ModelStore, materials: Materials, jobs: JobRunner, quality: Quality
    ) -> None:
        self._device = device
        self._quality = quality
        self.models = CrowdModels(device, store, materials, jobs)
        self._levels: list[_Level] = []
        self._buffers = [GrowingBuffer(device) for _ in _DEFINES]
        self._laid_out_for: tuple[object, ...] = ()
        self._batches: list[tuple[int, BufferId, int]] = []
        """A level, its instances, and how many."""

    def update(self, snapshot: Snapshot, wait: bool) -> None:
        self.models.update(snapshot.crowds, wait)
        self._laid_out_for = ()

    def draws(self, drawing: Pass) -> tuple[list[Draw], list[Blended]]:
        """The solid draws, which blend with the ground and so must follow it, and the see-through ones."""
        if not drawing.snapshot.crowds:
            return [], []
        if self._laid_out_for != (frame := (drawing.snapshot, drawing.view, drawing.pixels)):
            self._laid_out_for = frame
            self._lay_out(drawing)
        solid, see_through = self.models.draws(drawing)
        for index, instances, count in self._batches:
            if drawing.name != "main":
                index = _CARDS if index < _CARDS + drawing.is_shadow else _SPECK
            level, defines = self._levels[index], _DEFINES[index]
            state = {"cull_back_faces": not defines, "blend": level.blends}
            pipeline = drawing.pipeline("crowd", VERTEX, INSTANCE, *defines, **state)
            solid.append(Draw(pipeline, level.vertices, 3 * level.triangles, level.indices, instances, count))
        return solid, see_through

    def _lay_out(self, drawing: Pass) -> None:
        if not self._levels:
            figures = zombie.detailed(), zombie.blocky(), zombie.cards(), zombie.speck()
            self._levels = [_Level(self._device, figure, not self._quality.per_pixel_lighting) for figure in figures]
        rows, distances = self._figures_in_view(drawing)
        triangles = [level.triangles for level in self._levels]
        ends = level_ends(distances, drawing.pixels, triangles, self._quality.crowd_triangles)
        if ends[_CARDS]:  # specks hide too little of each other for their order to matter
            rows = rows.take(nearest_first(remoteness(rows, distances, drawing.view)), axis=0)
        self._batches = [
            (index, self._buffers[index].write(rows[start:end]), end - start)
            for index, (start, end) in enumerate(zip([0, *ends], ends, strict=False))
            if end > start
        ]

    def _figures_in_view(self, drawing: Pass) -> tuple[Floats, Floats]:
        """The instances and distances of all who aren't drawn as a model."""
        rows = []
        distances = []
        dressed = sum(crowd.model is not None for crowd in drawing.snapshot.crowds)
        margin = _SHADOWED_MARGIN if self._quality.per_pixel_lighting else _MARGIN
        self.models.added.clear()
        for crowd in drawing.snapshot.crowds:
            agents, away = in_view(crowd, drawing.view, margin)
            tint = UNTINTED
            if model := self.models.model_of(crowd):
                budget = _MODEL_BUDGETS * self._quality.crowd_triangles // dressed
                rest = self.models.add(model, crowd, agents, away, drawing, budget)
                agents = agents[rest]
                away = away[rest]
                tint = self.models.tint(model)
            rows.append(instances_of(crowd, agents, tint))
            distances.append(away)
        return (rows[0], distances[0]) if len(rows) == 1 else (np.concatenate(rows), np.concatenate(distances))


@dataclass(frozen=True, eq=False)
class Fit:
    feet: Floats
    height: float
    colour: Floats
    """Its average."""


@dataclass(eq=False)
class CrowdModel:
    source: Model
    """Holding it keeps it on the GPU."""
    gpu: GpuModel
    fit: Fit
    texture: str
    """The game's picture that a made model wears."""
    cycles: dict[object, "_Cycles"] = field(default_factory=dict)


class _Cycles(NamedTuple):
    joints: Floats
    """`PHASES` poses for each state in turn."""
    attack_seconds: float | None
    death_seconds: float | None
    """Each is None if there is no such clip."""


class CrowdModels:
    """Users' models in place of the built-in figure. A horde's agents share a few poses, worked out once."""

    def __init__(self, device: Device, store: ModelStore, materials: Materials, jobs: JobRunner) -> None:
        self._store = store
        self._materials = materials
        self._jobs = jobs
        self._batches = ModelBatches(device)
        self._measuring = weakref.WeakKeyDictionary[Asset, tuple[Model, Pending[Fit]]]()
        self._models = weakref.WeakKeyDictionary[Asset, CrowdModel]()
        self.added: list[tuple[GpuModel, Floats, Floats | None, Ints | None, Style]] = []
        """What `ModelBatches.add` takes, which each pass gives it afresh."""

    def update(self, crowds: Sequence[CrowdView], wait: bool) -> None:
        for asset in {crowd.model for crowd in crowds}:
            if not isinstance(asset, Asset) or not asset.imported:
                continue
            source = asset.drawn(asset.imported.model)
            if asset in self._models and self._models[asset].source is source:
                continue
            if asset not in self._measuring or self._measuring[asset][0] is not source:
                self._measuring[asset] = source, self._jobs.submit(_measure(source))
            if (gpu := self._store.get(source, wait)) and (wait or self._measuring[asset][1].done()):
                self._models[asset] = CrowdModel(source, gpu, self._measuring.pop(asset)[1].result(), asset.texture)

    def model_of(self, crowd: CrowdView) -> CrowdModel | None:
        return self._models.get(crowd.model) if isinstance(crowd.model, Asset) else None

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
            cycles = _cycles(model, crowd)
            rows = _placed(crowd, agents[near], model.fit, topples=not cycles or cycles.death_seconds is None)
            texture = self._texture(model)
            style = Style(texture, texture.alpha_within((0, 0, 1, 1))) if texture else Style()
            if cycles:
                used, poses = np.unique(_phases(crowd, agents[near], cycles), return_inverse=True)
                self.added.append((model.gpu, rows, cycles.joints[used], poses, style))
            else:
                self.added.append((model.gpu, rows, None, None, style))
        left = np.ones(len(agents), bool)
        left[near] = False
        return left

    def draws(self, drawing: Pass) -> tuple[list[Draw], list[Blended]]:
        for batch in self.added:
            self._batches.add(*batch)
        return self._batches.take_draws(drawing)

    def tint(self, model: CrowdModel) -> int:
        """As 0xRRGGBB, for the built-in figures that stand in for it."""
        texture = self._texture(model)
        colour = model.fit.colour * (texture.colour_at(0.5) if texture else 1)
        return int(pack_colours(np.rint(colour * 255).astype(np.uint8)))

    def _texture(self, model: CrowdModel) -> GpuTexture | None:
        return self._materials.texture(model.texture) if model.texture else None


def _cycles(model: CrowdModel, crowd: CrowdView) -> _Cycles | None:
    assert isinstance(crowd.model, Asset)
    named = [name for name in crowd.clips if name]
    crowd.model.warn_of_missing("animation", named)
    borrowed = {name: crowd.model.borrowed(name) for name in named}
    if not (animator := model.gpu.animator):
        return None
    animator.skeleton.learn(named, borrowed.get)
    known = animator.skeleton.animations
    if (key := (crowd.clips, *map(known.get, named))) not in model.cycles:
        walk, attack, death = (_chosen(*pair, known) for pair in zip(crowd.clips, _CLIP_WORDS, strict=True))
        walk = walk or next((name for name in known if name not in (attack, death)), None)
        clips = (walk, True), (attack or walk, True), (death or walk, False)
        joints = np.concatenate([animator.cycle(name, PHASES, loop) for name, loop in clips])
        lengths = (max(known[name].seconds, 1e-3) if name else None for name in (attack, death))
        model.cycles[key] = _Cycles(joints, *lengths)
    return model.cycles[key]


def _chosen(name: str | None, words: Sequence[str], known: Collection[str]) -> str | None:
    if name in known:
        return name
    starts = {each: re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", each).lower().split() for each in sorted(known, key=len)}
    return next((each for word in words for each in starts if any(one.startswith(word) for one in starts[each])), None)


def _phases(crowd: CrowdView, agents: Ints, cycles: _Cycles) -> Ints:
    """Each agent's place among the `joints`. A long death is played quickly enough to end before the body sinks."""
    state = crowd.state[agents]
    since = crowd.state_seconds[agents]
    turns = crowd.walked[agents] / (_STRIDE_METRES[crowd.look[agents]] * crowd.size[agents])
    turns += since * (state == ATTACKING)
    phases = ((turns * PHASES).astype(np.int32) + crowd.variety[agents]) % PHASES
    if cycles.attack_seconds:
        blows = (since / cycles.attack_seconds * PHASES).astype(np.int32) % PHASES
        phases = np.where(state == ATTACKING, ATTACKING * PHASES + blows, phases)
    if cycles.death_seconds:
        share = np.minimum(since / min(cycles.death_seconds, DYING_SECONDS - _SINKING_SECONDS), 1)
        phases = np.where(state == DYING, DYING * PHASES + (share * (PHASES - 1)).astype(np.int32), phases)
    return np.asarray(phases)


def _placed(crowd: CrowdView, agents: Ints, fit: Fit, topples: bool) -> Floats:
    """Rows for `ModelBatches`. The dying sink, and may first topple backward, in time with the built-in figure."""
    size = crowd.size[agents]
    x, z = crowd.heading[agents].T
    dead_for = crowd.state_seconds[agents] * (crowd.state[agents] == DYING)
    down_for = crowd.down_seconds[agents]
    # As in crowd.glsl. One that dies while it is down stays there.
    rises = np.where(dead_for > 0, down_for - dead_for < DOWN_SECONDS, np.clip((DOWN_SECONDS - down_for) * 2, 0, 1))
    fallen = np.maximum(np.minimum(dead_for * dead_for * 2.6, 1), np.minimum(down_for * 3, 1) * rises)
    fallen *= topples | (dead_for == 0)
    sunk = np.maximum(dead_for - (DYING_SECONDS - _SINKING_SECONDS), 0)
    cos, sin = np.cos(fallen * 1.55), np.sin(fallen * 1.55)
    turn = np.array([(z, -sin * x, cos * x), (0 * x, cos, sin), (-x, -sin * z, cos * z)])
    turn = np.moveaxis(turn * (size * (AGENT_METRES / fit.height)), 2, 0)
    rows = np.zeros((len(agents), 4, 4), np.float32)
    rows[:, :3, :3], rows[:, :3, 3] = turn, turn @ -fit.feet
    rows[:, :3:2, 3] += crowd.position[agents]
    rows[:, 1, 3] += crowd.height[agents] + (fallen * 0.15 - sunk * sunk) * size
    rows[:, 3, :3] = 1 + 2 * np.clip(1.3 - crowd.hurt_seconds[agents, None] * 7, 0, 1)
    return rows.reshape(-1, 16)


def _measure(model: Model) -> Job[Fit]:
    low, high = bounds_of(model)
    total = np.zeros(3)
    area = 1e-30
    for part in posed_parts(model):
        material = model.materials[part.material]
        step = len(part.triangles) // _COLOUR_SAMPLES + 1
        triangles = part.triangles[::step]
        a, b, c = part.positions[triangles.T].astype(np.float64)
        areas = np.sqrt((np.cross(b - a, c - a) ** 2).sum(axis=1)) * step
        colours = np.tile(to_srgb(material.colour[:3]), (len(triangles), 1))
        if part.colours is not None:
            colours = colours * part.colours[triangles, :3].mean(axis=1) / 255
        if material.image is not None and part.uvs is not None:
            pixels = model.images[material.image].rgba
            u, v = part.uvs[triangles].mean(axis=1).T % 1
            texels = pixels[(v * (len(pixels) - 1)).astype(int), (u * (pixels.shape[1] - 1)).astype(int), :3]
            colours = colours * texels / 255
        total += areas @ colours
        area += areas.sum()
        yield 0.5
    # Its origin is where it stands, unless that lies outside it.
    feet = np.where((low <= 0) & (high >= 0), 0, (low + high) / 2)
    feet[1] = low[1]
    return Fit(feet, max(high[1] - low[1], (high - low).max() / 4, 1e-9), np.clip(total / area, 0, 1))


def in_view(crowd: CrowdView, view: View, margin: float) -> tuple[Ints, Floats]:
    """The agents within `margin` times their size of the picture, and how far away each would look at size 1."""
    right, up, forward = view.directions
    x, y, z = view.eye
    planes = []
    for tangent, side in (view.lens.across, right), (view.lens.up, up):
        length = math.hypot(tangent, 1)
        planes += [[(tangent * f + way * s) / length for f, s in zip(forward, side, strict=True)] for way in (1, -1)]
    flat = np.array([(a, c, b * (AGENT_METRES / 2 - y) - a * x - c * z) for a, b, c in (forward, *planes)], np.float32)
    distances = flat[:, :2] @ crowd.position.T
    distances += flat[:, 2:]
    if crowd.height.any():
        distances += np.array([(b,) for _, b, _ in (forward, *planes)], np.float32) * crowd.height
    seen = np.flatnonzero(distances.min(axis=0) > crowd.size * np.float32(-margin))
    away = np.abs(distances[0]) / crowd.size
    return seen, away if len(seen) == len(away) else away.take(seen)


def remoteness(positions: Floats, distances: Floats, view: View) -> Floats:
    """Detail that is short goes to those near the camera or its subject, which is where the player looks."""
    if view.subject is None:
        return distances
    x, z = positions[:, 0] - np.float32(view.subject[0]), positions[:, 1] - np.float32(view.subject[2])
    return np.asarray(np.minimum(distances, np.sqrt(x * x + z * z)))


def nearest_first(distances: Floats) -> Ints:
    """Short integers are sorted in linear time."""
    return np.minimum(distances * _STEPS_PER_METRE, 65535).astype(np.uint16).argsort(kind="stable")


def instances_of(crowd: CrowdView, agents: Ints, tint: int) -> Floats:
    """(n, 13). A `tint` of 0xRRGGBB replaces all the figure's colours."""
    rows = np.empty((len(agents), 13), np.float32)
    traits = crowd.variety.astype(np.uint16) << _VARIETY_SHIFT | (crowd.look << _LOOK_SHIFT | crowd.state)
    timing = crowd.walked, crowd.speed, crowd.state_seconds, crowd.hurt_seconds
    picked = slice(None) if len(agents) == len(crowd) else agents
    for index, column in enumerate((*crowd.position.T, *crowd.heading.T, *timing, crowd.size, traits)):
        rows[:, index] = column[picked]
    rows[:, 10] = tint
    rows[:, 11], rows[:, 12] = crowd.height[picked], crowd.down_seconds[picked]
    return rows


def level_ends(distances: Floats, pixels: float, triangles: Sequence[int], budget: int) -> list[int]:
    """Where each of the four levels ends, nearest first. `budget` is for triangles beyond those of the last level.

    A few close figures come first, then limbs for everyone, and what is left goes on detail again.
    """
    wanted = [int(np.count_nonzero(distances < limit)) for limit in AGENT_METRES * pixels / LEAST_PIXELS]
    ends = [0, 0, 0, len(distances)]
    if not any(wanted):
        return ends

    def spent() -> int:
        return sum(ends[level] * (triangles[level] - triangles[level + 1]) for level in range(3))

    def promote(level: int, allowance: float) -> None:
        # Those who are promoted may come from any coarser level, at a price that depends on which.
        for coarser in range(level + 1, 4):
            price = triangles[level] - triangles[coarser]
            count = max(min(min(wanted[level], ends[coarser]) - ends[level], int(allowance // price)), 0)
            allowance -= count * price
            for between in range(level, coarser):
                ends[between] += count

    for level, share in enumerate(_NEAR_SHARES):
        promote(level, budget * share)
    for level in (2, 1, 0):
        promote(level, budget - spent())
    return ends
