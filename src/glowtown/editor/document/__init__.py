"""A project as plain data, with undo, saving, importing and pins. It needs no window and no GPU."""

from glowtown.editor.document.document import Document
from glowtown.editor.document.importing import Import
from glowtown.editor.document.state import Changes

__all__ = ["Changes", "Document", "Import"]
