"""What a server has to tell in a tick, and each player's share of it within their bandwidth."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from glowtown.city.model import CityModel
from glowtown.city.painting import stroke_values
from glowtown.core.arrays import Float3, float3
from glowtown.net import wire
from glowtown.net.city_sync import FLOOR_COLUMNS, WALL_COLUMNS, CitySource
from glowtown.net.crowd_sync import AGENT_COLUMNS, agent_table, agents_near
from glowtown.net.entity_sync import ENTITY_COLUMNS, STEPS_A_METRE, EntitySource
from glowtown.net.notes import Groups, GroupWriter, written
from glowtown.net.player_sync import PLAYER_COLUMNS, player_table
from glowtown.net.tables import TableWriter
from glowtown.world.camera import CameraSettings
from glowtown.world.crowd import AgentTable, Kind
from glowtown.world.particles import explosion
from glowtown.world.scorches import Scorch
from glowtown.world.world import TICKS_PER_SECOND, Shot, World

MOST_EFFECTS = 64
"""Shots, and bursts, in one frame."""
_TICK_BYTES = 46_000 // TICKS_PER_SECOND
_ROW_BYTES = 2.5
_FEWEST_ROWS = 30
_NEW_ENTITIES = 2000
_DEBT_TICKS = 4


class WorldSource:
    """One level in play, as tables and notes. They are made once a tick, for everyone."""

    def __init__(self, city: CityModel, world: World, public_name: Callable[[str], str]) -> None:
        self.world = world
        self.city = CitySource(city)
        self.entities = EntitySource(world.entities, public_name)
        self.strokes = city.strokes
        self._model = city
        self._last_burst = 0
        self._old_shots: list[Shot] = []
        self._marks: tuple[Scorch, ...] = ()
        self.scorches: dict[str, Scorch] = {}

    def update(self, agents: AgentTable, kinds: Sequence[Kind]) -> None:
        world = self.world
        self.city.update()
        self.entities.update()
        self.players = player_table(world.players)
        self.agents = agent_table(agents, kinds)
        self.notes: dict[str, Any] = {
            "weather": written(world.weather, 4),
            "ponds": [written(pond) for pond in world.ponds],
            "falls": [written(fall) for fall in world.falls],
            "destroyed": self._model.walls_destroyed,
        }
        if self._marks is not world.scorches:
            self._marks = world.scorches
            self.scorches = {f"{mark.x} {mark.z} {mark.radius}": mark for mark in world.scorches}
        old = set(map(id, self._old_shots))
        shots = [shot for shot in world.shots if id(shot) not in old]
        self._old_shots = list(world.shots)
        bursts = [burst for number, _, burst in world.bursts if number > self._last_burst]
        self._last_burst = world.bursts[-1][0] if world.bursts else 0
        # A client makes a shot's fire for itself.
        implied = {(*vars(each).values(),) for shot in shots if shot.hit for each in explosion(shot.end, shot.radius)}
        self.shots = [written(shot, 2) for shot in shots]
        self.bursts = [written(burst, 2) for burst in bursts if (*vars(burst).values(),) not in implied]

    def watched(self, seat: int, camera: CameraSettings) -> Float3:
        if camera.mode == "placed":
            return camera.target
        if camera.held_eye:
            return camera.held_eye
        row = self.world.entities.row_of(camera.subject or 0)
        seat = camera.player_among(len(self.world.players), seat)
        return float3(self.world.players.position[seat] if row is None else self.world.entities.poses[row, :3])


class Replicator:
    """One player's view of one level. A frame may be skipped, and the next then makes up for it."""

    def __init__(self, source: WorldSource) -> None:
        self.source = source
        self._players, self._walls, self._floors, self._entities, self._agents = map(
            TableWriter, (PLAYER_COLUMNS, WALL_COLUMNS, FLOOR_COLUMNS, ENTITY_COLUMNS, AGENT_COLUMNS)
        )
        self._groups = GroupWriter()
        self._strokes_sent = 0
        self._credit = 0
        """Bytes in hand, or overspent."""

    def frame(self, seat: int, camera: CameraSettings, acted_on: int, notes: dict[str, Any]) -> wire.Frame:
        """Moves of entities and agents take what bandwidth the rest has left, the nearest most often."""
        source = self.source
        place = source.watched(seat, camera)
        world = source.notes | {"camera": (*vars(camera).values(),)}
        damage: Groups = {"inner": source.city.inner, "wrecks": source.city.wrecks, "scorches": source.scorches}
        notes = notes | self._groups.changes({"world": world, "looks": source.entities.looks, **damage})
        if strokes := source.strokes[self._strokes_sent :]:
            notes["strokes"] = self._strokes_sent, [*map(stroke_values, strokes)]
            self._strokes_sent += len(strokes)
        effects = {"shots": source.shots, "bursts": source.bursts}
        notes |= {name: list(deque(each, MOST_EFFECTS)) for name, each in effects.items() if each}
        rows = max(int((_TICK_BYTES + self._credit / _DEBT_TICKS) / _ROW_BYTES), _FEWEST_ROWS)
        entities = source.entities.table
        agents, agent_weights = agents_near(source.agents, place)
        x, z = (entities.rows[:, axis] / np.float32(STEPS_A_METRE) - place[axis] for axis in (0, 2))
        entity_rows = max(rows // (4 if len(agents.ids) else 2), _FEWEST_ROWS)
        tables = (
            self._players.write(source.players),
            self._walls.write(source.city.walls),
            self._floors.write(source.city.floors),
            self._entities.write(entities, entity_rows, 1 / (np.sqrt(x * x + z * z) + 10), _NEW_ENTITIES),
            self._agents.write(agents, rows, agent_weights),
        )
        return wire.Frame(source.world.tick, acted_on, notes, tables)

    def spend(self, sent_bytes: int) -> None:
        """A debt is forgiven beyond a point, or a big first frame would hold everything still for seconds."""
        self._credit = min(max(self._credit + _TICK_BYTES - sent_bytes, -10 * _TICK_BYTES), 2 * _TICK_BYTES)
