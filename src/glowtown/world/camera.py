"""What a game asks of the camera. What the player then does with it never enters the simulation."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from glowtown.core.arrays import Float3

CameraMode: TypeAlias = Literal["any", "follow", "first_person", "orbit", "placed"]
DISTANCE_LIMITS = 0.5, 5000
DEGREES_LIMITS = 1, 150


@dataclass(frozen=True)
class CameraSettings:
    mode: CameraMode = "any"
    subject: int | None = None
    """The id of the entity to watch. None is a player."""
    distance: float | None = None
    eye: Float3 = (0.0, 7.0, 14.0)
    target: Float3 = (0.0, 1.0, 0.0)
    degrees: float = 50.0
    """From the bottom of the picture to its top. This, the eye and the target are for "placed"."""
    player: int | None = None
    """The row of the player to watch, if there is no subject. None is whoever is looking."""

    def player_among(self, count: int, viewer: int) -> int:
        """A saved game may name one who has no seat now."""
        return self.player if self.player is not None and 0 <= self.player < count else viewer
