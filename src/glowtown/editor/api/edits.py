"""How panels change the document: a refusal becomes a message, and what belongs together is one undo step."""

from collections.abc import Callable
from typing import Any, TypeVar

from glowtown.core.errors import GlowtownError
from glowtown.editor.api.log import Log
from glowtown.editor.document import Document

T = TypeVar("T")

_LONGEST_PAUSE_SECONDS = 2.0


class Edits:
    def __init__(self, document: Document, log: Log) -> None:
        self._document = document
        self._log = log
        self._step: str | None = None
        """The name of the undo step that is open."""
        self._is_held = self._is_from_this_frame = False
        self.refusals = 0
        self._pause = 0.0

    def attempt(self, action: Callable[..., T], *arguments: Any) -> T | None:
        try:
            return action(*arguments)
        except (GlowtownError, ValueError, TypeError) as error:
            self._log.add(str(error), "error")
            self.refusals += 1
            return None

    def edit(self, step: str, action: Callable[..., T], *arguments: Any, held: bool = False) -> T | None:
        """The edits of one frame are one step. A `held` one goes on for as long as a widget is being worked."""
        if step != self._step and not self._is_from_this_frame:
            self.end_step()
        if self._step is None:
            self._document.begin(step)
            self._step = step
            self._is_held = held
        self._is_from_this_frame = True
        return self.attempt(action, *arguments)

    def alone(self, action: Callable[..., T], *arguments: Any) -> T | None:
        """For what can't be inside a step, such as undoing and saving."""
        self.end_step()
        return self.attempt(action, *arguments)

    def end_frame(self, is_editing: bool, typing_seconds: float) -> None:
        """A pause in typing ends a step too, since a field may keep the focus for hours, and autosave waits for it."""
        self._pause = 0 if self._is_from_this_frame else self._pause + typing_seconds
        self._is_from_this_frame = False
        if not (is_editing and self._is_held) or self._pause > _LONGEST_PAUSE_SECONDS:
            self.end_step()

    def end_step(self) -> None:
        if self._step is not None:
            self._step = None
            self.attempt(self._document.end)
