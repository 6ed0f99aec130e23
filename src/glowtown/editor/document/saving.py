"""The part of `Document` that keeps it and its files in step: saving, reloading and conflicts."""

import time

from glowtown.core.errors import GlowtownError
from glowtown.editor.document.base import DocumentBase
from glowtown.editor.document.disk import Disk, Seen, Stamp
from glowtown.editor.document.reading import Reader
from glowtown.editor.document.records import Notice
from glowtown.editor.document.state import Contents, State, as_bytes, tidy
from glowtown.level.project import GAME_FILE

_PATIENCE_SECONDS = 1.0
"""How long a file may be unreadable before that is reported. Until then, it may be half-written."""


class Saving(DocumentBase):
    def __init__(self, state: State, disk: Disk) -> None:
        super().__init__(state, disk)
        self._conflicts: dict[str, Stamp] = {}
        self._unreadable: dict[str, tuple[Stamp, float]] = {}
        """When to say so."""
        self._gone: set[str] = set()
        self._unsaved_at: tuple[int, dict[str, Contents]] | None = None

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
        paths = sorted({*self._unsaved(), *self._gone}, key=lambda path: (path == self._state.level_path, path))
        data = {path: as_bytes(everything[path]) for path in paths}
        written = {path: data[path] for path in paths if path in self._gone or data[path] != self._disk.seen[path].data}
        self._disk.write(written)
        for path in paths:
            self._agree(path, Seen(self._disk.stamp(path), data[path], everything[path]))
        return list(written)

    def resolve(self, path: str, keep: str) -> None:
        """`keep` is "mine", which the next save writes, or "theirs", which is taken in as a step that can be undone."""
        if keep not in ("mine", "theirs"):
            raise ValueError(f'keep is {keep!r}, but must be "mine" or "theirs".')
        if path not in self._conflicts:
            raise ValueError(f"{path} has no conflict to resolve.")
        stamp, data = self._disk.read(path)
        if keep == "theirs":
            self._take_in(f"Reload {path}", {path: data})
        self._agree(path, Seen(stamp, data, data))

    def _unsaved(self) -> dict[str, Contents]:
        if self._unsaved_at is None or self._unsaved_at[0] != self._state.revision:
            everything, seen = self._state.contents(), self._disk.seen
            self._unsaved_at = self._state.revision, {p: c for p, c in everything.items() if not seen[p].matches(c)}
        return self._unsaved_at[1]

    def _agree(self, path: str, seen: Seen) -> None:
        """The document now knows what the file holds."""
        self._disk.seen[path], self._unsaved_at = seen, None
        self._conflicts.pop(path, None)
        self._unreadable.pop(path, None)
        self._gone.discard(path)

    def _check_disk(self, now: float, thoroughly: bool = False) -> None:
        """`thoroughly` doesn't trust the time stamps of files that are about to be written."""
        for path, seen in list(self._disk.seen.items()):
            stamp, unsaved = self._disk.stamp(path), path in self._unsaved()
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
        seen, (stamp, data) = self._disk.seen[path], self._disk.read(path)
        if data == seen.data:
            self._agree(path, Seen(stamp, data, seen.contents))
        elif data is None and (unsaved or self._is_needed(path)):
            # A program may delete a file before it writes the new one. If it doesn't, the next save will.
            seen.stamp = None
            self._conflicts.pop(path, None)
            self._gone.add(path)
        elif unsaved and data == as_bytes(self._unsaved()[path]):
            self._agree(path, Seen(stamp, data, self._unsaved()[path]))
        elif unsaved or self.in_gesture:
            if unsaved and path not in self._conflicts:
                self._notices.append(Notice(f"{path} changed on disk, and has unsaved edits here.", "warning"))
            self._conflicts |= {path: stamp} if unsaved else {}
            self._gone.discard(path)
        else:
            self._gone.discard(path)
            self._conflicts.pop(path, None)
            if seen.data is not None and path in (self._state.level_path, tidy(self._state.settings.map)):
                self._take_in(f"Reload {path}", {path: data})
            else:
                self._adopt(path, data)
            self._agree(path, Seen(stamp, data, data))
            self._notices.append(Notice(f"{path} changed on disk, and was reloaded."))

    def _adopt(self, path: str, data: bytes | None) -> None:
        """Not as a step, and no step may put the file back, since the next save would erase another program's work."""
        reader = Reader(self._state, self._disk)
        inverse = self._state.apply(reader.edit_for({path: data}))
        self._notices += [Notice(warning, "warning") for warning in reader.warnings]
        for steps in (self._done, self._undone):
            if "legend" in inverse.values:  # the cells that steps hold are numbered by the old one
                painted = [at for at, step in enumerate(steps) if {"cells", "legend"} & step.edit.values.keys()]
                del steps[: max(painted, default=-1) + 1]
            for step in steps:
                step.edit.files.pop(path, None)
                if path == GAME_FILE:
                    step.edit.values.pop("game", None)
            steps[:] = [step for step in steps if step.edit]

    def _is_needed(self, path: str) -> bool:
        settings = self._state.settings
        return path in (GAME_FILE, self._state.level_path, tidy(settings.map), tidy(settings.legend))

    def _be_patient(self, path: str, stamp: Stamp, error: GlowtownError, now: float) -> None:
        if path not in self._unreadable or self._unreadable[path][0] != stamp:
            self._unreadable[path] = stamp, now + _PATIENCE_SECONDS
        elif now >= self._unreadable[path][1]:
            self._unreadable[path] = stamp, float("inf")
            self._notices.append(Notice(f"{error}\nThe editor keeps the last version that it could read.", "error"))
