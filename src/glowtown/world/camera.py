"""What a game asks of a camera, what a player does with it, and where it then stands. Angles are in radians.

A player's input carries all the turning that they have done, and the game keeps an offset from that. So a script can
turn a camera without losing what the mouse has done meanwhile, however late the input arrives.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal, TypeAlias, get_args

from glowtown.core import checks
from glowtown.core.arrays import Float3
from glowtown.core.poses import Pose, product

CameraMode: TypeAlias = Literal["any", "follow", "first_person", "orbit", "placed"]
ChosenMode: TypeAlias = Literal["follow", "first_person", "orbit", "fixed"]
Angles: TypeAlias = tuple[float, float]
"""Yaw and pitch. Yaw 0 looks along +Z, and turns toward +X."""

DISTANCE_LIMITS = 0.5, 5000
DEGREES_LIMITS = 1, 150
PLACED_DEGREES = 50.0
USUAL_DISTANCES = {"follow": 62.0, "orbit": 30.0}
USUAL_TANGENTS = {"follow": 0.27, "first_person": 0.6, "orbit": 0.45}
"""Of half the view's height."""
FOLLOW_ANGLES = math.radians(-135), math.radians(-44)
_NEAR_METRES = {"follow": 20.0, "orbit": 60.0}
_ORBIT_PITCH = -0.5
_STEEPEST = 1.5
_HIGHEST_ORBIT_PITCH = 1.2
_WAIST_METRES = 1.0
# Platforms differ in the last bit of a sine, and a recording made in a browser should replay on the desktop.
_ANGLE_DIGITS = 12
_SINE_DIGITS = 10


@dataclass(frozen=True)
class CameraSettings:
    mode: CameraMode = "any"
    subject: int | None = None
    """The id of the entity to watch. None is a player."""
    distance: float | None = None
    eye: Float3 = (0.0, 7.0, 14.0)
    target: Float3 = (0.0, 1.0, 0.0)
    degrees: float = PLACED_DEGREES
    """From the bottom of the picture to its top. This, the eye and the target are for "placed"."""
    player: int | None = None
    """The row of the player to watch, if there is no subject. None is whoever is looking."""
    held_eye: Float3 | None = None
    """Where the eye stays in the other modes, instead of going with the subject."""
    follow_direction: Float3 | None = None
    chosen_degrees: float | None = None
    """In place of each mode's usual view."""

    def player_among(self, count: int, viewer: int) -> int:
        """A saved game may name one who has no seat now."""
        return self.player if self.player is not None and 0 <= self.player < count else viewer


@dataclass(frozen=True)
class CameraInput:
    """All that a player has done with their camera so far."""

    mode: ChosenMode = "follow"
    """With "fixed", they keep to the follow camera whatever the game asks, since faces have been left out."""
    yaw: float = 0.0
    pitch: float = 0.0
    zoom: float = 1.0
    """It multiplies the distance that the game asks for."""


@dataclass(frozen=True)
class CameraRig:
    """One player's camera at one moment. It knows nothing of walls."""

    settings: CameraSettings
    given: CameraInput = CameraInput()
    offset: Angles | None = None
    """What the player's turning is added to, once the game has turned the camera."""
    subject: Float3 = (0.0, 0.0, 0.0)
    head_metres: float = 0.0
    """How far the subject's eyes are above its position."""

    @property
    def is_fixed(self) -> bool:
        return self.given.mode == "fixed"

    @property
    def mode(self) -> CameraMode:
        """The one in use, which is never "any"."""
        if self.given.mode == "fixed":
            return "follow"
        return self.given.mode if self.settings.mode == "any" else self.settings.mode

    @property
    def can_turn(self) -> bool:
        return self.mode in ("first_person", "orbit")

    @property
    def angles(self) -> Angles:
        """Those of first person and orbit."""
        yaw, pitch = self._start
        return yaw + self.given.yaw, self._within_limits(pitch + self.given.pitch)

    @cached_property
    def direction(self) -> Float3:
        """Of unit length."""
        if self.can_turn:
            return heading(*self.angles)
        if self.mode == "follow":
            return (None if self.is_fixed else self.settings.follow_direction) or heading(*FOLLOW_ANGLES)
        x, y, z = (to - at for at, to in zip(self.settings.eye, self.settings.target, strict=True))
        length = math.sqrt(x * x + y * y + z * z)
        return x / length, y / length, z / length

    @property
    def degrees(self) -> float:
        if self.mode == "placed":
            return self.settings.degrees
        usual = round(math.degrees(2 * math.atan(USUAL_TANGENTS[self.mode])), _SINE_DIGITS)
        chosen = self.settings.chosen_degrees or usual
        return min(chosen, usual) if self.is_fixed else chosen

    @property
    def still_eye(self) -> Float3 | None:
        """The eye, if the game has put it somewhere."""
        if self.is_fixed:
            return None
        return self.settings.eye if self.mode == "placed" else self.settings.held_eye

    @property
    def pivot(self) -> Float3:
        """The point that the eye stands back from."""
        x, y, z = self.subject
        return self.still_eye or (x, y + (_WAIST_METRES if self.mode == "follow" else self.head_metres), z)

    @property
    def distance(self) -> float:
        """How far the eye stands back, with nothing in the way."""
        if self.still_eye or self.mode not in USUAL_DISTANCES:
            return 0.0
        wanted = (self.settings.distance or USUAL_DISTANCES[self.mode]) * self.given.zoom
        return min(max(wanted, DISTANCE_LIMITS[0]), DISTANCE_LIMITS[1])

    @property
    def is_near(self) -> bool:
        """Whether it stands so close that it should come closer for a wall. Further off, it gives an overview."""
        return 0 < self.distance < _NEAR_METRES.get(self.mode, 0)

    def eye(self, distance: float) -> Float3:
        x, y, z = (at - step * distance for at, step in zip(self.pivot, self.direction, strict=True))
        return x, y, z

    def on_the_ground(self, right: float, ahead: float) -> tuple[float, float]:
        """A direction on the screen, as the world's (x, z)."""
        sin, cos = level_heading(self.direction)
        return ahead * sin - right * cos, ahead * cos + right * sin

    def input_facing(self, yaw: float, pitch: float | None = None) -> CameraInput:
        """The input that turns it to these angles. With no pitch, it is as the mode starts."""
        pitch = self._usual_pitch if pitch is None else self._within_limits(pitch)
        return replace(self.given, yaw=math.remainder(yaw - self._start[0], math.tau), pitch=pitch - self._start[1])

    def offset_facing(self, yaw: float, pitch: float) -> Angles:
        """The offset that turns it to these angles."""
        return math.remainder(yaw - self.given.yaw, math.tau), min(max(pitch, -_STEEPEST), _STEEPEST) - self.given.pitch

    @property
    def _start(self) -> Angles:
        return self.offset or (0.0, self._usual_pitch)

    @property
    def _usual_pitch(self) -> float:
        return _ORBIT_PITCH if self.mode == "orbit" else 0.0

    def _within_limits(self, pitch: float) -> float:
        """From far off, nothing would keep an orbit that looks up from going under the ground."""
        highest = _STEEPEST if not self.distance else _HIGHEST_ORBIT_PITCH if self.is_near else 0.0
        return min(max(pitch, -_STEEPEST), highest)


def checked_camera(**values: Any) -> CameraSettings:
    """From a save or a server. Raises TypeError or ValueError. Whatever is left out is as a level starts."""
    checkers: dict[str, Callable[[Any, str], Any]] = {
        "mode": partial(checks.choice, choices=get_args(CameraMode)),
        "subject": checks.whole,
        "distance": partial(checks.number, least=DISTANCE_LIMITS[0], most=DISTANCE_LIMITS[1]),
        "player": checks.whole,
        "follow_direction": checks.direction,
        **dict.fromkeys(("eye", "target", "held_eye"), checks.point),
        **dict.fromkeys(("degrees", "chosen_degrees"), checked_degrees),
    }
    settings = CameraSettings(**{key: checkers[key](value, key) for key, value in values.items() if value is not None})
    if not math.dist(settings.eye, settings.target) > 1e-100:
        raise ValueError("the camera looks nowhere")
    return settings


def checked_degrees(value: float, name: str) -> float:
    return checks.number(value, name, *DEGREES_LIMITS)


def read_angles(values: Any) -> Angles | None:
    """From a save or a server. Raises TypeError or ValueError."""
    if values is None:
        return None
    yaw, pitch = (checks.number(part, "An angle") for part in values)
    return yaw, pitch


def heading(yaw: float, pitch: float) -> Float3:
    sin_yaw, cos_yaw, sin_pitch, cos_pitch = (
        round(function(angle), _SINE_DIGITS) for angle in (yaw, pitch) for function in (math.sin, math.cos)
    )
    return sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch


def angles_of(direction: Float3) -> Angles:
    """Undoes `heading`, for a direction of any length."""
    x, y, z = direction
    yaw = math.atan2(*level_heading(direction))
    return round(yaw, _ANGLE_DIGITS), round(math.atan2(y, math.sqrt(x * x + z * z)), _ANGLE_DIGITS)


def level_heading(direction: Float3) -> tuple[float, float]:
    """Its x and z, of unit length. Looking straight down, north is ahead."""
    x, y, z = direction
    level = math.sqrt(x * x + z * z)
    return (x / level, z / level) if level > abs(y) * 1e-9 else (0.0, -1.0)


def camera_pose(eye: Float3, direction: Float3) -> Pose:
    """As an entity's would be: +Z is along a unit `direction`, and +Y is up the picture."""
    x, y, z = direction
    sin_yaw, cos_yaw = _half_angle(*level_heading(direction))
    sin_pitch, cos_pitch = _half_angle(-y, math.sqrt(x * x + z * z))
    return *eye, *product((0.0, sin_yaw, 0.0, cos_yaw), (sin_pitch, 0.0, 0.0, cos_pitch)), 1.0, 1.0, 1.0


def _half_angle(sin: float, cos: float) -> tuple[float, float]:
    sin, cos = (sin, 1 + cos) if cos > 0 else (1 - cos, sin)
    length = math.sqrt(sin * sin + cos * cos)
    return sin / length, cos / length
