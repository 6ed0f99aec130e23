"""The editor's 3D view: it shows a document, and edits it with the mouse."""

from glowtown.editor.viewport.state import Selection, ToolSettings, WallPlace
from glowtown.editor.viewport.viewport import Viewport

__all__ = ["Selection", "ToolSettings", "Viewport", "WallPlace"]
