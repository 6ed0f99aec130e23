"""A run of the level as a real game, from a copy of the document that it can't change."""

import contextlib
import io
from collections.abc import Callable, Iterator
from dataclasses import replace

from glowtown.assets.manager import AssetManager
from glowtown.editor.document import Document
from glowtown.editor.viewport.state import Notify
from glowtown.hosts.game import start_game
from glowtown.runtime.runtime import load


class PlaySession:
    def __init__(self, document: Document, notify: Notify, loaded: AssetManager | None = None) -> None:
        """The models that are `loaded` already aren't read again."""
        self._notify = notify
        with contextlib.ExitStack() as stack, self.listening():
            snapshot = stack.enter_context(contextlib.closing(document.snapshot()))
            request = replace(snapshot.request, warn=lambda message: notify(message, "warning"))
            self.runtime = stack.enter_context(contextlib.closing(load(request)))
            if loaded:
                self.runtime.models.manager.borrow_from(loaded)
            for warning in self.runtime.source.take_warnings():
                notify(warning, "warning")
            self.game = start_game(self.runtime)
            self.close = stack.pop_all().close

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        """What the game prints meanwhile goes to the console."""
        said = _Lines(lambda line: self._notify(line, "info"))
        failed = _Lines(lambda line: self._notify(line.removeprefix("error: "), "error"))
        with contextlib.redirect_stdout(said), contextlib.redirect_stderr(failed):
            yield


class _Lines(io.StringIO):
    def __init__(self, take: Callable[[str], None]) -> None:
        super().__init__()
        self._take = take
        self._unfinished = ""

    def write(self, text: str) -> int:
        self._unfinished += text
        if text.endswith("\n"):
            line = self._unfinished[:-1]
            self._unfinished = ""
            self._take(line)
        return len(text)
