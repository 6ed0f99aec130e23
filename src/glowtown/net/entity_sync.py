"""Entities as a table of poses and colours. Their other replicated components make a look, which many may share."""

import itertools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from glowtown.core.limits import LARGEST_NUMBER
from glowtown.core.poses import IDENTITY, SCALE
from glowtown.level.components import COMPONENTS, component_values
from glowtown.level.objects import checked_object
from glowtown.net.tables import Numbers, Table, TableReader, fixed
from glowtown.net.wire import typed
from glowtown.world.entities import MOST_ENTITIES, Entities
from glowtown.world.playback import Playback
from glowtown.world.visuals import OPACITY

ENTITY_COLUMNS = 15
"""Position, rotation, scale (the bits of a float32), colour with its opacity, and look."""
STEPS_A_METRE = 1024
_POSE_STEPS = np.array([STEPS_A_METRE] * 3 + [8192] * 4)
_COLOUR = slice(10, 14)
_LOOK = 14
_REPLICATED = [name for name, component in COMPONENTS.items() if component.is_replicated]


class EntitySource:
    """Finds what has changed by comparing whole columns, so that still entities cost little."""

    def __init__(self, entities: Entities, public_name: Callable[[str], str]) -> None:
        """`public_name` gives the name by which players may load a model."""
        self.table = Table(np.zeros(0, np.int32), np.zeros((0, ENTITY_COLUMNS), np.int32))
        self.looks: dict[str, Any] = {}
        """By number, as text."""
        self._entities = entities
        self._public_name = public_name
        self._revision = 0
        self._poses: Numbers = np.zeros((0, 10))
        self._look_of: Numbers = np.zeros(0, np.int32)
        self._numbers: dict[str, int] = {}
        self._counter = itertools.count(1)

    def update(self) -> None:
        entities = self._entities
        if entities.revision != self._revision:
            self._update_looks()
        elif np.array_equal(entities.poses, self._poses):
            return
        self._poses = entities.poses.copy()
        rows = np.array(np.flatnonzero(entities.ids))
        rows = rows[np.argsort(entities.ids[rows], kind="stable")]
        poses = entities.poses.take(rows, axis=0)
        scales = poses[:, SCALE].clip(-LARGEST_NUMBER, LARGEST_NUMBER).astype(np.float32).view(np.int32)
        colours = fixed(entities.visuals.shades[rows, : OPACITY + 1], 255)
        numbers = np.column_stack([fixed(poses[:, :7], _POSE_STEPS), scales, colours, self._look_of[rows]])
        self.table = Table(entities.ids[rows].astype(np.int32), numbers)

    def _update_looks(self) -> None:
        entities = self._entities
        self._look_of = np.pad(self._look_of, (0, len(entities.ids) - len(self._look_of)))
        looks = dict(self.looks)
        for row in np.flatnonzero((entities.revisions > self._revision) & (entities.ids > 0)).tolist():
            values = component_values({name: one for name in _REPLICATED if (one := entities.get(row, name))})
            values.pop("colour", None)
            values.pop("opacity", None)
            if "model" in values:
                values["model"] = self._public_name(values["model"])
            playback = entities.visuals.playbacks.get(row)
            look = values, playback and playback.values()
            self._look_of[row] = number = self._numbers.setdefault(repr(look), next(self._counter))
            looks.setdefault(str(number), look)
        self._revision = entities.revision
        used = set(self._look_of[entities.ids > 0].tolist())
        self._numbers = {text: number for text, number in self._numbers.items() if number in used}
        self.looks = {str(number): looks[str(number)] for number in self._numbers.values()}


class EntityMirror:
    def __init__(self, entities: Entities, model_named: Callable[[str, object], object]) -> None:
        """Any entities of an earlier visit are removed. `model_named` also takes the model being replaced."""
        self._entities = entities
        self._model_named = model_named
        self._table = TableReader(ENTITY_COLUMNS, MOST_ENTITIES)
        for row in entities.rows():
            entities.remove(row)

    def read(self, data: bytes, looks: Mapping[str, Any]) -> None:
        entities = self._entities
        before = self._table.rows
        if not (change := self._table.read(data)):
            return
        for entity_id in change.gone.tolist():
            entities.remove(self._row(entity_id))
        ids = self._table.ids[change.changed].tolist()
        now = self._table.rows[change.changed]
        poses = _poses(now)
        was_at = change.was_at[change.changed]
        if 0 in ids:
            raise ValueError("an entity has no id")
        for place in np.flatnonzero(was_at < 0).tolist():
            entities.add(None, tuple(poses[place]), ids[place])
        rows = np.array([self._row(entity_id) for entity_id in ids], np.intp)
        differs = np.ones(now.shape, bool)
        differs[was_at >= 0] = now[was_at >= 0] != before[was_at[was_at >= 0]]
        for place in np.flatnonzero(differs[:, _COLOUR.start :].any(axis=1)).tolist():
            row = rows.item(place)
            if differs[place, _LOOK]:
                self._apply_look(row, *looks[str(now[place, _LOOK])])
            entities.change(row, "look", colour=(now[place, _COLOUR].clip(0, 255) / 255).tolist())
        if (moved := differs[:, : _COLOUR.start].any(axis=1) & (was_at >= 0)).any():
            entities.poses[rows[moved], 7:] = poses[moved, 7:]
            entities.set_poses(rows[moved], poses[moved, :7])

    def _row(self, entity_id: int) -> int:
        if (row := self._entities.row_of(entity_id)) is None:
            raise ValueError("an entity that it moves has been destroyed here")
        return row

    def _apply_look(self, row: int, values: Any, playback: Any) -> None:
        placed = checked_object(typed(values, dict))
        components = placed.components()
        visuals = self._entities.visuals
        self._entities.show(row, self._model_named(placed.model, visuals.model_of(row)) if placed.model else None)
        for name in _REPLICATED:
            self._entities.set(row, name, components.get(name))
        self._entities.play(row, None if playback is None else Playback.checked(*playback))


def _poses(rows: Numbers) -> Numbers:
    scales = np.ascontiguousarray(rows[:, 7:10]).view(np.float32)
    if not np.isfinite(scales).all():
        raise ValueError("an entity's scale isn't finite")
    poses = np.column_stack([rows[:, :7] / _POSE_STEPS, scales.clip(-LARGEST_NUMBER, LARGEST_NUMBER)])
    lengths = np.sqrt((poses[:, 3:7] ** 2).sum(axis=1, keepdims=True))
    poses[:, 3:7] = np.where(lengths > 0, poses[:, 3:7] / np.maximum(lengths, 1e-9), IDENTITY[3:7])
    return poses
