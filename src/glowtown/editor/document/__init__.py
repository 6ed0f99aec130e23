"""A project as plain data, with undo, saving, importing and pins. It needs no window and no GPU."""

from glowtown.editor.document.autosave import Recovery
from glowtown.editor.document.document import Document
from glowtown.editor.document.importing import Import
from glowtown.editor.document.records import BuildingInfo, Notice, WallInfo
from glowtown.editor.document.snapshot import Snapshot
from glowtown.editor.document.state import Changes, Watcher
from glowtown.editor.document.tasks import Task

__all__ = [
    "BuildingInfo", "Changes", "Document", "Import", "Notice", "Recovery", "Snapshot", "Task", "WallInfo", "Watcher",
]  # fmt: skip
