"""The things that a game places: their poses as columns, their components, and what they belong to."""

import json
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Floats, Ints, float3
from glowtown.core.colour import has_alpha, parse_colour, to_linear
from glowtown.core.fields import checked, settings_of, with_fields
from glowtown.core.plain_data import plain_copy
from glowtown.core.poses import IDENTITY, POSITION, Pose, to_local, to_world
from glowtown.level.components import COMPONENTS, AnimationSettings, plain_look
from glowtown.world.moved_rows import MovedRows
from glowtown.world.playback import Playback
from glowtown.world.visuals import Group, Visuals

MOST_ENTITIES = 1_000_000
DEEPEST_FAMILY = 100
_MOST_DATA_BYTES = 64 << 20
_ENTRY_BYTES = 100
POSE_BYTES = 80
read_position = struct.Struct("3d").unpack_from
"""From `pose_bytes`, at a row times `POSE_BYTES`. For one entity, it is several times quicker than NumPy."""
_write_position = struct.Struct("3d").pack_into
_write_pose = struct.Struct("10d").pack_into


@dataclass
class Labels:
    """An index from names, or from tags, to rows and back. Both keep the order in which they were given."""

    rows: dict[str, dict[int, None]] = field(default_factory=dict)
    of_row: dict[int, tuple[str, ...]] = field(default_factory=dict)

    def set(self, row: int, labels: tuple[str, ...]) -> None:
        for label in self.of_row.pop(row, ()):
            if label not in labels:
                del self.rows[label][row]
                if not self.rows[label]:
                    del self.rows[label]
        if labels:
            self.of_row[row] = tuple(dict.fromkeys(labels))
        for label in labels:
            self.rows.setdefault(label, {})[row] = None


class EntityData:
    """The values that entities keep, by row. They lie outside Lua's memory, and so have a limit of their own."""

    def __init__(self) -> None:
        self._texts: dict[int, dict[str, str]] = {}
        """As JSON, so that each reader gets a copy."""
        self._bytes = 0

    def get(self, row: int, key: str) -> Any:
        return json.loads(self._texts.get(row, {}).get(key, "null"))

    def of(self, row: int) -> dict[str, Any]:
        return {key: self.get(row, key) for key in self._texts.get(row, ())}

    def update(self, row: int, values: Mapping[str, Any]) -> None:
        """None removes a key."""
        kept = self._texts.setdefault(row, {})
        for key, value in values.items():
            text = "" if value is None else json.dumps(plain_copy(value))
            total = self._bytes + _cost(key, text) - _cost(key, kept.get(key, ""))
            if total > _MOST_DATA_BYTES:
                raise ValueError(f"Entities can keep {_MOST_DATA_BYTES >> 20} MiB of data between them, and no more.")
            self._bytes = total
            kept[key] = text
            if not text:
                del kept[key]

    def forget(self, row: int) -> None:
        self._bytes -= sum(_cost(*entry) for entry in self._texts.pop(row, {}).items())


def _cost(key: str, text: str) -> int:
    return len(key) + len(text) + _ENTRY_BYTES if text else 0


class Entities:
    """Rows are reused, and ids are not. A tick costs nothing for those that don't move."""

    def __init__(self) -> None:
        self.poses: Floats = np.empty((0, 10))
        """By row, in the world: position, rotation and scale. Write them with `place`, `place_many` or `set_poses`."""
        self.pose_bytes = self.poses.data
        self._before: Floats = np.empty((0, 10))
        self._before_bytes = self._before.data
        self.ids: Ints = np.empty(0, np.int64)
        """By row, and 0 while it is free."""
        self.next_id = 1
        self.revision = 0
        """Rises whenever a component is set."""
        self.revisions: Ints = np.empty(0, np.int64)
        """By row: the revision at which it was made, or last had one set."""
        self._components: dict[int, dict[str, Any]] = {}
        self.data = EntityData()
        # These follow from the components, in the form that their readers need.
        self.visuals = Visuals()
        self.names = Labels()
        self.tags = Labels()
        self.lights: dict[int, tuple[float, ...]] = {}
        """By row: the reach, and then the colour, which is linear and multiplied by its strength."""
        self.parents: dict[int, int] = {}
        self.children: dict[int, dict[int, Pose]] = {}
        """By row: the rows of its children, and their poses within it."""
        self.bones: dict[int, Pose] = {}
        """By row, for a child on a bone: that bone's pose within the parent. Its own pose is within the bone."""
        self.rows_by_id: dict[int, int] = {}
        self.removals = 0
        """Rises whenever a row is freed."""
        self._free: list[int] = []
        self._just_placed = set[int]()
        self._readers: list[MovedRows] = []
        self._placed = MovedRows(self._just_placed, self._readers)
        self._new = set[int]()
        """Made in this tick, so there is nowhere that they came from."""
        self._moved: list[Ints] = []
        self._unreported = MovedRows(self._just_placed, self._readers)
        self._watchers: list[MovedRows] = []

    def __len__(self) -> int:
        return len(self.rows_by_id)

    @property
    def before(self) -> Floats:
        """The poses as they were when this tick began."""
        self._report_moves()
        return self._before

    def rows(self) -> list[int]:
        """From the oldest."""
        return list(self.rows_by_id.values())

    def row_of(self, entity_id: int) -> int | None:
        return self.rows_by_id.get(entity_id)

    def watch_moves(self) -> MovedRows:
        """A reader's own note of each row that is added, removed, posed, shown or hidden, or whose family changes."""
        self._watchers.append(moved := MovedRows(self._just_placed, self._readers))
        return moved

    def add(self, model: object = None, pose: Pose = IDENTITY, entity_id: int | None = None, named: str = "") -> int:
        """Returns its row. Only a saved game chooses an id. `named` is the model's name, for a look that is plain."""
        if len(self.rows_by_id) >= MOST_ENTITIES:
            raise ValueError(f"There are already {MOST_ENTITIES:,} entities, which is the limit. Destroy some.")
        if not self._free:
            self._grow(max(len(self.poses), 16))
        entity_id = entity_id or self.next_id
        if entity_id >= self.next_id:
            self.next_id = entity_id + 1
        row = self.rows_by_id[entity_id] = self._free.pop()
        self.ids[row] = entity_id
        self._components[row] = {"look": plain_look(named)} if named else {}
        self.revision += 2 if named else 1  # as if its look were set afterwards: replays check this count
        self.revisions[row] = self.revision
        _write_pose(self.pose_bytes, row * POSE_BYTES, *pose)
        _write_pose(self._before_bytes, row * POSE_BYTES, *pose)
        if model is not None:
            self.visuals.show_new(row, model)
        self._new.add(row)
        self._tell_watchers(row)
        return row

    def retire(self) -> None:
        """The level is over. Those who remember rows find that they are all gone."""
        rows = np.array(self.rows(), np.intp)
        for moved in self._watchers:
            moved.add_batch(rows)
        for index in (self.rows_by_id, self.parents, self.children):
            index.clear()

    def remove(self, row: int) -> None:
        """Any children that it still has stay where they are."""
        for child in list(self.children.get(row, ())):
            self.set_parent(child, None)
        self.set_parent(row, None)
        self.visuals.show(row, None)
        for name in [*self._components[row], "data"]:
            self.set(row, name, None)
        del self._components[row]
        for moved in (self._placed, self._unreported):
            moved.discard(row)
        self._tell_watchers(row)
        del self.rows_by_id[self.ids.item(row)]
        self.ids[row] = 0
        self.removals += 1
        self._free.append(row)

    def get(self, row: int, name: str) -> Any:
        """The settings of one of its components, other than its data."""
        return self._components[row].get(name) or COMPONENTS[name].default

    def components_of(self, row: int) -> dict[str, Any]:
        """All that it has, in the table's order."""
        own = self._components[row] | {"data": self.data.of(row)}
        return {name: own[name] for name in COMPONENTS if own.get(name)}

    def set(self, row: int, name: str, settings: Any) -> None:
        """None takes the component away. The system that runs a body, a sound or a script must be told apart."""
        default = COMPONENTS[name].default
        settings = settings or default
        if name == "look" and has_alpha(settings.colour):
            *colour, alpha = parse_colour(settings.colour)
            settings = replace(settings, colour=tuple(colour), opacity=settings.opacity * alpha)
        if name == "look" and self._watchers and settings.visible != self.get(row, name).visible:
            self._tell_watchers(row)
        if name == "data":
            self.data.forget(row)
            self.data.update(row, settings or {})
        elif settings == default:
            self._components[row].pop(name, None)
        else:
            self._components[row][name] = settings
        self._note_change(row)
        if name == "look":
            self.visuals.set_look(row, settings)
        elif name == "identity":
            self.names.set(row, (settings.name,) if settings.name else ())
            self.tags.set(row, settings.tags)
        elif name == "light" and settings:
            colour = to_linear(parse_colour(settings.colour)[:3]) * settings.strength
            self.lights[row] = settings.reach, *float3(colour)
        elif name == "light":
            self.lights.pop(row, None)
        elif name == "attachment":
            self.bones.pop(row, None)
            if settings.bone:
                self.bones[row] = IDENTITY

    def change(self, row: int, name: str, /, **values: Any) -> None:
        """Checks and sets some fields of an inline component."""
        settings = self.get(row, name)
        schema = settings_of(settings)
        checked_values = {key: checked(schema[key], value) for key, value in values.items()}
        if name == "look" and "colour" in values and has_alpha(checked_values["colour"]):
            checked_values.setdefault("opacity", 1.0)  # its alpha takes the place of the opacity that it had
        self.set(row, name, with_fields(settings, checked_values))

    def show(self, row: int, model: object) -> None:
        """Gives it another model, or with None leaves it without one. Set its look next, which counts the change."""
        self.visuals.show(row, model)
        self._tell_watchers(row)

    def play(self, row: int, playback: Playback | None) -> None:
        self.set(row, "animation", playback and AnimationSettings(playback.name))
        self.visuals.play(row, playback)

    def place(self, row: int, part: slice, values: Pose) -> None:
        """Set part of a pose, as a script does. Its children follow."""
        self.poses[row, part] = values
        self._just_placed.add(row)
        if row in self.parents or row in self.children:
            self._keep_family(row, part)

    def place_at(self, row: int, x: float, y: float, z: float) -> None:
        """As `place` does for a position, which is what scripts change most."""
        _write_position(self.pose_bytes, row * POSE_BYTES, x, y, z)
        self._just_placed.add(row)
        if row in self.parents or row in self.children:
            self._keep_family(row, POSITION)

    def read_many(self, rows: Ints, part: slice) -> Floats:
        """A copy of that part of their poses."""
        values: Floats = _as_items(self.poses[:, part])[rows].view(np.float64)
        return values.reshape(-1, part.stop - part.start)

    def place_many(self, rows: Ints, part: slice, values: Floats) -> None:
        """As `place` does for each, parents first. No row may come twice, and `rows` must never change."""
        related = []
        if self.parents and (kin := np.isin(rows, [*self.parents, *self.children], kind="table")).any():
            related = list(zip(rows[kin].tolist(), values[kin].tolist(), strict=True))
            rows = rows[~kin]
            values = values[~kin]
        _as_items(self.poses[:, part])[rows] = _as_items(np.ascontiguousarray(values))
        for moved in self._readers:
            moved.add_batch(rows)
        for row, own in sorted(related, key=lambda each: len(list(self.ancestors(each[0])))):
            self.place(row, part, own)

    def local_pose(self, row: int) -> Pose:
        """Within its parent, or in the world if it has none."""
        return self.children[self.parents[row]][row] if row in self.parents else self.poses[row].tolist()

    def place_locally(self, row: int, part: slice, values: Pose) -> None:
        """As `place` does, but within its parent."""
        if row in self.parents:
            self._set_local(row, part, values)
            self._follow_parents(self.family(row))
        else:
            self.place(row, part, values)

    def set_poses(self, rows: Ints, poses: Floats) -> None:
        """Set many positions and rotations, (n, 7), as physics does. Their children follow."""
        self.poses[rows, :7] = poses
        rows = rows.copy()
        self._note_moves(rows)
        for moved in self._watchers:
            moved.add_batch(rows)
        if self.parents:
            for row in rows.tolist():
                if row in self.parents or row in self.children:
                    self._keep_family(row, slice(0, 7))

    def take_placed(self) -> list[int]:
        """The rows that scripts, or their parents, have moved since the last call."""
        return sorted(self._placed.take_each()) if self._placed else []

    def set_parent(self, row: int, parent: int | None) -> None:
        """It stays where it is in the world."""
        if parent is not None and row in (line := [parent, *self.ancestors(parent)]):
            raise ValueError("An entity can't be the child of itself, or of one of its own children.")
        if parent is not None and len(line) + self._depth(row) > DEEPEST_FAMILY:
            raise ValueError(f"Entities can be nested only {DEEPEST_FAMILY} deep.")
        if (former := self.parents.pop(row, None)) is not None:
            del self.children[former][row]
            if not self.children[former]:
                del self.children[former]
            self._tell_watchers(row)
            self._tell_watchers(former)
            if row in self.bones and parent != former:
                self.set(row, "attachment", None)
        if parent is not None:
            self.parents[row] = parent
            self.children.setdefault(parent, {})[row] = to_local(self._origin(row), self.poses[row].tolist())
            self._tell_watchers(row)
            self._tell_watchers(parent)

    def move_bone(self, row: int, pose: Pose) -> None:
        """The bone that this child is on has moved within its parent."""
        if pose != self.bones[row]:
            self.bones[row] = pose
            self._follow_parents(self.family(row))

    def has_family(self, row: int) -> bool:
        return row in self.parents or row in self.children

    def ancestors(self, row: int) -> Iterator[int]:
        while row in self.parents:
            yield (row := self.parents[row])

    def family(self, row: int) -> list[int]:
        """The row and all below it, parents first."""
        rows = [row]
        for each in rows:
            rows += self.children.get(each, ())
        return rows

    def begin_tick(self) -> None:
        self._report_moves()
        for rows in self._moved:
            _as_items(self._before)[rows] = _as_items(self.poses)[rows]
        self._moved.clear()
        self._new.clear()

    def groups(self, blend: float = 1.0) -> list[Group]:
        """`blend` runs from 0, as the tick began, to 1, as they are now."""
        self._report_moves()
        if blend == 1 or not self._moved:
            return self.visuals.groups(self.poses)
        return self.visuals.groups_between(self._before, self.poses, blend)

    def drawn(self, blend: float = 1.0) -> list[Group]:
        """The `groups`, and then one of all that show text."""
        texts = self.visuals.texts_between(self.before, self.poses, blend)
        return [*self.groups(blend), texts] if texts else self.groups(blend)

    def _note_change(self, row: int) -> None:
        self.revision += 1
        self.revisions[row] = self.revision

    def _tell_watchers(self, row: int) -> None:
        for moved in self._watchers:
            moved.add(row)

    def _report_moves(self) -> None:
        if not self._unreported:
            return
        rows = self._unreported.take()
        if self._new:
            is_new = np.isin(rows, np.fromiter(self._new, np.intp), kind="table")
            self._before[rows[is_new]] = self.poses[rows[is_new]]
            self.visuals.touch_many(rows[is_new])
            rows = rows[~is_new]
        if len(rows):
            self._note_moves(rows)

    def _note_moves(self, rows: Ints) -> None:
        self._moved.append(rows)
        self.visuals.note_moves(rows)

    def _keep_family(self, row: int, changed: slice) -> None:
        """The rest of its local pose is kept, since a parent of no size leaves nothing to work it out from."""
        if row in self.parents:
            self._set_local(row, changed, to_local(self._origin(row), self.poses[row].tolist())[changed])
        self._follow_parents(self.family(row)[1:])

    def _set_local(self, row: int, part: slice, values: Pose) -> None:
        local = list(self.local_pose(row))
        local[part] = values
        self.children[self.parents[row]][row] = local

    def _follow_parents(self, rows: list[int]) -> None:
        for child in rows:
            self.poses[child] = to_world(self._origin(child), self.local_pose(child))
            self._just_placed.add(child)

    def _origin(self, child: int) -> Pose:
        """The pose in the world that a child's own is within."""
        parent: Pose = self.poses[self.parents[child]].tolist()
        return to_world(parent, self.bones[child]) if child in self.bones else parent

    def _depth(self, row: int) -> int:
        return 1 + max(map(self._depth, self.children.get(row, ())), default=0)

    def _grow(self, added: int) -> None:
        self._free = list(reversed(range(len(self.poses), len(self.poses) + added)))
        self.poses = np.pad(self.poses, ((0, added), (0, 0)))
        self.pose_bytes = self.poses.data
        self._before = np.pad(self._before, ((0, added), (0, 0)))
        self._before_bytes = self._before.data
        self.ids = np.pad(self.ids, (0, added))
        self.revisions = np.pad(self.revisions, (0, added))
        self.visuals.grow(added)


def _as_items(table: Floats) -> NDArray[np.void]:
    """A view with each row as one item, which NumPy gathers and scatters several times quicker."""
    return table.view(f"V{table.shape[1] * table.itemsize}")[:, 0]
