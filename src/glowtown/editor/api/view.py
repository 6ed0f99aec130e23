"""How the level is painted and looked at, as the panels see it."""

from glowtown.editor.api.edits import Edits
from glowtown.editor.viewport import Viewport


class View:
    def __init__(self, viewport: Viewport, edits: Edits) -> None:
        self._viewport = viewport
        self._edits = edits
