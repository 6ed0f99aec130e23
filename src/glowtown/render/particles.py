"""Two bounded pools of particles, chips and puffs, which are sent to the GPU only when a burst is added."""

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.core.variety import fraction
from glowtown.gpu.device import Device, Draw, Layout, TextureId, upload
from glowtown.render.blending import Blended
from glowtown.render.instances import UNIT_SQUARE, Instances
from glowtown.render.materials import Materials
from glowtown.render.passes import Pass
from glowtown.render.props import VERTEX, shape
from glowtown.world.particles import Burst
from glowtown.world.snapshot import Snapshot
from glowtown.world.world import TICK_SECONDS

POOLS = {"chip": 3000, "puff": 2000}
INSTANCE: Layout = (("float", 4),) * 5 + (("float", 1),)
_BIRTH = 3
_LIFE = 7
_GLOW = 19
_TEXTURE = 20
_COLUMNS = 21


class Particles:
    def __init__(self, device: Device, materials: Materials) -> None:
        self._materials = materials
        self._chips = Instances(device, shape(divisions=1))
        self._card = upload(device, "vertices", np.pad(UNIT_SQUARE - 0.5, ((0, 0), (0, 4))))
        self.rows: dict[str, Floats] = {kind: np.empty((0, _COLUMNS), np.float32) for kind in POOLS}
        self._textures: dict[tuple[str, bool], int] = {("", False): 0}
        """The number of each picture, with whether it is crisp."""
        self._batches: dict[str, list[tuple[str, bool, Floats]]] = {kind: [] for kind in POOLS}
        self._newest = 0

    def update(self, snapshot: Snapshot) -> None:
        fresh = [(number, tick, burst) for number, tick, burst in snapshot.bursts if number > self._newest]
        self._newest = fresh[-1][0] if fresh else self._newest
        for kind, rows in self.rows.items():
            added = [self._rows_of(burst, number, tick) for number, tick, burst in fresh if burst.kind == kind]
            if not (added or len(rows)):
                continue
            alive = rows[:, _BIRTH] + rows[:, _LIFE] > snapshot.seconds
            if added or 2 * np.count_nonzero(alive) < len(rows):
                rows = np.concatenate([rows[alive], *added])[-POOLS[kind] :]
                self.rows[kind] = rows = rows[np.argsort(rows[:, _GLOW] > 0, kind="stable")]  # fire shows through smoke
                used = np.unique(rows[:, _TEXTURE]).tolist()
                textures = [(texture, number) for texture, number in self._textures.items() if number in used]
                self._batches[kind] = [(*texture, rows[rows[:, _TEXTURE] == number]) for texture, number in textures]

    def chips(self, drawing: Pass) -> list[Draw]:
        draws: list[Draw] = []
        for index, (path, crisp, rows) in enumerate(self._batches["chip"]):
            pipeline = drawing.pipeline("particles", VERTEX, INSTANCE, *["TEXTURED"] * bool(path))
            draws += self._chips.draws(str(index), rows, pipeline, *self._texture(path, crisp))
        return draws

    def puffs(self, drawing: Pass) -> list[Blended]:
        """They cover many pixels many times over, so only their corners are lit. They sort by where they began."""
        batches = []
        for path, crisp, rows in self._batches["puff"]:
            defines = ("PUFF", "TEXTURED") if path else ("PUFF",)
            pipeline = drawing.pipelines.get("particles", defines, VERTEX, INSTANCE, depth_write=False, blend=True)
            draw = Draw(pipeline, self._card, len(UNIT_SQUARE), textures=self._texture(path, crisp))
            batches.append(Blended([draw], rows, rows[:, :3], keeps_order=True))
        return batches

    def _texture(self, path: str, crisp: bool) -> tuple[TextureId, ...]:
        return (self._materials.texture(path, crisp).id,) if path else ()

    def _rows_of(self, burst: Burst, number: int, tick: int) -> Floats:
        rows = _expand(burst, number, tick)
        rows[:, _TEXTURE] = self._textures.setdefault((burst.texture, burst.crisp), len(self._textures))
        return rows


def _expand(burst: Burst, number: int, tick: int) -> Floats:
    chance = fraction("particles", number, np.arange(burst.count)[:, None], np.arange(14))
    signed = chance * 2 - 1
    directions = signed[:, 3:6], signed[:, 6:9]
    way, axis = (each / np.sqrt((each * each).sum(axis=1, keepdims=True) + 1e-9) for each in directions)
    rows = np.empty((burst.count, _COLUMNS), np.float32)
    rows[:, :3] = burst.position + signed[:, :3] * burst.extent / 2
    rows[:, _BIRTH] = tick * TICK_SECONDS + chance[:, 9] * burst.delay
    rows[:, 4:7] = burst.velocity + way * burst.speed * (0.3 + 0.7 * chance[:, 10:11])
    rows[:, _LIFE] = burst.seconds * (0.7 + 0.3 * chance[:, 11])
    rows[:, 8:11], rows[:, 11] = np.multiply(burst.colour[:3], 0.82 + 0.18 * chance[:, 12:13]), burst.colour[3]
    rows[:, 12] = burst.size * (0.55 + 0.9 * chance[:, 13] ** 2)
    rows[:, 13:16] = burst.growth, burst.gravity, burst.floor
    rows[:, 16:19], rows[:, _GLOW] = axis, burst.glow
    return rows
