"""What a UI back end provides: input and checked widgets in, triangles out. It needs no GPU and no window.

Places and sizes are in logical units from the top left, unless they are said to be in pixels.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeAlias

from glowtown.core.arrays import Floats

Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom."""
VERTEX_BYTES = 20


def is_covered(x: float, y: float, boxes: Sequence[Box]) -> bool:
    return any(left <= x < right and top <= y < bottom for left, top, right, bottom in boxes)


@dataclass(frozen=True)
class UiInput:
    seconds: float = 0.0
    """Since the last frame."""
    size: tuple[float, float] = (1280.0, 720.0)
    scale: float = 1.0
    """Pixels to a unit."""
    events: Sequence[tuple[Any, ...]] = ()
    """In order: ("pointer", x, y), ("finger", x, y), ("pointer_gone",), ("button", name, down), ("wheel", notches),
    ("text", text), ("clipboard", text), ("focus_lost",) and ("end_typing",), which keeps what was typed.
    A finger presses "MouseLeft"."""


@dataclass(slots=True)  # many are made in each frame, and a frozen one takes four times as long
class Widget:
    """One call on `Ui`, with its arguments checked."""

    kind: str
    """The name of the method. Every scope that opens is closed by its "end_" kind, even after an error."""
    id: str
    """The same from frame to frame, and unique in a frame, except that a panel may be opened again to add to it."""
    label: str = ""
    value: Any = None
    """What to return if the user does nothing."""
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class UiImage:
    """It is sent to the GPU once, so make a new one when the pixels change."""

    width: int
    height: int
    pixels: bytes = field(repr=False)
    """RGBA, top row first."""
    mipmaps: bool = True


@dataclass(slots=True)
class MapMark:
    at: tuple[float, float]
    colour: tuple[float, ...]
    size: float
    facing: tuple[float, float] | None = None
    """A player's."""


@dataclass(frozen=True, eq=False)
class MapView:
    """What a `hud_map` shows. Its places run rightward and downward from its middle, and are 1 away at its rim."""

    image: UiImage
    to_image: Floats
    """(3, 2): takes a row (x, y, 1) to the image's (u, v)."""
    agents: Floats
    """(2, n)"""
    marks: Sequence[MapMark]


@dataclass(slots=True)
class UiBatch:
    image: UiImage
    clip: Box
    first: int
    count: int
    """Both are in indices."""


@dataclass(frozen=True)
class UiOutput:
    vertices: bytes = b""
    """For each: x, y, u and v as float32, and then RGBA bytes."""
    indices: bytes = b""
    """Three uint32 for each triangle."""
    batches: Sequence[UiBatch] = ()
    areas: Sequence[Box] = ()
    """Where the pointer and fingers belong to the interface, and not to the game."""
    keys: Literal["none", "menu", "popup", "text"] = "none"
    """What the interface takes: those that work a menu, those and the ones that cancel, or the whole keyboard."""
    copied: str | None = None
    """Text to put on the clipboard."""
    touch_buttons: Sequence[tuple[str, Box]] = ()
    """Each is an action, and where a finger holds it."""


class UiBackend(Protocol):
    def begin_frame(self, given: UiInput) -> None: ...

    def widget(self, widget: Widget) -> Any:
        """Show it, and return its new value."""

    def end_frame(self) -> UiOutput: ...
