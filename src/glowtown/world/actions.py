"""Input as data: everything that one player asks of one tick, whatever device or program it came from."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from glowtown.core.arrays import Float3
from glowtown.world.camera import CameraInput

InputDevice: TypeAlias = Literal["keys", "gamepad", "touch"]
PointerState: TypeAlias = Literal["free", "locked", "escaped"]
"""It has "escaped" while it is free although the game, or first person, wants it locked."""


@dataclass(frozen=True)
class Actions:
    """Directions are in the world's axes, so the simulation needs no camera."""

    move: tuple[float, float] = (0.0, 0.0)
    """(x, z). Its length, up to 1, is the share of full speed."""
    aim: Float3 | None = None
    """From the player's eye. With None, they face the way they move."""
    run: bool = False
    fire: bool = False
    held: frozenset[str] = frozenset()
    """Every named action that is on, the game's own included."""
    pointer: tuple[Float3, Float3] | None = None
    """The start and direction of the ray under the pointer."""
    device: InputDevice = "keys"
    """The one last used. Scripts can see it, so it travels with the rest."""
    look: tuple[float, float] = (0.0, 0.0)
    """Degrees rightward and upward, since the last tick."""
    wheel: float = 0.0
    """Notches away from the player, since the last tick."""
    camera: CameraInput | None = None
    """With None, it stays as it was."""
    pointer_state: PointerState = "free"


IDLE = Actions()
