"""The things that move. A world is made for one play of a level, and then thrown away."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from glowtown.core.arrays import Bools, Float3, Floats, Ints
from glowtown.world.camera import CameraSettings
from glowtown.world.crowd import GRAVITY
from glowtown.world.entities import Entities
from glowtown.world.events import GameEvent
from glowtown.world.falls import Fall
from glowtown.world.particles import Burst, explosion
from glowtown.world.ponds import Basin
from glowtown.world.scorches import Scorch
from glowtown.world.tweens import Tweens
from glowtown.world.weather import Weather

TICKS_PER_SECOND = 30
TICK_SECONDS = 1 / TICKS_PER_SECOND
EYE_METRES = 1.65
WALK_SPEED = 5.5
JUMP_METRES = 1.0
NO_LEDGE = -1_000_000.0
_MOST_SHOTS = 64
_MOST_BURSTS = 600
_PLAYER_COLOURS = (
    (0.98, 0.45, 0.10), (0.12, 0.55, 1.0), (0.95, 0.25, 0.72), (0.45, 0.92, 0.15),
    (0.58, 0.33, 0.98), (0.10, 0.88, 0.82), (0.95, 0.95, 0.92), (0.86, 0.10, 0.12),
)  # fmt: skip


def player_colour(row: int) -> Float3:
    return _PLAYER_COLOURS[row % len(_PLAYER_COLOURS)]


@dataclass(frozen=True, eq=False)
class Players:
    position: Floats
    """(n, 3): their feet."""
    aim: Floats
    """(n, 3), of unit length."""
    walked: Floats
    """Metres so far, which swings their legs."""
    ready_tick: Ints
    """When each can next fire."""
    speed: Floats
    """Of a walk. A run is twice as fast."""
    enabled: Bools
    """One who isn't is neither moved nor drawn."""
    armed: Bools
    climb: Floats
    """Their upward speed, while they are in the air."""
    grounded: Bools
    ledge: Floats
    """The height of the top of the body under each, or `NO_LEDGE`. A co-op client has no bodies of its own to ask."""
    jump_height: Floats
    gravity: Floats

    @staticmethod
    def at(positions: list[Float3], aim: Float3) -> "Players":
        count = len(positions)
        return Players(
            np.array(positions, np.float64),
            aim=np.array([aim] * count, np.float64),
            walked=np.zeros(count),
            ready_tick=np.zeros(count, np.int64),
            speed=np.full(count, WALK_SPEED),
            enabled=np.ones(count, bool),
            armed=np.ones(count, bool),
            climb=np.zeros(count),
            grounded=np.ones(count, bool),
            ledge=np.full(count, NO_LEDGE),
            jump_height=np.full(count, JUMP_METRES),
            gravity=np.full(count, GRAVITY),
        )

    def put(self, row: int, position: Float3) -> None:
        """One who is moved only sideways goes on with their jump. Otherwise the next tick finds their footing."""
        if position[1] != self.position[row, 1]:
            self.climb[row] = 0
            self.grounded[row] = not position[1]
            self.ledge[row] = NO_LEDGE
        self.position[row] = position

    def copy(self) -> "Players":
        return Players(*(column.copy() for column in vars(self).values()))

    def with_copy_of(self, row: int) -> "Players":
        return Players(*(np.concatenate([column, column[row, None]]) for column in vars(self).values()))

    def __len__(self) -> int:
        return len(self.position)


@dataclass(frozen=True)
class Shot:
    tick: int
    origin: Float3
    end: Float3
    hit: bool
    radius: float = 4.5
    only_seen: bool = False
    """A script's tracer, which makes no sound, and whose origin is a muzzle and not an eye."""


@dataclass(eq=False)
class World:
    players: Players
    entities: Entities = field(default_factory=Entities)
    tick: int = 0
    shots: list[Shot] = field(default_factory=list)
    """Those recent enough to be still on show."""
    camera: CameraSettings = field(default_factory=CameraSettings)
    events: list[GameEvent] = field(default_factory=list)
    weather: Weather = field(default_factory=Weather)
    ponds: tuple[Basin, ...] = ()
    falls: list[Fall] = field(default_factory=list)
    scorches: tuple[Scorch, ...] = ()
    bursts: deque[tuple[int, int, Burst]] = field(default_factory=lambda: deque(maxlen=_MOST_BURSTS))
    """The latest, each after its number and its tick."""
    viewer: int = 0
    """The player at this machine's screen."""
    tweens: Tweens = field(init=False)

    def __post_init__(self) -> None:
        self.tweens = Tweens(self.entities)

    def add_bursts(self, bursts: Iterable[Burst]) -> None:
        for burst in bursts:
            self.bursts.append((self.bursts[-1][0] + 1 if self.bursts else 1, self.tick, burst))

    def add_shot(self, shot: Shot) -> None:
        self.shots = [*self.shots[-_MOST_SHOTS:], shot]
        self.add_bursts(explosion(shot.end, shot.radius) if shot.hit else ())
