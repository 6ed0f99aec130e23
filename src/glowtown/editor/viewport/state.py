"""What is selected, and how the tools are set. None of it is part of the document, or is undone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Tool = Literal["select", "move", "rotate", "scale", "paint"]
BrushShape = Literal["brush", "line", "curve", "rectangle", "ellipse", "fill", "region"]
Notify = Callable[[str, Literal["info", "warning", "error"]], None]


class WallPlace(NamedTuple):
    """A wall piece, by its cell and its storey (0 on the ground), which outlast a repaint."""

    x: int
    y: int
    storey: int


@dataclass(frozen=True)
class Selection:
    """Objects, or else one building and perhaps one of its wall pieces."""

    objects: tuple[int, ...] = ()
    """Their ids. The last is the one picked most recently."""
    building: tuple[int, int] | None = None
    """The x and y of one of its cells."""
    wall: WallPlace | None = None


@dataclass
class ToolSettings:
    """The panels set these directly."""

    tool: Tool = "move"
    snap: bool = False
    """Holding Ctrl in a drag does the opposite."""
    snap_metres: float = 0.5
    snap_degrees: float = 15.0
    snap_scale: float = 0.1
    local_axes: bool = False
    """Whether moving and rotating follow the object's own axes. Scaling always does."""
    align_to_surface: bool = False
    """Whether an object that is placed on a surface, or dragged along one, turns to stand on it."""
    shape: BrushShape = "brush"
    paint: str = "house"
    """One of the legend's meanings."""
    dressing: Literal["clear", "thick", "usual"] | None = None
    """If it is set, the shapes paint this density of dressing, and leave the map alone."""
    brush_size: int = 3
    """In cells."""
    round_brush: bool = False
    storey: int | None = None
    """The one at which buildings are cut open, which is 0 on the ground. None leaves them whole."""
    colliders: bool = False
    """Whether the shapes of bodies are outlined."""
    quality: str | None = None
    """One of `QUALITIES`, for the view and for Play. None is the usual one for this machine."""
