"""The project's levels and legend, as the panels see them."""

from glowtown.editor.api.edits import Edits
from glowtown.editor.viewport import Viewport


class Levels:
    def __init__(self, viewport: Viewport, edits: Edits) -> None:
        self._viewport = viewport
        self._edits = edits
