"""What a host reports, in a form that is the same for every host."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Button:
    """A key, by its place on a US keyboard as browsers name it ("KeyW"), or "MouseLeft" or "MouseRight"."""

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


@dataclass(frozen=True)
class FocusLost:
    """The keys that were down will never be reported as released."""


Event = Button | Pointer | Wheel | FocusLost
