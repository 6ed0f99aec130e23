"""What the asset browser lists: the project's files, with their pictures, and the imports that are under way."""

import contextlib
import posixpath
from dataclasses import dataclass

from glowtown.assets.desktop_pictures import decode
from glowtown.core.errors import GlowtownError
from glowtown.editor.api.edits import Edits
from glowtown.editor.viewport import Viewport
from glowtown.level.components import SHAPES
from glowtown.runtime.ui_frames import UiFrames
from glowtown.ui.backend import UiImage

_KINDS = ("shape", "model", "prefab", "script", "image", "sound")
_THUMBNAIL_PIXELS = 128


@dataclass(frozen=True)
class Asset:
    path: str
    name: str
    kind: str


@dataclass(frozen=True)
class Progress:
    name: str
    share: float


class Assets:
    def __init__(self, viewport: Viewport, edits: Edits, ui: UiFrames) -> None:
        self._document = viewport.document
        self._viewport = viewport
        self._edits = edits
        self._ui = ui
        self._known: object = None
        self._version = 0
        self._pictures: dict[str, bytes] = {}
        """What each thumbnail was made from."""
        self._read: set[str] = set()

    @property
    def version(self) -> int:
        if (assets := self._document.assets()) is not self._known:
            self._known = assets
            self._version += 1
            self._read.clear()
        return self._version

    def listed(self, kind: str, search: str) -> list[Asset]:
        """Of one kind, or with "" of all."""
        files = {**self._document.assets(), "shape": tuple(SHAPES)}
        return [
            Asset(path, posixpath.basename(path).removesuffix(".json"), each)
            for each in ([kind] if kind else _KINDS)
            for path in files.get(each, ())
            if search.lower() in path.lower()
        ]

    def thumbnail(self, path: str, kind: str) -> str | None:
        """Its name as an image for `ui`, once there is one."""
        data = self._viewport.thumbnails.get(path) if kind in ("shape", "model", "prefab") else None
        with contextlib.suppress(GlowtownError, ValueError):
            if kind == "image" and path not in self._read:
                self._read.add(path)
                data = self._document.mount.read(path)
            if data and data != self._pictures.get(path) and (decoded := decode(data, _THUMBNAIL_PIXELS)()):
                rgba = decoded[0]
                self._ui.images.supply(f"thumbnail of {path}", UiImage(rgba.shape[1], len(rgba), rgba.tobytes()))
                self._pictures[path] = data
        return f"thumbnail of {path}" if path in self._pictures else None

    def drop(self, path: str) -> None:
        """Place it under the cursor. A script goes to the object there."""
        self._edits.edit("Add", self._viewport.placing.place, path, self._viewport.mouse.aim)

    def use_as_map(self, path: str) -> None:
        self._edits.alone(self._document.replace_map, self._document.folder / path)

    def importing(self) -> Progress | None:
        if not (active := self._document.importer.active):
            return None
        name = active[0].name if len(active) == 1 else f"{len(active)} files"
        return Progress(name, sum(each.progress for each in active) / len(active))

    def cancel_imports(self) -> None:
        for each in list(self._document.importer.active):
            each.cancel()
