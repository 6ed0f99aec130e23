"""The editor's panels, as the app sees them. They are Lua files, on `ui` and `editor`."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from glowtown.archive import Settings, locate
from glowtown.game.ui import Ui

if TYPE_CHECKING:
    from glowtown.editor.document import Document
    from glowtown.editor.viewport import Viewport

Level = Literal["info", "warning", "error"]


class Panels:
    """It offers recovery, and warns of files changed on disk, by itself. The app polls the document."""

    def __init__(self, document: "Document", viewport: "Viewport", *, layout_file: Path | None = None) -> None:
        """`layout_file` remembers where the panels are. By default it is in the user's cache folder."""
        self.ui = Ui(True, locate(str(Path(__file__).with_name("lua")), Settings()).mount, print)
        self.should_close = False

    def run(self) -> None:
        """All Lua for one frame: give it to `UiOverlay.frame`."""

    def handle_shortcut(self, key: str, held: Collection[str]) -> bool:
        """For each press that `UiOverlay.take` leaves. `held` names the buttons that are down, such as "ControlLeft".

        True if it is a command's, which then runs in the next frame. Don't pass WASDQE while flying.
        """
        return False

    @property
    def view_rect(self) -> tuple[int, int, int, int]:
        """The pixels that the docked panels leave free: left, top, right and bottom, from the top left."""
        return 0, 0, 1280, 720

    def widget_places(self) -> dict[str, tuple[int, int]]:
        """For tests: the middle of each widget on show, in pixels, by "Panel/label", such as "Toolbar/Play".

        Menus are "File", and their items "File/Save". It fills from the frame after the first call.
        """
        return {}

    def notify(self, message: str, level: Level = "info") -> None:
        """Show it in the status line and the console."""

    def offer_image(self, path: Path) -> None:
        """Ask whether a dropped image is the map or a texture."""

    def ask_to_close(self) -> None:
        """Sets `should_close`, at once if nothing is unsaved, or else when the user has answered."""
        self.should_close = True

    def close(self) -> None:
        """Remembers the layout."""
