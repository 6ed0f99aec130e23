"""Script files: reading them, noticing when they are saved, and which of them uses which."""

import math
import time

from glowtown.archive import Mount
from glowtown.core.errors import GlowtownError
from glowtown.core.text import decode_text
from glowtown.core.watching import FileWatcher, stamp_of

_SETTLE_SECONDS = 0.5


class Sources:
    def __init__(self, files: Mount) -> None:
        self.files = files
        self.texts: dict[str, str] = {}
        self._watcher = FileWatcher()
        self._uses: dict[str, dict[str, None]] = {}
        self._emptied: dict[str, float] = {}

    def read(self, path: str) -> str:
        if (text := self.read_optional(path)) is None:
            return decode_text(self.files.read(path))  # to raise the mount's own error
        return text

    def read_optional(self, path: str) -> str | None:
        if path not in self.texts:
            local = self.files.local_path(path)
            stamp = stamp_of(local) if local else None
            if (data := self.files.read_optional(path)) is None:
                return None
            self.texts[path] = decode_text(data)
            if local and not self.files.is_remote:
                self._watcher.watch(path, local, stamp)
        return self.texts[path]

    def real_path(self, path: str) -> str:
        """What tracebacks and debuggers call it. One from a zip or a URL has only its path in the game."""
        local = self.files.local_path(path)
        return str(local.absolute()) if local and local.suffix.lower() == ".py" else path

    def is_watched(self, path: str) -> bool:
        return path in self._watcher.files

    def note_use(self, user: str, used: str) -> None:
        self._uses.setdefault(user, {})[used] = None

    def take_changed(self) -> list[str]:
        changed = []
        for path, now in self._watcher.changed().items():
            if not now:
                continue
            # An editor empties a file just before it writes it, and taking that would wipe the script's state.
            if not now[1] and time.monotonic() < self._emptied.get(path, math.inf):
                self._emptied.setdefault(path, time.monotonic() + _SETTLE_SECONDS)
                continue
            self._emptied.pop(path, None)
            try:
                self.texts[path] = decode_text(self.files.read(path))
            except GlowtownError:
                continue  # it is still being written, so try again
            self._watcher.mark_seen(path, now)
            changed.append(path)
        return changed

    def affected_by(self, changed: list[str]) -> list[str]:
        """Those, and every file that uses one of them, each after all that it uses."""
        affected: list[str] = []
        seen: set[str] = set()

        def visit(path: str) -> None:
            if path not in seen:
                seen.add(path)
                for used in (uses := self._uses.get(path, {})):
                    visit(used)
                if path in changed or any(used in affected for used in uses):
                    affected.append(path)

        for path in list(self.texts):
            visit(path)
        return affected
