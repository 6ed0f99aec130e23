"""What the engine asks of a physics back end: descriptions go in, ids come out, and poses travel as arrays.

Units are metres, kilograms, seconds and radians. The engine checks everything first, so a back end sees only finite
numbers, live ids and shapes with some thickness. The engine makes characters fall, ride and push.
"""

from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeAlias

from glowtown.core.arrays import Float3, Floats, Ints

Pose: TypeAlias = tuple[float, ...]
"""Seven numbers: a position, and a unit quaternion as x, y, z, w."""

NO_POSE: Pose = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0)
FASTEST = 400.0
"""No body need go faster, in metres a second."""
STEP_METRES = 0.35
"""A character climbs a step this high, and keeps its feet on the way down one."""
SLOPE_RADIANS = 0.8
"""A character climbs a slope up to this, which is a little over 45 degrees."""
SKIN_METRES = 0.02
"""The gap that a character keeps round itself."""
MESH_MARGIN_METRES = 0.01
"""The gap that dynamic bodies keep from a mesh, without which a fast one catches on the edges of its triangles."""


@dataclass(frozen=True, eq=False)
class Shape:
    kind: Literal["box", "sphere", "capsule", "cylinder", "convex", "mesh"]
    size: Float3
    """From end to end. Round shapes stand along Y, and their width is the first number."""
    centre: Float3 = (0.0, 0.0, 0.0)
    """In the body's space."""
    points: Floats | None = None
    """(n, 3) float32, from the centre, for a convex shape or a mesh."""
    triangles: Ints | None = None
    """(n, 3) uint32, for a mesh. A dynamic body is never a mesh."""


@dataclass(frozen=True)
class Body:
    kind: Literal["dynamic", "static", "kinematic", "character", "trigger"]
    """A trigger blocks nothing, and touches only dynamic, kinematic and character bodies."""
    shapes: tuple[Shape, ...]
    """A character has exactly one."""
    pose: Pose = NO_POSE
    mass: float = 1.0
    friction: float = 0.5
    bounce: float = 0.0
    """Of two that meet, the greater counts."""
    drag: float = 0.0
    upright: bool = False
    bullet: bool = False
    """No body passes through a static one. A bullet doesn't pass through dynamic ones either."""
    scenery: bool = False
    """The city, or a player: rays and level moves pass through it, and its triangles push only from the front."""
    reports: bool = False
    """Whether `step` lists what it touches."""


@dataclass(frozen=True)
class Joint:
    """Holds a frame of one body on a frame of another. The two no longer collide."""

    kind: Literal["hinge", "weld"]
    """A hinge lets the second frame turn about the X axis of the first."""
    first_frame: Pose
    second_frame: Pose
    limits: tuple[float, float] | None = None
    motor_speed: float = 0.0
    motor_torque: float = 0.0
    """The most that the motor exerts. With 0, the hinge swings freely."""


@dataclass(frozen=True)
class Motion:
    velocity: Float3 = (0.0, 0.0, 0.0)
    spin: Float3 = (0.0, 0.0, 0.0)
    sleeping: bool = False


@dataclass(frozen=True)
class Contact:
    """A shape of one body began or ceased to touch a shape of another. Removing a body ends its contacts."""

    first: int
    second: int
    began: bool
    speed: float = 0.0
    """How fast they closed."""
    point: Float3 = (0.0, 0.0, 0.0)
    """Where they met, in the world."""
    normal: Float3 = (0.0, 0.0, 0.0)
    """The way that the surface of the second faces there. If it is left at zero, the point isn't used."""


@dataclass(frozen=True, eq=False)
class Stepped:
    bodies: Ints
    """The dynamic bodies that are awake."""
    poses: Floats
    """(n, 7): where they are now."""
    contacts: list[Contact]


@dataclass(frozen=True)
class Stride:
    """How a character's move went."""

    moved: Float3
    grounded: bool
    obstacles: list[tuple[int, Float3]]
    """Each body that it met, and the way that body's surface faces there."""
    points: list[Float3] = field(default_factory=list)
    """Where it met each of them, in the world."""


@dataclass(frozen=True)
class SweepHit:
    """What a swept shape met first."""

    body: int
    share: float
    """How much of the move it had made, from 0 to 1."""
    point: Float3
    normal: Float3
    """The way that the surface of `body` faces there."""


class Physics(Protocol):
    """One world of bodies. An id is never used twice before `clear`."""

    def set_gravity(self, gravity: Float3) -> None:
        """Wakes every body. There is none at first."""

    def add_body(self, body: Body) -> int: ...

    def remove_body(self, body: int) -> None:
        """Wakes whatever it touched. Its joints have been removed already."""

    def place(self, bodies: Ints, poses: Floats, glide: bool) -> None:
        """`poses` is (n, 7). They arrive at once, except that kinematic bodies can glide there in the next step."""

    def motion(self, body: int) -> Motion: ...

    def set_motion(self, body: int, velocity: Float3, spin: Float3) -> None:
        """Of a dynamic body, which wakes."""

    def push(self, body: int, impulse: Float3, at: Float3 | None) -> None:
        """A dynamic body, at a point in the world or else at its centre of mass."""

    def add_joint(self, first: int, second: int, joint: Joint) -> int: ...

    def remove_joint(self, joint: int) -> None: ...

    def overlaps(self, body: int) -> list[tuple[int, Float3, float]]:
        """The dynamic and kinematic bodies that the last step left against a character: the way out, and how far."""

    def move_character(self, body: int, move: Float3, level: bool, ignore: frozenset[int]) -> Stride:
        """Called just after `step`. Slides along obstacles and, unless `level`, follows steps and slopes."""

    def raycast(
        self, origin: Float3, direction: Float3, reach: float, ignore: frozenset[int]
    ) -> tuple[int, float, Float3] | None:
        """The first body but a trigger, its distance (0 from inside) and its normal. It sees changes at once."""

    def step(self, seconds: float) -> Stepped:
        """Not called while everything is at rest."""

    def clear(self) -> None:
        """Frees everything. The back end may then be used again."""


class PhysicsExtras(Protocol):
    """More methods that a back end may have. The engine does without each one that it lacks."""

    def sweep(
        self, body: int, start: Float3, move: Float3, only: int | None, ignore: frozenset[int]
    ) -> SweepHit | None:
        """Called just after `step`. What a dynamic body or a character would meet, if it moved from `start`.

        Nothing moves. Triggers don't count, nor does a body that it starts in and moves out of. If `only` names a
        body, no other counts.
        """

    def set_lining(self, body: int, shapes: tuple[Shape, ...] | None) -> None:
        """Dynamic bodies meet these shapes in place of the one shape of a static or kinematic body. None undoes that.

        Their triangles push only from the front. Rays, triggers and characters still meet the body's own shape.
        """
