"""The files that a document has open: reading them, following other programs' changes, saving and autosaving."""

import contextlib
import itertools
import time
from collections.abc import Mapping
from pathlib import Path

from glowtown import archive
from glowtown.archive.paths import tidy_path
from glowtown.core.arrays import Bytes
from glowtown.core.errors import GlowtownError
from glowtown.core.watching import Stamp
from glowtown.editor.document.autosave import Autosave, digest, discard
from glowtown.editor.document.catalogue import Catalogue
from glowtown.editor.document.disk import Disk, FileState, Reader
from glowtown.editor.document.game_file import with_first_level
from glowtown.editor.document.history import History
from glowtown.editor.document.importing import Importer
from glowtown.editor.document.opening import find_level, open_project
from glowtown.editor.document.records import Notice
from glowtown.editor.document.snapshot import Snapshot
from glowtown.editor.document.state import Contents, State, Watcher, as_bytes
from glowtown.editor.document.tasks import Task
from glowtown.editor.document.unsaved_mount import UnsavedMount
from glowtown.level.legend import Legend
from glowtown.level.project import GAME_FILE, GameSettings, LevelSettings

_LOOK_EVERY_SECONDS = 0.25
_AUTOSAVE_EVERY_SECONDS = 3.0
_PATIENCE_SECONDS = 1.0
"""How long a file may be unreadable before that is reported. Until then, it may be half-written."""


class ProjectFiles(History):
    def __init__(self, folder: Path | str, level: str | None = None, create: bool = False) -> None:
        """By default, it opens the level that the game starts in. With `create`, a missing level is started."""
        self._notices: list[Notice] = []
        self.folder = Path(folder).absolute()
        saved = open_project(self.folder, archive.Settings(warn=self._warn))
        super().__init__(State(find_level(saved, level, self.folder if create else None, self._notices)))
        self._disk = Disk(self.folder, saved, self._state)
        self.mount = UnsavedMount(saved, self._state.files, self._disk.seen)
        """The project's files, saved or not, for loading assets. It has no edits to objects or paint."""
        self.take_in("Open", {path: self._disk.track(path) for path in (GAME_FILE, self.level_path)})
        self._done.clear()
        self.importer = Importer(self.folder)
        self.tasks: list[Task] = []
        """Those that are running."""

        self._catalogue = Catalogue(self.folder)
        self._listed = -1

        self._conflicts: dict[str, Stamp] = {}
        self._unreadable: dict[str, tuple[Stamp, float]] = {}
        """For each such file, when to say so."""
        self._gone: set[str] = set()
        self._unsaved_at: tuple[int, dict[str, Contents]] | None = None

        self._autosave = Autosave(self.folder, self.level_path)
        self.recovery = self._autosave.find_recovery()
        """Edits that an editor never saved. They stay until they are recovered or discarded."""
        self._next_look = self._next_autosave = 0.0
        self._autosaved = self.revision
        self._autosave_error = ""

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
            self._look_round(now)
        notices = self._notices[:]
        self._notices.clear()
        return notices

    def close(self, discard: bool = False) -> None:
        """Unless they are discarded, unsaved edits are offered when the level is next opened."""
        for task in self.tasks:
            task.cancel()
        self.importer.close()
        with contextlib.closing(self._autosave), contextlib.closing(self.mount):
            if discard or not self._unsaved():
                self._autosave.clear()
            else:
                self._autosave_now()

    def _look_round(self, now: float) -> None:
        self._check_disk(now)
        self._list_assets()
        self._keep_autosave(now)

    def _warn(self, message: str) -> None:
        self._notices.append(Notice(message, "warning"))

    def take_in(self, name: str, files: dict[str, bytes | None], settings: LevelSettings | None = None) -> None:
        """One step, after which the document has these files and settings."""
        self._do(name, Reader(self._state, self._disk, self._notices).edit_for(files, settings))

    def file(self, path: str) -> bytes | None:
        """What a file of the project holds, saved or not. The level's and the map's are as they were last read."""
        return self._disk.track(path)

    def has_file(self, path: str) -> bool:
        self.assets()
        return tidy_path(path) in self._catalogue

    def unused_path(self, stem: str, suffix: str) -> str:
        paths = (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix for number in itertools.count(1))
        return next(path for path in paths if self._disk.track(path) is None)

    # Assets

    def assets(self) -> Mapping[str, tuple[str, ...]]:
        """The project's paths by kind, as of the last poll: the same object until they change."""
        if self._listed < 0 or (self._listed != self.revision and not self.in_gesture):
            self._list_assets()
        return self._catalogue.by_kind

    def _list_assets(self) -> None:
        self._listed = self.revision
        self._catalogue.refresh(self._state.files)
        self.mount.announce_changes()

    # Saving, reloading and conflicts

    @property
    def dirty(self) -> bool:
        """Whether a save would write anything."""
        return bool(self._unsaved() or self._gone)

    @property
    def conflicts(self) -> list[str]:
        """The files that changed on disk under unsaved edits. Until each is resolved, nothing is saved."""
        return sorted(self._conflicts)

    def save(self) -> list[str]:
        """Write the files that differ, all or none. Returns their paths."""
        self._check_disk(time.monotonic(), thoroughly=True)
        if self._conflicts:
            raise GlowtownError(
                f"{', '.join(self.conflicts)}: changed on disk since it was read, so nothing was saved. "
                "Choose whether to keep your edits or take that version, and save again."
            )
        everything = self._state.contents()
        # The level goes last, so that it never names a file that isn't there yet.
        paths = sorted({*self._unsaved(), *self._gone}, key=lambda path: (path == self.level_path, path))
        data = {path: as_bytes(everything[path]) for path in paths}
        written = {path: data[path] for path in paths if path in self._gone or data[path] != self._disk.seen[path].data}
        self._disk.write(written)
        for path in paths:
            self._agree(path, FileState(self._disk.stamp(path), data[path], everything[path]))
        self._autosave.clear()
        self._autosaved = self.revision
        self._catalogue.forget()
        return list(written)

    def resolve(self, path: str, keep: str) -> None:
        """`keep` is "mine", which the next save writes, or "theirs", which is taken in as a step that can be undone."""
        if keep not in ("mine", "theirs"):
            raise ValueError(f'keep is {keep!r}, but must be "mine" or "theirs".')
        if path not in self._conflicts:
            raise ValueError(f"{path} has no conflict to resolve.")
        stamp, data = self._disk.read(path)
        if keep == "theirs":
            self.take_in(f"Reload {path}", {path: data})
        self._agree(path, FileState(stamp, data, data))

    def _unsaved(self) -> dict[str, Contents]:
        if self._unsaved_at is None or self._unsaved_at[0] != self.revision:
            everything = self._state.contents()
            self._unsaved_at = self.revision, {p: c for p, c in everything.items() if not self._disk.seen[p].matches(c)}
        return self._unsaved_at[1]

    def _agree(self, path: str, seen: FileState) -> None:
        """The document now knows what the file holds."""
        self._disk.seen[path] = seen
        self._unsaved_at = None
        self._conflicts.pop(path, None)
        self._unreadable.pop(path, None)
        self._gone.discard(path)

    def _check_disk(self, now: float, thoroughly: bool = False) -> None:
        """`thoroughly` doesn't trust the time stamps of files that are about to be written."""
        for path, seen in list(self._disk.seen.items()):
            stamp = self._disk.stamp(path)
            unsaved = path in self._unsaved()
            known = self._conflicts.get(path, seen.stamp) if unsaved else seen.stamp
            if stamp != known or (thoroughly and unsaved) or (path in self._conflicts and not unsaved):
                try:
                    self._check_file(path, stamp, unsaved)
                except GlowtownError as error:
                    if thoroughly and unsaved:
                        raise
                    self._be_patient(path, stamp, error, now)

    def _check_file(self, path: str, stamp: Stamp, unsaved: bool) -> None:
        if not unsaved and self._unreadable.get(path) == (stamp, float("inf")):
            return
        seen = self._disk.seen[path]
        stamp, data = self._disk.read(path)
        needed = GAME_FILE, self.level_path, tidy_path(self.settings.map), tidy_path(self.settings.legend)
        if data == seen.data:
            self._agree(path, FileState(stamp, data, seen.contents))
        elif data is None and (unsaved or path in needed):
            # A program may delete a file before it writes the new one. If it doesn't, the next save will.
            seen.stamp = None
            self._conflicts.pop(path, None)
            self._gone.add(path)
        elif unsaved and data == as_bytes(self._unsaved()[path]):
            self._agree(path, FileState(stamp, data, self._unsaved()[path]))
        elif unsaved or self.in_gesture:
            if unsaved and path not in self._conflicts:
                self._warn(f"{path} changed on disk, and has unsaved edits here.")
            self._conflicts |= {path: stamp} if unsaved else {}
            self._gone.discard(path)
        else:
            self._gone.discard(path)
            self._conflicts.pop(path, None)
            if seen.data is not None and path in (self.level_path, tidy_path(self.settings.map)):
                self.take_in(f"Reload {path}", {path: data})
            else:
                self._adopt(path, data)
            self._agree(path, FileState(stamp, data, data))
            self._notices.append(Notice(f"{path} changed on disk, and was reloaded."))

    def _adopt(self, path: str, data: bytes | None) -> None:
        """Not as a step, and no step may put the file back, since the next save would erase another program's work."""
        inverse = self._state.apply(Reader(self._state, self._disk, self._notices).edit_for({path: data}))
        self._forget_file(path, renumbers_cells="legend" in inverse.values)

    def _be_patient(self, path: str, stamp: Stamp, error: GlowtownError, now: float) -> None:
        if path not in self._unreadable or self._unreadable[path][0] != stamp:
            self._unreadable[path] = stamp, now + _PATIENCE_SECONDS
        elif now >= self._unreadable[path][1]:
            self._unreadable[path] = stamp, float("inf")
            self._notices.append(Notice(f"{error}\nThe editor keeps the last version that it could read.", "error"))

    # Autosave and recovery

    def recover(self) -> None:
        """Take in `recovery`, as a step that can be undone. A file that has changed since becomes a conflict."""
        if (recovery := self.recovery) is None:
            raise ValueError("There is nothing to recover.")
        self.take_in("Recover unsaved edits", dict(recovery.files))
        for path, based_on in recovery.based_on.items():
            if (seen := self._disk.seen[path]).data is not None and digest(seen.data) != based_on:
                self._agree(path, FileState(None, None, None))
        self._check_disk(time.monotonic())
        self._autosave_now()
        self.discard_recovery()

    def discard_recovery(self) -> None:
        if self.recovery:
            discard(self.recovery.path)
        self.recovery = None

    def _keep_autosave(self, now: float) -> None:
        if self._autosave.busy:
            return
        try:
            self._autosave.finish()
        except GlowtownError as error:
            if self._autosave_error != str(error):
                self._warn(f"Autosave failed. {error}")
            self._autosave_error = str(error)
            self._autosaved = -1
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

    # Snapshots, and the tasks that run on them

    def snapshot(self, start_here: bool = True) -> Snapshot:
        """The project as it stands, saved or not. With `start_here`, the game starts in this level."""
        everything = self._state.contents()
        files = {path: everything[path] for path in (*self._unsaved(), *self._gone)}
        if start_here and tidy_path(self.game.level) != self.level_path:
            files[GAME_FILE] = with_first_level(self._state.files[GAME_FILE] or b"", self.level_path)
        return Snapshot(self.folder, files)

    @property
    def level_path(self) -> str:
        return self._state.level_path

    def start_task(self, name: str, output: Path) -> Task:
        """Export this level as glTF, or Pack or Publish the game. A relative path is from the project's folder."""
        snapshot = self.snapshot(start_here=name in ("Export", "Interiors"))
        self.tasks.append(task := Task(name, snapshot, self.folder / Path(output).expanduser()))
        return task
