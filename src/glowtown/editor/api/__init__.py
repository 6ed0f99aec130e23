"""What Lua sees of the editor: the public `Editor`, and the `Desk` that only the built-in panels are given."""

from glowtown.editor.api.editor import Editor
from glowtown.editor.api.desk import Desk

__all__ = ["Editor", "Desk"]
