"""Agents as a table. A client hears of the near ones often and of the far ones seldom, and glides them in between."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from glowtown.core.arrays import Float3
from glowtown.net.tables import Numbers, Table, TableReader, reordered
from glowtown.world.crowd import DYING, LOOKS, AgentTable, Clips, CrowdView, Kind
from glowtown.world.playback import animation_name
from glowtown.world.world import TICK_SECONDS

AGENT_COLUMNS = 12
_X, _Z, _Y, _HEADING, _STATE, _STATE_TICK, _HURT_TICK, _DOWN_TICK, _LOOK, _SIZE, _VARIETY, _HORDE = range(AGENT_COLUMNS)
SIGHT_METRES = 160.0
MOST_SEEN = 8000
_STEPS_A_METRE = 32
_HEADINGS = 32
_LONGEST_GLIDE_TICKS = 20
_LONGEST_GLIDE_METRES = 12
_TURN_SHARE = 0.3


def agent_table(agents: AgentTable, kinds: Sequence[Kind]) -> Table:
    rows = np.empty((len(agents), AGENT_COLUMNS), np.int32)
    rows[:, :2] = np.rint(agents.position.T * _STEPS_A_METRE).clip(-2e9, 2e9)
    rows[:, _HEADING] = np.rint(np.arctan2(*agents.heading) * (_HEADINGS / math.tau))
    rows[:, _STATE], rows[:, _STATE_TICK], rows[:, _HORDE] = agents.state, agents.state_tick, agents.horde
    rows[:, _Y] = np.rint(agents.height * _STEPS_A_METRE)
    rows[:, _HURT_TICK], rows[:, _DOWN_TICK] = np.maximum(agents.hurt_tick, 0), np.maximum(agents.down_tick, 0)
    rows[:, _LOOK] = np.array([LOOKS.index(kind.look) for kind in kinds]).take(agents.kind)
    rows[:, _SIZE] = np.array([round(kind.size * 100) for kind in kinds]).take(agents.kind)
    rows[:, _VARIETY] = agents.variety(slice(None))
    return Table(agents.id.copy(), rows)


def agents_near(table: Table, place: Float3) -> tuple[Table, Numbers]:
    """Those in sight, and how much each matters."""
    x, z = (table.rows[:, axis].astype(np.float32) / _STEPS_A_METRE - place[2 * axis] for axis in (_X, _Z))
    metres = np.sqrt(x * x + z * z)
    near = np.flatnonzero(metres < SIGHT_METRES)
    if len(near) > MOST_SEEN:
        near = np.sort(near[np.argpartition(metres[near], MOST_SEEN)[:MOST_SEEN]])
    return table if len(near) == len(metres) else table.part(near), 1 / (metres[near] + 3)


def read_clips(walk: object, attack: object, death: object) -> Clips:
    return Clips(*(None if name is None else animation_name(name) for name in (walk, attack, death)))


class CrowdMirror:
    def __init__(self) -> None:
        self.models: Mapping[int, tuple[object, Clips]] = {}
        """The model and the clips of each horde that has its own."""
        self._table = TableReader(AGENT_COLUMNS, MOST_SEEN)
        self._tick = 0
        self._position, self._step = (np.zeros((0, 3), np.float32) for _ in range(2))
        """x, z and height."""
        self._heading = np.zeros((0, 2), np.float32)
        self._walked, self._speed, self._ticks_left, self._unheard_ticks = (np.zeros(0, np.float32) for _ in range(4))

    def read(self, data: bytes) -> None:
        if not (change := self._table.read(data)):
            return
        for name in ("_position", "_step", "_heading", "_walked", "_speed", "_ticks_left", "_unheard_ticks"):
            setattr(self, name, reordered(getattr(self, name), change.was_at))
        # Its next news will take about as long as this did.
        self._ticks_left[change.changed] = np.minimum(self._unheard_ticks[change.changed] + 1, _LONGEST_GLIDE_TICKS)
        self._unheard_ticks[change.changed] = 0
        goal, heading = self._goals()
        jumps = (change.was_at < 0) | (np.abs(goal - self._position).max(axis=1) > _LONGEST_GLIDE_METRES)
        self._position[jumps], self._heading[jumps] = goal[jumps], heading[jumps]

    def advance(self, tick: int) -> None:
        """Once in each of the client's ticks."""
        goal, heading = self._goals()
        self._tick = tick
        self._step[:] = (goal - self._position) / np.maximum(self._ticks_left, 1)[:, None]
        self._position += self._step
        self._heading += (heading - self._heading) * np.float32(_TURN_SHARE)
        metres = np.hypot(self._step[:, 0], self._step[:, 1])
        self._walked += metres
        self._speed += (metres / np.float32(TICK_SECONDS) - self._speed) * np.float32(_TURN_SHARE)
        self._ticks_left -= 1
        self._unheard_ticks += 1

    def views(self, blend: float) -> tuple[CrowdView, ...]:
        """The hordes with the built-in figure share one."""
        hordes = self._table.rows[:, _HORDE]
        plain = np.flatnonzero(~np.isin(hordes, list(self.models)))
        groups = [
            (plain, (None, Clips())),
            *((np.flatnonzero(hordes == key), worn) for key, worn in self.models.items()),
        ]
        return tuple(self._view(places, np.float32(1 - blend), *worn) for places, worn in groups if len(places))

    def _view(self, places: Numbers, back: np.float32, model: object, clips: Clips) -> CrowdView:
        rows = self._table.rows.take(places, axis=0)
        speed = self._speed[places]
        heading = self._heading.take(places, axis=0) + np.float32(1e-6)

        def seconds_since(ticks: Numbers) -> Numbers:
            seconds: Numbers = np.maximum(self._tick - ticks.astype(np.float64) - back, 0) * TICK_SECONDS
            return seconds.astype(np.float32)

        position = self._position.take(places, axis=0) - self._step.take(places, axis=0) * back
        hurt, down = (
            seconds_since(np.where(rows[:, at] > 0, rows[:, at], -(10**6))) for at in (_HURT_TICK, _DOWN_TICK)
        )
        return CrowdView(
            position[:, :2],
            heading / np.hypot(heading[:, :1], heading[:, 1:]),
            self._walked[places] - speed * (back * np.float32(TICK_SECONDS)),
            speed,
            rows[:, _STATE].clip(0, DYING).astype(np.uint8),
            seconds_since(rows[:, _STATE_TICK]),
            hurt,
            rows[:, _LOOK].clip(0, len(LOOKS) - 1).astype(np.uint8),
            (rows[:, _SIZE].clip(10, 1000) / 100).astype(np.float32),
            rows[:, _VARIETY].astype(np.uint8),
            position[:, 2],
            down,
            model,
            clips,
        )

    def _goals(self) -> tuple[Numbers, Numbers]:
        rows = self._table.rows
        angle = rows[:, _HEADING].astype(np.float32) * np.float32(math.tau / _HEADINGS)
        return rows[:, :3].astype(np.float32) / _STEPS_A_METRE, np.column_stack([np.sin(angle), np.cos(angle)])
