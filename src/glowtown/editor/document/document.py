"""`Document`: one level of a project, open for editing. Its base classes each hold one kind of edit."""

import contextlib
import time
from collections.abc import Mapping
from pathlib import Path

from glowtown import archive
from glowtown.core.arrays import Bytes
from glowtown.core.errors import GlowtownError
from glowtown.core.text import decode_text
from glowtown.editor.document.autosave import Autosave, digest, discard
from glowtown.editor.document.catalogue import Catalogue, kind_by_suffix
from glowtown.editor.document.disk import Disk, Seen
from glowtown.editor.document.importing import Importer
from glowtown.editor.document.object_edits import ObjectEdits
from glowtown.editor.document.opening import find_level, open_project
from glowtown.editor.document.painting import Painting
from glowtown.editor.document.pinning import Pinning
from glowtown.editor.document.records import Notice
from glowtown.editor.document.saving import Saving
from glowtown.editor.document.settings import SettingsEdits
from glowtown.editor.document.snapshot import Snapshot
from glowtown.editor.document.state import State, Watcher, tidy
from glowtown.editor.document.tasks import Task
from glowtown.editor.document.texturing import write_textured_shape
from glowtown.level.legend import Legend
from glowtown.level.objects import prefab_path
from glowtown.level.project import GAME_FILE, GameSettings, LevelSettings
from glowtown.mesh.shapes import SHAPES

_LOOK_EVERY_SECONDS = 0.25
_AUTOSAVE_EVERY_SECONDS = 3.0


class Document(ObjectEdits, Painting, Pinning, SettingsEdits, Saving):
    """It belongs to the main thread. An edit that raises has changed nothing.

    A bad argument raises ValueError or TypeError, and a bad file GlowtownError.
    """

    def __init__(self, folder: Path, level: str | None = None, create: bool = False) -> None:
        notices: list[Notice] = []
        self.folder = folder.absolute()
        self.mount = open_project(
            self.folder, archive.Settings(warn=lambda text: notices.append(Notice(text, "warning")))
        )
        """The project's files as they are on disk, for loading assets."""
        self.level_path = find_level(self.mount, level, self.folder if create else None, notices)
        super().__init__(state := State(self.level_path), Disk(self.folder, self.mount, state))
        self._notices = notices
        self._take_in("Open", {path: self._disk.track(path) for path in (GAME_FILE, self.level_path)})
        self._done.clear()
        self.importer = Importer(self.folder)
        self.tasks: list[Task] = []
        """Those that are running."""
        self._autosave, self._catalogue = Autosave(self.folder, self.level_path), Catalogue(self.folder)
        self.recovery = self._autosave.find_recovery()
        """Edits that an editor never saved. They stay until they are recovered or discarded."""
        self._next_look = self._next_autosave = 0.0
        self._autosaved, self._listed = state.revision, -1
        self._autosave_error = ""
        self._orphans: frozenset[int] = frozenset()

    @classmethod
    def open(cls, folder: Path | str, level: str | None = None, create: bool = False) -> "Document":
        """By default, the level that the game starts in. In a missing or empty folder, a project is started.

        With `create`, so is a missing level.
        """
        return cls(Path(folder), level, create)

    @property
    def revision(self) -> int:
        """Rises with every change."""
        return self._state.revision

    @property
    def game(self) -> GameSettings:
        return self._state.game

    @property
    def settings(self) -> LevelSettings:
        """With its pins and ponds, but not its objects."""
        return self._state.settings

    @property
    def legend(self) -> Legend:
        return self._state.legend

    @property
    def cells(self) -> Bytes:
        """[y, x], as indexes into the legend's meanings. It is read-only, and empty if there is no map."""
        return self._state.cells

    def watch(self) -> Watcher:
        self._state.watchers.add(watcher := Watcher(self._state.objects))
        return watcher

    def assets(self) -> Mapping[str, tuple[str, ...]]:
        """The project's paths by kind, as of the last poll: the same object until they change."""
        if self._listed < 0 or (self._listed != self.revision and not self.in_gesture):
            self._list_assets()
        return self._catalogue.by_kind

    def missing(self, object_id: int) -> list[str]:
        """The files that it names and that aren't there. It stays in the level all the same."""
        self.assets()
        placed = self.resolved(object_id)
        named = [
            placed.prefab and prefab_path(placed.prefab),
            "" if placed.model in SHAPES else placed.model,
            placed.script,
        ]
        named += [placed.sound.file] if placed.sound and kind_by_suffix(placed.sound.file) else []
        return [path for path in named if path and tidy(path) not in self._catalogue]

    def textured_shape(self, shape: str, image: str) -> str:
        """Writes a model of a built-in shape that wears one of the project's images, and returns its path."""
        path = write_textured_shape(self.folder, shape, image)
        self._catalogue.forget()
        self._list_assets()
        return path

    def poll(self, now: float | None = None) -> list[Notice]:
        """Once a frame, to take in changes on disk, autosave, and learn how imports and tasks ended."""
        now = time.monotonic() if now is None else now
        for finished in self.importer.take_finished():
            self._notices += finished.notices()
            self._catalogue.forget()
            self._list_assets()
        for task in [task for task in self.tasks if task.done]:
            self.tasks.remove(task)
            self._notices += task.notices()
        if now >= self._next_look and not self.in_gesture:
            self._next_look = now + _LOOK_EVERY_SECONDS
            self._check_disk(now)
            self._list_assets()
            self._report_orphans()
            self._keep_autosave(now)
        notices, self._notices[:] = self._notices[:], []
        return notices

    def save(self) -> list[str]:
        written = super().save()
        self._autosave.clear()
        self._autosaved = self.revision
        self._catalogue.forget()
        return written

    def recover(self) -> None:
        """Take in `recovery`, as a step that can be undone. A file that has changed since becomes a conflict."""
        if (recovery := self.recovery) is None:
            raise ValueError("There is nothing to recover.")
        self._take_in("Recover unsaved edits", dict(recovery.files))
        for path, based_on in recovery.based_on.items():
            if (seen := self._disk.seen[path]).data is not None and digest(seen.data) != based_on:
                self._agree(path, Seen(None, None, None))
        self._check_disk(time.monotonic())
        self._autosave_now()
        self.discard_recovery()

    def discard_recovery(self) -> None:
        if self.recovery:
            discard(self.recovery.path)
        self.recovery = None

    def snapshot(self, start_here: bool = True) -> Snapshot:
        """The project as it stands, saved or not. With `start_here`, the game starts in this level."""
        everything = self._state.contents()
        files = {path: everything[path] for path in (*self._unsaved(), *self._gone)}
        if start_here and tidy(self.game.level) != self.level_path:
            import tomlkit

            game = tomlkit.parse(decode_text(self._state.files[GAME_FILE] or b""))
            game[next((key for key in game if key.strip().lower() == "level"), "level")] = self.level_path
            files[GAME_FILE] = tomlkit.dumps(game).encode()
        return Snapshot(self.folder, files)

    def export(self, output: Path) -> Task:
        """This level as binary glTF: its city and its objects. A relative path is from the project's folder."""
        return self._start("Export", output, start_here=True)

    def pack(self, output: Path) -> Task:
        return self._start("Pack", output, start_here=False)

    def publish(self, output: Path) -> Task:
        return self._start("Publish", output, start_here=False)

    def close(self, discard: bool = False) -> None:
        """Unless they are discarded, unsaved edits are offered when the level is next opened."""
        for task in self.tasks:
            task.cancel()
        self.importer.close()
        with contextlib.closing(self._autosave):
            if discard or not self._unsaved():
                self._autosave.clear()
            else:
                self._autosave_now()

    def _start(self, name: str, output: Path, start_here: bool) -> Task:
        self.tasks.append(task := Task(name, self.snapshot(start_here), self.folder / Path(output).expanduser()))
        return task

    def _list_assets(self) -> None:
        self._listed = self.revision
        self._catalogue.refresh(path for path, data in self._state.files.items() if data is not None)

    def _report_orphans(self) -> None:
        orphans = self.orphans()
        for pin in (pin for pin in orphans if pin.id not in self._orphans):
            message = f"The pinned building at {pin.x}, {pin.y} has lost its paint. Paint it back, or unpin it."
            self._notices.append(Notice(message, "warning"))
        self._orphans = frozenset(pin.id for pin in orphans)

    def _keep_autosave(self, now: float) -> None:
        if self._autosave.busy:
            return
        try:
            self._autosave.finish()
        except GlowtownError as error:
            if self._autosave_error != str(error):
                self._notices.append(Notice(f"Autosave failed. {error}", "warning"))
            self._autosave_error, self._autosaved = str(error), -1
        is_lost = bool(self._unsaved()) and not self._autosave.exists
        if (self._autosaved != self.revision or is_lost) and now >= self._next_autosave:
            self._next_autosave = now + _AUTOSAVE_EVERY_SECONDS
            self._start_autosave()

    def _start_autosave(self) -> None:
        self._autosaved = self.revision
        self._autosave.start(self._unsaved(), {path: seen.data for path, seen in self._disk.seen.items()})

    def _autosave_now(self) -> None:
        with contextlib.suppress(GlowtownError):
            self._autosave.finish()
        self._start_autosave()
        self._autosave.finish()
