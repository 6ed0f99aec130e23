"""A project as plain data, with undo, saving, importing and pins. It needs no window and no GPU."""

from glowtown.editor.document.document import Document

__all__ = ["Document"]
