"""What a host reports, in a form that is the same for every host."""

from dataclasses import dataclass
from typing import Literal

from glowtown.core.buttons import KeyboardLayout


@dataclass(frozen=True)
class Button:
    """A key, by its place on a US keyboard as browsers name it ("KeyW"), or a "Mouse", "Pad" or "Touch" button."""

    name: str
    down: bool


@dataclass(frozen=True)
class Pointer:
    """Where it is, from -1 to 1 rightward and upward, and how far it moved, in pixels rightward and downward."""

    x: float
    y: float
    dx: float
    dy: float


@dataclass(frozen=True)
class Wheel:
    notches: float
    """Away from the user."""
    across: float = 0.0
    """Leftward, on a trackpad or a wheel that tilts."""


@dataclass(frozen=True)
class Stick:
    """How far a stick leans, from -1 to 1, rightward and upward."""

    name: Literal["move", "look"]
    x: float
    y: float
    anchor: tuple[float, float] | None = None
    """Where on the picture a finger is working it."""


@dataclass(frozen=True)
class Drag:
    """A finger moved, in pixels rightward and downward."""

    dx: float
    dy: float


@dataclass(frozen=True)
class FocusLost:
    """The keys that were down will never be reported as released."""


@dataclass(frozen=True)
class LockRefused:
    """A browser won't lock the pointer until the player has clicked on the page."""


@dataclass(frozen=True)
class Touch:
    """A finger. `UiOverlay.take` turns those that miss the interface into sticks, drags and taps."""

    finger: int
    phase: Literal["start", "move", "end", "cancel"]
    at: tuple[float, float]
    screen: tuple[float, float]
    """Both are in the page's pixels, from the top left."""
    seconds: float = 0.0
    """When it happened, from any start. A frame's own time is too coarse to tell a tap by."""


@dataclass(frozen=True)
class TouchAction:
    """A finger came to, or left, one of the game's own touch buttons."""

    action: str
    down: bool


@dataclass(frozen=True)
class Typed:
    """What the keys spelled, in the user's own layout."""

    text: str


@dataclass(frozen=True)
class Clipboard:
    """What the user is about to paste."""

    text: str


@dataclass(frozen=True)
class DisplayScale:
    """How many of the picture's pixels make one of the system's logical ones."""

    factor: float


@dataclass(frozen=True)
class FileDrop:
    """Files or folders from a file manager, let go at the pointer."""

    paths: tuple[str, ...]


Event = (
    Button | Pointer | Wheel | Stick | Drag | FocusLost | LockRefused | Touch | TouchAction
    | Typed | Clipboard | DisplayScale | FileDrop | KeyboardLayout
)  # fmt: skip
