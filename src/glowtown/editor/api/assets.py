"""The asset browser's work: listing the project's files with their pictures, organising them, and imports."""

import contextlib
import difflib
import functools
import posixpath
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from glowtown.archive import locate
from glowtown.assets.desktop_pictures import decode
from glowtown.core.errors import GlowtownError
from glowtown.editor.api.edits import Edits
from glowtown.editor.document.catalogue import FOLDER_MARKER, kind_of
from glowtown.editor.document.organiser import Organiser
from glowtown.editor.document.references import missing_files
from glowtown.editor.document.usage import Use
from glowtown.editor.text_editor import open_in_text_editor
from glowtown.editor.viewport import Viewport
from glowtown.editor.viewport.thumbnails import folder_icon
from glowtown.level.components import SHAPES
from glowtown.level.objects import prefab_name
from glowtown.level.project import GAME_FILE
from glowtown.runtime.ui_frames import UiFrames
from glowtown.ui.backend import UiImage

_KINDS = ("shape", "model", "prefab", "script", "image", "sound", "shader", "font", "legend")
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


@dataclass(frozen=True)
class User:
    what: str
    where: str


@dataclass(frozen=True)
class Deletion:
    files: list[str]
    users: list[User]


@dataclass(frozen=True)
class Missing:
    path: str
    users: list[User]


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
        self._organiser = Organiser(self._document, lambda message: viewport.notify(message, "warning"))

    @property
    def version(self) -> int:
        if (assets := self._document.assets()) is not self._known:
            self._known = assets
            self._version += 1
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

    def in_folder(self, folder: str) -> list[Asset]:
        """Its folders, and then its files. "" is the project's own."""
        files = self._document.assets()
        return [
            Asset(path, posixpath.basename(path).removesuffix(".json"), kind)
            for kind in ("folder", *_KINDS, "other")
            for path in files.get(kind, ())
            if posixpath.dirname(path) == folder and posixpath.basename(path).lower() not in (FOLDER_MARKER, GAME_FILE)
        ]

    def folders(self) -> list[str]:
        return list(self._document.assets()["folder"])

    def lacking(self, prefab: str) -> list[str]:
        """The missing files that a prefab names."""
        try:
            return missing_files(self._document.prefab(prefab_name(prefab)), self._document.has_file)
        except GlowtownError:
            return []

    def make_folder(self, path: str) -> str | None:
        return self._edits.alone(self._organiser.make_folder, path.strip())

    def rename(self, path: str, name: str) -> str | None:
        """A file keeps its ending, whether or not `name` has it."""
        suffix = "" if path in self._document.assets()["folder"] else posixpath.splitext(path)[1]
        name = name.strip()
        name = name if name.lower().endswith(suffix.lower()) else name + suffix
        return self._move(path, posixpath.join(posixpath.dirname(path), name))

    def move(self, path: str, folder: str) -> str | None:
        return self._move(path, posixpath.join(folder, posixpath.basename(path)))

    def _move(self, path: str, destination: str) -> str | None:
        if (moved := self._edits.alone(self._organiser.move, path, destination)) and moved != path:
            self._viewport.notify(f"{path} is now {moved}.", "info")
        return moved

    def deletion(self, path: str) -> Deletion | None:
        """What deleting it would remove, and what uses those files."""
        usage = self._organiser.usage()
        if (doomed := self._edits.attempt(self._organiser.doomed, usage, path)) is None:
            return None
        files = [each for each in doomed if posixpath.basename(each) != FOLDER_MARKER]
        return Deletion(files, _users(usage.uses_of(set(doomed))))

    def delete(self, path: str) -> bool:
        return self._tell(f"Deleted {path}.", self._organiser.delete, path)

    def missing(self) -> list[Missing]:
        """Throughout the project, with those of the selected objects first."""
        uses: dict[str, list[Use]] = {}
        for use in self._organiser.usage().missing():
            uses.setdefault(use.path, []).append(use)
        selected = {path for each in self._viewport.selection.objects for path in self._document.missing(each)}
        return [
            Missing(path, _users(uses[path])) for path in sorted(uses, key=lambda path: (path not in selected, path))
        ]

    def stand_ins(self, missing: str) -> list[str]:
        """The files of its kind, with the most similar names first."""
        name = posixpath.basename(missing).lower()

        def likeness(path: str) -> float:
            return difflib.SequenceMatcher(None, name, posixpath.basename(path).lower()).ratio()

        return sorted(self._document.assets()[kind_of(missing)], key=likeness, reverse=True)

    def relink(self, missing: str, path: str) -> bool:
        return self._tell(f"Relinked {missing} to {path}.", self._organiser.relink, missing, path)

    def _tell(self, message: str, action: Callable[..., None], *arguments: str) -> bool:
        """Returns whether it was done."""
        refusals = self._edits.refusals
        self._edits.alone(action, *arguments)
        if is_done := self._edits.refusals == refusals:
            self._viewport.notify(message, "info")
        return is_done

    def edit_text(self, path: str) -> None:
        """In the user's own editor."""
        if program := self._edits.attempt(self._open_text, path):
            self._viewport.notify(f"Opened {path} in {program}.", "info")

    def _open_text(self, path: str) -> str:
        with contextlib.closing(locate(str(self._document.folder)).mount) as saved:
            if saved.read_optional(path) != self._document.file(path) or not (file := saved.local_path(path)):
                raise GlowtownError(f"{path} has changes that aren't saved. Save, and then open it.")
        return open_in_text_editor(file)

    def thumbnail(self, path: str, kind: str) -> str | None:
        """Its name as an image for `ui`, once there is one."""
        if kind == "folder":
            return self._folder_picture
        data = self._viewport.thumbnails.get(path) if kind in ("shape", "model", "prefab") else None
        with contextlib.suppress(GlowtownError, ValueError):
            if kind == "image" and self._viewport.thumbnails.has_changed(path):
                data = self._document.mount.read(path)
            if data and data != self._pictures.get(path) and (decoded := decode(data, _THUMBNAIL_PIXELS)()):
                rgba = decoded[0]
                self._ui.images.supply(f"thumbnail of {path}", UiImage(rgba.shape[1], len(rgba), rgba.tobytes()))
                self._pictures[path] = data
        return f"thumbnail of {path}" if path in self._pictures else None

    @functools.cached_property
    def _folder_picture(self) -> str:
        rgba = folder_icon(_THUMBNAIL_PIXELS)
        self._ui.images.supply(name := "icon of a folder", UiImage(rgba.shape[1], len(rgba), rgba.tobytes()))
        return name

    def drop(self, path: str) -> None:
        """Place it under the cursor. A script goes to the object there."""
        self._edits.edit("Add", self._viewport.placing.place, path, self._viewport.mouse.aim)

    def use_as_map(self, path: str) -> None:
        self._edits.alone(self._use_as_map, path)

    def _use_as_map(self, path: str) -> None:
        self._document.replace_map(self._document.mount.local_path(path) or self._document.folder / path)

    def importing(self) -> Progress | None:
        if not (active := self._document.importer.active):
            return None
        name = active[0].name if len(active) == 1 else f"{len(active)} files"
        return Progress(name, sum(each.progress for each in active) / len(active))

    def cancel_imports(self) -> None:
        for each in list(self._document.importer.active):
            each.cancel()


def _users(uses: Iterable[Use]) -> list[User]:
    counts = Counter((use.user[0].upper() + use.user[1:], use.holder) for use in uses)
    return [User(f"{what} ({count:,} times)" if count > 1 else what, where) for (what, where), count in counts.items()]
