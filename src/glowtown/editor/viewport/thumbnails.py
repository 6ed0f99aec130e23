"""Which small pictures of assets are wanted, and those that have been drawn."""

import io
import time
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from glowtown.core.arrays import Bytes
from glowtown.core.errors import GlowtownError
from glowtown.editor.viewport.placeable import Placeable
from glowtown.editor.viewport.tool_context import ToolContext

SIDE_PIXELS = 96
_AT_ONCE = 3
_CHECK_SECONDS = 1.0


def folder_icon(side: int) -> Bytes:
    """(side, side, 4)"""
    picture = Image.new("RGBA", (400, 400), "#d9a03f00")
    draw = ImageDraw.Draw(picture)
    draw.rounded_rectangle((60, 85, 190, 160), 20, "#d9a03f")
    draw.rounded_rectangle((60, 115, 340, 300), 20, "#d9a03f")
    draw.rounded_rectangle((60, 150, 340, 315), 20, "#ffc759")
    return np.asarray(picture.resize((side, side), Image.Resampling.LANCZOS))


@dataclass
class _Entry:
    version: object = None
    checked: float = -_CHECK_SECONDS
    png: bytes | None = None


class Thumbnails:
    def __init__(self, context: ToolContext) -> None:
        self._context = context
        self._entries: dict[str, _Entry] = {}
        self._wanted: dict[str, Placeable | None] = {}

    @property
    def busy(self) -> bool:
        return bool(self._wanted)

    def get(self, path: str) -> bytes | None:
        """A square PNG of what placing it would add. None until it is drawn; then the same object until it changes."""
        if self.has_changed(path):
            self._wanted[path] = None
        return self._entries[path].png

    def has_changed(self, path: str) -> bool:
        """Since this was last true. The file is looked at only now and then."""
        entry = self._entries.setdefault(path, _Entry())
        if (now := time.monotonic()) <= entry.checked + _CHECK_SECONDS:
            return False
        entry.checked = now
        known = entry.version
        entry.version = self._version(path)
        return entry.version != known

    def due(self) -> list[tuple[str, Placeable]]:
        """A few whose models have loaded. Only those few are loaded at a time."""
        due = []
        for path in list(self._wanted)[:_AT_ONCE]:
            try:
                placeable = self._wanted[path] = self._wanted[path] or Placeable.named(self._context, path)
            except (GlowtownError, ValueError):
                placeable = Placeable({}, [])
            if not placeable.parts or any(asset.state == "failed" for asset in placeable.assets):
                self._entries[path].png = None
                del self._wanted[path]
            elif all(map(self._context.library.is_settled, placeable.assets)):
                due.append((path, placeable))
        return due

    def put(self, path: str, pixels: Bytes) -> None:
        file = io.BytesIO()
        Image.fromarray(pixels).reduce(len(pixels) // SIDE_PIXELS).save(file, "PNG", compress_level=1)
        self._entries[path].png = file.getvalue()
        del self._wanted[path]

    def _version(self, path: str) -> object:
        document = self._context.document
        try:
            if path.startswith("prefabs/"):
                return document.prefab(path)
            file = document.mount.local_path(path)
            return file and file.stat().st_mtime_ns, document.import_options(path)
        except (GlowtownError, OSError, ValueError):
            return "unreadable"
