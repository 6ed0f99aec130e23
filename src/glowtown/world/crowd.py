"""The agents of every horde, as columns: what an AI back end is told and tells about them, and what is drawn."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Bools, Bytes, Floats, Ints

Column: TypeAlias = NDArray[Any]

AGENT_RADIUS = 0.3
DOORWAY_SHIFT = 4
"""From a side's bit in `Ground.walls` to the bit for its doorway."""
LONG_AGO = -(10**8)
"""A tick."""
_IS_WEB = sys.platform == "emscripten"
_MANY = 256
_TINY = np.array(1e-12, np.float32)

Float32s = NDArray[np.float32]

MOVING, ATTACKING, DYING = range(3)
LOOKS = ("walker", "runner", "brute")
AGENT_METRES = 1.8
"""The height of an agent whose size is 1."""
DYING_SECONDS = 3.0
DOWN_SECONDS = 1.6
"""From being knocked down to standing again."""
GRAVITY = 20.0
"""On agents and built-in players. It is twice the earth's, since a real fall feels slow in a game."""
STEP_METRES = 0.45
"""Anything lower is stepped onto, and is in nobody's way."""


@dataclass(frozen=True)
class Kind:
    """What the agents of one kind share."""

    name: str
    look: str = "walker"
    speed: float = 1.7
    """In metres a second. Each agent's is within a fifth of this."""
    health: float = 40
    damage: float = 10
    wall_damage: float = 4
    attack_seconds: float = 1.0
    sight: float = 25
    size: float = 1.0
    weight: float = 1.0
    """It divides knock-back."""


BUILT_IN_KINDS = (
    Kind("walker"),
    Kind("runner", "runner", 4.8, 25, damage=6, wall_damage=2, attack_seconds=0.6, sight=35, size=0.95, weight=0.8),
    Kind("brute", "brute", 1.4, 300, damage=35, wall_damage=30, attack_seconds=1.6, sight=20, size=1.35, weight=4),
)


def _empty(dtype: type, *rows: int) -> Callable[[], Column]:
    return lambda: np.zeros((*rows, 0), dtype)


@dataclass(eq=False)
class AgentTable:
    """The public columns, which `ai.interface.Agents` describes, and those that only the engine and its own AI use."""

    id: Column = field(default_factory=_empty(np.int32))
    horde: Column = field(default_factory=_empty(np.int32))
    kind: Column = field(default_factory=_empty(np.uint8))
    random: Column = field(default_factory=_empty(np.float32))
    """From 0 up to 1, and the same all its life."""
    health: Column = field(default_factory=_empty(np.float32))
    position: Column = field(default_factory=_empty(np.float32, 2))
    velocity: Column = field(default_factory=_empty(np.float32, 2))
    desired_velocity: Column = field(default_factory=_empty(np.float32, 2))
    heading: Column = field(default_factory=_empty(np.float32, 2))
    desired_heading: Column = field(default_factory=_empty(np.float32, 2))
    veer: Column = field(default_factory=_empty(np.float32))
    """How far it turns off the flow field, to where the crowd is thinner."""
    speed: Column = field(default_factory=_empty(np.float32))
    walked: Column = field(default_factory=_empty(np.float32))
    state: Column = field(default_factory=_empty(np.uint8))
    state_tick: Column = field(default_factory=_empty(np.int32))
    hurt_tick: Column = field(default_factory=_empty(np.int32))
    ready_tick: Column = field(default_factory=_empty(np.int32))
    """When it can next strike."""
    hunts_until: Column = field(default_factory=_empty(np.int32))
    """When a wanderer will forget the prey that it saw."""
    lured_until: Column = field(default_factory=_empty(np.int32))
    """When a wanderer will forget the noise that it heard."""
    layer: Column = field(default_factory=_empty(np.int32))
    """0 on the ground, and otherwise the number of the floor or the roof that it walks on."""
    height: Column = field(default_factory=_empty(np.float32))
    fall_speed: Column = field(default_factory=_empty(np.float32))
    down_tick: Column = field(default_factory=_empty(np.int32))
    """When it was last knocked down."""
    bump_tick: Column = field(default_factory=_empty(np.int32))
    """When it last met an obstacle."""

    def __len__(self) -> int:
        return len(self.id)

    def part(self, rows: slice | Ints) -> "AgentTable":
        """A slice shares its memory with the whole."""
        return AgentTable(*(pick_rows(column, rows) for column in vars(self).values()))

    def joined(self, other: "AgentTable") -> "AgentTable":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return AgentTable(*(np.concatenate(pair, axis=-1) for pair in pairs))

    def trait(self, kinds: Sequence[Kind], name: str, rows: slice | Ints) -> Column:
        """One field of `Kind`, for each of these agents."""
        return np.array([getattr(kind, name) for kind in kinds], np.float32).take(self.kind[rows])

    def variety(self, rows: slice | Ints) -> Bytes:
        """Chooses each one's clothes. It is the low bits of `random`, so that looks don't go with speed."""
        return (self.random[rows] * np.float32(1 << 24)).astype(np.int32).astype(np.uint8)


def pick_rows(column: Column, rows: slice | Ints) -> Column:
    """Along the last axis, in the quickest way. The rows must be in range.

    Natively that is a `take` that doesn't check them. In WebAssembly, indexing is three times as fast as any `take`.
    """
    if isinstance(rows, slice):
        return column[..., rows]
    if _IS_WEB and column.ndim == 1:
        return np.asarray(column[rows])
    if _IS_WEB and column.ndim == 2 and rows.size > _MANY:
        return np.array([line[rows] for line in column])
    return column.take(rows, axis=-1, mode="wrap")


def length_of(pairs: Column) -> Column:
    squares = pairs * pairs
    lengths: Column = np.sqrt(squares[0] + squares[1])
    return lengths


def unit(pairs: Column) -> Column:
    """Nothing stays nothing."""
    scaled: Column = pairs / (length_of(pairs) + _TINY)
    return scaled


@dataclass(frozen=True, eq=False, kw_only=True)
class Ground:
    """Grids are [y, x], and are empty for an open plane. Their owner changes them in place."""

    cell_metres: float
    water: Bools
    rooms: Ints
    """The same for cells of one building, and -1 outdoors."""
    walls: Bytes
    """A bit for each side (west, south, east, north) that has a wall, and four bits higher if it has a doorway."""
    resistance: Ints
    """The damage that opens a cell's wall."""
    rubble: Bytes
    """Not 0 where a building has fallen: 1 more than the heap's height at its north-west corner, in 1/16 m."""
    rubble_speed: float
    """The share of their speed that agents keep on rubble."""
    wall_metres: float
    """A wall's thickness."""
    door_share: float
    """The share of a cell's side that a doorway takes."""
    floor_metres: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Order:
    """What some hordes are to do."""

    key: str
    """The same from tick to tick while they are after the same things, however those move. Two orders may share it."""
    hordes: Sequence[int]
    chase: bool
    """Or else they wander until they see a target."""
    targets: Floats
    """(n, 4): x, y, z and radius."""
    parties: Sequence[int]
    """Each target's id, or 0 for a mere place."""
    layers: Sequence[int]
    """Each target's layer, or -1 where no agent can stand."""
    supports: Sequence[tuple[int, int, int, int]] = ()
    """The walls that hold up targets to which no stairs lead: a layer, a cell's x and y, and its side."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Situation:
    """What agents can know in one tick."""

    tick: int
    kinds: Sequence[Kind]
    orders: Sequence[Order]
    noises: Floats
    """(n, 4), as targets are."""
    noise_layers: Sequence[int]
    obstacles: Floats
    """(n, 4): whom agents can't walk through."""
    swarms: Sequence[int] = ()
    """The hordes whose agents don't queue."""


@dataclass(kw_only=True)
class Blows:
    """Those of one tick."""

    on_parties: list[tuple[int, float]] = field(default_factory=list)
    """A target's id and the damage, for each."""
    on_walls: list[tuple[int, int, float]] = field(default_factory=list)
    """A cell's x and y and the damage, for each."""
    on_edges: list[tuple[int, int, int, int, float]] = field(default_factory=list)
    """The same, but more exactly: a layer, a cell's x and y, its side, and the damage."""
    on_obstacles: list[tuple[int, float]] = field(default_factory=list)
    """An obstacle's owner and the damage, for each."""


class Clips(NamedTuple):
    """The animations of a horde's own model, in the order of the states. With None, one is chosen by its name."""

    walk: str | None = None
    attack: str | None = None
    death: str | None = None


@dataclass(frozen=True, eq=False)
class CrowdView:
    """A row for each agent, alive or dying. It is a copy."""

    position: Float32s
    """(n, 2): x and z."""
    heading: Float32s
    """(n, 2): x and z, of unit length."""
    walked: Float32s
    """Metres so far, which swings their legs."""
    speed: Float32s
    state: Bytes
    """`MOVING` (or idle), `ATTACKING`, or `DYING`, which lasts `DYING_SECONDS`."""
    state_seconds: Float32s
    hurt_seconds: Float32s
    """Since it was last hurt. Large if it never was."""
    look: Bytes
    """An index into `LOOKS`."""
    size: Float32s
    variety: Bytes
    """Random, and the same all its life."""
    height: Float32s
    """Of their feet."""
    down_seconds: Float32s
    """Since it was last knocked down. Large if it never was."""
    model: object | None = None
    """The `Asset` that takes the place of the built-in figure."""
    clips: Clips = field(default_factory=Clips)

    def __len__(self) -> int:
        return len(self.position)

    def part(self, which: Bools) -> "CrowdView":
        columns: dict[str, Any] = {
            name: each[which] for name, each in vars(self).items() if isinstance(each, np.ndarray)
        }
        return replace(self, **columns)
