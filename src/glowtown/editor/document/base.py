"""What every part of `Document` shares."""

from glowtown.editor.document.disk import Disk
from glowtown.editor.document.history import History
from glowtown.editor.document.reading import Reader
from glowtown.editor.document.records import Notice
from glowtown.editor.document.state import State
from glowtown.level.project import LevelSettings


class DocumentBase(History):
    def __init__(self, state: State, disk: Disk) -> None:
        super().__init__(state)
        self._disk = disk
        self._notices: list[Notice] = []

    def _take_in(self, name: str, files: dict[str, bytes | None], settings: LevelSettings | None = None) -> None:
        """One step, after which the document has these files and settings."""
        reader = Reader(self._state, self._disk)
        self._do(name, reader.edit_for(files, settings))
        self._notices += [Notice(warning, "warning") for warning in reader.warnings]

    def _unused_path(self, stem: str, suffix: str) -> str:
        path, number = f"{stem}{suffix}", 1
        while self._disk.track(path) is not None:
            path = f"{stem}-{(number := number + 1)}{suffix}"
        return path
