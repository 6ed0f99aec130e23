"""What Lua sees of the editor: the public `Editor`, and the `InternalApi` that only the built-in panels are given."""

from glowtown.editor.api.editor import Editor
from glowtown.editor.api.internal import InternalApi

__all__ = ["Editor", "InternalApi"]
