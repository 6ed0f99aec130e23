"""Entities as a table of poses and colours. All else about one is its look, which many may share."""

import itertools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from glowtown.core import checks
from glowtown.core.poses import IDENTITY
from glowtown.net.tables import Numbers, Table, TableReader, fixed
from glowtown.net.wire import typed
from glowtown.world.entities import Entities, Light
from glowtown.world.playback import Playback

ENTITY_COLUMNS = 14
"""Position, rotation, scale (the bits of a float32), colour and look."""
STEPS_A_METRE = 1024
_POSE_STEPS = np.array([STEPS_A_METRE] * 3 + [8192] * 4)
_DEEPEST_FADE = 4
_MOST_ENTITIES = 1_000_000


class EntitySource:
    """Finds what has changed by comparing whole columns, so that still entities cost little."""

    def __init__(self, entities: Entities, name_of: Callable[[object], str]) -> None:
        self.table = Table(np.zeros(0, np.int32), np.zeros((0, ENTITY_COLUMNS), np.int32))
        self.looks: dict[str, Any] = {}
        """By number, as text."""
        self._entities, self._name_of = entities, name_of
        self._columns: list[Numbers] = [np.zeros(0, np.int64), np.zeros((0, 10)), np.zeros((0, 3))]
        self._parts: list[dict[int, Any]] = [{} for _ in self._parts_now()]
        self._look_of: Numbers = np.zeros(0, np.int32)
        self._numbers: dict[tuple[Any, ...], int] = {}
        self._counter = itertools.count(1)

    def update(self) -> None:
        entities = self._entities
        columns, restyled = [entities.ids, entities.poses, entities.visuals.colours], self._restyled()
        if restyled:
            self._restyle(restyled)
        elif all(map(np.array_equal, columns, self._columns)):
            return
        self._columns = [column.copy() for column in columns]
        rows = np.array(np.flatnonzero(entities.ids))
        rows = rows[np.argsort(entities.ids[rows], kind="stable")]
        poses, colours = entities.poses.take(rows, axis=0), entities.visuals.colours.take(rows, axis=0)
        scales = poses[:, 7:].clip(-1e9, 1e9).astype(np.float32).view(np.int32)
        numbers = np.column_stack([fixed(poses[:, :7], _POSE_STEPS), scales, fixed(colours, 255), self._look_of[rows]])
        self.table = Table(entities.ids[rows].astype(np.int32), numbers)

    def _parts_now(self) -> list[dict[int, Any]]:
        entities, (models, hidden) = self._entities, self._entities.visuals.shown()
        labels = entities.names.of_row, entities.tags.of_row
        return [models, dict.fromkeys(hidden, True), entities.visuals.playbacks, entities.lights, *labels]

    def _restyled(self) -> set[int]:
        ids, added = self._entities.ids, len(self._entities.ids) - len(self._look_of)
        if added:
            self._look_of = np.pad(self._look_of, (0, added))
        rows = set(np.flatnonzero(ids != np.pad(self._columns[0], (0, added))).tolist())
        for index, (now, before) in enumerate(zip(self._parts_now(), self._parts, strict=True)):
            if now != before:
                rows |= {row for row, part in now.items() if before.get(row) is not part} | (before.keys() - now.keys())
                self._parts[index] = now.copy()
        return rows

    def _restyle(self, rows: set[int]) -> None:
        for row in rows:
            model, hidden, playback, light, names, tags = (part.get(row) for part in self._parts)
            lit = light and (light.colour, light.reach)
            look = model and self._name_of(model), bool(hidden), _played(playback), lit, names or (), tags or ()
            if look not in self._numbers:
                self._numbers[look] = next(self._counter)
            self._look_of[row] = self._numbers[look]
        used = set(self._look_of.tolist())
        self._numbers = {look: number for look, number in self._numbers.items() if number in used}
        self.looks = {str(number): look for look, number in self._numbers.items()}


class EntityMirror:
    def __init__(self, entities: Entities, model_named: Callable[[str], object]) -> None:
        """Any entities of an earlier visit are removed."""
        self._entities, self._model_named = entities, model_named
        self._table = TableReader(ENTITY_COLUMNS, _MOST_ENTITIES)
        for row in entities.rows():
            entities.remove(row)

    def read(self, data: bytes, looks: Mapping[str, Any]) -> None:
        entities, before = self._entities, self._table.rows
        if not (change := self._table.read(data)):
            return
        for entity_id in change.gone.tolist():
            entities.remove(self._row(entity_id))
        ids, now = self._table.ids[change.changed].tolist(), self._table.rows[change.changed]
        poses, was_at = _poses(now), change.was_at[change.changed]
        if 0 in ids:
            raise ValueError("an entity has no id")
        for place in np.flatnonzero(was_at < 0).tolist():
            entities.add(None, tuple(poses[place]), ids[place])
        rows = np.array([self._row(entity_id) for entity_id in ids], np.intp)
        differs = np.ones(now.shape, bool)
        differs[was_at >= 0] = now[was_at >= 0] != before[was_at[was_at >= 0]]
        for place in np.flatnonzero(differs[:, 10:].any(axis=1)).tolist():
            row = rows.item(place)
            entities.visuals.colours[row] = now[place, 10:13].clip(0, 255) / 255
            if differs[place, 13]:
                self._dress(row, *looks[str(now[place, 13])])
            entities.visuals.touch(row)
        if (moved := differs[:, :10].any(axis=1) & (was_at >= 0)).any():
            entities.poses[rows[moved], 7:] = poses[moved, 7:]
            entities.set_poses(rows[moved], poses[moved, :7])

    def _row(self, entity_id: int) -> int:
        if (row := self._entities.row_of(entity_id)) is None:
            raise ValueError("an entity that it moves has been destroyed here")
        return row

    def _dress(self, row: int, model: Any, hidden: Any, playback: Any, light: Any, names: Any, tags: Any) -> None:
        entities = self._entities
        entities.visuals.show(row, None if model is None else self._model_named(typed(model, str)), bool(hidden))
        entities.visuals.playbacks.pop(row, None)
        entities.lights.pop(row, None)
        if playing := _playback(playback):
            entities.visuals.playbacks[row] = playing
        if light:
            entities.lights[row] = Light(checks.point(light[0], "light"), checks.number(light[1], "reach", 0.01, 1000))
        entities.names.set(row, tuple(typed(name, str) for name in names))
        entities.tags.set(row, tuple(typed(tag, str) for tag in tags))


def _poses(rows: Numbers) -> Numbers:
    scales = np.ascontiguousarray(rows[:, 7:10]).view(np.float32)
    if not np.isfinite(scales).all():
        raise ValueError("an entity's scale isn't finite")
    poses = np.column_stack([rows[:, :7] / _POSE_STEPS, scales.clip(-1e9, 1e9)])
    lengths = np.sqrt((poses[:, 3:7] ** 2).sum(axis=1, keepdims=True))
    poses[:, 3:7] = np.where(lengths > 0, poses[:, 3:7] / np.maximum(lengths, 1e-9), IDENTITY[3:7])
    return poses


def _played(playback: Playback | None, depth: int = 1) -> tuple[Any, ...] | None:
    if playback is None or depth > _DEEPEST_FADE:
        return None
    before = _played(playback.before, depth + 1)
    return playback.name, playback.start_seconds, playback.loop, min(playback.fade_seconds, 1e9), before


def _playback(values: Any, depth: int = 1) -> Playback | None:
    if values is None or depth > _DEEPEST_FADE:
        return None
    name, start, loop, fade, before = values
    start, fade = checks.number(start, "start"), checks.number(fade, "fade", 0)
    return Playback(animation_name(name), start, bool(loop), fade, _playback(before, depth + 1))


def animation_name(value: object) -> str:
    """A wrong one is quoted in a warning."""
    return "".join(letter for letter in typed(value, str)[:1000] if letter.isprintable())
