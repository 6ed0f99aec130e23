"""What Lua sees of the editor: the public `Editor`, and the `Desk` that only the built-in panels are given."""

from glowtown.editor.api.desk import Desk
from glowtown.editor.api.editor import Editor

__all__ = ["Desk", "Editor"]
