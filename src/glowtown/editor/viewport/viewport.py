"""What the panels see of the 3D view. It needs no window and no GPU: `ViewportPainter` draws it."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from glowtown.core.arrays import Vec3
from glowtown.editor.viewport.state import Selection, ToolSettings, WallPlace

if TYPE_CHECKING:
    from glowtown.editor.document import Document

Level = Literal["info", "warning", "error"]


class Viewport:
    """The app gives it the mouse, WASDQE while flying and Escape in a drag. All other keys are the panels'."""

    def __init__(self, document: "Document") -> None:
        self.document, self.settings, self.selection = document, ToolSettings(), Selection()
        self.notify: Callable[[str, Level], None] = lambda message, level: None
        self.offer_image: Callable[[Path], None] = lambda path: None
        """The app points both at the panels."""
        self.playing = False

    def select(self, objects: Iterable[int]) -> None:
        """Nothing else stays selected. Objects that leave the document leave the selection too."""
        self.selection = Selection(tuple(dict.fromkeys(objects)))

    def select_building(self, cell: tuple[int, int], wall: WallPlace | None = None) -> None:
        self.selection = Selection((), cell, wall)

    def frame_selection(self) -> None:
        """Point the camera at it, or with nothing selected at the whole level."""

    def look(self, eye: Vec3, target: Vec3) -> None:
        """Put the camera somewhere."""

    def align_to_surface(self) -> None:
        """Stand the selected objects on whatever is below each, turned to its slope, as one undo step."""

    def place(self, path: str, at_cursor: bool = False) -> int | None:
        """Add and select a shape ("box"), a model, "prefabs/NAME.json", or with "" an empty object. Returns its id.

        It stands on the surface under the cursor, or in the middle of the view. A script's path is instead attached
        to the object under the cursor, or to the selection.
        """
        return None

    def drop(self, paths: Sequence[Path], at_cursor: bool = True) -> None:
        """Files from outside, as from the file manager or File > Import. Models import in the background."""

    def thumbnail(self, path: str) -> bytes | None:
        """A square PNG of what `place` would add. None until it is drawn; then the same object until that changes."""
        return None

    @property
    def status(self) -> str:
        """One line: what the mouse would do now, or how far the drag has gone."""
        return ""

    def play(self) -> None:
        """Run the level as it stands, saved or not. Raises `GlowtownError` if it can't start."""
        self.playing = True

    def stop(self) -> None:
        self.playing = False
